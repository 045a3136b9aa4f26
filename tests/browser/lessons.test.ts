/** Right and wrong answers to each lesson's task. */

import { describe, expect, test } from "vitest";
import type { Options } from "../../web/src/generated/reports.ts";
import type { Ask } from "../../web/src/learn/attempt.ts";
import { hintFor, LESSONS, solvedWorkspace } from "../../web/src/learn/lessons.ts";
import { compiler } from "./support/compiler.ts";

interface Answer {
  /** Pairs of a text in the lesson's source and its replacement. */
  edits?: string[];
  /** In the place of the function's body. */
  body?: string;
  options?: Partial<Options>;
  /** In the place of the body of the second version. */
  second?: string;
}

const edit = (...edits: string[]): Answer => ({ edits });
const body = (text: string): Answer => ({ body: text });
const script = (...steps: string[]): Answer => ({ options: { script: steps.join("\n") } });
const loop = (name: string, first = "0", end = "n") =>
  `for (int ${name} = ${first}; ${name} < ${end}; ${name}++) `;
const tiles = (name: string, end = "n") =>
  `for (int ${name}${name} = 0; ${name}${name} < ${end}; ${name}${name} += 32) `;
const points = (name: string, end = "n") =>
  loop(name, name + name, `${name}${name} + 32 && ${name} < ${end}`);

const TRANSPOSE = "B[j][i] = A[i][j];";
const RELAX = "A[i] = (A[i - 1] + A[i] + A[i + 1]) / 3;";
const OTHER_RESULTS = "no longer computes";

