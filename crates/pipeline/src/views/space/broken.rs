//! What an illegal order breaks: the arrows whose ends threads or lanes run at once, and where.

use scoplab_polyhedral::legality::{Breach, Witness};
use scoplab_polyhedral::model::StatementId;
use scoplab_presburger::{Point, Result};
use scoplab_script::Stage;

use super::sample::small;
use crate::report::Arrow;

/// How long the axes must be for one broken dependence to be in the picture.
pub(super) fn witness_reach(stage: &Stage) -> Result<i64> {
    let Some(broken) = stage.broken().first() else { return Ok(0) };
    let witness =
        Witness::smallest(stage.model(), stage.dependences(), broken.dependence, &broken.pairs)?;
    let iterators = witness.iter().flat_map(|it| it.source.1.iter().chain(&it.sink.1));
    Ok(iterators.map(|value| i64::from(small(value)) + 1).max().unwrap_or(0))
}

/// The arrows lie between positions in `instances`, which are those of the stage's model.
pub(super) fn mark(
    stage: &Stage,
    instances: &[(StatementId, Point)],
    arrows: &mut [Arrow],
) -> Result<()> {
    for broken in stage.broken() {
        if !matches!(broken.breach, Breach::Threads(_) | Breach::Vector(_)) {
            continue;
        }
        let (dependence, pairs) = (&stage.dependences()[broken.dependence], broken.pairs.flatten());
        for arrow in arrows.iter_mut().filter(|arrow| !arrow.violated) {
            let [source, target] = [arrow.source, arrow.target].map(|at| &instances[at as usize]);
            if (source.0, target.0) == (dependence.source.statement, dependence.sink.statement) {
                let coordinates = [&source.1.coordinates[..], &target.1.coordinates].concat();
                arrow.violated = pairs.contains(&Point { coordinates, ..source.1.clone() })?;
            }
        }
    }
    Ok(())
}
