/** Reads files as people save them: UTF-8, UTF-16 or Latin-1, with any line ending. */

import * as v from "valibot";
import type { TextFile } from "../generated/reports.ts";
import { TextSchema } from "./options.ts";

const MAX_FILE_BYTES = 4 << 20;

/** Fails with a sentence for the visitor. */
export async function readTextFile(file: File): Promise<TextFile> {
  if (file.size > MAX_FILE_BYTES) throw new Error(`${file.name} is larger than 4 MiB.`);
  const text = decode(new Uint8Array(await file.arrayBuffer()));
  if (text.includes("\0")) throw new Error(`${file.name} is not a text file.`);
  return { name: file.name, text: v.parse(TextSchema, text) };
}

function decode(bytes: Uint8Array): string {
  const wide = wideEncoding(bytes);
  if (wide) return new TextDecoder(wide).decode(bytes);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

/** By the byte-order mark, or by the zero bytes of the ASCII that C starts with. */
function wideEncoding([a, b, c, d]: Uint8Array): string | undefined {
  if ((a === 0xff && b === 0xfe) || (a && b === 0 && c && d === 0)) return "utf-16le";
  if ((a === 0xfe && b === 0xff) || (a === 0 && b && c === 0 && d)) return "utf-16be";
  return undefined;
}
