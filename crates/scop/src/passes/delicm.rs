//! DeLICM: keeps a scalar in the array element that its last use stores to, where nothing else
//! needs that element during the scalar's life (Kruse and Grosser, "DeLICM: scalar dependence
//! removal at zero memory cost").

use scoplab_polyhedral::dependences::Dataflow;
use scoplab_polyhedral::model::{AccessId, AccessKind, StatementId};
use scoplab_presburger::{Aff, Constraint, Result};

use super::Counts;
use super::webs::{Web, loop_scalars, webs};
use crate::Scop;

pub fn run(scop: &mut Scop) -> Result<Counts> {
    let (scalars, mut found) = (loop_scalars(&scop.model), Vec::new());
    if !scalars.is_empty() {
        let dataflow = Dataflow::new(&scop.model)?;
        for accesses in &scalars {
            found.extend(webs(scop, &dataflow, accesses)?);
        }
    }
    let (mut mapped, mut moved) = (0, 0);
    for web in found.iter().filter(|web| web.live_in.is_empty() && web.live_out.is_empty()) {
        if let Some(store) = home(scop, web)? {
            let location =
                (scop.model[store].array, scop.model[store].subscripts.clone().unwrap_or_default());
            scop.redirect(&web.accesses, |_| location.clone())?;
            (mapped, moved) = (mapped + 1, moved + web.accesses.len() as u32);
        }
    }
    Ok(vec![("scalars kept in an element", mapped), ("accesses moved", moved)])
}

/// A store after the last use of a web whose element can hold it from the start.
fn home(scop: &Scop, web: &Web) -> Result<Option<AccessId>> {
    let (model, depth) = (&scop.model, web.private_loops.len());
    let (first, last) = (web.accesses[0], web.accesses[web.accesses.len() - 1]);
    if depth == 0 || model[last.statement].depth() != depth || first.statement == last.statement {
        return Ok(None);
    }
    let stored = &model[last.statement].domain;
    for access in &web.accesses {
        let domain = &model[access.statement].domain;
        if !domain
            .project_out(depth..domain.tuple().len())
            .with_tuple(stored.tuple().clone())
            .is_subset(stored)?
        {
            return Ok(None);
        }
    }
    for (id, store) in model.accesses_of(last.statement).filter(|(id, _)| *id > last) {
        let is_own =
            |subscripts: &Vec<Aff>| subscripts.iter().any(|aff| aff.involves_dimension(depth - 1));
        if store.kind == AccessKind::MustWrite
            && !store.conditional
            && store.subscripts.as_ref().is_some_and(is_own)
            && scop.element(store.array) == scop.element(web.array)
            && is_unused(scop, id, first)?
        {
            return Ok(Some(id));
        }
    }
    Ok(None)
}

/// Whether nothing touches the element of a store in the same iteration, from an access on.
fn is_unused(scop: &Scop, store: AccessId, from: AccessId) -> Result<bool> {
    let (model, depth) = (&scop.model, scop.model[store.statement].depth());
    // In a loop of its own, what comes before the first access also comes after it.
    let is_repeated = |at: usize| {
        model.common_loops(StatementId(at), from.statement) > depth
            || at == from.statement.0 && model[from.statement].work.scalar_only
    };
    let start = (0..=from.statement.0).rev().take_while(|&at| is_repeated(at)).last();
    let start = start.map_or(from, |at| AccessId { statement: StatementId(at), position: 0 });
    let between =
        (start.statement.0..=store.statement.0).flat_map(|at| model.accesses_of(StatementId(at)));
    for (id, other) in between
        .filter(|(id, other)| (start..store).contains(id) && other.array == model[store].array)
    {
        let mut touched = other.relation.intersect_domain(&model[id.statement].domain)?;
        let element = model[id.statement].depth();
        for (position, subscript) in model[store].subscripts.iter().flatten().enumerate() {
            touched = touched
                .constrain(&Constraint::equal(&Aff::dimension(element + position), subscript));
        }
        if !touched.is_empty()? {
            return Ok(false);
        }
    }
    Ok(true)
}
