import { Repeat } from "lucide-preact";
import { useState } from "preact/hooks";
import { useReport } from "../compiler/use-report.ts";
import { assemblyLanguage, cLanguage } from "../editor/languages.ts";
import type { Input, ListingLine } from "../generated/reports.ts";
import { useSession } from "../state/session.ts";
import { Answer } from "../ui/answer.tsx";
import { Button } from "../ui/controls.tsx";
import { errorsOf } from "../ui/diagnostics.tsx";
import { ExportButtons } from "../ui/export.tsx";
import { count } from "../ui/format.ts";
import { Listing, listingText } from "../ui/listing.tsx";
import { Errors } from "./scop-parts.tsx";

const TARGETS = {
  c: { language: cLanguage, extension: ".opt.c" },
  "x86-64": { language: assemblyLanguage, extension: ".s" },
};

interface Props {
  title: string;
  target: keyof typeof TARGETS;
  input: Input;
  /** Tells its download from that of another listing for the same target. */
  variant?: string;
  onExplain?(line: ListingLine): void;
}

export function baseName({ files }: Input): string {
  const { name = "" } = files.find(({ name }) => !name.endsWith(".h")) ?? {};
  return name.replace(/^.*\/|\.\w+$/g, "") || "kernel";
}

/** The program printed for a target, under a caption. */
export function Emitted({ title, target, input, variant = "", onExplain }: Props) {
  const { language, extension } = TARGETS[target];
  const [shown, setShown] = useState<{ lines: ListingLine[]; index: number }>();

  function showNextLoop(lines: ListingLine[], starts: number[]) {
    const next = shown?.lines === lines ? starts.indexOf(shown.index) + 1 : 0;
    setShown({ lines, index: starts[next % starts.length] ?? 0 });
  }

  return (
    <Answer report={useReport("emit", [input, target])}>
      {({ diagnostics, lines, inner_loops }) =>
        errorsOf(diagnostics).length > 0 ? (
          <Errors diagnostics={diagnostics} />
        ) : (
          <>
            <div class="caption">
              <h2>{title}</h2>
              <span class="muted">{count(lines.length, "line")}</span>
              {inner_loops.length > 0 && (
                <Button
                  icon={Repeat}
                  tone="quiet"
                  label="Next inner loop"
                  onClick={() => showNextLoop(lines, inner_loops)}
                />
              )}
              <ExportButtons
                name={baseName(input) + variant + extension}
                text={listingText(lines)}
              />
            </div>
            <Listing
              label={`Listing: ${title}`}
              lines={lines}
              language={language}
              target={shown?.lines === lines ? shown : undefined}
              onExplain={onExplain}
            />
          </>
        )
      }
    </Answer>
  );
}

export function OptimizedCView() {
  return <Emitted title="Optimized C" target="c" input={useSession().input.value} />;
}
