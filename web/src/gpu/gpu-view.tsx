import { useEffect, useState } from "preact/hooks";
import { useReport } from "../compiler/use-report.ts";
import { cLanguage } from "../editor/languages.ts";
import type { GpuLanguage, GpuMapping } from "../generated/reports.ts";
import { JobBody, StartOrStop, useRequest, WorkloadFields } from "../run-engine/job-parts.tsx";
import type { Failure } from "../run-engine/measure.ts";
import { Endings, type Job, useJob } from "../run-engine/use-job.ts";
import { useSession } from "../state/session.ts";
import { Answer, Scroller } from "../ui/answer.tsx";
import { Button, Checkbox, Segments } from "../ui/controls.tsx";
import { Diagnostics, errorsOf } from "../ui/diagnostics.tsx";
import { ExportButtons } from "../ui/export.tsx";
import { count } from "../ui/format.ts";
import { Listing, listingText } from "../ui/listing.tsx";
import { Prose } from "../ui/prose.tsx";
import { baseName } from "../views/emitted.tsx";
import { Errors } from "../views/scop-parts.tsx";
import { Regions } from "./kernels.tsx";
import type { GpuRace } from "./measure.ts";
import { GpuResults } from "./results.tsx";

const RACES = new Endings<GpuRace | Failure>();
const PANES = [
  ["kernels", "Kernels"],
  ["wgsl", "WGSL"],
  ["cuda", "CUDA"],
] as const;

/** `undefined` until the browser has answered. */
function useHasGpu(): boolean | undefined {
  const [hasGpu, setHasGpu] = useState<boolean>();
  useEffect(() => {
    const adapter = (navigator.gpu as GPU | undefined)?.requestAdapter();
    Promise.resolve(adapter)
      .then(Boolean, () => false)
      .then(setHasGpu);
  }, []);
  return hasGpu;
}

export function GpuView() {
  const session = useSession();
  const input = session.input.value;
  const { gpuForce: force } = session.view.value;
  const [pane, setPane] = useState<(typeof PANES)[number][0]>("kernels");
  const hasGpu = useHasGpu();
  const question = { input, request: useRequest("runSizes") };
  const job = useJob(RACES, [question, force], (engine, report) =>
    engine.raceOnGpu(question, force, report),
  );
  const mapping = useReport("gpu_mapping", [input, force]);
  const { regions = [], obstacles = [], can_force } = mapping.value ?? {};
  const canRun = hasGpu && regions.length > 0 && obstacles.length === 0;
  const preview = useReport("workload", canRun ? [input, question.request] : null);
  const start = () => {
    setPane("kernels");
    job.start();
  };
  return (
    <div class="column">
      <div class="toolbar">
        {canRun && <StartOrStop job={{ ...job, start }} label="Run on the GPU" />}
        <Segments label="Shown" value={pane} choices={PANES} onChange={setPane} />
        {(force || can_force) && (
          <Checkbox checked={force} onChange={(gpuForce) => session.setView({ gpuForce })}>
            Map without a gain
          </Checkbox>
        )}
        <WorkloadFields workload={preview.value} sizes="runSizes" />
      </div>
      {pane === "kernels" ? (
        <Answer report={mapping}>
          {(value) => (
            <Mapping
              mapping={value}
              isCurrent={!mapping.pending}
              job={job}
              hasGpu={hasGpu}
              force={force}
            />
          )}
        </Answer>
      ) : (
        <Code key={pane} language={pane} force={force} />
      )}
    </div>
  );
}

interface MappingProps {
  mapping: GpuMapping;
  /** The edits of an earlier one would land in the wrong places. */
  isCurrent: boolean;
  job: Job<GpuRace | Failure>;
  hasGpu: boolean | undefined;
  force: boolean;
}

function Mapping({ mapping, isCurrent, job, hasGpu, force }: MappingProps) {
  const session = useSession();
  const { diagnostics, regions, obstacles, to_float } = mapping;
  if (errorsOf(diagnostics).length > 0) return <Errors diagnostics={diagnostics} />;
  const reasons = diagnostics.map((it) =>
    it.help?.startsWith("`--force`")
      ? { ...it, help: "“Map without a gain” maps them all the same" }
      : it,
  );
  return (
    <Scroller label="GPU kernels" class="padded gpu">
      {hasGpu === false && regions.length > 0 && (
        <p role="status">
          This browser offers no GPU through WebGPU, so the kernels cannot run here.
        </p>
      )}
      <JobBody job={job} idle={null}>
        {(value) => ("failure" in value ? <NoRun {...value} /> : <GpuResults {...value} />)}
      </JobBody>
      <Diagnostics diagnostics={obstacles} />
      {to_float && (
        <p>
          <Button
            tone="primary"
            label="Change the source to float"
            disabled={!isCurrent}
            onClick={() => session.applyFix(to_float)}
          />{" "}
          <span class="muted">Then {to_float.effect}. CUDA takes it as it is.</span>
        </p>
      )}
      {regions.length === 0 && <h2>No loop goes to the GPU</h2>}
      <Regions regions={regions} force={force} />
      <Diagnostics diagnostics={reasons} />
    </Scroller>
  );
}

function NoRun({ workload, failure }: Failure) {
  if (failure === null) return <Diagnostics diagnostics={errorsOf(workload.diagnostics)} />;
  return (
    <p role="alert">
      <Prose text={failure} />
    </p>
  );
}

function Code({ language, force }: { language: GpuLanguage; force: boolean }) {
  const input = useSession().input.value;
  const [title, extension] = language === "cuda" ? ["CUDA", ".cu"] : ["WGSL", ".wgsl"];
  return (
    <Answer report={useReport("gpu_emit", [input, language, force])}>
      {({ diagnostics, lines }) =>
        errorsOf(diagnostics).length > 0 ? (
          <Scroller label="Problems">
            <Diagnostics diagnostics={errorsOf(diagnostics)} />
          </Scroller>
        ) : (
          <>
            <div class="caption">
              <h2>{title}</h2>
              <span class="muted">{count(lines.length, "line")}</span>
              <ExportButtons name={baseName(input) + extension} text={listingText(lines)} />
            </div>
            <Diagnostics
              diagnostics={diagnostics.filter(({ severity }) => severity === "warning")}
            />
            <Listing label={`Listing: ${title}`} lines={lines} language={cLanguage} />
          </>
        )
      }
    </Answer>
  );
}
