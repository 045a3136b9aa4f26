/** What files from the visitor's disk do to the program that is open. */

import { batch } from "@preact/signals";
import { describeFailure } from "../compiler/use-report.ts";
import type { Options, TextFile } from "../generated/reports.ts";
import { exampleIn } from "../learn/examples.ts";
import type { AddressBar } from "../state/address-bar.ts";
import { newDraftId } from "../state/drafts.ts";
import { isHeader, listNames, withDistinctNames, withoutFolders } from "../state/file-names.ts";
import type { Notice } from "../state/notices.ts";
import { panelOptions } from "../state/options.ts";
import { DEFAULT_VIEW, sameData } from "../state/workspace.ts";
import { type DiskFile, droppedFiles, type Reading, readFiles } from "./disk.ts";

/** What happened, where the file bar does not show it. */
interface Outcome {
  remarks: string[];
  action?: Notice["action"];
}

const isJscop = ({ name }: TextFile) => /\.(jscop|transformed)$/.test(name);
const isSource = (file: TextFile) => !isHeader(file) && !isJscop(file);
const hasMain = ({ text }: TextFile) => /\bmain\s*\(/.test(text);

/** With `adding`, all files join the program, whatever their names. */
export async function openFiles(
  addressBar: AddressBar,
  chosen: DiskFile[] | Promise<DiskFile[]>,
  { adding = false } = {},
): Promise<void> {
  const { session, notices } = addressBar;
  let reading: Reading;
  try {
    reading = await readFiles(await chosen);
  } catch (error) {
    return notices.tell("opened", { message: describeFailure(error), tone: "problem" });
  }
  const [jscop, ...surplus] = reading.files.filter(isJscop);
  const problems = [...reading.problems];
  if (surplus.length > 0) problems.push(`Left out ${listNames(surplus)}: one JSCoP file is read.`);
  const given = reading.files.filter((file) => !isJscop(file));
  const present = adding ? session.files.value : [];
  const files = withDistinctNames([...present, ...given]).slice(present.length);
  const renamed = files.filter(({ name }, index) => name !== given[index]?.name);

  batch(() => {
    let outcome: Outcome = { remarks: [] };
    if (adding) session.files.value = [...present, ...files];
    else if (files.length > 0) outcome = place(addressBar, files, reading.isProgramFolder);
    if (jscop) {
      session.setOptions({ jscop: jscop.text });
      session.setView({ open: "jscop" });
    }
    const remarks = [...problems, ...outcome.remarks];
    if (renamed.length > 0)
      remarks.push(`Renamed to ${listNames(renamed)}, since the name was taken.`);
    const tone = problems.length > 0 ? "problem" : "information";
    const message = remarks.join(" ");
    notices.tell("opened", message ? { message, tone, action: outcome.action } : undefined);
  });
}

/** C files start a new program, unless they are newer versions of this one's. Headers join it. */
function place(addressBar: AddressBar, files: TextFile[], isProgramFolder: boolean): Outcome {
  const workspace = addressBar.session.workspace.value;
  const sources = files.filter(isSource);
  const isOwn = !exampleIn(workspace) && workspace.view.lesson === null;
  const isAgain = isOwn && sources.some(({ name }) => findFile(workspace.files, name));
  if (sources.length > 0 && !isAgain) return start(addressBar, files, chosenOptions(addressBar));
  return isProgramFolder ? start(addressBar, files, workspace.options) : update(addressBar, files);
}

function start(addressBar: AddressBar, files: TextFile[], options: Partial<Options>): Outcome {
  const { files: old, view } = addressBar.session.workspace.value;
  const [mains, sources] = [files.filter(isSource).filter(hasMain), files.filter(isSource)];
  // A header that nothing includes yet is waiting for its C file.
  const [usedBefore, usedNow] = [included(old.filter(isSource), old), included(files, old)];
  const kept = old
    .filter((file) => isHeader(file) && !findFile(files, file.name))
    .filter((file) => usedNow.has(file) || !usedBefore.has(file));
  const ordered = new Set([...mains, ...sources, ...files, ...kept]);
  addressBar.open(
    { files: [...ordered], options, view: { ...DEFAULT_VIEW, open: view.open } },
    newDraftId(),
  );
  const remarks = kept.length > 0 ? [`Kept ${listNames(kept)} from before.`] : [];
  if (mains.length > 1) {
    remarks.push(
      `${listNames(mains)} each have a main function. The pencil beside the files keeps one alone.`,
    );
  }
  return { remarks };
}

function update(addressBar: AddressBar, files: TextFile[]): Outcome {
  const { session } = addressBar;
  const before = session.files.value;
  const updated = new Set<TextFile>();
  const isReplacing = ({ name, text }: TextFile) => (findFile(before, name)?.text ?? text) !== text;
  if (files.some(isReplacing)) addressBar.branch();
  for (const file of files) {
    const old = findFile(before, file.name);
    const isTaken = files.some((other) => other !== file && other.name === old?.name);
    if (old && !isTaken && !updated.has(old)) {
      updated.add(old);
      session.setText(old.name, file.text);
    } else session.files.value = [...session.files.value, file];
  }
  if (updated.size === 0) return { remarks: [] };
  const remarks = [`Updated ${listNames([...updated])}. The rest stays as it was.`];
  if (!files.some(isSource) || !before.some((file) => isSource(file) && !updated.has(file))) {
    return { remarks };
  }
  const run = () => start(addressBar, files, chosenOptions(addressBar));
  return { remarks, action: { label: "Open as a new program", run } };
}

/** What the visitor set, as opposed to what came with an example or a link. */
function chosenOptions({ session, givenOptions }: AddressBar): Partial<Options> {
  const { only_line, ...inPanel } = panelOptions(session.changedOptions.value);
  const own = Object.entries({ ...inPanel, syntax: session.changedOptions.value.syntax }).filter(
    ([name, value]) => !sameData(value, givenOptions[name as keyof Options]),
  );
  return Object.fromEntries(own);
}

/** The file of that name, or the only one whose name differs by leading folders. */
function findFile(files: TextFile[], path: string): TextFile | undefined {
  const alike = files.filter(({ name }) => name.endsWith(`/${path}`) || path.endsWith(`/${name}`));
  return files.find(({ name }) => name === path) ?? (alike.length === 1 ? alike[0] : undefined);
}

/** The `roots`, and the files that they may include, directly or not. */
function included(roots: TextFile[], files: TextFile[]): Set<TextFile> {
  const byName = Map.groupBy(files, ({ name }) => withoutFolders(name));
  const reached = new Set(roots);
  for (const { text } of reached) {
    for (const [, path = ""] of text.matchAll(/#\s*include\s*["<]([^">\n]+)/g)) {
      for (const file of byName.get(withoutFolders(path)) ?? []) reached.add(file);
    }
  }
  return reached;
}

/** Takes files dropped anywhere on the page, before an editor pastes their text. */
export function acceptDrops(addressBar: AddressBar): () => void {
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  function intercept(event: DragEvent) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop") void openFiles(addressBar, droppedFiles(event.dataTransfer));
  }
  addEventListener("dragover", intercept, options);
  addEventListener("drop", intercept, options);
  return () => listening.abort();
}
