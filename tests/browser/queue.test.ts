import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { GRACE_MS, RequestQueue } from "../../web/src/compiler/queue.ts";

beforeEach(() => {
  vi.useFakeTimers();
});
afterEach(() => {
  vi.useRealTimers();
});

const wanted = new AbortController().signal;

/** Its backends take 10 ms a request, but for those named "endless" and "crash". */
function loggedQueue() {
  const log: string[] = [];
  const queue = new RequestQueue<string>(async () => ({
    terminate: () => log.push("terminate"),
    async run(request) {
      log.push(request);
      if (request === "crash") throw new Error("trap");
      await new Promise((resolve) => request === "endless" || setTimeout(resolve, 10));
      return request.toUpperCase();
    },
  }));
  return { queue, log };
}

test("urgent requests go first, stale ones are dropped and repeated ones are remembered", async () => {
  const { queue, log } = loggedQueue();
  const stale = new AbortController();
  const answers = Promise.allSettled([
    queue.ask("fixes", "background", wanted),
    queue.ask("old", "editor", stale.signal),
    queue.ask("verdicts", "view", wanted),
    queue.ask("assembly", "view", wanted),
    queue.ask("verdicts", "editor", wanted),
  ]);
  stale.abort();
  await vi.runAllTimersAsync();
  expect(log).toEqual(["verdicts", "assembly", "fixes"]);
  const values = (await answers).map((answer) => answer.status === "fulfilled" && answer.value);
  expect(values).toEqual(["FIXES", false, "VERDICTS", "ASSEMBLY", "VERDICTS"]);
});

test.each([
  ["quick", ["quick", "next"]],
  ["endless", ["endless", "terminate", "next"]],
  ["crash", ["crash", "terminate", "next"]],
])("after an abandoned %s request the next one is answered", async (request, expected) => {
  const { queue, log } = loggedQueue();
  const stale = new AbortController();
  const first = expect(queue.ask(request, "view", stale.signal)).rejects.toThrow();
  await vi.advanceTimersByTimeAsync(1);
  stale.abort();
  const next = queue.ask("next", "view", wanted);
  await vi.advanceTimersByTimeAsync(GRACE_MS + 20);
  await first;
  expect(await next).toBe("NEXT");
  expect(log).toEqual(expected);
});
