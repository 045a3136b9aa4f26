//! Moves variables from slots into values: SSA construction, which nested regions make direct.
//!
//! A slot qualifies if its address is only ever the base of accesses, and any two of those touch
//! the same location or different bytes. Small arrays and records thus fall apart into scalars.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::low::*;
use crate::rewrite::substitute;

/// A slot's address and an offset.
type LocationKey = (Value, i32);

pub(super) fn promote_slots(body: &mut Body) {
    super::overlays::widen_pieces(body);
    let locations = promotable_locations(body);
    if locations.is_empty() {
        return;
    }
    let mut region = std::mem::take(&mut body.region);
    let mut current = Vec::new();
    for access in locations.values() {
        let definition = Definition::Constant(Constant::Bits(0));
        current.push(body.values.push(ValueData { ty: access.ty, definition }));
    }
    let mut promotion = Promotion {
        positions: locations.into_keys().zip(0..).collect(),
        current,
        body,
        blocks: FxHashMap::default(),
        loaded: FxHashMap::default(),
    };
    promotion.region(&mut region, &[]);
    let loaded = promotion.loaded;
    body.region = region;
    substitute(body, &loaded);
}

fn promotable_locations(body: &Body) -> BTreeMap<LocationKey, Access> {
    let (mut locations, mut refused) = (BTreeMap::new(), FxHashSet::default());
    let mut other_uses = body.use_counts();
    body.region.for_each_node(&mut |node| {
        let Some(access) = node.access() else { return };
        if matches!(body.constant(access.base), Some(Constant::Slot(_))) {
            other_uses[access.base] -= 1;
            let first: &Access = locations.entry((access.base, access.offset)).or_insert(*access);
            // A union or `memcpy` may show a number as its bits.
            if !first.is_same_location(&Access { ty: first.ty, ..*access })
                || first.bytes() != access.bytes()
                || !access.is_plain()
                || access.ty.is_vector()
            {
                refused.insert(access.base);
            }
        }
    });
    for (first, second) in locations.values().zip(locations.values().skip(1)) {
        if first.base == second.base && first.may_overlap(second) {
            refused.insert(first.base);
        }
    }
    locations.retain(|(base, _), _| other_uses[*base] == 0 && !refused.contains(base));
    locations
}

struct Promotion<'a> {
    body: &'a mut Body,
    positions: FxHashMap<LocationKey, usize>,
    /// What each location holds at this point.
    current: Vec<Value>,
    /// The locations that each enclosing block assigns.
    blocks: FxHashMap<Label, Vec<usize>>,
    loaded: FxHashMap<Value, Value>,
}

impl Promotion<'_> {
    fn position(&self, node: &Node) -> Option<usize> {
        let access = node.access()?;
        self.positions.get(&(access.base, access.offset)).copied()
    }

    /// `assigned` are the locations whose values a `Yield` hands on.
    fn region(&mut self, region: &mut Region, assigned: &[usize]) {
        region.nodes.retain_mut(|node| {
            let location = self.position(node);
            match (&node.kind, location) {
                (&NodeKind::Load(value, Access { ty, .. }), Some(location)) => {
                    let seen = self.seen_as(self.current[location], ty, node);
                    self.loaded.insert(value, seen);
                }
                (NodeKind::Store(_, value), Some(location)) => {
                    let value = self.loaded.get(value).copied().unwrap_or(*value);
                    self.current[location] =
                        self.seen_as(value, self.body.ty(self.current[location]), node);
                }
                _ => self.structured(node),
            }
            location.is_none() || node.access().is_none()
        });
        let (values, locations) = match &mut region.exit {
            Exit::Yield(values) => (values, assigned),
            Exit::Jump(label, values) => (values, &self.blocks[label][..]),
            Exit::Return(_) | Exit::Unreachable => return,
        };
        values.extend(locations.iter().map(|&location| self.current[location]));
    }

    /// Turns the node into a conversion of the bits, if the types differ.
    fn seen_as(&mut self, value: Value, ty: Type, node: &mut Node) -> Value {
        if self.body.ty(value) == ty {
            return value;
        }
        let op =
            Op { opcode: Opcode::Bitcast, operands: Operands::from_slice(&[value]), exact: false };
        let seen = self.body.values.push(ValueData { ty, definition: Definition::Op(op) });
        node.kind = NodeKind::Let(seen);
        seen
    }

    fn structured(&mut self, node: &mut Node) {
        let mut assigned = Vec::new();
        for region in node.regions() {
            region.for_each_node(&mut |inner| {
                if matches!(inner.kind, NodeKind::Store(..)) {
                    assigned.extend(self.position(inner));
                }
            });
        }
        assigned.sort_unstable();
        assigned.dedup();
        let before: Vec<Value> = assigned.iter().map(|&location| self.current[location]).collect();
        let results = match &mut node.kind {
            NodeKind::If(branch) => {
                self.region(&mut branch.then, &assigned);
                assigned
                    .iter()
                    .zip(before)
                    .for_each(|(&location, value)| self.current[location] = value);
                self.region(&mut branch.otherwise, &assigned);
                &mut branch.results
            }
            NodeKind::Block(block) => {
                self.blocks.insert(block.label, assigned.clone());
                self.region(&mut block.body, &assigned);
                &mut block.results
            }
            NodeKind::Loop(repeated) => {
                repeated.initial.extend(before);
                self.renew(&assigned, &mut repeated.parameters);
                self.region(&mut repeated.body, &assigned);
                &mut repeated.results
            }
            _ => return,
        };
        self.renew(&assigned, results);
    }

    /// Gives locations new values, and adds those to a list of definitions.
    fn renew(&mut self, locations: &[usize], definitions: &mut Vec<Value>) {
        for &location in locations {
            self.current[location] = self.body.bind(self.body.ty(self.current[location]));
            definitions.push(self.current[location]);
        }
    }
}
