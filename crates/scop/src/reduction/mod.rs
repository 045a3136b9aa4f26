//! Recognizes the elements that a statement only accumulates into.
//!
//! However it is spelled, with conditions, temporaries or an inlined helper, the statement must
//! leave `x` or `x op e` in the element, and nothing else that it writes may depend on `x`.

mod execution;
mod terms;

use std::collections::BTreeMap;

use scoplab_ir::visit::Visitor;
use scoplab_ir::{CompareOp, Expr, ExprKind, IntType, VarId};
use scoplab_polyhedral::model::Reduction;

use crate::code::{Code, Operand, Reference};
use crate::function::syntax::Expressions;
use crate::symbolic::{Index, Step};

/// For each operand, the first that stands for the same number, variable or element.
type Representatives = BTreeMap<VarId, VarId>;

/// The operands that take part in a reduction.
pub fn find(code: &Code, reassociate: bool) -> BTreeMap<VarId, Reduction> {
    let mut is_strict = false;
    Expressions(|expr: &Expr| is_strict |= expr.strict).block(&code.statements);
    let (reassociate, representatives) = (reassociate && !is_strict, representatives(code));
    let mut elements: BTreeMap<VarId, Vec<_>> = BTreeMap::new();
    for (used, _) in code.references().iter().filter(|(_, it)| it.subscripts().is_some()) {
        elements.entry(representatives[&used.operand]).or_default().push(*used);
    }
    let mut found = BTreeMap::new();
    for (element, uses) in elements {
        if !uses[0].is_write
            && uses.iter().any(|used| used.is_write)
            && let Some(Reference { ty, .. }) = code.reference(element)
            && let Some(update) = execution::update(code, &representatives, element, ty)
        {
            // Partial results have the element's own type, in which C does no narrow arithmetic.
            let is_exact = ty.as_int().map(|int| int >= IntType::I32);
            let reorderable = is_exact.unwrap_or(reassociate) && !update.guards_evaluation;
            let reduction = Reduction { operator: update.operator, reorderable };
            found.extend(uses.iter().map(|used| (used.operand, reduction)));
        }
    }
    found
}

fn representatives(code: &Code) -> Representatives {
    let (mut distinct, mut found) = (Vec::new(), Representatives::new());
    for operand in code.uses().into_iter().map(|used| used.operand) {
        let is_same = |other: &VarId| match (&code.operands[operand], &code.operands[*other]) {
            (Operand::Memory(a), Operand::Memory(b)) => a.is_same_element(b) || has_same_form(a, b),
            (Operand::Number(a), Operand::Number(b)) => a == b,
            (Operand::Outer(a), Operand::Outer(b)) => a == b,
            _ => operand == *other,
        };
        let first = distinct.iter().copied().find(is_same);
        distinct.extend(first.is_none().then_some(operand));
        found.insert(operand, first.unwrap_or(operand));
    }
    found
}

/// Whether two accesses without a formula agree wherever their computed subscripts do.
fn has_same_form(first: &Reference, second: &Reference) -> bool {
    let is_same = |steps: (&Step, &Step)| match steps {
        (
            Step::Index { stride, index: Index::Computed(..) },
            Step::Index { stride: other, index: Index::Computed(..) },
        ) => stride == other,
        (a, b) => a == b,
    };
    let (ours, theirs) = (&first.address.path, &second.address.path);
    first.array == second.array
        && first.subscripts().or(second.subscripts()).is_none()
        && ours.len() == theirs.len()
        && ours.iter().zip(theirs).all(is_same)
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
