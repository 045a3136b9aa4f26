//! The verdict on each loop of the source, and what became of it.

use scoplab_polyhedral::model::LoopId;
use scoplab_polyhedral::tree::{Execution, Member, RegisterAxis, ScheduleTree};
use scoplab_scop::{Parallelism, SourceLoop};

use super::schedule::transformations;
use crate::Session;
use crate::plan::Order;
use crate::report::{LoopVerdict, Verdict};
use crate::stages::budgeted;

impl Session {
    pub(super) fn loop_verdicts(&self) -> Vec<LoopVerdict> {
        self.detection().loops.iter().map(|source_loop| self.loop_verdict(source_loop)).collect()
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

    pub(super) fn loop_outcome(&self, source_loop: &SourceLoop) -> String {
        let Some((index, id)) = source_loop.modelled else {
            return "Left as written: only loops in a SCoP are optimized.".into();
        };
        match self.optimized().plans.get(index) {
            Some(Ok(rewrite)) => outcome(&rewrite.order, id),
            _ => self.summary(index),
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

fn outcome(order: &Order, source_loop: LoopId) -> String {
    let mut deeds = Vec::new();
    collect_deeds(order, &order.tree, source_loop, &mut deeds);
    let others = transformations(order);
    match (deeds.is_empty(), others.is_empty()) {
        (false, _) => format!("This loop is {}.", deeds.join(", ")),
        (true, false) => format!("Kept as a plain loop; its SCoP gets: {}.", others.join(", ")),
        (true, true) => "Generated again in the same order.".into(),
    }
}

fn collect_deeds(order: &Order, tree: &ScheduleTree, source_loop: LoopId, deeds: &mut Vec<String>) {
    if let ScheduleTree::Band(band) = tree {
        let members = band.members.iter().filter(|member| scans(order, member, source_loop));
        for deed in members.flat_map(deeds_of) {
            if !deeds.contains(&deed) {
                deeds.push(deed);
            }
        }
    }
    tree.children().into_iter().for_each(|child| collect_deeds(order, child, source_loop, deeds));
}

/// Whether the source loop is the innermost that the member moves along, for some statement.
fn scans(order: &Order, member: &Member, source_loop: LoopId) -> bool {
    member.schedule.iter().any(|(&statement, row)| {
        let loops = &order.scop.model[statement].loops;
        row.last_dimension().is_some_and(|dimension| loops.get(dimension) == Some(&source_loop))
    })
}

fn deeds_of(member: &Member) -> impl Iterator<Item = String> {
    let is_skewed = member.schedule.values().any(|row| row.dimension_terms().count() > 1);
    let cut = member.tile_size.map(|size| match member.register_axis {
        None => format!("tiled by {size}"),
        Some(RegisterAxis::Unrolled) => format!("unrolled and jammed by {size}"),
        Some(RegisterAxis::Lanes) => format!("vectorized in {size} lanes"),
    });
    let execution = match member.execution {
        Execution::Sequential => None,
        Execution::Vector { lanes } => Some(format!("vectorized in {lanes} lanes")),
        Execution::Threads => Some("run on threads".into()),
        Execution::Unrolled { times } => Some(format!("unrolled by {times}")),
    };
    [is_skewed.then(|| "skewed".into()), cut, execution].into_iter().flatten()
}
