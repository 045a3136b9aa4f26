import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { expectCount, expectText, newPage, SITE } from "./support/browser.ts";
import { openPlayground, Playground } from "./support/playground.ts";

const OWN_WORK = "for (i = 0; i < N; i++) Mine[i] = 0;";

const numbered = (amount: number) =>
  Array.from({ length: amount }, (_, index) => ({
    id: `${index}`,
    savedAt: 1e12 + index,
    workspace: { files: [{ name: `p${index}.c`, text: `int p${index};` }] },
  }));

async function visitWith(drafts: { id: string }[], fragment = "example=matmul") {
  const page = await newPage();
  await page.goto(`${SITE}manual/limits.html`);
  await page.evaluate((all) => {
    for (const draft of all) localStorage[`scoplab.draft.${draft.id}`] = JSON.stringify(draft);
  }, drafts);
  await page.goto(fragment ? `${SITE}#${fragment}` : SITE);
  return new Playground(page);
}

const expectStored = (page: Page) =>
  expect.poll(() =>
    page.evaluate(() =>
      Object.entries(localStorage)
        .filter(([key]) => key.startsWith("scoplab.draft."))
        .map(([, json]): string => JSON.parse(json).workspace.files[0].text)
        .sort(),
    ),
  );

/** Leaves the store no room for a single character. */
const fillStorage = (page: Page) =>
  page.evaluate(() => {
    let filling = "";
    for (let size = 1 << 23; size >= 1; size >>= 1) {
      try {
        localStorage.setItem("filling", filling + "x".repeat(size));
        filling += "x".repeat(size);
      } catch {
        // Half as much may fit.
      }
    }
  });

test("a double click on a bin deletes one program, and that can be undone", async () => {
  const playground = await visitWith(numbered(3));
  await playground.press("Open");
  await playground.button("Delete p2.c").dblclick();
  await expectStored(playground.page).toEqual(["int p0;", "int p1;"]);
  await playground.press("Close", "Open", "Undo");
  await expectStored(playground.page).toEqual(["int p0;", "int p1;", "int p2;"]);
  await playground.press(/^p2\.c/);
  await expectText(playground.source).toBe("int p2;");
});

test("the open program stays deleted until it is edited, and undo makes no copy", async () => {
  const playground = await visitWith(numbered(1), "");
  await playground.press("Open", "Delete p0.c", "Undo", "Close");
  await playground.write("int edited;");
  await expectStored(playground.page).toEqual(["int edited;"]);
  await playground.press("Open", "Delete p0.c", "Close");
  await playground.show("Assembly");
  await expectText(playground.view).toContain("edited");
  await expectStored(playground.page).toEqual([]);
  await playground.write("int again;");
  await expectStored(playground.page).toEqual(["int again;"]);
});

test("a new program drops no old one, however many there are", async () => {
  const playground = await visitWith(numbered(230));
  await playground.write(OWN_WORK);
  await expectStored(playground.page).toContain(OWN_WORK);
  await expectStored(playground.page).toHaveLength(231);
  await playground.press("Open", "Show all 231 programs", /^p0\.c/);
  await expectText(playground.source).toBe("int p0;");
});

test("a full store is announced, the work is held, and it is saved once there is room", async () => {
  const large = { files: [{ name: "large.c", text: `//${"x".repeat(9000)}` }] };
  const playground = await visitWith(numbered(1).map((draft) => ({ ...draft, workspace: large })));
  await fillStorage(playground.page);
  await playground.write(OWN_WORK);
  const alert = playground.root.getByRole("alert");
  await expectText(alert).toMatch(/not saved.*storage is full/);

  await playground.press("Open", "Empty program");
  await expectText(alert).toContain("not saved");
  await playground.press("Open", /^matmul\.c not saved/);
  await expectText(playground.source).toBe(OWN_WORK);
  await playground.press("Open", "Delete large.c", "Close");
  await expectCount(alert).toBe(0);
  await expectStored(playground.page).toEqual([OWN_WORK]);
  await playground.page.reload();
  await expectText(playground.source).toBe(OWN_WORK);
});

test("forbidden storage is announced, and leaving the page asks first", async () => {
  const page = await newPage();
  await page.addInitScript(() => {
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("denied", "SecurityError");
      },
    });
  });
  await page.goto(SITE);
  const playground = new Playground(page);
  const mayLeave = () =>
    page.evaluate(() => dispatchEvent(new Event("beforeunload", { cancelable: true })));
  await playground.settled();
  expect(await mayLeave()).toBe(true);
  await playground.write(OWN_WORK);
  await expectText(playground.root.getByRole("alert")).toMatch(/not saved.*forbids storage/);
  await playground.press("Dismiss");
  await playground.write("int more;");
  await expectText(playground.source).toBe("int more;");
  await expectCount(playground.root.getByRole("alert")).toBe(0);
  expect(await mayLeave()).toBe(false);
});

test("two tabs that edit one program keep both versions", async () => {
  const first = await openPlayground();
  await first.write("int common;");
  const second = new Playground(await first.page.context().newPage());
  await second.page.goto(SITE);
  await expectText(second.source).toBe("int common;");
  await second.write("int second;");
  await expectStored(first.page).toEqual(["int second;"]);
  await first.page.bringToFront();
  await first.write("int first;");
  await expectStored(first.page).toEqual(["int first;", "int second;"]);
});

test("a draft of the first release opens whole, also with two files of one name", async () => {
  const draft = {
    id: "3735928559-1",
    savedAt: 1798000000000,
    workspace: {
      files: [
        { name: "util.c", text: "void f(double *A) { for (int i = 0; i < N; i++) A[i] += 1; }" },
        { name: "util.c", text: "int second;" },
      ],
      options: { defines: ["N=64"], cpu: "sse2", script: "reverse i\n" },
      view: JSON.parse(`{"open":"transform","file":1,"scop":null,"notation":"math",
        "beside":"nothing","calculator":"{ [7] };","plotted":null,"step":null,"lesson":null,
        "runFunction":null,"runSizes":{},"cacheSizes":{},"cacheLine":64,"cacheLevels":
        [{"kibibytes":32,"ways":8},{"kibibytes":512,"ways":8}],"pictureSizes":{},"axes":null,
        "slices":{},"colouring":null,"morph":null,"hiddenArrows":[],"yaw":28,"pitch":17}`),
    },
  };
  const playground = await visitWith([draft], "");
  await expectText(playground.fileNames).toBe("util.c\nutil (2).c");
  await expectText(playground.source).toBe("int second;");
  await expectText(playground.editor("Script")).toContain("reverse i");
  await playground.show("SCoPs", "Calculator");
  await expectText(playground.editor("Calculator input")).toBe("{ [7] };");
  await playground.press("Options (2)");
  expect(await playground.control("Macros").inputValue()).toBe("N=64");
  await expectStored(playground.page).toHaveLength(1);
});
