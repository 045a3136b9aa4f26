// Generated from crates/pipeline by `UPDATE_TYPESCRIPT=1 cargo test -p scoplab-pipeline --lib`.

export type Access = { kind: AccessKind, array: string, relation: string, scalar: boolean,
/**
 * The operator, such as `+` or `min`, if the access is part of a loop's reduction.
 */
reduction: string | null, range: Range, };

export type AccessKind = "read" | "must_write" | "may_write";

export type Analysis = { version: number, diagnostics: Array<Diagnostic>,
/**
 * The declarations that were inferred for a bare snippet.
 */
inferences: Array<Inference>,
/**
 * Whether there is a `main` to run.
 */
has_main: boolean, scops: Array<Scop>,
/**
 * Every loop of the source, in order.
 */
loops: Array<LoopVerdict>,
/**
 * Each construct that keeps a loop out of a SCoP, once.
 */
rejections: Array<Rejection>, timings_ms: Record<string, number>, };

/**
 * What one statement of the calculator printed.
 */
export type Answer = { range: Range, text: string,
/**
 * Whether `text` is a set or a map, which `plot` can draw.
 */
plottable: boolean, };

export type Argument = { name: string, value: string, };

export type ArrayCost = { name: string,
/**
 * In bytes.
 */
footprint: Figure, };

export type ArrayTraffic = { name: string, reads: number, writes: number,
/**
 * For each level.
 */
misses: Array<number>,
/**
 * For equal stretches of the run, the accesses to each of some equal parts of the array.
 */
order: Array<Array<number>>, };

/**
 * A dependence between two positions in `points`.
 */
export type Arrow = { source: number, target: number, kind: DependenceKind,
/**
 * Whether the new order runs the target first, or at the same time as the source.
 */
violated: boolean,
/**
 * As in a `Dependence`.
 */
private: boolean,
/**
 * Set where passes or steps removed or added it.
 */
only: Side | null, };

export type AssemblySyntax = "att" | "intel";

export type Assumption = {
/**
 * Such as "no overlap" or "in bounds".
 */
kind: string,
/**
 * As C.
 */
condition: string,
/**
 * The same for people: in words, or as a formula between backticks.
 */
claim: string,
/**
 * The source that caused it.
 */
range: Range, };

export type BandLoop = {
/**
 * The name by which a script refers to it.
 */
name: string,
/**
 * Its value for each statement: `S0[i, j] -> i + j`.
 */
expressions: Array<string>,
/**
 * Whether it is known to carry no dependence.
 */
parallel: boolean,
/**
 * Such as "4 lanes", "threads" and "unrolled by 4".
 */
marks: Array<string>, };

export type Bottleneck = "memory" | "cache" | "port" | "front_end" | "chain" | "latency" | "unknown";

export type CacheLevel = { bytes: number, ways: number, };

export type CacheSimulation = { workload: Workload,
/**
 * Both are `null` after an error.
 */
original: CacheTraffic | null, optimized: CacheTraffic | null, };

export type CacheTraffic = { arrays: Array<ArrayTraffic>,
/**
 * Entry 0 counts the accesses to the line that was touched last, and entry `k` those with
 * from 2^(k-1) to below 2^k other lines touched since their line was.
 */
reuses: Array<number>,
/**
 * The accesses to a line that was never touched before.
 */
first_uses: number,
/**
 * `false` where only the start of the run was simulated.
 */
complete: boolean, };

export type Caches = { line_bytes: number,
/**
 * From the smallest.
 */
levels: Array<CacheLevel>, };

export type Calculation = {
/**
 * The variables that were defined beforehand from a SCoP.
 */
predefined: Array<string>, answers: Array<Answer>,
/**
 * They name the file `<calc>`.
 */
diagnostics: Array<Diagnostic>, };

export type Candidate = { name: string, script: string,
/**
 * Of the SCoP alone; `null` if that ran out of budget.
 */
predicted_ms: number | null, };

export type Cell = {
/**
 * A position in `arrays`.
 */
array: number, subscripts: Array<number>, write: boolean, };

export type Certainty = "exact" | "at_most" | "estimate" | "out_of_budget" | "unbounded";

/**
 * The original and the optimized program, run on generated inputs.
 */
