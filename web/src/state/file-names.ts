/** A file's name is its path in the program, and no two are the same. */

import type { TextFile } from "../generated/reports.ts";

/** It is there to be included. The compiler has the same list. */
export const isHeader = ({ name }: { name: string }) => /\.(h|inc|inl|def)$/.test(name);

export const withoutFolders = (path: string) => path.slice(path.lastIndexOf("/") + 1);

/** A second `util.c` becomes `util (2).c`. */
export function withDistinctNames(files: TextFile[]): TextFile[] {
  const original = new Set(files.map(({ name }) => name));
  const copies = new Map<string, number>();
  return files.map(({ name, text }) => {
    let copy = (copies.get(name) ?? 0) + 1;
    const numbered = () => name.replace(/(\.\w+)?$/, ` (${copy})$&`);
    while (copy > 1 && original.has(numbered())) copy++;
    copies.set(name, copy);
    return { name: copy > 1 ? numbered() : name, text };
  });
}

/** A few names, for a sentence. */
export function listNames(files: { name: string }[]): string {
  const names = files.map(({ name }) => name);
  const listed = names.length > 4 ? [...names.slice(0, 3), `${names.length - 3} more`] : names;
  return new Intl.ListFormat("en-GB").format(listed);
}
