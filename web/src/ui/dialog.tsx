import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { IconButton } from "./controls.tsx";

interface Props {
  title: string;
  size?: "wide" | "narrow";
  onClose(): void;
  children: ComponentChildren;
}

/** A modal dialog that is open while it is mounted. Escape or a click outside closes it. */
export function Dialog({ title, size = "narrow", onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing, unlike removal, gives the focus back to the button that opened it.
    return () => element?.close();
  }, []);

  return (
    <dialog
      ref={dialog}
      class={size}
      aria-labelledby={titleId}
      onCancel={onClose}
      // The second click of a double click that opened it is not meant to close it.
      onMouseDown={(event) => event.target === event.currentTarget && event.detail < 2 && onClose()}
    >
      <div class="dialog-title">
        <h2 id={titleId}>{title}</h2>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </div>
      <div class="dialog-body">{children}</div>
    </dialog>
  );
}
