/** The page's wasm module, loaded in Node for tests that need no browser. */

import { readFileSync } from "node:fs";
import init, * as wasm from "../../../pkg/wasm/scoplab.js";
import type { Compiler } from "../../../web/src/compiler/api.ts";

await init({ module_or_path: readFileSync("pkg/wasm/scoplab_bg.wasm") });

export const compiler: Compiler = wasm;
