/** The points, arrows and tiles of one panel. */

import type { Arrow, SpacePoint } from "../generated/reports.ts";
import type { ViewSettings } from "../state/workspace.ts";
import type { Placed } from "./layout.ts";
import { hueClass, rampClass } from "./palette.ts";
import { arrow, marker, outline } from "./paths.ts";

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

export function radiusOf({ unit, solid }: Drawing, { depth }: Placed): number {
  const radius = Math.max(1.3, Math.min(6, unit * (solid ? 0.13 : 0.17)));
  return solid ? radius * (1.1 - 0.35 * depth) : radius;
}

/** One path for each run of marks with the same class, in the order of their first marks. */
function Batches({ marks }: { marks: [className: string, path: string][] }) {
  const paths = [...Map.groupBy(marks, ([className]) => className)].flatMap(([className, group]) =>
    Array.from({ length: Math.ceil(group.length / MARKS_PER_PATH) }, (_, batch) => ({
      class: className,
      d: group
        .slice(batch * MARKS_PER_PATH, (batch + 1) * MARKS_PER_PATH)
        .map(([, path]) => path)
        .join(""),
    })),
  );
  return (
    <>
      {paths.map((path, index) => (
        <path key={index} {...path} />
      ))}
    </>
  );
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
  const marks = points
    .flatMap((point, index) => {
      const [spot, rank = 0] = [spots[index], ranks[index]];
      return spot ? { point, spot, rank } : [];
    })
    .sort((a, b) => b.spot.depth - a.spot.depth)
    .map(({ point, spot, rank }): [string, string] => {
      const waiting = time !== null && rank >= time;
      const colour = waiting ? "waiting" : colourOf(point, colouring, rank / points.length);
      const slab = Math.min(SLABS - 1, Math.floor(spot.depth * SLABS));
      return [
        `point ${colour} slab-${slab}`,
        marker(spot, radiusOf(drawing, spot), point.statement),
      ];
    });
  return <Batches marks={marks} />;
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
  const marks = arrows.flatMap(({ source, target, kind, violated }): [string, string][] => {
    const [from, to] = [drawing.spots[source], drawing.spots[target]];
    if (!from || !to) return [];
    const { shaft, head } = arrow(from, to, radiusOf(drawing, to), drawing.unit * 2.4);
    const style = violated ? "violated" : kind;
    return [
      [`shaft ${style}`, shaft],
      [`head ${style}`, head],
    ];
  });
  return (
    <g class={`arrows ${emphasis}`}>
      <Batches marks={marks} />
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
