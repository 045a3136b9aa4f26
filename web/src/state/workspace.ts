/** Everything that is shown, as plain data. Links and drafts store it, and are checked against it. */

import * as v from "valibot";
import type { Options, TextFile } from "../generated/reports.ts";
import { withDistinctNames } from "./file-names.ts";
import { DEFAULT_OPTIONS, OptionsSchema, TextSchema } from "./options.ts";
import { VIEW_IDS } from "./views.ts";

const within = (min: number, max: number) => v.pipe(v.number(), v.minValue(min), v.maxValue(max));
const whole = (min: number, max: number) => v.pipe(within(min, max), v.integer());
const Index = whole(0, 1 << 20);
const Sizes = v.record(v.string(), whole(-(2 ** 31), 2 ** 31 - 1));
const CacheLevel = v.object({ kibibytes: whole(1, 1 << 16), ways: whole(1, 1024) });

/** A setting that is missing or makes no sense takes its default, and the link still opens. */
export const ViewSchema = v.object({
  open: v.fallback(v.picklist(VIEW_IDS), "space"),
  file: v.fallback(Index, 0),
  /** `null` stands for the deepest one. */
  scop: v.fallback(v.nullable(Index), null),
  notation: v.fallback(v.picklist(["math", "isl"]), "math"),
  beside: v.fallback(v.picklist(["nothing", "c", "unoptimized"]), "nothing"),
  calculator: v.fallback(v.nullable(TextSchema), null),
  /** The position of the calculator's answer that is drawn. */
  plotted: v.fallback(v.nullable(Index), null),
  /** The second version in the Compare view. */
  second: v.fallback(v.nullable(TextSchema), null),
  /** How many steps of the script are shown; `null` for all. */
  step: v.fallback(v.nullable(Index), null),
  lesson: v.fallback(v.nullable(v.string()), null),
  /** The function that is measured; `null` stands for the likeliest one. */
  runFunction: v.fallback(v.nullable(v.string()), null),
  runSizes: v.fallback(Sizes, {}),
  /** Map to the GPU what the cost model would leave on the CPU. */
  gpuForce: v.fallback(v.boolean(), false),
  cacheSizes: v.fallback(Sizes, {}),
  cacheLine: v.fallback(v.picklist<number[]>([16, 32, 64, 128, 256]), 64),
  cacheLevels: v.fallback(v.pipe(v.array(CacheLevel), v.nonEmpty(), v.maxLength(4)), [
    { kibibytes: 32, ways: 8 },
    { kibibytes: 512, ways: 8 },
  ]),
  costSizes: v.fallback(Sizes, {}),
  /** `null` stands for the one that suits the instruction set. */
  costCore: v.fallback(v.nullable(v.picklist(["zen3", "skylake", "icelake"])), null),
  pictureSizes: v.fallback(Sizes, {}),
  /** The loops along the horizontal, vertical and depth axes. */
  axes: v.fallback(v.nullable(v.pipe(v.array(Index), v.maxLength(3))), null),
  slices: v.fallback(Sizes, {}),
  colouring: v.fallback(v.nullable(v.picklist(["statement", "tile", "wavefront", "order"])), null),
  /** How far the morph has come, in percent; `null` shows both sides. */
  morph: v.fallback(v.nullable(within(0, 100)), null),
  hiddenArrows: v.fallback(v.array(v.picklist(["raw", "war", "waw", "reduction", "private"])), []),
  yaw: v.fallback(within(-360, 360), 28),
  pitch: v.fallback(within(-90, 90), 17),
});

export type ViewSettings = v.InferOutput<typeof ViewSchema>;

export const DEFAULT_VIEW: ViewSettings = v.parse(ViewSchema, {});

export const WorkspaceSchema = v.object({
  files: v.pipe(
    v.array(v.object({ name: v.string(), text: TextSchema })),
    v.nonEmpty(),
    v.transform(withDistinctNames),
  ),
  options: v.optional(OptionsSchema, {}),
  view: v.optional(ViewSchema, DEFAULT_VIEW),
});

export interface Workspace {
  files: TextFile[];
  options: Partial<Options>;
  view: ViewSettings;
}

export function sameData(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** The entries that differ from their defaults, in the defaults' order. */
export function changedFrom<T extends object>(defaults: T, values: Partial<T>): Partial<T> {
  const changed: Partial<T> = {};
  for (const key in defaults) {
    const value = values[key];
    if (value !== undefined && !sameData(value, defaults[key])) changed[key] = value;
  }
  return changed;
}

export function withoutDefaults({ files, options, view }: Workspace) {
  return {
    files,
    options: changedFrom(DEFAULT_OPTIONS, options),
    view: changedFrom(DEFAULT_VIEW, view),
  };
}

/** The part that a person wrote, and would be sorry to lose. */
export function writtenPart({ files, options, view }: Workspace) {
  return [files, options.script ?? null, options.jscop ?? null, view.calculator, view.second];
}
