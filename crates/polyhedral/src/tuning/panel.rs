//! Panels of columns around an imperfect nest whose outer loop keeps reading the same matrix.

use std::collections::BTreeMap;

use scoplab_presburger::Result;

use super::Tuner;
use super::decision::{Decision, DecisionKind};
use super::layers::Layers;
use super::nest::{leads, loops_and_body};
use super::shape::{Motion, Shape, Stream};
use super::sink::PANEL_BYTES;
use crate::model::StatementId;
use crate::tree::{Member, ScheduleTree};

impl Tuner<'_> {
    /// Adds a tile loop over the columns that the parts of the body write, if they all agree on it.
    pub(super) fn panels(
        &self,
        loops: &[Member],
        body: &ScheduleTree,
        layers: &mut Layers,
    ) -> Result<Option<Decision>> {
        let ScheduleTree::Sequence(branches) = body else { return Ok(None) };
        let mut columns = Member::new("", BTreeMap::new());
        let mut width = None;
        for branch in branches {
            let statements: Vec<StatementId> = branch.filter.keys().copied().collect();
            let own =
                loops.iter().map(|member| member.restricted_to(&|id| statements.contains(&id)));
            let all: Vec<Member> =
                own.chain(loops_and_body(&branch.child, &statements).0).collect();
            let shapes = leads(self, &all, &layers.scope.restricted_to(&statements));
            let writes_along = |&induction: &usize| {
                shapes
                    .iter()
                    .flat_map(Shape::writes)
                    .any(|write| write.motion[induction] == Motion::Unit)
            };
            let Some(induction) = (loops.len()..all.len()).find(writes_along) else {
                return Ok(None);
            };
            let is_read_again = |stream: &Stream| {
                stream.rank > 1
                    && stream.motion[induction] == Motion::Unit
                    && stream.motion[loops.len() - 1] == Motion::Still
            };
            let reusing = shapes.iter().find(|shape| shape.streams.iter().any(is_read_again));
            if let Some(shape) =
                reusing.filter(|shape| (0..all.len()).any(|k| shape.accumulates_along(k)))
            {
                width = Some(PANEL_BYTES / shape.bytes);
            }
            columns.name.clone_from(&all[induction].name);
            columns.schedule.extend(all[induction].schedule.clone());
        }
        let Some(width) = width.filter(|_| self.options.tile) else { return Ok(None) };
        let is_whole =
            branches.iter().flat_map(|branch| branch.filter.values()).all(Option::is_none);
        if !is_whole || !layers.push_tile(&columns, columns.tiles(width))? {
            return Ok(None);
        }
        if self.options.threads && !layers.scope.live.is_coincident(&columns)? {
            // With a second tile loop, the panels can run in a wavefront.
            layers.push_tile(&loops[0], loops[0].tiles(width))?;
        }
        let reason = "the outer loops come back to a panel of that many columns";
        let action = format!("tile {} by {width}", columns.name);
        Ok(Some(DecisionKind::Tile.on(&layers.scope.statements, action, reason)))
    }
}
