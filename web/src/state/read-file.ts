/** Reads files as people save them: UTF-8, or UTF-16 with a byte-order mark, with any line ending. */

import * as v from "valibot";
import type { TextFile } from "../generated/reports.ts";
import { TextSchema } from "./options.ts";

const MAX_FILE_BYTES = 4 << 20;

/** Fails with a sentence for the visitor. */
export async function readTextFile(file: File): Promise<TextFile> {
  if (file.size > MAX_FILE_BYTES) throw new Error(`${file.name} is larger than 4 MiB.`);
  const text = await decode(file);
  if (text.includes("\0"))
    throw new Error(`${file.name} is not a text file, or is UTF-16 without a byte-order mark.`);
  return { name: file.name, text: v.parse(TextSchema, text) };
}

/** Unlike `TextDecoder` and `File.text`, a `FileReader` honours the marks of UTF-16. */
function decode(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsText(file, "utf-8");
  });
}
