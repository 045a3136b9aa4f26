import { useState } from "preact/hooks";
import { scriptLanguage } from "../editor/languages.ts";
import type { Diagnostic, ScheduleOrigin, Transformation, Witness } from "../generated/reports.ts";
import { SCRIPT_FILE, useSession } from "../state/session.ts";
import { Empty, Scroller } from "../ui/answer.tsx";
import { Code } from "../ui/code.tsx";
import { Slider } from "../ui/controls.tsx";
import { Diagnostics, errorsOf } from "../ui/diagnostics.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { capitalize } from "../ui/format.ts";
import { Prose } from "../ui/prose.tsx";
import { ComparisonList } from "../views/comparison.tsx";
import { ScheduleTree } from "../views/schedule-tree.tsx";
import { LoopButton, Offers } from "./offers.tsx";
import { Refusal } from "./refusal.tsx";
import { type Edit, type ParsedScript, withScript } from "./script.ts";

const STARTS: Partial<Record<ScheduleOrigin, string>> = {
  pragmas: "after the pragmas",
  jscop: "as imported",
};

interface Props {
  report: Transformation;
  /** Missing while the report is about an earlier text. */
  script: ParsedScript | undefined;
  edit: Edit;
  /** Opens the picture of the report's SCoP, at the sizes of a witness. */
  onShow(witness: Witness | null): void;
}

/** What became of the steps for one SCoP, and its loops after each. */
export function Steps({ report, script, edit, onShow }: Props) {
  const { scop, obstacle, initial, initial_origin, steps, diagnostics } = report;
  const session = useSession();
  const done = steps.filter(({ after }) => after);
  const shown = Math.min(session.view.value.step ?? done.length, done.length);
  const last = done[shown - 1];
  const nest = last ? last.after : initial;
  const isLegal = done.slice(0, shown).every(({ status }) => status === "applied");
  const refused = steps.filter(({ status }) => status !== "applied");
  const isExplained = ({ range: { file, from } }: Diagnostic) =>
    file === SCRIPT_FILE && refused.some(({ range }) => range.from <= from && from <= range.to);
  const compiles = errorsOf(diagnostics).length === 0;
  // Nothing can go before `passes`.
  const takesSteps =
    !session.readOnly.value && session.options.value.optimize && steps[shown]?.text !== "passes";
  const [pressed, setPressed] = useState<string | null>(null);

  function add(step: string) {
    setPressed(null);
    edit?.((parsed) => parsed.insertAfter(last, step));
  }

  return (
    <Scroller label="Steps and their result">
      {refused.toReversed().map((step, position) => (
        <Refusal key={step.range.from} step={step} edit={edit} onShow={() => onShow(step.witness)}>
          {position === 0 && compiles && <ComparisonList isForced />}
        </Refusal>
      ))}
      <Diagnostics diagnostics={diagnostics.filter((each) => !isExplained(each))} />
      {obstacle && (
        <Empty title="These loops cannot be transformed">
          <p>
            <Prose text={capitalize(obstacle)} />
          </p>
        </Empty>
      )}
      {done.length > 0 && (
        <div class="row steps">
          <Slider
            label="After step"
            min={0}
            max={done.length}
            value={shown}
            shown={`${shown} of ${done.length}`}
            onChange={(step) => session.setView({ step: step < done.length ? step : null })}
          />
          {last ? (
            <Code text={last.text} language={scriptLanguage} />
          ) : (
            <span class="muted">{STARTS[initial_origin ?? "original"] ?? "as written"}</span>
          )}
          {last && isLegal && <span class="badge parallel">legal</span>}
          {last?.status === "forced" && <span class="badge error">forced</span>}
        </div>
      )}
      {nest && (
        <div class="side-by-side">
          <div>
            <h3>Schedule</h3>
            <ScheduleTree
              scop={nest}
              node={nest.tree}
              loopControl={({ name }) =>
                takesSteps ? <LoopButton loop={name} onPress={setPressed} /> : null
              }
            />
          </div>
          <section aria-label="Loops after the step">
            <h3>Loops</h3>
            <div class="loop-code">
              <Code text={nest.code} />
            </div>
          </section>
        </div>
      )}
      {pressed !== null && (
        <Dialog title={`Steps for loop ${pressed}`} onClose={() => setPressed(null)}>
          {script && scop !== null && (
            <Offers
              loop={pressed}
              input={withScript(session.input.value, script.cutAfter(last))}
              scop={scop}
              onStep={add}
            />
          )}
        </Dialog>
      )}
    </Scroller>
  );
}
