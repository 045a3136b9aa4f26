import { type Signal, useSignal } from "@preact/signals";
import type { ListingLine } from "../generated/reports.ts";
import { CPUS, choicesOf, SYNTAXES } from "../state/options.ts";
import { useSession } from "../state/session.ts";
import { Segments, Select } from "../ui/controls.tsx";
import { DriverDownload } from "./driver.tsx";
import { Emitted } from "./emitted.tsx";

const BESIDE = { nothing: "Nothing", c: "Optimized C", unoptimized: "-O0" };

export function AssemblyView() {
  const session = useSession();
  const input = session.input.value;
  const { cpu, syntax } = session.options.value;
  const { beside } = session.view.value;
  const pointedAt = useSignal<ListingLine | null>(null);
  const explain = (line: ListingLine) => {
    pointedAt.value = line;
  };
  const unoptimized = { ...input, options: { ...input.options, optimize: false } };
  return (
    <div class="column">
      <div class="toolbar">
        <Segments
          label="Syntax"
          value={syntax}
          choices={choicesOf(SYNTAXES)}
          onChange={(syntax) => session.setOptions({ syntax })}
        />
        <Select
          label="CPU"
          value={cpu}
          choices={choicesOf(CPUS)}
          onChange={(cpu) => session.setOptions({ cpu })}
        />
        <Select
          label="Beside it"
          value={beside}
          choices={choicesOf(BESIDE)}
          onChange={(beside) => session.setView({ beside })}
        />
        <span class="actions">
          <DriverDownload />
        </span>
      </div>
      <div class="listings">
        {beside === "c" && <Emitted title="Optimized C" target="c" input={input} />}
        {beside === "unoptimized" && (
          <Emitted
            title="Loops as written"
            target="x86-64"
            input={unoptimized}
            variant=".O0"
            onExplain={explain}
          />
        )}
        <Emitted title="x86-64" target="x86-64" input={input} onExplain={explain} />
      </div>
      <Explanation pointedAt={pointedAt} />
    </div>
  );
}

function Explanation({ pointedAt: { value: line } }: { pointedAt: Signal<ListingLine | null> }) {
  if (!line?.explanation) {
    return (
      <p class="status muted">
        Point at an instruction to see what it does and where it comes from.
      </p>
    );
  }
  return (
    <p class="status">
      <code>{line.text.trim().split(/\s/)[0]}</code> {line.explanation}
    </p>
  );
}
