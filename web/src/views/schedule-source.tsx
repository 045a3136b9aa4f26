import type { ComponentChildren } from "preact";
import type { ScheduleSource } from "../generated/reports.ts";
import { inForce } from "../state/schedule-source.ts";
import { useSession } from "../state/session.ts";
import { Empty } from "../ui/answer.tsx";
import { Button } from "../ui/controls.tsx";

function Switch({ to, label }: { to: ScheduleSource; label: string }) {
  const session = useSession();
  if (session.readOnly.value) return null;
  return <Button label={label} onClick={() => session.setOptions({ schedule_from: to })} />;
}

/** Says which of the script and the JSCoP file gives the schedule, where there is a choice. */
export function ScheduleSourceBar() {
  const options = useSession().options.value;
  const { script, jscop } = inForce(options);
  if (options.jscop === null || (jscop && options.script === null)) return null;
  const aside = script
    ? "The schedule comes from the script. The JSCoP file is set aside."
    : "The JSCoP file is set aside.";
  const imported = script
    ? "The schedule comes from the JSCoP file, and then from the script."
    : "The schedule comes from the JSCoP file. The script is set aside.";
  return (
    <section class="notice" aria-label="Source of the schedule">
      <span>{jscop ? imported : aside}</span>
      {jscop ? (
        <Switch to="script" label="Use the script" />
      ) : (
        <Switch to="jscop" label="Use the JSCoP file" />
      )}
    </section>
  );
}

/** Steps that no other view follows would contradict them, so a script that is set aside is hidden. */
export function UnlessImported({ children }: { children: ComponentChildren }) {
  const options = useSession().options.value;
  const { script, jscop } = inForce(options);
  if (jscop && !script) {
    return (
      <Empty title="The schedule comes from the JSCoP file">
        <p>
          {options.script === null ? "A script takes its place." : "Your script is set aside."} You
          can switch between the two, and both are kept.
        </p>
        <Switch to="script" label={options.script === null ? "Write a script" : "Use the script"} />
      </Empty>
    );
  }
  return (
    <div class="column">
      <ScheduleSourceBar />
      {children}
    </div>
  );
}
