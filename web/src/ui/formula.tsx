import { islLanguage } from "../editor/languages.ts";
import { useSession } from "../state/session.ts";
import { Code } from "./code.tsx";
import { Segments } from "./controls.tsx";
import { IslMath } from "./isl-math.tsx";

/** A set or a map, in the notation that the reader has chosen. */
export function Formula({ text }: { text: string }) {
  const { notation } = useSession().view.value;
  return notation === "math" ? (
    <IslMath text={text} />
  ) : (
    <Code text={text} language={islLanguage} />
  );
}

export function NotationChoice() {
  const session = useSession();
  return (
    <Segments
      label="Notation"
      value={session.view.value.notation}
      choices={
        [
          ["math", "Mathematics"],
          ["isl", "isl text"],
        ] as const
      }
      onChange={(notation) => session.setView({ notation })}
    />
  );
}
