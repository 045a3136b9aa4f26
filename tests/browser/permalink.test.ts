import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { EXAMPLES, exampleWorkspace } from "../../web/src/learn/examples.ts";
import { decodeLink, encodeLink, LinkError } from "../../web/src/state/permalink.ts";
import { linkTo } from "./support/playground.ts";

/** Links that have been released. Add to them, and never change one. */
const FIXTURES: { link: string; content: object }[] = JSON.parse(
  readFileSync("tests/browser/links.json", "utf8"),
);

test.each(FIXTURES)("the released link $link opens", async ({ link, content }) => {
  expect(await decodeLink(link)).toMatchObject(content);
});

test("each example has a named link, and fits in 1,000 characters once edited", async () => {
  for (const example of EXAMPLES) {
    const workspace = exampleWorkspace(example);
    expect(await encodeLink(workspace)).toBe(`example=${example.name}`);
    const edited = {
      ...workspace,
      files: workspace.files.map(({ name, text }) => ({ name, text: `${text}// é🙂` })),
    };
    const link = await encodeLink(edited);
    expect(link.length).toBeLessThan(900);
    expect(await decodeLink(link)).toEqual(edited);
  }
});

test("every truncation of a link is refused", async () => {
  const link = linkTo(FIXTURES[0]?.content);
  for (let length = 0; length < link.length; length++) {
    await expect(decodeLink(link.slice(0, length))).rejects.toThrow(LinkError);
  }
});

test("a damaged link opens or is refused, and what opens can be shared again", async () => {
  let state = 1;
  function random(below: number): number {
    state = (state * 48271) % 2147483647;
    return state % below;
  }
  const values = [null, -1, 1e99, 0.5, "", "__proto__", "\ud800", true, [], [[]], {}, { a: {} }];
  function damage(value: unknown): unknown {
    if (random(12) === 0) return values[random(values.length)];
    if (Array.isArray(value)) return value.map(damage);
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, damage(entry)]));
  }
  function mistype(link: string): string {
    const position = random(link.length);
    return (
      link.slice(0, position) +
      String.fromCharCode(32 + random(95)) +
      link.slice(position + random(2))
    );
  }

  const outcomes = { opened: 0, refused: 0 };
  for (let round = 0; round < 1500; round++) {
    const content = FIXTURES[0]?.content;
    const link = round % 2 ? linkTo(damage(content)) : mistype(linkTo(content));
    const workspace = await decodeLink(link).catch((error: unknown) => {
      expect(error, link).toBeInstanceOf(LinkError);
    });
    outcomes[workspace ? "opened" : "refused"]++;
    if (workspace)
      expect((await decodeLink(await encodeLink(workspace))).files).toEqual(workspace.files);
  }
  expect(Math.min(outcomes.opened, outcomes.refused)).toBeGreaterThan(100);
});
