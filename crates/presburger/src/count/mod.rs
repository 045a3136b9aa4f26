//! Counting integer points, and summing and bounding polynomials over them, for all values of the
//! parameters at once.
//!
//! A set is cut into disjoint [polytopes](polytope) whose floors are variables. [`summation`] takes
//! out each variable that has one bound on each side by Faulhaber's formula. What is left goes to
//! Barvinok's method: [`chambers`] finds the vertices, and [`cones`] what each contributes. The time
//! is polynomial in the lengths of the numbers, and exponential in the number of variables.

mod bernstein;
mod bound;
mod chambers;
mod cones;
mod piecewise;
mod polynomial;
pub(crate) mod polytope;
mod rational;
mod summation;

pub use bound::{PwBound, Side};
pub(crate) use piecewise::Pieces;
pub use piecewise::{PwPolynomial, Quantity};
pub use polynomial::Polynomial;
pub use rational::Rational;
