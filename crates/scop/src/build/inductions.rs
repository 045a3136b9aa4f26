//! Induction variables: the integers and pointers that change by the same amount in every
//! iteration.
//!
//! An iteration is rehearsed with a new dimension added to each candidate. A candidate is an
//! induction variable if it ends the iteration at its own start plus something that involves no
//! dimension.

use std::rc::Rc;

use scoplab_ir::visit::Visitor;
use scoplab_ir::{Expr, ExprKind, Loop, Place, PlaceKind, Statement, StatementKind};
use scoplab_presburger::{Aff, Set, Tuple};

use super::buffers::Rotation;
use super::flow::{Flow, State, Value, never_wraps};
use super::opaque::Assigned;
use super::{At, Builder, Mode, Outcome};
use crate::function::syntax::{Places, any_statement};
use crate::symbolic::sets::{constrained, empty_like};
use crate::symbolic::{Number, Object};

#[derive(Clone)]
pub(super) struct InductionVariable {
    pub variable: Object,
    pub initial: Value,
    /// For a pointer, in elements.
    pub increment: Number,
}

/// The variables that have a formula in each iteration of a loop.
#[derive(Default)]
pub(super) struct Inductions {
    pub inductions: Vec<InductionVariable>,
    pub rotations: Vec<Rotation>,
}

impl InductionVariable {
    pub fn constant_step(&self) -> Option<i64> {
        self.increment
            .as_constant()?
            .to_i64()
            .filter(|step| (1..=1 << 32).contains(&step.unsigned_abs()))
    }

    /// Its value after some iterations.
    pub fn after(&self, iterations: &Number) -> Option<Value> {
        advanced(&self.initial, &self.increment.times(iterations)?)
    }
}

pub(super) fn advanced(value: &Value, distance: &Number) -> Option<Value> {
    let mut numbers: Vec<Number> = value.numbers().into_iter().cloned().collect();
    if let Value::Pointer(address) = value
        && !matches!(address.path.last(), Some(crate::symbolic::Step::Index { .. }))
    {
        return None;
    }
    let last = numbers.last_mut()?;
    *last = last.plus(distance);
    Some(value.with_numbers(numbers))
}

