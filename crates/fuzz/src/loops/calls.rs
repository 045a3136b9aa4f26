//! The sizes of a kernel's calls, and where its arrays lie in the harness's memory.

use std::fmt;

use super::access::{Array, Role, Style};
use super::generator::Generator;
use crate::kernel::Scalar;
use crate::layout::PAGE_BYTES;

pub const MOST_TRIPS: u32 = 330;
pub const MOST_ROWS: u32 = 3;
const MOST_OFFSET: u32 = 70;
const MOST_STRIDE: u32 = 4;
const MOST_PITCH: u32 = 300;

/// The bytes that `harness.c` has for each array.
const SLOT: u32 = 10 * PAGE_BYTES;
/// Both sides of the edges of vectors, and of their unrolled loops.
const DISTANCES: &[u32] = &[0, 1, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65];

/// The parameters of every kernel.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    /// The bound of `i`.
    pub n: u32,
    /// The number of rows, and their pitch.
    pub m: u32,
    pub w: u32,
    /// A step, a stride that may be 0, and an offset.
    pub s: u32,
    pub t: u32,
    pub k: u32,
}

/// What an array holds before a call. The first three fit a `short`.
#[derive(Clone, Copy, Debug)]
enum Flavor {
    /// Many equal values, and zeros of both signs.
    Small,
    Medium,
    /// Nearly all are 1, so that conditions seldom change.
    Sparse,
    Random,
    /// The ends of the type's range; NaN and infinities.
    Extreme,
}

#[derive(Clone, Debug)]
pub struct Place {
    /// In bytes.
    start: u32,
    count: u32,
    element: Scalar,
    flavor: Flavor,
    is_written: bool,
    is_terminated: bool,
}

#[derive(Clone, Debug)]
pub struct Call {
    sizes: Sizes,
    /// Only the pages of the arrays are accessible, and only those of written ones are writable.
    is_guarded: bool,
    pub places: Vec<Place>,
}

#[derive(Clone, Copy, PartialEq)]
enum Placement {
    Apart,
    Overlapping,
    EndingAtPage,
    StartingAtPage,
}

/// A row of the plan that `harness.c` reads.
impl fmt::Display for Call {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Sizes { n, m, w, s, t, k } = self.sizes;
        write!(out, "{n},{m},{w},{s},{t},{k},")?;
        for Place { start, count, element, flavor, is_written, is_terminated } in &self.places {
            let ty = element.bytes().ilog2() + if element.is_float() { 2 } else { 0 };
            let flags = [*is_written, self.is_guarded, *is_terminated].map(u8::from);
            let flags = flags[0] | flags[1] << 1 | flags[2] << 2;
            write!(out, " {start},{count},{ty},{},{flags},", *flavor as u8)?;
        }
        Ok(())
    }
}

impl Array {
    /// Whether C lets it lie on the other, and its stores keep the other's interval.
    fn may_lie_on(&self, other: &Array) -> bool {
        let is_movable = |it: &Array| it.style != Style::Global && it.role != Role::Terminated;
        let is_plain = |it: &Array| !it.element.is_float() && !it.is_bounded;
        let is_alike = (self.element, self.is_bounded) == (other.element, other.is_bounded);
        let may_alias = [1, other.element.bytes()].contains(&self.element.bytes());
        let fits = is_alike || is_plain(self) && is_plain(other) && may_alias;
        fits && is_movable(self) && is_movable(other) && (self.is_written || other.is_written)
    }
}

