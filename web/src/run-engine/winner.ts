import type { Candidate } from "../generated/reports.ts";

export interface Timed extends Candidate {
  milliseconds: number;
}

/** The share by which a candidate must beat the optimizer's schedule. */
const CLEAR_GAIN = 0.03;

/** The fastest, if it is clearly faster than the first. */
export function clearWinner(timed: Timed[]): Timed | undefined {
  const limit = (1 - CLEAR_GAIN) * (timed[0]?.milliseconds ?? 0);
  const ranked = timed.toSorted((a, b) => a.milliseconds - b.milliseconds);
  return ranked.find(({ milliseconds }) => milliseconds < limit);
}
