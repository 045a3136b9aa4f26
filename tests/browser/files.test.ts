/** Files and folders from the visitor's disk. */

import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { expectCount, expectText, IN_FIREFOX } from "./support/browser.ts";
import { temporaryFolder } from "./support/host.ts";
import { openPlayground, type Playground } from "./support/playground.ts";

const printing = (value: string, ...headers: string[]) =>
  `#include <stdio.h>\n${headers.map((header) => `#include ${header}\n`).join("")}int a(void), b(void);
int main(void) { printf("%d", ${value}); }\n`;

const PROJECT = {
  "src/main.c": printing("a() + b() + SIZE", "<lib/sizes.h>"),
  "a/util.c": '#include "util.h"\nint a(void) { return PART; }',
  "a/util.h": "#define PART 1",
  "b/util.c": '#include "util.h"\nint b(void) { return PART; }',
  "b/util.h": "#define PART 20",
  "include/lib/sizes.h": "#define SIZE 300",
  ".git/old.c": "not C",
  "build/main.o": "\0\0\0",
  Makefile: "all:",
};

const openOutput = () => openPlayground("example=matmul&view=output");
const expectOutput = (playground: Playground) =>
  expectText(playground.region("What the program printed"));
const expectNotice = ({ root }: Playground) => expectText(root.locator(".notices"));

async function openFiles(playground: Playground, files: Record<string, string>, from = "Open") {
  const chosen = Object.entries(files).map(([path, text]) => ({
    name: basename(path),
    mimeType: "text/plain",
    buffer: Buffer.from(text),
  }));
  await playground.press(from);
  await playground.root.locator("input[type=file]").setInputFiles(chosen);
}

async function openFolder(playground: Playground, files: Record<string, string>) {
  await playground.press("Open");
  const chooser = playground.page.waitForEvent("filechooser");
  await playground.press("A folder");
  await (await chooser).setFiles(temporaryFolder(files));
}

async function setMacros(playground: Playground, macros: string) {
  await playground.press(/^Options/);
  await playground.control("Macros").fill(macros);
  await playground.press("Close");
}

test("two files of one name are both kept, and are edited apart", async () => {
  const playground = await openOutput();
  await openFiles(playground, {
    "main.c": printing("a() + b()"),
    "a/util.c": "int a(void) { return 1; }",
    "b/util.c": "int b(void) { return 20; }",
  });
  await expectOutput(playground).toBe("21");
  await expectNotice(playground).toContain("util (2).c");
  await playground.press("util (2).c");
  await playground.write("int b(void) { return 30; }");
  await expectOutput(playground).toBe("31");
});

test("a header is found without its folder, and a missing one gets advice that can be followed", async () => {
  const playground = await openOutput();
  await openFiles(playground, { "main.c": printing("SIZE", '"inc/sizes.h"') });
  await expectText(playground.findings).toContain("add it to the program's files");
  expect(await playground.findings.textContent()).not.toContain("-I");
  await openFiles(playground, { "sizes.h": "#define SIZE 7" });
  await expectOutput(playground).toBe("7");
});

test("headers that are opened before their C file go along with it, and others stay behind", async () => {
  const playground = await openOutput();
  await openFiles(playground, { "sizes.h": '#include "base.h"\n#define SIZE (BASE + 1)' });
  await openFiles(playground, { "base.h": "#define BASE 6" });
  await openFiles(playground, { "first.c": printing("0") });
  await expectText(playground.fileNames).toBe("first.c\nsizes.h\nbase.h");
  await openFiles(playground, { "second.c": printing("SIZE", '"sizes.h"') });
  await expectOutput(playground).toBe("7");
  await openFiles(playground, { "third.c": printing("BASE", '"base.h"') });
  await expectText(playground.fileNames).toBe("third.c\nbase.h");
  await expectOutput(playground).toBe("6");
});

test("a file that is opened again keeps the options and the other files, and loses no edit", async () => {
  const playground = await openOutput();
  await openFiles(playground, { "main.c": printing("N"), "a.c": "int a(void) { return 1; }" });
  await setMacros(playground, "N=40");
  await playground.write(printing("N + 7"));
  await expectOutput(playground).toBe("47");
  await openFiles(playground, { "main.c": printing("N + a()") });
  await expectOutput(playground).toBe("41");
  await playground.source.press("ControlOrMeta+z");
  await expectOutput(playground).toBe("47");
  await playground.press("Open as a new program");
  await expectText(playground.fileNames).toBe("main.c");
  await expectText(playground.source).toContain("N + a()");
});

test("another file keeps the options that the visitor chose, and not those of an example", async () => {
  const playground = await openPlayground("example=threads&view=output");
  await playground.button(/^Options \(/).waitFor();
  await setMacros(playground, "N=40");
  await openFiles(playground, { "main.c": printing("N") });
  await expectOutput(playground).toBe("40");
  await playground.button("Options (1)").waitFor();
});

test("a C file can be added to the program, and one that is no text keeps no other out", async () => {
  const playground = await openOutput();
  await openFiles(playground, { "main.c": printing("a()"), "a.out": "\x7fELF\0\0\0" });
  await expectText(playground.root.getByRole("alert")).toContain("a.out is not a text file");
  await openFiles(playground, { "a.c": "int a(void) { return 5; }" }, "Add a file");
  await expectOutput(playground).toBe("5");
});

// In Firefox, Playwright can neither choose nor drag a folder.
const folderTest = test.skipIf(IN_FIREFOX);

folderTest("a folder opens with its structure, and again with the options", async () => {
  const playground = await openOutput();
  await openFolder(playground, PROJECT);
  await expectOutput(playground).toBe("321");
  await expectText(playground.control("Files").locator("option")).toBe(
    "src/main.c\na/util.c\nb/util.c\na/util.h\nb/util.h\ninclude/lib/sizes.h",
  );
  await playground.control("Files").selectOption({ label: "b/util.h" });
  await playground.write("#define PART MORE");
  await setMacros(playground, "MORE=50");
  await expectOutput(playground).toBe("351");

  await openFiles(playground, { "sizes.h": "#define SIZE 400" });
  await expectOutput(playground).toBe("451");
  await openFolder(playground, { ...PROJECT, "a/util.h": "#define PART MORE" });
  await expectOutput(playground).toBe("370");
});

folderTest("a folder of several programs says so, and one without C changes nothing", async () => {
  const playground = await openOutput();
  await openFolder(playground, { "notes.txt": "nothing" });
  await expectText(playground.root.getByRole("alert")).toContain("no C files");
  await expectText(playground.fileNames).toBe("matmul.c");
  await openFolder(playground, { "one.c": printing("1"), "two.c": printing("2") });
  await expectNotice(playground).toContain("one.c and two.c each have a main");
  await playground.press("two.c", "Rename or remove two.c", "Remove the other C files");
  await expectOutput(playground).toBe("2");
});

folderTest("dropped folders keep their names", async () => {
  const playground = await openOutput();
  const filler = Array.from({ length: 120 }, (_, index) => [`a/${index}.h`, ""]);
  const folder = temporaryFolder({ ...PROJECT, ...Object.fromEntries(filler) });
  const files = ["a", "b", "include", "src"].map((name) => join(folder, name));
  await playground.settled();
  const protocol = await playground.page.context().newCDPSession(playground.page);
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    const data = { items: [], files, dragOperationsMask: 1 };
    await protocol.send("Input.dispatchDragEvent", { type, x: 200, y: 200, data });
  }
  await expectOutput(playground).toBe("321");
  await expectCount(playground.control("Files").locator("option")).toBe(126);
});
