//! Guesses closed forms for the variables that a loop carries. The loop then verifies them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use scoplab_ir::visit::{Visitor, walk_expr, walk_place, walk_statement};
use scoplab_ir::{
    BinaryOp, Expr, ExprKind, Label, Loop, Place, Statement, StatementKind, Type, VarId,
};
use scoplab_presburger::{Aff, Constraint, Int, Set};

use super::conditions::Condition;
use super::expressions::{shifted, without_casts};
use super::integers::{TRIAL, depth, map};
use super::{Binding, Extractor, Integer, Outcome, Stop, Target, Value, as_constant, constant};
use crate::model::{ArrayId, Index, Scalar};
use crate::polynomial::Polynomial;
use crate::sets::{
    Cases, everywhere, gist, lower, meet, non_negative, overlap, satisfying, whole_quotient,
};

/// What a loop does with variables, by its text.
#[derive(Default)]
pub struct Survey {
    /// How often each variable is assigned.
    pub assigned: BTreeMap<VarId, usize>,
    pub declared: BTreeSet<VarId>,
    /// Read before any assignment in the text.
    pub read_first: BTreeSet<VarId>,
    /// Assigned something that comes from memory.
    loaded: BTreeSet<VarId>,
    reads_memory: bool,
    labels: BTreeSet<Label>,
    own_label: Option<Label>,
    /// A jump may leave the loop.
    pub may_leave: bool,
}

impl Visitor for Survey {
    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Declare(variable) => drop(self.declared.insert(*variable)),
            StatementKind::Loop(inner) => drop(self.labels.insert(inner.label)),
            StatementKind::Switch(switch) => drop(self.labels.insert(switch.label)),
            StatementKind::Block(label, _) => self.labels.extend(*label),
            StatementKind::Continue(label) if Some(*label) == self.own_label => {}
            StatementKind::Break(label) | StatementKind::Continue(label) => {
                self.may_leave |= !self.labels.contains(label);
            }
            StatementKind::Return(_) => self.may_leave = true,
            _ => {}
        }
        self.reads_memory = false;
        walk_statement(self, statement);
    }

    fn expr(&mut self, expr: &Expr) {
        match (expr.as_variable(), &expr.kind) {
            (Some(variable), _) if !self.assigned.contains_key(&variable) => {
                self.read_first.insert(variable);
            }
            (None, ExprKind::Load(_)) => self.reads_memory = true,
            // `posix_memalign` assigns through the address.
            (_, ExprKind::Address(place)) if place.ty.is_pointer() => self.written(place),
            _ => {}
        }
        walk_expr(self, expr);
    }

    fn written(&mut self, place: &Place) {
        if let Some(variable) = place.as_variable() {
            *self.assigned.entry(variable).or_default() += 1;
            self.loaded.extend(self.reads_memory.then_some(variable));
        }
        walk_place(self, place);
    }
}

impl Survey {
    pub fn of(source: &Loop) -> Survey {
        let mut survey = Survey { own_label: Some(source.label), ..Survey::of_header(source) };
        survey.block(&source.body);
        survey.block(&source.step);
        survey
    }

    pub fn of_header(source: &Loop) -> Survey {
        let mut survey = Survey::default();
        survey.block(&source.prelude);
        survey.expr(&source.condition);
        survey
    }

    /// The variables from outside that it assigns.
    pub fn carried(&self) -> impl Iterator<Item = VarId> {
        self.assigned.keys().copied().filter(|variable| !self.declared.contains(variable))
    }

    fn is_invariant(&self, expr: &Expr) -> bool {
        let mut own = Survey::default();
        own.expr(expr);
        !own.reads_memory && !own.read_first.iter().any(|it| self.assigned.contains_key(it))
    }
}

#[derive(Clone)]
pub enum Progress {
    /// In bytes for a pointer.
    Step(Index),
    /// The values after the start, before it comes round again, as when buffers are swapped.
    Cycle(Vec<Rc<Value>>),
}

#[derive(Clone)]
pub struct Induction {
    pub variable: VarId,
    pub array: ArrayId,
    pub start: Rc<Value>,
    pub progress: Progress,
}

