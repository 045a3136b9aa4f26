import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { expectCount, expectText, SITE } from "./support/browser.ts";
import {
  contentOfLink,
  linkTo,
  openPlayground,
  openSource,
  Playground,
} from "./support/playground.ts";
import { findProgram } from "./support/programs.ts";

const OWN_WORK = "for (i = 0; i < N; i++) Mine[i] = 0;";
const expectAddress = ({ page }: Playground) => expect.poll(() => contentOfLink(page.url()));

test("the address holds what is shown, without a new entry in the history", async () => {
  const playground = await openPlayground();
  await expect.poll(() => playground.page.url()).toBe(`${SITE}#example=matmul`);
  const entries = await playground.page.evaluate(() => history.length);
  await playground.write(OWN_WORK);
  await playground.control("N").fill("7");
  await playground.show("Assembly");
  await playground.press("Intel");
  await expectAddress(playground).toEqual({
    files: [{ name: "matmul.c", text: OWN_WORK }],
    options: { syntax: "intel" },
    view: { open: "assembly", pictureSizes: { N: 7 } },
  });
  expect(await playground.page.evaluate(() => history.length)).toBe(entries);

  const elsewhere = await openPlayground(new URL(playground.page.url()).hash.slice(1));
  await expectText(elsewhere.source).toBe(OWN_WORK);
  await expectText(elsewhere.view).toContain("intel_syntax");
});

test("work survives a reload at once, and a visit without a link", async () => {
  const playground = await openPlayground();
  await playground.write(OWN_WORK);
  await playground.page.reload();
  await expectText(playground.source).toBe(OWN_WORK);
  const later = new Playground(await playground.page.context().newPage());
  await later.page.goto(SITE);
  await expectText(later.source).toBe(OWN_WORK);
});

test("work survives a reload that overtakes the change of the history entry", async () => {
  const playground = await openPlayground("example=matmul");
  await playground.settled();
  await playground.page.evaluate(() => {
    history.replaceState = () => {};
  });
  await playground.write(OWN_WORK);
  await playground.page.reload();
  await expectText(playground.source).toBe(OWN_WORK);
});

test("opening a link, and editing it, leaves the visitor's own work", async () => {
  const playground = await openPlayground();
  await playground.write(OWN_WORK);
  await playground.page.goto(
    `${SITE}#${linkTo({ files: [{ name: "theirs.c", text: "int theirs;" }] })}`,
  );
  await expectText(playground.source).toBe("int theirs;");
  await playground.write("int theirs, changed;");
  await playground.press("Back to my work");
  await expectText(playground.source).toBe(OWN_WORK);
  await playground.press("Open", /^theirs\.c/);
  await expectText(playground.source).toBe("int theirs, changed;");
  await playground.page.goBack();
  await expectText(playground.source).toBe(OWN_WORK);
});

test("a link that can't be opened says why, and the work stays", async () => {
  const playground = await openPlayground();
  await playground.write(OWN_WORK);
  const whole = linkTo({ files: [{ name: "a.c", text: "int a;" }] });
  const links: [string, string][] = [
    [whole.slice(0, -6), "cut short"],
    [whole.replace("v1", "v2"), "newer version"],
    [linkTo({ files: [{ name: "a.c", text: " ".repeat(2 << 20) }] }), "too large"],
    ["example=unheard-of", "unknown example"],
  ];
  for (const [link, reason] of links) {
    await playground.page.goto(`${SITE}#${link}`);
    await expectText(playground.root.getByRole("alert")).toContain(reason);
    await expectText(playground.source).toBe(OWN_WORK);
  }
});

test("text from a link stays text", async () => {
  const markup = "<img src=x id=planted>";
  const text = `#include <stdio.h>\n// ${markup}\nint main(void) { puts("${markup}"); }\n`;
  const playground = await openPlayground(
    linkTo({ files: [{ name: `${markup}.c`, text }], view: { open: "output" } }),
  );
  await expectText(playground.region("What the program printed")).toContain(markup);
  await playground.show("Assembly");
  await expectText(playground.view).toContain(markup);
  await playground.press("Share");
  await expect.poll(() => playground.control("Embed").inputValue()).toContain("&lt;img src=x");
  await expectCount(playground.root.locator("#planted")).toBe(0);
});

test("Share copies the link", async () => {
  const playground = await openSource(OWN_WORK);
  await playground.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await playground.press("Share", "Copy: Link");
  await playground.button("Copied").waitFor();
  const link = await playground.page.evaluate(() => navigator.clipboard.readText());
  expect(contentOfLink(link)).toMatchObject({ files: [{ text: OWN_WORK }] });
  expect(await playground.control("Markdown").inputValue()).toBe(`[kernel.c in scoplab](${link})`);
});

test("the page and the command line read each other's links", async () => {
  const scoplab = (...words: string[]) =>
    execFileSync(findProgram("SCOPLAB_CLI", ["scoplab"]), words, { encoding: "utf8" }).trim();
  const file = "web/src/learn/examples/program.c";
  const playground = await openPlayground(
    new URL(scoplab("link", file, "--base", SITE)).hash.slice(1),
  );
  await expectText(playground.source).toContain("int P[N][N];");
  await playground.write(readFileSync(file, "utf8").replace("N 8", "N 2"));
  await expect.poll(() => JSON.stringify(contentOfLink(playground.page.url()))).toContain("N 2");
  expect(scoplab("run", playground.page.url())).toBe("1\n  1  1");
});
