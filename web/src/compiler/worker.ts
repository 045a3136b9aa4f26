import { expose } from "comlink";
import init, * as wasm from "../../../pkg/wasm/scoplab.js";
import type { Compiler, Request } from "./api.ts";

const compiler: Compiler = wasm;

const service = {
  async start(module: WebAssembly.Module): Promise<void> {
    await init({ module_or_path: module });
  },
  answer({ method, question }: Request): unknown {
    return Reflect.apply(compiler[method], undefined, question);
  },
};

export type CompilerService = typeof service;

expose(service);
