import type { Arrow, DependenceKind } from "../generated/reports.ts";

/** The style sheet has this many hues, after Okabe and Ito. A prime, so that rows seldom repeat. */
const HUES = 7;

export const hueClass = (index: number) => `hue-${index % HUES}`;

/** The style sheet's steps from early to late. */
export const RAMP_STEPS = 8;

export const rampClass = (fraction: number) =>
  `ramp-${Math.min(RAMP_STEPS - 1, Math.floor(fraction * RAMP_STEPS))}`;

export const DEPENDENCE_KINDS: Record<DependenceKind, { title: string; short: string }> = {
  raw: { title: "read after write", short: "flow" },
  war: { title: "write after read", short: "anti" },
  waw: { title: "write after write", short: "output" },
  reduction: { title: "reduction", short: "reduction" },
};

export const ARROW_STYLES = {
  ...DEPENDENCE_KINDS,
  private: { title: "on a private temporary", short: "private" },
};

export const arrowStyle = (arrow: Arrow) => (arrow.private ? "private" : arrow.kind);
