//! Tells which widened loops ended up with vector code. One that is widened may still be too short
//! for a vector, or have each operation folded back into its single lanes.

use std::collections::BTreeSet;
use std::ops::Range;

use scoplab_ir::{Id, LoopOrigin};

use super::plan::Plan;
use crate::build::Builder;
use crate::low::*;

/// How much a builder has made so far.
pub(super) struct Progress {
    values: usize,
    vector_stores: usize,
}

impl Progress {
    pub fn of(builder: &Builder) -> Progress {
        Progress { values: builder.body.values.len(), vector_stores: builder.vector_stores }
    }
}

pub(super) struct Attempt {
    origin: Option<LoopOrigin>,
    /// Zero if no copy was widened.
    lanes: u32,
    /// The numbers of the values that were made for it.
    values: Range<usize>,
    stores_vectors: bool,
}

impl Attempt {
    pub fn of(plan: &Plan, start: Progress, builder: &Builder) -> Attempt {
        let end = Progress::of(builder);
        Attempt {
            origin: plan.repeated.notes.origin,
            lanes: plan.widest.get(),
            values: start.values..end.values,
            stores_vectors: end.vector_stores > start.vector_stores,
        }
    }
}

/// The body must be free of dead code.
pub(super) fn confirm(body: &mut Body, attempts: Vec<Attempt>) {
    let mut vectors = BTreeSet::new();
    body.region.for_each_node(&mut |node| {
        let results = node.results().iter().filter(|&&value| body.ty(value).is_vector());
        vectors.extend(results.map(|value| value.index()));
    });
    for Attempt { origin, lanes, values, stores_vectors } in attempts {
        let refused = |reason| Deed::NotVectorized(Refusal::because(reason));
        let deed = match lanes {
            0 => refused("it has too few iterations to fill a vector"),
            _ if stores_vectors || vectors.range(values).next().is_some() => {
                Deed::Vectorized(lanes)
            }
            _ => refused("none of its operations has a vector instruction"),
        };
        body.remark(origin, deed);
    }
}
