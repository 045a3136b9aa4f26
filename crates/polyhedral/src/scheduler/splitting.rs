//! Index-set splitting (Griebl, Feautrier and Lengauer): a loop whose dependences all cross one
//! hyperplane is parallel on either side of it.
//!
//! The candidates are the hyperplanes on which a write and a read of one array agree in a
//! subscript: `j = k` for `A[i][j]` and `A[i][k]`, or the middle of the loop for `A[i]` and
//! `A[n - i]`.

use scoplab_lean::LeanSort;
use scoplab_presburger::{Aff, Constraint, Result, Set};

use super::part::Part;
use super::{ReasonKind, Scheduler};
use crate::tree::{Branch, Filter, Member, ScheduleTree};

/// Each split triples the code, so only small and shallow nests are split, and only so often.
const MOST_SPLITS: usize = 2;
const MOST_STATEMENTS: usize = 4;
const MOST_MEMBERS: usize = 3;

impl Scheduler<'_> {
    /// A sequence of pieces in which one of the band's sequential members is parallel.
    pub(super) fn split(
        &mut self,
        part: &Part,
        members: &[Member],
    ) -> Result<Option<ScheduleTree>> {
        let statements = part.statements();
        let loops = &self.model[statements[0]].loops;
        if !self.options.split
            || part.splits >= MOST_SPLITS
            || statements.len() > MOST_STATEMENTS
            || members.len() > MOST_MEMBERS
            || members.last().is_none_or(|innermost| innermost.coincident)
            || statements.iter().any(|&id| self.model[id].loops != *loops)
        {
            return Ok(None);
        }
        for hyperplane in self.hyperplanes(part) {
            let Some(filters) = sides(part, &hyperplane)? else { continue };
            let pieces = filters.iter().map(|filter| part.in_branch(filter));
            let pieces = pieces.collect::<Result<Vec<Part>>>()?;
            let Some(freed) = freed_member(members, &pieces)? else { continue };
            let at = hyperplane.to_text(self.model[statements[0]].tuple());
            let (names, name) = (self.names(&statements), &freed.name);
            let text = format!("{names} is split at {at} = 0: on each side, {name} is parallel");
            self.explain(ReasonKind::Split, statements, None, text);
            let mut branches = Vec::new();
            for (filter, piece) in filters.into_iter().zip(&pieces) {
                branches.push(Branch { filter, child: self.order(piece)? });
            }
            return Ok(Some(ScheduleTree::Sequence(branches)));
        }
        Ok(None)
    }

    /// Those of outer subscripts come first.
    fn hyperplanes(&self, part: &Part) -> Vec<Aff> {
        let accesses: Vec<_> =
            part.scopes.keys().flat_map(|&id| self.model.accesses_of(id)).collect();
        let mut found: Vec<(usize, Aff)> = Vec::new();
        for (id, write) in accesses.iter().filter(|(_, access)| access.is_write()) {
            let freedom = &part.scopes[&id.statement].freedom;
            for (_, read) in accesses.iter().filter(|(_, access)| access.array == write.array) {
                let pairs = write.subscripts.iter().flatten().zip(read.subscripts.iter().flatten());
                for (position, gap) in pairs.map(|(written, read)| written - read).enumerate() {
                    if freedom.varies(&gap) && found.iter().all(|(_, known)| *known != gap) {
                        found.push((position, gap));
                    }
                }
            }
        }
        found.lean_sort_by_key(|(position, _)| *position);
        found.into_iter().map(|(_, hyperplane)| hyperplane).collect()
    }
}

/// The instances on one side of the hyperplane, on it and on the other side, if there are some on
/// both sides and the dependences allow one of the two orders.
fn sides(part: &Part, hyperplane: &Aff) -> Result<Option<Vec<Filter>>> {
    let conditions = [
        Constraint::non_negative(-hyperplane - 1),
        Constraint::zero(hyperplane.clone()),
        Constraint::non_negative(hyperplane - 1),
    ];
    let mut filters = Vec::new();
    for condition in conditions {
        let mut filter = Filter::new();
        for (&id, scope) in &part.scopes {
            if !scope.instances.constrain(&condition).is_empty()? {
                let tuple = scope.instances.tuple().clone();
                filter.insert(id, Some(Set::from_constraints(tuple, [condition.clone()])));
            }
        }
        if !filter.is_empty() {
            filters.push(filter);
        } else if !condition.is_equality {
            return Ok(None);
        }
    }
    for _ in 0..2 {
        if is_ordered(part, &filters)? {
            return Ok(Some(filters));
        }
        filters.reverse();
    }
    Ok(None)
}

fn is_ordered(part: &Part, filters: &[Filter]) -> Result<bool> {
    for (index, later) in filters.iter().enumerate() {
        for earlier in &filters[..index] {
            if !part.live.between(later, earlier)?.is_empty() {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

fn freed_member<'m>(members: &'m [Member], pieces: &[Part]) -> Result<Option<&'m Member>> {
    'members: for member in members.iter().filter(|member| !member.coincident) {
        for piece in pieces {
            if !piece.live.is_coincident(member)? {
                continue 'members;
            }
        }
        return Ok(Some(member));
    }
    Ok(None)
}
