//! Tests: those that sets describe narrow the region, and those on data extend the path.

use scoplab_ir::visit::{Visitor, walk_expr, walk_statement};
use scoplab_ir::{
    Body, Call, Callee, CompareOp, Expr, ExprKind, LogicalOp, Place, Program, Statement,
    StatementKind, UnaryOp, VarId,
};
use scoplab_presburger::{Aff, Name, Set};

use super::{Extractor, Outcome, State, Value, constant};
use crate::model::{Address, NodeId, Op, Scalar, Storage};
use crate::sets::{
    Cases, empty, everywhere, is_within, join, lower, meet, minus, non_negative, universe,
};
use crate::symbols::FLAG;

#[derive(Clone)]
pub enum Condition {
    Set(Set),
    Data(NodeId),
    /// On addresses, as in a run-time check for overlap. It is uniform, and may go either way.
    Layout(NodeId),
}

/// Looks at code that should only work out one truth value.
struct TestSurvey<'a> {
    program: &'a Program,
    body: &'a Body,
    declared: Vec<VarId>,
    results: Vec<VarId>,
    is_pure: bool,
}

impl Visitor for TestSurvey<'_> {
    fn statement(&mut self, statement: &Statement) {
        let is_own =
            |place: &Place| place.as_variable().is_some_and(|it| self.declared.contains(&it));
        match &statement.kind {
            StatementKind::Declare(variable) => self.declared.push(*variable),
            StatementKind::If(..) => {}
            StatementKind::Assign(place, _) if is_own(place) => {}
            StatementKind::Assign(place, value) => {
                let is_truth = matches!(
                    value.kind,
                    ExprKind::Compare(..) | ExprKind::Logical(..) | ExprKind::Int(0 | 1)
                );
                match place
                    .as_variable()
                    .filter(|&it| is_truth && self.body.variables[it].temporary)
                {
                    Some(result) => {
                        self.results.extend((!self.results.contains(&result)).then_some(result))
                    }
                    None => self.is_pure = false,
                }
            }
            StatementKind::Call(Call {
                callee: Callee::Direct(id), result: Some(place), ..
            }) if is_own(place) => {
                match self.program.functions[*id].body.as_ref().map(|it| &it.statements[..]) {
                    Some([Statement { kind: StatementKind::Return(Some(value)), .. }]) => {
                        self.expr(value)
                    }
                    _ => self.is_pure = false,
                }
            }
            _ => self.is_pure = false,
        }
        walk_statement(self, statement);
    }

    fn expr(&mut self, expr: &Expr) {
        self.is_pure &= !matches!(expr.kind, ExprKind::Load(_)) || expr.as_variable().is_some();
        walk_expr(self, expr);
    }
}

