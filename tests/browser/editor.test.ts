import { expect, test } from "vitest";
import {
  downloaded,
  expectCount,
  expectText,
  IN_FIREFOX,
  newPage,
  SITE,
} from "./support/browser.ts";
import { openPlayground, openSource, Playground } from "./support/playground.ts";

const RECURRENCE = "for (i = 1; i < N; i++) A[i] = A[i-1] + B[i];";

test("it opens on an analyzed example, with the five tabs", async () => {
  const playground = await openPlayground();
  await expectText(playground.page.getByRole("tab")).toBe(
    "SCoPs\nIteration space\nSchedule\nAssembly\nRun",
  );
  await expectText(playground.findings).toContain("parallel");
  await playground.picture.waitFor();
  for (const tab of await playground.page.getByRole("tab").all()) {
    const panel = playground.page.locator(`[id="${await tab.getAttribute("aria-controls")}"]`);
    expect(await panel.getAttribute("role")).toBe("tabpanel");
  }
});

test("a typed snippet gets its SCoP, its schedule and its assembly", async () => {
  const playground = await openPlayground();
  await playground.source.press("ControlOrMeta+a");
  await playground.source.pressSequentially(
    "for (j = 0; j < M; j++)\nfor (i = 0; i < N; i++)\nP[i][j] += Q[i][j];",
  );
  await expectText(playground.findings).toContain("double Q[N][M]");
  await expectCount(playground.source.locator(".in-scop")).toBe(3);

  await playground.show("SCoPs");
  await playground.press("isl text");
  await expectText(playground.view).toContain("S0[j, i] -> Q[i, j]");
  await expectText(playground.view).toContain("0 <= j < M");

  await playground.show("Schedule");
  await expectText(playground.view.locator(".scop-heading")).toMatch(/interchange.*vectorize/);

  await playground.show("Assembly");
  await expectText(playground.view).toMatch(/vaddpd.*%ymm/);
});

test("the editor takes text before the compiler has arrived", async () => {
  const page = await newPage();
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route("**/*.wasm", (route) => released.then(() => route.continue()));
  await page.goto(`${SITE}#example=triangle`);
  const playground = new Playground(page);
  await playground.write(RECURRENCE);
  await expectText(playground.source).toBe(RECURRENCE);
  expect(await playground.findings.count()).toBe(0);
  release();
  await expectText(playground.findings).toContain("sequential");
});

test("errors are underlined in place, after accents and emoji too", async () => {
  const playground = await openSource("void f(int n) { /* é 🙂 */ n = missing; }\n");
  await expectText(playground.source.locator(".cm-lintRange-error")).toBe("missing");
  await expectText(playground.findings).toContain("missing");
  await playground.write("void f(int n) { n = 1; }\n");
  await expectCount(playground.source.locator(".cm-lintRange-error")).toBe(0);
});

test("each loop has a verdict in the gutter, and its causes are underlined", async () => {
  const playground = await openSource(`#include <stdio.h>
double f(int n, double A[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++)
      A[i][j] = A[i - 1][j];
  double s = 0;
  for (int i = 0; i < n; i++)
    s += A[i][0];
  for (int i = 0; i < n; i++)
    puts("hello");
  return s;
}
`);
  await expectText(playground.root.locator(".verdict-sign")).toBe("S\nP\nR\n×");
  await expectText(playground.source.locator(".cause-dependence")).toContain(
    "A[i][j]\nA[i - 1][j]",
  );
  await expectText(playground.source.locator(".cause-rejection")).toContain("puts");
});

test("the editor searches", async () => {
  const playground = await openSource(RECURRENCE);
  await playground.source.press("ControlOrMeta+f");
  await playground.root.getByRole("textbox", { name: "Find" }).pressSequentially("A[");
  await expectCount(playground.source.locator(".cm-searchMatch")).toBe(2);
});

test("a fix takes one click, and helps", async () => {
  const playground = await openPlayground("example=reduction&view=schedule");
  await expectText(playground.view).toContain("SCoP in dot");
  expect(await playground.view.locator(".scop-heading").textContent()).not.toContain("vectorize");
  await playground.control("Fixes").getByRole("button").click();
  await expectText(playground.view.locator(".scop-heading")).toContain("vectorize");
});

