//! Steps that move loops and statements about.

use scoplab_lean::LeanSort;
use scoplab_polyhedral::model::StatementId;
use scoplab_polyhedral::tree::Member;

use crate::fault::{Attempt, invalid};
use crate::nest::{Nest, Node, Path, parent};

fn sorted(paths: &[Path]) -> Vec<&Path> {
    let mut places: Vec<&Path> = paths.iter().collect();
    places.lean_sort();
    places
}

impl Nest {
    pub(super) fn permute(&mut self, order: &[Path]) -> Attempt<()> {
        let places = sorted(order);
        self.require_perfect(&places)?;
        let members: Vec<Member> = order.iter().map(|path| self.member(path).clone()).collect();
        for (place, member) in places.into_iter().zip(members) {
            *self.member_mut(place) = member;
        }
        Ok(())
    }

    pub(super) fn reorder(&mut self, order: &[Path]) {
        let nodes: Vec<Node> = order.iter().map(|path| self.node(path).clone()).collect();
        for (place, node) in sorted(order).into_iter().zip(nodes) {
            self.replace(place, vec![node]);
        }
    }

    /// What lies between the loops ends up after the fused one.
    pub(super) fn fuse(&mut self, loops: &[Path]) -> Attempt<()> {
        let mut fused = self.member(&loops[0]).clone();
        let mut body = Vec::new();
        for path in loops {
            for (&id, row) in &self.member(path).schedule {
                if fused.schedule.insert(id, row.clone()).is_some_and(|earlier| earlier != *row) {
                    return invalid("the loops run parts of one statement in different orders");
                }
            }
            body.extend_from_slice(self.body_of(path));
        }
        loops[1..].iter().rev().for_each(|path| self.replace(path, Vec::new()));
        self.replace(&loops[0], vec![Node::Loop(fused, body)]);
        Ok(())
    }

    /// Cuts the first body with several parts, and all the loops from the path down to it.
    pub(super) fn distribute(&mut self, path: &[usize], cuts: &[StatementId]) -> Attempt<()> {
        let (around, position) = parent(path);
        let parts = distributed(&self.body_of(around)[position], cuts);
        if parts.len() < 2 {
            return invalid(match cuts {
                [] => "the loop holds a single statement, so there is nothing to distribute",
                _ => "nothing follows that statement in the loop",
            });
        }
        self.replace(path, parts);
        Ok(())
    }
}

fn distributed(node: &Node, cuts: &[StatementId]) -> Vec<Node> {
    let parts = match node.body() {
        [] => return vec![node.clone()],
        [only] => distributed(only, cuts),
        several if cuts.is_empty() => several.to_vec(),
        several => several.iter().flat_map(|inner| distributed(inner, cuts)).collect(),
    };
    let ends_here =
        |part: &Node| cuts.is_empty() || part.statements().iter().any(|id| cuts.contains(id));
    parts.split_inclusive(ends_here).map(|group| node.around(group.to_vec())).collect()
}
