//! The loops of one kernel, and its accesses in their coordinates.
//!
//! Coordinates number the host's loops first, then those of the grid, and then those that a thread
//! runs.

use scoplab_polyhedral::inverse::invert;
use scoplab_polyhedral::model::{AccessId, ArrayId, Model, StatementId, Work};
use scoplab_polyhedral::tree::{Filter, Member, ScheduleTree};
use scoplab_presburger::{Aff, MultiAff, Result, Set, Tuple, budget};

use super::sizes::{Count, Extent, Sizes, constant_range};
use super::trees::{branches, chain, nested};

/// A loop with so few iterations is not cut into chunks.
const SHORT_LOOP: i64 = 32;
const STEPS_PER_ACCESS: u64 = 20_000;

/// A kernel before its shape is chosen.
#[derive(Clone, Debug)]
pub struct Loops {
    pub filter: Filter,
    /// Around the launch.
    pub host: Vec<Member>,
    /// Those whose iterations go to different threads.
    pub grid: Vec<Member>,
    /// How many of them, from the first, carry no dependence. The others carry only reductions.
    pub parallel: usize,
    pub body: ScheduleTree,
}

#[derive(Debug)]
pub struct Nest {
    pub loops: Loops,
    pub launches: Count,
    /// One for each loop of the grid.
    pub extents: Vec<Extent>,
    /// The parts of the body, in order.
    pub segments: Vec<Segment>,
    pub uses: Vec<Use>,
    /// For each statement, its instances and the operations of one.
    pub work: Vec<(Count, f64)>,
    /// Some statement is in several segments.
    pub is_split: bool,
}

#[derive(Debug)]
pub struct Segment {
    pub filter: Filter,
    /// Its outermost loop, if that is long. It has the first coordinate after the grid's.
    pub long_loop: Option<Member>,
    /// What lies inside that loop, or else all of it.
    pub rest: ScheduleTree,
}

#[derive(Debug)]
pub struct Use {
    pub id: AccessId,
    pub array: ArrayId,
    pub is_write: bool,
    pub is_conditional: bool,
    pub segment: usize,
    pub instances: Count,
    pub elements: Count,
    /// `None` where data choose the element.
    pub subscripts: Option<Vec<Aff>>,
    /// The coordinates that count the steps of a loop with a stride. The subscripts have that
    /// loop's own value in their place.
    strided: Vec<usize>,
    /// One for each subscript, if the loops inside the long one move each over a constant range.
    pub windows: Option<Vec<Window>>,
    /// The innermost loop of a thread does not move it, so it stays in a register.
    pub is_invariant: bool,
}

/// A subscript lies from `outer + least` to `outer + most`.
#[derive(Clone, Debug)]
pub struct Window {
    pub outer: Aff,
    pub least: i64,
    pub most: i64,
}

/// The elements that neighbouring threads touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// Neighbouring ones.
    Coalesced,
    /// The same one.
    Broadcast,
    Strided,
    /// Data choose them, or several formulas.
    Irregular,
}

impl Loops {
    pub fn statements(&self) -> impl Iterator<Item = StatementId> {
        self.filter.keys().copied()
    }

    /// The loops outside the body.
    pub fn outer(&self) -> Vec<Member> {
        [&self.host[..], &self.grid].concat()
    }

    pub fn reduces(&self) -> bool {
        self.parallel < self.grid.len()
    }
}

/// The instances of a statement that pass a filter.
pub fn instances(model: &Model, filter: &Filter, id: StatementId) -> Result<Set> {
    match &filter[&id] {
        Some(subset) => model[id].domain.intersect(subset),
        None => Ok(model[id].domain.clone()),
    }
}

pub fn image(set: &Set, values: Vec<Aff>) -> Result<Set> {
    let range = Tuple::anonymous(values.len());
    set.apply(&MultiAff::new(set.tuple().clone(), range, values).to_map())
}

pub fn operations(Work { operations, slow_operations, calls, scalar_only, .. }: Work) -> f64 {
    let once = f64::from(operations + 8 * slow_operations + 20 * calls);
    // The trip count of a loop inside a statement depends on data.
    if scalar_only { 30.0 * once } else { once }
}

