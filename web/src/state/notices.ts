/** What the page says above the editor. */

import { signal } from "@preact/signals";

export interface Notice {
  message: string;
  tone: "problem" | "information";
  action?: { label: string; run(): void };
}

/** Each has at most one notice, so that a new one hides none about something else. */
export type Topic = "storage" | "address" | "opened" | "removed" | "options";

export class Notices {
  readonly shown = signal<ReadonlyMap<Topic, Notice>>(new Map());
  readonly #lasting = new Map<Topic, string | undefined>();

  tell(topic: Topic, notice: Notice | undefined): void {
    const shown = new Map(this.shown.peek());
    if (notice) shown.set(topic, notice);
    else if (!shown.delete(topic)) return;
    this.shown.value = shown;
  }

  /** A problem that is looked for at each key. Once dismissed, it stays so while it lasts. */
  track(topic: Topic, message: string | undefined): void {
    if (this.#lasting.get(topic) === message) return;
    this.#lasting.set(topic, message);
    this.tell(topic, message === undefined ? undefined : { message, tone: "problem" });
  }
}
