import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { expectCount, expectText, newPage, SITE } from "./support/browser.ts";
import { serveFolder, temporaryFolder } from "./support/host.ts";
import { recipeFiles } from "./support/manual.ts";
import { contentOfLink, linkTo, openPlayground, Playground } from "./support/playground.ts";
import { findProgram } from "./support/programs.ts";

const SCRIPT = `<script type="module" src="${SITE}scoplab-playground.js"></script>`;
const element = (attributes: string, array = "A") =>
  `<scoplab-playground ${attributes}><pre><code>for (i = 0; i &lt; N; i++)\n  ${array}[i] += 1;</code></pre></scoplab-playground>`;
const embedded = (page: Page, position = 0) =>
  new Playground(page, page.locator("scoplab-playground").nth(position));

async function visit(folder: string, headers = {}): Promise<Page> {
  const page = await newPage();
  await page.goto((await serveFolder(folder, headers)).address);
  return page;
}

const visitHtml = (html: string) =>
  visit(temporaryFolder({ "index.html": `<!doctype html>${html}` }));

test("the plain recipe works from another origin, under the documented policy", async () => {
  const files = recipeFiles("html", SITE);
  const policy = files.policy?.replace("Content-Security-Policy:", "").replace(/\s+/g, " ");
  const page = await visit(temporaryFolder(files), { "Content-Security-Policy": policy });
  const playground = embedded(page);
  await expectText(playground.findings).toContain("parallel");
  await playground.picture.waitFor();

  await playground.write("for (i = 1; i < N; i++) Edited[i] = Edited[i - 1];");
  await expectText(playground.findings).toContain("sequential");
  const link = playground.root.getByRole("link", { name: "Open in playground" });
  await expect
    .poll(async () => JSON.stringify(contentOfLink((await link.getAttribute("href")) ?? "")))
    .toContain("Edited");
  const [full] = await Promise.all([page.context().waitForEvent("page"), link.click()]);
  await expectText(new Playground(full).source).toContain("Edited");
  expect(new URL(page.url()).hash).toBe("");
  expect(await page.evaluate(() => localStorage.length)).toBe(0);
});

test.each([
  { recipe: "mdbook", variable: "MDBOOK", output: "book" },
  { recipe: "mkdocs", variable: "MKDOCS", output: "site" },
])(
  "the $recipe recipe turns a fenced block into a playground",
  async ({ recipe, variable, output }) => {
    const folder = temporaryFolder(recipeFiles(recipe, SITE));
    execFileSync(findProgram(variable, [recipe]), ["build"], { cwd: folder, stdio: "pipe" });
    const page = await visit(join(folder, output));
    const playground = embedded(page);
    await expectText(playground.findings).toContain("parallel");
    // Both tools bind S to their search.
    await playground.source.press("ControlOrMeta+End");
    await playground.source.pressSequentially("// s?n");
    await expectText(playground.source).toMatch(/^for \(i = 1; i < N; i\+\+\).*\/\/ s\?n$/);

    const second = embedded(page, 1);
    await second.root.scrollIntoViewIfNeeded();
    await expectText(second.root.locator(".listing")).toContain("%ymm");
  },
);

test("without JavaScript the code block is what readers see", async () => {
  const page = await newPage({ javaScriptEnabled: false });
  await page.goto((await serveFolder(temporaryFolder(recipeFiles("html", SITE)))).address);
  expect(await page.locator("scoplab-playground").innerText()).toContain("i < N");
});

test("twenty on a page load as they come into view, from a sub-path, with one worker and one download", async () => {
  const elements = Array.from({ length: 20 }, (_, index) =>
    element('views="scops" height="200"', `A${index}`),
  );
  const html = `<!doctype html><script type="module" src="deep/lab/scoplab-playground.js"></script>
    <p style="height: 2000px"></p>${elements.join('<p style="height: 300px"></p>')}`;
  const folder = temporaryFolder({ "index.html": html });
  cpSync("web/dist", join(folder, "deep/lab"), { recursive: true });
  const { address, requests } = await serveFolder(folder);
  const page = await newPage();
  await page.goto(address, { waitUntil: "networkidle" });
  expect(requests.filter((path) => /\/assets\/(?!preload-helper)/.test(path))).toEqual([]);
  for (let index = 0; index < 20; index++) {
    const { root } = embedded(page, index);
    await root.scrollIntoViewIfNeeded();
    await expectText(root.locator(".facts")).toContain(`double A${index}[`);
  }
  expect(page.workers()).toHaveLength(1);
  expect(requests.filter((path) => path.endsWith(".wasm"))).toHaveLength(1);
});

test("attributes choose what is shown, and styles cross neither way", async () => {
  const page = await visitHtml(`${SCRIPT}
    <style>html { font-size: 5px } body, body * { color: red !important; letter-spacing: 9px } button { display: none }</style>
    ${element(`views="source assembly transform" options='{"cpu": "sse2"}' script="reverse i; vectorize i" height="333" theme="dark" readonly`)}
    ${element('views="nonsense"')}<p class="muted toolbar">outside</p>`);
  const playground = embedded(page);
  await expectText(playground.root.getByRole("tab")).toBe("Assembly\nTransform");
  await expectText(playground.view).toMatch(/\saddpd/);
  await playground.show("Transform");
  await expectText(playground.view.locator(".steps")).toContain("2 of 2");
  await playground.source.pressSequentially("typed");
  await expectText(playground.source).not.toContain("typed");
  expect((await playground.root.boundingBox())?.height).toBe(333);

  const inside = await playground.source.evaluate((node) => {
    const { color, letterSpacing, fontSize } = getComputedStyle(node);
    return [color, letterSpacing, fontSize];
  });
  expect(inside).toEqual(["rgb(223, 227, 234)", "normal", "14px"]);
  expect(await page.getByText("outside").evaluate((node) => getComputedStyle(node).display)).toBe(
    "block",
  );

  const wrong = embedded(page, 1).root;
  await expectText(wrong.getByRole("alert")).toContain("There is no view “nonsense”");
  expect(await wrong.locator("pre").isVisible()).toBe(true);
});

test("both snippets of Share work when pasted into a page", async () => {
  const files = [
    {
      name: "kernel.c",
      text: '#include "n.h"\nvoid f(double *A) { for (int i = 0; i < N && N > 0; i++) A[i] += 1; }\n',
    },
    { name: "n.h", text: "#define N 64 // it's <big>\n" },
  ];
  const sharing = await openPlayground(
    linkTo({ files, options: { syntax: "intel" }, view: { open: "assembly" } }),
  );
  await sharing.press("Share");
  const asElement = await sharing.control("Embed").inputValue();
  const asFrame = await sharing.control("Embed where scripts are forbidden").inputValue();

  await expectText(embedded(await visitHtml(asElement)).root.locator(".listing")).toMatch(
    /vaddpd\s+ymm/,
  );
  const policy = { "Content-Security-Policy": "script-src 'none'" };
  const page = await visit(
    temporaryFolder({ "index.html": asFrame.replace("#", "?views=assembly&amp;theme=dark#") }),
    policy,
  );
  const frame = page.frameLocator("iframe");
  await expectText(frame.locator(".listing")).toMatch(/vaddpd\s+ymm/);
  await expectCount(frame.locator(".cm-editor")).toBe(0);
});
