import { useSignal } from "@preact/signals";
import { ExternalLink, RotateCcw } from "lucide-preact";
import { useState } from "preact/hooks";
import { SourcePane } from "../editor/source-pane.tsx";
import { useSession } from "../state/session.ts";
import { useLink } from "../state/use-link.ts";
import { titleOf } from "../state/views.ts";
import { sameData, writtenPart } from "../state/workspace.ts";
import { Button, Segments } from "../ui/controls.tsx";
import { Split } from "../ui/split.tsx";
import { GroupedViews, ViewTabs } from "../views/index.tsx";
import type { Appearance } from "./attributes.ts";

/** A playground inside someone else's page. It leaves that page's address and storage alone. */
export function Embedded({ showsSource, views, height, theme, site }: Appearance & { site: URL }) {
  const editorWidth = useSignal(45);
  const source = showsSource && <SourcePane />;
  const chosen = views?.map((id) => ({ id, title: titleOf(id) }));
  const results = chosen ? (
    chosen.length > 0 && <ViewTabs label="Views" level="primary" views={chosen} />
  ) : (
    <GroupedViews />
  );
  return (
    <div class="playground embedded" data-theme={theme} style={{ "--height": height }}>
      {source && results ? (
        <Split percent={editorWidth} first={source} second={results} />
      ) : (
        source || results
      )}
      <Footer site={site} showsSource={showsSource} />
    </div>
  );
}

function Footer({ site, showsSource }: { site: URL; showsSource: boolean }) {
  const session = useSession();
  const workspace = session.workspace.value;
  const [original] = useState(workspace);
  const { fragment = "" } = useLink(workspace);
  return (
    <div class="footer">
      {showsSource && workspace.files.length > 1 ? (
        <Segments
          label="Files"
          value={workspace.view.file}
          choices={workspace.files.map(({ name }, index) => [index, name] as const)}
          onChange={(file) => session.setView({ file })}
        />
      ) : (
        <b class="muted">scoplab</b>
      )}
      <span class="actions">
        {!sameData(writtenPart(workspace), writtenPart(original)) && (
          <Button
            icon={RotateCcw}
            tone="quiet"
            label="Reset"
            onClick={() => session.load(original)}
          />
        )}
        <a
          class="button quiet"
          href={new URL(`#${fragment}`, site).href}
          target="_blank"
          rel="noopener"
        >
          <ExternalLink size={15} />
          Open in playground
        </a>
      </span>
    </div>
  );
}
