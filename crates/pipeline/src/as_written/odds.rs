//! How the price of the new loops is weighed against that of the source.

use scoplab_polyhedral::model::{AccessKind, Array, Model, Statement};
use scoplab_polyhedral::scheduler::{Transformation, transformations};
use scoplab_polyhedral::tree::Execution;
use scoplab_presburger::Aff;

use crate::plan::Order;
use crate::report::ScheduleOrigin;

/// The share of the new loops' cycles below which the source wins, if the tuner knows them well.
const GLARING_GAIN: f32 = 0.7;
/// The same if it does not.
const CLEAR_GAIN: f32 = 0.85;
/// The same if they only add work.
const NO_LOSS: f32 = 1.03;
/// The same if it has reordered loops that it does not know well: buffers and edges cost more than
/// they seem to, and true sizes are often small.
const PROVEN_GAIN: f32 = 1.2;
/// What sharing a loop is sure to gain, since the price is that of one thread.
const GAIN_OF_THREADS: f32 = 2.0;
/// A smaller speed-up is within the tuner's errors.
const SURE_GAIN: f64 = 2.0;
const UNPROVEN: &str = "no other order of its loops is sure to be faster";
const FEW_ELEMENTS: i64 = 8;

#[derive(Clone, Copy)]
pub(super) struct Odds {
    share: f32,
    /// The source also wins where no price can be had.
    needs_proof: bool,
}

impl Odds {
    /// `None` where the tuner's word stands: the price sees neither caches nor long diagonals.
    pub fn of(order: &Order) -> Option<Odds> {
        use Transformation::*;
        (order.origin == ScheduleOrigin::Optimizer).then_some(())?;
        let (scop, members) = (&order.scop, order.tree.members());
        let changes = transformations(&scop.model, &order.tree);
        let has_cache_tiles =
            members.iter().any(|it| it.tile_size.is_some() && it.register_axis.is_none());
        let is_wavefront = changes.contains(&Skew)
            && !has_cache_tiles
            && members.iter().any(|it| it.register_axis.is_some());
        let is_row = scop.max_depth == 1 && scop.is_nested();
        let is_only_distributed = changes.contains(&Distribute)
            && !changes.contains(&Interchange)
            && !changes.contains(&Fuse)
            && members.iter().all(|it| it.tile_size.is_none());
        let is_checked_dearly =
            (is_row && !scop.assumptions.is_empty()) || (scop.has_inspection() && !has_cache_tiles);
        let is_beyond = is_beyond_the_tuner(&scop.model);
        let needs_proof = is_beyond
            && !is_wavefront
            && (has_cache_tiles || changes.iter().any(|it| *it != Interchange));
        let cache_gain = order.cache_gain.max(1.0) as f32;
        let is_sure =
            matches!(&order.estimates[..], [new, old, ..] if old.cycles > SURE_GAIN * new.cycles);
        let has_cases = scop.model.statements.iter().any(|it| it.domain.disjunct_count() > 1);
        let share = match () {
            // Each case would get a copy of a loop that the vectorizer handles as it stands.
            () if has_cases && is_row && order.only_adds_lanes() => f32::INFINITY,
            () if needs_proof => PROVEN_GAIN / cache_gain,
            () if is_checked_dearly || is_only_distributed => NO_LOSS,
            () if is_beyond => CLEAR_GAIN,
            () if is_wavefront || has_cache_tiles && (is_sure || changes.contains(&Skew)) => {
                return None;
            }
            () => GLARING_GAIN / cache_gain,
        };
        // A single loop inside others is seldom long enough to wake the threads.
        let is_shared = !is_row && members.iter().any(|it| it.execution == Execution::Threads);
        Some(Odds { share: if is_shared { share / GAIN_OF_THREADS } else { share }, needs_proof })
    }

    /// Why the source wins at any price, if it does.
    pub fn foregone(self) -> Option<&'static str> {
        self.share.is_infinite().then_some(UNPROVEN)
    }

    /// Why the source wins at these cycles of its own and of the new loops, if it does.
    pub fn for_source(self, cycles: Option<[f32; 2]>) -> Option<&'static str> {
        match cycles {
            None => self.needs_proof.then_some(UNPROVEN),
            // At the made-up sizes, neither form has run.
            Some([old, new]) if self.needs_proof && old == new => None,
            Some([old, new]) if old >= self.share * new => None,
            Some([old, new]) if old < NO_LOSS * new => {
                Some("its loops are expected to run faster in their own order")
            }
            Some(_) => Some(UNPROVEN),
        }
    }
}

fn is_beyond_the_tuner(model: &Model) -> bool {
    let is_short = |extent: &Aff| extent.as_constant().is_some_and(|it| *it <= FEW_ELEMENTS);
    let is_small =
        |array: &Array| array.element.bytes < 4 || array.extents.iter().flatten().any(is_short);
    let is_conditional = |statement: &Statement| {
        statement.work.scalar_only
            || statement.domain.disjunct_count() > 1
            || (0..statement.depth())
                .any(|it| statement.domain.stride(it).is_ok_and(|it| it.stride > 1))
            || statement.accesses.iter().any(|access| access.kind == AccessKind::MayWrite)
    };
    // The copies of an array hide the gains of the SCoPs inside.
    let has_copies =
        |array: &Array| array.temporary && array.extents.len() > array.renewed_in.len().max(1);
    model.arrays.iter().any(|it| is_small(it) || has_copies(it))
        || model.statements.iter().any(is_conditional)
}
