import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { useSize } from "../ui/use-size.ts";

const HEIGHT = 240;
const MARGIN = { top: 14, right: 18, bottom: 40, left: 58 };
/** The least room for a label under the horizontal axis. */
const LABEL_WIDTH = 58;

export interface Scales {
  /** Of a column's position, which may be a fraction. */
  x(column: number): number;
  y(value: number): number;
  left: number;
  right: number;
}

interface Props {
  description: string;
  /** The labels of the evenly spaced columns, and what they measure. */
  columns: string[];
  columnTitle: string;
  highest: number;
  format(value: number): string;
  children(scales: Scales): ComponentChildren;
}

/** 1, 2 or 5 times a power of ten, of which four or five reach `highest`. */
function roundStep(highest: number): number {
  const power = 10 ** Math.floor(Math.log10(highest / 5));
  return power * ([1, 2, 5].find((factor) => 5 * factor * power >= highest) ?? 10);
}

/** Axes from zero, as wide as the view. */
export function Chart({ description, columns, columnTitle, highest, format, children }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const { width } = useSize(frame);
  const step = roundStep(highest || 1);
  const ticks = Array.from({ length: Math.ceil((highest || 1) / step) + 1 }, (_, k) => k * step);
  const [left, right, bottom] = [MARGIN.left, width - MARGIN.right, HEIGHT - MARGIN.bottom];
  const spacing = (right - left) / columns.length;
  const x = (column: number) => left + spacing * (column + 0.5);
  const y = (value: number) => bottom - ((bottom - MARGIN.top) * value) / (ticks.at(-1) ?? 1);
  const longest = Math.max(...columns.map((label) => label.length));
  const every = Math.ceil(Math.min(LABEL_WIDTH, 8 * longest + 4) / spacing);
  return (
    <div ref={frame} class="chart">
      {right > left && (
        <svg width={width} height={HEIGHT} role="img" aria-label={description}>
          {ticks.map((tick) => (
            <g key={tick}>
              <line class="chart-grid" x1={left} x2={right} y1={y(tick)} y2={y(tick)} />
              <text x={left - 8} y={y(tick) + 4} text-anchor="end">
                {format(tick)}
              </text>
            </g>
          ))}
          {columns.map(
            (label, column) =>
              column % every === 0 && (
                <text key={label} x={x(column)} y={bottom + 16} text-anchor="middle">
                  {label}
                </text>
              ),
          )}
          <text x={(left + right) / 2} y={HEIGHT - 4} text-anchor="middle">
            {columnTitle}
          </text>
          {children({ x, y, left, right })}
        </svg>
      )}
    </div>
  );
}

/** One value for each column, joined by a line. */
export function Series({ values, side, x, y }: Scales & { values: number[]; side: string }) {
  return (
    <g class={`chart-series side-${side}`}>
      <polyline points={values.map((value, column) => `${x(column)},${y(value)}`).join(" ")} />
      {values.map((value, column) => (
        <circle key={column} cx={x(column)} cy={y(value)} r="3" />
      ))}
    </g>
  );
}
