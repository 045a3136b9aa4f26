/** The iterations of a launch: a hue for each workgroup, and a shade for each of its threads. */

import { useId, useMemo, useState } from "preact/hooks";
import type { GpuAxis, GpuPicture } from "../generated/reports.ts";
import { hueClass } from "../picture/palette.ts";

const NO_AXIS: GpuAxis = { name: "", threads: 1, points: 1, workgroups: 1, reduces: false };

const tileSize = ({ threads, points }: GpuAxis) => threads * points;
const threadOf = (axis: GpuAxis, value: number) =>
  ((value % axis.threads) + axis.threads) % axis.threads;

/** `least` is the first iteration of the launch. */
function workgroupOf(axis: GpuAxis, value: number, least: number): number {
  const tile = (iteration: number) => Math.floor(iteration / tileSize(axis));
  return (tile(value) - tile(least)) % axis.workgroups;
}

function layOut({ runs }: GpuPicture, x: GpuAxis, y: GpuAxis) {
  const extreme = (pick: (a: number, b: number) => number, field: 0 | 1 | 2) =>
    runs.map((run) => run[field]).reduce((a, b) => pick(a, b));
  const [left, top] = [extreme(Math.min, 1), extreme(Math.min, 0)];
  const outlines = new Map<string, string>();
  for (const [row, first, last] of runs) {
    for (let from = first, to = first; from <= last; from = to) {
      to = Math.min(last + 1, (Math.floor(from / tileSize(x)) + 1) * tileSize(x));
      const key = `${workgroupOf(x, from, left)},${workgroupOf(y, row, top)}`;
      outlines.set(key, `${outlines.get(key) ?? ""}M${from} ${row}H${to}v1H${from}z`);
    }
  }
  const [width, height] = [extreme(Math.max, 2) + 1 - left, extreme(Math.max, 0) + 1 - top];
  return { left, top, width, height, outlines };
}

export function GridPicture({ picture, axes }: { picture: GpuPicture; axes: GpuAxis[] }) {
  const [x = NO_AXIS, y = NO_AXIS] = axes;
  const { left, top, width, height, outlines } = useMemo(
    () => layOut(picture, x, y),
    [picture, x, y],
  );
  const [point, setPoint] = useState<[number, number] | null>(null);
  const [shades, own] = [useId(), useId()];

  function pointAt({ currentTarget, clientX, clientY }: PointerEvent) {
    const box = (currentTarget as Element).getBoundingClientRect();
    const column = left + Math.floor(((clientX - box.left) / box.width) * width);
    const row = top + Math.floor(((clientY - box.top) / box.height) * height);
    const exists = picture.runs.some(
      ([at, first, last]) => at === row && first <= column && column <= last,
    );
    setPoint(exists ? [column, row] : null);
  }

  const pair = (along: number | string, down: number | string) =>
    y.name ? `(${along}, ${down})` : along;
  const workgroup = point && [workgroupOf(x, point[0], left), workgroupOf(y, point[1], top)];
  const thread = point && [threadOf(x, point[0]), threadOf(y, point[1])];
  const period = { width: x.threads, height: y.threads, patternUnits: "userSpaceOnUse" };
  const threads = x.threads * y.threads;
  return (
    <figure class="grid-picture">
      <svg
        role="img"
        aria-label={`The iterations of ${pair(x.name, y.name)}, coloured by workgroup and thread`}
        viewBox={`${left} ${top} ${width} ${height}`}
        preserveAspectRatio="none"
        class={height > 8 ? "plane" : "strip"}
        onPointerMove={pointAt}
        onPointerLeave={() => setPoint(null)}
      >
        <pattern id={shades} {...period}>
          {Array.from({ length: threads }, (_, number) => (
            <rect
              key={number}
              x={number % x.threads}
              y={Math.floor(number / x.threads)}
              width="1"
              height="1"
              opacity={0.35 * ((number % x.threads) / x.threads + number / threads)}
            />
          ))}
        </pattern>
        <pattern id={own} {...period}>
          <rect class="own" x={thread?.[0]} y={thread?.[1]} width="1" height="1" />
        </pattern>
        {[...outlines].map(([key, outline]) => {
          const [along = 0, down = 0] = key.split(",").map(Number);
          return <path key={key} class={hueClass(along + 3 * down)} d={outline} />;
        })}
        <path d={[...outlines.values()].join("")} fill={`url(#${shades})`} />
        {workgroup && <path d={outlines.get(workgroup.join(","))} fill={`url(#${own})`} />}
      </svg>
      <figcaption class="muted">
        <code>{x.name}</code> runs across
        {y.name && (
          <>
            {" "}
            and <code>{y.name}</code> down
          </>
        )}
        {picture.values.length > 0 && `, at ${picture.values.join(", ")}`}.{" "}
        {point && workgroup && thread
          ? `Iteration ${pair(...point)} is in workgroup ${pair(workgroup[0] ?? 0, workgroup[1] ?? 0)}, thread ${pair(thread[0] ?? 0, thread[1] ?? 0)}.`
          : "Each workgroup has a colour, and each of its threads a shade. Point at an iteration to see all those of its thread."}
      </figcaption>
    </figure>
  );
}
