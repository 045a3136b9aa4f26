import type { Signal } from "@preact/signals";
import type { ComponentChildren, TargetedPointerEvent } from "preact";
import { useRef } from "preact/hooks";

const MIN_PERCENT = 15;
const MAX_PERCENT = 85;
const KEY_STEPS: Record<string, number> = { ArrowLeft: -2, ArrowRight: 2, Home: -100, End: 100 };

interface Props {
  /** The first pane's share of the width. */
  percent: Signal<number>;
  first: ComponentChildren;
  second: ComponentChildren;
}

/** Two panes with a divider that moves by pointer or keys. Narrow screens stack them. */
export function Split({ percent, first, second }: Props) {
  const container = useRef<HTMLDivElement>(null);

  function moveTo(target: number) {
    percent.value = Math.min(MAX_PERCENT, Math.max(MIN_PERCENT, target));
  }

  function drag(event: TargetedPointerEvent<HTMLElement>) {
    const box = container.current?.getBoundingClientRect();
    if (box && event.currentTarget.hasPointerCapture(event.pointerId)) {
      moveTo(((event.clientX - box.left) / box.width) * 100);
    }
  }

  return (
    <div class="split" ref={container} style={{ "--first": `${percent.value}%` }}>
      {first}
      <hr
        class="divider"
        tabIndex={0}
        aria-label="Width of the editor"
        aria-orientation="vertical"
        aria-valuemin={MIN_PERCENT}
        aria-valuemax={MAX_PERCENT}
        aria-valuenow={Math.round(percent.value)}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={drag}
        onKeyDown={(event) => moveTo(percent.value + (KEY_STEPS[event.key] ?? 0))}
      />
      {second}
    </div>
  );
}
