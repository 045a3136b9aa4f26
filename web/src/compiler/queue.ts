/**
 * Hands requests to one worker, one at a time and the most urgent first. A request that nobody
 * waits for any more is dropped; if it is already running, the worker gets a grace period and is
 * then replaced. So is a worker that has crashed, since its memory can't be trusted.
 */

export interface Backend<Request> {
  run(request: Request): Promise<unknown>;
  terminate(): void;
}

/** Verdicts come before the open view, and that before what is merely nice to have. */
export const URGENCIES = ["editor", "view", "background"] as const;
export type Urgency = (typeof URGENCIES)[number];

export const GRACE_MS = 400;
const REMEMBERED_ANSWERS = 32;

interface Job<Request> {
  request: Request;
  urgency: Urgency;
  signal: AbortSignal;
  resolve(answer: unknown): void;
  reject(reason: unknown): void;
}

export class RequestQueue<Request> {
  readonly #startBackend: () => Promise<Backend<Request>>;
  readonly #answers = new Map<string, unknown>();
  #waiting: Job<Request>[] = [];
  #backend: Backend<Request> | undefined;
  #busy = false;

  constructor(startBackend: () => Promise<Backend<Request>>) {
    this.#startBackend = startBackend;
  }

  /** The answer to an equal request of late, if there was one. */
  recall(request: Request): unknown {
    return this.#answers.get(JSON.stringify(request));
  }

  ask(request: Request, urgency: Urgency, signal: AbortSignal): Promise<unknown> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      signal.addEventListener("abort", () => reject(signal.reason));
      this.#waiting.push({ request, urgency, signal, resolve, reject });
      void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    if (this.#busy) return;
    this.#busy = true;
    while (this.#waiting.length > 0) {
      try {
        this.#backend ??= await this.#startBackend();
      } catch (error) {
        for (const job of this.#waiting.splice(0)) job.reject(error);
        break;
      }
      const job = this.#takeNext();
      if (job) await this.#serve(job, this.#backend);
    }
    this.#busy = false;
  }

  #takeNext(): Job<Request> | undefined {
    this.#waiting = this.#waiting
      .filter(({ signal }) => !signal.aborted)
      .sort((a, b) => URGENCIES.indexOf(a.urgency) - URGENCIES.indexOf(b.urgency));
    return this.#waiting.shift();
  }

  async #serve(job: Job<Request>, backend: Backend<Request>): Promise<void> {
    try {
      const answer =
        this.recall(job.request) ??
        (await Promise.race([backend.run(job.request), abandonment(job.signal)]));
      this.remember(job.request, answer);
      job.resolve(answer);
    } catch (error) {
      backend.terminate();
      this.#backend = undefined;
      job.reject(error);
    }
  }

  remember(request: Request, answer: unknown): void {
    this.#answers.set(JSON.stringify(request), answer);
    const [oldest] = this.#answers.keys();
    if (oldest && this.#answers.size > REMEMBERED_ANSWERS) this.#answers.delete(oldest);
  }
}

/** Fails a grace period after the signal. */
function abandonment(signal: AbortSignal): Promise<never> {
  return new Promise((_, reject) => {
    signal.addEventListener("abort", () => setTimeout(() => reject(signal.reason), GRACE_MS));
  });
}
