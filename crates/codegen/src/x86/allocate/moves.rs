//! Puts moves that should happen all at once into an order.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::{Allocator, State};
use crate::low::Type;
use crate::x86::code::*;
use crate::x86::register::{Class, RegisterSet};

/// Holds one value of a cycle, and a register that is borrowed to copy from memory to memory.
const CYCLE: Location = Location::Scratch(0);
const BORROWED: Location = Location::Scratch(1);

/// The moves that are still to be made, by their first order.
#[derive(Default)]
struct Pending {
    moves: BTreeMap<usize, Move>,
    writers: FxHashMap<Location, usize>,
    readers: FxHashMap<Location, usize>,
    /// Includes all the moves whose target no other reads.
    candidates: BTreeSet<usize>,
}

impl Pending {
    fn add(&mut self, copy: Move) {
        if copy.from != copy.to && !self.writers.contains_key(&copy.to) {
            let position = self.moves.len();
            self.moves.insert(position, copy);
            self.writers.insert(copy.to, position);
            *self.readers.entry(copy.from).or_default() += 1;
            self.candidates.insert(position);
        }
    }

    fn take_ready(&mut self) -> Option<Move> {
        loop {
            let position = self.candidates.pop_first()?;
            let is_free = |copy: &&Move| self.readers.get(&copy.to).is_none_or(|&count| count == 0);
            if let Some(&copy) = self.moves.get(&position).filter(is_free) {
                self.moves.remove(&position);
                self.release(copy.from);
                return Some(copy);
            }
        }
    }

    /// Makes the first move read from `spare`, and gives the move that fills that.
    fn set_aside(&mut self, spare: Location) -> Move {
        let first = self.moves.values_mut().next().expect("a cycle has moves");
        let fill =
            Move { from: std::mem::replace(&mut first.from, spare), to: spare, ty: first.ty };
        self.release(fill.from);
        fill
    }

    fn release(&mut self, source: Location) {
        self.readers.entry(source).and_modify(|count| *count -= 1);
        self.candidates.extend(self.writers.get(&source));
    }
}

impl Allocator<'_> {
    /// The moves that bring each value from where it is `before` to its new place.
    pub(super) fn transition(
        &mut self,
        before: &State,
        targets: Vec<(Virtual, Placed)>,
    ) -> Vec<Move> {
        let busy = before
            .occupied()
            .with(targets.iter().filter_map(|target| target.1.register()).collect());
        let mut pending = Pending::default();
        for (value, target) in targets {
            let (from, to) = (self.location(before, value), target.location);
            pending.add(Move { from, to, ty: self.code.virtuals[target.value].ty });
        }
        let mut ordered = Vec::new();
        // Saving a register that callers count on would cost more than it gains.
        let mut free = RegisterSet::CALLER_SAVED.without(busy);
        while let Some(first) = pending.moves.values().next().copied() {
            let next = pending.take_ready().unwrap_or_else(|| {
                // All of this cycle is done before the next is broken.
                let spare = free.within(self.usable[Class::of(first.ty) as usize]).first();
                free = free.without(spare.into_iter().collect());
                pending.set_aside(spare.map_or(CYCLE, Location::Register))
            });
            self.add_move(next, free, &mut ordered);
        }
        ordered
    }

    fn add_move(&self, copy: Move, free: RegisterSet, ordered: &mut Vec<Move>) {
        if [copy.from, copy.to].iter().any(|location| matches!(location, Location::Register(_))) {
            return ordered.push(copy);
        }
        let usable = self.usable[Class::of(copy.ty) as usize];
        let spare = free.within(usable).first();
        let Some(via) = spare.or(usable.first()).map(Location::Register) else { return };
        let borrowed = spare.is_none().then_some(self.widest[Class::of(copy.ty) as usize]);
        ordered.extend(borrowed.map(|ty| Move { from: via, to: BORROWED, ty }));
        ordered.extend([Move { to: via, ..copy }, Move { from: via, ..copy }]);
        ordered.extend(borrowed.map(|ty| Move { from: BORROWED, to: via, ty }));
    }
}

/// The type that saves a whole register of a class, whatever it holds.
pub(super) fn widest(code: &Code, class: Class) -> Type {
    let types = code.virtuals.values().map(|data| data.ty).filter(|&ty| Class::of(ty) == class);
    types.max_by_key(|ty| ty.bytes()).unwrap_or(Type::I64)
}
