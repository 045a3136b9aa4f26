//! What became of a schedule in the emitted code. Its marks are only requests, which loop
//! generation and the back end may each decline, so reports describe this and not the schedule.

use std::collections::BTreeSet;

use scoplab_codegen::low::{Deed, Refusal, Summary};
use scoplab_ir::visit::{Visitor, walk_statement};
use scoplab_ir::{LoopOrigin, Span, Statement, StatementKind};
use scoplab_polyhedral::ast::Node;
use scoplab_polyhedral::model::StatementId;
use scoplab_polyhedral::tree::{Execution, Member, RegisterAxis, ScheduleTree};
use scoplab_polyhedral::tuning::{Decision, DecisionKind};
use scoplab_scop::Scop;

use crate::Session;
use crate::plan::{Order, Rewrite};

pub(crate) struct Emitted<'a> {
    pub order: &'a Order,
    /// Among the SCoPs that are rewritten.
    pub position: usize,
    /// The order's tree, with only the marks and packed copies that the code has.
    pub tree: ScheduleTree,
    /// One for each member of the tree.
    pub remarks: Vec<MemberRemarks>,
}

impl Emitted<'_> {
    /// For C, whose compiler is taken to grant every request.
    pub fn as_scheduled(order: &Order) -> Emitted<'_> {
        Emitted { order, position: 0, tree: order.tree.clone(), remarks: Vec::new() }
    }
}

#[derive(Default)]
pub(crate) struct MemberRemarks {
    /// What the back end did unasked.
    pub unrolled: Option<Deed>,
    pub declined: Option<Declined>,
    /// Of its widest vector loop.
    pub plan: Option<Summary>,
}

pub(crate) struct Declined {
    /// "scalar", "on one thread" or "rolled".
    pub stays: &'static str,
    /// Other loops of the member did get what was asked for.
    pub in_part: bool,
    pub refusal: Refusal,
}

impl Session {
    /// `None` for a SCoP that is left as written.
    pub(crate) fn emitted(&self, index: usize) -> Option<Emitted<'_>> {
        let plans = &self.optimized().plans;
        let rewrite = plans.get(index)?.as_ref().ok()?;
        if self.enclosing_rewrite(index).is_some_and(|outer| !self.has_fallback(outer)) {
            return None;
        }
        let position = plans[..index].iter().flatten().count();
        let mut deeds = vec![Vec::new(); rewrite.order.tree.members().len()];
        for remark in self.remarks() {
            if let Some(origin) = remark.origin.filter(|origin| origin.scop == position) {
                deeds[origin.member].push(remark.deed);
            }
        }
        let mut generated = BTreeSet::new();
        for node in &rewrite.loops.body {
            node.for_each(&mut |node| {
                if let Node::For(counted) = node {
                    generated.extend(counted.member);
                }
            });
        }
        let mut comparison = Comparison { rewrite, deeds, generated, remarks: Vec::new() };
        let mut tree = rewrite.order.tree.clone();
        comparison.correct(&mut tree);
        Some(Emitted { order: &rewrite.order, position, tree, remarks: comparison.remarks })
    }
}

impl Session {
    /// The rewritten SCoP around one, whose loops as written are all that the inner one changes.
    pub(crate) fn enclosing_rewrite(&self, index: usize) -> Option<&Scop> {
        let inner = &self.detection().scops[index];
        let rewritten = self.optimized().plans[..index].iter().flatten().map(|it| &it.order.scop);
        rewritten.filter(|outer| outer.holds(inner)).min_by_key(|outer| self.has_fallback(outer))
    }

    fn has_fallback(&self, scop: &Scop) -> bool {
        let mut search = Fallback { span: scop.span, exists: false };
        let body = &self.optimized().program.functions[scop.function].body;
        body.iter().for_each(|body| search.block(&body.statements));
        search.exists
    }
}

struct Fallback {
    span: Span,
    exists: bool,
}

impl Visitor for Fallback {
    fn statement(&mut self, statement: &Statement) {
        if let StatementKind::Versioned(versioned) = &statement.kind {
            self.exists |= statement.span == self.span && !versioned.original.is_empty();
        }
        walk_statement(self, statement);
    }
}

impl Emitted<'_> {
    pub fn members(&self) -> impl Iterator<Item = (&Member, &MemberRemarks)> {
        self.tree.members().into_iter().zip(&self.remarks)
    }

    pub fn member_at(&self, origin: LoopOrigin) -> Option<&Member> {
        self.tree.members().get(origin.member).copied().filter(|_| origin.scop == self.position)
    }

    /// Whether the code bears out a decision of the tuner.
    pub fn has(&self, decision: &Decision) -> bool {
        let concerns = |id: &StatementId| decision.statements.contains(id);
        let some_member = |test: fn(&Member) -> bool| {
            self.members().any(|(member, _)| test(member) && member.schedule.keys().any(concerns))
        };
        match decision.kind {
            DecisionKind::Tile => some_member(|member| member.tile_size.is_some()),
            DecisionKind::UnrollAndJam => some_member(|member| member.register_axis.is_some()),
            DecisionKind::Vectorize => {
                some_member(|it| matches!(it.execution, Execution::Vector { .. }))
            }
            DecisionKind::Parallelize => some_member(|it| it.execution == Execution::Threads),
            DecisionKind::Pack => packs(&self.tree, &concerns),
            _ => true,
        }
    }
}

