/** scoplab for browsers and Node. Each function works on the calling thread. */

import type {
  Analysis,
  Comparison,
  Diagnostic,
  Equivalence,
  EquivalenceRequest,
  Execution,
  Input,
  Options,
  Rewriting,
  TextFile,
  TextTarget,
  TimedRun,
} from "../wasm/reports.js";
import { compiler } from "./load.ts";

export type * from "../wasm/reports.js";

/** C text, which is given the name `input.c`, or several files, headers included. */
export type Source = string | TextFile[];

export interface EmitOptions extends Partial<Options> {
  /** `x86-64` by default. */
  target?: TextTarget;
}

export interface RunOptions extends Partial<Options> {
  /** Stop the program after this many steps; a billion by default. */
  max_steps?: number;
}

export interface CheckOptions extends RunOptions {
  /** Values for the functions' parameters, by name; the others are chosen. */
  parameters?: Record<string, number>;
}

/** A fault in the input, where the result has no place for one. */
export class InputError extends Error {
  override readonly name = "InputError";
  readonly diagnostics: Diagnostic[];

  constructor(diagnostics: Diagnostic[]) {
    const errors = diagnostics.filter(isError);
    super(
      errors
        .map(({ range: at, message }) => `${at.file}:${at.line}:${at.column}: ${message}`)
        .join("\n"),
    );
    this.diagnostics = diagnostics;
  }
}

/** The report of `scoplab analyze --json`. Faults in the source are among its `diagnostics`. */
export async function analyze(source: Source, options: Partial<Options> = {}): Promise<Analysis> {
  return (await compiler()).analyze(inputOf(source, options));
}

/** What `scoplab emit` prints. Throws an {@link InputError} for a fault in the source. */
export async function emit(source: Source, options: EmitOptions = {}): Promise<string> {
  const { target = "x86-64", ...others } = options;
  const { diagnostics, lines } = (await compiler()).emit(inputOf(source, others), target);
  if (diagnostics.some(isError)) throw new InputError(diagnostics);
  return lines.map(({ text }) => `${text}\n`).join("");
}

/**
 * What `scoplab rewrite` makes of the first file, and of each of its loops. Throws an
 * {@link InputError} for a fault in the source.
 */
export async function rewrite(
  source: Source,
  options: Partial<Options> = {},
): Promise<Rewriting & { text: string }> {
  const { text, ...rest } = (await compiler()).rewrite(inputOf(source, options));
  if (text === null) throw new InputError(rest.diagnostics);
  return { text, ...rest };
}

/** Interprets `main` of the optimized program. */
export async function run(source: Source, options: RunOptions = {}): Promise<Execution> {
  const { max_steps, ...others } = options;
  return (await compiler()).run(inputOf(source, others), max_steps);
}

/** Runs and times `main` of a module that `scoplab emit --target wasm` wrote. */
export async function execute(module: Uint8Array): Promise<TimedRun> {
  return (await compiler()).execute(module);
}

/** The report of `scoplab check --json`. The compiled code is wasm; the assembly is not run. */
export async function check(source: Source, options: CheckOptions = {}): Promise<Comparison> {
  const { parameters, max_steps, ...others } = options;
  return (await compiler()).check(inputOf(source, others), parameters, max_steps);
}

/** The report of `scoplab equiv --json`. The first version is the reference. */
export async function equiv(
  first: Source,
  second: Source,
  options: Partial<Options & EquivalenceRequest> = {},
): Promise<Equivalence> {
  const { function: name = null, second_function = null, proof_steps = null, ...others } = options;
  const request = { function: name, second_function, proof_steps };
  return (await compiler()).equiv(inputOf(first, others), inputOf(second, others), request);
}

/** What `scoplab calc` prints. Throws an {@link InputError} for a fault in the statements. */
export async function calc(statements: string): Promise<string> {
  if (typeof statements !== "string") throw new TypeError("the statements must be a string");
  const { diagnostics, answers } = (await compiler()).calc(statements, null, 0);
  if (diagnostics.some(isError)) throw new InputError(diagnostics);
  return answers.map(({ text }) => `${text.trimEnd()}\n`).join("");
}

function inputOf(source: Source, options: Partial<Options>): Input {
  const files = typeof source === "string" ? [{ name: "input.c", text: source }] : source;
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return { files, options: Object.fromEntries(given) };
}

function isError({ severity }: Diagnostic): boolean {
  return severity === "error";
}