impl<'a> Builder<'a> {
    pub(super) fn inductions(
        &mut self,
        source: &'a Loop,
        flow: &Flow,
        assigned: &Assigned,
    ) -> Outcome<'a, Inductions> {
        let head = self.function.liveness.at_head(source);
        let mut candidates = Vec::new();
        for variable in assigned {
            let mark = self.mark();
            if self.is_live(variable, head)
                && let Some(initial) = self.initial_value(variable, source, flow)?
            {
                candidates.push((variable, initial));
            }
            // Only a rotation follows a member, and reads it once the loop is known to run.
            if matches!(variable, Object::Member(_)) {
                self.roll_back(mark);
            }
        }
        if candidates.is_empty() {
            return Ok(Inductions::default());
        }
        let mut start = flow.on(flow.domain.append_dimensions(&Tuple::anonymous(candidates.len())));
        start.environment.extend(assigned.iter().map(|variable| (variable.clone(), State::Stored)));
        for (position, (variable, initial)) in candidates.iter().enumerate() {
            let value = advanced(initial, &Number::affine(Aff::dimension(flow.depth() + position)));
            start.environment.extend(value.map(|value| ((*variable).clone(), State::Known(value))));
        }
        let only_steps = candidates.iter().all(|(variable, _)| only_step_assigns(source, variable));
        let end = self.rehearse(source, false, |this| match only_steps {
            true => this
                .statements(&source.prelude, start.clone())
                .and_then(|flow| this.block(&source.step, flow)),
            false => this.iteration_without_test(source, start.clone()),
        })?;
        let pointers =
            candidates.iter().filter(|(_, initial)| matches!(initial, Value::Pointer(_)));
        let pointers: Vec<_> = pointers.map(|(variable, initial)| (*variable, initial)).collect();
        let (rotations, mut inductions) = (Rotation::all(&pointers, &start, &end), Vec::new());
        for (variable, initial) in candidates {
            if !matches!(variable, Object::Member(_))
                && let (Some(State::Known(before)), Some(State::Known(after))) =
                    (start.environment.get(variable), end.environment.get(variable))
                && let Some(increment) = increment(before, after, &end.domain, &flow.domain)?
            {
                inductions.push(InductionVariable {
                    variable: variable.clone(),
                    initial,
                    increment,
                });
            }
        }
        Ok(Inductions { inductions, rotations })
    }

    fn initial_value(
        &mut self,
        variable: &Object,
        source: &Loop,
        flow: &Flow,
    ) -> Outcome<'a, Option<Value>> {
        let is_control = match variable {
            Object::Variable(id) => {
                let facts = &self.function.facts[*id];
                if facts.holds_data && !facts.is_control {
                    return Ok(None);
                }
                facts.is_control
            }
            Object::Member(_) => true,
            _ => self.is_tested(source, variable),
        };
        let at = At { cautious: !is_control, ..flow.at() };
        if !flow.environment.contains_key(variable) && self.is_tested(source, variable) {
            self.name_initial_value(variable);
        }
        let value = self.current_value(variable, &at)?;
        let ty = self.tracked_type(variable).and_then(|ty| ty.as_int());
        let (Some(Value::Integer { number, exact }), Some(ty)) = (&value, ty) else {
            return Ok(value);
        };
        let number = match *exact || !never_wraps(ty) {
            true => Some(number.clone()),
            false => self.fit(number.clone(), ty, source.header, &at)?,
        };
        Ok(number.map(|number| Value::Integer { number, exact: never_wraps(ty) }))
    }

    /// Whether the loop's condition, or what runs for it, mentions a variable.
    pub(super) fn is_tested(&self, source: &Loop, variable: &Object) -> bool {
        let mut found = false;
        let mut search = Places(|place: &Place| found |= names(place, variable));
        search.expr(&source.condition);
        search.block(&source.prelude);
        found
    }

    /// Runs some of a loop for what it tells, and takes back all that it recorded.
    pub(super) fn rehearse<T>(
        &mut self,
        source: &Loop,
        wraps: bool,
        work: impl FnOnce(&mut Self) -> Outcome<'a, T>,
    ) -> Outcome<'a, T> {
        let (mark, mode) =
            (self.mark(), std::mem::replace(&mut self.mode, Mode::Rehearsal { wraps }));
        let pragmas = std::mem::take(&mut self.pragmas);
        let result = self.inside_loop(source, work);
        (self.mode, self.pragmas) = (mode, pragmas);
        self.roll_back(mark);
        result
    }

    fn iteration_without_test(&mut self, source: &'a Loop, flow: Flow) -> Outcome<'a, Flow> {
        if source.form == scoplab_ir::LoopForm::Do {
            let flow = self.loop_body(source, flow)?;
            return self.statements(&source.prelude, flow);
        }
        let flow = self.statements(&source.prelude, flow)?;
        self.loop_body(source, flow)
    }
}

pub(super) fn names(place: &Place, variable: &Object) -> bool {
    match (&place.kind, variable) {
        (PlaceKind::Variable(own), Object::Variable(id) | Object::Reference(id)) => own == id,
        (PlaceKind::Global(own), Object::Global(id)) => own == id,
        _ => false,
    }
}

/// Whether the body need not be rehearsed to find how a variable changes.
fn only_step_assigns(source: &Loop, variable: &Object) -> bool {
    let assigns = |statement: &Statement| match &statement.kind {
        StatementKind::Assign(place, _) => {
            let pointer = match &place.kind {
                PlaceKind::Pointee(pointer, _) if matches!(variable, Object::Reference(_)) => {
                    Some(&**pointer)
                }
                _ => None,
            };
            names(place, variable)
                || matches!(pointer, Some(Expr { kind: ExprKind::Load(p), .. }) if names(p, variable))
        }
        _ => false,
    };
    let is_stepped = source
        .step
        .iter()
        .chain(&source.prelude)
        .any(|statement| any_statement(statement, &assigns));
    source.form != scoplab_ir::LoopForm::Do
        && is_stepped
        && !source.body.iter().any(|statement| any_statement(statement, &assigns))
}

fn increment(
    before: &Value,
    after: &Value,
    domain: &Set,
    outside: &Rc<Set>,
) -> scoplab_presburger::Result<Option<Number>> {
    let (old, new) = (before.numbers(), after.numbers());
    let (Some((old_last, old)), Some((new_last, new))) = (old.split_last(), new.split_last())
    else {
        return Ok(None);
    };
    if !before.has_form_of(after) || old != new {
        return Ok(None);
    }
    let increment = new_last.minus(old_last).pruned(domain)?;
    if !increment.is_invariant() {
        return Ok(None);
    }
    // The first iteration needs a case even where no second one follows.
    let mut covered = empty_like(outside);
    for (guard, _) in &increment.0 {
        covered = covered.union(&constrained(outside, guard))?;
    }
    Ok((increment.0.len() == 1 || outside.is_subset(&covered)?).then_some(increment))
}
