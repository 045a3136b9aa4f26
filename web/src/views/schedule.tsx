import { useScheduledAnalysis } from "../compiler/analysis.ts";
import type { Scheduling, Scop } from "../generated/reports.ts";
import { useSession } from "../state/session.ts";
import { Scroller } from "../ui/answer.tsx";
import { Capped } from "../ui/capped.tsx";
import { Checkbox } from "../ui/controls.tsx";
import { ExportButtons } from "../ui/export.tsx";
import { capitalize } from "../ui/format.ts";
import { Formula, NotationChoice } from "../ui/formula.tsx";
import { Linked } from "../ui/linked.tsx";
import { Prose } from "../ui/prose.tsx";
import { ScheduleTree } from "./schedule-tree.tsx";
import { ScopHeading, statementRanges, WithScops } from "./scop-parts.tsx";

/** Each SCoP's schedule tree before and after, and the optimizer's reasons. */
export function ScheduleView() {
  const session = useSession();
  return (
    <WithScops report={useScheduledAnalysis("view")}>
      {({ scops }) => (
        <>
          <div class="toolbar">
            <NotationChoice />
            <Checkbox
              checked={session.options.value.force}
              onChange={(force) => session.setOptions({ force })}
            >
              Transform even where it does not pay
            </Checkbox>
            <ExportButtons
              name="schedule.txt"
              text={scops.map(({ scheduling }) => `${scheduling?.map ?? ""}\n`).join("")}
            />
          </div>
          <Scroller label="Trees">
            <Capped items={scops} noun="SCoP" limit={8}>
              {(scop, index) =>
                scop.scheduling && <ScopSchedule key={index} scop={scop} {...scop.scheduling} />
              }
            </Capped>
          </Scroller>
        </>
      )}
    </WithScops>
  );
}

function ScopSchedule({
  scop,
  summary,
  before,
  after,
  statements,
  map,
  decisions,
  estimates,
}: Scheduling & { scop: Scop }) {
  return (
    <article>
      <ScopHeading scop={scop}>
        {scop.transformations.map((name) => (
          <span key={name} class="badge accent">
            {name}
          </span>
        ))}
      </ScopHeading>
      <p>
        <Prose text={capitalize(summary)} />
      </p>
      <div class="side-by-side">
        <div>
          <h3>Before</h3>
          <ScheduleTree scop={scop} node={before} />
        </div>
        <div>
          <h3>After</h3>
          <ScheduleTree scop={{ statements }} node={after} />
        </div>
      </div>
      {decisions.length > 0 && <h3>Why</h3>}
      <ul class="decisions">
        {decisions.map(({ action, reason, statements, ranges }, index) => (
          <Linked
            as="li"
            key={index}
            ranges={ranges.length ? ranges : statementRanges(scop, statements)}
          >
            <b>
              <Prose text={capitalize(action)} />
            </b>
            <span>
              <Prose text={capitalize(reason)} />
            </span>
          </Linked>
        ))}
      </ul>
      {estimates.length > 0 && <h3>Estimated cycles for an instance</h3>}
      <ul class="estimates">
        {estimates.map(({ statements, candidate, cycles, chosen }, index) => (
          <Linked as="li" key={index} ranges={statementRanges(scop, statements)}>
            <b>{cycles.toFixed(2)}</b>
            <span>
              {statements.join(", ")}: <Prose text={candidate} />{" "}
              {chosen && <span class="badge accent">chosen</span>}
            </span>
          </Linked>
        ))}
      </ul>
      <h3>The new order as a map</h3>
      <Formula text={map} />
    </article>
  );
}
