//! What holds of each variable throughout its function.

use std::collections::BTreeSet;

use scoplab_ir::visit::{Visitor, walk_expr, walk_place, walk_statement};
use scoplab_ir::{
    BinaryOp, Body, Expr, ExprKind, IdVec, Place, PlaceKind, Program, RecordId, Statement,
    StatementKind, Type, VarId,
};

use super::syntax::{
    extent_variables, for_each_statement, library_callee, reads_array, variables_in,
};

const MAX_DERIVED_SIZE: u32 = 64;

/// Also the pointer fields that are copied to or from another field.
pub struct Facts<'a>(IdVec<VarId, VariableFacts<'a>>, BTreeSet<(RecordId, usize)>);

#[derive(Clone, Default)]
pub struct VariableFacts<'a> {
    pub is_parameter: bool,
    /// Its address, or that of a part, is taken.
    pub is_exposed: bool,
    /// Some type has it as an extent.
    pub is_extent: bool,
    /// Its value reaches a condition or an address.
    pub is_control: bool,
    /// Some assignment gives it a value from an array.
    pub holds_data: bool,
    pub writes: u32,
    /// Its only assignment.
    pub definition: Option<&'a Expr>,
    /// That is a sum of products of constants and parameters, or an address made from such.
    pub is_derived: bool,
    /// The size of its definition with all derived variables spelled out.
    size: u32,
    /// It only ever holds the result of one call of `malloc` or its like.
    pub is_allocation: bool,
    uses: u32,
    /// The uses as `*p` that are loaded or stored.
    dereferences: u32,
    /// The uses as the pointer of any place that is loaded or stored.
    accesses: u32,
}

impl VariableFacts<'_> {
    /// It holds what the caller passed, throughout.
    pub fn is_fixed_parameter(&self) -> bool {
        self.is_parameter && self.writes == 0 && !self.is_exposed
    }

    /// No other pointer is made from it, so none is based on it in the sense of `restrict`.
    pub fn is_never_copied(&self) -> bool {
        self.uses == self.accesses
    }

    pub fn is_by_reference(&self) -> bool {
        self.is_fixed_parameter() && self.uses == self.dereferences
    }
}

impl<'a> std::ops::Index<VarId> for Facts<'a> {
    type Output = VariableFacts<'a>;

    fn index(&self, variable: VarId) -> &Self::Output {
        &self.0[variable]
    }
}

