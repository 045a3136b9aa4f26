/** The playground as a visitor handles it: by the names of its controls. */

import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Locator, Page } from "playwright-core";
import { expectCount, IN_FIREFOX, newPage, type PageOptions, SITE } from "./browser.ts";

export class Playground {
  readonly page: Page;
  readonly root: Locator;

  constructor(page: Page, root = page.locator("body")) {
    this.page = page;
    this.root = root;
  }

  get source(): Locator {
    return this.editor("C source");
  }

  /** The verdicts, errors and fixes below the editor. */
  get findings(): Locator {
    return this.region("Findings");
  }

  get fileNames(): Locator {
    return this.control("Files").getByRole("button");
  }

  /** The innermost open panel. */
  get view(): Locator {
    return this.root.getByRole("tabpanel").last();
  }

  get picture(): Locator {
    return this.root.locator("svg.picture");
  }

  editor(name: string): Locator {
    return this.root.getByRole("textbox", { name, exact: true });
  }

  region(name: string): Locator {
    return this.root.getByRole("region", { name, exact: true });
  }

  button(name: string | RegExp): Locator {
    return this.root.getByRole("button", { name, exact: true });
  }

  control(label: string): Locator {
    return this.root.getByLabel(label, { exact: true });
  }

  async press(...buttons: (string | RegExp)[]): Promise<void> {
    for (const name of buttons) await this.button(name).click();
  }

  async show(...tabs: string[]): Promise<void> {
    for (const name of tabs) await this.root.getByRole("tab", { name, exact: true }).click();
  }

  async write(text: string, editor = this.source): Promise<void> {
    await editor.press("ControlOrMeta+a");
    if (!IN_FIREFOX) return this.page.keyboard.insertText(text);
    // There, Playwright imitates `insertText` by changes to the DOM, which leave a stray line.
    await editor.evaluate((node, pasted) => {
      const paste = new Event("paste", { bubbles: true, cancelable: true });
      node.dispatchEvent(Object.assign(paste, { clipboardData: { getData: () => pasted } }));
    }, text);
  }

  /** Waits until the verdicts are there and the open view is up to date. */
  async settled(): Promise<void> {
    await this.findings.waitFor({ state: "attached" });
    await expectCount(this.root.locator("[aria-busy=true]")).toBe(0);
  }
}

export async function openPlayground(fragment = "", options?: PageOptions): Promise<Playground> {
  const page = await newPage(options);
  await page.goto(fragment ? `${SITE}#${fragment}` : SITE);
  return new Playground(page);
}

export function openSource(text: string, open = "scops", options = {}): Promise<Playground> {
  return openPlayground(linkTo({ files: [{ name: "kernel.c", text }], options, view: { open } }));
}

/** The format of links, written with Node's zlib rather than with the code under test. */
export function linkTo(content: unknown): string {
  return `v1.${deflateRawSync(JSON.stringify(content)).toString("base64url")}`;
}

export function contentOfLink(address: string): unknown {
  const payload = address.split("#v1.")[1];
  return payload && JSON.parse(inflateRawSync(Buffer.from(payload, "base64url")).toString());
}
