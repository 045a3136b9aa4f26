/** Ties a part of a view to the source: it lights up with its lines, and they with it. */

import type { ComponentChildren } from "preact";
import type { Range } from "../generated/reports.ts";
import { isLit, OPTIONS_FILE, useSession } from "../state/session.ts";

interface Props {
  as?: "div" | "li" | "tr" | "span";
  class?: string;
  ranges: Range[];
  children: ComponentChildren;
}

export function Linked({ as: Tag = "div", class: className = "", ranges, children }: Props) {
  const session = useSession();
  return (
    <Tag
      class={isLit(session.focus.value, ranges) ? `${className} lit` : className}
      onPointerEnter={() => session.pointAt(ranges)}
      onPointerLeave={() => session.pointAt([])}
    >
      {children}
    </Tag>
  );
}

/** Names a place in the source, and selects it there when pressed. */
export function Place({ range, children }: { range: Range; children?: ComponentChildren }) {
  const session = useSession();
  const file = range.file.replace(/^<(.*)>$/, "$1");
  const elsewhere = file !== session.openFile.value.name;
  const line = elsewhere ? `${file}:${range.line}` : `line ${range.line}`;
  return (
    <button
      type="button"
      class="place"
      onClick={() => session.reveal(range)}
      onFocus={() => session.pointAt([range])}
      onBlur={() => session.pointAt([])}
    >
      {children ?? (range.file === OPTIONS_FILE ? "Options" : line)}
    </button>
  );
}

/** The text of a range, on one line. */
export function useSourceText(): (range: Range) => string {
  const files = useSession().files.value;
  return ({ file, from, to }) =>
    (files.find(({ name }) => name === file)?.text.slice(from, to) ?? "").replace(/\s+/g, " ");
}
