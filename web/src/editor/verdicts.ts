import type { Verdict } from "../generated/reports.ts";

/** Each verdict's name, and a sign that tells it from the others without colour. */
export const VERDICTS: Record<Verdict, { title: string; sign: string }> = {
  parallel: { title: "parallel", sign: "P" },
  reduction: { title: "reduction", sign: "R" },
  sequential: { title: "sequential", sign: "S" },
  unknown: { title: "unknown", sign: "?" },
  rejected: { title: "no SCoP", sign: "×" },
};
