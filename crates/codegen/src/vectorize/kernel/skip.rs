//! Work that only stores under one condition need, which a branch skips where no lane meets it
//! (after Shin, Hall and Chame).

use rustc_hash::FxHashSet;
use scoplab_target::Operation;

use super::Kernel;
use crate::low::*;

/// In operations; a load counts twice. Less work is done sooner than a branch is mispredicted.
const LEAST_SKIPPED: usize = 10;

impl Kernel {
    /// Moves that work to the end of the loop's body.
    pub(super) fn find_skip(&mut self, inside: &FxHashSet<Value>) -> Option<()> {
        (!self.may_stop() && !self.repeated.body.has_loop() && self.serial.is_empty())
            .then_some(())?;
        let nodes = &self.repeated.body.nodes;
        let stores = nodes.iter().filter(|node| matches!(node.kind, NodeKind::Store(..)));
        let guards = stores.map(|node| Some(self.conjuncts(node.access()?.mask?)));
        let guards: Vec<Vec<Value>> = guards.collect::<Option<_>>()?;
        let is_common =
            |it: &&Value| inside.contains(it) && guards.iter().all(|own| own.contains(it));
        let candidates = guards.first()?.iter().filter(is_common);
        let (_, condition, is_skipped) = candidates
            .filter_map(|&condition| {
                let is_skipped = self.skipped_by(condition)?;
                let skipped = nodes.iter().zip(&is_skipped).filter(|it| *it.1);
                Some((skipped.map(|it| self.work(it.0)).sum::<usize>(), condition, is_skipped))
            })
            .filter(|it| it.0 >= LEAST_SKIPPED)
            .max_by_key(|it| it.0)?;
        let (nodes, mut is_skipped) = (&mut self.repeated.body.nodes, is_skipped.into_iter());
        let skipped = Vec::from_iter(nodes.extract_if(.., |_| is_skipped.next() == Some(true)));
        self.skip = Some((nodes.len(), condition));
        nodes.extend(skipped);
        Some(())
    }

    /// Conditions that hold wherever this one does.
    fn conjuncts(&self, condition: Value) -> Vec<Value> {
        let (mut found, mut next) = (vec![condition], 0);
        while let Some(&whole) = found.get(next).filter(|_| next < 16) {
            let parts = self.body.operands_of::<2>(whole, Opcode::And).into_iter().flatten();
            found.extend(parts.filter(|&it| self.body.is_boolean(it)));
            next += 1;
        }
        found
    }

    /// For each node, whether neither a condition nor the next iteration needs it. `None` if one of
    /// the others loads after a store.
    fn skipped_by(&self, condition: Value) -> Option<Vec<bool>> {
        let (nodes, yielded) = (&self.repeated.body.nodes, self.repeated.body.exit.values());
        let filters = self.selections.iter().filter_map(|it| it.filter);
        let mut needed: FxHashSet<Value> =
            yielded.iter().copied().chain(filters).chain([condition]).collect();
        let (mut is_skipped, mut loads_later) = (vec![true; nodes.len()], false);
        for (position, node) in nodes.iter().enumerate().rev() {
            if node.results().iter().any(|it| needed.contains(it)) {
                is_skipped[position] = false;
                loads_later |= node.access().is_some();
                self.body.for_each_operand(node, |it| _ = needed.insert(it));
            } else if loads_later && matches!(node.kind, NodeKind::Store(..)) {
                return None;
            }
        }
        Some(is_skipped)
    }

    fn work(&self, node: &Node) -> usize {
        let NodeKind::Let(value) = node.kind else { return 2 };
        let (op, ty) = (self.body.op(value), self.body.ty(value));
        match op.map(|op| op.opcode.operation(ty.scalar)) {
            Some(Operation::Divide | Operation::Call) => LEAST_SKIPPED,
            // Those are mostly addresses.
            _ => usize::from(ty != Type::I64),
        }
    }
}
