import { count } from "./format.ts";

/** Laying out megabytes of text would block the page for seconds, and again at each resize. */
const HEAD = { characters: 40_000, lines: 1500 };
const TAIL = { characters: 10_000, lines: 200 };

/** What a program printed. Of a long text only the two ends are shown. */
export function Printed({ text }: { text: string }) {
  const headLines = text.slice(0, HEAD.characters).split("\n");
  const tailLines = text.slice(-TAIL.characters).split("\n");
  const head = headLines.slice(0, HEAD.lines).join("\n");
  const tail = tailLines.slice(-TAIL.lines).join("\n");
  const hidden = text.length - head.length - tail.length;
  if (hidden < TAIL.lines) return <pre>{text}</pre>;
  return (
    <>
      <pre>{head}</pre>
      <p class="left-out" role="note">
        {count(hidden, "character")} are left out here. The download has them all.
      </p>
      <pre>{tail}</pre>
    </>
  );
}
