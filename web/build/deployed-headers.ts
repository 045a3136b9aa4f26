import { readFileSync } from "node:fs";
import { parse } from "smol-toml";
import * as v from "valibot";
import type { Plugin } from "vite";

const Deployment = v.object({
  headers: v.array(v.object({ for: v.string(), values: v.record(v.string(), v.string()) })),
});

/** Makes the preview server send the headers of the deployed site, so that tests run under them. */
export function deployedHeaders(netlifyFile: string): Plugin {
  return {
    name: "deployed-headers",
    configurePreviewServer(server) {
      const { headers } = v.parse(Deployment, parse(readFileSync(netlifyFile, "utf8")));
      server.middlewares.use((request, response, next) => {
        const path = request.url?.split("?")[0] ?? "/";
        for (const rule of headers.filter((rule) => matches(rule.for, path))) {
          for (const [name, value] of Object.entries(rule.values)) response.setHeader(name, value);
        }
        next();
      });
    },
  };
}

function matches(pattern: string, path: string): boolean {
  return new RegExp(`^${pattern.replaceAll(".", "\\.").replaceAll("*", ".*")}$`).test(path);
}
