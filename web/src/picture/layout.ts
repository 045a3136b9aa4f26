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
  spots: Placed[];
  /** The least and the greatest coordinate along each axis. */
  low: Triple;
  high: Triple;
  /** The distance on the screen between neighbours, along the tighter axis. */
  unit: number;
  place(position: Triple): Placed;
}

const MAX_UNIT = 64;
/** A flat picture is stretched by at most this much to fill its box. */
const MAX_STRETCH = 1.6;
/** Room for the axes' numbers and names. */
const MARGIN = { left: 50, right: 30, top: 22, bottom: 52 };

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

/** `camera` is `null` for a flat picture. */
export function layOut(positions: Triple[], box: Box, camera: Camera | null): Layout {
  const extents = [0, 1, 2].map((axis) => extent(positions.map((position) => position[axis] ?? 0)));
  const low = perAxis((axis) => extents[axis]?.[0] ?? 0);
  const high = perAxis((axis) => extents[axis]?.[1] ?? 0);
  const turn = rotation(camera ?? { yaw: 0, pitch: 0 });
  const turned = corners(low, high).map(turn);
  const least = perAxis((axis) => extent(turned.map((corner) => corner[axis]))[0]);
  const span = perAxis((axis) => extent(turned.map((corner) => corner[axis]))[1] - least[axis]);

  const width = Math.max(1, box.width - MARGIN.left - MARGIN.right);
  const height = Math.max(1, box.height - MARGIN.top - MARGIN.bottom);
  const unit = Math.min(MAX_UNIT, width / span[0], height / span[1]);
  const stretched = camera ? unit : Math.min(MAX_UNIT, unit * MAX_STRETCH);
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
  return { spots: positions.map(place), low, high, unit, place };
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
