import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  root: fileURLToPath(new URL("..", import.meta.url)),
  test: {
    include: ["tests/**/*.test.ts"],
    globalSetup: "tests/browser/support/servers.ts",
    maxWorkers: 2,
    isolate: false,
    // Limits only end a test that has failed. They are long, so that a loaded machine passes too.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 45_000, interval: 40 } },
  },
});
