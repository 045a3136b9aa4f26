//! What is left to schedule at a node of the tree.

use std::collections::BTreeMap;

use scoplab_lean::LeanCollect;
use scoplab_presburger::{Aff, Int, Result, Set};

use crate::dependences::Live;
use crate::model::{Model, StatementId};
use crate::tree::{Filter, Member};

/// A basis of the directions in which a statement's instances still differ: the null space of the
/// rows that are fixed.
#[derive(Clone, Debug)]
pub struct Freedom {
    basis: Vec<Vec<Int>>,
}

impl Freedom {
    pub fn new(depth: usize) -> Freedom {
        let unit = |k: usize| (0..depth).map(|j| Int::from(i64::from(j == k))).collect();
        Freedom { basis: (0..depth).map(unit).collect() }
    }

    /// The number of loops that the statement still needs.
    pub fn dimension(&self) -> usize {
        self.basis.len()
    }

    pub fn basis(&self) -> &[Vec<Int>] {
        &self.basis
    }

    fn product(direction: &[Int], row: &Aff) -> Int {
        row.dimension_terms().fold(Int::from(0), |sum, (k, factor)| sum + &direction[k] * factor)
    }

    /// Whether the row is linearly independent of those that are fixed.
    pub fn varies(&self, row: &Aff) -> bool {
        !row.has_floors() && self.basis.iter().any(|v| !Freedom::product(v, row).is_zero())
    }

    /// A row with floors fixes no direction.
    pub fn fix(&mut self, row: &Aff) {
        let pivot = self.basis.iter().rposition(|v| !Freedom::product(v, row).is_zero());
        let Some(pivot) = pivot.filter(|_| !row.has_floors()) else { return };
        let pivot = self.basis.remove(pivot);
        let along = Freedom::product(&pivot, row);
        for direction in &mut self.basis {
            let excess = Freedom::product(direction, row);
            let combined = direction.iter().zip(&pivot).map(|(v, p)| v * &along - p * &excess);
            let combined: Vec<Int> = combined.collect();
            let divisor = combined.iter().fold(Int::from(0), |gcd, entry| gcd.gcd(entry));
            *direction = combined.iter().map(|entry| entry.floor_div(&divisor)).collect();
        }
    }

    /// Fixes the equalities that are written in a convex set.
    fn fix_equalities(&mut self, instances: &Set) -> Result<()> {
        if let [only] = instances.disjuncts()?.as_slice() {
            for constraint in only.constraints().iter().filter(|c| c.is_equality) {
                self.fix(&constraint.expression);
            }
        }
        Ok(())
    }
}

#[derive(Clone, Debug)]
pub(super) struct Scope {
    pub instances: Set,
    pub freedom: Freedom,
    /// For each dimension, -1 if its loop counts down and otherwise 1.
    pub directions: Vec<i64>,
}

#[derive(Clone, Debug)]
pub(super) struct Part {
    pub scopes: BTreeMap<StatementId, Scope>,
    pub live: Live,
    /// How many times index sets were split on the way here.
    pub splits: usize,
}

impl Part {
    pub fn new(model: &Model, statements: &[StatementId], live: Live) -> Result<Part> {
        let mut scopes = BTreeMap::new();
        for &id in statements {
            let instances = model[id].domain.clone();
            let mut freedom = Freedom::new(model[id].depth());
            freedom.fix_equalities(&instances)?;
            scopes.insert(id, Scope { instances, freedom, directions: model.loop_directions(id) });
        }
        Ok(Part { scopes, live, splits: 0 })
    }

    /// Sorted.
    pub fn statements(&self) -> Vec<StatementId> {
        self.scopes.keys().copied().collect()
    }

    /// The number of loops that the statement still needs.
    pub fn depth_of(&self, statement: StatementId) -> usize {
        self.scopes[&statement].freedom.dimension()
    }

    pub fn depth(&self) -> usize {
        self.scopes.values().map(|scope| scope.freedom.dimension()).max().unwrap_or(0)
    }

    /// The first of the statements that need the most loops.
    pub fn deepest(&self) -> Option<StatementId> {
        let depth = self.depth();
        self.scopes.keys().copied().find(|&id| self.depth_of(id) == depth)
    }

    pub fn partition(&self, groups: &[Vec<StatementId>]) -> Vec<Part> {
        let part = |(group, live): (&Vec<StatementId>, Live)| {
            let scopes = group.iter().map(|&id| (id, self.scopes[&id].clone())).lean_collect();
            Part { scopes, live, splits: self.splits }
        };
        groups.iter().zip(self.live.partition(groups)).map(part).collect()
    }

    /// Counts the member among the statements' loops, but keeps the dependences: the next member
    /// of a permutable band has to respect them all.
    pub fn fix(&mut self, member: &Member) {
        for (&id, scope) in &mut self.scopes {
            scope.freedom.fix(&member.of(id));
        }
    }

    pub fn inside(&self, member: &Member) -> Result<Part> {
        let mut inner = Part { live: self.live.inside(member)?, ..self.clone() };
        inner.fix(member);
        Ok(inner)
    }

    pub fn in_branch(&self, filter: &Filter) -> Result<Part> {
        let mut scopes = BTreeMap::new();
        for (&id, subset) in filter {
            let mut scope = self.scopes[&id].clone();
            if let Some(subset) = subset {
                scope.instances = scope.instances.intersect(subset)?;
                scope.freedom.fix_equalities(subset)?;
            }
            scopes.insert(id, scope);
        }
        Ok(Part { scopes, live: self.live.in_branch(filter)?, splits: self.splits + 1 })
    }

    /// The dimension that a row adds for a statement: the last that it involves and that varies.
    pub fn new_dimension(&self, statement: StatementId, row: &Aff) -> Option<usize> {
        let freedom = &self.scopes[&statement].freedom;
        let involved = row.dimension_terms().map(|(dimension, _)| dimension);
        involved.filter(|&dimension| freedom.varies(&Aff::dimension(dimension))).last()
    }

    /// A member that is named after the loop that it adds for the deepest statement. It is
    /// `coincident` if that holds wherever in its band it stands.
    pub fn member(&self, model: &Model, schedule: BTreeMap<StatementId, Aff>) -> Result<Member> {
        let mut member = Member::new("c", schedule);
        member.coincident = self.live.is_coincident(&member)?;
        if let Some(deepest) = self.deepest()
            && let Some(dimension) = self.new_dimension(deepest, &member.of(deepest))
        {
            let statement = &model[deepest];
            member.name = statement.tuple().dimension_name(dimension).unwrap_or("c").to_owned();
            member.source_loop = statement.loops.get(dimension).copied();
        }
        Ok(member)
    }
}
