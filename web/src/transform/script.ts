/** Edits of a script, at the places where the compiler found its steps. */

import { batch } from "@preact/signals";
import type { Input, Range, StepResult, Transformation } from "../generated/reports.ts";
import type { Session } from "../state/session.ts";

/** Without a script, the optimizer chooses the schedule again. */
export function setScript(session: Session, script: string): void {
  batch(() => {
    session.setOptions({ script: script === "" ? null : script });
    session.setView({ step: null });
  });
}

export function withScript(input: Input, script: string | undefined): Input {
  return { ...input, options: { ...input.options, script } };
}

interface Change {
  from: number;
  to?: number;
  insert?: string;
}

const FORCE = "force ";

const asLines = (text: string) => (text === "" || text.endsWith("\n") ? text : `${text}\n`);

/** A script with the report on it. Each edit concerns the report's SCoP, and gives the new text. */
export class ParsedScript {
  readonly #text: string;
  readonly #report: Transformation;

  constructor(text: string, report: Transformation) {
    this.#text = asLines(text);
    this.#report = report;
  }

  /** Without a step to follow, it becomes the first for the SCoP. */
  insertAfter(last: StepResult | undefined, step: string): string {
    const heading = this.#sections.length === 0 ? (this.#report.heading ?? "") : "";
    return this.#edited({ from: this.#after(last), insert: asLines(heading) + asLines(step) });
  }

  /** Puts a remedy before a step, which then needs no force. */
  repair(step: StepResult, remedy: string): string {
    const from = this.#linesOf(step.range).from;
    return this.#edited({ from, insert: asLines(remedy) }, this.#unforced(step));
  }

  cutAfter(last: StepResult | undefined): string {
    return this.#edited({ from: this.#after(last), to: this.#text.length });
  }

  remove({ range }: StepResult): string {
    return this.#edited(this.#linesOf(range));
  }

  force({ range }: StepResult): string {
    return this.#edited({ from: range.from, insert: FORCE });
  }

  stopForcing(step: StepResult): string {
    return this.#edited(this.#unforced(step));
  }

  /** `section` has its own `scop` line. It takes the place of all steps for the SCoP. */
  replaceSteps(section: string): string {
    const old = this.#sections.map(({ range }) => this.#linesOf(range));
    const [first = { from: this.#text.length }, ...others] = old;
    // A remark in the place of steps is no part of a section, so an earlier one is still there.
    const insert = section.replace(/^#.*\n/m, (remark) =>
      this.#text.includes(remark) ? "" : remark,
    );
    return this.#applied([{ ...first, insert }, ...others]);
  }

  get #sections() {
    return this.#report.sections.filter(({ scop }) => scop === this.#report.scop);
  }

  #linesOf({ from, to }: Range) {
    return { from: this.#text.lastIndexOf("\n", from) + 1, to: this.#text.indexOf("\n", to) + 1 };
  }

  /** It replaces the whole step, so that no other change can mark it again. */
  #unforced({ range: { from, to }, force }: StepResult): Change {
    return { from, to, insert: this.#text.slice(force?.to ?? from, to) };
  }

  #after(last: StepResult | undefined): number {
    const [[first], [section]] = [this.#report.steps, this.#sections];
    if (last) return this.#linesOf(last.range).to;
    if (first) return this.#linesOf(first.range).from;
    return section ? this.#linesOf(section.range).to : this.#text.length;
  }

  /**
   * Writes down what the script leaves unsaid and a change could alter: the SCoP that its first
   * step picks, and the steps that a link's `allow_illegal` forces.
   */
  #edited(...changes: Change[]): string {
    const { heading, steps } = this.#report;
    const unnamed = this.#sections.filter(({ has_heading }) => heading && !has_heading);
    const unmarked = steps.filter(({ status, force }) => status === "forced" && !force);
    return this.#applied([
      ...unnamed.map(({ range }) => ({ from: this.#linesOf(range).from, insert: `${heading}\n` })),
      ...changes,
      ...unmarked.map(({ range }) => ({ from: range.from, insert: FORCE })),
    ]);
  }

  /** A change inside the text that an earlier one replaces is dropped. */
  #applied(changes: Change[]): string {
    let [result, position] = ["", 0];
    for (const { from, to = from, insert = "" } of changes.toSorted((a, b) => a.from - b.from)) {
      if (from < position) continue;
      result += this.#text.slice(position, from) + insert;
      position = to;
    }
    return result + this.#text.slice(position);
  }
}

/** Applies an edit. It is `undefined` while the report is about an earlier text. */
export type Edit = ((change: (script: ParsedScript) => string) => void) | undefined;
