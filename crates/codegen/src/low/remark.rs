//! What the passes did with loops, for the report.

use scoplab_ir::{LoopOrigin, Span};

#[derive(Clone, Copy, Debug)]
pub struct Remark {
    /// For a loop that the optimizer generated.
    pub origin: Option<LoopOrigin>,
    /// The header of the source's loop.
    pub span: Span,
    /// It lies in the fallback of a run-time check.
    pub is_fallback: bool,
    pub deed: Deed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Deed {
    Vectorized(Summary),
    /// It has versions in lanes for these, whatever became of the general one.
    ByChannels(Counts),
    /// It has a version for each of these values of a size that bounds the loops inside it.
    BySize(Counts),
    Threaded,
    /// The copies of the body in one iteration.
    Unrolled(u32),
    UnrolledFully,
    NotVectorized(Refusal),
}

/// A set of small numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Counts(pub(crate) u32);

impl Counts {
    pub fn counts(self) -> impl Iterator<Item = u32> {
        (0..u32::BITS).filter(move |it| self.0 >> it & 1 == 1)
    }
}

/// A vector plan in short.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    /// Of its widest copy.
    pub lanes: u32,
    /// Of the narrowest lanes that it loads or stores.
    pub bits: u32,
    /// The estimates for an iteration, without lanes and with them, if the plan was priced.
    pub cycles: Option<(f32, f32)>,
    traits: u32,
}

/// What a plan does beyond loading, computing and storing adjacent elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trait {
    OverlapCheck,
    Fences,
    Versions,
    SmallValues,
    Peeled,
    Masks,
    Strides,
    Gathers,
    Scatters,
    Reduction,
    WholeSum,
    Selection,
    Recurrence,
    Serial,
    Reversed,
    Search,
    InnerLoops,
    Packs,
    Restarts,
    Calls,
}

const WORDS: [(Trait, &str); 20] = [
    (Trait::OverlapCheck, "checks at run time that its arrays do not overlap too closely"),
    (
        Trait::Versions,
        "has a version for adjacent elements, or for each outcome of a fixed condition",
    ),
    (Trait::Fences, "goes on without lanes once it gathers from memory that it stores to"),
    (Trait::SmallValues, "has a version for invariants that fit its narrow lanes"),
    (Trait::Peeled, "runs its first iterations apart"),
    (Trait::Masks, "masks the accesses under conditions"),
    (Trait::Strides, "sorts elements that lie apart into lanes"),
    (Trait::Gathers, "gathers elements"),
    (Trait::Scatters, "scatters elements"),
    (Trait::Reduction, "keeps a partial result in each lane"),
    (Trait::WholeSum, "reorders a sum only while it is of whole numbers that cannot round"),
    (Trait::Selection, "keeps the best or last match of each lane"),
    (Trait::Recurrence, "hands values on from lane to lane"),
    (Trait::Serial, "runs a recurrence lane by lane, or as a scan"),
    (Trait::Reversed, "searches for its last match from the end"),
    (Trait::Search, "looks ahead for its end, within the pages that it reads anyway"),
    (Trait::InnerLoops, "repeats its inner loop until the last lane is done"),
    (Trait::Packs, "computes like statements in the same vectors"),
    (Trait::Restarts, "starts again where a subscript wraps, or a store reaches a fixed element"),
    (Trait::Calls, "goes on without lanes from the first iteration that calls a function"),
];

impl Summary {
    pub(crate) fn new(lanes: u32, bits: u32) -> Summary {
        Summary { lanes, bits, cycles: None, traits: 0 }
    }

    pub(crate) fn add(&mut self, feature: Trait, holds: bool) {
        self.traits |= u32::from(holds) << feature as u32;
    }

    pub fn has(&self, feature: Trait) -> bool {
        self.traits >> feature as u32 & 1 == 1
    }

    /// Phrases that each follow "it".
    pub fn steps(&self) -> impl Iterator<Item = &'static str> {
        WORDS.into_iter().filter(|entry| self.has(entry.0)).map(|entry| entry.1)
    }
}

/// Why a loop stays scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub reason: &'static str,
    /// The code that is to blame, if some is.
    pub span: Option<Span>,
}

impl Refusal {
    pub(crate) fn because(reason: &'static str) -> Refusal {
        Refusal { reason, span: None }
    }

    pub(crate) fn at(span: Span, reason: &'static str) -> Refusal {
        Refusal { reason, span: Some(span) }
    }
}
