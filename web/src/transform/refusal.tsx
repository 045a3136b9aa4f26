import { ChartScatter, TriangleAlert, Undo2, WandSparkles } from "lucide-preact";
import type { Instance, StepResult } from "../generated/reports.ts";
import { DEPENDENCE_KINDS } from "../picture/palette.ts";
import { useSession } from "../state/session.ts";
import { Button } from "../ui/controls.tsx";
import { capitalize } from "../ui/format.ts";
import { Linked, Place, useSourceText } from "../ui/linked.tsx";
import { Prose } from "../ui/prose.tsx";
import { ComparisonList } from "../views/output.tsx";
import { insertAfter, removeLine } from "./script.ts";

const TITLES = {
  applied: "",
  illegal: "is illegal",
  forced: "is illegal, and forced",
  invalid: "can't be applied",
};

interface Props {
  step: StepResult;
  script: string;
  onScript(script: string): void;
}

/** Why a step was refused, and the ways on from there. */
export function Refusal({ step, script, onScript }: Props) {
  const session = useSession();
  const { text, status, message, witness, remedies, range } = step;
  const accesses = witness ? [witness.source.range, witness.target.range] : [];
  return (
    <section class={`refusal ${status}`} aria-label="Refused step">
      <Linked class="unlit" ranges={accesses}>
        <h2>
          <code>{text}</code> {TITLES[status]}
        </h2>
        <p>
          <Prose text={capitalize(witness?.message ?? message)} />
        </p>
        {witness && (
          <p class="row">
            <span class={`badge ${witness.kind}`}>{DEPENDENCE_KINDS[witness.kind].title}</span>
            <InstanceName {...witness.source} /> must run before{" "}
            <InstanceName {...witness.target} />
          </p>
        )}
      </Linked>
      {!session.readOnly.value && (
        <div class="row">
          {remedies.map((remedy) => (
            <Button
              key={remedy}
              icon={WandSparkles}
              tone="primary"
              label={`First ${remedy.trim().replaceAll("\n", ", ")}`}
              onClick={() => onScript(insertAfter(script, range.line - 1, remedy))}
            />
          ))}
          <Button
            icon={Undo2}
            label="Remove it"
            onClick={() => onScript(removeLine(script, range.line))}
          />
          {witness && (
            <Button
              icon={ChartScatter}
              label="Show it"
              onClick={() => session.setView({ open: "space" })}
            />
          )}
          {status !== "invalid" && (
            <Button
              icon={TriangleAlert}
              label={status === "forced" ? "Stop forcing" : "Force it"}
              onClick={() => session.setOptions({ allow_illegal: status !== "forced" })}
            />
          )}
        </div>
      )}
      {status === "forced" && <ComparisonList />}
    </section>
  );
}

function InstanceName({ statement, iterators, range }: Instance) {
  const access = useSourceText()(range);
  return (
    <Place range={range}>
      <code title={access}>
        {statement}[{iterators.map(({ name, value }) => `${name}=${value}`).join(", ")}]
      </code>
    </Place>
  );
}
