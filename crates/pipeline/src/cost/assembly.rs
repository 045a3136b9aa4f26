//! The cycles of each innermost loop of a program's assembly.

use scoplab_codegen::x86::{self, Line, Listing, LoopHeading, Syntax};
use scoplab_cost::cycles::{self, Bound, Cycles};
use scoplab_ir::{Program, Span};
use scoplab_lean::LeanSort;
use scoplab_target::Core;

use crate::report::{Bottleneck, CycleBound, LoopCycles, LoopInstruction};
use crate::views::hottest_first;
use crate::{Session, stages};

pub(super) struct InnerLoop {
    pub function: String,
    pub label: String,
    pub heading: String,
    pub notes: LoopHeading,
    /// Its own, or those of the loop around it that is vectorized.
    pub lanes: u32,
    pub lines: Vec<Line>,
    pub cycles: Cycles,
}

/// The likeliest to be hot first.
pub(super) fn inner_loops(session: &Session, program: &Program, core: Core) -> Vec<InnerLoop> {
    let options = session.options();
    let module = stages::lower(session, program, options.machine());
    let listing = x86::emit(program, session.sources(), &module, options.x86_cpu(), Syntax::Att);
    let starts = hottest_first(program, &listing).into_iter();
    starts.filter_map(|start| inner_loop(&listing, start as usize, core)).collect()
}

fn inner_loop(listing: &Listing, start: usize, core: Core) -> Option<InnerLoop> {
    let position = listing.loops.iter().position(|it| it.line + 1 == start)?;
    let (before, after) = listing.lines.split_at(start);
    let depth = before.last()?.loop_depth;
    let lines = Vec::from_iter(after.iter().take_while(|line| line.loop_depth > depth).cloned());
    let (label, heading) = before.last()?.text.split_once("# loop: ")?;
    let names = before.iter().rev().filter(|line| !line.text.starts_with([' ', '.']));
    let is_around = |outer: &&LoopHeading| {
        before[outer.line + 1..].iter().all(|line| line.loop_depth > before[outer.line].loop_depth)
    };
    let mut around =
        listing.loops[..=position].iter().rev().filter(|it| it.lanes.is_some()).filter(is_around);
    Some(InnerLoop {
        function: names.filter_map(|line| line.text.strip_suffix(':')).next()?.into(),
        label: label.trim_end_matches([' ', ':']).into(),
        heading: heading.into(),
        notes: listing.loops[position].clone(),
        lanes: around.next().and_then(|it| it.lanes).unwrap_or(1),
        cycles: cycles::estimate(
            &Vec::from_iter(lines.iter().map(|line| line.text.as_str())),
            core,
        ),
        lines,
    })
}

impl InnerLoop {
    pub fn runs(&self, statement: Span) -> bool {
        let is_inside = |span: Span| {
            span.file == statement.file
                && statement.start <= span.start
                && span.end <= statement.end
        };
        !self.heading.starts_with("packing")
            && self.lines.iter().filter_map(|line| line.span).any(is_inside)
    }

    /// The iterations of the innermost source loop that one of its own does.
    pub fn width(&self) -> u32 {
        let copies = self
            .heading
            .split_once("unrolled ")
            .and_then(|it| it.1.split(' ').next()?.parse().ok());
        self.lanes * copies.unwrap_or(1)
    }

    pub fn has(&self, part_of_mnemonic: &str) -> bool {
        let mut mnemonics =
            self.cycles.path.iter().filter_map(|&it| self.lines[it].text.split_whitespace().next());
        mnemonics.any(|mnemonic| mnemonic.contains(part_of_mnemonic))
    }

    pub fn bottleneck(&self) -> (Bottleneck, String) {
        let Cycles { bound, ports, chain_passes_through_memory, .. } = &self.cycles;
        match bound {
            Bound::Port => (Bottleneck::Port, ports[0].0.into()),
            Bound::FrontEnd => (Bottleneck::FrontEnd, "the front end".into()),
            Bound::Window => (Bottleneck::Latency, "the latency of one iteration".into()),
            Bound::Chain if *chain_passes_through_memory => {
                (Bottleneck::Chain, "a dependence chain through memory".into())
            }
            Bound::Chain => (Bottleneck::Chain, "a dependence chain".into()),
        }
    }

    pub fn report(&self, session: &Session) -> LoopCycles {
        let cycles = &self.cycles;
        let (bottleneck, bound_by) = self.bottleneck();
        let mut bounds = Vec::from_iter(cycles.ports.iter().copied().take(4));
        bounds.extend([("the front end", cycles.front_end), ("the longest chain", cycles.chain)]);
        bounds.extend((cycles.bound == Bound::Window).then_some((&bound_by[..], cycles.window)));
        bounds.lean_sort_by(|a, b| b.1.total_cmp(&a.1));
        let assumptions = [
            cycles.has_branches.then(|| {
                "Its inner branches are taken to fall through, and to be predicted.".into()
            }),
            cycles.has_calls.then(|| "The time of a call is a guess.".into()),
            cycles
                .unknown
                .first()
                .map(|it| format!("The tables lack `{it}`, which counts as one cycle.")),
        ];
        let instruction = |&position: &usize| LoopInstruction {
            text: self.lines[position].text.trim().into(),
            range: self.lines[position].span.map(|span| session.range(span)),
            on_chain: cycles.bound == Bound::Chain && cycles.chain_lines.contains(&position),
        };
        let hundredths = |value: f32| (f64::from(value) * 100.0).round() / 100.0;
        LoopCycles {
            function: self.function.clone(),
            label: self.label.clone(),
            heading: self.heading.clone(),
            is_minor: self.notes.cold || self.notes.remainder,
            cycles: hundredths(cycles.per_iteration),
            bottleneck,
            bounds: bounds
                .iter()
                .map(|&(name, it)| CycleBound { name: name.into(), cycles: hundredths(it) })
                .collect(),
            bound_by,
            assumptions: assumptions.into_iter().flatten().collect(),
            instructions: cycles.path.iter().map(instruction).collect(),
        }
    }
}
