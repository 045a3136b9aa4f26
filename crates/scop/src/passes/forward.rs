//! ForwardOpTree: a statement that reads a scalar from another works the value out itself.
//!
//! It reads an element that the value was stored to, or else repeats the expression. Either way,
//! every element that it reads must be unchanged since the scalar was written.

use std::collections::{BTreeMap, BTreeSet};

use scoplab_ir::visit::{VisitorMut, walk_expr_mut};
use scoplab_ir::{Expr, Statement, StatementKind, VarId};
use scoplab_lean::LeanCollect;
use scoplab_polyhedral::dependences::Dataflow;
use scoplab_polyhedral::model::{AccessId, AccessKind, StatementId};
use scoplab_presburger::{Aff, Constraint, MultiAff, Result, Set};

use super::Counts;
use super::webs::accesses_by_array;
use crate::Scop;
use crate::code::{Code, Elements, Operand, Reference};
use crate::describe::work_of;
use crate::symbolic::sets::{constrained, dimensions};
use crate::tidy::tidy;

/// A value may itself be made of scalars, which the next iteration forwards.
const MAX_ITERATIONS: usize = 4;
/// Repeating more would cost more than a copy of the scalar for each iteration does.
const MAX_OPERATIONS: u32 = 4;

/// Where some instances of a read get their value.
struct Source {
    write: AccessId,
    readers: Set,
    /// The writing instance, in terms of the reading one.
    instance: Vec<Aff>,
}

/// An expression in terms of the reading instance, with operands of its own.
struct Replacement {
    code: Code,
    value: Expr,
    /// Each element that it reads, and the access of the writing statement from which on that
    /// element must not change.
    reads: Vec<(Reference, usize)>,
    is_reload: bool,
}

struct Forwarder<'a> {
    scop: &'a Scop,
    dataflow: Dataflow<'a>,
    accesses: Vec<Vec<AccessId>>,
}

pub fn run(scop: &mut Scop) -> Result<Counts> {
    let (mut recomputed, mut reloaded) = (0, 0);
    let mut pending: BTreeSet<StatementId> = scop.model.statement_ids().lean_collect();
    for _ in 0..MAX_ITERATIONS {
        let found = replacements(scop, &pending)?;
        pending = found.iter().map(|(statement, ..)| *statement).lean_collect();
        for (statement, operand, replacement) in found {
            *if replacement.is_reload { &mut reloaded } else { &mut recomputed } += 1;
            let code = scop.code_mut(statement);
            let value = code.adopt(replacement.code, replacement.value);
            code.substitute(&BTreeMap::from([(operand, value)]));
        }
        for &statement in &pending {
            tidy(scop.code_mut(statement));
            scop.describe(statement)?;
        }
    }
    Ok(vec![("scalars recomputed", recomputed), ("scalars reloaded from an element", reloaded)])
}

fn replacements(
    scop: &Scop,
    statements: &BTreeSet<StatementId>,
) -> Result<Vec<(StatementId, VarId, Replacement)>> {
    let (model, accesses) = (&scop.model, accesses_by_array(&scop.model));
    let reads: Vec<AccessId> = statements
        .iter()
        .flat_map(|&id| model.accesses_of(id))
        .filter(|(id, access)| {
            let is_elsewhere =
                |other: &AccessId| other.statement != id.statement && model[*other].is_write();
            let is_update =
                |other: &AccessId| other.statement == id.statement && model[*other].is_write();
            let others = &accesses[access.array.0];
            !access.is_write()
                && model[access.array].extents.is_empty()
                && model[id.statement].depth() > 0
                && others.iter().any(is_elsewhere)
                && !others.iter().any(is_update)
        })
        .map(|(id, _)| id)
        .collect();
    let mut found = Vec::new();
    if !reads.is_empty() {
        let forwarder = Forwarder { scop, dataflow: Dataflow::new(model)?, accesses };
        for read in reads {
            found.extend(
                forwarder
                    .replacement(read)?
                    .map(|value| (read.statement, scop.operand(read), value)),
            );
        }
    }
    Ok(found)
}

