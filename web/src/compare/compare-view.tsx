import { freshValue, useReport } from "../compiler/use-report.ts";
import { CodeEditor } from "../editor/code-editor.tsx";
import { cLanguage } from "../editor/languages.ts";
import type { Equivalence, FunctionEquivalence, Input } from "../generated/reports.ts";
import { SECOND_FILE, useSession } from "../state/session.ts";
import { Answer, Empty, Scroller } from "../ui/answer.tsx";
import { Button } from "../ui/controls.tsx";
import { Diagnostics, errorsOf } from "../ui/diagnostics.tsx";
import { Linked, Place } from "../ui/linked.tsx";
import { Prose } from "../ui/prose.tsx";
import { BothTimes } from "./both-times.tsx";
import { firstVersion, secondVersion } from "./second-version.ts";

const BADGES = { equivalent: "parallel", different: "error", unknown: "warning" };

/** A second version of the source, and whether it does the same. */
export function CompareView() {
  const session = useSession();
  const first = session.input.value;
  const file = firstVersion(first);
  const text = session.view.value.second ?? "";
  const second = secondVersion(first, file?.name ?? "", text);
  const isBlank = text.trim() === "";
  const report = useReport("equiv", isBlank ? null : [first, second, {}], "background");
  return (
    <div class="column">
      <div class="second-version">
        <CodeEditor
          label="Second version"
          file={SECOND_FILE}
          text={text}
          language={cLanguage}
          hint="Type or paste a rewrite of the source."
          diagnostics={isBlank ? [] : freshValue(report)?.second_diagnostics}
          onChange={(typed) => session.setView({ second: typed || null })}
        />
      </div>
      {isBlank ? (
        <Empty title="Is your rewrite the same program?">
          <p>It is proved equivalent for all sizes, or you get an input on which it differs.</p>
          {!session.readOnly.value && (
            <Button
              label="Start from a copy"
              onClick={() => session.setView({ second: file?.text ?? null })}
            />
          )}
        </Empty>
      ) : (
        <Answer report={report}>
          {(value) => <Answers report={value} versions={report.pending ? null : [first, second]} />}
        </Answer>
      )}
    </div>
  );
}

function Answers({ report, versions }: { report: Equivalence; versions: [Input, Input] | null }) {
  const { functions, outcome, diagnostics, second_diagnostics } = report;
  return (
    <Scroller label="Comparison">
      <Diagnostics diagnostics={errorsOf([...diagnostics, ...second_diagnostics])} />
      {functions.map((answer) => (
        <FunctionAnswer key={answer.function} {...answer} />
      ))}
      {outcome === "equivalent" && versions && <BothTimes versions={versions} pairs={functions} />}
    </Scroller>
  );
}

function FunctionAnswer(answer: FunctionEquivalence) {
  const { outcome, message, assumptions, reordered, places, counterexample, tested } = answer;
  const names = new Set([answer.function, answer.second_function]);
  const values = counterexample?.parameters.map(({ name, value }) => `${name} = ${value}`);
  return (
    <div class="equivalence">
      <p role="status">
        <span class={`badge ${BADGES[outcome]}`}>{outcome}</span>{" "}
        <code>
          {[...names].join(" and ")}
          {values && `(${values.join(", ")})`}
        </code>
        : <Prose text={message} />.
      </p>
      {reordered && <p>The proof needs reordered sums, so rounding may differ.</p>}
      {assumptions.length > 0 && (
        <p class="muted">
          It assumes that <Prose text={assumptions.join("; ")} />.
        </p>
      )}
      {places.map(({ second, range, text }) => (
        <Linked key={String(second)} ranges={[range]}>
          <Place range={range}>
            {second ? "second" : "first"} version, line {range.line}
          </Place>{" "}
          <code>{text}</code>
        </Linked>
      ))}
      {counterexample?.agreement && <p>They agree {counterexample.agreement}.</p>}
      {counterexample?.arrays.map(({ name, length, values }) => (
        <p key={name} class="muted">
          Input{" "}
          <code>{`${name} = {${values.join(", ")}${length > values.length ? ", …" : ""}}`}</code>
        </p>
      ))}
      {tested && <p class="muted">Tested instead: {tested}.</p>}
    </div>
  );
}
