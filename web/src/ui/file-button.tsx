import { Upload } from "lucide-preact";
import { useRef } from "preact/hooks";
import { Button } from "./controls.tsx";

interface Props {
  label: string;
  accept: string;
  multiple?: boolean;
  onFiles(files: File[]): void;
}

export function FileButton({ label, accept, multiple, onFiles }: Props) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button icon={Upload} label={label} onClick={() => input.current?.click()} />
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
