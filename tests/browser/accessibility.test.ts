import axe from "axe-core";
import { expect, test } from "vitest";
import { VIEW_GROUPS } from "../../web/src/state/views.ts";
import { DESKTOP, expectText, PHONE } from "./support/browser.ts";
import { openPlayground, type Playground } from "./support/playground.ts";

async function expectUsable({ page }: Playground, place: string): Promise<void> {
  const findings = await page.evaluate(async () => {
    const { violations } = await (window as unknown as { axe: typeof axe }).axe.run({
      resultTypes: ["violations"],
    });
    return violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  });
  expect.soft(findings, place).toEqual([]);
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  expect.soft(overflow, `${place} is wider than the screen`).toBeLessThanOrEqual(0);
}

test.each([
  { device: "desktop", viewport: DESKTOP, colorScheme: "light" },
  { device: "phone", viewport: PHONE, colorScheme: "dark" },
] as const)(
  "every view and dialog passes axe and fits: $device, $colorScheme",
  async ({ viewport, colorScheme }) => {
    const playground = await openPlayground("example=unprofitable", { viewport, colorScheme });
    await playground.page.evaluate(axe.source);
    for (const { title: group, views } of VIEW_GROUPS) {
      for (const { title } of views) {
        await playground.show(...(views.length > 1 ? [group, title] : [group]));
        await playground.settled();
        await expectUsable(playground, title);
      }
    }
    for (const dialog of ["Examples", "Open", "Options", "Share", "Tour"]) {
      await playground.press(dialog);
      await expectUsable(playground, dialog);
      await playground.press("Close");
    }
    await playground.press("Tour", /Tiling a stencil/);
    await playground.write("tile t i by 32", playground.editor("Script"));
    await playground.region("Refused step").waitFor();
    await playground.settled();
    await expectUsable(playground, "a lesson with a refused step");
  },
);

test("the keyboard leaves the editor, moves the divider and reaches the views", async () => {
  const playground = await openPlayground();
  const { keyboard } = playground.page;
  const focused = playground.root.locator(":focus");
  async function tabTo(selector: string) {
    for (
      let presses = 0;
      !(await focused.and(playground.page.locator(selector)).count());
      presses++
    ) {
      expect(presses, `presses of Tab to reach ${selector}`).toBeLessThan(30);
      await keyboard.press("Tab");
    }
  }
  await playground.settled();
  await tabTo(".cm-content");
  await tabTo(".divider");
  const width = async () => (await playground.region("Source").boundingBox())?.width ?? 0;
  const before = await width();
  await keyboard.press("ArrowRight");
  await expect.poll(width).toBeGreaterThan(before);
  await tabTo("[role=tab]");
  await keyboard.press("ArrowRight");
  await expectText(focused).toBe("Schedule");
  await expectText(playground.view).toContain("Before");

  await playground.button("Examples").press("Enter");
  await playground.root.getByRole("dialog").waitFor();
  await keyboard.press("Escape");
  await expectText(focused).toBe("Examples");
});

test("the theme and the panes' widths survive a reload", async () => {
  const playground = await openPlayground("", { colorScheme: "light" });
  const { page } = playground;
  await playground.press("Switch between light and dark");
  await playground.control("Width of the editor").dragTo(playground.button("Tour"));
  const width = await playground.control("Width of the editor").getAttribute("aria-valuenow");
  expect(Number(width)).toBeLessThan(35);
  await page.reload();
  expect(await playground.control("Width of the editor").getAttribute("aria-valuenow")).toBe(width);
  const background = await page
    .locator(".playground")
    .evaluate((root) => getComputedStyle(root).backgroundColor);
  expect(background).toBe("rgb(21, 24, 30)");
});

test("on a phone, choosing a view brings it into sight", async () => {
  const playground = await openPlayground("", { viewport: PHONE });
  await playground.show("Assembly");
  await expect.poll(async () => (await playground.view.boundingBox())?.y).toBeLessThan(100);
});
