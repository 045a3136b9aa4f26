// Playwright drives only its own build of Firefox; Puppeteer drives the one that people have.
import { launch } from "puppeteer-core";
import { expect, onTestFinished, test } from "vitest";
import { DESKTOP, SITE } from "./support/browser.ts";
import { findProgram } from "./support/programs.ts";

test("Firefox draws the first example, and compiles a typed loop", async () => {
  const executablePath = findProgram("FIREFOX", ["firefox-esr", "firefox"]);
  const browser = await launch({
    browser: "firefox",
    executablePath,
    defaultViewport: DESKTOP,
    timeout: 0,
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(90_000);
  const errors: unknown[] = [];
  page.on("pageerror", (error) => errors.push(error));
  const expectText = (selector: string) =>
    expect.poll(() =>
      page.$$eval(selector, (nodes) => nodes.map((node) => node.textContent).join()),
    );

  await page.goto(SITE);
  await page.waitForSelector("svg.picture path.point");
  await page.click(".cm-content");
  await page.keyboard.down("Control");
  await page.keyboard.press("a");
  await page.keyboard.up("Control");
  await page.keyboard.type("for(i=1;i<N;i++)A[i]+=A[i-1];");
  await expectText(".verdict-sign").toBe("S");
  await page.click("[role=tab]::-p-text(Assembly)");
  await expectText(".listing").toContain("vaddsd");
  await expect.poll(() => page.evaluate(() => location.hash)).toContain("#v1.");
  expect(errors).toEqual([]);
});
