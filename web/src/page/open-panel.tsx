import { FilePlus, Trash2, Undo2 } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { AddressBar } from "../state/address-bar.ts";
import { type Draft, deletedDrafts, listDrafts, unsavedDrafts } from "../state/drafts.ts";
import { listNames } from "../state/file-names.ts";
import { DEFAULT_VIEW, type Workspace } from "../state/workspace.ts";
import { Capped } from "../ui/capped.tsx";
import { Button, IconButton } from "../ui/controls.tsx";
import { DiskButtons } from "./disk-buttons.tsx";

const BLANK: Workspace = {
  files: [{ name: "kernel.c", text: "" }],
  options: {},
  view: DEFAULT_VIEW,
};
const EXCERPT_LENGTH = 160;

interface Props {
  addressBar: AddressBar;
  onDone(): void;
}

export function OpenPanel({ addressBar, onDone }: Props) {
  // No row moves while the panel is open, or a double click would delete two.
  const [drafts] = useState(() => [...listDrafts(), ...deletedDrafts.value.values()]);

  function open(workspace: Workspace, draft?: string) {
    onDone();
    addressBar.open(workspace, draft);
  }

  return (
    <>
      <div class="row">
        <Button icon={FilePlus} label="Empty program" onClick={() => open(BLANK)} />
        <DiskButtons addressBar={addressBar} onDone={onDone} />
      </div>
      <p class="muted">
        You can also drop files and folders on the page. Nothing leaves your browser.
      </p>
      {drafts.length > 0 && <h3>Your work in this browser</h3>}
      <ul class="menu drafts">
        <Capped items={drafts} noun="program" limit={200} as="li">
          {(draft) => (
            <DraftRow
              key={draft.id}
              draft={draft}
              addressBar={addressBar}
              onOpen={() => open(draft.workspace, draft.id)}
            />
          )}
        </Capped>
      </ul>
    </>
  );
}

interface DraftRowProps {
  draft: Draft;
  addressBar: AddressBar;
  onOpen(): void;
}

function DraftRow({ draft, addressBar, onOpen }: DraftRowProps) {
  const { files } = draft.workspace;
  const names = listNames(files);
  const isDeleted = deletedDrafts.value.has(draft.id);
  const row = useRef<HTMLLIElement>(null);
  const wasDeleted = useRef(isDeleted);
  // The button that was pressed is gone, and the one that reverses it takes the focus.
  useLayoutEffect(() => {
    if (wasDeleted.current !== isDeleted) row.current?.querySelectorAll("button")[1]?.focus();
    wasDeleted.current = isDeleted;
  }, [isDeleted]);

  const time = new Date(draft.savedAt).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "short",
  });
  return (
    <li ref={row} class={isDeleted ? "deleted" : undefined}>
      <button type="button" class="draft" disabled={isDeleted} onClick={onOpen}>
        <b>{names}</b>
        {unsavedDrafts.value.has(draft.id) ? (
          <span class="badge error">not saved</span>
        ) : (
          <span class="muted">{isDeleted ? "deleted" : time}</span>
        )}
        <code class="muted">{files[0]?.text.slice(0, EXCERPT_LENGTH)}</code>
      </button>
      {isDeleted ? (
        <Button icon={Undo2} label="Undo" onClick={() => addressBar.restore(draft)} />
      ) : (
        <IconButton
          icon={Trash2}
          label={`Delete ${names}`}
          onClick={() => addressBar.delete(draft)}
        />
      )}
    </li>
  );
}
