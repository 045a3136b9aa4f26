/** The cycles of the assembly's innermost loops. */

import type { LoopCycles } from "../generated/reports.ts";
import { Capped } from "../ui/capped.tsx";
import { Linked } from "../ui/linked.tsx";
import { Prose } from "../ui/prose.tsx";

const MOST_LOOPS = 12;

/** Each is open if it is the first. */
export function InnerLoops({ loops }: { loops: LoopCycles[] }) {
  if (loops.length === 0) return <p class="muted">The assembly has no loop here.</p>;
  return (
    <Capped items={loops} noun="loop" limit={MOST_LOOPS}>
      {(loop, index) => <InnerLoop key={loop.label} {...loop} isOpen={index === 0} />}
    </Capped>
  );
}

function InnerLoop(props: LoopCycles & { isOpen: boolean }) {
  const { label, heading, cycles, bound_by, bounds, assumptions, instructions, isOpen } = props;
  return (
    <details class="card" open={isOpen}>
      <summary class="card-title">
        <code>{label}</code> {heading}
        <span class="trailing">
          <b>≈ {cycles}</b> {cycles === 1 ? "cycle" : "cycles"}
        </span>
      </summary>
      <div class="cost-loop">
        <p>
          An iteration is bound by {bound_by}
          {instructions.some(({ on_chain }) => on_chain) && ", which is marked"}.{" "}
          <Prose text={assumptions.join(" ")} />
        </p>
        <ul class="cost-bounds">
          {bounds.map(({ name, cycles: own }) => (
            <li key={name}>
              <span>{name}</span>
              <svg height="8" aria-hidden="true">
                <rect width={`${(100 * own) / (cycles || 1)}%`} height="8" rx="2" />
              </svg>
              <span>{own}</span>
            </li>
          ))}
        </ul>
        <div class="cost-code">
          {instructions.map(({ text, range, on_chain }, index) => (
            <Linked key={index} ranges={range ? [range] : []}>
              {on_chain ? <mark>{text}</mark> : text}
            </Linked>
          ))}
        </div>
      </div>
    </details>
  );
}
