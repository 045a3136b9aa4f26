/** Finding the hot loop in the assembly, and taking the assembly away. */

import { execSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { downloaded, expectCount } from "./support/browser.ts";
import { compiler } from "./support/compiler.ts";
import { temporaryFolder } from "./support/host.ts";
import { linkTo, openPlayground, openSource, type Playground } from "./support/playground.ts";

function kernel(name: string): string {
  return readFileSync(`tests/benchmarks/${name}.c`, "utf8");
}

/** The heading of the first loop that is in sight. */
function loopInSight({ view }: Playground): Promise<string | null | undefined> {
  return view.locator(".listing").evaluate((listing) => {
    const rows = [...listing.querySelectorAll<HTMLElement>("[data-index]")];
    const visible = rows.filter((row) => row.offsetTop >= listing.scrollTop);
    return visible.find((row) => row.textContent?.includes("# loop:"))?.textContent;
  });
}

test.each([
  ["other/matmul", /loop: k, \d+ lanes$/],
  ["classic/lu", /loop: k, \d+ lanes$/],
  ["classic/jacobi-2d", /loop: x, \d+ lanes$/],
])("the first inner loop of %s is its vector kernel", (name, heading) => {
  const input = { files: [{ name: "a.c", text: kernel(name) }], options: {} };
  const { lines, inner_loops } = compiler.emit(input, "x86-64");
  expect(lines[(inner_loops[0] ?? 0) - 1]?.text).toMatch(heading);
});

test("Next inner loop goes to the hot loop, also inside a folded one", async () => {
  const playground = await openSource(kernel("other/matmul"), "assembly");
  const outer = playground.view.locator("[data-index]", { hasText: /loop: tiles of \d+ along j/ });
  await outer.first().locator("+ div .fold").click();
  await playground.press("Next inner loop");
  await expect.poll(() => loopInSight(playground)).toMatch(/loop: k, 8 lanes$/);
});

test("a long listing is drawn a page at a time", async () => {
  const table = `int table[] = {${"1,".repeat(9000)}}; char text[] = "${"x".repeat(50_000)}";`;
  const playground = await openSource(`${table}\nint main(void) {}`, "assembly");
  const rows = playground.view.locator("[data-index]");
  await expectCount(rows).toBe(4000);
  await playground.press("Later lines", "Later lines");
  await expect.poll(() => rows.first().getAttribute("data-number")).toBe("8001");
  expect((await rows.filter({ hasText: ".ascii" }).textContent())?.length).toBeLessThan(1100);
});

test("the two listings download under different names", async () => {
  const files = [{ name: "a.c", text: kernel("classic/mvt") }];
  const view = { open: "assembly", beside: "unoptimized" };
  const playground = await openPlayground(linkTo({ files, view }));
  await expectCount(playground.button("Download a.s")).toBe(1);
  await expectCount(playground.button("Download a.O0.s")).toBe(1);
});

test("the native driver calls the static function that Timing has, at its sizes", async () => {
  const text = `void first(int n, int A[n][n]) { for (int i = 0; i < n * n; i++) A[0][i]++; }
    static void second(int m, float *B) { for (int i = 0; i < m; i++) B[i] *= 2; }
    int main(void) { return 1; }`;
  const view = { open: "assembly", runFunction: "second", runSizes: { m: 123 } };
  const link = linkTo({ files: [{ name: "a.c", text }], options: { cpu: "sse2" }, view });
  const [playground, cwd] = [await openPlayground(link), temporaryFolder({})];
  await playground.press("Time it natively");
  for (const name of ["a.s", "a-driver.c"]) {
    writeFileSync(join(cwd, name), await downloaded(playground.button(name)));
  }
  const command = await playground.editor("Command").inputValue();
  expect(execSync(command, { cwd, encoding: "utf8" })).toMatch(/^second\(m = 123\): [\d.]+ ms/);
});
