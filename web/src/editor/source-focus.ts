/** Lights up in an editor what is pointed at elsewhere. */

import { type EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import type { Range } from "../generated/reports.ts";
import type { Focus } from "../state/session.ts";

export const setFocus = StateEffect.define<Focus | null>();

const litLine = Decoration.line({ class: "lit" });
const litRange = Decoration.mark({ class: "lit-range" });

export const sourceFocus = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(decorations, { effects, docChanged, state }) {
    const effect = effects.findLast((each) => each.is(setFocus));
    if (effect) return effect.value ? decorate(effect.value, state) : Decoration.none;
    return docChanged ? Decoration.none : decorations;
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** A report may be about a longer text than the editor holds by now. */
export function clampRange({ from, to }: Range, { doc }: EditorState) {
  return { from: Math.min(from, doc.length), to: Math.min(to, doc.length) };
}

function decorate({ lines, ranges }: Focus, state: EditorState): DecorationSet {
  const wholeLines = [...new Set(lines)]
    .filter((line) => line >= 1 && line <= state.doc.lines)
    .map((line) => litLine.range(state.doc.line(line).from));
  const exact = ranges
    .filter(({ line, end_line }) => line === end_line)
    .map((range) => clampRange(range, state))
    .filter(({ from, to }) => from < to)
    .map(({ from, to }) => litRange.range(from, to));
  return Decoration.set([...wholeLines, ...exact], true);
}
