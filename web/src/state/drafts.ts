/** The visitor's own work, kept in the browser. Opening a link or an example never replaces a draft. */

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
const MAX_DRAFTS = 100;

/** Newest first. */
export function listDrafts(): Draft[] {
  return storedKeys()
    .flatMap((key) => findDraft(key.slice(KEY_PREFIX.length)) ?? [])
    .sort((a, b) => b.savedAt - a.savedAt);
}

export function findDraft(id: string): Draft | undefined {
  try {
    return v.parse(DraftSchema, JSON.parse(localStorage.getItem(KEY_PREFIX + id) ?? ""));
  } catch {
    return undefined;
  }
}

/** Returns false where storage is full or forbidden; the address bar still holds the work then. */
export function saveDraft(id: string, workspace: Workspace): boolean {
  try {
    localStorage.setItem(KEY_PREFIX + id, JSON.stringify({ id, savedAt: Date.now(), workspace }));
  } catch {
    return false;
  }
  if (storedKeys().length > MAX_DRAFTS) {
    for (const oldest of listDrafts().slice(MAX_DRAFTS)) deleteDraft(oldest.id);
  }
  return true;
}

export function deleteDraft(id: string): void {
  localStorage.removeItem(KEY_PREFIX + id);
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
