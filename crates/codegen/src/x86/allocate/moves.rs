//! Puts moves that should happen all at once into an order.

use super::{Allocator, State};
use crate::low::Type;
use crate::x86::code::*;
use crate::x86::register::{Class, RegisterSet};

/// Holds one value of a cycle, and a register that is borrowed to copy from memory to memory.
const CYCLE: Location = Location::Scratch(0);
const BORROWED: Location = Location::Scratch(1);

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
        let mut pending: Vec<Move> = Vec::new();
        for (value, target) in targets {
            let (from, to) = (self.location(before, value), target.location);
            if from != to && pending.iter().all(|other| other.to != to) {
                pending.push(Move { from, to, ty: self.code.virtuals[target.value].ty });
            }
        }
        let mut ordered = Vec::new();
        // Saving a register that callers count on would cost more than it gains.
        let mut free = RegisterSet::CALLER_SAVED.without(busy);
        while !pending.is_empty() {
            let is_ready = |copy: &Move| pending.iter().all(|other| other.from != copy.to);
            let next = match pending.iter().position(is_ready) {
                Some(position) => pending.remove(position),
                None => self.break_cycle(&mut pending, &mut free),
            };
            self.add_move(next, free, &mut ordered);
        }
        ordered
    }

    /// Sets one source aside. All of its cycle is done before the next is broken.
    fn break_cycle(&self, pending: &mut [Move], free: &mut RegisterSet) -> Move {
        let Move { from, ty, .. } = pending[0];
        let spare = free.within(self.usable[Class::of(ty) as usize]).first();
        *free = free.without(spare.into_iter().collect());
        pending[0].from = spare.map_or(CYCLE, Location::Register);
        Move { from, to: pending[0].from, ty }
    }

    fn add_move(&self, copy: Move, free: RegisterSet, ordered: &mut Vec<Move>) {
        if [copy.from, copy.to].iter().any(|location| matches!(location, Location::Register(_))) {
            return ordered.push(copy);
        }
        let usable = self.usable[Class::of(copy.ty) as usize];
        let spare = free.within(usable).first();
        let Some(via) = spare.or(usable.first()).map(Location::Register) else { return };
        let borrowed = spare.is_none().then(|| self.widest(Class::of(copy.ty)));
        ordered.extend(borrowed.map(|ty| Move { from: via, to: BORROWED, ty }));
        ordered.extend([Move { to: via, ..copy }, Move { from: via, ..copy }]);
        ordered.extend(borrowed.map(|ty| Move { from: BORROWED, to: via, ty }));
    }

    fn widest(&self, class: Class) -> Type {
        let types =
            self.code.virtuals.values().map(|data| data.ty).filter(|&ty| Class::of(ty) == class);
        types.max_by_key(|ty| ty.bytes()).unwrap_or(Type::I64)
    }
}