impl Nest {
    pub fn new(model: &Model, sizes: &Sizes, loops: Loops) -> Result<Nest> {
        let extent = |member: &Member, filter: &Filter| {
            sizes.extent(&mut filter.keys().map(|&id| (id, member.of(id))))
        };
        let extents = |members: &[Member]| -> Result<Vec<Extent>> {
            members.iter().map(|member| extent(member, &loops.filter)).collect()
        };
        let mut segments = Vec::new();
        for (filter, tree) in branches(&loops.body, &loops.filter)? {
            let (mut inner, rest) = chain(&tree);
            let is_long = |first| -> Result<bool> {
                Ok(extent(first, &filter)?.as_constant().is_none_or(|count| count > SHORT_LOOP))
            };
            let has_long_loop = inner.first().map(is_long).transpose()? == Some(true);
            let long_loop = has_long_loop.then(|| inner.remove(0));
            segments.push(Segment { filter, long_loop, rest: nested(inner, rest) });
        }
        let is_split =
            segments.iter().map(|it| it.filter.len()).sum::<usize>() > loops.filter.len();
        let (launches, extents) = (Count(extents(&loops.host)?), extents(&loops.grid)?);
        let (uses, work) = Default::default();
        let mut nest = Nest { loops, launches, extents, segments, uses, work, is_split };
        for id in nest.loops.statements().collect::<Vec<_>>() {
            nest.add_statement(model, sizes, id)?;
        }
        Ok(nest)
    }

    fn add_statement(&mut self, model: &Model, sizes: &Sizes, id: StatementId) -> Result<()> {
        let Some(segment) = self.segments.iter().position(|it| it.filter.contains_key(&id)) else {
            return Ok(());
        };
        let Segment { long_loop, rest, .. } = &self.segments[segment];
        let mut members = self.loops.outer();
        let (first_own, first_inner) = (members.len(), members.len() + long_loop.iter().len());
        members.extend(long_loop.clone());
        members.extend(rest.restricted_to(&|other| other == id).members().into_iter().cloned());
        let rows: Vec<Aff> = members.iter().map(|member| member.of(id)).collect();
        let strided: Vec<usize> =
            (0..rows.len()).filter(|&at| members[at].stride > Some(1)).collect();
        let unstrided = rows.iter().enumerate().map(|(at, row)| match row.floor_terms().next() {
            Some((floor, _)) if strided.contains(&at) => floor.numerator.clone(),
            _ => row.clone(),
        });
        let depth = model[id].depth();
        let inverse = invert(&unstrided.collect::<Vec<_>>(), depth);
        let innermost = inverse.iterators.iter().filter_map(Aff::last_dimension).max();
        let fixed = model[id].domain.affine_hull()?.constraints();
        let is_free = |at: &usize| {
            !fixed.iter().any(|it| {
                !it.expression.has_floors() && it.expression.last_dimension() == Some(*at)
            })
        };
        let count =
            sizes.count(id, &Vec::from_iter((0..depth).filter(is_free).map(Aff::dimension)))?;
        for (access_id, access) in model.accesses_of(id) {
            budget::spend(STEPS_PER_ACCESS)?;
            let own = access.subscripts.as_deref();
            let subscripts: Option<Vec<Aff>> =
                own.map(|all| all.iter().map(|aff| aff.pullback(&inverse.iterators)).collect());
            let mut windows = Some(Vec::new()).filter(|_| own.is_some());
            for (own, moved) in own.into_iter().flatten().zip(subscripts.iter().flatten()) {
                let outer = outer_part(moved, self.loops.host.len(), first_inner)
                    .filter(|outer| !strided.iter().any(|&at| outer.involves_dimension(at)));
                let window = outer.map(|outer| window(model, id, own, &rows, outer)).transpose()?;
                windows = windows.zip(window.flatten()).map(|(all, new)| [all, vec![new]].concat());
            }
            let moves = |at: usize| subscripts.iter().flatten().any(|it| it.involves_dimension(at));
            self.uses.push(Use {
                id: access_id,
                array: access.array,
                is_write: access.is_write(),
                is_conditional: access.conditional,
                segment,
                instances: count.clone(),
                elements: own.map_or(Ok(count.clone()), |own| sizes.count(id, own))?,
                is_invariant: own.is_some()
                    && !access.conditional
                    && innermost.is_some_and(|at| at >= first_own && !moves(at)),
                subscripts,
                strided: strided.clone(),
                windows,
            });
        }
        self.work.push((count, operations(model[id].work)));
        Ok(())
    }

