/** The wasm back end and its C library, on Node's WebAssembly. */

import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Contest, execute } from "../../pkg/wasm/scoplab.js";
import type { Options } from "../../web/src/generated/reports.ts";
import "./support/compiler.ts";
import { temporaryFolder } from "./support/host.ts";

function programs(...folders: string[]): string[] {
  const paths = folders.flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)));
  return paths.filter((path) => path.endsWith(".c"));
}

/** Both sides have run. Building them also makes the engine validate the modules. */
function runBoth(text: string, options: Partial<Options> = {}, sizes = {}) {
  const contest = new Contest({ files: [{ name: "input.c", text }], options }, { sizes });
  const workload = contest.workload();
  expect(workload.diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  const runs = [contest.run(false), contest.run(true)];
  const [difference, module] = [contest.difference_from(contest), contest.module(true)];
  contest.free();
  return { workload, runs, difference, module };
}

test.each(programs("tests/corpus", "tests/language"))("%s prints its output", (path) => {
  const stdout = readFileSync(path.replace(/\.c$/, ".out"), "utf8");
  const { runs, difference } = runBoth(readFileSync(path, "utf8"), { force: true });
  for (const run of runs) expect(run).toMatchObject({ stdout, fault: null });
  expect(difference).toBeUndefined();
});

test.each(programs("tests/library"))("%s prints what gcc's build prints", (path) => {
  const program = join(temporaryFolder({}), "program");
  execFileSync("gcc", ["-w", "-ffp-contract=off", path, "-lm", "-o", program]);
  const { stdout, status } = spawnSync(program, { encoding: "utf8", maxBuffer: 1 << 24 });
  const { module = new Uint8Array() } = runBoth(readFileSync(path, "utf8"));
  const run = execute(module);
  expect(run.stdout.split("\n")).toEqual(stdout.split("\n"));
  expect(run.exit_status).toBe(status);
});

test.each([
  ["double *A, double *B", "B[i * n + j] = A[j * n + i] * 0.5"],
  ["float A[n][n], float B[n][n]", "B[j][i] = A[j][i] < 0.5f ? sqrtf(A[j][i]) : -A[j][n - 1 - i]"],
  ["int A[n][n], double B[n][n]", "B[j][i] = fabs(B[j][i]) + (A[j][i] >> 1)"],
  ["float A[n][n], long B[n][n]", "B[j][i] = (B[j][i] << 3) * (int)(A[j][i] * 9)"],
  ["double **A, short *x", "A[j][i] += x[i - 1]"],
  ["void *unused", "G[j][i] += H[i]"],
])("a function of %s runs on generated inputs", (parameters, statement) => {
  const text = `#include <math.h>
    int G[40][40]; extern int H[];
    void kernel(int n, ${parameters}) {
      for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) ${statement};
    }`;
  const { workload, runs, difference } = runBoth(text, { force: true }, { n: 37 });
  expect(workload).toMatchObject({ function: "kernel", sizes: [{ name: "n", value: 37 }] });
  expect(runs.map(({ fault }) => fault)).toEqual([null, null]);
  expect(difference).toBeUndefined();
});

test("a wrong transformation is noticed", () => {
  const text = "for (i = 1; i < N; i++) for (j = 0; j < N - 1; j++) A[i][j] = A[i-1][j+1];";
  const options = { script: "interchange i j", allow_illegal: true };
  expect(runBoth(text, options, { N: 20 }).difference).toMatch(/^`A` differs at byte \d+$/);
});

test.each([
  ["return 7 / zero;", /divide by zero/],
  ["volatile char big[100000000 + zero]; big[0] = 1;", /stack overflow/],
  ["assert(zero);", /the assertion `zero` failed/],
  ["void *p = malloc(1); free(p); free(p);", /already freed/],
  ["return !malloc(1 << 30);", /memory limit/],
  ["int missing(void); missing();", /`missing` is called, but has no definition/],
])("%s stops the program with a message", (body, message) => {
  const text = `#include <assert.h>\n#include <stdlib.h>\nint zero; int main(void) { ${body} }`;
  for (const { fault } of runBoth(text).runs) expect(fault).toMatch(message);
});
