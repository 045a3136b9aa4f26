//! A sum as the multiset of its terms, however many loops and accumulators it runs through. The
//! same goes for any other operator that is associative and commutative.
//!
//! The additions that a recurrence makes for one result are guessed as an affine hull. The guess is
//! then verified: each of them but the last must be used exactly once, by another of them.

use std::collections::{BTreeMap, BTreeSet};

use scoplab_ir::MathFunction;
use scoplab_presburger::{Constraint, Result, Set, Tuple};

use super::Prover;
use super::hull::Hull;
use crate::Arithmetic;
use crate::dataflow::Instance;
use crate::model::{Item, Kind, Model, NodeId, Op, Scalar};
use crate::sets::{dimensions, empty, image, is_within, join, lift, meet, pull};

const MOST_TERMS: usize = 512;
const LONGEST_COPY: usize = 32;

#[derive(Clone, PartialEq)]
pub struct Sum {
    pub op: Op,
    pub ty: Scalar,
}

impl Sum {
    /// The operator of a node, if its operands may be regrouped.
    pub fn of(model: &Model, node: NodeId, arithmetic: Arithmetic) -> Option<Sum> {
        let (op, ty) = (model.op(node)?.0, model.nodes[node].ty);
        let op = match op {
            _ if ty.is_float() && arithmetic != Arithmetic::Reordered => return None,
            Op::Add | Op::Subtract | Op::Negate => Op::Add,
            Op::Multiply | Op::And | Op::Or | Op::Xor | Op::Min | Op::Max => op.clone(),
            Op::Math(MathFunction::Fmin | MathFunction::Fmax) => op.clone(),
            _ => return None,
        };
        let ty = if op.is_typed() || ty.is_float() { ty } else { Scalar::LONG };
        Some(Sum { op, ty })
    }

    fn is_neutral(&self, kind: &Kind) -> bool {
        let value = match kind {
            Kind::Real(bits) => f64::from_bits(*bits),
            Kind::Integer(aff) => {
                aff.as_constant().and_then(|it| it.to_i64()).map_or(f64::NAN, |it| it as f64)
            }
            _ => return false,
        };
        match self.op {
            Op::Add | Op::Or | Op::Xor => value == 0.0,
            Op::Multiply => value == 1.0,
            _ => false,
        }
    }

    /// Whether a term that is there twice counts once.
    pub fn is_idempotent(&self) -> bool {
        !matches!(self.op, Op::Add | Op::Multiply | Op::Xor)
    }
}

/// One term for each point of a set, whose first dimensions tell which sum it belongs to.
#[derive(Clone)]
pub struct Term {
    pub set: Set,
    pub value: Instance,
    pub is_negated: bool,
    /// The copy through which the sum takes it.
    pub through: Instance,
    /// It is a term, even if it is a sum itself.
    is_closed: bool,
}

/// An operator with the sign that its result has in the sum.
type Signed = (NodeId, bool);

