//! Names the classical transformations that a schedule tree amounts to, by comparing it with the
//! source's loops.

use std::collections::{BTreeMap, BTreeSet};

use scoplab_lean::LeanCollect;
use scoplab_presburger::Aff;

use crate::model::{LoopId, Model, StatementId};
use crate::tree::{Member, ScheduleTree};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Transformation {
    Distribute,
    Split,
    Interchange,
    Reverse,
    Skew,
    Collapse,
    Shift,
    Fuse,
}

impl Transformation {
    pub fn as_str(self) -> &'static str {
        match self {
            Transformation::Distribute => "distribute",
            Transformation::Split => "split",
            Transformation::Interchange => "interchange",
            Transformation::Reverse => "reverse",
            Transformation::Skew => "skew",
            Transformation::Collapse => "collapse",
            Transformation::Shift => "shift",
            Transformation::Fuse => "fuse",
        }
    }
}

/// Sorted, each once. Tile loops are passed over.
pub fn transformations(model: &Model, tree: &ScheduleTree) -> Vec<Transformation> {
    let mut comparison = Comparison { model, found: BTreeSet::new(), bodies: BTreeMap::new() };
    comparison.visit(tree, model.statement_ids().map(|id| (id, Vec::new())).lean_collect());
    comparison.found.into_iter().collect()
}

/// For each statement, the dimensions that have a loop so far.
type Covered = BTreeMap<StatementId, Vec<usize>>;

struct Comparison<'a> {
    model: &'a Model,
    found: BTreeSet<Transformation>,
    /// For each source loop, the statements that the first member for it runs.
    bodies: BTreeMap<LoopId, Vec<StatementId>>,
}

impl Comparison<'_> {
    fn visit(&mut self, tree: &ScheduleTree, mut covered: Covered) {
        match tree {
            ScheduleTree::Leaf => {}
            ScheduleTree::Pack(pack) => self.visit(&pack.child, covered),
            ScheduleTree::Band(band) => {
                band.members.iter().for_each(|member| self.member(member, &mut covered));
                self.visit(&band.child, covered);
            }
            ScheduleTree::Sequence(branches) => {
                for branch in branches {
                    self.note(Transformation::Split, branch.filter.values().any(Option::is_some));
                    let taking = branch.filter.keys().filter_map(|id| covered.get_key_value(id));
                    self.visit(
                        &branch.child,
                        taking.map(|(&id, c)| (id, c.clone())).lean_collect(),
                    );
                }
            }
        }
    }

    fn note(&mut self, transformation: Transformation, applies: bool) {
        if applies {
            self.found.insert(transformation);
        }
    }

    fn member(&mut self, member: &Member, covered: &mut Covered) {
        let mut offsets = BTreeSet::new();
        let mut bodies: BTreeMap<LoopId, Vec<StatementId>> = BTreeMap::new();
        for (&id, dimensions) in covered {
            let row = member.of(id);
            let new = row.dimension_terms().filter(|(k, _)| !dimensions.contains(k)).last();
            let Some((dimension, factor)) = new.filter(|_| !row.has_floors()) else { continue };
            let direction = self.model.loop_directions(id)[dimension];
            self.note(Transformation::Reverse, (factor * direction).is_negative());
            self.note(Transformation::Collapse, member.is_collapsed);
            self.note(
                Transformation::Skew,
                row.dimension_terms().count() > 1 && !member.is_collapsed,
            );
            self.note(Transformation::Interchange, dimensions.iter().any(|&k| k > dimension));
            dimensions.push(dimension);
            offsets.insert(row.pullback(&vec![Aff::constant(0); self.model[id].depth()]));
            if let Some(&source_loop) = self.model[id].loops.get(dimension) {
                bodies.entry(source_loop).or_default().push(id);
            }
        }
        self.note(Transformation::Shift, offsets.len() > 1);
        self.note(Transformation::Fuse, bodies.len() > 1);
        for (source_loop, body) in bodies {
            let is_elsewhere = *self.bodies.entry(source_loop).or_insert(body.clone()) != body;
            self.note(Transformation::Distribute, is_elsewhere);
        }
    }
}
