//! Joins a body that loops over a few coordinates or channels into one statement without those
//! loops. Its small vectors then stay in registers, where as separate nests they would each need a
//! copy for every iteration.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use scoplab_ir::{StatementKind, VarId, Variable};
use scoplab_polyhedral::model::{Access, AccessId, ArrayId, Model, Statement, StatementId};
use scoplab_presburger::{Aff, Constraint, Int, Map, Optimum, Result, Set};

use super::Counts;
use crate::Scop;
use crate::code::{Code, Elements, Operand};
use crate::symbolic::sets::{dimensions, simplified};

/// Enough for the neighbors of a pixel.
const MOST_COORDINATES: i64 = 9;
/// For the neighbors in three dimensions, where a table gives their subscripts.
const MOST_CASES: i64 = 27;
/// With more, a loop over channels can run in lanes itself.
const MOST_CHANNELS: i64 = 4;
/// The statements that a body may have when it is unrolled.
const MOST_INSTANCES: usize = 64;
/// The loops around a body that is joined for a division or a root; with fewer, copies cost little.
const LEAST_DEPTH: usize = 2;

/// The statements of a loop, all of whose inner loops are short.
struct Body {
    statements: Range<usize>,
    /// The iterations of that loop and those around it.
    outer: Set,
    /// The most that a short loop makes.
    iterations: i64,
}

pub fn run(scop: &mut Scop) -> Result<Counts> {
    let (mut count, mut next) = (0, 0);
    while next < scop.model.statements.len() {
        let has_cases = scop.model.statement_ids().any(|id| has_cases(scop, id));
        for iterations in
            [MOST_CHANNELS, MOST_COORDINATES].into_iter().chain(has_cases.then_some(MOST_CASES))
        {
            let body =
                body_from(scop, StatementId(next), iterations)?.filter(|body| body.gains(scop));
            let mut code = Code::default();
            if let Some(body) = body
                && body.unroll(scop, &body.ids(), &dimensions(body.depth()), &mut code)?
            {
                join(scop, &body, code)?;
                count += 1;
                break;
            }
        }
        next += 1;
    }
    Ok(vec![("bodies joined", count)])
}

/// The body of the innermost long loop around a statement, if that comes first in it.
fn body_from(scop: &Scop, first: StatementId, iterations: i64) -> Result<Option<Body>> {
    let (all, own) = (&scop.model.statements, &scop.model[first]);
    let is_in =
        |position: usize, depth: usize| all[position].loops.starts_with(&own.loops[..depth]);
    let end_of =
        |depth| (first.0..all.len()).find(|&other| !is_in(other, depth)).unwrap_or(all.len());
    let is_perfect = |end: usize| {
        (first.0..end)
            .all(|other| all[other].loops == own.loops && !has_cases(scop, StatementId(other)))
    };
    let mut depth = own.depth();
    // Only an imperfect nest is joined, and bounds take longer to find.
    if depth == 0 || is_perfect(end_of(1)) {
        return Ok(None);
    }
    while depth > 0 && few_values(&own.domain, depth - 1, iterations)?.is_some() {
        depth -= 1;
    }
    let end = end_of(depth);
    if depth == 0 || first.0 > 0 && is_in(first.0 - 1, depth) || is_perfect(end) {
        return Ok(None);
    }
    let outer = simplified(&own.domain.project_out(depth..own.depth()))?;
    Ok(Some(Body { statements: first.0..end, outer, iterations }))
}

/// Whether some subscript is given case by case, as by a table.
fn has_cases(scop: &Scop, id: StatementId) -> bool {
    let is_piecewise = |operand: &Operand| matches!(operand, Operand::Memory(it) if matches!(it.elements, Elements::Piecewise(_)));
    scop.code(id).operands.values().any(is_piecewise)
}

