//! Schedules of one dimension (Polly's FlattenSchedule). A body whose length in time is a constant
//! merges with the loop around it, and the parts of a body are laid end to end.

use std::collections::BTreeMap;

use scoplab_lean::LeanCollect;
use scoplab_polyhedral::model::{Model, StatementId};
use scoplab_polyhedral::tree::{Execution, Member, ScheduleTree};
use scoplab_presburger::{Aff, Constraint, Optimum, PwAff, Result, Set, Tuple};

use crate::nest::{Nest, Node, runs};

/// The same order in as few loops as it takes.
pub fn flattened(model: &Model, tree: &ScheduleTree) -> Result<ScheduleTree> {
    Nest { body: flattened_body(model, &Nest::from_tree(model, tree)?.body)? }.to_tree()
}

pub(super) fn flattened_body(model: &Model, body: &[Node]) -> Result<Vec<Node>> {
    if let Some(timeline) = of_body(model, body)? {
        return Ok(timeline.into_nodes(body));
    }
    let flatten = |node: &Node| match of_node(model, node)? {
        Some(timeline) => Ok(timeline.into_nodes(std::slice::from_ref(node))),
        None => Ok(vec![node.around(flattened_body(model, node.body())?)]),
    };
    Ok(body.iter().map(flatten).collect::<Result<Vec<_>>>()?.concat())
}

/// Times from zero up to, but not including, a length that depends on parameters only.
struct Timeline {
    times: BTreeMap<StatementId, Aff>,
    length: Aff,
}

impl Timeline {
    fn into_nodes(self, nodes: &[Node]) -> Vec<Node> {
        let is_flat = match nodes {
            [only] => !only.body().iter().any(Node::has_loop) && only.body().len() < 2,
            _ => !nodes.iter().any(Node::has_loop),
        };
        if is_flat {
            return nodes.to_vec();
        }
        let leaves = runs(nodes).into_iter().map(|(id, subset)| Node::Run(id, subset.cloned()));
        vec![Node::Loop(Member::new("flat", self.times), leaves.collect())]
    }
}

fn of_body(model: &Model, body: &[Node]) -> Result<Option<Timeline>> {
    let mut whole = Timeline { times: BTreeMap::new(), length: Aff::constant(0) };
    for (position, node) in body.iter().enumerate() {
        let Some(part) = of_node(model, node)? else { return Ok(None) };
        // Where a loop is empty, the formula for its length may be negative.
        let negative = model.context.constrain(&Constraint::non_negative(-&part.length - 1));
        if position + 1 < body.len() && !negative.is_empty()? {
            return Ok(None);
        }
        for (id, time) in part.times {
            if whole.times.insert(id, time + &whole.length).is_some() {
                return Ok(None);
            }
        }
        whole.length = whole.length + part.length;
    }
    Ok(Some(whole))
}

fn of_node(model: &Model, node: &Node) -> Result<Option<Timeline>> {
    let (member, body) = match node {
        Node::Run(id, _) => {
            let times = BTreeMap::from([(*id, Aff::constant(0))]);
            return Ok(Some(Timeline { times, length: Aff::constant(1) }));
        }
        Node::Loop(member, body) if member.execution == Execution::Sequential => (member, body),
        Node::Loop(..) | Node::Pack(..) => return Ok(None),
    };
    let Some(iteration) = of_body(model, body)? else { return Ok(None) };
    let Some(stride) = iteration.length.as_constant() else { return Ok(None) };
    let Some((first, last)) = range(model, member)? else { return Ok(None) };
    let time = |(&id, inner): (&StatementId, &Aff)| (id, (member.of(id) - &first) * stride + inner);
    let times = iteration.times.iter().map(time).lean_collect();
    Ok(Some(Timeline { times, length: (last - &first + 1) * stride }))
}

/// The least and the greatest value of a member, if each is one formula of the parameters.
fn range(model: &Model, member: &Member) -> Result<Option<(Aff, Aff)>> {
    let mut values = Set::empty(Tuple::anonymous(1));
    for (&id, row) in &member.schedule {
        let function = PwAff::on(model[id].domain.clone(), row.clone());
        values = values.union(&function.to_map().range().with_tuple(Tuple::anonymous(1)))?;
    }
    let bounds = [values.minimum(&Aff::dimension(0))?, values.maximum(&Aff::dimension(0))?];
    let mut formulas = Vec::new();
    for (bound, is_least) in bounds.into_iter().zip([true, false]) {
        let function = match bound {
            Optimum::Value(value) => {
                formulas.push(Aff::constant(value));
                continue;
            }
            _ if is_least => values.dimension_min(0)?,
            _ => values.dimension_max(0)?,
        };
        formulas.extend(function.coalesce()?.as_aff().cloned());
    }
    Ok(<[Aff; 2]>::try_from(formulas).ok().map(|[first, last]| (first, last)))
}
