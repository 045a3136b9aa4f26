import { Scale } from "lucide-preact";
import { useState } from "preact/hooks";
import { useAnalysis } from "../compiler/analysis.ts";
import type { Execution } from "../generated/reports.ts";
import { JobBody, StartOrStop } from "../run-engine/job-parts.tsx";
import { Stream } from "../run-engine/stream.tsx";
import { Endings, useAutomaticStart, useJob } from "../run-engine/use-job.ts";
import { JSCOP_FILE, SCRIPT_FILE, useSession } from "../state/session.ts";
import { Answer, Scroller } from "../ui/answer.tsx";
import { Button } from "../ui/controls.tsx";
import { Diagnostics, errorsOf } from "../ui/diagnostics.tsx";
import { ExportButtons } from "../ui/export.tsx";
import { Printed } from "../ui/printed.tsx";
import { ComparisonList } from "./comparison.tsx";
import { Errors } from "./scop-parts.tsx";

const EXECUTIONS = new Endings<Execution>();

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
  const input = useSession().input.value;
  const job = useJob(EXECUTIONS, input, (engine, report) => {
    report({ activity: "Interpreting", done: 0 });
    return engine.run(input);
  });
  useAutomaticStart(job, true);
  const [compares, setCompares] = useState(false);
  const execution = job.ending && "value" in job.ending ? job.ending.value : null;
  return (
    <div class="column" aria-busy={!job.ending}>
      <div class="caption">
        <h2>Program output</h2>
        {execution ? (
          <>
            <span class="muted">
              {execution.exit_status === null ? "stopped" : `exit status ${execution.exit_status}`}
            </span>
            <Button
              icon={Scale}
              tone="quiet"
              label={compares ? "Hide the comparison" : "Compare with the original"}
              onClick={() => setCompares(!compares)}
            />
            <ExportButtons name="output.txt" text={execution.stdout} />
          </>
        ) : (
          (job.progress || job.ending) && <StartOrStop job={job} label="Run again" />
        )}
      </div>
      {compares && (
        <Scroller label="Comparison" class="padded above-output">
          <ComparisonList />
        </Scroller>
      )}
      <JobBody job={job} idle={null}>
        {(execution) => <Streams {...execution} />}
      </JobBody>
    </div>
  );
}

function Streams({ stdout, stderr, diagnostics }: Execution) {
  // Warnings about the C stand below the editor, but those about a forced step only here.
  const shown = diagnostics.filter(
    ({ severity, range }) => severity === "error" || [SCRIPT_FILE, JSCOP_FILE].includes(range.file),
  );
  return (
    <Scroller label="What the program printed">
      <Diagnostics diagnostics={shown} />
      {stdout === "" && stderr === "" && <p class="muted">The program printed nothing.</p>}
      <Printed text={stdout} />
      <Stream title="Standard error" file="errors.txt" text={stderr} />
    </Scroller>
  );
}

function Comparison() {
  return (
    <Scroller label="Comparison">
      <h2>Original against optimized</h2>
      <p class="muted">
        There is no <code>main</code>, so both versions run on generated inputs and all their memory
        is compared. The optimized one is interpreted, and also compiled to WebAssembly.
      </p>
      <ComparisonList />
    </Scroller>
  );
}
