/** The analysis in the editor: SCoPs shaded, verdicts in the gutter, and their causes underlined. */

import { type EditorState, RangeSet, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, GutterMarker, gutter } from "@codemirror/view";
import type { Analysis, Label, LoopVerdict, Range } from "../generated/reports.ts";
import { clampRange } from "./source-focus.ts";
import { VERDICTS } from "./verdicts.ts";

export const setAnalysis = StateEffect.define<{ analysis: Analysis; file: string }>();

interface Marks {
  decorations: DecorationSet;
  verdicts: RangeSet<GutterMarker>;
}

class VerdictMarker extends GutterMarker {
  readonly #loop: LoopVerdict;

  constructor(loop: LoopVerdict) {
    super();
    this.#loop = loop;
  }

  override toDOM(): Node {
    const { verdict, message, outcome } = this.#loop;
    const marker = document.createElement("span");
    marker.className = `verdict-sign ${verdict}`;
    marker.textContent = VERDICTS[verdict].sign;
    marker.title = [`${VERDICTS[verdict].title}: ${message}`, outcome].filter(Boolean).join("\n");
    return marker;
  }
}

const marks = StateField.define<Marks>({
  create: () => ({ decorations: Decoration.none, verdicts: RangeSet.empty }),
  update({ decorations, verdicts }, { effects, changes, state }) {
    const effect = effects.findLast((each) => each.is(setAnalysis));
    if (effect) return mark(effect.value.analysis, effect.value.file, state);
    return { decorations: decorations.map(changes), verdicts: verdicts.map(changes) };
  },
  provide: (field) => EditorView.decorations.from(field, ({ decorations }) => decorations),
});

export const analysisMarks = [
  marks,
  gutter({ class: "verdict-gutter", markers: (view) => view.state.field(marks).verdicts }),
];

function mark(analysis: Analysis, file: string, state: EditorState): Marks {
  const here = ({ range }: { range: Range }) => range.file === file;
  const lineStart = (line: number) => state.doc.line(Math.min(line, state.doc.lines)).from;
  const shaded = analysis.scops
    .filter(here)
    .flatMap(({ first_line, last_line }) =>
      Array.from({ length: last_line - first_line + 1 }, (_, offset) =>
        Decoration.line({ class: offset ? "in-scop" : "in-scop first" }).range(
          lineStart(first_line + offset),
        ),
      ),
    );
  const carried = analysis.loops.flatMap((loop) =>
    loop.verdict === "rejected" ? [] : loop.causes,
  );
  // These are the two accesses of a witness, among others.
  const related = analysis.diagnostics.flatMap(({ related }) => related);
  const underlined = [
    ...underline(related.filter(here), "cause-error", state),
    ...underline(carried.filter(here), "cause-dependence", state),
    ...underline(analysis.rejections.filter(here), "cause-rejection", state),
  ];
  const verdicts = analysis.loops
    .filter(here)
    .map((loop) => new VerdictMarker(loop).range(lineStart(loop.line)));
  return {
    decorations: Decoration.set([...shaded, ...underlined], true),
    verdicts: RangeSet.of(verdicts, true),
  };
}

/** A construct of several lines is underlined on its first. */
function underline(labels: Label[], className: string, state: EditorState) {
  const distinct = new Map(labels.map((label) => [`${label.range.from}-${label.range.to}`, label]));
  return [...distinct.values()].flatMap(({ range, message }) => {
    const { from, to } = clampRange(range, state);
    const end = Math.min(to, state.doc.lineAt(from).to);
    const decoration = Decoration.mark({ class: className, attributes: { title: message } });
    return from < end ? decoration.range(from, end) : [];
  });
}
