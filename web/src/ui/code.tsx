import type { Language } from "@codemirror/language";
import { highlightCode } from "@lezer/highlight";
import type { ComponentChild } from "preact";
import { useMemo } from "preact/hooks";
import { cLanguage, highlighter } from "../editor/languages.ts";

/** The coloured pieces of each line of a text. */
export function highlightLines(text: string, language: Language | undefined): ComponentChild[][] {
  if (!language) return text.split("\n").map((line) => [line]);
  const lines: ComponentChild[][] = [[]];
  highlightCode(
    text,
    language.parser.parse(text),
    highlighter,
    (piece, classes) => lines.at(-1)?.push(classes ? <span class={classes}>{piece}</span> : piece),
    () => lines.push([]),
  );
  return lines;
}

/** A short piece of coloured code, C unless told otherwise. */
export function Code({ text, language = cLanguage }: { text: string; language?: Language }) {
  const pieces = useMemo(
    () => highlightLines(text, language).flatMap((line, index) => (index ? ["\n", ...line] : line)),
    [text, language],
  );
  return <code class="code">{pieces}</code>;
}
