import {
  defaultKeymap,
  history,
  historyField,
  historyKeymap,
  isolateHistory,
} from "@codemirror/commands";
import {
  bracketMatching,
  indentOnInput,
  type Language,
  syntaxHighlighting,
} from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension, Prec, StateEffect } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Diagnostic } from "../generated/reports.ts";
import { useSession } from "../state/session.ts";
import { highlighter } from "./languages.ts";
import { clampRange, setFocus, sourceFocus } from "./source-focus.ts";

interface Props {
  label: string;
  /** The name by which ranges refer to this text. */
  file: string;
  text: string;
  language: Language;
  hint: string;
  /** `undefined` while they are being worked out; the old ones then follow the edits. */
  diagnostics: Diagnostic[] | undefined;
  extensions?: Extension;
  viewRef?: RefObject<EditorView | null>;
  onChange(text: string): void;
}

/**
 * A CodeMirror editor that shows diagnostics, and whatever the other views point at in its file.
 * The undo history and the cursor belong to the file, and outlast the editor.
 */
export function CodeEditor(props: Props) {
  const { file, text, diagnostics } = props;
  const session = useSession();
  const container = useRef<HTMLDivElement>(null);
  const ownView = useRef<EditorView | null>(null);
  const editor = props.viewRef ?? ownView;
  const latest = useRef(props);
  latest.current = props;
  const readOnly = session.readOnly.value;

  useLayoutEffect(() => {
    const memory = session.editorMemory(file);
    const { state: left, scroll } = memory;
    const view = new EditorView({
      parent: container.current ?? undefined,
      doc: left?.doc ?? text,
      selection: left?.selection,
      scrollTo: scroll,
      extensions: [
        basics(props, readOnly),
        left ? historyField.init(() => left.field(historyField)) : [],
        props.extensions ?? [],
        EditorView.updateListener.of(({ docChanged, state }) => {
          const typed = docChanged ? state.doc.toString() : latest.current.text;
          if (typed !== latest.current.text) latest.current.onChange(typed);
        }),
      ],
    });
    editor.current = view;
    // What changed the text while it was out of sight can be undone too.
    replaceText(view, text);
    return () => {
      memory.state = view.state;
      memory.scroll = view.scrollSnapshot();
      view.destroy();
    };
  }, [file, readOnly, session.generation.value]);

  useLayoutEffect(() => {
    if (editor.current) replaceText(editor.current, text);
  }, [text]);

  useLayoutEffect(() => {
    const view = editor.current;
    if (!view || !diagnostics) return;
    const own = diagnostics.filter(({ range }) => range.file === file);
    view.dispatch(
      setDiagnostics(
        view.state,
        own.map((each) => underline(each, view.state)),
      ),
    );
  }, [diagnostics, file, readOnly, session.generation.value]);

  useEffect(
    () =>
      session.focus.subscribe((focus) => {
        const effects = setFocus.of(focus?.file === file ? focus : null);
        // The focus also changes from inside the editor's own updates.
        queueMicrotask(() => editor.current?.dispatch({ effects }));
      }),
    [file],
  );

  const revealed = session.revealed.value;
  useEffect(() => {
    const view = editor.current;
    if (!view || revealed?.file !== file) return;
    session.revealed.value = null;
    const { from, to } = clampRange(revealed, view.state);
    view.dispatch({ selection: { anchor: to, head: from }, scrollIntoView: true });
    // On a touch screen, focus would bring up the keyboard.
    if (matchMedia("(pointer: fine)").matches) view.focus();
  }, [revealed, file]);

  return <div class="editor" ref={container} />;
}

/** Left to itself, Chrome gives the new text an inline style, which a strict policy reports. */
const typingOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    const { state } = view;
    if (inputType !== "insertText" || !data || state.selection.main.empty || state.readOnly)
      return false;
    view.dispatch(state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

/** Tab is not bound, so that it moves on to the next control. */
function basics({ label, language, hint }: Props, readOnly: boolean): Extension {
  return [
    lineNumbers(),
    history(),
    indentOnInput(),
    bracketMatching(),
    language,
    syntaxHighlighting(highlighter),
    placeholder(hint),
    sourceFocus,
    typingOverSelection,
    keymap.of([
      ...defaultKeymap,
      ...historyKeymap,
      { key: "Mod-f", run: openSearch },
      ...lintKeymap,
    ]),
    EditorState.readOnly.of(readOnly),
    EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
  ];
}

/** Fetches the search panel on first use. Its own keys take over from then on. */
function openSearch(view: EditorView): boolean {
  void import("@codemirror/search").then(({ openSearchPanel, searchKeymap }) => {
    view.dispatch({ effects: StateEffect.appendConfig.of(Prec.high(keymap.of(searchKeymap))) });
    openSearchPanel(view);
  });
  return true;
}

function underline({ severity, message, help, range }: Diagnostic, state: EditorState) {
  return {
    ...clampRange(range, state),
    severity: severity === "note" ? ("info" as const) : severity,
    message: help ? `${message}\n${help}` : message,
  };
}

/** Replaces only the part that differs, so that the cursor stays and undo takes it back. */
function replaceText(view: EditorView, text: string): void {
  const old = view.state.doc.toString();
  if (old === text) return;
  const shorter = Math.min(old.length, text.length);
  let head = 0;
  while (head < shorter && old[head] === text[head]) head++;
  let tail = 0;
  while (head + tail < shorter && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  const insert = text.slice(head, text.length - tail);
  view.dispatch({
    changes: { from: head, to: old.length - tail, insert },
    annotations: isolateHistory.of("full"),
  });
}
