import moduleUrl from "../../../pkg/wasm/scoplab_bg.wasm?url";

let compiled: Promise<WebAssembly.Module> | undefined;

/** The compiler's code. It is fetched and compiled once, so a worker's replacement starts at once. */
export function compilerModule(): Promise<WebAssembly.Module> {
  compiled ??= download().catch((error: unknown) => {
    compiled = undefined;
    throw error;
  });
  return compiled;
}

async function download(): Promise<WebAssembly.Module> {
  const response = await fetch(moduleUrl);
  if (!response.ok)
    throw new Error(`The compiler's download failed with status ${response.status}.`);
  // Streaming needs the right type, which not every server sends.
  return response.headers.get("Content-Type") === "application/wasm"
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer());
}
