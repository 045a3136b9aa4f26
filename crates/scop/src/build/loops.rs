//! The iteration domain of a loop of any form.
//!
//! The loop's dimension takes the values of one of its induction variables. A rehearsal on all
//! values from the first on shows which iterations lead to another; the loop reaches the iterations
//! that have no stopping iteration before them. The real run then covers those iterations only.

use std::rc::Rc;

use scoplab_ir::{Loop, LoopForm, Statement, StatementKind};
use scoplab_polyhedral::model::LoopId;
use scoplab_presburger::{Aff, Set, Tuple};

use super::flow::{Flow, State, Value};
use super::inductions::{InductionVariable, Inductions, advanced};
use super::opaque::Assigned;
use super::progression::Progression;
use super::statements::escaping_jumps;
use super::{At, Builder, Failure, Mode, Outcome};
use crate::scop::{Jump, ModelLoop};
use crate::symbolic::sets::simplified;
use crate::symbolic::{Number, Object};
use crate::{AssumptionKind, Rejection, RejectionKind};

const MAX_DEPTH: usize = 16;

/// The iterations that begin, and what the rehearsal says of them.
struct Iterations {
    reached: Set,
    /// Among the iterations that are reached, those that lead to another.
    going_on: Set,
    /// `going_on` is convex, and is exactly the iterations that pass the test.
    is_plain: bool,
}

struct Iteration {
    end: Flow,
    /// At the test, and where that passes.
    tested: Flow,
    passes: Set,
}

enum Attempt {
    Done(Flow),
    NoInduction(Object),
    Wraps,
}

