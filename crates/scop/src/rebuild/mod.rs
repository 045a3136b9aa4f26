//! Puts generated loops back into the program, as `if (check) optimized else original`.

mod buffers;
mod check;
mod emitter;
mod inspect;
mod instance;
mod isolate;
mod memory_calls;
mod nodes;
mod offload;
mod stores;
mod sweep;

use std::cmp::Reverse;
use std::collections::BTreeSet;

pub use check::DeadCheck;
use emitter::{Emitter, Parts};
pub use offload::{Home, Offload, Replacement, offload};
use scoplab_ir::visit::Visitor;
use scoplab_ir::{
    Block, Body, Call, Expr, ExprKind, Place, Program, Statement, StatementKind, VarId, Versioned,
};
use scoplab_lean::LeanSort;
use scoplab_polyhedral::ast::Loops;

use crate::Scop;
use crate::function::syntax::{Places, child_blocks_mut};

/// The program with each of these SCoPs replaced by its loops, under its run-time check. One that
/// lies inside another takes effect in the other's fallback; one with an obstacle stays as it is.
pub fn rebuild(program: &Program, replacements: &[(&Scop, &Loops)]) -> Program {
    rebuild_noting(program, replacements).0
}

/// Also gives the position of each replacement that is left out because it would never run.
pub fn rebuild_noting(
    program: &Program,
    replacements: &[(&Scop, &Loops)],
) -> (Program, Vec<(usize, DeadCheck)>) {
    let scops: Vec<&Scop> = replacements.iter().map(|(scop, _)| *scop).collect();
    let mut dead = Vec::new();
    let rebuilt = replace_all(program, &scops, &mut |position, program, body| {
        let (scop, loops) = replacements[position];
        let parts = Emitter::new(program, body, scop, position, loops).emit();
        parts.map_err(|cause| dead.push((position, cause))).ok()
    });
    (rebuilt, dead)
}

/// `emit` is given the position of a SCoP, and its function's body apart from the program. It is no
/// `dyn`, since the page's first download holds all that a table of functions can reach.
fn replace_all(
    program: &Program,
    scops: &[&Scop],
    emit: &mut impl FnMut(usize, &mut Program, &mut Body) -> Option<Parts>,
) -> Program {
    let mut rebuilt = program.clone();
    let mut replacements: Vec<_> =
        scops.iter().enumerate().filter(|(_, scop)| scop.obstacle.is_none()).collect();
    // From the end, so that the positions of the others stay right.
    replacements.lean_sort_by_cached_key(|(_, scop)| {
        let path = scop.site.path.iter().flat_map(|&(statement, block)| [statement, block]);
        Reverse(path.chain([scop.site.statements.start]).collect::<Vec<_>>())
    });
    let mut read_early = BTreeSet::new();
    for (position, scop) in replacements {
        let Some(mut body) = rebuilt.functions[scop.function].body.take() else { continue };
        if let Some(parts) = emit(position, &mut rebuilt, &mut body) {
            replace(&mut body, scop, parts);
        }
        for preload in &scop.surroundings.preloads {
            let definition = &scop.surroundings.invariants.all[preload.invariant].definition;
            Places(|place: &Place| {
                read_early.extend(place.as_variable().map(|id| (scop.function, id)))
            })
            .expr(definition);
        }
        rebuilt.functions[scop.function].body = Some(body);
    }
    for id in rebuilt
        .functions
        .ids()
        .filter(|id| read_early.range((*id, VarId(0))..=(*id, VarId(u32::MAX))).next().is_some())
    {
        if let Some(body) = &mut rebuilt.functions[id].body {
            let mut statements = std::mem::take(&mut body.statements);
            initialize(&mut statements, body, &|variable| read_early.contains(&(id, variable)));
            body.statements = statements;
        }
    }
    rebuilt
}

impl Scop {
    /// Whether another SCoP lies inside one of its statements.
    pub fn holds(&self, inner: &Scop) -> bool {
        let below = inner.site.path.strip_prefix(&self.site.path[..]).and_then(<[_]>::first);
        self.function == inner.function
            && below.is_some_and(|(statement, _)| self.site.statements.contains(statement))
    }
}

fn replace(body: &mut Body, scop: &Scop, parts: Parts) {
    let mut block = &mut body.statements;
    for &(statement, child) in &scop.site.path {
        block = child_blocks_mut(&mut block[statement]).swap_remove(child);
    }
    // What the region declares stays in scope after it.
    let is_declaration =
        |statement: &Statement| matches!(statement.kind, StatementKind::Declare(_));
    let (mut replacement, mut original): (Block, Block) =
        block.drain(scop.site.statements.clone()).partition(is_declaration);
    if parts.check.as_int() == Some(1) {
        original.clear();
    }
    let versioned = Versioned {
        check: parts.check,
        optimized: parts.optimized,
        original,
        largest_size: scop.largest_excluded(),
    };
    let mut inside = parts.before;
    inside.push(Statement::new(StatementKind::Versioned(Box::new(versioned)), scop.span));
    inside.extend(parts.after);
    replacement.push(Statement::new(StatementKind::Block(None, inside), scop.span));
    block.splice(scop.site.statements.start..scop.site.statements.start, replacement);
}

/// Gives a value to the variables that a check may read on a path where the source sets none.
fn initialize(block: &mut Block, body: &Body, is_read_early: &dyn Fn(VarId) -> bool) {
    let mut position = 0;
    while position < block.len() {
        let span = block[position].span;
        if let StatementKind::Declare(variable) = block[position].kind
            && is_read_early(variable)
            && body.variables[variable].ty.is_scalar()
            && !is_set_next(&block[position + 1..], variable)
        {
            let ty = body.variables[variable].ty.clone();
            let zero =
                if ty.as_float().is_some() { ExprKind::Float(0.0) } else { ExprKind::Int(0) };
            block.insert(
                position + 1,
                Statement::assign(body.place(variable, span), Expr::new(zero, ty, span)),
            );
        }
        match &mut block[position].kind {
            StatementKind::Versioned(versioned) => {
                initialize(&mut versioned.original, body, is_read_early)
            }
            _ => child_blocks_mut(&mut block[position])
                .into_iter()
                .for_each(|inner| initialize(inner, body, is_read_early)),
        }
        position += 1;
    }
}

/// Whether the straight-line code at the start of a block assigns the variable.
fn is_set_next(block: &[Statement], variable: VarId) -> bool {
    for statement in block {
        match &statement.kind {
            StatementKind::Assign(place, _)
            | StatementKind::Call(Call { result: Some(place), .. })
                if place.as_variable() == Some(variable) =>
            {
                return true;
            }
            StatementKind::Declare(_) | StatementKind::Assign(..) | StatementKind::Call(_) => {}
            _ => return false,
        }
    }
    false
}
