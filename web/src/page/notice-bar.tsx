import { X } from "lucide-preact";
import type { AddressBar } from "../state/address-bar.ts";
import { Button, IconButton } from "../ui/controls.tsx";

export function NoticeBar({ addressBar }: { addressBar: AddressBar }) {
  if (!addressBar.notice.value) return null;
  const { message, tone, displaced } = addressBar.notice.value;
  return (
    <div class={`notice ${tone}`} role={tone === "problem" ? "alert" : "status"}>
      <span>{message}</span>
      {displaced && (
        <Button
          label="Back to my work"
          onClick={() => addressBar.open(displaced.workspace, displaced.id)}
        />
      )}
      <span class="actions">
        <IconButton
          icon={X}
          label="Dismiss"
          onClick={() => {
            addressBar.notice.value = null;
          }}
        />
      </span>
    </div>
  );
}
