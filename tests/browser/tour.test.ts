import { expect, test } from "vitest";
import { LESSONS } from "../../web/src/learn/lessons.ts";
import { expectText, SITE } from "./support/browser.ts";
import { compiler } from "./support/compiler.ts";
import { openPlayground, Playground } from "./support/playground.ts";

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

test("a miss gets a hint, which goes when the task is done", async () => {
  const playground = await openPlayground();
  await playground.press("Tour", /Tiling$/);
  const [lesson, script] = [playground.region("Lesson"), playground.editor("Script")];
  await playground.write("strip-mine i by 32\nstrip-mine j by 32\n", script);
  await expectText(lesson).toMatch(/Your task.*Not yet. There are no tiles/);
  await script.pressSequentially("interchange i j_tile");
  await expectText(lesson).toContain("Done.");
  await expectText(lesson).not.toContain("Not yet");
});

test("two tabs share their progress", async () => {
  const first = await openPlayground();
  const second = new Playground(await first.page.context().newPage());
  await second.page.goto(SITE);
  await second.press("Tour", /Accesses/);
  for (const tab of [first, second]) {
    await tab.page.bringToFront();
    if (tab === first) await tab.press("Tour", /Domains/);
    await tab.press("Show a solution");
    await expectText(tab.region("Lesson")).toContain("Done.");
  }
  await first.page.bringToFront();
  await first.press("Tour");
  await expectText(first.button(/done$/)).toBe("1Domainsdone\n3Accessesdone");
  await first.page.reload();
  await first.press("Tour");
  await expectText(first.button(/done$/)).toBe("1Domainsdone\n3Accessesdone");
});
