import type { ArrayTraffic, Caches, CacheTraffic } from "../generated/reports.ts";
import { ExportButtons } from "../ui/export.tsx";
import { formatBytes, formatInteger } from "../ui/format.ts";
import { Chart, Series } from "./chart.tsx";

export const SIDES = ["original", "optimized"] as const;

export type Sides = Record<(typeof SIDES)[number], CacheTraffic>;

export function arrayNames({ original, optimized }: Sides): string[] {
  return [...new Set([...original.arrays, ...optimized.arrays].map(({ name }) => name))];
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

const compact = new Intl.NumberFormat("en-US", {
  notation: "compact",
  maximumSignificantDigits: 3,
});

export function MissTable({ levels, ...sides }: Sides & { levels: number }) {
  const measures = [
    { title: "Accesses", of: ({ reads, writes }: ArrayTraffic) => reads + writes },
    ...Array.from({ length: levels }, (_, level) => ({
      title: `L${level + 1} misses`,
      of: ({ misses }: ArrayTraffic) => misses[level] ?? 0,
    })),
  ];
  const rows = [...arrayNames(sides), null].map((name) => ({
    name: name ?? "All",
    isTotal: name === null,
    pairs: measures.map(({ of }) =>
      SIDES.map((side) =>
        sum(sides[side].arrays.filter((it) => !name || it.name === name).map(of)),
      ),
    ),
  }));
  const headings = measures.flatMap(({ title }) => SIDES.map((side) => `${title} ${side}`));
  const lines = [["array", ...headings], ...rows.map(({ name, pairs }) => [name, ...pairs.flat()])];
  return (
    <>
      <h3 class="row">
        Misses, original → optimized
        <ExportButtons name="misses.csv" text={`${lines.join("\n")}\n`} />
      </h3>
      <table class="figures" aria-label="Misses">
        <thead>
          <tr>
            <th scope="col">Array</th>
            {measures.map(({ title }) => (
              <th key={title} scope="col">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ name, isTotal, pairs }, row) => (
            <tr key={row} class={isTotal ? "total" : undefined}>
              <th scope="row">{isTotal ? name : <code>{name}</code>}</th>
              {pairs.map(([before = 0, after = 0], column) => (
                <td key={column} title={`${formatInteger(before)} → ${formatInteger(after)}`}>
                  <span class="muted">{compact.format(before)}&nbsp;→</span>{" "}
                  <span class={after < before / 2 ? "much-fewer" : undefined}>
                    {compact.format(after)}
                  </span>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}

/** For each distance, the accesses whose line was last used at least that long ago, or never. */
function beyond({ reuses, first_uses }: CacheTraffic, columns: number): number[] {
  return Array.from({ length: columns }, (_, power) => first_uses + sum(reuses.slice(power + 1)));
}

export function ReusePlot({ caches, ...sides }: Sides & { caches: Caches }) {
  const marks = caches.levels.map(({ bytes }) => Math.log2(bytes / caches.line_bytes));
  const lengths = SIDES.map((side) => sides[side].reuses.length);
  const columns = Math.max(...lengths, Math.ceil(marks[0] ?? 0)) + 1;
  const curves = SIDES.map((side) => ({ side, values: beyond(sides[side], columns) }));
  return (
    <>
      <h3 class="row">
        Reuse distances
        <span class="actions">
          {SIDES.map((side) => (
            <span key={side} class={`chart-key side-${side}`}>
              {side}
            </span>
          ))}
        </span>
      </h3>
      <Chart
        description="Accesses beyond each reuse distance, for the original and the optimized program"
        columns={Array.from({ length: columns }, (_, power) =>
          formatBytes(caches.line_bytes * 2 ** power),
        )}
        columnTitle="other data touched since the last use"
        highest={Math.max(...curves.flatMap(({ values }) => values))}
        format={(value) => compact.format(value)}
      >
        {(scales) => (
          <>
            {marks.map(
              (mark, level) =>
                mark < columns && (
                  <g key={level}>
                    <line
                      class="chart-mark"
                      x1={scales.x(mark)}
                      x2={scales.x(mark)}
                      y1={4}
                      y2={scales.y(0)}
                    />
                    <text x={scales.x(mark) + 4} y={11}>
                      L{level + 1}
                    </text>
                  </g>
                ),
            )}
            {curves.map((curve) => (
              <Series key={curve.side} {...scales} {...curve} />
            ))}
          </>
        )}
      </Chart>
      <p class="muted">
        The curves count the accesses whose data was last used longer ago than this, or never. A
        fully associative cache of that size would miss exactly these.
      </p>
    </>
  );
}
