import type { Input } from "../generated/reports.ts";
import { SECOND_FILE } from "../state/session.ts";

/** The program with another text in the place of one file. */
export function secondVersion({ files, options }: Input, replaced: string, text: string): Input {
  const others = files.filter(({ name }) => name !== replaced);
  return { files: [{ name: SECOND_FILE, text }, ...others], options };
}

/** The file that the second version stands for: the first that is not a header. */
export function firstVersion({ files }: Input) {
  return files.find(({ name }) => !/\.(h|inc|inl|def)$/.test(name)) ?? files[0];
}
