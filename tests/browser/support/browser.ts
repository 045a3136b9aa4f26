/** Opens pages for a test, and fails it on a console error or a request to a third party. */

import { buffer } from "node:stream/consumers";
import {
  type Browser,
  type BrowserContextOptions,
  chromium,
  firefox,
  type Locator,
  type Page,
} from "playwright-core";
import { expect, inject, onTestFinished } from "vitest";

export const SITE = inject("site");
export const IN_FIREFOX = inject("engine") === "firefox";
export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 390, height: 800 };

const WAIT_MS = 45_000;
const OWN_BROWSER = inject("browsers")[Number(process.env.VITEST_POOL_ID) - 1] ?? "";

let connection: Promise<Browser> | undefined;

export interface PageOptions extends BrowserContextOptions {
  /** Errors that the test provokes. */
  expectedErrors?: RegExp;
}

/** No person can type into such a window, and there Firefox drops text, `change` and `blur`. */
function reportKeysWithoutFocus(): void {
  const report = () => {
    if (!document.hasFocus()) console.error("a key went to a background page: use bringToFront");
  };
  addEventListener("keydown", report, true);
}

/** A page in a browser profile of its own. */
export async function newPage({ expectedErrors, ...options }: PageOptions = {}): Promise<Page> {
  connection ??= (IN_FIREFOX ? firefox : chromium).connect(OWN_BROWSER);
  const context = await (await connection).newContext({
    viewport: DESKTOP,
    serviceWorkers: "block",
    ...options,
  });
  context.setDefaultTimeout(WAIT_MS);
  if (IN_FIREFOX) await context.addInitScript(reportKeysWithoutFocus);
  const problems: string[] = [];
  context.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  context.on("weberror", (error) => problems.push(String(error.error())));
  context.on("request", (request) => {
    const { protocol, hostname } = new URL(request.url());
    if (protocol.startsWith("http") && hostname !== "127.0.0.1")
      problems.push(`requested ${request.url()}`);
  });
  onTestFinished(async () => {
    const unexpected = problems.filter((problem) => !expectedErrors?.test(problem));
    await context.close();
    expect(unexpected).toEqual([]);
  });
  return context.newPage();
}

/** The text of all matches, polled until an assertion on it holds. */
export function expectText(locator: Locator) {
  return expect.poll(async () => (await locator.allTextContents()).join("\n"));
}

export function expectCount(locator: Locator) {
  return expect.poll(() => locator.count());
}

/** Playwright sees no download of a blob in Firefox, so this takes the file as it is handed over. */
async function offered(button: Locator): Promise<Buffer> {
  const waiting = await button.page().evaluateHandle(() => {
    const [blobs, create] = [new Map<string, Blob>(), URL.createObjectURL];
    URL.createObjectURL = (blob) => {
      const address = create(blob);
      blobs.set(address, blob as Blob);
      return address;
    };
    const file = new Promise<Blob | undefined>((resolve) => {
      HTMLAnchorElement.prototype.click = function () {
        resolve(blobs.get(this.href));
      };
    });
    return { file };
  });
  await button.click();
  const address = await waiting.evaluate(async ({ file }) => {
    const reader = new FileReader();
    reader.readAsDataURL((await file) as Blob);
    await new Promise((resolve) => reader.addEventListener("load", resolve));
    return String(reader.result);
  });
  return Buffer.from(address.slice(address.lastIndexOf(",") + 1), "base64");
}

/** Presses a button, and returns the file that the browser saves. */
export async function downloaded(button: Locator): Promise<Buffer> {
  if (IN_FIREFOX) return offered(button);
  const [download] = await Promise.all([button.page().waitForEvent("download"), button.click()]);
  return buffer(await download.createReadStream());
}
