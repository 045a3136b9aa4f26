//! Some of the instances that reach a place in a schedule tree, at given sizes.

use scoplab_polyhedral::model::{AccessId, Model, StatementId};
use scoplab_polyhedral::tree::{Band, Member, ScheduleTree};
use scoplab_presburger::{Aff, Constraint, Optimum, Point, Result, Set};

use crate::sizes;

/// A place in a tree: a node, and in a band one of its members.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a>(pub &'a ScheduleTree, pub usize);

pub(crate) enum Node<'a> {
    Leaf,
    Loop(&'a Member, Place<'a>),
    Sequence(&'a [scoplab_polyhedral::tree::Branch]),
    Pack(&'a [AccessId], Place<'a>),
}

impl<'a> Place<'a> {
    pub fn node(self) -> Node<'a> {
        match self.0 {
            ScheduleTree::Leaf => Node::Leaf,
            ScheduleTree::Band(Band { members, child, .. }) => match members.get(self.1) {
                Some(member) => Node::Loop(member, Place(self.0, self.1 + 1)),
                None => Place(child, 0).node(),
            },
            ScheduleTree::Sequence(branches) => Node::Sequence(branches),
            ScheduleTree::Pack(pack) => Node::Pack(&pack.reads, Place(&pack.child, 0)),
        }
    }
}

/// The sets have no parameters.
#[derive(Clone)]
pub(crate) struct Region<'a> {
    pub sizes: &'a Point,
    pub parts: Vec<(StatementId, Set)>,
}

pub(crate) fn with_sizes(aff: &Aff, sizes: &Point) -> Aff {
    let values = sizes.parameters.iter();
    values.fold(aff.clone(), |all, (name, it)| all.substitute_parameter(name, &Aff::constant(it)))
}

impl<'a> Region<'a> {
    pub fn whole(model: &Model, sizes: &'a Point) -> Result<Region<'a>> {
        let parts = model.statement_ids().map(|id| (id, model[id].domain.clone())).collect();
        Region { sizes, parts }.changed(|_, set| Ok(Some(sizes::at(set, sizes))))
    }

    fn changed(&self, change: impl Fn(StatementId, &Set) -> Result<Option<Set>>) -> Result<Self> {
        let mut parts = Vec::new();
        for (statement, set) in &self.parts {
            if let Some(set) = change(*statement, set)?
                && !set.is_empty()?
            {
                parts.push((*statement, set));
            }
        }
        Ok(Region { sizes: self.sizes, parts })
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    pub fn joined(&self, other: &Self) -> Self {
        Region { sizes: self.sizes, parts: [&self.parts[..], &other.parts].concat() }
    }

    pub fn taking(&self, branch: &scoplab_polyhedral::tree::Branch) -> Result<Self> {
        self.changed(|statement, set| match branch.filter.get(&statement) {
            Some(Some(part)) => set.intersect(&sizes::at(part, self.sizes)).map(Some),
            whole => Ok(whole.map(|_| set.clone())),
        })
    }

    /// Those of some iterations of a loop, both ends included.
    pub fn during(&self, member: &Member, first: i64, last: i64) -> Result<Self> {
        self.changed(|statement, set| {
            let time = with_sizes(&member.of(statement), self.sizes);
            Ok(Some(match first == last {
                true => set.constrain(&Constraint::zero(time - first)),
                false => set
                    .constrain(&Constraint::non_negative(&time - first))
                    .constrain(&Constraint::non_negative(-time + last)),
            }))
        })
    }

    /// The first and the last iteration of a loop.
    pub fn range(&self, member: &Member) -> Result<Option<(i64, i64)>> {
        Ok(self.least(member, 1)?.zip(self.least(member, -1)?.map(|it| -it)))
    }

    fn least(&self, member: &Member, sign: i64) -> Result<Option<i64>> {
        let mut least = None;
        for (statement, set) in &self.parts {
            match set.minimum(&(with_sizes(&member.of(*statement), self.sizes) * sign))? {
                Optimum::Value(own) => least = least.into_iter().chain(own.to_i64()).min(),
                Optimum::Unbounded => return Err(scoplab_presburger::Error::Unbounded),
                Optimum::Empty => {}
            }
        }
        Ok(least)
    }

    /// The first iteration from `time` on that runs anything. There is one up to `last`.
    pub fn iteration(&self, member: &Member, time: i64, last: i64) -> Result<(i64, Self)> {
        let own = self.during(member, time, time)?;
        if !own.is_empty() {
            return Ok((time, own));
        }
        let time = self.during(member, time, last)?.least(member, 1)?.unwrap_or(last);
        Ok((time, self.during(member, time, time)?))
    }

    pub fn instances(&self) -> Result<f64> {
        self.parts.iter().map(|(_, set)| size_of(set)).sum()
    }
}

/// Of a set without parameters.
pub(crate) fn size_of(set: &Set) -> Result<f64> {
    Ok(set.count()?.evaluate(&Point::default())?.to_f64())
}