/** A wrong answer comes with a phrase of its hint. */
const ANSWERS: Record<string, { right: Answer[]; wrong: [Answer, string][] }> = {
  domains: {
    right: [
      edit("A[i][j] = 0", "if (j <= i) A[i][j] = 0"),
      edit("int j = 0; j < 8; j++", "int j = i; j >= 0; j--"),
      body(`${loop("j", "0", "8")}${loop("i", "j", "8")}A[i][j] = 0;`),
    ],
    wrong: [
      [edit("j < 8", "j < i"), "28 points"],
      [edit("j = 0", "j = i"), "`(0, 1)` is still there"],
      [edit("i < 8", "i < 6", "j < 8", "j < 6"), "still there"],
      [edit("j < 8", "j <="), "Line 3 has an error"],
      [body(""), "0 points"],
    ],
  },
  equivalence: {
    right: [{ second: `double s = 0; ${tiles("i")}${points("i")}s += x[i]; return s;` }],
    wrong: [
      [{ second: `double s = 0; ${loop("i")}s += x[i]; return s;` }, "no blocks"],
      [
        { second: `double s = 0; ${tiles("i")}${loop("i", "ii")}s += x[i]; return s;` },
        "still differ",
      ],
      [{ second: "return y;" }, "no proof yet"],
    ],
  },
  scops: {
    right: [body(`${loop("i")}${loop("j")}A[i][j] *= 2; printf("done\\n");`)],
    wrong: [
      [body(`${loop("i")}${loop("j")}{ A[i][j] *= 2; printf("."); }`), "No SCoP holds both"],
      [body(`${loop("j")}A[0][j] *= 2;`), "No SCoP holds both"],
      [body(`${loop("i")}${loop("j")}A[i][j] = 0;`), OTHER_RESULTS],
    ],
  },
  accesses: {
    right: [body(`${loop("j", "0", "8")}${loop("i", "0", "8")}B[i][j] = A[j][i];`)],
    wrong: [
      [edit("B[i][j] = A[i][j]", "B[j][i] = A[j][i]"), "plain copy"],
      [edit("B[i][j]", "B[j][i]"), "through the write"],
      [body(`${loop("j", "0", "8")}${loop("i", "0", "8")}B[i][j] = A[i][j];`), "light up"],
      [edit("A[i][j]", "A[i][j] + A[j][i]"), OTHER_RESULTS],
      [edit("A[i][j]", "B[j][i]"), OTHER_RESULTS],
    ],
  },
  dependences: {
    right: [edit("A[i - 1][j] + 1", "2 * A[-1 + i][-2 + j]")],
    wrong: [
      [edit("[i - 1][j]", "[i - 1][j + 2]"), "`(1, -2)`"],
      [edit("A[i - 1][j]", "A[i - 1][j] + A[i - 1][j - 2]"), "`(1, 0)`"],
      [edit("A[i - 1][j]", "0"), "no instance reads"],
    ],
  },
  parallel: {
    right: [
      edit("[i - 1][j]", "[i][j + 1]", "j < n", "j < n - 1"),
      body(`${loop("j", "1")}${loop("i", "1")}A[i][j] += A[i][j - 1];`),
    ],
    wrong: [
      [body(`${loop("j", "1")}${loop("i", "1")}A[i][j] += A[i - 1][j];`), "`i` is sequential"],
      [edit("[i - 1][j]", "[i][j]"), "`j` is parallel"],
      [edit("[i - 1][j]", "[i - 1][j - 1]"), "`i` is sequential"],
    ],
  },
  reductions: {
    right: [{ options: { fp: "fast", cpu: "sse2" } }],
    wrong: [
      [{ options: { fp: "contract" } }, "Only “Fast”"],
      [{ options: { fp: "fast", disable: ["vectorize"] } }, "another setting"],
      [script("force vectorize i"), "does not count"],
      [edit("sum +=", "sum ="), "stay a reduction"],
    ],
  },
  schedules: {
    right: [
      body(`${loop("i")}${loop("j")}A[i][j] += B[i][j];`),
      edit("A[i][j] += B[i][j]", "A[j][i] += B[j][i]"),
      edit("  for (int j", "#pragma omp interchange\n  for (int j"),
      script("schedule { S0[j, i] -> [i, j] }"),
      script("interchange i j # not auto"),
      script("permute i j", "reverse j", "vectorize j"),
      script("interchange i j", "tile i j by 8"),
    ],
    wrong: [
      [script("reverse i"), "along a row"],
      [script("interchange i j", "interchange i j"), "along a row"],
      [script("tile j i by 8"), "along a row"],
      [script("interchange i k"), "is refused"],
      [body(`${loop("i")}${loop("j")}A[j][i] += B[j][i];`), "along a row"],
      [edit("A[i][j] +=", "A[j][i] +="), OTHER_RESULTS],
    ],
  },
  fusion: {
    right: [
      body(`${loop("i")}{ B[i] = 2 * A[i]; C[i] = B[i] + A[i]; }`),
      body(`${loop("k")}{ double b = 2 * A[k]; C[k] = b + A[k]; B[k] = b; }`),
      script("shift j by 1", "fuse i j"),
      script("schedule { S0[i] -> [i, 0]; S1[j] -> [j, 1] }"),
    ],
    wrong: [
      [script("shift i by 1", "force fuse i j"), "does not count"],
      [{ options: { script: "reverse j\nfuse i j", allow_illegal: true } }, "does not count"],
      [script("shift j by n", "fuse i j"), "separate passes"],
      [script("peel i last", "peel j first", "fuse i@2 j@1"), "separate passes"],
      [body(`${loop("i")}B[i] = 2 * A[i];`), "separate passes"],
      [body(`${loop("i")}{ C[i] = B[i] + A[i]; B[i] = 2 * A[i]; }`), OTHER_RESULTS],
    ],
  },
  tiling: {
    right: [
      body(tiles("i") + tiles("j") + points("i") + points("j") + TRANSPOSE),
      edit("  for (int i", "#pragma omp tile sizes(8, 8)\n  for (int i"),
      script("tile j i by 256 2"),
      script("strip-mine i by 8", "strip-mine j by 8", "interchange i j_tile"),
      script("schedule { S0[i, j] -> [floor(i/32), floor(j/32)] }"),
      script("peel i first", "tile i j by 64", "tile i j by 8"),
    ],
    wrong: [
      [script("split i at n / 2"), "no tiles"],
      [script("split j at n / 2", "distribute i"), "no tiles"],
      [script("strip-mine i by 32", "strip-mine j by 32"), "no tiles"],
      [script("tile i j by 1"), "no tiles"],
      [script("split i at 32", "tile i@1 j@1"), "no tiles"],
      [script("skew j by i", "interchange i j"), "no tiles"],
      [body(tiles("i") + points("i") + tiles("j") + points("j") + TRANSPOSE), "no tiles"],
      [
        body(tiles("i") + tiles("j") + loop("i", "ii", "ii + 32") + points("j") + TRANSPOSE),
        OTHER_RESULTS,
      ],
    ],
  },
  stencil: {
    right: [
      body(
        `${tiles("t", "steps")}${tiles("s", "n + steps")}${points("t", "steps")}${points("s", "n - 1 + t")}
         if (s > t) { int i = s - t; ${RELAX} }`,
      ),
      script("skew i by 2*t", "tile t i by 4 64"),
      script("schedule { S0[t, i] -> [floor(t/8), floor((t + i)/8)] }"),
    ],
    wrong: [
      [script("tile t i by 32"), "is refused"],
      [script("force tile t i by 32"), "does not count"],
      [script("skew i by t"), "no tiles in time"],
      [script("split t at 2"), "no tiles in time"],
      [script("strip-mine t by 32", "strip-mine i by 32"), "no tiles in time"],
      [script("skew i by t", "tile t i by 1 32"), "no tiles in time"],
      [
        body(
          `${tiles("t", "steps")}${tiles("i")}${points("t", "steps")}${points("i", "n - 1")} if (i > 0) ${RELAX}`,
        ),
        OTHER_RESULTS,
      ],
    ],
  },
};

