//! Data-dependent branches and loops, each kept as one statement whose writes are uncertain.

use std::collections::BTreeSet;
use std::rc::Rc;

use scoplab_ir::visit::{Visitor, walk_statement};
use scoplab_ir::{
    Block, Label, Loop, Place, PlaceKind, Span, Statement, StatementKind, Switch, SwitchArm,
};
use scoplab_presburger::Set;

use super::flow::{Flow, limit_variables};
use super::statements::escaping_jumps;
use super::{At, Builder, Failure, Outcome};
use crate::RejectionKind;
use crate::code::Reference;
use crate::function::Live;
use crate::function::memory_calls::is_memory_loop;
use crate::function::syntax::{any_statement, has_loop};
use crate::scop::Jump;
use crate::screen::rejected_call;
use crate::symbolic::Object;

/// The tracked variables from outside that some statements assign.
pub(super) type Assigned = BTreeSet<Object>;

/// The instances that get to a part of an opaque statement.
#[derive(Clone)]
struct Reach {
    conditional: bool,
    /// No others do.
    guard: Option<Rc<Set>>,
}

impl Reach {
    fn of_arm(at: At) -> Reach {
        Reach { conditional: true, guard: at.guarded.then_some(at.domain) }
    }

    fn at<'f>(&self, flow: &'f Flow) -> At<'f> {
        At {
            domain: self.guard.as_ref().unwrap_or(&flow.domain).clone(),
            conditional: self.conditional,
            guarded: self.guard.is_some(),
            computes: true,
            ..flow.at()
        }
    }
}

