import { useEffect } from "preact/hooks";
import * as v from "valibot";
import { SourcePane } from "../editor/source-pane.tsx";
import { Guide } from "../learn/guide.tsx";
import type { AddressBar } from "../state/address-bar.ts";
import { preference } from "../state/preference.ts";
import { SessionContext } from "../state/session.ts";
import { Split } from "../ui/split.tsx";
import { GroupedViews } from "../views/index.tsx";
import { FileBar } from "./file-bar.tsx";
import { Header } from "./header.tsx";
import { NoticeBar } from "./notice-bar.tsx";
import { acceptDrops } from "./open-files.ts";

const editorWidth = preference(
  "editor-width",
  v.pipe(v.number(), v.minValue(15), v.maxValue(85)),
  42,
);

export function App({ addressBar }: { addressBar: AddressBar }) {
  useEffect(() => acceptDrops(addressBar), [addressBar]);
  return (
    <SessionContext.Provider value={addressBar.session}>
      <div class="playground page">
        <Header addressBar={addressBar} />
        <main class="column">
          <NoticeBar notices={addressBar.notices} />
          <Split
            percent={editorWidth}
            first={
              <SourcePane>
                <FileBar addressBar={addressBar} />
                <Guide onOpen={(workspace) => addressBar.open(workspace)} />
              </SourcePane>
            }
            second={<GroupedViews />}
          />
        </main>
      </div>
    </SessionContext.Provider>
  );
}