const ask: Ask = async (method, question) => Reflect.apply(compiler[method], undefined, question);

describe.each(LESSONS)("lesson $id", (lesson) => {
  function hint({ edits = [], body, options, second }: Answer): Promise<string | null> {
    let text = lesson.source;
    for (let index = 0; index < edits.length; index += 2) {
      expect(text).toContain(edits[index]);
      text = text.replace(edits[index] ?? "", edits[index + 1] ?? "");
    }
    if (body !== undefined) text = text.replace(/\{.*\}/s, `{\n${body}\n}`);
    const files = [{ name: "lesson.c", text }];
    const other = second ? lesson.second?.replace(/\{.*\}/s, `{\n${second}\n}`) : lesson.second;
    return hintFor(lesson, { files, options: { allow_forced: true, ...options } }, ask, other);
  }

  test("starts undone, and its solution does it", async () => {
    const { files, options, view } = solvedWorkspace(lesson);
    expect(await hint({})).not.toBeNull();
    expect(compiler.analyze({ files, options }).diagnostics).toEqual([]);
    expect(await hintFor(lesson, { files, options }, ask, view.second)).toBeNull();
  });

  test("accepts other right answers", async () => {
    const answers = ANSWERS[lesson.id]?.right ?? [];
    expect(answers).not.toEqual([]);
    for (const answer of answers)
      expect.soft(await hint(answer), JSON.stringify(answer)).toBeNull();
  });

  test("does not count the step `auto`", async () => {
    const { files, options } = solvedWorkspace(lesson);
    const scripts = ["auto", "force auto # all of it", `${options.script ?? "passes"}\n  auto`];
    for (const script of scripts) {
      const input = { files, options: { ...options, allow_forced: true, script } };
      expect.soft((await hintFor(lesson, input, ask)) ?? "Done.", script).toContain("`auto`");
    }
  });

  test("gives a hint for a wrong answer", async () => {
    const answers = ANSWERS[lesson.id]?.wrong ?? [];
    expect(answers).not.toEqual([]);
    for (const [answer, phrase] of answers)
      expect.soft((await hint(answer)) ?? "Done.", JSON.stringify(answer)).toContain(phrase);
  });
});
