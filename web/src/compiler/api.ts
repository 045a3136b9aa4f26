import type {
  Analysis,
  Calculation,
  Comparison,
  Cost,
  CostRequest,
  Driver,
  Equivalence,
  EquivalenceRequest,
  Execution,
  Fix,
  GpuLanguage,
  GpuMapping,
  GpuPicture,
  Input,
  IterationSpace,
  Listing,
  PassHistory,
  Region,
  Rewriting,
  SpaceRequest,
  StepOffer,
  TextTarget,
  Transformation,
  Workload,
  WorkloadRequest,
} from "../generated/reports.ts";

/** What the page asks of the wasm module. Faults in the input are part of an answer, never thrown. */
export interface Compiler {
  /** SCoPs and verdicts, without scheduling. */
  verdicts(input: Input): Analysis;
  analyze(input: Input): Analysis;
  fixes(input: Input): Fix[];
  emit(input: Input, target: TextTarget): Listing;
  /** Of the first file. */
  rewrite(input: Input): Rewriting;
  driver(input: Input, request: WorkloadRequest): Driver;
  run(input: Input, steps: number): Execution;
  workload(input: Input, request: WorkloadRequest): Workload;
  cache_workload(input: Input, request: WorkloadRequest): Workload;
  cost(input: Input, request: Partial<CostRequest>): Cost;
  check(input: Input): Comparison;
  equiv(first: Input, second: Input, request: Partial<EquivalenceRequest>): Equivalence;
  passes(input: Input): PassHistory[];
  regions(input: Input): Region[];
  space(input: Input, request: SpaceRequest): IterationSpace;
  calc(text: string, input: Input | null, scop: number): Calculation;
  plot(text: string, request: SpaceRequest): IterationSpace;
  transform(input: Input, scop?: number | null): Transformation;
  offers(input: Input, loop: string, scop?: number): StepOffer[];
  gpu_mapping(input: Input, force: boolean): GpuMapping;
  gpu_picture(input: Input, force: boolean, kernel: number): GpuPicture;
  gpu_emit(input: Input, language: GpuLanguage, force: boolean): Listing;
  optimizer_script(input: Input, scop: number): string;
}

export type Method = keyof Compiler;
export type Question<M extends Method> = Parameters<Compiler[M]>;
export type Answer<M extends Method> = ReturnType<Compiler[M]>;

export interface Request {
  method: Method;
  question: unknown[];
}
