//! Executes assignments, branches, blocks and jumps.

use std::rc::Rc;

use scoplab_ir::{Block, Expr, Label, Place, Span, Statement, StatementKind, Switch, Type, VarId};
use scoplab_presburger::{Aff, Comparison, Set, budget};

use super::flow::{Flow, State, limit_variables};
use super::integers::EXACT;
use super::{At, Builder, Failure, Local, Outcome};
use crate::code::Reference;
use crate::function::Live;
use crate::function::syntax::{
    extent_variables, for_each_statement, is_error_path, reads_array, runs_once,
};
use crate::invariant::MAX_INVARIANTS;
use crate::scop::Jump;
use crate::screen::{obstructions, rejected_call};
use crate::symbolic::sets::{empty_like, simplified};
use crate::symbolic::{Address, Number, Object};
use crate::{AssumptionKind, RejectionKind};

/// New loops keep all the variables of their SCoP alive at once, even those of disjoint blocks.
const MAX_HOISTED_BYTES: u64 = 256 << 10;

impl<'a> Builder<'a> {
    pub(super) fn statement(
        &mut self,
        statement: &'a Statement,
        mut flow: Flow,
    ) -> Outcome<'a, Flow> {
        if self.invariants.all.len() > MAX_INVARIANTS {
            return Err(Failure::Exhausted);
        }
        budget::spend(100)?;
        let span = statement.span;
        limit_variables(flow.environment.len(), span)?;
        match &statement.kind {
            StatementKind::Declare(variable) => self.declare(*variable, &mut flow),
            StatementKind::Assign(place, value) => {
                self.assign(statement, place, value, &mut flow)?
            }
            StatementKind::Pragma(text) if text.starts_with("omp") => {
                self.pragmas.push((text.clone(), span))
            }
            StatementKind::Pragma(_) => {}
            StatementKind::Block(None, block) => return self.block(block, flow),
            StatementKind::Break(label) => {
                return Ok(self.jump(Jump::Break(*label), statement, flow));
            }
            StatementKind::Continue(label) => {
                return Ok(self.jump(Jump::Continue(*label), statement, flow));
            }
            StatementKind::Return(value) => {
                return self.leave_function(statement, value.as_ref(), flow);
            }
            StatementKind::Call(call) => {
                return Err(Failure::Rejected(rejected_call(self.function.program, call, span)));
            }
            _ => {
                return self
                    .or_opaque(statement, flow, |this, flow| this.construct(statement, flow));
            }
        }
        Ok(flow)
    }

    fn construct(&mut self, statement: &'a Statement, flow: Flow) -> Outcome<'a, Flow> {
        let (after, span) = (self.function.liveness.after(statement), statement.span);
        match &statement.kind {
            StatementKind::If(condition, then, otherwise) => {
                self.branch(statement, condition, [then, otherwise], flow)
            }
            StatementKind::Loop(source) if runs_once(source) => {
                self.until(Jump::Break(source.label), after, span, flow, |this, flow| {
                    let flow = this.loop_body(source, flow)?;
                    this.block(&source.prelude, flow)
                })
            }
            StatementKind::Loop(source) => self.source_loop(statement, source, flow),
            StatementKind::Switch(switch) => {
                self.until(Jump::Break(switch.label), after, span, flow, |this, flow| {
                    this.switch(statement, switch, flow)
                })
            }
            StatementKind::Block(Some(label), block) => {
                self.until(Jump::Break(*label), after, span, flow, |this, flow| {
                    this.block(block, flow)
                })
            }
            _ => Err(Failure::rejected(
                RejectionKind::Skipped,
                span,
                "generated code is not detected again",
            )),
        }
    }

    /// Runs statements whose declarations stay visible.
    pub(super) fn statements(
        &mut self,
        block: &'a [Statement],
        mut flow: Flow,
    ) -> Outcome<'a, Flow> {
        for statement in block {
            if let StatementKind::Declare(variable) = statement.kind {
                self.declare_local(variable, statement.span, &flow.at())?;
            }
            flow = self.statement(statement, flow)?;
        }
        Ok(flow)
    }

    pub(super) fn block(&mut self, block: &'a [Statement], flow: Flow) -> Outcome<'a, Flow> {
        let mut flow = self.statements(block, flow)?;
        for statement in block {
            if let StatementKind::Declare(variable) = statement.kind {
                flow.environment.remove(&Object::Variable(variable));
            }
        }
        Ok(flow)
    }

    fn declare(&mut self, variable: VarId, flow: &mut Flow) {
        let variable = Object::Variable(variable);
        if self.tracked_type(&variable).is_some() {
            flow.environment.insert(variable, State::Stored);
        }
    }

    pub(super) fn declare_local(
        &mut self,
        variable: VarId,
        span: Span,
        at: &At,
    ) -> Outcome<'a, ()> {
        let mut local = Local { declared_in: self.nest.last().copied(), extents: Vec::new() };
        let ty = &self.function.body.variables[variable].ty;
        if matches!(ty, Type::Array(..)) {
            for extent in extent_variables(ty) {
                let Some(value) = self.extent(extent, at)? else {
                    let message = "this array is allocated with a size that changes";
                    return Err(Failure::rejected(RejectionKind::Allocation, span, message));
                };
                local.extents.push((extent, value));
            }
        }
        let records = &self.function.program.records;
        let bytes = |id: &VarId| self.function.body.variables[*id].ty.size(records).0;
        let earlier: u64 = self.locals.keys().filter(|id| **id != variable).map(bytes).sum();
        if earlier.min(bytes(&variable)) > MAX_HOISTED_BYTES {
            let message = "this array and an earlier one are too large to be on the stack together";
            return Err(Failure::rejected(RejectionKind::Allocation, span, message));
        }
        self.locals.insert(variable, local);
        Ok(())
    }

    fn assign(
        &mut self,
        statement: &'a Statement,
        place: &'a Place,
        value: &'a Expr,
        flow: &mut Flow,
    ) -> Outcome<'a, ()> {
        self.code = Default::default();
        let at = At { computes: true, ..flow.at() };
        let address = self.access(place, &at)?;
        let variable = self.tracked_type(&address.object).map(|_| address.object.clone());
        let known = match &variable {
            Some(variable) => self.closed_form(variable, place, value, &flow.at())?,
            None => None,
        };
        if known.is_none() {
            let value = self.translate(value, &at)?;
            let place = self.reference(address, place, &at);
            self.code
                .statements
                .push(Statement::new(StatementKind::Assign(place, value), statement.span));
            let code = std::mem::take(&mut self.code);
            self.add_unit(
                code,
                flow,
                statement.span,
                Some(self.function.liveness.after(statement)),
            );
        }
        if let Some(variable) = variable {
            self.written.push(variable.clone());
            flow.environment.insert(variable, known.unwrap_or(State::Stored));
        }
        Ok(())
    }

    fn closed_form(
        &mut self,
        variable: &Object,
        place: &Place,
        value: &'a Expr,
        at: &At,
    ) -> Outcome<'a, Option<State>> {
        let cautious = match variable {
            Object::Variable(id) => !self.function.facts[*id].is_control,
            _ => reads_array(value),
        };
        let at = At { cautious, ..at.clone() };
        Ok(self.attempt(|this| this.value(value, &place.ty, &at))?.map(State::Known))
    }

    fn jump(&mut self, jump: Jump, statement: &Statement, mut flow: Flow) -> Flow {
        let liveness = &self.function.liveness;
        let no_variables = Live::default();
        let is_return = matches!(jump, Jump::Return { .. });
        self.forget_dead(
            &mut flow,
            if is_return { &no_variables } else { liveness.before(statement) },
        );
        let ended = flow.ended();
        self.record.jumps.push((jump, flow));
        ended
    }

    fn leave_function(
        &mut self,
        statement: &'a Statement,
        value: Option<&'a Expr>,
        flow: Flow,
    ) -> Outcome<'a, Flow> {
        if let Some(value) = value {
            if !value.ty.is_scalar() {
                return Err(Failure::rejected(
                    RejectionKind::Jump,
                    statement.span,
                    "this returns a struct from inside a loop",
                ));
            }
            self.code = Default::default();
            let result =
                Reference::new(Address::of(Object::Result), value.ty.clone(), statement.span);
            let value = self.translate(value, &At { computes: true, ..flow.at() })?;
            let place = self.code.memory(result);
            self.code.statements.push(Statement::assign(place, value));
            let code = std::mem::take(&mut self.code);
            self.add_unit(code, &flow, statement.span, None);
        }
        Ok(self.jump(Jump::Return { has_value: value.is_some() }, statement, flow))
    }

    /// The flows that have made a jump since there were `first` pending ones.
    pub(super) fn arrivals(&mut self, first: usize, target: Jump) -> Vec<Flow> {
        self.record
            .jumps
            .extract_if(first.., |(jump, _)| *jump == target)
            .map(|(_, flow)| flow)
            .collect()
    }

    /// Runs a construct, and joins its end with the jumps to there.
    pub(super) fn until(
        &mut self,
        target: Jump,
        live: &Live,
        span: Span,
        flow: Flow,
        inside: impl FnOnce(&mut Self, Flow) -> Outcome<'a, Flow>,
    ) -> Outcome<'a, Flow> {
        let (first, domain) = (self.record.jumps.len(), flow.domain.clone());
        let end = inside(self, flow)?;
        let mut flows = self.arrivals(first, target);
        flows.push(end);
        let union = (self.record.jumps.len() == first).then_some(domain);
        self.merge(flows, union, live, span)
    }

    fn branch(
        &mut self,
        statement: &'a Statement,
        condition: &'a Expr,
        arms: [&'a Block; 2],
        flow: Flow,
    ) -> Outcome<'a, Flow> {
        let (program, options) = (self.function.program, self.function.options);
        let error_arm =
            arms.iter().position(|arm| options.error_paths && is_error_path(program, arm));
        let holds = match self.condition(condition, &flow.at()) {
            Err(failure) if error_arm.is_none() => {
                return Err(self.irregular_branch(statement, failure));
            }
            Err(failure) => {
                let subject = "only a check on parameters can be assumed to pass";
                return Err(failure.explained(
                    self.function,
                    RejectionKind::Call,
                    subject,
                    Failure::Rejected,
                ));
            }
            Ok(holds) => holds,
        };
        let domains = [flow.domain.intersect(&holds)?, flow.domain.subtract(&holds)?];
        if let Some(error) = error_arm {
            self.assume_not_taken(arms[error], &domains[error], &flow.domain, condition.span)?;
            return self.block(arms[1 - error], flow);
        }
        let first = self.record.jumps.len();
        let mut flows = Vec::new();
        for (arm, domain) in arms.into_iter().zip(domains) {
            flows.push(self.block(arm, flow.on(simplified(&domain)?))?);
        }
        let union = (self.record.jumps.len() == first).then_some(flow.domain);
        self.merge(flows, union, self.function.liveness.after(statement), statement.span)
    }

    fn assume_not_taken(
        &mut self,
        arm: &'a Block,
        taken: &Set,
        domain: &Set,
        span: Span,
    ) -> Outcome<'a, ()> {
        if self.assume(AssumptionKind::ErrorPath, taken, domain, false, span)? {
            return Ok(());
        }
        let (program, options) = (self.function.program, self.function.options);
        let call =
            arm.iter().flat_map(|statement| obstructions(program, options, statement)).next();
        Err(call.map_or_else(
            || Failure::rejected(RejectionKind::Call, span, "this ends the program"),
            Failure::Rejected,
        ))
    }

    fn irregular_branch(&self, statement: &Statement, failure: Failure<'a>) -> Failure<'a> {
        let jumps = escaping_jumps(std::slice::from_ref(statement));
        let leaves_loop = |jump: &Jump| {
            self.nest.last().is_some_and(|inner| *jump == Jump::Break(self.record.loops[inner.0].0))
        };
        let (kind, subject) = if jumps.iter().any(leaves_loop) {
            (RejectionKind::SeveralExits, "the loop has an exit that depends on data")
        } else if jumps.iter().any(|jump| !matches!(jump, Jump::Continue(_))) {
            (RejectionKind::Jump, "a jump out of the loop depends on data")
        } else {
            (RejectionKind::Condition, "the condition is not affine")
        };
        failure.explained(self.function, kind, subject, Failure::Irregular)
    }

    fn switch(
        &mut self,
        statement: &'a Statement,
        switch: &'a Switch,
        flow: Flow,
    ) -> Outcome<'a, Flow> {
        let at = flow.at();
        let mut selections = Vec::new();
        let mut any = empty_like(&flow.domain);
        for arm in &switch.arms {
            let mut selected = empty_like(&flow.domain);
            for &case in &arm.values {
                let test = self.integer(&switch.value, EXACT, &at).and_then(|value| {
                    let difference = value.minus(&Number::affine(Aff::constant(case)));
                    self.compare_with_zero(&difference, Comparison::Equal, &switch.value, &at)
                });
                selected = selected
                    .union(&test.map_err(|failure| self.irregular_branch(statement, failure))?)?;
            }
            any = any.union(&selected)?;
            selections.push(selected);
        }
        let mut rest = flow.domain.subtract(&any)?;
        let mut falling = flow.ended();
        for (arm, selected) in switch.arms.iter().zip(selections) {
            let mut domain = flow.domain.intersect(&selected)?;
            if arm.is_default {
                domain = domain.union(&std::mem::replace(&mut rest, empty_like(&any)))?;
            }
            let flows = vec![falling, flow.on(simplified(&domain)?)];
            let live = self.live_at_arm(statement, switch, arm);
            falling = self
                .merge(flows, None, live, statement.span)
                .and_then(|flow| self.block(&arm.body, flow))?;
        }
        self.record.jumps.push((
            Jump::Break(switch.label),
            Flow { domain: Rc::new(simplified(&rest)?), ..flow },
        ));
        Ok(falling)
    }

    fn live_at_arm(
        &self,
        statement: &Statement,
        switch: &Switch,
        arm: &scoplab_ir::SwitchArm,
    ) -> &'a Live {
        let from_here = switch.arms.iter().skip_while(|other| !std::ptr::eq(*other, arm));
        let liveness = &self.function.liveness;
        from_here
            .flat_map(|arm| &arm.body)
            .next()
            .map_or(liveness.after(statement), |first| liveness.before(first))
    }
}

/// The jumps in some statements that lead out of them.
pub fn escaping_jumps(statements: &[Statement]) -> Vec<Jump> {
    let mut labels: Vec<Label> = Vec::new();
    let mut jumps = Vec::new();
    for statement in statements {
        for_each_statement(statement, &mut |inner| match &inner.kind {
            StatementKind::Loop(source) => labels.push(source.label),
            StatementKind::Switch(switch) => labels.push(switch.label),
            StatementKind::Block(label, _) => labels.extend(label),
            StatementKind::Break(label) if !labels.contains(label) => {
                jumps.push(Jump::Break(*label))
            }
            StatementKind::Continue(label) if !labels.contains(label) => {
                jumps.push(Jump::Continue(*label))
            }
            StatementKind::Return(value) => jumps.push(Jump::Return { has_value: value.is_some() }),
            _ => {}
        });
    }
    jumps
}
