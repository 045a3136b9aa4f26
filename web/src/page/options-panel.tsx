import { RotateCcw } from "lucide-preact";
import { useAnalysis } from "../compiler/analysis.ts";
import type { Options } from "../generated/reports.ts";
import type { Notices } from "../state/notices.ts";
import {
  CPUS,
  choicesOf,
  DEFAULT_OPTIONS,
  DEPENDENCE_ANALYSES,
  FEATURES,
  FLOATING_POINT,
  GRANULARITIES,
  panelOptions,
} from "../state/options.ts";
import { OPTIONS_FILE, useSession } from "../state/session.ts";
import { Button, Checkbox, Select } from "../ui/controls.tsx";
import { Prose } from "../ui/prose.tsx";
import { OptionField, useTyped } from "./option-fields.tsx";

export function OptionsPanel({ notices }: { notices: Notices }) {
  const session = useSession();
  const options = session.options.value;
  const bound = <Name extends keyof Options>(name: Name) => ({
    value: options[name],
    onChange: (value: Options[Name]) => session.setOptions({ [name]: value }),
  });
  const flag = (name: "optimize" | "force" | "threads") => ({
    checked: options[name],
    onChange: bound(name).onChange,
  });
  const typed = useTyped(notices);
  const faults = useAnalysis("view").value?.diagnostics.filter(
    ({ range }) => range.file === OPTIONS_FILE,
  );

  function reset() {
    typed.value = new Map();
    session.setOptions(panelOptions(DEFAULT_OPTIONS));
  }

  return (
    <>
      <div class="form">
        <Select label="CPU" choices={choicesOf(CPUS)} {...bound("cpu")} />
        <Select label="Floating point" choices={choicesOf(FLOATING_POINT)} {...bound("fp")} />
        <OptionField name="defines" typed={typed} />
        <OptionField name="tile_size" typed={typed} />
      </div>
      <div class="choices">
        <Checkbox {...flag("optimize")}>Optimize loops</Checkbox>
        <Checkbox {...flag("force")}>Even where it does not pay</Checkbox>
        <Checkbox {...flag("threads")}>OpenMP threads</Checkbox>
      </div>
      <h3>The model</h3>
      <div class="form">
        <Select label="Statements" choices={choicesOf(GRANULARITIES)} {...bound("granularity")} />
        <Select
          label="Dependences"
          choices={choicesOf(DEPENDENCE_ANALYSES)}
          {...bound("dependences")}
        />
        <OptionField name="only_functions" typed={typed} />
        <OptionField name="skip_functions" typed={typed} />
        <OptionField name="only_line" typed={typed} />
      </div>
      <h3>Passes and features</h3>
      <div class="choices">
        {choicesOf(FEATURES).map(([feature, title]) => {
          const others = options.disable.filter((other) => other !== feature);
          return (
            <Checkbox
              key={feature}
              checked={!options.disable.includes(feature)}
              onChange={(on) => session.setOptions({ disable: on ? others : [...others, feature] })}
            >
              {title}
            </Checkbox>
          );
        })}
      </div>
      <Button icon={RotateCcw} label="Back to the defaults" onClick={reset} />
      {faults?.map(({ message }, index) => (
        <p key={index} class="notice problem option-fault" role="alert">
          <span>
            <Prose text={message} />
          </span>
        </p>
      ))}
    </>
  );
}
