/** The points, arrows and tiles of one panel. */

import type { JSX } from "preact";
import type { Arrow, SpacePoint } from "../generated/reports.ts";
import type { ViewSettings } from "../state/workspace.ts";
import type { Placed } from "./layout.ts";
import { arrowStyle, hueClass, rampClass } from "./palette.ts";
import { arrow, marker, markerShape, outline } from "./paths.ts";
import { gcd, type Projection } from "./projection.ts";

export type Colouring = NonNullable<ViewSettings["colouring"]>;

/** Points with their places in one panel. */
export interface Drawing extends Omit<Projection, "axes"> {
  points: SpacePoint[];
  spots: (Placed | undefined)[];
  unit: number;
  solid: boolean;
}

/** Browsers fill a few short paths much faster than one long one. */
const MARKS_PER_PATH = 150;
/** Points are drawn in this many slabs from back to front. */
const SLABS = 6;
/** In pixels, between the middles of arrows that join the same two points. */
const ARROW_DISTANCE = 7;
/** In steps of the lattice, so that an arrow stays out of the next row. */
const MAX_DETOUR = 0.6;

export function radiusOf({ unit, spacing, solid }: Drawing, depth: number): number {
  const radius = Math.max(1.3, Math.min(6, unit * (solid ? 0.13 : 0.18), unit * spacing * 0.3));
  return solid ? radius * (1.1 - 0.35 * depth) : radius;
}

/** The path data of marks, by their class. */
class Marks extends Map<string, string[]> {
  add(className: string, path: string): void {
    const paths = this.get(className);
    if (paths) paths.push(path);
    else this.set(className, [path]);
  }

  draw(kind: string): JSX.Element[] {
    return [...this].flatMap(([className, paths]) =>
      Array.from({ length: Math.ceil(paths.length / MARKS_PER_PATH) }, (_, batch) => (
        <path
          class={`${kind} ${className}`}
          d={paths.slice(batch * MARKS_PER_PATH, (batch + 1) * MARKS_PER_PATH).join("")}
        />
      )),
    );
  }
}

function colourOf(point: SpacePoint, colouring: Colouring, lastRank: number): string {
  if (colouring === "order")
    return point.only === "original" ? "hue-none" : rampClass(point.rank / lastRank);
  const index = point[colouring];
  return index === null ? "hue-none" : hueClass(index);
}

/** `time` is how many points have run, if the order is being played. */
export function Points(props: { drawing: Drawing; colouring: Colouring; time: number | null }) {
  const { drawing, colouring, time } = props;
  const { points, spots, ranks } = drawing;
  const last = points.reduce((last, { rank }) => Math.max(last, rank), 1);
  const slabs = Array.from({ length: SLABS }, (_, slab) => ({
    marks: new Marks(),
    radius: radiusOf(drawing, (slab + 0.5) / SLABS),
    shapes: [] as string[],
  }));
  points.forEach((point, index) => {
    const [spot, rank = 0] = [spots[index], ranks[index]];
    const slab = spot && slabs[Math.max(0, Math.min(SLABS - 1, Math.floor(spot.depth * SLABS)))];
    if (!slab) return;
    const waiting = time !== null && rank >= time;
    const colour = waiting ? "waiting" : colourOf(point, colouring, last);
    const shape = slab.shapes[point.statement] ?? markerShape(slab.radius, point.statement);
    slab.shapes[point.statement] = shape;
    slab.marks.add(point.only === "original" ? `${colour} removed` : colour, marker(spot, shape));
  });
  const groups = slabs.map(({ marks }, slab) => (
    <g class={`slab-${slab}`}>{marks.draw("point")}</g>
  ));
  return <>{groups.toReversed()}</>;
}

export function Arrows({
  drawing,
  arrows,
  emphasis,
}: {
  drawing: Drawing;
  arrows: Arrow[];
  emphasis: string;
}) {
  const [shafts, heads] = [new Marks(), new Marks()];
  const bundles = Map.groupBy(
    arrows,
    ({ source, target }) => source * drawing.points.length + target,
  );
  for (const bundle of bundles.values()) {
    bundle.forEach((each, lane) => {
      const [from, to] = [drawing.spots[each.source], drawing.spots[each.target]];
      if (!from || !to) return;
      const swerve = detour(drawing, each) + (lane - (bundle.length - 1) / 2) * ARROW_DISTANCE;
      const { shaft, head } = arrow(from, to, radiusOf(drawing, to.depth), swerve);
      const style = each.violated ? "violated" : arrowStyle(each);
      shafts.add(style, shaft);
      heads.add(style, head);
    });
  }
  return (
    <g class={`arrows ${emphasis}`}>
      {shafts.draw("shaft")}
      {heads.draw("head")}
    </g>
  );
}

/** How far an arrow swerves, to pass the points and the shorter arrows that lie on its line. */
function detour({ positions, unit }: Drawing, { source, target }: Arrow): number {
  const steps = [0, 1, 2].map((axis) =>
    Math.round((positions[target]?.[axis] ?? 0) - (positions[source]?.[axis] ?? 0)),
  );
  const passed = steps.reduce(gcd) - 1;
  return passed > 0 ? unit * Math.min(MAX_DETOUR, 0.2 + 0.07 * passed) : 0;
}

/** A patch of colour behind the points of each tile or wavefront. */
export function Patches({ drawing, by }: { drawing: Drawing; by: "tile" | "wavefront" }) {
  const members = drawing.spots.flatMap((spot, index) => {
    const group = drawing.points[index]?.[by] ?? null;
    return spot && group !== null ? { ...spot, group, nest: drawing.nests[index] } : [];
  });
  const patches = Map.groupBy(members, ({ group, nest }) => `${group} ${nest}`);
  return (
    <g class="patches" stroke-width={Math.min(22, drawing.unit * (drawing.solid ? 0.34 : 0.48))}>
      {[...patches].map(([key, spots]) => (
        <path key={key} class={hueClass(spots[0]?.group ?? 0)} d={outline(spots)} />
      ))}
    </g>
  );
}
