import { useLayoutEffect, useRef } from "preact/hooks";
import { useSession } from "../state/session.ts";

/** More files than this go into a list that drops down. */
const MAX_BUTTONS = 5;

/** The files of the program. They are buttons, not tabs: on this page a tab is a view. */
export function FileChoice() {
  const session = useSession();
  const files = session.files.value;
  const open = files.indexOf(session.openFile.value);
  const strip = useRef<HTMLFieldSetElement>(null);
  useLayoutEffect(() => {
    const button = strip.current?.querySelectorAll("button")[open];
    if (!strip.current || !button) return;
    // `scrollIntoView` would also move the page around an embedded playground.
    strip.current.scrollLeft =
      button.offsetLeft - (strip.current.clientWidth - button.clientWidth) / 2;
  }, [open, files.length]);

  if (files.length > MAX_BUTTONS) {
    return (
      <select
        class="files"
        aria-label="Files"
        value={open}
        onChange={({ currentTarget }) => session.setView({ file: currentTarget.selectedIndex })}
      >
        {files.map(({ name }, file) => (
          <option key={name} value={file}>
            {name}
          </option>
        ))}
      </select>
    );
  }
  return (
    <fieldset class="files" aria-label="Files" ref={strip}>
      {files.map(({ name }, file) => (
        <button
          key={file}
          type="button"
          aria-pressed={file === open}
          onClick={() => session.setView({ file })}
        >
          {name}
        </button>
      ))}
    </fieldset>
  );
}
