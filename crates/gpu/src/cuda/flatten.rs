//! C++ has no arrays whose rows have a variable length, so `A[i][j]` becomes `A[i * m + j]`.

use std::rc::Rc;

use scoplab_ir::visit::{VisitorMut, walk_expr_mut, walk_place_mut, walk_statement_mut};
use scoplab_ir::{
    BinaryOp, Block, Body, Call, Callee, Expr, ExprKind, Extent, FunctionId, IdVec, Place,
    PlaceKind, Program, Signature, Span, Statement, StatementKind, Type,
};

use crate::ir::{self, advanced, binary, long, plus};

pub fn variable_length_arrays(program: &mut Program) {
    let signatures = program.functions.values().map(|it| signature(&it.signature)).collect();
    for function in program.functions.values_mut() {
        function.signature = signature(&function.signature);
        let Some(body) = &mut function.body else { continue };
        let mut statements = std::mem::take(&mut body.statements);
        Flattening { body, signatures: &signatures, result: &function.signature.result }
            .block(&mut statements);
        body.statements = statements;
        for variable in body.variables.values_mut() {
            (variable.ty, variable.declared_length) = (erased(&variable.ty), None);
        }
    }
    let fields = program.records.values_mut().flat_map(|record| &mut record.fields);
    let types =
        fields.map(|it| &mut it.ty).chain(program.globals.values_mut().map(|it| &mut it.ty));
    types.for_each(|ty| *ty = erased(ty));
}

fn signature(old: &Signature) -> Signature {
    Signature {
        parameters: old.parameters.iter().map(erased).collect(),
        result: erased(&old.result),
        ..*old
    }
}

/// In a signature, a variable extent is an unknown one.
fn varies(ty: &Type) -> bool {
    matches!(ty, Type::Array(element, extent) if !matches!(extent, Extent::Fixed(_)) || varies(element))
}

/// The largest part of fixed size.
fn unit(ty: &Type) -> Type {
    match ty {
        Type::Array(element, _) if varies(ty) => unit(element),
        _ => erased(ty),
    }
}

fn erased(ty: &Type) -> Type {
    match ty {
        Type::Pointer(target) => unit(target).pointer_to(),
        Type::Array(element, extent) => unit(element).array_of(*extent),
        Type::Function(old) => Type::Function(Rc::new(signature(old))),
        _ => ty.clone(),
    }
}

struct Flattening<'a> {
    body: &'a mut Body,
    signatures: &'a IdVec<FunctionId, Signature>,
    result: &'a Type,
}

/// C passes rows of a fixed length for rows of a variable one, whose types now differ.
fn convert(pointer: &mut Expr, ty: &Type) {
    if pointer.ty.is_pointer() && pointer.ty != *ty {
        *pointer = pointer.clone().cast(ty.clone());
    }
}

impl Flattening<'_> {
    /// The units in one of these.
    fn units(&self, ty: &Type, span: Span) -> Expr {
        let (Type::Array(element, extent), true) = (ty, varies(ty)) else { return long(1, span) };
        let count = match *extent {
            Extent::Fixed(count) => long(count as i64, span),
            Extent::Variable(count) => self.body.read(count, span).cast(Type::LONG),
            Extent::Unknown => long(0, span),
        };
        binary(BinaryOp::Multiply, count, self.units(element, span))
    }

    fn scaled(&mut self, index: &Expr, ty: &Type) -> Expr {
        let mut index = index.clone();
        self.expr(&mut index);
        binary(BinaryOp::Multiply, index.clone().cast(Type::LONG), self.units(ty, index.span))
    }

    /// A pointer to units, and the offset of a place that is a varying array or lies in one.
    fn locate(&mut self, place: &Place) -> (Expr, Expr) {
        match &place.kind {
            PlaceKind::Pointee(pointer, index) => {
                let mut pointer = Expr::clone(pointer);
                self.expr(&mut pointer);
                (pointer, self.scaled(index, &place.ty))
            }
            PlaceKind::Element(array, index) => {
                let (pointer, offset) = self.locate(array);
                (pointer, plus(offset, self.scaled(index, &place.ty)))
            }
            _ => {
                let mut whole = place.clone();
                self.place(&mut whole);
                (Expr::address(ir::element(whole, long(0, place.span))), long(0, place.span))
            }
        }
    }
}

impl VisitorMut for Flattening<'_> {
    fn block(&mut self, block: &mut Block) {
        for mut statement in std::mem::take(block) {
            self.statement(&mut statement);
            if let StatementKind::Declare(id) = statement.kind
                && let ty @ Type::Array(element, _) = &self.body.variables[id].ty.clone()
                && varies(element)
            {
                let length = self.units(ty, statement.span);
                let length = ir::define(self.body, block, "length", length);
                self.body.variables[id].ty = unit(ty).array_of(Extent::Variable(length));
            }
            block.push(statement);
        }
    }

    fn statement(&mut self, statement: &mut Statement) {
        walk_statement_mut(self, statement);
        match &mut statement.kind {
            StatementKind::Assign(place, value) => convert(value, &place.ty),
            StatementKind::Return(Some(value)) => convert(value, self.result),
            StatementKind::Call(Call { callee, arguments, .. }) => {
                let types = match callee {
                    Callee::Direct(id) => &self.signatures[*id].parameters[..],
                    Callee::Indirect(pointer) => match pointer.ty.element() {
                        Some(Type::Function(own)) => &own.parameters[..],
                        _ => &[],
                    },
                    _ => &[],
                };
                arguments.iter_mut().zip(types).for_each(|(value, ty)| convert(value, ty));
            }
            _ => {}
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        let target = |pointer: &Expr| pointer.ty.element().filter(|it| varies(it)).cloned();
        match &mut expr.kind {
            ExprKind::Address(place) if varies(&place.ty) => {
                let (pointer, offset) = self.locate(place);
                *expr = advanced(pointer, offset);
            }
            ExprKind::PointerAdd(pointer, offset) if let Some(row) = target(pointer) => {
                **offset = self.scaled(offset, &row);
                self.expr(pointer);
            }
            ExprKind::PointerDifference(left, _) if let Some(row) = target(left) => {
                walk_expr_mut(self, expr);
                *expr = binary(BinaryOp::Divide, expr.clone(), self.units(&row, expr.span));
            }
            _ => walk_expr_mut(self, expr),
        }
        expr.ty = erased(&expr.ty);
        match &mut expr.kind {
            ExprKind::Compare(_, left, right) => convert(right, &left.ty),
            ExprKind::Select(_, then, otherwise) => {
                [then, otherwise].into_iter().for_each(|it| convert(it, &expr.ty))
            }
            _ => {}
        }
    }

    fn place(&mut self, place: &mut Place) {
        match &place.kind {
            PlaceKind::Element(array, _) if varies(&array.ty) => {
                let (pointer, offset) = self.locate(place);
                place.kind = PlaceKind::Pointee(pointer.into(), offset.into());
            }
            _ => walk_place_mut(self, place),
        }
        place.ty = erased(&place.ty);
    }
}
