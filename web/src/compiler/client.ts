/** The one compiler that all playgrounds of a page share. */

import { wrap } from "comlink";
import type { Answer, Method, Question, Request } from "./api.ts";
import { compilerModule, isLate, wholeModule } from "./module.ts";
import { type Backend, RequestQueue, type Urgency } from "./queue.ts";
import { startWorker } from "./start-worker.ts";
import type { CompilerService } from "./worker.ts";
import workerUrl from "./worker.ts?worker&url";

const queue = new RequestQueue(() => startCompiler(compilerModule));
/** Has a worker of its own, so that neither the download nor a long proof holds up the editor. */
const lateQueue = new RequestQueue(() => startCompiler(wholeModule));

function queueOf(method: Method): RequestQueue<Request> {
  return isLate(method) ? lateQueue : queue;
}

async function startCompiler(load: () => Promise<WebAssembly.Module>): Promise<Backend<Request>> {
  const worker = startWorker(workerUrl);
  const service = wrap<CompilerService>(worker);
  const crash = new Promise<never>((_, reject) => {
    worker.addEventListener("error", (event) => {
      event.preventDefault();
      reject(new Error(event.message || "The compiler's worker could not be started."));
    });
  });
  try {
    await Promise.race([load().then((module) => service.start(module)), crash]);
  } catch (error) {
    worker.terminate();
    throw error;
  }
  return {
    run: (request) => Promise.race([service.answer(request), crash]),
    terminate: () => worker.terminate(),
  };
}

export function ask<M extends Method>(
  method: M,
  question: Question<M>,
  urgency: Urgency = "view",
  signal: AbortSignal = new AbortController().signal,
): Promise<Answer<M>> {
  return queueOf(method).ask({ method, question }, urgency, signal) as Promise<Answer<M>>;
}

/** The answer, if the same question was asked of late. */
export function recall<M extends Method>(method: M, question: Question<M>): Answer<M> | undefined {
  return queueOf(method).recall({ method, question }) as Answer<M> | undefined;
}

/** Takes answers that were worked out beforehand. */
export function remember(answers: [Request, unknown][]): void {
  for (const [request, answer] of answers) queueOf(request.method).remember(request, answer);
}
