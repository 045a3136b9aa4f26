//! Why a construct cannot be part of a SCoP.

use scoplab_ir::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    pub kind: RejectionKind,
    /// The construct itself.
    pub span: Span,
    pub message: String,
}

macro_rules! rejection_kinds {
    ($($variant:ident $name:literal $help:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum RejectionKind { $($variant,)* }

        impl RejectionKind {
            pub const ALL: &[RejectionKind] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// What the user could do about it.
            pub fn help(self) -> &'static str {
                match self { $(Self::$variant => $help,)* }
            }
        }
    };
}

rejection_kinds! {
    Unstructured "unstructured"
        "Write the control flow with loops and `if`; a `goto` may only leave what encloses it.",
    Jump "jump" "Record the event in a variable, and jump after the loop.",
    NoInductionVariable "no-induction-variable"
        "Count the iterations with an integer that changes by the same constant each time.",
    Step "step"
        "Make the step a constant, as `#define` or `-D` does; or count 0, 1, 2, … in a variable of its own, and multiply that by the step.",
    Bound "bound"
        "Compare the induction variable with a sum of outer induction variables and values that the loop leaves alone.",
    NoExit "no-exit" "Give the loop a condition that its induction variable reaches.",
    SeveralExits "several-exits"
        "Find the last iteration in a loop of its own, then run a counted loop up to it.",
    Condition "condition" "Write the choice as `?:`, or allow opaque statements.",
    Subscript "subscript"
        "Use sums of induction variables times constants, or allow approximate subscripts.",
    BasePointer "base-pointer"
        "Keep the pointer fixed or swap it in every iteration, and select the data with a subscript.",
    MixedElements "mixed-elements" "Access the memory through one element type inside the loop.",
    Call "call" "Move the call out of the loop, or into a loop of its own.",
    IndirectCall "indirect-call" "Call the function by name, so that it can be inlined.",
    Volatile "volatile" "Copy the value to an ordinary variable outside the loop.",
    Overlap "overlap" "Declare the pointers `restrict`, if they never overlap.",
    Uninitialized "uninitialized" "Give the variable a value before the loop.",
    IntegerToPointer "integer-to-pointer" "Compute the address by pointer arithmetic.",
    Allocation "allocation" "Allocate the memory before the loop.",
    TooComplex "too-complex" "Simplify the conditions, or split the loop nest.",
    Skipped "skipped" "Remove the mark or the option that leaves it out.",
}

impl Rejection {
    pub(crate) fn new(kind: RejectionKind, span: Span, message: impl Into<String>) -> Rejection {
        Rejection { kind, span, message: message.into() }
    }
}
