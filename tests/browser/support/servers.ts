/** Starts what a project's test files share: the built site under its deployed headers, and a browser. */

import { chromium, firefox } from "playwright-core";
import { preview } from "vite";
import type { TestProject } from "vitest/node";
import { findProgram } from "./programs.ts";

declare module "vitest" {
  interface ProvidedContext {
    site: string;
    engine: "chromium" | "firefox";
    browser: string;
  }
}

const LAUNCHERS = {
  chromium: () =>
    chromium.launchServer({
      host: "127.0.0.1",
      // Each new window would load the address bar's pop-ups, which costs as much as a test.
      args: [
        "--disable-gpu",
        "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PaintHolding,Translate,MediaRouter,OptimizationHints",
      ],
      executablePath: findProgram("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]),
    }),
  // This channel drives the Firefox that people have, by WebDriver BiDi. From version 1.65 on,
  // Playwright sends a command that Firefox 153 lacks.
  firefox: () =>
    firefox.launchServer({
      host: "127.0.0.1",
      channel: "moz-firefox",
      executablePath: findProgram("FIREFOX", ["firefox-esr", "firefox"]),
    }),
};

export default async function start(project: TestProject) {
  const site = await preview({
    configFile: "web/vite.config.ts",
    preview: { port: 0, host: "127.0.0.1" },
  });
  const browser = await LAUNCHERS[project.getProvidedContext().engine]();
  project.provide("site", site.resolvedUrls?.local[0] ?? "");
  project.provide("browser", browser.wsEndpoint());
  return async () => {
    await browser.close();
    await site.close();
  };
}
