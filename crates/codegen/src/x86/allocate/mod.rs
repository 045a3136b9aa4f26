//! Register allocation in one walk over the steps, after Braun and Hack.
//!
//! When registers run out, the value whose next use is furthest away gives up its own. A value
//! that is ever read from the frame is stored there once, right after its definition. Each loop
//! chooses beforehand what stays in registers, so that spills and reloads fall outside it; where
//! paths meet, moves on the edges make them agree.

mod check;
mod edges;
mod liveness;
mod moves;

pub(super) use check::check;

use scoplab_ir::{IdVec, Span};
use scoplab_lean::LeanSort;

use super::code::*;
use super::register::{Class, REGISTER_COUNT, Register, RegisterSet};
use crate::Cpu;
use liveness::Liveness;

/// What leaving a loop adds to the distance of a use.
const LOOP_DISTANCE: usize = 1 << 16;

pub(super) fn allocate(code: &mut Code, cpu: Cpu) {
    let liveness = Liveness::of(code);
    let reserved = RegisterSet::from_iter(code.has_dynamic_stack.then_some(Register::RBP));
    let steps = std::mem::take(&mut code.steps);
    let Some(span) = steps.first().map(|step| step.span) else { return };
    let mut allocator = Allocator {
        usable: Class::ALL.map(|class| RegisterSet::allocatable(class, cpu).without(reserved)),
        widest: Class::ALL.map(|class| moves::widest(code, class)),
        state: State::EMPTY,
        position: 0,
        span,
        slot_owners: code.virtuals.ids().collect(),
        is_reloaded: code.virtuals.ids().map(|_| false).collect(),
        preferred: liveness.values.values().map(|life| life.wanted).collect(),
        arrivals: code.labels.ids().map(|_| Vec::new()).collect(),
        loops: Vec::new(),
        last_loop_end: 0,
        liveness: &liveness,
        code,
    };
    for (position, Step { mut kind, span }) in steps.into_iter().enumerate() {
        (allocator.position, allocator.span) = (position, span);
        allocator.step(&mut kind);
        allocator.code.steps.push(Step { kind, span });
    }
    allocator.store_after_definitions();
}

/// What each register holds. A value is in at most one.
#[derive(Clone)]
struct State([Option<Virtual>; REGISTER_COUNT]);

impl State {
    const EMPTY: State = State([None; REGISTER_COUNT]);

    fn register_of(&self, value: Virtual) -> Option<Register> {
        self.0.iter().position(|&held| held == Some(value)).map(|index| Register(index as u8))
    }

    fn entries(&self) -> impl Iterator<Item = (Register, Virtual)> {
        self.0.iter().zip(0..).filter_map(|(held, index)| Some((Register(index), (*held)?)))
    }

    fn occupied(&self) -> RegisterSet {
        self.entries().map(|entry| entry.0).collect()
    }

    fn put(&mut self, register: Register, value: Virtual) {
        self.0[register.index()] = Some(value);
    }

    fn retain(&mut self, keeps: impl Fn(Register, Virtual) -> bool) {
        for (held, index) in self.0.iter_mut().zip(0..) {
            held.take_if(|value| !keeps(Register(index), *value));
        }
    }
}

struct Allocator<'a> {
    /// Its steps are those done so far.
    code: &'a mut Code,
    liveness: &'a Liveness,
    usable: [RegisterSet; 3],
    widest: [crate::low::Type; 3],
    state: State,
    position: usize,
    span: Span,
    /// Whose piece of the frame each value uses.
    slot_owners: IdVec<Virtual, Virtual>,
    is_reloaded: IdVec<Virtual, bool>,
    /// By leader.
    preferred: IdVec<Virtual, Option<Register>>,
    arrivals: IdVec<Label, Vec<edges::Arrival>>,
    loops: Vec<edges::OpenLoop<'a>>,
    last_loop_end: usize,
}

