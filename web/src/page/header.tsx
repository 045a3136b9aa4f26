import { useSignalEffect } from "@preact/signals";
import {
  BookOpen,
  Contrast,
  FolderOpen,
  GraduationCap,
  LayoutGrid,
  Link,
  SlidersHorizontal,
} from "lucide-preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { Gallery } from "../learn/gallery.tsx";
import { TourContents } from "../learn/tour-contents.tsx";
import type { AddressBar } from "../state/address-bar.ts";
import { panelOptions } from "../state/options.ts";
import { OPTIONS_FILE } from "../state/session.ts";
import type { Workspace } from "../state/workspace.ts";
import { Button, IconButton } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { OpenPanel } from "./open-panel.tsx";
import { OptionsPanel } from "./options-panel.tsx";
import { SharePanel } from "./share-panel.tsx";
import { toggleTheme } from "./theme.ts";

type Panel = "Examples" | "Tour" | "Open" | "Options" | "Share";

export function Header({ addressBar }: { addressBar: AddressBar }) {
  const [panel, setPanel] = useState<Panel | null>(null);
  const { session, notices } = addressBar;
  const changes = Object.keys(panelOptions(session.changedOptions.value)).length;
  const close = () => setPanel(null);

  // A drop or the Back button can change the program beneath a panel.
  useLayoutEffect(() => session.files.subscribe(close), [session]);
  useSignalEffect(() => {
    if (session.revealed.value?.file === OPTIONS_FILE) setPanel("Options");
  });

  function open(workspace: Workspace) {
    close();
    addressBar.open(workspace);
  }

  return (
    <header>
      <h1>
        <img src="./icon.svg" alt="" width="24" height="24" />
        <span>scoplab</span>
      </h1>
      <Button
        icon={LayoutGrid}
        tone="quiet"
        label="Examples"
        onClick={() => setPanel("Examples")}
      />
      <Button icon={GraduationCap} tone="quiet" label="Tour" onClick={() => setPanel("Tour")} />
      <Button icon={FolderOpen} tone="quiet" label="Open" onClick={() => setPanel("Open")} />
      <Button
        icon={SlidersHorizontal}
        tone={changes ? "plain" : "quiet"}
        label={changes ? `Options (${changes})` : "Options"}
        onClick={() => setPanel("Options")}
      />
      <span class="actions">
        <a class="button quiet" href="./manual/">
          <BookOpen size={15} />
          <span>Manual</span>
        </a>
        <IconButton icon={Contrast} label="Switch between light and dark" onClick={toggleTheme} />
        <Button icon={Link} label="Share" onClick={() => setPanel("Share")} />
      </span>
      {panel && (
        <Dialog title={panel} size={panel === "Examples" ? "wide" : "narrow"} onClose={close}>
          {panel === "Examples" && <Gallery onOpen={open} />}
          {panel === "Tour" && <TourContents onOpen={open} />}
          {panel === "Open" && <OpenPanel addressBar={addressBar} onDone={close} />}
          {panel === "Options" && <OptionsPanel notices={notices} />}
          {panel === "Share" && <SharePanel />}
        </Dialog>
      )}
    </header>
  );
}
