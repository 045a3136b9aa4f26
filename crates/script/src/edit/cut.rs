//! Steps that cut a loop's iterations in two.

use scoplab_polyhedral::model::StatementId;
use scoplab_polyhedral::tree::Member;
use scoplab_presburger::{Aff, Constraint, MultiAff, Result, Set, Tuple};

use crate::Stage;
use crate::fault::{Attempt, invalid};
use crate::nest::{Node, Path, runs};
use crate::step::{End, Value};

impl Stage {
    pub(super) fn split(&mut self, path: &Path, at: &Value) -> Attempt<()> {
        let member = self.nest.member(path);
        let is_before = |id: StatementId| {
            let induction = |member: &Member| member.of(id) * scale(member);
            let distance =
                at.evaluate(|outer| induction(self.nest.member(outer))) - induction(member);
            let before = Constraint::non_negative(distance * scale(member).signum() - 1);
            Ok(Set::from_constraints(self.model[id].tuple().clone(), [before]))
        };
        let parts = self.cut(path, &is_before)?;
        self.replace_with_two(path, parts, "all iterations lie on one side of that value")
    }

    pub(super) fn peel(&mut self, path: &Path, end: End, count: i64) -> Attempt<()> {
        let outer = self.nest.loops_around(path).len();
        let all = self.iterations(path)?.split(Tuple::anonymous(outer), Tuple::anonymous(1));
        let mut rest = all.clone();
        for _ in 0..count {
            let peeled = if end == End::First { rest.lexmin()? } else { rest.lexmax()? };
            rest = rest.subtract(&peeled)?.coalesce()?;
        }
        let first = if end == End::First { all.subtract(&rest)?.coalesce()? } else { rest };
        let first = first.flatten().with_tuple(Tuple::anonymous(outer + 1));
        let parts = self.cut(path, &|id| first.preimage(&self.inductions(path, id)))?;
        self.replace_with_two(path, parts, "that would leave no iteration in the loop")
    }

    /// From an instance to the induction variables of the loop and of those around it.
    fn inductions(&self, path: &Path, statement: StatementId) -> MultiAff {
        let loops = self.nest.loops_around(path).into_iter().chain([path.clone()]);
        let rows: Vec<Aff> = loops.map(|path| self.nest.member(&path).of(statement)).collect();
        MultiAff::new(self.model[statement].tuple().clone(), Tuple::anonymous(rows.len()), rows)
    }

    /// The values of those induction variables at which something runs.
    pub(crate) fn iterations(&self, path: &Path) -> Result<Set> {
        let mut all = Set::empty(Tuple::anonymous(self.nest.loops_around(path).len() + 1));
        for (id, subset) in runs(self.nest.body_of(path)) {
            all = all
                .union(&self.instances(id, subset)?.apply(&self.inductions(path, id).to_map())?)?;
        }
        all.coalesce()
    }

    pub(crate) fn instances(&self, statement: StatementId, subset: Option<&Set>) -> Result<Set> {
        let domain = &self.model[statement].domain;
        subset.map_or(Ok(domain.clone()), |subset| domain.intersect(subset))
    }

    /// A copy of the loop for the chosen instances and one for the others, if there are any.
    fn cut(&self, path: &Path, chosen: &dyn Fn(StatementId) -> Result<Set>) -> Result<Vec<Node>> {
        let node = self.nest.node(path);
        let sides = [
            self.restricted(node, chosen)?,
            self.restricted(node, &|id| chosen(id)?.complement())?,
        ];
        Ok(sides.into_iter().flatten().collect())
    }

    fn restricted(
        &self,
        node: &Node,
        keep: &dyn Fn(StatementId) -> Result<Set>,
    ) -> Result<Option<Node>> {
        if let Node::Run(id, subset) = node {
            let kept = self.instances(*id, subset.as_ref())?.intersect(&keep(*id)?)?.coalesce()?;
            let subset = kept.gist(&self.model[*id].domain)?;
            return Ok((!kept.is_empty()?).then_some(Node::Run(*id, Some(subset))));
        }
        let mut body = Vec::new();
        for inner in node.body() {
            body.extend(self.restricted(inner, keep)?);
        }
        Ok((!body.is_empty()).then(|| node.around(body)))
    }

    fn replace_with_two(&mut self, path: &Path, parts: Vec<Node>, otherwise: &str) -> Attempt<()> {
        if parts.len() < 2 {
            return invalid(otherwise);
        }
        self.nest.replace(path, parts);
        Ok(())
    }
}

/// What turns a member's value into the induction variable that the user thinks of: that of a loop
/// which counts down falls, and that of a tile loop steps by the size.
fn scale(member: &Member) -> i64 {
    let falls = |row: &Aff| row.dimension_terms().last().is_some_and(|(_, by)| by.is_negative());
    let direction = if member.schedule.values().all(falls) { -1 } else { 1 };
    direction * member.tile_size.unwrap_or(1)
}