impl Allocator<'_> {
    fn step(&mut self, step: &mut StepKind) {
        match step {
            StepKind::Instruction(instruction) => self.instruction(instruction),
            StepKind::Pinned(pinned) => self.pinned(pinned),
            StepKind::Move(_) => {}
            StepKind::Label(label) => self.merge(*label),
            StepKind::Jump(edge) => self.depart(edge),
            StepKind::Loop(edge, _) => self.enter_loop(edge),
            StepKind::Repeat(edge, results) => self.close_loop(edge, results),
        }
        let mut state = self.state.clone();
        let is_spent = |value| self.code.is_constant(value) && self.distance(value) == usize::MAX;
        state.retain(|_, value| !self.dies(value) && !is_spent(value));
        self.state = state;
    }

    fn dies(&self, value: Virtual) -> bool {
        self.liveness.deaths[self.position].contains(&value)
    }

    /// Whether the loop around counts on finding a value in a register in its next iteration.
    fn is_pinned_by_loop(&self, value: Virtual) -> bool {
        self.loops.last().is_some_and(|open| open.invariants.register_of(value).is_some())
    }

    /// How far ahead a value is next needed in a register.
    fn distance(&self, value: Virtual) -> usize {
        let uses = &self.liveness.values[value].uses;
        let next = uses.get(uses.partition_point(|&used| used <= self.position)).copied();
        let end = self.loops.last().map_or(usize::MAX, |open| open.life.end);
        match next {
            Some(next) if next <= end => next - self.position,
            _ if self.is_pinned_by_loop(value) => {
                let is_used =
                    self.loops.last().is_some_and(|open| open.life.invariants.contains_key(&value));
                end - self.position + if is_used { 1 } else { LOOP_DISTANCE }
            }
            Some(next) if !self.code.is_constant(value) => next - self.position + LOOP_DISTANCE,
            _ => usize::MAX,
        }
    }

    /// Where a value that is in no register is read from.
    fn home(&mut self, value: Virtual) -> Location {
        if self.code.is_constant(value) {
            return Location::Constant(value);
        }
        self.is_reloaded[value] = true;
        Location::Spill(self.slot_owners[value])
    }

    fn location(&mut self, state: &State, value: Virtual) -> Location {
        state.register_of(value).map_or_else(|| self.home(value), Location::Register)
    }

    fn usable(&self, value: Virtual) -> RegisterSet {
        self.usable[self.code.class(value) as usize]
    }

    /// The best of some free registers for a value.
    fn choose(&mut self, value: Virtual, free: RegisterSet) -> Option<Register> {
        let (life, free) = (&self.liveness.values[value], free.within(self.usable(value)));
        let apt =
            if life.crosses_call { RegisterSet::CALLEE_SAVED } else { RegisterSet::CALLER_SAVED };
        let unclaimed =
            free.without(self.loops.last().map(|open| open.claimed).unwrap_or_default());
        let is_good = |register: &Register| {
            free.contains(*register)
                && (!life.crosses_call || apt.contains(*register) || free.within(apt).count() == 0)
        };
        let others =
            || [unclaimed.within(apt), unclaimed, free].into_iter().find_map(RegisterSet::first);
        let register = self.preferred[life.leader].filter(is_good).or_else(others)?;
        if !self.code.is_constant(value) {
            self.preferred[life.leader].get_or_insert(register);
        }
        Some(register)
    }

    /// A register for a value, taken from another if need be, but never from among `locked`.
    fn acquire(&mut self, value: Virtual, locked: RegisterSet) -> Register {
        let candidates = self.usable(value).without(locked);
        let register =
            self.choose(value, candidates.without(self.state.occupied())).unwrap_or_else(|| {
                let held = self.state.entries().filter(|entry| candidates.contains(entry.0));
                let victim = held.max_by_key(|&(_, held)| self.distance(held));
                victim.expect("an instruction has fewer operands than there are registers").0
            });
        self.state.0[register.index()] = None;
        register
    }

    fn copy(&mut self, value: Virtual, from: Location, to: Register) {
        let copy = Move { from, to: Location::Register(to), ty: self.code.virtuals[value].ty };
        self.code.steps.push(Step { kind: StepKind::Move(copy), span: self.span });
    }

    fn can_be_read_in_place(&self, value: Virtual) -> bool {
        matches!(self.code.virtuals[value].constant, None | Some(Known::ContentOf(_)))
    }

    /// Prefers to overwrite a value that ends here, and to read from memory one that lies there.
    fn commute(&self, instruction: &mut Instruction) {
        let is_loaded = |value| self.state.register_of(value).is_some();
        let is_spent = |value| is_loaded(value) && self.dies(value);
        let leader = |value: Virtual| self.liveness.values[value].leader;
        let own = instruction.written().and_then(|result| self.preferred[leader(result.value)]);
        match (&mut instruction.tied, &mut instruction.operands[1..]) {
            (Some(first), [Operand::Value { placed: second, .. }]) => {
                let is_own = own.is_some() && self.state.register_of(second.value) == own;
                if is_spent(second.value) && (is_own || !is_spent(*first)) {
                    std::mem::swap(first, &mut second.value);
                }
            }
            (
                None,
                [Operand::Value { placed: first, .. }, Operand::Value { placed: second, .. }],
            ) if !is_loaded(first.value) && is_loaded(second.value) => {
                std::mem::swap(first, second)
            }
            _ => {}
        }
    }

    fn instruction(&mut self, instruction: &mut Instruction) {
        if instruction.commutes {
            self.commute(instruction);
        }
        let reads = instruction
            .values()
            .filter(|(_, role)| *role != Role::Write)
            .map(|(placed, _)| placed.value);
        let mut locked: RegisterSet =
            reads.chain(instruction.tied).filter_map(|it| self.state.register_of(it)).collect();
        for (placed, role) in instruction.values_mut().filter(|(_, role)| *role != Role::Write) {
            let value = placed.value;
            placed.location = match self.state.register_of(value) {
                Some(register) => Location::Register(register),
                None if role == Role::ReadAnywhere && self.can_be_read_in_place(value) => {
                    self.home(value)
                }
                None => {
                    let (register, home) = (self.acquire(value, locked), self.home(value));
                    self.copy(value, home, register);
                    self.state.put(register, value);
                    locked.insert(register);
                    Location::Register(register)
                }
            };
        }
        let Some(result) = instruction.written() else { return };
        let register = match instruction.tied {
            Some(input) => self.overwritable(input, result.value, locked),
            None => {
                let deaths = &self.liveness.deaths[self.position];
                self.state.retain(|_, value| !deaths.contains(&value));
                self.acquire(result.value, RegisterSet::default())
            }
        };
        self.state.put(register, result.value);
        for (placed, _) in instruction.values_mut().filter(|(_, role)| *role == Role::Write) {
            placed.location = Location::Register(register);
        }
    }

    /// A register that holds `input` and may be overwritten with `result`.
    fn overwritable(&mut self, input: Virtual, result: Virtual, locked: RegisterSet) -> Register {
        let source = self.location(&self.state.clone(), input);
        if let Location::Register(register) = source
            && self.dies(input)
        {
            return register;
        }
        let register = self.acquire(result, locked);
        self.copy(input, source, register);
        register
    }

    fn pinned(&mut self, pinned: &Pinned) {
        let (before, deaths) = (self.state.clone(), &self.liveness.deaths[self.position]);
        let inputs =
            pinned.inputs.iter().filter_map(|input| Some((input.register()?, input.value)));
        let mut wanted: Vec<(Register, Virtual)> = inputs.collect();
        let taken = pinned.clobbers.with(wanted.iter().map(|entry| entry.0).collect());
        let is_untouched = |register, value| {
            !taken.contains(register)
                || (!pinned.clobbers.contains(register) && wanted.contains(&(register, value)))
        };
        self.state
            .retain(|register, value| !deaths.contains(&value) && is_untouched(register, value));
        let is_displaced = |value: &Virtual| {
            !self.dies(*value)
                && !self.code.is_constant(*value)
                && self.state.register_of(*value).is_none()
        };
        let mut displaced: Vec<Virtual> =
            before.entries().map(|entry| entry.1).filter(is_displaced).collect();
        displaced.lean_sort_by_key(|&value| self.distance(value));
        for value in displaced {
            if let Some(register) =
                self.choose(value, self.usable(value).without(taken).without(self.state.occupied()))
            {
                self.state.put(register, value);
            }
        }
        wanted.extend(self.state.entries());
        let targets =
            wanted.into_iter().map(|(register, value)| (value, Placed::at(value, register)));
        for copy in self.transition(&before, targets.collect()) {
            self.code.steps.push(Step { kind: StepKind::Move(copy), span: self.span });
        }
        for output in &pinned.outputs {
            output
                .register()
                .into_iter()
                .for_each(|register| self.state.put(register, output.value));
        }
    }

    fn store_after_definitions(&mut self) {
        for step in std::mem::take(&mut self.code.steps) {
            let (defined, span) = (step.kind.definitions(&self.code.labels), step.span);
            self.code.steps.push(step);
            for placed in
                defined.iter().filter(|it| self.is_reloaded[it.value] && it.register().is_some())
            {
                let (to, ty) = (Location::Spill(placed.value), self.code.virtuals[placed.value].ty);
                self.code.steps.push(Step {
                    kind: StepKind::Move(Move { from: placed.location, to, ty }),
                    span,
                });
            }
        }
    }
}
