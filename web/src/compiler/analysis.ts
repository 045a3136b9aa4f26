import { useSession } from "../state/session.ts";
import type { Urgency } from "./queue.ts";
import { useReport } from "./use-report.ts";

/** SCoPs, models and verdicts: all that is known before scheduling, and so the first to arrive. */
export function useAnalysis(urgency: Urgency) {
  return useReport("verdicts", [useSession().input.value], urgency);
}

export function useScheduledAnalysis(urgency: Urgency) {
  return useReport("analyze", [useSession().input.value], urgency);
}
