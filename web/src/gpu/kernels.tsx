/** The regions of a mapping: their transfers, and the launch and the accesses of each kernel. */

import { useState } from "preact/hooks";
import { freshValue, useReport } from "../compiler/use-report.ts";
import type { GpuAccess, GpuAxis, GpuKernel, GpuRegion } from "../generated/reports.ts";
import { useSession } from "../state/session.ts";
import { count, formatBytes } from "../ui/format.ts";
import { Linked, Place } from "../ui/linked.tsx";
import { Prose } from "../ui/prose.tsx";
import { GridPicture } from "./grid-picture.tsx";

const MEMORIES: Record<GpuAccess["memory"], string> = {
  global: "global memory",
  shared: "shared memory",
  register: "a register",
  argument: "an argument",
};

const PATTERNS: Record<GpuAccess["pattern"], [tone: string, title: string]> = {
  coalesced: ["parallel", "coalesced"],
  broadcast: ["parallel", "one element for a warp"],
  strided: ["warning", "not coalesced"],
  irregular: ["warning", "not known to coalesce"],
};

const quoted = (names: string[]) => names.map((name) => `\`${name}\``).join(", ");

export function Regions({ regions, force }: { regions: GpuRegion[]; force: boolean }) {
  const all = regions.flatMap(({ kernels }) => kernels);
  return (
    <>
      {regions.map(({ function: name, range, verdict, transfers, kernels }, index) => {
        const sent = transfers.filter(({ upload }) => upload).map(({ array }) => array);
        const fetched = transfers.filter(({ download }) => download);
        const notes = fetched.map(({ array, note }) => `\`${array}\`${note ? ` (${note})` : ""}`);
        return (
          <article key={index}>
            <div class="scop-heading">
              <h2>{name}</h2>
              <Place range={range} />
              <span class="muted">{verdict}</span>
            </div>
            <dl class="facts">
              <Fact term="To the GPU" text={quoted(sent) || "nothing"} />
              <Fact term="Back" text={notes.join(", ") || "nothing"} />
            </dl>
            {kernels.map((kernel) => (
              <Kernel
                key={kernel.name}
                kernel={kernel}
                number={all.indexOf(kernel)}
                force={force}
              />
            ))}
          </article>
        );
      })}
    </>
  );
}

function Fact({ term, text }: { term: string; text: string }) {
  return (
    <div>
      <dt>{term}</dt>
      <dd>
        <Prose text={text} />
      </dd>
    </div>
  );
}

function describeAxis({ name, threads, points, workgroups, reduces }: GpuAxis): string {
  const each = points > 1 ? ` with ${points} iterations each` : "";
  const grid = reduces
    ? `they reduce it in ${workgroups > 1 ? "up to " : ""}${count(workgroups, "workgroup")}`
    : `a workgroup for every ${count(threads * points, "iteration")}`;
  return `\`${name}\` on ${count(threads, "thread")}${each}; ${grid}`;
}

function Kernel({ kernel, number, force }: { kernel: GpuKernel; number: number; force: boolean }) {
  const { name, range, host_loops, axes, shared_bytes, accesses } = kernel;
  const [isOpen, setOpen] = useState(number === 0);
  const input = useSession().input.value;
  const picture = freshValue(useReport("gpu_picture", isOpen ? [input, force, number] : null));
  const shape = axes.map(({ threads }) => threads).join(" × ");
  return (
    <details class="card" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class="card-title">
        <code>{name}</code>
        <span class="muted trailing">{shape ? `workgroups of ${shape}` : "one thread"}</span>
      </summary>
      <dl class="facts">
        <div>
          <dt>Launched</dt>
          <dd>
            <Prose
              text={host_loops.length > 0 ? `in each iteration of ${quoted(host_loops)}` : "once"}
            />
            , for <Place range={range} />
          </dd>
        </div>
        {axes.map((axis, at) => (
          <Fact key={at} term={`Along ${"xyz"[at]}`} text={describeAxis(axis)} />
        ))}
        {shared_bytes > 0 && <Fact term="Shared" text={formatBytes(shared_bytes)} />}
      </dl>
      {accesses.length > 0 && (
        <table class="gpu-accesses" aria-label={`Accesses of ${name}`}>
          <tbody>
            {accesses.map((access, at) => (
              <Access key={at} {...access} />
            ))}
          </tbody>
        </table>
      )}
      {picture && picture.runs.length > 0 && <GridPicture picture={picture} axes={axes} />}
    </details>
  );
}

function Access({ text, range, is_write, memory, pattern }: GpuAccess) {
  const [tone, title] = PATTERNS[pattern];
  return (
    <Linked as="tr" ranges={[range]}>
      <td>
        <code>{text}</code>
      </td>
      <td class="muted">
        {is_write ? "written to" : "read from"} {MEMORIES[memory]}
      </td>
      <td>{memory !== "argument" && <span class={`badge ${tone}`}>{title}</span>}</td>
    </Linked>
  );
}
