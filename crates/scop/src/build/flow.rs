//! The instances that reach a point, and what is known there of each tracked variable.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use scoplab_ir::{Expr, IntType, Span, Statement, Type};
use scoplab_lean::LeanCollect;
use scoplab_presburger::{Aff, Set};

use super::{At, Builder, Failure, Outcome, Unit};
use crate::RejectionKind;
use crate::code::{Code, Operand, Reference};
use crate::function::Live;
use crate::symbolic::sets::{empty_like, simplified};
use crate::symbolic::{Address, Cases, Number, Object};

/// More cases than this are not worth modelling.
pub(super) const MAX_CASES: usize = 16;

#[derive(Clone)]
pub struct Flow {
    pub domain: Rc<Set>,
    pub environment: Environment,
}

/// A variable that is missing still has, in memory, the value that it had before the region.
pub type Environment = BTreeMap<Object, State>;

#[derive(Clone, PartialEq)]
pub enum State {
    /// Memory may be out of date.
    Known(Value),
    Stored,
}

#[derive(Clone, PartialEq)]
pub enum Value {
    /// Unless `exact`, the number is only congruent to the value, modulo the range of its type.
    Integer {
        number: Number,
        exact: bool,
    },
    Pointer(Address),
}

/// Whether arithmetic in the type is that of the integers, because overflow is undefined.
pub fn never_wraps(ty: IntType) -> bool {
    matches!(ty, IntType::I32 | IntType::I64)
}

impl Value {
    pub fn numbers(&self) -> Vec<&Number> {
        match self {
            Value::Integer { number, .. } => vec![number],
            Value::Pointer(address) => address.numbers().collect(),
        }
    }

    pub fn with_numbers(&self, mut numbers: Vec<Number>) -> Value {
        match self {
            Value::Integer { exact, .. } => {
                Value::Integer { number: numbers.remove(0), exact: *exact }
            }
            Value::Pointer(address) => Value::Pointer(address.with_numbers(numbers)),
        }
    }

    pub fn has_form_of(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Pointer(own), Value::Pointer(other)) => own.has_form_of(other),
            _ => matches!((self, other), (Value::Integer { .. }, Value::Integer { .. })),
        }
    }

    pub fn into_operand(self) -> Operand {
        match self {
            Value::Integer { number, .. } => Operand::Number(number),
            Value::Pointer(address) => Operand::Pointer(address),
        }
    }

    /// The value that is each of these on its part of a domain.
    pub fn choice(
        parts: &[(Set, Value)],
        domain: &Set,
    ) -> scoplab_presburger::Result<Option<Value>> {
        let first = &parts[0].1;
        if !parts.iter().all(|(_, value)| value.has_form_of(first)) {
            return Ok(None);
        }
        let mut numbers = Vec::new();
        for (position, &own) in first.numbers().iter().enumerate() {
            let mut cases = Vec::new();
            if parts.iter().any(|(_, value)| value.numbers()[position] != own) {
                for (part, value) in parts {
                    cases.extend(value.numbers()[position].within(part)?);
                }
            }
            let number =
                if cases.is_empty() { own.clone() } else { Cases(cases).pruned(domain)? };
            if number.0.len() > MAX_CASES {
                return Ok(None);
            }
            numbers.push(number);
        }
        let mut value = first.with_numbers(numbers);
        if let Value::Integer { exact, .. } = &mut value {
            *exact =
                parts.iter().all(|(_, part)| matches!(part, Value::Integer { exact: true, .. }));
        }
        Ok(Some(value))
    }
}

impl Flow {
    pub fn depth(&self) -> usize {
        self.domain.tuple().len()
    }

    pub fn on(&self, domain: Set) -> Flow {
        Flow { domain: Rc::new(domain), environment: self.environment.clone() }
    }

    /// What follows a jump.
    pub fn ended(&self) -> Flow {
        self.on(empty_like(&self.domain))
    }

