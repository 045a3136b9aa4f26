import { useSession } from "../state/session.ts";
import { Empty } from "../ui/answer.tsx";
import { Button } from "../ui/controls.tsx";
import { ExportButtons } from "../ui/export.tsx";
import { formatDuration } from "../ui/format.ts";
import { Chart, Series } from "./chart.tsx";
import { SHORTEST_MS } from "./clock.ts";
import { best, formatRatio, formatTime, TimedJob, useRequest, WorkloadText } from "./job-parts.tsx";
import type { Failure, Sweep } from "./measure.ts";
import { Endings, useJob } from "./use-job.ts";

const SWEEPS = new Endings<Sweep | Failure>();

export function SweepView() {
  const { files, options } = useSession().input.value;
  // Picking a size from the results must not make them stale.
  const input = { files, options: { ...options, tile_size: undefined } };
  const question = { input, request: useRequest("runSizes") };
  const job = useJob(SWEEPS, question, (engine, report) => engine.sweep(question, report));
  return (
    <TimedJob<Sweep>
      job={job}
      action="Sweep"
      title="Which tile size is fastest here?"
      introduction="The program is compiled and timed once for each size. Small tiles spend their time on loop overhead, and large ones no longer fit the caches."
    >
      {(sweep) => (sweep.points.length > 0 ? <Results {...sweep} /> : <NoTiles />)}
    </TimedJob>
  );
}

function NoTiles() {
  return (
    <Empty title="The tile size changes nothing">
      <p>
        No loop here is tiled by the optimizer. The Schedule view says why. A script's tiles keep
        the sizes that it gives them.
      </p>
    </Empty>
  );
}

function Results({ workload, original, automatic, points }: Sweep) {
  const session = useSession();
  const rows = [{ size: null, times: automatic }, ...points];
  const highest = Math.max(...rows.flatMap(({ times }) => times));
  if (Math.max(...rows.map(({ times }) => best(times))) < SHORTEST_MS) {
    return (
      <Empty title="Too short to measure">
        <p>A browser's clock cannot tell runs this short apart. Try larger sizes.</p>
      </Empty>
    );
  }
  const lines = rows.map(({ size, times }) => `${size ?? "automatic"},${best(times)}\n`);
  return (
    <div class="race">
      <Chart
        description="Time against tile size; the table below has the numbers"
        columns={points.map(({ size }) => String(size))}
        columnTitle="tile size"
        highest={highest}
        format={formatDuration}
      >
        {(scales) => {
          const { x, y, left, right } = scales;
          const level = y(best(automatic));
          return (
            <>
              <line class="chart-mark" x1={left} x2={right} y1={level} y2={level} />
              <text x={right} y={level - 8} text-anchor="end">
                the cost model's choice
              </text>
              {points.map(({ size, times }, column) => (
                <line
                  key={size}
                  class="chart-spread"
                  x1={x(column)}
                  x2={x(column)}
                  y1={y(Math.min(...times))}
                  y2={y(Math.max(...times))}
                />
              ))}
              <Series
                {...scales}
                side="optimized"
                values={points.map(({ times }) => best(times))}
              />
            </>
          );
        }}
      </Chart>
      <table class="figures">
        <thead>
          <tr>
            <th scope="col">Tile size</th>
            <th scope="col">Time</th>
            <th scope="col">Against the original</th>
            <td>
              <ExportButtons name="tile-sizes.csv" text={`size,milliseconds\n${lines.join("")}`} />
            </td>
          </tr>
        </thead>
        <tbody>
          {rows.map(({ size, times }) => (
            <tr key={size}>
              <th scope="row">{size ?? "automatic"}</th>
              <td>{formatTime(best(times))}</td>
              <td>{formatRatio(best(original), best(times)) ?? "too short"}</td>
              <td>
                {size === session.options.value.tile_size ? (
                  <span class="badge accent">in use</span>
                ) : (
                  <Button
                    tone="quiet"
                    label={`Use ${size ?? "automatic"}`}
                    onClick={() => session.setOptions({ tile_size: size })}
                  />
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <p class="muted">
        <WorkloadText workload={workload} />, which takes {formatTime(best(original))} as written.
        Each time is the best of three runs after a warm-up, and each result was compared with the
        original's.
      </p>
    </div>
  );
}
