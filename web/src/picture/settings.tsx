/** The controls that choose what a picture shows. */

import type { IterationSpace } from "../generated/reports.ts";
import { choicesOf } from "../state/options.ts";
import { useSession } from "../state/session.ts";
import { Segments, Select, Slider } from "../ui/controls.tsx";
import type { Colouring } from "./marks.tsx";
import { defaultAxes, type Selection } from "./selection.ts";

const AXIS_TITLES = ["Across", "Up", "Deep"];
const COLOURINGS: Record<Colouring, string> = {
  statement: "Statement",
  tile: "Tile",
  wavefront: "Wavefront",
  order: "Order",
};
/** How far a size's slider goes, by the depth of the nest. */
const SIZE_LIMITS = [100, 100, 70, 20];
const DEEP_SIZE_LIMIT = 10;

export function availableColourings({ points }: IterationSpace): Colouring[] {
  const has = (colouring: Colouring) =>
    colouring === "order" ||
    colouring === "statement" ||
    points.some((point) => point[colouring] !== null);
  return choicesOf(COLOURINGS)
    .map(([colouring]) => colouring)
    .filter(has);
}

export function SizeSliders({ space }: { space: IterationSpace }) {
  const session = useSession();
  const { pictureSizes } = session.view.value;
  const limit = SIZE_LIMITS[space.original_axes.length] ?? DEEP_SIZE_LIMIT;
  return (
    <>
      {space.parameters.map(({ name, value }, index) => (
        <Slider
          key={name}
          label={space.parameter_labels[index] ?? name}
          value={Object.hasOwn(pictureSizes, name) ? (pictureSizes[name] ?? value) : value}
          min={Math.min(0, value)}
          max={Math.max(limit, value)}
          onChange={(size) => session.setView({ pictureSizes: { ...pictureSizes, [name]: size } })}
        />
      ))}
    </>
  );
}

export function ColouringChoice({
  space,
  colouring,
}: {
  space: IterationSpace;
  colouring: Colouring;
}) {
  const session = useSession();
  return (
    <Select
      label="Colour"
      value={colouring}
      choices={availableColourings(space).map((each) => [each, COLOURINGS[each]] as const)}
      onChange={(colouring) => session.setView({ colouring })}
    />
  );
}

/** For nests of three loops or more: which of them to draw, and where to hold the others. */
export function AxisChoice({ space, selection }: { space: IterationSpace; selection: Selection }) {
  const session = useSession();
  const { axes, slices } = selection;
  const dimensions = space.original_axes.map((_, dimension) => dimension);
  if (dimensions.length < 3) return null;

  function assign(axis: number, dimension: number) {
    const swapped = axes.map((other) => (other === dimension ? (axes[axis] ?? other) : other));
    session.setView({ axes: swapped.with(axis, dimension) });
  }

  return (
    <div class="toolbar">
      <Segments
        label="Dimensions"
        value={axes.length}
        choices={[
          [2, "2-D"],
          [3, "3-D"],
        ]}
        onChange={(wanted) => session.setView({ axes: defaultAxes(dimensions, wanted) })}
      />
      {axes.map((dimension, axis) => (
        <Select
          key={axis}
          label={AXIS_TITLES[axis] ?? ""}
          value={dimension}
          choices={space.original_axes.map((name, each) => [each, name] as const)}
          onChange={(chosen) => assign(axis, chosen)}
        />
      ))}
      {slices.map(({ dimension, name, ...range }) => (
        <Slider
          key={dimension}
          label={`Slice at ${name}`}
          {...range}
          onChange={(value) =>
            session.setView({ slices: { ...session.view.value.slices, [dimension]: value } })
          }
        />
      ))}
      {axes.length === 3 && <span class="muted">Drag to turn</span>}
    </div>
  );
}
