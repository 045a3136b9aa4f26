/** Tokenizers for the texts that the page shows. Editors and listings share their token classes. */

import { StreamLanguage } from "@codemirror/language";
import { c } from "@codemirror/legacy-modes/mode/clike";
import { tagHighlighter, tags } from "@lezer/highlight";

export const highlighter = tagHighlighter([
  { tag: [tags.keyword, tags.atom], class: "token-keyword" },
  { tag: tags.typeName, class: "token-type" },
  { tag: tags.number, class: "token-number" },
  { tag: tags.string, class: "token-string" },
  { tag: tags.comment, class: "token-comment" },
  { tag: tags.meta, class: "token-meta" },
  { tag: tags.labelName, class: "token-label" },
]);

export const cLanguage = StreamLanguage.define(c);

/** A language whose tokens are told apart by the first pattern that matches. */
function byPatterns(rules: [RegExp, string][]) {
  return StreamLanguage.define({
    languageData: { commentTokens: { line: "#" } },
    token(stream) {
      if (stream.eatSpace()) return null;
      const rule = rules.find(([pattern]) => stream.match(pattern));
      if (!rule && !stream.match(/^[\w.$]+/)) stream.next();
      return rule?.[1] ?? null;
    },
  });
}

const COMMENT: [RegExp, string] = [/^#.*/, "comment"];
const NUMBER: [RegExp, string] = [/^\$?(0x[\da-f]+|\d+(\.\d+)?)\b/i, "number"];
const STRING: [RegExp, string] = [/^"(\\.|[^"\\])*"/, "string"];

export const islLanguage = byPatterns([
  COMMENT,
  NUMBER,
  [/^(and|or|not|exists|mod|floor|ceil|min|max)\b/, "keyword"],
  [/^(dom|ran|deltas|lexmin|lexmax|coalesce|sample|codegen|card|sum|ub|lb)\b/, "keyword"],
  [/^[A-Za-z_]\w*(?=\[)/, "typeName"],
]);

export const jsonLanguage = byPatterns([[/^"[^"]*"(?=\s*:)/, "keyword"], STRING, NUMBER]);

/** Both syntaxes: the word that opens an indented line is a mnemonic. */
export const assemblyLanguage = StreamLanguage.define({
  token(stream) {
    if (stream.eatSpace()) return null;
    if (stream.match(/^\/\*.*?\*\//)) return "comment";
    const opensLine = stream.string.slice(0, stream.pos).trim() === "";
    if (stream.match(/^[\w.$]+:/) || stream.match(/^\.L[\w.]*/)) return "labelName";
    if (opensLine && stream.match(/^\.\w+/)) return "meta";
    if (opensLine && stream.match(/^\w+/)) return "keyword";
    if (stream.match(/^(%\w+|([xyz]mm\d+|[re]([a-d]x|[sd]i|[sbi]p)|r\d+[dwb]?|[a-d]l|k\d)\b)/)) {
      return "typeName";
    }
    const rule = [COMMENT, NUMBER, STRING].find(([pattern]) => stream.match(pattern));
    if (!rule && !stream.match(/^\w+/)) stream.next();
    return rule?.[1] ?? null;
  },
});

/** One step a line: its first word is the step's name. */
export const scriptLanguage = StreamLanguage.define({
  languageData: { commentTokens: { line: "#" } },
  token(stream) {
    if (stream.sol() && stream.match(/^\s*(force\s+)?[a-z][\w-]*/)) return "keyword";
    const rule = [COMMENT, NUMBER].find(([pattern]) => stream.match(pattern));
    if (!rule && !stream.match(/^\w+/)) stream.next();
    return rule?.[1] ?? null;
  },
});
