/** The verdicts, the dependences, the trees and the pictures say the same. */

import { expect, test } from "vitest";
import { expectCount, expectText } from "./support/browser.ts";
import { openSource, type Playground } from "./support/playground.ts";

const cards = ({ view }: Playground) => view.locator(".card");
const badges = ({ view }: Playground) => view.locator(".card .badge");

test("what a parallel loop carries on its temporary is marked as private", async () => {
  const playground = await openSource(
    `void f(int n, double *restrict x, double y[restrict n][n]) {
       for (int i = 0; i < n; i++) {
         double t = x[i];
         for (int j = 0; j < n; j++) y[i][j] = t;
       }
     }`,
    "dependences",
  );
  await expectText(playground.findings.locator(".badge")).toBe("parallel\nparallel");
  await expectText(badges(playground)).toBe(
    "private: write after write\nread after write\nprivate: write after read",
  );
  await expectText(cards(playground).nth(1)).toContain("loop-independent");
  await playground.show("Schedule");
  await expectText(playground.view.locator(".tree").first().locator(".badge")).toBe(
    "parallel\nparallel",
  );
  await playground.show("Iteration space");
  await expectCount(playground.picture.locator(".shaft.private")).toBeGreaterThan(0);
  await expectCount(playground.picture.locator(".shaft.war, .shaft.waw")).toBe(0);
  await playground.press("on a private temporary");
  await expectCount(playground.picture.locator(".shaft.private")).toBe(0);
});

test("a sum has one card, and a prefix sum is no reduction in any view", async () => {
  const playground = await openSource("for (i = 0; i < N; i++) s = s + A[i];", "dependences");
  await expectText(badges(playground)).toBe("reduction");
  await playground.write("for (i = 0; i < N; i++) { s = s + A[i]; B[i] = s; }");
  await expectText(playground.findings.locator(".badge")).toBe("sequential");
  await expectText(badges(playground)).toMatch(/^((read|write) after (read|write)\n?){4}$/);
  await playground.show("Model");
  await expectText(badges(playground)).toMatch(/^(scalar\n?)+$/);
  await playground.show("Iteration space");
  await expectText(playground.view.locator(".legend button")).toBe(
    "read after write\nwrite after read\nwrite after write",
  );
});

test("a distance counts iterations in the list and on the card, which says so", async () => {
  const playground = await openSource(
    "for (i = 0; i < N; i += 4) A[i + 8] = A[i] + 1;",
    "dependences",
  );
  await expectText(playground.findings).toContain("(distance 2)");
  await expectText(cards(playground)).toContain("(2) in (i), direction (<)Level1, carried by i");
  await expectText(playground.view).toContain("A distance counts iterations");
  await playground.write("for (k = N; k > 6; k -= 2) A[k - 6] = A[k] + 1;");
  await expectText(playground.findings).toContain("(distance 3)");
  await expectText(cards(playground)).toContain("(3) in (k), direction (<)");
});

test("explanations give the true cause, and a stray semicolon is warned of", async () => {
  const playground = await openSource("for (i = 0; i < N; i++) if (A[i] > m) m = A[i];");
  await expectText(playground.findings).toMatch(/Let minima and maxima change their order/);
  expect(await playground.findings.textContent()).not.toContain("round");
  await playground.write(
    "#include <string.h>\nvoid f(char *s) { for (int i = 0; i < strlen(s); i++) s[i]++; }",
  );
  await expectText(playground.findings).toContain("strlen reads as much memory as its data");
  await playground.write("for (i = 0; i < N; i++);\n  A[i] = 0;");
  await expectText(playground.findings).toContain("; is the whole body of the for");
});

test("cards and labels use the source's names, and formulas explain their own", async () => {
  const playground = await openSource(
    `struct image { int w; float *px; };
     void f(struct image *im) { for (int i = 1; i < im->w; i++) im->px[i] += im->px[i - 1]; }`,
  );
  await expectText(playground.view.locator(".card-title")).toContain("im->px[i] += im->px[i - 1]");
  await expectText(playground.view.locator(".glossary")).toContain("im_px is im->px");
  await expectText(playground.view.locator(".findings")).toContain("do not overlap");
  expect(await playground.view.textContent()).not.toContain("(char *)");
  await playground.show("Iteration space");
  await playground.control("im->w").fill("4");
  await expectText(playground.view.locator(".transport")).toContain("3 of 3");
  await playground.control("Step").fill("1");
  await expectText(playground.view.locator(".instance")).toContain("writes im->px[1]");
});

test("the tree and the picture both tell of the instances that a pass removed", async () => {
  const playground = await openSource(
    "for (t = 0; t < T; t++) for (i = 1; i < N - 1; i++) B[i] = A[i-1] + A[i+1];",
    "space",
  );
  await playground.control("T").fill("3");
  await playground.control("N").fill("6");
  await expect.poll(() => playground.picture.getAttribute("aria-label")).toContain("12 points");
  await expectCount(playground.picture.locator(".point.removed")).toBeGreaterThan(0);
  await expectText(playground.view.locator(".notes")).toContain("hollow instances are removed");
  await expectText(playground.view.locator(".transport")).toContain("4 of 4");
  await playground.show("Schedule");
  await expectText(playground.view.locator(".tree").last()).toContain("some of its instances");
});
