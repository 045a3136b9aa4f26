import { redo, undo } from "@codemirror/commands";
import type { EditorView } from "@codemirror/view";
import { batch, useSignal } from "@preact/signals";
import { Eraser, Redo2, Sparkles, Undo2 } from "lucide-preact";
import { useRef } from "preact/hooks";
import { useAnalysis } from "../compiler/analysis.ts";
import { ask } from "../compiler/client.ts";
import { describeFailure, freshValue, useReport } from "../compiler/use-report.ts";
import { CodeEditor } from "../editor/code-editor.tsx";
import { scriptLanguage } from "../editor/languages.ts";
import type { Witness } from "../generated/reports.ts";
import { SCRIPT_FILE, useSession } from "../state/session.ts";
import { Answer, Failure } from "../ui/answer.tsx";
import { Button, IconButton } from "../ui/controls.tsx";
import { ExportButtons } from "../ui/export.tsx";
import { ignoreRepeatedClicks } from "../ui/repeated-clicks.ts";
import { chooseScop, ScopChoice, WithScops } from "../views/scop-parts.tsx";
import { scriptCompletion } from "./completion.ts";
import { type Edit, ParsedScript, setScript, withScript } from "./script.ts";
import { Steps } from "./steps.tsx";
import { useScopOfTyping } from "./typing.ts";

const HINT = "One step a line, such as “interchange i j”. Or press a loop below.";

/** The user's own steps, each checked, with the loops after each. */
export function TransformView() {
  const session = useSession();
  const input = session.input.value;
  const script = session.options.value.script ?? "";
  const analysis = useAnalysis("view");
  const report = useReport("transform", [withScript(input, script), session.view.value.scop]);
  const editor = useRef<EditorView | null>(null);
  const latest = useRef(report.value);
  latest.current = report.value;
  const typing = useScopOfTyping(report);
  const failure = useSignal<string | null>(null);

  const fresh = freshValue(report);
  const parsed = fresh && new ParsedScript(script, fresh);
  const scop = report.value?.scop ?? null;

  /** What comes next is about the same SCoP, whichever the script then ends with. */
  function stayWithScop() {
    if (scop !== null && report.value?.heading) chooseScop(session, scop);
  }

  const edit: Edit =
    parsed &&
    ((change) => {
      if (session.input.peek() !== input) return;
      ignoreRepeatedClicks();
      batch(() => {
        stayWithScop();
        setScript(session, change(parsed));
      });
    });

  function show(witness: Witness | null) {
    const sizes = witness?.parameters.map(({ name, value }) => [name, value]) ?? [];
    batch(() => {
      stayWithScop();
      session.setView({
        open: "space",
        pictureSizes: Object.fromEntries(sizes),
        slices: {},
        hiddenArrows: [],
      });
    });
  }

  async function startFromOptimizer() {
    failure.value = null;
    try {
      const steps = await ask("optimizer_script", [withScript(input, undefined), scop ?? 0]);
      edit?.((old) => old.replaceSteps(steps));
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
            disabled={!edit || scop === null || !session.options.value.optimize}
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
          diagnostics={fresh?.diagnostics}
          extensions={[scriptCompletion(() => latest.current), typing]}
          viewRef={editor}
          onChange={(typed) => setScript(session, typed)}
        />
      </div>
      {failure.value && <Failure message={failure.value} onRetry={startFromOptimizer} />}
      <WithScops report={analysis}>
        {({ scops }) => (
          <>
            {scops.length > 1 && scop !== null && (
              <div class="toolbar">
                <ScopChoice scops={scops} shown={scop} />
              </div>
            )}
            <Answer report={report}>
              {(shown) => <Steps report={shown} script={parsed} edit={edit} onShow={show} />}
            </Answer>
          </>
        )}
      </WithScops>
    </div>
  );
}
