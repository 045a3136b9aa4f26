import * as v from "valibot";
import { preference } from "../state/preference.ts";

/** The lessons whose tasks this visitor has done. */
export const finishedLessons = preference("finished-lessons", v.array(v.string()), []);

export function finishLesson(id: string): void {
  const finished = finishedLessons.peek();
  if (!finished.includes(id)) finishedLessons.value = [...finished, id];
}
