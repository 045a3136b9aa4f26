import type { ComponentChildren } from "preact";
import type { BandLoop, ScheduleNode } from "../generated/reports.ts";
import { Code } from "../ui/code.tsx";
import { Linked } from "../ui/linked.tsx";
import { StatementName, type Statements, statementRanges } from "./scop-parts.tsx";

interface Props {
  scop: Statements;
  node: ScheduleNode;
  /** Puts something to press in the place of a loop's name. */
  loopControl?(loop: BandLoop): ComponentChildren;
}

export function ScheduleTree(props: Props) {
  return (
    <ul class="tree">
      <Node {...props} />
    </ul>
  );
}

function Node(props: Props) {
  const { kind, label, children } = props.node;
  if (kind === "leaf") return <Leaf {...props} />;
  return (
    <li>
      {kind === "band" ? <Band {...props} /> : <div class="node-kind">{label || kind}</div>}
      <ul>
        {children.map((child, index) => (
          <Node key={index} {...props} node={child} />
        ))}
      </ul>
    </li>
  );
}

function Band({ scop, node, loopControl }: Props) {
  const qualities = [node.label, node.permutable && node.loops.length > 1 && "permutable"];
  return (
    <Linked class="band" ranges={statementRanges(scop, node.statements)}>
      <div class="node-kind">{["band", ...qualities.filter(Boolean)].join(" · ")}</div>
      {node.loops.map((loop, index) => (
        <div key={index} class="band-loop">
          {loopControl?.(loop) ?? <code class="loop-name">{loop.name}</code>}
          <LoopValue loop={loop} />
          {loop.parallel && <span class="badge parallel">parallel</span>}
          {loop.marks.map((mark) => (
            <span key={mark} class="badge accent">
              {mark}
            </span>
          ))}
        </div>
      ))}
    </Linked>
  );
}

/** What a loop counts, said once where all statements agree and left out where the name says it. */
function LoopValue({ loop: { name, expressions } }: { loop: BandLoop }) {
  const values = expressions.map((expression) => expression.split("->").at(-1)?.trim() ?? "");
  const common = new Set(values).size === 1 ? values[0] : undefined;
  if (common === name) return null;
  const each = expressions.map(
    (expression, index) => `${expression.split("[")[0]}: ${values[index]}`,
  );
  return (
    <span title={expressions.join("\n")}>
      <Code text={`= ${common ?? each.join(";  ")}`} />
    </span>
  );
}

function Leaf({ scop, node }: Props) {
  const leaf = (name: string) => {
    const { text = "", remark } = scop.statements.find((each) => each.name === name) ?? {};
    return (
      <li key={name}>
        <Linked class="leaf" ranges={statementRanges(scop, [name])}>
          <StatementName scop={scop} name={name} />
          <span>
            <Code text={text} /> {remark && <span class="node-kind">({remark})</span>}
          </span>
        </Linked>
      </li>
    );
  };
  return <>{node.statements.map(leaf)}</>;
}
