import { expect, test } from "vitest";
import { expectText } from "./support/browser.ts";
import { openSource } from "./support/playground.ts";

test("a signed type goes only to the variable that the button names", async () => {
  const source = (declarations: string) =>
    `unsigned f(int n, int *a) { ${declarations} for (i = 0; i <= n; i++) a[i] = 0; ` +
    "for (int k = 0; k < 9; k++) h = h * 33 + a[k]; return h; }";
  const playground = await openSource(source("unsigned i, h = 5381;"));
  await playground.press("Give i a signed type");
  await expectText(playground.source).toBe(source("long i; unsigned h = 5381;"));
});

test("the button for restrict takes the overlap away", async () => {
  const playground = await openSource(
    "struct image { float *px; }; void f(int n, float *out, struct image *im, int *idx) " +
      "{ for (int i = 0; i < n; i++) out[i] = im->px[idx[i]]; }",
  );
  const complaints = playground.page.getByText("may overlap");
  await expect.poll(() => complaints.count()).toBeGreaterThan(0);
  await playground.press("Declare out, im, idx restrict, promising no overlap");
  await playground.settled();
  await expectText(playground.source).toContain("float *restrict out");
  await expect.poll(() => complaints.count()).toBe(0);
});
