import { expose } from "comlink";
import init, { run, simulate_caches } from "../../../pkg/wasm/scoplab.js";
import type { Caches, Input } from "../generated/reports.ts";
import { raceOnGpu } from "../gpu/measure.ts";
import { measureMachine } from "./machine.ts";
import { duel, type Question, race, sweep } from "./measure.ts";
import { tune } from "./tune.ts";

const service = {
  async start(module: WebAssembly.Module): Promise<void> {
    await init({ module_or_path: module });
  },
  run: (input: Input) => run(input),
  race,
  raceOnGpu,
  duel,
  sweep,
  tune,
  measureMachine,
  simulate: ({ input, request }: Question, caches: Caches) =>
    simulate_caches(input, request, caches),
};

export type EngineService = typeof service;

expose(service);
