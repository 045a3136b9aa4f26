/** The field for macros, which takes them as people write them. Each becomes `NAME[=VALUE]`. */

import { sameData } from "./workspace.ts";

const HEAD = String.raw`[A-Za-z_]\w*(?:\([^()]*\))?`;
const BARE = new RegExp(String.raw`^${HEAD}(?=[\s,;]|$)`);
const ASSIGNED = new RegExp(String.raw`^(${HEAD})\s*=(?!=)`);
const DIRECTIVE = new RegExp(`^(${HEAD})(.*)`);
const TOKEN = /^(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|[^"'])/;
const TYPE_WORD =
  /^(?:char|short|int|long|float|double|signed|unsigned|const|volatile|restrict|static|inline)\b/;
const SHELL_PIECE = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)|([^\s'"\\]+)/g;

/** Fails with a sentence for the visitor. */
export function parseMacros(text: string): string[] {
  if (/^\s*#\s*define\b/.test(text)) return fromDirectives(text);
  return /(^|\s)-D|^\s*-/.test(text) ? fromCommandLine(text) : fromList(text);
}

/** A text that `parseMacros` turns into the same macros. */
export function printMacros(macros: string[]): string {
  try {
    if (sameData(parseMacros(macros.join(" ")), macros)) return macros.join(" ");
  } catch {
    // Quotes make any text safe.
  }
  return macros.map((macro) => `-D'${macro.replaceAll("'", "'\\''")}'`).join(" ");
}

export function asDirective(macro: string): string {
  return `#define ${macro.includes("=") ? macro.replace("=", " ") : `${macro} 1`}`;
}

function notAMacro(text: string): never {
  throw new Error(`“${text}” is not a macro. Write NAME or NAME=VALUE, such as N=100.`);
}

function fromDirectives(text: string): string[] {
  const [, ...directives] = text.split(/#\s*define\b\s*/);
  return directives.map((directive) => {
    const [, head, value = ""] = DIRECTIVE.exec(directive) ?? notAMacro(`#define ${directive}`);
    return `${head}=${value.trim()}`;
  });
}

/** Quotes go as in a shell, so that a pasted command means the same. */
function fromCommandLine(text: string): string[] {
  const word = new RegExp(`(?:-D\\s+)?(?:${SHELL_PIECE.source})+`, "g");
  if (text.replace(word, "").trim()) throw new Error("A quote is not closed.");
  return (text.match(word) ?? []).map((written) => {
    const macro = written
      .replace(SHELL_PIECE, (_, single, double, escaped, plain) =>
        double === undefined ? (single ?? escaped ?? plain) : double.replace(/\\(["\\])/g, "$1"),
      )
      .replace(/^-D\s*/, "");
    return ASSIGNED.test(macro) || BARE.exec(macro)?.[0] === macro ? macro : notAMacro(written);
  });
}

function fromList(text: string): string[] {
  const macros: string[] = [];
  for (let rest = text.trim(); rest !== ""; rest = rest.replace(/^[\s,;]+/, "")) {
    const [assigned, head] = ASSIGNED.exec(rest) ?? [];
    const written = assigned ?? BARE.exec(rest)?.[0] ?? notAMacro(rest.split(/\s/)[0] ?? "");
    const value = assigned ? leadingValue(rest.slice(written.length)) : "";
    macros.push(assigned ? `${head}=${value.trim()}` : written);
    rest = rest.slice(written.length + value.length);
  }
  return macros;
}

/** A value ends before a name that cannot go on with it: in `N=2 * M DEBUG`, before `DEBUG`. */
function leadingValue(text: string): string {
  let [value, last, depth] = ["", "", 0];
  while (value !== text) {
    const [gap = ""] = /^[\s,;]*/.exec(text.slice(value.length)) ?? [];
    const next = text.slice(value.length + gap.length);
    const isComplete = /[\w"')\]}]$/.test(last) && !/^(struct|union|enum|sizeof)$/.test(last);
    const isName = /\s/.test(gap) && BARE.test(next) && !TYPE_WORD.test(next);
    if (depth === 0 && gap && (!next || ASSIGNED.test(next) || (isComplete && isName))) break;
    const token = next && TOKEN.exec(next)?.[0];
    if (token === undefined) throw new Error("A quote is not closed.");
    depth += Number(/^[([{]/.test(token)) - Number(/^[)\]}]/.test(token));
    value += gap + token;
    last = token;
  }
  if (depth !== 0) throw new Error(`The brackets of “${value.trim()}” do not match.`);
  return value;
}
