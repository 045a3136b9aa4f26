import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { marked } from "marked";
import type { Locator, Page } from "playwright-core";
import { expect, test } from "vitest";
import {
  DESKTOP,
  expectCount,
  expectText,
  newPage,
  type PageOptions,
  PHONE,
  SITE,
} from "./support/browser.ts";
import { serveFolder, temporaryFolder } from "./support/host.ts";
import { recipeFiles } from "./support/manual.ts";
import { contentOfLink, linkTo, openPlayground, Playground } from "./support/playground.ts";
import { findProgram } from "./support/programs.ts";

const SCRIPT = `<script type="module" src="${SITE}scoplab-playground.js"></script>`;
const element = (attributes: string, array = "A") =>
  `<scoplab-playground ${attributes}><pre><code>for (i = 0; i &lt; N; i++)\n  ${array}[i] += 1;</code></pre></scoplab-playground>`;
const embedded = (page: Page, position = 0) =>
  new Playground(page, page.locator("scoplab-playground").nth(position));

async function visit(folder: string, headers = {}, options?: PageOptions): Promise<Page> {
  const page = await newPage(options);
  await page.goto((await serveFolder(folder, headers)).address);
  return page;
}

const visitHtml = (html: string, options?: PageOptions) =>
  visit(temporaryFolder({ "index.html": `<!doctype html>${html}` }), {}, options);

/** Builds the manual's recipe for mdBook or MkDocs, with some files replaced. */
function visitGenerated(tool: string, files = {}): Promise<Page> {
  const folder = temporaryFolder({ ...recipeFiles(tool, SITE), ...files });
  execFileSync(findProgram(tool.toUpperCase(), [tool]), ["build"], { cwd: folder, stdio: "pipe" });
  return visit(join(folder, tool === "mdbook" ? "book" : "site"));
}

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

test.each(["mdbook", "mkdocs"])(
  "the %s recipe turns a fenced block into a playground",
  async (tool) => {
    const page = await visitGenerated(tool);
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

/** What Markdown, or a site generator before it, likes to change. */
const AWKWARD = `

void f(double a, double b, double *A, double *B) {
  int unused[2][1] = {{1}, {2}}; /* {% raw %} {{#include gone.md}}
\`\`\`
a fence
\`\`\`
*/
${"  "}

	for (int i = 0; i < 9; i++)
    A[i] = a*b*B[i] + _x_;

  # define __y__ "&amp; </code>"
}
`;

test.each(["marked", "mdbook", "mkdocs"])("Share's snippet survives %s", async (tool) => {
  // mdBook's highlighter widens tabs in the reader's browser, which no markup prevents.
  const text = tool === "mdbook" ? AWKWARD.replace("\t", "    ") : AWKWARD;
  const files = [{ name: "src/_a*b*.c", text }];
  const sharing = await openPlayground(linkTo({ files, view: { open: "scops" } }));
  await sharing.press("Share");
  const [snippet, link] = await Promise.all(
    ["Embed", "Markdown"].map((label) => sharing.control(label).inputValue()),
  );
  const markdown = `Before.\n\n${snippet}\n\nAfter, *stressed*: ${link}\n`;
  const page =
    tool === "marked"
      ? await visitHtml(await marked(markdown))
      : await visitGenerated(tool, { "src/loops.md": markdown, "docs/index.md": markdown });
  const { root } = embedded(page);
  const full = root.getByRole("link", { name: "Open in playground" });
  await expect
    .poll(async () => contentOfLink((await full.getAttribute("href")) ?? ""))
    .toMatchObject({ files });
  await expectText(page.locator("p > em")).toBe("stressed");
  await expectText(page.locator("p > em + a")).toBe("src/_a*b*.c in scoplab");
});

test("a reset can be undone, and a double click on it resets once", async () => {
  const playground = embedded(await visitHtml(SCRIPT + element('views="source"')));
  await playground.write("int mine;");
  await playground.button("Reset").dblclick();
  await expectText(playground.source).toContain("A[i] += 1;");
  await playground.press("Undo the reset");
  await expectText(playground.source).toBe("int mine;");
});

/** How much of each match a reader sees, from 0 to 1, without scrolling anything. */
const visibleShares = (locator: Locator) =>
  locator.evaluateAll(
    (nodes) =>
      new Promise<number[]>((resolve) => {
        const observer = new IntersectionObserver((entries) => {
          observer.disconnect();
          resolve(entries.map(({ intersectionRatio }) => intersectionRatio));
        });
        for (const node of nodes) observer.observe(node);
        if (nodes.length === 0) resolve([]);
      }),
  );

const expectWhollyVisible = (locator: Locator) =>
  expect.poll(async () => (await visibleShares(locator)).filter((share) => share > 0.98).length);

test.each([
  { place: "on a phone", viewport: PHONE, attributes: "", lines: 12 },
  { place: "on a phone, at a given height", viewport: PHONE, attributes: "height=460", lines: 9 },
  { place: "in a column", viewport: DESKTOP, attributes: 'style="width: 374px"', lines: 12 },
])("the source and the result are in sight $place", async ({ viewport, attributes, lines }) => {
  const page = await visitHtml(
    SCRIPT + element(`${attributes} settings='{"cacheSizes": {"N": 4096}}'`),
    { viewport },
  );
  const playground = embedded(page);
  const { root } = playground;
  await expectWhollyVisible(playground.picture).toBe(1);
  const picture = await playground.picture.boundingBox();
  expect(picture?.width).toBeGreaterThan(340);
  expect(picture?.height).toBeGreaterThan(180);

  await playground.show("Assembly");
  const listing = root.locator(".listing");
  await expectText(listing).toContain("kernel:");
  await expectWhollyVisible(listing).toBe(1);
  expect((await listing.boundingBox())?.height).toBeGreaterThan(lines * 20);

  // A view that is picked starts by itself, so a press of Simulate could land on Stop.
  await playground.show("Run", "Cache");
  await root.locator(".figures").first().waitFor();
  await expectWhollyVisible(playground.button("Simulate")).toBe(1);
  await expectWhollyVisible(root.locator(".figures tr")).toBeGreaterThan(1);
  await expectWhollyVisible(root.locator(".cm-line")).toBeGreaterThan(1);
  expect(await page.evaluate(() => document.body.scrollWidth)).toBeLessThan(viewport.width);
});
