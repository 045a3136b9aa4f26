//! `switch` statements. A `case` inside another statement, as in Duff's device, is a `goto`.

use std::collections::BTreeSet;

use scoplab_ir::{self as ir, Block, IntType, Span, Switch, SwitchArm};

use super::{goto, hoist_declarations};
use crate::ast::{Expr, Label, Statement, StatementKind};
use crate::limits::MAX_CASE_VALUES;
use crate::lower::Lowerer;
use crate::report::Result;

/// What is known of a `switch` while its body is lowered.
pub struct Cases {
    ty: IntType,
    seen: BTreeSet<i128>,
    has_default: bool,
    /// Arms that only jump to a nested `case`.
    jumping_arms: Vec<SwitchArm>,
}

fn empty_arm() -> SwitchArm {
    SwitchArm { values: Vec::new(), is_default: false, body: Block::new() }
}

fn span_of(label: &Label) -> Span {
    match label {
        Label::Named(name) => name.span,
        Label::Case(first, _) => first.span,
        Label::Default(span) => *span,
    }
}

impl Lowerer<'_> {
    pub(super) fn switch(&mut self, value: &Expr, body: &Statement, span: Span) -> Result<()> {
        let value = self.integer(value);
        let ty = value.as_ref().ok().and_then(|value| value.ty.as_int());
        let ty = ty.unwrap_or(IntType::I64).max(IntType::I32);
        let label = self.function.body.new_label();
        let jumps = &mut self.function.jumps;
        jumps.enter(label, false);
        jumps.switches.push(Cases {
            ty,
            seen: BTreeSet::new(),
            has_default: false,
            jumping_arms: Vec::new(),
        });
        let statements = match &body.kind {
            StatementKind::Compound(statements) if body.labels.is_empty() => statements,
            _ => std::slice::from_ref(body),
        };
        let arms = self.scoped(|lowerer| lowerer.arms(statements));
        self.function.jumps.leave();
        let jumping = self.function.jumps.switches.pop().into_iter().flat_map(|it| it.jumping_arms);
        let arms = jumping.chain(arms).collect();
        self.finish_switch(Switch { label, value: value?.cast(ir::Type::Int(ty)), arms }, span)
    }

    /// The first arm holds what comes before any `case`.
    fn arms(&mut self, statements: &[Statement]) -> Vec<SwitchArm> {
        let outer = std::mem::take(&mut self.block);
        let (mut arms, mut arm) = (Vec::new(), empty_arm());
        for statement in statements {
            let (named, cases): (Vec<_>, Vec<_>) =
                statement.labels.iter().partition(|label| matches!(label, Label::Named(_)));
            if !cases.is_empty() {
                arm.body = std::mem::take(&mut self.block);
                arms.push(std::mem::replace(&mut arm, empty_arm()));
            }
            for label in cases {
                self.function.failed |= self.add_case(label, &mut arm).is_err();
            }
            for label in named {
                self.function.failed |= self.label(label).is_err();
            }
            self.unlabelled(statement);
        }
        arm.body = std::mem::replace(&mut self.block, outer);
        arms.push(arm);
        arms
    }

    #[inline(never)]
    fn finish_switch(&mut self, mut switch: Switch, span: Span) -> Result<()> {
        let mut scope = Block::new();
        let earlier = switch.arms.len() - 1;
        for arm in &mut switch.arms[..earlier] {
            if let Some(stuck) = hoist_declarations(&mut arm.body, &self.function.body, &mut scope)
            {
                return Err(self.report.add(goto::jump_into_scope(stuck)));
            }
        }
        switch.arms.retain(|arm| arm.is_default || !arm.values.is_empty() || !arm.body.is_empty());
        let mut kind = ir::StatementKind::Switch(switch);
        if !scope.is_empty() {
            scope.push(ir::Statement::new(kind, span));
            kind = ir::StatementKind::Block(None, scope);
        }
        self.emit(kind, span);
        Ok(())
    }

    pub(super) fn nested_case(&mut self, label: &Label) -> Result<()> {
        let (span, mut arm) = (span_of(label), empty_arm());
        self.add_case(label, &mut arm)?;
        let target = self.new_target(span)?;
        arm.body.push(ir::Statement::new(ir::StatementKind::Break(target), span));
        if let Some(cases) = self.function.jumps.switches.last_mut() {
            cases.jumping_arms.push(arm);
        }
        self.block.push(goto::marker(target, span));
        Ok(())
    }

    fn add_case(&mut self, label: &Label, arm: &mut SwitchArm) -> Result<()> {
        let span = span_of(label);
        let range = match label {
            Label::Case(first, last) => Some((
                self.integer_constant(first)?,
                self.integer_constant(last.as_ref().unwrap_or(first))?,
            )),
            _ => None,
        };
        let Some(cases) = self.function.jumps.switches.last_mut() else {
            return Err(self.report.error(span, "this label is in no `switch`"));
        };
        let Some((first, last)) = range else {
            arm.is_default = true;
            if std::mem::replace(&mut cases.has_default, true) {
                return Err(self.report.error(span, "this `switch` already has a `default`"));
            }
            return Ok(());
        };
        for value in cases.ty.convert(first)..=cases.ty.convert(last) {
            if cases.seen.len() == MAX_CASE_VALUES {
                return Err(self
                    .report
                    .error(span, format!("this `switch` has more than {MAX_CASE_VALUES} cases")));
            }
            if !cases.seen.insert(value) {
                return Err(self
                    .report
                    .error(span, format!("this `switch` already has a case for {value}")));
            }
            arm.values.push(value);
        }
        Ok(())
    }
}
