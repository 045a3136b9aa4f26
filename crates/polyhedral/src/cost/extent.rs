//! How many iterations each source loop makes, as far as can be told before it runs.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use scoplab_lean::LeanCollect;
use scoplab_presburger::{Aff, Constraint, Name, Optimum, Result};

use crate::model::{Model, Statement, StatementId};
use crate::tree::Member;

pub(crate) const TYPICAL_ITERATIONS: i64 = 1000;
/// A narrower range is a window, around which the outer loop may run in lanes.
const SMALLEST_TILE: i64 = 8;
const WINDOW: i64 = 7;
/// In elements.
const SHORT_ARRAY: i64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    AtMost(i64),
    /// Not known, but it slides a window over an array, as in `in[x + s] * weight[s]`.
    Window,
    /// Not known; this many is typical.
    Guess(i64),
}

impl Extent {
    pub fn estimate(self) -> i64 {
        match self {
            Extent::AtMost(iterations) | Extent::Guess(iterations) => iterations,
            Extent::Window => 5,
        }
    }

    pub fn bound(self) -> Option<i64> {
        if let Extent::AtMost(iterations) = self { Some(iterations) } else { None }
    }

    pub fn may_exceed(self, iterations: i64) -> bool {
        self.bound().is_none_or(|bound| bound > iterations)
    }
}

/// One for each statement.
pub(crate) struct Extents(Vec<Measures>);

#[derive(Clone)]
struct Measures {
    dimensions: Vec<Extent>,
    /// For each of unknown extent: the size that bounds it, and what it has more than that.
    sizes: Vec<Option<(Rc<Aff>, i64)>>,
    instances: f64,
    is_triangular: bool,
    /// How far the innermost loop steps.
    step: i64,
    /// The loops over tiles that the source cuts itself.
    tile_loops: Vec<usize>,
}

impl Extents {
    pub fn of(model: &Model) -> Result<Extents> {
        let each =
            Extents(model.statements.iter().map(|it| measure(model, it)).collect::<Result<_>>()?);
        Ok(each.resized(&|_, typical| typical, &each.sizes()))
    }

    /// The formulas in the parameters that bound loops, each with its typical value.
    pub fn sizes(&self) -> BTreeMap<&Aff, i64> {
        let mut sizes = BTreeMap::new();
        for (size, extent) in self.0.iter().flat_map(|it| it.sizes.iter().zip(&it.dimensions)) {
            if let (Some((size, _)), Extent::Guess(typical)) = (size, extent) {
                let least = sizes.entry(&**size).or_insert(*typical);
                *least = *typical.min(least);
            }
        }
        sizes
    }

    /// Those that bound the outermost loop of none of the deepest statements.
    pub fn inner_sizes(&self) -> Vec<&Aff> {
        let outer =
            Vec::from_iter(self.deepest().filter_map(|it| Some(&*it.sizes.first()?.as_ref()?.0)));
        self.sizes()
            .into_keys()
            .filter(|it| !outer.contains(it) && it.as_constant().is_none())
            .collect()
    }

    /// Those that bound the innermost loop of one of the deepest statements.
    pub fn innermost_sizes(&self) -> Vec<&Aff> {
        self.deepest().filter_map(|it| Some(&*it.sizes.last()?.as_ref()?.0)).collect()
    }

    fn deepest(&self) -> impl Iterator<Item = &Measures> {
        let depth = self.0.iter().map(|it| it.sizes.len()).max();
        self.0.iter().filter(move |it| Some(it.sizes.len()) == depth)
    }

    /// `value` gives a size's new value from its typical one.
    pub fn resized(
        &self,
        value: &dyn Fn(&Aff, i64) -> i64,
        typical: &BTreeMap<&Aff, i64>,
    ) -> Extents {
        let mut all = self.0.clone();
        for Measures { dimensions, sizes, instances, .. } in &mut all {
            for (extent, size) in dimensions.iter_mut().zip(sizes) {
                if let (Some((size, more)), Extent::Guess(old)) = (size, extent) {
                    let new = (value(size, typical[&**size]) + *more).max(1);
                    *instances *= new as f64 / std::mem::replace(old, new) as f64;
                }
            }
        }
        Extents(all)
    }

    pub fn dimensions(&self, statement: StatementId) -> &[Extent] {
        &self.0[statement.0].dimensions
    }

    pub fn instances(&self, statement: StatementId) -> f64 {
        self.0[statement.0].instances
    }

    pub fn all_instances(&self, statements: &[StatementId]) -> f64 {
        statements.iter().map(|&id| self.instances(id)).sum()
    }

    pub fn is_triangular(&self, statement: StatementId) -> bool {
        self.0[statement.0].is_triangular
    }

    pub fn step(&self, statement: StatementId) -> i64 {
        self.0[statement.0].step
    }

    pub fn has_tile_loops(&self) -> bool {
        self.0.iter().any(|measures| !measures.tile_loops.is_empty())
    }

