//! Rough cycles for ranking the orders of a loop nest, before any instruction is chosen.
//!
//! They are those of an out-of-order core that issues about three arithmetic operations, or two and
//! a half memory accesses, in a cycle.

use crate::Machine;

pub const OPERATION: f64 = 0.33;
/// A division or a root.
pub const SLOW_OPERATION: f64 = 4.5;
pub const CALL: f64 = 20.0;
pub const ACCESS: f64 = 0.4;
pub const VECTOR_ACCESS: f64 = 0.7;
/// An element that is moved into or out of its lane alone.
pub const LANE_ACCESS: f64 = 0.9;
/// A byte that reaches its lane by a transposition in registers.
pub const TRANSPOSED_BYTE: f64 = 0.15;
/// One of many accesses that each take a line and a page of their own, and may share a cache set.
pub const FAR_ACCESS: f64 = 3.2;
pub const FLOAT_LATENCY: f64 = 3.5;
pub const SLOW_LATENCY: f64 = 14.0;
/// The operations that a core starts before the first has ended.
pub const LOOKAHEAD: f64 = 160.0;
/// Entering a loop.
pub const LOOP: f64 = 6.0;
/// Entering a vector loop, with the tests for its remainder.
pub const VECTOR_LOOP: f64 = 18.0;
/// The bounds and borders of a statement in a loop of a skewed tile.
pub const SKEWED_LOOP: f64 = 22.0;
/// Getting a buffer from the heap, and giving it back.
pub const ALLOCATION: f64 = 150.0;
/// The factor for a tile's edges and its larger code.
pub const TILED: f64 = 1.04;
/// The factor for a line that is also written.
pub const WRITE_BACK: f64 = 1.5;

/// The lines in a row that a prefetcher needs to catch on.
pub const RAMP: f64 = 3.0;

pub struct Cache {
    /// What a loop can count on, beside conflicts and other cores.
    pub bytes: f64,
    /// The cycles that a line takes to get here from the next level.
    pub line: f64,
    /// The further cycles for a line that no prefetcher foresees, of which several overlap.
    pub wait: f64,
}

pub const CACHES: [Cache; 3] = [
    Cache { bytes: (28 << 10) as f64, line: 2.0, wait: 1.0 },
    Cache { bytes: Machine::LEVEL_2_BYTES as f64 * 0.8, line: 4.5, wait: 6.0 },
    Cache { bytes: (6 << 20) as f64, line: 9.0, wait: 20.0 },
];
