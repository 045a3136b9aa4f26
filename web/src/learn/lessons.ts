/** The guided tour. Each lesson ends in a task, which is checked against the compiler's reports. */

import type { Input, Options } from "../generated/reports.ts";
import type { ViewId } from "../state/views.ts";
import { DEFAULT_VIEW, type Workspace } from "../state/workspace.ts";
import { type Ask, Attempt, type Check } from "./attempt.ts";
import * as checks from "./checks.ts";
import { exampleSource } from "./examples.ts";

export interface Lesson {
  /** Links store it for ever. */
  id: string;
  title: string;
  paragraphs: string[];
  task: string;
  source: string;
  /** The second version in the Compare view. */
  second?: string;
  view: ViewId;
  /** One way to do the task. */
  solution: {
    replace?: [old: string, replacement: string];
    second?: string;
    options?: Partial<Options>;
  };
  check: Check;
}

const COPY = `void copy(double B[8][8], double A[8][8]) {
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 8; j++)
      B[i][j] = A[i][j];
}
`;
const TRANSPOSITION = exampleSource("pragmas").replace(/^#pragma.*\n/m, "");
const SUM = `double sum(int n, const double *x) {
  double total = 0;
  for (int i = 0; i < n; i++)
    total += x[i];
  return total;
}
`;
const BLOCKED_SUM = `double sum(int n, const double *x) {
  double total = 0;
  for (int block = 0; block < n; block += 256) {
    int end = block + 255 < n ? block + 255 : n;
    for (int i = block; i < end; i++)
      total += x[i];
  }
  return total;
}
`;

export const LESSONS: Lesson[] = [
  {
    id: "domains",
    title: "Domains",
    paragraphs: [
      "A statement in a loop nest runs many times, once for each value of its iterators. Each such instance is a dot in the picture, and the set of all of them is the statement's domain.",
      "The bounds are affine, so the domain is a polyhedron. The optimizer reasons about all of its points at once.",
    ],
    task: "Change the inner loop so that only the 36 points with `j <= i` remain.",
    source: `void clear(double A[8][8]) {
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 8; j++)
      A[i][j] = 0;
}
`,
    view: "space",
    solution: { replace: ["j < 8", "j <= i"] },
    check: checks.isTriangle,
  },
  {
    id: "scops",
    title: "SCoPs",
    paragraphs: [
      "A SCoP, or static control part, is a stretch of code whose instances are known before it runs. Its loop bounds are affine, and it calls nothing that has side effects.",
      "SCoPs are shaded in the editor. Here the call keeps the outer loop out, and the underline says so.",
    ],
    task: "Move the call out of the loops, or delete it, so that both loops lie in one SCoP.",
    source: exampleSource("rejections"),
    view: "regions",
    solution: { replace: ['    printf("row %d is done\\n", i);\n', ""] },
    check: checks.keepingResults(checks.isOneScop, exampleSource("rejections"), "n, A"),
  },
  {
    id: "accesses",
    title: "Accesses",
    paragraphs: [
      "An access maps each instance to the array cell that it reads or writes. Point at a dot, and its cells light up below the picture.",
      "The SCoPs tab shows the same maps as formulas.",
    ],
    task: "Make the copy a transposition: instance `(i, j)` should read row `j`, column `i` of `A`.",
    source: COPY,
    view: "space",
    solution: { replace: ["A[i][j];", "A[j][i];"] },
    check: checks.keepingResults(
      checks.readsTransposed,
      COPY.replace("A[i][j]", "A[j][i]"),
      "B, A",
    ),
  },
  {
    id: "dependences",
    title: "Dependences",
    paragraphs: [
      "Where two instances touch one cell and one of them writes it, their order matters. That is a dependence, drawn as an arrow from the one that must run first.",
      "Its distance counts the iterations between them. Here it is `(1, 0)`: one step in `i` and none in `j`.",
    ],
    task: "Change the read so that the distance is `(1, 2)`.",
    source: `void carry(int n, double A[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 2; j < n; j++)
      A[i][j] = A[i - 1][j] + 1;
}
`,
    view: "space",
    solution: { replace: ["[i - 1][j]", "[i - 1][j - 2]"] },
    check: checks.hasDistanceOneTwo,
  },
  {
    id: "parallel",
    title: "Parallel loops",
    paragraphs: [
      "A loop carries a dependence if an arrow joins two of its iterations while all outer iterators stay the same. A loop that carries none is parallel: its iterations may run in any order, on threads or in vector lanes.",
      "The gutter marks each loop P for parallel or S for sequential.",
    ],
    task: "Change the read so that `i` is parallel and `j` is sequential.",
    source: `void sums(int n, double A[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      A[i][j] += A[i - 1][j];
}
`,
    view: "space",
    solution: { replace: ["[i - 1][j]", "[i][j - 1]"] },
    check: checks.carriesInJOnly,
  },
  {
    id: "reductions",
    title: "Reductions",
    paragraphs: [
      "Each addition here needs the one before, but only because of the order in which the sum is written. Such a loop is a reduction, marked R.",
      "Adding in another order rounds differently. By default results stay bit-identical, so the sum is not vectorized.",
    ],
    task: "Get the loop vectorized: under Options, let floating point reorder sums.",
    source: exampleSource("reduction"),
    view: "assembly",
    solution: { options: { fp: "fast" } },
    check: checks.vectorizesReduction,
  },
  {
    id: "schedules",
    title: "Schedules",
    paragraphs: [
      "A schedule says when each instance runs. Every loop transformation is a change of the schedule alone, and it is legal if no arrow comes to point back in time.",
      "C stores arrays row by row, so these loops jump a whole row at each step.",
    ],
    task: "Make `j` the inner loop. Press a loop in the tree and choose the interchange, or type it.",
    source: exampleSource("interchange"),
    view: "transform",
    solution: { options: { script: "interchange j i\n" } },
    check: checks.keepingResults(checks.walksRows, exampleSource("interchange"), "n, A, B"),
  },
  {
    id: "fusion",
    title: "Fusion",
    paragraphs: [
      "Two loops in a row are a sequence in the schedule tree. Fusing them interleaves their instances, so a value is used while it is still in a register or the cache.",
      "That is legal here, since iteration `j` reads only what iteration `i = j` wrote.",
    ],
    task: "Fuse the two loops into one.",
    source: exampleSource("fusion"),
    view: "transform",
    solution: { options: { script: "fuse i j\n" } },
    check: checks.keepingResults(checks.isFused, exampleSource("fusion"), "n, A, B, C"),
  },
  {
    id: "tiling",
    title: "Tiling",
    paragraphs: [
      "A transposition walks one array by rows and the other by columns, so no order of two loops suits both. Tiling cuts the domain into blocks that fit in the cache, and finishes one block before the next.",
      "Afterwards, the Iteration space tab colours the tiles and plays their order.",
    ],
    task: "Tile both loops, for example with `tile i j by 32`.",
    source: TRANSPOSITION,
    view: "transform",
    solution: { options: { script: "tile i j by 32\n" } },
    check: checks.keepingResults(checks.isTiled, TRANSPOSITION, "n, B, A"),
  },
  {
    id: "stencil",
    title: "Tiling a stencil",
    paragraphs: [
      "Tiles run one after another, so no two may depend on each other both ways. In this stencil some arrows point backwards along `i`, and rectangles would.",
      "Skewing shifts each time step against the one before, until every arrow points forwards in both loops.",
    ],
    task: "Try `tile t i by 32`. Read the witness, and then make the tiling legal.",
    source: exampleSource("seidel"),
    view: "transform",
    solution: { options: { script: "skew i by t\ntile t i by 32\n" } },
    check: checks.keepingResults(checks.isTiledInTime, exampleSource("seidel"), "n, n, A"),
  },
  {
    id: "equivalence",
    title: "Proving a rewrite",
    paragraphs: [
      "A test tries a few sizes. The Compare view follows each result back to the inputs through integer sets, and so covers all sizes at once.",
      "The second version sums in blocks, and is right for every `n` below 256. The sets give the smallest size at which it is not, and the interpreter confirms it.",
    ],
    task: "Repair the second version, and keep its blocks.",
    source: SUM,
    second: BLOCKED_SUM,
    view: "compare",
    solution: { second: BLOCKED_SUM.replaceAll("255", "256") },
    check: checks.isRepaired(SUM),
  },
];

/** What is missing from an answer, or `null` if it does the task. */
export async function hintFor(
  lesson: Lesson,
  input: Input,
  ask: Ask,
  second: string | null = null,
): Promise<string | null> {
  const attempt = new Attempt(input, await ask("analyze", [input]), ask);
  if (attempt.fault) return attempt.fault;
  if (await attempt.usesAuto())
    return "The step `auto` leaves the work to the optimizer, so it does not count.";
  return lesson.check(attempt, second);
}

export function lessonWorkspace({ id, source, second, view }: Lesson): Workspace {
  return {
    files: [{ name: "lesson.c", text: source }],
    options: {},
    view: { ...DEFAULT_VIEW, open: view, lesson: id, second: second ?? null },
  };
}

export function solvedWorkspace(lesson: Lesson): Workspace {
  const { replace: [old, replacement] = ["", ""], options = {}, second } = lesson.solution;
  return {
    ...lessonWorkspace({ ...lesson, source: lesson.source.replace(old, replacement), second }),
    options,
  };
}
