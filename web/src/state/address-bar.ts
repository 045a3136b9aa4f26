/** Keeps the address bar and the visitor's drafts in step with the page's session. */

import { signal } from "@preact/signals";
import { exampleWorkspace, FIRST_EXAMPLE } from "../learn/examples.ts";
import { type Draft, findDraft, listDrafts, newDraftId, saveDraft } from "./drafts.ts";
import { draftOfEntry, restoreEntryAfterReload, setDraftOfEntry } from "./history-entry.ts";
import { decodeLink, encodeLink, LinkError } from "./permalink.ts";
import { Session } from "./session.ts";
import { sameData, type Workspace, writtenPart } from "./workspace.ts";

export interface Notice {
  message: string;
  tone: "problem" | "information";
  /** Work of the visitor's that something else has taken the place of. */
  displaced?: Draft;
}

/** Safari allows a hundred changes of the address in ten seconds. */
const UPDATE_DELAY_MS = 150;

export class AddressBar {
  readonly session = new Session(exampleWorkspace(FIRST_EXAMPLE));
  readonly notice = signal<Notice | null>(null);
  /** Where edits are saved; `undefined` until the visitor changes what was opened. */
  #draft: string | undefined;
  #opened = this.session.workspace.peek();
  #pendingUpdate: ReturnType<typeof setTimeout> | undefined;

  async start(): Promise<void> {
    restoreEntryAfterReload();
    await this.#readAddress();
    addEventListener("popstate", () => this.#readAddress());
    this.session.workspace.subscribe((workspace) => this.#changed(workspace));
  }

  /** Shows an example, a lesson, files or a draft, as a new entry of the history. */
  open(workspace: Workspace, draft?: string): void {
    history.pushState(null, "");
    this.#show(workspace, draft);
  }

  async #readAddress(): Promise<void> {
    clearTimeout(this.#pendingUpdate);
    const fragment = location.hash.slice(1);
    const own = draftOfEntry();
    const latest = listDrafts()[0];
    if (own || !fragment) {
      const draft = own ?? latest;
      return this.#show(draft?.workspace ?? exampleWorkspace(FIRST_EXAMPLE), draft?.id);
    }
    try {
      this.#show(await decodeLink(fragment));
      if (latest && !sameData(writtenPart(latest.workspace), writtenPart(this.#opened))) {
        const message = "Your own work is kept under Open.";
        this.notice.value = { message, tone: "information", displaced: latest };
      }
    } catch (error) {
      if (!(error instanceof LinkError)) throw error;
      this.#show(latest?.workspace ?? exampleWorkspace(FIRST_EXAMPLE), latest?.id);
      this.notice.value = { message: error.message, tone: "problem" };
    }
  }

  #show(workspace: Workspace, draft?: string): void {
    this.#opened = workspace;
    this.#setDraft(draft);
    this.notice.value = null;
    this.session.load(workspace);
  }

  #setDraft(draft: string | undefined): void {
    this.#draft = draft;
    setDraftOfEntry(draft);
  }

  #changed(workspace: Workspace): void {
    if (!this.#draft && !sameData(writtenPart(workspace), writtenPart(this.#opened))) {
      this.#setDraft(newDraftId());
    }
    if (this.#draft) this.#save(this.#draft, workspace);
    clearTimeout(this.#pendingUpdate);
    this.#pendingUpdate = setTimeout(() => this.#writeAddress(workspace), UPDATE_DELAY_MS);
  }

  /** Where another tab has changed the draft meanwhile, both versions are kept. */
  #save(draft: string, workspace: Workspace): void {
    const stored = findDraft(draft)?.workspace;
    const changedElsewhere = stored && !sameData(writtenPart(stored), writtenPart(this.#opened));
    const id = changedElsewhere ? newDraftId() : draft;
    if (changedElsewhere) this.#setDraft(id);
    if (saveDraft(id, workspace)) this.#opened = workspace;
    // A reload must not prefer an older draft to the address.
    else if (history.state) setDraftOfEntry(undefined);
  }

  async #writeAddress(workspace: Workspace): Promise<void> {
    const before = location.hash;
    try {
      const fragment = await encodeLink(workspace);
      const superseded = workspace !== this.session.workspace.peek() || location.hash !== before;
      if (!superseded) history.replaceState(history.state, "", `#${fragment}`);
    } catch (error) {
      if (!(error instanceof LinkError)) throw error;
      history.replaceState(history.state, "", location.pathname + location.search);
      this.notice.value = { message: error.message, tone: "problem" };
    }
  }
}
