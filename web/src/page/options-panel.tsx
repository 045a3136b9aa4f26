import { RotateCcw } from "lucide-preact";
import type { Options } from "../generated/reports.ts";
import {
  CPUS,
  choicesOf,
  DEFAULT_OPTIONS,
  DEPENDENCE_ANALYSES,
  FEATURES,
  FLOATING_POINT,
  GRANULARITIES,
} from "../state/options.ts";
import { useSession } from "../state/session.ts";
import { Button, Checkbox, Select } from "../ui/controls.tsx";

export function OptionsPanel() {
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
  const text = (name: "only_functions" | "skip_functions") => ({
    value: options[name] ?? "",
    onChange: (typed: string) => session.setOptions({ [name]: typed || null }),
  });
  const count = (name: "tile_size" | "only_line") => ({
    value: String(options[name] ?? ""),
    onChange: (typed: string) =>
      session.setOptions({ [name]: /^[1-9]\d{0,6}$/.test(typed) ? Number(typed) : null }),
  });
  return (
    <>
      <div class="form">
        <Select label="CPU" choices={choicesOf(CPUS)} {...bound("cpu")} />
        <Select label="Floating point" choices={choicesOf(FLOATING_POINT)} {...bound("fp")} />
        <TextField
          label="Macros"
          hint="N=100 DEBUG"
          value={options.defines.join(" ")}
          onChange={(typed) => session.setOptions({ defines: typed.split(/\s+/).filter(Boolean) })}
        />
        <TextField label="Tile size" hint="from the cache model" {...count("tile_size")} />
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
        <TextField label="Only functions" hint="a regular expression" {...text("only_functions")} />
        <TextField label="Skip functions" hint="a regular expression" {...text("skip_functions")} />
        <TextField label="Only the SCoP at line" hint="all" {...count("only_line")} />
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
      <Button
        icon={RotateCcw}
        label="Back to the defaults"
        onClick={() =>
          session.setOptions({ ...DEFAULT_OPTIONS, script: options.script, jscop: options.jscop })
        }
      />
    </>
  );
}

interface TextFieldProps {
  label: string;
  hint: string;
  value: string;
  onChange(value: string): void;
}

/** Takes effect on Enter or on leaving it, since half a macro or pattern is only an error. */
function TextField({ label, hint, value, onChange }: TextFieldProps) {
  return (
    <label class="field">
      <span>{label}</span>
      <input
        key={value}
        type="text"
        spellcheck={false}
        placeholder={hint}
        defaultValue={value}
        onBlur={(event) => onChange(event.currentTarget.value.trim())}
        onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
      />
    </label>
  );
}
