//! Rewrites the code of one statement into the form that reductions and vectors are found in.

use std::collections::BTreeMap;

use scoplab_ir::visit::{Visitor, VisitorMut, walk_expr_mut};
use scoplab_ir::{BinaryOp, Expr, ExprKind, IntType, Place, Statement, StatementKind, VarId};

use crate::code::{Code, Operand, Use};
use crate::function::syntax::Expressions;
use crate::reduction::as_extreme;

pub fn tidy(code: &mut Code) {
    loop {
        let mut statements = code.statements.clone();
        statements.iter_mut().for_each(|statement| join_stores(code, statement));
        Choices { code }.block(&mut statements);
        code.statements = statements;
        if !(0..code.statements.len()).rev().any(|position| inline_temporary(code, position)) {
            return;
        }
    }
}

/// A branch in which every way assigns one element becomes a single, certain write.
fn join_stores(code: &mut Code, statement: &mut Statement) {
    if matches!(statement.kind, StatementKind::If(..))
        && let Some((place, value)) = as_assignment(code, std::slice::from_ref(statement))
    {
        let mut writes = code.uses_in(statement).into_iter().filter(|used| used.is_write);
        let optional =
            writes.any(|used| code.reference(used.operand).is_some_and(|it| it.optional));
        if let Some(write) = place.as_variable().and_then(|operand| code.reference_mut(operand)) {
            (write.conditional, write.guard, write.optional) = (false, None, optional);
        }
        statement.kind = StatementKind::Assign(place, value);
    }
}

fn as_assignment(code: &Code, block: &[Statement]) -> Option<(Place, Expr)> {
    let [only] = block else { return None };
    match &only.kind {
        StatementKind::Assign(place, value) => Some((place.clone(), value.clone())),
        StatementKind::Block(None, inner) => as_assignment(code, inner),
        StatementKind::If(condition, then, otherwise) => {
            let ((place, then), (other, otherwise)) =
                (as_assignment(code, then)?, as_assignment(code, otherwise)?);
            let element = |place: &Place| code.reference(place.as_variable()?);
            let is_same =
                element(&place)?.is_same_element(element(&other)?) && place.ty == other.ty;
            is_same.then(|| (place, Expr::select(condition.clone(), then, otherwise)))
        }
        _ => None,
    }
}

struct Choices<'a> {
    code: &'a mut Code,
}

impl VisitorMut for Choices<'_> {
    fn expr(&mut self, expr: &mut Expr) {
        walk_expr_mut(self, expr);
        if expr.ty.as_int().is_some_and(|int| int >= IntType::I32)
            && let Some((is_min, [[left, _], [right, _]])) = as_extreme(self.code, expr)
        {
            let op = if is_min { BinaryOp::Min } else { BinaryOp::Max };
            *expr = Expr { span: expr.span, ..Expr::binary(op, left.clone(), right.clone()) };
        } else if let ExprKind::Select(condition, then, otherwise) = &expr.kind {
            let tested = self.code.reads_in(condition);
            for read in [self.code.reads_in(then), self.code.reads_in(otherwise)].concat() {
                self.share_certainty(read.operand, &tested);
            }
        }
    }
}

impl Choices<'_> {
    /// An element that the condition has read exists, so reading it in an arm needs no mask.
    fn share_certainty(&mut self, operand: VarId, tested: &[Use]) {
        let Some(read) = self.code.reference(operand) else { return };
        let mut earlier = tested.iter().filter_map(|used| self.code.reference(used.operand));
        if earlier.any(|earlier| earlier.is_certain() && earlier.is_same_element(read))
            && let Some(read) = self.code.reference_mut(operand)
        {
            (read.conditional, read.guard) = (false, None);
        }
    }
}

/// Moves the value of a variable that the user never wrote into the next assignment, its only use.
fn inline_temporary(code: &mut Code, position: usize) -> bool {
    let [
        Statement { kind: StatementKind::Assign(place, value), .. },
        Statement { kind: StatementKind::Assign(_, next), .. },
        ..,
    ] = &code.statements[position..]
    else {
        return false;
    };
    let is_temporary =
        |id: &VarId| matches!(&code.operands[*id], Operand::Local(variable) if variable.temporary);
    let Some(temporary) = place.as_variable().filter(is_temporary) else { return false };
    let count = |uses: Vec<Use>| uses.iter().filter(|used| used.operand == temporary).count();
    if count(code.uses()) != 2 || count(code.reads_in(next)) != 1 || is_lazy(code, next, temporary)
    {
        return false;
    }
    let values = BTreeMap::from([(temporary, value.clone())]);
    code.statements.remove(position);
    code.substitute(&values);
    true
}

/// Whether an expression reads an operand only under a condition.
fn is_lazy(code: &Code, expr: &Expr, operand: VarId) -> bool {
    let reads = |expr: &Expr| code.reads_in(expr).iter().any(|used| used.operand == operand);
    let mut found = false;
    Expressions(|inner: &Expr| {
        found |= match &inner.kind {
            ExprKind::Select(_, then, otherwise) => reads(then) || reads(otherwise),
            ExprKind::Logical(_, _, right) => reads(right),
            _ => false,
        };
    })
    .expr(expr);
    found
}
