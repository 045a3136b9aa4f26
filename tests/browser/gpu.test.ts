/** The GPU view. Chromium runs WebGPU on SwiftShader, which is good for results and not for times. */

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import {
  downloaded,
  expectCount,
  expectText,
  IN_FIREFOX,
  newPage,
  SITE,
} from "./support/browser.ts";
import { linkTo, openPlayground, Playground } from "./support/playground.ts";

const PRODUCT = `void product(int n, double C[n][n], double A[n][n], double B[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) C[i][j] += 0.5 * A[i][k] * B[k][j];
}`;
const SHIFT = "void f(int n, int *a) { for (int i = 0; i < n; i++) a[i] = a[i] / 2 + 1; }";

function link(text: string, view = {}, options = {}): string {
  return linkTo({ files: [{ name: "kernel.c", text }], options, view: { open: "gpu", ...view } });
}

const read = (name: string) => readFileSync(`tests/gpu/${name}`, "utf8");

test.skipIf(IN_FIREFOX)("a double kernel is changed to float, and then runs", async () => {
  const playground = await openPlayground(link(PRODUCT, { runSizes: { n: 70 } }));
  await expectText(playground.view).toMatch(/this is a double, which WGSL does not have.*line 4/);
  await expectCount(playground.button("Run on the GPU")).toBe(0);
  await playground.press("Change the source to float");
  await expectText(playground.source).toContain("C[i][j] += 0.5f * A[i][k]");
  await playground.press("Run on the GPU");
  await expectText(playground.view).toMatch(/results agree.*wasm.*GPU with transfers.*GPU without/);
  await expectText(playground.view).toMatch(/product\(n = 70\).*in 1 launch .*within 0\.1%/);
});

test.skipIf(IN_FIREFOX).for(["statements", "transfers", "reductions", "host-loops"])(
  "%s.c gives its results on WebGPU",
  async (name) => {
    const files = [`${name}.c`, "data.h"].map((file) => ({ name: file, text: read(file) }));
    const options = {
      skip_functions: "^(main|mix)$",
      fp: name === "reductions" ? "fast" : "strict",
    };
    const view = { open: "gpu", gpuForce: true, runFunction: "main" };
    const playground = await openPlayground(linkTo({ files, options, view }));
    await playground.press("Run on the GPU");
    await expectText(playground.view).toMatch(/results agree.*main\(\).* launches/);
  },
);

test.skipIf(IN_FIREFOX)("a wrong mapping shows as a difference", async () => {
  const text = "void f(int n, int *a) { for (int i = n - 1; i >= 0; i--) a[i] += a[i + 1]; }";
  const options = { script: "force map i" };
  const playground = await openPlayground(link(text, { runSizes: { n: 900 } }, options));
  await playground.press("Run on the GPU");
  await expectText(playground.view).toMatch(/results differ.*Beyond the tolerance, a\[\d+\] is/);
});

test("without WebGPU the view says so, and still shows the kernels and the code", async () => {
  const page = await newPage();
  await page.addInitScript(() => Reflect.deleteProperty(Navigator.prototype, "gpu"));
  await page.goto(`${SITE}#${link(PRODUCT.replaceAll("double", "float").replace("0.5 * ", ""))}`);
  const playground = new Playground(page);
  await expectText(playground.view).toContain("This browser offers no GPU through WebGPU");
  await expectCount(playground.button("Run on the GPU")).toBe(0);
  await expectText(playground.view).toMatch(/To the GPU.*A.*Back.*C.*workgroups of 16 × 16/);
  await expectText(playground.control("Accesses of product_kernel0")).toContain(
    "B[k][j]read from shared memorycoalesced",
  );
  await playground.view.getByRole("img").hover({ position: { x: 1, y: 1 } });
  await expectText(playground.view).toMatch(
    /Iteration \(\d, \d\) is in workgroup \(0, 0\), thread/,
  );
  await playground.press("WGSL");
  await expectText(playground.view).toContain("workgroupBarrier();");
  await playground.press("CUDA");
  await expectText(playground.view).toContain("__syncthreads();");
  expect(String(await downloaded(playground.button("Download kernel.cu")))).toContain('extern "C"');
});

test("the cost model's refusal can be overruled, and a strided access is marked", async () => {
  const playground = await openPlayground(link(SHIFT.replaceAll("a[i]", "a[8 * i]")));
  await expectText(playground.view).toMatch(/No loop goes to the GPU.*transfers would take longer/);
  await playground.control("Map without a gain").check();
  await expectText(playground.view).toMatch(/transfers to outweigh the gain.*not coalesced/);
});

test.skipIf(IN_FIREFOX)("a lost device is reported, and the kernels stay in view", async () => {
  const page = await newPage();
  const loss = `{ const submit = GPUQueue.prototype.submit, request = GPUAdapter.prototype.requestDevice;
    let device;
    GPUAdapter.prototype.requestDevice = async function (...all) { return device = await request.apply(this, all); };
    GPUQueue.prototype.submit = function (...all) { device.destroy(); submit.apply(this, all); }; }`;
  await page.context().route(/worker-.*\.js$/, async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `${loss}\n${await response.text()}` });
  });
  await page.goto(`${SITE}#${link(SHIFT, { gpuForce: true, runSizes: { n: 99 } })}`);
  const playground = new Playground(page);
  await playground.press("Run on the GPU");
  await expectText(playground.view).toMatch(/The GPU was lost.*f_kernel0/);
});
