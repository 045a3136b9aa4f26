//! The choice between the scheduler's order and the source's.
//!
//! The scheduler knows no machine. It may skew loops until none of them walks along rows, where
//! one did as written, and it may move a loop over tiles inside the loops of a tile.

use scoplab_presburger::Result;

use super::extent::Extents;
use super::{Options, Tuned, Tuner};
use crate::dependences::Dependences;
use crate::model::Model;
use crate::scheduler::{Reason, ReasonKind, Schedule};

/// The share of the cycles below which the source's order wins; the model does not see the
/// locality that the scheduler gains.
const CLEAR_GAIN: f64 = 0.75;

/// Tunes the schedule, or the source's order if that is much faster. The schedule's reasons are
/// then replaced.
pub fn tune_best(
    model: &Model,
    dependences: &Dependences,
    schedule: &mut Schedule,
    options: &Options,
) -> Result<Tuned> {
    let tuner = Tuner { model, options, extents: Extents::of(model)? };
    let as_written = || tuner.whole(dependences, &model.schedule);
    let (tuned, text) = if tuner.extents.has_tile_loops() {
        (as_written()?, "the loops are tiled by hand, so only those within a tile are reordered")
    } else {
        let tuned = tuner.whole(dependences, &schedule.tree)?;
        let is_skewed = schedule.reasons.iter().any(|reason| reason.kind == ReasonKind::Skew);
        let other = (is_skewed && !options.force).then(as_written).transpose()?;
        let Some(other) = other.filter(|other| other.cycles < tuned.cycles * CLEAR_GAIN) else {
            return Ok(tuned);
        };
        (other, "the loops are not skewed: they could then be tiled, but would run more slowly")
    };
    schedule.reasons = vec![Reason {
        kind: ReasonKind::SourceOrder,
        statements: model.statement_ids().collect(),
        dependence: None,
        text: text.into(),
    }];
    Ok(tuned)
}