export type Comparison = { version: number, diagnostics: Array<Diagnostic>, functions: Array<FunctionComparison>, };

export type ComparisonOutcome = "identical" | "different" | "skipped";

/**
 * One input, on each engine.
 */
export type ComparisonRun = { parameters: Array<Argument>,
/**
 * Whether arrays held negative numbers too.
 */
mixed_signs: boolean, engines: Array<EngineResult>, };

export type CoreName = "zen3" | "skylake" | "icelake";

export type Cost = {
/**
 * With an error among them, there are no SCoPs and no loops.
 */
diagnostics: Array<Diagnostic>, machine: CostMachine, scops: Array<ScopCost>,
/**
 * Those of the assembly that `emit` prints, the likeliest to be hot first.
 */
inner_loops: Array<LoopCycles>,
/**
 * The same for the program as written, if the optimizer changed it.
 */
original_inner_loops: Array<LoopCycles>, simulations: Array<SimulatedMisses>, };

export type CostMachine = { core: CoreName, name: string, gigahertz: number, line_bytes: number,
/**
 * The caches, and then memory.
 */
levels: Array<MemoryLevel>, };

export type CostRequest = {
/**
 * Only this SCoP, and the loops of its function.
 */
scop: number | null,
/**
 * Values for the SCoPs' parameters; the others are chosen, and unknown names are passed over.
 */
sizes: { [key in string]?: number },
/**
 * By default Skylake or Ice Lake for their levels of AVX-512, and Zen 3 otherwise.
 */
core: CoreName | null,
/**
 * Of each cache, from the smallest. Without any, those of the core.
 */
cache_bytes: Array<number>,
/**
 * In place of the core's typical figures.
 */
measured: MeasuredMachine | null,
/**
 * Also count the misses in the cache simulator.
 */
simulate: boolean, };

export type Count = { name: string, count: number, };

/**
 * An input on which the interpreter has seen the versions differ.
 */
export type Counterexample = { parameters: Array<Argument>, arrays: Array<InputArray>,
/**
 * The first thing that differs; `null` if the second version stops at a fault.
 */
element: string | null,
/**
 * Its value in each version.
 */
values: Array<string>,
/**
 * The sizes for which the versions are proved to agree all the same.
 */
agreement: string | null, };

/**
 * The x86-64 instruction set to tune for and to emit.
 */
export type Cpu = "sse2" | "avx2" | "avx512" | "avx512icl" | "zen4";

export type CycleBound = { name: string, cycles: number, };

export type Decision = {
/**
 * Such as "skew j by i".
 */
action: string, reason: string, statements: Array<string>,
/**
 * The source that it concerns.
 */
ranges: Array<Range>, };

export type Definition = { name: string,
/**
 * Completes "the name is …".
 */
meaning: string, };

export type Dependence = { kind: DependenceKind,
/**
 * As `relation`s and the SCoP's `arrays` name it.
 */
array: string,
/**
 * The same as the source spells it, such as `p[].x`.
 */
variable: string,
/**
 * The statement that runs first.
 */
source: string, target: string,
/**
 * The access that comes first, as C.
 */
source_text: string, target_text: string, source_range: Range, target_range: Range, relation: string,
/**
 * One entry for each loop around both statements, outermost first.
 */
distances: Array<Distance>,
/**
 * Such as `(1, -1)`. An entry that varies is `+`, `0+`, `-`, `0-` or `*`.
 */
distance_vector: string,
/**
 * Such as `(<, >)`.
 */
direction_vector: string,
/**
 * The loop that carries it, from 1 for the outermost; `null` if it is loop-independent.
 */
level: number | null,
/**
 * The same in words.
 */
carrier: string,
/**
 * It is gone once each iteration of that loop has its own copy, and the loop's verdict assumes so.
 */
private: boolean, };

/**
 * Whether a read depends on the last write of its element only, or on every earlier one.
 */
export type DependenceAnalysis = "value" | "memory";

export type DependenceKind = "raw" | "war" | "waw" | "reduction";

export type Diagnostic = { severity: Severity, message: string, range: Range, related: Array<Label>, help: string | null, };

