import { X } from "lucide-preact";
import type { Notices } from "../state/notices.ts";
import { Button, IconButton } from "../ui/controls.tsx";

export function NoticeBar({ notices }: { notices: Notices }) {
  return (
    <div class="notices">
      {[...notices.shown.value].map(([topic, { message, tone, action }]) => (
        <div key={topic} class={`notice ${tone}`} role={tone === "problem" ? "alert" : "status"}>
          <span>{message}</span>
          {action && <Button label={action.label} onClick={action.run} />}
          <span class="actions">
            <IconButton icon={X} label="Dismiss" onClick={() => notices.tell(topic, undefined)} />
          </span>
        </div>
      ))}
    </div>
  );
}
