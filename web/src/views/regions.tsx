import { useReport } from "../compiler/use-report.ts";
import type { Region } from "../generated/reports.ts";
import { useSession } from "../state/session.ts";
import { Answer, Empty, Scroller } from "../ui/answer.tsx";
import { Capped } from "../ui/capped.tsx";
import { Code } from "../ui/code.tsx";
import { ExportButtons } from "../ui/export.tsx";
import { Linked, Place } from "../ui/linked.tsx";
import { listingText } from "../ui/listing.tsx";
import { Prose } from "../ui/prose.tsx";

/** Each function as nested regions: SCoPs coloured, and reasons on the rest. */
export function RegionsView() {
  const input = useSession().input.value;
  const regions = useReport("regions", [input]);
  const graph = useReport("emit", [input, "dot"]).value;
  return (
    <Answer report={regions}>
      {(functions) => (
        <>
          <div class="caption">
            <span class="muted">
              Regions have one entry and one exit. The largest that qualify are SCoPs.
            </span>
            {graph && <ExportButtons name="regions.dot" text={listingText(graph.lines)} />}
          </div>
          <Scroller label="Regions of each function">
            {functions.length === 0 && <Empty title="No function to show" />}
            <Capped items={functions} noun="function" limit={20}>
              {(region, index) => <RegionBox key={index} region={region} />}
            </Capped>
          </Scroller>
        </>
      )}
    </Answer>
  );
}

function RegionBox({ region: { kind, label, range, reasons, children } }: { region: Region }) {
  return (
    <div class={`region ${kind}${reasons.length > 0 ? " has-reasons" : ""}`}>
      <Linked class="card-title" ranges={[range]}>
        {kind === "scop" ? <b>{label}</b> : <Code text={label} />}
        <Place range={range} />
      </Linked>
      {reasons.map((reason) => (
        <p key={reason} class="reason">
          <Prose text={reason} />
        </p>
      ))}
      {children.map((child, index) => (
        <RegionBox key={index} region={child} />
      ))}
    </div>
  );
}
