import { useSignal } from "@preact/signals";
import { Download, Terminal } from "lucide-preact";
import { freshValue, useReport } from "../compiler/use-report.ts";
import { useRequest, WorkloadText } from "../run-engine/job-parts.tsx";
import { useSession } from "../state/session.ts";
import { Button } from "../ui/controls.tsx";
import { Diagnostics, errorsOf } from "../ui/diagnostics.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { CopyField, download } from "../ui/export.tsx";
import { listingText } from "../ui/listing.tsx";
import { baseName } from "./emitted.tsx";

/** The assembly, a driver for it, and the command that builds and times both. */
export function DriverDownload() {
  const open = useSignal(false);
  return (
    <>
      <Button
        icon={Terminal}
        tone="quiet"
        label="Time it natively"
        onClick={() => {
          open.value = true;
        }}
      />
      {open.value && (
        <Dialog
          title="Time it on your machine"
          onClose={() => {
            open.value = false;
          }}
        >
          <Instructions />
        </Dialog>
      )}
    </>
  );
}

function Instructions() {
  const session = useSession();
  const input = session.input.value;
  const chosen = useRequest("runSizes");
  // The likeliest function may be another for x86-64 than for the wasm that Timing runs.
  const timed = freshValue(useReport("workload", [input, chosen]));
  const request = timed && { ...chosen, function: timed.function };
  const driver = freshValue(useReport("driver", request ? [input, request] : null));
  const assembly = freshValue(useReport("emit", [input, "x86-64"]));
  if (!driver || !assembly) return <p aria-busy="true">Compiling…</p>;
  const errors = errorsOf(driver.workload.diagnostics);
  if (errors.length > 0) return <Diagnostics diagnostics={errors} />;

  // The name is a word of a command, and must not read as an option.
  const name = baseName(input).replace(/^-|[^\w-]/g, "_");
  const files = [
    { name: `${name}.s`, text: listingText(assembly.lines) },
    ...(driver.text ? [{ name: `${name}-driver.c`, text: driver.text }] : []),
  ];
  const libraries = session.options.value.threads ? "-lm -fopenmp" : "-lm";
  const build = `gcc -O2 ${files.map((file) => file.name).join(" ")} ${libraries} -o ${name}`;
  return (
    <>
      <p>
        {driver.text ? (
          <>
            The driver calls <WorkloadText workload={driver.workload} />, and prints its time.
          </>
        ) : (
          "The program has a main function, so it needs no driver."
        )}{" "}
        The Timing view chooses what is called. It needs x86-64 Linux and gcc.
      </p>
      <div class="row">
        {files.map(({ name, text }) => (
          <Button key={name} icon={Download} label={name} onClick={() => download(name, text)} />
        ))}
      </div>
      <CopyField label="Command" text={`${build} && ${driver.text ? "" : "time "}./${name}`} />
    </>
  );
}
