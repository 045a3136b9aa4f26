import type { Side } from "../generated/reports.ts";
import { type Box, blend, type Camera, type Layout, layOut } from "./layout.ts";
import type { Drawing } from "./marks.tsx";
import type { AxisPart, Projection } from "./projection.ts";
import type { Selection } from "./selection.ts";

/** Both orders side by side, one untitled picture, or one that has morphed by so many percent. */
export type Sides = "both" | "single" | number;

export interface Panel extends Drawing {
  title: string;
  side: Side;
  box: Box;
  /** Points that are on their way have none. */
  axes: { layout: Layout; parts: AxisPart[][] } | null;
}

const TITLES: Record<Side, string> = { original: "As written", transformed: "Transformed" };
const TITLE_HEIGHT = 30;

export function arrangePanels(
  selection: Selection,
  sides: Sides,
  camera: Camera,
  box: Box,
): Panel[] {
  const panel = (side: Side, within: Box) => panelOf(selection, side, camera, within);
  if (sides === "single") return [{ ...panel("original", box), title: "" }];
  if (sides !== "both")
    return [morph(panel("original", box), panel("transformed", box), sides / 100)];

  const { width, height } = box;
  const across = [0, 1].map((half) => ({ ...box, left: (half * width) / 2, width: width / 2 }));
  const stacked = [0, 1].map((half) => ({ ...box, top: (half * height) / 2, height: height / 2 }));
  const pair = ([first = box, second = box]: Box[]) => [
    panel("original", first),
    panel("transformed", second),
  ];
  // A solid picture's size changes as it turns, which must not make the panels jump.
  if (isSolid(selection.original) || isSolid(selection.transformed))
    return pair(width > height * 1.05 ? across : stacked);
  const tightest = (panels: Panel[]) => Math.min(...panels.map(({ unit }) => unit));
  const [beside, above] = [pair(across), pair(stacked)];
  return tightest(above) > tightest(beside) * 1.15 ? above : beside;
}

const isSolid = ({ axes }: Projection) => axes.length === 3;

function panelOf(selection: Selection, side: Side, camera: Camera, box: Box): Panel {
  const { axes, ...projection } = selection[side];
  const solid = isSolid(selection[side]);
  const below = { ...box, top: box.top + TITLE_HEIGHT, height: box.height - TITLE_HEIGHT };
  const layout = layOut(projection.positions, below, axes.length, camera);
  return {
    title: TITLES[side],
    side,
    box,
    solid,
    points: selection.points,
    ...projection,
    spots: layout.spots,
    unit: layout.unit,
    axes: { layout, parts: axes },
  };
}

function morph(from: Panel, to: Panel, share: number): Panel {
  if (share <= 0 || share >= 1) return share <= 0 ? from : to;
  const nearer = share < 0.5 ? from : to;
  return {
    ...nearer,
    spots: nearer.spots.map(
      (spot, index) => spot && blend(from.spots[index] ?? spot, to.spots[index] ?? spot, share),
    ),
    unit: from.unit + (to.unit - from.unit) * share,
    axes: null,
  };
}
