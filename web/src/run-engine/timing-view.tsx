import { useSession } from "../state/session.ts";
import { ExportButtons } from "../ui/export.tsx";
import { count, formatDuration } from "../ui/format.ts";
import { Prose } from "../ui/prose.tsx";
import { best, formatRatio, TimedJob, useRequest, WorkloadText } from "./job-parts.tsx";
import type { Failure, Race, Times } from "./measure.ts";
import { Endings, useJob } from "./use-job.ts";

const RACES = new Endings<Race | Failure>();

/** Below this, the coarseness of a browser's clock shows in the ratio. */
const RELIABLE_MS = 2;

export function TimingView() {
  const question = { input: useSession().input.value, request: useRequest("runSizes") };
  const job = useJob(RACES, question, (engine, report) => engine.race(question, report));
  return (
    <TimedJob<Race>
      job={job}
      action="Run"
      title="Measure it in this browser"
      introduction="The original and the optimized program are compiled to WebAssembly by the same back end, run on the same inputs, and compared."
    >
      {(race) => <Results {...race} />}
    </TimedJob>
  );
}

function Results({ workload, original, optimized, difference, stdout }: Race) {
  const longest = Math.max(...original, ...optimized, Number.MIN_VALUE);
  const mayRound = useSession().options.value.fp === "fast";
  return (
    <div class="race">
      <div class="race-headline">
        <output aria-label="Speed-up">{formatRatio(best(original), best(optimized))}</output>
        <div>
          <p>the speed of the original</p>
          <span class={`badge ${difference ? "error" : "parallel"}`}>
            {difference ? "results differ" : mayRound ? "results agree" : "identical results"}
          </span>
        </div>
      </div>
      {difference && (
        <p role="alert">
          The optimized program is wrong: <Prose text={difference} />.
        </p>
      )}
      <Bar side="original" times={original} longest={longest} />
      <Bar side="optimized" times={optimized} longest={longest} />
      {!workload.transformed && (
        <p>
          The optimizer left these loops as written, so both sides run the same code. The Schedule
          view says why.
        </p>
      )}
      {best(optimized) < RELIABLE_MS && (
        <p>Runs this short are below what a browser's clock measures well. Try larger sizes.</p>
      )}
      <p class="muted">
        <WorkloadText workload={workload} />. The best of {count(original.length, "run")} after a
        warm-up; the line reaches to the slowest. WebAssembly has one thread, vectors of 128 bits
        and no fused multiply-add, so the x86-64 assembly usually gains more.
      </p>
      {stdout && (
        <div>
          <h3 class="row">
            Program output <ExportButtons name="output.txt" text={stdout} />
          </h3>
          <pre>{stdout.length > 20_000 ? `${stdout.slice(0, 20_000)}…` : stdout}</pre>
        </div>
      )}
    </div>
  );
}

function Bar({ side, times, longest }: { side: string; times: Times; longest: number }) {
  const [shortest = 0, slowest = 0] = [times[0], times.at(-1)];
  const at = (time: number) => `${(99.5 * time) / longest}%`;
  return (
    <div class={`race-side side-${side}`}>
      <span>{side}</span>
      <b>{formatDuration(shortest)}</b>
      <span class="muted">slowest {formatDuration(slowest)}</span>
      <svg height="22" aria-hidden="true">
        <rect width={at(shortest)} height="22" rx="4" />
        <line x1={at(shortest)} x2={at(slowest)} y1="11" y2="11" />
        {[shortest, slowest].map((time, end) => (
          <line key={end} x1={at(time)} x2={at(time)} y1="7" y2="15" />
        ))}
      </svg>
    </div>
  );
}
