/** The npm package, installed in an empty folder outside the checkout. */

import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { build, createServer } from "vite";
import { expect, onTestFinished, test } from "vitest";
import webpack, { type Configuration, type Stats } from "webpack";
import { expectText, newPage } from "../browser/support/browser.ts";
import { serveFolder, temporaryFolder } from "../browser/support/host.ts";
import { Playground } from "../browser/support/playground.ts";

const SOURCE = "for (i = 1; i < N; i++) A[i] = A[i - 1] + B[i];";
const MANIFEST = { "package.json": '{ "type": "module" }' };

async function shell(cwd: string, program: string, ...words: string[]): Promise<string> {
  return (await promisify(execFile)(program, words, { cwd })).stdout;
}

async function installedWith(files: Record<string, string>): Promise<string> {
  const folder = temporaryFolder({ ...MANIFEST, ...files });
  const tarball = await shell("pkg", "npm", "pack", "--silent", "--pack-destination", folder);
  await shell(folder, "npm", "install", "--offline", "--no-audit", `./${tarball.trim()}`);
  return folder;
}

const SCRIPT = `
  import { analyze, calc, check, emit, rewrite, run } from "scoplab";
  const source = ${JSON.stringify(SOURCE)};
  const failure = (promise) => promise.catch(({ name, message }) => name + ": " + message);
  console.log(JSON.stringify({
    parallel: (await analyze(source, { cpu: undefined })).loops[0].parallel,
    c: await emit(source, { target: "c" }),
    rewritten: (await rewrite("/* kept */ void f(int n, float *x) { for (int i = 0; i < n; i++) x[i]++; }", { force: true })).text,
    check: (await check(source)).functions[0].runs[0].engines.map((it) => it.engine + " " + it.outcome),
    run: await run([
      { name: "a.c", text: '#include <stdio.h>\\n#include "n.h"\\nint main() { puts(TEXT); return N; }' },
      { name: "n.h", text: "#define N 3" },
    ], { defines: ['TEXT="hi"'] }),
    calc: await calc("{ [i] : 0 <= i < 2 } = { [0]; [1] };"),
    badSource: await failure(emit("int f(void) { return x; }")),
    badOption: await failure(analyze(source, { cpus: "avx2" })),
  }));`;

async function expectWorksInNode(folder: string): Promise<void> {
  expect(JSON.parse(await shell(folder, process.execPath, "main.js"))).toEqual({
    parallel: false,
    c: expect.stringContaining("void kernel("),
    rewritten: expect.stringMatching(/^\/\* kept .*scoplab_as_written/s),
    check: ["interpreter identical", "wasm identical", "x86-64 skipped"],
    run: { stdout: "hi\n", stderr: "", exit_status: 3, diagnostics: [] },
    calc: "True\n",
    badSource: expect.stringMatching(/^InputError: input\.c:1:22: /),
    badOption: expect.stringMatching(/^TypeError: unknown field `cpus`/),
  });
}

test("the tarball works in Node, and so do the examples of its documentation", async () => {
  const folder = await installedWith({ "main.js": SCRIPT });
  await expectWorksInNode(folder);
  for (const page of ["pkg/README.md", "docs/cli.md"]) {
    const example = /```js\n(.*?)```/s.exec(readFileSync(page, "utf8"))?.[1] ?? "";
    writeFileSync(join(folder, "example.js"), example);
    expect(await shell(folder, process.execPath, "example.js")).toMatch(/^true\n.*vmulpd/s);
  }
});

// It builds the last commit from nothing, which takes minutes.
test.runIf(process.env.SCOPLAB_TEST_GIT_INSTALL)(
  "an install from git works",
  { timeout: 1_800_000 },
  async () => {
    const folder = temporaryFolder({ ...MANIFEST, "main.js": SCRIPT });
    await shell(folder, "npm", "install", `git+${pathToFileURL(".")}`);
    await expectWorksInNode(folder);
  },
);

test("its types accept right calls and refuse wrong ones", async () => {
  const folder = await installedWith({
    "main.ts": `
      import { type Analysis, analyze } from "scoplab";
      const report: Analysis = await analyze("", { cpu: "sse2" });
      export const line: number | undefined = report.scops[0]?.first_line;
      // @ts-expect-error
      await analyze("", { cpu: "z80" });`,
  });
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022"];
  expect(await shell(folder, resolve("node_modules/.bin/tsc"), ...flags, "main.ts")).toBe("");
});

const app = (script: string) => ({
  "index.html": `<!doctype html><link rel="icon" href="data:,"><output></output>
    <scoplab-playground views="calculator run"><pre>${SOURCE.replace("<", "&lt;")}</pre></scoplab-playground>
    <scoplab-playground views="source" playground="/lab/" height="150">int x;</scoplab-playground>
    ${script}`,
  "main.js": `
    import { analyze } from "scoplab";
    import "scoplab/element";
    const report = await analyze(${JSON.stringify(SOURCE)});
    document.querySelector("output").textContent = report.loops[0].verdict;`,
});

/** Between them, the steps need a chunk that is fetched late and both workers. */
async function expectAppWorks(address: string): Promise<void> {
  const page = await newPage();
  await page.goto(address);
  await expectText(page.locator("body > output")).toBe("sequential");
  const playground = new Playground(page, page.locator("scoplab-playground").first());
  await expectText(playground.region("Answers")).toContain("for (");
  await playground.show("Run");
  await playground.press("Run");
  await expectText(playground.control("Speed-up")).toContain("×");
  // An app has no playground beside its script, so only the element that names one links to it.
  const link = page.getByRole("link", { name: "Open in playground" });
  await expect.poll(() => link.getAttribute("href")).toContain(`${new URL("/lab/", address)}#v1.`);
}

test("the API and the element work in a Vite app, built and in development", async () => {
  const root = await installedWith(app('<script type="module" src="main.js"></script>'));
  const settings = { root, configFile: false, logLevel: "error" } as const;
  await build(settings);
  await expectAppWorks((await serveFolder(join(root, "dist"))).address);

  const development = await createServer({ ...settings, server: { host: "127.0.0.1", port: 0 } });
  onTestFinished(() => development.close());
  await development.listen();
  await expectAppWorks(development.resolvedUrls?.local[0] ?? "");
});

test.each(["production", "development"] as const)(
  "the API and the element work in a webpack app for %s",
  async (mode) => {
    const context = await installedWith(app('<script defer src="dist/main.js"></script>'));
    const statistics = await promisify<Configuration, Stats | undefined>(webpack)({
      mode,
      context,
      entry: "./main.js",
      output: { path: join(context, "dist") },
      // Its advice on sizes is about the compiler's module. Minifying takes long.
      performance: false,
      optimization: { minimize: false },
    });
    expect(statistics?.toString("errors-warnings")).toBe("webpack compiled successfully");
    await expectAppWorks((await serveFolder(context)).address);
  },
);
