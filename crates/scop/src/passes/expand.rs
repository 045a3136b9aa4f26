//! Maximal static expansion: each web of a reused variable gets storage of its own, with a copy
//! for every iteration of the loops that carry none of its values (Barthou, Cohen and Collard).
//!
//! The copies are a temporary array, which loop generation contracts to what the final schedule
//! needs. Values from before the SCoP are copied in, and those that outlive it are copied out.

use std::collections::BTreeMap;

use scoplab_lean::LeanSort;
use scoplab_polyhedral::dependences::Dataflow;
use scoplab_polyhedral::model::{Access, AccessId, AccessKind, ArrayId, Model, StatementId};
use scoplab_presburger::{Aff, Int, MultiAff, Result, Set, Tuple};

use super::Counts;
use super::edit::Copy;
use super::webs::{Web, accesses_by_array, is_carried, loop_scalars, webs};
use crate::Scop;
use crate::symbolic::sets::{dimensions, simplified};

const LONGEST_SHORT_ROW: i64 = 16;

/// Where a subscript of the temporary comes from.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Iterator(usize),
    Subscript(usize),
}

struct Expansion {
    web: Web,
    layout: Vec<Source>,
    /// For each old subscript, the iterator that it always equals.
    fixed: Vec<Option<usize>>,
}

pub fn run(scop: &mut Scop) -> Result<Counts> {
    let (mut scalars, mut arrays, mut copies) = (0, 0, Vec::new());
    for expansion in choose(scop)? {
        *if expansion.fixed.is_empty() { &mut scalars } else { &mut arrays } += 1;
        let temporary = scop.add_temporary(expansion.web.array, expansion.layout.len());
        scop.model.arrays[temporary.0].renewed_in.clone_from(&expansion.web.private_loops);
        for is_in in [true, false] {
            copies.extend(expansion.copy(scop, temporary, is_in)?.map(|copy| (is_in, copy)));
        }
        scop.redirect(&expansion.web.accesses, |old| (temporary, expansion.subscripts(old)))?;
    }
    let copy_count = copies.len() as u32;
    // At one position, loops are left from the inside before others are entered from the outside.
    copies.lean_sort_by_key(|(is_in, copy)| {
        (copy.position, *is_in, copy.loops.len() as isize * if *is_in { 1 } else { -1 })
    });
    copies.into_iter().rev().try_for_each(|(_, copy)| scop.add_copy(copy))?;
    scop.describe_order();
    Ok(vec![
        ("scalars expanded", scalars),
        ("arrays expanded", arrays),
        ("copy statements added", copy_count),
    ])
}

fn choose(scop: &Scop) -> Result<Vec<Expansion>> {
    let model = &scop.model;
    let mut candidates = loop_scalars(model);
    candidates.extend(
        accesses_by_array(model).into_iter().filter(|accesses| may_be_reused(model, accesses)),
    );
    if candidates.is_empty() {
        return Ok(Vec::new());
    }
    let dataflow = Dataflow::new(model)?;
    let mut flows = Flows { model, dataflow: &dataflow, carried: BTreeMap::new() };
    let max_rank = model.arrays.iter().map(|array| array.extents.len()).fold(2, usize::max);
    let mut chosen = Vec::new();
    for accesses in &candidates {
        for web in webs(scop, &dataflow, accesses)? {
            let needs_copies = !web.live_in.is_empty() || !web.live_out.is_empty();
            let is_uncertain = |&id: &AccessId| {
                model[id].kind == AccessKind::MayWrite || scop.reference(id).conditional
            };
            // A value that is copied out late would replace what another web may have written since.
            let may_write = |id: &AccessId| model[*id].is_write() && is_uncertain(id);
            if needs_copies && web.accesses.iter().any(is_uncertain)
                || !web.live_out.is_empty() && accesses.iter().any(may_write)
            {
                continue;
            }
            let is_shared = web.accesses.len() < accesses.len();
            let mut first = 0;
            while first < web.private_loops.len() && flows.is_time_loop(&web, first)? {
                first += 1;
            }
            let expansion = Expansion::of(model, web, first, max_rank);
            let mut pays =
                expansion.is_new() || expansion.fixed.is_empty() && is_shared && !needs_copies;
            // The copies of an array are large, so they must free a loop of all its dependences.
            if pays && !expansion.fixed.is_empty() {
                pays = false;
                for (depth, &id) in expansion.web.private_loops.iter().enumerate().skip(first) {
                    let body = model
                        .statement_ids()
                        .filter(|&inner| model[inner].loops.get(depth) == Some(&id));
                    pays = pays || !flows.reach(body, depth)?;
                }
            }
            chosen.extend(pays.then_some(expansion));
        }
    }
    Ok(chosen)
}

