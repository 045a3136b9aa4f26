/** Times a program on the GPU and as wasm, and compares its results with the original's. */

import { GpuContest } from "../../../pkg/wasm/scoplab.js";
import type { GpuShader, Workload } from "../generated/reports.ts";
import {
  type Failure,
  type Progress,
  type Question,
  timeOptimized,
} from "../run-engine/measure.ts";
import { type BatchResult, Device, GpuFailure } from "./device.ts";
import { type Batch, Recorder } from "./recorder.ts";

/** Times are in milliseconds. */
export interface GpuRace {
  workload: Workload;
  device: string;
  /** Of the program as it is optimized for the CPU. */
  wasm: number;
  kernels: number;
  transfers: number;
  /** Of what stays on the CPU. */
  host: number;
  launches: number;
  /** Why the CPU has run some loops that have kernels. */
  fallbacks: string[];
  difference: string | null;
}

const MOST_RUNS = 4;
/** Batches are repeated for this long in all. The first run of each warms the GPU up. */
const BUDGET_MS = 2000;

type Report = (progress: Progress) => void;

export async function raceOnGpu(
  question: Question,
  force: boolean,
  report: Report,
): Promise<GpuRace | Failure> {
  report({ activity: "Building the kernels", done: 0 });
  const contest = new GpuContest(question.input, question.request, force);
  const [workload, shader] = [contest.workload(), contest.shader()];
  let device: Device | undefined;
  try {
    if (!shader) return { workload, failure: null };
    device = await Device.open(shader);
    report({ activity: "Running the original", done: 0.1 });
    const { fault } = contest.run();
    if (fault !== null) return { workload, failure: `The original program stopped: ${fault}.` };
    const onGpu = await runToTheEnd(contest, shader, device, report);
    report({ activity: "Timing the CPU", done: 0.8 });
    const times = timeOptimized(question);
    if ("failure" in times) return times;
    const difference = contest.difference() ?? null;
    return { workload, device: device.name, wasm: Math.min(...times), ...onGpu, difference };
  } catch (error) {
    if (error instanceof GpuFailure) return { workload, failure: error.message };
    throw error;
  } finally {
    device?.close();
    contest.free();
  }
}

async function runToTheEnd(contest: GpuContest, shader: GpuShader, device: Device, report: Report) {
  const results: Uint8Array[][] = [];
  const totals = { kernels: 0, transfers: 0, launches: 0 };
  const end = performance.now() + BUDGET_MS;
  for (;;) {
    report({ activity: "Running on the GPU", done: 0.8 - 0.5 / (results.length + 1) });
    const recorder = new Recorder(shader.entries, device.largestBuffer, results);
    const { fault, milliseconds } = contest.run(recorder.call);
    const fallbacks = [...recorder.fallbacks];
    if (!recorder.waiting) {
      if (fault === null) return { ...totals, host: milliseconds, fallbacks };
      throw new GpuFailure(`The program stopped: ${fallbacks.at(-1) ?? fault}.`);
    }
    const { downloads, kernels, transfers } = await bestRun(device, recorder.waiting, end);
    results.push(downloads);
    totals.kernels += kernels;
    totals.transfers += transfers;
    totals.launches += recorder.waiting.launches.length;
  }
}

async function bestRun(device: Device, batch: Batch, end: number): Promise<BatchResult> {
  let best = await device.run(batch);
  for (let runs = 1; runs < MOST_RUNS && performance.now() < end; runs++) {
    const next = await device.run(batch);
    if (next.kernels + next.transfers < best.kernels + best.transfers) best = next;
  }
  return best;
}
