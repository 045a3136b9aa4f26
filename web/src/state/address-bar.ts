/** Keeps the address bar and the visitor's drafts in step with the page's session. */

import type { Options } from "../generated/reports.ts";
import { exampleWorkspace, FIRST_EXAMPLE } from "../learn/examples.ts";
import {
  type Draft,
  deleteDraft,
  deletedDrafts,
  findDraft,
  forget,
  listDrafts,
  newDraftId,
  saveDraft,
  unsavedDrafts,
} from "./drafts.ts";
import { draftOfEntry, restoreEntryAfterReload, setDraftOfEntry } from "./history-entry.ts";
import { Notices } from "./notices.ts";
import { decodeLink, encodeLink, LinkError } from "./permalink.ts";
import { Session } from "./session.ts";
import { sameData, type Workspace, writtenPart } from "./workspace.ts";

/** Safari allows a hundred changes of the address in ten seconds. */
const UPDATE_DELAY_MS = 150;

const askBeforeLeaving = (event: Event) => event.preventDefault();

export class AddressBar {
  readonly session = new Session(exampleWorkspace(FIRST_EXAMPLE));
  readonly notices = new Notices();
  /** The options that came with an example or a link. */
  givenOptions: Partial<Options> = {};
  /** Where edits are saved; `undefined` until the visitor changes what was opened. */
  #draft: string | undefined;
  /** The draft that held the open program until it was deleted. */
  #deletedDraft: string | undefined;
  #opened = this.session.workspace.peek();
  #pendingUpdate: ReturnType<typeof setTimeout> | undefined;

  async start(): Promise<void> {
    restoreEntryAfterReload();
    await this.#readAddress();
    addEventListener("popstate", () => this.#readAddress());
    this.session.workspace.subscribe((workspace) => this.#changed(workspace));
    unsavedDrafts.subscribe((unsaved) => {
      const [first] = unsaved.values();
      const message =
        first && `Your work is not saved: ${first.problem} before you close this tab.`;
      this.notices.track("storage", message);
      if (first) addEventListener("beforeunload", askBeforeLeaving);
      else removeEventListener("beforeunload", askBeforeLeaving);
    });
  }

  /** Shows an example, a lesson, files or a draft, as a new entry of the history. */
  open(workspace: Workspace, draft?: string): void {
    history.pushState(null, "");
    this.#show(workspace, draft);
  }

  /** Leaves the draft and the history's entry as they are now; what changes next goes into new ones. */
  branch(): void {
    history.pushState(null, "");
    this.#leaveDraft();
  }

  delete(draft: Draft): void {
    deleteDraft(draft);
    // Only an edit brings the open program back. Any other may fit now.
    if (draft.id === this.#draft) this.#leaveDraft(draft.id);
    else this.#changed(this.session.workspace.peek());
  }

  restore({ id }: Draft): void {
    const draft = deletedDrafts.peek().get(id);
    if (draft) saveDraft(draft);
    if (!this.#draft && id === this.#deletedDraft) this.#setDraft(id);
  }

  #leaveDraft(deleted?: string): void {
    this.#opened = this.session.workspace.peek();
    this.#setDraft(undefined);
    this.#deletedDraft = deleted;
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
        const action = {
          label: "Back to my work",
          run: () => this.open(latest.workspace, latest.id),
        };
        this.notices.tell("opened", { message, tone: "information", action });
      }
    } catch (error) {
      if (!(error instanceof LinkError)) throw error;
      this.#show(latest?.workspace ?? exampleWorkspace(FIRST_EXAMPLE), latest?.id);
      this.notices.tell("opened", { message: error.message, tone: "problem" });
    }
  }

  #show(workspace: Workspace, draft?: string): void {
    this.#opened = workspace;
    this.#setDraft(draft);
    this.givenOptions = draft ? {} : workspace.options;
    for (const topic of ["opened", "removed", "options"] as const)
      this.notices.tell(topic, undefined);
    this.session.load(workspace);
  }

  #setDraft(draft: string | undefined): void {
    this.#draft = draft;
    this.#deletedDraft = undefined;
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
    if (changedElsewhere) {
      this.#setDraft(id);
      forget(unsavedDrafts, draft);
    }
    const isSaved = saveDraft({ id, savedAt: Date.now(), workspace });
    if (isSaved) this.#opened = workspace;
    // A reload must not prefer an older draft to the address.
    if (isSaved !== Boolean(history.state)) setDraftOfEntry(isSaved ? id : undefined);
  }

  async #writeAddress(workspace: Workspace): Promise<void> {
    const before = location.hash;
    try {
      const fragment = await encodeLink(workspace);
      const superseded = workspace !== this.session.workspace.peek() || location.hash !== before;
      if (superseded) return;
      history.replaceState(history.state, "", `#${fragment}`);
      this.notices.track("address", undefined);
    } catch (error) {
      if (!(error instanceof LinkError)) throw error;
      history.replaceState(history.state, "", location.pathname + location.search);
      this.notices.track("address", error.message);
    }
  }
}
