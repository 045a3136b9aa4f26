import init, * as wasm from "../wasm/scoplab.js";

let loading: Promise<unknown> | undefined;

/** The compiler. It is loaded on first use, and again after a load that failed. */
export async function compiler(): Promise<typeof wasm> {
  loading ??= load().catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  await loading;
  return wasm;
}

async function load(): Promise<unknown> {
  const url = new URL("../wasm/scoplab_bg.wasm", import.meta.url);
  // Node's `fetch` reads no files, and an import of `node:fs` would upset bundlers.
  const files = url.protocol === "file:" && globalThis.process?.getBuiltinModule("node:fs");
  return init({ module_or_path: files ? files.readFileSync(url) : url });
}
