import { useScheduledAnalysis } from "../compiler/analysis.ts";
import type { Dependence, Scop } from "../generated/reports.ts";
import { DEPENDENCE_KINDS } from "../picture/palette.ts";
import { choicesOf, DEPENDENCE_ANALYSES } from "../state/options.ts";
import { useSession } from "../state/session.ts";
import { Scroller } from "../ui/answer.tsx";
import { Capped } from "../ui/capped.tsx";
import { Code } from "../ui/code.tsx";
import { Segments } from "../ui/controls.tsx";
import { ExportButtons } from "../ui/export.tsx";
import { count } from "../ui/format.ts";
import { Formula, NotationChoice } from "../ui/formula.tsx";
import { Linked, useSourceText } from "../ui/linked.tsx";
import { ScopHeading, StatementName, WithScops } from "./scop-parts.tsx";

export function DependencesView() {
  const session = useSession();
  return (
    <WithScops report={useScheduledAnalysis("view")}>
      {({ scops }) => (
        <>
          <div class="toolbar">
            <NotationChoice />
            <Segments
              label="Analysis"
              value={session.options.value.dependences}
              choices={choicesOf(DEPENDENCE_ANALYSES)}
              onChange={(dependences) => session.setOptions({ dependences })}
            />
            <ExportButtons name="dependences.txt" text={asText(scops)} />
          </div>
          <Scroller label="Dependences of each SCoP">
            <Capped items={scops} noun="SCoP" limit={8}>
              {(scop, index) => (
                <article key={index}>
                  <ScopHeading scop={scop}>
                    <span class="muted">{count(scop.dependences.length, "dependence")}</span>
                  </ScopHeading>
                  <Capped items={scop.dependences} noun="dependence" limit={24}>
                    {(dependence, position) => (
                      <DependenceCard key={position} scop={scop} dependence={dependence} />
                    )}
                  </Capped>
                </article>
              )}
            </Capped>
          </Scroller>
        </>
      )}
    </WithScops>
  );
}

function asText(scops: Scop[]): string {
  return scops
    .flatMap(({ dependences }) => dependences)
    .map(({ kind, array, relation }) => `${kind} on ${array}: ${relation}\n`)
    .join("");
}

const DIRECTION_SIGNS: Record<string, string> = { "<": "+", ">": "−", "<=": "0+", ">=": "0−" };

function DependenceCard({ scop, dependence }: { scop: Scop; dependence: Dependence }) {
  const { kind, source, target, source_range, target_range, relation, distances } = dependence;
  const textOf = useSourceText();
  const vector = (entries: unknown[]) => `(${entries.join(", ")})`;
  return (
    <div class="card">
      <Linked class="card-title" ranges={[source_range, target_range]}>
        <StatementName scop={scop} name={source} />
        <Code text={textOf(source_range)} />
        <span class="muted">→</span>
        <StatementName scop={scop} name={target} />
        <Code text={textOf(target_range)} />
        <span class={`badge ${kind}`}>{DEPENDENCE_KINDS[kind].title}</span>
      </Linked>
      <div class="facts">
        {distances.length > 0 && (
          <div>
            <span>Distance</span>
            <div>
              <code>
                {vector(
                  distances.map(
                    ({ distance, direction }) => distance ?? DIRECTION_SIGNS[direction] ?? "*",
                  ),
                )}
              </code>
              <span class="muted">
                {" "}
                in <code>{vector(distances.map(({ iterator }) => iterator))}</code>, direction{" "}
                <code>{vector(distances.map(({ direction }) => direction))}</code>
              </span>
            </div>
          </div>
        )}
        <div>
          <span>Relation</span>
          <Formula text={relation} />
        </div>
      </div>
    </div>
  );
}
