/** Which points of an iteration space are drawn, and along which axes. */

import type { IterationSpace, SpacePoint } from "../generated/reports.ts";
import type { ViewSettings } from "../state/workspace.ts";
import { extent } from "./layout.ts";
import { isOn, type Projection, project } from "./projection.ts";

/** A loop that has no axis, and is held at one value. */
export interface Slice {
  dimension: number;
  name: string;
  value: number;
  min: number;
  max: number;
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
  const shown = points.filter((point) => isOn("transformed", point));
  return space.transformed_axes
    .map((_, dimension) => dimension)
    .filter((dimension) =>
      shown.some(({ transformed }) => transformed[dimension] !== shown[0]?.transformed[dimension]),
    );
}
