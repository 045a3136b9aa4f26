//! Rewrites what C++ would refuse in the printed C, or read in another way.

use std::collections::BTreeSet;

use scoplab_ir::visit::{VisitorMut, walk_expr_mut, walk_place_mut, walk_statement_mut};
use scoplab_ir::{
    Callee, CompareOp, Expr, ExprKind, Extent, FunctionId, GlobalId, IdVec, Initializer, IntType,
    Linkage, LogicalOp, MathFunction, Place, PlaceKind, Program, Records, Statement, StatementKind,
    Type, UnaryOp,
};

use crate::ir::{any_statement, scope};

pub fn restrict(program: &mut Program) {
    // One that the program has declared with its own copy of a record keeps that declaration.
    let is_own = |ty: &Type| matches!(ty.element(), Some(Type::Record(id)) if program.records[*id].library_name.is_none());
    for function in program.functions.values_mut().filter(|it| it.linkage == Linkage::Library) {
        if function.signature.parameters.iter().any(is_own) {
            function.linkage = Linkage::External;
        }
    }
    let is_library = program.functions.values().map(|it| it.linkage == Linkage::Library).collect();
    let mut rewriter = Rewriter { is_library, mentioned: BTreeSet::new() };
    for body in program.functions.values_mut().flat_map(|it| &mut it.body) {
        rewriter.block(&mut body.statements);
    }
    for global in program.globals.values_mut() {
        if let Some(initializer) =
            &mut global.initializer.as_mut().filter(|_| !global.is_string_literal)
        {
            spell_initializer(initializer, &global.ty, &program.records);
        }
    }
    for id in program.globals.ids() {
        let global = &mut program.globals[id];
        // A literal is `const` in C++, and a `const` object is not seen by other files.
        if global.is_string_literal && rewriter.mentioned.contains(&id) {
            (global.is_string_literal, global.name) = (false, "string".into());
        }
        global.read_only = global.is_string_literal;
    }
}

struct Rewriter {
    is_library: IdVec<FunctionId, bool>,
    /// The globals that are more than a text for the library to read.
    mentioned: BTreeSet<GlobalId>,
}

/// The printer leaves out the one conversion that C would make by itself. C++ makes none from
/// `void *`, and would choose another overload of a library function.
fn spell_out(value: &mut Expr, is_overloaded: bool) {
    if let ExprKind::Cast(operand) = &value.kind
        && (is_overloaded || operand.ty.element() == Some(&Type::Void))
    {
        value.kind = ExprKind::Cast(Box::new(value.clone()));
    }
}

fn is_in_global(value: &Expr) -> bool {
    matches!(&value.kind, ExprKind::Address(place) if matches!(&place.kind, PlaceKind::Element(array, index) if index.as_int().is_some() && matches!(array.kind, PlaceKind::Global(_))))
}

/// C++ has no designators for elements, and wants room for the end of a string.
fn spell_initializer(initializer: &mut Initializer, ty: &Type, records: &Records) {
    match (&mut *initializer, ty) {
        (Initializer::Bytes(bytes), Type::Array(element, Extent::Fixed(length)))
            if bytes.len() as u64 >= *length && bytes.last() != Some(&0) =>
        {
            let int = element.as_int().unwrap_or(IntType::I8);
            let value = |&byte: &u8| Initializer::Int(int.convert(byte.into()));
            *initializer = Initializer::Aggregate((0..).zip(bytes.iter().map(value)).collect());
        }
        (Initializer::Aggregate(parts), Type::Array(element, _)) => {
            for (position, mut part) in std::mem::take(parts) {
                parts.extend((parts.len() as u64..position).map(|gap| (gap, Initializer::Zero)));
                spell_initializer(&mut part, element, records);
                parts.push((position, part));
            }
        }
        (Initializer::Aggregate(parts), Type::Record(id)) => {
            for (position, part) in parts {
                spell_initializer(part, &records[*id].fields[*position as usize].ty, records);
            }
        }
        _ => {}
    }
}

impl VisitorMut for Rewriter {
    fn statement(&mut self, statement: &mut Statement) {
        if let StatementKind::Call(call) = &mut statement.kind {
            let is_library = matches!(call.callee, Callee::Direct(id) if self.is_library[id]);
            let takes_text =
                is_library && call.result.as_ref().is_none_or(|it| !it.ty.is_pointer());
            for argument in call.arguments.iter_mut().filter(|it| !(takes_text && is_in_global(it)))
            {
                self.expr(argument);
                spell_out(argument, is_library);
            }
            call.result.iter_mut().for_each(|result| self.place(result));
            if let Callee::Indirect(pointer) = &mut call.callee {
                self.expr(pointer);
            }
            return;
        }
        walk_statement_mut(self, statement);
        match &mut statement.kind {
            // `b++` is no longer allowed.
            StatementKind::Assign(place, value) if place.ty == Type::Int(IntType::Bool) => {
                spell_out(value, true)
            }
            StatementKind::Assign(_, value) | StatementKind::Return(Some(value)) => {
                spell_out(value, false)
            }
            // No jump may pass a declaration with a value.
            StatementKind::Loop(source) => {
                let continues = |it: &Statement| it.kind == StatementKind::Continue(source.label);
                if source.body.iter().any(|it| any_statement(it, &continues)) {
                    source.body = vec![scope(std::mem::take(&mut source.body), statement.span)];
                }
            }
            _ => {}
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        walk_expr_mut(self, expr);
        let (ty, bytes) = (expr.ty.clone(), Type::Int(IntType::I8).pointer_to());
        let is_untyped = |pointer: &Expr| pointer.ty.element() == Some(&Type::Void);
        let convert = |operand: &mut Expr, ty: &Type| *operand = operand.clone().cast(ty.clone());
        match &mut expr.kind {
            ExprKind::Math(_, arguments) => arguments.iter_mut().for_each(|it| spell_out(it, true)),
            ExprKind::Cast(operand) if operand.ty.is_pointer() && ty.as_int().is_some() => {
                convert(operand, &Type::LONG)
            }
            ExprKind::PointerAdd(pointer, _) if is_untyped(pointer) => {
                convert(pointer, &bytes);
                *expr = Expr { ty: bytes, ..expr.clone() }.cast(ty);
            }
            ExprKind::PointerDifference(left, right) if is_untyped(left) => {
                [left, right].into_iter().for_each(|it| convert(it, &bytes))
            }
            // The printer would define a union in the expression.
            ExprKind::Compare(CompareOp::NotEqual, left, right) => {
                if let [
                    ExprKind::Unary(UnaryOp::Bits, left),
                    ExprKind::Unary(UnaryOp::Bits, right),
                ] = [&left.kind, &right.kind]
                {
                    let sign = |value: &Expr| {
                        let one = Expr { kind: ExprKind::Float(1.0), ..value.clone() };
                        Expr {
                            kind: ExprKind::Math(MathFunction::CopySign, vec![one, value.clone()]),
                            ..value.clone()
                        }
                    };
                    let differs = |left, right| Expr::compare(CompareOp::NotEqual, left, right);
                    *expr = Expr::logical(
                        LogicalOp::Or,
                        differs(*left.clone(), *right.clone()),
                        differs(sign(left), sign(right)),
                    );
                }
            }
            _ => {}
        }
    }

    fn place(&mut self, place: &mut Place) {
        if let PlaceKind::Global(id) = place.kind {
            self.mentioned.insert(id);
        }
        walk_place_mut(self, place);
    }
}
