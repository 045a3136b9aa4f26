import { ExportButtons } from "../ui/export.tsx";
import { Printed } from "../ui/printed.tsx";

/** One of a program's two output streams, if anything was written to it. */
export function Stream({ title, file, text }: { title: string; file: string; text: string }) {
  if (text === "") return null;
  return (
    <div>
      <h3 class="row">
        {title} <ExportButtons name={file} text={text} />
      </h3>
      <Printed text={text} />
    </div>
  );
}
