import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export function project(engine: "chromium" | "firefox", include: string[], exclude: string[] = []) {
  return {
    root: fileURLToPath(new URL("..", import.meta.url)),
    test: {
      name: engine,
      provide: { engine },
      include,
      exclude,
      globalSetup: "tests/browser/support/servers.ts",
      maxWorkers: 2,
      isolate: false,
      // Limits only end a test that has failed. They are long, so that a loaded machine passes too.
      testTimeout: 180_000,
      hookTimeout: 180_000,
      expect: { poll: { timeout: 45_000, interval: 40 } },
    },
  };
}

export default defineConfig({
  root: fileURLToPath(new URL("..", import.meta.url)),
  test: {
    projects: [
      project("chromium", ["tests/**/*.test.ts"]),
      project(
        "firefox",
        ["tests/browser/*.test.ts"],
        // These need no browser, or mostly check content, which is the same in each.
        [
          "tests/browser/{lessons,macros,permalink,queue,wasm-engine}.test.ts",
          "tests/browser/{accessibility,gallery,links,picture,run,site,tour,transform,views}.test.ts",
        ],
      ),
    ],
  },
});
