//! Builds a nest from the outside in, and refuses any loop in which a dependence runs backwards.

use scoplab_presburger::Result;

use super::Scope;
use crate::dependences::Live;
use crate::model::{AccessId, StatementId};
use crate::tree::{Member, Pack, RegisterAxis, ScheduleTree};

#[derive(Clone)]
pub(super) struct Layers {
    layers: Vec<Layer>,
    /// Inside all the layers.
    pub scope: Scope,
    /// The dependences that reach the last band.
    at_band: Live,
    trusts: bool,
}

#[derive(Clone)]
enum Layer {
    Band(Vec<Member>),
    Pack(Vec<AccessId>),
}

impl Layers {
    pub fn new(scope: &Scope) -> Layers {
        Layers {
            layers: Vec::new(),
            scope: scope.clone(),
            at_band: scope.live.clone(),
            trusts: false,
        }
    }

    /// Layers that refuse nothing, and believe what each loop says of itself.
    pub fn trusting(scope: &Scope) -> Layers {
        let scope = Scope {
            live: Live::default(),
            statements: scope.statements.clone(),
            outer: scope.outer.clone(),
        };
        Layers { layers: Vec::new(), scope, at_band: Live::default(), trusts: true }
    }

    /// Empty layers inside these, for some of the statements.
    pub fn inner(&self, statements: &[StatementId]) -> Layers {
        Layers { trusts: self.trusts, ..Layers::new(&self.scope.restricted_to(statements)) }
    }

    pub fn push(&mut self, member: &Member) -> Result<bool> {
        if !self.scope.live.is_forward(member)? {
            return Ok(false);
        }
        let coincident =
            if self.trusts { member.coincident } else { self.scope.live.is_coincident(member)? };
        let joins =
            self.continues(|last| last.tile_size.is_none()) && self.at_band.is_forward(member)?;
        self.add(Member { coincident, ..member.clone() }, joins);
        if !self.trusts {
            self.scope.live = self.scope.live.inside(member)?;
        }
        Ok(true)
    }

    /// Adds all the loops, each time the first that is allowed.
    pub fn push_in_any_order<'m>(
        &mut self,
        members: impl IntoIterator<Item = &'m Member>,
    ) -> Result<bool> {
        let mut waiting = Vec::from_iter(members);
        'next: while !waiting.is_empty() {
            for position in 0..waiting.len() {
                if self.push(waiting[position])? {
                    waiting.remove(position);
                    continue 'next;
                }
            }
            return Ok(false);
        }
        Ok(true)
    }

    /// Adds a loop over tiles of `member`, or over the strips of a register tile.
    pub fn push_tile(
        &mut self,
        member: &Member,
        size: i64,
        role: Option<RegisterAxis>,
    ) -> Result<bool> {
        if !self.scope.live.is_forward(member)? {
            return Ok(false);
        }
        let coincident = self.scope.live.is_coincident(member)?;
        let tile = role.map_or_else(|| member.tiles(size), |role| member.strips(size, role));
        let joins = self.continues(|last| {
            last.tile_size.is_some() && last.register_axis.is_some() == role.is_some()
        });
        self.add(Member { coincident, ..tile }, joins);
        Ok(true)
    }

    /// It cannot fail: loop generation leaves out a copy that could change a result.
    pub fn pack(&mut self, reads: Vec<AccessId>) -> bool {
        self.layers.push(Layer::Pack(reads));
        true
    }

    pub fn around(self, child: ScheduleTree) -> ScheduleTree {
        self.layers.into_iter().rev().fold(child, |child, layer| match layer {
            Layer::Band(members) => ScheduleTree::band(members, true, child),
            Layer::Pack(reads) => ScheduleTree::Pack(Pack { reads, child: Box::new(child) }),
        })
    }

    fn continues(&self, is_alike: impl Fn(&Member) -> bool) -> bool {
        matches!(self.layers.last(), Some(Layer::Band(members)) if members.iter().all(is_alike))
    }

    fn add(&mut self, member: Member, joins_last_band: bool) {
        self.scope.outer.push(member.clone());
        match self.layers.last_mut() {
            Some(Layer::Band(members)) if joins_last_band => members.push(member),
            _ => {
                self.layers.push(Layer::Band(vec![member]));
                self.at_band = self.scope.live.clone();
            }
        }
    }
}
