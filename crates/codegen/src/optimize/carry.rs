//! Keeps memory locations in registers from one iteration of an innermost loop to the next.
//!
//! A load of what the iteration before stored becomes a parameter. That covers recurrences such as
//! `a[i - 1]` and sums into a fixed location, whose store then moves behind the loop if it can.

use crate::build::{Emit, Writes};
use crate::low::*;
use crate::rewrite::{Copier, Inside, can_repeat};

/// Bounds the pairwise search.
const MOST_ACCESSES: usize = 256;

/// An access of the body, at any depth, with the position of the top-level node that holds it.
#[derive(Clone, Copy)]
struct Site<'a> {
    position: usize,
    node: &'a Node,
    access: &'a Access,
}

struct Carried<'a> {
    load: Site<'a>,
    store: Site<'a>,
    /// The location that the first iteration reads.
    first: Access,
    is_store_delayed: bool,
    /// For a store under a condition: the branch, and what the location held before.
    update: Option<(&'a If, Value)>,
}

impl<'a> Carried<'a> {
    /// What the location holds at the end of the iteration that has just been copied.
    fn stored(&self, copier: &mut Copier<'a>) -> Option<Value> {
        let stored = self.store.stored()?;
        let Some((branch, before)) = self.update else { return Some(copier.get(stored)) };
        copier.nodes(&branch.then.nodes[..branch.then.nodes.len() - 1]);
        let [condition, stored, before] =
            [branch.condition, stored, before].map(|it| copier.get(it));
        Some(copier.builder.select(condition, stored, before))
    }
}

pub(super) fn carry_locations<'a>(
    copier: &mut Copier<'a>,
    repeated: &'a Loop,
) -> Option<Vec<Value>> {
    (!repeated.body.has_loop()).then(|| carry(copier, repeated))?
}

/// Whether it is a loop around another, which stores a local vector after that.
pub(super) fn holds_carrying_loop(node: &Node) -> bool {
    matches!(&node.kind, NodeKind::Loop(repeated) if stores_after_loop(repeated))
}

fn stores_after_loop(repeated: &Loop) -> bool {
    let is_local =
        |it: &Access| it.ty.is_vector() && matches!(it.origin.object, Object::Local { .. });
    let mut after =
        repeated.body.nodes.iter().skip_while(|it| !matches!(it.kind, NodeKind::Loop(_)));
    after.any(|node| matches!(&node.kind, NodeKind::Store(access, _) if is_local(access)))
}

/// Keeps the sums of a block in registers through one more loop.
pub(super) fn carry_around_loops<'a>(
    copier: &mut Copier<'a>,
    repeated: &'a Loop,
) -> Option<Vec<Value>> {
    stores_after_loop(repeated).then(|| carry(copier, repeated))?
}

fn carry<'a>(copier: &mut Copier<'a>, repeated: &'a Loop) -> Option<Vec<Value>> {
    let (induction, body) = (repeated.induction()?, &repeated.body);
    if repeated.notes.wanted_lanes.is_some()
        || body.any_node(&Node::is_opaque)
        || !body.always_yields()
    {
        return None;
    }
    let range = copier.range(&induction);
    let mut carried = find(copier, repeated, range)?;
    carried.retain(|it| !body.has_loop() || (it.is_store_delayed && is_certain(body, &it.load)));
    carried.first()?;
    let mut initial = copier.get_all(&repeated.initial);
    let (own, notes, writes) = (initial.len(), repeated.notes.clone(), Writes::of(repeated));
    let iteration = |copier: &mut Copier<'a>, value, parameters: &[Value]| {
        copier.set(induction.value, value);
        copier.set_all(&repeated.parameters, parameters);
        let loads = carried.iter().map(|location| location.load.node.results()[0]);
        copier.known_loads.extend(loads.zip(parameters[own..].iter().copied()));
        for (position, node) in body.nodes.iter().enumerate() {
            if !carried.iter().any(|it| it.is_store_delayed && it.store.position == position) {
                copier.nodes(std::slice::from_ref(node));
            }
        }
        copier.known_loads.clear();
        let mut yielded = copier.exit(&body.exit);
        if !copier.builder.has_exited() {
            yielded.extend(carried.iter().filter_map(|location| location.stored(copier)));
        }
        yielded
    };
    let results = if carried.iter().all(|it| is_certain(body, &it.load)) {
        initial.extend(carried.iter().map(|location| copier.builder.load(location.first)));
        copier.counted(range, &initial, writes, notes, iteration)
    } else {
        // What a load under a condition reads at first need not exist, so that iteration runs apart.
        let span = copier.builder.span;
        initial = copier.iteration(repeated, range.0, &initial);
        if copier.builder.has_exited() {
            return Some(copier.builder.placeholders(&copier.old.types(&repeated.results)));
        }
        initial.extend(carried.iter().filter_map(|location| location.stored(copier)));
        copier.builder.span = span;
        let second = copier.builder.with_bits(Opcode::Add, range.0, range.2);
        copier.guarded_counted((second, range.1, range.2), &initial, &writes, &notes, iteration)
    };
    for (location, &last) in
        carried.iter().zip(results.iter().skip(own)).filter(|pair| pair.0.is_store_delayed)
    {
        copier.builder.span = location.store.node.span;
        copier.builder.store(location.first, last);
    }
    Some(results)
}

