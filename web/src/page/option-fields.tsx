/** The options that are typed. They take effect on Enter or on leaving: half of one is only an error. */

import { type Signal, useSignal } from "@preact/signals";
import { useId, useLayoutEffect } from "preact/hooks";
import { describeFailure } from "../compiler/use-report.ts";
import type { Options } from "../generated/reports.ts";
import { asDirective, parseMacros, printMacros } from "../state/macros.ts";
import type { Notices } from "../state/notices.ts";
import { type Session, useSession } from "../state/session.ts";
import { formatInteger } from "../ui/format.ts";

const MAX_NUMBER = 1 << 20;

function wholeNumber(text: string, advice = ""): number | null {
  if (text === "") return null;
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= MAX_NUMBER) return Number(text);
  throw new Error(`Write one whole number from 1 to ${formatInteger(MAX_NUMBER)}.${advice}`);
}

const pattern = { hint: "a regular expression", parse: (text: string) => text || null };

const FIELDS = {
  defines: { label: "Macros", hint: "N=100 DEBUG", parse: parseMacros },
  tile_size: {
    label: "Tile size",
    hint: "from the cache model",
    parse: (text: string) =>
      wholeNumber(text, " It holds for every loop; a tile step under Transform takes several."),
  },
  only_functions: { label: "Only functions", ...pattern },
  skip_functions: { label: "Skip functions", ...pattern },
  only_line: { label: "Only the SCoP at line", hint: "all", parse: wholeNumber },
};

type Name = keyof typeof FIELDS;

/** The texts that have not taken effect. */
export type Typed = Signal<ReadonlyMap<Name, string>>;

function read(name: Name, text: string): { changes?: Partial<Options>; problem?: string } {
  try {
    return { changes: { [name]: FIELDS[name].parse(text.trim()) } };
  } catch (error) {
    return { problem: describeFailure(error) };
  }
}

function apply(session: Session, typed: Typed): void {
  const refused = new Map<Name, string>();
  for (const [name, text] of typed.value) {
    const { changes } = read(name, text);
    if (changes) session.setOptions(changes);
    else refused.set(name, text);
  }
  typed.value = refused;
}

/** When the panel closes, each text takes effect or the page says why not. */
export function useTyped(notices: Notices): Typed {
  const session = useSession();
  const typed: Typed = useSignal(new Map());
  useLayoutEffect(() => {
    notices.tell("options", undefined);
    return () => {
      apply(session, typed);
      const message = [...typed.value]
        .map(
          ([name, text]) =>
            `${FIELDS[name].label}: “${text}” is not used. ${read(name, text).problem}`,
        )
        .join(" ");
      if (message) notices.tell("options", { message, tone: "problem" });
    };
  }, []);
  return typed;
}

export function OptionField({ name, typed }: { name: Name; typed: Typed }) {
  const session = useSession();
  const remarkId = useId();
  const value = session.options.value[name];
  const text =
    typed.value.get(name) ?? (Array.isArray(value) ? printMacros(value) : `${value ?? ""}`);
  const { changes, problem } = read(name, text);
  return (
    <div>
      <label class="field">
        <span>{FIELDS[name].label}</span>
        <input
          type="text"
          spellcheck={false}
          autocapitalize="off"
          placeholder={FIELDS[name].hint}
          value={text}
          aria-invalid={problem !== undefined}
          aria-describedby={remarkId}
          onInput={({ currentTarget }) => {
            typed.value = new Map(typed.value).set(name, currentTarget.value);
          }}
          onBlur={() => apply(session, typed)}
          onKeyDown={(event) => event.key === "Enter" && apply(session, typed)}
        />
      </label>
      <div id={remarkId} class="field-remark">
        {problem && <p role="alert">{problem}</p>}
        {changes?.defines?.map((macro, index) => (
          <code key={index}>{asDirective(macro)}</code>
        ))}
      </div>
    </div>
  );
}
