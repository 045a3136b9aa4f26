//! The step `auto`: the optimizer takes the outermost nests that no step has changed.

use std::collections::BTreeSet;

use crate::model::StatementId;
use crate::scheduler::schedule_some;
use crate::script::Stage;
use crate::script::fault::Attempt;
use crate::script::nest::{Node, filter, nodes_of, statements};

impl Stage {
    pub(super) fn optimize_the_rest(&mut self, edited: &BTreeSet<StatementId>) -> Attempt<()> {
        let is_edited = |node: &Node| !node.statements().is_disjoint(edited);
        let mut body = Vec::new();
        for nests in self.nest.body.chunk_by(|a, b| is_edited(a) == is_edited(b)) {
            if is_edited(&nests[0]) {
                body.extend_from_slice(nests);
                continue;
            }
            let own = Vec::from_iter(statements(nests));
            let found =
                schedule_some(&self.model, &self.dependences, &self.options.scheduler, &own)?;
            body.extend(nodes_of(&found.tree, &filter(nests)?)?);
        }
        self.nest.body = body;
        Ok(())
    }
}
