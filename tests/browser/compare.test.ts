/** The Compare view, and its second version in links and drafts. */

import { expect, test } from "vitest";
import { exampleSource } from "../../web/src/learn/examples.ts";
import { expectText } from "./support/browser.ts";
import { contentOfLink, openPlayground, openSource } from "./support/playground.ts";

const REPAIRED = exampleSource("second/rewritten").replace(
  /\}\n$/,
  "  for (; i < n; i++) y[i] += a * x[i];\n}\n",
);

test("a forgotten remainder gets an input, and its repair a proof and both times", async () => {
  const playground = await openPlayground("example=rewritten");
  const answer = playground.region("Comparison");
  await expectText(answer).toMatch(/different saxpy\(n = 1, a = 0.75\): y\[0\] is/);
  await expectText(answer).toContain("They agree for all n >= 0 with n mod 4 = 0");

  await playground.write(REPAIRED, playground.editor("Second version"));
  await expectText(answer).toContain("equivalent saxpy: for all n >= 0, if y overlaps no other");
  await expectText(answer).toContain("the speed of the first");
  await expect
    .poll(() => contentOfLink(playground.page.url()))
    .toMatchObject({ view: { second: REPAIRED } });

  await playground.page.goto(playground.page.url().replace(/#.*/, ""));
  await expectText(playground.editor("Second version")).toContain("for (; i < n; i++)");
});

test("a link without a second version offers a copy, and errors in it are shown", async () => {
  const playground = await openSource(exampleSource("rewritten"), "compare");
  await playground.press("Start from a copy");
  await expectText(playground.region("Comparison")).toContain("however the arrays overlap");
  await playground.write("void saxpy(void) { z; }", playground.editor("Second version"));
  await expectText(playground.region("Comparison")).toMatch(/error.*z.*second version:1/);
});