export type Distance = { iterator: string,
/**
 * In iterations, whatever the step and its sign; `null` where it varies.
 */
distance: number | null,
/**
 * One of `<`, `=`, `>`, `<=`, `>=` and `*`; `<` is a positive distance.
 */
direction: string, };

/**
 * A C file that times a call of the x86-64 assembly.
 */
export type Driver = { workload: Workload,
/**
 * `null` after an error, and for `main`, which needs none.
 */
text: string | null, };

/**
 * Replaces a range with a text.
 */
export type Edit = { range: Range, text: string, };

export type Engine = "interpreter" | "wasm" | "x86-64";

/**
 * The optimized program on one engine, against the original.
 */
export type EngineResult = { engine: Engine, outcome: ComparisonOutcome, message: string, };

export type Equivalence = {
/**
 * The worst of the functions'; `null` if a version has errors.
 */
outcome: EquivalenceOutcome | null, functions: Array<FunctionEquivalence>,
/**
 * About the first version.
 */
diagnostics: Array<Diagnostic>, second_diagnostics: Array<Diagnostic>, };

export type EquivalenceOutcome = "equivalent" | "unknown" | "different";

export type EquivalenceRequest = {
/**
 * Compare only this function of the first version.
 */
function: string | null,
/**
 * Its name in the second version, if that is another.
 */
second_function: string | null,
/**
 * The steps of the integer sets that a proof may take.
 */
proof_steps: number | null, };

/**
 * A legal way to run some statements, with the cost model's price.
 */
export type Estimate = { statements: Array<string>,
/**
 * Such as "tile i by 32; vectorize j".
 */
candidate: string,
/**
 * For an instance, at typical sizes.
 */
cycles: number, chosen: boolean, };

export type Execution = { stdout: string, stderr: string,
/**
 * `null` where the program did not compile or was stopped.
 */
exit_status: number | null,
/**
 * Faults in the source, or the undefined behaviour or limit that stopped the run.
 */
diagnostics: Array<Diagnostic>, };

/**
 * A pass, or a feature of detection or tuning, that can be switched off.
 */
export type Feature = "inline" | "invariant-loads" | "delinearize" | "opaque-statements" | "approximate-subscripts" | "error-paths" | "by-reference" | "reductions" | "simplify" | "forward-optree" | "delicm" | "dead-code" | "untile" | "rebase-windows" | "expand" | "join-coordinates" | "split-borders" | "split-sums" | "assume-offsets" | "prune" | "versions" | "tile" | "vectorize";

/**
 * A number, with how far it can be trusted.
 */
export type Figure = { certainty: Certainty,
/**
 * Rounded if it has more than 53 bits.
 */
value: number | null,
/**
 * With all digits if it is a count, its unit, and `≤` or `≈` unless it is exact.
 */
text: string,
/**
 * `null` where it is a mere number, or runs out of budget. Of an estimate, the leading terms.
 */
formula: string | null,
/**
 * Where the formula holds.
 */
condition: string | null, };

/**
 * A change that helps: the changed source has been analyzed to show it.
 */
export type Fix = {
/**
 * What to do: "Declare `A` restrict".
 */
title: string,
/**
 * What it gains: "the loop on line 3 becomes parallel".
 */
effect: string,
/**
 * The loop or construct beside which to offer it.
 */
range: Range, edits: Array<Edit>,
/**
 * The value to give the option `fp`, if the fix changes it.
 */
fp: FloatingPoint | null, };

/**
 * `strict` is bit-identical, `contract` allows FMA, and `fast` also reorders reductions.
 */
export type FloatingPoint = "strict" | "contract" | "fast";

export type FunctionComparison = { function: string,
/**
 * The numbers of the first run that differs, or else of the longest.
 */
parameters: Array<Argument>, outcome: ComparisonOutcome,
/**
 * What that run compared, or the first thing that differs.
 */
message: string, runs: Array<ComparisonRun>,
/**
 * The tiles, vectors and remainders of its generated loops that no run got to.
 */
unreached: Array<Label>, };

