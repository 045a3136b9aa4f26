import { expect, test } from "vitest";
import { exampleSource } from "../../web/src/learn/examples.ts";
import { downloaded, expectCount, expectText } from "./support/browser.ts";
import { openPlayground, openSource } from "./support/playground.ts";

test("a refused tiling of a stencil becomes legal through the offered skew", async () => {
  const playground = await openSource(exampleSource("seidel"), "transform");
  const [script, refusal] = [playground.editor("Script"), playground.region("Refused step")];
  const loops = playground.region("Loops after the step");
  await playground.write("tile t i by 32", script);
  await expectText(refusal).toMatch(
    /is illegal.*A\[3\d\].*S0\[t=0, i=32\] must run before S0\[t=1, i=31\]/,
  );
  await expectCount(playground.source.locator(".cause-error")).toBeGreaterThanOrEqual(2);

  await playground.press("First skew i by t");
  await expectText(script.locator(".cm-line")).toBe("skew i by t\ntile t i by 32\n");
  await expectText(playground.view.locator(".steps")).toMatch(/2 of 2.*legal/);
  await expectCount(refusal).toBe(0);
  await expectCount(loops.getByText("for", { exact: true })).toBe(4);

  await playground.control("After step").fill("1");
  await expectCount(loops.getByText("for", { exact: true })).toBe(2);
  await expectText(loops).not.toContain("32");

  await playground.press("Undo");
  await expectText(refusal).toContain("is illegal");
});

test("a loop offers its steps, the illegal ones marked", async () => {
  const playground = await openSource(exampleSource("seidel"), "transform");
  await playground.press("Steps for loop i");
  await expectText(playground.button(/^reverse i/)).toContain("illegal");
  await playground
    .button(/^skew .* legal$/)
    .first()
    .click();
  await expectText(playground.editor("Script")).toContain("skew");
  await expectText(playground.view.locator(".steps")).toContain("1 of 1");
});

test("steps and loops are completed", async () => {
  const playground = await openPlayground("example=interchange&view=transform");
  const script = playground.editor("Script");
  await playground.button("Steps for loop i").waitFor();
  await script.pressSequentially("interc");
  await playground.root.getByRole("option", { name: /^interchange/ }).click();
  await script.pressSequentially("j ");
  await playground.root.getByRole("option", { name: /^i\s*loop/ }).click();
  await expectText(script).toBe("interchange j i");
});

test("a forced step makes the results differ", async () => {
  const playground = await openPlayground("example=witness");
  await playground.press("Force it");
  await expectText(playground.region("Refused step")).toMatch(/forced.*different/);
  await playground.press("Stop forcing", "Remove it");
  await expectCount(playground.region("Refused step")).toBe(0);
});

test("the optimizer's schedule becomes a script that reproduces it", async () => {
  const playground = await openPlayground("example=matmul&view=c");
  const code = async () =>
    String(await downloaded(playground.button("Download matmul.opt.c"))).match(/for \(/g)?.length;
  const loops = await code();
  await playground.show("Transform");
  await playground.press("Start from the optimizer's schedule");
  await expectText(playground.editor("Script")).toMatch(/tile/);
  await expectText(playground.view.locator(".steps")).toContain("legal");
  await playground.show("Optimized C");
  await playground.settled();
  expect(await code()).toBe(loops);
});

test("JSCoP goes out, and comes back in checked", async () => {
  const playground = await openPlayground("example=jscop");
  await expectText(playground.editor("JSCoP")).toContain("statements");
  const jscop = JSON.parse(String(await downloaded(playground.button("Download jscop.jscop"))));
  async function importFile() {
    const file = {
      name: "edited.jscop",
      mimeType: "application/json",
      buffer: Buffer.from(JSON.stringify(jscop)),
    };
    await playground.view.locator("input[type=file]").setInputFiles(file);
  }

  jscop.statements[0].schedule = "[n] -> { S0[i, j] -> [j, -i] }";
  await importFile();
  await expectText(playground.view).toContain("Imported");
  await playground.show("Tree");
  await expectText(playground.view.locator(".tree").last()).toContain("-i");

  await playground.show("JSCoP");
  jscop.statements[0].domain = "[n] -> { S0[i, j] : 0 <= j <= i < n }";
  await importFile();
  await expectText(playground.region("Faults of the import")).toContain("domain");
  await playground.press("Back to the export");
  await expectCount(playground.region("Faults of the import")).toBe(0);
});
