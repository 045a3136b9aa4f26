//! The size that a nest is worth specializing for, and its likely values.

use super::Budget;
use crate::low::*;
use crate::rewrite::{Inside, MOST_ITERATIONS_IN_FULL};

/// From the most usual down. A radius is often 1.
const USUAL_VALUES: [i64; 8] = [4, 3, 2, 8, 16, 1, 6, 5];
/// More of them fill vectors of their own.
const MOST_WIDE_ELEMENTS: i64 = 8;
const MOST_VERSIONS: usize = 6;
/// Of one nest: in nodes, for all its versions together.
const LARGEST: usize = 1200;
/// What each loop around a node multiplies its weight by.
const WEIGHT_OF_A_LOOP: f32 = 6.0;
/// The share of a nest's weight that must lie in the loops over the size.
const LEAST_SHARE: f32 = 0.4;
/// In operations.
const LONGEST_FORMULA: u32 = 60;

pub(super) struct Size {
    /// From before the nest.
    pub value: Value,
    pub values: Vec<i64>,
}

/// A loop inside the nest.
struct Inner<'a> {
    repeated: &'a Loop,
    /// The position of the one around it.
    parent: Option<usize>,
    /// Of the nodes that lie in no deeper loop.
    weight: f32,
    length: Length,
}

/// What the iterations of a loop follow from.
#[derive(Clone, Copy, PartialEq)]
enum Length {
    Constant,
    Size(Value),
    Unknown,
}

impl Length {
    fn and(self, other: Length) -> Length {
        match (self, other) {
            (Length::Constant, other) | (other, Length::Constant) => other,
            _ if self == other => self,
            _ => Length::Unknown,
        }
    }
}

struct Nest<'a> {
    body: &'a Body,
    inside: Inside,
    /// The outermost first, and each before those that it holds.
    loops: Vec<Inner<'a>>,
    nodes: usize,
}

impl Size {
    /// Takes the nodes of its versions from the budget.
    pub fn of(body: &Body, repeated: &Loop, budget: &Budget) -> Option<Size> {
        let notes = &repeated.notes;
        (notes.origin.is_none() && !notes.is_check && repeated.body.has_loop()).then_some(())?;
        // The sizes under a time loop are those of the whole problem.
        let moves = |it: InductionVariable| {
            repeated.body.any_node(&|node| {
                node.access().is_some_and(|own| body.depends_on(own.base, it.value))
            })
        };
        (repeated.induction().is_none_or(moves)
            || !repeated.parameters.is_empty()
            || repeated.body.any_node(&Node::is_opaque))
        .then_some(())?;
        let mut nest = Nest { body, inside: Inside::of(repeated), loops: Vec::new(), nodes: 0 };
        nest.add(repeated, None, 1.0);
        let versions = (budget.nodes.get().min(LARGEST) / nest.nodes).min(MOST_VERSIONS);
        (versions >= 2 && nest.may_have_versions(budget.is_called_in_loop)).then_some(())?;
        // Otherwise the size of the outermost loop is that of the whole problem.
        let is_repeated = budget.is_called_in_loop && !notes.is_nested;
        let size = |inner: &Inner| match inner.length {
            Length::Size(size) if inner.length != nest.loops[0].length || is_repeated => Some(size),
            _ => None,
        };
        let shares = nest.loops.iter().filter_map(size).map(|it| (it, nest.share_of(it)));
        let (value, _) = shares
            .filter(|&(size, share)| share >= LEAST_SHARE && nest.needs_no_new_loops(size))
            .max_by(|a, b| a.1.total_cmp(&b.1))?;
        let heaviest = nest.heaviest_over(value)?;
        let values = nest
            .suitable_values(heaviest, value)
            .filter(|&it| !notes.cold || it <= notes.largest_size.into());
        let values = Vec::from_iter(values.take(versions));
        budget.nodes.set(budget.nodes.get() - values.len() * nest.nodes);
        (!values.is_empty()).then_some(Size { value, values })
    }
}

impl<'a> Nest<'a> {
    fn add(&mut self, repeated: &'a Loop, parent: Option<usize>, weight: f32) {
        let (own, length) = (self.loops.len(), self.length(repeated));
        self.loops.push(Inner { repeated, parent, weight: 0.0, length });
        self.region(&repeated.body, own, weight);
    }

    fn region(&mut self, region: &'a Region, around: usize, weight: f32) {
        for node in &region.nodes {
            self.nodes += 1;
            self.loops[around].weight += weight;
            match &node.kind {
                NodeKind::Loop(inner) if inner.notes.is_optional => {}
                NodeKind::Loop(inner) => self.add(inner, Some(around), weight * WEIGHT_OF_A_LOOP),
                _ => node.regions().for_each(|inner| self.region(inner, around, weight)),
            }
        }
    }

    fn length(&self, repeated: &Loop) -> Length {
        let Some(induction) = repeated.induction() else { return Length::Unknown };
        let (distance, mut steps) =
            (self.body.difference(induction.end, induction.start), LONGEST_FORMULA);
        distance.atoms().fold(Length::Constant, |all, it| all.and(self.source_of(it, &mut steps)))
    }

