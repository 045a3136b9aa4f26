import { useReport } from "../compiler/use-report.ts";
import type { FunctionEquivalence, Input } from "../generated/reports.ts";
import {
  best,
  formatRatio,
  JobBody,
  StartOrStop,
  useRequest,
  WorkloadFields,
  WorkloadText,
} from "../run-engine/job-parts.tsx";
import type { Duel, Failure } from "../run-engine/measure.ts";
import { Bar } from "../run-engine/timing-view.tsx";
import { Endings, useAutomaticStart, useJob } from "../run-engine/use-job.ts";
import { Prose } from "../ui/prose.tsx";

const DUELS = new Endings<Duel | Failure>();

function asWritten({ files, options }: Input): Input {
  return { files, options: { ...options, optimize: false, script: null, jscop: null } };
}

/** Times two equivalent versions as they are written. */
export function BothTimes(props: { versions: [Input, Input]; pairs: FunctionEquivalence[] }) {
  const first = { input: asWritten(props.versions[0]), request: useRequest("runSizes") };
  const workload = useReport("workload", [first.input, first.request]).value;
  const name = props.pairs.find((pair) => pair.function === workload?.function)?.second_function;
  const second = { input: asWritten(props.versions[1]), request: { function: name } };
  const job = useJob(DUELS, [first, second], (engine, report) =>
    engine.duel(first, second, report),
  );
  useAutomaticStart(job, name !== undefined);
  if (name === undefined) return null;
  return (
    <div class="race">
      <div class="row">
        <StartOrStop job={job} label="Time both" />
        <WorkloadFields workload={workload} sizes="runSizes" />
      </div>
      <JobBody job={job} idle={null}>
        {(value) =>
          "failure" in value ? (
            <p role="alert">
              <Prose text={value.failure ?? "These versions cannot be timed."} />
            </p>
          ) : (
            <Times {...value} />
          )
        }
      </JobBody>
    </div>
  );
}

function Times({ workload, first, second }: Duel) {
  const longest = Math.max(...first, ...second);
  const ratio = formatRatio(best(first), best(second));
  return (
    <>
      <p>
        The second version runs at <output aria-label="Relative speed">{ratio ?? "about"}</output>{" "}
        the speed of the first.
      </p>
      {ratio && <Bar side="original" label="first" times={first} longest={longest} />}
      {ratio && <Bar side="optimized" label="second" times={second} longest={longest} />}
      <p class="muted">
        <WorkloadText workload={workload} />. Both are compiled to WebAssembly without loop
        optimization.
      </p>
    </>
  );
}
