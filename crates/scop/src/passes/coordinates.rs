//! Joins a body that loops over a few coordinates, and then divides or takes a root, into one
//! statement without those loops. Its small vectors then stay in registers, where as separate
//! nests they would each need a copy for every iteration.

use std::collections::BTreeMap;
use std::ops::Range;

use scoplab_ir::{StatementKind, VarId, Variable};
use scoplab_polyhedral::model::{ArrayId, StatementId};
use scoplab_presburger::{Aff, Constraint, Int, Optimum, Result, Set};

use super::Counts;
use crate::Scop;
use crate::code::{Cells, Code, Operand};
use crate::symbolic::sets::dimensions;

const MOST_COORDINATES: i64 = 4;
/// The loops around the body; with fewer, copies cost little.
const LEAST_DEPTH: usize = 2;

pub fn run(scop: &mut Scop) -> Result<Counts> {
    let (mut count, mut next) = (0, 0);
    while next < scop.model.statements.len() {
        let body = body_around(scop, StatementId(next));
        next += 1;
        if let Some(body) = body
            && let Some(code) = unrolled(scop, body.clone(), StatementId(next - 1))?
        {
            join(scop, body.clone(), StatementId(next - 1), code)?;
            (count, next) = (count + 1, body.start + 1);
        }
    }
    Ok(vec![("bodies joined", count)])
}

/// The statements in the innermost loop of a slow one, if it holds further loops.
fn body_around(scop: &Scop, slow: StatementId) -> Option<Range<usize>> {
    let (all, own) = (&scop.model.statements, &scop.model[slow]);
    (own.work.slow_operations > 0 && own.depth() >= LEAST_DEPTH).then_some(())?;
    let is_inside = |position: &usize| all[*position].loops.starts_with(&own.loops);
    let body = (0..=slow.0).rev().take_while(is_inside).last()?
        ..(slow.0..all.len()).take_while(is_inside).last()? + 1;
    all[body.clone()].iter().any(|other| other.depth() > own.depth()).then_some(body)
}

/// The code of the whole body, for an instance of `slow`.
fn unrolled(scop: &Scop, body: Range<usize>, slow: StatementId) -> Result<Option<Code>> {
    let (model, outer) = (&scop.model, &scop.model[slow].domain);
    let statements: Vec<StatementId> = body.map(StatementId).collect();
    let mut whole = Code::default();
    for run in statements.chunk_by(|&a, &b| model[a].loops == model[b].loops) {
        let Some(instances) = instances(scop, run[0], outer)? else { return Ok(None) };
        let first = &model[run[0]].domain;
        for &id in run {
            if !model[id].domain.with_tuple(first.tuple().clone()).is_equal(first)? {
                return Ok(None);
            }
        }
        for (instance, &id) in instances.iter().flat_map(|at| run.iter().map(move |id| (at, id))) {
            let Some(code) = instantiated(scop.code(id), instance) else { return Ok(None) };
            whole.append(code);
        }
    }
    Ok(Some(whole))
}

/// A statement's instances for one point of `outer`, in order, if all points have the same few.
fn instances(scop: &Scop, id: StatementId, outer: &Set) -> Result<Option<Vec<Vec<Aff>>>> {
    let (statement, depth) = (&scop.model[id], outer.tuple().len());
    let domain = &statement.domain;
    let inner = match statement.loops[depth..] {
        [] => {
            let is_whole = domain.with_tuple(outer.tuple().clone()).is_equal(outer)?;
            return Ok(is_whole.then(|| vec![dimensions(depth)]));
        }
        [inner] if scop.loops[inner.0].pragmas.is_empty() => &scop.loops[inner.0],
        _ => return Ok(None),
    };
    let counter = Aff::dimension(depth);
    let bound =
        |found: Optimum<Int>| if let Optimum::Value(value) = found { value.to_i64() } else { None };
    let ends = bound(domain.minimum(&counter)?).zip(bound(domain.maximum(&counter)?));
    let Some((least, most)) = ends.filter(|ends| ends.1.saturating_sub(ends.0) < MOST_COORDINATES)
    else {
        return Ok(None);
    };
    let mut instances = Vec::new();
    for value in (least..=most).map(Aff::constant) {
        let slice = domain.constrain(&Constraint::equal(&counter, &value));
        let points = slice.project_out(depth..depth + 1).with_tuple(outer.tuple().clone());
        if !points.is_equal(outer)? {
            return Ok(None);
        }
        instances.push([dimensions(depth), vec![value]].concat());
    }
    if inner.step < 0 {
        instances.reverse();
    }
    Ok(Some(instances))
}

/// `None` unless the code is assignments whose accesses each have one formula.
fn instantiated(code: &Code, instance: &[Aff]) -> Option<Code> {
    let mut kinds = code.statements.iter().map(|statement| &statement.kind);
    kinds.all(|kind| matches!(kind, StatementKind::Assign(..))).then_some(())?;
    let (mut copy, pull) = (code.clone(), |aff: &Aff| aff.pullback(instance));
    for operand in code.uses().into_iter().map(|used| used.operand) {
        match (&code.operands[operand], &mut copy.operands[operand]) {
            (Operand::Number(old), Operand::Number(new)) => *new = old.substitute(pull),
            (Operand::Memory(old), Operand::Memory(new)) if old.guard.is_none() => {
                new.cells = Cells::Exact(old.subscripts()?.iter().map(pull).collect());
            }
            (Operand::Outer(_) | Operand::Local(_), _) => {}
            _ => return None,
        }
    }
    Some(copy)
}

fn join(scop: &mut Scop, body: Range<usize>, slow: StatementId, mut code: Code) -> Result<()> {
    for array in scop.model.array_ids() {
        let is_used_outside = || {
            let mut accesses = scop.model.accesses();
            accesses.any(|(id, access)| access.array == array && !body.contains(&id.statement.0))
        };
        if !scop.model[array].live_out && !is_used_outside() {
            keep_in_variables(&mut code, array, &scop.model[array].name);
        }
    }
    let ends = [body.start, body.end - 1].map(|at| scop.statement_span(StatementId(at)));
    scop.bodies[slow.0].span = ends[0].to(ends[1]);
    *scop.code_mut(slow) = code;
    scop.describe(slow)?;
    scop.remove_statements(|_, id| id != slow && body.contains(&id.0));
    Ok(())
}

/// Gives each element a variable, if all are fixed ones that the code writes before it reads them.
fn keep_in_variables(code: &mut Code, array: ArrayId, name: &str) -> Option<()> {
    let mut cells: BTreeMap<Vec<u32>, (Variable, Vec<VarId>)> = BTreeMap::new();
    for (used, reference) in code.references().into_iter().filter(|it| it.1.array == array) {
        let subscripts = reference.subscripts()?.iter();
        let cell: Vec<u32> = subscripts
            .map(|index| index.as_constant()?.to_i64()?.try_into().ok())
            .collect::<Option<_>>()?;
        (cells.contains_key(&cell) || used.is_write && reference.is_certain()).then_some(())?;
        let name = cell.iter().fold(name.to_owned(), |name, index| format!("{name}_{index}"));
        let variable = || (Variable::new(name, reference.ty.clone(), reference.span), Vec::new());
        cells.entry(cell).or_insert_with(variable).1.push(used.operand);
    }
    for (variable, operands) in cells.into_values() {
        let local = code.operands.push(Operand::Local(Box::new(variable)));
        code.merge_operands(&operands, local);
    }
    Some(())
}
