import { corners, type Layout, type Triple } from "./layout.ts";
import { polyline, type Spot } from "./paths.ts";

const MIN_TICK_DISTANCE = 26;

/** The least of 1, 2, 5, 10, 20, … that is at least `least`. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return ([1, 2, 5].find((factor) => factor * power >= least) ?? 10) * power;
}

function ticks(low: number, high: number, pixels: number): number[] {
  const step = roundStep((MIN_TICK_DISTANCE * (high - low)) / Math.max(pixels, 1));
  const first = Math.ceil(low / step);
  return Array.from(
    { length: Math.floor(high / step) - first + 1 },
    (_, index) => (first + index) * step,
  );
}

const AXES = [0, 1, 2] as const;
type Axis = (typeof AXES)[number];

const along = (position: Triple, axis: Axis, value: number) => position.with(axis, value) as Triple;

/** Numbers and a name for each axis, and around a solid picture the edges of its box. */
export function Axes({ layout, names }: { layout: Layout; names: string[] }) {
  const { low, high, place } = layout;
  const solid = names.length === 3;
  const edges = AXES.flatMap((axis) =>
    corners(low, high)
      .filter((corner) => corner[axis] === low[axis])
      .map((corner) => polyline([place(corner), place(along(corner, axis, high[axis]))])),
  );
  return (
    <g class="axes">
      {solid && <path class="box" d={edges.join("")} />}
      {AXES.slice(0, names.length).map((axis) => (
        <Scale key={axis} layout={layout} axis={axis} name={names[axis] ?? ""} solid={solid} />
      ))}
    </g>
  );
}

function Scale({
  layout,
  axis,
  name,
  solid,
}: {
  layout: Layout;
  axis: Axis;
  name: string;
  solid: boolean;
}) {
  const { low, high, place } = layout;
  const vertical = axis === 1;
  const at = (corner: Triple, value: number) => place(along(corner, axis, value));
  // The leftmost or lowest edge lies on the outline, where nothing hides its numbers.
  const outwardness = (corner: Triple) => (vertical ? -at(corner, 0).x : at(corner, 0).y);
  const edge = corners(low, high).reduce((a, b) => (outwardness(b) > outwardness(a) ? b : a));
  const [start, end] = [at(edge, low[axis]), at(edge, high[axis])];
  const length = Math.hypot(end.x - start.x, end.y - start.y);
  const normal = vertical ? { x: -1, y: 0 } : downwardNormal(start, end);
  const out = ({ x, y }: Spot, by: number) => ({ x: x + normal.x * by, y: y + normal.y * by });
  const middle = at(edge, (low[axis] + high[axis]) / 2);
  // Two axes of a solid picture meet at a corner, where their numbers would run together.
  const inset = solid && !vertical ? (high[axis] - low[axis]) * Math.min(0.1, 4 / length) : 0;
  const inside = (value: number) =>
    Math.max(low[axis] + inset, Math.min(high[axis] - inset, value));
  return (
    <>
      {!solid && <path class="box" d={polyline([out(start, 14), out(end, 14)])} />}
      {ticks(low[axis], high[axis], length).map((value) => (
        <text key={value} {...out(at(edge, inside(value)), solid ? 17 : 25)}>
          {value}
        </text>
      ))}
      <text
        class="axis-name"
        {...(vertical ? { x: end.x - 25, y: end.y - 22 } : out(middle, solid ? 35 : 43))}
      >
        {name}
      </text>
    </>
  );
}

function downwardNormal(start: Spot, end: Spot): Spot {
  const [dx, dy] = [end.x - start.x, end.y - start.y];
  const length = Math.hypot(dx, dy) * (dx < 0 ? -1 : 1);
  return length ? { x: -dy / length, y: dx / length } : { x: 0, y: 1 };
}