    pub(super) fn at(&self) -> At<'_> {
        At {
            domain: self.domain.clone(),
            environment: &self.environment,
            conditional: false,
            guarded: false,
            cautious: false,
            computes: false,
            in_loop_test: false,
        }
    }
}

impl<'a> Builder<'a> {
    pub(super) fn is_live(&self, variable: &Object, live: &Live) -> bool {
        let Object::Variable(variable) = *variable else { return true };
        let facts = &self.function.facts[variable];
        facts.is_exposed || facts.is_extent || live.contains(variable)
    }

    pub(super) fn forget_dead(&self, flow: &mut Flow, live: &Live) {
        flow.environment.retain(|variable, _| self.is_live(variable, live));
    }

    pub(super) fn add_unit(
        &mut self,
        code: Code,
        flow: &Flow,
        span: Span,
        live_after: Option<&'a Live>,
    ) {
        let (domain, loops) = (flow.domain.clone(), self.nest.clone());
        self.record.units.push(Unit {
            code,
            position: self.record.units.len(),
            domain,
            loops,
            span,
            live_after,
        });
    }

    /// Brings a variable's memory up to date, and forgets its closed form.
    pub(super) fn store(&mut self, flow: &mut Flow, variable: &Object, span: Span) {
        let old = flow.environment.insert(variable.clone(), State::Stored);
        let (Some(State::Known(value)), Some(ty)) = (old, self.type_of(variable)) else { return };
        let mut code = Code::default();
        let value = Expr::load(code.place(value.into_operand(), ty.clone(), span));
        let place = code.memory(Reference::new(Address::of(variable.clone()), ty.clone(), span));
        code.statements.push(Statement::assign(place, value));
        self.add_unit(code, flow, span, None);
    }

    /// Like `store`, but a dead variable is only forgotten.
    pub(super) fn store_if_live(
        &mut self,
        flow: &mut Flow,
        variable: &Object,
        live: &Live,
        span: Span,
    ) {
        if self.is_live(variable, live) {
            self.store(flow, variable, span);
        } else {
            flow.environment.insert(variable.clone(), State::Stored);
        }
    }

    pub(super) fn store_all(&mut self, flow: &mut Flow, span: Span) {
        for variable in flow.environment.keys().cloned().collect::<Vec<_>>() {
            self.store(flow, &variable, span);
        }
    }