/// Whether some statement writes the same element of an array anew in another iteration.
fn may_be_reused(model: &Model, accesses: &[AccessId]) -> bool {
    let overwrites = |&id: &AccessId| {
        let Some(element) = model[id].subscripts.as_ref().filter(|element| !element.is_empty())
        else {
            return false;
        };
        let is_update = |&other: &AccessId| {
            other.statement == id.statement
                && other < id
                && model[other].subscripts.as_ref() == Some(element)
        };
        model[id].is_write()
            && !accesses.iter().any(is_update)
            && (0..model[id.statement].depth())
                .any(|depth| !element.iter().any(|aff| aff.involves_dimension(depth)))
    };
    accesses.iter().all(|&id| model[id].subscripts.is_some()) && accesses.iter().any(overwrites)
}

/// The values that loops carry from one iteration to another.
struct Flows<'a> {
    model: &'a Model,
    dataflow: &'a Dataflow<'a>,
    /// For a statement, whether the loop at each depth carries a value to it.
    carried: BTreeMap<StatementId, Vec<bool>>,
}

impl Flows<'_> {
    /// Whether the loop at a depth carries a value to one of some statements.
    fn reach(
        &mut self,
        statements: impl Iterator<Item = StatementId>,
        depth: usize,
    ) -> Result<bool> {
        for id in statements {
            if !self.carried.contains_key(&id) {
                self.carried.insert(id, self.carried_to(id)?);
            }
            if self.carried[&id][depth] {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn carried_to(&self, id: StatementId) -> Result<Vec<bool>> {
        let mut carried = vec![false; self.model[id].depth()];
        let is_read =
            |access: &Access| !access.is_write() && self.dataflow.is_written(access.array);
        for (read, _) in self.model.accesses_of(id).filter(|(_, access)| is_read(access)) {
            for (write, relation) in self.dataflow.last_writes(read)?.writes {
                let common = &mut carried[..self.model.common_loops(id, write.statement)];
                for (depth, is_known) in common.iter_mut().enumerate() {
                    *is_known = *is_known || is_carried(&relation, depth)?;
                }
            }
        }
        Ok(carried)
    }

    /// Whether a loop only repeats a web's statements on the results of the iteration before. It
    /// stays sequential, so its iterations can share their copies.
    fn is_time_loop(&mut self, web: &Web, depth: usize) -> Result<bool> {
        let (model, statements) = (self.model, web.accesses.iter().map(|access| access.statement));
        let accesses = statements.clone().flat_map(|id| &model[id].accesses);
        let moves = accesses
            .flat_map(|access| access.subscripts.iter().flatten())
            .any(|aff| !aff.dimension_coefficient(depth).is_zero());
        Ok(!moves && self.reach(statements, depth)?)
    }
}

impl Expansion {
    /// With copies along the private loops from depth `first` on, or the innermost that fit.
    fn of(model: &Model, web: Web, first: usize, max_rank: usize) -> Expansion {
        let depth = web.private_loops.len();
        let element = |id: &AccessId| model[*id].subscripts.as_deref().unwrap_or_default();
        let rank = model[web.array].extents.len();
        let iterator_at = |position: usize| {
            (0..depth).find(|&at| {
                web.accesses.iter().all(|id| element(id)[position] == Aff::dimension(at))
            })
        };
        let fixed: Vec<Option<usize>> = (0..rank).map(iterator_at).collect();
        let added = (first..depth).filter(|at| !fixed.contains(&Some(*at))).map(Source::Iterator);
        let mut layout: Vec<Source> = added.chain((0..rank).map(Source::Subscript)).collect();
        // A few elements for each iteration are no larger a copy than a few scalars.
        let is_short = |extent: &&Option<Aff>| {
            let length = extent.as_ref().and_then(Aff::as_constant).and_then(Int::to_i64);
            length.is_some_and(|length| length <= LONGEST_SHORT_ROW)
        };
        let short = model[web.array].extents.iter().filter(is_short).count();
        layout.drain(..layout.len().saturating_sub(max_rank + short));
        // Along a recurrence the lanes cannot run, so they get the contiguous dimension.
        let is_recurrence = web.accesses.windows(2).any(|pair| {
            pair[0].statement == pair[1].statement
                && model[pair[1]].is_write()
                && element(&pair[0]).last() != element(&pair[1]).last()
        });
        let is_innermost = |source: &Source| match *source {
            Source::Iterator(at) => at + 1 == depth,
            Source::Subscript(position) => fixed[position].is_some_and(|at| at + 1 == depth),
        };
        if let Some(position) = layout.iter().position(is_innermost).filter(|_| is_recurrence) {
            layout[position..].rotate_left(1);
        }
        Expansion { web, layout, fixed }
    }

    /// Whether the temporary has more elements than the original, or another order.
    fn is_new(&self) -> bool {
        !self.layout.iter().copied().eq((0..self.fixed.len()).map(Source::Subscript))
    }

    fn subscripts(&self, old: &[Aff]) -> Vec<Aff> {
        let subscript = |source: &Source| match *source {
            Source::Iterator(at) => Aff::dimension(at),
            Source::Subscript(position) => old[position].clone(),
        };
        self.layout.iter().map(subscript).collect()
    }

    /// The statement that copies values in before the web, or out after it, in each iteration.
    fn copy(&self, scop: &Scop, temporary: ArrayId, is_in: bool) -> Result<Option<Copy>> {
        let (model, web) = (&scop.model, &self.web);
        let depth = web.private_loops.len();
        let free: Vec<usize> =
            (0..self.fixed.len()).filter(|&position| self.fixed[position].is_none()).collect();
        let points = Tuple::anonymous(depth + free.len());
        let mut domain = Set::empty(points.clone());
        let crossing = if is_in { &web.live_in } else { &web.live_out };
        for (access, instances) in crossing {
            let element = model[*access].subscripts.as_deref().unwrap_or_default();
            let point = dimensions(depth)
                .into_iter()
                .chain(free.iter().map(|&position| element[position].clone()));
            let function =
                MultiAff::new(instances.tuple().clone(), points.clone(), point.collect());
            domain = domain.union(&instances.apply(&function.to_map())?)?;
        }
        let Some(&(access, _)) = crossing.first() else { return Ok(None) };
        let subscript = |position: usize| {
            self.fixed[position].or(free.iter().position(|&at| at == position).map(|at| depth + at))
        };
        let element: Vec<Aff> =
            (0..self.fixed.len()).filter_map(subscript).map(Aff::dimension).collect();
        let (own, original) = ((temporary, self.subscripts(&element)), (web.array, element));
        let edge = web.accesses[if is_in { 0 } else { web.accesses.len() - 1 }].statement;
        let nest =
            model.statement_ids().filter(|&id| id == edge || model.common_loops(id, edge) > depth);
        let position =
            if is_in { nest.min().map(|id| id.0) } else { nest.max().map(|id| id.0 + 1) };
        let (from, to) = if is_in { (original, own) } else { (own, original) };
        let (loops, span) = (web.private_loops.clone(), scop.access_span(access));
        Ok(Some(Copy {
            position: position.unwrap_or(edge.0),
            loops,
            domain: simplified(&domain)?,
            from,
            to,
            span,
        }))
    }
}