impl Site<'_> {
    fn stored(&self) -> Option<Value> {
        if let NodeKind::Store(_, value) = self.node.kind { Some(value) } else { None }
    }
}

/// Whether every iteration makes an access.
fn is_certain(body: &Region, site: &Site) -> bool {
    body.nodes[site.position].access().is_some()
}

fn sites(body: &Region) -> Vec<Site<'_>> {
    let mut sites = Vec::new();
    for (position, outer) in body.nodes.iter().enumerate() {
        let mut add =
            |node| sites.extend(Node::access(node).map(|access| Site { position, node, access }));
        add(outer);
        outer.regions().for_each(|region| region.for_each_node(&mut add));
    }
    sites
}

fn find<'a>(
    copier: &mut Copier<'a>,
    repeated: &'a Loop,
    (start, _, step): (Value, Value, i64),
) -> Option<Vec<Carried<'a>>> {
    let (sites, inside, old) = (sites(&repeated.body), Inside::of(repeated), copier.old);
    if sites.len() > MOST_ACCESSES || sites.iter().all(|site| site.stored().is_none()) {
        return None;
    }
    // A stand-in for the induction variable of any iteration; what is computed from it is dead
    // code.
    let now = copier.builder.bind(Type::I64);
    let next = copier.builder.with_bits(Opcode::Add, now, step);
    let mut location_at = |site: &Site, induction| {
        let base = copier.value_at(site.access.base, &inside, induction)?;
        Some(copier.builder.normalized(Access { base, ..*site.access }))
    };
    let overlap = |first: &Site, second: &Site| {
        let origin = repeated.origin_across_iterations(first.access);
        Access { origin, ..*first.access }.may_overlap(second.access)
    };
    let stores = || sites.iter().filter(|site| site.stored().is_some());
    let is_final = |store: &&Site| {
        !stores().any(|later| later.position > store.position && overlap(store, later))
    };
    // As in `if (d < row[x]) row[x] = d`.
    let update = |store: &Site<'a>| {
        let NodeKind::If(branch) = &repeated.body.nodes[store.position].kind else { return None };
        let (last, others) = branch.then.nodes.split_last()?;
        let is_alone = std::ptr::eq(last, store.node)
            && others.iter().all(|it| old.is_cheap(it))
            && branch.otherwise.nodes.is_empty()
            && stores().all(|it| it.position == store.position || !overlap(store, it));
        let is_before = |it: &&Site| {
            it.position < store.position
                && is_certain(&repeated.body, it)
                && it.access == store.access
        };
        let before = sites
            .iter()
            .find(is_before)
            .filter(|_| is_alone && inside.contains(store.access.base))?;
        Some((&**branch, *before.node.results().first()?))
    };
    let finals: Vec<(Site, Access)> = stores()
        .filter(|site| {
            site.access.is_plain() && (is_certain(&repeated.body, site) || update(site).is_some())
        })
        .filter(is_final)
        .filter_map(|&site| Some((site, location_at(&site, now)?)))
        .collect();
    let mut carried = Vec::new();
    for &load in sites.iter().filter(|site| site.access.is_plain() && site.stored().is_none()) {
        // A fixed location is the business of the pass before.
        let is_wanted = is_certain(&repeated.body, &load)
            || (inside.contains(load.access.base) && can_repeat(repeated));
        if !is_wanted || stores().any(|it| it.position <= load.position && overlap(it, &load)) {
            continue;
        }
        let Some(location) = location_at(&load, next) else { continue };
        let Some(&(store, _)) = finals.iter().find(|stored| stored.1.is_same_location(&location))
        else {
            continue;
        };
        let is_other =
            |site: &&Site| site.position != load.position && site.position != store.position;
        // Memory may change its type by a store, so stores of any kind keep their order.
        let untyped = Access { origin: store.access.origin.untyped(), ..*store.access };
        let meets = |other: &Site| match other.stored() {
            Some(_) => overlap(&Site { access: &untyped, ..store }, other),
            None => overlap(&store, other),
        };
        let is_store_delayed =
            !inside.contains(store.access.base) && !sites.iter().filter(is_other).any(meets);
        carried.push(Carried {
            load,
            store,
            first: location_at(&load, start)?,
            is_store_delayed,
            update: update(&store),
        });
    }
    Some(carried)
}
