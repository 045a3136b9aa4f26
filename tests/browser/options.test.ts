import { expect, test } from "vitest";
import { expectText } from "./support/browser.ts";
import { contentOfLink, openSource, type Playground } from "./support/playground.ts";

const PRINT_N = '#include <stdio.h>\nint main(void) { printf("%d", N); }';
const expectOptions = ({ page }: Playground) =>
  expect.poll(() => (contentOfLink(page.url()) as { options: unknown }).options);

test("macros are taken as people write them, and Enter keeps the focus", async () => {
  const playground = await openSource(PRINT_N, "output");
  await playground.press("Options");
  const field = playground.control("Macros");
  for (const [typed, printed] of [
    ["-DN=100", "100"],
    ["N = 101", "101"],
    ["M=6, N=M * 7", "42"],
  ] as const) {
    await field.fill(typed);
    await field.press("Enter");
    await expectText(playground.root.locator("[aria-label='What the program printed']")).toBe(
      printed,
    );
    expect(await field.evaluate((node) => node === document.activeElement)).toBe(true);
  }
  await expectText(playground.root.locator(".field-remark code")).toBe(
    "#define M 6\n#define N M * 7",
  );
});

test.each([
  { label: "Tile size", wrong: ["32x32", "0", "-4", "1.5", "2000000"], says: "one whole number" },
  { label: "Only the SCoP at line", wrong: ["line 3"], says: "one whole number" },
  { label: "Macros", wrong: ["N 100", "-O2"], says: "is not a macro" },
])(
  "a wrong text in $label is refused aloud, and changes nothing",
  async ({ label, wrong, says }) => {
    const options = { defines: ["N=1"], tile_size: 16, only_line: 2 };
    const playground = await openSource(PRINT_N, "scops", options);
    await playground.press("Options (3)");
    const field = playground.control(label);
    const alert = playground.root.getByRole("alert");
    for (const text of wrong) {
      await field.fill(text);
      await field.press("Enter");
      await expectText(alert).toContain(says);
      expect(await field.getAttribute("aria-invalid")).toBe("true");
    }
    await field.press("Escape");
    await expectText(alert).toContain(`${label}: “${wrong.at(-1)}” is not used`);
    await playground.show("Assembly");
    await expect
      .poll(() => JSON.stringify(contentOfLink(playground.page.url())))
      .toContain("assembly");
    await expectOptions(playground).toEqual(options);
  },
);

test("a fault of the options is placed there, and not in the program", async () => {
  const playground = await openSource(PRINT_N, "scops", { defines: ["-DN=100"] });
  await expectText(playground.findings).toContain("must start with its name");
  await playground.findings.getByRole("button", { name: "Options" }).click();
  await playground.control("Macros").fill("N=1");
  await playground.control("Only functions").fill("(main");
  await playground.control("Only functions").press("Enter");
  await expectText(playground.root.getByRole("dialog").getByRole("alert")).toMatch(
    /^\(main is not a regular expression/,
  );
});

test("the defaults come back for all that the panel shows, and for nothing else", async () => {
  const kept = { script: "# mine\n", syntax: "intel" };
  const playground = await openSource(PRINT_N, "scops", { ...kept, defines: ["N=1"] });
  await playground.press("Options (1)");
  await playground.control("Tile size").fill("wrong");
  await playground.press("Back to the defaults");
  await expectOptions(playground).toEqual(kept);
  expect(await playground.control("Tile size").inputValue()).toBe("");
});
