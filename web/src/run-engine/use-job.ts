import { type Signal, signal, useSignal } from "@preact/signals";
import { proxy } from "comlink";
import { useEffect, useRef } from "preact/hooks";
import { describeFailure } from "../compiler/use-report.ts";
import { type Session, useSession } from "../state/session.ts";
import { type Engine, withEngine } from "./client.ts";
import type { Progress } from "./measure.ts";

type Ending<T> = { value: T } | { crash: string } | { stopped: true };

/** The latest ending of one kind of job in each playground. It outlasts a change of tab. */
export class Endings<T> {
  readonly #bySession = new WeakMap<Session, Signal<{ key: string; ending: Ending<T> } | null>>();

  of(session: Session) {
    const latest = this.#bySession.get(session) ?? signal(null);
    this.#bySession.set(session, latest);
    return latest;
  }
}

export interface Job<T> {
  /** Set while it runs. */
  progress: Progress | null;
  /** Of the present question only. */
  ending: Ending<T> | null;
  start(): void;
  stop(): void;
}

/** Work for the engine. It is dropped when its question changes, or its view is closed. */
export function useJob<T>(
  endings: Endings<T>,
  question: unknown,
  work: (engine: Engine, report: (progress: Progress) => void) => Promise<T>,
): Job<T> {
  const latest = endings.of(useSession());
  const progress = useSignal<Progress | null>(null);
  const running = useRef<AbortController | null>(null);
  const key = JSON.stringify(question);

  function end(ending?: Ending<T>) {
    running.current?.abort();
    running.current = null;
    progress.value = null;
    if (ending) latest.value = { key, ending };
  }

  async function start() {
    end();
    const controller = new AbortController();
    const isCurrent = () => running.current === controller;
    const report = proxy((update: Progress) => {
      if (isCurrent()) progress.value = update;
    });
    running.current = controller;
    latest.value = null;
    report({ activity: "Starting", done: 0 });
    const ending = await withEngine(controller.signal, (engine) => work(engine, report)).then(
      (value) => ({ value }),
      (error: unknown) => ({ crash: describeFailure(error) }),
    );
    if (isCurrent()) end(ending);
  }

  useEffect(() => () => end(), [key]);
  return {
    progress: progress.value,
    ending: latest.value?.key === key ? latest.value.ending : null,
    start,
    stop: () => end({ stopped: true }),
  };
}
