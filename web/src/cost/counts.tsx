/** The tables of one SCoP's counts, working sets and traffic. */

import type { ComponentChildren } from "preact";
import type { CostMachine, Figure, Range, ScheduleCost } from "../generated/reports.ts";
import { Capped } from "../ui/capped.tsx";
import { Linked } from "../ui/linked.tsx";

const MOST_ROWS = 40;

/** `n^2*m` as it is printed in a book. */
function Formula({ figure: { formula, condition, certainty } }: { figure: Figure }) {
  if (formula === null) return null;
  const parts = formula
    .replaceAll("*", "·")
    .replaceAll("-", "−")
    .split(/\^(\d+)/);
  return (
    <>
      <code>
        {certainty === "estimate" && "≈ "}
        {parts.map((part, index) => (index % 2 === 0 ? part : <sup key={index}>{part}</sup>))}
      </code>
      {condition !== null && <span class="muted"> if {condition}</span>}
    </>
  );
}

interface RowProps {
  name: ComponentChildren;
  figure: Figure;
  ranges?: Range[];
  remark?: string;
}

function Row({ name, figure, ranges = [], remark }: RowProps) {
  return (
    <Linked as="tr" ranges={ranges}>
      <th scope="row">{name}</th>
      <td class={figure.value === null ? "muted" : undefined}>{figure.text}</td>
      <td>
        <Formula figure={figure} />
        {remark && <span class="muted">{figure.formula === null ? remark : `; ${remark}`}</span>}
      </td>
    </Linked>
  );
}

function Group({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <table class="figures cost-counts">
      <caption>{title}</caption>
      <tbody>{children}</tbody>
    </table>
  );
}

export function Counts({ cost, machine }: { cost: ScheduleCost; machine: CostMachine }) {
  const rangesOf = (names: string[]) =>
    cost.statements.filter(({ name }) => names.includes(name)).map(({ range }) => range);
  return (
    <>
      <Group title="Instances">
        <Capped items={cost.statements} noun="statement" limit={MOST_ROWS} as="tr">
          {({ name, range, instances }) => (
            <Row key={name} name={name} figure={instances} ranges={[range]} />
          )}
        </Capped>
        <Row name="floating-point operations" figure={cost.flops} />
      </Group>
      <Group title="Footprints">
        <Capped items={cost.arrays} noun="array" limit={MOST_ROWS} as="tr">
          {({ name, footprint }) => (
            <Row key={name} name={<code>{name}</code>} figure={footprint} />
          )}
        </Capped>
      </Group>
      <Group title="Working sets: what one run of a loop touches">
        <Capped items={cost.loops} noun="loop" limit={MOST_ROWS} as="tr">
          {({ name, depth, is_tile, statements, working_set, at, fits }, index) => (
            <Row
              key={index}
              name={
                <>
                  {"\u2002".repeat(depth)}
                  <code>{name}</code> {is_tile && <span class="badge accent">tile</span>}
                </>
              }
              figure={{ ...working_set, condition: null }}
              ranges={rangesOf(statements)}
              remark={[fits && `fits ${fits}`, at && `at ${at}`].filter(Boolean).join(", ")}
            />
          )}
        </Capped>
      </Group>
      <Group title="Traffic">
        {cost.traffic.map((figure, level) => (
          <Row
            key={level}
            name={`into ${machine.levels[level]?.name}`}
            figure={figure}
            remark={figure.value === null ? "" : `${cost.misses[level]?.text} misses`}
          />
        ))}
      </Group>
    </>
  );
}
