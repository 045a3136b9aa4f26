import { ChartScatter, TriangleAlert, Undo2, WandSparkles } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Instance, StepResult } from "../generated/reports.ts";
import { DEPENDENCE_KINDS } from "../picture/palette.ts";
import { useSession } from "../state/session.ts";
import { Button } from "../ui/controls.tsx";
import { capitalize } from "../ui/format.ts";
import { Linked, Place, useSourceText } from "../ui/linked.tsx";
import { Prose } from "../ui/prose.tsx";
import type { Edit, ParsedScript } from "./script.ts";

const TITLES = {
  applied: "",
  illegal: "is illegal",
  forced: "is illegal, and forced",
  invalid: "can't be applied",
};

interface Props {
  step: StepResult;
  edit: Edit;
  onShow(): void;
  children?: ComponentChildren;
}

/** Why a step was refused, and the ways on from there. */
export function Refusal({ step, edit, onShow, children }: Props) {
  const session = useSession();
  const { text, status, message, witness, remedies, can_be_forced } = step;
  const accesses = witness ? [witness.source.range, witness.target.range] : [];
  const editing = (change: (script: ParsedScript) => string) => ({
    disabled: !edit,
    onClick: () => edit?.(change),
  });
  const isEditable = !session.readOnly.value;
  const isForced = status === "forced";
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
      {isEditable && (
        <div class="row">
          {remedies.map((remedy) => (
            <Button
              key={remedy}
              icon={WandSparkles}
              tone="primary"
              label={`First ${remedy.trim().replaceAll("\n", ", ")}`}
              {...editing((script) => script.repair(step, remedy))}
            />
          ))}
          <Button icon={Undo2} label="Remove it" {...editing((script) => script.remove(step))} />
          {can_be_forced && (
            <>
              <Button icon={ChartScatter} label="Show it" onClick={onShow} />
              <Button
                icon={TriangleAlert}
                label={isForced ? "Stop forcing" : "Force it"}
                {...editing((script) => (isForced ? script.stopForcing(step) : script.force(step)))}
              />
            </>
          )}
        </div>
      )}
      {children}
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
