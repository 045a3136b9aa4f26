/** The properties that the lessons teach. They look at what a program does, not at how it is spelled. */

import type { Check, Claims } from "./attempt.ts";

/** The largest side of a block that still counts as a tile. */
const LARGEST_TILE = 1024;
const within = (name: string) => `-${LARGEST_TILE} <= ${name} <= ${LARGEST_TILE}`;

/** The written elements of an array, but for a border at which blocks may be cut short. */
function interior(array: string, subscripts: string[]): string {
  const moved = (by: string) =>
    `({ ${array}[${subscripts}] -> ${array}[${subscripts.map((each) => each + by)}] }(ran Writes))`;
  return `(${moved(" + 8")} * ${moved(" - 8")})`;
}

/** The elements of a matrix that share a block with one whose row or column differs. */
function withPartner(array: string, differing: "row" | "column"): string {
  const condition = differing === "row" ? "k != i" : "l != j";
  return `(dom (Elements * { ${array}[i, j] -> ${array}[k, l] : ${condition} }))`;
}

function blocks(claims: Claims, hint: string): Check {
  return async (attempt) => ((await attempt.hasBlocks(claims)) ? null : hint);
}

export const isTriangle: Check = async (attempt) => {
  const { points, original_axes } = await attempt.space();
  const [row, column] = axesOf(original_axes);
  const pairs = points.map(({ original }) => [original[row] ?? 0, original[column] ?? 0] as const);
  const outside = pairs.find(([i, j]) => j < 0 || j > i || i > 7);
  if (outside) return `The point \`(${outside.join(", ")})\` is still there. Bound \`j\` by \`i\`.`;
  if (points.length === 36 && new Set(pairs.map(String)).size === 36) return null;
  return `There are ${points.length} points. Those on the diagonal, with \`j = i\`, belong to the 36.`;
};

export const isOneScop: Check = ({ scop }) =>
  scop && scop.max_depth >= 2
    ? null
    : "No SCoP holds both loops yet. The call may neither stay inside them nor take one with it.";

export const readsTransposed: Check = async (attempt) => {
  const { points, original_axes } = await attempt.space();
  const [row, column] = axesOf(original_axes);
  const touches = (isWrite: boolean, first: number, second: number) =>
    points.length > 1 &&
    points.every(({ original, cells }) =>
      cells.some(
        ({ write, subscripts }) =>
          write === isWrite && `${subscripts}` === `${original[first]},${original[second]}`,
      ),
    );
  const [readsAcross, writesAcross] = [touches(false, column, row), touches(true, column, row)];
  if (readsAcross && writesAcross)
    return "Both accesses are swapped, so this is still a plain copy.";
  if (writesAcross) return "That transposes too, but through the write. Change the read instead.";
  return readsAcross ? null : "Point at a dot: `(1, 2)` should light up `A[2][1]` and `B[1][2]`.";
};

export const hasDistanceOneTwo: Check = ({ scop }) => {
  const distances = (scop?.dependences ?? []).map(
    ({ distances }) => `(${distances.map(({ distance }) => distance ?? "*").join(", ")})`,
  );
  const other = distances.find((distance) => distance !== "(1, 2)");
  if (other)
    return `There is a dependence of distance \`${other}\`. Instance \`(i, j)\` should read only what \`(i - 1, j - 2)\` wrote.`;
  return distances.length > 0 ? null : "Now no instance reads what another one wrote.";
};

export const carriesInJOnly: Check = ({ analysis: { loops }, input }) => {
  const verdictOf = (name: string, position: number) => {
    const named = loops.find(({ range }) => {
      const text = input.files.find((file) => file.name === range.file)?.text ?? "";
      return /(\w+)\s*=/.exec(text.slice(range.from, range.to))?.[1] === name;
    });
    return (named ?? loops[position])?.verdict ?? "missing";
  };
  const [i, j] = [verdictOf("i", 0), verdictOf("j", 1)];
  if (i === "parallel" && j === "sequential") return null;
  const word = (verdict: string) => (verdict === "reduction" ? "a reduction" : verdict);
  return `Now \`i\` is ${word(i)} and \`j\` is ${word(j)}. Let each element depend on the one before it in its own row.`;
};

export const vectorizesReduction: Check = ({ analysis, scop, input }) => {
  if (!analysis.loops.some(({ verdict }) => verdict === "reduction"))
    return "The loop has to stay a reduction.";
  if (scop?.transformations.includes("vectorize")) return null;
  if (input.options.fp === "fast")
    return "Sums may be reordered now, but another setting keeps the loop scalar.";
  return "The additions still have to keep their order. Only “Fast” lets sums be reordered.";
};

export const walksRows = blocks(
  {
    hold: [
      "(deltas Elements) <= { A[0, j] }",
      `${interior("A", ["i", "j"])} <= ${withPartner("A", "column")}`,
    ],
    fail: [`${interior("A", ["i", "j"])} = {}`],
  },
  "The innermost loop does not walk along a row yet. It should be the one over the last subscript.",
);

export const isFused = blocks(
  {
    hold: [
      "(Elements * { B[i] -> C[j] }) <= { B[i] -> C[j] : -64 <= j - i <= 64 }",
      `${interior("C", ["j"])} <= (ran (Elements * { B[i] -> C[j] }))`,
    ],
    fail: [`${interior("C", ["j"])} = {}`],
  },
  "`B` and `C` are still written in separate passes. One iteration should write an element of each.",
);

export const isTiled = blocks(
  {
    hold: [
      `(deltas Elements) <= { B[i, j] : ${within("i")} and ${within("j")} }`,
      `${interior("B", ["i", "j"])} <= (${withPartner("B", "row")} * ${withPartner("B", "column")})`,
    ],
    fail: [`${interior("B", ["i", "j"])} = {}`],
  },
  `There are no tiles yet. A tile has 2 to ${LARGEST_TILE} values of both \`i\` and \`j\`, so both loops over tiles must lie outside both loops over points.`,
);

export const isTiledInTime = blocks(
  {
    hold: [`(deltas Elements) <= { A[i] : ${within("i")} }`],
    fail: ["(Together * (Writes . (Writes^-1)) * (NewSchedule << NewSchedule)) = {}"],
  },
  "There are no tiles in time yet. A tile takes a short piece of `A` through several time steps, so both loops over tiles must lie outside both loops over points.",
);

/** The second version does what the reference does, and still in blocks. */
export function isRepaired(reference: string): Check {
  return async (attempt, second) => {
    const { outcome, loops } = await attempt.compare(reference, second ?? "");
    if (outcome === "equivalent") return loops > 1 ? null : "That is the same, but has no blocks.";
    return outcome === "different"
      ? "The versions still differ. Which element does the first block leave out?"
      : "There is no proof yet. The Compare view says why.";
  };
}

/** The property, and then that the program still computes what the reference does. */
export function keepingResults(property: Check, reference: string, values: string): Check {
  return async (attempt, second) =>
    (await property(attempt, second)) ?? attempt.difference(reference, values);
}

/** The positions of `i` and `j`, whichever loop is the outer one. */
function axesOf(names: string[]): [number, number] {
  return names[0] === "j" || names[1] === "i" ? [1, 0] : [0, 1];
}