impl<'a> Builder<'a> {
    pub(super) fn source_loop(
        &mut self,
        statement: &'a Statement,
        source: &'a Loop,
        flow: Flow,
    ) -> Outcome<'a, Flow> {
        if self.nest.len() >= MAX_DEPTH {
            let message = format!("a SCoP holds at most {MAX_DEPTH} nested loops");
            return Err(Failure::rejected(RejectionKind::TooComplex, source.header, message));
        }
        let pragmas = [std::mem::take(&mut self.pragmas), source.pragmas.clone()].concat();
        self.with_assigned(std::slice::from_ref(statement), |this, assigned| {
            let mut inductions = this.inductions(source, &flow, assigned)?;
            let (mark, mut wraps) = (this.mark(), false);
            loop {
                let first_loop = this.record.loops.len();
                let attempt = this.counted_loop(
                    statement,
                    source,
                    flow.clone(),
                    assigned,
                    &inductions,
                    wraps,
                );
                match attempt.map_err(|failure| match failure {
                    Failure::Irregular(rejection) => Failure::Irregular(
                        this.blame_step(source, &inductions.inductions, &rejection)
                            .unwrap_or(rejection),
                    ),
                    other => other,
                })? {
                    Attempt::Done(flow) => {
                        this.record.loops[first_loop].1.pragmas = pragmas.clone();
                        return Ok(flow);
                    }
                    Attempt::NoInduction(variable) => {
                        inductions.inductions.retain(|induction| induction.variable != variable);
                        inductions.rotations.retain(|it| !it.variables.contains(&variable));
                    }
                    Attempt::Wraps if !wraps => wraps = true,
                    Attempt::Wraps => {
                        let message =
                            "the loop does not end, or only after its induction variable has wrapped around";
                        return Err(Failure::Irregular(Rejection::new(
                            RejectionKind::NoExit,
                            source.header,
                            message,
                        )));
                    }
                }
                this.roll_back(mark);
            }
        })
    }

    pub(super) fn inside_loop<T>(&mut self, source: &Loop, work: impl FnOnce(&mut Self) -> T) -> T {
        self.nest.push(LoopId(self.record.loops.len()));
        self.record.loops.push((source.label, ModelLoop::at(source.header)));
        let result = work(self);
        self.nest.pop();
        result
    }

    fn counted_loop(
        &mut self,
        statement: &'a Statement,
        source: &'a Loop,
        mut flow: Flow,
        assigned: &Assigned,
        Inductions { inductions, rotations }: &Inductions,
        wraps: bool,
    ) -> Outcome<'a, Attempt> {
        let head = self.function.liveness.at_head(source);
        let is_induction = |variable: &Object| {
            inductions.iter().any(|induction| induction.variable == *variable)
                || rotations.iter().any(|rotation| rotation.variables.contains(variable))
        };
        let others: Vec<&Object> =
            assigned.iter().filter(|variable| !is_induction(variable)).collect();
        others
            .iter()
            .for_each(|variable| self.store_if_live(&mut flow, variable, head, source.header));

        let has_tested =
            inductions.iter().any(|induction| self.is_tested(source, &induction.variable));
        let prefers = |induction: &InductionVariable| {
            !has_tested || self.is_tested(source, &induction.variable)
        };
        let progression = Progression::of(inductions, prefers, flow.depth());
        let around = flow.domain.append_dimensions(&Tuple::anonymous(1));
        let mut start = flow.on(progression.values(&around, false)?);
        for (position, induction) in inductions.iter().enumerate() {
            let value = match progression.induction == Some(position) {
                true => Some(
                    induction
                        .initial
                        .with_numbers(vec![Number::affine(Aff::dimension(flow.depth()))]),
                ),
                false => induction.after(&progression.iterations()),
            };
            let Some(value) = value else {
                return Ok(Attempt::NoInduction(induction.variable.clone()));
            };
            start.environment.insert(induction.variable.clone(), State::Known(value));
        }
        let before_turns = self.mark();
        for rotation in rotations {
            if !self.turn(rotation, &progression.iterations(), &flow.at(), &mut start)? {
                return Ok(Attempt::NoInduction(rotation.variables[0].clone()));
            }
        }

        self.roll_back(before_turns);

        let Some(iterations) =
            self.iterations(source, &start, &progression, &around, has_tested, wraps)?
        else {
            return Ok(Attempt::Wraps);
        };
        for rotation in rotations {
            if !self.read_buffers(rotation, &iterations.going_on, &flow.at(), source.header)? {
                return Ok(Attempt::NoInduction(rotation.variables[0].clone()));
            }
        }
        start.domain = Rc::new(iterations.reached.clone());
        let (id, first_jump, old_wraps) =
            (self.record.loops.len(), self.record.jumps.len(), self.wraps);
        let iteration = self.inside_loop(source, |this| {
            let mut iteration = this.iteration(
                source,
                start.clone(),
                iterations.is_plain.then_some(&iterations.going_on),
            )?;
            others.iter().for_each(|variable| {
                this.store_if_live(&mut iteration.end, variable, head, source.header)
            });
            Outcome::Ok(iteration)
        })?;
        if self.mode == Mode::Real
            && (wraps || self.wraps != old_wraps)
            && !self.is_as_rehearsed(&iteration, &iterations)?
        {
            return Ok(Attempt::Wraps);
        }
        for induction in inductions {
            if !self.has_advanced(induction, &start, &iteration.end, source)? {
                return Ok(Attempt::NoInduction(induction.variable.clone()));
            }
        }
        if let Some(rotation) = rotations.iter().find(|it| !it.has_turned(&start, &iteration.end)) {
            return Ok(Attempt::NoInduction(rotation.variables[0].clone()));
        }
        self.inductions.extend(rotations.iter().flat_map(|it| it.variables.clone()));
        self.inductions.extend(inductions.iter().map(|induction| induction.variable.clone()));
        let iterator =
            progression.induction.map(|position| self.name_of(&inductions[position].variable));
        let modelled = &mut self.record.loops[id].1;
        modelled.variable =
            progression.induction.map(|position| inductions[position].variable.clone());
        modelled.iterator = iterator.unwrap_or_else(|| format!("c{}", flow.depth()));
        (modelled.first, modelled.step) =
            (progression.first.as_single().cloned(), progression.step);
        self.after_loop(statement, source, iteration, first_jump, flow.domain).map(Attempt::Done)
    }

    /// `None` where the loop cannot be assumed to end.
    fn iterations(
        &mut self,
        source: &'a Loop,
        start: &Flow,
        progression: &Progression,
        around: &Set,
        has_induction: bool,
        wraps: bool,
    ) -> Outcome<'a, Option<Iterations>> {
        let leaves = |jump: &Jump| *jump != Jump::Continue(source.label);
        let parts = [&source.prelude, &source.body, &source.step];
        let only_tests = source.form != LoopForm::Do
            && !parts.iter().any(|part| escaping_jumps(part).iter().any(leaves));
        let rehearsed = self.rehearse(source, wraps, |this| match only_tests {
            true => this.test(source, start.clone()).map(|(_, passes)| passes),
            false => this
                .iteration(source, start.clone(), None)
                .map(|iteration| Set::clone(&iteration.end.domain)),
        });
        let passes = rehearsed.map_err(|failure| match failure {
            Failure::Irregular(rejection)
                if rejection.kind == RejectionKind::Bound
                    && !has_induction
                    && source.condition.span.contains(rejection.span) =>
            {
                let message = rejection.message.replacen(
                    "the bound is not affine",
                    "the loop has no induction variable",
                    1,
                );
                Failure::Irregular(Rejection::new(
                    RejectionKind::NoInductionVariable,
                    rejection.span,
                    message,
                ))
            }
            other => other,
        })?;
        let going_on = start.domain.intersect(&passes)?;
        if only_tests
            && let [only] = &passes.disjuncts()?[..]
            && progression.ends_with(&only.constraints())
        {
            let reached =
                progression.values(around, true)?.union(&progression.successors(&going_on)?)?;
            return Ok(Some(Iterations {
                reached,
                going_on: going_on.coalesce()?,
                is_plain: true,
            }));
        }
        let stops = start.domain.subtract(&passes)?.coalesce()?;
        let dimension = progression.dimension;
        let ending = stops.eliminate(dimension..dimension + 1).coalesce()?;
        let endless = around.subtract(&ending)?;
        // A loop that ends only if it never starts is not described by its induction variables.
        let never_ends =
            self.is_possible(&going_on)? && !self.is_possible(&going_on.intersect(&ending)?)?;
        if never_ends && !has_induction && source.condition.as_int().is_none() {
            let message = "the loop has no induction variable: no integer in its condition changes by a constant";
            return Err(Failure::Irregular(Rejection::new(
                RejectionKind::NoInductionVariable,
                source.header,
                message,
            )));
        }
        if never_ends
            || !self.assume(AssumptionKind::LoopEnds, &endless, around, !wraps, source.header)?
        {
            return Ok(None);
        }
        let mut reached = start.domain.subtract(&progression.beyond(&stops)?.coalesce()?)?;
        if !endless.is_empty()? {
            reached = reached.intersect(&ending)?;
        }
        if wraps {
            reached = self.without_type_limits(&reached)?;
        }
        Ok(Some(Iterations { reached: simplified(&reached)?, going_on, is_plain: false }))
    }

    /// The flow at the test, and where that passes.
    fn test(&mut self, source: &'a Loop, flow: Flow) -> Outcome<'a, (Flow, Set)> {
        let flow = self.statements(&source.prelude, flow)?;
        let passes = self.condition(&source.condition, &At { in_loop_test: true, ..flow.at() });
        let explain = |failure: Failure<'a>| {
            failure.explained(
                self.function,
                RejectionKind::Bound,
                "the bound is not affine",
                Failure::Irregular,
            )
        };
        Ok((flow, passes.map_err(explain)?))
    }

    /// `passing` is the iterations that pass the test, if they are known.
    fn iteration(
        &mut self,
        source: &'a Loop,
        mut flow: Flow,
        passing: Option<&Set>,
    ) -> Outcome<'a, Iteration> {
        if source.form == LoopForm::Do {
            flow = self.loop_body(source, flow)?;
        }
        let (tested, passes) = self.test(source, flow)?;
        let mut end = tested.on(match passing {
            Some(passing) => passing.clone(),
            None => simplified(&tested.domain.intersect(&passes)?)?,
        });
        if source.form != LoopForm::Do {
            end = self.loop_body(source, end)?;
        }
        Ok(Iteration { end, tested, passes })
    }

    fn is_as_rehearsed(&self, iteration: &Iteration, iterations: &Iterations) -> Outcome<'a, bool> {
        let real = match iterations.is_plain {
            true => iteration.tested.domain.intersect(&iteration.passes)?,
            false => Set::clone(&iteration.end.domain),
        };
        let rehearsed = iterations.reached.intersect(&iterations.going_on)?;
        Ok(!self.is_possible(&real.subtract(&rehearsed)?)?
            && !self.is_possible(&rehearsed.subtract(&real)?)?)
    }

    /// Whether the real iteration moved an induction variable as the rehearsal did.
    fn has_advanced(
        &mut self,
        induction: &InductionVariable,
        start: &Flow,
        end: &Flow,
        source: &Loop,
    ) -> Outcome<'a, bool> {
        let (Some(State::Known(old)), Some(State::Known(new))) =
            (start.environment.get(&induction.variable), end.environment.get(&induction.variable))
        else {
            return Ok(end.domain.is_empty()?);
        };
        let Some(expected) =
            advanced(old, &induction.increment).filter(|value| value.has_form_of(new))
        else {
            return Ok(false);
        };
        let mut found: Vec<Number> = new.numbers().into_iter().cloned().collect();
        if let (Value::Integer { exact: true, .. }, Value::Integer { exact: false, number }) =
            (old, new)
            && let Some(ty) = self.tracked_type(&induction.variable).and_then(|ty| ty.as_int())
        {
            let Some(exact) = self.fit(number.clone(), ty, source.header, &end.at())? else {
                return Ok(false);
            };
            found = vec![exact];
        }
        for (found, expected) in found.iter().zip(expected.numbers()) {
            if found != expected && !found.minus(expected).pruned(&end.domain)?.is_zero() {
                return Ok(end.domain.is_empty()?);
            }
        }
        Ok(true)
    }

    /// Takes every flow that leaves the loop out of it, and joins those that go on after it.
    fn after_loop(
        &mut self,
        statement: &Statement,
        source: &Loop,
        iteration: Iteration,
        first_jump: usize,
        entered: Rc<Set>,
    ) -> Outcome<'a, Flow> {
        let after = self.function.liveness.after(statement);
        let Iteration { mut tested, passes, .. } = iteration;
        self.forget_dead(&mut tested, after);
        for declaration in &source.prelude {
            if let StatementKind::Declare(variable) = declaration.kind {
                tested.environment.remove(&Object::Variable(variable));
            }
        }
        let domain = tested.domain.clone();
        if self.record.jumps.len() == first_jump {
            return self.leave_loop(tested, || domain.subtract(&passes), entered);
        }
        let mut jumps = self.record.jumps.split_off(first_jump);
        jumps.push((Jump::Break(source.label), tested.on(domain.subtract(&passes)?)));
        let dimension = entered.tuple().len();
        for (jump, flow) in jumps {
            let instances = Set::clone(&flow.domain);
            let outside = Rc::new(simplified(&instances.project_out(dimension..dimension + 1))?);
            let flow = self.leave_loop(flow, || Ok(instances), outside)?;
            self.record.jumps.push((jump, flow));
        }
        let flows = self.arrivals(first_jump, Jump::Break(source.label));
        let union = (self.record.jumps.len() == first_jump).then_some(entered);
        self.merge(flows, union, after, source.header)
    }
}
