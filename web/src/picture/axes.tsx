import { corners, type Layout, type Triple } from "./layout.ts";
import { polyline, type Spot } from "./paths.ts";
import { type AxisPart, positionIn } from "./projection.ts";

const MIN_TICK_DISTANCE = 26;

/** The least of 1, 2, 5, 10, 20, … that is at least `least`. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return ([1, 2, 5].find((factor) => factor * power >= least) ?? 10) * power;
}

function ticks({ low, high, stride }: AxisPart, pixels: number): number[] {
  const steps = roundStep((MIN_TICK_DISTANCE * (high - low)) / stride / Math.max(pixels, 1));
  const step = steps * stride;
  const first = stride === 1 ? Math.ceil(low / step) * step : low;
  const length = Math.floor((high - first) / step) + 1;
  return length > 0 ? Array.from({ length }, (_, index) => first + index * step) : [low];
}

const AXES = [0, 1, 2] as const;
type Axis = (typeof AXES)[number];

const along = (position: Triple, axis: Axis, value: number) => position.with(axis, value) as Triple;

/** Numbers and a label for each loop along each axis, and around a solid picture the edges of its box. */
export function Axes({ layout, parts }: { layout: Layout; parts: AxisPart[][] }) {
  const { low, high, place } = layout;
  const solid = parts.length === 3;
  const edges = AXES.flatMap((axis) =>
    corners(low, high)
      .filter((corner) => corner[axis] === low[axis])
      .map((corner) => polyline([place(corner), place(along(corner, axis, high[axis]))])),
  );
  return (
    <g class="axes">
      {solid && <path class="box" d={edges.join("")} />}
      {AXES.flatMap((axis) =>
        parts[axis]
          ?.filter(({ label }) => label)
          .map((part) => (
            <Scale key={`${axis} ${part.start}`} {...{ layout, axis, part, solid }} />
          )),
      )}
    </g>
  );
}

function Scale({
  layout,
  axis,
  part,
  solid,
}: {
  layout: Layout;
  axis: Axis;
  part: AxisPart;
  solid: boolean;
}) {
  const { low, high, place } = layout;
  const vertical = axis === 1;
  const at = (corner: Triple, value: number) => place(along(corner, axis, value));
  // The leftmost or lowest edge lies on the outline, where nothing hides its numbers.
  const outwardness = (corner: Triple) => (vertical ? -at(corner, 0).x : at(corner, 0).y);
  const edge = corners(low, high).reduce((a, b) => (outwardness(b) > outwardness(a) ? b : a));
  const [first, last] = [part.start, positionIn(part, part.high)];
  const [start, end] = [at(edge, first), at(edge, last)];
  const length = Math.hypot(end.x - start.x, end.y - start.y);
  const normal = vertical ? { x: -1, y: 0 } : downwardNormal(start, end);
  const out = ({ x, y }: Spot, by: number) => ({ x: x + normal.x * by, y: y + normal.y * by });
  const middle = at(edge, (first + last) / 2);
  // Two axes of a solid picture meet at a corner, where their numbers would run together.
  const inset = solid && !vertical ? (last - first) * Math.min(0.1, 4 / length) : 0;
  const inside = (position: number) => Math.max(first + inset, Math.min(last - inset, position));
  const label = out(middle, solid ? 37 : 43);
  // A formula runs along its axis, where it has room.
  const angle = vertical ? -90 : (Math.atan2(-normal.x, normal.y) * 180) / Math.PI;
  const isTurned = part.label.length > 2;
  return (
    <>
      {!solid && <path class="box" d={polyline([out(start, 14), out(end, 14)])} />}
      {ticks(part, length).map((value) => (
        <text key={value} {...out(at(edge, inside(positionIn(part, value))), solid ? 17 : 25)}>
          {value}
        </text>
      ))}
      <text
        class="axis-name"
        {...label}
        transform={isTurned ? `rotate(${angle} ${label.x} ${label.y})` : undefined}
      >
        {part.label}
      </text>
    </>
  );
}

function downwardNormal(start: Spot, end: Spot): Spot {
  const [dx, dy] = [end.x - start.x, end.y - start.y];
  const length = Math.hypot(dx, dy) * (dx < 0 ? -1 : 1);
  return length ? { x: -dy / length, y: dx / length } : { x: 0, y: 1 };
}
