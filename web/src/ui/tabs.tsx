import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

interface Props {
  label: string;
  titles: readonly string[];
  selected: number;
  onSelect(index: number): void;
  /** Follows a selection by pointer. */
  onPress?(tab: HTMLElement): void;
  level: "primary" | "secondary";
  /** The content of the selected panel. The others stay empty, so nothing computes them. */
  children: ComponentChildren;
}

/** The ARIA tabs pattern, with one tab stop and selection that follows the arrow keys. */
export function Tabs({ label, titles, selected, onSelect, onPress, level, children }: Props) {
  const id = useId();

  function onKeyDown(event: KeyboardEvent & { currentTarget: HTMLElement }) {
    const last = titles.length - 1;
    const targets: Record<string, number> = {
      ArrowLeft: selected === 0 ? last : selected - 1,
      ArrowRight: selected === last ? 0 : selected + 1,
      Home: 0,
      End: last,
    };
    const target = targets[event.key];
    if (target === undefined) return;
    event.preventDefault();
    onSelect(target);
    event.currentTarget.querySelectorAll("button")[target]?.focus();
  }

  return (
    <div class="column">
      <div class={`tabs ${level}`} role="tablist" aria-label={label} onKeyDown={onKeyDown}>
        {titles.map((title, index) => (
          <button
            key={title}
            type="button"
            role="tab"
            id={`${id}-tab-${index}`}
            aria-controls={`${id}-panel-${index}`}
            aria-selected={index === selected}
            tabIndex={index === selected ? 0 : -1}
            onClick={(event) => {
              onSelect(index);
              onPress?.(event.currentTarget);
            }}
          >
            {title}
          </button>
        ))}
      </div>
      {titles.map((title, index) => (
        <div
          key={title}
          class="column"
          role="tabpanel"
          id={`${id}-panel-${index}`}
          aria-labelledby={`${id}-tab-${index}`}
          hidden={index !== selected}
        >
          {index === selected && children}
        </div>
      ))}
    </div>
  );
}
