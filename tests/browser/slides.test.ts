/** Pictures can be read without the page around them. */

import type { Locator } from "playwright-core";
import { expect, test } from "vitest";
import { downloaded, expectCount, expectText } from "./support/browser.ts";
import { openPlayground, openSource, type Playground } from "./support/playground.ts";

const STENCIL = "for (t = 0; t < T; t++) for (i = 1; i < N - 1; i++) A[i] = (A[i-1] + A[i+1]) / 2;";

async function panels({ picture }: Playground): Promise<[Locator, Locator]> {
  await expectCount(picture.locator(".panel-title")).toBe(2);
  return [picture.locator("> g").first(), picture.locator("> g").last()];
}

/** The data of each mark, of which a path holds many. */
async function marks(paths: Locator): Promise<string[]> {
  const all = await paths.evaluateAll((nodes) => nodes.map((node) => node.getAttribute("d") ?? ""));
  return all.flatMap((data) => data.split("M").slice(1));
}

async function centres(paths: Locator) {
  return (await marks(paths)).map((mark) => {
    const [x = 0, y = 0] = mark.split(/[ m]/).map(Number);
    return { x, y };
  });
}

test("arrows between the same two points take different ways", async () => {
  const playground = await openSource(STENCIL, "space", { script: "skew i by t\ntile t i by 32" });
  const [written] = await panels(playground);
  const flow = await marks(written.locator(".shaft.raw"));
  const anti = await marks(written.locator(".shaft.war"));
  expect(anti.length).toBeGreaterThan(50);
  expect(anti.filter((shaft) => flow.includes(shaft))).toEqual([]);
});

test("a skewed axis is labelled with its formula, also in the export", async () => {
  const playground = await openSource(STENCIL, "space", { script: "skew i by t\ntile t i by 32" });
  const [written, transformed] = await panels(playground);
  await expectText(written.locator(".axis-name")).toBe("i\nt");
  await expectText(transformed.locator(".axis-name")).toBe("t + i\nt");
  const svg = String(await downloaded(playground.button("SVG")));
  for (const text of ["t + i", "S0", "read after write", "write after read", "scaled down"])
    expect(svg).toContain(text);
});

test.each([2, 4, 7])("the markers of %i statements at one point do not touch", async (count) => {
  const body = Array.from({ length: count }, (_, index) => `A${index}[i][j] = ${index};`);
  const source = `for (i = 0; i < N; i++) for (j = 0; j < N; j++) { ${body.join(" ")} }`;
  const [written] = await panels(await openSource(source, "space"));
  const spots = await centres(written.locator(".point"));
  const circle = (await marks(written.locator(".point"))).find((mark) => mark.includes("a"));
  const radius = Number(circle?.match(/a([\d.]+)/)?.[1]);
  const distances = spots.flatMap((a, index) =>
    spots.slice(0, index).map((b) => Math.hypot(a.x - b.x, a.y - b.y)),
  );
  expect(radius).toBeGreaterThan(2);
  expect(distances.reduce((a, b) => Math.min(a, b))).toBeGreaterThan(2.5 * radius);
});

test.each([
  ["fusion", [true, false]],
  ["distribution", [false, true]],
])("%s shows which loops run one after the other", async (example, expected) => {
  const isApart = async (panel: Locator) => {
    const across = async (hue: string) => (await centres(panel.locator(hue))).map(({ x }) => x);
    const [first, second] = [await across(".point.hue-0"), await across(".point.hue-1")];
    return Math.max(...first) < Math.min(...second) || Math.max(...second) < Math.min(...first);
  };
  const both = await panels(await openPlayground(`example=${example}&view=space`));
  expect(await Promise.all(both.map(isApart))).toEqual(expected);
});

test("time tiling fills its panel", async () => {
  const [, transformed] = await panels(await openPlayground("example=jacobi&view=space"));
  const spots = await centres(transformed.locator(".point"));
  const squares = new Set(spots.map(({ x, y }) => `${Math.floor(x / 30)} ${Math.floor(y / 30)}`));
  expect(squares.size).toBeGreaterThan(40);
});

test("an interchange is coloured by its order", async () => {
  const [written, transformed] = await panels(
    await openPlayground("example=interchange&view=space"),
  );
  const rows = async (panel: Locator) =>
    new Set((await centres(panel.locator(".point.ramp-0"))).map(({ y }) => y)).size;
  expect([await rows(written), await rows(transformed)]).toEqual([12, 2]);
});
