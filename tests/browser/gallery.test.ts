/** What each example's note says, as assertions on the compiler's reports. */

import { expect, test } from "vitest";
import type { Input, Options, ScheduleNode, TextTarget } from "../../web/src/generated/reports.ts";
import type { ExampleName } from "../../web/src/learn/catalogue.ts";
import { EXAMPLES, exampleSource, exampleWorkspace } from "../../web/src/learn/examples.ts";
import { expectText } from "./support/browser.ts";
import { compiler } from "./support/compiler.ts";
import { openPlayground } from "./support/playground.ts";

const loopsOf = ({ loops, children }: ScheduleNode): ScheduleNode["loops"] => [
  ...loops,
  ...children.flatMap(loopsOf),
];

function factsOf(input: Input) {
  const analysis = compiler.analyze(input);
  const [scop] = analysis.scops;
  if (!scop?.scheduling)
    throw new Error(`no scheduled SCoP: ${JSON.stringify(analysis.diagnostics)}`);
  const accesses = scop.statements.flatMap(({ accesses }) => accesses);
  return {
    ...analysis,
    ...scop,
    input,
    accesses,
    relations: accesses.map(({ relation }) => relation).join("\n"),
    checks: scop.assumptions.map(({ kind, condition }) => `${kind}: ${condition}`).join("\n"),
    verdicts: analysis.loops.map(({ verdict }) => verdict).join(" "),
    scheduling: scop.scheduling,
    newLoops: loopsOf(scop.scheduling.after),
    emit: (target: TextTarget) =>
      compiler
        .emit(input, target)
        .lines.map(({ text }) => text)
        .join("\n"),
    space: (parameters = {}) => compiler.space(input, { scop: 0, parameters }),
    with: (options: Partial<Options>) =>
      factsOf({ ...input, options: { ...input.options, ...options } }),
    /** The model before and after a pass. */
    pass(name: string) {
      const { initial, passes } = compiler.passes(input)[0] ?? { initial: "", passes: [] };
      const position = passes.findIndex((pass) => pass.name === name);
      const pass = {
        before: passes[position - 1]?.model ?? initial,
        after: passes[position]?.model ?? "",
      };
      expect(position, name).toBeGreaterThanOrEqual(0);
      expect(pass.after).not.toBe(pass.before);
      return pass;
    },
  };
}

type Facts = ReturnType<typeof factsOf>;

const does = ({ transformations }: Pick<Facts, "transformations">, ...names: string[]) =>
  expect(transformations).toEqual(expect.arrayContaining(names));