export type FunctionEquivalence = { function: string, second_function: string, outcome: EquivalenceOutcome,
/**
 * The sizes and aliasing for which the proof holds, what differs, or what stopped the proof.
 */
message: string,
/**
 * What else the proof takes for granted.
 */
assumptions: Array<string>,
/**
 * Whether the proof regrouped floating-point operations, as `--fp fast` allows.
 */
reordered: boolean,
/**
 * The statements that wrote the element that differs, or at which the proof stopped.
 */
places: Array<VersionPlace>, counterexample: Counterexample | null,
/**
 * What was run in place of a proof.
 */
tested: string | null, };

export type GpuAccess = { text: string, range: Range, is_write: boolean, memory: "global" | "shared" | "register" | "argument",
/**
 * The elements of global memory that neighbouring threads touch.
 */
pattern: "coalesced" | "broadcast" | "strided" | "irregular", };

export type GpuAxis = {
/**
 * Of the loop.
 */
name: string,
/**
 * Of a workgroup. Iteration `v` goes to thread `v mod threads`.
 */
threads: number,
/**
 * The iterations of one thread in a tile.
 */
points: number,
/**
 * The most workgroups, which take the tiles in turn.
 */
workgroups: number,
/**
 * Its threads combine partial results.
 */
reduces: boolean, };

/**
 * The host calls `NAME_launch` with the workgroups along each axis, the buffers, and the scalars.
 */
export type GpuEntry = { name: string, axes: number,
/**
 * For each buffer, whether the kernel writes to it.
 */
writes: Array<boolean>, };

export type GpuKernel = { name: string, range: Range,
/**
 * The loops of the host around its launch, outermost first.
 */
host_loops: Array<string>,
/**
 * x first.
 */
axes: Array<GpuAxis>, shared_bytes: number, accesses: Array<GpuAccess>, };

export type GpuLanguage = "cuda" | "wgsl";

export type GpuMapping = {
/**
 * Faults in the input, and why loops stay on the CPU.
 */
diagnostics: Array<Diagnostic>,
/**
 * Only the cost model keeps some SCoP on the CPU.
 */
can_force: boolean, regions: Array<GpuRegion>,
/**
 * What WGSL cannot express.
 */
obstacles: Array<Diagnostic>,
/**
 * Where that is a `double`: the change of the source to `float`.
 */
to_float: Fix | null, };

/**
 * The iterations of one launch along x and y, at sizes that give a few tiles.
 */
export type GpuPicture = {
/**
 * The parameters, the host's loops and z, each as `n = 80`.
 */
values: Array<string>,
/**
 * `[y, first x, last x]`; they may overlap.
 */
runs: Array<[number, number, number]>, };

/**
 * A SCoP on the GPU.
 */
export type GpuRegion = { function: string, range: Range,
/**
 * What the cost model expects, as a sentence.
 */
verdict: string, transfers: Array<GpuTransfer>, kernels: Array<GpuKernel>, };

/**
 * What a page needs to launch the kernels.
 */
export type GpuShader = { code: string, entries: Array<GpuEntry>, };

export type GpuTransfer = { array: string, upload: boolean, download: boolean,
/**
 * How, where that is more than one copy.
 */
note: string | null, };

/**
 * How straight-line code is cut into statements.
 */
export type Granularity = "bb" | "scalar-indep" | "store";

export type Inference = { name: string,
/**
 * As C: `double A[N]`.
 */
declaration: string,
/**
 * What the name was taken for, and why.
 */
reason: string,
/**
 * Its first use.
 */
range: Range, };

/**
 * Everything that a compilation depends on.
 */
export type Input = {
/**
 * Files whose names end in `.h` are there to be included; the others are compiled and linked.
 */
files: Array<TextFile>, options: Partial<Options>, };

export type InputArray = { name: string, length: number,
/**
 * The first ones.
 */
values: Array<string>, };

export type Instance = { statement: string, iterators: Array<NamedValue>,
/**
 * The access.
 */
range: Range, };