/// The statements that run in every iteration, unless a jump skips them.
fn unconditional<'a>(statements: &'a [Statement], all: &mut Vec<(VarId, &'a Expr)>) {
    for statement in statements {
        match &statement.kind {
            StatementKind::Assign(place, value) => all.extend(place.as_variable().zip(Some(value))),
            StatementKind::Block(_, inner) => unconditional(inner, all),
            _ => {}
        }
    }
}

/// The `e` of `variable + e` or `variable - e`.
fn increment(variable: VarId, value: &Expr) -> Option<&Expr> {
    let is_own = |expr: &Expr| without_casts(expr).as_variable() == Some(variable);
    match &without_casts(value).kind {
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, own, step)
        | ExprKind::PointerAdd(own, step)
            if is_own(own) =>
        {
            Some(step)
        }
        ExprKind::Binary(BinaryOp::Add, step, own) if is_own(own) => Some(step),
        _ => None,
    }
}

impl Extractor<'_> {
    pub(super) fn guess_inductions(
        &mut self,
        source: &Loop,
        survey: &Survey,
    ) -> Outcome<Vec<Induction>> {
        let mut assignments = Vec::new();
        for block in [&source.prelude, &source.body, &source.step] {
            unconditional(block, &mut assignments);
        }
        let (mut plain, mut others) = (Vec::new(), Vec::new());
        for variable in survey.carried().filter(|it| survey.read_first.contains(it)) {
            let Some(&array) = self.frame().variables.get(&variable) else { continue };
            let is_followed = |it: &Binding| !matches!(*it.value, Value::Data(_));
            if survey.loaded.contains(&variable)
                || !self.state.values.get(&array).is_some_and(is_followed)
            {
                continue;
            }
            let start = match self.read_variable(variable) {
                Ok(Value::Data(_)) | Err(Stop::Obstacle(_)) => continue,
                start => Rc::new(start?),
            };
            let own: Vec<&Expr> =
                assignments.iter().filter(|it| it.0 == variable).map(|it| it.1).collect();
            let is_plain = own.len() == survey.assigned[&variable]
                && own
                    .iter()
                    .all(|it| increment(variable, it).is_some_and(|it| survey.is_invariant(it)));
            let step = if is_plain { self.total_step(variable, &own)? } else { None };
            let list = if step.is_some() { &mut plain } else { &mut others };
            let progress = Progress::Step(step.unwrap_or_else(|| constant(0)));
            list.push(Induction { variable, array, start, progress });
        }
        if !others.is_empty() {
            let mark = self.mark();
            let found = self.try_iteration(source, survey, &plain, &others);
            self.roll_back(&mark);
            match found {
                Ok(found) => plain.extend(found),
                Err(Stop::Obstacle(_)) => {}
                Err(restart) => return Err(restart),
            }
        }
        Ok(plain)
    }

    fn total_step(&mut self, variable: VarId, values: &[&Expr]) -> Outcome<Option<Index>> {
        let mut total = constant(0);
        for value in values {
            let step = increment(variable, value).expect("it is an increment");
            // A negative step of an unsigned variable is a huge one.
            let step =
                if without_casts(step).ty.as_int().is_some() { without_casts(step) } else { step };
            let Value::Integer(step) = self.value(step)? else { return Ok(None) };
            let size = match &without_casts(value).kind {
                ExprKind::Binary(BinaryOp::Subtract, ..) => Some(constant(-1)),
                ExprKind::PointerAdd(pointer, _) => {
                    self.size_of(pointer.ty.element().unwrap_or(&Type::Void))?
                }
                _ => Some(constant(1)),
            };
            let Some(bytes) =
                size.map(|size| self.multiply(&step.index, &size)).transpose()?.flatten()
            else {
                return Ok(None);
            };
            total = self.add(&total, &bytes)?;
        }
        Ok(Some(total))
    }

    /// Runs one iteration, in which each of the others is its start plus an unknown.
    fn try_iteration(
        &mut self,
        source: &Loop,
        survey: &Survey,
        plain: &[Induction],
        others: &[Induction],
    ) -> Outcome<Vec<Induction>> {
        let outer = self.depth();
        self.open_block();
        self.unbounded_from.get_or_insert(outer);
        self.restrict(&non_negative(Aff::dimension(outer)))?;
        self.enter_iteration(survey, plain, &everywhere(Aff::dimension(outer).into()))?;
        let unknown = |it: &Induction| format!("{TRIAL}{}", it.array.0);
        let mut starts = Vec::new();
        for induction in others {
            let shift = Polynomial::from(Aff::parameter(&unknown(induction)));
            let value = Rc::new(match &*induction.start {
                Value::Pointer(pointer) => Value::Pointer(shifted(pointer, &shift)),
                Value::Integer(it) => Value::exact(map(&it.index, |start| start.plus(&shift))),
                Value::Data(_) => unreachable!("data is not followed"),
            });
            starts.push(value.clone());
            self.state.values.insert(induction.array, Binding { value, only_on: None });
        }
        let is_own = |name: &str| others.iter().any(|it| unknown(it) == name);
        self.statements(&source.prelude)?;
        if let Condition::Set(set) = self.condition(&source.condition)?
            && !set.parameters().iter().any(|name| is_own(name))
        {
            self.restrict(&set)?;
        }
        let (entry, mark) = (self.state.clone(), self.jumps.len());
        self.block_of(&source.body)?;
        self.land(Target::Continue(source.label), &entry, mark)?;
        self.statements(&source.step)?;
        let mut found = Vec::new();
        // Which of the others each takes its next value from, if it is only copied.
        let mut successors = vec![None; others.len()];
        for (own, other) in
            (0..others.len()).flat_map(|own| (0..others.len()).map(move |other| (own, other)))
        {
            if let Some(end) = self
                .state
                .values
                .get(&others[own].array)
                .filter(|_| own != other && !self.state.is_dead)
                && self
                    .distance_between(&starts[other], &end.value)?
                    .is_some_and(|it| as_constant(&it) == Some(0))
            {
                successors[own] = Some(other);
            }
        }
        for (own, (induction, start)) in
            others.iter().zip(starts).enumerate().filter(|_| !self.state.is_dead)
        {
            let chain: Vec<usize> = std::iter::successors(successors[own], |&it| successors[it])
                .take(others.len())
                .collect();
            if let Some(length) = chain.iter().position(|&it| it == own) {
                let later = chain[..length].iter().map(|&it| others[it].start.clone()).collect();
                found.push(Induction { progress: Progress::Cycle(later), ..induction.clone() });
                continue;
            }
            let Some(end) = self.state.values.get(&induction.array).map(|it| it.value.clone())
            else {
                continue;
            };
            let mut step = match self.distance_between(&start, &end)? {
                Some(step) => self.simplified(step)?,
                None => Vec::new(),
            };
            for piece in &mut step {
                piece.0 = gist(&piece.0, self.domain())?;
            }
            let mentions = |(set, value): &(Set, Polynomial)| {
                let used = set.drop_unused_parameters().parameters().to_vec();
                [used, value.symbols()].concat().iter().any(|name| is_own(name))
            };
            let progress =
                if !step.is_empty() && depth(&step) <= outer && !step.iter().any(mentions) {
                    Progress::Step(step)
                } else {
                    let zero = |value: &Polynomial| {
                        let zero = |aff: &Aff| {
                            others.iter().fold(aff.clone(), |aff, it| {
                                aff.substitute_parameter(&unknown(it), &Aff::default())
                            })
                        };
                        value.map(zero)
                    };
                    let is_outer = |set: &Set, value: &Polynomial| {
                        depth(&vec![(set.clone(), value.clone())]) <= outer
                            && !mentions(&(set.clone(), value.clone()))
                    };
                    let other = map_value(&end, &|set, value| {
                        Ok(Vec::from_iter(
                            is_outer(set, &zero(value)).then(|| (lower(set), zero(value))),
                        ))
                    })?;
                    match other.filter(|other| pieces(other) == pieces(&end)) {
                        Some(other) => Progress::Cycle(vec![Rc::new(other)]),
                        None => continue,
                    }
                };
            found.push(Induction { progress, ..induction.clone() });
        }
        Ok(found)
    }

    /// `to - from`, in bytes for pointers.
    pub(super) fn distance_between(&self, from: &Value, to: &Value) -> Outcome<Option<Index>> {
        Ok(match (from, to) {
            (Value::Integer(a), Value::Integer(b)) => Some(self.subtract(&b.index, &a.index)?),
            (Value::Pointer(a), Value::Pointer(b)) => {
                let distances = self.zip(a, b, |a, b| match (a, b) {
                    (Some(a), Some(b)) => {
                        let distance = b.offset.minus(&a.offset);
                        (a.plus(&distance) == *b).then_some(distance)
                    }
                    _ => (a == b).then(Polynomial::default),
                })?;
                self.pruned(distances)?.into_iter().map(|(set, it)| Some((set, it?))).collect()
            }
            _ => None,
        })
    }

    /// Forgets what the loop assigns, and gives the induction variables their values.
    pub(super) fn enter_iteration(
        &mut self,
        survey: &Survey,
        inductions: &[Induction],
        number: &Index,
    ) -> Outcome {
        self.forget(survey);
        for induction in inductions {
            if let Some(value) = self.predict(induction, number)? {
                self.state
                    .values
                    .insert(induction.array, Binding { value: Rc::new(value), only_on: None });
            }
        }
        Ok(())
    }

    pub(super) fn forget(&mut self, survey: &Survey) {
        for variable in survey.carried() {
            if let Some(array) = self.frame().variables.get(&variable).copied() {
                self.state.values.remove(&array);
            }
        }
    }

    /// The value at the start of the iteration of that number.
    pub(super) fn predict(
        &mut self,
        induction: &Induction,
        number: &Index,
    ) -> Outcome<Option<Value>> {
        let step = match &induction.progress {
            Progress::Step(step) => step,
            Progress::Cycle(later) => {
                let Some(number) = self.model.symbols.affine_index(number)? else {
                    return Ok(None);
                };
                let mut cases = Vec::new();
                for (set, number) in number {
                    for (phase, value) in (0..).zip([&induction.start].into_iter().chain(later)) {
                        let period = later.len() as i64 + 1;
                        let holds = satisfying(Constraint::zero(number.modulo(period) - phase));
                        cases.push((meet(&set, &holds)?, &**value));
                    }
                }
                return self.merged(&cases);
            }
        };
        let Some(advance) = self.multiply(step, number)? else { return Ok(None) };
        Ok(Some(match &*induction.start {
            Value::Pointer(start) => {
                let pointer =
                    self.zip(start, &advance, |it, bytes| Some(it.as_ref()?.plus(bytes)))?;
                Value::Pointer(self.pruned(pointer)?)
            }
            Value::Integer(start) => {
                let index = self.pruned(self.add(&start.index, &advance)?)?;
                let ty = &self.frame().body.variables[induction.variable].ty;
                let range = ty.as_int().filter(|int| !int.is_signed() || int.bits() < 32);
                let wrapped = match range.filter(|_| !start.may_wrap) {
                    Some(range) => self.wrapped(&index, range)?,
                    None => (!start.may_wrap).then(|| index.clone()),
                };
                if wrapped.is_none() && Scalar::of(ty).bytes() < 4 {
                    return Ok(None);
                }
                let may_wrap = wrapped.is_none();
                Value::Integer(Integer { index: wrapped.unwrap_or(index), node: None, may_wrap })
            }
            Value::Data(_) => unreachable!("data is not followed"),
        }))
    }

    /// Whether the variable now has the value that the iteration of that number starts with.
    pub(super) fn is_as_predicted(
        &mut self,
        induction: &Induction,
        number: &Index,
    ) -> Outcome<bool> {
        let predicted = self.predict(induction, number)?;
        let (Some(predicted), Some(Binding { value, only_on: None })) =
            (predicted, self.state.values.get(&induction.array))
        else {
            return Ok(false);
        };
        let may_wrap = |value: &Value| matches!(value, Value::Integer(it) if it.may_wrap);
        let distance = self.distance_between(&predicted, value)?;
        let is_sure = may_wrap(&predicted) || !may_wrap(value);
        Ok(is_sure && distance.map_or(Ok(false), |distance| self.agree(&distance, &constant(0)))?)
    }

    /// The value of the loop's dimension in its first iteration. It is zero, unless the loop
    /// starts at a maximum or a floor: counting from there would put its cases in every subscript.
    pub(super) fn first_iteration(
        &self,
        inductions: &[Induction],
        header: &Survey,
    ) -> Outcome<Index> {
        for induction in inductions.iter().filter(|it| header.read_first.contains(&it.variable)) {
            let (Value::Integer(start), Progress::Step(step)) =
                (&*induction.start, &induction.progress)
            else {
                continue;
            };
            let (Some(step), Some(starts)) = (
                as_constant(step).filter(|&it| it != 0),
                self.model.symbols.affine_index(&start.index)?,
            ) else {
                continue;
            };
            let (step, starts) = (Int::from(step), self.pruned(starts)?);
            let Some((_, any)) =
                starts.first().filter(|(_, it)| starts.len() > 1 || it.has_floors())
            else {
                continue;
            };
            let residue = any - whole_quotient(any, &step) * &step;
            let first: Cases<Aff> = starts
                .iter()
                .map(|(set, it)| (set.clone(), whole_quotient(&(it - &residue), &step)))
                .collect();
            if first
                .iter()
                .zip(&starts)
                .all(|(first, start)| &first.1 * &step + &residue == start.1)
            {
                return Ok(first.into_iter().map(|(set, aff)| (set, aff.into())).collect());
            }
        }
        Ok(constant(0))
    }

    /// A value of the innermost loop after it, given the iteration in which the loop was left.
    pub(super) fn after_loop(&self, value: &Value, last: &Cases<Aff>) -> Outcome<Option<Value>> {
        let outer = self.depth();
        let value = map_value(value, &|set, value| {
            let mut all = Vec::new();
            for (piece, last) in last {
                let at = [crate::sets::dimensions(0..outer), vec![last.clone()]].concat();
                let set = meet(piece, &crate::sets::pull(set, &at, outer)?)?;
                if overlap(&set, self.domain())?.is_some() {
                    all.push((gist(&set, self.domain())?, value.map(|aff| aff.pullback(&at))));
                }
            }
            Ok(all)
        })?;
        Ok(match value {
            Some(Value::Integer(it)) => {
                Some(Value::Integer(Integer { index: self.simplified(it.index)?, ..it }))
            }
            Some(Value::Pointer(cases)) => Some(Value::Pointer(self.pruned(cases)?)),
            _ => None,
        })
    }
}

