import { useSignal } from "@preact/signals";
import { proxy } from "comlink";
import { SHORTEST_MS } from "../run-engine/clock.ts";
import {
  formatRatio,
  formatTime,
  TimedJob,
  useRequest,
  WorkloadText,
} from "../run-engine/job-parts.tsx";
import type { Failure } from "../run-engine/measure.ts";
import type { Tuned } from "../run-engine/tune.ts";
import { Endings, type Job, useJob } from "../run-engine/use-job.ts";
import { clearWinner } from "../run-engine/winner.ts";
import { useSession } from "../state/session.ts";
import { Empty } from "../ui/answer.tsx";
import { Button } from "../ui/controls.tsx";
import { capitalize, formatDuration } from "../ui/format.ts";

const TUNINGS = new Endings<Tuned | Failure>();

export function TuneView() {
  const session = useSession();
  const [input, view] = [session.input.value, session.view.value];
  const question = { input, request: useRequest("runSizes") };
  const soFar = useSignal<{ key: string; tuned: Tuned } | null>(null);
  // Taking a script from the results must not make them stale.
  const options = { ...input.options, script: undefined, schedule_from: undefined };
  const job: Job<Tuned | Failure> = useJob(
    TUNINGS,
    [input.files, options, question.request, view.scop],
    (engine, report) => {
      soFar.value = null;
      const keep = proxy((tuned: Tuned) => {
        soFar.value = { key: job.key, tuned };
      });
      return engine.tune(question, view.scop, report, keep);
    },
  );
  const isStopped = job.ending !== null && "stopped" in job.ending;
  const partial = isStopped && soFar.value?.key === job.key ? soFar.value.tuned : null;
  return (
    <TimedJob<Tuned>
      job={partial ? { ...job, ending: { value: partial } } : job}
      action="Tune"
      title="Which schedule is fastest here?"
      introduction="The optimizer's schedule, the source's order and the variations that the cost model likes best are compiled and timed. The winner becomes a script that you can edit. Stopping keeps what was timed."
    >
      {(tuned) => <Results {...tuned} isStopped={isStopped} />}
    </TimedJob>
  );
}

function Results({ workload, original, timed, isStopped }: Tuned & { isStopped: boolean }) {
  const session = useSession();
  const [usual] = timed;
  if (!usual || timed.every(({ milliseconds }) => milliseconds < SHORTEST_MS)) {
    return (
      <Empty title="Too short to measure">
        <p>A browser's clock cannot tell runs this short apart. Try larger sizes.</p>
      </Empty>
    );
  }
  const ranked = timed.toSorted((a, b) => a.milliseconds - b.milliseconds);
  const winner = clearWinner(timed) ?? usual;
  const editWinner = () => {
    session.setOptions({ script: winner.script });
    session.setView({ open: "transform", step: null });
  };
  return (
    <div class="race">
      <p>
        {isStopped && <span class="badge warning">stopped early</span>}{" "}
        {winner === usual
          ? `Nothing is clearly faster than ${usual.name}.`
          : `${capitalize(winner.name)} wins, at ${formatRatio(usual.milliseconds, winner.milliseconds) ?? "about"} the speed of ${usual.name}.`}
      </p>
      <table class="figures">
        <thead>
          <tr>
            <th scope="col">Schedule</th>
            <th scope="col">Predicted</th>
            <th scope="col">Measured</th>
            <th scope="col">Against the original</th>
            <td />
          </tr>
        </thead>
        <tbody>
          {ranked.map((it) => (
            <tr key={it.script} class={it === winner ? "much-fewer" : undefined}>
              <th scope="row">{it.name}</th>
              <td>
                {it.predicted_ms === null ? "unknown" : `≈ ${formatDuration(it.predicted_ms)}`}
              </td>
              <td>{formatTime(it.milliseconds)}</td>
              <td>{formatRatio(original, it.milliseconds) ?? "too short"}</td>
              <td>
                {it.script === session.options.value.script ? (
                  <span class="badge accent">in use</span>
                ) : (
                  <Button
                    tone="quiet"
                    label="Use"
                    onClick={() => session.setOptions({ script: it.script })}
                  />
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <div class="card">
        <div class="card-title">
          The winner's script
          <span class="trailing">
            <Button label="Edit the script" onClick={editWinner} />
          </span>
        </div>
        <pre class="cost-code">{winner.script}</pre>
      </div>
      <p class="muted">
        <WorkloadText workload={workload} />, which takes {formatTime(original)} as written. Each
        time is the best of three runs in WebAssembly, and each result was compared with the
        original's. Predictions are for the SCoP alone, in vectors of the same 128 bits.{" "}
        <code>scoplab tune</code> times the x86-64 assembly.
      </p>
    </div>
  );
}
