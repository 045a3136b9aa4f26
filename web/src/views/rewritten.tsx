import { useMemo } from "preact/hooks";
import { useReport } from "../compiler/use-report.ts";
import { cLanguage } from "../editor/languages.ts";
import type { Input, ListingLine, LoopRemark } from "../generated/reports.ts";
import { useSession } from "../state/session.ts";
import { Answer, Scroller } from "../ui/answer.tsx";
import { ExportButtons } from "../ui/export.tsx";
import { count } from "../ui/format.ts";
import { Place } from "../ui/linked.tsx";
import { Listing } from "../ui/listing.tsx";
import { Errors } from "./scop-parts.tsx";

/** The open file with new loops before its improved nests, as `scoplab rewrite` gives it. */
export function RewrittenView() {
  const session = useSession();
  const input = withFirst(session.input.value, session.openFile.value.name);
  const name = input.files[0]?.name.replace(/^.*\//, "") ?? "kernel.c";
  return (
    <Answer report={useReport("rewrite", [input])}>
      {({ diagnostics, text, remarks }) =>
        text === null ? (
          <Errors diagnostics={diagnostics} />
        ) : (
          <Rewritten name={name} text={text} remarks={remarks} />
        )
      }
    </Answer>
  );
}

/** A header is compiled only as a part of some other file. */
function withFirst({ files, options }: Input, open: string): Input {
  const units = files.filter(({ name }) => !/\.(h|inc|inl|def)$/.test(name));
  const first = units.find(({ name }) => name === open) ?? units[0];
  return { files: first ? [first, ...files.filter((file) => file !== first)] : files, options };
}

function Rewritten({ name, text, remarks }: { name: string; text: string; remarks: LoopRemark[] }) {
  const lines = useMemo(
    () =>
      text
        .replace(/\r?\n$/, "")
        .split(/\r?\n/)
        .map(plainLine),
    [text],
  );
  const left = remarks.filter(({ rewritten }) => !rewritten);
  return (
    <div class="column">
      <div class="caption">
        <h2>{name}, rewritten</h2>
        <span class="muted">
          {remarks.length - left.length} of {count(remarks.length, "loop")}
        </span>
        <ExportButtons name={name} text={text} />
      </div>
      {left.length > 0 && (
        <Scroller label="Loops that are left as written" class="padded above-output">
          {left.map(({ range, message }) => (
            <p key={`${range.file} ${range.from}`}>
              <Place range={range} /> {message}
            </p>
          ))}
        </Scroller>
      )}
      <Listing label={`Listing: ${name}, rewritten`} lines={lines} language={cLanguage} />
    </div>
  );
}

function plainLine(text: string): ListingLine {
  return { text, range: null, loop_depth: 0, explanation: null };
}
