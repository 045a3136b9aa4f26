//! Why the schedule is as it is, in terms of the dependences that left no other choice.

use scoplab_lean::LeanCollect;
use scoplab_presburger::{Aff, Result};

use super::fusion::Nest;
use super::part::Part;
use super::{Scheduler, Search};
use crate::dependences::{DependenceId, Live};
use crate::model::StatementId;
use crate::tree::Member;

#[derive(Clone, Debug)]
pub struct Reason {
    pub kind: ReasonKind,
    pub statements: Vec<StatementId>,
    /// The dependence that forced the decision.
    pub dependence: Option<DependenceId>,
    /// A sentence for the user.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReasonKind {
    Skew,
    Shift,
    Reverse,
    Fuse,
    /// Two nests with common data keep their own loops.
    NotFused,
    Split,
    /// A loop cannot join the band around it, so the two cannot be tiled together.
    NotPermutable,
    Budget,
    /// The cost model prefers the order of the source.
    SourceOrder,
}

impl ReasonKind {
    pub fn as_str(self) -> &'static str {
        match self {
            ReasonKind::Skew => "skew",
            ReasonKind::Shift => "shift",
            ReasonKind::Reverse => "reverse",
            ReasonKind::Fuse => "fuse",
            ReasonKind::NotFused => "not-fused",
            ReasonKind::Split => "split",
            ReasonKind::NotPermutable => "not-permutable",
            ReasonKind::Budget => "budget",
            ReasonKind::SourceOrder => "source-order",
        }
    }
}

impl Reason {
    pub(super) fn out_of_steps(
        statements: impl IntoIterator<Item = StatementId>,
        search: Search,
    ) -> Reason {
        let text = format!("the search ran out of steps and fell back to {}", search.as_str());
        let statements = statements.into_iter().collect();
        Reason { kind: ReasonKind::Budget, statements, dependence: None, text }
    }
}

impl Scheduler<'_> {
    pub(super) fn explain(
        &mut self,
        kind: ReasonKind,
        statements: Vec<StatementId>,
        dependence: Option<DependenceId>,
        text: String,
    ) {
        if !self.reasons.iter().rev().take(8).any(|reason| reason.text == text) {
            self.reasons.push(Reason { kind, statements, dependence, text });
        }
    }

    /// "S0, S1, S2", or the first and the last of many.
    pub(super) fn names(&self, statements: &[StatementId]) -> String {
        let names: Vec<&str> = statements.iter().map(|&id| self.model[id].name()).collect();
        match names.as_slice() {
            [first, _, _, _, .., last] => format!("{first}, ..., {last}"),
            _ => names.join(", "),
        }
    }

    /// Explains a decision by a dependence that would go backwards in a member, if one does.
    fn blame(&mut self, kind: ReasonKind, live: &Live, member: &Member, what: &str) -> Result<()> {
        if let Some(id) = live.first_backward(member)? {
            let culprit = self.dependences[id].describe(self.model)?;
            let text = format!("{what}: otherwise the {culprit} would go backwards");
            self.explain(kind, member.schedule.keys().copied().collect(), Some(id), text);
        }
        Ok(())
    }

    pub(super) fn explain_band(&mut self, part: &Part, members: &[Member]) -> Result<()> {
        let mut rest = part.clone();
        for member in members {
            self.explain_member(&rest, member)?;
            rest.fix(member);
        }
        let Some(deepest) = rest.deepest().filter(|_| rest.depth() > 0) else { return Ok(()) };
        let scope = &rest.scopes[&deepest];
        let iterators = (0..scope.directions.len()).map(Aff::dimension);
        let Some(next) = iterators.into_iter().position(|row| scope.freedom.varies(&row)) else {
            return Ok(());
        };
        let row = Aff::dimension(next) * scope.directions[next];
        let peers = rest.scopes.keys().filter(|&&id| self.model.common_loops(id, deepest) > next);
        let member = Member::new("", peers.map(|&id| (id, row.clone())).lean_collect());
        let outer: Vec<&str> = members.iter().map(|member| member.name.as_str()).collect();
        let name = self.model[deepest].tuple().dimension_name(next).unwrap_or("c");
        let what = format!("loop {name} stays inside {}", outer.join(" and "));
        self.blame(ReasonKind::NotPermutable, &part.live, &member, &what)
    }

    /// Compares the member with the plain loops that it stands for.
    fn explain_member(&mut self, part: &Part, member: &Member) -> Result<()> {
        let mut plain = Member::default();
        let mut first_change = None;
        for (&id, row) in &member.schedule {
            let Some(dimension) = part.new_dimension(id, row) else { continue };
            let direction = part.scopes[&id].directions[dimension];
            let iterator = Aff::dimension(dimension) * direction;
            let change = if (row.dimension_coefficient(dimension) * direction).is_negative() {
                Some((ReasonKind::Reverse, "reversed"))
            } else if row.dimension_terms().count() > 1 {
                Some((ReasonKind::Skew, "skewed"))
            } else {
                (*row != iterator).then_some((ReasonKind::Shift, "shifted"))
            };
            first_change = first_change.or(change.map(|change| (id, change)));
            plain.schedule.insert(id, iterator);
        }
        let Some((id, (kind, verb))) = first_change else { return Ok(()) };
        let (statement, name) = (&self.model[id], &member.name);
        let row = member.of(id).to_text(statement.tuple());
        let what = format!("loop {name} of {} is {verb} to {row}", statement.name());
        // No shift can stand in for a skew, so the skew is blamed on what the shifts leave.
        let mut shifted = plain.clone();
        shifted
            .schedule
            .iter_mut()
            .for_each(|(&id, row)| *row = &*row + member.of(id).constant_term());
        let needs_more = kind != ReasonKind::Shift && !part.live.is_forward(&shifted)?;
        self.blame(kind, &part.live, if needs_more { &shifted } else { &plain }, &what)
    }

    pub(super) fn explain_separation(
        &mut self,
        crossing: &Live,
        first: &Nest,
        second: &Nest,
    ) -> Result<()> {
        let mut member = first.members[0].clone();
        member.schedule.extend(second.members[0].schedule.clone());
        let (names, others) = (self.names(&first.statements), self.names(&second.statements));
        let what = format!("{others} is not fused with {names}");
        if !crossing.distance(&member)?.is_bounded() && !crossing.is_forward(&member)? {
            return self.blame(ReasonKind::NotFused, crossing, &member, &what);
        }
        let culprit = crossing.first_carried(&member)?;
        let text = match culprit {
            Some(id) => {
                let dependence = self.dependences[id].describe(self.model)?;
                format!("{what}: a common loop would carry the {dependence}, and not be parallel")
            }
            None => format!("{what}: they could share only a part of their loops, to no gain"),
        };
        self.explain(ReasonKind::NotFused, member.schedule.into_keys().collect(), culprit, text);
        Ok(())
    }
}
