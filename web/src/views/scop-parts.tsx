/** What the views that go through the SCoPs have in common. */

import type { ComponentChildren } from "preact";
import type { Report } from "../compiler/use-report.ts";
import type {
  Analysis,
  Diagnostic,
  ScheduledStatement,
  Scop,
  Statement,
} from "../generated/reports.ts";
import { hueClass } from "../picture/palette.ts";
import { type Session, useSession } from "../state/session.ts";
import { Answer, Empty, Scroller } from "../ui/answer.tsx";
import { Capped } from "../ui/capped.tsx";
import { Select } from "../ui/controls.tsx";
import { Diagnostics, errorsOf } from "../ui/diagnostics.tsx";
import { count } from "../ui/format.ts";
import { Linked, Place } from "../ui/linked.tsx";
import { Prose } from "../ui/prose.tsx";

interface Props {
  report: Report<Analysis>;
  children(analysis: Analysis): ComponentChildren;
}

/** Shows its children where there is a SCoP, and otherwise why there is none. */
export function WithScops({ report, children }: Props) {
  return (
    <Answer report={report}>
      {(analysis) => (analysis.scops.length > 0 ? children(analysis) : <NoScops {...analysis} />)}
    </Answer>
  );
}

function NoScops({ diagnostics, rejections }: Analysis) {
  if (errorsOf(diagnostics).length > 0) return <Errors diagnostics={diagnostics} />;
  return (
    <Scroller label="No SCoP">
      <Empty title="No SCoP here">
        <p>
          A SCoP is a stretch of loops whose bounds, conditions and subscripts are affine in the
          iterators and in values that stay fixed.
        </p>
      </Empty>
      <Rejections rejections={rejections} />
    </Scroller>
  );
}

export function Errors({ diagnostics }: { diagnostics: Diagnostic[] }) {
  const errors = errorsOf(diagnostics);
  return (
    <Scroller label="Errors">
      <Empty title={`${count(errors.length, "error")} to fix first`} />
      <Diagnostics diagnostics={errors} />
    </Scroller>
  );
}

export function Rejections({ rejections }: Pick<Analysis, "rejections">) {
  if (rejections.length === 0) return null;
  return (
    <article>
      <h2>What keeps loops out of SCoPs</h2>
      <ul class="findings">
        <Capped items={rejections} noun="rejection" limit={60} as="li">
          {({ range, kind, message, help }, index) => (
            <Linked as="li" key={index} ranges={[range]}>
              <span class="badge rejected">{kind.replaceAll("_", " ")}</span>
              <div>
                <Prose text={message} />
                <p class="muted">
                  <Prose text={help} />
                </p>
              </div>
              <Place range={range} />
            </Linked>
          )}
        </Capped>
      </ul>
    </article>
  );
}

function describeLines({ first_line, last_line }: Scop): string {
  return first_line === last_line ? `line ${first_line}` : `lines ${first_line}–${last_line}`;
}

export function ScopHeading({ scop, children }: { scop: Scop; children?: ComponentChildren }) {
  return (
    <div class="scop-heading">
      <h2>
        SCoP in <code>{scop.function}</code>
      </h2>
      <Place range={scop.range}>{describeLines(scop)}</Place>
      {children}
    </div>
  );
}

/** What the names in the formulas stand for, where the source does not have them. */
export function Glossary({ scop: { glossary } }: { scop: Scop }) {
  if (glossary.length === 0) return null;
  const entries = glossary.map(({ name, meaning }) => `\`${name}\` is ${meaning}`);
  return (
    <p class="muted glossary">
      <Prose text={`In the formulas, ${entries.join("; ")}.`} />
    </p>
  );
}

/** The position of the SCoP that the visitor chose, or else of the deepest. */
export function useChosenScop(scops: Scop[]): number {
  const chosen = useSession().view.value.scop;
  if (chosen !== null && chosen < scops.length) return chosen;
  const depths = scops.map(({ max_depth }) => max_depth);
  return Math.max(0, depths.indexOf(Math.max(...depths)));
}

/** What was set for the loops of another SCoP does not carry over. */
export function chooseScop(session: Session, scop: number): void {
  if (scop !== session.view.peek().scop)
    session.setView({ scop, axes: null, slices: {}, step: null });
}

export function ScopChoice({ scops, shown }: { scops: Scop[]; shown?: number }) {
  const session = useSession();
  const chosen = useChosenScop(scops);
  if (scops.length < 2) return null;
  return (
    <Select
      label="SCoP"
      value={shown ?? chosen}
      choices={scops.map(
        (scop, index) => [index, `${scop.function}, ${describeLines(scop)}`] as const,
      )}
      onChange={(scop) => chooseScop(session, scop)}
    />
  );
}

/** A SCoP as written, or after some steps. */
export interface Statements {
  statements: (Pick<Statement, "name" | "text" | "range"> & Partial<ScheduledStatement>)[];
}

/** A statement's name, in the colour that the pictures give it. */
export function StatementName({ scop, name }: { scop: Statements; name: string }) {
  const index = scop.statements.findIndex((statement) => statement.name === name);
  const { written = index } = scop.statements[index] ?? { written: null };
  return <span class={`statement-name ${written === null ? "" : hueClass(written)}`}>{name}</span>;
}

export function statementRanges(scop: Statements, names: string[]) {
  return scop.statements.filter(({ name }) => names.includes(name)).map(({ range }) => range);
}
