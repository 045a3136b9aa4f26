//! The verdict on each loop of the source.

use scoplab_frontend::Omission;
use scoplab_polyhedral::tree::ScheduleTree;
use scoplab_scop::{Parallelism, SourceLoop};

use crate::Session;
use crate::report::{Analysis, LoopVerdict, Rejection, Verdict};
use crate::stages::budgeted;

impl Session {
    pub(super) fn loop_verdicts(&self) -> Vec<LoopVerdict> {
        self.detection().loops.iter().map(|source_loop| self.loop_verdict(source_loop)).collect()
    }

    /// They come after the loops of the program.
    pub(super) fn add_omitted_loops(&self, analysis: &mut Analysis) {
        for Omission { name, cause, loops, .. } in &self.compilation.omissions {
            for &keyword in loops {
                let range = self.range(keyword);
                analysis.loops.push(LoopVerdict {
                    line: range.line,
                    range,
                    function: name.clone(),
                    scop: None,
                    parallel: None,
                    verdict: Verdict::Rejected,
                    message: format!("Its function is left out: {}.", cause.message),
                    causes: vec![self.label(cause.span, &cause.message)],
                    outcome: None,
                });
            }
            let range = self.range(cause.span);
            let help = "move the loops into a function of their own, which does not need this";
            analysis.rejections.extend((!loops.is_empty()).then(|| Rejection {
                line: range.line,
                range,
                kind: "opaque-function".into(),
                message: cause.message.clone(),
                help: help.into(),
            }));
        }
    }

    /// A SCoP's schedule as written, with the loops marked whose verdict is "parallel".
    pub(super) fn source_order(&self, index: usize) -> ScheduleTree {
        let mut tree = self.detection().scops[index].model.schedule.clone();
        let mut pending = vec![&mut tree];
        while let Some(node) = pending.pop() {
            match node {
                ScheduleTree::Band(band) => {
                    for member in &mut band.members {
                        let carried =
                            member.source_loop.and_then(|id| self.carried(index, id).ok());
                        member.coincident =
                            carried.map(Parallelism::of) == Some(Parallelism::Parallel);
                    }
                    pending.push(&mut band.child);
                }
                ScheduleTree::Sequence(branches) => {
                    pending.extend(branches.iter_mut().map(|branch| &mut branch.child))
                }
                ScheduleTree::Leaf | ScheduleTree::Pack(_) => {}
            }
        }
        tree
    }

    fn loop_verdict(&self, source_loop: &SourceLoop) -> LoopVerdict {
        let detection = self.detection();
        let (verdict, message, causes) = match source_loop.modelled {
            Some((index, id)) => {
                let (scop, dependences) = (&detection.scops[index], self.dependences(index));
                let judged = self.carried(index, id).and_then(|carried| {
                    let verdict = || scop.verdict(self.sources(), dependences?, carried, id);
                    Ok((
                        Parallelism::of(carried),
                        budgeted(self, "verdicts", &scop.model, verdict)?,
                    ))
                });
                match judged {
                    Ok((parallelism, why)) => (verdict_of(parallelism), why.message, why.causes),
                    Err(_) => {
                        let message = "Unknown: the dependence analysis ran out of steps.";
                        (Verdict::Unknown, message.into(), Vec::new())
                    }
                }
            }
            None => {
                let causes = source_loop.causes.iter().map(|&cause| &detection.rejections[cause]);
                let causes: Vec<_> =
                    causes.map(|cause| (cause.span, cause.message.clone())).collect();
                let message = match causes.first() {
                    Some((_, cause)) => {
                        format!("Outside any SCoP: {}.", cause.trim_end_matches('.'))
                    }
                    None => "Outside any SCoP.".into(),
                };
                (Verdict::Rejected, message, causes)
            }
        };
        let range = self.range(source_loop.header);
        LoopVerdict {
            line: range.line,
            range,
            function: self.program().functions[source_loop.function].name.clone(),
            scop: source_loop.modelled.map(|(index, _)| index as u32),
            parallel: match verdict {
                Verdict::Parallel => Some(true),
                Verdict::Reduction | Verdict::Sequential => Some(false),
                Verdict::Unknown | Verdict::Rejected => None,
            },
            verdict,
            message,
            causes: causes.iter().map(|(span, message)| self.label(*span, message)).collect(),
            outcome: None,
        }
    }
}

fn verdict_of(parallelism: Parallelism) -> Verdict {
    match parallelism {
        Parallelism::Parallel => Verdict::Parallel,
        Parallelism::Reduction => Verdict::Reduction,
        Parallelism::Sequential => Verdict::Sequential,
    }
}
