//! The choice between the scheduler's order and the source's.
//!
//! The scheduler knows no machine. It may skew loops until none of them walks along rows, where
//! one did as written.

use scoplab_presburger::Result;

use super::{Options, Tuned, tune};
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
    let tuned = tune(model, dependences, &schedule.tree, options)?;
    if options.force || schedule.reasons.iter().all(|reason| reason.kind != ReasonKind::Skew) {
        return Ok(tuned);
    }
    let as_written = tune(model, dependences, &model.schedule, options)?;
    if as_written.cycles >= tuned.cycles * CLEAR_GAIN {
        return Ok(tuned);
    }
    schedule.reasons = vec![Reason {
        kind: ReasonKind::SourceOrder,
        statements: model.statement_ids().collect(),
        dependence: None,
        text: "the loops are not skewed: they could then be tiled, but would run more slowly"
            .into(),
    }];
    Ok(as_written)
}
