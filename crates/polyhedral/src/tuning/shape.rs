//! A statement as the loops of a nest see it: how far each loop runs, and how each access moves.

use scoplab_presburger::{Aff, Floor, Int};

use super::extent::Extent;
use super::{Scope, Tuner};
use crate::inverse::invert;
use crate::model::{Access, AccessId, Array, ArrayId, Model, StatementId, Work};
use crate::tree::Member;

const CACHE_LINE: i64 = scoplab_target::Machine::CACHE_LINE_BYTES as i64;

/// Where an access goes in the next iteration of a loop, if the others stand still.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Motion {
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
pub(super) struct Stream {
    pub accesses: Vec<AccessId>,
    pub array: ArrayId,
    /// The subscripts in the nest's induction variables.
    pub element: Option<Vec<Aff>>,
    pub is_written: bool,
    pub is_read: bool,
    /// Every instance touches the one element that its subscripts name.
    pub is_certain: bool,
    /// One for each loop of the nest.
    pub motion: Vec<Motion>,
    /// The number of dimensions of the elements that the nest's long loops reach.
    pub rank: usize,
}

pub(super) struct Shape {
    pub statement: StatementId,
    pub instances: f64,
    pub work: Work,
    pub is_float: bool,
    /// The width of a lane.
    pub bytes: i64,
    /// One for each loop of the nest.
    pub extents: Vec<Extent>,
    /// Without those to temporaries that live in a register.
    pub streams: Vec<Stream>,
}

impl Shape {
    pub fn new(tuner: &Tuner, statement: StatementId, loops: &[Member], scope: &Scope) -> Shape {
        let model = tuner.model;
        let iterators = iterators_in(tuner, statement, &scope.outer, loops);
        let source = tuner.extents.dimensions(statement);
        let extent = |(induction, member)| {
            let whole = collapsed_extent(&Member::of(member, statement), source)
                .unwrap_or_else(|| extent_of(induction, &iterators, source));
            strip_around(member, statement, &scope.outer)
                .filter(|&size| whole.may_exceed(size))
                .map_or(whole, Extent::AtMost)
        };
        let extents: Vec<Extent> = loops.iter().enumerate().map(extent).collect();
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
        streams.retain(|stream| !stream.is_private(tuner, &extents, &scope.statements));
        let (instances, work) = (tuner.extents.instances(statement), tuner.work_of(statement));
        Shape { statement, instances, work, is_float, bytes, extents, streams }
    }

    pub fn writes(&self) -> impl Iterator<Item = &Stream> {
        self.streams.iter().filter(|stream| stream.is_written)
    }

    /// Whether all iterations of the loop update the same elements.
    pub fn accumulates_along(&self, induction: usize) -> bool {
        self.writes().all(|stream| stream.motion[induction] == Motion::Still)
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
        let along = |induction| {
            element.as_ref().map_or(Motion::Far(0), |element| motion(element, array, induction))
        };
        let mut stream = Stream {
            accesses: Vec::new(),
            array: access.array,
            is_written: false,
            is_read: false,
            is_certain: true,
            motion: (0..extents.len()).map(along).collect(),
            rank: element.as_ref().map_or(extents.len(), |element| rank(element, extents)),
            element,
        };
        stream.add(id, access);
        stream
    }

