import type { EditorState, StateEffect } from "@codemirror/state";
import { batch, computed, signal } from "@preact/signals";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Fix, Input, Options, Range, TextFile } from "../generated/reports.ts";
import { DEFAULT_OPTIONS } from "./options.ts";
import { afterEditOfSource, sourceAfter } from "./schedule-source.ts";
import { changedFrom, DEFAULT_VIEW, type ViewSettings, type Workspace } from "./workspace.ts";

/** The names by which ranges refer to the texts that are not C files. */
export const SCRIPT_FILE = "<script>";
export const JSCOP_FILE = "<jscop>";
export const OPTIONS_FILE = "<options>";
export const SECOND_FILE = "<second version>";
export const CALCULATOR_FILE = "<calc>";

/** What is pointed at: the lines of a file, and the exact ranges to mark in the editor. */
export interface Focus {
  file: string;
  lines: number[];
  ranges: Range[];
}

/** How an editor left a text. */
export interface EditorMemory {
  state?: EditorState;
  scroll?: StateEffect<unknown>;
}

/** The state of one playground. The page has one, and so has each embedded element. */
export class Session {
  readonly files = signal<TextFile[]>([]);
  readonly view = signal(DEFAULT_VIEW);
  readonly changedOptions = signal<Partial<Options>>({});
  readonly focus = signal<Focus | null>(null);
  /** The editor selects and scrolls to each range put here. */
  readonly revealed = signal<Range | null>(null);
  /** Counts the workspaces loaded, so that each starts with a fresh undo history. */
  readonly generation = signal(0);
  readonly readOnly = signal(false);
  readonly #editorMemories = new Map<string, EditorMemory>();
  /** Whether the open view was picked here, rather than by a link or an embedding page. */
  isViewPicked = false;

  readonly options = computed<Options>(() => ({
    ...DEFAULT_OPTIONS,
    ...this.changedOptions.value,
  }));
  /** A step that says `force` is in sight, so the page always lets it through. */
  readonly input = computed<Input>(() => {
    const options = this.changedOptions.value;
    return {
      files: this.files.value,
      options: options.script ? { ...options, allow_forced: true } : options,
    };
  });
  readonly workspace = computed<Workspace>(() => ({
    files: this.files.value,
    options: this.changedOptions.value,
    view: this.view.value,
  }));
  readonly openFile = computed<TextFile>(() => {
    const files = this.files.value;
    return files[this.view.value.file] ?? files[0] ?? { name: "kernel.c", text: "" };
  });

  constructor(workspace: Workspace) {
    this.load(workspace);
  }

  load({ files, options, view }: Workspace): void {
    this.#editorMemories.clear();
    batch(() => {
      this.files.value = files;
      this.changedOptions.value = changedFrom(DEFAULT_OPTIONS, options);
      this.isViewPicked = false;
      this.view.value = view;
      this.focus.value = null;
      this.revealed.value = null;
      this.generation.value += 1;
    });
  }

  /** A link's `allow_illegal` speaks for the texts that came with it, and for no edit of them. */
  setOptions(changes: Partial<Options>): void {
    const old = this.changedOptions.value;
    const options = { ...old, ...changes, schedule_from: sourceAfter(old, changes) };
    if ("script" in changes || "jscop" in changes) options.allow_illegal = false;
    this.changedOptions.value = changedFrom(DEFAULT_OPTIONS, options);
  }

  setView(changes: Partial<ViewSettings>): void {
    this.isViewPicked ||= changes.open !== undefined;
    this.view.value = { ...this.view.value, ...changes };
  }

  setText(name: string, text: string): void {
    if (this.options.peek().allow_illegal) this.setOptions({ allow_illegal: false });
    const options = this.changedOptions.peek();
    const jscop = options.jscop && afterEditOfSource(options.jscop);
    if (jscop !== options.jscop) this.changedOptions.value = { ...options, jscop };
    this.files.value = this.files.value.map((file) => (file.name === name ? { name, text } : file));
  }

  renameFile(old: string, name: string): void {
    const memory = this.editorMemory(old);
    this.#editorMemories.delete(old);
    this.#editorMemories.set(name, memory);
    this.files.value = this.files.value.map((file) =>
      file.name === old ? { ...file, name } : file,
    );
  }

  editorMemory(file: string): EditorMemory {
    const memory = this.#editorMemories.get(file) ?? {};
    this.#editorMemories.set(file, memory);
    return memory;
  }

  applyFix({ edits, fp }: Fix): void {
    batch(() => {
      for (const { range, text } of edits.toSorted((a, b) => b.range.from - a.range.from)) {
        const old = this.files.value.find(({ name }) => name === range.file)?.text ?? "";
        this.setText(range.file, old.slice(0, range.from) + text + old.slice(range.to));
      }
      if (fp) this.setOptions({ fp });
      this.focus.value = null;
    });
  }

  pointAt(ranges: Range[]): void {
    const file = ranges[0]?.file;
    const lines = ranges.map(({ line }) => line);
    this.focus.value = file === undefined ? null : { file, lines, ranges };
  }

  reveal(range: Range): void {
    const file = this.files.value.findIndex(({ name }) => name === range.file);
    batch(() => {
      if (file >= 0) this.setView({ file });
      else if (range.file === SCRIPT_FILE) this.setView({ open: "transform" });
      else if (range.file === JSCOP_FILE) this.setView({ open: "jscop" });
      this.revealed.value = { ...range };
    });
  }
}

export function isLit(focus: Focus | null, ranges: Range[]): boolean {
  return ranges.some(({ file, line }) => focus?.file === file && focus.lines.includes(line));
}

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error("a playground's parts need a session around them");
  return session;
}
