/** Puts lattice points on the screen: a parallel projection, scaled to fit its box. */

import type { Spot } from "./paths.ts";

export interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

export interface Camera {
  yaw: number;
  pitch: number;
}

/** Horizontal, vertical and depth. */
export type Triple = [number, number, number];

export interface Placed extends Spot {
  /** From 0 for the nearest point to 1 for the farthest. */
  depth: number;
}

export interface Layout {
  spots: (Placed | undefined)[];
  /** The least and the greatest coordinate along each axis. */
  low: Triple;
  high: Triple;
  /** The distance on the screen between neighbours, along the tighter axis. */
  unit: number;
  place(position: Triple): Placed;
}

const MAX_UNIT = 64;
/** A flat picture is stretched by at most this much to fill its box. */
const MAX_STRETCH = 2;
const MAX_LIFT = 6;
/** Room for the axes' numbers and names. */
const MARGIN = { left: 56, right: 26, top: 14, bottom: 52 };

const perAxis = (value: (axis: 0 | 1 | 2) => number): Triple => [value(0), value(1), value(2)];

export function extent(values: number[]): [number, number] {
  if (values.length === 0) return [0, 0];
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
}

export function corners(low: Triple, high: Triple): Triple[] {
  return Array.from({ length: 8 }, (_, bits) =>
    perAxis((axis) => ((bits >> axis) & 1 ? high : low)[axis]),
  );
}

/** `camera` turns a picture with three axes. */
export function layOut(
  all: (Triple | undefined)[],
  box: Box,
  axes: number,
  camera: Camera,
): Layout {
  const positions = all.filter((position) => position !== undefined);
  const extents = [0, 1, 2].map((axis) => extent(positions.map((position) => position[axis] ?? 0)));
  const low = perAxis((axis) => extents[axis]?.[0] ?? 0);
  const high = perAxis((axis) => extents[axis]?.[1] ?? 0);
  const solid = axes === 3;
  const rotate = rotation(solid ? camera : { yaw: 0, pitch: 0 });
  // A few planes are drawn apart, so that one does not hide the next.
  const breadth = Math.max(high[0] - low[0], high[2] - low[2]);
  const lift = solid ? Math.max(1, Math.min(MAX_LIFT, breadth / (high[1] - low[1] || 1))) : 1;
  const turn = ([x, y, z]: Triple) => rotate([x, y * lift, z]);
  const turned = corners(low, high).map(turn);
  const least = perAxis((axis) => extent(turned.map((corner) => corner[axis]))[0]);
  const span = perAxis((axis) => extent(turned.map((corner) => corner[axis]))[1] - least[axis]);

  const width = Math.max(1, box.width - MARGIN.left - MARGIN.right);
  const height = Math.max(1, box.height - MARGIN.top - MARGIN.bottom);
  const unit = Math.min(MAX_UNIT, width / span[0], height / span[1]);
  const stretched = solid ? unit : Math.min(MAX_UNIT, axes < 2 ? MAX_UNIT : unit * MAX_STRETCH);
  const across = Math.min(stretched, width / span[0]);
  const up = Math.min(stretched, height / span[1]);
  const left = box.left + MARGIN.left + (width - span[0] * across) / 2;
  const bottom = box.top + MARGIN.top + (height + span[1] * up) / 2;

  function place(position: Triple): Placed {
    const [x, y, z] = turn(position);
    return {
      x: left + (x - least[0]) * across,
      y: bottom - (y - least[1]) * up,
      depth: span[2] ? (z - least[2]) / span[2] : 0,
    };
  }
  return { spots: all.map((position) => position && place(position)), low, high, unit, place };
}

function rotation(camera: Camera): (position: Triple) => Triple {
  const [yaw, pitch] = [(camera.yaw * Math.PI) / 180, (camera.pitch * Math.PI) / 180];
  const [yawCos, yawSin] = [Math.cos(yaw), Math.sin(yaw)];
  const [pitchCos, pitchSin] = [Math.cos(pitch), Math.sin(pitch)];
  return ([x, y, z]) => {
    const away = z * yawCos - x * yawSin;
    return [
      x * yawCos + z * yawSin,
      y * pitchCos + away * pitchSin,
      away * pitchCos - y * pitchSin,
    ];
  };
}

export function blend(from: Placed, to: Placed, share: number): Placed {
  const mix = (a: number, b: number) => a + (b - a) * share;
  return { x: mix(from.x, to.x), y: mix(from.y, to.y), depth: mix(from.depth, to.depth) };
}