const CLAIMS: Record<ExampleName, (facts: Facts) => void> = {
  matmul: (facts) => does(facts, "tile", "vectorize"),
  rewritten({ input }) {
    const second = {
      files: [{ name: "b.c", text: exampleSource("second/rewritten") }],
      options: {},
    };
    const [answer] = compiler.equiv(input, second, {}).functions;
    expect(answer?.counterexample?.agreement).toContain("n mod 4 = 0");
  },
  snippet({ inferences, verdicts }) {
    expect(inferences.map(({ name }) => name)).toEqual(
      expect.arrayContaining(["N", "M", "A", "B"]),
    );
    expect(verdicts).toBe("sequential parallel");
  },
  triangle({ space }) {
    const { points } = space({ n: 5 });
    expect(
      [0, 1, 2].map((index) => points.filter(({ statement }) => statement === index).length),
    ).toEqual([5, 10, 5]);
  },
  program: ({ input }) => expect(compiler.run(input, 1e6).stdout).toContain("1  4  6  4  1"),
  rejections({ verdicts, parameters, rejections }) {
    expect(verdicts).toBe("rejected parallel");
    expect(parameters).toContain("i");
    expect(rejections[0]?.message).toContain("printf");
  },
  inlining: ({ scops }) =>
    expect(scops).toContainEqual(expect.objectContaining({ function: "scale", max_depth: 2 })),
  pointers({ verdicts, relations }) {
    expect(verdicts).toBe("parallel");
    expect(relations).toMatch(/in\w*\[.*2/);
  },
  "early-exit": ({ space }) =>
    expect(
      space({ n: 4 })
        .points.map(({ original }) => original.join(""))
        .join(),
    ).toBe("00,11,20,22,31,33"),
  opaque({ statements, accesses, verdicts }) {
    expect(statements).toHaveLength(1);
    expect(accesses.map(({ kind }) => kind)).toContain("may_write");
    expect(verdicts).toBe("parallel parallel");
  },
  histogram({ loops, accesses }) {
    expect(loops[0]).toMatchObject({ scop: 0, parallel: false });
    expect(accesses).toContainEqual(expect.objectContaining({ array: "bins", kind: "may_write" }));
  },
  "error-path": ({ checks }) => expect(checks).toMatch(/\bn\b.*capacity|capacity.*\bn\b/),
  overlap(facts) {
    expect(facts.checks).toContain("overlap");
    expect(facts.emit("c")).toContain("else");
    does(facts, "vectorize");
  },
  "flat-arrays": ({ relations }) => expect(relations).toMatch(/A\[i, j\].*B\[j, i\]/s),
  descriptor({ parameters, verdicts }) {
    expect(parameters.join()).toMatch(/rows.*columns|columns.*rows/);
    expect(verdicts).toBe("parallel parallel");
  },
  unsigned: ({ checks }) => expect(checks).toContain("last"),
  reduction(facts) {
    expect(facts.verdicts).toBe("reduction");
    expect(facts.transformations).not.toContain("vectorize");
    expect(compiler.fixes(facts.input).map(({ fp }) => fp)).toContain("fast");
    does(facts.with({ fp: "fast" }), "vectorize");
  },
  granularity(facts) {
    const inLoop = ({ statements }: Pick<Facts, "statements">) =>
      statements.filter(({ iterators }) => iterators.length > 0);
    expect(inLoop(facts)).toHaveLength(2);
    expect(inLoop(facts)[1]?.text).toBe("Q[j] = R[j]");
    expect(inLoop(facts.with({ granularity: "bb" }))).toHaveLength(1);
  },
  simplify({ pass }) {
    const { before, after } = pass("Simplify");
    expect([before, after].map((model) => model.match(/MustWrite/g)?.length)).toEqual([2, 1]);
  },
  forwarding(facts) {
    expect(facts.pass("ForwardOpTree").after).toMatch(/\[i, j\] -> x\[i\]/);
    does(facts, "interchange");
  },
  delicm(facts) {
    expect(facts.pass("DeLICM").after).toMatch(/\[i, j, k\] -> C\[i, j\]/);
    does(facts, "tile");
  },
  "dead-code": ({ pass }) => expect(pass("DeadCodeElim").after).toMatch(/i <= 1|i < 2/),
  expansion({ pass, verdicts }) {
    pass("MaximalStaticExpansion");
    expect(verdicts).toMatch(/^parallel/);
  },
  "by-reference": ({ verdicts }) => expect(verdicts).toBe("reduction"),
  unprofitable: ({ verdicts, transformations }) =>
    expect([verdicts, transformations]).toEqual(["sequential", []]),
  interchange(facts) {
    does(facts, "interchange", "vectorize");
    expect(facts.newLoops.at(-1)?.expressions[0]).toMatch(/-> j$/);
  },
  fusion: (facts) => does(facts, "fuse"),
  distribution: (facts) => does(facts, "distribute", "vectorize"),
  seidel(facts) {
    expect(facts.dependences.map(({ distances }) => distances[1]?.distance)).toContain(-1);
    does(facts, "skew", "tile");
  },
  jacobi: (facts) => does(facts, "shift", "skew", "tile"),
  contraction: (facts) => does(facts, "tile", "vectorize"),
  threads: ({ emit }) =>
    expect(emit("x86-64")).toMatch(/GOMP_parallel.*vdivps|vdivps.*GOMP_parallel/s),
  witness(facts) {
    const [step] = compiler.transform(facts.input).steps;
    expect(step).toMatchObject({ status: "illegal", witness: { kind: "raw" } });
    expect(facts.with({ script: `${step?.remedies[0]}\n${step?.text}` }).diagnostics).toEqual([]);
    const forced = facts.with({ script: `force ${step?.text}`, allow_forced: true });
    expect(compiler.check(forced.input).functions[0]?.outcome).toBe("different");
  },
  wavefront({ verdicts, newLoops }) {
    expect(verdicts).toBe("sequential sequential");
    expect(newLoops.map(({ parallel }) => parallel)).toEqual([false, true]);
  },
  pragmas: ({ scheduling }) =>
    expect(scheduling).toMatchObject({ origin: "pragmas", map: expect.stringContaining("16") }),
  race(facts) {
    expect(facts.diagnostics[0]?.message).toContain("race");
    expect(facts.with({ threads: true }).emit("x86-64")).not.toContain("GOMP");
  },
  jscop(facts) {
    const jscop = facts.emit("jscop").replace(/("schedule".*-> )\[(\w+), (\w+)\]/, "$1[$3, $2]");
    expect(facts.with({ jscop }).newLoops.at(-1)?.expressions[0]).toMatch(/-> i$/);
  },
};

test.each(EXAMPLES)("$name shows what its note says", (example) => {
  const { files, options } = exampleWorkspace(example);
  expect(example.note.match(/\.( |$)/g), "sentences").toHaveLength(2);
  CLAIMS[example.name as ExampleName](factsOf({ files, options }));
  const changed = compiler
    .check({ files, options })
    .functions.filter(({ outcome }) => outcome === "different");
  expect(changed).toEqual([]);
});

test("the gallery opens an example with its note", async () => {
  const playground = await openPlayground();
  await playground.press("Examples", /^Fusion/);
  await expectText(playground.source).toContain("void pipeline");
  await expectText(playground.region("About this example")).toContain("pass over the data once");
  await expect.poll(() => playground.page.url()).toMatch(/#example=fusion$/);
});