export type IterationSpace = {
/**
 * The values used.
 */
parameters: Array<NamedValue>,
/**
 * Each of those as the source spells it.
 */
parameter_labels: Array<string>, statements: Array<SpaceStatement>, arrays: Array<SpaceArray>,
/**
 * The names of the coordinates in `SpacePoint.original`.
 */
original_axes: Array<string>, transformed_axes: Array<string>,
/**
 * For each axis, what it shows, such as `t + i`. Loops that run one after the other each have
 * a part of it, with a label of its own; that is empty for statements outside such a loop.
 */
original_labels: Array<Array<string>>, transformed_labels: Array<Array<string>>,
/**
 * In the original order of execution, and then those that only the new order has.
 */
points: Array<SpacePoint>, arrows: Array<Arrow>,
/**
 * What differs from the real thing: tiles scaled down, loops cut short.
 */
notes: Array<string>, };

/**
 * A few words about a range.
 */
export type Label = { range: Range, message: string, };

/**
 * Has no lines where the diagnostics hold an error.
 */
export type Listing = { diagnostics: Array<Diagnostic>, lines: Array<ListingLine>,
/**
 * In assembly, the first line of each loop that holds no other, the likeliest to be hot first.
 */
inner_loops: Array<number>, };

export type ListingLine = { text: string,
/**
 * The source that it comes from.
 */
range: Range | null,
/**
 * The number of loops around it in assembly, for folding.
 */
loop_depth: number,
/**
 * What an instruction does, in one line.
 */
explanation: string | null, };

export type LoopCost = { name: string,
/**
 * The number of loops around it.
 */
depth: number,
/**
 * A run of it is one tile.
 */
is_tile: boolean, statements: Array<string>,
/**
 * The bytes that one run of it touches.
 */
working_set: Figure,
/**
 * That run, as the values of the loops around it: `i = 499`.
 */
at: string,
/**
 * The smallest cache that holds its lines.
 */
fits: string | null, };

/**
 * An estimate, for data in the first cache.
 */
export type LoopCycles = { function: string,
/**
 * As in the assembly: `.L7`, and `j, 8 lanes`.
 */
label: string, heading: string,
/**
 * It is a remainder, or runs only when a run-time check fails.
 */
is_minor: boolean, cycles: number, bottleneck: Bottleneck,
/**
 * Completes "It is bound by …".
 */
bound_by: string,
/**
 * Each bound on the cycles, the greatest first.
 */
bounds: Array<CycleBound>,
/**
 * As sentences.
 */
assumptions: Array<string>, instructions: Array<LoopInstruction>, };

export type LoopInstruction = { text: string, range: Range | null,
/**
 * It lies on the dependence chain that bounds the loop.
 */
on_chain: boolean, };

export type LoopNest = { tree: ScheduleNode,
/**
 * Its loops, in the style of C.
 */
code: string,
/**
 * Steps may have changed and added some.
 */
statements: Array<ScheduledStatement>, };

export type LoopRemark = {
/**
 * The loop's header.
 */
range: Range, rewritten: boolean,
/**
 * What its nest got, or why it is left as written.
 */
message: string, };

export type LoopVerdict = { line: number,
/**
 * The loop's header.
 */
range: Range, function: string, scop: number | null,
/**
 * Whether the loop as written carries no dependence; `null` where unknown.
 */
parallel: boolean | null, verdict: Verdict,
/**
 * The verdict as a sentence, with the array and the distance for a sequential loop.
 */
message: string,
/**
 * The two accesses of a carried dependence, or the constructs that got the loop rejected.
 */
causes: Array<Label>,
/**
 * What the optimizer did with it, or why it did nothing; `null` before scheduling.
 */
outcome: string | null, };

export type MeasuredMachine = { gigahertz: number,
/**
 * From three caches and from memory.
 */
gigabytes_per_second: [number, number, number, number], };

export type MemoryLevel = { name: string,
/**
 * `null` for memory.
 */
bytes: number | null, gigabytes_per_second: number, };

export type NamedValue = { name: string, value: number, };

/**
 * All its numbers are estimates.
 */
export type NestCost = { statements: Array<string>, ranges: Array<Range>, operations: number,
/**
 * For each cache, in bytes; none if that ran out of budget.
 */
traffic: Array<number>, milliseconds: number | null, bottleneck: Bottleneck,
/**
 * Names the bottleneck, and the change that would lift it.
 */
sentence: string, };

export type NodeKind = "band" | "sequence" | "mark" | "leaf";

