import type { Plugin } from "vite";

const ONLY_IN_SHADOW_ROOTS = "!root.head && root.adoptedStyleSheets";

/**
 * CodeMirror adopts its style sheet in a shadow root but writes a `<style>` element in a document,
 * which `style-src 'self'` forbids. It has no setting for this, so the build drops the distinction.
 */
export function adoptEditorStyles(): Plugin {
  return {
    name: "adopt-editor-styles",
    apply: "build",
    transform: {
      filter: { id: /style-mod\.js$/ },
      handler(code) {
        if (!code.includes(ONLY_IN_SHADOW_ROOTS)) this.error("style-mod mounts styles differently");
        return code.replace(ONLY_IN_SHADOW_ROOTS, "root.adoptedStyleSheets");
      },
    },
  };
}
