//! The [`Program`]: typed, structured C that every stage reads or writes.
//!
//! It is not SSA. Variables, loops and multi-dimensional subscripts survive under the user's
//! names, so every region has one entry and the program prints back as readable C. Expressions
//! have no side effects and spell out every conversion; all effects are [`Statement`]s. The
//! meaning is that of C on LP64 with a signed `char`, on every engine.

mod bits;
mod diagnostic;
mod expr;
mod id;
mod math;
pub mod print;
mod program;
mod source;
mod statement;
mod types;
mod verify;
pub mod visit;

pub use bits::*;
pub use diagnostic::*;
pub use expr::*;
pub use id::*;
pub use math::*;
pub use program::*;
pub use source::*;
pub use statement::*;
pub use types::*;
pub use verify::verify;