    /// Whether it is, for some statement, a loop over tiles that the source cuts itself.
    pub fn is_tile_loop(&self, member: &Member) -> bool {
        member.schedule.iter().any(|(id, row)| {
            row.last_dimension().is_some_and(|own| self.0[id.0].tile_loops.contains(&own))
        })
    }
}

/// The parameters that tend to be small, with a typical value: the widths of windows of several
/// dimensions, and the bounds of loops through short arrays.
pub fn small_parameters(model: &Model) -> Result<Vec<(Name, i64)>> {
    let (extents, mut small) = (Extents::of(model)?, Vec::new());
    for (size, typical) in extents.sizes().into_iter().filter(|it| it.1 < SHORT_ARRAY) {
        small.extend(<[Name; 1]>::try_from(size.parameters()).map(|[name]| (name, typical)));
    }
    for statement in &model.statements {
        let windows =
            Vec::from_iter((0..statement.depth()).filter(|&it| slides_window(statement, it)));
        if windows.len() < 2 {
            continue;
        }
        let hull = statement.domain.unshifted_simple_hull()?.constraints();
        for dimension in windows {
            // The edges of the image cut a window off, and are not its width.
            let is_own = |bound: &&Constraint| bound.expression.dimension_terms().count() == 1;
            let own = Vec::from_iter(hull.iter().filter(is_own).cloned());
            let width = gaps(&own, dimension)
                .chain(gaps(&hull, dimension))
                .find(|it| it.last_dimension().is_none());
            let name = width.and_then(|it| <[Name; 1]>::try_from(it.parameters()).ok());
            small.extend(name.map(|[name]| (name, WINDOW)));
        }
    }
    Ok(small)
}

/// The most iterations of a loop that no parameter bounds.
pub fn longest_fixed_loop(model: &Model) -> Result<i64> {
    let extents = Extents::of(model)?;
    Ok(extents
        .0
        .iter()
        .flat_map(|it| &it.dimensions)
        .filter_map(|it| it.bound())
        .max()
        .unwrap_or(0))
}

fn measure(model: &Model, statement: &Statement) -> Result<Measures> {
    let volume = |extents: &[Extent]| extents.iter().map(|it| it.estimate() as f64).product();
    let hull = statement.domain.unshifted_simple_hull()?.constraints();
    let typical = typical_iterations(model, statement);
    let mut extents = extents_of(statement, &hull, typical)?;
    for (dimension, extent) in extents.iter_mut().enumerate() {
        if let (Extent::Guess(typical), Some(room)) = (extent, room(model, statement, dimension)) {
            *typical = room.min(*typical);
        }
    }
    let mut instances: f64 = volume(&extents);
    // The border of an image is much smaller than its hull.
    if statement.domain.disjunct_count() > 1 {
        let mut sum = 0.0;
        for part in statement.domain.disjuncts()? {
            sum += volume(&extents_of(statement, &part.constraints(), typical)?);
        }
        instances = instances.min(sum);
    }
    let step = statement.depth().checked_sub(1).map_or(Ok(1), |last| step_of(statement, last))?;
    let tile_loops = tile_loops(statement, &hull, &extents)?;
    let mut sizes: Vec<Option<(Rc<Aff>, i64)>> = Vec::new();
    for dimension in 0..statement.depth() {
        let widths = || gaps(&hull, dimension).filter(|gap| !gap.involves_dimension(dimension));
        let own = widths()
            .find(|gap| gap.last_dimension().is_none() && !gap.has_floors())
            .and_then(|gap| {
                let more = gap.constant_term().to_i64().filter(|more| more.abs() <= 16)?;
                Some((Rc::new(gap - more), more + 1))
            });
        sizes.push(own.or_else(|| widths().find_map(|gap| sizes[gap.last_dimension()?].clone())));
    }
    let is_triangular = (0..statement.depth()).any(|it| sizes[it].is_some() && grows(&hull, it));
    Ok(Measures { dimensions: extents, sizes, is_triangular, instances, step, tile_loops })
}

/// The length of the shortest array of fixed size that a loop walks through in each instance.
fn room(model: &Model, statement: &Statement, dimension: usize) -> Option<i64> {
    let lengths = statement.accesses.iter().flat_map(|access| {
        let subscripts = access.subscripts.iter().flatten().zip(&model[access.array].extents);
        let walks = |(index, _): &(&Aff, _)| index.dimension_coefficient(dimension).abs().is_one();
        subscripts.filter(walks).filter_map(|(_, length)| length.as_ref()?.as_constant()?.to_i64())
    });
    lengths.filter(|&length| length > 0).min()
}

fn step_of(statement: &Statement, dimension: usize) -> Result<i64> {
    Ok(statement.domain.stride(dimension)?.stride.to_i64().unwrap_or(i64::MAX))
}

