//! The time of an outermost loop, by the roofline model: that of the core or of the slowest level
//! of memory, whichever is longer. And what would shorten it.

use scoplab_cost::counts::Count;
use scoplab_cost::working_sets::WorkingSet;
use scoplab_polyhedral::model::{ArrayId, StatementId};
use scoplab_polyhedral::tree::{Member, RegisterAxis};

use super::assembly::InnerLoop;
use super::figure::{Unit, rounded};
use super::schedule::Subject;
use crate::report::{Bottleneck, NestCost};
use crate::{Cpu, FloatingPoint};

/// How many times as long a line takes in a walk down a column, which no prefetcher follows well.
const STRIDE_PENALTY: f64 = 3.0;
/// The cycles that it takes to enter and to leave an innermost loop.
const LOOP_OVERHEAD: f64 = 8.0;

pub(super) struct Timed<'a> {
    subject: &'a Subject<'a>,
    statements: Vec<StatementId>,
    operations: f64,
    /// For each cache, by array.
    misses: Option<&'a [Vec<f64>]>,
    loops: Vec<&'a WorkingSet<'a>>,
    /// The cycles of each loop of the assembly, and of what lies in none; with the statement that
    /// runs most there.
    core: Vec<(Option<&'a InnerLoop>, StatementId, f64)>,
}