impl Extractor<'_> {
    pub(super) fn condition(&mut self, expr: &Expr) -> Outcome<Condition> {
        let test = self.test(expr)?;
        self.decidable(test)
    }

    pub(super) fn decidable(&mut self, condition: Condition) -> Outcome<Condition> {
        Ok(match condition {
            Condition::Layout(_) => Condition::Set(self.layout_flag()?),
            other => other,
        })
    }

    /// Where a new test of the layout passes. Tests that each run only if the last one passed share
    /// a parameter, which counts those that pass, so that their fallback is one interval.
    fn layout_flag(&mut self) -> Outcome<Set> {
        let passing = |(name, count): &(Name, i64)| non_negative(Aff::parameter(name) - *count);
        match self.layout_tests.last_mut() {
            Some(last)
                if is_within(&self.model.regions[self.state.region].domain, &passing(last))? =>
            {
                last.1 += 1
            }
            _ => self
                .layout_tests
                .push((format!("{FLAG}layout{}", self.layout_tests.len()).into(), 1)),
        }
        Ok(passing(self.layout_tests.last().expect("there is one now")))
    }

    /// A test of the layout with calls in it, such as `p + max(n, 1) <= q || …`, is an `if` that sets
    /// a temporary. Takes it for one test, and tells whether it was of that kind.
    pub(super) fn run_layout_test(&mut self, branches: [&[Statement]; 2]) -> Outcome<bool> {
        let mut survey = TestSurvey {
            program: self.program(),
            body: self.frame().body,
            declared: vec![],
            results: vec![],
            is_pure: true,
        };
        branches.iter().flat_map(|it| *it).for_each(|statement| survey.statement(statement));
        let (&[result], true, 0) = (&survey.results[..], survey.is_pure, self.depth()) else {
            return Ok(false);
        };
        let passes = Condition::Set(self.layout_flag()?);
        let value = self.value_of_condition(passes)?;
        self.store(&self.frame().body.place(result, self.span), value)?;
        Ok(true)
    }

    pub(super) fn test(&mut self, expr: &Expr) -> Outcome<Condition> {
        match &expr.kind {
            ExprKind::Compare(op, left, right) => {
                let values = [self.value(left)?, self.value(right)?];
                self.compare(*op, Scalar::of(&left.ty), &values[0], &values[1])
            }
            ExprKind::Unary(UnaryOp::Not, operand) => {
                let inner = self.test(operand)?;
                self.negation(inner)
            }
            ExprKind::Logical(op, ..) => self.chain(*op, expr),
            _ => {
                let (value, zero) = (self.value(expr)?, self.zero_value(&expr.ty));
                self.compare(CompareOp::NotEqual, Scalar::of(&expr.ty), &value, &zero)
            }
        }
    }

    pub(super) fn negation(&mut self, condition: Condition) -> Outcome<Condition> {
        Ok(match condition {
            Condition::Set(set) => Condition::Set(set.complement()?),
            Condition::Data(node) => Condition::Data(self.not(node)),
            Condition::Layout(node) => Condition::Layout(self.not(node)),
        })
    }

    /// `a && b && c`, or its dual. All tests of the layout in it count as one.
    fn chain(&mut self, op: LogicalOp, expr: &Expr) -> Outcome<Condition> {
        let (mut operands, mut rest) = (Vec::new(), expr);
        while let ExprKind::Logical(own, left, right) = &rest.kind
            && *own == op
        {
            operands.push(&**right);
            rest = left;
        }
        operands.push(rest);
        let entry = self.state.clone();
        let (mut all, mut layout) = (None, None);
        for operand in operands.into_iter().rev() {
            let mut next = self.test(operand)?;
            if op == LogicalOp::Or {
                next = self.negation(next)?;
            }
            if let Condition::Layout(node) = next {
                layout =
                    Some(layout.map_or(node, |all| self.op(Op::And, Scalar::INT, vec![all, node])));
                continue;
            }
            self.state = self.narrowed(&next, true)?;
            let inner = std::mem::replace(&mut self.state, entry.clone());
            all = Some(match all {
                Some(earlier) => self.conjoin(earlier, next)?,
                None => next,
            });
            self.state = inner;
            if self.state.is_dead {
                break;
            }
        }
        self.state = entry;
        let all = match (all, layout) {
            (Some(all), Some(_)) => {
                let flag = self.layout_flag()?;
                self.conjoin(all, Condition::Set(flag))?
            }
            (None, Some(layout)) => Condition::Layout(layout),
            (all, None) => all.expect("a chain has operands"),
        };
        if op == LogicalOp::Or { self.negation(all) } else { Ok(all) }
    }

    pub(super) fn conjoin(&mut self, first: Condition, second: Condition) -> Outcome<Condition> {
        if let (Condition::Set(a), Condition::Set(b)) = (&first, &second) {
            return Ok(Condition::Set(meet(a, b)?));
        }
        let (first, second) = (self.condition_node(first)?, self.condition_node(second)?);
        self.both(first, second).map(Condition::Data)
    }

    fn condition_node(&mut self, condition: Condition) -> Outcome<NodeId> {
        let value = self.value_of_condition(condition)?;
        self.node_of(&value, Scalar::INT)
    }

    pub(super) fn value_of_condition(&mut self, condition: Condition) -> Outcome<Value> {
        Ok(match condition {
            Condition::Set(set) => Value::exact(self.choose(&set, &constant(1), &constant(0))?),
            Condition::Data(node) | Condition::Layout(node) => Value::Data(node),
        })
    }

    /// The state in which the condition holds, or fails.
    pub(super) fn narrowed(&mut self, condition: &Condition, holds: bool) -> Outcome<State> {
        let mut state = self.state.clone();
        match condition {
            Condition::Set(set) => {
                let (inside, outside) = (meet(self.domain(), set)?, minus(self.domain(), set)?);
                let (own, other) = if holds { (inside, outside) } else { (outside, inside) };
                if own.is_empty()? {
                    state.is_dead = true;
                } else if !other.is_empty()? {
                    state.region = self.subregion(own.coalesce()?);
                }
            }
            &Condition::Data(node) => state.path.push(if holds { node } else { self.not(node) }),
            &Condition::Layout(node) => {
                return self.narrowed(&Condition::Set(self.flag(node)), holds);
            }
        }
        Ok(state)
    }

    pub(super) fn compare(
        &mut self,
        op: CompareOp,
        ty: Scalar,
        left: &Value,
        right: &Value,
    ) -> Outcome<Condition> {
        match (left, right) {
            (Value::Pointer(a), Value::Pointer(b)) => return self.compare_pointers(op, a, b),
            (Value::Integer(a), Value::Integer(b)) if !a.may_wrap && !b.may_wrap => {
                if let Some(set) = self.holds(op, &a.index, &b.index)? {
                    return Ok(Condition::Set(set));
                }
            }
            _ => {}
        }
        let (a, b) = (self.node_of(left, ty)?, self.node_of(right, ty)?);
        let (test, holds) = match op {
            CompareOp::Equal | CompareOp::NotEqual
                if self.model.nodes[a].is_truth && self.is_zero_node(b) =>
            {
                (a, op == CompareOp::NotEqual)
            }
            _ => {
                let (kind, operands, holds) = match op {
                    CompareOp::Equal => (Op::Equal, [a, b], true),
                    CompareOp::NotEqual => (Op::Equal, [a, b], false),
                    CompareOp::Less => (Op::Less, [a, b], true),
                    CompareOp::Greater => (Op::Less, [b, a], true),
                    CompareOp::LessEqual if ty.is_float() => (Op::LessEqual, [a, b], true),
                    CompareOp::GreaterEqual if ty.is_float() => (Op::LessEqual, [b, a], true),
                    CompareOp::LessEqual => (Op::Less, [b, a], false),
                    CompareOp::GreaterEqual => (Op::Less, [a, b], false),
                };
                (self.op(kind, Scalar::INT, operands.to_vec()), holds)
            }
        };
        let node = &self.model.nodes[test];
        let condition = match (node.is_uniform, node.is_address) {
            (true, true) => Condition::Layout(test),
            (true, false) => Condition::Set(self.flag(test)),
            _ => Condition::Data(test),
        };
        if holds { Ok(condition) } else { self.negation(condition) }
    }

    fn compare_pointers(
        &mut self,
        op: CompareOp,
        left: &Cases<Option<Address>>,
        right: &Cases<Option<Address>>,
    ) -> Outcome<Condition> {
        let is_equality = matches!(op, CompareOp::Equal | CompareOp::NotEqual);
        let pairs = self.zip(left, right, |a, b| (a.clone(), b.clone()))?;
        let mut all = empty(0);
        for (set, pair) in self.pruned(pairs)? {
            let equal_on =
                |set: Set| if op == CompareOp::Equal { Ok(set) } else { set.complement() };
            let holds = match pair {
                (Some(a), Some(b)) if a.array == b.array => {
                    let offsets = [&a, &b].map(|it| everywhere(it.offset.clone()));
                    let is_comparable = a.rows == b.rows && a.indirect == b.indirect;
                    self.holds(op, &offsets[0], &offsets[1])?.filter(|_| is_comparable)
                }
                _ if !is_equality => None,
                (None, None) => Some(equal_on(universe(0))?),
                (Some(a), Some(b)) => {
                    let are_starts = [&a, &b].iter().all(|it| **it == Address::start(it.array));
                    self.objects.compared.extend([a.array, b.array]);
                    are_starts.then(|| equal_on(empty(0))).transpose()?
                }
                (Some(only), None) | (None, Some(only)) => {
                    match self.model.arrays[only.array].storage {
                        Storage::Shared if !only.rows.is_empty() => None,
                        Storage::Shared => Some(equal_on(self.null_flag(only.array))?),
                        _ => Some(equal_on(empty(0))?),
                    }
                }
            };
            let Some(holds) = holds else {
                let numbers = [left, right].map(|cases| Value::Data(self.number_of_pointer(cases)));
                return self.compare(op, Scalar::LONG, &numbers[0], &numbers[1]);
            };
            all = join(&all, &meet(&set, &holds)?)?;
        }
        Ok(Condition::Set(all.coalesce()?))
    }

    pub(super) fn number_of_pointer(&mut self, cases: &Cases<Option<Address>>) -> NodeId {
        let is_steady = |(set, address): &(Set, Option<Address>)| {
            let is_steady = |it: &Address| {
                let is_fresh = matches!(self.model.arrays[it.array].storage,
                    Storage::Private { block, .. } if self.model.blocks[block].depth > 0);
                let offsets = || it.rows.iter().chain([&it.offset]);
                let varies = |name| {
                    self.model.symbols.definitions.get(&name).is_some_and(|it| it.block.is_some())
                };
                !is_fresh
                    && it.indirect.is_none()
                    && offsets().all(|offset| offset.depth() == 0)
                    && !offsets().flat_map(|offset| offset.symbols()).any(varies)
            };
            lower(set).dimension_count() == 0 && address.as_ref().is_none_or(is_steady)
        };
        let is_uniform = cases.iter().all(is_steady);
        self.address_node(is_uniform)
    }
}
