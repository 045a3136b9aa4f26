//! `scoplab analyze --cost`: its flags, and its report as text for people.

use std::fmt::{self, Display, Formatter};
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use scoplab_pipeline::Session;
use scoplab_pipeline::report::*;
use serde::Serialize;

use crate::arguments::parameter;
use crate::output;

const COST: &str = "Cost";

#[derive(Args)]
pub struct CostFlags {
    /// Print what the loops cost: counts, cache traffic, cycles and bottlenecks
    #[arg(long, conflicts_with = "polly", help_heading = COST)]
    pub cost: bool,
    /// Give a SCoP's parameter a value; the others are chosen
    #[arg(long = "param", value_name = "NAME=NUMBER", value_parser = parameter, value_delimiter = ',', requires = "cost", help_heading = COST)]
    parameters: Vec<(String, f64)>,
    /// The core to predict for [default: zen3, or skylake for avx512 and icelake for avx512icl and zen4]
    #[arg(long, requires = "cost", help_heading = COST)]
    core: Option<Core>,
    /// The size of each cache, such as 32K,512K,32M [default: the core's]
    #[arg(long = "cache", value_name = "BYTES", value_parser = bytes, value_delimiter = ',', requires = "cost", help_heading = COST)]
    cache_bytes: Vec<u32>,
    /// Also count the misses in the cache simulator
    #[arg(long, requires = "cost", help_heading = COST)]
    simulate: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Core {
    Zen3,
    Skylake,
    Icelake,
}

fn bytes(text: &str) -> Result<u32, &'static str> {
    let (digits, unit) =
        text.split_at(text.find(|it: char| !it.is_ascii_digit()).unwrap_or(text.len()));
    let units = [["", "B", "B"], ["K", "KB", "KIB"], ["M", "MB", "MIB"]];
    let power = units.iter().position(|names| names.contains(&&*unit.to_uppercase()));
    let size = power.and_then(|power| digits.parse::<u32>().ok()?.checked_mul(1 << (10 * power)));
    size.ok_or("write it as a number of bytes, or such as 32K or 8M")
}

impl CostFlags {
    /// Exits if they make no sense.
    pub fn request(self) -> CostRequest {
        let request = CostRequest {
            sizes: self.parameters.into_iter().collect(),
            core: self.core.map(|core| match core {
                Core::Zen3 => CoreName::Zen3,
                Core::Skylake => CoreName::Skylake,
                Core::Icelake => CoreName::Icelake,
            }),
            cache_bytes: self.cache_bytes,
            simulate: self.simulate,
            ..CostRequest::default()
        };
        if let Err(message) = request.validate() {
            clap::Error::raw(clap::error::ErrorKind::InvalidValue, message + "\n").exit();
        }
        request
    }
}

#[derive(Serialize)]
struct WithCost<'a> {
    #[serde(flatten)]
    analysis: Analysis,
    cost: &'a Cost,
}

pub fn analyze(
    session: &Session,
    request: &CostRequest,
    json: bool,
    report: impl Fn(&[Diagnostic]) -> ExitCode,
) -> Result<ExitCode> {
    let cost = session.cost(request);
    let sizes = cost
        .scops
        .iter()
        .flat_map(|it| &it.sizes)
        .chain(cost.simulations.iter().flat_map(|it| &it.sizes));
    let known: std::collections::BTreeSet<&str> = sizes.map(|it| it.name.as_str()).collect();
    let is_faulty = has_errors(&cost.diagnostics);
    if let Some(name) =
        request.sizes.keys().find(|name| !is_faulty && !known.contains(name.as_str()))
    {
        let names = if known.is_empty() { "none".into() } else { Vec::from_iter(known).join(", ") };
        bail!("no SCoP has a parameter `{name}`; there are: {names}");
    }
    if json {
        output::print(
            serde_json::to_string_pretty(&WithCost { analysis: session.analyze(), cost: &cost })?
                + "\n",
        )?;
    } else if !is_faulty {
        output::print(Text(&cost).to_string())?;
    }
    Ok(report(&cost.diagnostics))
}

struct Text<'a>(&'a Cost);

