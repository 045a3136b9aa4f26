import { test } from "vitest";
import { expectCount, expectText } from "./support/browser.ts";
import { linkTo, openPlayground, openSource } from "./support/playground.ts";

const LOOP = "for (i = 0; i < N; i++) A[i] = B[i];";
const FILES = [
  { name: "kernel.c", text: LOOP },
  { name: "n.h", text: "#define N 3" },
];
const [UNDO, REDO] = ["ControlOrMeta+z", "ControlOrMeta+Shift+Z"];

test("each file keeps its own history, also under a new name", async () => {
  const playground = await openPlayground(linkTo({ files: FILES }));
  await playground.write("int lost;");
  await playground.press("n.h");
  await playground.write("#define N 4");
  await playground.press("kernel.c");
  await playground.source.press(UNDO);
  await expectText(playground.source).toBe(LOOP);

  await playground.press("n.h", "Rename or remove n.h");
  await playground.control("Name").fill("m.h");
  await playground.press("Rename");
  await playground.source.press(UNDO);
  await expectText(playground.source).toBe("#define N 3");
  await playground.press("kernel.c");
  await playground.source.press(REDO);
  await expectText(playground.source).toBe("int lost;");
});

test("another program starts with no history, though its file has the same name", async () => {
  const playground = await openSource(LOOP);
  await playground.write("int before;");
  await playground.press("Open", "Empty program");
  await playground.source.click();
  await playground.source.press(UNDO);
  await playground.source.pressSequentially("int after;");
  await expectText(playground.source).toBe("int after;");
});

test.each([
  { view: "transform", editor: "Script", typed: "reverse i", first: "One step a line" },
  { view: "calculator", editor: "Calculator input", typed: "{ [1] };", first: "lexmax T" },
  { view: "jscop", editor: "JSCoP", typed: "[1, 2, 3]", first: '"arrays"' },
])("the editor of $view keeps its history while another view is open", async (example) => {
  const playground = await openSource(LOOP, example.view);
  const editor = playground.editor(example.editor);
  await expectText(editor).toContain(example.first);
  await playground.write(example.typed, editor);
  await playground.show("Assembly", example.view === "calculator" ? "SCoPs" : "Schedule");
  await expectText(editor).toBe(example.typed);
  // One more than there is to undo.
  for (const key of [UNDO, UNDO]) await editor.press(key);
  await expectText(editor).toContain(example.first);
});

test("removed files come back, the last one first, with their text and history", async () => {
  const playground = await openPlayground(
    linkTo({ files: [...FILES, { name: "m.h", text: "#define M 5" }] }),
  );
  await playground.press("n.h");
  await playground.write("#define N 4");
  await playground.press("Rename or remove n.h", "Remove it from the program");
  await playground.press("m.h", "Rename or remove m.h", "Remove it from the program");
  await expectText(playground.fileNames).toBe("kernel.c");

  await playground.press("Add a file");
  await playground.control("Name").fill("m.h");
  await playground.press("Add", "Undo");
  await expectText(playground.source).toBe("#define M 5");
  await playground.press("Undo");
  await expectText(playground.fileNames).toBe("kernel.c\nn.h\nm (2).h\nm.h");
  await expectText(playground.source).toBe("#define N 4");
  await playground.source.press(UNDO);
  await expectText(playground.source).toBe("#define N 3");
  await expectCount(playground.button("Undo")).toBe(0);
});
