import type { Diagnostic } from "../generated/reports.ts";
import { Linked, Place } from "./linked.tsx";
import { Prose } from "./prose.tsx";

export function errorsOf(diagnostics: Diagnostic[]): Diagnostic[] {
  return diagnostics.filter(({ severity }) => severity === "error");
}

export function Diagnostics({ diagnostics }: { diagnostics: Diagnostic[] }) {
  if (diagnostics.length === 0) return null;
  return (
    <ul class="findings" aria-label="Problems">
      {diagnostics.map(({ severity, message, range, related, help }, index) => (
        <Linked as="li" key={index} ranges={[range, ...related.map((label) => label.range)]}>
          <span class={`badge ${severity}`}>{severity}</span>
          <div>
            <Prose text={message} />
            {related.map((label, position) => (
              <p key={position} class="muted">
                <Place range={label.range} />: <Prose text={label.message} />
              </p>
            ))}
            {help && (
              <p class="muted">
                <Prose text={help} />
              </p>
            )}
          </div>
          <Place range={range} />
        </Linked>
      ))}
    </ul>
  );
}