impl Display for Text<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Cost { machine, scops, inner_loops, original_inner_loops, simulations, .. } = self.0;
        let cache =
            |it: &MemoryLevel| Some(format!("{} {} KiB", it.name, f64::from(it.bytes?) / 1024.0));
        let caches = Vec::from_iter(machine.levels.iter().filter_map(cache)).join(", ");
        writeln!(
            out,
            "For one core of {} at {} GHz, with {caches}. ≈ marks an estimate.",
            machine.name, machine.gigahertz
        )?;
        for scop in scops {
            let (number, lines) = (scop.scop + 1, (scop.range.line, scop.range.end_line));
            writeln!(
                out,
                "\nSCoP {number} in {}, lines {}-{}{}",
                scop.function,
                lines.0,
                lines.1,
                at(&scop.sizes)
            )?;
            scop.notes.iter().try_for_each(|note| writeln!(out, "  {note}"))?;
            write_schedule(out, "As written", &scop.original, machine)?;
            scop.optimized
                .iter()
                .try_for_each(|it| write_schedule(out, "Optimized", it, machine))?;
        }
        for SimulatedMisses { function, sizes, original, optimized } in simulations {
            writeln!(out, "\nSimulated misses of a call of {function}{}", at(sizes))?;
            for (level, (before, after)) in
                machine.levels.iter().zip(original.iter().zip(optimized))
            {
                writeln!(
                    out,
                    "  {}: {} as written, {} optimized",
                    level.name, before.text, after.text
                )?;
            }
        }
        write_loops(out, "Innermost loops as written", original_inner_loops)?;
        write_loops(out, "Innermost loops", inner_loops)?;
        if scops.is_empty() && inner_loops.is_empty() {
            writeln!(out, "There are no loops.")?;
        }
        Ok(())
    }
}

pub fn at(sizes: &[WorkloadSize]) -> String {
    let all = Vec::from_iter(sizes.iter().map(|it| format!("{} = {}", it.name, it.value)));
    if all.is_empty() { String::new() } else { format!(", at {}", all.join(", ")) }
}

fn write_figure(out: &mut Formatter, name: &str, figure: &Figure, remark: &str) -> fmt::Result {
    let sign = if figure.certainty == Certainty::Estimate { "≈" } else { "=" };
    let formula = figure.formula.as_ref().map(|it| format!("  {sign} {it}")).unwrap_or_default();
    writeln!(out, "    {name:28} {:>20}{formula}{remark}", figure.text)
}

fn write_schedule(
    out: &mut Formatter,
    title: &str,
    cost: &ScheduleCost,
    machine: &CostMachine,
) -> fmt::Result {
    writeln!(out, "  {title}")?;
    let condition =
        |it: &Figure| it.condition.as_ref().map(|it| format!(", if {it}")).unwrap_or_default();
    for StatementCost { name, instances, .. } in &cost.statements {
        write_figure(out, &format!("instances of {name}"), instances, &condition(instances))?;
    }
    write_figure(out, "floating-point operations", &cost.flops, &condition(&cost.flops))?;
    for ArrayCost { name, footprint } in &cost.arrays {
        write_figure(out, &format!("footprint of {name}"), footprint, &condition(footprint))?;
    }
    for LoopCost { name, depth, is_tile, working_set, at, fits, .. } in &cost.loops {
        let name = format!(
            "{:1$}{2} {name}",
            "",
            *depth as usize,
            if *is_tile { "a tile, from" } else { "a run of" }
        );
        let fits = fits.as_ref().map(|it| format!(", fits {it}")).unwrap_or_default();
        write_figure(
            out,
            &name,
            working_set,
            &if at.is_empty() { fits } else { format!(", at {at}{fits}") },
        )?;
    }
    for (level, (traffic, misses)) in
        machine.levels.iter().zip(cost.traffic.iter().zip(&cost.misses))
    {
        let remark = misses.value.map(|_| format!(", {} misses", misses.text)).unwrap_or_default();
        write_figure(out, &format!("traffic into {}", level.name), traffic, &remark)?;
    }
    write_figure(out, "time", &cost.milliseconds, "")?;
    cost.nests.iter().try_for_each(|it| {
        writeln!(out, "    The nest of {}: {}", it.statements.join(", "), it.sentence)
    })
}

fn write_loops(out: &mut Formatter, title: &str, loops: &[LoopCycles]) -> fmt::Result {
    if !loops.is_empty() {
        writeln!(out, "\n{title}, in cycles for an iteration with its data in L1")?;
    }
    for LoopCycles {
        function, label, heading, cycles, bound_by, assumptions, instructions, ..
    } in loops
    {
        writeln!(out, "  {label} in {function} ({heading}): ≈ {cycles}, bound by {bound_by}")?;
        assumptions.iter().try_for_each(|it| writeln!(out, "    {it}"))?;
        instructions
            .iter()
            .filter(|it| it.on_chain)
            .try_for_each(|it| writeln!(out, "    > {}", it.text))?;
    }
    Ok(())
}
