/** What the element's attributes and code blocks ask for. The iframe form's query has the same names. */

import * as v from "valibot";
import type { TextFile } from "../generated/reports.ts";
import { OptionsSchema } from "../state/options.ts";
import { isViewId, VIEW_IDS, type ViewId } from "../state/views.ts";
import { ViewSchema, type Workspace, WorkspaceSchema } from "../state/workspace.ts";

export type Attributes = (name: string) => string | null;

export interface Appearance {
  showsSource: boolean;
  /** `null` for all of them. */
  views: ViewId[] | null;
  height: string | null;
  theme: "system" | "light" | "dark";
  readOnly: boolean;
}

/** Fails with a sentence for the author of the page, as `readWorkspace` does. */
export function readAppearance(attribute: Attributes): Appearance {
  const names = attribute("views")?.match(/[^\s,]+/g);
  const unknown = names?.find((name) => name !== "source" && !isViewId(name));
  if (unknown)
    throw new Error(`There is no view “${unknown}”. There are: source, ${VIEW_IDS.join(", ")}.`);
  const theme = attribute("theme") ?? "system";
  if (theme !== "system" && theme !== "light" && theme !== "dark") {
    throw new Error(`There is no theme “${theme}”. There are: system, light, dark.`);
  }
  const height = attribute("height")?.replace(/^\d+$/, "$&px") ?? null;
  if (height !== null && !CSS.supports("height", height))
    throw new Error(`“${height}” is not a height.`);
  return {
    showsSource: names?.includes("source") ?? true,
    views: names?.filter(isViewId) ?? null,
    height,
    theme,
    readOnly: attribute("readonly") !== null,
  };
}

export function readWorkspace(element: Element): Workspace {
  const options = readJson(element, "options", v.strictObject(OptionsSchema.entries));
  const script = element.getAttribute("script");
  return v.parse(WorkspaceSchema, {
    files: readFiles(element),
    options: script === null ? options : { ...options, script: splitSteps(script) },
    view: readJson(element, "settings", v.strictObject(ViewSchema.entries)),
  });
}

/** Steps may be separated by semicolons, but for those inside the braces of a map. */
function splitSteps(script: string): string {
  const steps = script.match(/(\{[^}]*\}|#.*|[^;\n])+/g) ?? [];
  return steps.map((step) => `${step.trim()}\n`).join("");
}

function readJson<T>(element: Element, name: string, schema: v.GenericSchema<unknown, T>): T {
  try {
    return v.parse(schema, JSON.parse(element.getAttribute(name) ?? "{}"));
  } catch (error) {
    const reason = v.isValiError(error) ? v.summarize(error.issues) : String(error);
    throw new Error(`The attribute “${name}” is wrong. ${reason}`);
  }
}

/** Each code block is a file. Without a block, the element's own text is. */
function readFiles(element: Element): TextFile[] {
  const blocks = [...element.querySelectorAll("pre")].filter((block) => !block.closest(".linenos"));
  return (blocks.length > 0 ? blocks : [element]).map((block, index) => ({
    name: block.getAttribute("data-file") ?? (index === 0 ? "kernel.c" : `file${index + 1}.c`),
    // Site generators put buttons beside the `code` element.
    text: `${(block.querySelector("code") ?? block).textContent.replace(/^[^\S\n]*\n/, "").trimEnd()}\n`,
  }));
}
