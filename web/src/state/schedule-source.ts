/** The script and the JSCoP file each give a schedule. Both are kept, and one is in force. */

import type { Options, ScheduleSource } from "../generated/reports.ts";

type Texts = Partial<Pick<Options, "script" | "jscop" | "schedule_from">>;

/** The text that was edited last sets the other aside, unless the change itself chooses one. */
export function sourceAfter(old: Texts, changes: Texts): ScheduleSource | null {
  const { script = null, jscop = null } = { ...old, ...changes };
  if (jscop === null) return null;
  if (changes.schedule_from) return changes.schedule_from;
  if (jscop !== (old.jscop ?? null)) return script === null ? null : "jscop";
  return script !== (old.script ?? null) ? "script" : (old.schedule_from ?? null);
}

/** A link may have both texts and no choice. Its script then goes on from the import. */
export function inForce({ script, jscop, schedule_from }: Options) {
  return {
    script: script !== null && schedule_from !== "jscop",
    jscop: jscop !== null && schedule_from !== "script",
  };
}

/**
 * Our exports say which C they belong to, and the compiler ignores their accesses once it differs.
 * Polly's files and older ones do not, so an edit of the C has to tell them.
 */
export function afterEditOfSource(jscop: string): string {
  if (/"source"\s*:/.test(jscop)) return jscop;
  return jscop.replaceAll(/"statements"\s*:/g, '"source": "since edited", $&');
}