impl Forwarder<'_> {
    fn replacement(&self, read: AccessId) -> Result<Option<Replacement>> {
        let sources = self.sources(read)?;
        if let [source] = &sources[..] {
            for candidate in self.stored_copies(source).into_iter().chain(self.recomputed(source)) {
                if self.is_unchanged(&candidate, source, read)? {
                    return Ok(Some(candidate));
                }
            }
            return Ok(None);
        }
        // A copy that a loop carries, such as the previous element, has a first value of its own.
        let mut loads = Vec::new();
        for source in &sources {
            match self.recomputed(source) {
                Some(load)
                    if load.code.loaded(&load.value).is_some()
                        && self.is_unchanged(&load, source, read)? =>
                {
                    loads.push(load)
                }
                _ => return Ok(None),
            }
        }
        for position in 0..loads.len() {
            let mut agrees = true;
            for (other, source) in loads.iter().zip(&sources) {
                agrees = agrees
                    && is_same_on(&loads[position].reads[0].0, &other.reads[0].0, &source.readers)?;
            }
            if agrees {
                return Ok(Some(loads.swap_remove(position)));
            }
        }
        Ok(None)
    }

    /// None, unless a certain write of another instance gives every instance its value.
    fn sources(&self, read: AccessId) -> Result<Vec<Source>> {
        let nearest = self.dataflow.last_writes(read)?;
        let is_certain = |(write, _): &(AccessId, _)| {
            self.scop.model[*write].kind == AccessKind::MustWrite
                && !self.scop.model[*write].conditional
        };
        if self.scop.reference(read).guard.is_some()
            || !nearest.own_writes.is_empty()
            || !nearest.writes.iter().all(is_certain)
            || !nearest.unmatched.is_empty()?
        {
            return Ok(Vec::new());
        }
        let mut sources = Vec::new();
        for (write, relation) in &nearest.writes {
            let (model, depth) = (&self.scop.model, self.scop.model[write.statement].depth());
            // Most values come from the same iteration; a solver would write that less plainly.
            let same = (0..depth).map(|at| {
                Constraint::equal(
                    &Aff::dimension(at),
                    &Aff::dimension(model[read.statement].depth() + at),
                )
            });
            if depth == model.common_loops(write.statement, read.statement)
                && relation.is_subset(&same.fold(relation.clone(), |map, c| map.constrain(&c)))?
            {
                sources.push(Source {
                    write: *write,
                    readers: relation.domain(),
                    instance: dimensions(depth),
                });
                continue;
            }
            for (readers, instance) in relation.to_function()?.coalesce()?.pieces() {
                sources.push(Source {
                    write: *write,
                    readers: readers.clone(),
                    instance: instance.outputs().to_vec(),
                });
            }
        }
        Ok(sources)
    }

    /// The elements that the writing statement goes on to store the scalar to.
    fn stored_copies(&self, source: &Source) -> Vec<Replacement> {
        let (code, scalar) =
            (self.scop.code(source.write.statement), self.scop.model[source.write].array);
        let Some((position, _)) = code.assignment_to(self.scop.operand(source.write)) else {
            return Vec::new();
        };
        let copy = |statement: &Statement| {
            let StatementKind::Assign(place, value) = &statement.kind else { return None };
            code.loaded(value).filter(|read| read.array == scalar)?;
            code.reference(place.as_variable()?)?
                .subscripts()
                .filter(|element| !element.is_empty())?;
            Some(Replacement {
                is_reload: true,
                ..self.copied(&Expr::load(place.clone()), source)?
            })
        };
        code.statements[position + 1..].iter().filter_map(copy).collect()
    }

    fn recomputed(&self, source: &Source) -> Option<Replacement> {
        let (_, value) = self
            .scop
            .code(source.write.statement)
            .assignment_to(self.scop.operand(source.write))?;
        let replacement = self.copied(value, source)?;
        let work = work_of(&replacement.value);
        // A scalar that is written outside all loops is in nobody's way, so only a constant moves.
        let is_cheap = match source.instance.is_empty()
            && self.accesses[self.scop.model[source.write].array.0]
                .iter()
                .all(|&id| id == source.write || !self.scop.model[id].is_write())
        {
            true => work.operations == 0 && replacement.reads.is_empty(),
            false => work.operations <= MAX_OPERATIONS,
        };
        (is_cheap && work.slow_operations + work.calls == 0).then_some(replacement)
    }

    /// An expression of the writing statement, as the reading instance would write it.
    fn copied(&self, value: &Expr, source: &Source) -> Option<Replacement> {
        let from = self.scop.code(source.write.statement);
        let mut copier = Copier {
            from,
            instance: &source.instance,
            code: Code::default(),
            reads: Vec::new(),
            locals: 0,
            failed: false,
        };
        let mut value = value.clone();
        copier.expr(&mut value);
        (!copier.failed).then_some(Replacement {
            code: copier.code,
            value,
            reads: copier.reads,
            is_reload: false,
        })
    }

    fn is_unchanged(
        &self,
        replacement: &Replacement,
        source: &Source,
        read: AccessId,
    ) -> Result<bool> {
        let model = &self.scop.model;
        for (reference, position) in &replacement.reads {
            let element = reference.subscripts().unwrap_or_default().to_vec();
            let element = MultiAff::new(
                source.readers.tuple().clone(),
                self.scop.element_tuple(reference.array),
                element,
            );
            let since = AccessId { statement: source.write.statement, position: *position };
            for &write in
                self.accesses[reference.array.0].iter().filter(|&&id| model[id].is_write())
            {
                let writers = model[write]
                    .relation
                    .intersect_domain(&model[write.statement].domain)?
                    .inverse();
                let pairs = element
                    .to_map()
                    .intersect_domain(&source.readers)?
                    .apply_range(&writers)?
                    .flatten();
                let reader = dimensions(model[read.statement].depth());
                let writer = &dimensions(pairs.tuple().len())[reader.len()..];
                for after in self.orders((since, &source.instance), (write, writer)) {
                    for before in self.orders((write, writer), (read, &reader)) {
                        if !constrained(&constrained(&pairs, &after), &before).is_empty()? {
                            return Ok(false);
                        }
                    }
                }
            }
        }
        Ok(true)
    }

    /// The ways in which one access, in some instance, comes before another.
    fn orders(
        &self,
        first: (AccessId, &[Aff]),
        second: (AccessId, &[Aff]),
    ) -> Vec<Vec<Constraint>> {
        let model = &self.scop.model;
        let common = model.common_loops(first.0.statement, second.0.statement);
        let (mut equal, mut orders) = (Vec::new(), Vec::new());
        for (depth, id) in model[first.0.statement].loops[..common].iter().enumerate() {
            let distance =
                (&second.1[depth] - &first.1[depth]) * self.scop.loops[id.0].step.signum();
            orders.push([&equal[..], &[Constraint::non_negative(&distance - 1)]].concat());
            equal.push(Constraint::zero(distance));
        }
        let may_loop =
            first.0.statement == second.0.statement && model[first.0.statement].work.scalar_only;
        orders.extend((first.0 < second.0 || may_loop).then_some(equal));
        orders
    }
}

