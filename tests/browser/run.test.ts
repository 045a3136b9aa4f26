import { expect, test } from "vitest";
import { downloaded, expectCount, expectText } from "./support/browser.ts";
import { linkTo, openPlayground, openSource } from "./support/playground.ts";

const MATMUL = `void matmul(int n, double C[n][n], double A[n][n], double B[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[k][j];
}`;

function openMatmul(view: object) {
  return openPlayground(linkTo({ files: [{ name: "kernel.c", text: MATMUL }], view }));
}

test("Run shows both times and their ratio, until the question changes", async () => {
  const playground = await openMatmul({ runSizes: { n: 150 } });
  await playground.show("Run");
  await playground.press("Run");
  await expectText(playground.control("Speed-up")).toMatch(/^(over )?\d+\.\d×$/);
  await expectText(playground.view).toMatch(/identical results.*original.*ms.*optimized.*s/);
  await expectText(playground.view).toContain("matmul(n = 150) on 527.3 KiB of generated inputs");
  await playground.show("Output", "Timing");
  await expectCount(playground.control("Speed-up")).toBe(1);
  await playground.press("Default sizes");
  await expectCount(playground.control("Speed-up")).toBe(0);
  await expect
    .poll(async () => Number(await playground.control("n").inputValue()))
    .toBeGreaterThan(400);
});

test("an endless program shows progress and can be stopped, and the next one runs", async () => {
  const playground = await openSource("int main(void) { for (;;) {} }", "run");
  await playground.press("Run");
  await expectText(playground.view).toContain("Warming up the original");
  await playground.press("Stop");
  await expectText(playground.view).toContain("Stopped");
  await playground.write('#include <stdio.h>\nint main(void) { printf("%.2f", 2.5); }');
  await playground.press("Run");
  await expectText(playground.view.locator("pre")).toBe("2.50");
  await playground.write("int zero; int main(void) { return 7 / zero; }");
  await playground.press("Run");
  await expectText(playground.view.getByRole("alert")).toContain("The original program stopped");
});

test("the sweep times each tile size, and one can be picked", async () => {
  // No machine does 16 million products in the 0.2 ms below which the view draws nothing.
  const playground = await openMatmul({ open: "sweep", runSizes: { n: 250 } });
  await playground.press("Sweep");
  await expectCount(playground.view.locator(".chart-series circle")).toBe(8);
  await playground.press("Use 16");
  await expectText(playground.view.getByRole("row", { name: /^16 / })).toContain("in use");
});

test("the cache view counts misses for the levels that are set", async () => {
  const playground = await openPlayground(
    linkTo({
      files: [
        { name: "kernel.c", text: "for (j = 0; j < N; j++) for (i = 0; i < N; i++) A[i][j] = 1;" },
      ],
      view: { open: "cache", cacheSizes: { N: 64 }, cacheLevels: [{ kibibytes: 2, ways: 32 }] },
    }),
  );
  const misses = async () => String(await downloaded(playground.button("Download misses.csv")));
  await playground.press("Simulate");
  await expectText(playground.view).toContain("Simulated kernel(N = 64)");
  // A column's 64 lines don't fit in 32; row by row, each of the 512 lines misses once.
  expect(await misses()).toContain("A,4096,4096,4096,512\n");
  await expectCount(playground.view.getByRole("img")).toBe(3);
  await playground.control("L1 KiB").fill("32");
  await playground.control("L1 KiB").press("Enter");
  await expectText(playground.view.getByRole("row", { name: /^All/ })).toMatch(/512\s→ 512$/);
});
