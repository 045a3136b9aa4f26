/** A step that makes dependent iterations run at once is shown to be wrong everywhere. */

import { expect, test } from "vitest";
import { expectCount, expectText } from "./support/browser.ts";
import { openSource } from "./support/playground.ts";

const SOURCE = "for (i = 0; i < N; i++) A[i + 2] = A[i] + 1;";

test.each([
  ["vectorize i", /different.*in a vector of \d+ lanes/],
  ["parallelize i", /different.*on threads they race/],
])("%s has a red arrow at its witness's size, and differs when forced", async (script, badge) => {
  const playground = await openSource(SOURCE, "transform", { script });
  async function expectOneRedArrow() {
    await expectText(playground.region("Refused step")).toContain("With N = 3");
    await playground.press("Show it");
    await expect.poll(() => playground.control("N").inputValue()).toBe("3");
    await expectCount(playground.picture.locator("path.violated")).toBeGreaterThan(0);
  }
  await expectOneRedArrow();
  await playground.show("Schedule");
  await playground.press("Force it");
  await expectText(playground.region("Refused step")).toMatch(badge);
  await expectOneRedArrow();
});