fn packs(tree: &ScheduleTree, concerns: &impl Fn(&StatementId) -> bool) -> bool {
    matches!(tree, ScheduleTree::Pack(pack) if pack.reads.iter().any(|read| concerns(&read.statement)))
        || tree.children().into_iter().any(|child| packs(child, concerns))
}

struct Comparison<'a> {
    rewrite: &'a Rewrite,
    /// The back end's, by member.
    deeds: Vec<Vec<Deed>>,
    /// The members that have a loop.
    generated: BTreeSet<usize>,
    /// Of the members so far.
    remarks: Vec<MemberRemarks>,
}

impl Comparison<'_> {
    fn correct(&mut self, tree: &mut ScheduleTree) {
        match tree {
            ScheduleTree::Leaf => {}
            ScheduleTree::Band(band) => {
                for member in &mut band.members {
                    let remarks = self.correct_member(member, self.remarks.len());
                    self.remarks.push(remarks);
                }
                self.correct(&mut band.child);
            }
            ScheduleTree::Sequence(branches) => {
                branches.iter_mut().for_each(|branch| self.correct(&mut branch.child))
            }
            ScheduleTree::Pack(pack) => {
                let Rewrite { order, loops } = self.rewrite;
                pack.reads.retain(|&read| loops.packed.contains(&order.scop.model[read].array));
                self.correct(&mut pack.child);
                if pack.reads.is_empty() {
                    *tree = std::mem::take(&mut pack.child);
                }
            }
        }
    }

    fn plan(&self, position: usize) -> Option<Summary> {
        let plan = |deed: &Deed| if let Deed::Vectorized(plan) = deed { Some(*plan) } else { None };
        self.deeds[position].iter().filter_map(plan).max_by_key(|plan| plan.lanes)
    }

    fn correct_member(&self, member: &mut Member, position: usize) -> MemberRemarks {
        let (loops, deeds) = (&self.rewrite.loops, &self.deeds[position]);
        let has_loop = self.generated.contains(&position);
        let inside = loops.strips.get(&position);
        member.register_axis = member.register_axis.filter(|axis| match axis {
            RegisterAxis::Unrolled => inside.is_some(),
            RegisterAxis::Lanes => inside.is_some_and(|&inside| self.plan(inside).is_some()),
        });
        member.tile_size = member.tile_size.filter(|_| has_loop || member.register_axis.is_some());

        let unrolled = deeds.iter().copied().find(|deed| matches!(deed, Deed::Unrolled(_)));
        let unrolled = unrolled.or(deeds.iter().copied().find(|deed| *deed == Deed::UnrolledFully));
        let refusals = deeds.iter().filter_map(|deed| match deed {
            Deed::NotVectorized(refusal) => Some(*refusal),
            _ => None,
        });
        let early = loops.refusals.get(&position).map(|&reason| Refusal { reason, span: None });
        let refusal = refusals.chain(early).max_by_key(|refusal| refusal.span.is_some());
        let because = |reason| Refusal {
            reason: if has_loop { reason } else { "it has a single iteration" },
            span: None,
        };
        let declined = |stays, refusal| Some(Declined { stays, in_part: false, refusal });

        let wanted = std::mem::take(&mut member.execution);
        let mut remarks = MemberRemarks { unrolled, declined: None, plan: self.plan(position) };
        match (wanted, remarks.plan.map(|plan| plan.lanes), unrolled) {
            (Execution::Threads, Some(_), _) if deeds.contains(&Deed::Threaded) => {
                member.execution = wanted
            }
            (_, Some(lanes), _) => {
                member.execution = Execution::Vector { lanes };
                // A short loop for a border or a remainder is no news.
                let obstacle = refusal.filter(|refusal| refusal.span.is_some());
                remarks.declined =
                    obstacle.map(|refusal| Declined { stays: "scalar", in_part: true, refusal });
            }
            (Execution::Threads, ..) if deeds.contains(&Deed::Threaded) => {
                member.execution = wanted
            }
            (Execution::Threads, ..) => {
                let reason = "it lies inside a threaded loop, or partial results of its reduction cannot be combined";
                remarks.declined = declined("on one thread", because(reason));
            }
            (Execution::Unrolled { .. }, _, Some(_)) => {
                (member.execution, remarks.unrolled) = (wanted, None)
            }
            (Execution::Unrolled { .. }, ..) => {
                remarks.declined = declined("rolled", because("its body is too large to repeat"))
            }
            // Inside the lanes of a loop around it.
            (Execution::Vector { .. }, _, Some(Deed::UnrolledFully)) => {}
            (Execution::Vector { .. }, ..) => {
                let otherwise = because("no part of it that runs can be laid out in whole vectors");
                remarks.declined = declined("scalar", refusal.unwrap_or(otherwise));
            }
            (Execution::Sequential, ..) => {
                remarks.declined = refusal.and_then(|it| declined("scalar", it))
            }
        }
        remarks
    }
}
