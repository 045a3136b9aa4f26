/**
 * The gallery. Links store its names for ever. `examples/` holds each source and the options, which
 * the command line also embeds, to open those links.
 */

import type { ViewId } from "../state/views.ts";

export interface Example {
  name: string;
  title: string;
  /** Two sentences on what to look at. */
  note: string;
  view: ViewId;
}

export const TOPICS = [
  {
    title: "First steps",
    examples: [
      {
        name: "matmul",
        title: "Matrix product",
        view: "space",
        note: "The textbook three loops come out tiled and vectorized, with bit-identical results. Turn the cube, then open Run to measure the speed-up.",
      },
      {
        name: "snippet",
        title: "A bare snippet",
        view: "space",
        note: "No function and no declarations: sizes and arrays are inferred, and listed below the editor. Every arrow crosses `i`, so only `j` is parallel.",
      },
      {
        name: "triangle",
        title: "Triangular solver",
        view: "space",
        note: "Three statements with three domains, one of them a triangle. Point at a dot to see the cells of `L` and `x` that it touches.",
      },
      {
        name: "program",
        title: "A whole program",
        view: "output",
        note: "With a `main`, the interpreter runs the program and shows what it prints. Change `N` to see more of Pascal's triangle.",
      },
    ],
  },
  {
    title: "Finding SCoPs",
    examples: [
      {
        name: "rejections",
        title: "What is not a SCoP",
        view: "regions",
        note: "The call of `printf` keeps the outer loop out. The inner loop is still a SCoP, with `i` as a parameter.",
      },
      {
        name: "inlining",
        title: "Inlining",
        view: "scops",
        note: "The helper is wholly a SCoP, so it is inlined although it reads its bounds through pointers. Both loops form one nest of depth 2.",
      },
      {
        name: "pointers",
        title: "Walking pointers",
        view: "scops",
        note: "A `while` loop, an induction variable that runs down and two moving pointers. In the model they are one counted loop with affine subscripts.",
      },
      {
        name: "early-exit",
        title: "Break and continue",
        view: "space",
        note: "Affine conditions on `break` and `continue` become part of the domain. What is left is every other point of a triangle.",
      },
      {
        name: "opaque",
        title: "Data-dependent branch",
        view: "scops",
        note: "The condition reads the array, so the whole `if` is one statement that may write. Both loops are parallel all the same.",
      },
      {
        name: "histogram",
        title: "Indirect subscript",
        view: "scops",
        note: "Nobody knows which bin a pixel falls in, so the access stands for the whole array. The loop is in a SCoP, but it is not parallel.",
      },
      {
        name: "error-path",
        title: "Error path",
        view: "scops",
        note: "A branch that only aborts is assumed not taken. The run-time check compares `n` with `capacity`, and the original loop remains for the other case.",
      },
    ],
  },
  {
    title: "The model",
    examples: [
      {
        name: "overlap",
        title: "Pointers that may overlap",
        view: "c",
        note: "Without `restrict`, `x` and `y` could share memory. The vector loop runs behind a check that they don't, with the original as the fallback.",
      },
      {
        name: "flat-arrays",
        title: "Recovered shapes",
        view: "scops",
        note: "`i * m + j` is not affine, but it is how a two-dimensional array is laid out. The accesses get their two subscripts back.",
      },
      {
        name: "descriptor",
        title: "Bounds behind a pointer",
        view: "scops",
        note: "The sizes and the base address are fields of a struct. They don't change in the loops, so each is loaded once, and the sizes become parameters.",
      },
      {
        name: "unsigned",
        title: "Unsigned counter",
        view: "scops",
        note: "With `last` at its greatest value, `i` would wrap around and the loop never end. The model assumes otherwise, and checks that at run time.",
      },
      {
        name: "reduction",
        title: "Reduction",
        view: "dependences",
        note: "The only dependence is the order of the additions, which rounding makes visible. Allow reordered sums, as offered below the editor, and the loop is vectorized.",
      },
      {
        name: "granularity",
        title: "Statements",
        view: "scops",
        note: "Assignments that share a scalar form one statement, and the copy to `Q` stays apart. Try the other granularities under Options.",
      },
    ],
  },
  {
    title: "Passes",
    examples: [
      {
        name: "simplify",
        title: "Simplify",
        view: "passes",
        note: "The first write is overwritten before anything reads it. The pass removes it from the model.",
      },
      {
        name: "forwarding",
        title: "ForwardOpTree",
        view: "passes",
        note: "The scalar `twice` ties the inner loop to the statement before it. Recomputing it where it is used frees the loops to be interchanged.",
      },
      {
        name: "delicm",
        title: "DeLICM",
        view: "passes",
        note: "One accumulator for all elements would forbid tiling. The pass keeps `sum` in `C[i][j]`, which is unused until then.",
      },
      {
        name: "dead-code",
        title: "Dead instances",
        view: "passes",
        note: "The second loop overwrites all but two of the first loop's results. The other instances leave the first statement's domain.",
      },
      {
        name: "expansion",
        title: "A shared temporary",
        view: "passes",
        note: "Every `i` reuses `row`, but no value flows from one to the next. With a copy for each iteration, `i` is parallel.",
      },
      {
        name: "by-reference",
        title: "Scalar by reference",
        view: "scops",
        note: "The sum lives behind a pointer, but is treated as a local. So the loop is recognized as a reduction.",
      },
      {
        name: "unprofitable",
        title: "Nothing to gain",
        view: "schedule",
        note: "Each iteration needs the one before, and there is no other loop to move. The optimizer says so and leaves the loop alone.",
      },
    ],
  },
  {
    title: "Scheduling",
    examples: [
      {
        name: "interchange",
        title: "Interchange",
        view: "schedule",
        note: "As written, the inner loop strides through memory a row at a time. The optimizer puts `j` innermost and vectorizes it.",
      },
      {
        name: "fusion",
        title: "Fusion",
        view: "schedule",
        note: "The second loop reads what the first has just written. Fused, they pass over the data once.",
      },
      {
        name: "distribution",
        title: "Distribution",
        view: "schedule",
        note: "The recurrence on `A` makes the loop sequential. In a loop of its own, the other statement is vectorized.",
      },
      {
        name: "seidel",
        title: "Skewing a stencil",
        view: "space",
        note: "Some arrows point backwards along `i`, so rectangles are not legal tiles. Press Morph to watch the script's skew straighten them.",
      },
      {
        name: "jacobi",
        title: "Time tiling",
        view: "schedule",
        note: "Two sweeps in a time loop are shifted, skewed and tiled together. A tile then does several time steps while its data is in the cache.",
      },
      {
        name: "contraction",
        title: "Tensor contraction",
        view: "space",
        note: "Four loops are tiled and vectorized, by the same rules as the matrix product. The picture shows three of them and a slice of the fourth.",
      },
      {
        name: "threads",
        title: "Threads",
        view: "assembly",
        note: "The parallel outer loop becomes a function that the OpenMP runtime calls. The inner loop is vector code.",
      },
    ],
  },
  {
    title: "By hand",
    examples: [
      {
        name: "witness",
        title: "An illegal interchange",
        view: "transform",
        note: "The step is refused with the two iterations that it would swap. Take the offered repair, or force it and see the results differ.",
      },
      {
        name: "wavefront",
        title: "Wavefront",
        view: "space",
        note: "Neither loop is parallel as written. After the script's skew and interchange, the inner loop runs along a diagonal and is.",
      },
      {
        name: "pragmas",
        title: "OpenMP tile pragma",
        view: "schedule",
        note: "The pragma is checked against the dependences, and then applied. The schedule has your tile sizes instead of the optimizer's.",
      },
      {
        name: "race",
        title: "A race",
        view: "dependences",
        note: "The pragma claims that the loop is parallel, but it carries a dependence. That is reported as a race, and the loop runs sequentially.",
      },
      {
        name: "rewritten",
        title: "A rewrite to compare",
        view: "compare",
        note: "The second version is unrolled by hand, and agrees only where `n` is a multiple of 4. Add a loop for the remainder, and it is proved equivalent for all sizes.",
      },
      {
        name: "jscop",
        title: "JSCoP",
        view: "jscop",
        note: "This is the model in Polly's exchange format. Swap the two iterators on the right of the schedule, and the edit is imported and checked.",
      },
    ],
  },
] as const satisfies { title: string; examples: Example[] }[];

export type ExampleName = (typeof TOPICS)[number]["examples"][number]["name"];
