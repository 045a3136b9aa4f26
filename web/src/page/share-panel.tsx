import { elementSnippet, frameSnippet, markdownLink } from "../element/snippets.ts";
import { useSession } from "../state/session.ts";
import { useLink } from "../state/use-link.ts";
import { CopyField } from "../ui/export.tsx";

export function SharePanel() {
  const workspace = useSession().workspace.value;
  const { fragment, problem } = useLink(workspace);
  if (!fragment) return <p>{problem}</p>;
  const site = new URL(".", location.href);
  return (
    <>
      <p class="muted">
        The link itself holds the files, the options and the view. No server stores them.
      </p>
      <CopyField label="Link" text={`${site}#${fragment}`} />
      <CopyField label="Markdown" text={markdownLink(workspace, `${site}#${fragment}`)} />
      <CopyField label="Embed" text={elementSnippet(workspace, site)} />
      <CopyField label="Embed where scripts are forbidden" text={frameSnippet(site, fragment)} />
    </>
  );
}
