import { useSignal } from "@preact/signals";
import { Download, Terminal } from "lucide-preact";
import { useAnalysis } from "../compiler/analysis.ts";
import { freshValue, useReport } from "../compiler/use-report.ts";
import { useSession } from "../state/session.ts";
import { Button } from "../ui/controls.tsx";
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
  const hasMain = useAnalysis("view").value?.has_main;
  const assembly = freshValue(useReport("emit", [input, "x86-64"]));
  const driver = freshValue(useReport("driver", hasMain === false ? [input] : null));
  const name = baseName(input).replace(/[^\w-]/g, "_");
  const files = [
    { name: `${name}.s`, text: assembly && listingText(assembly.lines) },
    ...(hasMain ? [] : [{ name: `${name}-driver.c`, text: driver }]),
  ];
  const libraries = session.options.value.threads ? "-lm -fopenmp" : "-lm";
  const build = `gcc -O2 ${files.map((file) => file.name).join(" ")} ${libraries} -o ${name}`;
  return (
    <>
      <p>
        {hasMain
          ? "The program has a main function, so it needs no driver."
          : "The driver makes inputs, calls the assembly and prints its time."}{" "}
        It needs x86-64 Linux and gcc.
      </p>
      <div class="row">
        {files.map(({ name, text }) => (
          <Button
            key={name}
            icon={Download}
            label={name}
            disabled={!text}
            onClick={() => text && download(name, text)}
          />
        ))}
      </div>
      <CopyField label="Command" text={`${build} && ${hasMain ? "time " : ""}./${name}`} />
    </>
  );
}
