//! What the source's loops look like from a statement.

use crate::model::{Model, StatementId};
use crate::tree::ScheduleTree;

impl Model {
    /// The number of source loops around both statements.
    pub fn common_loops(&self, first: StatementId, second: StatementId) -> usize {
        self[first].loops.iter().zip(&self[second].loops).take_while(|(a, b)| a == b).count()
    }

    /// For each dimension of the statement, -1 if its loop counts down and otherwise 1.
    pub fn loop_directions(&self, statement: StatementId) -> Vec<i64> {
        self.loop_steps(statement).into_iter().map(i64::signum).collect()
    }

    /// For each dimension of the statement, what its loop adds to it with each iteration.
    pub fn loop_steps(&self, statement: StatementId) -> Vec<i64> {
        let mut steps = vec![1; self[statement].depth()];
        let mut node = &self.schedule;
        loop {
            node = match node {
                ScheduleTree::Leaf => return steps,
                ScheduleTree::Pack(pack) => &pack.child,
                ScheduleTree::Band(band) => {
                    for member in &band.members {
                        let row = member.of(statement);
                        let Some(dimension) = row.last_dimension() else { continue };
                        let stride = member.stride.unwrap_or(1);
                        let falls = row.dimension_coefficient(dimension).is_negative();
                        steps[dimension] =
                            if falls || steps[dimension] < 0 { -stride } else { stride };
                    }
                    &band.child
                }
                ScheduleTree::Sequence(branches) => {
                    match branches.iter().find(|branch| branch.filter.contains_key(&statement)) {
                        Some(branch) => &branch.child,
                        None => return steps,
                    }
                }
            };
        }
    }
}
