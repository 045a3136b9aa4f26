//! DeadCodeElim: removes the instances whose writes are never read and do not outlive the SCoP.
//!
//! Statements are visited from the last, so the readers that count are the ones that remain.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use scoplab_polyhedral::dependences::Dataflow;
use scoplab_polyhedral::model::{AccessId, Model, StatementId};
use scoplab_presburger::{Map, Result, Set};

use super::Counts;
use super::webs::accesses_by_array;
use crate::Scop;
use crate::symbolic::sets::{empty_like, simplified};

/// A ragged domain slows a nest more than its dead instances do; a single loop can bear a few parts.
const MAX_PARTS_OF_A_LOOP: usize = 4;

pub fn run(scop: &mut Scop) -> Result<Counts> {
    let domains = live_domains(&scop.model)?;
    let changed = domains.len() as u32;
    for (id, domain) in domains {
        scop.model[id].domain = domain;
    }
    let removed = scop.remove_statements(|scop, id| scop.model[id].domain.is_plainly_empty());
    Ok(vec![("statements removed", removed), ("domains narrowed", changed - removed)])
}

/// The statements that have dead instances, each with the others.
fn live_domains(model: &Model) -> Result<BTreeMap<StatementId, Set>> {
    let accesses = accesses_by_array(model);
    let candidates: Vec<StatementId> =
        model.statement_ids().filter(|&id| may_have_dead_instances(model, id, &accesses)).collect();
    let mut domains = BTreeMap::new();
    if candidates.is_empty() {
        return Ok(domains);
    }
    let dataflow = Dataflow::new(model)?;
    let mut sources: BTreeMap<AccessId, Vec<(AccessId, Map)>> = BTreeMap::new();
    'statements: for &id in candidates.iter().rev() {
        let domain = &model[id].domain;
        let mut dead = domain.intersect_params(&model.context)?;
        let mut live = empty_like(domain);
        for (write, access) in model.accesses_of(id).filter(|(_, access)| access.is_write()) {
            let mut add = |instances: Set| {
                dead = dead.subtract(&instances)?;
                live = live.union(&instances)?;
                dead.is_empty()
            };
            if model[access.array].live_out && add(dataflow.next_writes(write)?.unmatched)? {
                continue 'statements;
            }
            for &read in accesses[access.array.0].iter().filter(|&&read| !model[read].is_write()) {
                let found = match sources.entry(read) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => entry.insert(dataflow.last_writes(read)?.writes),
                };
                let readers = domains.get(&read.statement).unwrap_or(&model[read.statement].domain);
                for (_, relation) in found.iter().filter(|(source, _)| *source == write) {
                    if add(readers.apply(relation)?)? {
                        continue 'statements;
                    }
                }
            }
        }
        let live = simplified(&live.with_tuple(domain.tuple().clone()))?;
        let parts = match model[id].depth() {
            // A guard would cost as much as the statement, and hide its value from the back end.
            0 => 0,
            1 => MAX_PARTS_OF_A_LOOP,
            _ => domain.disjunct_count(),
        };
        if live.disjunct_count() <= parts {
            domains.insert(id, live);
        }
    }
    Ok(domains)
}

/// An update is left alone: its value is read by the next one, or by what reads the total.
fn may_have_dead_instances(model: &Model, id: StatementId, accesses: &[Vec<AccessId>]) -> bool {
    let mut writes = model.accesses_of(id).filter(|(_, access)| access.is_write());
    writes.all(|(write, access)| {
        let (others, Some(element)) = (&accesses[access.array.0], &access.subscripts) else {
            return false;
        };
        let is_update = |&other: &AccessId| {
            other.statement == id
                && other < write
                && model[other].subscripts.as_ref() == Some(element)
        };
        let overwrites = |&other: &AccessId| {
            let mut beside = model[other.statement].accesses.iter();
            let is_plain = !beside.any(|read| read.array == access.array && !read.is_write());
            other != write && model[other].is_write() && is_plain
        };
        let repeats = (0..model[id].depth())
            .any(|depth| !element.iter().any(|aff| aff.involves_dimension(depth)));
        !others.iter().any(is_update)
            && (!model[access.array].live_out || repeats || others.iter().any(overwrites))
    })
}
