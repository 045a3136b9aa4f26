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
  /** Stands for the question. */
  key: string;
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
  const running = useRef<{ key: string; controller: AbortController } | null>(null);
  const key = JSON.stringify(question);

  function end(ending?: Ending<T>) {
    running.current?.controller.abort();
    running.current = null;
    progress.value = null;
    if (ending) latest.value = { key, ending };
  }

  async function start() {
    end();
    const controller = new AbortController();
    const isCurrent = () => running.current?.controller === controller;
    const report = proxy((update: Progress) => {
      if (isCurrent()) progress.value = update;
    });
    running.current = { key, controller };
    latest.value = null;
    report({ activity: "Starting", done: 0 });
    const ending = await withEngine(controller.signal, (engine) => work(engine, report)).then(
      (value) => ({ value }),
      (error: unknown) => ({ crash: describeFailure(error) }),
    );
    if (isCurrent()) end(ending);
  }

  // One tap can both end the typing in a field and start the job, which is then of the new question.
  useEffect(() => {
    if (running.current?.key !== key) end();
  }, [key]);
  useEffect(() => () => end(), []);
  return {
    key,
    progress: progress.value,
    ending: latest.value?.key === key ? latest.value.ending : null,
    start,
    stop: () => end({ stopped: true }),
  };
}

/** Long enough for a pause in typing. */
const DELAY_MS = 300;

/** Starts the job for each question that has no answer yet. */
export function useAutomaticStart(job: Job<unknown>, isWanted: boolean): void {
  const latest = useRef(job);
  latest.current = job;
  useEffect(() => {
    const timer = setTimeout(() => {
      const { progress, ending, start } = latest.current;
      if (isWanted && !progress && !ending) start();
    }, DELAY_MS);
    return () => clearTimeout(timer);
  }, [job.key, isWanted]);
}
