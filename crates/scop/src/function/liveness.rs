//! Which variables may still be read, at each statement. Reads through pointers are not seen.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use scoplab_ir::visit::Visitor;
use scoplab_ir::{Body, Expr, Id, Label, Loop, LoopForm, Place, Statement, StatementKind, VarId};

use super::syntax::Places;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Live(FixedBitSet);

impl Live {
    pub fn contains(&self, variable: VarId) -> bool {
        self.0.contains(variable.index())
    }

    pub fn add(&mut self, other: &Live) {
        self.0.union_with(&other.0);
    }

    fn remove(&mut self, variable: VarId) {
        if self.contains(variable) {
            self.0.remove(variable.index());
        }
    }

    fn reader(&mut self) -> impl Visitor {
        Places(|place: &Place| {
            place.as_variable().into_iter().for_each(|read| self.0.grow_and_insert(read.index()));
        })
    }

    fn read(&mut self, expr: &Expr) {
        self.reader().expr(expr);
    }

    fn write(&mut self, place: &Place) {
        match place.as_variable() {
            Some(variable) => self.remove(variable),
            None => self.reader().place(place),
        }
    }
}

#[derive(Default)]
pub struct Liveness {
    /// Before and after each statement, by its address.
    statements: BTreeMap<*const Statement, (Live, Live)>,
    heads: BTreeMap<Label, Live>,
    breaks: BTreeMap<Label, Live>,
    continues: BTreeMap<Label, Live>,
    changed: bool,
}

impl Liveness {
    pub fn of(body: &Body) -> Liveness {
        let mut liveness = Liveness { changed: true, ..Liveness::default() };
        while std::mem::take(&mut liveness.changed) {
            liveness.block(&body.statements, Live::default());
        }
        liveness
    }

    pub fn before(&self, statement: &Statement) -> &Live {
        &self.statements[&std::ptr::from_ref(statement)].0
    }

    pub fn after(&self, statement: &Statement) -> &Live {
        &self.statements[&std::ptr::from_ref(statement)].1
    }

    /// At the start of each iteration.
    pub fn at_head(&self, source: &Loop) -> &Live {
        &self.heads[&source.label]
    }

    /// Where a `continue` leads.
    pub fn at_step(&self, source: &Loop) -> &Live {
        &self.continues[&source.label]
    }

    fn block(&mut self, block: &[Statement], after: Live) -> Live {
        block.iter().rev().fold(after, |after, statement| {
            let before = self.statement(statement, after.clone());
            self.statements.insert(statement, (before.clone(), after));
            before
        })
    }

    fn statement(&mut self, statement: &Statement, mut live: Live) -> Live {
        match &statement.kind {
            StatementKind::Declare(variable) => live.remove(*variable),
            StatementKind::Assign(place, value) => {
                live.write(place);
                live.read(value);
            }
            StatementKind::If(condition, then, otherwise) => {
                let through_then = self.block(then, live.clone());
                live = self.block(otherwise, live);
                live.add(&through_then);
                live.read(condition);
            }
            StatementKind::Loop(source) => live = self.source_loop(source, live),
            StatementKind::Switch(switch) => {
                self.breaks.insert(switch.label, live.clone());
                let mut next = live.clone();
                if switch.arms.iter().any(|arm| arm.is_default) {
                    live = Live::default();
                }
                for arm in switch.arms.iter().rev() {
                    next = self.block(&arm.body, next);
                    live.add(&next);
                }
                live.read(&switch.value);
            }
            StatementKind::Block(label, block) => {
                self.breaks.extend(label.map(|label| (label, live.clone())));
                live = self.block(block, live);
            }
            StatementKind::Break(label) => live = self.breaks[label].clone(),
            StatementKind::Continue(label) => live = self.continues[label].clone(),
            StatementKind::Return(value) => {
                live = Live::default();
                value.iter().for_each(|value| live.read(value));
            }
            _ => live.reader().statement(statement),
        }
        live
    }

    fn source_loop(&mut self, source: &Loop, after: Live) -> Live {
        self.breaks.insert(source.label, after.clone());
        let known = self.heads.get(&source.label).cloned().unwrap_or_default();
        let test = |this: &mut Self, mut live: Live| {
            live.add(&after);
            live.read(&source.condition);
            this.block(&source.prelude, live)
        };
        let work = |this: &mut Self, live: Live| {
            let at_step = this.block(&source.step, live);
            this.continues.insert(source.label, at_step.clone());
            this.block(&source.body, at_step)
        };
        let head = if source.form == LoopForm::Do {
            let live = test(self, known.clone());
            work(self, live)
        } else {
            let live = work(self, known.clone());
            test(self, live)
        };
        self.changed |= !head.0.is_subset(&known.0);
        self.heads.insert(source.label, head.clone());
        head
    }
}
