//! Undoes tiling by hand, so that the tuner can choose tiles for the machine.
//!
//! A loop over tiles keeps its place but runs once, with the value 0, and the loop inside a tile
//! takes the whole range. The code stays as it is, since it sees the two only as `i` or as
//! `factor * ii + i`.

use scoplab_polyhedral::dependences::Dependences;
use scoplab_polyhedral::legality;
use scoplab_polyhedral::model::{LoopId, StatementId};
use scoplab_polyhedral::tree::ScheduleTree;
use scoplab_presburger::{Aff, Int, MultiAff, Result, Set};

use super::Counts;
use crate::Scop;
use crate::code::Operand;
use crate::symbolic::sets::dimensions;

pub fn run(scop: &mut Scop) -> Result<Counts> {
    let ids = Vec::from_iter(scop.model.statement_ids());
    let mut domains = Vec::from_iter(scop.model.statements.iter().map(|it| it.domain.clone()));
    let mut points = Vec::from_iter(ids.iter().map(|&id| dimensions(scop.model[id].depth())));
    let mut count = 0;
    'loops: for source_loop in (0..scop.loops.len()).map(LoopId) {
        let mut found = Vec::new();
        for &id in &ids {
            let Some(tile) = scop.model[id].loops.iter().position(|it| *it == source_loop) else {
                continue;
            };
            let Some(merged) = merged(scop, id, &domains[id.0], tile)? else { continue 'loops };
            found.push((id.0, merged));
        }
        count += u32::from(!found.is_empty());
        for (id, (point, domain)) in found {
            points[id] = point.iter().map(|it| it.pullback(&points[id])).collect();
            domains[id] = domain;
        }
    }
    if count == 0 || !is_legal(scop, &points)? {
        return Ok(vec![("tile loops removed", 0)]);
    }
    for (id, domain) in ids.into_iter().zip(domains) {
        scop.model[id].domain = domain;
        scop.describe(id)?;
    }
    Ok(vec![("tile loops removed", count)])
}

/// Where each instance goes if a loop is merged into an inner one, and the new domain.
fn merged(
    scop: &Scop,
    id: StatementId,
    domain: &Set,
    tile: usize,
) -> Result<Option<(Vec<Aff>, Set)>> {
    let (statement, tuple) = (&scop.model[id], domain.tuple());
    let [convex] = &domain.disjuncts()?[..] else { return Ok(None) };
    let bounds = convex.constraints();
    let subscripts = || statement.accesses.iter().flat_map(|it| it.subscripts.iter().flatten());
    for inner in tile + 1..statement.depth() {
        let has_both = |aff: &&Aff| aff.involves_dimension(tile) && aff.involves_dimension(inner);
        let factor = match subscripts().find(has_both) {
            Some(index) if index.dimension_coefficient(inner).is_one() => {
                index.dimension_coefficient(tile)
            }
            None if bounds.iter().filter(|it| has_both(&&it.expression)).count() > 1 => Int::ZERO,
            _ => continue,
        };
        let mut point = dimensions(statement.depth());
        point[inner] = Aff::dimension(tile) * &factor + Aff::dimension(inner);
        point[tile] = Aff::constant(0);
        let is_plain = [tile, inner].iter().all(|&level| {
            let source_loop = &scop.loops[statement.loops[level].0];
            source_loop.step > 0 && source_loop.pragmas.is_empty()
        });
        if !is_plain || !is_same_at(scop, id, &point) {
            continue;
        }
        let moves = MultiAff::new(tuple.clone(), tuple.clone(), point.clone()).to_map();
        if moves.intersect_domain(domain)?.is_injective()? {
            let (strides, plain): (Vec<_>, _) =
                bounds.into_iter().partition(|it| it.expression.has_floors());
            let mut hull = Set::from_constraints(tuple.clone(), plain)
                .apply(&moves)?
                .simple_hull()?
                .constraints();
            hull.retain(|it| !it.expression.has_floors());
            hull.extend(strides.into_iter().filter(|it| !it.expression.involves_dimension(tile)));
            let hull = Set::from_constraints(tuple.clone(), hull);
            return Ok(hull.is_equal(&domain.apply(&moves)?)?.then_some((point, hull)));
        }
    }
    Ok(None)
}

/// Whether an instance would do the same at another point.
fn is_same_at(scop: &Scop, id: StatementId, point: &[Aff]) -> bool {
    let code = scop.code(id);
    code.uses().iter().all(|used| match &code.operands[used.operand] {
        Operand::Memory(reference) => {
            let is_same = |all: &[Aff]| all.iter().all(|it| it.pullback(point) == *it);
            reference.guard.is_none() && reference.subscripts().is_some_and(is_same)
        }
        Operand::Number(number) => number.substitute(|it| it.pullback(point)) == *number,
        Operand::Pointer(_) => false,
        Operand::Outer(_) | Operand::Local(_) => true,
    })
}

/// Whether the instances may run in the order of their new points.
fn is_legal(scop: &Scop, points: &[Vec<Aff>]) -> Result<bool> {
    fn reorder(tree: &mut ScheduleTree, points: &[Vec<Aff>]) {
        match tree {
            ScheduleTree::Band(band) => {
                let rows = band.members.iter_mut().flat_map(|member| &mut member.schedule);
                rows.for_each(|(id, row)| *row = row.pullback(&points[id.0]));
                reorder(&mut band.child, points);
            }
            ScheduleTree::Sequence(all) => {
                all.iter_mut().for_each(|it| reorder(&mut it.child, points))
            }
            ScheduleTree::Leaf | ScheduleTree::Pack(_) => {}
        }
    }
    let mut tree = scop.model.schedule.clone();
    reorder(&mut tree, points);
    let dependences = Dependences::compute(&scop.model, &Default::default())?;
    Ok(legality::check(&scop.model, &dependences, &tree)?.is_none())
}
