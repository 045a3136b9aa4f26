import { useSignal } from "@preact/signals";
import { Download, RotateCcw } from "lucide-preact";
import { useScheduledAnalysis } from "../compiler/analysis.ts";
import { ask } from "../compiler/client.ts";
import { describeFailure, freshValue, useReport } from "../compiler/use-report.ts";
import { CodeEditor } from "../editor/code-editor.tsx";
import { jsonLanguage } from "../editor/languages.ts";
import { readTextFile } from "../state/read-file.ts";
import { inForce } from "../state/schedule-source.ts";
import { JSCOP_FILE, useSession } from "../state/session.ts";
import { Scroller } from "../ui/answer.tsx";
import { Button } from "../ui/controls.tsx";
import { Diagnostics, errorsOf } from "../ui/diagnostics.tsx";
import { download, ExportButtons } from "../ui/export.tsx";
import { FileButton } from "../ui/file-button.tsx";
import { listingText } from "../ui/listing.tsx";
import { baseName } from "./emitted.tsx";
import { ScheduleSourceBar } from "./schedule-source.tsx";

/** The model in Polly's exchange format. Editing the export imports it. */
export function JscopView() {
  const session = useSession();
  const input = session.input.value;
  const options = session.options.value;
  const { jscop } = options;
  const exported = useReport("emit", [
    { ...input, options: { ...input.options, jscop: undefined, schedule_from: undefined } },
    "jscop",
  ]);
  const analysis = useScheduledAnalysis("view");
  const problem = useSignal<string | null>(null);
  const text = jscop ?? listingText(exported.value?.lines ?? []);
  const diagnostics = analysis.value?.diagnostics ?? [];
  const errors = errorsOf(diagnostics);
  const remarks = diagnostics.filter(({ range }) => range.file === JSCOP_FILE);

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
    const fault = errorsOf(diagnostics)[0];
    problem.value = fault ? [fault.message, fault.help].filter(Boolean).join("; ") : null;
    if (lines.length > 0) download(`${baseName(input)}.jscop.transformed`, listingText(lines));
  }

  function status(): string {
    if (jscop === null && options.script !== null)
      return "This is the script's schedule. Edit it, and it takes the script's place.";
    if (jscop === null) return "Edit a schedule or an access, and it is imported and checked.";
    if (!inForce(options).jscop) return "Edit this file, and it is in force again.";
    if (analysis.pending) return "Checking…";
    const imported = analysis.value?.scops.filter(({ scheduling }) =>
      ["jscop", "script"].includes(scheduling?.origin ?? ""),
    );
    if (!imported?.length) return "No SCoP differs from the export, so nothing is imported.";
    const places = imported.map((scop) => `${scop.function}, line ${scop.first_line}`);
    return `Imported for ${places.join("; ")}: the other views now show this schedule.`;
  }

  return (
    <div class="column">
      <ScheduleSourceBar />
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
        <>
          {remarks.length > 0 && (
            <Scroller label="Remarks on the import" class="summary">
              <Diagnostics diagnostics={remarks} />
            </Scroller>
          )}
          <p class="status" role="status">
            {problem.value ?? status()}
          </p>
        </>
      )}
    </div>
  );
}
