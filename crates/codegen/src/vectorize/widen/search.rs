//! Loops that may end early. An iteration in which some lane would leave is given up before it has
//! had an effect, and the source loop goes on from there.
//!
//! The later lanes of such an iteration load what the source may never reach. That is safe within
//! the page of the first lane. Before an iteration that enters a new page, scalar code makes sure
//! that no lane leaves.

use rustc_hash::FxHashSet;
use scoplab_ir::CompareOp;

use super::Widener;
use crate::Machine;
use crate::build::{Emit, Writes};
use crate::low::*;
use crate::vectorize::kernel::{Role, is_exit};

impl<'a> Widener<'_, 'a> {
    pub(super) fn way_out(&mut self, node: &'a Node, branch: &'a If) {
        let (plan, mask) = (self.plan, self.condition(branch.condition));
        let leaves = self.builder().any(&mask.parts);
        let is_last = plan
            .repeated
            .body
            .nodes
            .iter()
            .rfind(|it| is_exit(it))
            .is_some_and(|it| std::ptr::eq(it, node));
        // The lanes before the first that leaves then have nothing to do.
        let can_skip = is_last && self.has_no_effects();
        self.when(leaves, &[], |this| {
            let mut resume = this.induction;
            if can_skip {
                let (builder, mut all) = (this.builder(), None);
                for (&part, position) in mask.parts.iter().zip(0..) {
                    let bits = builder.mask_bits(part);
                    let bits = builder.with_bits(
                        Opcode::ShiftLeft,
                        bits,
                        position * i64::from(builder.ty(part).lanes),
                    );
                    all = Some(all.map_or(bits, |all| builder.binary(Opcode::Or, all, bits)));
                }
                let skipped = builder.op(Opcode::TrailingZeros, Type::I64, all.as_slice());
                let skipped = builder.with_bits(Opcode::Multiply, skipped, plan.induction.step);
                resume = builder.binary(Opcode::Add, resume, skipped);
            }
            this.give_up(resume)
        });
    }

    fn has_no_effects(&self) -> bool {
        self.lanes <= 64
            && self.plan.roles.iter().all(|role| *role == Role::Induction)
            && self.plan.accesses.iter().all(|entry| matches!(entry.0.kind, NodeKind::Load(..)))
    }

    fn give_up(&mut self, resume: Value) -> Vec<Value> {
        let (label, values) = (
            self.stop.expect("a loop that may stop lies in a block"),
            [vec![resume], self.state.concat()].concat(),
        );
        self.builder().exit(Exit::Jump(label, values));
        Vec::new()
    }

    pub(super) fn probe_pages(&mut self) {
        let (plan, page) = (self.plan, i64::from(Machine::PAGE_BYTES));
        let Some(kernel) = plan.kernel else { return };
        let (nodes, mut crosses, mut seen) = (plan.speculated(), None, FxHashSet::default());
        let inside = crate::rewrite::Inside::of(plan.repeated);
        for node in nodes {
            let NodeKind::Load(value, access) = &node.kind else { continue };
            let stride = plan
                .stride(access.base)
                .filter(|&it| it != 0 && !kernel.safe_loads.contains(value));
            let Some(stride) = stride.filter(|_| seen.insert((access.base, access.offset))) else {
                continue;
            };
            let reach = stride * i64::from(self.lanes - 1);
            let base = self.copier.value_at(access.base, &inside, self.induction);
            let builder = self.builder();
            let is_near = match base {
                Some(base) => {
                    let lowest = builder.with_bits(
                        Opcode::Add,
                        base,
                        i64::from(access.offset) + reach.min(0),
                    );
                    let place = builder.with_bits(Opcode::And, lowest, page - 1);
                    builder.compare_bits(
                        CompareOp::Greater,
                        place,
                        page - reach.abs() - i64::from(access.bytes()),
                    )
                }
                None => builder.bits(Type::I32, 1),
            };
            crosses = Some(
                crosses.map_or(is_near, |earlier| builder.binary(Opcode::Or, earlier, is_near)),
            );
        }
        let Some(crosses) = crosses else { return };
        self.when(crosses, &[], |this| {
            let (first, reach) = (this.induction, plan.induction.step * i64::from(this.lanes));
            let range =
                (first, this.builder().with_bits(Opcode::Add, first, reach), plan.induction.step);
            let notes = LoopNotes {
                description: "before a new page".into(),
                cold: true,
                remainder: true,
                ..LoopNotes::default()
            };
            let mut scalar = this.copier.fork();
            let can_skip = this.has_no_effects();
            this.counted(range, &[], Writes::Anything, notes, |this, induction, _| {
                scalar.set(plan.induction.value, induction);
                for node in nodes {
                    match &node.kind {
                        NodeKind::If(branch) => {
                            let leaves = this
                                .copier
                                .lend(&mut scalar, |scalar| scalar.get(branch.condition));
                            this.when(leaves, &[], |this| {
                                this.give_up(if can_skip { induction } else { first })
                            });
                        }
                        _ => this.copier.lend(&mut scalar, |scalar| scalar.node(node)),
                    }
                }
                Vec::new()
            })
        });
    }
}
