/** Times the page in Chromium for `cargo xtask bench browser`, which names the kernels. */

import { readFileSync, writeFileSync } from "node:fs";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { newPage } from "../browser/support/browser.ts";
import { serveFolder } from "../browser/support/host.ts";
import { openSource } from "../browser/support/playground.ts";

const ROUNDS = 5;
const FRAMES = 60;
const CUBE = `for (i = 0; i < N; i++) for (j = 0; j < N; j++) for (k = 0; k < N; k++)
  C[i][j] += A[i][k] * B[k][j];`;

/** The least sum of the stages' times. A new comment in each round defeats the cache. */
function stagesMs(page: Page, source: string): Promise<number> {
  return page.evaluate(`(async () => {
    const { analyze } = await import("/api/index.js");
    const times = [];
    for (let round = 0; round < ${ROUNDS}; round++) {
      const { timings_ms } = await analyze(${JSON.stringify(source)} + "// " + round);
      times.push(Object.values(timings_ms).reduce((a, b) => a + b));
    }
    return Math.min(...times);
  })()`);
}

/** Its promise settles when, after the next key, nothing on the page is busy any more. */
function watchNextKey(): { answered: Promise<number> } {
  const answered = new Promise<number>((resolve) => {
    const watch = ({ timeStamp }: Event) => {
      let wasBusy = false;
      const observer = new MutationObserver(() => {
        const isBusy = document.querySelector("[role=tabpanel] [aria-busy=true]") !== null;
        if (wasBusy && !isBusy) resolve(performance.now() - timeStamp);
        wasBusy ||= isBusy;
      });
      observer.observe(document.body, { subtree: true, childList: true, attributes: true });
    };
    addEventListener("keydown", watch, { once: true, capture: true });
  });
  return { answered };
}

/** The median time from a key to a view's answer. */
async function keyToViewMs(source: string, view: "schedule" | "cost"): Promise<number> {
  const playground = await openSource(source, view);
  await playground.source.press("ControlOrMeta+End");
  const times = [];
  for (let round = 0; round < ROUNDS; round++) {
    await playground.settled();
    const watch = await playground.page.evaluateHandle(watchNextKey);
    await playground.page.keyboard.press("Space");
    times.push(await watch.evaluate(({ answered }) => answered));
  }
  await playground.page.close();
  return times.sort((a, b) => a - b)[ROUNDS >> 1] ?? Number.NaN;
}

/** Turns the picture by one step in each frame. */
async function framesPerSecond(picture: Element, frames: number): Promise<number> {
  const start = await new Promise<number>(requestAnimationFrame);
  let now = start;
  for (let frame = 0; frame < frames; frame++) {
    picture.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft" }));
    now = await new Promise<number>(requestAnimationFrame);
  }
  return (1000 * frames) / (now - start);
}

/** What a cube's picture holds, and its frame rate. */
async function turningCube(side: number): Promise<[string, number]> {
  const playground = await openSource(CUBE, "space");
  await playground.control("N").fill(String(side));
  const contents = async () => (await playground.picture.getAttribute("aria-label")) ?? "";
  await expect.poll(contents).toContain(`${(side ** 3).toLocaleString("en")} points`);
  const [label = ""] = (await contents()).split(".");
  const rate = await playground.picture.evaluate(framesPerSecond, FRAMES);
  await playground.page.close();
  return [label, rate];
}

test("the kernels in Chromium", async () => {
  const page = await newPage();
  await page.goto(`${(await serveFolder("pkg")).address}api/index.js`);
  const times = [];
  for (const path of process.env.BENCH_KERNELS?.split("\n") ?? []) {
    const source = readFileSync(path, "utf8");
    const waits = [await keyToViewMs(source, "schedule"), await keyToViewMs(source, "cost")];
    times.push([await stagesMs(page, source), waits]);
  }
  const results = { times, pictures: [await turningCube(10), await turningCube(16)] };
  writeFileSync(process.env.BENCH_RESULTS ?? "chromium.json", JSON.stringify(results));
});