    /// The coordinate of a loop of the grid.
    pub fn coordinate(&self, grid_loop: usize) -> usize {
        self.loops.host.len() + grid_loop
    }

    pub fn uses_of(&self, array: ArrayId) -> impl Iterator<Item = &Use> {
        self.uses.iter().filter(move |it| it.array == array)
    }

    pub fn writes(&self, array: ArrayId) -> bool {
        self.uses_of(array).any(|it| it.is_write)
    }

    /// The first use of each array.
    pub fn arrays(&self) -> impl Iterator<Item = &Use> {
        let is_first = |it: &&Use| self.uses_of(it.array).next().is_some_and(|a| a.id == it.id);
        self.uses.iter().filter(is_first)
    }

    /// The one element of an array that an iteration of the parallel loops touches, if it is so.
    pub fn own_element(&self, array: ArrayId) -> Option<&[Aff]> {
        let first = self.uses_of(array).next()?.subscripts.as_deref()?;
        let end = self.coordinate(self.loops.parallel);
        let is_same = |it: &Use| {
            it.subscripts.as_deref() == Some(first)
                && !it.strided.iter().any(|&at| it.moves_along(at))
        };
        let is_outer = first.iter().all(|aff| aff.last_dimension() < Some(end));
        (is_outer && !self.is_split && self.uses_of(array).all(is_same)).then_some(first)
    }
}

/// The terms of the coordinates before `end`, unless a floor holds one that is not the host's.
fn outer_part(subscript: &Aff, host: usize, end: usize) -> Option<Aff> {
    if subscript.floor_terms().any(|(floor, _)| floor.numerator.last_dimension() >= Some(host)) {
        return None;
    }
    let inner = subscript.dimension_terms().filter(|(at, _)| *at >= end);
    let varying = subscript - subscript.constant_term();
    Some(inner.fold(varying, |rest, (at, factor)| rest - Aff::dimension(at) * factor))
}

fn window(
    model: &Model,
    id: StatementId,
    subscript: &Aff,
    rows: &[Aff],
    outer: Aff,
) -> Result<Option<Window>> {
    let rest = subscript - outer.pullback(rows);
    let range = match rest.as_constant() {
        Some(offset) => offset.to_i64().map(|offset| (offset, offset)),
        None => constant_range(&model[id].domain, &rest)?,
    };
    let is_small = |&(least, most): &(i64, i64)| least > -(1 << 20) && most < 1 << 20;
    Ok(range.filter(is_small).map(|(least, most)| Window { outer, least, most }))
}

impl Use {
    pub fn moves_along(&self, coordinate: usize) -> bool {
        let moves = |all: &Vec<Aff>| all.iter().any(|aff| aff.involves_dimension(coordinate));
        self.subscripts.as_ref().is_none_or(moves)
    }

    /// Where neighbouring threads lie along a coordinate.
    pub fn pattern(&self, x: usize) -> Pattern {
        let Some(subscripts) = &self.subscripts else { return Pattern::Irregular };
        match subscripts.split_last() {
            Some((last, rows)) if self.moves_along(x) => {
                let is_next = last.dimension_coefficient(x).abs().is_one()
                    && !self.strided.contains(&x)
                    && !rows.iter().any(|row| row.involves_dimension(x));
                if is_next { Pattern::Coalesced } else { Pattern::Strided }
            }
            _ => Pattern::Broadcast,
        }
    }
}
