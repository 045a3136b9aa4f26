import { useSignal } from "@preact/signals";
import { useAnalysis } from "../compiler/analysis.ts";
import { useReport } from "../compiler/use-report.ts";
import type { Cost, CostRequest, ScheduleCost, Scop, ScopCost } from "../generated/reports.ts";
import { JobBody, SizeFields, StartOrStop } from "../run-engine/job-parts.tsx";
import type { Machine } from "../run-engine/machine.ts";
import { Endings, useJob } from "../run-engine/use-job.ts";
import { useSession } from "../state/session.ts";
import { Answer, Scroller } from "../ui/answer.tsx";
import { Segments, Select } from "../ui/controls.tsx";
import { errorsOf } from "../ui/diagnostics.tsx";
import { formatBytes, formatDuration } from "../ui/format.ts";
import { Linked } from "../ui/linked.tsx";
import { Prose } from "../ui/prose.tsx";
import { Errors, ScopChoice, useChosenScop } from "../views/scop-parts.tsx";
import { Counts } from "./counts.tsx";
import { InnerLoops } from "./loops.tsx";
import { Roofline } from "./roofline.tsx";

const MEASUREMENTS = new Endings<Machine>();

const SIDES = [
  ["original", "As written"],
  ["optimized", "Optimized"],
] as const;
const CORES = [
  ["zen3", "AMD Zen 3"],
  ["skylake", "Intel Skylake"],
  ["icelake", "Intel Ice Lake"],
] as const;

export function CostView() {
  return <Answer report={useAnalysis("view")}>{({ scops }) => <CostOf scops={scops} />}</Answer>;
}

function CostOf({ scops }: { scops: Scop[] }) {
  const session = useSession();
  const { costSizes, costCore } = session.view.value;
  const job = useJob(MEASUREMENTS, null, (engine, report) => engine.measureMachine(report));
  const measured = job.ending && "value" in job.ending ? job.ending.value : undefined;
  const chosen = useChosenScop(scops);
  const request: Partial<CostRequest> = {
    scop: scops.length > 0 ? chosen : null,
    sizes: costSizes,
    core: costCore,
    measured: measured
      ? { gigahertz: measured.gigahertz, gigabytes_per_second: measured.gigabytes_per_second }
      : null,
  };
  const report = useReport("cost", [session.input.value, request]);
  const hasFailed = job.ending !== null && "crash" in job.ending;
  return (
    <>
      <div class="toolbar">
        <ScopChoice scops={scops} />
        <SizeFields values={report.value?.scops[0]?.sizes ?? []} sizes="costSizes" />
        <Select
          label="Core"
          value={costCore ?? report.value?.machine.core ?? "zen3"}
          choices={CORES}
          onChange={(core) => session.setView({ costCore: core })}
        />
        <StartOrStop job={job} label="Measure this machine" />
      </div>
      {(job.progress || hasFailed) && (
        <JobBody job={job} idle={null}>
          {() => null}
        </JobBody>
      )}
      {!job.progress && (
        <Answer report={report}>
          {(cost) =>
            errorsOf(cost.diagnostics).length > 0 ? (
              <Errors diagnostics={cost.diagnostics} />
            ) : (
              <Results cost={cost} measured={measured} />
            )
          }
        </Answer>
      )}
    </>
  );
}

function Results({ cost, measured }: { cost: Cost; measured: Machine | undefined }) {
  const wanted = useSignal<(typeof SIDES)[number][0]>("optimized");
  const { machine } = cost;
  const [scop] = cost.scops;
  const isOriginal = wanted.value === "original" && Boolean(scop?.optimized);
  const shown = isOriginal ? scop?.original : (scop?.optimized ?? scop?.original);
  const caches = machine.levels.flatMap(({ name, bytes }) =>
    bytes === null ? [] : [`${name} ${formatBytes(bytes)}`],
  );
  return (
    <Scroller label="Cost">
      <div class="cost">
        {scop ? (
          <Overview cost={cost} scop={scop} measured={measured} />
        ) : (
          <p>There is no SCoP to count. The SCoPs view says why.</p>
        )}
        {scop?.optimized && (
          <Segments
            label="Version"
            value={wanted.value}
            choices={SIDES}
            onChange={(side) => {
              wanted.value = side;
            }}
          />
        )}
        {shown && <Counts cost={shown} machine={machine} />}
        <section aria-label="Innermost loops">
          <h2>Innermost loops of the assembly</h2>
          <InnerLoops loops={isOriginal ? cost.original_inner_loops : cost.inner_loops} />
        </section>
        <p class="muted">
          Counts are exact unless they have ≤, and ≈ marks an estimate. Estimates are for one core
          of {machine.name} at {machine.gigahertz} GHz, with fully associative caches (
          {caches.join(", ")}) that start empty. A loop's cycles are for data in L1.{" "}
          {measured
            ? "The clock and the bandwidths were measured in this browser, whose vectors of 128 bits may not use all that the inner caches can give."
            : "The clock and the bandwidths are typical ones."}
        </p>
      </div>
    </Scroller>
  );
}

function Overview(props: { cost: Cost; scop: ScopCost; measured: Machine | undefined }) {
  const { cost, scop, measured } = props;
  const sources = cost.machine.levels.slice(1).map(({ name }, level) => [level, name] as const);
  const wanted = useSignal<number | null>(null);
  // The level that holds the original back shows most.
  const busiest = (nests: ScheduleCost["nests"]) => {
    const time = (level: number) =>
      nests.reduce((sum, { traffic }) => sum + (traffic[level] ?? 0), 0) /
      (cost.machine.levels[level + 1]?.gigabytes_per_second ?? 1);
    return sources.map(([level]) => level).reduce((a, b) => (time(a) > time(b) ? a : b));
  };
  const level = wanted.value ?? busiest(scop.original.nests);
  return (
    <>
      <div class="row">
        <span class="muted">Bytes from</span>
        <Segments
          label="Bytes from"
          value={level}
          choices={sources}
          onChange={(chosen) => {
            wanted.value = chosen;
          }}
        />
      </div>
      <Roofline scop={scop} machine={cost.machine} level={level} measuredPeak={measured?.peak} />
      {SIDES.map(([side, title]) => {
        const own = scop[side];
        return own && <Nests key={side} side={side} title={title} cost={own} />;
      })}
      {scop.notes.map((note) => (
        <p key={note}>
          <Prose text={note} />
        </p>
      ))}
    </>
  );
}

function Nests({ side, title, cost }: { side: string; title: string; cost: ScheduleCost }) {
  return (
    <section aria-label={title}>
      <h2 class={`cost-side side-${side}`}>
        {title} <span class="muted">{cost.milliseconds.text}</span>
      </h2>
      <ul class="cost-nests">
        {cost.nests.map(({ statements, ranges, milliseconds, sentence }, index) => (
          <Linked as="li" key={index} ranges={ranges}>
            <b>{statements.join(", ")}</b>{" "}
            {milliseconds !== null && cost.nests.length > 1 && (
              <span class="muted">≈ {formatDuration(milliseconds)} </span>
            )}
            <Prose text={sentence} />
          </Linked>
        ))}
      </ul>
    </section>
  );
}
