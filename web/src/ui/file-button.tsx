import { FolderUp, Upload } from "lucide-preact";
import { useRef } from "preact/hooks";
import { Button } from "./controls.tsx";

interface Props {
  label: string;
  /** Adds a button that chooses a folder. */
  folderLabel?: string;
  accept: string;
  multiple?: boolean;
  onFiles(files: File[]): void;
}

export function FileButton({ label, folderLabel, accept, multiple, onFiles }: Props) {
  const input = useRef<HTMLInputElement>(null);

  function choose(folder: boolean) {
    input.current?.toggleAttribute("webkitdirectory", folder);
    input.current?.click();
  }

  return (
    <>
      <Button icon={Upload} label={label} onClick={() => choose(false)} />
      {folderLabel && <Button icon={FolderUp} label={folderLabel} onClick={() => choose(true)} />}
      <input
        ref={input}
        type="file"
        hidden
        accept={accept}
        multiple={multiple}
        onChange={({ currentTarget }) => {
          const files = [...(currentTarget.files ?? [])];
          // The same file must count as a change the next time.
          currentTarget.value = "";
          if (files.length > 0) onFiles(files);
        }}
      />
    </>
  );
}
