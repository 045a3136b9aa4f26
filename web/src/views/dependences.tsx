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
import { Linked } from "../ui/linked.tsx";
import { Prose } from "../ui/prose.tsx";
import { Glossary, ScopHeading, StatementName, WithScops } from "./scop-parts.tsx";

const CONVENTION =
  "A distance counts iterations: the difference of the iterator's values, divided by its step. " +
  "One that varies is shown by its sign, such as `+` or `0+`, or as `*`. " +
  "The direction `<` says that the source runs in an earlier iteration than the target.";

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
                  {scop.dependences.length > 0 && <Glossary scop={scop} />}
                </article>
              )}
            </Capped>
            <p class="muted convention">
              <Prose text={CONVENTION} />
            </p>
          </Scroller>
        </>
      )}
    </WithScops>
  );
}

function asText(scops: Scop[]): string {
  const line = (each: Dependence) =>
    `${each.kind} on ${each.variable}, distance ${each.distance_vector}, direction ${each.direction_vector}, ${each.carrier}${each.private ? ", private" : ""}: ${each.relation}\n`;
  return scops.flatMap(({ dependences }) => dependences.map(line)).join("");
}

function DependenceCard({ scop, dependence }: { scop: Scop; dependence: Dependence }) {
  const { kind, source, target, source_range, target_range, distances, level } = dependence;
  const loops = distances.map(({ iterator }) => iterator);
  return (
    <div class="card">
      <Linked class="card-title" ranges={[source_range, target_range]}>
        <StatementName scop={scop} name={source} />
        <Code text={dependence.source_text} />
        <span class="muted">→</span>
        <StatementName scop={scop} name={target} />
        <Code text={dependence.target_text} />
        <span class={`badge ${dependence.private ? "" : kind}`}>
          {dependence.private && "private: "}
          {DEPENDENCE_KINDS[kind].title}
        </span>
      </Linked>
      <div class="facts">
        {loops.length > 0 && (
          <div>
            <span>Distance</span>
            <div>
              <code>{dependence.distance_vector}</code> <span class="muted">in</span>{" "}
              <code>({loops.join(", ")})</code>
              <span class="muted">, direction</span> <code>{dependence.direction_vector}</code>
            </div>
          </div>
        )}
        <div>
          <span>Level</span>
          <div>
            {level === null ? (
              dependence.carrier
            ) : (
              <Prose text={`${level}, carried by \`${loops[level - 1]}\``} />
            )}
            {dependence.private && (
              <span class="muted">
                <Prose
                  text={`, and gone once each iteration has its own \`${dependence.variable}\``}
                />
              </span>
            )}
          </div>
        </div>
        <div>
          <span>Relation</span>
          <Formula text={dependence.relation} />
        </div>
      </div>
    </div>
  );
}
