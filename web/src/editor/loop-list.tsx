import { WandSparkles } from "lucide-preact";
import type { Analysis, Fix, LoopVerdict } from "../generated/reports.ts";
import { useSession } from "../state/session.ts";
import { Capped } from "../ui/capped.tsx";
import { Code } from "../ui/code.tsx";
import { Button } from "../ui/controls.tsx";
import { capitalize } from "../ui/format.ts";
import { Linked, Place } from "../ui/linked.tsx";
import { Prose } from "../ui/prose.tsx";
import { VERDICTS } from "./verdicts.ts";

/** The verdict on each loop, in words. */
export function LoopList({ loops }: { loops: LoopVerdict[] }) {
  if (loops.length === 0) return null;
  return (
    <>
      <h2>Loops</h2>
      <ul class="findings" aria-label="Loops">
        <Capped items={loops} noun="loop" limit={60} as="li">
          {({ verdict, message, outcome, range, causes }, index) => (
            <Linked as="li" key={index} ranges={[range, ...causes.map((cause) => cause.range)]}>
              <span class={`badge ${verdict}`}>{VERDICTS[verdict].title}</span>
              <div>
                <Prose text={capitalize(message)} />
                {outcome && (
                  <p class="muted">
                    <Prose text={capitalize(outcome)} />
                  </p>
                )}
              </div>
              <Place range={range} />
            </Linked>
          )}
        </Capped>
      </ul>
    </>
  );
}

export function FixList({ fixes }: { fixes: Fix[] }) {
  const session = useSession();
  if (fixes.length === 0 || session.readOnly.value) return null;
  return (
    <ul class="fixes" aria-label="Fixes">
      {fixes.map((fix, index) => (
        <Linked as="li" key={index} ranges={[fix.range, ...fix.edits.map(({ range }) => range)]}>
          <Button
            icon={WandSparkles}
            label={fix.title.replaceAll("`", "")}
            onClick={() => session.applyFix(fix)}
          />
          <span class="muted">
            <Prose text={`${capitalize(fix.effect)}.`} />
          </span>
        </Linked>
      ))}
    </ul>
  );
}

/** The declarations that a bare snippet was given. */
export function Inferences({ inferences }: Pick<Analysis, "inferences">) {
  if (inferences.length === 0) return null;
  return (
    <>
      <h2>Inferred declarations</h2>
      <ul class="inferences" aria-label="Inferred declarations">
        {inferences.map(({ name, declaration, reason, range }) => (
          <Linked as="li" key={name} ranges={[range]}>
            <span title={reason}>
              <Code text={declaration} />
            </span>
          </Linked>
        ))}
      </ul>
    </>
  );
}
