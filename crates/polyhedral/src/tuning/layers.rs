//! Builds a nest from the outside in, and refuses any loop in which a dependence runs backwards.

use scoplab_presburger::Result;

use super::Scope;
use crate::dependences::Live;
use crate::model::AccessId;
use crate::tree::{Execution, Member, Pack, ScheduleTree};

#[derive(Clone)]
pub(super) struct Layers {
    layers: Vec<Layer>,
    /// Inside all the layers.
    pub scope: Scope,
    /// The dependences that reach the last band.
    at_band: Live,
}

#[derive(Clone)]
enum Layer {
    Band(Vec<Member>),
    Pack(Vec<AccessId>),
}

impl Layers {
    pub fn new(scope: &Scope) -> Layers {
        Layers { layers: Vec::new(), scope: scope.clone(), at_band: scope.live.clone() }
    }

    pub fn push(&mut self, member: &Member) -> Result<bool> {
        if !self.scope.live.is_forward(member)? {
            return Ok(false);
        }
        let coincident = self.scope.live.is_coincident(member)?;
        let joins =
            self.continues(|last| last.tile_size.is_none()) && self.at_band.is_forward(member)?;
        self.add(Member { coincident, ..member.clone() }, joins);
        self.scope.live = self.scope.live.inside(member)?;
        Ok(true)
    }

    /// Adds a loop that runs as given.
    pub fn push_as(&mut self, member: &Member, execution: Execution) -> Result<bool> {
        self.push(&Member { execution, ..member.clone() })
    }

    /// Adds all the loops, each time the first that is allowed. Returns their positions in order.
    pub fn push_in_any_order(&mut self, members: &[&Member]) -> Result<Option<Vec<usize>>> {
        let mut order = Vec::new();
        'next: while order.len() < members.len() {
            for (position, member) in members.iter().enumerate() {
                if !order.contains(&position) && self.push(member)? {
                    order.push(position);
                    continue 'next;
                }
            }
            return Ok(None);
        }
        Ok(Some(order))
    }

    /// Adds `tile`, a loop over tiles or strips of `member`.
    pub fn push_tile(&mut self, member: &Member, tile: Member) -> Result<bool> {
        if !self.scope.live.is_forward(member)? {
            return Ok(false);
        }
        let coincident = self.scope.live.is_coincident(member)?;
        let is_strip = tile.register_axis.is_some();
        let joins = self
            .continues(|last| last.tile_size.is_some() && last.register_axis.is_some() == is_strip);
        self.add(Member { coincident, ..tile }, joins);
        Ok(true)
    }

    pub fn pack(&mut self, reads: Vec<AccessId>) {
        self.layers.push(Layer::Pack(reads));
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
