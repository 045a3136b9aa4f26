import type { ComponentChild } from "preact";
import { useState } from "preact/hooks";
import { Button } from "./controls.tsx";
import { count } from "./format.ts";

interface Props<T> {
  items: T[];
  /** What one item is called. */
  noun: string;
  limit: number;
  /** The element around the button. */
  as?: "div" | "li" | "tr";
  children(item: T, index: number): ComponentChild;
}

/** The first items, and the rest on request: drawing thousands at each key would stall the editor. */
export function Capped<T>({ items, noun, limit, as: Tag = "div", children }: Props<T>) {
  const [all, setAll] = useState(false);
  if (all || items.length <= limit) return <>{items.map(children)}</>;
  const more = (
    <Button label={`Show all ${count(items.length, noun)}`} onClick={() => setAll(true)} />
  );
  return (
    <>
      {items.slice(0, limit).map(children)}
      <Tag class="more">{Tag === "tr" ? <td>{more}</td> : more}</Tag>
    </>
  );
}
