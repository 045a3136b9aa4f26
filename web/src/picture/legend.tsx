import type { IterationSpace } from "../generated/reports.ts";
import { useSession } from "../state/session.ts";
import type { Colouring } from "./marks.tsx";
import { ARROW_STYLES, arrowStyle, hueClass } from "./palette.ts";
import { marker, markerShape } from "./paths.ts";

const MAX_STATEMENTS = 16;
const COLOUR_MEANINGS: Record<Colouring, string | null> = {
  statement: null,
  tile: "a patch of one colour is a tile",
  wavefront: "a patch of one colour may run at once",
  order: "in the new order, dark runs first and light last",
};

/** Names the shapes, the colours and the arrows. Pressing a kind of arrow hides it. */
export function Legend({ space, colouring }: { space: IterationSpace; colouring: Colouring }) {
  const session = useSession();
  const { hiddenArrows } = session.view.value;
  const styles = [...new Set(space.arrows.map(arrowStyle))].sort();
  const isSet = space.arrays.length === 0;
  return (
    <div class="legend">
      {space.statements.slice(0, MAX_STATEMENTS).map(({ name }, index) => (
        <span key={index}>
          <svg width="12" height="12" aria-hidden="true">
            <path
              class={`point ${colouring === "statement" ? hueClass(index) : "hue-none"}`}
              d={marker({ x: 6, y: 6 }, markerShape(4.5, index))}
            />
          </svg>
          {name}
        </span>
      ))}
      {!isSet &&
        styles.map((style) => {
          const hidden = hiddenArrows.includes(style);
          const others = hiddenArrows.filter((other) => other !== style);
          return (
            <button
              key={style}
              type="button"
              aria-pressed={!hidden}
              title={`Show or hide ${ARROW_STYLES[style].short} dependences`}
              onClick={() =>
                session.setView({ hiddenArrows: hidden ? others : [...others, style] })
              }
            >
              <ArrowKey style={style} />
              {ARROW_STYLES[style].title}
            </button>
          );
        })}
      {space.arrows.some(({ violated }) => violated) && (
        <span>
          <ArrowKey style="violated" />
          broken by the new order
        </span>
      )}
      {COLOUR_MEANINGS[colouring] && <span class="muted">{COLOUR_MEANINGS[colouring]}</span>}
    </div>
  );
}

function ArrowKey({ style }: { style: string }) {
  return (
    <svg class="arrows strong" width="24" height="12" aria-hidden="true">
      <path class={`shaft ${style}`} d="M0 6H17" />
      <path class={`head ${style}`} d="M24 6L16 2.5V9.5Z" />
    </svg>
  );
}
