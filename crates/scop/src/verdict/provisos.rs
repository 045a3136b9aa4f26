//! The assumptions that the verdict "parallel" or "reduction" rests on, in words.

use std::collections::BTreeMap;

use scoplab_polyhedral::model::LoopId;

use super::list;
use crate::inspection::described;
use crate::storage::Storage;
use crate::symbolic::Object;
use crate::{AssumptionKind, Scop};

/// Longer conditions are left to the list of run-time checks.
const LONGEST_CONDITION: usize = 40;

impl Scop {
    /// Such as ", provided that `x` and `y` do not overlap, which a run-time check can tell".
    pub(super) fn provisos(&self, source_loop: LoopId) -> String {
        let mut checked: Vec<String> = self.apartness(source_loop, true).into_iter().collect();
        let mut kinds: Vec<(&str, Vec<&str>)> = Vec::new();
        // Where all shapes are declared, only the check for overlap asks about their sizes.
        let is_declared = |it: &Storage| {
            it.layout.natural.as_ref().is_some_and(|axes| axes.len() >= it.axes.len())
        };
        let is_needed =
            |kind| kind != AssumptionKind::Shape || !self.storage.iter().all(is_declared);
        for assumption in self.assumptions.iter().filter(|it| is_needed(it.kind)) {
            let Some(clause) = clause(assumption.kind) else { continue };
            match kinds.iter_mut().find(|(known, _)| *known == clause) {
                Some((_, claims)) => claims.push(&assumption.claim),
                None => kinds.push((clause, vec![&assumption.claim])),
            }
        }
        checked.extend(kinds.into_iter().map(|(clause, claims)| match claims.join(" and ") {
            all if all.len() <= LONGEST_CONDITION => format!("{clause} ({all})"),
            _ => clause.into(),
        }));
        let mut text = String::new();
        if !checked.is_empty() {
            text = format!(
                ", provided that {}, which a run-time check can tell",
                list(&checked, "and")
            );
        }
        if let Some(unchecked) = self.apartness(source_loop, false) {
            let opening = if text.is_empty() { "provided that" } else { "and that" };
            text += &format!(", {opening} {unchecked}, which no check can tell");
        }
        text
    }

    /// That what the loop writes is apart from the rest of what it touches.
    fn apartness(&self, source_loop: LoopId, is_checked: bool) -> Option<String> {
        let mut is_written: BTreeMap<&Object, bool> = BTreeMap::new();
        let body =
            self.model.statement_ids().filter(|&id| self.model[id].loops.contains(&source_loop));
        for (used, reference) in body.flat_map(|id| self.code(id).references()) {
            *is_written.entry(&reference.address.object).or_default() |= used.is_write;
        }
        let (mut written, mut read) = (Vec::new(), Vec::new());
        for pair in self.apart.iter().filter(|pair| pair.is_checked == is_checked) {
            let roles =
                [0, 1].map(|it| is_written.get(&pair.objects[it].0).copied().or(pair.followed[it]));
            if roles.contains(&Some(true)) && !roles.contains(&None) {
                for ((_, name), role) in pair.objects.iter().zip(roles) {
                    let names = if role == Some(true) { &mut written } else { &mut read };
                    let name = described(name);
                    names.extend((!names.contains(&name)).then_some(name));
                }
            }
        }
        match &written[..] {
            [] => None,
            [only] if read.len() > 1 && only.starts_with('`') => {
                Some(format!("{only} does not overlap {}", list(&read, "or")))
            }
            _ => Some(format!("{} do not overlap", list(&[written, read].concat(), "and"))),
        }
    }
}

/// `None` for overlap, and for what only generated code needs.
fn clause(kind: AssumptionKind) -> Option<&'static str> {
    Some(match kind {
        AssumptionKind::InBounds => "subscripts stay inside their rows",
        AssumptionKind::Shape => "the recovered shapes hold",
        AssumptionKind::NoWrap => "no integer wraps around",
        AssumptionKind::LoopEnds => "the loops end",
        AssumptionKind::ErrorPath => "no error path is taken",
        AssumptionKind::Step => "the steps lead towards the bounds",
        AssumptionKind::Table => "the tables of subscripts keep their first values",
        AssumptionKind::NoOverlap
        | AssumptionKind::LoopRuns
        | AssumptionKind::InvariantLoad
        | AssumptionKind::NoOverflow
        | AssumptionKind::EnoughWork
        | AssumptionKind::LargeEnough
        | AssumptionKind::Offset => return None,
    })
}
