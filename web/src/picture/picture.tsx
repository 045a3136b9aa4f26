import { Download, Pause, Play, Shuffle } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { IterationSpace, SpacePoint } from "../generated/reports.ts";
import { useSession } from "../state/session.ts";
import { Empty } from "../ui/answer.tsx";
import { Button, IconButton, Segments, Slider } from "../ui/controls.tsx";
import { capitalize, formatInteger } from "../ui/format.ts";
import { Canvas, MAX_ARROWS, type Pointed } from "./canvas.tsx";
import { Cells } from "./cells.tsx";
import { savePng, saveSvg } from "./export.ts";
import { Legend } from "./legend.tsx";
import { arrowStyle } from "./palette.ts";
import { select } from "./selection.ts";
import { AxisChoice, availableColourings, ColouringChoice, SizeSliders } from "./settings.tsx";
import { useAnimation } from "./use-animation.ts";

const MORPH_MS = 1400;
const PLAY = { msPerPoint: 110, maxMs: 20_000 };

interface Props {
  space: IterationSpace;
  /** A set or a map of the calculator has no order, and nothing to be transformed into. */
  kind: "loops" | "set";
  onPoint?(point: SpacePoint | undefined): void;
  /** More controls, in front of the others. */
  children?: ComponentChildren;
}

/** An iteration space with its controls. */
export function Picture({ space, kind, onPoint, children }: Props) {
  const session = useSession();
  const view = session.view.value;
  const svg = useRef<SVGSVGElement | null>(null);
  const [pointed, setPointed] = useState<Pointed | null>(null);
  const [time, setTime] = useState<number | null>(null);

  const selection = useMemo(() => select(space, view), [space, view.axes, view.slices]);
  const arrows = useMemo(
    () =>
      selection.arrows.filter(
        (arrow) => arrow.violated || !view.hiddenArrows.includes(arrowStyle(arrow)),
      ),
    [selection, view.hiddenArrows],
  );
  const colourings = availableColourings(space);
  const colouring =
    [view.colouring, "tile" as const].find((each) => each && colourings.includes(each)) ??
    (isOnlyReordered(space) ? "order" : "statement");
  const sides = kind === "set" ? "single" : (view.morph ?? "both");

  const played = (view.morph ?? 100) < 50 ? "original" : "transformed";
  const { ranks } = selection[played];
  const steps = useMemo(() => ranks.filter((rank) => rank >= 0).length, [ranks]);
  const point = selection.points[pointed?.index ?? (time ? ranks.indexOf(time - 1) : -1)];
  useEffect(() => onPoint?.(point), [point?.statement]);
  // A reset that waited for the paint would undo a step that is chosen meanwhile.
  useLayoutEffect(() => setTime(null), [selection]);

  const notes = [...space.notes];
  if (arrows.length > MAX_ARROWS) notes.push("arrows are drawn only for the dot that you point at");
  return (
    <div class="column picture-view">
      <div class="toolbar">
        {children}
        <SizeSliders space={space} />
        {kind === "loops" && <ColouringChoice space={space} colouring={colouring} />}
        <span class="actions">
          <Button
            icon={Download}
            tone="quiet"
            label="SVG"
            onClick={() => svg.current && saveSvg(svg.current)}
          />
          <Button
            icon={Download}
            tone="quiet"
            label="PNG"
            onClick={() => svg.current && savePng(svg.current)}
          />
        </span>
      </div>
      <AxisChoice space={space} selection={selection} />
      {selection.points.length === 0 ? (
        <Empty title="No points at these sizes" />
      ) : (
        <Canvas
          {...{ selection, arrows, sides, colouring, time, pointed }}
          camera={view}
          svgRef={svg}
          onPoint={setPointed}
          onTurn={(camera) => session.setView(camera)}
        />
      )}
      <Legend space={space} colouring={colouring} />
      <p class="notes muted">{notes.map((note) => capitalize(note).replace(/\.?$/, ". "))}</p>
      {kind === "loops" && (
        <div class="toolbar transport">
          <Playback key={selection} length={steps} time={time} onTime={setTime} />
          <Morph />
        </div>
      )}
      <Cells space={space} point={point} side={pointed?.side ?? played} />
    </div>
  );
}

/** Without colours, the two sides of an interchange would look the same. */
function isOnlyReordered({ statements, points }: IterationSpace): boolean {
  return (
    statements.length === 1 &&
    points.every(({ only }) => !only) &&
    points.some(({ rank }, index) => rank !== index)
  );
}

interface PlaybackProps {
  length: number;
  time: number | null;
  onTime(time: number | null): void;
}

function Playback({ length, time, onTime }: PlaybackProps) {
  const animation = useAnimation();

  function play() {
    const from = time ?? 0;
    const durationMs = (length - from) * Math.min(PLAY.msPerPoint, PLAY.maxMs / length);
    const onValue = (value: number) => onTime(value < length ? Math.floor(value) + 1 : null);
    animation.start({ from, to: length, durationMs, onValue });
  }

  return (
    <>
      {animation.running ? (
        <IconButton icon={Pause} tone="primary" label="Pause" onClick={animation.stop} />
      ) : (
        <IconButton icon={Play} tone="primary" label="Play the order" onClick={play} />
      )}
      <Slider
        label="Step"
        min={0}
        max={length}
        value={time ?? length}
        shown={`${formatInteger(time ?? length)} of ${formatInteger(length)}`}
        onChange={(step) => {
          animation.stop();
          onTime(step < length ? step : null);
        }}
      />
    </>
  );
}

function Morph() {
  const session = useSession();
  const { morph } = session.view.value;
  const animation = useAnimation();

  function animate(from: number) {
    const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const onValue = (value: number) => session.setView({ morph: Math.round(value) });
    animation.start({ from, to: from < 100 ? 100 : 0, durationMs: calm ? 0 : MORPH_MS, onValue });
  }

  function set(value: number | null) {
    animation.stop();
    session.setView({ morph: value });
  }

  return (
    <span class="actions">
      {morph !== null && (
        <>
          <IconButton icon={Shuffle} label="Animate" onClick={() => animate(morph)} />
          <Slider
            label="Progress"
            min={0}
            max={100}
            value={morph}
            shown={`${morph}%`}
            onChange={set}
          />
        </>
      )}
      <Segments
        label="Arrangement"
        value={morph !== null}
        choices={[
          [false, "Side by side"],
          [true, "Morph"],
        ]}
        onChange={(morphing) => (morphing ? animate(0) : set(null))}
      />
    </span>
  );
}
