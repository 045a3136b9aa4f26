//! A statement as the loops of a nest see it: how far each loop runs, and how each access moves.

use scoplab_lean::LeanSort;
use scoplab_presburger::{Aff, Floor, Int};

use super::Pricer;
use super::extent::Extent;
use crate::inverse::invert;
use crate::model::{Access, AccessId, Array, ArrayId, Model, StatementId, Work};
use crate::tree::Member;

const CACHE_LINE: i64 = scoplab_target::Machine::CACHE_LINE_BYTES as i64;

/// Where an access goes in the next iteration of a loop, if the others stand still.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Motion {
    Still,
    /// To the element before or after.
    Unit,
    /// Less than a cache line away.
    Near,
    /// Along the subscript that has this many after it, or anywhere.
    Far(usize),
}

impl Motion {
    pub fn is_far(self) -> bool {
        matches!(self, Motion::Far(_))
    }
}

/// The accesses of a statement to one element.
pub(crate) struct Stream {
    pub accesses: Vec<AccessId>,
    pub array: ArrayId,
    /// The subscripts in the nest's axes.
    pub element: Option<Vec<Aff>>,
    pub is_written: bool,
    pub is_read: bool,
    /// Every instance touches the one element that its subscripts name.
    pub is_certain: bool,
    /// One for each loop of the nest.
    pub motion: Vec<Motion>,
    /// The loops that move it, each with the bytes of a move, from the shortest. The second has
    /// the source's loops.
    pub strides: Vec<(usize, f64)>,
    pub source_strides: Vec<(usize, f64)>,
    /// The number of dimensions of the elements that the nest's long loops reach.
    pub rank: usize,
}

pub(crate) struct Shape {
    pub statement: StatementId,
    pub instances: f64,
    pub work: Work,
    pub is_float: bool,
    /// The width of a lane.
    pub bytes: i64,
    /// One for each loop of the nest.
    pub extents: Vec<Extent>,
    /// In the nest's axes, and the nest's loops in those.
    pub iterators: Vec<Aff>,
    rows: Vec<Aff>,
    /// Without those to temporaries that live in a register.
    pub streams: Vec<Stream>,
}

impl Shape {
    pub fn new(
        pricer: &Pricer,
        statement: StatementId,
        loops: &[Member],
        outer: &[Member],
        nest: &[StatementId],
    ) -> Shape {
        let model = pricer.model;
        let iterators = iterators_in(pricer, statement, outer, loops);
        let rows = Vec::from_iter(loops.iter().map(|member| member.of(statement)));
        let mut extents = extents_along(&rows, &iterators, pricer.extents.dimensions(statement));
        for (extent, member) in extents.iter_mut().zip(loops) {
            let strip = strip_around(member, statement, outer);
            *extent = strip.filter(|&size| extent.may_exceed(size)).map_or(*extent, Extent::AtMost);
        }
        let mut streams: Vec<Stream> = Vec::new();
        for (id, access) in model.accesses_of(statement) {
            let is_same = |stream: &&mut Stream| {
                stream.array == access.array
                    && access.subscripts.is_some()
                    && model[stream.accesses[0]].subscripts == access.subscripts
            };
            match streams.iter_mut().find(is_same) {
                Some(stream) => stream.add(id, access),
                None => {
                    let array = &model[access.array];
                    streams.push(Stream::new(id, access, array, &iterators, &extents));
                }
            }
        }
        let elements = || streams.iter().map(|stream| model[stream.array].element);
        let is_float = elements().any(|element| element.is_float);
        // C computes in `int` at least.
        let bytes = elements().map(|element| i64::from(element.bytes)).max().unwrap_or(8).max(4);
        streams.retain(|stream| !stream.is_private(pricer, &extents, nest));
        let (instances, work) = (pricer.extents.instances(statement), pricer.work_of(statement));
        Shape { statement, instances, work, is_float, bytes, extents, iterators, rows, streams }
    }

    pub fn extents_at(&self, source: &[Extent]) -> Vec<Extent> {
        extents_along(&self.rows, &self.iterators, source)
    }

    pub fn writes(&self) -> impl Iterator<Item = &Stream> {
        self.streams.iter().filter(|stream| stream.is_written)
    }

