/** Times the original and the optimized program. It blocks, so the page runs it in a worker. */

import { Contest, workload as workloadOf } from "../../../pkg/wasm/scoplab.js";
import type { Input, TimedRun, Workload, WorkloadRequest } from "../generated/reports.ts";
import { meanTime } from "./clock.ts";

export interface Question {
  input: Input;
  request: Partial<WorkloadRequest>;
}

export interface Progress {
  activity: string;
  /** From 0 to 1. */
  done: number;
}

/** The times of the runs after warm-up, in milliseconds, from the shortest. */
export type Times = number[];

export interface Race {
  workload: Workload;
  original: Times;
  optimized: Times;
  /** How the results differ; `null` if they are identical. */
  difference: string | null;
  stdout: string;
  stderr: string;
}

/** Two versions of one function. */
export interface Duel {
  workload: Workload;
  first: Times;
  second: Times;
}

export interface Sweep {
  workload: Workload;
  original: Times;
  /** With the sizes that the cost model chose. */
  automatic: Times;
  /** Empty where the tile size changes nothing. */
  points: { size: number; times: Times }[];
}

/** The program stopped early, or could not be built. */
export interface Failure {
  workload: Workload;
  failure: string | null;
}

const TILE_SIZES = [4, 8, 16, 32, 64, 128, 256, 512];
const RUNS = { fewest: 3, most: 15 };
/** Runs go on for this long, or for five times as long to get the fewest. */
const BUDGET_MS = 2000;
/** Long enough for the engine to optimize the code in the background. */
const WARM_UP_MS = 300;

type Side = "original" | "optimized";

class Stopped extends Error {}

function run(contest: Contest, side: Side): TimedRun {
  const result = contest.run(side === "optimized");
  if (result.fault !== null) throw new Stopped(`The ${side} program stopped: ${result.fault}.`);
  return result;
}

/** Engines first run wasm from a quick compiler, and switch to optimized code at a later call. */
function warmUp(contest: Contest, side: Side): TimedRun {
  const first = run(contest, side);
  // The first run counts without the time that its inputs took to make.
  const end = performance.now() + WARM_UP_MS - first.milliseconds;
  for (let runs = 1; runs < RUNS.most && performance.now() < end; runs++) run(contest, side);
  return first;
}

function sorted(times: Times): Times {
  return times.toSorted((a, b) => a - b);
}

function time(contest: Contest, side: Side): number {
  return meanTime(() => run(contest, side).milliseconds);
}

export function timeThrice(contest: Contest, side: Side): Times {
  warmUp(contest, side);
  return sorted([0, 1, 2].map(() => time(contest, side)));
}

/** Times the optimized side, and compares its results with those of a reference's original. */
export function timeChecked(contest: Contest, reference: Contest, name: string): Times {
  const times = timeThrice(contest, "optimized");
  const difference = contest.difference_from(reference);
  if (difference) throw new Stopped(`With ${name}, ${difference}.`);
  return times;
}

export function withContest<T>(
  { input, request }: Question,
  work: (contest: Contest, workload: Workload) => T,
): T | Failure {
  const contest = new Contest(input, request);
  const workload = contest.workload();
  try {
    const isRefused = workload.diagnostics.some(({ severity }) => severity === "error");
    return isRefused ? { workload, failure: null } : work(contest, workload);
  } catch (error) {
    if (error instanceof Stopped) return { workload, failure: error.message };
    throw error;
  } finally {
    contest.free();
  }
}

export function timeOptimized(question: Question): Times | Failure {
  return withContest(question, (contest) => timeThrice(contest, "optimized"));
}

/** The two sides take turns, so that a slow spell of the machine hits both. */
export function race(question: Question, report: (progress: Progress) => void): Race | Failure {
  report({ activity: "Building both versions", done: 0 });
  return withContest(question, (contest, workload) => {
    report({ activity: "Warming up the original", done: 0.1 });
    const { stdout, stderr } = warmUp(contest, "original");
    report({ activity: "Warming up the optimized version", done: 0.3 });
    warmUp(contest, "optimized");
    const times: Record<Side, Times> = { original: [], optimized: [] };
    const start = performance.now();
    for (let runs = 0, done = 0; done < 1; runs++) {
      report({ activity: `Measuring, run ${runs + 1}`, done: 0.4 + 0.6 * done });
      for (const side of ["original", "optimized"] as const) {
        times[side].push(time(contest, side));
      }
      const spent = (performance.now() - start) / BUDGET_MS;
      const enough = Math.min(spent, (runs + 1) / RUNS.fewest);
      done = Math.max(enough, spent / 5, (runs + 1) / RUNS.most);
    }
    const difference = contest.difference_from(contest) ?? null;
    const [original, optimized] = [sorted(times.original), sorted(times.optimized)];
    return { workload, original, optimized, difference, stdout, stderr };
  });
}

/** Times two programs as they are written, the second with the sizes of the first. */
export function duel(
  one: Question,
  other: Question,
  report: (progress: Progress) => void,
): Duel | Failure {
  report({ activity: "Timing the first version", done: 0.1 });
  return withContest(one, (contest, workload) => {
    const first = timeThrice(contest, "original");
    report({ activity: "Timing the second version", done: 0.5 });
    const names = workloadOf(other.input, other.request).sizes.map(({ name }) => name);
    const isRenamed = workload.sizes.some(({ name }) => !names.includes(name));
    const sizes = Object.fromEntries(
      workload.sizes.map(({ name, value }, at) => [isRenamed ? (names[at] ?? name) : name, value]),
    );
    const request = { ...other.request, sizes };
    const second = withContest({ ...other, request }, (own) => timeThrice(own, "original"));
    return "failure" in second ? second : { workload, first, second };
  });
}

/** Every tile size runs on the same inputs, and is compared with the original. */
export function sweep(question: Question, report: (progress: Progress) => void): Sweep | Failure {
  const withTiles = (tile_size: number | null, request = question.request): Question => ({
    input: { ...question.input, options: { ...question.input.options, tile_size } },
    request,
  });
  const steps = TILE_SIZES.length + 3;
  report({ activity: "Timing the original", done: 0 });
  return withContest(withTiles(null), (reference, workload) => {
    const original = timeThrice(reference, "original");
    report({ activity: "Timing the cost model's choice", done: 2 / steps });
    const automatic = timeChecked(reference, reference, "the cost model's tiles");
    const sizes = Object.fromEntries(workload.sizes.map(({ name, value }) => [name, value]));
    const request = { function: workload.function, sizes };
    const timesByCode = new Map([[String(reference.module(true)), automatic]]);
    const points = TILE_SIZES.map((size, index) => {
      report({ activity: `Timing tiles of ${size}`, done: (index + 3) / steps });
      const times = withContest(withTiles(size, request), (contest) => {
        const code = String(contest.module(true));
        const times = timesByCode.get(code) ?? timeChecked(contest, reference, `tiles of ${size}`);
        timesByCode.set(code, times);
        return times;
      });
      if ("failure" in times) throw new Stopped(times.failure ?? `Tiles of ${size} are refused.`);
      return { size, times };
    });
    return { workload, original, automatic, points: timesByCode.size > 1 ? points : [] };
  });
}
