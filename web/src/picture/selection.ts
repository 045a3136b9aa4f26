/** Which points of an iteration space are drawn, and along which axes. */

import type { IterationSpace, SpacePoint } from "../generated/reports.ts";
import type { ViewSettings } from "../state/workspace.ts";
import { extent, type Triple } from "./layout.ts";

export type Side = "original" | "transformed";

/** A loop that has no axis, and is held at one value. */
export interface Slice {
  dimension: number;
  name: string;
  value: number;
  min: number;
  max: number;
}

export interface Projection {
  /** The names of the horizontal, vertical and depth axes, as far as there are any. */
  names: string[];
  /** One for each point of the selection. */
  positions: Triple[];
  /** Each point's position among the shown ones, in this side's order of execution. */
  ranks: number[];
}

export interface Selection {
  axes: number[];
  slices: Slice[];
  points: SpacePoint[];
  /** Arrows whose ends are both shown, by position in `points`. */
  arrows: IterationSpace["arrows"];
  original: Projection;
  transformed: Projection;
}

/** The innermost loop runs across and the outermost up. Deeper nests show their inner loops. */
export function defaultAxes(dimensions: number[], wanted = 3): number[] {
  const shown = dimensions.slice(-wanted);
  return [...shown.slice(-1), ...shown.slice(0, -1)];
}

export function select(
  space: IterationSpace,
  settings: Pick<ViewSettings, "axes" | "slices">,
): Selection {
  const dimensions = space.original_axes.map((_, dimension) => dimension);
  const chosen = settings.axes?.filter((axis) => axis < dimensions.length) ?? [];
  const axes = chosen.length >= 2 ? chosen : defaultAxes(dimensions);

  let kept = space.points.map((point, index) => ({ point, index }));
  const slices = dimensions
    .filter((dimension) => !axes.includes(dimension))
    .map((dimension) => {
      const values = kept.map(({ point }) => point.original[dimension] ?? 0);
      const [min, max] = extent(values);
      const value = nearest(values, settings.slices[dimension] ?? min);
      kept = kept.filter((_, position) => values[position] === value);
      return { dimension, name: space.original_axes[dimension] ?? "", value, min, max };
    });

  const points = kept.map(({ point }) => point);
  const renumbered = new Map(kept.map(({ index }, position) => [index, position]));
  const arrows = space.arrows.flatMap((arrow) => {
    const [source, target] = [renumbered.get(arrow.source), renumbered.get(arrow.target)];
    return source === undefined || target === undefined ? [] : { ...arrow, source, target };
  });
  const sameShape = slices.length === 0 && space.transformed_axes.length === dimensions.length;
  const newAxes = sameShape ? axes : defaultAxes(varying(space, points));
  return {
    axes,
    slices,
    points,
    arrows,
    original: project(space, points, "original", axes),
    transformed: project(space, points, "transformed", newAxes),
  };
}

function nearest(values: number[], wanted: number): number {
  const closer = (a: number, b: number) => (Math.abs(b - wanted) < Math.abs(a - wanted) ? b : a);
  return values.reduce(closer, values[0] ?? wanted);
}

function varying(space: IterationSpace, points: SpacePoint[]): number[] {
  return space.transformed_axes
    .map((_, dimension) => dimension)
    .filter((dimension) =>
      points.some(
        ({ transformed }) => transformed[dimension] !== points[0]?.transformed[dimension],
      ),
    );
}

function ranksOf(points: SpacePoint[], side: Side): number[] {
  if (side === "original") return points.map((_, index) => index);
  const sorted = points.map(({ rank }) => rank).sort((a, b) => a - b);
  const positions = new Map(sorted.map((rank, position) => [rank, position]));
  return points.map(({ rank }) => positions.get(rank) ?? 0);
}

/** Where statements share a lattice point, each is moved up by its own fraction of a step. */
function project(
  space: IterationSpace,
  points: SpacePoint[],
  side: Side,
  axes: number[],
): Projection {
  const positions = points.map((point): Triple => {
    const [x = 0, y = 0, z = 0] = axes.map((axis) => point[side][axis]);
    return [x, y, z];
  });
  const occupants = new Map(
    positions.map((position, index) => [String(position), points[index]?.statement]),
  );
  const shared = positions.some(
    (position, index) => occupants.get(String(position)) !== points[index]?.statement,
  );
  const step = shared ? 0.8 / space.statements.length : 0;
  return {
    names: axes.map((axis) => space[`${side}_axes`][axis] ?? ""),
    ranks: ranksOf(points, side),
    positions: positions.map(([x, y, z], index) => [
      x,
      y + step * (points[index]?.statement ?? 0),
      z,
    ]),
  };
}
