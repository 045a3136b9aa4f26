import type { ComponentChildren } from "preact";
import type { Report } from "../compiler/use-report.ts";
import { Button } from "./controls.tsx";

interface Props<T> {
  report: Report<T>;
  children(value: T): ComponentChildren;
}

/** Shows a report once it is there, dimmed while a newer one is on its way. */
export function Answer<T>({ report, children }: Props<T>) {
  const { value, pending, failure } = report;
  return (
    <div class="column answer" aria-busy={pending}>
      {failure !== undefined && <Failure message={failure} onRetry={report.retry} />}
      {value !== undefined && children(value)}
      {value === undefined && pending && <p class="empty waiting">Compiling…</p>}
    </div>
  );
}

export function Failure({ message, onRetry }: { message: string; onRetry(): void }) {
  return (
    <div class="empty" role="alert">
      <h2>The compiler stopped</h2>
      <p>Your text is safe. The compiler starts afresh with your next edit.</p>
      <pre>{message}</pre>
      <Button label="Try again" onClick={onRetry} />
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** A region that scrolls, and so must be reachable by keyboard. */
export function Scroller(props: { label: string; class?: string; children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys scroll it
    <section class={`scroller ${props.class ?? "padded"}`} aria-label={props.label} tabIndex={0}>
      {props.children}
    </section>
  );
}
