/** The Transform view's buttons edit the script that the compiler parsed. */

import type { Locator } from "playwright-core";
import { expect, test } from "vitest";
import { exampleSource } from "../../web/src/learn/examples.ts";
import { expectCount, expectText } from "./support/browser.ts";
import { contentOfLink, openSource, type Playground } from "./support/playground.ts";

const SHIFT = `void f(int n, double A[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n - 1; j++)
      A[i][j] = A[i - 1][j + 1] + 1;
}
`;
const TWO_SCOPS = `${SHIFT}void g(int n, double *X) {
  for (int i = 1; i < n; i++)
    X[i] = X[i - 1] * 3;
}
`;

const open = (source: string, script?: string, options = {}) =>
  openSource(source, "transform", { script, ...options });

const expectScript = (playground: Playground) =>
  expectText(playground.editor("Script").locator(".cm-line"));

const expectRefusals = (playground: Playground) =>
  expectText(playground.region("Refused step").getByRole("heading"));

async function take(playground: Playground, loop: string, step: string): Promise<void> {
  await playground.settled();
  await playground.press(`Steps for loop ${loop}`, new RegExp(`^${step} (il)?legal`));
}

/**
 * The second click goes to whatever the first has put under the pointer. It is made here, since a
 * loaded machine can part two real clicks so far that the browser counts each as a first.
 */
async function doubleClick(button: Locator): Promise<void> {
  await button.hover();
  const { x = 0, y = 0, width = 0, height = 0 } = (await button.boundingBox()) ?? {};
  await button.click();
  await button.page().evaluate(
    ({ left, top }) => {
      const second = { detail: 2, bubbles: true, cancelable: true };
      for (const type of ["mousedown", "click"])
        document.elementFromPoint(left, top)?.dispatchEvent(new MouseEvent(type, second));
    },
    { left: x + width / 2, top: y + height / 2 },
  );
}

test("forcing belongs to the one step", async () => {
  const playground = await open(SHIFT, "vectorize i\n");
  await playground.press("Force it");
  await expectScript(playground).toBe("force vectorize i\n");
  await expectRefusals(playground).toBe("vectorize i is illegal, and forced");

  await take(playground, "j", "peel j first");
  await expectText(playground.view.locator(".steps")).toContain("2 of 2");
  await expectText(playground.view.locator(".steps")).not.toContain("legal");
  await take(playground, "i", "reverse i");
  await expectRefusals(playground).toBe("reverse i is illegal\nvectorize i is illegal, and forced");

  await playground.write("interchange i j", playground.editor("Script"));
  await expectRefusals(playground).toBe("interchange i j is illegal");
  await expect
    .poll(() => contentOfLink(playground.page.url()))
    .toHaveProperty("options", { script: "interchange i j" });
});

test("a repaired step is no longer forced", async () => {
  const playground = await open(SHIFT, "force interchange i j # swap\n");
  await playground.press("First skew j by i");
  await expectScript(playground).toBe("skew j by i\ninterchange i j # swap\n");
});

test("a forced step does not let an illegal JSCoP schedule through", async () => {
  const playground = await open(SHIFT, "reverse i\n");
  await playground.press("Force it", "Remove it");
  await playground.show("JSCoP");
  const jscop = playground.editor("JSCoP");
  await expectText(jscop).toContain("-> [i, j]");
  const text = (await jscop.locator(".cm-line").allTextContents()).join("\n");
  await playground.write(text.replace("-> [i, j]", "-> [j, i]"), jscop);
  await expectText(playground.region("Faults of the import")).toContain("illegal");
});

test("a stored link with allow_illegal shows its forced step, and forces no other", async () => {
  const stored = () => open(SHIFT, "interchange i j\n", { allow_illegal: true });
  const playground = await stored();
  await expectText(playground.region("Refused step")).toMatch(/forced.*different/);
  await expectScript(playground).toBe("interchange i j\n");
  await take(playground, "i", "reverse i");
  await expectScript(playground).toBe("force interchange i j\nreverse i\n");

  const typed = await stored();
  await typed.write("reverse i", typed.editor("Script"));
  await expectRefusals(typed).toBe("reverse i is illegal");

  const stopped = await stored();
  await stopped.press("Stop forcing");
  await expectRefusals(stopped).toBe("interchange i j is illegal");
});

test("a step that gives no loops cannot be forced", async () => {
  const source = "for (i = 0; i < N; i++) { A[i] = t; t = B[i]; }";
  const playground = await open(source, "expand t");
  await expectRefusals(playground).toBe("expand t is illegal");
  await expectCount(playground.button("Force it")).toBe(0);
});

