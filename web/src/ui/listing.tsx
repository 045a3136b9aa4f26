/** Generated code, line by line, linked to the source and folding by loop. */

import type { Language } from "@codemirror/language";
import type { ComponentChild } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { ListingLine } from "../generated/reports.ts";
import { isLit, type Session, useSession } from "../state/session.ts";
import { Scroller } from "./answer.tsx";
import { highlightLines } from "./code.tsx";
import { Button } from "./controls.tsx";
import { count } from "./format.ts";

/** Every line shown is in the document, so that the browser's search finds it. */
const PAGE_LINES = 4000;
/** A string or a table may fill one line with megabytes. */
const LONGEST_LINE = 1000;

interface Props {
  label: string;
  lines: ListingLine[];
  language: Language | undefined;
  /** A position in `lines` to scroll to. */
  target?: { index: number };
  onExplain?(line: ListingLine): void;
}

export function listingText(lines: ListingLine[]): string {
  return lines.map(({ text }) => `${text}\n`).join("");
}

export function Listing({ label, lines, language, target, onExplain }: Props) {
  const session = useSession();
  const container = useRef<HTMLDivElement>(null);
  const [wantedStart, setStart] = useState(0);
  const start = wantedStart < lines.length ? wantedStart : 0;
  const end = Math.min(start + PAGE_LINES, lines.length);
  const [folds, setFolds] = useState({ lines, closed: new Set<number>() });
  /** The line to scroll to once it is drawn. */
  const [pending, setPending] = useState<number | null>(null);
  const closed = folds.lines === lines ? folds.closed : undefined;
  const pieces = useMemo(() => {
    const cut = (text: string) =>
      text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE)}…` : text;
    const texts = lines.slice(start, end).map(({ text }) => cut(text));
    return highlightLines(texts.join("\n"), language);
  }, [lines, start]);

  function turnTo(first: number) {
    setStart(Math.max(0, first));
    container.current?.parentElement?.scrollTo({ top: 0 });
  }

  function toggle(index: number) {
    const next = new Set(closed);
    if (!next.delete(index)) next.add(index);
    setFolds({ lines, closed: next });
  }

  useEffect(
    () => (container.current ? lightUp(container.current, lines, session) : undefined),
    [lines, closed, start],
  );

  useEffect(() => {
    if (!target) return;
    const { index } = target;
    const isOnPage = index >= start && (end === lines.length || index < end - 100);
    if (!isOnPage) setStart(Math.max(0, index - 100));
    // A folded loop around it would hide it.
    setFolds({ lines, closed: new Set() });
    setPending(index);
  }, [target]);

  useEffect(() => {
    const row = container.current?.querySelector<HTMLElement>(`[data-index="${pending}"]`);
    if (!row) return;
    container.current?.parentElement?.scrollTo({ top: row.offsetTop - 3 * row.offsetHeight });
    setPending(null);
  }, [pending]);

  function lineAt({ target }: Event): ListingLine | undefined {
    const row = target instanceof Element ? target.closest<HTMLElement>("[data-index]") : null;
    return lines[Number(row?.dataset.index)];
  }

  function point(event: Event) {
    const line = lineAt(event);
    session.pointAt(line?.range ? [line.range] : []);
    if (line) onExplain?.(line);
  }

  function reveal(event: Event) {
    const range = lineAt(event)?.range;
    if (range) session.reveal(range);
  }

  const rows = useMemo(() => foldedRows(lines, start, pieces, closed, toggle), [pieces, closed]);
  return (
    <Scroller label={label} class="listing">
      {start > 0 && <Button label="Earlier lines" onClick={() => turnTo(start - PAGE_LINES)} />}
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the editor's cursor does the same by keyboard */}
      <div
        ref={container}
        onPointerOver={point}
        onPointerLeave={() => session.pointAt([])}
        onDblClick={reveal}
      >
        {rows}
      </div>
      {end < lines.length && <Button label="Later lines" onClick={() => turnTo(end)} />}
    </Scroller>
  );
}

function foldedRows(
  lines: ListingLine[],
  start: number,
  pieces: ComponentChild[][],
  closed: Set<number> | undefined,
  toggle: (index: number) => void,
): ComponentChild[] {
  const rows: ComponentChild[] = [];
  let hiddenUntil = 0;
  lines.slice(start, start + pieces.length).forEach(({ loop_depth, explanation }, offset) => {
    const index = start + offset;
    if (index < hiddenUntil) return;
    const opensLoop = loop_depth > (lines[index - 1]?.loop_depth ?? 0);
    const folded = closed?.has(index) ?? false;
    if (folded) {
      const end = lines.findIndex((line, later) => later > index && line.loop_depth < loop_depth);
      hiddenUntil = end < 0 ? lines.length : end;
    }
    rows.push(
      <div key={index} data-index={index} data-number={index + 1} title={explanation ?? undefined}>
        {opensLoop && (
          <button
            type="button"
            class="fold"
            aria-label={`Loop on line ${index + 1}`}
            aria-expanded={!folded}
            onClick={() => toggle(index)}
          />
        )}
        {pieces[offset]}
        {folded && <span class="folded">{count(hiddenUntil - index - 1, "line")}</span>}
      </div>,
    );
  });
  return rows;
}

/** Sets classes directly: a listing has too many rows to render at each move of the pointer. */
function lightUp(container: HTMLElement, lines: ListingLine[], session: Session) {
  const rows = [...container.querySelectorAll<HTMLElement>("[data-index]")].flatMap((row) => {
    const range = lines[Number(row.dataset.index)]?.range;
    return range ? { row, ranges: [range] } : [];
  });
  const unsubscribe = session.focus.subscribe((focus) => {
    for (const { row, ranges } of rows) row.classList.toggle("lit", isLit(focus, ranges));
    const fromEditor = focus?.ranges.length === 0;
    if (fromEditor) scrollToLit(container);
  });
  return unsubscribe;
}

function scrollToLit(container: HTMLElement): void {
  const scroller = container.parentElement;
  const lit = [...container.querySelectorAll<HTMLElement>(".lit")];
  if (!scroller || !lit[0]) return;
  const { scrollTop, clientHeight } = scroller;
  if (lit.some(({ offsetTop }) => offsetTop >= scrollTop && offsetTop < scrollTop + clientHeight))
    return;
  scroller.scrollTo({ top: lit[0].offsetTop - clientHeight / 3 });
}
