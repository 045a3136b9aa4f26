import { useAnalysis } from "../compiler/analysis.ts";
import type { Access, AccessKind, Scop, Statement } from "../generated/reports.ts";
import { Scroller } from "../ui/answer.tsx";
import { Capped } from "../ui/capped.tsx";
import { Code } from "../ui/code.tsx";
import { ExportButtons } from "../ui/export.tsx";
import { count } from "../ui/format.ts";
import { Formula, NotationChoice } from "../ui/formula.tsx";
import { Linked, Place } from "../ui/linked.tsx";
import { Prose } from "../ui/prose.tsx";
import { Glossary, Rejections, ScopHeading, StatementName, WithScops } from "./scop-parts.tsx";

const ACCESS_KINDS: Record<AccessKind, string> = {
  read: "Reads",
  must_write: "Writes",
  may_write: "May write",
};

/** Each SCoP's statements with their domains, schedules and accesses, and what it assumes. */
export function ModelView() {
  return (
    <WithScops report={useAnalysis("view")}>
      {({ scops, rejections }) => (
        <>
          <div class="toolbar">
            <NotationChoice />
            <ExportButtons name="scops.json" text={JSON.stringify(scops, null, 2)} />
          </div>
          <Scroller label="Models">
            <Capped items={scops} noun="SCoP" limit={8}>
              {(scop, index) => <ScopModel key={index} scop={scop} />}
            </Capped>
            <Rejections rejections={rejections} />
          </Scroller>
        </>
      )}
    </WithScops>
  );
}

function ScopModel({ scop }: { scop: Scop }) {
  const arrays = scop.arrays.map(
    ({ element_type, name, sizes }) =>
      `${element_type} ${name}${sizes.map((size) => `[${size}]`).join("")}`,
  );
  return (
    <article>
      <ScopHeading scop={scop}>
        <span class="muted">
          depth {scop.max_depth}, {count(scop.statements.length, "statement")}
        </span>
      </ScopHeading>
      <div class="facts">
        {scop.parameters.length > 0 && (
          <div>
            <span>Parameters</span>
            <Code text={scop.parameters.join(", ")} />
          </div>
        )}
        <div>
          <span>Data</span>
          <Code text={arrays.join(",  ")} />
        </div>
      </div>
      <Glossary scop={scop} />
      <Capped items={scop.statements} noun="statement" limit={16}>
        {(statement) => <StatementModel key={statement.name} scop={scop} statement={statement} />}
      </Capped>
      <Assumptions scop={scop} />
    </article>
  );
}

function StatementModel({ scop, statement }: { scop: Scop; statement: Statement }) {
  return (
    <div class="card">
      <Linked class="card-title" ranges={[statement.range]}>
        <StatementName scop={scop} name={statement.name} />
        <Code text={statement.text} />
        <Place range={statement.range} />
      </Linked>
      <div class="facts">
        <div>
          <span>Domain</span>
          <Formula text={statement.domain} />
        </div>
        <div>
          <span>Schedule</span>
          <Formula text={statement.schedule} />
        </div>
        {statement.accesses.map((access, index) => (
          <AccessRow key={index} access={access} />
        ))}
      </div>
    </div>
  );
}

function AccessRow({ access: { kind, relation, scalar, reduction, range } }: { access: Access }) {
  return (
    <Linked class="unlit" ranges={[range]}>
      <span>{ACCESS_KINDS[kind]}</span>
      <div>
        <Formula text={relation} /> {scalar && <span class="badge">scalar</span>}{" "}
        {reduction && <span class="badge reduction">{reduction} reduction</span>}
      </div>
    </Linked>
  );
}

function Assumptions({ scop: { assumptions } }: { scop: Scop }) {
  if (assumptions.length === 0) return null;
  return (
    <>
      <h3>Checked at run time</h3>
      <p class="muted">Where one of these fails, the original loops run instead.</p>
      <ul class="findings">
        {assumptions.map(({ kind, claim, condition, range }, index) => (
          <Linked as="li" key={index} ranges={[range]}>
            <span class="badge">{kind}</span>
            <span title={condition}>
              <Prose text={claim} />
            </span>
            <Place range={range} />
          </Linked>
        ))}
      </ul>
    </>
  );
}