export type Options = {
/**
 * Macros, each `NAME` or `NAME=VALUE`.
 */
defines: Array<string>,
/**
 * `false` is `-O0`: loops stay as written.
 */
optimize: boolean,
/**
 * Transform SCoPs that the cost model would leave alone.
 */
force: boolean, cpu: Cpu, fp: FloatingPoint,
/**
 * Run parallel loops on OpenMP threads.
 */
threads: boolean,
/**
 * One size for every cache tile, in place of the cost model's choice.
 */
tile_size: number | null, granularity: Granularity, dependences: DependenceAnalysis,
/**
 * Passes and features that are switched off.
 */
disable: Array<Feature>,
/**
 * Look only at functions whose names match this regular expression.
 */
only_functions: string | null,
/**
 * Leave out functions whose names match this regular expression.
 */
skip_functions: string | null,
/**
 * Keep only the SCoP that holds this line.
 */
only_line: number | null,
/**
 * The user's transformation steps, one a line.
 */
script: string | null,
/**
 * Sets the other of `script` and `jscop` aside. Without it, the script goes on from the import.
 */
schedule_from: ScheduleSource | null,
/**
 * A JSCoP file to import.
 */
jscop: string | null,
/**
 * Apply every step, and an imported schedule, even where it breaks a dependence, so that
 * results may change.
 */
allow_illegal: boolean,
/**
 * Do so only for the steps that have `force` before them.
 */
allow_forced: boolean, syntax: AssemblySyntax, };

/**
 * The model of one SCoP after each pass.
 */
export type PassHistory = { scop: number,
/**
 * The model as built, as text.
 */
initial: string, passes: Array<PassRun>, };

export type PassRun = { name: string,
/**
 * The model after the pass, as text to compare with the one before.
 */
model: string, counts: Array<Count>, time_ms: number, };

/**
 * A stretch of a file. Lines and columns count characters from 1, and the end is exclusive.
 * Messages about the script and the imported JSCoP name the files `<script>` and `<jscop>`.
 */
export type Range = { file: string, line: number, column: number, end_line: number, end_column: number,
/**
 * The offset of the start in UTF-16 code units, as JavaScript counts.
 */
from: number, to: number, };

/**
 * A single-entry single-exit part of a function. Children run in order, but for a branch's arms.
 */
export type Region = { kind: RegionKind, label: string, range: Range,
/**
 * The SCoP that this is, or lies in.
 */
scop: number | null,
/**
 * The rejections that point at this region itself.
 */
reasons: Array<string>, children: Array<Region>, };

export type RegionKind = "function" | "scop" | "loop" | "branch" | "statements";

export type Rejection = { line: number, range: Range, kind: string, message: string, help: string, };

export type Rewriting = { diagnostics: Array<Diagnostic>,
/**
 * The file with new loops before its improved nests; `null` after an error.
 */
text: string | null,
/**
 * One for each loop, in the order of the file.
 */
remarks: Array<LoopRemark>, };

export type ScheduleCost = { statements: Array<StatementCost>, flops: Figure, arrays: Array<ArrayCost>, loops: Array<LoopCost>,
/**
 * For each cache, the bytes that it takes in.
 */
traffic: Array<Figure>,
/**
 * The same in lines.
 */
misses: Array<Figure>, milliseconds: Figure,
/**
 * The outermost loops.
 */
nests: Array<NestCost>, };

export type ScheduleNode = { kind: NodeKind,
/**
 * For a mark, its text; for a band, its role, such as "tiles", if it has one.
 */
label: string,
/**
 * The statements under this node.
 */
statements: Array<string>,
/**
 * A band's loops, outermost first.
 */
loops: Array<BandLoop>,
/**
 * Whether a band's loops may be interchanged, and so tiled.
 */
permutable: boolean, children: Array<ScheduleNode>, };

export type ScheduleOrigin = "original" | "optimizer" | "script" | "pragmas" | "jscop";

/**
 * The texts in which the user can give a schedule.
 */
export type ScheduleSource = "script" | "jscop";

export type ScheduledStatement = { name: string, range: Range, text: string,
/**
 * Its position among the statements as written, if it is one of them.
 */
written: number | null,
/**
 * How it differs from the statement as written, such as "a part of S0".
 */
remark: string | null, };

