import { type Signal, signal } from "@preact/signals";
import * as v from "valibot";

/** A setting of this browser rather than of a link. Where storage is forbidden it lasts one visit. */
export function preference<T>(name: string, schema: v.GenericSchema<T>, initial: T): Signal<T> {
  const key = `scoplab.${name}`;
  const setting = signal(initial);
  try {
    setting.value = v.parse(schema, JSON.parse(localStorage.getItem(key) ?? ""));
  } catch {
    // Nothing usable is stored.
  }
  setting.subscribe((value) => {
    try {
      if (value === initial) localStorage.removeItem(key);
      else localStorage.setItem(key, JSON.stringify(value));
    } catch {
      // Storage is full or forbidden.
    }
  });
  return setting;
}
