import { useSignal } from "@preact/signals";
import { Download, RotateCcw } from "lucide-preact";
import { useScheduledAnalysis } from "../compiler/analysis.ts";
import { ask } from "../compiler/client.ts";
import { describeFailure, freshValue, useReport } from "../compiler/use-report.ts";
import { CodeEditor } from "../editor/code-editor.tsx";
import { jsonLanguage } from "../editor/languages.ts";
import { readTextFile } from "../state/read-file.ts";
import { JSCOP_FILE, useSession } from "../state/session.ts";
import { Scroller } from "../ui/answer.tsx";
import { Button } from "../ui/controls.tsx";
import { Diagnostics, errorsOf } from "../ui/diagnostics.tsx";
import { download, ExportButtons } from "../ui/export.tsx";
import { FileButton } from "../ui/file-button.tsx";
import { listingText } from "../ui/listing.tsx";
import { baseName } from "./emitted.tsx";

/** The model in Polly's exchange format. Editing the export imports it. */
export function JscopView() {
  const session = useSession();
  const input = session.input.value;
  const { jscop } = session.options.value;
  const exported = useReport("emit", [
    { ...input, options: { ...input.options, jscop: undefined } },
    "jscop",
  ]);
  const analysis = useScheduledAnalysis("view");
  const problem = useSignal<string | null>(null);
  const text = jscop ?? listingText(exported.value?.lines ?? []);
  const errors = errorsOf(analysis.value?.diagnostics ?? []);

  function setJscop(jscop: string | null) {
    problem.value = null;
    session.setOptions({ jscop });
  }

  async function importFile([file]: File[]) {
    try {
      if (file) setJscop((await readTextFile(file)).text);
    } catch (error) {
      problem.value = describeFailure(error);
    }
  }

  async function downloadForPolly() {
    const { diagnostics, lines } = await ask("emit", [input, "polly-jscop"]);
    problem.value = errorsOf(diagnostics)[0]?.message ?? null;
    if (lines.length > 0) download(`${baseName(input)}.jscop.transformed`, listingText(lines));
  }

  const accepted = analysis.pending
    ? "Checking…"
    : "Imported: the other views now show this schedule.";
  return (
    <div class="column">
      <div class="toolbar">
        {!session.readOnly.value && (
          <>
            <FileButton
              label="Import a file"
              accept=".jscop,.json,.transformed"
              onFiles={importFile}
            />
            <Button
              icon={RotateCcw}
              label="Back to the export"
              disabled={jscop === null}
              onClick={() => setJscop(null)}
            />
          </>
        )}
        <Button icon={Download} tone="quiet" label="For Polly 22" onClick={downloadForPolly} />
        <ExportButtons name={`${baseName(input)}.jscop`} text={text} />
      </div>
      {/* An editor that started empty would offer to undo the arrival of the export. */}
      {jscop === null && !exported.value && exported.pending ? (
        <div class="editor" />
      ) : (
        <CodeEditor
          label="JSCoP"
          file={JSCOP_FILE}
          text={text}
          language={jsonLanguage}
          hint="Paste a JSCoP file here."
          diagnostics={freshValue(analysis)?.diagnostics}
          onChange={setJscop}
        />
      )}
      {errors.length > 0 && !problem.value ? (
        <Scroller label="Faults of the import" class="summary">
          <Diagnostics diagnostics={errors} />
        </Scroller>
      ) : (
        <p class="status" role="status">
          {problem.value ??
            (jscop === null
              ? "Edit a schedule or an access, and it is imported and checked."
              : accepted)}
        </p>
      )}
    </div>
  );
}
