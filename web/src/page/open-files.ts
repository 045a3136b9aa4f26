/** Files from the visitor's disk, chosen or dropped. */

import { batch } from "@preact/signals";
import { describeFailure } from "../compiler/use-report.ts";
import type { TextFile } from "../generated/reports.ts";
import type { AddressBar } from "../state/address-bar.ts";
import { newDraftId } from "../state/drafts.ts";
import { readTextFile } from "../state/read-file.ts";
import { DEFAULT_VIEW } from "../state/workspace.ts";

const isJscop = ({ name }: TextFile) => /\.(jscop|transformed)$/.test(name);
const isHeader = ({ name }: TextFile) => name.endsWith(".h");

/** C files start a new program. Headers and JSCoP files alone join the one that is open. */
export async function openFiles(addressBar: AddressBar, chosen: File[]): Promise<void> {
  let texts: TextFile[];
  try {
    texts = await Promise.all(chosen.map(readTextFile));
  } catch (error) {
    addressBar.notice.value = { message: describeFailure(error), tone: "problem" };
    return;
  }
  const { session } = addressBar;
  const headers = texts.filter(isHeader);
  const sources = texts.filter((file) => !isHeader(file) && !isJscop(file));
  const jscop = texts.find(isJscop)?.text;
  batch(() => {
    if (sources.length > 0) {
      const view = { ...DEFAULT_VIEW, open: session.view.value.open };
      addressBar.open({ files: [...sources, ...headers], options: {}, view }, newDraftId());
    } else if (headers.length > 0) {
      const kept = session.files.value.filter(
        ({ name }) => !headers.some((header) => header.name === name),
      );
      addressBar.open({ ...session.workspace.value, files: [...kept, ...headers] }, newDraftId());
    }
    if (jscop === undefined) return;
    session.setOptions({ jscop });
    session.setView({ open: "jscop" });
  });
}

/** Takes files dropped anywhere on the page, before an editor pastes their text. */
export function acceptDrops(addressBar: AddressBar): () => void {
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  function intercept(event: DragEvent) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop") void openFiles(addressBar, [...event.dataTransfer.files]);
  }
  addEventListener("dragover", intercept, options);
  addEventListener("drop", intercept, options);
  return () => listening.abort();
}
