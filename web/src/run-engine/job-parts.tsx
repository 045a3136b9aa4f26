/** What the measuring views share. */

import { Play, Square } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useAnalysis } from "../compiler/analysis.ts";
import { useReport } from "../compiler/use-report.ts";
import type { Diagnostic, Workload, WorkloadRequest, WorkloadSize } from "../generated/reports.ts";
import { useSession } from "../state/session.ts";
import { sameData } from "../state/workspace.ts";
import { Empty, Scroller } from "../ui/answer.tsx";
import { Button, NumberField, Select } from "../ui/controls.tsx";
import { Diagnostics, errorsOf } from "../ui/diagnostics.tsx";
import { formatBytes, formatDuration } from "../ui/format.ts";
import { Prose } from "../ui/prose.tsx";
import { Errors } from "../views/scop-parts.tsx";
import { SHORTEST_MS } from "./clock.ts";
import type { Failure, Times } from "./measure.ts";
import type { Job } from "./use-job.ts";

/** The setting of the view that holds the user's sizes. */
type SizesKey = "runSizes" | "cacheSizes" | "costSizes";

export function useRequest(sizes: SizesKey): WorkloadRequest {
  const view = useSession().view.value;
  return { function: view.runFunction, sizes: view[sizes] };
}

/** Whatever else the machine does only adds time, so the shortest run is the truest. */
export function best(times: Times): number {
  return Math.min(...times);
}

export function formatTime(milliseconds: number): string {
  const isKnown = milliseconds >= SHORTEST_MS;
  return isKnown ? formatDuration(milliseconds) : `under ${formatDuration(SHORTEST_MS)}`;
}

/** As `4.2×`, or a bound where one time is too short to measure; `null` where that says nothing. */
export function formatRatio(before: number, after: number): string | null {
  const ratio = Math.max(before, SHORTEST_MS) / Math.max(after, SHORTEST_MS);
  if (ratio < 0.01) return "under 0.01×";
  const text = `${ratio.toFixed(ratio < 0.1 ? 2 : 1)}×`;
  if (Math.min(before, after) >= SHORTEST_MS) return text;
  if (ratio >= 2) return `over ${text}`;
  return ratio <= 0.5 ? `under ${text}` : null;
}

export function StartOrStop({ job, label }: { job: Job<unknown>; label: string }) {
  if (job.progress) return <Button icon={Square} label="Stop" onClick={job.stop} />;
  return <Button icon={Play} tone="primary" label={label} onClick={job.start} />;
}

export function WorkloadFields(props: { workload: Workload | undefined; sizes: SizesKey }) {
  const { workload, sizes } = props;
  const session = useSession();
  if (!workload) return null;
  return (
    <>
      {workload.functions.length > 1 && (
        <Select
          label="Call"
          value={workload.function}
          choices={workload.functions.map((name) => [name, name])}
          onChange={(runFunction) => session.setView({ runFunction })}
        />
      )}
      <SizeFields values={workload.sizes} sizes={sizes} />
    </>
  );
}

export function SizeFields({ values, sizes }: { values: WorkloadSize[]; sizes: SizesKey }) {
  const session = useSession();
  const given = new Map(Object.entries(session.view.value[sizes]));
  return (
    <>
      {values.map(({ name, value }) => (
        <NumberField
          key={name}
          label={name}
          value={given.get(name) ?? value}
          min={-(2 ** 31)}
          max={2 ** 31 - 1}
          onChange={(size) =>
            session.setView({ [sizes]: { ...session.view.value[sizes], [name]: size } })
          }
        />
      ))}
      {values.some(({ name }) => given.has(name)) && (
        <Button
          tone="quiet"
          label="Default sizes"
          onClick={() => session.setView({ [sizes]: {} })}
        />
      )}
    </>
  );
}

export function WorkloadText({ workload }: { workload: Workload }) {
  const sizes = workload.sizes.map(({ name, value }) => `${name} = ${value}`).join(", ");
  return (
    <>
      <code>{`${workload.function}(${sizes})`}</code>
      {workload.input_bytes > 0 && ` on ${formatBytes(workload.input_bytes)} of generated inputs`}
    </>
  );
}

/** Those about a forced step, and about an array that is shorter than the loops need. */
export function Warnings({ workload }: { workload: Workload }) {
  const known = useAnalysis("view").value?.diagnostics ?? [];
  const isNew = (it: Diagnostic) => !known.some((other) => sameData(other, it));
  return <Diagnostics diagnostics={workload.diagnostics.filter(isNew)} />;
}

/** What a view shows before its job has run. */
export function Introduction(props: {
  title: string;
  workload: Workload | undefined;
  children: ComponentChildren;
}) {
  const diagnostics = props.workload?.diagnostics ?? [];
  if (errorsOf(diagnostics).length > 0) return <Errors diagnostics={diagnostics} />;
  return (
    <Empty title={props.title}>
      <p>{props.children}</p>
    </Empty>
  );
}

interface BodyProps<T> {
  job: Job<T>;
  /** What is shown before the job has run. */
  idle: ComponentChildren;
  children(value: T): ComponentChildren;
}

export function JobBody<T>({ job: { progress, ending }, idle, children }: BodyProps<T>) {
  if (progress) {
    return (
      <div class="empty" role="status">
        <progress aria-label="Progress" {...(progress.done > 0 && { value: progress.done })} />
        <p>{progress.activity}…</p>
      </div>
    );
  }
  if (!ending) return <>{idle}</>;
  if ("value" in ending) return <>{children(ending.value)}</>;
  if ("stopped" in ending) return <Empty title="Stopped" />;
  return (
    <div class="empty" role="alert">
      <h2>The run failed</h2>
      <pre>{ending.crash}</pre>
    </div>
  );
}

function RunFailure({ workload, failure }: Failure) {
  if (failure === null) return <Errors diagnostics={workload.diagnostics} />;
  return (
    <div class="empty" role="alert">
      <h2>No measurement</h2>
      <p>
        <Prose text={failure} />
      </p>
      <p>The Output view runs it in the interpreter, which points at undefined behaviour.</p>
    </div>
  );
}

interface TimedProps<T> {
  job: Job<T | Failure>;
  /** The name of the button, and of the region with the results. */
  action: string;
  title: string;
  introduction: ComponentChildren;
  children(value: T): ComponentChildren;
}

/** A view that times the program when asked to. */
export function TimedJob<T extends { workload: Workload }>(props: TimedProps<T>) {
  const { job, action, title, introduction, children } = props;
  const preview = useReport("workload", [useSession().input.value, useRequest("runSizes")]);
  const idle = (
    <Introduction title={title} workload={preview.value}>
      {introduction}
    </Introduction>
  );
  const show = (value: T | Failure) =>
    "failure" in value ? (
      <RunFailure {...value} />
    ) : (
      <Scroller label="Results">
        {children(value)}
        <Warnings workload={value.workload} />
      </Scroller>
    );
  return (
    <div class="column" aria-busy={preview.pending}>
      <div class="toolbar">
        <StartOrStop job={job} label={action} />
        <WorkloadFields workload={preview.value} sizes="runSizes" />
      </div>
      <JobBody job={job} idle={idle}>
        {show}
      </JobBody>
    </div>
  );
}