    /// Whether all iterations of the loop update the same elements.
    pub fn accumulates_along(&self, axis: usize) -> bool {
        self.writes().all(|stream| stream.motion[axis] == Motion::Still)
    }
}

impl Stream {
    fn new(
        id: AccessId,
        access: &Access,
        array: &Array,
        iterators: &[Aff],
        extents: &[Extent],
    ) -> Stream {
        let subscripts = access.subscripts.as_ref();
        let element =
            subscripts.map(|all| all.iter().map(|aff| aff.pullback(iterators)).collect::<Vec<_>>());
        let along =
            |axis| element.as_ref().map_or(Motion::Far(0), |element| motion(element, array, axis));
        let mut stream = Stream {
            accesses: Vec::new(),
            array: access.array,
            is_written: false,
            is_read: false,
            is_certain: true,
            motion: (0..extents.len()).map(along).collect(),
            strides: strides(element.as_deref().unwrap_or_default(), array, extents.len()),
            source_strides: strides(subscripts.map_or(&[], Vec::as_slice), array, iterators.len()),
            rank: element.as_ref().map_or(extents.len(), |element| rank(element, extents)),
            element,
        };
        stream.add(id, access);
        stream
    }

    pub fn step(&self, model: &Model, axis: usize) -> Option<i64> {
        step(self.element.as_ref()?, &model[self.array], axis)?.to_i64()
    }

    pub fn moves_along(&self, axes: &[usize]) -> bool {
        axes.iter().any(|&axis| self.motion[axis] != Motion::Still)
    }

    pub fn is_twin_of(&self, other: &Stream) -> bool {
        self.array == other.array && self.element.is_some() && self.element == other.element
    }

    fn add(&mut self, id: AccessId, access: &Access) {
        self.accesses.push(id);
        self.is_written |= access.is_write();
        self.is_read |= !access.is_write();
        self.is_certain &= !access.conditional && access.subscripts.is_some();
    }

    /// Whether it is to a temporary that only this nest uses, with a new element in every
    /// iteration.
    fn is_private(&self, pricer: &Pricer, extents: &[Extent], nest: &[StatementId]) -> bool {
        let moves = |(motion, extent): (&Motion, &Extent)| {
            *motion != Motion::Still || !extent.may_exceed(1)
        };
        pricer.model[self.array].temporary
            && self.motion.iter().zip(extents).all(moves)
            && pricer.is_only_in(self.array, nest)
    }
}

/// The statement's iterators in the axes of `loops`, with all other axis
/// variables at zero.
pub(crate) fn iterators_in(
    pricer: &Pricer,
    statement: StatementId,
    outer: &[Member],
    loops: &[Member],
) -> Vec<Aff> {
    let schedule: Vec<Aff> = outer.iter().chain(loops).map(|member| member.of(statement)).collect();
    let inverse = invert(&schedule, pricer.model[statement].depth());
    let own = |axis: usize| axis.checked_sub(outer.len()).filter(|&own| own < loops.len());
    let axes = (0..schedule.len() + inverse.open.len()).map(own);
    let axes: Vec<Aff> = axes.map(|own| own.map_or(Aff::constant(0), Aff::dimension)).collect();
    inverse.iterators.iter().map(|iterator| iterator.pullback(&axes)).collect()
}

/// A loop ends when the first of the iterators that it moves does.
fn extents_along(rows: &[Aff], iterators: &[Aff], source: &[Extent]) -> Vec<Extent> {
    let extent = |(axis, row)| {
        let moved = iterators.iter().zip(source).filter(|(aff, _)| aff.involves_dimension(axis));
        let shortest = moved.map(|(_, &extent)| extent).min_by_key(|extent| extent.estimate());
        collapsed_extent(row, source).or(shortest).unwrap_or(Extent::AtMost(1))
    };
    rows.iter().enumerate().map(extent).collect()
}

/// The iterations of a loop `count * pixel + channel`.
fn collapsed_extent(row: &Aff, source: &[Extent]) -> Option<Extent> {
    let mut terms = row.dimension_terms();
    let ((pixel, count), (channel, one)) =
        terms.next().zip(terms.next()).filter(|_| terms.next().is_none())?;
    let count = source[channel]
        .bound()
        .filter(|&iterations| iterations > 1 && *count == iterations && one.is_one())?;
    let all = source[pixel].estimate() * count;
    Some(source[pixel].bound().map_or(Extent::Guess(all), |_| Extent::AtMost(all)))
}

