/** Puts a playground into a shadow root, where neither its styles nor the page's reach the other. */

import { render } from "preact";
import { describeFailure } from "../compiler/use-report.ts";
import { Session, SessionContext } from "../state/session.ts";
import type { Workspace } from "../state/workspace.ts";
import styles from "../styles/element.css?inline";
import { type Attributes, readAppearance, readWorkspace } from "./attributes.ts";
import { Embedded } from "./embedded.tsx";

interface Embedding {
  attribute: Attributes;
  workspace(): Workspace | Promise<Workspace>;
  /** Where the full playground is, if that is known. */
  site: URL | null;
}

const sheet = new CSSStyleSheet();
sheet.replaceSync(styles);

export function mountElement(element: HTMLElement, site: URL | null): Promise<void> {
  const attribute = (name: string) => element.getAttribute(name);
  return mountPlayground(element, { attribute, workspace: () => readWorkspace(element), site });
}

export async function mountPlayground(host: HTMLElement, embedding: Embedding): Promise<void> {
  const content = await contentOf(embedding).catch((error: unknown) => (
    <>
      <slot />
      <p class="playground notice problem" role="alert">
        scoplab: {describeFailure(error)}
      </p>
    </>
  ));
  const root = host.attachShadow({ mode: "open" });
  root.adoptedStyleSheets = [sheet];
  // Sites bind plain keys, such as mdBook's arrows and S, and can't tell that one is typing in here.
  for (const type of ["keydown", "keypress", "keyup"]) {
    root.addEventListener(type, (event) => event.stopPropagation());
  }
  render(content, root);
}

async function contentOf({ attribute, workspace, site }: Embedding) {
  const appearance = readAppearance(attribute);
  const session = new Session(await workspace());
  const [first] = appearance.views ?? [];
  if (first) session.setView({ open: first });
  session.readOnly.value = appearance.readOnly;
  return (
    <SessionContext.Provider value={session}>
      <Embedded {...appearance} site={site} />
    </SessionContext.Provider>
  );
}
