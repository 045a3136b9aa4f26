//! Rough cycles for ranking the orders of a loop nest, before any instruction is chosen.
//!
//! They are those of an out-of-order core that issues about three arithmetic operations, or two and
//! a half memory accesses, in a cycle.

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
/// An access to a cache line of its own.
pub const FAR_ACCESS: f64 = 3.0;
/// The same in a square tile, whose lines are used again but not prefetched.
pub const TILED_FAR_ACCESS: f64 = 1.6;
pub const FLOAT_LATENCY: f64 = 3.5;
pub const SLOW_LATENCY: f64 = 14.0;
/// Entering a loop.
pub const LOOP: f64 = 6.0;
