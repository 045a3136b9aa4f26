//! Webs: the accesses to one array that pass values to each other, and so must share storage.

use std::collections::BTreeMap;

use scoplab_lean::LeanCollect;
use scoplab_polyhedral::dependences::{Dataflow, NearestWrites};
use scoplab_polyhedral::model::{AccessId, ArrayId, LoopId, Model};
use scoplab_presburger::{Comparison, Map, Result, Set};

use crate::Scop;
use crate::symbolic::Object;

pub struct Web {
    pub array: ArrayId,
    /// In source order.
    pub accesses: Vec<AccessId>,
    /// The outer loops around all of it that carry none of its values to another iteration.
    pub private_loops: Vec<LoopId>,
    /// The instances of reads that may see a value from before the SCoP.
    pub live_in: Vec<(AccessId, Set)>,
    /// The instances of writes whose value may be read after the SCoP.
    pub live_out: Vec<(AccessId, Set)>,
}

/// For each array, its accesses in source order.
pub fn accesses_by_array(model: &Model) -> Vec<Vec<AccessId>> {
    let mut accesses = vec![Vec::new(); model.arrays.len()];
    model.accesses().for_each(|(id, access)| accesses[access.array.0].push(id));
    accesses
}

/// Whether a relation between instances crosses iterations of the loop at a depth, within one
/// iteration of the loops around that.
pub fn is_carried(relation: &Map, depth: usize) -> Result<bool> {
    let second = relation.domain_tuple().len();
    let same =
        |pairs: Map, outer: usize| pairs.order_dimensions(outer, Comparison::Equal, second + outer);
    let pairs = (0..depth).fold(relation.clone(), same);
    Ok(!pairs.order_dimensions(depth, Comparison::NotEqual, second + depth).is_empty()?)
}

/// The webs that have a read, among all the accesses to an array.
pub fn webs(scop: &Scop, dataflow: &Dataflow, accesses: &[AccessId]) -> Result<Vec<Web>> {
    let model = &scop.model;
    let mut sources: BTreeMap<AccessId, NearestWrites> = BTreeMap::new();
    let mut leaders: BTreeMap<AccessId, AccessId> =
        accesses.iter().map(|&id| (id, id)).lean_collect();
    let mut unite = |first: AccessId, second: AccessId| {
        let (kept, dropped) =
            (leaders[&first].min(leaders[&second]), leaders[&first].max(leaders[&second]));
        if kept != dropped {
            leaders
                .range_mut(dropped..)
                .filter(|(_, leader)| **leader == dropped)
                .for_each(|(_, leader)| *leader = kept);
        }
    };
    for &read in accesses.iter().filter(|&&id| !model[id].is_write()) {
        let nearest = dataflow.last_writes(read)?;
        nearest.writes.iter().for_each(|(write, _)| unite(*write, read));
        nearest.own_writes.iter().for_each(|(write, _)| unite(*write, read));
        sources.insert(read, nearest);
    }
    // A loop inside a statement passes values against the order of its accesses.
    for pair in accesses.windows(2).filter(|pair| pair[0].statement == pair[1].statement) {
        if model[pair[0].statement].work.scalar_only {
            unite(pair[0], pair[1]);
        }
    }
    let mut groups: BTreeMap<AccessId, Vec<AccessId>> = BTreeMap::new();
    leaders.into_iter().for_each(|(access, leader)| groups.entry(leader).or_default().push(access));
    let mut webs = Vec::new();
    for accesses in groups.into_values().filter(|group| group.len() > 1) {
        let (first, array) = (accesses[0].statement, model[accesses[0]].array);
        let common =
            accesses.iter().map(|access| model.common_loops(first, access.statement)).min();
        let mut private_loops = model[first].loops[..common.unwrap_or(0)].to_vec();
        let (mut live_in, mut live_out) = (Vec::new(), Vec::new());
        let is_local = matches!(&scop.storage[array.0].object, Some(Object::Variable(id)) if scop.surroundings.locals.contains_key(id));
        for &access in &accesses {
            let Some(nearest) = sources.get(&access) else {
                let last =
                    model[array].live_out.then(|| dataflow.next_writes(access)).transpose()?;
                live_out.extend(not_empty(access, last.map(|last| last.unmatched))?);
                continue;
            };
            live_in.extend(not_empty(access, (!is_local).then(|| nearest.unmatched.clone()))?);
            for (_, relation) in &nearest.writes {
                let mut depth = 0;
                while depth < private_loops.len() && !is_carried(relation, depth)? {
                    depth += 1;
                }
                private_loops.truncate(depth);
            }
        }
        webs.push(Web { array, accesses, private_loops, live_in, live_out });
    }
    Ok(webs)
}

fn not_empty(access: AccessId, instances: Option<Set>) -> Result<Option<(AccessId, Set)>> {
    let Some(instances) = instances else { return Ok(None) };
    Ok((!instances.is_empty()?).then_some((access, instances)))
}

/// The scalars that are both read and written inside a loop, each as its accesses.
pub fn loop_scalars(model: &Model) -> Vec<Vec<AccessId>> {
    let mut scalars = accesses_by_array(model);
    scalars.retain(|accesses| {
        accesses.iter().any(|&id| model[id].is_write() && model[id.statement].depth() > 0)
            && accesses.iter().any(|&id| !model[id].is_write())
            && model[model[accesses[0]].array].extents.is_empty()
    });
    scalars
}
