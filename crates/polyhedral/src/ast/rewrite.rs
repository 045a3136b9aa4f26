//! Traversals of generated loops.

use scoplab_presburger::{Aff, Constraint};

use super::{Condition, Expr, Location, Node};

impl Node {
    /// The lists of nodes directly inside.
    pub fn blocks(&self) -> Vec<&Vec<Node>> {
        match self {
            Node::For(inner) => vec![&inner.body],
            Node::If(_, then, otherwise) => vec![then, otherwise],
            Node::Local(_, body) => vec![body],
            Node::Instance(_) | Node::Copy { .. } => Vec::new(),
        }
    }

    pub fn blocks_mut(&mut self) -> Vec<&mut Vec<Node>> {
        match self {
            Node::For(inner) => vec![&mut inner.body],
            Node::If(_, then, otherwise) => vec![then, otherwise],
            Node::Local(_, body) => vec![body],
            Node::Instance(_) | Node::Copy { .. } => Vec::new(),
        }
    }

    /// Visits this node and then all those inside it.
    pub fn for_each<'a>(&'a self, visit: &mut impl FnMut(&'a Node)) {
        visit(self);
        for node in self.blocks().into_iter().flatten() {
            node.for_each(visit);
        }
    }

    pub fn for_each_mut(&mut self, visit: &mut impl FnMut(&mut Node)) {
        visit(self);
        for node in self.blocks_mut().into_iter().flatten() {
            node.for_each_mut(visit);
        }
    }

    /// The locations of this node itself.
    pub fn locations_mut(&mut self) -> Vec<&mut Location> {
        match self {
            Node::Instance(instance) => instance.locations.iter_mut().flatten().collect(),
            Node::Copy { from, to } => vec![from, to],
            _ => Vec::new(),
        }
    }

    /// Replaces every expression in this node and inside it.
    pub(crate) fn map_affs(&mut self, map: &impl Fn(&Aff) -> Aff) {
        self.for_each_mut(&mut |node| {
            match node {
                Node::For(inner) => {
                    inner.start.map_affs(map);
                    inner.end.map_affs(map);
                }
                Node::If(condition, ..) => condition.map_affs(map),
                Node::Instance(instance) => map_all(&mut instance.iterators, map),
                Node::Copy { .. } | Node::Local(..) => {}
            }
            for location in node.locations_mut() {
                map_all(&mut location.subscripts, map);
            }
        });
    }
}

fn map_all(affs: &mut [Aff], map: &impl Fn(&Aff) -> Aff) {
    for aff in affs {
        *aff = map(aff);
    }
}

impl Expr {
    pub(crate) fn map_affs(&mut self, map: &impl Fn(&Aff) -> Aff) {
        match self {
            Expr::Affine(aff) => *aff = map(aff),
            Expr::Min(operands) | Expr::Max(operands) => {
                operands.iter_mut().for_each(|operand| operand.map_affs(map));
            }
            Expr::Select(condition, then, otherwise) => {
                condition.map_affs(map);
                then.map_affs(map);
                otherwise.map_affs(map);
            }
        }
    }
}

impl Condition {
    fn map_affs(&mut self, map: &impl Fn(&Aff) -> Aff) {
        for Constraint { expression, .. } in self.alternatives.iter_mut().flatten() {
            *expression = map(expression);
        }
    }
}
