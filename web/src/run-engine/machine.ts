/** Measures this machine's clock, peak and bandwidths. It blocks, so the page runs it in a worker. */

import type { MeasuredMachine } from "../generated/reports.ts";
import { type Progress, timeThrice, withContest } from "./measure.ts";
import { ARITHMETIC, CHAIN, STREAM } from "./probes.ts";

export interface Machine extends MeasuredMachine {
  /** Billions of operations on doubles in a second, in WebAssembly's vectors of 128 bits. */
  peak: number;
}

/** Sizes that lie well inside the usual caches, and one well beyond them. */
const STREAMED_BYTES = [16 << 10, 160 << 10, 4 << 20, 128 << 20];
const BYTES_READ = 512 << 20;
const ROUNDS = 4_000_000;

function nanoseconds(text: string, sizes: Record<string, number>, script?: string): number {
  const input = { files: [{ name: "probe.c", text }], options: script ? { script } : {} };
  const times = withContest({ input, request: { sizes } }, (it) => timeThrice(it, "optimized"));
  if ("failure" in times) throw new Error(times.failure ?? times.workload.diagnostics[0]?.message);
  return 1e6 * Math.min(...times);
}

const threeDigits = (value: number) => Number(value.toPrecision(3));

export function measureMachine(report: (progress: Progress) => void): Machine {
  const steps = STREAMED_BYTES.length + 2;
  report({ activity: "Measuring the clock", done: 0 });
  const gigahertz = (ROUNDS * CHAIN.cyclesPerRound) / nanoseconds(CHAIN.text, { rounds: ROUNDS });
  report({ activity: "Measuring the peak", done: 1 / steps });
  const { text, script, operationsPerRound } = ARITHMETIC;
  const peak = (ROUNDS * operationsPerRound) / nanoseconds(text, { rounds: ROUNDS }, script);
  const [first = 1, second = 1, third = 1, memory = 1] = STREAMED_BYTES.map((bytes, index) => {
    report({ activity: `Reading ${bytes >> 10} KiB`, done: (index + 2) / steps });
    const rounds = Math.round(BYTES_READ / bytes);
    return threeDigits((rounds * bytes) / nanoseconds(STREAM, { rounds, n: bytes / 4 }));
  });
  return {
    gigahertz: threeDigits(gigahertz),
    gigabytes_per_second: [first, second, third, memory],
    peak: threeDigits(peak),
  };
}
