/** The user's programs run in a worker of their own, which lasts for one job and can be ended. */

import { type Remote, wrap } from "comlink";
import { wholeModule } from "../compiler/module.ts";
import { startWorker } from "../compiler/start-worker.ts";
import type { EngineService } from "./worker.ts";
import workerUrl from "./worker.ts?worker&url";

export type Engine = Remote<EngineService>;

export async function withEngine<T>(
  signal: AbortSignal,
  job: (engine: Engine) => Promise<T>,
): Promise<T> {
  const worker = startWorker(workerUrl);
  const engine = wrap<EngineService>(worker);
  const ended = new Promise<never>((_, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    worker.addEventListener("error", (event) => {
      event.preventDefault();
      reject(new Error(event.message || "The worker that runs programs could not be started."));
    });
  });
  async function work(): Promise<T> {
    await engine.start(await wholeModule());
    return job(engine);
  }
  try {
    return await Promise.race([work(), ended]);
  } finally {
    worker.terminate();
  }
}
