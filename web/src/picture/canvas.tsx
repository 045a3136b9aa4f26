/** The drawing itself: one or two panels that turn by dragging and tell which point is pointed at. */

import type { RefObject, TargetedKeyboardEvent, TargetedPointerEvent } from "preact";
import { useMemo, useRef } from "preact/hooks";
import type { Arrow, Side } from "../generated/reports.ts";
import { count } from "../ui/format.ts";
import { useSize } from "../ui/use-size.ts";
import { Axes } from "./axes.tsx";
import type { Camera } from "./layout.ts";
import { Arrows, type Colouring, Patches, Points, radiusOf } from "./marks.tsx";
import { arrangePanels, type Panel, type Sides } from "./panels.ts";
import { isOn } from "./projection.ts";
import type { Selection } from "./selection.ts";

/** Beyond this, arrows would hide the points, and only those of the chosen point are drawn. */
export const MAX_ARROWS = 2500;
/** So many arrows in a solid picture lie several deep. */
const THICKET = 600;
const REACH_PIXELS = 18;
const DEGREES_PER_PIXEL = 0.45;
const KEY_TURNS: Record<string, [number, number]> = {
  ArrowLeft: [-12, 0],
  ArrowRight: [12, 0],
  ArrowUp: [0, -12],
  ArrowDown: [0, 12],
};

/** A position in the selection, and the panel in which it is pointed at. */
export interface Pointed {
  index: number;
  side: Side;
}

interface Props {
  selection: Selection;
  arrows: Arrow[];
  sides: Sides;
  camera: Camera;
  colouring: Colouring;
  time: number | null;
  pointed: Pointed | null;
  svgRef: RefObject<SVGSVGElement | null>;
  onPoint(point: Pointed | null): void;
  onTurn(camera: Camera): void;
}

export function Canvas(props: Props) {
  const { selection, sides, camera, onPoint, onTurn } = props;
  const container = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(container);
  const panels = useMemo(
    () => arrangePanels(selection, sides, camera, { left: 0, top: 0, width, height }),
    [selection, sides, camera.yaw, camera.pitch, width, height],
  );
  const solid = panels.some((panel) => panel.solid);
  const dragged = useRef({ x: 0, y: 0 });

  function turn(right: number, down: number) {
    const pitch = Math.max(-89, Math.min(89, camera.pitch + down * DEGREES_PER_PIXEL));
    const yaw = (camera.yaw - right * DEGREES_PER_PIXEL) % 360;
    onTurn({ yaw: Math.round(yaw * 10) / 10, pitch: Math.round(pitch * 10) / 10 });
  }

  function onPointer(event: TargetedPointerEvent<SVGSVGElement>) {
    const { currentTarget: svg, clientX: x, clientY: y, pointerId } = event;
    const { left, top } = svg.getBoundingClientRect();
    if (solid && event.type === "pointerdown") svg.setPointerCapture(pointerId);
    const dragging = solid && event.type === "pointermove" && svg.hasPointerCapture(pointerId);
    if (dragging) turn(x - dragged.current.x, y - dragged.current.y);
    onPoint(dragging ? null : nearestPoint(panels, x - left, y - top));
    dragged.current = { x, y };
  }

  function onKeyDown(event: TargetedKeyboardEvent<SVGSVGElement>) {
    const step = KEY_TURNS[event.key];
    if (!step || !solid) return;
    event.preventDefault();
    turn(...step);
  }

  const contents = `${count(selection.points.length, "point")} and ${count(props.arrows.length, "arrow")}`;
  return (
    <div class="canvas" ref={container}>
      <svg
        ref={props.svgRef}
        class={solid ? "picture solid" : "picture"}
        width={width}
        height={height}
        role="img"
        aria-label={solid ? `${contents}. The arrow keys turn the picture.` : contents}
        tabindex={solid ? 0 : undefined}
        onPointerDown={onPointer}
        onPointerMove={onPointer}
        onPointerLeave={({ pointerType }) => pointerType !== "touch" && onPoint(null)}
        onKeyDown={onKeyDown}
      >
        {width > 0 &&
          panels.map((panel, index) => <PanelMarks key={index} panel={panel} {...props} />)}
      </svg>
    </div>
  );
}

function nearestPoint(panels: Panel[], x: number, y: number): Pointed | null {
  let best = { pointed: null as Pointed | null, distance: REACH_PIXELS };
  for (const { spots, side } of panels) {
    spots.forEach((spot, index) => {
      if (!spot) return;
      const distance = Math.hypot(spot.x - x, spot.y - y) + spot.depth;
      if (distance < best.distance) best = { pointed: { index, side }, distance };
    });
  }
  return best.pointed;
}

function PanelMarks({ panel, colouring, time, pointed, ...props }: Props & { panel: Panel }) {
  const arrows = useMemo(() => {
    const own = props.arrows.filter((arrow) => isOn(panel.side, arrow));
    // An arrow is wrong only under the new order.
    return panel.side === "transformed" ? own : own.map((each) => ({ ...each, violated: false }));
  }, [props.arrows, panel.side]);
  const background = useMemo(() => {
    const violated = arrows.filter(({ violated }) => violated).slice(0, MAX_ARROWS);
    const plain =
      props.arrows.length > MAX_ARROWS ? [] : arrows.filter(({ violated }) => !violated);
    const solidEmphasis = plain.length > THICKET ? "faint thicket" : "faint";
    return (
      <>
        {panel.axes && <Axes {...panel.axes} />}
        {(colouring === "tile" || colouring === "wavefront") && (
          <Patches drawing={panel} by={colouring} />
        )}
        <Arrows drawing={panel} arrows={plain} emphasis={panel.solid ? solidEmphasis : ""} />
        <Arrows drawing={panel} arrows={violated} emphasis="strong" />
      </>
    );
  }, [panel, arrows, colouring]);
  const points = useMemo(
    () => <Points drawing={panel} colouring={colouring} time={time} />,
    [panel, colouring, time],
  );

  const chosen = pointed?.index ?? (time ? panel.ranks.indexOf(time - 1) : -1);
  const spot = panel.spots[chosen];
  const own = arrows.filter(({ source, target }) => source === chosen || target === chosen);
  return (
    <g>
      <text class="panel-title" x={panel.box.left + panel.box.width / 2} y={panel.box.top + 16}>
        {panel.title}
      </text>
      {background}
      {points}
      <Arrows drawing={panel} arrows={own} emphasis="strong" />
      {spot && <circle class="ring" cx={spot.x} cy={spot.y} r={radiusOf(panel, spot.depth) + 4} />}
    </g>
  );
}
