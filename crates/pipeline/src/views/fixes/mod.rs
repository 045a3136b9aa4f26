//! Changes that help. Each candidate is applied to a copy of the input, and offered only if the
//! analysis of that copy is better.

mod candidates;

use scoplab_ir::Span;
use scoplab_scop::AssumptionKind;

use crate::report::{Edit, Fix, LoopVerdict, Range, Verdict};
use crate::{FloatingPoint, Input, Session};

/// Each costs an analysis of the whole input.
const MOST_CANDIDATES: usize = 12;

struct Candidate {
    title: String,
    /// Sorted, and apart from each other.
    edits: Vec<(Span, String)>,
}

impl Session {
    pub fn fixes(&self) -> Vec<Fix> {
        if self.compilation.has_errors() {
            return Vec::new();
        }
        let verdicts = self.loop_verdicts();
        let candidates = self.candidates(&verdicts).take(MOST_CANDIDATES);
        let edits = candidates.filter_map(|candidate| self.try_edits(candidate, &verdicts));
        edits.chain(self.try_fast_floating_point(&verdicts)).collect()
    }

    fn try_edits(
        &self,
        Candidate { title, edits }: Candidate,
        before: &[LoopVerdict],
    ) -> Option<Fix> {
        let mut input = self.input().clone();
        for (span, text) in edits.iter().rev() {
            let source = &self.sources().files[span.file];
            let file = input.files.iter_mut().find(|file| file.name == source.name)?;
            // A snippet's inferred declarations are in no file.
            file.text.get(span.start as usize..span.end as usize)?;
            file.text.replace_range(span.start as usize..span.end as usize, text);
        }
        let changed = Session::new(input, self.host.clone());
        if changed.compilation.has_errors() {
            return None;
        }
        let (range, effect) = self.gain(before, &changed)?;
        let edits = edits.into_iter().map(|(span, text)| Edit { range: self.range(span), text });
        Some(Fix { title, effect, range, edits: edits.collect(), fp: None })
    }

    /// The first loop that is better off in the changed source, unless some loop is worse off.
    fn gain(&self, before: &[LoopVerdict], changed: &Session) -> Option<(Range, String)> {
        let after = changed.loop_verdicts();
        let pairs = || before.iter().zip(&after);
        if before.len() != after.len() || pairs().any(|(old, new)| merit(new) < merit(old)) {
            return None;
        }
        let better_verdict =
            pairs().find(|(old, new)| merit(new) > merit(old)).map(|(old, new)| {
                let effect = match new.verdict {
                    Verdict::Parallel => "becomes parallel",
                    Verdict::Reduction => "becomes a reduction",
                    _ => "comes into a SCoP",
                };
                (old, effect)
            });
        let fewer_conditions = |(old, new): (_, &LoopVerdict)| {
            let scop = |session: &'_ Session, verdict: &LoopVerdict| {
                let scop = &session.detection().scops[verdict.scop? as usize];
                let is_overlap = |kind| kind == AssumptionKind::NoOverlap;
                let overlaps = scop.assumptions.iter().any(|it| is_overlap(it.kind));
                Some((scop.obstacle.is_some(), overlaps, !scop.assumptions.is_empty()))
            };
            let effect = match (scop(self, old)?, scop(changed, new)?) {
                ((true, ..), (false, ..)) => "can be transformed",
                ((_, _, true), (_, _, false)) => "needs no run-time check",
                ((_, true, _), (_, false, _)) => "needs no run-time check for overlap",
                _ => return None,
            };
            Some((old, effect))
        };
        let (verdict, effect) = better_verdict.or_else(|| pairs().find_map(fewer_conditions))?;
        Some((verdict.range.clone(), format!("the loop on line {} {effect}", verdict.line)))
    }

    fn try_fast_floating_point(&self, verdicts: &[LoopVerdict]) -> Option<Fix> {
        let reductions = verdicts.iter().filter(|it| it.verdict == Verdict::Reduction);
        if self.options().fp == FloatingPoint::Fast || reductions.clone().count() == 0 {
            return None;
        }
        let Input { files, mut options } = self.input().clone();
        options.fp = FloatingPoint::Fast;
        let changed = Session::new(Input { files, options }, self.host.clone());
        let has = |session: &Session, scop: u32, name: &str| {
            let order = session.new_order(scop as usize);
            order.is_some_and(|order| {
                super::schedule::transformations(order).iter().any(|it| it == name)
            })
        };
        reductions.into_iter().find_map(|verdict| {
            let scop = verdict.scop?;
            let gains = [("vectorize", "is vectorized"), ("parallelize", "runs on threads")];
            let is_new = |name| has(&changed, scop, name) && !has(self, scop, name);
            let (_, effect) = gains.into_iter().find(|(name, _)| is_new(name))?;
            Some(Fix {
                title: "Let sums change their order (`--fp fast`)".into(),
                effect: format!(
                    "the loop on line {} {effect}, but rounds differently",
                    verdict.line
                ),
                range: verdict.range.clone(),
                edits: Vec::new(),
                fp: Some(FloatingPoint::Fast),
            })
        })
    }
}

fn merit(verdict: &LoopVerdict) -> u32 {
    match verdict.verdict {
        Verdict::Rejected | Verdict::Unknown => 0,
        Verdict::Sequential => 1,
        Verdict::Reduction => 2,
        Verdict::Parallel => 3,
    }
}
