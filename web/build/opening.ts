import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import type { Plugin } from "vite";
import type { Compiler, Method, Question, Request } from "../src/compiler/api.ts";
import { TOPICS } from "../src/learn/catalogue.ts";

const ID = "virtual:opening-answers";

/**
 * Asks the compiler, while the site is built, what the page asks about its first example. A first
 * visit then shows that example analyzed, and does not wait for the compiler's download.
 */
export function opening(wasmFolder: string, examplesFolder: string): Plugin {
  return {
    name: "opening",
    resolveId: (id) => (id === ID ? `\0${ID}` : null),
    async load(id) {
      if (id !== `\0${ID}`) return null;
      const wasm = await import(pathToFileURL(`${wasmFolder}/scoplab.js`).href);
      await wasm.default({ module_or_path: readFileSync(`${wasmFolder}/scoplab_bg.wasm`) });
      const compiler: Compiler = wasm;
      const exchange = <M extends Method>(
        method: M,
        ...question: Question<M>
      ): [Request, unknown] => [
        { method, question },
        Reflect.apply(compiler[method], undefined, question),
      ];

      const name = `${TOPICS[0].examples[0].name}.c`;
      const text = readFileSync(`${examplesFolder}/${name}`, "utf8");
      const input = { files: [{ name, text }], options: {} };
      const answers = [
        exchange("verdicts", input),
        exchange("analyze", input),
        exchange("fixes", input),
        exchange("space", input, { scop: 0, parameters: {} }),
      ];
      // Times would make each build differ from the last.
      const json = JSON.stringify(answers, (key, value) => (key === "timings_ms" ? {} : value));
      return `export default JSON.parse(${JSON.stringify(json)});`;
    },
  };
}
