//! Pairs off the terms of two sums. The pairs are guessed from the elements that the terms read,
//! checked to be one to one, and then proved equal like any others.

use scoplab_lean::LeanSort;
use scoplab_presburger::{Aff, Constraint, Result, Set, Tuple};

use super::Prover;
use super::operands::Home;
use super::sums::Sum;
use crate::dataflow::Instance;
use crate::model::{Kind, NodeId, Op, Storage};
use crate::sets::{dimensions, empty, join, lift, meet, minus, project, pull, pull_all};

/// How many operators a guess looks through.
const DEPTH: u32 = 8;
/// A product of more factors is only matched in its order.
const MOST_FACTORS: usize = 4;

/// A value, and the element that it was last kept in.
#[derive(Clone)]
struct Kept {
    value: Instance,
    home: Home,
}

fn equating(set: &Set, own: &[Aff], other: &[Aff]) -> Set {
    own.iter().zip(other).fold(set.clone(), |set, (x, y)| set.constrain(&Constraint::equal(x, y)))
}

impl Prover<'_> {
    /// Whether one of the two is a sum whose terms could be told, and so were compared.
    pub(super) fn compare_terms(&mut self, set: &Set, a: &Instance, b: &Instance) -> Result<bool> {
        let sums = [a, b].map(|it| Sum::of(&self.flow.model, it.node, self.arithmetic));
        let Some(sum) = sums.into_iter().flatten().min_by_key(|sum| sum.op != Op::Add) else {
            return Ok(false);
        };
        let (Some(mut ours), Some(mut theirs)) =
            (self.terms(&sum, set, a)?, self.terms(&sum, set, b)?)
        else {
            return Ok(false);
        };
        let (outer, mut pairs, mut is_ambiguous) = (set.dimension_count(), Vec::new(), false);
        let (all_ours, all_theirs) = (ours.clone(), theirs.clone());
        let mut candidates: Vec<(usize, usize)> = (0..ours.len())
            .flat_map(|own| (0..all_theirs.len()).map(move |other| (own, other)))
            .collect();
        // Terms of different forms may look equal everywhere, so they only get what is left.
        candidates.lean_sort_by_cached_key(|&(own, other)| {
            let nodes = [ours[own].value.node, theirs[other].value.node];
            nodes.iter().any(|&it| self.flow.model.op(it).is_some())
                && !self.have_one_operator(nodes[0], nodes[1])
        });
        for (own, other) in candidates {
            // A minimum may take a term any number of times.
            let is_done = [&ours[own], &theirs[other]].map(|it| it.set.is_plainly_empty());
            let (x, y) = if sum.is_idempotent() {
                (&all_ours[own], &all_theirs[other])
            } else {
                (&ours[own], &theirs[other])
            };
            if x.is_negated != y.is_negated
                || is_done == [true; 2]
                || x.set.is_plainly_empty()
                || y.set.is_plainly_empty()
            {
                continue;
            }
            let (middle, count) = (
                x.set.dimension_count(),
                x.set.dimension_count() + y.set.dimension_count() - outer,
            );
            let moved = [dimensions(0..outer), dimensions(middle..count)].concat();
            let both = meet(&lift(&x.set, count), &pull(&y.set, &moved, count)?)?;
            let shift = |it: &Instance| Instance { node: it.node, at: pull_all(&it.at, &moved) };
            if !self.may_be_equal(x.value.node, y.value.node) || both.is_empty()? {
                continue;
            }
            let kept =
                [x.through.clone(), shift(&y.through)].map(|value| Kept { value, home: None });
            let mut matched = self.matching(&both, &kept[0], &kept[1], DEPTH)?.coalesce()?;
            if matched.is_plainly_empty() {
                continue;
            } else if !sum.is_idempotent() && !is_one_to_one(&matched, outer, middle)? {
                // Terms that are all alike, as in a count, are paired by their iterations.
                let (here, there) = (dimensions(outer..middle), dimensions(middle..count));
                is_ambiguous = true;
                matched = equating(&matched, &here, &there);
                if !is_one_to_one(&matched, outer, middle)? {
                    continue;
                }
            }
            pairs.push((matched.clone(), x.value.clone(), shift(&y.value)));
            ours[own].set = minus(&ours[own].set, &project(&matched, middle))?.coalesce()?;
            let taken = matched.project_out(outer..middle);
            theirs[other].set = minus(&theirs[other].set, &taken)?.coalesce()?;
        }
        let mut unmatched = empty(outer);
        for term in ours.iter().chain(&theirs) {
            unmatched = join(&unmatched, &project(&term.set, outer))?;
        }
        let is_complete = unmatched.is_empty()?;
        if !is_complete && is_ambiguous && self.have_one_operator(a.node, b.node) {
            return Ok(false);
        } else if !is_complete {
            self.mismatch(&unmatched, [a, b], "these sums do not have the same terms")?;
        }
        self.has_reordered[usize::from(!sum.ty.is_float())] = true;
        for (set, x, y) in pairs {
            if !set.is_empty()? {
                self.compare(&set, &x, &y)?;
            }
        }
        Ok(true)
    }

    fn may_be_equal(&self, a: NodeId, b: NodeId) -> bool {
        let model = &self.flow.model;
        let is_sum = |node| Sum::of(model, node, self.arithmetic).is_some();
        match [a, b].map(|node| &model.nodes[node].kind) {
            [Kind::Op(..), Kind::Op(..)] => self.have_one_operator(a, b) || is_sum(a) || is_sum(b),
            [Kind::Initial(x), Kind::Initial(y)] if x == y => true,
            [Kind::Initial(x), _] | [_, Kind::Initial(x)]
                if model.arrays[*x].storage != Storage::Shared =>
            {
                true
            }
            [Kind::Real(x), Kind::Real(y)] => x == y,
            [Kind::Integer(_), Kind::Integer(_)] => true,
            _ => is_sum(a) || is_sum(b),
        }
    }

    /// The part of the set in which the two look equal.
    fn matching(&mut self, set: &Set, a: &Kept, b: &Kept, depth: u32) -> Result<Set> {
        let Some(less) = depth.checked_sub(1) else { return Ok(set.clone()) };
        for (side, own) in [a, b].into_iter().enumerate() {
            let Some(sources) = self.flow.sources(own.value.node)? else { continue };
            let (home, mut all) =
                (self.home(&own.value).or(own.home.clone()), empty(set.dimension_count()));
            let depth = if sources
                .iter()
                .any(|it| matches!(self.flow.model.nodes[it.node].kind, Kind::Load(_)))
            {
                less
            } else {
                depth
            };
            for source in sources.iter() {
                if let Some((part, value)) = own.value.part(set, source)? {
                    let next = Kept { value, home: home.clone() };
                    let (a, b) = if side == 0 { (&next, b) } else { (a, &next) };
                    all = join(
                        &all,
                        &project(&self.matching(&part, a, b, depth)?, set.dimension_count()),
                    )?;
                }
            }
            return if all.disjunct_count() > 1 { all.coalesce() } else { Ok(all) };
        }
        let nodes = [a.value.node, b.value.node];
        let mut is_accumulated = false;
        for node in nodes {
            if let Some(sum) = Sum::of(&self.flow.model, node, self.arithmetic) {
                is_accumulated |= self.is_accumulated(&sum, node)?;
            }
        }
        let model = &self.flow.model;
        if !self.may_be_equal(nodes[0], nodes[1]) {
            return Ok(empty(set.dimension_count()));
        }
        let sums = nodes.map(|node| Sum::of(model, node, self.arithmetic));
        let is_sum = sums.iter().flatten().any(|sum| sum.op != Op::Multiply);
        match (nodes.map(|node| &model.nodes[node].kind), &a.home, &b.home) {
            ([Kind::Initial(x), Kind::Initial(y)], ..) if x == y => {
                Ok(equating(set, &a.value.at, &b.value.at))
            }
            ([Kind::Integer(x), Kind::Integer(y)], ..) => {
                Ok(equating(set, &[x.pullback(&a.value.at)], &[y.pullback(&b.value.at)]))
            }
            (_, Some((x, here)), Some((y, there)))
                if here.len() == there.len() && (x == y || is_sum) =>
            {
                Ok(equating(set, here, there))
            }
            // Their last terms tell nothing, since the orders may differ.
            (kinds, ..) if is_accumulated => {
                let is_input = kinds.iter().any(|kind| matches!(kind, Kind::Initial(_)));
                Ok(if is_input { empty(set.dimension_count()) } else { set.clone() })
            }
            ([Kind::Op(op, _), Kind::Op(..)], ..) if self.have_one_operator(nodes[0], nodes[1]) => {
                let [ours, theirs] = [a, b].map(|it| self.factors(&it.value, sums[0].as_ref()));
                let commutes = op.commutes(model.nodes[nodes[0]].ty)
                    && *op != Op::Math(scoplab_ir::MathFunction::Fma);
                let found = match ours.len() == theirs.len() {
                    true => self.matching_all(
                        set,
                        &ours,
                        &theirs,
                        commutes && ours.len() <= MOST_FACTORS,
                        less,
                    )?,
                    false => set.clone(),
                };
                let is_stored = nodes.iter().any(|&node| self.flow.model.nodes[node].is_stored);
                Ok(if is_sum && is_stored && found.is_empty()? { set.clone() } else { found })
            }
            (kinds, ..) if kinds.iter().all(|kind| matches!(kind, Kind::Op(..))) && !is_sum => {
                Ok(empty(set.dimension_count()))
            }
            (kinds, ..) => {
                let is_plain = |kind: &&Kind| {
                    matches!(kind, Kind::Real(_) | Kind::Integer(_) | Kind::Initial(_))
                };
                let is_hopeless =
                    sums.iter().any(Option::is_some) && !is_sum && kinds.iter().any(is_plain);
                Ok(if is_hopeless { empty(set.dimension_count()) } else { set.clone() })
            }
        }
    }

    /// The operands, with those of nested operators of the same kind in their place.
    fn factors(&self, value: &Instance, sum: Option<&Sum>) -> Vec<Kept> {
        let model = &self.flow.model;
        let (op, operands) = model.op(value.node).expect("it is an operator");
        let expand = |&node: &NodeId| match value.operand(model, node) {
            inner
                if sum.is_some_and(|it| it.op == *op)
                    && model.op(node).is_some_and(|it| it.0 == op) =>
            {
                self.factors(&inner, sum)
            }
            value => vec![Kept { value, home: None }],
        };
        operands.iter().flat_map(expand).collect()
    }

    /// In their order, or else in the first other one that matches at all.
    fn matching_all(
        &mut self,
        set: &Set,
        ours: &[Kept],
        theirs: &[Kept],
        commutes: bool,
        depth: u32,
    ) -> Result<Set> {
        let Some((first, rest)) = ours.split_first() else { return Ok(set.clone()) };
        let mut best = empty(set.dimension_count());
        for position in 0..if commutes { theirs.len() } else { 1 } {
            let part = self.matching(set, first, &theirs[position], depth)?;
            if part.is_empty()? {
                continue;
            }
            let others = [&theirs[..position], &theirs[position + 1..]].concat();
            let found = self.matching_all(&part, rest, &others, commutes, depth)?;
            // Two orders may both match, one of them only on a diagonal.
            if best.is_plainly_empty()
                || !found.is_empty()? && dimension(&found)? > dimension(&best)?
            {
                best = found;
            }
        }
        Ok(best)
    }
}

/// Of its affine hull, up to a constant.
fn dimension(set: &Set) -> Result<isize> {
    let equalities = set.affine_hull()?.constraints().into_iter().filter(|it| it.is_equality);
    Ok(-(equalities.filter(|it| !it.expression.has_floors()).count() as isize))
}

/// For each value of the first dimensions, between the middle ones and the last ones.
fn is_one_to_one(set: &Set, outer: usize, middle: usize) -> Result<bool> {
    let count = set.dimension_count();
    let forth = set.split(Tuple::anonymous(middle), Tuple::anonymous(count - middle));
    let turned = [
        dimensions(0..outer),
        dimensions(outer + count - middle..count),
        dimensions(outer..outer + count - middle),
    ]
    .concat();
    let back = pull(set, &turned, count)?
        .split(Tuple::anonymous(outer + count - middle), Tuple::anonymous(middle - outer));
    Ok(forth.is_single_valued()? && back.is_single_valued()?)
}
