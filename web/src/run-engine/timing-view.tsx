import { useSession } from "../state/session.ts";
import { count } from "../ui/format.ts";
import { Prose } from "../ui/prose.tsx";
import { best, formatRatio, formatTime, TimedJob, useRequest, WorkloadText } from "./job-parts.tsx";
import type { Failure, Race, Times } from "./measure.ts";
import { Stream } from "./stream.tsx";
import { Endings, useJob } from "./use-job.ts";

const RACES = new Endings<Race | Failure>();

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

function Results({ workload, original, optimized, difference, stdout, stderr }: Race) {
  const longest = Math.max(...original, ...optimized);
  const ratio = formatRatio(best(original), best(optimized));
  const agreement =
    useSession().options.value.fp === "fast" ? "results agree" : "identical results";
  return (
    <div class="race">
      <div class="race-headline">
        <output aria-label="Speed-up" class={ratio ? undefined : "words"}>
          {ratio ?? "Too short to measure"}
        </output>
        <div>
          {ratio && <p>the speed of the original</p>}
          {difference || workload.forced ? (
            <span class="badge error">{difference ? "results differ" : "illegal schedule"}</span>
          ) : (
            <span class="badge parallel">{agreement}</span>
          )}
        </div>
      </div>
      {difference && (
        <p role="alert">
          The optimized program is wrong: <Prose text={difference} />.
        </p>
      )}
      {workload.forced && !difference && (
        <p role="alert">
          A forced step breaks a dependence. This run, on one thread and with narrow vectors, does
          not show it; the comparison in the Output view looks for it.
        </p>
      )}
      {ratio ? (
        <>
          <Bar side="original" times={original} longest={longest} />
          <Bar side="optimized" times={optimized} longest={longest} />
        </>
      ) : (
        <p>
          A browser's clock cannot tell runs this short apart.{" "}
          {workload.sizes.length > 0 ? "Try larger sizes." : "Give the loops more to do."}
        </p>
      )}
      {!workload.transformed && (
        <p>
          The optimizer left these loops as written, so both sides run the same code. The Schedule
          view says why.
        </p>
      )}
      <p class="muted">
        <WorkloadText workload={workload} />. The best of {count(original.length, "run")} after a
        warm-up{ratio && "; the line reaches to the slowest"}. WebAssembly has one thread, vectors
        of 128 bits and no fused multiply-add, so the x86-64 assembly usually gains more.
      </p>
      <Stream title="Program output" file="output.txt" text={stdout} />
      <Stream title="Standard error" file="errors.txt" text={stderr} />
    </div>
  );
}

export function Bar(props: { side: string; label?: string; times: Times; longest: number }) {
  const { side, label = side, times, longest } = props;
  const [shortest = 0, slowest = 0] = [times[0], times.at(-1)];
  const at = (time: number) => `${(99.5 * time) / longest}%`;
  return (
    <div class={`race-side side-${side}`}>
      <span>{label}</span>
      <b>{formatTime(shortest)}</b>
      <span class="muted">{times.length > 1 && `slowest ${formatTime(slowest)}`}</span>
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
