import { batch } from "@preact/signals";
import { Pencil, Plus, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import type { TextFile } from "../generated/reports.ts";
import { useSession } from "../state/session.ts";
import { Button, IconButton } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ExportButtons } from "../ui/export.tsx";

/** The files of the program. They are buttons, not tabs: on this page a tab is a view. */
export function FileBar() {
  const session = useSession();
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

  const position = files.indexOf(open);
  return (
    <div class="file-bar">
      <fieldset aria-label="Files">
        {files.map((each, file) => (
          <button
            key={file}
            type="button"
            aria-pressed={each === open}
            onClick={() => session.setView({ file })}
          >
            {each.name}
          </button>
        ))}
      </fieldset>
      <IconButton icon={Plus} label="Add a file" onClick={() => setEditing("new")} />
      <IconButton
        icon={Pencil}
        label={`Rename or remove ${open.name}`}
        onClick={() => setEditing("open")}
      />
      <ExportButtons name={open.name} text={open.text} />
      {editing === "new" && (
        <Dialog title="Add a file" onClose={() => setEditing(null)}>
          <NameForm
            name=""
            action="Add"
            others={files}
            onName={(name) => change([...files, { name, text: "" }], files.length)}
          />
        </Dialog>
      )}
      {editing === "open" && (
        <Dialog title={open.name} onClose={() => setEditing(null)}>
          <NameForm
            name={open.name}
            action="Rename"
            others={files.toSpliced(position, 1)}
            onName={(name) => {
              session.renameFile(open.name, name);
              setEditing(null);
            }}
          />
          {files.length > 1 && (
            <Button
              icon={Trash2}
              label="Remove it from the program"
              onClick={() => change(files.toSpliced(position, 1), 0)}
            />
          )}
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
