/** Starts what all test files share: the built site under its deployed headers, and one Chromium. */

import { chromium } from "playwright-core";
import { preview } from "vite";
import type { TestProject } from "vitest/node";
import { findProgram } from "./programs.ts";

declare module "vitest" {
  interface ProvidedContext {
    site: string;
    browser: string;
  }
}

export default async function start(project: TestProject) {
  const site = await preview({
    configFile: "web/vite.config.ts",
    preview: { port: 0, host: "127.0.0.1" },
  });
  const browser = await chromium.launchServer({
    host: "127.0.0.1",
    // Each new window would load the address bar's pop-ups, which costs as much as a test.
    args: [
      "--disable-gpu",
      "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PaintHolding,Translate,MediaRouter,OptimizationHints",
    ],
    executablePath: findProgram("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]),
  });
  project.provide("site", site.resolvedUrls?.local[0] ?? "");
  project.provide("browser", browser.wsEndpoint());
  return async () => {
    await browser.close();
    await site.close();
  };
}
