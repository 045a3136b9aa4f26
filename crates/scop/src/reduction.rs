//! Recognizes `x = x op e`, where `e` does not read `x`.

use std::collections::BTreeMap;

use scoplab_ir::{BinaryOp, CompareOp, Expr, ExprKind, MathFunction, StatementKind, VarId};
use scoplab_polyhedral::model::{Reduction, ReductionOperator};

use crate::code::{Code, Reference};
use crate::function::syntax::for_each_statement;

/// The operands that take part in a reduction.
pub fn find(code: &Code, reassociate: bool) -> BTreeMap<VarId, Reduction> {
    let mut found = BTreeMap::new();
    for statement in &code.statements {
        for_each_statement(statement, &mut |statement| {
            if let StatementKind::Assign(place, value) = &statement.kind
                && let Some(written) = place.as_variable()
                && let Some(target) = code.reference(written)
                && let Some((operator, _)) = operands(code, value)
            {
                let mut updates = Vec::new();
                let is_target = |operand: &VarId| {
                    code.reference(*operand).is_some_and(|read| read.is_same_cell(target))
                };
                let reads =
                    code.reads_in(value).into_iter().map(|used| used.operand).filter(is_target);
                if accumulates(code, value, operator, target, &mut updates)
                    && reads.count() == updates.len()
                {
                    let reorderable = reassociate && !value.strict || value.ty.as_int().is_some();
                    found.extend(
                        updates
                            .into_iter()
                            .chain([written])
                            .map(|id| (id, Reduction { operator, reorderable })),
                    );
                }
            }
        });
    }
    found
}

/// Whether one operand in a chain of the operator is the target; collects its reads.
fn accumulates(
    code: &Code,
    expr: &Expr,
    operator: ReductionOperator,
    target: &Reference,
    reads: &mut Vec<VarId>,
) -> bool {
    if code.loaded(expr).is_some_and(|read| read.is_same_cell(target)) {
        reads.extend(expr.as_variable());
        return true;
    }
    let Some((_, candidates)) = operands(code, expr).filter(|(own, _)| *own == operator) else {
        return false;
    };
    candidates
        .iter()
        .any(|copies| copies.iter().all(|copy| accumulates(code, copy, operator, target, reads)))
}

/// The operator, and the operands that could be accumulated into, each with all its copies.
fn operands<'e>(code: &Code, expr: &'e Expr) -> Option<(ReductionOperator, Vec<Vec<&'e Expr>>)> {
    let (operator, left, right): (_, &Expr, &Expr) = match &expr.kind {
        ExprKind::Binary(BinaryOp::Subtract, left, _) => {
            return Some((ReductionOperator::Add, vec![vec![left]]));
        }
        ExprKind::Binary(op, left, right) => {
            let operator = match op {
                BinaryOp::Add => ReductionOperator::Add,
                BinaryOp::Multiply => ReductionOperator::Multiply,
                BinaryOp::BitAnd => ReductionOperator::BitAnd,
                BinaryOp::BitOr => ReductionOperator::BitOr,
                BinaryOp::BitXor => ReductionOperator::BitXor,
                BinaryOp::Min => ReductionOperator::Min,
                BinaryOp::Max => ReductionOperator::Max,
                _ => return None,
            };
            (operator, left, right)
        }
        ExprKind::Math(MathFunction::Fmin, both) => (ReductionOperator::Min, &both[0], &both[1]),
        ExprKind::Math(MathFunction::Fmax, both) => (ReductionOperator::Max, &both[0], &both[1]),
        _ => {
            let (is_min, pairs) = as_extreme(code, expr)?;
            let operator = if is_min { ReductionOperator::Min } else { ReductionOperator::Max };
            return Some((operator, pairs.map(Vec::from).into()));
        }
    };
    Some((operator, vec![vec![left], vec![right]]))
}

/// `a < b ? a : b` and its like: whether it is a minimum, and each operand where it is compared
/// and where it is chosen.
pub fn as_extreme<'e>(code: &Code, expr: &'e Expr) -> Option<(bool, [[&'e Expr; 2]; 2])> {
    let ExprKind::Select(condition, then, otherwise) = &expr.kind else { return None };
    let ExprKind::Compare(op, left, right) = &condition.kind else { return None };
    let is_less = match op {
        CompareOp::Less | CompareOp::LessEqual => true,
        CompareOp::Greater | CompareOp::GreaterEqual => false,
        CompareOp::Equal | CompareOp::NotEqual => return None,
    };
    if code.is_same(left, then) && code.is_same(right, otherwise) {
        return Some((is_less, [[left, then], [right, otherwise]]));
    }
    (code.is_same(left, otherwise) && code.is_same(right, then))
        .then_some((!is_less, [[left, otherwise], [right, then]]))
}
