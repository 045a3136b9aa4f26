import { formatRatio, formatTime, WorkloadText } from "../run-engine/job-parts.tsx";
import { Bar } from "../run-engine/timing-view.tsx";
import { count } from "../ui/format.ts";
import { Prose } from "../ui/prose.tsx";
import type { GpuRace } from "./measure.ts";

export function GpuResults(race: GpuRace) {
  const { workload, wasm, kernels, transfers, host, launches, fallbacks, difference } = race;
  const reasons = fallbacks.join("; ");
  if (launches === 0) {
    return (
      <p role="alert">
        No kernel ran in <WorkloadText workload={workload} />:{" "}
        {reasons || "it reaches none at these sizes, or its run-time check chose the CPU"}.
      </p>
    );
  }
  const [whole, resident] = [kernels + transfers + host, kernels + host];
  const ratio = formatRatio(wasm, whole);
  const longest = Math.max(wasm, whole);
  return (
    <div class="race gpu-race">
      <div class="race-headline">
        <output aria-label="GPU speed-up" class={ratio ? undefined : "words"}>
          {ratio ?? "Too short to measure"}
        </output>
        <div>
          {ratio && <p>the speed of the optimized wasm, transfers included</p>}
          <span class={`badge ${difference ? "error" : "parallel"}`}>
            {difference ? "results differ" : "results agree"}
          </span>
        </div>
      </div>
      {difference && (
        <p role="alert">
          Beyond the tolerance, <Prose text={difference} /> on the GPU.
        </p>
      )}
      {reasons && <p role="alert">The CPU ran some of the loops as written: {reasons}.</p>}
      <Bar side="original" label="wasm" times={[wasm]} longest={longest} />
      <Bar side="optimized" label="GPU with transfers" times={[whole]} longest={longest} />
      <Bar side="optimized" label="GPU without them" times={[resident]} longest={longest} />
      <p class="muted">
        <WorkloadText workload={workload} />, in {count(launches, "launch", "launches")} on the
        device “{race.device}”. Both of its times include {formatTime(host)} on the CPU. WebGPU
        promises no exact rounding, so floating-point results agree if they are within 0.1% of the
        original's, or within 0.001; integers must be equal.
      </p>
    </div>
  );
}
