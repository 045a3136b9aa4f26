//! Statements. Control flow is structured: every jump leaves a construct that encloses it.

use crate::{Expr, FunctionId, Place, Span, VarId, define_id};

define_id!(
    /// Names a loop, a switch or a block; unique in its function.
    Label
);

pub type Block = Vec<Statement>;

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StatementKind {
    /// Creates a local variable without a value, until the end of the enclosing [`Block`]. Every
    /// variable but parameters and induction variables of [`CountedLoop`]s is declared before it is
    /// used.
    Declare(VarId),
    /// The value has the place's type. `x += e` is `x = x + e`.
    Assign(Place, Expr),
    /// Fills a place with zero bytes, as an aggregate's initializer does first.
    Zero(Place),
    Call(Call),
    If(Expr, Block, Block),
    Loop(Box<Loop>),
    Counted(Box<CountedLoop>),
    Switch(Switch),
    /// A scope. A forward `goto` is a `Break` out of a labelled one.
    Block(Option<Label>, Block),
    /// Goes on after the enclosing loop, switch or block of that label.
    Break(Label),
    /// Goes on at the `step` of the enclosing loop of that label.
    Continue(Label),
    Return(Option<Expr>),
    /// The text after `#pragma`, with macros expanded. It does nothing when run.
    Pragma(String),
    Versioned(Box<Versioned>),
}

impl Statement {
    pub fn new(kind: StatementKind, span: Span) -> Statement {
        Statement { kind, span }
    }

    pub fn assign(place: Place, value: Expr) -> Statement {
        let span = place.span.to(value.span);
        Statement::new(StatementKind::Assign(place, value), span)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// Has the callee's result type; its address is worked out after the call.
    pub result: Option<Place>,
    pub callee: Callee,
    /// Converted to the parameters' types; variadic ones are promoted.
    pub arguments: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Callee {
    Direct(FunctionId),
    /// A pointer to a function.
    Indirect(Expr),
    Variadic(VariadicOp),
}

/// A macro of `stdarg.h`. Each argument points at the one record of a `va_list`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariadicOp {
    /// Only in a variadic function.
    Start,
    /// `va_arg`, for the type of the call's result, which it always has.
    Next,
    /// To the first argument from the second.
    Copy,
    End,
}

impl VariadicOp {
    pub fn name(self) -> &'static str {
        match self {
            Self::Start => "va_start",
            Self::Next => "va_arg",
            Self::Copy => "va_copy",
            Self::End => "va_end",
        }
    }

    pub fn arity(self) -> usize {
        if self == Self::Copy { 2 } else { 1 }
    }
}

/// A loop of the source. A `for` loop's initialization comes before it, as ordinary statements.
///
/// Each iteration runs `prelude`, tests `condition`, then runs `body` and `step`. A `do` loop
/// enters its first iteration at `body`.
#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    pub label: Label,
    pub form: LoopForm,
    /// The side effects of the source's condition.
    pub prelude: Block,
    pub condition: Expr,
    pub body: Block,
    pub step: Block,
    /// `for (…)` or `while (…)`, or the keyword `do`: what a verdict on this loop points at.
    pub header: Span,
    /// The `#pragma omp` lines directly above it, from the top, without `#pragma`.
    pub pragmas: Vec<(String, Span)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopForm {
    For,
    While,
    Do,
    /// Stands for `goto`s that are not plain exits; the user wrote no loop here.
    Dispatch,
    /// A `for` loop of a run-time check, which is neither worth vectorizing nor reported on.
    Check,
}

/// A generated loop: `for (long induction = start; induction < end; induction += step)`.
///
/// Both bounds are `long` and evaluated once. The body neither assigns the induction variable nor
/// jumps out, and the induction variable is dead afterwards.
#[derive(Clone, Debug, PartialEq)]
pub struct CountedLoop {
    pub induction: VarId,
    pub start: Expr,
    pub end: Expr,
    /// Positive.
    pub step: i64,
    pub body: Block,
    pub marks: LoopMarks,
}

/// What the optimizer proved and chose for a loop. Running it in order is always right.
///
/// Variables declared in the body are private to an iteration, and so to a lane or a thread.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LoopMarks {
    /// For listings: "tiles of i".
    pub description: String,
    pub origin: Option<LoopOrigin>,
    /// Run this many iterations in lockstep, each statement for all of them before the next. A
    /// power of two that may span several machine vectors. The body may hold branches and loops.
    pub lanes: Option<u32>,
    /// Any other number of lanes is right too, and the back end may take a better one.
    pub lanes_are_advice: bool,
    /// The size of the registers that the lanes were chosen for.
    pub vector_bytes: u32,
    /// Share the iterations among threads; they are independent.
    pub threads: bool,
    /// In the simulation of a GPU: the threads do not wait for each other at its end, and each goes
    /// on with the same iteration of the next loop on threads.
    pub nowait: bool,
    /// Repeat the body this many times an iteration.
    pub unroll: Option<u32>,
    /// Scalar variables from outside that the body only updates as `x = x op e`, and for which
    /// lanes or threads may each keep a partial result.
    pub reductions: Vec<(VarId, ReductionOp)>,
}

/// The part of a schedule that a loop was generated from, by which a back end reports on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LoopOrigin {
    /// The position of the SCoP among those that were rebuilt.
    pub scop: usize,
    /// The position of the band member in its schedule tree.
    pub member: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ReductionOp {
    Add,
    Multiply,
    BitAnd,
    BitOr,
    BitXor,
    Min,
    Max,
}

/// Control enters at the matching arm and falls through the later ones.
#[derive(Clone, Debug, PartialEq)]
pub struct Switch {
    pub label: Label,
    /// An integer, `int` or wider.
    pub value: Expr,
    pub arms: Vec<SwitchArm>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SwitchArm {
    pub values: Vec<i128>,
    pub is_default: bool,
    pub body: Block,
}

/// An optimized SCoP: `if (check) optimized else original`.
#[derive(Clone, Debug, PartialEq)]
pub struct Versioned {
    /// Holds where everything that the model assumed is true.
    pub check: Expr,
    pub optimized: Block,
    /// Empty where the check is the constant 1.
    pub original: Block,
    /// The largest size that the check leaves to `original` for being small, up to 255.
    pub largest_size: u8,
}
