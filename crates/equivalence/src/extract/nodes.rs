//! Makes nodes, once for each value, and gives conditionals one form however they are written.

use std::collections::BTreeMap;

use scoplab_ir::IntType;
use scoplab_presburger::{Aff, Name, Set};

use super::{Extractor, Integer, Outcome, Value};
use crate::Arithmetic;
use crate::model::{Index, Kind, Model, NodeId, Op, RegionId, Scalar};
use crate::polynomial::Polynomial;
use crate::sets::{Cases, depth_of, is_zero, lower, satisfying};
use crate::symbols::FLAG;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Real(u64),
    Integer(Aff),
    Op(Op, Vec<NodeId>),
}

#[derive(Default)]
pub struct Interned {
    nodes: BTreeMap<(Key, Scalar, RegionId), NodeId>,
    uniform_cases: Vec<NodeId>,
}

/// Conditions whose outcome is known.
type Facts = Vec<(NodeId, bool)>;

impl Extractor<'_> {
    fn intern(&mut self, key: Key, kind: Kind, ty: Scalar, is_uniform: bool) -> NodeId {
        let region = if is_uniform { Model::TOP } else { self.state.region };
        let key = (key, ty, region);
        if let Some(&known) = self.nodes.nodes.get(&key) {
            return known;
        }
        let node = self.model.add_node(kind, ty, region, self.place());
        self.nodes.nodes.insert(key, node);
        node
    }

    pub(super) fn real(&mut self, value: f64, ty: Scalar) -> NodeId {
        self.intern(Key::Real(value.to_bits()), Kind::Real(value.to_bits()), ty, true)
    }

    pub(super) fn integer(&mut self, aff: Aff) -> NodeId {
        let is_truth = aff.as_constant().is_some_and(|it| it.is_zero() || it.is_one());
        let is_uniform = depth_of(&aff) == 0;
        let node =
            self.intern(Key::Integer(aff.clone()), Kind::Integer(aff), Scalar::LONG, is_uniform);
        self.model.nodes[node].is_truth = is_truth;
        node
    }

    pub(super) fn truth_value(&mut self, value: bool) -> NodeId {
        self.integer(Aff::constant(i64::from(value)))
    }

    pub(super) fn zero(&mut self, ty: Scalar) -> NodeId {
        if ty.is_float() { self.real(0.0, ty) } else { self.truth_value(false) }
    }

    pub(super) fn as_integer(&self, node: NodeId) -> Option<i128> {
        let Kind::Integer(aff) = &self.model.nodes[node].kind else { return None };
        aff.as_constant()?.to_i128()
    }

    pub(super) fn op(&mut self, op: Op, ty: Scalar, operands: Vec<NodeId>) -> NodeId {
        let nodes = || operands.iter().map(|&operand| &self.model.nodes[operand]);
        let is_uniform = nodes().all(|node| node.is_uniform);
        let is_address = nodes().any(|node| node.is_address);
        let is_truth = matches!(op, Op::Less | Op::LessEqual | Op::Equal | Op::Not)
            || op == Op::Select && nodes().all(|node| node.is_truth);
        let mut sorted = operands.clone();
        if op.commutes(ty) && sorted[0] > sorted[1] {
            sorted.swap(0, 1);
        }
        let node = self.intern(Key::Op(op.clone(), sorted), Kind::Op(op, operands), ty, is_uniform);
        (self.model.nodes[node].is_truth, self.model.nodes[node].is_address) =
            (is_truth, is_address);
        node
    }

    pub(super) fn cases(&mut self, cases: Cases<NodeId>, ty: Scalar) -> Outcome<NodeId> {
        let Some(&(_, first)) = cases.first() else {
            return Ok(self.model.add_node(Kind::Undefined, ty, self.state.region, self.place()));
        };
        if cases.iter().all(|case| case.1 == first) {
            return Ok(first);
        }
        let cases: Cases<NodeId> = cases.iter().map(|(set, node)| (lower(set), *node)).collect();
        let nodes = || cases.iter().map(|case| &self.model.nodes[case.1]);
        let is_uniform = nodes().all(|node| node.is_uniform)
            && cases.iter().all(|case| case.0.dimension_count() == 0);
        let is_truth = nodes().all(|node| node.is_truth);
        let is_address = nodes().any(|node| node.is_address);
        'known: for &known in self.nodes.uniform_cases.iter().filter(|_| is_uniform) {
            let Kind::Cases(others) = &self.model.nodes[known].kind else { continue };
            for (own, other) in cases.iter().zip(others) {
                if own.1 != other.1 || others.len() != cases.len() || !own.0.is_equal(&other.0)? {
                    continue 'known;
                }
            }
            return Ok(known);
        }
        let region = if is_uniform { Model::TOP } else { self.state.region };
        let node = self.model.add_node(Kind::Cases(cases), ty, region, self.place());
        (self.model.nodes[node].is_truth, self.model.nodes[node].is_address) =
            (is_truth, is_address);
        self.nodes.uniform_cases.extend(is_uniform.then_some(node));
        Ok(node)
    }

    /// An address as a number.
    pub(super) fn address_node(&mut self, is_uniform: bool) -> NodeId {
        let region = if is_uniform { Model::TOP } else { self.state.region };
        self.model.add_node(Kind::Address, Scalar::Int(IntType::U64), region, self.place())
    }

    /// Where a uniform condition holds. Nothing is known of it, so a proof covers both outcomes.
    pub(super) fn flag(&self, node: NodeId) -> Set {
        let flag = Aff::parameter(&format!("{FLAG}{}", node.0));
        satisfying(scoplab_presburger::Constraint::non_negative(flag - 1))
    }

    pub(super) fn node_of(&mut self, value: &Value, ty: Scalar) -> Outcome<NodeId> {
        match value {
            Value::Data(node) | Value::Integer(Integer { node: Some(node), .. }) => Ok(*node),
            Value::Integer(integer) if integer.may_wrap => {
                let node = self.index_node(&integer.index)?;
                Ok(self.op(Op::Cast, ty, vec![node]))
            }
            Value::Integer(integer) => self.index_node(&integer.index),
            Value::Pointer(_) => self.unsupported("a pointer is kept in memory"),
        }
    }

    pub(super) fn index_node(&mut self, index: &Index) -> Outcome<NodeId> {
        let mut cases = Vec::new();
        for (set, polynomial) in index {
            cases.push((set.clone(), self.polynomial_node(polynomial)?));
        }
        self.cases(cases, Scalar::LONG)
    }

    pub(super) fn polynomial_node(&mut self, polynomial: &Polynomial) -> Outcome<NodeId> {
        let mut sum = None;
        for (monomial, aff) in self.model.symbols.with_constants(polynomial).parts() {
            let mut term = self.integer(aff.clone());
            for symbol in monomial {
                let factor = self.symbol_node(symbol)?;
                term = self.op(Op::Multiply, Scalar::LONG, vec![term, factor]);
            }
            sum = Some(sum.map_or(term, |sum| self.op(Op::Add, Scalar::LONG, vec![sum, term])));
        }
        Ok(sum.expect("the affine part is always there"))
    }

    fn symbol_node(&mut self, symbol: &Name) -> Outcome<NodeId> {
        let Some(definition) = self.model.symbols.definitions.get(symbol) else {
            return Ok(self.integer(Aff::parameter(symbol)));
        };
        let value = definition.value.iter().map(|(set, aff)| (set.clone(), aff.clone().into()));
        self.index_node(&value.collect())
    }

    /// An integer that is affine is followed as one again.
    pub(super) fn value_of(&self, node: NodeId) -> Value {
        match &self.model.nodes[node].kind {
            Kind::Integer(aff) => Value::affine(aff.clone()),
            _ => Value::Data(node),
        }
    }

    pub(super) fn not(&mut self, condition: NodeId) -> NodeId {
        match (self.model.op(condition), self.as_integer(condition)) {
            (Some((Op::Not, &[inner])), _) => inner,
            (_, Some(value)) => self.truth_value(value == 0),
            _ => self.op(Op::Not, Scalar::INT, vec![condition]),
        }
    }

    pub(super) fn both(&mut self, first: NodeId, second: NodeId) -> Outcome<NodeId> {
        let no = self.truth_value(false);
        self.select(first, second, no, Scalar::INT)
    }

    pub(super) fn conjunction(&mut self, conditions: &[NodeId]) -> Outcome<NodeId> {
        let yes = self.truth_value(true);
        conditions.iter().rev().try_fold(yes, |rest, &condition| self.both(condition, rest))
    }

    /// `condition ? then : otherwise`, as nested selections on the comparisons in the condition.
    pub(super) fn select(
        &mut self,
        condition: NodeId,
        then: NodeId,
        otherwise: NodeId,
        ty: Scalar,
    ) -> Outcome<NodeId> {
        self.select_given(condition, [then, otherwise], ty, &mut Vec::new())
    }

    fn select_given(
        &mut self,
        condition: NodeId,
        [then, otherwise]: [NodeId; 2],
        ty: Scalar,
        facts: &mut Facts,
    ) -> Outcome<NodeId> {
        scoplab_presburger::budget::spend(16)?;
        let known = facts.iter().find(|fact| fact.0 == condition).map(|fact| fact.1);
        if let Some(holds) = known.or(self.as_integer(condition).map(|value| value != 0)) {
            return Ok(self.given(if holds { then } else { otherwise }, facts));
        }
        let (test, outcomes) = match self.model.nodes[condition].kind.clone() {
            Kind::Op(Op::Not, inner) => {
                return self.select_given(inner[0], [otherwise, then], ty, facts);
            }
            Kind::Cases(mut cases) => {
                for case in &mut cases {
                    case.1 = self.select_given(case.1, [then, otherwise], ty, facts)?;
                }
                return self.cases(cases, ty);
            }
            Kind::Op(Op::Select, inner) => (inner[0], [inner[1], inner[2]]),
            _ => (condition, [true, false].map(|value| self.truth_value(value))),
        };
        if let Some(&(_, holds)) = facts.iter().find(|fact| fact.0 == test) {
            return self.select_given(outcomes[usize::from(!holds)], [then, otherwise], ty, facts);
        }
        let mut branches = outcomes;
        for (branch, holds) in branches.iter_mut().zip([true, false]) {
            facts.push((test, holds));
            *branch = self.select_given(*branch, [then, otherwise], ty, facts)?;
            facts.pop();
        }
        Ok(self.selection(test, branches, ty))
    }

    fn selection(&mut self, test: NodeId, [then, otherwise]: [NodeId; 2], ty: Scalar) -> NodeId {
        if then == otherwise {
            return then;
        } else if [then, otherwise].map(|node| self.as_integer(node)) == [Some(1), Some(0)] {
            return test;
        } else if [then, otherwise].map(|node| self.as_integer(node)) == [Some(0), Some(1)] {
            return self.not(test);
        }
        let is_exact = !ty.is_float() || self.arithmetic == Arithmetic::Reordered;
        if let Some((Op::Less, &[low, high])) = self.model.op(test).filter(|_| is_exact) {
            for (op, pair) in [(Op::Min, [low, high]), (Op::Max, [high, low])] {
                if pair == [then, otherwise] {
                    // The narrower type saves a cast on the way back to memory.
                    let types = pair.map(|node| self.model.nodes[node].ty);
                    let ty = if types[0] == types[1] && ty.holds(types[0]) { types[0] } else { ty };
                    return self.op(op, ty, vec![low, high]);
                }
            }
        }
        self.op(Op::Select, ty, vec![test, then, otherwise])
    }

    /// The value without the selections that the facts decide.
    fn given(&self, mut node: NodeId, facts: &Facts) -> NodeId {
        loop {
            let decided = |&(test, holds): &(NodeId, bool)| match self.model.op(node)? {
                (Op::Select, &[own, then, otherwise]) if own == test => {
                    Some(if holds { then } else { otherwise })
                }
                (op @ (Op::Min | Op::Max), pair) if self.model.op(test)? == (&Op::Less, pair) => {
                    Some(pair[usize::from(holds != (*op == Op::Min))])
                }
                _ => None,
            };
            match facts.iter().find_map(decided) {
                Some(branch) => node = branch,
                None => return node,
            }
        }
    }

    /// The value that a node has where the current conditions on data hold.
    pub(super) fn on_path(&self, node: NodeId) -> NodeId {
        let fact = |&condition: &NodeId| match self.model.op(condition) {
            Some((Op::Not, &[inner])) => (inner, false),
            _ => (condition, true),
        };
        self.given(node, &self.state.path.iter().map(fact).collect())
    }

    pub(super) fn is_zero_node(&self, node: NodeId) -> bool {
        matches!(&self.model.nodes[node].kind, Kind::Integer(aff) if is_zero(aff))
    }
}
