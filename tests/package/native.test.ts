/** The wasm module and the command line are one compiler, and read each other's links. */

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import type { Analysis, Options } from "../../web/src/generated/reports.ts";
import { expectText, SITE } from "../browser/support/browser.ts";
import { compiler } from "../browser/support/compiler.ts";
import { openPlayground } from "../browser/support/playground.ts";

function scoplab(...words: string[]): string {
  const program = process.env.SCOPLAB_CLI ?? "target/debug/scoplab";
  return execFileSync(program, words, { encoding: "utf8", maxBuffer: 1 << 28, stdio: "pipe" });
}

function withoutTimings(report: Analysis): string {
  return JSON.stringify({ ...report, timings_ms: {} });
}

function filesOf(folder: string): string[] {
  return readdirSync(folder).flatMap((name) => (name.endsWith(".c") ? `${folder}/${name}` : []));
}

const SUITES: [string, string[], Partial<Options>][] = [
  ["tests/corpus", [], {}],
  ["tests/benchmarks/other", ["--cpu=avx512", "--threads"], { cpu: "avx512", threads: true }],
];

test.each(SUITES)(
  "reports and assembly are the same byte for byte in %s",
  (folder, flags, options) => {
    for (const name of filesOf(folder)) {
      const input = { files: [{ name, text: readFileSync(name, "utf8") }], options };
      const native: Analysis = JSON.parse(scoplab("analyze", "--json", name, ...flags));
      expect(withoutTimings(compiler.analyze(input)), name).toBe(withoutTimings(native));
      const lines = compiler.emit(input, "x86-64").lines.map(({ text }) => `${text}\n`);
      expect(lines.join(""), name).toBe(scoplab("emit", name, ...flags));
    }
  },
);

test("the page opens the command line's link, and the command line reads the page's", async () => {
  const link = scoplab("link", "tests/benchmarks/other/matmul.c", "--cpu=sse2", "--base", SITE);
  const playground = await openPlayground(new URL(link.trim()).hash.slice(1));
  await expectText(playground.source).toContain("C[i][j] += A[i][k] * B[k][j]");

  await playground.write("for (i = 0; i < N; i++) Edited[i] *= 3;");
  await expect.poll(() => scoplab("emit", playground.page.url())).toContain("Edited");
  expect(scoplab("emit", playground.page.url())).not.toContain("ymm");
});
