/** SVG path data for the marks of a picture. Many marks share one path, which keeps it quick. */

export interface Spot {
  x: number;
  y: number;
}

/** Printing a fraction costs more than all the geometry, and a screen has few of them. */
const numerals = new Map<number, string>();

function numeral(length: number): string {
  const tenths = Math.round(length * 10);
  let text = numerals.get(tenths);
  if (text === undefined) {
    text = String(tenths / 10);
    numerals.set(tenths, text);
  }
  return text;
}

const pair = (x: number, y: number) => `${numeral(x)} ${numeral(y)}`;

export function polyline(spots: Spot[]): string {
  return spots.map(({ x, y }, index) => `${index ? "L" : "M"}${pair(x, y)}`).join("");
}

/** The shapes after the circle, for a radius of 1. All run clockwise, or overlaps would be holes. */
const POLYGONS = [
  "-.85,-.85 .85,-.85 .85,.85 -.85,.85",
  "0,-1.25 1.15,.85 -1.15,.85",
  "0,-1.25 1.25,0 0,1.25 -1.25,0",
  "0,1.25 -1.15,-.85 1.15,-.85",
  "-.4,-1.2 .4,-1.2 .4,-.4 1.2,-.4 1.2,.4 .4,.4 .4,1.2 -.4,1.2 -.4,.4 -1.2,.4 -1.2,-.4 -.4,-.4",
].map((corners) => corners.split(" ").map((corner) => corner.split(",").map(Number)));

/** Statements differ in shape as well as in colour. The path starts from the marker's centre. */
export function markerShape(radius: number, statement: number): string {
  const corners = POLYGONS[(statement % (POLYGONS.length + 1)) - 1];
  if (!corners) {
    const rounded = Math.round(radius * 10) / 10;
    const half = (across: number) => `a${pair(rounded, rounded)} 0 1 1 ${pair(across, 0)}`;
    return `m${pair(-rounded, 0)}${half(2 * rounded)}${half(-2 * rounded)}`;
  }
  const steps = corners.map(([x = 0, y = 0], index) => {
    const [lastX = 0, lastY = 0] = corners[index - 1] ?? [];
    return pair((x - lastX) * radius, (y - lastY) * radius);
  });
  return `m${steps.join(" ")}z`;
}

export const marker = ({ x, y }: Spot, shape: string) => `M${pair(x, y)}${shape}`;

/** An arrow between two markers, whose middle swerves to the left by some pixels. */
export function arrow(from: Spot, to: Spot, radius: number, swerve: number) {
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  const gap = radius + 1.5;
  if (length < 2 * gap + 2) return { shaft: "", head: "" };
  const bend = Math.max(-0.5, Math.min(0.5, (2 * swerve) / length));
  const control = {
    x: (from.x + to.x) / 2 + (to.y - from.y) * bend,
    y: (from.y + to.y) / 2 - (to.x - from.x) * bend,
  };
  const size = Math.min(7, 2.5 + radius * 0.7, (length - 2 * gap) * 0.7);
  const start = toward(from, control, gap);
  const tip = toward(to, control, gap);
  const neck = toward(to, control, gap + size);
  const wing = { x: (tip.y - neck.y) * 0.38, y: (neck.x - tip.x) * 0.38 };
  const curve = bend ? `Q${pair(control.x, control.y)} ` : "L";
  const wings = [1, -1].map((side) => ({ x: neck.x + side * wing.x, y: neck.y + side * wing.y }));
  return {
    shaft: `M${pair(start.x, start.y)}${curve}${pair(neck.x, neck.y)}`,
    head: `${polyline([tip, ...wings])}Z`,
  };
}

function toward(from: Spot, to: Spot, distance: number): Spot {
  const share = distance / Math.hypot(to.x - from.x, to.y - from.y);
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

/** The outline of some spots on the screen, by Andrew's monotone chain. */
export function outline(spots: Spot[]): string {
  const sorted = spots.toSorted((a, b) => a.x - b.x || a.y - b.y);
  return `${polyline([...chain(sorted), ...chain(sorted.toReversed())])}Z`;
}

function chain(sorted: Spot[]): Spot[] {
  const kept: Spot[] = [];
  for (const next of sorted) {
    while (!turnsLeft(kept.at(-2), kept.at(-1), next)) kept.pop();
    kept.push(next);
  }
  return kept;
}

function turnsLeft(a: Spot | undefined, b: Spot | undefined, c: Spot): boolean {
  return !a || !b || (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x) > 0;
}
