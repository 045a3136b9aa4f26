/** The JSCoP view and the calculator: each agrees with the other views. */

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { exampleSource } from "../../web/src/learn/examples.ts";
import { downloaded, expectCount, expectText } from "./support/browser.ts";
import { openPlayground, openSource, type Playground } from "./support/playground.ts";

const polly = (name: string) => readFileSync(new URL(`../polly/${name}`, import.meta.url), "utf8");

async function editJscop(playground: Playground, edit: (text: string) => string): Promise<void> {
  await expectText(playground.editor("JSCoP")).toContain("arrays");
  const text = String(await downloaded(playground.button(/^Download .*\.jscop$/)));
  expect(edit(text)).not.toBe(text);
  await playground.write(edit(text), playground.editor("JSCoP"));
}

async function expectTree(playground: Playground, loops: number, text: RegExp): Promise<void> {
  await playground.show("Tree");
  const tree = playground.view.locator(".tree").last();
  await expectText(tree).toMatch(text);
  await expectCount(tree.locator(".loop-name")).toBe(loops);
}

test("a JSCoP edit takes the script's place, and each can have it back", async () => {
  const playground = await openPlayground("example=seidel&view=jscop");
  const source = playground.region("Source of the schedule");
  await expectText(playground.view).toContain("the script's schedule");
  await editJscop(playground, (text) => text.replaceAll("/32", "/16"));
  await expectText(source).toContain("comes from the JSCoP file. The script is set aside");
  await expectTree(playground, 4, /16/);

  await playground.page.reload();
  await playground.show("Transform");
  await expectText(playground.view).toContain("comes from the JSCoP file");
  await playground.press("Use the script");
  await expectText(playground.editor("Script")).toContain("tile t i by 32");
  await expectText(source).toContain("comes from the script");
  await expectTree(playground, 4, /32/);

  await playground.show("JSCoP");
  await playground.press("Use the JSCoP file");
  await expectTree(playground, 4, /16/);
  await playground.show("JSCoP");
  await playground.press("Back to the export");
  await expectTree(playground, 4, /32/);
});

test("a stored link with both texts keeps its schedule, and says so", async () => {
  const options = { jscop: polly("shift.skewed.jscop"), script: "unroll j by 2" };
  const playground = await openSource(polly("shift.c"), "jscop", options);
  await expectText(playground.region("Source of the schedule")).toContain("then from the script");
  await expectTree(playground, 4, /unroll/);
});

test("an edit of one SCoP leaves the others to the optimizer", async () => {
  const source = `${polly("shift.c")}${exampleSource("matmul")}`;
  const playground = await openSource(source, "jscop");
  await editJscop(playground, (text) => text.replace("-> [i, j]", "-> [i + j, i]"));
  await expectText(playground.view.getByRole("status").last()).toMatch(/for shift, line 2:/);
  await playground.show("Tree");
  await expectText(playground.view.locator(".tree").last()).toMatch(/tiles.*lanes/);
});

for (const dialect of ["ours", "Polly's"]) {
  test(`an edit of the C leaves no old access in force, in ${dialect}`, async () => {
    const source = polly("shift.c");
    const playground = await openSource(source, "jscop");
    await editJscop(playground, (text) =>
      dialect === "ours"
        ? text.replace("-> [i, j]", "-> [i, -j]")
        : polly("shift.jscop").replace("-> [i0, i1]", "-> [i0, -i1]"),
    );
    await expectText(playground.view).toContain("Imported for shift");
    await playground.write(source.replace("A[i - 1][j + 1]", "A[i - 1][j]"));
    await expectText(playground.region("Remarks on the import")).toContain("the C has changed");
    await playground.show("Optimized C");
    await expectText(playground.view).toMatch(/\[-j\] = A\[i( - 1)?\]\[-j\] \+/);
    await expectText(playground.view).not.toContain("j + 1");
  });
}

test("the calculator tells a set that is always true from the empty one", async () => {
  const playground = await openSource(polly("shift.c"), "calculator");
  await playground.write("Context;\nContext - Context;", playground.editor("Calculator input"));
  await expectText(playground.region("Answers").locator(".formula")).toMatch(
    /^\{\s*true\s*\}\s*\{\s*\}$/,
  );
});

test("the calculator's variables describe one model", async () => {
  const playground = await openSource(exampleSource("delicm"), "calculator");
  const claims = [
    "Dependences <= NewSchedule << NewSchedule;",
    "SourceDependences <= SourceSchedule << SourceSchedule;",
    "Writes = SourceWrites;",
  ];
  await playground.write(claims.join("\n"), playground.editor("Calculator input"));
  await expectText(playground.region("Answers")).toMatch(/True.*True.*False/);
});

test("a missing brace spoils one statement of the calculator only", async () => {
  const playground = await openSource(polly("shift.c"), "calculator");
  const input = playground.editor("Calculator input");
  await playground.write("A := { [i] : i > 0;\nDomain <= Domain;", input);
  await expectText(playground.region("Answers")).toMatch(/has no.*True/);
  await expectText(input.locator(".cm-lintRange-error")).toBe("{");
});
