/** The Output view: what a program prints, and the comparison of both versions. */

import { expect, test } from "vitest";
import { downloaded, expectText } from "./support/browser.ts";
import { openSource } from "./support/playground.ts";

test.each(["stdout", "stderr"])("of endless output on %s only the ends are drawn", async (to) => {
  const line = "a line that is long enough to fill the output soon\\n".repeat(4);
  const source = `#include <stdio.h>\nint main(void) { for (;;) fputs("${line}", ${to}); }`;
  const playground = await openSource(source, "output");
  await expectText(playground.view.getByRole("note")).toMatch(
    /^16,\d+,\d+ characters are left out/,
  );
  expect((await playground.view.textContent())?.length).toBeLessThan(60_000);
});

test("the download has what the view leaves out", async () => {
  const source = `#include <stdio.h>
    int main(void) { for (int i = 0; i < 50000; i++) printf("%d\\n", i); }`;
  const playground = await openSource(source, "output");
  await expectText(playground.view).toContain("49999");
  await expectText(playground.view).not.toContain("25000");
  const text = String(await downloaded(playground.button("Download output.txt")));
  expect(text.split("\n")).toHaveLength(50_001);
});

test("a product of 400 by 400 is within the limit on steps", async () => {
  const source = `#include <stdio.h>
    enum { N = 400 }; double A[N][N], B[N][N], C[N][N];
    int main(void) {
      for (int i = 0; i < N; i++) for (int j = 0; j < N; j++) A[i][j] = 1, B[i][j] = j;
      for (int i = 0; i < N; i++) for (int j = 0; j < N; j++)
        for (int k = 0; k < N; k++) C[i][j] += A[i][k] * B[k][j];
      printf("corner %.0f", C[N - 1][N - 1]);
    }`;
  const { view } = await openSource(source, "output");
  await view
    .getByText(/^(exit status|stopped)/)
    .first()
    .waitFor({ timeout: 170_000 });
  await expectText(view).toContain("corner 159600");
});

test("a program that never ends can be stopped, and the next one runs and is compared", async () => {
  const playground = await openSource("int main(void) { for (;;) {} }", "output");
  await playground.press("Stop");
  await expectText(playground.view).toContain("Stopped");
  await playground.write("int main(void) { return 3; }");
  await expectText(playground.view).toContain("exit status 3");
  await playground.press("Compare with the original");
  await expectText(playground.view).toMatch(/identical.*main\(\): interpreter, wasm/);
});

test("an overrun without main is an error at the access", async () => {
  const playground = await openSource(
    "double A[10];\nfor (i = 0; i <= 10; i++) A[i] = 1;",
    "output",
  );
  await expectText(playground.view.getByRole("list", { name: "Problems" })).toMatch(
    /write out of bounds: element 10 of A.*line 2/,
  );
  await expectText(playground.view).not.toContain("identical");
});
