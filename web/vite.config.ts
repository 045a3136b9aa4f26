import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";
import { adoptEditorStyles } from "./build/adopt-editor-styles.ts";
import { deployedHeaders } from "./build/deployed-headers.ts";
import { manual } from "./build/manual.ts";
import { offline } from "./build/offline.ts";
import { opening } from "./build/opening.ts";
import { plainImports } from "./build/plain-imports.ts";
import { subsetFonts } from "./build/subset-fonts.ts";

const path = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));

export default defineConfig({
  root: path("."),
  // Relative addresses let the site live under any path.
  base: "./",
  plugins: [
    adoptEditorStyles(),
    plainImports(),
    subsetFonts(),
    deployedHeaders(path("../netlify.toml")),
    opening(path("../pkg/wasm"), path("src/learn/examples")),
    manual(path("../docs")),
    offline(path("build/service-worker.js")),
  ],
  server: { port: 8080, fs: { allow: [path("..")] } },
  preview: { port: 8080 },
  worker: { format: "es" },
  appType: "mpa",
  build: {
    target: ["chrome123", "firefox128", "safari17.5"],
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 700,
    modulePreload: {
      polyfill: false,
      // A list of chunks inside a script goes stale when an app bundles the element again.
      resolveDependencies: (_, chunks, { hostType }) => (hostType === "html" ? chunks : []),
    },
    rolldownOptions: {
      input: {
        index: path("index.html"),
        embed: path("embed.html"),
        element: path("src/element/index.ts"),
      },
      output: {
        entryFileNames: ({ name }) =>
          name === "element" ? "scoplab-playground.js" : "assets/[name]-[hash].js",
      },
    },
  },
});
