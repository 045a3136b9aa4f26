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
        let mut directions = vec![1; self[statement].depth()];
        let mut node = &self.schedule;
        loop {
            node = match node {
                ScheduleTree::Leaf => return directions,
                ScheduleTree::Pack(pack) => &pack.child,
                ScheduleTree::Band(band) => {
                    for row in band.members.iter().map(|member| member.of(statement)) {
                        if let Some(dimension) = row.last_dimension()
                            && row.dimension_coefficient(dimension).is_negative()
                        {
                            directions[dimension] = -1;
                        }
                    }
                    &band.child
                }
                ScheduleTree::Sequence(branches) => {
                    match branches.iter().find(|branch| branch.filter.contains_key(&statement)) {
                        Some(branch) => &branch.child,
                        None => return directions,
                    }
                }
            };
        }
    }
}
