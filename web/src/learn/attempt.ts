/** A visitor's answer to a task, and the ways to find out from the compiler what it does. */

import type { Answer, Method, Question } from "../compiler/api.ts";
import type { Analysis, Input, IterationSpace, Scop } from "../generated/reports.ts";
import { JSCOP_FILE, SCRIPT_FILE } from "../state/session.ts";

export type Ask = <M extends Method>(method: M, question: Question<M>) => Promise<Answer<M>>;

/** A hint, or `null` if the attempt has the property. */
export type Check = (
  attempt: Attempt,
  second: string | null,
) => Promise<string | null> | string | null;

/** Statements of the calculator, by the answer that they must give. */
export interface Claims {
  hold: string[];
  fail: string[];
}

const DEEPEST_BLOCK = 6;
const LONGEST_TIME = 12;
/** A prime, so that no tile size divides it. */
const SIZE = 149;
const MOST_STEPS = 1e8;

export class Attempt {
  readonly input: Input;
  readonly analysis: Analysis;
  /** The deepest one. */
  readonly scop: Scop | undefined;
  readonly #ask: Ask;

  constructor(input: Input, analysis: Analysis, ask: Ask) {
    this.input = input;
    this.analysis = analysis;
    this.#ask = ask;
    const depth = ({ function: name, max_depth }: Scop) => (name === "main" ? 0 : max_depth);
    [this.scop] = analysis.scops.toSorted((a, b) => depth(b) - depth(a));
  }

  /** What keeps the program from being an answer to any task. */
  get fault(): string | null {
    const { diagnostics } = this.analysis;
    const own = diagnostics.find(({ range }) => [SCRIPT_FILE, JSCOP_FILE].includes(range.file));
    if (own) {
      const view = own.range.file === SCRIPT_FILE ? "Transform" : "JSCoP";
      const what = own.severity === "error" ? "is refused" : "has a warning, so it does not count";
      return `The new order ${what}. The ${view} view says why.`;
    }
    const error = diagnostics.find(({ severity }) => severity === "error");
    return error ? `Line ${error.range.line} has an error: ${error.message}.` : null;
  }

  /** Whether a step of the script leaves the work to the optimizer. */
  async usesAuto(): Promise<boolean> {
    if (!this.input.options.script) return false;
    const { steps } = await this.#ask("transform", [this.input, this.#position]);
    return steps.some(({ text }) => /^auto\b/.test(text));
  }

  /** How a second version compares with a reference, and how many loops it has. */
  async compare(reference: string, second: string) {
    const version = (text: string) => ({ files: [{ name: "lesson.c", text }], options: {} });
    const { outcome } = await this.#ask("equiv", [version(reference), version(second), {}]);
    const { loops } = await this.#ask("verdicts", [version(second)]);
    return { outcome, loops: loops.length };
  }

  /** The instances as written. */
  space(): Promise<IterationSpace> {
    return this.#ask("space", [this.#asWritten, { scop: this.#position }]);
  }

  /**
   * Whether the claims are true of the blocks at some depth of the visitor's own order: the source's
   * or that of a script, but never the optimizer's. `Together` pairs the instances in one iteration
   * of the loops down to that depth, and `Elements` pairs what those write.
   */
  async hasBlocks({ hold, fail }: Claims): Promise<boolean> {
    const isOwn = ["script", "pragmas", "jscop"].includes(this.scop?.scheduling?.origin ?? "");
    const input = isOwn ? this.input : this.#asWritten;
    const expected = [...hold.map(() => "True"), ...fail.map(() => "False")];
    for (let depth = 1; depth <= DEEPEST_BLOCK; depth++) {
      const statements = [
        `Block := NewSchedule . ${prefix(depth)}`,
        "Together := Block . (Block^-1)",
        "Elements := (Writes^-1) . Together . Writes",
        ...hold,
        ...fail,
      ];
      const text = `${statements.join(";\n")};`;
      const { answers } = await this.#ask("calc", [text, input, this.#position]);
      if (`${answers.map(({ text }) => text.trim())}` === `${expected}`) return true;
    }
    return false;
  }

  /**
   * Interprets the visitor's function beside a reference of the same name. Their arguments are made
   * of the size `n` and the arrays `A`, `B` and `C` of doubles.
   */
  async difference(reference: string, values: string): Promise<string | null> {
    const [signature = "", name = ""] = /^void (\w+)\(.*\)/m.exec(reference) ?? [];
    const { files, options } = this.#asWritten;
    const driven = files.map((file, index) =>
      index > 0 ? file : { ...file, text: driver(reference, signature, name, values) + file.text },
    );
    const { exit_status } = await this.#ask("run", [{ files: driven, options }, MOST_STEPS]);
    if (exit_status === 0) return null;
    return exit_status === null
      ? `The check cannot run this. Keep \`${signature}\` as it is, and stay inside the arrays.`
      : "The function no longer computes what it should. Check its bounds and its subscripts.";
  }

  get #position(): number {
    return this.scop ? this.analysis.scops.indexOf(this.scop) : 0;
  }

  get #asWritten(): Input {
    const { files, options } = this.input;
    return { files, options: { ...options, optimize: false, script: null, jscop: null } };
  }
}

/** The map from a time of any length to its first dimensions. */
function prefix(depth: number): string {
  const time = (length: number) => `[${Array.from({ length }, (_, index) => `t${index}`)}]`;
  const lengths = Array.from({ length: LONGEST_TIME - depth + 1 }, (_, index) => depth + index);
  return `{ ${lengths.map((length) => `${time(length)} -> ${time(depth)}`).join("; ")} }`;
}

/** It goes before the visitor's text, whose macros then cannot reach it. */
function driver(reference: string, signature: string, name: string, values: string): string {
  return `static ${signature};
#define ${name} lesson_reference
${reference}
#undef ${name}
static double lesson_data[2][3][${SIZE * SIZE}];
int main(void) {
  int n = ${SIZE};
  for (int side = 0; side < 2; side++) {
    for (int array = 0; array < 3; array++)
      for (int k = 0; k < n * n; k++) lesson_data[side][array][k] = k * (k + array) % 1009 + array;
    void *A = lesson_data[side][0], *B = lesson_data[side][1], *C = lesson_data[side][2];
    if (side) ${name}(${values}); else lesson_reference(${values});
  }
  for (int array = 0; array < 3; array++)
    for (int k = 0; k < n * n; k++)
      if (lesson_data[0][array][k] != lesson_data[1][array][k]) return 1;
  return 0;
}
#define main lesson_main
`;
}