test("with two SCoPs, a pressed loop gets its step in its own section", async () => {
  const playground = await open(TWO_SCOPS, "reverse j\nscop g\n");
  await take(playground, "i", "unroll i by 4");
  await expectScript(playground).toBe("reverse j\nscop g\nunroll i by 4\n");
  await playground.control("After step").fill("0");
  await take(playground, "i", "peel i first");
  await expectScript(playground).toBe("reverse j\nscop g\npeel i first\nunroll i by 4\n");

  await playground.control("SCoP").selectOption({ index: 0 });
  await expectText(playground.region("Loops after the step")).toContain("S0(i, -j)");
  await take(playground, "j", "vectorize j");
  await expectScript(playground).toBe(
    "scop f\nreverse j\nvectorize j\nscop g\npeel i first\nunroll i by 4\n",
  );
});

test("with two SCoPs, typing and the chosen SCoP agree", async () => {
  const playground = await open(TWO_SCOPS);
  const script = playground.editor("Script");
  await playground.control("SCoP").selectOption({ index: 1 });
  await expectText(playground.view.locator(".tree")).toContain("X[i]");
  await script.pressSequentially("peel i last\n");
  await expectScript(playground).toBe("scop g\npeel i last\n");
  await script.pressSequentially("scop f\nreverse j");
  await expectText(playground.view.locator(".tree")).toContain("A[i][j]");
  await expectText(playground.view.locator(".steps")).toContain("reverse j");
});

test("with two SCoPs, Show it draws the one with the refused step", async () => {
  const playground = await open(TWO_SCOPS, "scop g\nreverse i\n");
  await playground.press("Show it");
  await playground.picture.first().waitFor();
  await expectText(playground.control("SCoP").locator("option:checked")).toMatch(/^g,/);
});

test("the optimizer's schedule replaces the steps of one SCoP only", async () => {
  const source = TWO_SCOPS + exampleSource("interchange");
  const playground = await open(source, "scop add\nreverse i\n# mine\nscop g\npeel i last\n");
  await playground.control("SCoP").selectOption({ index: 2 });
  await expectText(playground.view.locator(".steps")).toContain("reverse i");
  await playground.press("Start from the optimizer's schedule");
  await expectScript(playground).toMatch(
    /^scop add\npasses\n(?!.*reverse).*vectorize.*\n# mine\nscop g\npeel i last\n$/s,
  );
});

test("the buttons keep a map that spans lines whole", async () => {
  const map = (time: string) => `schedule {\n  S0[i, j] -> [${time}] # é😀\n}\n`;
  const playground = await open(SHIFT, map("i, -j"));
  await take(playground, "i", "peel i last");
  await expectScript(playground).toBe(`${map("i, -j")}peel i last\n`);

  await playground.write(`reverse j\n${map("j, i")}peel i last`, playground.editor("Script"));
  await playground.press("Force it");
  await expectScript(playground).toBe(`reverse j\nforce ${map("j, i")}peel i last\n`);
  await playground.press("Stop forcing", "Remove it");
  await expectScript(playground).toBe("reverse j\npeel i last\n");
});

test("undo and redo outlast a visit to another tab", async () => {
  const playground = await open(exampleSource("seidel"), "tile t i by 32\n");
  await playground.press("First skew i by t");
  await playground.show("Assembly", "Schedule");
  await playground.press("Undo");
  await expectScript(playground).toBe("tile t i by 32\n");
  await playground.show("Tree", "Transform");
  await playground.press("Redo");
  await expectScript(playground).toBe("skew i by t\ntile t i by 32\n");
});

test("a double click does what one click does", async () => {
  const playground = await open(exampleSource("seidel"), "tile t i by 32\n");
  await doubleClick(playground.button("First skew i by t"));
  await expectText(playground.view.locator(".steps")).toContain("2 of 2");
  await expectScript(playground).toBe("skew i by t\ntile t i by 32\n");

  await doubleClick(playground.button("Steps for loop i"));
  await doubleClick(playground.button(/^unroll i by 4/));
  await expectText(playground.view.locator(".steps")).toContain("3 of 3");

  // The answers about both scripts are remembered, so the next button is there at once.
  await playground.write("reverse i\n", playground.editor("Script"));
  await expectRefusals(playground).toBe("reverse i is illegal");
  await playground.write("reverse t\nreverse i\n", playground.editor("Script"));
  await expectRefusals(playground).toBe("reverse t is illegal");
  await doubleClick(playground.button("Remove it"));
  await expectRefusals(playground).toBe("reverse i is illegal");
  await expectScript(playground).toBe("reverse i\n");
});

test("the tree shows the statements into which an expansion cuts one", async () => {
  const source = `void swap(int n, double *A, double *B) {
    for (int i = 0; i < n; i++) { double T = A[i]; A[i] = B[i]; B[i] = T; }
  }`;
  const playground = await open(source, "distribute i");
  await playground.press("First expand T");
  await expectText(playground.view.locator(".leaf")).toMatch(
    /^S0T = A\[i\].*\nS1A\[i\] = B\[i\].*\nS2B\[i\] = T /,
  );
});
