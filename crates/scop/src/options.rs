//! What detection looks at, and what it may put into a model.

use scoplab_ir::{Function, Span};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub granularity: Granularity,
    /// Model the bodies of called functions in place of the calls.
    pub inline: bool,
    /// Read bounds, subscripts and base pointers from memory once, before the SCoP.
    pub invariant_loads: bool,
    /// Recover the shape of `A[i * n + j]`.
    pub delinearize: bool,
    /// Keep a data-dependent branch or inner loop as one statement.
    pub opaque_statements: bool,
    /// Let a subscript that is not affine stand for every element that it might select.
    pub approximate_subscripts: bool,
    /// Assume that a branch which ends the program is not taken.
    pub error_paths: bool,
    /// Treat a scalar that is passed by pointer as a variable.
    pub by_reference: bool,
    pub reductions: bool,
    /// Floating-point reductions may change their order.
    pub reassociate: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            granularity: Granularity::default(),
            inline: true,
            invariant_loads: true,
            delinearize: true,
            opaque_statements: true,
            approximate_subscripts: true,
            error_paths: true,
            by_reference: true,
            reductions: true,
            reassociate: false,
        }
    }
}

/// How a run of straight-line code is cut into statements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Granularity {
    /// Not at all.
    Block,
    /// Into groups that pass no scalar to each other.
    #[default]
    ScalarIndependent,
    /// After each assignment to an array.
    Store,
}

/// The parts of a program that may become SCoPs.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    pub function: &'a dyn Fn(&Function) -> bool,
    /// Is given the span of each SCoP that is found.
    pub region: &'a dyn Fn(Span) -> bool,
    /// Given where a region must be whole statements of the text.
    pub joins: Option<&'a Joins<'a>>,
}

/// For a statement inside so many others: whether a region that holds it may start before it, or
/// why none may hold it.
pub type Joins<'a> = dyn Fn(&scoplab_ir::Statement, usize) -> Result<bool, &'static str> + 'a;

impl Selection<'_> {
    pub const ALL: Selection<'static> =
        Selection { function: &|_| true, region: &|_| true, joins: None };
}