export type Scheduling = { origin: ScheduleOrigin,
/**
 * What happened, in a sentence. It tells of an exhausted budget or an internal failure.
 */
summary: string, before: ScheduleNode, after: ScheduleNode,
/**
 * The statements of `after`. Passes may have changed, added and removed some.
 */
statements: Array<ScheduledStatement>,
/**
 * The new order as one map.
 */
map: string, decisions: Array<Decision>,
/**
 * What the optimizer compared: for the whole SCoP, and then for each nest that matters.
 */
estimates: Array<Estimate>, };

export type Scop = { function: string, first_line: number, last_line: number, range: Range, max_depth: number, parameters: Array<string>,
/**
 * What is known about the parameters.
 */
context: string, arrays: Array<ScopArray>,
/**
 * The names in the sets and maps that the source does not have.
 */
glossary: Array<Definition>, statements: Array<Statement>,
/**
 * What the run-time check tests.
 */
assumptions: Array<Assumption>,
/**
 * Empty before scheduling.
 */
dependences: Array<Dependence>,
/**
 * `null` before scheduling.
 */
scheduling: Scheduling | null,
/**
 * What was done, such as `skew`, `tile` and `vectorize`.
 */
transformations: Array<string>, };

export type ScopArray = { name: string, element_type: string,
/**
 * One size a dimension, `*` where unknown; none for a scalar.
 */
sizes: Array<string>, };

export type ScopCost = {
/**
 * Its position in `Analysis.scops`.
 */
scop: number, function: string, range: Range, sizes: Array<WorkloadSize>,
/**
 * What a reader must know of these figures, as sentences.
 */
notes: Array<string>,
/**
 * It has no floating-point arithmetic, so that its operations are those on integers.
 */
counts_integers: boolean,
/**
 * The most operations of its type that the core does, in billions a second.
 */
peak: number, original: ScheduleCost,
/**
 * `null` where it is left as written.
 */
optimized: ScheduleCost | null, };

/**
 * A `scop` line with its steps, or the steps before the first such line.
 */
export type ScriptSection = { scop: number,
/**
 * In `<script>`.
 */
range: Range, has_heading: boolean, };

export type Severity = "error" | "warning" | "note";

export type Side = "original" | "transformed";

/**
 * Of one call of a function, in fully associative caches.
 */
export type SimulatedMisses = { function: string, sizes: Array<WorkloadSize>,
/**
 * For each cache.
 */
original: Array<Figure>, optimized: Array<Figure>, };

export type SpaceArray = {
/**
 * As the source spells it, with `[]` for each subscript that comes before a field.
 */
name: string,
/**
 * The least and the greatest subscript touched, for each dimension.
 */
bounds: Array<[number, number]>, };

export type SpacePoint = {
/**
 * A position in `statements`.
 */
statement: number,
/**
 * Its iterators, padded with zeros to the depth of the deepest statement.
 */
original: Array<number>,
/**
 * Its place under the new schedule, without tile loops; padded likewise.
 */
transformed: Array<number>,
/**
 * For each axis, a position among its labels.
 */
original_parts: Array<number>, transformed_parts: Array<number>,
/**
 * Set on an instance that passes removed or added.
 */
only: Side | null,
/**
 * Its position in the new order of execution.
 */
rank: number,
/**
 * Equal for the points of one tile.
 */
tile: number | null,
/**
 * Equal for points that the new schedule may run at the same time.
 */
wavefront: number | null, cells: Array<Cell>,
/**
 * What it touches under the new order, if that is something else.
 */
new_cells: Array<Cell> | null, };

export type SpaceRequest = { scop?: number, parameters?: { [key in string]?: number },
/**
 * The most points to give; 5,000 by default.
 */
max_points?: number, };

export type SpaceStatement = { name: string, iterators: Array<string>, };

export type Statement = { name: string, line: number, range: Range,
/**
 * Its source, on one line.
 */
text: string, iterators: Array<string>, domain: string,
/**
 * The order as written.
 */
schedule: string, accesses: Array<Access>, };

export type StatementCost = { name: string, range: Range, instances: Figure, flops_per_instance: number, };

export type StepForm = { name: string,
/**
 * Such as `interchange LOOP LOOP`.
 */
usage: string, description: string, };

