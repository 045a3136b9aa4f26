import type { ComponentChildren } from "preact";
import { useAnalysis, useScheduledAnalysis } from "../compiler/analysis.ts";
import { freshValue, useReport } from "../compiler/use-report.ts";
import { useSession } from "../state/session.ts";
import { Failure, Scroller } from "../ui/answer.tsx";
import { Diagnostics } from "../ui/diagnostics.tsx";
import { FixList, Inferences, LoopList } from "./loop-list.tsx";
import { SourceEditor } from "./source-editor.tsx";

/** The editor with the findings about its text below. Verdicts arrive first, then their outcomes. */
export function SourcePane({ children }: { children?: ComponentChildren }) {
  const input = useSession().input.value;
  const quick = useAnalysis("editor");
  const scheduled = useScheduledAnalysis("background");
  const fixes = useReport("fixes", [input], "background");
  const fresh = freshValue(scheduled) ?? freshValue(quick);
  const shown = fresh ?? quick.value;
  const failed = [quick, scheduled, fixes].find(({ failure }) => failure !== undefined);
  return (
    <section class="column source-pane" aria-label="Source">
      {children}
      <SourceEditor analysis={fresh} />
      {failed && (
        <Scroller label="Findings" class="summary">
          <Failure message={failed.failure ?? ""} onRetry={failed.retry} />
        </Scroller>
      )}
      {shown && !failed && (
        <Scroller label="Findings" class="summary">
          <Diagnostics diagnostics={shown.diagnostics} />
          <FixList fixes={freshValue(fixes) ?? []} />
          <LoopList loops={shown.loops} />
          <Inferences inferences={shown.inferences} />
        </Scroller>
      )}
    </section>
  );
}
