import { redo, undo } from "@codemirror/commands";
import type { EditorView } from "@codemirror/view";
import { batch, useSignal } from "@preact/signals";
import { Eraser, Redo2, Sparkles, Undo2 } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { useAnalysis } from "../compiler/analysis.ts";
import { ask } from "../compiler/client.ts";
import { describeFailure, freshValue, useReport } from "../compiler/use-report.ts";
import { CodeEditor } from "../editor/code-editor.tsx";
import { scriptLanguage } from "../editor/languages.ts";
import type { Input, Scop, Transformation } from "../generated/reports.ts";
import { SCRIPT_FILE, type Session, useSession } from "../state/session.ts";
import { Answer, Failure, Scroller } from "../ui/answer.tsx";
import { Code } from "../ui/code.tsx";
import { Button, IconButton, Slider } from "../ui/controls.tsx";
import { Diagnostics } from "../ui/diagnostics.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ExportButtons } from "../ui/export.tsx";
import { ScheduleTree } from "../views/schedule-tree.tsx";
import { WithScops } from "../views/scop-parts.tsx";
import { scriptCompletion } from "./completion.ts";
import { LoopButton, Offers } from "./offers.tsx";
import { Refusal } from "./refusal.tsx";
import { firstLines, insertAfter } from "./script.ts";

const HINT = "One step a line, such as “interchange i j”. Or press a loop below.";

const withScript = (input: Input, script: string | undefined): Input => ({
  ...input,
  options: { ...input.options, script },
});

/** Without a script, the optimizer chooses the schedule again. */
function setScript(session: Session, script: string): void {
  batch(() => {
    session.setOptions({ script: script === "" ? null : script });
    session.setView({ step: null });
  });
}

/** The user's own steps, each checked, with the loops after each. */
export function TransformView() {
  const session = useSession();
  const input = session.input.value;
  const script = session.options.value.script ?? "";
  const analysis = useAnalysis("view");
  const report = useReport("transform", [withScript(input, script)]);
  const editor = useRef<EditorView | null>(null);
  const latest = useRef(report.value);
  latest.current = report.value;
  const failure = useSignal<string | null>(null);

  async function startFromOptimizer() {
    failure.value = null;
    try {
      const scop = report.value?.scop ?? 0;
      setScript(session, await ask("optimizer_script", [withScript(input, undefined), scop]));
    } catch (error) {
      failure.value = describeFailure(error);
    }
  }

  return (
    <div class="column">
      {!session.readOnly.value && (
        <div class="toolbar">
          <Button
            icon={Sparkles}
            label="Start from the optimizer's schedule"
            onClick={startFromOptimizer}
          />
          <IconButton
            icon={Undo2}
            label="Undo"
            onClick={() => editor.current && undo(editor.current)}
          />
          <IconButton
            icon={Redo2}
            label="Redo"
            onClick={() => editor.current && redo(editor.current)}
          />
          <IconButton
            icon={Eraser}
            label="Clear the script"
            disabled={script === ""}
            onClick={() => setScript(session, "")}
          />
          <ExportButtons name="steps.txt" text={script} />
        </div>
      )}
      <div class="short-editor">
        <CodeEditor
          label="Script"
          file={SCRIPT_FILE}
          text={script}
          language={scriptLanguage}
          hint={HINT}
          diagnostics={freshValue(report)?.diagnostics}
          extensions={scriptCompletion(() => latest.current)}
          viewRef={editor}
          onChange={(typed) => setScript(session, typed)}
        />
      </div>
      {failure.value && <Failure message={failure.value} onRetry={startFromOptimizer} />}
      <WithScops report={analysis}>
        {({ scops }) => (
          <Answer report={report}>
            {(transformation) => (
              <Steps {...transformation} script={script} model={scops[transformation.scop ?? 0]} />
            )}
          </Answer>
        )}
      </WithScops>
    </div>
  );
}

function Steps({
  initial,
  steps,
  diagnostics,
  script,
  model,
}: Transformation & { script: string; model: Scop | undefined }) {
  const session = useSession();
  const done = steps.filter(({ after }) => after);
  const shown = Math.min(session.view.value.step ?? done.length, done.length);
  const last = done[shown - 1];
  const nest = last?.after ?? initial;
  const line = last?.range.line ?? 0;
  const refused = steps.findLast(({ status }) => status !== "applied");
  const soFar = withScript(session.input.value, firstLines(script, line));
  const [pressed, setPressed] = useState<string | null>(null);

  function add(step: string) {
    setPressed(null);
    setScript(session, insertAfter(script, line, step));
  }

  return (
    <Scroller label="Steps and their result">
      {refused ? (
        <Refusal
          step={refused}
          script={script}
          onScript={(changed) => setScript(session, changed)}
        />
      ) : (
        <Diagnostics diagnostics={diagnostics} />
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
            <span class="muted">as written</span>
          )}
          {last?.status === "applied" && <span class="badge parallel">legal</span>}
        </div>
      )}
      {nest && model && (
        <div class="side-by-side">
          <div>
            <h3>Schedule</h3>
            <ScheduleTree
              scop={model}
              node={nest.tree}
              loopControl={({ name }) =>
                session.readOnly.value ? null : <LoopButton loop={name} onPress={setPressed} />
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
          <Offers loop={pressed} input={soFar} onStep={add} />
        </Dialog>
      )}
    </Scroller>
  );
}
