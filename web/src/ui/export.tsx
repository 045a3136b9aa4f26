import { useSignal } from "@preact/signals";
import { Check, Copy, Download, X } from "lucide-preact";
import { IconButton } from "./controls.tsx";

const FEEDBACK_MS = 1500;

export function download(name: string, content: Blob | string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content instanceof Blob ? content : new Blob([content]));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }) {
  const outcome = useSignal<"copied" | "refused" | null>(null);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      outcome.value = "copied";
    } catch {
      outcome.value = "refused";
    }
    setTimeout(() => {
      outcome.value = null;
    }, FEEDBACK_MS);
  }

  if (outcome.value === "copied") return <IconButton icon={Check} label="Copied" onClick={copy} />;
  if (outcome.value === "refused") {
    return <IconButton icon={X} label="The browser refused to copy" onClick={copy} />;
  }
  return <IconButton icon={Copy} label={label} onClick={copy} />;
}

/** Copies or downloads an output. */
export function ExportButtons({ name, text }: { name: string; text: string }) {
  return (
    <span class="actions">
      <CopyButton text={text} />
      <IconButton icon={Download} label={`Download ${name}`} onClick={() => download(name, text)} />
    </span>
  );
}

/** A text to take away, with a button that copies it. */
export function CopyField({ label, text }: { label: string; text: string }) {
  return (
    <div class="copy-field">
      <h3>{label}</h3>
      <CopyButton text={text} label={`Copy: ${label}`} />
      <textarea
        readOnly
        aria-label={label}
        rows={Math.min(6, text.split("\n").length + 1)}
        value={text}
        onFocus={(event) => event.currentTarget.select()}
      />
    </div>
  );
}