/// The size of the innermost tile of this member among the outer loops.
pub(crate) fn strip_around(
    member: &Member,
    statement: StatementId,
    outer: &[Member],
) -> Option<i64> {
    let size = |tile: &Member| {
        tile.tile_size.filter(|&size| member.of(statement).floor_div(size) == tile.of(statement))
    };
    outer.iter().rev().find_map(size)
}

fn motion(element: &[Aff], array: &Array, axis: usize) -> Motion {
    let Some(outermost) = element.iter().position(|index| index.involves_dimension(axis)) else {
        return Motion::Still;
    };
    let far = Motion::Far(element.len() - 1 - outermost);
    let Some(elements) = step(element, array, axis) else { return far };
    let is_near = |bytes: f64| bytes < CACHE_LINE as f64;
    let is_periodic = || {
        let own = strides(element, array, axis + 1).into_iter().filter(|it| it.0 == axis);
        elements.abs() < 16 && own.map(|it| it.1).all(is_near)
    };
    match elements.abs() {
        _ if floors_along(element, axis).next().is_some() => {
            if far == Motion::Far(0) || is_periodic() { Motion::Near } else { far }
        }
        step if step.is_one() => Motion::Unit,
        step if step.clone() * i64::from(array.element.bytes) < CACHE_LINE => Motion::Near,
        _ => far,
    }
}

/// The floors in the subscripts that change with a loop, each with its factor.
pub(crate) fn floors_along(element: &[Aff], axis: usize) -> impl Iterator<Item = (&Floor, &Int)> {
    let floors = element.iter().flat_map(Aff::floor_terms);
    floors.filter(move |(floor, _)| floor.numerator.involves_dimension(axis))
}

/// How many elements further the element lies in the next iteration, where that is a constant.
fn step(element: &[Aff], array: &Array, axis: usize) -> Option<Int> {
    let mut elements = Int::from(0);
    for (position, index) in element.iter().enumerate() {
        if !elements.is_zero() {
            elements = elements * array.extents.get(position)?.as_ref()?.as_constant()?;
        }
        elements = elements + index.dimension_coefficient(axis);
    }
    Some(elements)
}

/// A row of unknown length is taken to be longer than any loop.
fn strides(element: &[Aff], array: &Array, axes: usize) -> Vec<(usize, f64)> {
    let number = |value: &Int| value.to_i64().unwrap_or(i64::MAX) as f64;
    let stride = |axis: usize| {
        let elements = element.iter().enumerate().fold(0.0, |outer, (position, index)| {
            let length = array.extents.get(position).and_then(|it| it.as_ref()?.as_constant());
            let floors = index.floor_terms().map(|(floor, factor)| {
                number(factor) * number(&floor.numerator.dimension_coefficient(axis))
                    / number(&floor.denominator)
            });
            outer * length.map_or(1e6, number)
                + number(&index.dimension_coefficient(axis))
                + floors.sum::<f64>()
        });
        (axis, elements.abs() * f64::from(array.element.bytes))
    };
    let mut all: Vec<(usize, f64)> = (0..axes).map(stride).filter(|it| it.1 > 0.0).collect();
    all.lean_sort_by(|a, b| a.1.total_cmp(&b.1));
    all
}

pub(crate) fn power_of_two_below(value: i64) -> i64 {
    1 << value.max(1).ilog2()
}

fn rank(element: &[Aff], extents: &[Extent]) -> usize {
    let long = |(axis, extent): (usize, &Extent)| {
        if is_long(*extent) { Aff::dimension(axis) } else { Aff::constant(0) }
    };
    let axes: Vec<Aff> = extents.iter().enumerate().map(long).collect();
    let element: Vec<Aff> = element.iter().map(|index| index.pullback(&axes)).collect();
    extents.len() - invert(&element, extents.len()).open.len()
}

/// Whether a loop runs long enough to matter to the caches.
pub(crate) fn is_long(extent: Extent) -> bool {
    extent.estimate() > 16
}
