import { diffLines } from "diff";
import { useAnalysis } from "../compiler/analysis.ts";
import { useReport } from "../compiler/use-report.ts";
import type { PassHistory, PassRun, Scop } from "../generated/reports.ts";
import { useSession } from "../state/session.ts";
import { Answer, Scroller } from "../ui/answer.tsx";
import { ExportButtons } from "../ui/export.tsx";
import { formatDuration } from "../ui/format.ts";
import { ScopChoice, useChosenScop, WithScops } from "./scop-parts.tsx";

/** The model after each pass, as a difference from the one before. */
export function PassesView() {
  return (
    <WithScops report={useAnalysis("view")}>{({ scops }) => <Passes scops={scops} />}</WithScops>
  );
}

function Passes({ scops }: { scops: Scop[] }) {
  const chosen = useChosenScop(scops);
  return (
    <Answer report={useReport("passes", [useSession().input.value])}>
      {(histories) => {
        const history = histories.find(({ scop }) => scop === chosen);
        return history && <History scops={scops} history={history} />;
      }}
    </Answer>
  );
}

function History({ scops, history: { initial, passes } }: { scops: Scop[]; history: PassHistory }) {
  return (
    <>
      <div class="toolbar">
        <ScopChoice scops={scops} />
        <span class="muted">Each pass can be switched off under Options.</span>
        <ExportButtons name="model.txt" text={passes.at(-1)?.model ?? initial} />
      </div>
      <Scroller label="Passes in order">
        <details class="card">
          <summary class="card-title">
            <b>The model as built</b>
          </summary>
          <pre class="diff">{initial}</pre>
        </details>
        {passes.map((pass, index) => (
          <Pass key={index} pass={pass} before={passes[index - 1]?.model ?? initial} />
        ))}
      </Scroller>
    </>
  );
}

function Pass({
  pass: { name, model, counts, time_ms },
  before,
}: {
  pass: PassRun;
  before: string;
}) {
  const done = counts
    .filter(({ count }) => count > 0)
    .map(({ name, count }) => `${name}: ${count}`);
  const changed = model !== before;
  return (
    <details class="card" open={changed}>
      <summary class="card-title">
        <b>{name}</b>
        <span class="muted">{done.join(", ") || (changed ? "" : "no change")}</span>
        <span class="muted trailing">{formatDuration(time_ms)}</span>
      </summary>
      <pre class="diff">
        {diffLines(before, model).map(({ added, removed, value }, index) => {
          const marked = (sign: string) => value.replace(/^(?=.)/gm, `${sign} `);
          if (added) return <ins key={index}>{marked("+")}</ins>;
          return removed ? <del key={index}>{marked("−")}</del> : abridge(marked(" "));
        })}
      </pre>
    </details>
  );
}

const CONTEXT_LINES = 4;

/** Keeps the two ends of a long stretch that has not changed. */
function abridge(text: string): string {
  const lines = text.split("\n");
  if (lines.length <= 3 * CONTEXT_LINES) return text;
  return [...lines.slice(0, CONTEXT_LINES), "  …", ...lines.slice(-CONTEXT_LINES - 1)].join("\n");
}
