import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, constants } from "node:zlib";
import { expect, test } from "vitest";
import { expectCount, expectText, newPage, SITE } from "./support/browser.ts";
import { serveFolder } from "./support/host.ts";
import { Playground } from "./support/playground.ts";

test("the tests run under the deployed Content-Security-Policy", async () => {
  const policy = (await fetch(SITE)).headers.get("Content-Security-Policy");
  expect(policy).toContain("default-src 'none'");
  expect(policy).not.toMatch(/'unsafe-(inline|eval)'/);
});

test("the first load is at most 1 MB compressed", async ({ annotate }) => {
  const { address, requests } = await serveFolder("web/dist");
  const playground = new Playground(await newPage());
  await playground.page.goto(address);
  await playground.picture.waitFor();
  await playground.settled();
  await playground.page.evaluate(() => document.fonts.ready);
  const params = { [constants.BROTLI_PARAM_QUALITY]: 9 };
  const sizes = [...new Set(requests)].map(
    (path) => brotliCompressSync(readFileSync(join("web/dist", path)), { params }).length,
  );
  const total = sizes.reduce((sum, size) => sum + size);
  await annotate(`${total} bytes with Brotli`);
  expect(total).toBeLessThanOrEqual(1_000_000);

  // The first example comes analyzed. The compiler follows, and has a budget of its own.
  await playground.source.click();
  const findModule = () => requests.find((path) => path.endsWith(".wasm")) ?? "";
  await expect.poll(findModule).not.toBe("");
  const module = brotliCompressSync(readFileSync(join("web/dist", findModule())), { params });
  await annotate(`${module.length} bytes for the compiler`);
  expect(module.length).toBeLessThanOrEqual(1_800_000);
});

test("the rest of the compiler comes when a view needs it", async () => {
  const { address, requests } = await serveFolder("web/dist");
  const playground = new Playground(await newPage());
  await playground.page.goto(address);
  await playground.picture.waitFor();
  const hasRest = () => requests.some((path) => /rest-.*\.wasm$/.test(path));
  expect(hasRest()).toBe(false);
  await playground.show("SCoPs", "Calculator");
  await playground.write(
    "{ [i] : 0 <= i < 9 } = { [i] : 0 <= i <= 8 };",
    playground.editor("Calculator input"),
  );
  await playground.page.getByText("True", { exact: true }).waitFor();
  expect(hasRest()).toBe(true);
});

test("the manual's links lead somewhere", () => {
  const files = readdirSync("web/dist/manual");
  const read = (file: string) => readFileSync(join("web/dist/manual", file), "utf8");
  const broken = files
    .filter((file) => file.endsWith(".html"))
    .flatMap((file) =>
      [
        ...read(file).matchAll(
          /<(?:a href|img src)="(?!https?:|\.\.\/(?:#[^"]*)?")([^"#]*)#?([^"]*)"/g,
        ),
      ]
        .filter(
          ([, target, id]) =>
            !files.includes(target || file) || (id && !read(target || file).includes(`id="${id}"`)),
        )
        .map(([link]) => `${file}: ${link}`),
    );
  expect(files).toContain("embedding.html");
  expect(broken).toEqual([]);
});

test("the manual's examples are playgrounds", async () => {
  const page = await newPage();
  await page.goto(SITE);
  await page.getByRole("link", { name: "Manual" }).click();
  const examples = page.locator("scoplab-playground");
  await expectCount(examples).toBeGreaterThan(1);
  for (const example of await examples.all()) {
    await example.scrollIntoViewIfNeeded();
    await expectText(new Playground(page, example).findings).toMatch(
      /parallel|sequential|reduction/,
    );
  }
});
