import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

interface ButtonProps {
  icon?: LucideIcon;
  label: string;
  tone?: "plain" | "quiet" | "primary";
  disabled?: boolean;
  onClick(): void;
}

export function Button({ icon: Icon, label, tone = "plain", disabled, onClick }: ButtonProps) {
  return (
    <button type="button" class={`button ${tone}`} disabled={disabled} onClick={onClick}>
      {Icon && <Icon size={15} />}
      <span>{label}</span>
    </button>
  );
}

export function IconButton(props: ButtonProps & { icon: LucideIcon }) {
  const { icon: Icon, label, tone = "quiet", disabled, onClick } = props;
  return (
    <button
      type="button"
      class={`button icon ${tone}`}
      aria-label={label}
      title={label}
      disabled={disabled}
      onClick={onClick}
    >
      <Icon size={16} />
    </button>
  );
}

interface ChoiceProps<T> {
  label: string;
  value: T;
  /** Each value with its title. */
  choices: readonly (readonly [T, string])[];
  onChange(value: T): void;
}

/** A few choices, all in sight. */
export function Segments<T>({ label, value, choices, onChange }: ChoiceProps<T>) {
  return (
    <fieldset class="segments" aria-label={label}>
      {choices.map(([choice, title]) => (
        <button
          key={title}
          type="button"
          aria-pressed={choice === value}
          onClick={() => onChange(choice)}
        >
          {title}
        </button>
      ))}
    </fieldset>
  );
}

export function Select<T>({ label, value, choices, onChange }: ChoiceProps<T>) {
  return (
    <label class="field">
      <span>{label}</span>
      <select
        aria-label={label}
        value={choices.findIndex(([choice]) => choice === value)}
        onChange={(event) => {
          const chosen = choices[event.currentTarget.selectedIndex];
          if (chosen) onChange(chosen[0]);
        }}
      >
        {choices.map(([, title], index) => (
          <option key={index} value={index}>
            {title}
          </option>
        ))}
      </select>
    </label>
  );
}

interface CheckboxProps {
  checked: boolean;
  onChange(checked: boolean): void;
  children: ComponentChildren;
}

export function Checkbox({ checked, onChange, children }: CheckboxProps) {
  return (
    <label class="field">
      <input
        type="checkbox"
        checked={checked}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      {children}
    </label>
  );
}

interface NumberProps {
  label: string;
  value: number;
  min: number;
  max: number;
  onChange(value: number): void;
}

export function Slider(props: NumberProps & { shown?: string }) {
  const { label, value, min, max, onChange, shown = String(value) } = props;
  return (
    <label class="field slider">
      <span>{label}</span>
      <input
        type="range"
        aria-label={label}
        aria-valuetext={shown}
        min={min}
        max={max}
        value={value}
        onInput={(event) => onChange(event.currentTarget.valueAsNumber)}
      />
      <b>{shown}</b>
    </label>
  );
}

/**
 * A whole number. What lies outside the range is brought into it. A new `value` never replaces
 * what is being typed, and it keeps the text selected that Tab has selected.
 */
export function NumberField({ label, value, min, max, onChange }: NumberProps) {
  const field = useRef<HTMLInputElement>(null);
  const isEdited = useRef(false);
  useLayoutEffect(() => {
    const input = field.current;
    if (!input || isEdited.current || input.valueAsNumber === value) return;
    input.valueAsNumber = value;
    if (input.matches(":focus")) input.select();
  });

  function commit({ currentTarget: input }: { currentTarget: HTMLInputElement }) {
    if (!isEdited.current) return;
    isEdited.current = false;
    const typed = Number.isNaN(input.valueAsNumber) ? value : Math.round(input.valueAsNumber);
    input.valueAsNumber = Math.min(max, Math.max(min, typed));
    onChange(input.valueAsNumber);
  }

  return (
    <label class="field">
      <span>{label}</span>
      <input
        ref={field}
        type="number"
        min={min}
        max={max}
        onInput={() => {
          isEdited.current = true;
        }}
        onChange={commit}
        onBlur={commit}
      />
    </label>
  );
}
