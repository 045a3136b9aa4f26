import type { ComponentChildren } from "preact";
import { useReport } from "../compiler/use-report.ts";
import { assemblyLanguage, cLanguage } from "../editor/languages.ts";
import type { Input, ListingLine } from "../generated/reports.ts";
import { useSession } from "../state/session.ts";
import { Answer } from "../ui/answer.tsx";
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
  /** More actions on the listing. */
  children?: ComponentChildren;
}

export function baseName({ files }: Input): string {
  return files[0]?.name.replace(/\.\w+$/, "") ?? "kernel";
}

/** The program printed for a target, under a caption. */
export function Emitted({ title, target, input, onExplain, children }: Props) {
  const { language, extension } = TARGETS[target];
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
              {children}
              <ExportButtons name={baseName(input) + extension} text={listingText(lines)} />
            </div>
            <Listing
              label={`Listing: ${title}`}
              lines={lines}
              language={language}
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
