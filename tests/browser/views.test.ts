import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { downloaded, expectCount, expectText } from "./support/browser.ts";
import { temporaryFolder } from "./support/host.ts";
import { openPlayground, openSource } from "./support/playground.ts";

test("the model is shown as mathematics or as isl text, with its assumptions", async () => {
  const playground = await openPlayground("example=overlap&view=scops");
  await expectText(playground.view.locator(".formula")).toContain("0≤i<n");
  await expectText(playground.view).toContain("Checked at run time");
  await playground.press("isl text");
  await expectText(playground.view).toContain("0 <= i < n");
});

test("dependences have their distance, and point at both accesses", async () => {
  const playground = await openSource(
    "for (i = 1; i < N; i++) for (j = 0; j < N - 1; j++) A[i][j] = A[i-1][j+1];",
    "dependences",
  );
  await expectText(playground.view).toMatch(/read after write.*\(1, -1\)/);
  await playground.view.locator(".card-title").hover();
  await expectText(playground.source.locator(".lit-range")).toBe("A[i][j]\nA[i-1][j+1]");
});

test("regions show the SCoP inside a rejected loop", async () => {
  const playground = await openPlayground("example=rejections");
  await expectText(playground.view.locator(".reason")).toContain("printf");
  await expectCount(playground.view.locator(".region.loop .region.scop")).toBe(1);
  expect(String(await downloaded(playground.button("Download regions.dot")))).toContain("digraph");
});

test("a pass shows what it changed, and nothing once it is switched off", async () => {
  const playground = await openPlayground("example=delicm");
  const delicm = playground.view.locator("details", {
    has: playground.page.getByText("DeLICM", { exact: true }),
  });
  await expectText(delicm.locator("del")).toContain("sum");
  await expectText(delicm.locator("ins")).toContain("C[");
  await playground.press("Options");
  await playground.root.getByRole("checkbox", { name: "DeLICM" }).uncheck();
  await playground.press("Close");
  await expectCount(delicm.locator("ins")).toBe(0);
});

test("the calculator knows the SCoP, locates errors and draws its answers", async () => {
  const playground = await openSource(
    "for (i = 0; i < 5; i++) for (j = 0; j <= i; j++) A[i][j] = 0;",
    "calculator",
  );
  const [input, answers] = [playground.editor("Calculator input"), playground.region("Answers")];
  await playground.press("isl text");
  await playground.write("lexmax Domain;\nDomain;\nDomain <= Domain;", input);
  await expectText(answers).toMatch(/S0\[(i = )?4, (j = )?4\].*True/);
  await playground.press("Draw the answer to line 2");
  await expect.poll(() => playground.picture.getAttribute("aria-label")).toContain("15 points");
  await playground.press("Back");
  await playground.write("dom Nothing;", input);
  await expectText(input.locator(".cm-lintRange-error")).toBe("Nothing");
});

test("the schedule is a tree before and after, with reasons", async () => {
  const playground = await openPlayground("example=matmul&view=schedule");
  const trees = playground.view.locator(".tree");
  await expectText(trees.first().locator(".loop-name")).toBe("i\nj\nk");
  await expectText(trees.last()).toMatch(/tiles.*lanes/);
  await expectText(playground.view.locator(".decisions")).toMatch(/cache/);
  await trees.last().locator(".leaf").first().hover();
  await expectText(playground.source.locator(".cm-line.lit")).toContain("C[i][j] +=");
});

test("source, optimized C and assembly light each other up", async () => {
  const playground = await openPlayground("example=overlap&view=assembly");
  await playground.control("Beside it").selectOption({ label: "Optimized C" });
  const [c, assembly] = [
    playground.region("Listing: Optimized C"),
    playground.region("Listing: x86-64"),
  ];
  await assembly.getByText("vmulps").first().hover();
  await expectText(playground.source.locator(".cm-line.lit")).toContain("y[i] = a * x[i]");
  await expectText(c.locator(".lit")).toContain("a * x[");
  await expectText(playground.view.locator(".status")).toMatch(/vmulps ymm\d+ = .* \* /);
  await playground.source.locator(".cm-line").last().hover();
  await expectCount(assembly.locator(".lit")).toBe(0);
  await playground.source.getByText("y[i] =").hover();
  await expectText(assembly.locator(".lit")).toContain("vmulps");
});

test("assembly follows the syntax and the CPU, folds, and has -O0 beside it", async () => {
  const playground = await openPlayground("example=overlap&view=assembly");
  const assembly = playground.region("Listing: x86-64");
  await expectText(assembly).toContain("%ymm");
  await playground.press("Intel");
  await expectText(assembly).toMatch(/vmulps\s+ymm/);
  await playground.control("CPU").selectOption({ label: "SSE2" });
  await expectText(assembly).toMatch(/\smulps\s+xmm/);
  await playground.control("Beside it").selectOption({ label: "-O0" });
  await expectText(playground.region("Listing: Loops as written")).toContain("mulss");
  expect(await playground.region("Listing: Loops as written").textContent()).not.toContain("mulps");

  const rows = await assembly.locator("[data-index]").count();
  await assembly
    .getByRole("button", { name: /^Loop on line/ })
    .first()
    .click();
  await expectCount(assembly.locator("[data-index]")).toBeLessThan(rows);
});

test("the downloaded assembly builds and is timed by the command shown", async () => {
  const playground = await openPlayground("example=overlap&view=assembly");
  await playground.control("CPU").selectOption({ label: "SSE2" });
  await playground.press("Time it natively");
  const files: Record<string, string> = {};
  for (const name of ["overlap.s", "overlap-driver.c"])
    files[name] = String(await downloaded(playground.button(name)));
  const command = await playground.control("Command").inputValue();
  const output = execFileSync("bash", ["-c", command], {
    cwd: temporaryFolder(files),
    encoding: "utf8",
  });
  expect(output).toMatch(/saxpy.*\d/);
});

test("a program's output is shown, and an endless one is stopped", async () => {
  const playground = await openPlayground("example=program");
  await expectText(playground.view).toContain("  1  7 21 35 35 21  7  1");
  await playground.write("int main(void) { int A[2], i = 2; A[i] = 0; return A[0]; }");
  await expectText(playground.view.getByLabel("Problems")).toContain("line 1");
  await playground.write("int main(void) { for (;;); }");
  await expectText(playground.view).toMatch(/stopped.*step/i);
});

test("without a main, both versions are compared", async () => {
  const playground = await openPlayground("example=matmul&view=output");
  await expectText(playground.view).toMatch(/identical\s*matmul\(n = \d+\)/);
});
