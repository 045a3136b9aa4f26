//! Short ways to write the IR.

use scoplab_ir::visit::{Visitor, walk_expr, walk_statement};
use scoplab_ir::{
    BinaryOp, Block, Body, Call, Callee, CompareOp, CountedLoop, Expr, ExprKind, Extent,
    FunctionId, IntType, LoopMarks, Place, Span, Statement, StatementKind, Type, VarId, Variable,
};

pub fn int(value: i64, span: Span) -> Expr {
    Expr::int(value.into(), IntType::I32, span)
}

pub fn long(value: i64, span: Span) -> Expr {
    Expr::int(value.into(), IntType::I64, span)
}

/// A constant of the type of an integer.
pub fn like(other: &Expr, value: i64) -> Expr {
    long(value, other.span).cast(other.ty.clone())
}

/// On integers of one type, with constants folded.
pub fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    use BinaryOp::*;
    if let (Add | Subtract, ExprKind::Binary(inner @ (Add | Subtract), rest, last)) =
        (op, &left.kind)
    {
        let signed = |op, value: i128| if op == Add { value } else { -value };
        if let (Some(a), Some(b)) = (last.as_int(), right.as_int()) {
            let sum = signed(*inner, a) + signed(op, b);
            let size = Expr { kind: ExprKind::Int(sum.abs()), ..right };
            return binary(if sum < 0 { Subtract } else { Add }, *rest.clone(), size);
        }
        if (op, *inner) == (Subtract, Add) && **last == right {
            return *rest.clone();
        }
    }
    let folded = match (op, left.as_int(), right.as_int()) {
        (Add, Some(0), _) | (Multiply, Some(1), _) => return right,
        (Add | Subtract, _, Some(0)) | (Multiply | Divide | FloorDivide, _, Some(1)) => {
            return left;
        }
        (Multiply, Some(0), _) | (Multiply, _, Some(0)) | (Remainder, _, Some(1)) => 0,
        (Add, Some(a), Some(b)) => a + b,
        (Subtract, Some(a), Some(b)) => a - b,
        (Multiply, Some(a), Some(b)) => a * b,
        (FloorDivide, Some(a), Some(b)) => a.div_euclid(b),
        (Min, Some(a), Some(b)) => a.min(b),
        (Max, Some(a), Some(b)) => a.max(b),
        _ => return Expr::binary(op, left, right),
    };
    Expr::int(folded, IntType::I64, left.span).cast(left.ty)
}

pub fn plus(left: Expr, right: Expr) -> Expr {
    binary(BinaryOp::Add, left, right)
}

pub fn minus(left: Expr, right: Expr) -> Expr {
    binary(BinaryOp::Subtract, left, right)
}

/// `value op constant`
pub fn by(op: BinaryOp, value: Expr, constant: i64) -> Expr {
    let constant = like(&value, constant);
    binary(op, value, constant)
}

pub fn times(value: Expr, factor: i64) -> Expr {
    binary(BinaryOp::Multiply, like(&value, factor), value)
}

/// `value op constant`, or the answer.
pub fn compared(op: CompareOp, value: Expr, constant: i64) -> Expr {
    match value.as_int() {
        Some(known) => int(op.holds(known, constant.into()).into(), value.span),
        None => Expr::compare(op, value.clone(), like(&value, constant)),
    }
}

pub fn advanced(pointer: Expr, elements: Expr) -> Expr {
    let (ty, span) = (pointer.ty.clone(), pointer.span);
    match elements.as_int() {
        Some(0) => pointer,
        _ => Expr::new(ExprKind::PointerAdd(pointer.into(), elements.into()), ty, span),
    }
}

/// Of an array or a pointer.
pub fn element(base: Place, index: Expr) -> Place {
    let element = match base.ty.is_pointer() {
        true => Place::pointee(Expr::load(base), index),
        false => base.element(index),
    };
    element.expect("only arrays and pointers get a subscript")
}

pub fn array_of(element: Type, lengths: &[i64]) -> Type {
    lengths.iter().rev().fold(element, |ty, &length| ty.array_of(Extent::Fixed(length as u64)))
}

pub fn when(condition: Expr, then: Block) -> Block {
    otherwise(condition, then, Vec::new())
}

pub fn otherwise(condition: Expr, then: Block, rest: Block) -> Block {
    match (condition.as_int(), condition.span) {
        _ if then.is_empty() && rest.is_empty() => then,
        (Some(0), _) => rest,
        (Some(_), _) => then,
        (None, span) => vec![Statement::new(StatementKind::If(condition, then, rest), span)],
    }
}

pub fn scope(block: Block, span: Span) -> Statement {
    Statement::new(StatementKind::Block(None, block), span)
}

pub fn counted(
    induction: VarId,
    [start, end]: [Expr; 2],
    step: i64,
    marks: LoopMarks,
    body: Block,
) -> Statement {
    let span = start.span;
    let counted = CountedLoop { induction, start, end, step, body, marks };
    Statement::new(StatementKind::Counted(counted.into()), span)
}

pub fn call(
    result: Option<Place>,
    callee: FunctionId,
    arguments: Vec<Expr>,
    span: Span,
) -> Statement {
    let call = Call { result, callee: Callee::Direct(callee), arguments };
    Statement::new(StatementKind::Call(call), span)
}

/// Declares a new variable at the end of a block.
pub fn declare(body: &mut Body, block: &mut Block, name: &str, ty: Type, span: Span) -> VarId {
    let variable = body.variables.push(Variable::new(name, ty, span));
    block.push(Statement::new(StatementKind::Declare(variable), span));
    variable
}

pub fn define(body: &mut Body, block: &mut Block, name: &str, value: Expr) -> VarId {
    let variable = declare(body, block, name, value.ty.clone(), value.span);
    block.push(Statement::assign(body.place(variable, value.span), value));
    variable
}

/// Visits every expression, outermost first.
pub struct Exprs<F>(pub F);

impl<F: FnMut(&Expr)> Visitor for Exprs<F> {
    fn expr(&mut self, expr: &Expr) {
        self.0(expr);
        walk_expr(self, expr);
    }
}

/// Visits every statement, outermost first.
pub struct Statements<F>(pub F);

impl<F: FnMut(&Statement)> Visitor for Statements<F> {
    fn statement(&mut self, statement: &Statement) {
        self.0(statement);
        walk_statement(self, statement);
    }
}

pub fn any_expr(expr: &Expr, test: &dyn Fn(&Expr) -> bool) -> bool {
    let mut found = false;
    Exprs(|inner: &Expr| found |= test(inner)).expr(expr);
    found
}

pub fn any_statement(statement: &Statement, test: &dyn Fn(&Statement) -> bool) -> bool {
    let mut found = false;
    Statements(|inner: &Statement| found |= test(inner)).statement(statement);
    found
}

/// For the inside of a pair of braces, where a lone scope needs none of its own.
pub fn unwrapped(block: &[Statement]) -> &[Statement] {
    match block {
        [Statement { kind: StatementKind::Block(None, inner), .. }] => unwrapped(inner),
        _ => block,
    }
}

/// The variable that a statement declares, and the value that the next one gives it.
pub fn definition<'b>(first: &Statement, rest: &'b [Statement]) -> Option<(VarId, &'b Expr)> {
    match (&first.kind, &rest.first()?.kind) {
        (&StatementKind::Declare(variable), StatementKind::Assign(place, value)) => {
            let reads_itself = any_expr(value, &|it| it.as_variable() == Some(variable));
            (place.as_variable() == Some(variable) && !reads_itself).then_some((variable, value))
        }
        _ => None,
    }
}
