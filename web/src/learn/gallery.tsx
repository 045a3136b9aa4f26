import type { Workspace } from "../state/workspace.ts";
import { Prose } from "../ui/prose.tsx";
import { TOPICS } from "./catalogue.ts";
import { exampleWorkspace } from "./examples.ts";

export function Gallery({ onOpen }: { onOpen(workspace: Workspace): void }) {
  return (
    <div class="gallery">
      {TOPICS.map(({ title, examples }) => (
        <section key={title}>
          <h3>{title}</h3>
          <ul>
            {examples.map((example) => (
              <li key={example.name}>
                <button type="button" onClick={() => onOpen(exampleWorkspace(example))}>
                  <b>{example.title}</b>
                  <span class="muted">
                    <Prose text={example.note} />
                  </span>
                </button>
              </li>
            ))}
          </ul>
        </section>
      ))}
    </div>
  );
}
