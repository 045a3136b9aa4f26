/** Keeps the SCoP that is shown and the one that is typed at the same. */

import { EditorState, type Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { useLayoutEffect, useRef } from "preact/hooks";
import { freshValue, type Report } from "../compiler/use-report.ts";
import type { Transformation } from "../generated/reports.ts";
import { useSession } from "../state/session.ts";
import { chooseScop } from "../views/scop-parts.tsx";

export function useScopOfTyping(report: Report<Transformation>): Extension {
  const session = useSession();
  const heading = useRef<string | null>(null);
  heading.current = session.view.value.scop === null ? null : (report.value?.heading ?? null);
  const typedAt = useRef<number | null>(null);
  const fresh = freshValue(report);

  useLayoutEffect(() => {
    const position = typedAt.current;
    if (!fresh || position === null) return;
    typedAt.current = null;
    const section = fresh.sections.findLast(({ range }) => range.from < position);
    // Until a SCoP is chosen, the report is about the first refused step, which needs attention.
    const isHeld = session.view.value.scop === null && fresh.steps.some(({ after }) => !after);
    if (section && section.scop !== fresh.scop && !isHeld) chooseScop(session, section.scop);
  }, [fresh]);

  return [
    EditorView.updateListener.of(({ transactions, state }) => {
      if (transactions.some((each) => each.isUserEvent("input")))
        typedAt.current = state.selection.main.head;
    }),
    // The first step typed for a chosen SCoP must not go to another that has such loops too.
    EditorState.transactionFilter.of((transaction) => {
      const isFirst = transaction.startState.doc.length === 0 && transaction.isUserEvent("input");
      if (!isFirst || !heading.current || /^scop\b/m.test(transaction.newDoc.toString()))
        return transaction;
      return [
        transaction,
        { changes: { from: 0, insert: `${heading.current}\n` }, sequential: true },
      ];
    }),
  ];
}
