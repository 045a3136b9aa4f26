import type { AddressBar } from "../state/address-bar.ts";
import { FileButton } from "../ui/file-button.tsx";
import { chosenFiles } from "./disk.ts";
import { openFiles } from "./open-files.ts";

interface Props {
  addressBar: AddressBar;
  adding?: boolean;
  onDone(): void;
}

export function DiskButtons({ addressBar, adding, onDone }: Props) {
  return (
    <FileButton
      label="Files from disk"
      folderLabel="A folder"
      accept=".c,.h,.i,.inc,.inl,.def,.jscop,.transformed,.txt"
      multiple
      onFiles={(files) => {
        onDone();
        void openFiles(addressBar, chosenFiles(files), { adding });
      }}
    />
  );
}
