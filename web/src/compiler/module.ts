/** The compiler's code, in the two parts that `crates/xtask/src/split.rs` cuts it into. */

import firstUrl from "../../../pkg/parts/first.wasm?url";
import restUrl from "../../../pkg/parts/rest.wasm?url";
import lateExports from "./late-exports.json";

/** Whether an export of the module works only in `wholeModule`. */
export function isLate(name: string): boolean {
  return lateExports.some((prefix) => name.startsWith(prefix));
}

/** Each module is fetched and compiled once, so a worker's replacement starts at once. */
export const compilerModule = onceDone(() => compile(firstUrl));

export const wholeModule = onceDone(async () => {
  const [first, rest] = await Promise.all([
    download(firstUrl).then((response) => response.arrayBuffer()),
    compile(restUrl),
  ]);
  const [edits = new ArrayBuffer(0)] = WebAssembly.Module.customSections(rest, "edits");
  return WebAssembly.compile(await edited(first, edits).arrayBuffer());
});

function edited(bytes: ArrayBuffer, edits: ArrayBuffer): Blob {
  const view = new DataView(edits);
  const pieces: ArrayBuffer[] = [];
  let position = 0;
  for (let at = 0; at < edits.byteLength; ) {
    const count = (field: number) => view.getUint32(at + 4 * field, true);
    const [kept, dropped, inserted] = [count(0), count(1), count(2)];
    pieces.push(bytes.slice(position, position + kept), edits.slice(at + 12, at + 12 + inserted));
    position += kept + dropped;
    at += 12 + inserted;
  }
  return new Blob([...pieces, bytes.slice(position)]);
}

/** Keeps the result of `load`, and tries again after a failure. */
function onceDone<T>(load: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => {
    result ??= load().catch((error: unknown) => {
      result = undefined;
      throw error;
    });
    return result;
  };
}

async function download(url: string): Promise<Response> {
  const response = await fetch(url);
  if (!response.ok)
    throw new Error(`The compiler's download failed with status ${response.status}.`);
  return response;
}

async function compile(url: string): Promise<WebAssembly.Module> {
  const response = await download(url);
  // Streaming needs the right type, which not every server sends.
  return response.headers.get("Content-Type") === "application/wasm"
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer());
}
