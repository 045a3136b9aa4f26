//! What the allocator knows in advance, from one pass backwards over the steps.
//!
//! Constants are never live: they can be made again anywhere.

use std::collections::{BTreeMap, BTreeSet};

use scoplab_ir::IdVec;
use smallvec::SmallVec;

use crate::x86::code::*;
use crate::x86::register::{Class, Register};

pub(super) struct Liveness {
    pub values: IdVec<Virtual, Life>,
    /// What is live at each label, besides its parameters.
    pub at_label: IdVec<Label, BTreeSet<Virtual>>,
    /// For each step: what is live before it or defined by it, and not live at the next.
    pub deaths: Vec<SmallVec<[Virtual; 4]>>,
    pub loops: BTreeMap<Label, LoopLife>,
}

pub(super) struct Life {
    definition: usize,
    /// Positions of steps, ascending.
    pub uses: Vec<usize>,
    pub crosses_call: bool,
    /// Where it ends up through edges and overwriting instructions, and so what register suits it.
    pub leader: Virtual,
    /// The register in which a pinned step wants it.
    pub wanted: Option<Register>,
}

#[derive(Default)]
pub(super) struct LoopLife {
    pub end: usize,
    /// The values from outside that it reads, with what having each in a register is worth.
    pub invariants: BTreeMap<Virtual, u32>,
    /// By class, the most values that are live at once, those from outside included.
    pub pressure: [usize; 3],
    /// Every iteration makes a call.
    pub always_calls: bool,
}

/// A set of live values that keeps count of each class.
#[derive(Default)]
struct LiveSet {
    values: BTreeSet<Virtual>,
    counts: [usize; 3],
}

impl LiveSet {
    fn insert(&mut self, value: Virtual, code: &Code) -> bool {
        let is_new = !code.is_constant(value) && self.values.insert(value);
        self.counts[code.class(value) as usize] += usize::from(is_new);
        is_new
    }

    fn remove(&mut self, value: Virtual, code: &Code) -> bool {
        let was_live = self.values.remove(&value);
        self.counts[code.class(value) as usize] -= usize::from(was_live);
        was_live
    }
}

impl Liveness {
    pub fn of(code: &Code) -> Liveness {
        let life = |leader| Life {
            definition: 0,
            uses: Vec::new(),
            crosses_call: false,
            leader,
            wanted: None,
        };
        let mut liveness = Liveness {
            values: code.virtuals.ids().map(life).collect(),
            at_label: code.labels.ids().map(|_| BTreeSet::new()).collect(),
            deaths: vec![SmallVec::new(); code.steps.len()],
            loops: BTreeMap::new(),
        };
        let mut positions: IdVec<Label, usize> = code.labels.ids().map(|_| 0).collect();
        for (position, step) in code.steps.iter().enumerate() {
            step.kind
                .uses()
                .iter()
                .for_each(|&(value, _)| liveness.values[value].uses.push(position));
            for defined in step.kind.definitions(&code.labels) {
                liveness.values[defined.value].definition = position;
            }
            if let StepKind::Label(label) | StepKind::Loop(Edge { target: label, .. }, _) =
                step.kind
            {
                positions[label] = position;
            }
        }
        liveness.walk_backwards(code, &positions);
        liveness
    }

