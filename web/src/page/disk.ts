/** Reads the files and folders that the visitor chooses or drops. */

import { describeFailure } from "../compiler/use-report.ts";
import type { TextFile } from "../generated/reports.ts";
import { isHeader } from "../state/file-names.ts";
import { readTextFile } from "../state/read-file.ts";
import { count, formatBytes } from "../ui/format.ts";

/** Browsers tell a file's folders only where one of them was chosen. */
export interface DiskFile {
  name: string;
  file: File;
}

export interface Reading {
  files: TextFile[];
  /** A folder with C files in it, which is a whole program. */
  isProgramFolder: boolean;
  /** A sentence for each thing that was left out. */
  problems: string[];
}

const LIMITS = { files: 1000, bytes: 16 << 20 };

const isInFolder = ({ name }: DiskFile) => name.includes("/");
const isSource = ({ name }: { name: string }) => name.endsWith(".c");

export function chosenFiles(files: File[]): DiskFile[] {
  return files.map((file) => ({ name: file.webkitRelativePath || file.name, file }));
}

export async function droppedFiles({ items }: DataTransfer): Promise<DiskFile[]> {
  // The items are gone once the event is over.
  const found = [...items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? walk(entry) : chosenFiles(file ? [file] : []);
  });
  return (await Promise.all(found)).flat();
}

async function walk(entry: FileSystemEntry): Promise<DiskFile[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((...ends) => (entry as FileSystemFileEntry).file(...ends));
    return [{ name: entry.fullPath.slice(1), file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  let files: DiskFile[] = [];
  // Entries come a hundred at a time.
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
    if (entries.length === 0) return files;
    const wanted = entries.filter((each) => each.isDirectory || isSource(each) || isHeader(each));
    for (const each of wanted.filter(({ name }) => !name.startsWith("."))) {
      files = files.concat(await walk(each));
    }
  }
}

/** Of a folder, only C files and headers that are not hidden. Fails with a sentence. */
export async function readFiles(all: DiskFile[]): Promise<Reading> {
  const inFolders = all
    .filter((each) => isInFolder(each) && !each.name.includes("/."))
    .filter((each) => isSource(each) || isHeader(each))
    .sort((a, b) => a.name.localeCompare(b.name, "en"));
  const wanted = [...all.filter((each) => !isInFolder(each)), ...inFolders];
  if (wanted.length === 0) throw new Error("This folder has no C files or headers.");
  const bytes = wanted.reduce((sum, { file }) => sum + file.size, 0);
  if (wanted.length > LIMITS.files || (wanted.length > 1 && bytes > LIMITS.bytes)) {
    const amount = `${count(wanted.length, "file")} of ${formatBytes(bytes)}`;
    const limit = `${count(LIMITS.files, "file")} and ${formatBytes(LIMITS.bytes)}`;
    throw new Error(`These are ${amount}, and a program has at most ${limit}.`);
  }
  const isProgramFolder = inFolders.some(isSource);
  const top = `${inFolders[0]?.name.split("/")[0]}/`;
  const cut = isProgramFolder && wanted.every(({ name }) => name.startsWith(top)) ? top.length : 0;
  const results = await Promise.allSettled(
    wanted.map(async ({ name, file }) => ({
      ...(await readTextFile(file)),
      name: name.slice(cut),
    })),
  );
  return {
    files: results.flatMap((result) => ("value" in result ? result.value : [])),
    isProgramFolder,
    problems: results.flatMap((result) =>
      "reason" in result ? describeFailure(result.reason) : [],
    ),
  };
}
