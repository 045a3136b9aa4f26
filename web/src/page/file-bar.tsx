import { batch } from "@preact/signals";
import { Pencil, Plus, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { FileChoice } from "../editor/file-choice.tsx";
import type { TextFile } from "../generated/reports.ts";
import type { AddressBar } from "../state/address-bar.ts";
import { isHeader, listNames, withDistinctNames, withoutFolders } from "../state/file-names.ts";
import { Button, IconButton } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ExportButtons } from "../ui/export.tsx";
import { DiskButtons } from "./disk-buttons.tsx";

export function FileBar({ addressBar }: { addressBar: AddressBar }) {
  const { session, notices } = addressBar;
  const files = session.files.value;
  const open = session.openFile.value;
  const [editing, setEditing] = useState<"new" | "open" | null>(null);

  function change(changed: TextFile[], file: number) {
    batch(() => {
      session.files.value = changed;
      session.setView({ file });
    });
    setEditing(null);
  }

  /** Undoing it brings back the notice of the removal before, which can then be undone too. */
  function remove(removed: TextFile[]) {
    const earlier = notices.shown.value.get("removed");
    function run() {
      // A file that has taken the name meanwhile keeps it.
      const all = withDistinctNames([...session.files.value, ...removed]);
      const returning = all.splice(-removed.length);
      const places = removed.map((file) => files.indexOf(file));
      for (const [index, file] of returning.entries()) all.splice(places[index] ?? 0, 0, file);
      change(all, Math.min(files.indexOf(open), all.length - 1));
      notices.tell("removed", earlier);
    }
    const kept = files.filter((file) => !removed.includes(file));
    change(kept, Math.max(0, kept.indexOf(open)));
    const message = `Removed ${listNames(removed)}.`;
    notices.tell("removed", { message, tone: "information", action: { label: "Undo", run } });
  }

  const others = files.filter((file) => file !== open);
  const otherSources = others.filter((file) => !isHeader(file));
  return (
    <div class="file-bar">
      <FileChoice />
      <IconButton icon={Plus} label="Add a file" onClick={() => setEditing("new")} />
      <IconButton
        icon={Pencil}
        label={`Rename or remove ${open.name}`}
        onClick={() => setEditing("open")}
      />
      <ExportButtons name={withoutFolders(open.name)} text={open.text} />
      {editing === "new" && (
        <Dialog title="Add a file" onClose={() => setEditing(null)}>
          <NameForm
            name=""
            action="Add"
            others={files}
            onName={(name) => change([...files, { name, text: "" }], files.length)}
          />
          <div class="row">
            <DiskButtons addressBar={addressBar} adding onDone={() => setEditing(null)} />
          </div>
        </Dialog>
      )}
      {editing === "open" && (
        <Dialog title={open.name} onClose={() => setEditing(null)}>
          <NameForm
            name={open.name}
            action="Rename"
            others={others}
            onName={(name) => {
              session.renameFile(open.name, name);
              setEditing(null);
            }}
          />
          <div class="row">
            {others.length > 0 && (
              <Button
                icon={Trash2}
                label="Remove it from the program"
                onClick={() => remove([open])}
              />
            )}
            {otherSources.length > 0 && !isHeader(open) && (
              <Button label="Remove the other C files" onClick={() => remove(otherSources)} />
            )}
          </div>
        </Dialog>
      )}
    </div>
  );
}

interface NameFormProps {
  name: string;
  action: string;
  others: TextFile[];
  onName(name: string): void;
}

function NameForm({ name: initial, action, others, onName }: NameFormProps) {
  const [typed, setTyped] = useState(initial);
  const name = typed.trim();
  const taken = others.some((other) => other.name === name);
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onName(name);
      }}
    >
      <div class="row">
        <label class="field">
          <span>Name</span>
          <input
            type="text"
            autofocus
            spellcheck={false}
            autocapitalize="off"
            required
            value={typed}
            placeholder="sizes.h"
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
        </label>
        <button
          type="submit"
          class="button primary"
          disabled={taken || name === "" || name.startsWith("<")}
        >
          {action}
        </button>
      </div>
      <p class="muted">
        {taken
          ? "Another file has this name."
          : "A name ending in .h is there to be included. Other files are compiled and linked."}
      </p>
    </form>
  );
}
