//! Which parts of the generated loops a run has reached.

use super::LoopSite;

/// What inputs should make a loop do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    /// Loop generation gives partial tiles and remainders loops of their own.
    Iteration,
    SecondTile,
    FullTile,
    FullVector,
}

/// A bit for each goal that each loop has met.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage(Vec<u8>);

impl Coverage {
    /// A loop starts, and its bounds lie `distance` apart.
    pub fn enter(&mut self, sites: &[LoopSite], index: usize, distance: u64) {
        self.0.resize(sites.len(), 0);
        let site = &sites[index];
        let trips = distance.div_ceil(site.step);
        let bit = |goal: Goal, met: bool| u8::from(met) << goal as u8;
        // Of three tiles the middle one is full, wherever the first starts.
        self.0[index] |= bit(Goal::Iteration, trips >= 1)
            | bit(Goal::SecondTile, trips >= 2)
            | bit(Goal::FullTile, trips >= 3)
            | bit(Goal::FullVector, site.lanes.is_some_and(|lanes| trips >= lanes.into()));
        for &outer in &site.bounded_by {
            let fills = trips.saturating_mul(site.step) >= sites[outer].step;
            self.0[outer] |= bit(Goal::FullTile, fills);
        }
    }

    pub fn add(&mut self, other: &Coverage) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(ours, theirs)| *ours |= theirs);
    }

    /// The first goal of a loop that is still open. No input changes constant bounds.
    pub fn open_goal(&self, sites: &[LoopSite], index: usize) -> Option<Goal> {
        let site = &sites[index];
        let applies = |goal: &Goal| match goal {
            Goal::Iteration => true,
            _ if site.has_constant_bounds => false,
            Goal::SecondTile => site.step > 1 && site.lanes.is_none(),
            Goal::FullTile => {
                site.step > 1 && sites.iter().any(|inner| inner.bounded_by.contains(&index))
            }
            Goal::FullVector => site.lanes.is_some(),
        };
        let met = self.0.get(index).copied().unwrap_or(0);
        let goals = [Goal::Iteration, Goal::SecondTile, Goal::FullTile, Goal::FullVector];
        goals.into_iter().filter(|&goal| met >> goal as u8 & 1 == 0).find(applies)
    }
}