/**
 * A step that could follow the script.
 */
export type StepOffer = {
/**
 * A line to append to the script.
 */
step: string, legal: boolean,
/**
 * The witness of an illegal step as a sentence.
 */
reason: string | null, };

export type StepResult = { text: string,
/**
 * In `<script>`, with its `force`.
 */
range: Range,
/**
 * The word `force` before it, and the blanks after that.
 */
force: Range | null, status: StepStatus,
/**
 * Whether it is illegal, but gives loops that can be run.
 */
can_be_forced: boolean,
/**
 * Why it was refused; empty where it was applied.
 */
message: string, witness: Witness | null,
/**
 * Steps, each of which makes this one legal when inserted before it.
 */
remedies: Array<string>,
/**
 * The loops after it, unless it was refused.
 */
after: LoopNest | null, };

export type StepStatus = "applied" | "illegal" | "forced" | "invalid";

export type TextFile = { name: string, text: string, };

/**
 * A text that the program can be printed as. `polly` is the model in Polly's layout,
 * `polly-jscop` is JSCoP for Polly to import, and `script` is the optimizer's schedule.
 */
export type TextTarget = "x86-64" | "c" | "jscop" | "polly-jscop" | "script" | "dot" | "polly";

/**
 * One run on the wasm engine.
 */
export type TimedRun = { milliseconds: number, stdout: string, stderr: string,
/**
 * `null` unless `main` returned or `exit` was called.
 */
exit_status: number | null,
/**
 * What stopped it early.
 */
fault: string | null, };

/**
 * The steps of `Options.script` for one SCoP. Those after a refused one are left out.
 */
export type Transformation = {
/**
 * Of the whole script.
 */
diagnostics: Array<Diagnostic>,
/**
 * The parts of the whole script that have found their SCoP.
 */
sections: Array<ScriptSection>,
/**
 * The one asked for; or else the first with a refused step, or the last in the script.
 */
scop: number | null,
/**
 * The `scop` line that picks it, where the program has others.
 */
heading: string | null,
/**
 * Why it cannot be transformed.
 */
obstacle: string | null,
/**
 * The loops before the first step.
 */
initial: LoopNest | null,
/**
 * What has ordered those loops.
 */
initial_origin: ScheduleOrigin | null, steps: Array<StepResult>,
/**
 * The forms of all steps, for completion.
 */
forms: Array<StepForm>, };

/**
 * The schedules of one SCoP that are worth timing.
 */
export type Tuning = {
/**
 * With an error among its diagnostics, there are no candidates.
 */
workload: Workload,
/**
 * The optimizer's own first, and then by their predicted times.
 */
candidates: Array<Candidate>, };

export type Verdict = "parallel" | "reduction" | "sequential" | "unknown" | "rejected";

export type VersionPlace = {
/**
 * Whether it lies in the second version.
 */
second: boolean, range: Range,
/**
 * The start of the source there, on one line.
 */
text: string, };

/**
 * Two statement instances that a transformation would run in the wrong order.
 */
export type Witness = {
/**
 * The smallest sizes that show it.
 */
parameters: Array<NamedValue>, kind: DependenceKind,
/**
 * Such as `A[1][1]`.
 */
cell: string,
/**
 * The instance that has to run first.
 */
source: Instance, target: Instance,
/**
 * All of the above as a sentence.
 */
message: string, };

/**
 * A call of `main`, or of another function on generated inputs.
 */
export type Workload = {
/**
 * With an error among them, nothing can be run.
 */
diagnostics: Array<Diagnostic>,
/**
 * Those that could be called, the likeliest first.
 */
functions: Array<string>, function: string, sizes: Array<WorkloadSize>, input_bytes: number,
/**
 * Whether the optimizer changed any loop that the call may run.
 */
transformed: boolean,
/**
 * Whether a schedule that breaks a dependence was forced on one of them.
 */
forced: boolean, };

export type WorkloadRequest = {
/**
 * The function to call. If there is none of this name, the first of `Workload.functions` is.
 */
function: string | null,
/**
 * Values for its integer parameters; the others are chosen, and unknown names are passed over.
 */
sizes: { [key in string]?: number }, };

export type WorkloadSize = { name: string, value: number, };