    /// A triangle follows from the size of the loop around it.
    fn source_of(&self, value: Value, steps: &mut u32) -> Length {
        *steps = steps.saturating_sub(1);
        match self.body.op(value) {
            _ if *steps == 0 || self.body.ty(value).is_float() => Length::Unknown,
            Some(op) => op
                .operands
                .iter()
                .fold(Length::Constant, |all, &it| all.and(self.source_of(it, steps))),
            None if self.body.bits(value).is_some() => Length::Constant,
            None if let Some(induction) = self.induction_with(value) => {
                self.source_of(induction.start, steps).and(self.source_of(induction.end, steps))
            }
            None if self.inside.contains(value) || self.body.constant(value).is_some() => {
                Length::Unknown
            }
            None => Length::Size(value),
        }
    }

    fn induction_with(&self, value: Value) -> Option<InductionVariable> {
        self.loops.iter().filter_map(|it| it.repeated.induction()).find(|it| it.value == value)
    }

    /// Two loops around one body are the rows and columns of an image, or pixels and their channels,
    /// for which the vectorizer has versions.
    fn may_have_versions(&self, is_repeated: bool) -> bool {
        let is_bound =
            |it: &Inner| it.repeated.notes.has_fixed_lanes() || it.repeated.notes.wanted_threads;
        let accesses = |region: &Region| {
            let mut count = 0;
            region.for_each_node(&mut |it| count += usize::from(it.access().is_some()));
            count
        };
        let is_image = matches!(&self.loops[..], [rows, columns]
            if accesses(&rows.repeated.body) == accesses(&columns.repeated.body));
        (!is_image || is_repeated && self.loops[0].length == self.loops[1].length)
            && !self.loops.iter().any(is_bound)
    }

    /// The loop at a position and those around it, from the inside out.
    fn path(&self, position: usize) -> impl Iterator<Item = &Inner<'a>> {
        std::iter::successors(self.loops.get(position), |it| self.loops.get(it.parent?))
    }

    fn share_of(&self, size: Value) -> f32 {
        let is_own = |position: &usize| {
            let innermost = self.path(*position).find(|it| it.length != Length::Constant);
            innermost.is_some_and(|it| it.length == Length::Size(size))
        };
        let own = (0..self.loops.len()).filter(is_own).map(|it| self.loops[it].weight);
        own.sum::<f32>() / self.loops.iter().map(|it| it.weight).sum::<f32>()
    }

    /// A version runs the SCoPs inside it as written. Each may keep one long loop.
    fn needs_no_new_loops(&self, size: Value) -> bool {
        let is_long = |it: &&Inner| match it.length {
            Length::Constant => {
                self.iterations(it.repeated, size, 0) > Some(MOST_ITERATIONS_IN_FULL)
            }
            length => length != Length::Size(size),
        };
        let long_loops =
            |at| self.path(at).filter(|it| it.repeated.notes.cold).filter(is_long).count();
        self.loops[0].repeated.notes.cold || (0..self.loops.len()).all(|it| long_loops(it) <= 1)
    }

    /// Of the innermost loops over the size.
    fn heaviest_over(&self, size: Value) -> Option<&Loop> {
        let is_innermost = |position: usize| {
            let is_own = |at: usize| self.loops[at].length == Length::Size(size);
            let holds = |at: usize| self.path(at).any(|it| std::ptr::eq(it, &self.loops[position]));
            is_own(position) && !(position + 1..self.loops.len()).any(|it| is_own(it) && holds(it))
        };
        let own = (0..self.loops.len()).filter(|&it| is_innermost(it));
        let heaviest = own.max_by(|&a, &b| self.loops[a].weight.total_cmp(&self.loops[b].weight));
        heaviest.map(|it| self.loops[it].repeated)
    }

    /// Those at which a loop over the size is short, and still repeats.
    fn suitable_values(&self, repeated: &Loop, size: Value) -> impl Iterator<Item = i64> {
        let is_narrow = |node: &Node| node.access().is_some_and(|it| it.narrow.is_some());
        let has_bytes = repeated.body.any_node(&is_narrow);
        USUAL_VALUES.into_iter().filter(move |&value| {
            (value <= MOST_WIDE_ELEMENTS || has_bytes)
                && Range::from(value).is_within(self.body.range(size))
                && self
                    .iterations(repeated, size, value)
                    .is_some_and(|it| (2..=MOST_ITERATIONS_IN_FULL).contains(&it))
        })
    }

    /// The most, of those in the first and the last iterations of the loops around.
    fn iterations(&self, repeated: &Loop, size: Value, value: i64) -> Option<i64> {
        let induction = repeated.induction()?;
        let distance = self.body.difference(induction.end, induction.start);
        let at = |is_last| distance.evaluated(|it| self.number(it, (size, value), is_last));
        Some(at(false).max(at(true))?.saturating_add(induction.step - 1) / induction.step)
    }

    fn number(&self, value: Value, size: (Value, i64), is_last: bool) -> Option<i64> {
        let number = |it| self.number(it, size, is_last);
        match self.induction_with(value) {
            _ if value == size.0 => Some(size.1),
            Some(induction) if is_last => number(induction.end)?.checked_sub(1),
            Some(induction) => number(induction.start),
            None => self.body.bits(value).or_else(|| self.body.evaluated(value, number)),
        }
    }
}
