/** The array cells that one statement instance touches. */

import type { Cell, IterationSpace, Side, SpaceArray, SpacePoint } from "../generated/reports.ts";
import { hueClass } from "./palette.ts";

const GRID = { width: 120, height: 54, maxCell: 9 };
const MAX_ARRAYS = 8;

interface Props {
  space: IterationSpace;
  point: SpacePoint | undefined;
  side: Side;
}

export function Cells({ space, point: chosen, side }: Props) {
  const moved = side === "transformed" && chosen?.new_cells;
  const point = moved ? { ...chosen, cells: moved } : chosen;
  const touched = (index: number) => point?.cells.filter(({ array }) => array === index) ?? [];
  const arrays = space.arrays.map((array, index) => ({ array, cells: touched(index) }));
  const shown =
    arrays.length > MAX_ARRAYS ? arrays.filter(({ cells }) => cells.length > 0) : arrays;
  return (
    <div class="cells">
      <div class="instance">
        {point ? (
          <Instance space={space} point={point} />
        ) : (
          <span class="muted">{hint(space)}</span>
        )}
      </div>
      {shown.map(({ array, cells }, index) => (
        <figure key={index}>
          <Grid array={array} cells={cells} />
          <figcaption>{array.name}</figcaption>
        </figure>
      ))}
    </div>
  );
}

function hint({ arrays }: IterationSpace): string {
  if (arrays.length === 0) return "Point at a dot to read its coordinates.";
  return "Each dot is one run of a statement. Point at one to see the cells that it touches.";
}

function Instance({ space, point }: { space: IterationSpace; point: SpacePoint }) {
  const statement = space.statements[point.statement];
  const iterators = statement?.iterators.map((name, depth) => `${name}=${point.original[depth]}`);
  const cellName = ({ array, subscripts }: Cell) => {
    const rest = subscripts.map((subscript) => `[${subscript}]`);
    const name = space.arrays[array]?.name.replaceAll("[]", () => rest.shift() ?? "[]");
    return `${name}${rest.join("")}`;
  };
  const list = (write: boolean) =>
    [...new Set(point.cells.filter((cell) => cell.write === write).map(cellName))].join(" ");
  return (
    <>
      <span class={`statement-name ${hueClass(point.statement)}`}>
        {statement?.name}[{iterators?.join(", ")}]
      </span>
      {list(false) && (
        <div>
          <span class="key read" /> reads <code>{list(false)}</code>
        </div>
      )}
      {list(true) && (
        <div>
          <span class="key write" /> writes <code>{list(true)}</code>
        </div>
      )}
    </>
  );
}

/** The last two dimensions of an array, with row 0 on top. */
function Grid({ array: { bounds }, cells }: { array: SpaceArray; cells: Cell[] }) {
  const [[top, bottom], [left, right]] = [bounds.at(-2) ?? [0, 0], bounds.at(-1) ?? [0, 0]];
  const [rows, columns] = [bottom - top + 1, right - left + 1];
  const size = Math.min(GRID.maxCell, GRID.width / columns, GRID.height / rows);
  const [width, height] = [Math.max(2, columns * size), Math.max(2, rows * size)];
  const rules = (lines: number, rule: (at: number) => string) =>
    size < 3
      ? ""
      : Array.from({ length: lines - 1 }, (_, index) => rule((index + 1) * size)).join("");
  return (
    <svg width={width} height={height} aria-hidden="true">
      {cells
        .toSorted((a, b) => Number(a.write) - Number(b.write))
        .map(({ subscripts, write }, index) => (
          <rect
            key={index}
            class={write ? "write" : "read"}
            x={((subscripts.at(-1) ?? 0) - left) * size}
            y={((subscripts.at(-2) ?? 0) - top) * size}
            width={Math.max(2, size)}
            height={Math.max(2, size)}
          />
        ))}
      <path
        d={rules(rows, (y) => `M0 ${y}H${width}`) + rules(columns, (x) => `M${x} 0V${height}`)}
      />
    </svg>
  );
}
