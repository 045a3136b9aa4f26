//! Whether a new order gains enough to pay for a run-time check that runs loops of its own.

use scoplab_polyhedral::scheduler::{Transformation, transformations};
use scoplab_polyhedral::tree::ScheduleTree;
use scoplab_polyhedral::tuning::{Decision, DecisionKind};

use scoplab_scop::Scop;

use crate::plan::Unchanged;

/// Sorting a row takes as long as some 30 instances in a bad order, and ten times as many in lanes.
const FEW_INSTANCES: i64 = 32;
const MANY_INSTANCES: i64 = 256;

/// The instances that there must be for each row that the check sorts.
pub(crate) fn instances_per_row(
    scop: &Scop,
    tree: &ScheduleTree,
    decisions: &[Decision],
) -> Result<i64, Unchanged> {
    let model = &scop.model;
    let decided = |kinds: &[DecisionKind]| decisions.iter().any(|it| kinds.contains(&it.kind));
    let moves = transformations(model, tree);
    // As written, a store of a byte may change any pointer, which keeps its loop out of lanes.
    let stores_bytes =
        model.accesses().any(|(_, it)| it.is_write() && model[it.array].element.bytes == 1);
    if stores_bytes
        || scop.shares_sparse_rows()
        || moves.contains(&Transformation::Interchange)
        || decided(&[DecisionKind::Interchange, DecisionKind::UnrollAndJam])
    {
        Ok(FEW_INSTANCES)
    } else if moves.contains(&Transformation::Fuse)
        || decisions.iter().any(|it| it.kind != DecisionKind::Vectorize)
    {
        Ok(MANY_INSTANCES)
    } else {
        Err(Unchanged::Because(
            "its loops are in a good order, so a check for overlap would only cost time".into(),
        ))
    }
}
