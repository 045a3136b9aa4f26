import { EditorView } from "@codemirror/view";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Analysis } from "../generated/reports.ts";
import { type Session, useSession } from "../state/session.ts";
import { analysisMarks, setAnalysis } from "./analysis-marks.ts";
import { CodeEditor } from "./code-editor.tsx";
import { cLanguage } from "./languages.ts";

const HINT = "Type loops, with or without a function around them.";

/** `analysis` is `undefined` while the text is ahead of it. */
export function SourceEditor({ analysis }: { analysis: Analysis | undefined }) {
  const session = useSession();
  const { name, text } = session.openFile.value;
  const view = useRef<EditorView | null>(null);

  useLayoutEffect(() => {
    if (analysis) view.current?.dispatch({ effects: setAnalysis.of({ analysis, file: name }) });
  }, [analysis, name, session.generation.value, session.readOnly.value]);

  return (
    <CodeEditor
      label="C source"
      file={name}
      text={text}
      language={cLanguage}
      hint={HINT}
      diagnostics={analysis?.diagnostics}
      extensions={[analysisMarks, pointing(session, name)]}
      viewRef={view}
      onChange={(typed) => session.setText(name, typed)}
    />
  );
}

/** Makes the line under the pointer, or the one that the cursor moves to, the focus of all views. */
function pointing(session: Session, file: string) {
  function pointAt(line: number | null) {
    const focus = session.focus.peek();
    const unchanged = focus?.file === file && focus.ranges.length === 0 && focus.lines[0] === line;
    if (!unchanged) session.focus.value = line ? { file, lines: [line], ranges: [] } : null;
  }
  return [
    EditorView.domEventObservers({
      mousemove(event, view) {
        const height = event.clientY - view.documentTop;
        const block = view.lineBlockAtHeight(height);
        pointAt(height <= block.bottom ? view.state.doc.lineAt(block.from).number : null);
      },
      mouseleave: () => pointAt(null),
      blur: () => pointAt(null),
    }),
    EditorView.updateListener.of(({ selectionSet, docChanged, state }) => {
      if (docChanged) pointAt(null);
      else if (selectionSet) pointAt(state.doc.lineAt(state.selection.main.head).number);
    }),
  ];
}
