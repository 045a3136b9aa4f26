//! Makes a loop over a window count from the window's place: `for (j = i - r; j <= i + r; j++)`
//! over `in[j]` becomes `j` from `-r` to `r` over `in[i + j]`. All lanes along `i` then share its
//! bounds. The order of the instances stays.

use scoplab_polyhedral::model::{LoopId, StatementId};
use scoplab_presburger::{Aff, MultiAff, Result};

use super::Counts;
use crate::Scop;
use crate::code::{Elements, Operand};
use crate::symbolic::sets::dimensions;
use crate::symbolic::{Address, Index};

const SMALLEST_TILE: i64 = 8;

pub fn run(scop: &mut Scop) -> Result<Counts> {
    let mut count = 0;
    for source_loop in (0..scop.loops.len()).map(LoopId) {
        let inside = |id: &StatementId| scop.model[*id].loops.contains(&source_loop);
        let ids = Vec::from_iter(scop.model.statement_ids().filter(inside));
        let Some(&first) = ids.first() else { continue };
        let level = scop.model[first].loops.iter().take_while(|it| **it != source_loop).count();
        let own = &scop.loops[source_loop.0];
        let is_plain = own.step.abs() == 1 && own.pragmas.is_empty();
        if level == 0 || !is_plain || ids.iter().any(|&id| selects_results(scop, id, level)) {
            continue;
        }
        let places: Vec<_> = ids.iter().map(|&id| place(scop, id, level)).collect::<Result<_>>()?;
        let Some(shift) = places[0].as_ref().filter(|_| places.iter().all(|it| *it == places[0]))
        else {
            continue;
        };
        if ids.iter().any(|&id| is_tile(scop, id, shift)) {
            continue;
        }
        let moved = |depth: usize| {
            let mut point = dimensions(depth);
            point[level] = Aff::dimension(level) + shift;
            point
        };
        let mut loops = Vec::new();
        for &id in &ids {
            loops.extend(scop.model[id].loops.iter().copied().enumerate().skip(level));
            move_statement(scop, id, &moved(scop.model[id].depth()))?;
        }
        for (id, inner) in scop.loops.iter_mut().enumerate() {
            let Some(&(depth, _)) = loops.iter().find(|it| it.1 == LoopId(id)) else { continue };
            inner.first = inner.first.as_ref().map(|first| match depth == level {
                true => first - shift,
                false => first.pullback(&moved(depth)),
            });
        }
        count += 1;
    }
    Ok(vec![("windows rebased", count)])
}

/// Such a loop is a band of a matrix or a tile, rather than a window.
fn selects_results(scop: &Scop, id: StatementId, level: usize) -> bool {
    let mut writes = scop.model[id].accesses.iter().filter(|access| access.is_write());
    writes.any(|write| {
        write
            .subscripts
            .as_ref()
            .is_none_or(|all| all.iter().any(|it| it.involves_dimension(level)))
    })
}

/// Whether the loop that moves the range in long steps adds to the same elements, as one over the
/// tiles of a sum does.
fn is_tile(scop: &Scop, id: StatementId, shift: &Aff) -> bool {
    let statement = &scop.model[id];
    shift.dimension_terms().any(|(outer, factor)| {
        let mut writes = statement.accesses.iter().filter(|access| access.is_write());
        let is_same =
            |all: &[Aff]| !all.is_empty() && !all.iter().any(|it| it.involves_dimension(outer));
        (factor * scop.loops[statement.loops[outer].0].step).abs() >= SMALLEST_TILE
            && writes.any(|write| write.subscripts.as_deref().is_some_and(is_same))
    })
}

/// The terms in outer iterators that a lower and an upper bound share. A window that is cut off
/// at the ends of an array has two such pairs, and the narrower is the window.
fn place(scop: &Scop, id: StatementId, level: usize) -> Result<Option<Aff>> {
    let hull = scop.model[id].domain.unshifted_simple_hull()?.constraints();
    let plain = || hull.iter().filter(|it| !it.is_equality).map(|it| &it.expression);
    let bounds = |sign: i64| {
        plain().filter(move |it| {
            !it.has_floors()
                && it.last_dimension() == Some(level)
                && it.dimension_coefficient(level) == sign
        })
    };
    let pairs = bounds(1).flat_map(|lower| bounds(-1).map(move |upper| (lower, lower + upper)));
    let (sliding, fixed): (Vec<_>, Vec<_>) = pairs
        .filter(|(_, width)| width.last_dimension().is_none())
        .partition(|(lower, _)| lower.dimension_terms().count() > 1);
    // A width that also bounds an outer loop is that of an array.
    let outer = plain().filter(|it| it.last_dimension().is_some_and(|own| own < level));
    let sizes = Vec::from_iter(outer.flat_map(Aff::parameters));
    let breadth = |width: &Aff| match &width.parameters()[..] {
        [] => 0,
        own if own.iter().any(|it| !sizes.contains(it)) => 1,
        _ => 2,
    };
    let is_narrower = |own: &Aff| fixed.iter().all(|(_, other)| breadth(own) < breadth(other));
    Ok(sliding.iter().find(|(_, width)| is_narrower(width)).map(|(lower, _)| {
        let outer = lower.dimension_terms().filter(|term| term.0 < level);
        outer.fold(Aff::constant(0), |sum, (it, factor)| sum - Aff::dimension(it) * factor)
    }))
}

/// `point` gives the old iterators in the new ones.
fn move_statement(scop: &mut Scop, id: StatementId, point: &[Aff]) -> Result<()> {
    let tuple = scop.model[id].tuple().clone();
    let old = MultiAff::new(tuple.clone(), tuple.clone(), point.to_vec());
    let move_address = |address: &mut Address| {
        for index in address.indices_mut() {
            if let Index::Known(number) = index {
                *number = number.substitute(|it| it.pullback(point));
            }
        }
    };
    for operand in scop.code_mut(id).operands.values_mut() {
        match operand {
            Operand::Number(number) => *number = number.substitute(|it| it.pullback(point)),
            Operand::Pointer(address) => move_address(address),
            Operand::Memory(reference) => {
                move_address(&mut reference.address);
                if let Some(guard) = &mut reference.guard {
                    *guard = guard.with_tuple(tuple.clone()).preimage(&old)?;
                }
                match &mut reference.elements {
                    Elements::Exact(all) => all.iter_mut().for_each(|it| *it = it.pullback(point)),
                    Elements::Piecewise(map) | Elements::Approximate(map) => {
                        *map = map.with_domain_tuple(tuple.clone()).preimage_domain(&old)?
                    }
                }
            }
            Operand::Outer(_) | Operand::Local(_) => {}
        }
    }
    scop.model[id].domain = scop.model[id].domain.preimage(&old)?;
    scop.describe(id)
}
