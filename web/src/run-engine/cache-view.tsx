import { Plus, X } from "lucide-preact";
import { useRef } from "preact/hooks";
import { useReport } from "../compiler/use-report.ts";
import type { CacheSimulation, Caches } from "../generated/reports.ts";
import { useSession } from "../state/session.ts";
import { Scroller } from "../ui/answer.tsx";
import { Button, IconButton, NumberField, Select } from "../ui/controls.tsx";
import { Errors } from "../views/scop-parts.tsx";
import { AccessOrders } from "./access-order.tsx";
import { MissTable, ReusePlot } from "./cache-results.tsx";
import {
  Introduction,
  JobBody,
  StartOrStop,
  useRequest,
  Warnings,
  WorkloadFields,
  WorkloadText,
} from "./job-parts.tsx";
import { Endings, useAutomaticStart, useJob } from "./use-job.ts";

const SIMULATIONS = new Endings<CacheSimulation>();

const MOST_LEVELS = 4;

export function CacheView() {
  const session = useSession();
  const { cacheLine, cacheLevels } = session.view.value;
  const levels = cacheLevels.map(({ kibibytes, ways }) => ({ bytes: 1024 * kibibytes, ways }));
  const caches: Caches = { line_bytes: cacheLine, levels };
  const question = { input: session.input.value, request: useRequest("cacheSizes") };
  const job = useJob(SIMULATIONS, [question, caches], (engine, report) => {
    report({ activity: "Simulating both versions", done: 0 });
    return engine.simulate(question, caches);
  });
  // A link starts no measurement. Once one is asked for, each change is simulated.
  const isAsked = useRef(session.isViewPicked);
  isAsked.current ||= job.progress !== null;
  useAutomaticStart(job, isAsked.current);
  const preview = useReport("cache_workload", [question.input, question.request]);
  const idle = (
    <Introduction title="Count the cache misses" workload={preview.value}>
      Both versions are interpreted, and every access to memory goes through the caches set here.
    </Introduction>
  );
  return (
    <div class="column" aria-busy={preview.pending || (isAsked.current && !job.ending)}>
      <div class="toolbar">
        <StartOrStop job={job} label="Simulate" />
        <WorkloadFields workload={preview.value} sizes="cacheSizes" />
      </div>
      <CacheFields />
      <JobBody job={job} idle={!isAsked.current && idle}>
        {(simulation) => <Results {...simulation} caches={caches} />}
      </JobBody>
    </div>
  );
}

function CacheFields() {
  const session = useSession();
  const { cacheLine, cacheLevels: levels } = session.view.value;
  const last = levels.at(-1) ?? { kibibytes: 4, ways: 8 };
  const set = (cacheLevels: typeof levels) => session.setView({ cacheLevels });
  return (
    <div class="toolbar cache-fields">
      {levels.map((level, index) => (
        <fieldset key={index} class="row" aria-label={`Level ${index + 1}`}>
          <NumberField
            label={`L${index + 1} KiB`}
            value={level.kibibytes}
            min={1}
            max={1 << 16}
            onChange={(kibibytes) => set(levels.with(index, { ...level, kibibytes }))}
          />
          <NumberField
            label="ways"
            value={level.ways}
            min={1}
            max={1024}
            onChange={(ways) => set(levels.with(index, { ...level, ways }))}
          />
        </fieldset>
      ))}
      <span class="row">
        {levels.length > 1 && (
          <IconButton
            icon={X}
            label="Remove the last level"
            onClick={() => set(levels.slice(0, -1))}
          />
        )}
        {levels.length < MOST_LEVELS && (
          <Button
            icon={Plus}
            tone="quiet"
            label="Level"
            onClick={() =>
              set([...levels, { ...last, kibibytes: Math.min(8 * last.kibibytes, 1 << 16) }])
            }
          />
        )}
      </span>
      <Select
        label="Line"
        value={cacheLine}
        choices={[16, 32, 64, 128, 256].map((bytes) => [bytes, `${bytes} B`])}
        onChange={(bytes) => session.setView({ cacheLine: bytes })}
      />
    </div>
  );
}

function Results({ workload, original, optimized, caches }: CacheSimulation & { caches: Caches }) {
  if (!original || !optimized) return <Errors diagnostics={workload.diagnostics} />;
  const sides = { original, optimized };
  return (
    <Scroller label="Simulation">
      <p class="muted">
        Simulated <WorkloadText workload={workload} />, with the schedule of the x86-64 assembly.
        {!workload.transformed && " The optimizer left these loops as written."}
      </p>
      <Warnings workload={workload} />
      {!(original.complete && optimized.complete) && (
        <p>
          <span class="badge warning">cut short</span> Only the start of the run was simulated, so
          the two sides may not have done the same work. Try smaller sizes.
        </p>
      )}
      <MissTable {...sides} levels={caches.levels.length} />
      <ReusePlot {...sides} caches={caches} />
      <AccessOrders {...sides} />
    </Scroller>
  );
}
