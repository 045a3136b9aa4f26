/** The views, in the five groups that the tab bar shows. Links store these names for ever. */

export const VIEW_GROUPS = [
  {
    title: "SCoPs",
    views: [
      { id: "scops", title: "Model" },
      { id: "dependences", title: "Dependences" },
      { id: "regions", title: "Regions" },
      { id: "passes", title: "Passes" },
      { id: "calculator", title: "Calculator" },
    ],
  },
  { title: "Iteration space", views: [{ id: "space", title: "Iteration space" }] },
  {
    title: "Schedule",
    views: [
      { id: "schedule", title: "Tree" },
      { id: "c", title: "Optimized C" },
      { id: "rewritten", title: "Your file" },
      { id: "transform", title: "Transform" },
      { id: "jscop", title: "JSCoP" },
      { id: "compare", title: "Compare" },
    ],
  },
  { title: "Assembly", views: [{ id: "assembly", title: "Assembly" }] },
  {
    title: "Run",
    views: [
      { id: "run", title: "Timing" },
      { id: "cost", title: "Cost" },
      { id: "tune", title: "Tune" },
      { id: "sweep", title: "Tile sizes" },
      { id: "cache", title: "Cache" },
      { id: "gpu", title: "GPU" },
      { id: "output", title: "Output" },
    ],
  },
] as const;

export type ViewId = (typeof VIEW_GROUPS)[number]["views"][number]["id"];

export const VIEW_IDS: readonly ViewId[] = VIEW_GROUPS.flatMap(({ views }) =>
  views.map(({ id }) => id),
);

export function isViewId(name: string): name is ViewId {
  return VIEW_IDS.some((id) => id === name);
}

/** A view's title away from its group: the first of a group goes by the group's name. */
export function titleOf(view: ViewId): string {
  const titles = VIEW_GROUPS.flatMap((group) =>
    group.views.map(({ title }, index) => (index === 0 ? group.title : title)),
  );
  return titles[VIEW_IDS.indexOf(view)] ?? view;
}