fn is_same_on(first: &Reference, second: &Reference, instances: &Set) -> Result<bool> {
    let (Some(left), Some(right), true) =
        (first.subscripts(), second.subscripts(), first.array == second.array)
    else {
        return Ok(false);
    };
    let equalities: Vec<Constraint> =
        left.iter().zip(right).map(|(a, b)| Constraint::equal(a, b)).collect();
    instances.is_subset(&constrained(instances, &equalities))
}

struct Copier<'a> {
    from: &'a Code,
    instance: &'a [Aff],
    code: Code,
    reads: Vec<(Reference, usize)>,
    /// The local variables that were replaced with their values.
    locals: u32,
    failed: bool,
}

impl VisitorMut for Copier<'_> {
    fn expr(&mut self, expr: &mut Expr) {
        let Some(operand) = expr.as_variable() else { return walk_expr_mut(self, expr) };
        let pull = |aff: &Aff| aff.pullback(self.instance);
        let copy = match &self.from.operands[operand] {
            Operand::Number(number) => Operand::Number(number.substitute(pull)),
            Operand::Outer(variable) => Operand::Outer(*variable),
            Operand::Memory(reference)
                if let Some(element) = reference.subscripts()
                    && reference.is_certain() =>
            {
                let copy = Reference {
                    elements: Elements::Exact(element.iter().map(pull).collect()),
                    ..Reference::clone(reference)
                };
                let position =
                    self.from.references().iter().position(|(used, _)| used.operand == operand);
                self.reads.extend(position.map(|position| (copy.clone(), position)));
                Operand::Memory(Box::new(copy))
            }
            Operand::Local(_)
                if self.locals < 2 * MAX_OPERATIONS
                    && let Some(value) = only_value(self.from, operand) =>
            {
                self.locals += 1;
                *expr = value.clone();
                return self.expr(expr);
            }
            _ => return self.failed = true,
        };
        *expr = Expr::load(self.code.place(copy, expr.ty.clone(), expr.span));
    }
}

fn only_value(code: &Code, local: VarId) -> Option<&Expr> {
    let writes = code.uses().iter().filter(|used| used.operand == local && used.is_write).count();
    code.assignment_to(local).filter(|_| writes == 1).map(|(_, value)| value)
}
