import { type Signal, signal } from "@preact/signals";
import * as v from "valibot";

const keyOf = (name: string) => `scoplab.${name}`;

/** What this or another tab stored last, if it is usable. */
export function storedPreference<T>(name: string, schema: v.GenericSchema<T>): T | undefined {
  try {
    return v.parse(schema, JSON.parse(localStorage.getItem(keyOf(name)) ?? ""));
  } catch {
    return undefined;
  }
}

/** A setting of this browser rather than of a link. Where storage is forbidden it lasts one visit. */
export function preference<T>(name: string, schema: v.GenericSchema<T>, initial: T): Signal<T> {
  const key = keyOf(name);
  const setting = signal(storedPreference(name, schema) ?? initial);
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
