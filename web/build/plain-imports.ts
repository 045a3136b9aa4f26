import type { Plugin } from "vite";

/**
 * Vite wraps each dynamic import in a helper that preloads what the chunk needs. Nothing here has
 * anything to preload, and webpack warns about the helper's computed URL in each app that takes the
 * element.
 */
export function plainImports(): Plugin {
  return {
    name: "plain-imports",
    apply: "build",
    enforce: "pre",
    load: {
      filter: { id: /^\0vite\/preload-helper/ },
      handler: () => "export const __vitePreload = (load) => load();",
    },
  };
}
