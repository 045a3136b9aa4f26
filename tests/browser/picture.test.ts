import type { Locator } from "playwright-core";
import { expect, test } from "vitest";
import { downloaded, expectCount, expectText } from "./support/browser.ts";
import { openPlayground, openSource, type Playground } from "./support/playground.ts";

const SQUARE = "for (i = 1; i < N; i++) for (j = 0; j < N; j++) A[i][j] = A[i-1][j] + B[j];";

const expectContents = ({ picture }: Playground) =>
  expect.poll(() => picture.getAttribute("aria-label"));
const drawing = (picture: Locator) => picture.locator("path.point").first().getAttribute("d");

test("points and arrows follow the sliders, and a kind of arrow can be hidden", async () => {
  const playground = await openSource(SQUARE, "space");
  await playground.control("N").fill("5");
  await expectContents(playground).toBe("20 points and 15 arrows");
  await playground.press("read after write");
  await expectContents(playground).toBe("20 points and 0 arrows");
});

test("pointing at a dot shows its cells and its statement", async () => {
  const playground = await openSource(SQUARE, "space");
  await playground.control("N").fill("3");
  await expectContents(playground).toContain("6 points");
  const dots = await playground.picture.locator("path.point").first().boundingBox();
  if (!dots) throw new Error("no dots");
  await playground.page.mouse.move(dots.x + dots.width - 3, dots.y + 3);
  await expectText(playground.view.locator(".instance")).toMatch(
    /S0\[i=2, j=2\].*reads A\[1\]\[2\] B\[2\].*writes A\[2\]\[2\]/,
  );
  await expectCount(playground.view.locator(".cells rect")).toBe(3);
  await expectCount(playground.source.locator(".cm-line.lit")).toBe(1);
});

test("the order is stepped through and played, and one side morphs into the other", async () => {
  const playground = await openSource(SQUARE, "space", { script: "interchange i j\n" });
  await playground.control("N").fill("4");
  await expectContents(playground).toContain("12 points");
  await playground.control("Step").fill("2");
  await expectText(playground.view.locator(".instance")).toContain("S0[i=2, j=0]");
  await playground.press("Play the order");
  await expectText(playground.view).toContain("12 of 12");

  await playground.press("Morph");
  await expectText(playground.view).toContain("100%");
  await expectText(playground.picture.locator(".panel-title")).toBe("Transformed");
  const transformed = await drawing(playground.picture);
  await playground.control("Progress").fill("0");
  await expectText(playground.picture.locator(".panel-title")).toBe("As written");
  expect(await drawing(playground.picture)).not.toBe(transformed);
});

test("tiles are coloured and said to be scaled down, and the picture is exported", async () => {
  const playground = await openPlayground("example=seidel");
  await expectCount(playground.picture.locator(".patches path")).toBeGreaterThan(4);
  await expectText(playground.view.locator(".notes")).toMatch(/tile/i);
  const svg = String(await downloaded(playground.button("SVG")));
  expect(svg).toMatch(/^<svg[^>]*xmlns=.*As written.*fill="rgb\(0, 114, 178\)"/);
  const png = await downloaded(playground.button("PNG"));
  expect(png.toString("latin1", 1, 4)).toBe("PNG");
  expect(png.length).toBeGreaterThan(10_000);
});

test("a wavefront is coloured", async () => {
  const playground = await openPlayground("example=wavefront");
  await playground.control("n").fill("5");
  await expectContents(playground).toContain("16 points");
  await playground.control("Colour").selectOption({ label: "Wavefront" });
  await expectCount(playground.picture.locator(".patches").last().locator("path")).toBe(7);
});

test("a deep nest turns in 3-D, and is sliced", async () => {
  const playground = await openPlayground("example=contraction");
  await playground.control("n").fill("4");
  await expectContents(playground).toContain("64 points");
  const start = await drawing(playground.picture);
  await playground.picture.press("ArrowLeft");
  await expect.poll(() => drawing(playground.picture)).not.toBe(start);
  const turned = await drawing(playground.picture);
  await playground.picture.dragTo(playground.picture, { targetPosition: { x: 60, y: 60 } });
  await expect.poll(() => drawing(playground.picture)).not.toBe(turned);

  await playground.press("2-D");
  await expectContents(playground).toContain("16 points");
  await playground.control("Across").selectOption({ label: "i" });
  await playground.control("Slice at j").fill("2");
  await playground.control("Step").fill("1");
  await expectText(playground.view.locator(".instance")).toContain("S0[i=0, j=2, k=0, l=0]");
});

test("a witness is a red arrow in the transformed picture", async () => {
  const playground = await openPlayground("example=witness");
  await playground.press("Show it");
  await expectText(playground.view).toContain("broken by the new order");
  await expectCount(playground.picture.locator(".shaft.violated")).toBeGreaterThan(0);
});

test("thousands of points share their elements", async () => {
  const playground = await openSource(SQUARE, "space");
  await playground.control("N").fill("70");
  await expectContents(playground).toContain("4,830 points");
  expect(await playground.picture.locator("path").count()).toBeLessThan(600);
});
