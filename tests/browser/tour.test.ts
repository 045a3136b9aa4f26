import { expect, test } from "vitest";
import { LESSONS, lessonWorkspace, solvedWorkspace } from "../../web/src/learn/lessons.ts";
import type { Workspace } from "../../web/src/state/workspace.ts";
import { expectText } from "./support/browser.ts";
import { compiler } from "./support/compiler.ts";
import { openPlayground } from "./support/playground.ts";

test.each(LESSONS)("lesson $id starts undone, and its solution does it", (lesson) => {
  function isDone({ files, options }: Workspace): boolean {
    const analysis = compiler.analyze({ files, options });
    expect(analysis.diagnostics).toEqual([]);
    return lesson.isDone(analysis, compiler.space({ files, options }, { scop: 0 }));
  }
  expect(isDone(lessonWorkspace(lesson))).toBe(false);
  expect(isDone(solvedWorkspace(lesson))).toBe(true);
});

test("the lessons start from what they describe", () => {
  function analyze(id: string) {
    const text = LESSONS.find((lesson) => lesson.id === id)?.source ?? "";
    return compiler.analyze({ files: [{ name: "lesson.c", text }], options: {} });
  }
  const verdicts = (id: string) => analyze(id).loops.map(({ verdict }) => verdict);
  const distances = (id: string) =>
    analyze(id).scops[0]?.dependences.map(({ distances }) =>
      distances.map(({ distance }) => distance),
    );
  expect(verdicts("scops")).toEqual(["rejected", "parallel"]);
  expect(verdicts("parallel")).toEqual(["sequential", "parallel"]);
  expect(verdicts("reductions")).toEqual(["reduction"]);
  expect(distances("dependences")).toEqual([[1, 0]]);
  expect(distances("stencil")).toContainEqual([1, -1]);
});

test("the page checks a task, remembers it and goes on", async () => {
  const playground = await openPlayground();
  await playground.press("Tour", /Domains/);
  const lesson = playground.region("Lesson");
  await expectText(lesson).toContain("Your task.");
  await playground.write("for (i = 0; i < 8; i++) for (j = 0; j < i + 1; j++) A[i][j] = 0;");
  await expectText(lesson).toContain("Done.");
  await playground.press("Next lesson");
  await expectText(lesson).toMatch(/lesson 2 of.*Your task/);
  await playground.press("Show a solution");
  await expectText(lesson).toContain("Done.");
  await playground.page.reload();
  await playground.press("Tour");
  await expectText(playground.button(/done$/)).toBe("1Domainsdone\n2SCoPsdone");
});