    /// Joins disjoint flows, at least one. `union` is the union of their domains, if it is known.
    pub(super) fn merge(
        &mut self,
        mut flows: Vec<Flow>,
        union: Option<Rc<Set>>,
        live: &Live,
        span: Span,
    ) -> Outcome<'a, Flow> {
        if flows.iter().any(|flow| !flow.domain.is_plainly_empty()) {
            flows.retain(|flow| !flow.domain.is_plainly_empty());
        }
        let domain = match (union, &flows[..]) {
            (Some(union), _) => union,
            (None, [only]) => only.domain.clone(),
            (None, _) => {
                let none = empty_like(&flows[0].domain);
                Rc::new(simplified(
                    &flows.iter().try_fold(none, |all, flow| all.union(&flow.domain))?,
                )?)
            }
        };
        flows.iter_mut().for_each(|flow| self.forget_dead(flow, live));
        let variables: BTreeSet<Object> =
            flows.iter().flat_map(|flow| flow.environment.keys().cloned()).lean_collect();
        let mut environment = Environment::new();
        for variable in variables {
            let first = flows[0].environment.get(&variable);
            let state = match first {
                Some(state) if flows.iter().all(|f| f.environment.get(&variable) == first) => {
                    state.clone()
                }
                _ => self
                    .merged_value(&flows, &variable, &domain)?
                    .map_or(State::Stored, State::Known),
            };
            if state == State::Stored {
                flows.iter_mut().for_each(|flow| self.store(flow, &variable, span));
            }
            environment.insert(variable, state);
        }
        Ok(Flow { domain, environment })
    }

    fn merged_value(
        &mut self,
        flows: &[Flow],
        variable: &Object,
        domain: &Rc<Set>,
    ) -> Outcome<'a, Option<Value>> {
        let is_known =
            |flow: &Flow| matches!(flow.environment.get(variable), Some(State::Known(_)));
        let is_control =
            matches!(variable, Object::Variable(id) if self.function.facts[*id].is_control);
        if !is_control && !flows.iter().all(is_known) {
            return Ok(None);
        }
        let mut parts = Vec::new();
        for flow in flows {
            let Some(value) = self.current_value(variable, &flow.at())? else { return Ok(None) };
            parts.push((flow.domain.gist(domain)?, value));
        }
        let Some(ty) = self.tracked_type(variable) else { return Ok(None) };
        self.choice(&parts, ty, &At { domain: domain.clone(), ..flows[0].at() })
    }

    /// The value that is each of these on its part of the domain.
    pub(super) fn choice(
        &mut self,
        parts: &[(Set, Value)],
        ty: &Type,
        at: &At,
    ) -> Outcome<'a, Option<Value>> {
        match Value::choice(parts, &at.domain)? {
            None if !at.cautious => self.alternation(parts, ty, at),
            value => Ok(value),
        }
    }

    /// Takes a flow out of the innermost loop, which each of its instances leaves once at most.
    /// `instances` gives its domain, which is needed only if some value depends on the iteration.
    pub(super) fn leave_loop(
        &mut self,
        flow: Flow,
        instances: impl FnOnce() -> scoplab_presburger::Result<Set>,
        outside: Rc<Set>,
    ) -> Outcome<'a, Flow> {
        let dimension = outside.tuple().len();
        let mut environment = flow.environment;
        let varies =
            |value: &Value| value.numbers().iter().any(|n| n.involves_dimension(dimension));
        let values = environment.values_mut().filter_map(|state| match state {
            State::Known(value) if varies(value) => Some(value),
            _ => None,
        });
        let values: Vec<&mut Value> = values.collect();
        if !values.is_empty() {
            let last = last_iteration(&instances()?, &outside)?;
            for value in values {
                let mut numbers = Vec::new();
                for number in value.numbers() {
                    let at = |last: &Aff| {
                        Outcome::Ok(
                            number.substitute(|aff| aff.substitute_dimension(dimension, last)),
                        )
                    };
                    numbers.push(last.refine(at)?.pruned(&outside)?);
                }
                *value = value.with_numbers(numbers);
            }
        }
        Ok(Flow { domain: outside, environment })
    }

    /// The type of a variable whose value is followed.
    pub(super) fn tracked_type(&self, object: &Object) -> Option<&'a Type> {
        self.type_of(object).filter(|ty| ty.is_pointer() || ty.as_int().is_some())
    }
}

/// The one value of the last dimension of a set, in terms of the others.
fn last_iteration(instances: &Set, outside: &Set) -> scoplab_presburger::Result<Cases<Aff>> {
    let iteration = scoplab_presburger::Tuple::anonymous(1);
    let function =
        instances.coalesce()?.split(outside.tuple().clone(), iteration).lexmin_function()?;
    let mut cases = Vec::new();
    for (part, value) in function.coalesce()?.pieces() {
        cases.extend(Cases::single(value.outputs()[0].clone()).within(&part.gist(outside)?)?);
    }
    Ok(if cases.is_empty() { Cases::single(Aff::default()) } else { Cases(cases) })
}

/// Each statement of a region copies the closed forms of all its variables.
pub(super) fn limit_variables<'a>(count: usize, span: Span) -> Outcome<'a, ()> {
    const MOST: usize = 256;
    if count <= MOST {
        return Ok(());
    }
    let message = format!("more than {MOST} variables change here");
    Err(Failure::rejected(RejectionKind::TooComplex, span, message))
}
