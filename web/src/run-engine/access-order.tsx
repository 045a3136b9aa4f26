import { arrayNames, SIDES, type Sides } from "./cache-results.tsx";

const MOST_ARRAYS = 8;
const SHADES = 6;

export function AccessOrders(sides: Sides) {
  return (
    <>
      <h3>Order of accesses</h3>
      <p class="muted">
        Time runs to the right, and each array from its start at the top to its end at the bottom.
        Stronger colour means more accesses.
      </p>
      <div class="access-orders">
        <span />
        {SIDES.map((side) => (
          <span key={side}>{side}</span>
        ))}
        {arrayNames(sides)
          .slice(0, MOST_ARRAYS)
          .flatMap((name) => [
            <code key={name}>{name}</code>,
            ...SIDES.map((side) => (
              <Order
                key={`${name} ${side}`}
                side={side}
                name={name}
                columns={sides[side].arrays.find((array) => array.name === name)?.order ?? []}
              />
            )),
          ])}
      </div>
    </>
  );
}

/** One path for each shade, since thousands of rectangles would be slow. */
function Order({ side, name, columns }: { side: string; name: string; columns: number[][] }) {
  const most = Math.max(1, ...columns.map((column) => Math.max(...column)));
  const paths = Array.from({ length: SHADES + 1 }, () => "");
  columns.forEach((column, x) => {
    column.forEach((accesses, y) => {
      if (accesses > 0)
        paths[Math.round(SHADES * Math.sqrt(accesses / most))] += `M${x} ${y}h1v1h-1z`;
    });
  });
  return (
    <svg
      class={`side-${side}`}
      viewBox={`0 0 ${columns.length || 1} ${columns[0]?.length ?? 1}`}
      preserveAspectRatio="none"
      role="img"
      aria-label={`When the ${side} program touches each part of ${name}`}
    >
      {paths.map((path, shade) => (
        <path key={shade} d={path} opacity={(shade + 1) / (SHADES + 1)} />
      ))}
    </svg>
  );
}
