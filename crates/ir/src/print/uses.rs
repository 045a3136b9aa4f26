//! Collects what a piece of code mentions.

use std::collections::BTreeSet;

use super::names::Helper;
use crate::visit::{Visitor, walk_expr, walk_place, walk_statement};
use crate::{
    Call, Callee, Expr, ExprKind, FloatType, FunctionId, GlobalId, Initializer, MathFunction,
    Place, PlaceKind, Program, Record, RecordId, Signature, Statement, StatementKind, Type, VarId,
};

#[derive(Default)]
pub(super) struct Uses {
    pub variables: BTreeSet<VarId>,
    /// Those that are mentioned other than as the whole target of an assignment.
    pub read: BTreeSet<VarId>,
    pub declared: BTreeSet<VarId>,
    /// Variables of which some part is written by name.
    pub assigned: BTreeSet<VarId>,
    pub addressed: BTreeSet<VarId>,
    pub globals: BTreeSet<GlobalId>,
    pub addressed_globals: BTreeSet<GlobalId>,
    pub functions: BTreeSet<FunctionId>,
    pub math: BTreeSet<(MathFunction, FloatType)>,
    pub helpers: BTreeSet<Helper>,
    /// A value is read from a global or through a pointer.
    pub reads_memory: bool,
    pub zeroes: bool,
    pub is_optimized: bool,
    /// Some operation is [`Expr::strict`].
    pub is_strict: bool,
    /// The widest registers that a loop's lanes were chosen for.
    pub vector_bytes: u32,
    /// The records that the types of expressions mention.
    cast_to: Vec<(RecordId, bool)>,
}

/// The records that `ty` mentions: those that must be complete, and those that need not be.
pub(super) fn mentioned_records(ty: &Type, complete: bool, found: &mut Vec<(RecordId, bool)>) {
    match ty {
        Type::Record(id) => found.push((*id, complete)),
        Type::Pointer(target) => mentioned_records(target, false, found),
        Type::Array(element, _) => mentioned_records(element, true, found),
        Type::Function(signature) => {
            let Signature { parameters, result, .. } = &**signature;
            parameters.iter().chain([result]).for_each(|ty| mentioned_records(ty, false, found));
        }
        _ => {}
    }
}

impl Uses {
    pub fn of_block(block: &[Statement]) -> Uses {
        let mut uses = Uses::default();
        block.iter().for_each(|statement| uses.statement(statement));
        uses
    }

    /// Of all bodies and initializers.
    pub fn of_program(program: &Program) -> Uses {
        let mut uses = Uses::default();
        let bodies = program.functions.values().filter_map(|function| function.body.as_ref());
        bodies.for_each(|body| uses.block(&body.statements));
        program.globals.ids().for_each(|id| uses.initializer(program, id));
        uses
    }

    pub fn initializer(&mut self, program: &Program, id: GlobalId) {
        let global = &program.globals[id];
        let Some(initializer) = &global.initializer else { return };
        initializer.for_each_leaf(&global.ty, 0, &program.records, &mut |_, _, leaf| match *leaf {
            Initializer::Function(function) => _ = self.functions.insert(function),
            Initializer::Address(other, _) => {
                self.globals.insert(other);
                self.addressed_globals.insert(other);
            }
            _ => {}
        });
    }

    /// The records in the text of a program with these uses. Those that it defines itself are all
    /// printed.
    pub fn records(&self, program: &Program) -> BTreeSet<RecordId> {
        let mut pending = self.cast_to.clone();
        let mut note = |ty: &Type| mentioned_records(ty, false, &mut pending);
        for (id, global) in program.globals.iter() {
            if global.initializer.is_some() || self.globals.contains(&id) {
                note(&global.ty);
            }
        }
        for (id, function) in program.functions.iter() {
            if function.body.is_some() || self.functions.contains(&id) {
                note(&Type::Function(function.signature.clone().into()));
            }
            let variables = function.body.iter().flat_map(|body| body.variables.values());
            variables.for_each(|variable| note(&variable.ty));
        }
        let is_own = |record: &Record| record.library_name.is_none() && record.is_complete;
        pending.extend(program.records.iter().filter(|it| is_own(it.1)).map(|it| (it.0, true)));
        let mut records = BTreeSet::new();
        while let Some((id, _)) = pending.pop() {
            if records.insert(id) {
                let fields = program.records[id].fields.iter();
                fields.for_each(|field| mentioned_records(&field.ty, true, &mut pending));
            }
        }
        records
    }

    pub fn of_place(place: &Place) -> Uses {
        let mut uses = Uses::default();
        uses.place(place);
        uses
    }

    pub fn of_expr(expr: &Expr) -> Uses {
        let mut uses = Uses::default();
        uses.expr(expr);
        uses
    }
}

impl Visitor for Uses {
    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Declare(variable) => _ = self.declared.insert(*variable),
            StatementKind::Counted(counted) => {
                self.vector_bytes = self.vector_bytes.max(counted.marks.vector_bytes)
            }
            StatementKind::Versioned(_) => self.is_optimized = true,
            StatementKind::Zero(_) => self.zeroes = true,
            StatementKind::Call(Call { callee: Callee::Direct(function), .. }) => {
                self.functions.insert(*function);
            }
            _ => {}
        }
        walk_statement(self, statement);
    }

    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Load(place) => {
                self.reads_memory |= place.volatile || place.root().as_variable().is_none();
            }
            ExprKind::Address(place) => match place.root().kind {
                PlaceKind::Variable(variable) => _ = self.addressed.insert(variable),
                PlaceKind::Global(global) => _ = self.addressed_globals.insert(global),
                _ => {}
            },
            ExprKind::Cast(_) | ExprKind::Int(_) => {
                mentioned_records(&expr.ty, false, &mut self.cast_to)
            }
            ExprKind::FunctionAddress(function) => _ = self.functions.insert(*function),
            ExprKind::Math(function, _) => {
                self.math.extend(expr.ty.as_float().map(|ty| (*function, ty)));
            }
            ExprKind::Binary(op, ..) => {
                self.is_strict |= expr.strict;
                self.helpers.extend(expr.ty.as_int().and_then(|ty| Helper::of(*op, ty)));
            }
            _ => {}
        }
        walk_expr(self, expr);
    }

    fn place(&mut self, place: &Place) {
        match place.kind {
            PlaceKind::Variable(variable) => {
                self.variables.insert(variable);
                self.read.insert(variable);
            }
            PlaceKind::Global(global) => _ = self.globals.insert(global),
            _ => walk_place(self, place),
        }
    }

    fn written(&mut self, place: &Place) {
        self.assigned.extend(place.root().as_variable());
        match place.as_variable() {
            Some(variable) => _ = self.variables.insert(variable),
            None => self.place(place),
        }
    }
}
