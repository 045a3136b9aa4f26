import { Ban, Check } from "lucide-preact";
import { useReport } from "../compiler/use-report.ts";
import { scriptLanguage } from "../editor/languages.ts";
import type { Input } from "../generated/reports.ts";
import { Answer } from "../ui/answer.tsx";
import { Code } from "../ui/code.tsx";
import { capitalize } from "../ui/format.ts";
import { Prose } from "../ui/prose.tsx";
import { ignoreRepeatedClicks } from "../ui/repeated-clicks.ts";

interface Props {
  loop: string;
  /** Its script holds the steps that lead up to the loop. */
  input: Input;
  scop: number;
  onStep(step: string): void;
}

export function LoopButton({ loop, onPress }: { loop: string; onPress(loop: string): void }) {
  return (
    <button
      type="button"
      class="chip"
      aria-haspopup="dialog"
      aria-label={`Steps for loop ${loop}`}
      onClick={() => {
        ignoreRepeatedClicks();
        onPress(loop);
      }}
    >
      {loop}
    </button>
  );
}

/** The steps that could be applied to a loop, the illegal ones marked. */
export function Offers({ loop, input, scop, onStep }: Props) {
  return (
    <Answer report={useReport("offers", [input, loop, scop])}>
      {(offers) => (
        <ul class="menu">
          {offers.length === 0 && <li class="muted">No step applies to this loop.</li>}
          {offers.map(({ step, legal, reason }) => (
            <li key={step}>
              <button type="button" class="offer" onClick={() => onStep(step)}>
                <Code text={step} language={scriptLanguage} />
                <span class={`badge ${legal ? "parallel" : "error"}`}>
                  {legal ? <Check size={12} /> : <Ban size={12} />} {legal ? "legal" : "illegal"}
                </span>
                {reason && (
                  <span class="muted">
                    <Prose text={capitalize(reason)} />
                  </span>
                )}
              </button>
            </li>
          ))}
        </ul>
      )}
    </Answer>
  );
}
