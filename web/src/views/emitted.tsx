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
  onExplain?(line: ListingLine): void;
}

export function baseName({ files }: Input): string {
  return files[0]?.name.replace(/\.\w+$/, "") ?? "kernel";
}

/** The program printed for a target, under a caption. */
export function Emitted({ title, target, input, onExplain }: Props) {
  const { language, extension } = TARGETS[target];
  const [shown, setShown] = useState<{ index: number }>();

  function showNextLoop(lines: ListingLine[]) {
    const starts = innermostLoops(lines);
    setShown({ index: starts[starts.indexOf(shown?.index ?? -1) + 1] ?? starts[0] ?? 0 });
  }

  return (
    <Answer report={useReport("emit", [input, target])}>
      {({ diagnostics, lines }) =>
        errorsOf(diagnostics).length > 0 ? (
          <Errors diagnostics={diagnostics} />
        ) : (
          <>
            <div class="caption">
              <h2>{title}</h2>
              <span class="muted">{count(lines.length, "line")}</span>
              {lines.some(({ loop_depth }) => loop_depth > 0) && (
                <Button
                  icon={Repeat}
                  tone="quiet"
                  label="Next inner loop"
                  onClick={() => showNextLoop(lines)}
                />
              )}
              <ExportButtons name={baseName(input) + extension} text={listingText(lines)} />
            </div>
            <Listing
              label={`Listing: ${title}`}
              lines={lines}
              language={language}
              target={shown}
              onExplain={onExplain}
            />
          </>
        )
      }
    </Answer>
  );
}

/** Where the loops that hold no others start. The deepest come first, and of those the longest. */
function innermostLoops(lines: ListingLine[]): number[] {
  const depthAt = (index: number) => lines[index]?.loop_depth ?? 0;
  const loops = lines.flatMap(({ loop_depth: depth }, start) => {
    if (depth <= depthAt(start - 1)) return [];
    let end = start;
    while (depthAt(end) === depth) end++;
    return depthAt(end) < depth ? { start, depth, length: end - start } : [];
  });
  return loops.sort((a, b) => b.depth - a.depth || b.length - a.length).map(({ start }) => start);
}

export function OptimizedCView() {
  return <Emitted title="Optimized C" target="c" input={useSession().input.value} />;
}
