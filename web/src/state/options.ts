/** The compiler's options as the page stores and names them. */

import * as v from "valibot";
import type { Feature, Options } from "../generated/reports.ts";

export const DEFAULT_OPTIONS: Options = {
  defines: [],
  optimize: true,
  force: false,
  cpu: "avx2",
  fp: "strict",
  threads: false,
  tile_size: null,
  granularity: "scalar-indep",
  dependences: "value",
  disable: [],
  only_functions: null,
  skip_functions: null,
  only_line: null,
  script: null,
  schedule_from: null,
  jscop: null,
  allow_illegal: false,
  allow_forced: false,
  syntax: "att",
};

/** Those that the panel named Options shows. The others belong to a view. */
export function panelOptions(options: Partial<Options>): Partial<Options> {
  const { script, jscop, schedule_from, allow_illegal, syntax, ...shown } = options;
  return shown;
}

type Titles<Name extends keyof Options> = Record<Options[Name] & string, string>;

export const CPUS: Titles<"cpu"> = {
  sse2: "SSE2",
  avx2: "AVX2",
  avx512: "AVX-512",
  avx512icl: "AVX-512 Ice Lake",
  zen4: "AVX-512 Zen 4",
};
export const SYNTAXES: Titles<"syntax"> = { att: "AT&T", intel: "Intel" };
export const FLOATING_POINT: Titles<"fp"> = {
  strict: "Strict: bit-identical",
  contract: "Contract: allow FMA",
  fast: "Fast: also reorder sums",
};
export const GRANULARITIES: Titles<"granularity"> = {
  bb: "One per block",
  "scalar-indep": "Split where no scalar is shared",
  store: "One per store",
};
export const DEPENDENCE_ANALYSES: Titles<"dependences"> = {
  value: "Value-based",
  memory: "Memory-based",
};
export const FEATURES: Record<Feature, string> = {
  inline: "Inlining",
  "invariant-loads": "Invariant loads",
  delinearize: "Recovered shapes",
  "opaque-statements": "Opaque statements",
  "approximate-subscripts": "Approximate subscripts",
  "error-paths": "Error paths",
  "by-reference": "By-reference scalars",
  reductions: "Reductions",
  simplify: "Simplify",
  "forward-optree": "ForwardOpTree",
  delicm: "DeLICM",
  "dead-code": "Dead code elimination",
  untile: "Undo tiles by hand",
  "rebase-windows": "Rebase windows",
  expand: "Static expansion",
  "join-coordinates": "Join coordinates",
  "split-borders": "Split borders",
  "split-sums": "Split sums",
  "assume-offsets": "Assume offsets",
  prune: "Prune unprofitable",
  versions: "Versions for small sizes",
  tile: "Tiling",
  vectorize: "Vectorization",
};

/** The entries of a table of titles, with the type of its keys kept. */
export function choicesOf<Key extends string>(titles: Record<Key, string>): [Key, string][] {
  return Object.entries(titles) as [Key, string][];
}

function oneOf<Key extends string>(titles: Record<Key, string>) {
  return v.picklist(choicesOf(titles).map(([key]) => key));
}

/** The editor holds only line feeds, and the compiler's offsets must match it. */
export const TextSchema = v.pipe(
  v.string(),
  v.transform((text) => text.replace(/\r\n?/g, "\n").toWellFormed()),
);

const Count = v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(2 ** 31 - 1));

export const OptionsSchema = v.partial(
  v.object({
    defines: v.array(v.string()),
    optimize: v.boolean(),
    force: v.boolean(),
    cpu: oneOf(CPUS),
    fp: oneOf(FLOATING_POINT),
    threads: v.boolean(),
    tile_size: v.nullable(Count),
    granularity: oneOf(GRANULARITIES),
    dependences: oneOf(DEPENDENCE_ANALYSES),
    disable: v.array(oneOf(FEATURES)),
    only_functions: v.nullable(v.string()),
    skip_functions: v.nullable(v.string()),
    only_line: v.nullable(Count),
    script: v.nullable(TextSchema),
    schedule_from: v.nullable(v.picklist(["script", "jscop"])),
    jscop: v.nullable(TextSchema),
    allow_illegal: v.boolean(),
    allow_forced: v.boolean(),
    syntax: oneOf(SYNTAXES),
  } satisfies Record<keyof Options, unknown>),
);
