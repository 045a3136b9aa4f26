//! Loops: the set of their iterations, and the state after them.
//!
//! A first pass, which is then undone, finds the iterations that go on to the next one if every
//! induction variable is as guessed and none wraps around. The second runs on those iterations
//! exactly, and verifies both.

use scoplab_ir::{CompareOp, ExprKind, Loop, LoopForm, VarId};
use scoplab_presburger::{Aff, Name, Set};

use super::conditions::Condition;
use super::inductions::{Induction, Survey};
use super::integers::map;
use super::ranges::FlatLoop;
use super::{Binding, Extractor, Jump, Outcome, State, Target, Value, constant};
use crate::Place;
use crate::model::{Index, Scalar, Severity};
use crate::polynomial::Polynomial;
use crate::sets::{
    dimensions, everywhere, is_within, join, least, lift, meet, minus, non_negative, overlap,
    project, pull, tidy,
};
use crate::symbols::TIMES;

/// A moment of the extraction that it can go back to.
pub struct Mark {
    state: State,
    items: usize,
    live: usize,
    hazards: usize,
    jumps: usize,
    frames: usize,
    freed: usize,
    flat_loops: usize,
    unbounded_from: Option<usize>,
}

/// A loop that is being run.
struct Running<'a> {
    source: &'a Loop,
    survey: Survey,
    inductions: Vec<Induction>,
    /// Variables that end with it.
    dying: &'a [VarId],
    place: Place,
}

/// Whether each constraint that fails in one iteration fails in all later ones, and some will.
fn has_plain_end(set: &Set, dimension: usize) -> Outcome<bool> {
    let [only] = &set.disjuncts()?[..] else { return Ok(set.is_plainly_empty()) };
    let mut ends = false;
    for constraint in only.constraints() {
        let aff = &constraint.expression;
        let is_inside = aff.floor_terms().any(|(it, _)| it.numerator.involves_dimension(dimension));
        let factor = aff.dimension_coefficient(dimension);
        if is_inside || factor.is_positive() || constraint.is_equality && !factor.is_zero() {
            return Ok(false);
        }
        ends |= factor.is_negative();
    }
    Ok(ends)
}

/// The points whose last dimension, plus a constant, lies in the set.
fn shifted(set: &Set, by: i64) -> Outcome<Set> {
    let count = set.dimension_count();
    Ok(pull(
        set,
        &[dimensions(0..count - 1), vec![Aff::dimension(count - 1) + by]].concat(),
        count,
    )?)
}

/// The points that are in the set, or come after one of its own in the last dimension.
fn onwards(set: &Set) -> Outcome<Set> {
    let count = set.dimension_count();
    let earlier =
        pull(set, &[dimensions(0..count - 1), vec![Aff::dimension(count)]].concat(), count + 1)?;
    Ok(project(
        &meet(&earlier, &non_negative(Aff::dimension(count - 1) - Aff::dimension(count)))?,
        count,
    ))
}

