import { useAnalysis } from "../compiler/analysis.ts";
import { useReport } from "../compiler/use-report.ts";
import type { ComparisonOutcome } from "../generated/reports.ts";
import { useSession } from "../state/session.ts";
import { Answer, Scroller } from "../ui/answer.tsx";
import { Diagnostics, errorsOf } from "../ui/diagnostics.tsx";
import { ExportButtons } from "../ui/export.tsx";
import { capitalize } from "../ui/format.ts";
import { Prose } from "../ui/prose.tsx";
import { Errors } from "./scop-parts.tsx";

/** A second or two. Longer programs belong in the Timing view, which runs compiled code. */
const MAX_STEPS = 2e8;

/** What the interpreter makes of the program. It works under a step limit, so it needs no click. */
export function OutputView() {
  return (
    <Answer report={useAnalysis("view")}>
      {({ diagnostics, has_main }) => {
        if (errorsOf(diagnostics).length > 0) return <Errors diagnostics={diagnostics} />;
        return has_main ? <ProgramOutput /> : <Comparison />;
      }}
    </Answer>
  );
}

function ProgramOutput() {
  return (
    <Answer report={useReport("run", [useSession().input.value, MAX_STEPS])}>
      {({ stdout, stderr, exit_status, diagnostics }) => (
        <>
          <div class="caption">
            <h2>Program output</h2>
            <span class="muted">
              {exit_status === null ? "stopped" : `exit status ${exit_status}`}
            </span>
            <ExportButtons name="output.txt" text={stdout} />
          </div>
          <Scroller label="What the program printed">
            <Diagnostics diagnostics={errorsOf(diagnostics)} />
            {stdout === "" && stderr === "" && <p class="muted">The program printed nothing.</p>}
            <pre>{stdout}</pre>
            {stderr && <h3>Standard error</h3>}
            <pre>{stderr}</pre>
          </Scroller>
        </>
      )}
    </Answer>
  );
}

const OUTCOME_TONES: Record<ComparisonOutcome, string> = {
  identical: "parallel",
  different: "error",
  skipped: "",
};

/** The original and the optimized program, interpreted on generated inputs. */
export function ComparisonList() {
  return (
    <Answer report={useReport("check", [useSession().input.value])}>
      {({ diagnostics, functions }) => (
        <>
          <Diagnostics diagnostics={errorsOf(diagnostics)} />
          <ul class="findings">
            {functions.map(({ function: name, parameters, outcome, message }, index) => (
              <li key={index}>
                <span class={`badge ${OUTCOME_TONES[outcome]}`}>{outcome}</span>
                <div>
                  <code>
                    {name}({parameters.map(({ name, value }) => `${name} = ${value}`).join(", ")})
                  </code>
                  <p class="muted">
                    <Prose text={capitalize(message)} />
                  </p>
                </div>
              </li>
            ))}
          </ul>
        </>
      )}
    </Answer>
  );
}

function Comparison() {
  return (
    <Scroller label="Comparison">
      <h2>Original against optimized</h2>
      <p class="muted">
        There is no <code>main</code>, so both versions are interpreted on generated inputs and all
        their memory is compared.
      </p>
      <ComparisonList />
    </Scroller>
  );
}
