//! Changes that help. Each candidate is applied to a copy of the input, and offered only if the
//! analysis of that copy is better.

mod candidates;
mod signed;
mod wrapping;

use scoplab_ir::{FunctionId, Program, Span, print};
use scoplab_lean::LeanSort;
use scoplab_polyhedral::model::ReductionOperator;
use scoplab_scop::AssumptionKind;

use crate::report::{Edit, Fix, LoopVerdict, Range, Verdict};
use crate::{FloatingPoint, Input, Session};

/// Each costs an analysis of the whole input.
const MOST_CANDIDATES: usize = 12;

struct Candidate {
    title: String,
    /// The variables whose declarations are to change, and the function that has them.
    names: Vec<String>,
    function: FunctionId,
    /// Sorted, and apart from each other.
    edits: Vec<(Span, String)>,
}

impl Candidate {
    /// The title's `{}` stands for the variables.
    fn new(
        title: &str,
        function: FunctionId,
        names: Vec<String>,
        mut edits: Vec<(Span, String)>,
    ) -> Option<Candidate> {
        edits.lean_sort_by_key(|(span, _)| *span);
        edits.dedup_by_key(|(span, _)| *span);
        let mut quoted: Vec<String> = Vec::new();
        for name in names.iter().map(|name| format!("`{name}`")) {
            if !quoted.contains(&name) {
                quoted.push(name);
            }
        }
        let title = title.replace("{}", &quoted.join(", "));
        (!edits.is_empty()).then_some(Candidate { title, names, function, edits })
    }

    /// The variables that must stay as they are. An edit can reach further than it seems, in a
    /// macro or in a declaration of several names.
    fn other_variables(&self, program: &Program) -> Vec<(String, bool)> {
        let mut declarations = Vec::new();
        for (id, function) in program.functions.iter() {
            let Some(body) = &function.body else { continue };
            let others = body.variables.values().filter(|variable| {
                !variable.temporary && (id != self.function || !self.names.contains(&variable.name))
            });
            declarations.extend(others.map(|variable| {
                (print::declaration(program, body, &variable.ty, &variable.name), variable.restrict)
            }));
        }
        declarations
    }
}

impl Session {
    pub fn fixes(&self) -> Vec<Fix> {
        if self.compilation.has_errors() {
            return Vec::new();
        }
        let verdicts = self.loop_verdicts();
        let candidates = self.candidates(&verdicts).take(MOST_CANDIDATES);
        let edits = candidates
            .filter_map(|group| group.into_iter().find_map(|it| self.try_edits(it, &verdicts)));
        edits.chain(self.try_fast_floating_point(&verdicts)).collect()
    }

    fn try_edits(&self, candidate: Candidate, before: &[LoopVerdict]) -> Option<Fix> {
        let mut input = self.input().clone();
        for (span, text) in candidate.edits.iter().rev() {
            let source = &self.sources().files[span.file];
            let file = input.files.iter_mut().find(|file| file.name == source.name)?;
            // A snippet's inferred declarations are in no file.
            file.text.get(span.start as usize..span.end as usize)?;
            file.text.replace_range(span.start as usize..span.end as usize, text);
        }
        let changed = Session::new(input, self.host.clone());
        let others = |session: &Session| candidate.other_variables(session.program());
        if changed.compilation.has_errors() || others(self) != others(&changed) {
            return None;
        }
        let Candidate { title, edits, .. } = candidate;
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
                let is_overlap = |kind| {
                    matches!(kind, AssumptionKind::NoOverlap | AssumptionKind::InvariantLoad)
                };
                let overlaps = scop.assumptions.iter().any(|it| is_overlap(it.kind));
                Some((scop.obstacle.is_some(), overlaps, !scop.assumptions.is_empty()))
            };
            let effect = match (scop(self, old)?, scop(changed, new)?) {
                (_, (true, ..)) => return None,
                ((true, ..), _) => "can be transformed",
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
            session.emitted(scop as usize).is_some_and(|emitted| {
                super::schedule::transformations(&emitted).iter().any(|it| it == name)
            })
        };
        reductions.into_iter().find_map(|verdict| {
            let scop = verdict.scop?;
            let gains = [("vectorize", "is vectorized"), ("parallelize", "runs on threads")];
            let is_new = |name| has(&changed, scop, name) && !has(self, scop, name);
            let (_, effect) = gains.into_iter().find(|(name, _)| is_new(name))?;
            let (what, price) = match self.only_compares(scop as usize) {
                true => ("minima and maxima", "may treat a NaN or -0.0 differently"),
                false => ("sums", "rounds differently"),
            };
            Some(Fix {
                title: format!("Let {what} change their order (`--fp fast`)"),
                effect: format!("the loop on line {} {effect}, but {price}", verdict.line),
                range: verdict.range.clone(),
                edits: Vec::new(),
                fp: Some(FloatingPoint::Fast),
            })
        })
    }

    /// Whether the SCoP's reductions whose order is kept are all minima and maxima.
    fn only_compares(&self, scop: usize) -> bool {
        let updates = self.detection().scops[scop].model.accesses().filter_map(|it| it.1.reduction);
        let mut kept = updates.filter(|update| !update.reorderable);
        kept.all(|it| matches!(it.operator, ReductionOperator::Min | ReductionOperator::Max))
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
