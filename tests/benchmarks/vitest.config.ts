import { defineConfig } from "vitest/config";
import tests from "../vitest.config.ts";

export default defineConfig({
  ...tests,
  test: { ...tests.test, include: ["tests/benchmarks/chromium.ts"], testTimeout: 1_800_000 },
});
