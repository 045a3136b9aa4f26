/** Where the points of one side lie, in steps of the lattice. */

import type { IterationSpace, Side, SpacePoint } from "../generated/reports.ts";
import { extent, type Triple } from "./layout.ts";

/** The stretch of an axis that belongs to one loop. */
export interface AxisPart {
  /** What the loop counts; empty for the statements before, between or after loops. */
  label: string;
  /** The position of `low`. Adding `stride` to the value adds `pitch` to the position. */
  start: number;
  low: number;
  high: number;
  stride: number;
  pitch: number;
}

export interface Projection {
  /** The horizontal, vertical and depth axes, as far as there are any. */
  axes: AxisPart[][];
  /** One for each point of the selection; none for a point that this side lacks. */
  positions: (Triple | undefined)[];
  /** Equal for the points of one loop nest. */
  nests: string[];
  /** Each point's position among the shown ones, in this side's order of execution, or -1. */
  ranks: number[];
  /** The least distance between two markers. */
  spacing: number;
}

const PART_GAP = 1;
/** Up to this many statements at one point lie on a diagonal, out of the way of most arrows. */
const MAX_DIAGONAL = 3;

export const isOn = (side: Side, { only }: { only: Side | null }) => (only ?? side) === side;

export const gcd = (a: number, b: number): number => (b ? gcd(b, a % b) : Math.abs(a));

export function positionIn({ start, low, stride, pitch }: AxisPart, value: number): number {
  return start + ((value - low) / stride) * pitch;
}

export function project(
  space: IterationSpace,
  points: SpacePoint[],
  side: Side,
  dimensions: number[],
): Projection {
  const shown = points.filter((point) => isOn(side, point));
  const labels = space[`${side}_labels`];
  const branchOf = (point: SpacePoint, dimension: number) => point[`${side}_parts`][dimension] ?? 0;
  const loopValue = (point: SpacePoint, dimension: number) =>
    labels[dimension]?.[branchOf(point, dimension)] ? (point[side][dimension] ?? 0) : undefined;
  // Loops that follow each other inside another take rows of its axis, which keeps arrows short.
  const rows = (dimension: number) => {
    const own = labels[dimension] ?? [];
    const isNested = dimensions.includes(dimension) && dimensions.includes(dimension - 1);
    return isNested && own.filter(Boolean).length > 1 ? own.length : 1;
  };
  const partOf = (point: SpacePoint, dimension: number) =>
    rows(dimension) > 1 ? 0 : branchOf(point, dimension);
  const axes = dimensions.map((dimension) => {
    const groups = Map.groupBy(shown, (point) => partOf(point, dimension));
    const values = (part: number) =>
      groups.get(part)?.flatMap((point) => loopValue(point, dimension) ?? []);
    const own = labels[dimension] ?? [];
    const joined = [...new Set(own.filter(Boolean))].join(", ");
    return layOutParts(rows(dimension) > 1 ? [joined] : own, values, rows(dimension + 1));
  });
  const nests = points.map((point) => String(dimensions.map((each) => partOf(point, each))));
  const lattice = points.map((point): Triple | undefined => {
    const [x = 0, y = 0, z = 0] = dimensions.map((dimension, axis) => {
      const part = axes[axis]?.get(partOf(point, dimension));
      const row = rows(dimension + 1) > 1 ? branchOf(point, dimension + 1) : 0;
      return part ? positionIn(part, loopValue(point, dimension) ?? part.low) + row : 0;
    });
    return isOn(side, point) ? [x, y, z] : undefined;
  });
  const { offsets, spacing } =
    dimensions.length < 2 ? rowOffsets(points) : crowdOffsets(points, lattice, nests);
  const order = side === "original" ? shown : shown.toSorted((a, b) => a.rank - b.rank);
  const ranks = new Map(order.map((point, rank) => [point, rank]));
  return {
    axes: axes.map((parts) => [...parts.values()]),
    positions: lattice.map((position, index) => {
      const [right, up] = offsets[index] ?? [0, 0];
      return position && [position[0] + right, position[1] + up, position[2]];
    }),
    nests,
    ranks: points.map((point) => ranks.get(point) ?? -1),
    spacing,
  };
}

function layOutParts(
  labels: string[],
  valuesOf: (part: number) => number[] | undefined,
  pitch: number,
) {
  const parts = new Map<number, AxisPart>();
  let start = 0;
  labels.forEach((label, index) => {
    const values = valuesOf(index);
    if (!values) return;
    const [low, high] = extent(values);
    const stride = values.reduce((common, value) => gcd(common, value - low), 0) || 1;
    const part = { label, start, low, high, stride, pitch };
    parts.set(index, part);
    start = positionIn(part, high) + pitch + PART_GAP;
  });
  return parts;
}

type Offset = [right: number, up: number];

/** Along a single axis, each statement has a row. */
function rowOffsets(points: SpacePoint[]) {
  return { offsets: points.map(({ statement }): Offset => [0, -statement]), spacing: 1 };
}

/** Where statements share points of the lattice, each has its own spot around the point. */
function crowdOffsets(points: SpacePoint[], lattice: (Triple | undefined)[], nests: string[]) {
  const occupants = new Map<string, number>();
  const crowds = new Map<string | undefined, Set<number>>();
  points.forEach(({ statement }, index) => {
    if (!lattice[index]) return;
    const other = occupants.get(String(lattice[index])) ?? statement;
    occupants.set(String(lattice[index]), other);
    if (other === statement) return;
    crowds.set(nests[index], (crowds.get(nests[index]) ?? new Set()).add(other).add(statement));
  });
  const patterns = new Map([...crowds].map(([nest, crowd]) => [nest, pattern(crowd)]));
  return {
    offsets: points.map(({ statement }, index) => patterns.get(nests[index])?.spots.get(statement)),
    spacing: Math.min(1, ...[...patterns.values()].map(({ spacing }) => spacing)),
  };
}

/** In the order of reading, from the top left. */
function pattern(crowd: Set<number>) {
  const isDiagonal = crowd.size <= MAX_DIAGONAL;
  const columns = isDiagonal ? crowd.size : Math.ceil(Math.sqrt(crowd.size));
  const pitch = 1 / (columns + 1);
  const centred = (index: number) => (index - (columns - 1) / 2) * pitch;
  const spots = [...crowd]
    .sort((a, b) => a - b)
    .map((statement, slot): [number, Offset] => [
      statement,
      [centred(slot % columns), -centred(isDiagonal ? slot : Math.floor(slot / columns))],
    ]);
  return { spots: new Map(spots), spacing: isDiagonal ? pitch * Math.SQRT2 : pitch };
}