    fn walk_backwards(&mut self, code: &Code, positions: &IdVec<Label, usize>) {
        let (mut live, mut open_loops) = (LiveSet::default(), Vec::new());
        for (position, step) in code.steps.iter().enumerate().rev() {
            if !step.kind.falls_through() {
                live = LiveSet::default();
            }
            let defined = step.kind.definitions(&code.labels);
            let mut deaths: SmallVec<[Virtual; 4]> = defined
                .iter()
                .map(|it| it.value)
                .filter(|&value| !live.remove(value, code))
                .collect();
            let mut reached = Vec::new();
            match &step.kind {
                StepKind::Label(label) => self.at_label[*label] = live.values.clone(),
                StepKind::Jump(edge) => reached.extend(&self.at_label[edge.target]),
                StepKind::Repeat(edge, _) => {
                    let life = self.survey(
                        code,
                        positions[edge.target],
                        position,
                        positions,
                        &mut reached,
                    );
                    open_loops.push(life);
                }
                StepKind::Loop(edge, _) => {
                    self.at_label[edge.target] = live.values.clone();
                    let life = open_loops.pop().unwrap_or_default();
                    raise_pressure(&mut open_loops, life.pressure);
                    self.loops.insert(edge.target, life);
                }
                StepKind::Pinned(pinned) if pinned.kind == PinnedKind::Call => {
                    live.values.iter().for_each(|&value| self.values[value].crosses_call = true);
                }
                _ => {}
            }
            reached.extend(step.kind.uses().iter().map(|used| used.0));
            deaths.extend(reached.into_iter().filter(|&value| live.insert(value, code)));
            let mut counts = live.counts;
            if let StepKind::Instruction(Instruction { tied: Some(input), .. }) = step.kind {
                // An input that is still needed is copied while the other operands are live.
                counts[code.class(input) as usize] += usize::from(!deaths.contains(&input));
            }
            raise_pressure(&mut open_loops, counts);
            self.note_hints(code, &step.kind, &deaths);
            self.deaths[position] = deaths;
        }
    }

    /// Also gives, in `live`, the values from outside that the next iteration may need.
    fn survey(
        &self,
        code: &Code,
        start: usize,
        end: usize,
        positions: &IdVec<Label, usize>,
        live: &mut Vec<Virtual>,
    ) -> LoopLife {
        let mut life = LoopLife { end, ..LoopLife::default() };
        let is_outer = |value: &Virtual| self.values[*value].definition < start;
        let (mut depth, mut skipped_until) = (0u32, 0);
        for (position, step) in code.steps.iter().enumerate().take(end + 1).skip(start + 1) {
            for (value, needs_register) in
                step.kind.uses().into_iter().filter(|used| is_outer(&used.0))
            {
                let is_moved = !matches!(step.kind, StepKind::Instruction(_));
                let worth = if is_moved {
                    0
                } else {
                    (1 + u32::from(needs_register)) << (2 * depth.min(4))
                };
                let total = life.invariants.entry(value).or_default();
                *total = total.saturating_add(worth);
            }
            match &step.kind {
                StepKind::Loop(..) => depth += 1,
                StepKind::Repeat(..) => depth = depth.saturating_sub(1),
                StepKind::Jump(edge) if positions[edge.target] > end => {
                    live.extend(self.at_label[edge.target].iter().copied().filter(is_outer));
                }
                StepKind::Jump(edge) => skipped_until = skipped_until.max(positions[edge.target]),
                StepKind::Pinned(pinned) => {
                    life.always_calls |= pinned.kind == PinnedKind::Call && position > skipped_until
                }
                _ => {}
            }
        }
        live.extend(life.invariants.keys());
        life
    }

    fn note_hints(&mut self, code: &Code, step: &StepKind, deaths: &[Virtual]) {
        let mut follow = |value: Virtual, next: Virtual| {
            if deaths.contains(&value) {
                self.values[value].leader = self.values[next].leader;
            }
        };
        match step {
            StepKind::Instruction(instruction) => {
                if let Some((input, result)) = instruction.tied.zip(instruction.written()) {
                    follow(input, result.value);
                }
            }
            StepKind::Jump(edge) | StepKind::Repeat(edge, _) => {
                let pairs = edge.arguments.iter().zip(&code.labels[edge.target]);
                pairs.for_each(|(&argument, parameter)| follow(argument, parameter.value));
            }
            StepKind::Pinned(pinned) => {
                for input in pinned.inputs.iter().filter(|input| deaths.contains(&input.value)) {
                    self.values[input.value].wanted = input.register();
                }
            }
            _ => {}
        }
    }
}

fn raise_pressure(open_loops: &mut [LoopLife], counts: [usize; 3]) {
    if let Some(innermost) = open_loops.last_mut() {
        for class in Class::ALL.map(|class| class as usize) {
            innermost.pressure[class] = innermost.pressure[class].max(counts[class]);
        }
    }
}
