import { FilePlus, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import type { AddressBar } from "../state/address-bar.ts";
import { type Draft, deleteDraft, listDrafts } from "../state/drafts.ts";
import { DEFAULT_VIEW, type Workspace } from "../state/workspace.ts";
import { Button, IconButton } from "../ui/controls.tsx";
import { FileButton } from "../ui/file-button.tsx";
import { openFiles } from "./open-files.ts";

const BLANK: Workspace = {
  files: [{ name: "kernel.c", text: "" }],
  options: {},
  view: DEFAULT_VIEW,
};
const EXCERPT_LENGTH = 160;

export function OpenPanel({ addressBar, onDone }: { addressBar: AddressBar; onDone(): void }) {
  const [drafts, setDrafts] = useState(listDrafts);

  function open(workspace: Workspace, draft?: string) {
    onDone();
    addressBar.open(workspace, draft);
  }

  function remove({ id }: Draft) {
    deleteDraft(id);
    setDrafts(listDrafts());
  }

  return (
    <>
      <div class="row">
        <Button icon={FilePlus} label="Empty program" onClick={() => open(BLANK)} />
        <FileButton
          label="Files from disk"
          accept=".c,.h,.i,.jscop,.transformed,.txt"
          multiple
          onFiles={(files) => {
            onDone();
            void openFiles(addressBar, files);
          }}
        />
      </div>
      <p class="muted">
        You can also drop files on the page, headers included. Nothing leaves your browser.
      </p>
      {drafts.length > 0 && <h3>Your work in this browser</h3>}
      <ul class="menu">
        {drafts.map((draft) => {
          const { files } = draft.workspace;
          const names = files.map(({ name }) => name).join(", ");
          return (
            <li key={draft.id}>
              <button type="button" class="draft" onClick={() => open(draft.workspace, draft.id)}>
                <b>{names}</b>
                <span class="muted">
                  {new Date(draft.savedAt).toLocaleString(undefined, {
                    dateStyle: "medium",
                    timeStyle: "short",
                  })}
                </span>
                <code class="muted">{files[0]?.text.slice(0, EXCERPT_LENGTH)}</code>
              </button>
              <IconButton icon={Trash2} label={`Delete ${names}`} onClick={() => remove(draft)} />
            </li>
          );
        })}
      </ul>
    </>
  );
}