impl<'a> Builder<'a> {
    /// Runs a construct; if its control flow has no closed form, it becomes one statement.
    pub(super) fn or_opaque(
        &mut self,
        statement: &'a Statement,
        flow: Flow,
        run: impl FnOnce(&mut Self, Flow) -> Outcome<'a, Flow>,
    ) -> Outcome<'a, Flow> {
        let mark = self.mark();
        let statements = std::slice::from_ref(statement);
        match run(self, flow.clone()) {
            Err(Failure::Irregular(_))
                if self.may_be_opaque(statements) && escaping_jumps(statements).is_empty() =>
            {
                self.roll_back(mark);
                self.opaque(statements, None, flow)
            }
            result => result,
        }
    }

    /// The body of a loop and its step.
    pub(super) fn loop_body(&mut self, source: &'a Loop, flow: Flow) -> Outcome<'a, Flow> {
        let (mark, next) = (self.mark(), Jump::Continue(source.label));
        let live = self.function.liveness.at_step(source);
        let body = |this: &mut Self, flow| this.block(&source.body, flow);
        let flow = match self.until(next, live, source.header, flow.clone(), body) {
            Err(Failure::Irregular(_))
                if self.may_be_opaque(&source.body)
                    && escaping_jumps(&source.body).iter().all(|jump| *jump == next) =>
            {
                self.roll_back(mark);
                self.opaque(&source.body, Some(source.label), flow)?
            }
            result => result?,
        };
        self.block(&source.step, flow)
    }

    /// Outside all loops, nothing is gained by hiding a loop.
    fn may_be_opaque(&self, statements: &[Statement]) -> bool {
        let copies = |statement: &Statement| is_memory_loop(self.function.body, statement);
        self.function.options.opaque_statements
            && !statements.iter().any(|top| any_statement(top, &copies))
            && (!self.nest.is_empty() || !statements.iter().any(has_loop))
    }

    /// `continued` is the loop whose whole body the statements are.
    fn opaque(
        &mut self,
        statements: &'a [Statement],
        continued: Option<Label>,
        flow: Flow,
    ) -> Outcome<'a, Flow> {
        let (Some(first), Some(last)) = (statements.first(), statements.last()) else {
            return Ok(flow);
        };
        let liveness = &self.function.liveness;
        let (before, span) = (liveness.before(first), first.span.to(last.span));
        self.with_assigned(statements, |this, assigned| {
            let mut flow = flow.clone();
            assigned
                .iter()
                .for_each(|variable| this.store_if_live(&mut flow, variable, before, span));
            this.code = Default::default();
            let mut inside = flow.clone();
            let reach = Reach { conditional: continued.is_some(), guard: None };
            let block = this.translate_block(statements, continued, &reach, &mut inside)?;
            this.code.statements = match continued {
                Some(label) => vec![Statement::new(StatementKind::Block(Some(label), block), span)],
                None => block,
            };
            this.mark_kills(before);
            let code = std::mem::take(&mut this.code);
            let live_after = continued.is_none().then(|| liveness.after(last));
            this.add_unit(code, &flow, span, live_after);
            this.record.approximations.push(span);
            Ok(flow)
        })
    }

    /// A scalar that is dead before the statement passes no old value through it. Its first write
    /// stands for that; the others stay uncertain, so that none of them hides another.
    fn mark_kills(&mut self, before: &Live) {
        let mut killed = BTreeSet::new();
        let mut writes = self.code.references();
        writes.retain(|(used, Reference { address, .. })| {
            used.is_write
                && address.path.is_empty()
                && !self.is_live(&address.object, before)
                && killed.insert(&address.object)
        });
        for operand in writes.iter().map(|(used, _)| used.operand).collect::<Vec<_>>() {
            if let Some(reference) = self.code.reference_mut(operand) {
                (reference.kills, reference.guard) = (true, None);
            }
        }
    }

    /// Runs `work` again whenever it turns out to assign more variables, through pointers.
    pub(super) fn with_assigned<T>(
        &mut self,
        statements: &'a [Statement],
        mut work: impl FnMut(&mut Self, &Assigned) -> Outcome<'a, T>,
    ) -> Outcome<'a, T> {
        let mut scan =
            Assignments { builder: self, assigned: Assigned::new(), declared: Assigned::new() };
        statements.iter().for_each(|statement| scan.statement(statement));
        let Assignments { assigned, declared, .. } = scan;
        let mut assigned = &assigned - &declared;
        statements.first().map_or(Ok(()), |first| limit_variables(assigned.len(), first.span))?;
        let (mark, first) = (self.mark(), self.written.len());
        loop {
            let result = work(self, &assigned);
            let known = assigned.len();
            assigned.extend(
                self.written.drain(first..).filter(|variable| !declared.contains(variable)),
            );
            if assigned.len() == known {
                self.written.extend(assigned);
                return result;
            }
            self.roll_back(mark);
        }
    }

    fn translate_block(
        &mut self,
        block: &'a [Statement],
        continued: Option<Label>,
        reach: &Reach,
        flow: &mut Flow,
    ) -> Outcome<'a, Block> {
        let mut translated = Vec::new();
        for statement in block {
            let kind = self.translate_statement(statement, continued, reach, flow)?;
            translated.extend(kind.map(|kind| Statement::new(kind, statement.span)));
        }
        Ok(translated)
    }

    fn translate_statement(
        &mut self,
        statement: &'a Statement,
        continued: Option<Label>,
        reach: &Reach,
        flow: &mut Flow,
    ) -> Outcome<'a, Option<StatementKind>> {
        let (at, inner) = (reach.at(flow), &Reach { conditional: true, ..reach.clone() });
        let span: Span = statement.span;
        Ok(Some(match &statement.kind {
            StatementKind::Declare(variable) => {
                self.declare_local(*variable, span, &at)?;
                flow.environment.insert(Object::Variable(*variable), super::flow::State::Stored);
                return Ok(None);
            }
            StatementKind::Pragma(_) => return Ok(None),
            StatementKind::Assign(place, value) => {
                let value = self.translate(value, &at)?;
                let address = self.access(place, &at)?;
                if self.tracked_type(&address.object).is_some() {
                    self.written.push(address.object.clone());
                }
                StatementKind::Assign(self.reference(address, place, &at), value)
            }
            StatementKind::If(condition, then, otherwise) => {
                let test = self.translate(condition, &at)?;
                let [holds, fails] = self.arms(condition, true, &at)?.map(Reach::of_arm);
                StatementKind::If(
                    test,
                    self.translate_block(then, continued, &holds, flow)?,
                    self.translate_block(otherwise, continued, &fails, flow)?,
                )
            }
            StatementKind::Loop(source) => {
                let prelude = self.translate_block(&source.prelude, continued, inner, flow)?;
                let at = inner.at(flow);
                StatementKind::Loop(Box::new(Loop {
                    prelude,
                    condition: self.translate(&source.condition, &at)?,
                    body: self.translate_block(&source.body, continued, inner, flow)?,
                    step: self.translate_block(&source.step, continued, inner, flow)?,
                    pragmas: Vec::new(),
                    ..**source
                }))
            }
            StatementKind::Switch(switch) => {
                let value = self.translate(&switch.value, &at)?;
                let mut arms = Vec::new();
                for SwitchArm { values, is_default, body } in &switch.arms {
                    let body = self.translate_block(body, continued, inner, flow)?;
                    arms.push(SwitchArm { values: values.clone(), is_default: *is_default, body });
                }
                StatementKind::Switch(Switch { label: switch.label, value, arms })
            }
            StatementKind::Block(label, block) => {
                StatementKind::Block(*label, self.translate_block(block, continued, inner, flow)?)
            }
            StatementKind::Continue(label) if Some(*label) == continued => {
                StatementKind::Break(*label)
            }
            StatementKind::Break(_) | StatementKind::Continue(_) => statement.kind.clone(),
            StatementKind::Call(call) => {
                return Err(Failure::Rejected(rejected_call(self.function.program, call, span)));
            }
            _ => {
                return Err(Failure::rejected(
                    RejectionKind::Skipped,
                    span,
                    "generated code is not detected again",
                ));
            }
        }))
    }
}

struct Assignments<'b, 'a> {
    builder: &'b Builder<'a>,
    assigned: Assigned,
    declared: Assigned,
}

impl Visitor for Assignments<'_, '_> {
    fn statement(&mut self, statement: &Statement) {
        if let StatementKind::Declare(variable) = statement.kind {
            self.declared.insert(Object::Variable(variable));
        }
        walk_statement(self, statement);
    }

    fn written(&mut self, place: &Place) {
        let object = match &place.kind {
            PlaceKind::Variable(variable) => Some(Object::Variable(*variable)),
            PlaceKind::Global(global) => Some(Object::Global(*global)),
            PlaceKind::Pointee(pointer, _) => self.builder.as_reference(pointer),
            _ => None,
        };
        self.assigned.extend(object.filter(|object| self.builder.tracked_type(object).is_some()));
    }
}
