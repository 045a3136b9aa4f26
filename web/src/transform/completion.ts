import { autocompletion, type Completion, type CompletionContext } from "@codemirror/autocomplete";
import type { ScheduleNode, Transformation } from "../generated/reports.ts";

/** Completes a line's first word as a step, and the others as the loops that exist by that line. */
export function scriptCompletion(latest: () => Transformation | undefined) {
  function complete(context: CompletionContext) {
    const transformation = latest();
    const word = context.matchBefore(/[\w.@-]*/);
    const line = context.state.doc.lineAt(context.pos);
    if (!transformation || !word) return null;
    const before = line.text.slice(0, word.from - line.from);
    if (before.includes("#") || /^-?\d/.test(word.text)) return null;
    if (!["", "force"].includes(before.trim()))
      return { from: word.from, options: operands(transformation, line.number) };
    if (word.text === "" && !context.explicit) return null;
    return { from: word.from, options: steps(transformation) };
  }
  // Enter ends the line unless an arrow key has chosen a completion.
  return autocompletion({ override: [complete], icons: false, selectOnOpen: false });
}

function steps({ forms }: Transformation): Completion[] {
  return forms.map(({ name, usage, description }) => ({
    label: name,
    detail: usage.slice(name.length),
    info: description,
    apply: usage === name ? name : `${name} `,
  }));
}

function operands({ initial, steps }: Transformation, line: number): Completion[] {
  const nest = steps.findLast(({ range, after }) => after && range.line < line)?.after ?? initial;
  if (!nest) return [];
  return [
    ...[...new Set(loopNames(nest.tree))].map((label) => ({ label, detail: "loop", boost: 1 })),
    ...nest.tree.statements.map((label) => ({ label, detail: "statement" })),
  ];
}

function loopNames({ loops, children }: ScheduleNode): string[] {
  return [...loops.map(({ name }) => name), ...children.flatMap(loopNames)];
}
