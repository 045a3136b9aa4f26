import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import type { Plugin } from "vite";

/** Writes the service worker, headed by the list of this build's files and a digest of them. */
export function offline(workerFile: string): Plugin {
  return {
    name: "offline",
    apply: "build",
    generateBundle: {
      order: "post",
      handler(_, bundle) {
        const outputs = Object.values(bundle);
        const digest = createHash("sha256");
        for (const output of outputs) digest.update("code" in output ? output.code : output.source);
        const build = {
          version: digest.digest("hex").slice(0, 16),
          files: ["icon.svg", ...outputs.map(({ fileName }) => fileName)],
        };
        const source = `const BUILD = ${JSON.stringify(build)};\n${readFileSync(workerFile, "utf8")}`;
        this.emitFile({ type: "asset", fileName: "service-worker.js", source });
      },
    },
  };
}
