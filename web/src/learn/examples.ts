import type { Options } from "../generated/reports.ts";
import type { ViewId } from "../state/views.ts";
import { DEFAULT_VIEW, sameData, type Workspace, withoutDefaults } from "../state/workspace.ts";
import { type Example, TOPICS } from "./catalogue.ts";
import options from "./examples/options.json" with { type: "json" };

const OPTIONS: Record<string, Partial<Options>> = options;

const SOURCES = import.meta.glob<string>("./examples/**/*.c", {
  query: "?raw",
  import: "default",
  eager: true,
});

export const EXAMPLES = TOPICS.flatMap<Example>(({ examples }) => examples);
export const FIRST_EXAMPLE: Example = TOPICS[0].examples[0];

export function findExample(name: string): Example | undefined {
  return EXAMPLES.find((example) => example.name === name);
}

export function exampleSource(name: string): string {
  return SOURCES[`./examples/${name}.c`] ?? "";
}

export function exampleWorkspace(example: Example, open: ViewId = example.view): Workspace {
  return {
    files: [{ name: `${example.name}.c`, text: exampleSource(example.name) }],
    options: OPTIONS[example.name] ?? {},
    view: { ...DEFAULT_VIEW, open, second: exampleSource(`second/${example.name}`) || null },
  };
}

/** The example whose source these files are, whatever the options. */
export function exampleIn({ files: [file] }: Pick<Workspace, "files">): Example | undefined {
  return EXAMPLES.find(
    ({ name }) => file?.name === `${name}.c` && file.text === exampleSource(name),
  );
}

/** The example that differs from this workspace in nothing but the open view. */
export function unchangedExample(workspace: Workspace): Example | undefined {
  const example = exampleIn(workspace);
  const original = example && exampleWorkspace(example, workspace.view.open);
  return original && sameData(withoutDefaults(original), withoutDefaults(workspace))
    ? example
    : undefined;
}
