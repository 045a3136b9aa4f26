/** Real files in the page: what is left out, and the download of the rewritten file. */

import { expect, test } from "vitest";
import { downloaded, expectText } from "./support/browser.ts";
import { openSource } from "./support/playground.ts";

const SOURCE = `#include <pthread.h>
#define N 512
/* Waits for all. */
void join(pthread_t *threads, int n) {
  for (int i = 0; i < n; i++) pthread_join(threads[i], 0);
}
void add(double A[N][N], const double B[N][N]) {
  for (int j = 0; j < N; j++)
    for (int i = 0; i < N; i++)
      A[i][j] += B[i][j]; // by columns
}
`;

test("a file with an opaque function is rewritten around its own lines", async () => {
  const playground = await openSource(SOURCE, "rewritten");
  await expectText(playground.view).toContain("2 of 3 loops");
  await expectText(playground.region("Loops that are left as written")).toContain("pthread_t");
  const text = String(await downloaded(playground.button(/^Download .*\.c$/).last()));
  const own = SOURCE.split("\n");
  const kept = text.split("\n").filter((line) => line === own[0] && own.shift() !== undefined);
  expect(kept.join("\n")).toBe(SOURCE);
  expect(text).toContain("SCOPLAB_SAME((N), (512))");
});
