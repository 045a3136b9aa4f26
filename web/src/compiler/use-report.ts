import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Answer, Method, Question } from "./api.ts";
import { ask, recall } from "./client.ts";
import type { Urgency } from "./queue.ts";

export interface Report<T> {
  /** The latest answer. It is to an earlier question while `pending`. */
  value: T | undefined;
  pending: boolean;
  /** Why the compiler gave no answer. */
  failure: string | undefined;
  retry(): void;
}

/** Long enough to let a burst of keys pass. Background work also waits for a pause in typing. */
const DELAYS_MS: Record<Urgency, number> = { editor: 30, view: 35, background: 300 };

/** Asks the compiler while the component is mounted, and again when the question changes. */
export function useReport<M extends Method>(
  method: M,
  question: Question<M> | null,
  urgency: Urgency = "view",
): Report<Answer<M>> {
  const [attempt, setAttempt] = useState(0);
  const [outcome, setOutcome] = useState<{ key: string; value?: Answer<M>; failure?: string }>();
  const key = JSON.stringify([method, question, attempt]);
  const known = useMemo(() => (question ? recall(method, question) : undefined), [key]);

  useEffect(() => {
    if (!question || known !== undefined) return;
    const stale = new AbortController();
    const timer = setTimeout(async () => {
      try {
        setOutcome({ key, value: await ask(method, question, urgency, stale.signal) });
      } catch (error) {
        if (!stale.signal.aborted) setOutcome({ key, failure: describeFailure(error) });
      }
    }, DELAYS_MS[urgency]);
    return () => {
      clearTimeout(timer);
      stale.abort();
    };
  }, [key]);

  const current = known !== undefined ? { value: known } : outcome?.key === key ? outcome : null;
  const latest = useRef<Answer<M>>(undefined);
  if (current || !question) latest.current = current?.value;
  return {
    value: latest.current,
    pending: question !== null && !current,
    failure: current && "failure" in current ? current.failure : undefined,
    retry: () => setAttempt(attempt + 1),
  };
}

export function describeFailure(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The answer, unless it is to an earlier question. */
export function freshValue<T>({ value, pending }: Report<T>): T | undefined {
  return pending ? undefined : value;
}
