/** The service worker: use without a network, and the change from one build to the next. */

import { cpSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { build } from "vite";
import { expect, test } from "vitest";
import { expectCount, expectText, newPage } from "./support/browser.ts";
import { serveFolder, temporaryFolder } from "./support/host.ts";
import { Playground } from "./support/playground.ts";

const LOOP = "for (i = 0; i < N; i++) A[i] += 1;";

/** Publishes `web/dist` under a path, and visits it until it is stored. */
async function firstVisit(headers = {}) {
  const folder = temporaryFolder({});
  const site = join(folder, "lab");
  cpSync("web/dist", site, { recursive: true });
  const server = await serveFolder(folder, headers);
  const page = await newPage({ serviceWorkers: "allow" });
  await page.goto(`${server.address}lab/`);
  await expect
    .poll(() => page.evaluate(() => navigator.serviceWorker.controller?.state))
    .toBe("activated");
  return { ...server, site, page };
}

/** Builds the site with another word in a script of the first load and in one that comes later. */
async function buildNext(): Promise<string> {
  const outDir = temporaryFolder({});
  const reword = (code: string) =>
    code.replace('"Back to the defaults"', '"Newer"').replace("lexmax T;", "lexmin T;");
  await build({
    configFile: "web/vite.config.ts",
    logLevel: "error",
    build: { outDir, emptyOutDir: true },
    plugins: [
      { name: "reword", enforce: "pre", transform: { filter: { id: /\.tsx$/ }, handler: reword } },
    ],
  });
  return outDir;
}

/** Looks for a new service worker, as a browser does now and then, and waits for what comes of it. */
const update = (page: Page) =>
  page.evaluate(async () => {
    const registration = await navigator.serviceWorker.ready;
    await registration.update();
    const next = () =>
      [registration.installing, registration.waiting, registration.active].find(
        (worker) => worker && !["activated", "redundant"].includes(worker.state),
      );
    while (next()) await new Promise((resolve) => next()?.addEventListener("statechange", resolve));
    return (await caches.keys()).length;
  });

test("after one visit the page and the manual work offline", async () => {
  const { page, address, stop } = await firstVisit();
  stop();
  await page.reload();
  const playground = new Playground(page);
  await playground.write(LOOP);
  await playground.show("Assembly");
  await expectText(playground.view).toContain("vaddpd");

  await page.getByRole("link", { name: "Manual" }).click();
  await expectText(page.locator("h1")).toBe("The playground");
  await expect
    .poll(() => page.locator("main img").evaluate((image: HTMLImageElement) => image.naturalWidth))
    .toBeGreaterThan(0);
  const example = new Playground(page, page.locator("scoplab-playground").first());
  await example.root.scrollIntoViewIfNeeded();
  await expectText(example.findings).toContain("sequential");
  await page.goto(`${address}lab/manual/limits?from=elsewhere`);
  await expectText(page.locator("h1")).toBe("Limits");
});

test("a new build takes over whole, and a page of the old one goes on working", async () => {
  const next = await buildNext();
  // As on a plain server, whose pages a browser keeps for a while.
  const { page, site, address, stop } = await firstVisit({ "Cache-Control": "max-age=3600" });
  const old = new Playground(page);
  await old.write(LOOP);

  // An upload that is half done leaves the stored build alone.
  rmSync(site, { recursive: true });
  cpSync(next, site, { recursive: true });
  const chunk = readdirSync(join(next, "assets")).find((name) => name.startsWith("calculator"));
  rmSync(join(site, `assets/${chunk}`));
  const context = page.context();
  expect(await update(page)).toBe(1);

  cpSync(next, site, { recursive: true });
  expect(await update(page)).toBe(2);
  stop();
  await old.show("SCoPs", "Calculator");
  await expectText(old.editor("Calculator input")).toContain("lexmax T;");

  const newer = new Playground(await context.newPage());
  await newer.page.goto(`${address}lab/`);
  await expectText(newer.source).toBe(LOOP);
  await expectText(newer.editor("Calculator input")).toContain("lexmin T;");
  await newer.press("Options");
  await expectCount(newer.button("Newer")).toBe(1);
});
