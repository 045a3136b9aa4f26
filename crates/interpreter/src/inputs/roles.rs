//! The integers in memory that a function takes for sizes, or for the bounds of sparse rows. Random
//! values there would leave its loops short, and the rows of its matrices overlapping.

use std::collections::BTreeSet;

use scoplab_ir::visit::{Visitor, walk_expr, walk_place, walk_statement};
use scoplab_ir::{
    BinaryOp, Callee, Expr, ExprKind, FunctionId, Place, PlaceKind, Program, RecordId, Records,
    Statement, StatementKind, Type, VarId,
};

pub type Field = (RecordId, usize);

#[derive(Default)]
pub struct Roles {
    /// Read from single structs, for a loop's bound or a row's length; in the order of the source.
    pub sizes: Vec<Field>,
    /// The pointers whose elements bound a loop, as `start` does in `k < start[i + 1]`.
    pub offset_variables: BTreeSet<(FunctionId, VarId)>,
    pub offset_fields: BTreeSet<Field>,
    /// The variables whose values are sizes.
    variables: BTreeSet<(FunctionId, VarId)>,
}

impl Roles {
    pub fn of(program: &Program, functions: &BTreeSet<FunctionId>) -> Roles {
        let mut roles = Roles::default();
        loop {
            let known = roles.variables.len() + roles.offset_variables.len();
            for &function in functions {
                let mut survey =
                    Survey { program, function, roles: &mut roles, in_subscript: false };
                program.functions[function]
                    .body
                    .iter()
                    .for_each(|body| survey.block(&body.statements));
            }
            if roles.variables.len() + roles.offset_variables.len() == known {
                return roles;
            }
        }
    }
}

struct Survey<'a> {
    program: &'a Program,
    function: FunctionId,
    roles: &'a mut Roles,
    in_subscript: bool,
}

fn as_field(place: &Place) -> Option<Field> {
    match &place.kind {
        PlaceKind::Field(base, position) if let Type::Record(id) = base.ty => Some((id, *position)),
        _ => None,
    }
}

fn is_in_one_struct(place: &Place) -> bool {
    match &place.kind {
        PlaceKind::Field(base, _) => is_in_one_struct(base),
        PlaceKind::Pointee(_, index) => index.as_int() == Some(0),
        PlaceKind::Element(..) => false,
        PlaceKind::Variable(_) | PlaceKind::Global(_) => true,
    }
}

impl Survey<'_> {
    fn size(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Load(place) if expr.ty.as_int().is_some() => {
                self.roles.variables.extend(place.as_variable().map(|id| (self.function, id)));
                let is_new =
                    |field: &Field| is_in_one_struct(place) && !self.roles.sizes.contains(field);
                self.roles.sizes.extend(as_field(place).filter(is_new));
                if let PlaceKind::Pointee(pointer, index) = &place.kind
                    && matches!(&index.kind, ExprKind::Binary(BinaryOp::Add, _, next) if next.as_int() == Some(1))
                {
                    self.offsets(pointer);
                }
            }
            ExprKind::Cast(operand) => self.size(operand),
            ExprKind::Binary(_, left, right)
            | ExprKind::Compare(_, left, right)
            | ExprKind::Logical(_, left, right) => {
                self.size(left);
                self.size(right);
            }
            _ => {}
        }
    }

    fn offsets(&mut self, pointer: &Expr) {
        if let ExprKind::Load(place) = &pointer.kind {
            self.roles.offset_variables.extend(place.as_variable().map(|id| (self.function, id)));
            self.roles.offset_fields.extend(as_field(place));
        }
    }

    fn pass(&mut self, value: &Expr, to: (FunctionId, VarId)) {
        if self.roles.variables.contains(&to) {
            self.size(value);
        }
        if self.roles.offset_variables.contains(&to) {
            self.offsets(value);
        }
    }
}

impl Visitor for Survey<'_> {
    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Loop(source) if !source.step.is_empty() => self.size(&source.condition),
            StatementKind::Assign(place, value) if let Some(id) = place.as_variable() => {
                self.pass(value, (self.function, id))
            }
            StatementKind::Call(call) if let Callee::Direct(callee) = call.callee => {
                let parameters =
                    self.program.functions[callee].body.iter().flat_map(|it| &it.parameters);
                parameters
                    .zip(&call.arguments)
                    .for_each(|(&id, value)| self.pass(value, (callee, id)));
            }
            _ => {}
        }
        walk_statement(self, statement);
    }

    fn expr(&mut self, expr: &Expr) {
        if let ExprKind::Binary(BinaryOp::Multiply, left, right) = &expr.kind
            && self.in_subscript
            && left.as_int().or(right.as_int()).is_none()
        {
            self.size(expr);
        }
        let outer = self.in_subscript;
        self.in_subscript |= matches!(expr.kind, ExprKind::PointerAdd(..));
        walk_expr(self, expr);
        self.in_subscript = outer;
    }

    fn place(&mut self, place: &Place) {
        let outer = std::mem::replace(&mut self.in_subscript, true);
        walk_place(self, place);
        self.in_subscript = outer;
    }
}

/// The field that starts at a byte of a type, among the structs that it holds directly.
pub fn field_at(ty: &Type, offset: u64, records: &Records) -> Option<Field> {
    let Type::Record(id) = *ty else { return None };
    let holds = |field: &scoplab_ir::Field| {
        (field.offset..field.offset + field.ty.size(records).0).contains(&offset)
    };
    let position = records[id].fields.iter().position(holds)?;
    let field = &records[id].fields[position];
    if field.ty.is_scalar() {
        Some((id, position))
    } else {
        field_at(&field.ty, offset - field.offset, records)
    }
}

/// Adds the structs that a value of a type holds or leads to.
pub fn add_records(ty: &Type, records: &Records, found: &mut BTreeSet<RecordId>) {
    match ty {
        Type::Record(id) if found.insert(*id) => {
            records[*id].fields.iter().for_each(|field| add_records(&field.ty, records, found))
        }
        _ => ty.element().into_iter().for_each(|element| add_records(element, records, found)),
    }
}
