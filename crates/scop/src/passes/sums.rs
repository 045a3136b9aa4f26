//! Splits floating-point sums off a statement that divides or takes roots to find their terms.
//! The terms can then be computed in lanes, while each sum still adds them up in order.

use scoplab_ir::{Expr, ExprKind, Statement, StatementKind};
use scoplab_polyhedral::model::{self, Access, StatementId};
use scoplab_presburger::Result;

use super::Counts;
use crate::Scop;
use crate::code::{Code, Elements, Reference};
use crate::symbolic::sets::dimensions;

pub fn run(scop: &mut Scop) -> Result<Counts> {
    let mut count = 0;
    for id in scop.model.statement_ids().rev() {
        if !is_held_back_by_sums(&scop.model[id]) {
            continue;
        }
        // Each goes right after the statement, so the last goes first.
        for position in updates(scop.code(id)).unwrap_or_default().into_iter().rev() {
            split(scop, id, position)?;
            count += 1;
        }
    }
    scop.describe_order();
    Ok(vec![("sums split off", count)])
}

fn is_held_back_by_sums(statement: &model::Statement) -> bool {
    let (updates, others): (Vec<&Access>, Vec<_>) =
        statement.accesses.iter().partition(|access| access.reduction.is_some());
    let moves = |access: &&Access, dimension| {
        access.subscripts.iter().flatten().any(|index| index.involves_dimension(dimension))
    };
    // Along such a loop, whole sums run in lanes.
    let tells_sums_apart = |dimension| {
        updates.iter().all(|update| moves(update, dimension))
            && others.iter().any(|access| moves(access, dimension))
    };
    let is_ordered = |update: &&Access| {
        update.reduction.is_some_and(|reduction| !reduction.reorderable)
            && !update.conditional
            && update.subscripts.is_some()
    };
    statement.depth() > 0
        && statement.work.slow_operations > 0
        && statement.work.calls == 0
        && updates.iter().all(is_ordered)
        && others.iter().all(|access| {
            !access.is_write() && updates.iter().all(|update| update.array != access.array)
        })
        && !(0..statement.depth()).any(tells_sums_apart)
}

/// The positions of the writes to memory, if the code is straight and all are `x = x op term`.
fn updates(code: &Code) -> Option<Vec<usize>> {
    let mut positions = Vec::new();
    for (position, statement) in code.statements.iter().enumerate() {
        let StatementKind::Assign(place, value) = &statement.kind else { return None };
        let Some(target) = code.reference(place.as_variable()?) else { continue };
        let ExprKind::Binary(_, sum, _) = &value.kind else { return None };
        code.loaded(sum).filter(|read| read.is_same_element(target))?;
        positions.push(position);
    }
    Some(positions)
}

/// Turns `x = x op term` into `own = term`, and adds a statement `x = x op own`.
fn split(scop: &mut Scop, id: StatementId, position: usize) -> Result<()> {
    let (code, depth) = (scop.code(id), scop.model[id].depth());
    let StatementKind::Assign(_, value) = code.statements[position].kind.clone() else {
        return Ok(());
    };
    let ExprKind::Binary(op, sum, term) = value.kind else { return Ok(()) };
    let Some(sum) = code.loaded(&sum).cloned() else { return Ok(()) };
    let array = scop.add_temporary(sum.array, depth);
    let own = Reference { array, elements: Elements::Exact(dimensions(depth)), ..sum.clone() };

    let code = scop.code_mut(id);
    code.statements[position] = Statement::assign(code.memory(own.clone()), *term);
    scop.describe(id)?;

    let mut update = Code::default();
    let [written, sum, own] = [sum.clone(), sum, own].map(|reference| update.memory(reference));
    let value = Expr { strict: value.strict, ..Expr::binary(op, Expr::load(sum), Expr::load(own)) };
    update.statements.push(Statement::assign(written, value));
    scop.add_sequel(id, update)
}
