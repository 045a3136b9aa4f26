/** Times the candidates for a SCoP's schedule. It blocks, so the page runs it in a worker. */

import { tuning } from "../../../pkg/wasm/scoplab.js";
import type { Options, Workload } from "../generated/reports.ts";
import {
  type Failure,
  type Progress,
  type Question,
  timeChecked,
  timeThrice,
  withContest,
} from "./measure.ts";
import { clearWinner, type Timed } from "./winner.ts";

export interface Tuned {
  workload: Workload;
  /** The time as written. */
  original: number;
  /** The optimizer's own comes first. */
  timed: Timed[];
}

/** The share of the progress bar for predicting. */
const PREDICTING = 0.25;

/** Every candidate runs on the same inputs, and is compared with the original. */
export function tune(
  { input, request }: Question,
  scop: number | null,
  report: (progress: Progress) => void,
  reportSoFar: (tuned: Tuned) => void,
): Tuned | Failure {
  const withOptions = (changes: Partial<Options>) => ({
    ...input,
    options: { ...input.options, ...changes },
  });
  // Of the x86-64 machines, this one has WebAssembly's vectors.
  const narrow = withOptions({ cpu: "sse2", threads: false });
  const { workload, candidates } = tuning(narrow, request, scop, (done, all) =>
    report({
      activity: `Predicting script ${done + 1} of ${all}`,
      done: (PREDICTING * done) / all,
    }),
  );
  if (candidates.length === 0) return { workload, failure: null };
  const sizes = Object.fromEntries(workload.sizes.map(({ name, value }) => [name, value]));
  const under = (script: string): Question => ({
    input: withOptions({ script, jscop: null, schedule_from: null, allow_illegal: false }),
    request: { function: workload.function, sizes },
  });
  report({ activity: "Timing the original", done: PREDICTING });
  return withContest(under(""), (reference) => {
    const original = Math.min(...timeThrice(reference, "original"));
    const tuned: Tuned = { workload, original, timed: [] };
    for (const [index, candidate] of candidates.entries()) {
      const done = PREDICTING + ((1 - PREDICTING) * (index + 1)) / (candidates.length + 1);
      report({ activity: `Timing ${candidate.name}`, done });
      const times = withContest(under(candidate.script), (contest) =>
        timeChecked(contest, reference, candidate.name),
      );
      if ("failure" in times && times.failure !== null) return times;
      if ("failure" in times) continue;
      tuned.timed.push({ ...candidate, milliseconds: Math.min(...times) });
      reportSoFar(tuned);
    }
    // A slow spell of the machine during the first candidate would make any other a winner.
    const [usual] = tuned.timed;
    for (let round = 0; usual && round < 2 && clearWinner(tuned.timed); round++) {
      report({ activity: `Timing ${usual.name} again`, done: 1 });
      const times = withContest(under(usual.script), (it) => timeThrice(it, "optimized"));
      if (!("failure" in times)) usual.milliseconds = Math.min(usual.milliseconds, ...times);
    }
    return tuned;
  });
}
