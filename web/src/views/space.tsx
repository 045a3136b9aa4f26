import { useAnalysis } from "../compiler/analysis.ts";
import { useReport } from "../compiler/use-report.ts";
import type { Scop, SpacePoint } from "../generated/reports.ts";
import { Picture } from "../picture/picture.tsx";
import { useSession } from "../state/session.ts";
import { Answer } from "../ui/answer.tsx";
import { ScopChoice, statementRanges, useChosenScop, WithScops } from "./scop-parts.tsx";

export function SpaceView() {
  return (
    <WithScops report={useAnalysis("view")}>{({ scops }) => <Space scops={scops} />}</WithScops>
  );
}

function Space({ scops }: { scops: Scop[] }) {
  const session = useSession();
  const chosen = useChosenScop(scops);
  const request = { scop: chosen, parameters: session.view.value.pictureSizes };
  const report = useReport("space", [session.input.value, request]);

  function pointAt(point: SpacePoint | undefined) {
    const [scop, statement] = [scops[chosen], point && report.value?.statements[point.statement]];
    session.pointAt(scop && statement ? statementRanges(scop, [statement.name]) : []);
  }

  return (
    <Answer report={report}>
      {(space) => (
        <Picture space={space} kind="loops" onPoint={pointAt}>
          <ScopChoice scops={scops} />
        </Picture>
      )}
    </Answer>
  );
}