test("files are opened with their headers, however they were saved", async () => {
  const playground = await openPlayground("example=matmul&view=output");
  const program =
    '#include <stdio.h>\r\n#include "size.h"\r\nint main(void) { printf("%d", SIZE); }\r\n';
  await playground.press("Open");
  await playground.root.locator("input[type=file]").setInputFiles([
    {
      name: "size.h",
      mimeType: "text/plain",
      buffer: Buffer.from("/* größe */\n#define SIZE 42", "latin1"),
    },
    { name: "main.c", mimeType: "text/plain", buffer: Buffer.from(`\ufeff${program}`, "utf16le") },
  ]);
  await expectText(playground.region("What the program printed")).toBe("42");
  await playground.press("size.h");
  await expectText(playground.source).toContain("/* gr\ufffd\ufffde */");
  expect(String(await downloaded(playground.button("Download size.h")))).toContain(
    "#define SIZE 42",
  );
});

test("a dropped file replaces the program, unless it is not text", async () => {
  const playground = await openPlayground();
  async function drop(name: string, text: string) {
    const dataTransfer = await playground.page.evaluateHandle(
      (file) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([file.text], file.name));
        return transfer;
      },
      { name, text },
    );
    await playground.source.dispatchEvent("drop", { dataTransfer });
  }
  await playground.press("Open");
  await drop("sums.c", RECURRENCE);
  await expectCount(playground.root.getByRole("dialog")).toBe(0);
  await expectText(playground.source).toBe(RECURRENCE);
  await drop("a.out", "\x7fELF\0\0\0");
  await expectText(playground.root.getByRole("alert")).toContain("a.out is not a text file");
  await expectText(playground.source).toBe(RECURRENCE);
});

test("a file is added, renamed and removed", async () => {
  const playground = await openSource('#include "n.h"\nint n = N;\n');
  await expectText(playground.findings).toContain("n.h");
  await playground.press("Add a file");
  await playground.control("Name").fill("m.h");
  await playground.press("Add");
  await playground.write("#define N 3\n");
  await playground.press("Rename or remove m.h");
  await playground.control("Name").fill("n.h");
  await playground.press("Rename");
  await expectCount(playground.control("Problems")).toBe(0);
  await playground.press("Rename or remove n.h", "Remove it from the program");
  await expectText(playground.findings).toContain("n.h");
});

test("options reach the compiler", async () => {
  const playground = await openSource(
    '#include <stdio.h>\nint main(void) { printf("%d", N); }',
    "output",
  );
  await playground.press("Options");
  await playground.control("Macros").fill("N=6*7");
  await playground.page.keyboard.press("Escape");
  await expectText(playground.region("What the program printed")).toBe("42");
});

// In Firefox, Playwright cannot reach into a worker.
test.skipIf(IN_FIREFOX)(
  "a crash of the worker shows a message, keeps the text and is recovered from",
  async () => {
    const playground = await openPlayground("example=reduction&view=scops");
    // Fixes are the last thing that the worker is asked.
    await playground.control("Fixes").waitFor();
    for (const worker of playground.page.workers()) {
      await worker.evaluate(() => {
        Reflect.apply = () => {
          throw new WebAssembly.RuntimeError("unreachable");
        };
      });
    }
    await playground.write(RECURRENCE);
    await expectText(playground.root.getByRole("alert")).toContain("The compiler stopped");
    await expectText(playground.source).toBe(RECURRENCE);
    await playground.press("Try again");
    await expectText(playground.findings).toContain("sequential");
  },
);

test.skipIf(IN_FIREFOX)("typing ends a worker that is stuck on older text", async () => {
  const playground = await openPlayground("example=reduction&view=scops");
  // Fixes are the last thing that the worker is asked.
  await playground.control("Fixes").waitFor();
  const [worker] = playground.page.workers();
  const stuck = playground.page.waitForEvent("console", (message) => message.text() === "stuck");
  await worker?.evaluate(() => {
    Reflect.apply = () => {
      console.log("stuck");
      for (;;);
    };
  });
  await playground.write("for (i = 0; i < N; i++) A[i] = 0;");
  await stuck;
  await playground.write(RECURRENCE);
  await expectText(playground.findings).toContain("sequential");
});
