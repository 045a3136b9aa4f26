//! The stores to adjacent elements that can wait for the last of them.

use rustc_hash::FxHashMap;
use scoplab_lean::LeanSort;

use crate::Machine;
use crate::low::*;

/// Bounds the pairwise search.
const MOST_STORES: usize = 512;

pub(super) struct Seed {
    /// Of the whole vector.
    pub access: Access,
    /// The stores and what they store, by lane.
    pub positions: Vec<usize>,
    pub values: Vec<Value>,
}

impl Seed {
    pub fn last(&self) -> usize {
        self.positions.iter().copied().max().unwrap_or(0)
    }
}

/// One access for some that lie in a row, in this order.
pub(super) fn joined(accesses: &[&Access]) -> Option<Access> {
    let first = accesses[0];
    let is_in_row = |(access, lane): (&&Access, i32)| {
        let offset = first.offset + lane * first.bytes() as i32;
        access.is_plain() && access.is_same_location(&Access { offset, ..*first })
    };
    let origin = accesses.iter().fold(first.origin, |all, it| all.or(it.origin));
    let ty = Type { scalar: first.lane(), lanes: accesses.len() as u8 };
    accesses.iter().zip(0..).all(is_in_row).then_some(Access { ty, narrow: None, origin, ..*first })
}

/// Whether the accesses at some positions can all move down to the last of them.
pub(super) fn can_wait(nodes: &[Node], positions: &[usize]) -> bool {
    let last = positions.iter().copied().max().unwrap_or(0);
    let is_store = |node: &Node| matches!(node.kind, NodeKind::Store(..));
    positions.iter().all(|&own| {
        nodes[own..last].iter().skip(1).all(|other| match nodes[own].access().zip(other.access()) {
            Some((moved, passed)) => {
                !(is_store(&nodes[own]) || is_store(other)) || !moved.may_meet(passed)
            }
            None => matches!(other.kind, NodeKind::Let(_)),
        })
    })
}

pub(super) fn seeds(nodes: &[Node], body: &Body, machine: Machine) -> Vec<Seed> {
    let store = |(position, node): (usize, &Node)| match node.kind {
        NodeKind::Store(access, value) if !access.ty.is_vector() => Some((access, value, position)),
        _ => None,
    };
    let mut stores = Vec::from_iter(nodes.iter().enumerate().filter_map(store).take(MOST_STORES));
    stores.lean_sort_by_key(|it| (it.0.base, it.0.offset, usize::MAX - it.2));
    // Of two stores to one element, the earlier stays as it is.
    stores.dedup_by_key(|it| (it.0.base, it.0.offset));
    let loads: FxHashMap<Value, &Access> =
        nodes.iter().filter_map(|it| it.results().first().copied().zip(it.access())).collect();
    // Otherwise a narrower vector may do better.
    let are_alike = |values: &[Value]| match values
        .iter()
        .map(|it| loads.get(it).copied())
        .collect::<Option<Vec<_>>>()
    {
        Some(accesses) => joined(&accesses).is_some() || values.iter().all(|it| *it == values[0]),
        None => values
            .iter()
            .all(|&it| body.op(it).map(|it| it.opcode) == body.op(values[0]).map(|it| it.opcode)),
    };
    let (mut found, mut rest) = (Vec::new(), &stores[..]);
    while let [(first, ..), _, ..] = rest {
        let seed = |bytes: u32| {
            let own = rest.get(..(bytes / first.bytes()) as usize).filter(|it| it.len() > 1)?;
            let access = joined(&Vec::from_iter(own.iter().map(|it| &it.0)))?;
            let (values, positions): (Vec<_>, Vec<_>) = own.iter().map(|it| (it.1, it.2)).unzip();
            // The widest vectors lower the clock of some processors, if they compute.
            let is_allowed = match bytes {
                _ if first.narrow.is_some() => {
                    bytes >= 16 && values.iter().all(|&it| body.bits(it) == Some(0))
                }
                _ if !are_alike(&values) => false,
                ..16 => first.ty.is_float(),
                16..64 => true,
                _ => values.iter().all(|&it| body.bits(it).is_some()),
            };
            (is_allowed && can_wait(nodes, &positions)).then_some(Seed {
                access,
                positions,
                values,
            })
        };
        let widths = [64, 32, 16, 8].into_iter().filter(|&it| it <= machine.vector_bytes());
        let widest = widths.filter_map(seed).next();
        rest = &rest[widest.as_ref().map_or(1, |it| it.values.len())..];
        found.extend(widest);
    }
    found
}
