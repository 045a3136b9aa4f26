import { defineConfig } from "vitest/config";
import { project } from "../vitest.config.ts";

const { root, test } = project("chromium", ["tests/benchmarks/chromium.ts"]);

export default defineConfig({ root, test: { ...test, testTimeout: 1_800_000 } });