/// The one formula that a piecewise access has on some instances, if it has one.
pub(super) fn formula_on(relation: &Map, instances: &Set) -> Result<Option<Vec<Aff>>> {
    for (part, element) in relation.to_function()?.pieces() {
        if instances.is_subset(&part.with_tuple(instances.tuple().clone()))? {
            return Ok(Some(element.outputs().to_vec()));
        }
    }
    Ok(None)
}

pub(super) fn few_values(
    domain: &Set,
    dimension: usize,
    iterations: i64,
) -> Result<Option<RangeInclusive<i64>>> {
    let induction = Aff::dimension(dimension);
    let bound =
        |found: Optimum<Int>| if let Optimum::Value(value) = found { value.to_i64() } else { None };
    let Some(most) = bound(domain.maximum(&induction)?) else { return Ok(None) };
    let least = bound(domain.minimum(&induction)?);
    Ok(least.filter(|&least| most.saturating_sub(least) < iterations).map(|it| it..=most))
}

impl Body {
    fn depth(&self) -> usize {
        self.outer.tuple().len()
    }

    fn ids(&self) -> Vec<StatementId> {
        self.statements.clone().map(StatementId).collect()
    }

    fn owns(&self, model: &Model, array: ArrayId) -> bool {
        let is_inside = |id: AccessId| self.statements.contains(&id.statement.0);
        !model[array].live_out
            && model.accesses().all(|(id, access)| access.array != array || is_inside(id))
    }

    /// Whether it divides or takes a root, has a vector of its own, or makes each channel of a
    /// pixel from other channels; or whether it selects among subscripts, which then each have a formula.
    fn gains(&self, scop: &Scop) -> bool {
        let (model, depth) = (&scop.model, self.depth());
        let statements = &model.statements[self.statements.clone()];
        let accesses = || statements.iter().flat_map(|statement| &statement.accesses);
        let moves = |access: &Access, dimension: usize| {
            access.subscripts.iter().flatten().any(|index| index.involves_dimension(dimension))
        };
        let writes = || accesses().filter(|access| access.is_write() && moves(access, depth));
        let is_slow = |it: &Statement| it.depth() == depth && it.work.slow_operations > 0;
        let selects = |id: &StatementId| model[*id].depth() > depth && has_cases(scop, *id);
        if self.ids().iter().any(selects) || self.iterations > MOST_COORDINATES {
            return self.ids().iter().any(selects);
        }
        depth >= LEAST_DEPTH && statements.iter().any(is_slow)
            || writes().any(|write| !moves(write, depth - 1) && self.owns(model, write.array))
            || self.iterations <= MOST_CHANNELS
                && writes().any(|write| moves(write, depth - 1))
                && accesses().any(|access| moves(access, depth - 1) && !moves(access, depth))
    }

