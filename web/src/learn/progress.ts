import * as v from "valibot";
import { preference, storedPreference } from "../state/preference.ts";

const NAME = "finished-lessons";
const Ids = v.array(v.string());

/** The lessons whose tasks this visitor has done, in any tab. */
export const finishedLessons = preference(NAME, Ids, []);

function add(ids: string[]): void {
  const known = finishedLessons.peek();
  const all = new Set([...(storedPreference(NAME, Ids) ?? []), ...known, ...ids]);
  if (all.size > known.length) finishedLessons.value = [...all];
}

export function finishLesson(id: string): void {
  add([id]);
}

addEventListener("storage", () => add([]));