    pub fn step(&self, model: &Model, induction: usize) -> Option<i64> {
        step(self.element.as_ref()?, &model[self.array], induction)?.to_i64()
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
    fn is_private(&self, tuner: &Tuner, extents: &[Extent], nest: &[StatementId]) -> bool {
        let moves = |(motion, extent): (&Motion, &Extent)| {
            *motion != Motion::Still || !extent.may_exceed(1)
        };
        let is_elsewhere = |(id, access): (AccessId, &Access)| {
            access.array == self.array && !nest.contains(&id.statement)
        };
        tuner.model[self.array].temporary
            && self.motion.iter().zip(extents).all(moves)
            && !tuner.model.accesses().any(is_elsewhere)
    }
}

/// The statement's iterators in the induction variables of `loops`, with all other induction
/// variables at zero.
pub(super) fn iterators_in(
    tuner: &Tuner,
    statement: StatementId,
    outer: &[Member],
    loops: &[Member],
) -> Vec<Aff> {
    let schedule: Vec<Aff> = outer.iter().chain(loops).map(|member| member.of(statement)).collect();
    let inverse = invert(&schedule, tuner.model[statement].depth());
    let own =
        |induction: usize| induction.checked_sub(outer.len()).filter(|&own| own < loops.len());
    let inductions = (0..schedule.len() + inverse.open.len()).map(own);
    let inductions: Vec<Aff> =
        inductions.map(|own| own.map_or(Aff::constant(0), Aff::dimension)).collect();
    inverse.iterators.iter().map(|iterator| iterator.pullback(&inductions)).collect()
}

/// A loop ends when the first of the iterators that it moves does.
fn extent_of(induction: usize, iterators: &[Aff], source: &[Extent]) -> Extent {
    let moved = iterators.iter().zip(source).filter(|(aff, _)| aff.involves_dimension(induction));
    moved
        .map(|(_, &extent)| extent)
        .min_by_key(|extent| extent.estimate())
        .unwrap_or(Extent::AtMost(1))
}

/// The iterations of a loop `count * pixel + channel`.
fn collapsed_extent(row: &Aff, source: &[Extent]) -> Option<Extent> {
    let [(pixel, count), (channel, one)] = row.dimension_terms().collect::<Vec<_>>()[..] else {
        return None;
    };
    let count = source[channel]
        .bound()
        .filter(|&iterations| iterations > 1 && *count == iterations && one.is_one())?;
    Some(source[pixel].bound().map_or(source[pixel], |pixels| Extent::AtMost(pixels * count)))
}

/// The size of the innermost tile of this member among the outer loops.
pub(super) fn strip_around(
    member: &Member,
    statement: StatementId,
    outer: &[Member],
) -> Option<i64> {
    let size = |tile: &Member| {
        tile.tile_size.filter(|&size| member.of(statement).floor_div(size) == tile.of(statement))
    };
    outer.iter().rev().find_map(size)
}

fn motion(element: &[Aff], array: &Array, induction: usize) -> Motion {
    let Some(outermost) = element.iter().position(|index| index.involves_dimension(induction))
    else {
        return Motion::Still;
    };
    let far = Motion::Far(element.len() - 1 - outermost);
    let Some(elements) = step(element, array, induction) else { return far };
    match elements.abs() {
        _ if floors_along(element, induction).next().is_some() => {
            if far == Motion::Far(0) {
                Motion::Near
            } else {
                far
            }
        }
        step if step.is_one() => Motion::Unit,
        step if step.clone() * i64::from(array.element.bytes) < CACHE_LINE => Motion::Near,
        _ => far,
    }
}

/// The floors in the subscripts that change with a loop, each with its factor.
pub(super) fn floors_along(
    element: &[Aff],
    induction: usize,
) -> impl Iterator<Item = (&Floor, &Int)> {
    let floors = element.iter().flat_map(Aff::floor_terms);
    floors.filter(move |(floor, _)| floor.numerator.involves_dimension(induction))
}

/// How many elements further the element lies in the next iteration, where that is a constant.
fn step(element: &[Aff], array: &Array, induction: usize) -> Option<Int> {
    let mut elements = Int::from(0);
    for (position, index) in element.iter().enumerate() {
        if !elements.is_zero() {
            elements = elements * array.extents.get(position)?.as_ref()?.as_constant()?;
        }
        elements = elements + index.dimension_coefficient(induction);
    }
    Some(elements)
}

fn rank(element: &[Aff], extents: &[Extent]) -> usize {
    let long = |(induction, extent): (usize, &Extent)| {
        if is_long(*extent) { Aff::dimension(induction) } else { Aff::constant(0) }
    };
    let inductions: Vec<Aff> = extents.iter().enumerate().map(long).collect();
    let element: Vec<Aff> = element.iter().map(|index| index.pullback(&inductions)).collect();
    extents.len() - invert(&element, extents.len()).open.len()
}

/// Whether a loop runs long enough to matter to the caches.
pub(super) fn is_long(extent: Extent) -> bool {
    extent.estimate() > 16
}

impl Tuner<'_> {
    /// A statement's work, in which a function that runs in lanes counts as its operations.
    pub(super) fn work_of(&self, statement: StatementId) -> Work {
        const OPERATIONS_OF_A_FUNCTION: u32 = 25;
        let work = self.model[statement].work;
        let inline = if self.options.vector_math { work.elementary_calls } else { 0 };
        let operations = work.operations + OPERATIONS_OF_A_FUNCTION * inline;
        Work { operations, calls: work.calls - inline, ..work }
    }
}
