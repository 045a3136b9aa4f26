/** The Cost and Tune views. */

import { expect, test } from "vitest";
import { expectCount, expectText, IN_FIREFOX } from "./support/browser.ts";
import { linkTo, openPlayground, openSource } from "./support/playground.ts";

const COLUMNS = `void sums(int n, double A[n][n], double s[restrict n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) s[j] += A[i][j];
}`;

test("Cost counts at the sizes that are typed, and marks a dependence chain", async () => {
  const playground = await openSource(COLUMNS, "cost");
  const roofline = playground.view.getByRole("img");
  await expect
    .poll(() => roofline.getAttribute("aria-label"))
    .toMatch(/S0, original.*S0, optimized/);
  await expectText(playground.region("As written")).toContain("It is bound by");
  await playground.control("n").selectText();
  await playground.page.keyboard.type("1000000");
  await playground.page.keyboard.press("Enter");
  await expectText(playground.view).toContain("1,000,000,000,000");
  await expectText(playground.region("As written")).toContain("interchange");
  await playground.press("As written");
  await expectText(playground.region("Innermost loops").locator("mark").first()).toContain("vadd");
});

test.skipIf(IN_FIREFOX)("measuring this machine redraws the roofs", async () => {
  const playground = await openSource(COLUMNS, "cost");
  await expectText(playground.view).toContain("are typical ones");
  await playground.press("Measure this machine");
  await playground.view.getByText("WebAssembly here").waitFor({ timeout: 60_000 });
  await expectText(playground.view).toContain("were measured in this browser");
});

test("Tune shows predicted beside measured, and hands the winner to the script's editor", async () => {
  // At half this size, a fast machine can finish within a tick of the clock.
  const files = [{ name: "kernel.c", text: COLUMNS }];
  const playground = await openPlayground(
    linkTo({ files, view: { open: "tune", runSizes: { n: 1400 } } }),
  );
  await playground.press("Tune", "Stop");
  await expectCount(playground.control("Progress")).toBe(0);
  await playground.press("Tune");
  await playground.button("Edit the script").waitFor({ timeout: 60_000 });
  await expectText(playground.view).toMatch(/the source's order≈ [\d.]+ [mµ]s[\d.]+ ms/);
  const [firstLine = ""] = (await playground.view.locator("pre").innerText()).split("\n");
  await playground.press("Edit the script");
  await expectText(playground.view).toContain(firstLine);
});
