/** Starts the built site under its deployed headers, and a browser for each of a project's workers. */

import { chromium, firefox } from "playwright-core";
import { preview } from "vite";
import type { TestProject } from "vitest/node";
import { findProgram } from "./programs.ts";

declare module "vitest" {
  interface ProvidedContext {
    site: string;
    engine: "chromium" | "firefox";
    browsers: string[];
  }
}

const LAUNCHERS = {
  chromium: () =>
    chromium.launchServer({
      host: "127.0.0.1",
      // Each new window would load the address bar's pop-ups, which costs as much as a test.
      args: [
        "--disable-gpu",
        "--enable-unsafe-webgpu",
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
  // A browser has one focused window and one clipboard, which tests would take from each other.
  const launch = LAUNCHERS[project.getProvidedContext().engine];
  const browsers = await Promise.all(Array.from({ length: project.config.maxWorkers }, launch));
  project.provide("site", site.resolvedUrls?.local[0] ?? "");
  project.provide(
    "browsers",
    browsers.map((browser) => browser.wsEndpoint()),
  );
  return async () => {
    await Promise.all(browsers.map((browser) => browser.close()));
    await site.close();
  };
}