impl Generator {
    /// From the shortest, which is the order in which shrinking tries them.
    pub fn calls(&mut self, is_restrict: bool) -> Vec<Call> {
        use Placement::*;
        let edge = self.pick(&[8, 16, 32, 64, 128]);
        let mut plans = vec![
            (0..=3, EndingAtPage),
            (2..=20, Apart),
            (edge - 1..=edge + 1, EndingAtPage),
            (4..=70, StartingAtPage),
            (20..=100, EndingAtPage),
            (129..=MOST_TRIPS, Apart),
        ];
        if !is_restrict && !self.overlapping_pairs().is_empty() {
            plans.extend([8..=40, 33..=80, 65..=140].map(|trips| (trips, Overlapping)));
        }
        let call = |(trips, placement)| {
            let n = self.random.u32(trips);
            self.call(self.header.fixed_size.unwrap_or(n), placement)
        };
        let mut calls: Vec<_> = plans.into_iter().map(call).collect();
        calls.sort_by_key(|call| call.sizes.n);
        calls
    }

    fn overlapping_pairs(&self) -> Vec<(usize, usize)> {
        let all = 0..self.arrays.len();
        let pairs = all.clone().flat_map(|moved| all.clone().map(move |onto| (moved, onto)));
        pairs.filter(|&(a, b)| a != b && self.arrays[a].may_lie_on(&self.arrays[b])).collect()
    }

    fn length(&self, array: &Array, sizes: &Sizes) -> u32 {
        array.length(sizes, self.header.last(sizes))
    }

    /// No call needs more elements, with those that show a store past the end.
    pub fn greatest_length(&self, array: &Array) -> u32 {
        let n = self.header.fixed_size.unwrap_or(MOST_TRIPS);
        let sizes = Sizes { n, m: MOST_ROWS, w: MOST_PITCH, s: 1, t: MOST_STRIDE, k: MOST_OFFSET };
        self.length(array, &sizes) + 2
    }

    fn call(&mut self, n: u32, placement: Placement) -> Call {
        use Flavor::*;
        let sizes = Sizes {
            n,
            m: self.pick(&[1, 2, 2, if n < 20 { 0 } else { 1 }, MOST_ROWS]),
            w: self.pick(&[n, n, n + 1, n + 7, n / 2, 1, MOST_PITCH]),
            s: self.pick(&[1, 1, 1, 2, 3]),
            t: self.pick(&[1, 1, 1, 1, 0, 2, 3, MOST_STRIDE]),
            k: if self.chance(0.8) {
                self.pick(DISTANCES)
            } else {
                self.random.u32(..=MOST_OFFSET)
            },
        };
        let is_guarded = matches!(placement, Placement::EndingAtPage | Placement::StartingAtPage);
        let flavors = [Small, Medium, Medium, Sparse, Random, Random, Random, Extreme];
        let shared = self.chance(0.4).then(|| self.random.usize(..flavors.len()));
        let mut places = Vec::new();
        for position in 0..self.arrays.len() {
            let choice = shared.unwrap_or(self.random.usize(..flavors.len()));
            let array = &self.arrays[position];
            let (slot, bytes) = (position as u32 * SLOT, array.element.bytes());
            // Two elements more show a store past the end.
            let count = self.length(array, &sizes) + if is_guarded { 0 } else { 2 };
            let start = match placement {
                Placement::EndingAtPage => slot + SLOT - PAGE_BYTES - count * bytes,
                Placement::StartingAtPage => slot + PAGE_BYTES,
                _ => slot + PAGE_BYTES + self.random.u32(..16) * bytes,
            };
            let flavor = flavors[if array.is_bounded { choice % 4 } else { choice }];
            let (is_written, is_terminated) = (array.is_written, array.role == Role::Terminated);
            let element = array.element;
            places.push(Place { start, count, element, flavor, is_written, is_terminated });
        }
        if placement == Placement::Overlapping {
            let (moved, onto) = self.pick(&self.overlapping_pairs());
            let far = self.pick(&[n - 1, n, n / 2, 127, 128, 129]);
            let distance = if self.chance(0.75) { self.pick(DISTANCES) } else { far };
            let (base, bytes) = (places[onto].start, distance * places[moved].element.bytes());
            places[moved].start = if self.random.bool() { base + bytes } else { base - bytes };
        }
        Call { sizes, is_guarded, places }
    }
}
