/** The points, arrows and tiles of one panel. */

import type { JSX } from "preact";
import type { Arrow, SpacePoint } from "../generated/reports.ts";
import type { ViewSettings } from "../state/workspace.ts";
import type { Placed } from "./layout.ts";
import { hueClass, rampClass } from "./palette.ts";
import { arrow, marker, markerShape, outline } from "./paths.ts";

export type Colouring = NonNullable<ViewSettings["colouring"]>;

/** Points with their places in one panel. */
export interface Drawing {
  points: SpacePoint[];
  spots: Placed[];
  /** Each point's position in the order of execution that the panel stands for. */
  ranks: number[];
  unit: number;
  solid: boolean;
}

/** Browsers fill a few short paths much faster than one long one. */
const MARKS_PER_PATH = 150;
/** Points are drawn in this many slabs from back to front. */
const SLABS = 6;

export function radiusOf({ unit, solid }: Drawing, depth: number): number {
  const radius = Math.max(1.3, Math.min(6, unit * (solid ? 0.13 : 0.17)));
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

function colourOf(point: SpacePoint, colouring: Colouring, progress: number): string {
  if (colouring === "order") return rampClass(progress);
  const index = point[colouring];
  return index === null ? "hue-none" : hueClass(index);
}

/** `time` is how many points have run, if the order is being played. */
export function Points(props: { drawing: Drawing; colouring: Colouring; time: number | null }) {
  const { drawing, colouring, time } = props;
  const { points, spots, ranks } = drawing;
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
    const colour = waiting ? "waiting" : colourOf(point, colouring, rank / points.length);
    const shape = slab.shapes[point.statement] ?? markerShape(slab.radius, point.statement);
    slab.shapes[point.statement] = shape;
    slab.marks.add(colour, marker(spot, shape));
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
  for (const { source, target, kind, violated } of arrows) {
    const [from, to] = [drawing.spots[source], drawing.spots[target]];
    if (!from || !to) continue;
    const { shaft, head } = arrow(from, to, radiusOf(drawing, to.depth), drawing.unit * 2.4);
    const style = violated ? "violated" : kind;
    shafts.add(style, shaft);
    heads.add(style, head);
  }
  return (
    <g class={`arrows ${emphasis}`}>
      {shafts.draw("shaft")}
      {heads.draw("head")}
    </g>
  );
}

/** A patch of colour behind the points of each tile or wavefront. */
export function Patches({ drawing, by }: { drawing: Drawing; by: "tile" | "wavefront" }) {
  const groups = Map.groupBy(drawing.spots, (_, index) => drawing.points[index]?.[by] ?? null);
  return (
    <g class="patches" stroke-width={Math.min(22, drawing.unit * (drawing.solid ? 0.34 : 0.48))}>
      {[...groups].map(
        ([group, spots]) =>
          group !== null && <path key={group} class={hueClass(group)} d={outline(spots)} />,
      )}
    </g>
  );
}
