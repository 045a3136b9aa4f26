import { useRef } from "preact/hooks";
import type { CostMachine, NestCost, ScopCost } from "../generated/reports.ts";
import { useSize } from "../ui/use-size.ts";

const HEIGHT = 300;
const MARGIN = { top: 14, right: 14, bottom: 40, left: 52 };
/** A nest with less of its side's time than this gets no point. */
const LEAST_SHARE = 0.01;

interface Props {
  scop: ScopCost;
  machine: CostMachine;
  /** The cache whose traffic the intensity refers to. */
  level: number;
  /** What WebAssembly reached here. */
  measuredPeak: number | undefined;
}

interface Point {
  side: string;
  name: string;
  intensity: number;
  speed: number;
}

function pointsOf(side: string, nests: NestCost[], level: number): Point[] {
  const total = nests.reduce((sum, nest) => sum + (nest.milliseconds ?? 0), 0);
  return nests.flatMap(({ statements, operations, traffic, milliseconds }) => {
    const bytes = traffic[level];
    if (!operations || !bytes || !milliseconds || milliseconds < LEAST_SHARE * total) return [];
    const [intensity, speed] = [operations / bytes, operations / milliseconds / 1e6];
    return [{ side, name: statements.join(", "), intensity, speed }];
  });
}

const short = (value: number) => value.toLocaleString("en-US", { maximumSignificantDigits: 3 });

/** The powers of ten from below the least of some values to above the greatest. */
function decades(values: number[]): number[] {
  const first = Math.floor(Math.log10(Math.min(...values) / 1.5));
  const last = Math.ceil(Math.log10(Math.max(...values) * 1.2));
  return Array.from({ length: last - first + 1 }, (_, k) => 10 ** (first + k));
}

function logarithmic(ticks: number[], start: number, end: number) {
  const [first = 1] = ticks;
  return (value: number) =>
    start + ((end - start) * Math.log10(value / first)) / (ticks.length - 1);
}

/** Speed against arithmetic intensity, under the roofs of each level's bandwidth and of the peak. */
export function Roofline({ scop, machine, level, measuredPeak }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const { width } = useSize(frame);
  const points = [
    ...pointsOf("original", scop.original.nests, level),
    ...pointsOf("optimized", scop.optimized?.nests ?? [], level),
  ];
  const { peak } = scop;
  const roofs = machine.levels
    .slice(1)
    .map(({ name, gigabytes_per_second: rate }) => ({ name, rate }));
  const xs = decades([
    ...points.map((it) => it.intensity),
    ...roofs.map((it) => peak / it.rate),
    0.2,
  ]);
  const ys = decades([...points.map((it) => it.speed), peak, peak / 20, measuredPeak ?? peak]);
  const [left, right, bottom] = [MARGIN.left, width - MARGIN.right, HEIGHT - MARGIN.bottom];
  const [x, y] = [logarithmic(xs, left, right), logarithmic(ys, bottom, MARGIN.top)];
  const [[leastIntensity = 1], [leastSpeed = 1]] = [xs, ys];
  const unit = scop.counts_integers ? "GOP/s" : "GFLOP/s";
  const describe = ({ side, name, intensity, speed }: Point) =>
    `${name}, ${side}: about ${short(speed)} ${unit} at ${short(intensity)} operations a byte`;
  const every = Math.ceil((xs.length * 56) / (right - left));
  const slope = (Math.atan2(y(10) - y(1), x(10) - x(1)) * 180) / Math.PI;
  return (
    <div ref={frame} class="chart roofline">
      {right > left && (
        <svg
          width={width}
          height={HEIGHT}
          role="img"
          aria-label={["Roofline", ...points.map(describe)].join(". ")}
        >
          {ys.map((tick) => (
            <g key={tick}>
              <line class="chart-grid" x1={left} x2={right} y1={y(tick)} y2={y(tick)} />
              <text x={left - 6} y={y(tick) + 4} text-anchor="end">
                {short(tick)}
              </text>
            </g>
          ))}
          {xs.map((tick, index) => (
            <g key={tick}>
              <line class="chart-grid" x1={x(tick)} x2={x(tick)} y1={MARGIN.top} y2={bottom} />
              <text
                x={x(tick)}
                y={bottom + 16}
                text-anchor={index + 1 < xs.length ? "middle" : "end"}
              >
                {index % every === 0 && short(tick)}
              </text>
            </g>
          ))}
          <text x={(left + right) / 2} y={HEIGHT - 4} text-anchor="middle">
            operations for each byte from {roofs[level]?.name}
          </text>
          <text transform={`translate(11 ${bottom / 2}) rotate(-90)`} text-anchor="middle">
            {unit}
          </text>
          {roofs.map(({ name, rate }, index) => {
            const start = Math.max(leastIntensity, leastSpeed / rate);
            const [x0, y0] = [x(start), y(start * rate)];
            return (
              <g key={name} class={index === level ? "roof chosen" : "roof"}>
                <polyline
                  points={`${x0},${y0} ${x(peak / rate)},${y(peak)} ${index === level ? `${right},${y(peak)}` : ""}`}
                />
                <text
                  transform={`translate(${x0} ${y0}) rotate(${slope})`}
                  x={12 + 76 * (index % 2)}
                  y={index % 2 ? 12 : -4}
                >
                  {name}, {short(rate)} GB/s
                </text>
              </g>
            );
          })}
          <text x={right - 4} y={y(peak) - 5} text-anchor="end">
            peak, {short(peak)} {unit}
          </text>
          {measuredPeak !== undefined && (
            <g>
              <line
                class="chart-mark"
                x1={left}
                x2={right}
                y1={y(measuredPeak)}
                y2={y(measuredPeak)}
              />
              <text x={right - 4} y={y(measuredPeak) + 13} text-anchor="end">
                WebAssembly here, {short(measuredPeak)} GFLOP/s
              </text>
            </g>
          )}
          {points.map((point, index) => {
            const [cx, cy] = [x(point.intensity), y(point.speed)];
            return (
              <g key={index} class={`chart-series side-${point.side}`}>
                <title>{describe(point)}</title>
                {point.side === "original" ? (
                  <rect x={cx - 5} y={cy - 5} width="10" height="10" />
                ) : (
                  <circle cx={cx} cy={cy} r="5" />
                )}
              </g>
            );
          })}
        </svg>
      )}
    </div>
  );
}
