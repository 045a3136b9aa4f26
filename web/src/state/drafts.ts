/** The visitor's own work, kept in the browser. Opening a link or an example never replaces a draft. */

import { type Signal, signal } from "@preact/signals";
import * as v from "valibot";
import { type Workspace, WorkspaceSchema } from "./workspace.ts";

export interface Draft {
  id: string;
  savedAt: number;
  workspace: Workspace;
}

const DraftSchema = v.object({ id: v.string(), savedAt: v.number(), workspace: WorkspaceSchema });

/** One key a draft, so that two tabs never overwrite each other. */
const KEY_PREFIX = "scoplab.draft.";

/** Those that storage refused, with the reason. They last as long as the tab, as deleted ones do. */
export const unsavedDrafts = signal<ReadonlyMap<string, Draft & { problem: string }>>(new Map());
export const deletedDrafts = signal<ReadonlyMap<string, Draft>>(new Map());

/** Newest first. */
export function listDrafts(): Draft[] {
  const unsaved = unsavedDrafts.peek();
  return storedKeys()
    .map((key) => key.slice(KEY_PREFIX.length))
    .flatMap((id) => (unsaved.has(id) ? [] : (findDraft(id) ?? [])))
    .concat([...unsaved.values()])
    .sort((a, b) => b.savedAt - a.savedAt);
}

export function findDraft(id: string): Draft | undefined {
  try {
    return v.parse(DraftSchema, JSON.parse(localStorage.getItem(KEY_PREFIX + id) ?? ""));
  } catch {
    return undefined;
  }
}

/** Returns false where storage is full or forbidden. No other draft makes room. */
export function saveDraft({ id, savedAt, workspace }: Draft): boolean {
  forget(deletedDrafts, id);
  try {
    localStorage.setItem(KEY_PREFIX + id, JSON.stringify({ id, savedAt, workspace }));
    forget(unsavedDrafts, id);
    return true;
  } catch (error) {
    const problem =
      error instanceof DOMException && error.name === "QuotaExceededError"
        ? "this browser's storage is full. Delete programs under Open, or download your files"
        : "this browser forbids storage. Keep the link, or download your files";
    unsavedDrafts.value = new Map(unsavedDrafts.peek()).set(id, {
      id,
      savedAt,
      workspace,
      problem,
    });
    return false;
  }
}

export function deleteDraft({ id, ...listed }: Draft): void {
  const stored = findDraft(id);
  // Another tab may have changed it since it was listed.
  const latest = unsavedDrafts.peek().get(id) ?? stored ?? { id, ...listed };
  deletedDrafts.value = new Map(deletedDrafts.peek()).set(id, latest);
  forget(unsavedDrafts, id);
  if (stored) localStorage.removeItem(KEY_PREFIX + id);
}

export function forget<T>(drafts: Signal<ReadonlyMap<string, T>>, id: string): void {
  const others = new Map(drafts.peek());
  if (others.delete(id)) drafts.value = others;
}

export function newDraftId(): string {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}

function storedKeys(): string[] {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(KEY_PREFIX));
  } catch {
    return [];
  }
}
