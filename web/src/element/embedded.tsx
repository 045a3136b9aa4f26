import { useSignal } from "@preact/signals";
import { ExternalLink, RotateCcw, Undo2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { FileChoice } from "../editor/file-choice.tsx";
import { SourcePane } from "../editor/source-pane.tsx";
import { useSession } from "../state/session.ts";
import { useLink } from "../state/use-link.ts";
import { titleOf } from "../state/views.ts";
import { sameData, type Workspace, writtenPart } from "../state/workspace.ts";
import { Button, IconButton } from "../ui/controls.tsx";
import { Split } from "../ui/split.tsx";
import { GroupedViews, ViewTabs } from "../views/index.tsx";
import type { Appearance } from "./attributes.ts";

/** A playground inside someone else's page. It leaves that page's address and storage alone. */
export function Embedded({
  showsSource,
  views,
  height,
  theme,
  site,
}: Appearance & { site: URL | null }) {
  const editorWidth = useSignal(45);
  const source = showsSource && <SourcePane />;
  const chosen = views?.map((id) => ({ id, title: titleOf(id) }));
  const results = chosen ? (
    chosen.length > 0 && <ViewTabs label="Views" level="primary" views={chosen} />
  ) : (
    <GroupedViews />
  );
  return (
    <div
      class={`playground embedded ${height ? "fixed" : "growing"}`}
      data-theme={theme}
      style={{ "--height": height }}
    >
      {source && results ? (
        <Split percent={editorWidth} first={source} second={results} />
      ) : (
        source || results
      )}
      <Footer site={site} showsSource={showsSource} />
    </div>
  );
}

function Footer({ site, showsSource }: { site: URL | null; showsSource: boolean }) {
  const session = useSession();
  const workspace = session.workspace.value;
  const [original] = useState(workspace);
  const [discarded, setDiscarded] = useState<Workspace | null>(null);
  const { fragment = "" } = useLink(workspace);
  const isEdited = !sameData(writtenPart(workspace), writtenPart(original));

  function load(next: Workspace, undoTo: Workspace | null) {
    setDiscarded(undoTo);
    session.load(next);
  }

  return (
    <div class="footer">
      {showsSource && workspace.files.length > 1 ? <FileChoice /> : <b class="muted">scoplab</b>}
      <span class="actions">
        {discarded && !isEdited && (
          <IconButton icon={Undo2} label="Undo the reset" onClick={() => load(discarded, null)} />
        )}
        {(isEdited || discarded) && (
          <Button
            icon={RotateCcw}
            tone="quiet"
            label="Reset"
            disabled={!isEdited}
            onClick={() => load(original, workspace)}
          />
        )}
        {site && (
          <a
            class="button quiet"
            href={new URL(`#${fragment}`, site).href}
            target="_blank"
            rel="noopener"
          >
            <ExternalLink size={15} />
            <span>Open in playground</span>
          </a>
        )}
      </span>
    </div>
  );
}
