//! What became of each loop of the source, in the words of the emitted code.

use scoplab_codegen::low::{Deed, Remark};
use scoplab_polyhedral::model::{LoopId, Model};
use scoplab_polyhedral::tree::{Execution, Member, RegisterAxis};
use scoplab_scop::SourceLoop;

use super::lanes::plan;
use super::schedule::transformations;
use crate::Session;
use crate::emitted::{Emitted, MemberRemarks};

impl Session {
    pub(super) fn loop_outcome(&self, source_loop: &SourceLoop) -> String {
        let modelled = source_loop.modelled;
        let emitted = modelled.and_then(|(index, id)| Some((self.emitted(index)?, index, id)));
        let sentences = match &emitted {
            Some((emitted, index, id)) => {
                [self.outcome(emitted, *id)].into_iter().chain(self.proviso(*index)).collect()
            }
            None => {
                let left = modelled
                    .map_or("Left as written: only loops in a SCoP are reordered.".into(), |it| {
                        self.why_as_written(it.0)
                    });
                match self.lanes_as_written(source_loop.header) {
                    Some(Ok(summary)) => [
                        vec![format!("This loop is vectorized in {} lanes.", summary.lanes)],
                        plan(&summary),
                    ]
                    .concat(),
                    Some(Err(refusal)) => {
                        vec![left, format!("It stays scalar: {}.", self.reason(&refusal))]
                    }
                    None => vec![left],
                }
            }
        };
        let is_own = |it: &Remark| match (it.origin, &emitted) {
            (None, _) => it.span == source_loop.header,
            (Some(origin), Some((emitted, _, id))) => emitted
                .member_at(origin)
                .is_some_and(|it| scans(&emitted.order.scop.model, it, *id)),
            _ => false,
        };
        [sentences, self.small_versions(is_own)].concat().join(" ")
    }

    /// For a SCoP inside another that is rewritten too.
    pub(super) fn proviso(&self, index: usize) -> Option<String> {
        let line = self.range(self.enclosing_rewrite(index)?.span).line;
        Some(format!(
            "That code runs only where the run-time check of the SCoP from line {line} fails."
        ))
    }

    fn outcome(&self, emitted: &Emitted, source_loop: LoopId) -> String {
        let model = &emitted.order.scop.model;
        let own = || emitted.members().filter(|(member, _)| scans(model, member, source_loop));
        let deeds = distinct(own().flat_map(|(member, remarks)| deeds(member, remarks)));
        let others = transformations(emitted);
        let done = match (deeds.is_empty(), others.is_empty()) {
            (false, _) => format!("This loop is {}.", deeds.join(", ")),
            (true, false) => format!("Kept as a plain loop; its SCoP gets: {}.", others.join(", ")),
            (true, true) => "Generated again in the same order.".into(),
        };
        let has_lanes = own().any(|(it, _)| matches!(it.execution, Execution::Vector { .. }));
        let declined = own().filter_map(|(_, remarks)| remarks.declined.as_ref()).map(|declined| {
            let subject =
                if has_lanes && declined.stays == "scalar" { "A part of it" } else { "It" };
            format!("{subject} stays {}: {}.", declined.stays, self.reason(&declined.refusal))
        });
        let widest = own().filter_map(|(_, remarks)| remarks.plan).max_by_key(|plan| plan.lanes);
        distinct([done].into_iter().chain(widest.iter().flat_map(plan)).chain(declined)).join(" ")
    }
}

pub(super) fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    texts.fold(Vec::new(), |mut kept, text| {
        if !kept.contains(&text) {
            kept.push(text);
        }
        kept
    })
}

/// Whether the source loop is the innermost that the member moves along, for some statement.
fn scans(model: &Model, member: &Member, source_loop: LoopId) -> bool {
    member.schedule.iter().any(|(&statement, row)| {
        let loops = &model[statement].loops;
        row.last_dimension().is_some_and(|dimension| loops.get(dimension) == Some(&source_loop))
    })
}

fn deeds(member: &Member, remarks: &MemberRemarks) -> impl Iterator<Item = String> + use<> {
    let is_skewed = member.schedule.values().any(|row| row.dimension_terms().count() > 1);
    let cut = member.tile_size.and_then(|size| match member.register_axis {
        None => Some(format!("tiled by {size}")),
        Some(RegisterAxis::Unrolled) => Some(format!("unrolled and jammed by {size}")),
        // The member inside the strips has the lanes.
        Some(RegisterAxis::Lanes) => None,
    });
    let execution = match (member.execution, remarks.unrolled) {
        (Execution::Vector { lanes }, _) => Some(format!("vectorized in {lanes} lanes")),
        (Execution::Threads, _) => Some(match remarks.plan {
            Some(plan) => format!("run on threads, vectorized in {} lanes", plan.lanes),
            None => "run on threads".into(),
        }),
        (_, Some(Deed::UnrolledFully)) if member.tile_size.is_none() => {
            Some("unrolled fully".into())
        }
        (Execution::Unrolled { times }, _) | (_, Some(Deed::Unrolled(times))) => {
            Some(format!("unrolled by {times}"))
        }
        _ => None,
    };
    let mixed = if member.is_collapsed { "collapsed with another" } else { "skewed" };
    [is_skewed.then(|| mixed.into()), cut, execution].into_iter().flatten()
}
