//! PruneUnprofitable: the SCoPs that are not worth scheduling. A single loop is worth it, since
//! its check tells the vectorizer which arrays are apart.

use scoplab_polyhedral::model::Statement;
use scoplab_presburger::{Aff, Optimum};

use crate::Scop;

/// The run-time check of a nest with fewer instances costs more than any order gains.
const MIN_INSTANCES: i64 = 8;

impl Scop {
    /// Why there is nothing to gain.
    pub fn unprofitable(&self) -> Option<&'static str> {
        let repeated = || self.model.statements.iter().filter(|statement| statement.depth() > 0);
        if self.holds_scop {
            Some("its inner loops have more exact models, and are optimized on their own")
        } else if repeated().all(|statement| statement.work.scalar_only && statement.depth() == 1)
            && repeated().count() == 1
            && !self.has_sparse_rows()
        {
            Some("its only loop holds data-dependent control flow")
        } else if self
            .surroundings
            .inspection
            .inspectors
            .iter()
            .any(|it| !it.repeats.is_empty() && !it.repeats.contains(&false))
        {
            Some("its arrays may overlap, and a check would have to run all their subscripts first")
        } else if repeated().next().is_some() && repeated().all(runs_seldom) {
            Some("its loops run only a few times")
        } else {
            None
        }
    }
}

fn runs_seldom(statement: &Statement) -> bool {
    let length = |dimension: usize| {
        let iterator = Aff::dimension(dimension);
        match (statement.domain.minimum(&iterator), statement.domain.maximum(&iterator)) {
            (Ok(Optimum::Value(least)), Ok(Optimum::Value(greatest))) => {
                (greatest - least + 1).to_i64()
            }
            _ => None,
        }
    };
    let count = (0..statement.depth())
        .try_fold(1i64, |count, dimension| count.checked_mul(length(dimension)?));
    count.is_some_and(|count| count < MIN_INSTANCES)
}
