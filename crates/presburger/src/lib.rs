//! Exact sets and maps of integer tuples, in isl's notation.
//!
//! A [`Set`] is a union of integer polyhedra that may depend on parameters and use `floor`, `mod`
//! and `exists`. A [`Map`] is a set of pairs. A [`UnionSet`] or [`UnionMap`] holds several with
//! different tuples. [`Aff`], [`PwAff`] and [`PwMultiAff`] are functions. A count is a
//! [`PwPolynomial`].
//!
//! ```
//! use scoplab_presburger::{Map, Set};
//!
//! let domain: Set = "[n] -> { S[i, j] : 0 <= j < i < n }".parse()?;
//! let write: Map = "{ S[i, j] -> A[i + j] }".parse()?;
//! let cells = domain.apply(&write)?.coalesce()?;
//! assert_eq!(cells.to_string(), "[n] -> { A[i0] : 0 < i0 <= 2n - 3 }");
//!
//! // The last instance that writes each cell.
//! let last = write.intersect_domain(&domain)?.inverse().lexmax()?;
//! assert!(last.is_single_valued()?);
//! # Ok::<(), scoplab_presburger::Error>(())
//! ```
//!
//! - Results are exact over the integers and coefficients never overflow. The exceptions have
//!   `approximately` or `hull` in their names; `plainly` marks a cheap test that may miss.
//! - Parameters are identified by name. Dimensions are identified by position; those of a map are
//!   its inputs followed by its outputs. A position that is out of range panics, as in a slice.
//! - An operation that searches returns a [`Result`], and stops when its [`budget`] is used up.

mod aff;
mod basic;
pub mod budget;
mod conjunction;
mod constraint;
mod count;
mod error;
mod function;
mod int;
mod memo;
mod notation;
mod point;
mod relation;
mod row;
mod solver;
mod space;
#[cfg(test)]
mod tests;
mod trace;
mod tuple;
mod union;

pub use aff::{Aff, Floor};
pub use basic::{Basic, BasicMap, BasicSet};
pub use constraint::{Comparison, Constraint};
pub use count::{Polynomial, PwBound, PwPolynomial, Quantity, Rational, Side};
pub use error::{Error, Result};
pub use function::{MultiAff, PwAff, PwMultiAff};
pub use int::Int;
pub use memo::Memo;
pub use notation::{Amounts, Literal};
pub use point::Point;
pub use relation::{Kind, Map, MapKind, Optimum, Relation, Set, SetKind, Stride};
pub use solver::cone::Cone;
pub use solver::program::IntegerProgram;
pub use tuple::Tuple;
pub use union::{Union, UnionMap, UnionSet};

/// The name of a parameter, a tuple or a dimension.
pub type Name = std::sync::Arc<str>;