impl Prover<'_> {
    fn is_part_of(&self, sum: &Sum, node: NodeId) -> bool {
        Sum::of(&self.flow.model, node, self.arithmetic).as_ref() == Some(sum)
    }

    /// Whether an operand is an array element that the code beside it does not update.
    fn is_closed(&self, operand: NodeId) -> bool {
        let model = &self.flow.model;
        let (Kind::Load(load), true) = (&model.nodes[operand].kind, self.strategy.is_local) else {
            return false;
        };
        let load = &model.accesses[*load];
        let updates = |item: &Item| matches!(*item, Item::Store(store) if model.accesses[store].address == load.address);
        let has_subscripts = load.subscripts.iter().any(|case| !case.1.is_empty());
        has_subscripts && !model.blocks[model.regions[load.region].block].items.iter().any(updates)
    }

    /// The operands of an addition, with all copies followed. `None` if they do not end.
    fn summands(&mut self, term: &Term) -> Result<Option<Vec<Term>>> {
        let (op, operands) = self.flow.model.op(term.value.node).expect("it is an operator");
        let mut pending = Vec::new();
        for (position, &operand) in operands.iter().enumerate().rev() {
            let flips = *op == Op::Negate || *op == Op::Subtract && position == 1;
            let value = term.value.operand(&self.flow.model, operand);
            let (set, through) = (term.set.clone(), value.clone());
            pending.push((
                0,
                Term {
                    set,
                    value,
                    is_negated: term.is_negated != flips,
                    through,
                    is_closed: self.is_closed(operand),
                },
            ));
        }
        let mut found = Vec::new();
        while let Some((copies, term)) = pending.pop() {
            let Some(sources) = self.flow.sources(term.value.node)? else {
                found.push(term);
                continue;
            };
            if copies == LONGEST_COPY {
                return Ok(None);
            }
            for source in sources.iter().rev() {
                if let Some((set, value)) = term.value.part(&term.set, source)? {
                    pending.push((copies + 1, Term { set, value, ..term.clone() }));
                }
            }
        }
        Ok(Some(found))
    }

    /// The additions whose results this one may use, directly or not.
    fn upstream(&mut self, sum: &Sum, node: NodeId) -> Result<BTreeSet<NodeId>> {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![node]);
        while let Some(own) = pending.pop() {
            let next = match self.flow.sources(own)? {
                Some(sources) => sources.iter().map(|source| source.node).collect(),
                None if self.is_part_of(sum, own) => self
                    .flow
                    .model
                    .op(own)
                    .expect("an operator")
                    .1
                    .iter()
                    .copied()
                    .filter(|&it| !self.is_closed(it))
                    .collect(),
                None => Vec::new(),
            };
            pending.extend(next.into_iter().filter(|&it| seen.insert(it)));
        }
        seen.retain(|&it| self.is_part_of(sum, it));
        Ok(seen)
    }

    /// Whether a recurrence of additions leads to the node.
    pub(super) fn is_accumulated(&mut self, sum: &Sum, node: NodeId) -> Result<bool> {
        for other in self.upstream(sum, node)? {
            if self.upstream(sum, other)?.contains(&other) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The terms of a value at each point of a set. `None` if they cannot be told.
    pub(super) fn terms(
        &mut self,
        sum: &Sum,
        set: &Set,
        value: &Instance,
    ) -> Result<Option<Vec<Term>>> {
        let whole = Term {
            set: set.clone(),
            value: value.clone(),
            is_negated: false,
            through: value.clone(),
            is_closed: false,
        };
        let (mut pending, mut terms) = (vec![whole], Vec::new());
        while let Some(term) = pending.pop() {
            let node = term.value.node;
            if term.is_closed || !self.is_part_of(sum, node) {
                if !sum.is_neutral(&self.flow.model.nodes[node].kind) {
                    terms.push(term);
                }
                continue;
            }
            let mut cycle = BTreeSet::new();
            let upstream = self.upstream(sum, node)?;
            for &other in upstream.iter().filter(|_| upstream.contains(&node)) {
                cycle.extend(self.upstream(sum, other)?.contains(&node).then_some(other));
            }
            let next = if cycle.is_empty() {
                self.summands(&term)?
            } else {
                self.unroll(sum, &term, &cycle)?
            };
            match next.filter(|next| next.len() + pending.len() + terms.len() <= MOST_TERMS) {
                Some(next) => pending.extend(next.into_iter().rev()),
                None => return Ok(None),
            }
        }
        Ok(Some(terms))
    }

    /// The summands that enter a recurrence from outside, for the additions that lead to the last.
    fn unroll(
        &mut self,
        sum: &Sum,
        last: &Term,
        cycle: &BTreeSet<NodeId>,
    ) -> Result<Option<Vec<Term>>> {
        let own = dimensions(0..last.set.dimension_count());
        let coordinates = |term: &Term| [own.clone(), term.value.at.clone()].concat();
        let is_inside = |term: &Term| !term.is_closed && cycle.contains(&term.value.node);
        let start: Signed = (last.value.node, last.is_negated);
        let Some(hull) = Hull::of(&last.set, &coordinates(last), &[])? else {
            return Ok(Some(Vec::new()));
        };
        let (mut hulls, mut pending) = (BTreeMap::from([(start, hull)]), vec![start]);
        let mut steps: BTreeMap<Signed, (Term, Vec<Term>)> = BTreeMap::new();
        while let Some(signed) = pending.pop() {
            let additions = self.additions(last, signed, &hulls[&signed])?;
            let Some(summands) = self.summands(&additions)? else { return Ok(None) };
            for summand in summands.iter().filter(|it| is_inside(it)) {
                let (next, at) = ((summand.value.node, summand.is_negated), coordinates(summand));
                let has_grown = match hulls.get_mut(&next) {
                    Some(hull) => hull.include(&summand.set, &at)?,
                    None => Hull::of(&summand.set, &at, &[])?
                        .map(|hull| hulls.insert(next, hull))
                        .is_some(),
                };
                if has_grown && !pending.contains(&next) {
                    pending.push(next);
                }
            }
            steps.insert(signed, (additions, summands));
        }

        let summands = || steps.values().flat_map(|step| &step.1);
        for (signed, (additions, _)) in &steps {
            let uses = summands()
                .chain([last])
                .filter(|it| !it.is_closed && (it.value.node, it.is_negated) == *signed);
            let at = coordinates(additions);
            let (guessed, mut used) = (image(&additions.set, &at)?, empty(at.len()));
            for user in uses {
                let range = Tuple::anonymous(at.len());
                let function = scoplab_presburger::MultiAff::new(
                    user.set.tuple().clone(),
                    range,
                    coordinates(user),
                );
                let edges = function.to_map().intersect_domain(&user.set)?;
                if !sum.is_idempotent()
                    && (!edges.is_injective()? || !edges.range().is_disjoint(&used)?)
                {
                    return Ok(None);
                }
                used = join(&used, &edges.range())?;
            }
            if !is_within(&guessed, &used)? || !is_within(&used, &guessed)? {
                return Ok(None);
            }
        }
        Ok(Some(summands().filter(|it| !is_inside(it)).cloned().collect()))
    }

    /// The instances of an addition in a hull that run no later than the last one.
    fn additions(&self, last: &Term, (node, is_negated): Signed, hull: &Hull) -> Result<Term> {
        let model = &self.flow.model;
        let (outer, depth) = (last.set.dimension_count(), model.depth(node));
        let (mut set, coordinates) = hull.parametrize((outer..outer + depth).rev());
        let (at, count) = (coordinates[outer..].to_vec(), set.dimension_count());
        set = meet(&meet(&set, &lift(&last.set, count))?, &pull(model.domain(node), &at, count)?)?;
        let nests = [node, last.value.node]
            .map(|it| model.nest(model.regions[model.nodes[it].region].block));
        let shared = nests[0].iter().zip(&nests[1]).skip(1).take_while(|(a, b)| a == b).count();
        let (mut earlier, mut tied) = (empty(count), set);
        for (own, theirs) in at.iter().zip(&last.value.at).take(shared) {
            earlier = join(&earlier, &tied.constrain(&Constraint::less(own, theirs)))?;
            tied = tied.constrain(&Constraint::equal(own, theirs));
        }
        // Nodes are numbered in the order of the text.
        let set = if node <= last.value.node { join(&earlier, &tied)? } else { earlier };
        let value = Instance { node, at };
        Ok(Term {
            set: crate::sets::tidy(&set)?,
            through: value.clone(),
            value,
            is_negated,
            is_closed: false,
        })
    }
}
