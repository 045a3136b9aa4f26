import { autocompletion, completeFromList } from "@codemirror/autocomplete";
import { ArrowLeft, ChartScatter } from "lucide-preact";
import { useRef } from "preact/hooks";
import { useAnalysis } from "../compiler/analysis.ts";
import { freshValue, useReport } from "../compiler/use-report.ts";
import { CodeEditor } from "../editor/code-editor.tsx";
import { islLanguage } from "../editor/languages.ts";
import type { Calculation } from "../generated/reports.ts";
import { Picture } from "../picture/picture.tsx";
import { CALCULATOR_FILE, useSession } from "../state/session.ts";
import { Answer, Scroller } from "../ui/answer.tsx";
import { Code } from "../ui/code.tsx";
import { Button, IconButton } from "../ui/controls.tsx";
import { Diagnostics } from "../ui/diagnostics.tsx";
import { ExportButtons } from "../ui/export.tsx";
import { Formula, NotationChoice } from "../ui/formula.tsx";
import { Linked } from "../ui/linked.tsx";
import { ScopChoice, useChosenScop } from "./scop-parts.tsx";

const FIRST_TEXT = `T := [n] -> { [i, j] : 0 <= j <= i < n };
Skew := { [i, j] -> [i, i + j] };
Skew(T);
lexmax T;
codegen Skew(T);
`;

const OPERATORS = [
  "dom",
  "ran",
  "deltas",
  "lexmin",
  "lexmax",
  "coalesce",
  "sample",
  "codegen",
  "card",
  "sum",
  "ub",
  "lb",
];

/** Integer sets and maps in the notation of `iscc`, with those of the current SCoP at hand. */
export function CalculatorView() {
  const session = useSession();
  const { calculator, plotted } = session.view.value;
  const text = calculator ?? FIRST_TEXT;
  const scops = useAnalysis("view").value?.scops ?? [];
  const report = useReport("calc", [text, session.input.value, useChosenScop(scops)]);
  const predefined = report.value?.predefined ?? [];
  const names = useRef(predefined);
  names.current = predefined.flatMap((name) =>
    name === "NewSchedule" ? name : [name, `Source${name}`],
  );
  const completion = autocompletion({
    icons: false,
    override: [(context) => completeFromList([...names.current, ...OPERATORS])(context)],
  });

  const drawn = plotted === null ? undefined : report.value?.answers[plotted];
  if (drawn?.plottable) return <Plot text={drawn.text} />;
  const append = (name: string) => session.setView({ calculator: `${text.trimEnd()}\n${name};\n` });
  return (
    <div class="column">
      <div class="toolbar">
        <NotationChoice />
        <ScopChoice scops={scops} />
        <ExportButtons
          name="answers.txt"
          text={report.value?.answers.map(({ text }) => `${text}\n`).join("") ?? ""}
        />
      </div>
      <div class="short-editor">
        <CodeEditor
          label="Calculator input"
          file={CALCULATOR_FILE}
          text={text}
          language={islLanguage}
          hint="{ [i] : 0 <= i < 10 };"
          diagnostics={freshValue(report)?.diagnostics}
          extensions={completion}
          onChange={(calculator) => session.setView({ calculator, plotted: null })}
        />
      </div>
      {predefined.length > 0 && (
        <div class="toolbar">
          <span class="muted">From the SCoP, after its passes</span>
          {predefined.map((name) => (
            <button
              key={name}
              type="button"
              class="chip"
              disabled={session.readOnly.value}
              onClick={() => append(name)}
            >
              {name}
            </button>
          ))}
          <span class="muted">
            As written: <code>SourceDomain</code>, and so on
          </span>
        </div>
      )}
      <Answer report={report}>{(calculation) => <Answers {...calculation} input={text} />}</Answer>
    </div>
  );
}

function Answers({ answers, diagnostics, input }: Calculation & { input: string }) {
  const session = useSession();
  return (
    <Scroller label="Answers">
      <Diagnostics diagnostics={diagnostics} />
      <ul class="answers">
        {answers.map(({ range, text, plottable }, index) => (
          <Linked as="li" key={index} ranges={[range]}>
            <div>
              <code class="question muted">{input.slice(range.from, range.to)}</code>
              {plottable ? <Formula text={text} /> : <Code text={text.trimEnd()} />}
            </div>
            {plottable && (
              <IconButton
                icon={ChartScatter}
                label={`Draw the answer to line ${range.line}`}
                onClick={() => session.setView({ plotted: index })}
              />
            )}
          </Linked>
        ))}
      </ul>
    </Scroller>
  );
}

function Plot({ text }: { text: string }) {
  const session = useSession();
  const report = useReport("plot", [text, { parameters: session.view.value.pictureSizes }]);
  return (
    <div class="column">
      <div class="toolbar">
        <Button icon={ArrowLeft} label="Back" onClick={() => session.setView({ plotted: null })} />
        <Formula text={text} />
      </div>
      <Answer report={report}>{(space) => <Picture space={space} kind="set" />}</Answer>
    </div>
  );
}