    /// Appends the code of some statements for the values of the loops that they share. Fails
    /// unless all points of the outer loops run the same few instances.
    fn unroll(
        &self,
        scop: &Scop,
        statements: &[StatementId],
        instance: &[Aff],
        whole: &mut Code,
    ) -> Result<bool> {
        let loop_of = |id: &StatementId| scop.model[*id].loops.get(instance.len());
        for run in statements.chunk_by(|a, b| loop_of(a).is_some() && loop_of(a) == loop_of(b)) {
            let domain = &scop.model[run[0]].domain;
            let Some(inner) = loop_of(&run[0]).map(|inner| &scop.loops[inner.0]) else {
                let fits = whole.statements.len() < MOST_INSTANCES;
                let slice = self.slice(domain, instance);
                match instantiated(scop.code(run[0]), instance, &slice)? {
                    Some(code) if fits && self.always_runs(&slice)? => whole.append(code),
                    _ => return Ok(false),
                }
                continue;
            };
            let values = few_values(domain, instance.len(), self.iterations)?;
            for &other in &run[1..] {
                if few_values(&scop.model[other].domain, instance.len(), self.iterations)? != values
                {
                    return Ok(false);
                }
            }
            let Some(values) = values.filter(|_| inner.pragmas.is_empty()) else {
                return Ok(false);
            };
            let mut values: Vec<Aff> = values.map(Aff::constant).collect();
            if inner.step < 0 {
                values.reverse();
            }
            for value in values {
                if !self.unroll(scop, run, &[instance, &[value]].concat(), whole)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// The instances in which the short loops have these values.
    fn slice(&self, domain: &Set, instance: &[Aff]) -> Set {
        (self.depth()..instance.len()).fold(domain.clone(), |slice, dimension| {
            slice.constrain(&Constraint::equal(&Aff::dimension(dimension), &instance[dimension]))
        })
    }

    fn always_runs(&self, slice: &Set) -> Result<bool> {
        let outer = slice.project_out(self.depth()..slice.tuple().len());
        outer.with_tuple(self.outer.tuple().clone()).is_equal(&self.outer)
    }
}

/// `None` unless the code is assignments whose accesses each have one formula on the slice.
fn instantiated(code: &Code, instance: &[Aff], slice: &Set) -> Result<Option<Code>> {
    if !code.statements.iter().all(|statement| matches!(statement.kind, StatementKind::Assign(..)))
    {
        return Ok(None);
    }
    let (mut copy, pull) = (code.clone(), |aff: &Aff| aff.pullback(instance));
    for operand in code.uses().into_iter().map(|used| used.operand) {
        match (&code.operands[operand], &mut copy.operands[operand]) {
            (Operand::Number(old), Operand::Number(new)) => {
                *new = old.clone().pruned(slice)?.substitute(pull)
            }
            (Operand::Memory(old), Operand::Memory(new)) if old.guard.is_none() => {
                let subscripts = match &old.elements {
                    Elements::Piecewise(relation) => formula_on(relation, slice)?,
                    _ => old.subscripts().map(<[Aff]>::to_vec),
                };
                let Some(subscripts) = subscripts else { return Ok(None) };
                new.elements = Elements::Exact(subscripts.iter().map(pull).collect());
            }
            (Operand::Outer(_) | Operand::Local(_), _) => {}
            _ => return Ok(None),
        }
    }
    Ok(Some(copy))
}

fn join(scop: &mut Scop, body: &Body, mut code: Code) -> Result<()> {
    for array in scop.model.array_ids().filter(|&array| body.owns(&scop.model, array)) {
        keep_in_variables(&mut code, array, &scop.model[array].name);
    }
    let [first, last] = [body.statements.start, body.statements.end - 1].map(StatementId);
    scop.bodies[first.0].span = scop.statement_span(first).to(scop.statement_span(last));
    scop.model[first].domain = body.outer.clone();
    scop.model[first].loops.truncate(body.depth());
    *scop.code_mut(first) = code;
    scop.describe(first)?;
    scop.remove_statements(|_, id| id != first && body.statements.contains(&id.0));
    Ok(())
}

/// Gives each element a variable, if all are fixed ones that the code writes before it reads them.
fn keep_in_variables(code: &mut Code, array: ArrayId, name: &str) -> Option<()> {
    let mut elements: BTreeMap<Vec<u32>, (Variable, Vec<VarId>)> = BTreeMap::new();
    for (used, reference) in code.references().into_iter().filter(|it| it.1.array == array) {
        let subscripts = reference.subscripts()?.iter();
        let element: Vec<u32> = subscripts
            .map(|index| index.as_constant()?.to_i64()?.try_into().ok())
            .collect::<Option<_>>()?;
        (elements.contains_key(&element) || used.is_write && reference.is_certain())
            .then_some(())?;
        let name = element.iter().fold(name.to_owned(), |name, index| format!("{name}_{index}"));
        let variable = || (Variable::new(name, reference.ty.clone(), reference.span), Vec::new());
        elements.entry(element).or_insert_with(variable).1.push(used.operand);
    }
    for (variable, operands) in elements.into_values() {
        let local = code.operands.push(Operand::Local(Box::new(variable)));
        code.merge_operands(&operands, local);
    }
    Some(())
}
