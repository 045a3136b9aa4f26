//! What a comparison finds.

use std::fmt::{self, Display, Formatter};

use scoplab_ir::{FunctionId, Span};
use scoplab_presburger::Set;

use crate::extract::LARGEST_SIZE;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    /// The reference: nothing is asked of the second version where this one is undefined.
    First,
    Second,
}

impl Side {
    pub const BOTH: [Side; 2] = [Side::First, Side::Second];

    pub fn index(self) -> usize {
        self as usize
    }

    pub fn name(self) -> &'static str {
        ["first", "second"][self.index()]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub side: Side,
    pub span: Span,
}

pub struct Comparison {
    pub functions: [FunctionId; 2],
    pub answer: Answer,
}

pub enum Answer {
    Equivalent(Claim),
    Different(Box<Counterexample>),
    Unknown { obstacle: Obstacle, tested: Tested },
}

/// When two versions are proved to do the same.
#[derive(Clone)]
pub struct Claim {
    pub sizes: Sizes,
    pub aliasing: Aliasing,
    pub provisos: Vec<Proviso>,
    /// Whether floating-point operations were regrouped.
    pub is_reordered: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Aliasing {
    Any,
    /// None of these, which are written, overlaps another array.
    Separate(Vec<String>),
    /// The same, and `restrict` or their being globals sees to it.
    Promised(Vec<String>),
}

/// Values of the integer parameters.
#[derive(Clone)]
pub struct Sizes {
    /// Those that are taken not to be negative.
    pub natural: Vec<String>,
    /// What holds besides.
    pub condition: Set,
}

/// What a proof takes for granted.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Proviso {
    Contraction,
    SeparateRows,
    ReachesFurther(String),
    Allocation,
    Allocator(String),
    Foreign(String),
    BoundedSizes,
    NoWrappedSubscripts,
    NoDivisionByZero,
    OneThread,
}

/// What stopped a proof.
#[derive(Clone, Debug)]
pub struct Obstacle {
    pub message: String,
    pub places: Vec<Place>,
}

impl From<scoplab_presburger::Error> for Obstacle {
    fn from(error: scoplab_presburger::Error) -> Obstacle {
        let message = match error {
            scoplab_presburger::Error::Exhausted => "the proof takes too many steps".into(),
            other => other.to_string(),
        };
        Obstacle { message, places: Vec::new() }
    }
}

/// The inputs on which the interpreter ran both versions to their end.
#[derive(Clone, Debug, Default)]
pub struct Tested {
    pub inputs: usize,
    /// The least and the greatest value of each integer parameter.
    pub ranges: Vec<(String, i64, i64)>,
}

pub struct Counterexample {
    /// Each number that the function takes, and its value.
    pub arguments: Vec<(String, String)>,
    pub arrays: Vec<InputArray>,
    pub symptom: Symptom,
    /// Where the versions are proved to agree all the same, if that is anywhere worth naming.
    pub agreement: Option<Sizes>,
}

pub struct InputArray {
    pub name: String,
    pub length: u64,
    /// The first ones.
    pub values: Vec<String>,
}

pub enum Symptom {
    Values {
        /// An element in C, or words such as "the result".
        what: String,
        is_element: bool,
        values: [String; 2],
        /// The statement that wrote it last; `None` if it is as it was.
        writers: [Option<Span>; 2],
    },
    /// The second version is undefined, or aborts.
    Fault { message: String, span: Span },
}

fn quoted(names: &[String]) -> String {
    let names: Vec<String> = names.iter().map(|name| format!("`{name}`")).collect();
    match names.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}

impl Sizes {
    /// In isl's notation, without the braces; `None` if it always holds.
    pub fn condition_text(&self) -> Option<String> {
        let cases = self.condition.disjuncts().ok()?.into_iter().map(|case| {
            let text = case.to_relation().to_string();
            Some(text.split_once(": ")?.1.trim_end_matches([' ', '}']).to_owned())
        });
        let cases: Vec<String> = cases.collect::<Option<_>>()?;
        let bracketed = |case: &String| {
            if cases.len() > 1 && case.contains(" and ") {
                format!("({case})")
            } else {
                case.clone()
            }
        };
        Some(cases.iter().map(bracketed).collect::<Vec<_>>().join(" or "))
    }
}

impl Display for Sizes {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match &self.natural[..] {
            [] => write!(out, "for all arguments")?,
            names => write!(out, "for all {} >= 0", names.join(", "))?,
        }
        self.condition_text().map_or(Ok(()), |condition| write!(out, " with {condition}"))
    }
}

impl Display for Aliasing {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let verb = |names: &[String]| if names.len() == 1 { "overlaps" } else { "overlap" };
        match self {
            Aliasing::Any => write!(out, "however the arrays overlap"),
            Aliasing::Separate(names) => {
                write!(out, "if {} {} no other array", quoted(names), verb(names))
            }
            Aliasing::Promised(names) => {
                write!(
                    out,
                    "since {} {} no other array, as the declarations promise",
                    quoted(names),
                    verb(names)
                )
            }
        }
    }
}

impl Display for Proviso {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Proviso::Contraction => write!(out, "`fma(a, b, c)` counts as `a * b + c`"),
            Proviso::SeparateRows => write!(out, "rows behind different pointers do not overlap"),
            Proviso::ReachesFurther(name) => {
                write!(
                    out,
                    "`{name}` is long enough for the second version, which reaches further into it"
                )
            }
            Proviso::Allocation => write!(out, "allocations succeed"),
            Proviso::Allocator(name) => {
                write!(out, "`{name}` gives a new block that is long enough")
            }
            Proviso::Foreign(name) => write!(out, "`{name}` does not touch the arrays"),
            Proviso::BoundedSizes => write!(out, "no size exceeds 2^{}", LARGEST_SIZE.ilog2()),
            Proviso::NoWrappedSubscripts => write!(out, "no subscript or length wraps around"),
            Proviso::NoDivisionByZero => {
                write!(out, "the second version divides no integer by zero")
            }
            Proviso::OneThread => write!(out, "OpenMP's loops have no races"),
        }
    }
}

impl Display for Tested {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let range = |(name, least, most): &(String, i64, i64)| match least == most {
            true => format!("{name} = {least}"),
            false => format!("{name} from {least} to {most}"),
        };
        let ranges: Vec<String> = self.ranges.iter().map(range).collect();
        match (self.inputs, ranges.is_empty()) {
            (0, _) => write!(out, "no input could be run on both"),
            (1, true) => write!(out, "they agree on the one input that was run"),
            (count, true) => write!(out, "they agree on {count} generated inputs"),
            (count, false) => {
                write!(out, "they agree on {count} generated inputs, with {}", ranges.join(", "))
            }
        }
    }
}
