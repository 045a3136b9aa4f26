/** A history entry remembers its draft, which is ahead of the address for a moment after a key. */

import * as v from "valibot";
import { type Draft, findDraft } from "./drafts.ts";

const EntrySchema = v.object({ draft: v.string() });

/** A reload can overtake a change of `history.state`, so the tab keeps a copy of the last one. */
const CopySchema = v.object({ draft: v.string(), address: v.string() });
const COPY_KEY = "scoplab.entry";

export function draftOfEntry(): Draft | undefined {
  return v.is(EntrySchema, history.state) ? findDraft(history.state.draft) : undefined;
}

export function setDraftOfEntry(draft: string | undefined): void {
  history.replaceState(draft ? { draft } : null, "");
  try {
    sessionStorage.setItem(COPY_KEY, JSON.stringify({ draft, address: location.href }));
  } catch {
    // Where storage is forbidden there are no drafts either.
  }
}

export function restoreEntryAfterReload(): void {
  const [navigation] = performance.getEntriesByType("navigation");
  if (!(navigation instanceof PerformanceNavigationTiming) || navigation.type !== "reload") return;
  try {
    const { draft, address } = v.parse(
      CopySchema,
      JSON.parse(sessionStorage.getItem(COPY_KEY) ?? ""),
    );
    if (address === location.href) setDraftOfEntry(draft);
  } catch {
    // The entry had no draft.
  }
}