fn pieces(value: &Value) -> usize {
    match value {
        Value::Integer(integer) => integer.index.len(),
        Value::Pointer(cases) => cases.len(),
        Value::Data(_) => 0,
    }
}

/// Replaces each piece of an integer, or of a pointer's offset. `None` if there is more to the value.
fn map_value(
    value: &Value,
    change: &dyn Fn(&Set, &Polynomial) -> Outcome<Index>,
) -> Outcome<Option<Value>> {
    match value {
        Value::Data(_) => Ok(None),
        Value::Integer(integer) => {
            let pieces = integer.index.iter().map(|(set, value)| change(set, value));
            let index = pieces.collect::<Outcome<Vec<_>>>()?.concat();
            Ok(Some(Value::Integer(Integer { index, node: None, may_wrap: integer.may_wrap })))
        }
        Value::Pointer(cases) => {
            let mut all = Vec::new();
            for (set, address) in cases {
                let Some(address) = address.as_ref() else {
                    all.extend(
                        change(set, &Polynomial::default())?.into_iter().map(|it| (it.0, None)),
                    );
                    continue;
                };
                for part in &address.rows {
                    if change(set, part)?.iter().any(|changed| changed.1 != *part) {
                        return Ok(None);
                    }
                }
                if address.indirect.is_some() {
                    return Ok(None);
                }
                for (set, offset) in change(set, &address.offset)? {
                    all.push((set, Some(crate::model::Address { offset, ..address.clone() })));
                }
            }
            Ok(Some(Value::Pointer(all)))
        }
    }
}