impl<'a> Facts<'a> {
    pub fn of(program: &Program, body: &'a Body) -> Facts<'a> {
        let mut facts =
            Facts(body.variables.ids().map(|_| Default::default()).collect(), BTreeSet::new());
        body.parameters.iter().for_each(|&parameter| facts.0[parameter].is_parameter = true);
        for extent in body.variables.values().flat_map(|variable| extent_variables(&variable.ty)) {
            facts.mark_extent(extent);
        }
        facts.block(&body.statements);
        let mut sources: IdVec<VarId, Vec<VarId>> = body.variables.ids().map(|_| vec![]).collect();
        for statement in &body.statements {
            for_each_statement(statement, &mut |statement| {
                facts.note_definition(program, statement, &mut sources);
            });
        }
        let mut pending: Vec<VarId> = facts.0.ids().filter(|&id| facts[id].is_control).collect();
        while let Some(variable) = pending.pop() {
            for &source in &sources[variable] {
                if !std::mem::replace(&mut facts.0[source].is_control, true) {
                    pending.push(source);
                }
            }
        }
        facts
    }

    pub fn is_swapped(&self, field: (RecordId, usize)) -> bool {
        self.1.contains(&field)
    }

    fn note_definition(
        &mut self,
        program: &Program,
        statement: &'a Statement,
        sources: &mut IdVec<VarId, Vec<VarId>>,
    ) {
        let is_only =
            |facts: &VariableFacts| facts.writes == 1 && !facts.is_parameter && !facts.is_exposed;
        match &statement.kind {
            StatementKind::Assign(place, value) => {
                let field = |place: &Place| match &place.kind {
                    PlaceKind::Field(base, position) if let Type::Record(id) = base.ty => {
                        Some((id, *position))
                    }
                    _ => None,
                };
                if let ExprKind::Load(from) = &value.kind
                    && value.ty.is_pointer()
                    && let Some((to, from)) = field(place).zip(field(from))
                {
                    self.1.extend([to, from]);
                }
                let Some(variable) = place.as_variable() else { return };
                sources[variable].extend(variables_in(value));
                self.0[variable].holds_data |= reads_array(value);
                if is_only(&self[variable]) {
                    let copied =
                        if let ExprKind::Cast(inner) = &value.kind { inner } else { value };
                    let is_moved = |from: VarId| self[from].is_allocation && self[from].uses == 2;
                    self.0[variable].is_allocation = copied.as_variable().is_some_and(is_moved);
                    self.0[variable].definition = Some(value);
                    let size = self.derived_size(value).filter(|size| *size <= MAX_DERIVED_SIZE);
                    (self.0[variable].is_derived, self.0[variable].size) =
                        (size.is_some(), size.unwrap_or(0));
                }
            }
            StatementKind::Call(call) => {
                if let Some(variable) = call.result.as_ref().and_then(Place::as_variable)
                    && let Some("malloc" | "calloc" | "aligned_alloc") =
                        library_callee(program, call)
                {
                    self.0[variable].is_allocation = is_only(&self[variable]);
                }
            }
            _ => {}
        }
    }

    fn derived_size(&self, expr: &Expr) -> Option<u32> {
        let inside = match &expr.kind {
            ExprKind::Int(_) => 0,
            ExprKind::Load(place) => {
                let facts = &self[place.as_variable()?];
                (facts.is_derived || facts.is_fixed_parameter()).then_some(facts.size)?
            }
            ExprKind::Address(place) => self.derived_address_size(place)?,
            ExprKind::Cast(operand) if operand.ty.is_pointer() == expr.ty.is_pointer() => {
                self.derived_size(operand)?
            }
            ExprKind::Binary(
                BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply,
                left,
                right,
            )
            | ExprKind::PointerAdd(left, right) => {
                self.derived_size(left)? + self.derived_size(right)?
            }
            _ => return None,
        };
        expr.ty.as_float().is_none().then_some(inside + 1)
    }

    fn derived_address_size(&self, place: &Place) -> Option<u32> {
        match &place.kind {
            PlaceKind::Global(_) => Some(0),
            PlaceKind::Variable(_) => None,
            PlaceKind::Field(base, _) => self.derived_address_size(base),
            PlaceKind::Element(base, index) => {
                Some(self.derived_address_size(base)? + self.derived_size(index)?)
            }
            PlaceKind::Pointee(pointer, index) => {
                Some(self.derived_size(pointer)? + self.derived_size(index)?)
            }
        }
    }

    fn mark_extent(&mut self, variable: VarId) {
        self.0[variable].is_extent = true;
        self.0[variable].is_control = true;
    }

    fn mark_control(&mut self, expr: &Expr) {
        variables_in(expr).into_iter().for_each(|variable| self.0[variable].is_control = true);
    }

    fn note_access(&mut self, place: &Place) {
        if let PlaceKind::Pointee(pointer, _) = &place.root().kind
            && let Some(variable) = pointer.as_variable()
        {
            self.0[variable].accesses += 1;
        }
        if let PlaceKind::Pointee(pointer, index) = &place.kind
            && index.as_int() == Some(0)
            && place.ty.is_scalar()
            && let Some(variable) = pointer.as_variable()
        {
            self.0[variable].dereferences += 1;
        }
    }
}

impl Visitor for Facts<'_> {
    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::If(condition, ..) => self.mark_control(condition),
            StatementKind::Loop(source) => self.mark_control(&source.condition),
            StatementKind::Switch(switch) => self.mark_control(&switch.value),
            _ => {}
        }
        walk_statement(self, statement);
    }

    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Address(place) => {
                if let Some(variable) = place.root().as_variable() {
                    self.0[variable].is_exposed = true;
                }
            }
            ExprKind::Load(place) => self.note_access(place),
            ExprKind::PointerAdd(_, offset) => self.mark_control(offset),
            ExprKind::Cast(_) => {
                extent_variables(&expr.ty).into_iter().for_each(|extent| self.mark_extent(extent));
            }
            _ => {}
        }
        walk_expr(self, expr);
    }

    fn place(&mut self, place: &Place) {
        match &place.kind {
            PlaceKind::Variable(variable) => self.0[*variable].uses += 1,
            PlaceKind::Element(_, index) => self.mark_control(index),
            PlaceKind::Pointee(pointer, index) => {
                self.mark_control(pointer);
                self.mark_control(index);
            }
            _ => {}
        }
        walk_place(self, place);
    }

    fn written(&mut self, place: &Place) {
        if let Some(variable) = place.root().as_variable() {
            self.0[variable].writes += 1;
        }
        self.note_access(place);
        self.place(place);
    }
}