/// The loops that in each iteration move the range of an inner loop by its whole width.
fn tile_loops(
    statement: &Statement,
    hull: &[Constraint],
    extents: &[Extent],
) -> Result<Vec<usize>> {
    let mut found = Vec::new();
    for (inner, extent) in extents.iter().enumerate() {
        let Some(width) = extent.bound().filter(|&width| width >= SMALLEST_TILE) else { continue };
        let terms = bounds_of(hull, inner).flat_map(|bound| bound.expression.dimension_terms());
        for (outer, factor) in terms.filter(|term| term.0 < inner) {
            if !found.contains(&outer) && factor.abs() * step_of(statement, outer)? >= width {
                found.push(outer);
            }
        }
    }
    Ok(found)
}

fn extents_of(
    statement: &Statement,
    constraints: &[Constraint],
    typical: i64,
) -> Result<Vec<Extent>> {
    let is_constant = constraints.iter().all(|bound| bound.expression.parameters().is_empty());
    let mut extents = Vec::new();
    for dimension in 0..statement.depth() {
        let mut iterations = between_parallel_bounds(constraints, dimension);
        if iterations.is_none() && is_constant {
            iterations = range_of(statement, dimension)?;
        }
        extents.push(match iterations {
            Some(iterations) => Extent::AtMost(iterations.clamp(1, 1 << 40)),
            None if slides_window(statement, dimension) && !grows(constraints, dimension) => {
                Extent::Window
            }
            None => Extent::Guess(typical),
        });
    }
    Ok(extents)
}

/// Arrays tend to fill megabytes, so those with more dimensions have shorter ones.
fn typical_iterations(model: &Model, statement: &Statement) -> i64 {
    let is_remainder = |aff: &Aff| aff.has_floors() && aff.dimension_terms().next().is_some();
    let moves = |aff: &&Aff| aff.last_dimension().is_some() && !is_remainder(aff);
    let stored = statement.accesses.iter().filter(|access| !model[access.array].temporary);
    let moving = stored.map(|it| it.subscripts.iter().flatten().filter(moves));
    let loops: BTreeSet<_> = moving.clone().flatten().map(Aff::last_dimension).lean_collect();
    match moving.map(Iterator::count).max() {
        Some(4..) => 64,
        Some(3) => 200,
        _ if loops.len() > 1 => TYPICAL_ITERATIONS,
        _ => 64 * TYPICAL_ITERATIONS,
    }
}

/// The iterations between two bounds of a dimension that are a constant apart.
fn between_parallel_bounds(constraints: &[Constraint], dimension: usize) -> Option<i64> {
    let fixes = |bound: &Constraint| bound.is_equality && !bound.expression.has_floors();
    if bounds_of(constraints, dimension).any(fixes) {
        return Some(1);
    }
    gaps(constraints, dimension).filter_map(|gap| gap.as_constant()?.to_i64()?.checked_add(1)).min()
}

/// Whether the range of a dimension changes with outer ones, whichever bounds apply.
fn grows(constraints: &[Constraint], dimension: usize) -> bool {
    gaps(constraints, dimension).all(|gap| gap.last_dimension().is_some())
}

fn bounds_of(constraints: &[Constraint], dimension: usize) -> impl Iterator<Item = &Constraint> {
    constraints.iter().filter(move |bound| bound.expression.last_dimension() == Some(dimension))
}

/// The sums of each lower bound with each bound. With an upper one, that is the range's width.
fn gaps(constraints: &[Constraint], dimension: usize) -> impl Iterator<Item = Aff> {
    let own = move || bounds_of(constraints, dimension).map(|bound| &bound.expression);
    let lower = own().filter(move |bound| bound.dimension_coefficient(dimension).is_one());
    lower.flat_map(move |lower| own().map(move |upper| lower + upper))
}

fn range_of(statement: &Statement, dimension: usize) -> Result<Option<i64>> {
    let value = Aff::dimension(dimension);
    Ok(match (statement.domain.minimum(&value)?, statement.domain.maximum(&value)?) {
        (Optimum::Value(least), Optimum::Value(most)) => (most - least + 1).to_i64(),
        _ => None,
    })
}

/// Whether a read adds the dimension to one that tells the written elements apart, or the write is
/// spread over a window of several dimensions, of which this is one.
fn slides_window(statement: &Statement, dimension: usize) -> bool {
    let subscripts = |of_writes: bool| {
        let accesses = statement.accesses.iter().filter(move |a| a.is_write() == of_writes);
        accesses.flat_map(|access| access.subscripts.iter().flatten())
    };
    let is_written_along = |d: usize| subscripts(true).any(|index| index.involves_dimension(d));
    let offsets = subscripts(true).filter(|index| index.dimension_terms().count() == 2);
    let offsets: BTreeSet<usize> = offsets.filter_map(Aff::last_dimension).lean_collect();
    offsets.len() > 1 && offsets.contains(&dimension)
        || !is_written_along(dimension)
            && subscripts(false).any(|index| {
                index.involves_dimension(dimension)
                    && index.dimension_terms().any(|(other, _)| is_written_along(other))
            })
}
