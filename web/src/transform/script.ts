/** Edits of a script, which has one step a line. */

const linesOf = (script: string) => (script.trim() === "" ? [] : script.trimEnd().split("\n"));
const textOf = (lines: string[]) => lines.map((line) => `${line}\n`).join("");

export function firstLines(script: string, amount: number): string {
  return textOf(linesOf(script).slice(0, amount));
}

/** `line` counts from 1; 0 puts the steps first. */
export function insertAfter(script: string, line: number, steps: string): string {
  return textOf(linesOf(script).toSpliced(line, 0, ...linesOf(steps)));
}

export function removeLine(script: string, line: number): string {
  return textOf(linesOf(script).toSpliced(line - 1, 1));
}
