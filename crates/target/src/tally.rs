//! The time that some instructions take if none waits for another: that of the busiest unit.

use crate::{Cost, Unit};

/// The instructions that a core starts in a cycle.
const ISSUE_WIDTH: f32 = 4.5;

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// By unit.
    slots: [f32; 7],
    /// Cycles that overlap with nothing.
    pub waiting: f32,
}

impl Tally {
    pub fn add(&mut self, cost: Cost, times: f32) {
        self.slots[cost.unit as usize] += cost.slots * times;
    }

    pub fn cycles(&self) -> f32 {
        let of = |unit: Unit| self.slots[unit as usize];
        let vector = of(Unit::Vector) + of(Unit::Multiplier) + of(Unit::Shuffler);
        // A load is mostly folded into its user.
        let issued = of(Unit::Integer) + vector + of(Unit::Load) / 2.0 + of(Unit::Store);
        let bounds = [
            issued / ISSUE_WIDTH,
            of(Unit::Integer) / 4.0,
            vector / 3.0,
            of(Unit::Multiplier) / 2.0,
            of(Unit::Shuffler) / 1.5,
            of(Unit::Divider),
            of(Unit::Load) / 2.2,
            of(Unit::Store),
        ];
        bounds.into_iter().fold(0.0, f32::max) + self.waiting
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Element, Machine, Operation};

    #[test]
    fn sums_hide_behind_a_division() {
        let cost = |operation| Machine::default().scalar_cost(operation, Element::I32);
        let mut tally = Tally::default();
        tally.add(cost(Operation::Divide), 1.0);
        let alone = tally.cycles();
        tally.add(cost(Operation::Add), 4.0);
        assert_eq!(tally.cycles(), alone);
        tally.add(cost(Operation::Add), 100.0);
        assert!(tally.cycles() > alone);
    }
}
