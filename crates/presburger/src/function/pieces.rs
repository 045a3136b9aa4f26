//! What all piecewise functions share.

use crate::relation::try_all;
use crate::{Aff, Comparison, Constraint, MultiAff, Point, Result, Set, Tuple};

/// The value of a piece.
pub(super) trait Value: Clone + PartialEq {
    fn expressions(&self) -> &[Aff];
}

impl Value for Aff {
    fn expressions(&self) -> &[Aff] {
        std::slice::from_ref(self)
    }
}

impl Value for MultiAff {
    fn expressions(&self) -> &[Aff] {
        self.outputs()
    }
}

/// Different values on disjoint sets.
#[derive(Clone)]
pub(super) struct Pieces<V> {
    pub tuple: Tuple,
    pub list: Vec<(Set, V)>,
}

impl<V: Value> Pieces<V> {
    pub fn new(tuple: Tuple, pieces: impl IntoIterator<Item = (Set, V)>) -> Self {
        let mut all = Pieces { tuple, list: Vec::new() };
        pieces.into_iter().for_each(|(set, value)| all.add(set, value));
        all
    }

    pub fn add(&mut self, set: Set, value: V) {
        match self.list.iter_mut().find(|(_, known)| *known == value) {
            Some((known, _)) => *known = known.clone().united(&set),
            None if set.is_plainly_empty() => {}
            None => self.list.push((set, value)),
        }
    }

    pub fn add_unless_empty(&mut self, set: Set, value: V) -> Result<()> {
        if !set.is_empty()? {
            self.add(set, value);
        }
        Ok(())
    }

    pub fn domain(&self) -> Set {
        self.list.iter().fold(Set::empty(self.tuple.clone()), |all, (set, _)| all.united(set))
    }

    pub fn map_values<W: Value>(&self, mut change: impl FnMut(&V) -> W) -> Pieces<W> {
        let pieces = self.list.iter().map(|(set, value)| (set.clone(), change(value)));
        Pieces::new(self.tuple.clone(), pieces)
    }

    pub fn map_sets(&self, change: impl Fn(&Set) -> Result<Set>) -> Result<Self> {
        let mut result = Pieces::new(self.tuple.clone(), []);
        for (set, value) in &self.list {
            result.add_unless_empty(change(set)?, value.clone())?;
        }
        Ok(result)
    }

    /// Calls `visit` for each pair of pieces, with the set on which both are defined.
    pub fn overlay<W>(
        &self,
        other: &Pieces<W>,
        mut visit: impl FnMut(Set, &V, &W) -> Result<()>,
    ) -> Result<()> {
        self.tuple.expect(&other.tuple)?;
        for (own_set, own) in &self.list {
            for (set, theirs) in &other.list {
                visit(own_set.intersect(set)?, own, theirs)?;
            }
        }
        Ok(())
    }

    pub fn zip<W, U: Value>(
        &self,
        other: &Pieces<W>,
        join: impl Fn(&V, &W) -> U,
    ) -> Result<Pieces<U>> {
        let mut result = Pieces::new(self.tuple.clone(), []);
        self.overlay(other, |set, own, theirs| result.add_unless_empty(set, join(own, theirs)))?;
        Ok(result)
    }

    /// Where both are defined, the least (`better` is `Less`) or the greatest.
    pub fn best_of(&self, other: &Self, better: Comparison) -> Result<Self> {
        let at_least_as_good = if better == Comparison::Less {
            Comparison::LessEqual
        } else {
            Comparison::GreaterEqual
        };
        let mut result = Pieces::new(self.tuple.clone(), []);
        self.overlay(other, |set, own, theirs| {
            if set.is_empty()? {
                return Ok(());
            }
            let (a, b) = (own.expressions(), theirs.expressions());
            let won = set.constrain_any(&at_least_as_good.cases(a, b)).remove_redundancies()?;
            let lost = set.constrain_any(&better.cases(b, a)).remove_redundancies()?;
            match (won.is_plainly_empty(), lost.is_plainly_empty()) {
                (_, true) => result.add(set, own.clone()),
                (true, _) => result.add(set, theirs.clone()),
                _ => {
                    result.add(won, own.clone());
                    result.add(lost, theirs.clone());
                }
            }
            Ok(())
        })?;
        Ok(result)
    }

    /// Takes a value on the part of a set where there is none yet, or a worse one.
    pub fn improve(&mut self, mut set: Set, value: V, better: Comparison) -> Result<()> {
        for (held, rival) in self.list.iter_mut().filter(|(_, rival)| *rival != value) {
            if held.is_disjoint(&set)? {
                continue;
            }
            let won = set.constrain_any(&better.cases(value.expressions(), rival.expressions()));
            *held = held.subtract(&won)?.coalesce()?;
            set = set.subtract(held)?.coalesce()?;
        }
        self.list.retain(|(held, _)| !held.is_plainly_empty());
        self.add(set, value);
        Ok(())
    }

    /// Also gives a piece to another whose value is the same on it.
    pub fn coalesce(&self) -> Result<Self> {
        let mut list = self.list.clone();
        for index in (0..list.len()).rev() {
            for other in (0..list.len()).filter(|&other| other != index) {
                if agree_on(&list[index].0, &list[index].1, &list[other].1)? {
                    list[other].0 = list[other].0.union(&list[index].0)?;
                    list.remove(index);
                    break;
                }
            }
        }
        Pieces { tuple: self.tuple.clone(), list }.map_sets(Set::coalesce)
    }

    /// Outside the context, the pieces of the result may overlap.
    pub fn gist(&self, context: &Set) -> Result<Self> {
        self.map_sets(|set| set.gist(context))
    }

    pub fn value_at(&self, point: &Point) -> Result<Option<&V>> {
        for (set, value) in &self.list {
            if set.contains(point)? {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }
}

fn agree_on<V: Value>(set: &Set, first: &V, second: &V) -> Result<bool> {
    let pairs = first.expressions().iter().zip(second.expressions()).filter(|(a, b)| a != b);
    try_all(pairs.flat_map(|(a, b)| [(a, b), (b, a)]), |(a, b)| {
        set.constrain(&Constraint::less(a, b)).is_empty()
    })
}
