//! The vectorizer's plans in words, and what it did with the loops that stay as written.

use scoplab_codegen::low::{Counts, Deed, Refusal, Remark, Summary};
use scoplab_ir::Span;

use super::outcome::distinct;
use crate::Session;

/// Sentences on how a loop runs in lanes.
pub(super) fn plan(summary: &Summary) -> Vec<String> {
    let steps: Vec<&str> = summary.steps().collect();
    let steps = (!steps.is_empty()).then(|| format!("It {}.", steps.join("; ")));
    let narrow =
        (summary.bits < 32).then(|| format!("Its narrowest lanes have {} bits.", summary.bits));
    let cycles = summary.cycles.map(|(scalar, vector)| {
        format!(
            "Estimated cycles for an iteration: {vector:.2}, against {scalar:.2} without lanes."
        )
    });
    [steps, narrow, cycles].into_iter().flatten().collect()
}

fn alternatives(counts: Counts) -> String {
    let counts = Vec::from_iter(counts.counts().map(|it| it.to_string()));
    match &counts[..] {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => counts.concat(),
    }
}

impl Session {
    /// Sentences on the versions of a loop for small sizes. `is_own` tells its remarks.
    pub(super) fn small_versions(&self, is_own: impl Fn(&Remark) -> bool) -> Vec<String> {
        let sentence = |remark: &Remark| match remark.deed {
            Deed::ByChannels(counts) if !remark.is_fallback => Some(format!(
                "It has versions in lanes for elements that come in groups of {}.",
                alternatives(counts)
            )),
            Deed::BySize(counts) => Some(format!(
                "{} versions for when the size of the loops inside it is {}.",
                if remark.is_fallback { "As written, it has" } else { "It has" },
                alternatives(counts)
            )),
            _ => None,
        };
        distinct(self.remarks().iter().filter(|it| is_own(it)).filter_map(sentence))
    }

    /// The widest plan among the copies of a loop as written, or else why it has none.
    pub(super) fn lanes_as_written(&self, header: Span) -> Option<Result<Summary, Refusal>> {
        let own = self
            .remarks()
            .iter()
            .filter(|it| it.origin.is_none() && !it.is_fallback && it.span == header);
        let outcomes = own.filter_map(|remark| match remark.deed {
            Deed::Vectorized(summary) => Some(Ok(summary)),
            Deed::NotVectorized(refusal) => Some(Err(refusal)),
            _ => None,
        });
        outcomes.max_by_key(|outcome| outcome.map(|summary| summary.lanes).ok())
    }

    /// For a SCoP that stays as written: the lines of its loops that have lanes, and how many.
    pub(super) fn vector_loops(&self, index: usize) -> Vec<(u32, u32)> {
        let loops =
            self.detection().loops.iter().filter(|it| it.modelled.is_some_and(|it| it.0 == index));
        let lanes =
            |header| Some((self.range(header).line, self.lanes_as_written(header)?.ok()?.lanes));
        loops.filter_map(|it| lanes(it.header)).collect()
    }

    pub(super) fn reason(&self, refusal: &Refusal) -> String {
        match refusal.span {
            Some(span) => format!("{} (line {})", refusal.reason, self.range(span).line),
            None => refusal.reason.into(),
        }
    }
}
