import { useReport } from "../compiler/use-report.ts";
import type { Argument, ComparisonOutcome, FunctionComparison } from "../generated/reports.ts";
import { useSession } from "../state/session.ts";
import { Answer } from "../ui/answer.tsx";
import { Diagnostics } from "../ui/diagnostics.tsx";
import { capitalize, count } from "../ui/format.ts";
import { Place } from "../ui/linked.tsx";
import { Prose } from "../ui/prose.tsx";

const OUTCOME_TONES: Record<ComparisonOutcome, string> = {
  identical: "parallel",
  different: "error",
  skipped: "",
};

/** What `scoplab check` finds. `isForced` says that the schedule is known to be illegal. */
export function ComparisonList({ isForced = false }: { isForced?: boolean }) {
  const session = useSession();
  const isInSource = (file: string) => session.files.value.some(({ name }) => name === file);
  return (
    <Answer report={useReport("check", [session.input.value])}>
      {({ diagnostics, functions }) => (
        <>
          <ul class="findings">
            {functions.map((found, index) => (
              <Finding key={index} {...found} />
            ))}
          </ul>
          {isForced && functions.some(({ outcome }) => outcome === "identical") && (
            <p class="muted">The step stays illegal where these inputs do not show it.</p>
          )}
          <Diagnostics
            diagnostics={diagnostics.filter(({ range }) => !isForced || isInSource(range.file))}
          />
        </>
      )}
    </Answer>
  );
}

function listed(parameters: Argument[]): string {
  return parameters.map(({ name, value }) => `${name} = ${value}`).join(", ");
}

function Finding(found: FunctionComparison) {
  const { function: name, parameters, outcome, message, runs, unreached } = found;
  const leftOut = runs.flatMap(({ engines }) => engines.filter((it) => it.outcome === "skipped"));
  const reasons = leftOut.map(({ engine, message }) => `Not compared as ${engine}: ${message}.`);
  return (
    <li>
      <span class={`badge ${OUTCOME_TONES[outcome]}`}>{outcome}</span>
      <div>
        <code>{`${name}(${listed(parameters)})`}</code>
        <p class="muted">
          <Prose text={capitalize(message)} />
        </p>
        {outcome !== "skipped" && (
          <details class="runs muted">
            <summary>{count(runs.length, "run")}</summary>
            {runs.map(({ parameters, mixed_signs, engines }, index) => (
              <p key={index}>
                <code>{`${name}(${listed(parameters)})`}</code>
                {mixed_signs && " on both signs"}:{" "}
                {engines.flatMap((it) => (it.outcome === "skipped" ? [] : it.engine)).join(", ")}
              </p>
            ))}
            {[...new Set(reasons)].map((reason) => (
              <p key={reason}>
                <Prose text={reason} />
              </p>
            ))}
          </details>
        )}
        {unreached.map(({ message, range }, index) => (
          <p key={index} class="muted">
            Not reached: {message}, <Place range={range} />
          </p>
        ))}
      </div>
    </li>
  );
}
