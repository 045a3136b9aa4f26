import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The program that a variable names, or the first of some names on the search path. */
export function findProgram(variable: string, names: string[]): string {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const candidates = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const program = process.env[variable] ?? candidates.find(existsSync);
  if (!program) throw new Error(`${names[0]} is needed: put it on PATH, or set ${variable}`);
  return program;
}
