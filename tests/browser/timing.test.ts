/** The fields and the verdicts of the views that measure. */

import { expect, test } from "vitest";
import { expectCount, expectText, IN_FIREFOX, PHONE } from "./support/browser.ts";
import { linkTo, openPlayground, openSource } from "./support/playground.ts";

const SCALE = `void scale(int m, int n, double A[m][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++) A[i][j] *= 2;
}`;

function linkToScale(view: object): string {
  return linkTo({ files: [{ name: "kernel.c", text: SCALE }], view });
}

test("a size that is being typed survives the new default that the one before it brings", async () => {
  const playground = await openSource(SCALE, "run");
  const { keyboard } = playground.page;
  const usual = await playground.control("n").inputValue();
  await playground.control("m").selectText();
  await keyboard.type("20");
  await keyboard.press("Tab");
  await expect.poll(() => playground.control("n").inputValue()).not.toBe(usual);
  await keyboard.type("500");
  await keyboard.press("Shift+Tab");
  await keyboard.type("30");
  await playground.settled();
  await playground.press("Run");
  await expectText(playground.view).toContain("scale(m = 30, n = 500)");
});

test.skipIf(IN_FIREFOX)("the first tap on Run after typing a size starts the run", async () => {
  const phone = { viewport: PHONE, hasTouch: true, isMobile: true };
  const playground = await openPlayground(linkToScale({ open: "run", runSizes: { m: 9 } }), phone);
  await playground.control("n").selectText();
  await playground.page.keyboard.type("70");
  await playground.button("Run").tap();
  await expectText(playground.view).toContain("scale(m = 9, n = 70)");
});

test("a size that is too large keeps its field", async () => {
  const files = [
    { name: "a.c", text: "void f(int n, int *A) { for (int i = 0; i < n; i++) A[i]++; }" },
  ];
  const playground = await openPlayground(
    linkTo({ files, view: { open: "run", runSizes: { n: 2e9 } } }),
  );
  await expectText(playground.view).toContain(
    "on generated inputs: at these sizes the arrays pass the memory limit",
  );
  expect(await playground.control("n").inputValue()).toBe("2000000000");
});

test("a size that is too large for its type keeps its field", async () => {
  const files = [
    { name: "a.c", text: "void f(short n, int *A) { for (int i = 0; i < n; i++) A[i]++; }" },
  ];
  const playground = await openPlayground(
    linkTo({ files, view: { open: "run", runSizes: { n: 40_000 } } }),
  );
  await expectText(playground.view).toContain("on generated inputs: ");
  expect(await playground.control("n").inputValue()).toBe("40000");
});

test("runs that the clock cannot tell apart get no ratio", async () => {
  const playground = await openPlayground(linkToScale({ open: "run", runSizes: { m: 0, n: 0 } }));
  await playground.press("Run");
  await expectText(playground.control("Speed-up")).toBe("Too short to measure");
  await expectText(playground.view).not.toContain("×");
});

test("a loop from one parameter to another is timed over many iterations", async () => {
  const source = `void fill(unsigned first, unsigned last, int *A) {
    for (unsigned i = first; i <= last; i++) A[i] = 7; }`;
  const playground = await openSource(source, "run");
  expect(await playground.control("first").inputValue()).toBe("2");
  expect(Number(await playground.control("last").inputValue())).toBeGreaterThan(1e6);
});

test("a forced race is never called identical, though wasm has one thread", async () => {
  const options = { script: "force parallelize i" };
  const text = "for (i = 1; i < N; i++) A[i] = A[i - 1] + 1;";
  const view = { open: "run", runSizes: { N: 1000 } };
  const playground = await openPlayground(
    linkTo({ files: [{ name: "a.c", text }], options, view }),
  );
  await playground.press("Run");
  await expectText(playground.view.locator(".race-headline")).toContain("illegal schedule");
  await playground.show("Output");
  await expectText(playground.view).toMatch(/different.*on threads they race/);
});

test("a link to Cache waits to be asked, and then follows each change", async () => {
  const view = { open: "cache", cacheSizes: { m: 8, n: 8 } };
  const playground = await openPlayground(linkToScale(view));
  await playground.control("n").waitFor();
  await playground.settled();
  await expectText(playground.view).toContain("Count the cache misses");
  await expectCount(playground.button("Stop")).toBe(0);
  await playground.press("Simulate");
  await expectText(playground.view).toContain("Simulated scale(m = 8, n = 8)");
  await playground.control("n").press("ControlOrMeta+a");
  await playground.control("n").pressSequentially("16");
  await playground.control("n").press("Enter");
  await expectText(playground.view).toContain("Simulated scale(m = 8, n = 16)");
});
