//! Chooses where each variable lives, by a definite-assignment analysis.

use std::collections::{BTreeMap, BTreeSet};

use scoplab_ir::visit::{Visitor, walk_expr, walk_place, walk_statement};
use scoplab_ir::{
    Body, Expr, ExprKind, IdVec, Label, LoopForm, Place, Statement, StatementKind, VarId,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Storage {
    Register,
    /// It may be read before it is set, so a second register says whether it has been.
    FlaggedRegister,
    Memory,
}

pub fn choose(body: &Body) -> IdVec<VarId, Storage> {
    let at_least = |scalar| if scalar { Storage::Register } else { Storage::Memory };
    let storage = body.variables.values().map(|variable| at_least(variable.ty.is_scalar()));
    let mut flow = Flow {
        storage: storage.collect(),
        unset: Unset::new(),
        at_break: BTreeMap::new(),
        at_continue: BTreeMap::new(),
    };
    flow.block(&body.statements);
    flow.storage
}

/// The variables that may have no value. It is empty where control never gets.
type Unset = BTreeSet<VarId>;

/// One pass is enough for a loop: a later iteration has no variable unset that the first has set.
struct Flow {
    storage: IdVec<VarId, Storage>,
    unset: Unset,
    at_break: BTreeMap<Label, Unset>,
    at_continue: BTreeMap<Label, Unset>,
}

impl Flow {
    fn raise(&mut self, variable: VarId, storage: Storage) {
        self.storage[variable] = self.storage[variable].max(storage);
    }

    fn either(&mut self, condition: &Expr, first: &Vec<Statement>, second: &Vec<Statement>) {
        self.expr(condition);
        let before = self.unset.clone();
        self.block(first);
        let after_first = std::mem::replace(&mut self.unset, before);
        self.block(second);
        self.unset.extend(after_first);
    }

    fn join_breaks(&mut self, label: Label) {
        self.unset.extend(self.at_break.remove(&label).unwrap_or_default());
    }
}

impl Visitor for Flow {
    fn block(&mut self, block: &Vec<Statement>) {
        block.iter().for_each(|statement| self.statement(statement));
        for statement in block {
            if let StatementKind::Declare(variable) = statement.kind {
                self.unset.remove(&variable);
            }
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Declare(variable) => {
                if self.storage[*variable] != Storage::Memory {
                    self.unset.insert(*variable);
                }
            }
            StatementKind::If(condition, then, otherwise) => {
                self.either(condition, then, otherwise);
            }
            StatementKind::Versioned(versioned) => {
                self.either(&versioned.check, &versioned.optimized, &versioned.original);
            }
            StatementKind::Loop(source) => {
                let test = |flow: &mut Flow| {
                    flow.block(&source.prelude);
                    flow.expr(&source.condition);
                    flow.at_break.entry(source.label).or_default().extend(&flow.unset);
                };
                if source.form != LoopForm::Do {
                    test(self);
                }
                self.block(&source.body);
                self.unset.extend(self.at_continue.remove(&source.label).unwrap_or_default());
                self.block(&source.step);
                test(self);
                self.join_breaks(source.label);
            }
            StatementKind::Counted(counted) => {
                let before = self.unset.clone();
                self.unset.remove(&counted.induction);
                walk_statement(self, statement);
                self.unset = before;
            }
            StatementKind::Switch(switch) => {
                self.expr(&switch.value);
                let before = self.unset.clone();
                for arm in &switch.arms {
                    self.unset.extend(&before);
                    self.block(&arm.body);
                }
                if !switch.arms.iter().any(|arm| arm.is_default) {
                    self.unset.extend(before);
                }
                self.join_breaks(switch.label);
            }
            StatementKind::Block(Some(label), block) => {
                self.block(block);
                self.join_breaks(*label);
            }
            StatementKind::Break(label) => {
                self.at_break.entry(*label).or_default().append(&mut self.unset);
            }
            StatementKind::Continue(label) => {
                self.at_continue.entry(*label).or_default().append(&mut self.unset);
            }
            StatementKind::Return(_) => {
                walk_statement(self, statement);
                self.unset.clear();
            }
            _ => walk_statement(self, statement),
        }
    }

    fn expr(&mut self, expr: &Expr) {
        if let ExprKind::Address(place) = &expr.kind
            && let Some(variable) = place.as_variable()
        {
            self.raise(variable, Storage::Memory);
        }
        walk_expr(self, expr);
    }

    fn place(&mut self, place: &Place) {
        match place.as_variable() {
            Some(variable) if self.unset.contains(&variable) => {
                self.raise(variable, Storage::FlaggedRegister);
            }
            _ => walk_place(self, place),
        }
    }

    fn written(&mut self, place: &Place) {
        if let Some(variable) = place.as_variable() {
            self.unset.remove(&variable);
        }
        walk_place(self, place);
    }
}