impl<'a> Timed<'a> {
    pub fn new(
        subject: &'a Subject,
        statements: Vec<StatementId>,
        instances: &[Count],
        misses: Option<&'a [Vec<f64>]>,
        loops: &'a [WorkingSet],
    ) -> Timed<'a> {
        let loops = loops
            .iter()
            .filter(|it| it.statements.iter().all(|own| statements.contains(own)))
            .collect();
        let mut own = Timed {
            subject,
            statements: Vec::new(),
            operations: 0.0,
            misses,
            loops,
            core: Vec::new(),
        };
        let counts_integers = super::counts_integers(subject.scop);
        for &id in &statements {
            let (count, arithmetic) = (instances[id.0].to_f64(), subject.scop.arithmetic(id));
            own.operations += count
                * f64::from(if counts_integers { arithmetic.integer } else { arithmetic.floating });
            let (inner, cycles) = own.cycles_of(id);
            let is_same = |it: &&mut (Option<&InnerLoop>, _, _)| {
                it.0.zip(inner).is_some_and(|(a, b)| std::ptr::eq(a, b))
            };
            match own.core.iter_mut().find(is_same) {
                Some(known) if known.2 >= count * cycles => {}
                Some(known) => *known = (inner, id, count * cycles),
                None => own.core.push((inner, id, count * cycles)),
            }
        }
        Timed { statements, ..own }
    }

    /// The loop of the assembly that runs a statement, and the cycles for each instance.
    fn cycles_of(&self, id: StatementId) -> (Option<&'a InnerLoop>, f64) {
        let Subject { session, scop, tree, inner_loops, .. } = *self.subject;
        let function = &session.program().functions[scop.function].name;
        let running = || inner_loops.iter().filter(|it| it.runs(scop.statement_span(id)));
        let innermost = self.loops.iter().find(|it| it.is_innermost && it.statements.contains(&id));
        let inner = running().find(|it| it.function == *function).or(running().next());
        let Some(inner) = inner.filter(|_| innermost.is_some() || self.loops.is_empty()) else {
            let arithmetic = scop.arithmetic(id);
            let operations =
                arithmetic.floating + arithmetic.integer + scop.model[id].accesses.len() as u32;
            return (None, f64::from(operations) / 3.0);
        };
        let is_jammed = |it: &&Member| {
            it.register_axis == Some(RegisterAxis::Unrolled) && it.schedule.contains_key(&id)
        };
        let rows: i64 =
            tree.members().into_iter().filter(is_jammed).filter_map(|it| it.tile_size).product();
        let is_in_registers = tree
            .members()
            .iter()
            .any(|it| it.register_axis.is_some() && it.schedule.contains_key(&id));
        let overhead = innermost
            .filter(|_| !is_in_registers)
            .map_or(0.0, |it| LOOP_OVERHEAD / it.iterations as f64);
        (
            Some(inner),
            f64::from(inner.cycles.per_iteration) / f64::from(inner.width()) / rows as f64
                + overhead,
        )
    }

    pub fn has_loops(&self) -> bool {
        self.statements.iter().any(|&id| self.subject.scop.model[id].depth() > 0)
    }

    /// The innermost loop that takes another line of an array with each iteration.
    fn column_walk(&self, array: ArrayId) -> Option<&WorkingSet<'a>> {
        self.loops.iter().copied().find(|it| it.is_innermost && it.strided.contains(&array))
    }

    fn core_milliseconds(&self) -> f64 {
        self.core.iter().map(|it| it.2).sum::<f64>() / self.subject.machine.gigahertz / 1e6
    }

    /// The cache that takes longest to fill, and its time.
    fn slowest_level(&self) -> Option<(usize, f64)> {
        let machine = self.subject.machine;
        let time = |(level, misses): (usize, &Vec<f64>)| {
            let penalty = |array| {
                if self.column_walk(ArrayId(array)).is_some() { STRIDE_PENALTY } else { 1.0 }
            };
            let lines: f64 =
                misses.iter().enumerate().map(|(array, lines)| lines * penalty(array)).sum();
            (
                level,
                lines * f64::from(machine.line_bytes)
                    / machine.levels[level + 1].gigabytes_per_second
                    / 1e6,
            )
        };
        self.misses?.iter().enumerate().map(time).max_by(|a, b| a.1.total_cmp(&b.1))
    }

    pub fn milliseconds(&self) -> Option<f64> {
        Some(self.slowest_level()?.1.max(self.core_milliseconds())).filter(|it| it.is_finite())
    }

    pub fn report(&self) -> NestCost {
        let Subject { session, scop, machine, .. } = *self.subject;
        let bytes = |misses: &Vec<f64>| misses.iter().sum::<f64>() * f64::from(machine.line_bytes);
        let (bottleneck, sentence) = match (self.milliseconds(), self.slowest_level(), self.misses)
        {
            (Some(0.0), ..) => (Bottleneck::Unknown, "It runs nothing at these sizes.".into()),
            (Some(_), Some((level, time)), Some(misses)) if time > self.core_milliseconds() => {
                self.about_memory(level, &misses[level])
            }
            (Some(_), ..) => self.about_the_core(),
            _ => (
                Bottleneck::Unknown,
                "Its counts are not known, and so neither is its bottleneck.".into(),
            ),
        };
        NestCost {
            statements: self.subject.names(&self.statements),
            ranges: self
                .statements
                .iter()
                .map(|&id| session.range(scop.statement_span(id)))
                .collect(),
            operations: if self.operations.is_finite() { self.operations } else { 0.0 },
            traffic: self.misses.unwrap_or_default().iter().map(bytes).collect(),
            milliseconds: self.milliseconds(),
            bottleneck,
            sentence,
        }
    }

    fn about_memory(&self, level: usize, misses: &[f64]) -> (Bottleneck, String) {
        let Subject { scop, machine, .. } = *self.subject;
        let (cache, source) = (&machine.levels[level], &machine.levels[level + 1]);
        let moved = misses.iter().sum::<f64>() * f64::from(machine.line_bytes);
        let most = (0..misses.len()).max_by(|&a, &b| misses[a].total_cmp(&misses[b])).map(ArrayId);
        let array = most.map_or("", |it| &scop.model[it].name);
        let capacity = f64::from(cache.bytes.unwrap_or_default());
        // What an iteration of this loop shares with the next is gone by then.
        let reloading = self
            .loops
            .iter()
            .filter(|it| it.iteration_bytes > capacity && it.reuses)
            .max_by_key(|it| it.depth);
        let change = match (most.and_then(|it| self.column_walk(it)), reloading) {
            (Some(walk), _) => format!(
                "the loop `{}` takes another line of `{array}` with each iteration, so interchange it with a loop along the rows, or tile the two",
                walk.member.name
            ),
            (_, Some(outer)) => format!(
                "an iteration of `{}` touches about {}, more than {} holds, so {}",
                outer.member.name,
                rounded(outer.iteration_bytes, Unit::Byte),
                cache.name,
                match outer.member.tile_size.is_some() || self.loops.iter().any(|it| it.is_tile) {
                    true => "make the tiles smaller",
                    false => "tile it with the loops inside it, skewing them if need be",
                }
            ),
            _ => "it reuses little, so narrower elements would lift that, or fusing it with another nest on the same data".into(),
        };
        let sentence = format!(
            "It is bound by the bandwidth of {}, from which it loads about {}, above all of `{array}`; {change}.",
            source.name,
            rounded(moved, Unit::Byte)
        );
        (if source.bytes.is_some() { Bottleneck::Cache } else { Bottleneck::Memory }, sentence)
    }

    fn about_the_core(&self) -> (Bottleneck, String) {
        let Subject { session, scop, .. } = *self.subject;
        let Some(&(Some(inner), statement, _)) =
            self.core.iter().max_by(|a, b| a.2.total_cmp(&b.2))
        else {
            let sentence = "It is bound by the core, in code outside the innermost loops of the assembly; a longer innermost loop would let it run in vectors.";
            return (Bottleneck::Unknown, sentence.into());
        };
        let (options, (bottleneck, bound)) = (session.options(), inner.bottleneck());
        let is_held_back = scop.model[statement]
            .accesses
            .iter()
            .any(|it| it.reduction.is_some_and(|it| !it.reorderable));
        let has_outer_loop = scop.model[statement].depth() > 1;
        let change = match bottleneck {
            _ if inner.cycles.has_calls && options.fp != FloatingPoint::Fast => {
                "move the call out of the loop, or let `--fp fast` use a vector form if it has one"
            }
            _ if inner.cycles.has_calls => {
                "move the call out of the loop, or look its values up in a table"
            }
            Bottleneck::Chain
                if inner
                    .cycles
                    .chain_lines
                    .iter()
                    .any(|&it| inner.lines[it].text.contains("(%rsp)")) =>
            {
                "a value on it lives on the stack, so keep fewer in registers, as with a smaller register tile"
            }
            Bottleneck::Chain if is_held_back && has_outer_loop => {
                "let `--fp fast` split the reduction, or unroll and jam an outer loop so that more of them run at once"
            }
            Bottleneck::Chain if is_held_back => {
                "let `--fp fast` split the reduction into independent ones"
            }
            Bottleneck::Chain if has_outer_loop => {
                "make a loop that carries no dependence innermost, by an interchange or a wavefront, or jam one into it"
            }
            Bottleneck::Chain => {
                "only a shorter recurrence would lift that, or fusing the loop with other work"
            }
            _ if bound.contains("divider") => {
                "divide less often, as by multiplying with a reciprocal"
            }
            _ if inner.lanes == 1 => {
                "it is not vectorized, so make a parallel loop along the rows innermost"
            }
            Bottleneck::Latency => {
                "distribute the loop, or shorten the longest path through its body"
            }
            Bottleneck::Port
                if (bound.contains("load") || bound.contains("store")) && has_outer_loop =>
            {
                "unroll and jam an outer loop, which keeps more values in registers"
            }
            Bottleneck::Port if bound.contains("load") || bound.contains("store") => {
                "narrower elements would lift that, or fusing it with a loop on the same data"
            }
            _ if options.cpu == Cpu::Sse2 => "`--cpu avx2` would double its lanes",
            _ if options.fp == FloatingPoint::Strict
                && inner.has("mulp")
                && (inner.has("addp") || inner.has("subp")) =>
            {
                "`--fp contract` would fuse its products and sums"
            }
            _ => "only fewer operations, narrower elements or more threads would lift that",
        };
        let cycles = rounded(inner.cycles.per_iteration.into(), Unit::One);
        let plural = if cycles == "1" { "" } else { "s" };
        let sentence = format!(
            "It is bound by {bound}, at about {cycles} cycle{plural} for each iteration of `{}` ({}); {change}.",
            inner.label, inner.heading
        );
        (bottleneck, sentence)
    }
}
