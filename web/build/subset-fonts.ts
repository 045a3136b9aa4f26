import subsetFont from "subset-font";
import type { Plugin } from "vite";

const ASCII = String.fromCharCode(...Array.from({ length: 95 }, (_, index) => 32 + index));
const SIGNS = "×µ·–−“”’…";

/** Cuts the fonts down to the characters and weights of the interface. Others come from the system. */
export function subsetFonts(): Plugin {
  return {
    name: "subset-fonts",
    apply: "build",
    async generateBundle(_, bundle) {
      for (const output of Object.values(bundle)) {
        if (output.type !== "asset" || !output.fileName.endsWith(".woff2")) continue;
        output.source = await subsetFont(Buffer.from(output.source), ASCII + SIGNS, {
          targetFormat: "woff2",
          variationAxes: { wght: { min: 400, max: 700 } },
          noLayoutClosure: true,
        });
      }
    },
  };
}