impl Extractor<'_> {
    pub(super) fn mark(&self) -> Mark {
        Mark {
            state: self.state.clone(),
            items: self.model.blocks[self.block()].items.len(),
            live: self.model.live.len(),
            hazards: self.model.hazards.len(),
            jumps: self.jumps.len(),
            frames: self.frames.len(),
            freed: self.objects.freed.len(),
            flat_loops: self.flat_loops.len(),
            unbounded_from: self.unbounded_from,
        }
    }

    pub(super) fn roll_back(&mut self, mark: &Mark) {
        self.close_block(mark.state.clone());
        let block = self.block();
        self.model.blocks[block].items.truncate(mark.items);
        self.model.live.truncate(mark.live);
        self.model.hazards.truncate(mark.hazards);
        self.jumps.truncate(mark.jumps);
        self.frames.truncate(mark.frames);
        self.objects.freed.truncate(mark.freed);
        self.flat_loops.truncate(mark.flat_loops);
        self.unbounded_from = mark.unbounded_from;
    }

    pub(super) fn run_loop(&mut self, source: &Loop, dying: &[VarId]) -> Outcome {
        source.pragmas.iter().for_each(|(text, _)| self.note_pragma(text));
        self.span = source.header;
        let place = self.place();
        if source.form == LoopForm::Do
            && source.prelude.is_empty()
            && source.condition.as_int() == Some(0)
        {
            let (entry, mark) = (self.state.clone(), self.jumps.len());
            self.block_of(&source.body)?;
            self.land(Target::Continue(source.label), &entry, mark)?;
            return self.land(Target::Break(source.label), &entry, mark);
        }
        let mut survey = Survey::of(source);
        survey.may_leave |= source.form == LoopForm::Do;
        let inductions = self.guess_inductions(source, &survey)?;
        let mut running = Running { source, survey, inductions, dying, place };
        loop {
            let mark = self.mark();
            let wrong = match self.flat_lengths(&running)? {
                Some(lengths) => self.run_nest(&running, &lengths)?,
                None => self.run_single(&running)?,
            };
            let Some(wrong) = wrong else { return Ok(()) };
            self.roll_back(&mark);
            running.inductions.remove(wrong);
        }
    }

    /// For `i < n * m`: the lengths of a nest that stands for the loop.
    fn flat_lengths(&mut self, running: &Running) -> Outcome<Option<Vec<Polynomial>>> {
        let Running { source, survey, inductions, place, .. } = running;
        let ExprKind::Compare(CompareOp::Less | CompareOp::NotEqual, own, end) =
            &source.condition.kind
        else {
            return Ok(None);
        };
        let variable = if let ExprKind::Cast(inner) = &own.kind { inner } else { own };
        let is_plain = variable.as_variable().is_some() && Scalar::of(&own.ty).bytes() >= 4;
        if survey.may_leave || !source.prelude.is_empty() || !is_plain {
            return Ok(None);
        }
        let (mark, outer) = (self.mark(), self.depth());
        self.open_block();
        self.unbounded_from.get_or_insert(outer);
        let number = Polynomial::from(Aff::dimension(outer));
        self.restrict(&non_negative(Aff::dimension(outer)))?;
        self.enter_iteration(survey, inductions, &everywhere(number.clone()))?;
        let values = [self.value(own)?, self.value(end)?];
        let left = self.distance_between(&values[0], &values[1])?;
        let is_pure = self.model.live.len() == mark.live;
        self.roll_back(&mark);
        let Some([(_, left)]) = left.as_deref() else { return Ok(None) };
        let size = if own.ty.is_pointer() { left.content() } else { 1.into() };
        let count = left.over(&size.max(1.into())).plus(&number);
        if count.depth() > outer || count.degree() < 2 || !is_pure && !count.is_symbolic() {
            return Ok(None);
        }
        if let Some(pieces) = self.model.symbols.affine(&count)?.filter(|_| count.is_symbolic()) {
            // This also rules out that an unsigned product wraps around.
            let names = pieces[0].1.parameters();
            self.require_sizes(&Vec::from_iter(names.into_iter().filter(|it| it.contains(TIMES))))?;
        }
        if values.iter().any(|it| matches!(it, Value::Integer(it) if it.may_wrap)) {
            self.provisos.insert(crate::Proviso::NoWrappedSubscripts);
        }
        self.nest_for(&everywhere(count), *place)
    }

    /// Gives the position of an induction variable that was guessed wrongly, if there is one.
    fn run_nest(&mut self, running: &Running, lengths: &[Polynomial]) -> Outcome<Option<usize>> {
        let outside = self.state.clone();
        let number = self.open_nest(lengths, running.place)?;
        if !self.state.is_dead {
            self.enter_iteration(&running.survey, &running.inductions, &number)?;
            self.run_body(running.source)?;
            if let wrong @ Some(_) = self.find_wrong(running, &number)? {
                return Ok(wrong);
            }
        }
        self.close_block(outside);
        let count = lengths.iter().fold(Polynomial::constant(1), |all, length| all.times(length));
        self.enter_iteration(&running.survey, &running.inductions, &everywhere(count))?;
        Ok(None)
    }

    fn find_wrong(&mut self, running: &Running, number: &Index) -> Outcome<Option<usize>> {
        let next = map(number, |number| number.plus(&Polynomial::constant(1)));
        for (position, induction) in running.inductions.iter().enumerate() {
            if !self.state.is_dead && !self.is_as_predicted(induction, &next)? {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }

    /// Runs the test at the top or the bottom, and gives the set on which it holds.
    fn run_test(&mut self, source: &Loop) -> Outcome<Set> {
        self.statements(&source.prelude)?;
        self.span = source.header;
        match self.condition(&source.condition)? {
            Condition::Set(set) => Ok(set),
            _ => self.unsupported("the bounds of this loop are not affine, or depend on data"),
        }
    }

    fn leave_unless(&mut self, source: &Loop, set: Set) -> Outcome {
        let condition = Condition::Set(set);
        let state = self.narrowed(&condition, false)?;
        self.jumps.extend(
            (!state.is_dead).then_some(Jump { target: Target::Break(source.label), state }),
        );
        self.state = self.narrowed(&condition, true)?;
        Ok(())
    }

    fn run_body(&mut self, source: &Loop) -> Outcome {
        let (entry, mark) = (self.state.clone(), self.jumps.len());
        self.block_of(&source.body)?;
        self.land(Target::Continue(source.label), &entry, mark)?;
        self.statements(&source.step)
    }

    /// One iteration with its test. The state is then that of the iterations that go on.
    fn run_iteration(&mut self, source: &Loop) -> Outcome {
        let (path, mark) = (self.state.path.len(), self.jumps.len());
        if source.form == LoopForm::Do {
            self.run_body(source)?;
        }
        if !self.state.is_dead {
            let holds = self.run_test(source)?;
            self.leave_unless(source, holds)?;
        }
        if source.form != LoopForm::Do {
            self.run_body(source)?;
        }
        self.span = source.header;
        if self.jumps[mark..].iter().any(|jump| jump.state.path.len() != path) {
            return self.unsupported("whether this loop goes on depends on data");
        }
        Ok(())
    }

    fn going_on(&self) -> Set {
        if self.state.is_dead { crate::sets::empty(self.depth()) } else { self.domain().clone() }
    }

    fn run_single(&mut self, running: &Running) -> Outcome<Option<usize>> {
        let Running { source, survey, inductions, .. } = running;
        let (outside, outer, header) =
            (self.state.clone(), self.depth(), Survey::of_header(source));
        let first =
            self.first_iteration(inductions, if survey.may_leave { survey } else { &header })?;
        let block = self.open_block();
        let own = everywhere(Aff::dimension(outer).into());
        let started = self.holds(CompareOp::GreaterEqual, &own, &first)?.expect("both are affine");
        self.restrict(&started)?;
        let (number, candidates) = (self.subtract(&own, &first)?, self.domain().clone());

        let mark = self.mark();
        self.unbounded_from.get_or_insert(outer);
        let had_skipped = std::mem::take(&mut self.has_skipped_wrap);
        self.enter_iteration(survey, inductions, &number)?;
        let mut stays = if survey.may_leave {
            self.run_iteration(source)?;
            crate::sets::gist(&self.going_on(), &candidates)?
        } else {
            self.run_test(source)?
        };
        stays = lift(&meet(&stays, &self.unsigned_floors(running, &header, &number)?)?, outer + 1);
        let is_pure = !survey.may_leave
            && !self.has_skipped_wrap
            && header.carried().next().is_none()
            && self.model.hazards.len() == mark.hazards
            && self.model.live[mark.live..].iter().all(|&access| self.is_temporary(access, block));
        self.has_skipped_wrap |= had_skipped;
        self.unbounded_from = mark.unbounded_from;
        self.find_sizes(&meet(&started, &stays)?, running.place, block)?;

        let mut iterations = meet(&candidates, &stays)?;
        let mut ending = self.model.regions[outside.region].domain.clone();
        let mut endless = crate::sets::empty(0);
        if !has_plain_end(&stays, outer)? {
            let ends = minus(&candidates, &stays)?;
            endless = minus(&ending, &project(&ends, outer))?;
            ending = minus(&ending, &endless)?;
            iterations = meet(&minus(&candidates, &onwards(&ends)?)?, &ending)?;
        }
        let iterations = tidy(&iterations)?;
        let tested = || -> Outcome<Set> {
            let firsts = minus(&candidates, &shifted(&candidates, -1)?)?;
            Ok(tidy(&join(&meet(&firsts, &ending)?, &shifted(&iterations, -1)?)?)?)
        };
        let is_wanted = |it: &Induction| !running.dying.contains(&it.variable);

        if is_pure {
            if inductions.iter().any(is_wanted) {
                let region = self.subregion(minus(&tested()?, &iterations)?);
                let state = State { region, ..self.state.clone() };
                self.jumps.push(Jump { target: Target::Break(source.label), state });
            }
            self.restrict(&iterations)?;
            self.run_body(source)?;
        } else {
            self.roll_back(&mark);
            self.restrict(&tested()?)?;
            if !self.state.is_dead {
                self.enter_iteration(survey, inductions, &number)?;
                self.run_iteration(source)?;
            }
            let actual = self.going_on();
            if !actual.is_equal(&iterations)? {
                let set = join(&minus(&actual, &iterations)?, &minus(&iterations, &actual)?)?;
                self.hazard(
                    set,
                    Severity::Unmodelled,
                    "an induction variable of this loop wraps around",
                );
            }
        }
        if let wrong @ Some(_) = self.find_wrong(running, &number)? {
            return Ok(wrong);
        }
        self.close_block(outside);
        if !endless.is_plainly_empty() {
            self.span = source.header;
            let severity = if is_pure { Severity::Certain } else { Severity::Unmodelled };
            self.hazard(endless, severity, "this loop never ends");
        }
        self.leave_loop(running, mark.jumps)?;
        Ok(None)
    }

    /// Whether an access is of a variable that each iteration of the block has for itself.
    fn is_temporary(&self, access: crate::model::AccessId, block: crate::model::BlockId) -> bool {
        let array = &self.model.arrays[self.model.accesses[access].address.array];
        matches!(array.storage, crate::model::Storage::Private { block: own, .. } if own == block)
            && array.sizes.iter().all(Option::is_none)
    }

    /// Where the unsigned variables that the test reads have not gone below zero.
    fn unsigned_floors(
        &mut self,
        running: &Running,
        header: &Survey,
        number: &Index,
    ) -> Outcome<Set> {
        let mut all = crate::sets::universe(0);
        for induction in
            running.inductions.iter().filter(|it| header.read_first.contains(&it.variable))
        {
            let ty = self.frame().body.variables[induction.variable].ty.as_int();
            if let (Some(false), super::inductions::Progress::Step(step)) =
                (ty.map(|it| it.is_signed()), &induction.progress)
                && super::as_constant(step).is_some_and(|step| step < 0)
                && let Some(Value::Integer(value)) = self.predict(induction, number)?
                && let Some(set) =
                    self.holds(CompareOp::GreaterEqual, &value.index, &constant(0))?
            {
                all = meet(&all, &set)?;
            }
        }
        Ok(all)
    }

    /// A parameter is a size if the loop cannot run when it is negative.
    fn find_sizes(
        &mut self,
        iterations: &Set,
        place: Place,
        block: crate::model::BlockId,
    ) -> Outcome {
        let mut sizes: Vec<Name> = Vec::new();
        for name in
            iterations.parameters().iter().filter(|name| iterations.involves_parameter(name))
        {
            if name.contains(TIMES) {
                self.flat_loops.push(FlatLoop { place, block });
            }
            if !self.hints.sizes.contains(name)
                && overlap(iterations, &non_negative(-Aff::parameter(name) - 1))?.is_none()
            {
                sizes.push(name.clone());
            }
        }
        self.require_sizes(&sizes)
    }

    /// Takes the jumps that came after the mark out of the loop, and goes on with its own.
    fn leave_loop(&mut self, running: &Running, mark: usize) -> Outcome {
        self.forget(&running.survey);
        let own = Target::Break(running.source.label);
        let (entry, jumps) = (self.state.clone(), self.jumps.split_off(mark));
        let wanted: Vec<&Induction> =
            running.inductions.iter().filter(|it| !running.dying.contains(&it.variable)).collect();
        if jumps.is_empty() || wanted.is_empty() && jumps.iter().all(|jump| jump.target == own) {
            return Ok(());
        }
        for Jump { target, state } in jumps {
            let inside = self.model.regions[state.region].domain.clone();
            let last = least(&inside)?;
            let reached = crate::symbols::extent(&last)?;
            self.state = entry.clone();
            if !is_within(self.domain(), &reached)? {
                self.restrict(&reached)?;
            }
            for induction in wanted.iter().filter(|_| !last.is_empty()) {
                if let Some(Binding { value, only_on: None }) = state.values.get(&induction.array)
                    && let Some(value) = self.after_loop(value, &last)?
                {
                    self.state
                        .values
                        .insert(induction.array, Binding { value: value.into(), only_on: None });
                }
            }
            if !self.state.is_dead {
                self.jump(target);
            }
        }
        self.state.is_dead = true;
        self.land(own, &entry, mark)
    }
}
