//! Orders the nodes of a kernel's loop so that every dependence points forwards (Allen and
//! Kennedy). A cycle of operations runs lane by lane; one through memory limits the lanes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use petgraph::algo::tarjan_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

use super::dependences::{FARTHEST, Relation, Site};
use super::{Kernel, Role, is_exit};
use crate::low::*;

/// Bounds the pairwise search.
const MOST_SITES: usize = 400;

/// The first must come before the second once there are more lanes than this. Nodes go by their
/// positions, and the parameters follow them.
type Edge = (usize, usize, i64);

impl Kernel {
    pub(super) fn order(&mut self, inside: &FxHashSet<Value>) -> Result<(), Refusal> {
        let sites = self.sites(inside);
        if sites.len() > MOST_SITES {
            return Err(Refusal::because("its body is too large"));
        }
        self.unmask_loads(&sites);
        let (mut edges, mut unknown) = (self.flow_edges(), Vec::new());
        for (index, first) in sites.iter().enumerate() {
            for second in
                sites[index + 1..].iter().filter(|second| first.is_store || second.is_store)
            {
                let relation = self.relation(first, second);
                self.works_in_place |= first.is_store != second.is_store
                    && (matches!(relation, Relation::Known { .. })
                        || self.are_halves(first, second));
                if let Relation::Unknown = relation {
                    unknown.push((first, second));
                }
                let Some((from, to)) = first.position.zip(second.position) else { continue };
                match relation {
                    Relation::Known { forward, backward } => {
                        edges.extend(
                            forward
                                .map(|lag| (from, to, lag))
                                .into_iter()
                                .chain(backward.map(|lag| (to, from, lag))),
                        );
                        let read = if first.is_store { forward } else { backward };
                        self.lags.extend(read.filter(|_| first.is_store != second.is_store));
                    }
                    Relation::Ordered => edges.push((from, to, 0)),
                    Relation::Apart | Relation::Unknown => {}
                }
            }
        }
        // A store that fills part of each element waits for those that fill the rest.
        let mut priorities = vec![None; self.repeated.body.nodes.len() + self.roles.len()];
        for site in sites.iter().filter(|site| site.is_store) {
            let stride = site.line.as_ref().and_then(|line| line.0.as_constant());
            if let Some(position) = site
                .position
                .filter(|_| stride.is_some_and(|it| it.unsigned_abs() > site.access.bytes().into()))
            {
                priorities[position] = Some(site.access.base);
            }
        }
        let places = places(&sites, priorities.len());
        let mut lanes = FARTHEST;
        let order = loop {
            match self.sorted(&edges, lanes, &priorities, &places) {
                Ok(order) => break order,
                Err(refusal) if lanes == 2 => return Err(refusal),
                Err(_) => lanes /= 2,
            }
        };
        self.most_lanes = lanes as u32;
        let mut ranks = vec![0; order.len()];
        order.iter().enumerate().for_each(|(rank, &position)| ranks[position] = rank);
        for (first, second) in unknown {
            let rank = |site: &Site| site.position.map(|it| ranks[it]);
            let (first, second) =
                if rank(first) <= rank(second) { (first, second) } else { (second, first) };
            self.check(first, second, inside)?;
        }
        self.repetition = self.checks_to_repeat(&sites, inside);
        let mut nodes: Vec<(usize, Node)> =
            ranks.into_iter().zip(self.repeated.body.nodes.drain(..)).collect();
        nodes.sort_by_key(|node| node.0);
        self.repeated.body.nodes.extend(nodes.into_iter().map(|node| node.1));
        Ok(())
    }

    /// A load needs no mask if every lane is sure to touch its element anyway.
    fn unmask_loads(&mut self, sites: &[Site]) {
        let nodes = &mut self.repeated.body.nodes;
        let first_exit = nodes.iter().position(is_exit).unwrap_or(nodes.len());
        let is_sure = |site: &&Site| {
            site.access.mask.is_none()
                && site.position.is_some_and(|it| it < first_exit && nodes[it].access().is_some())
        };
        let sure: Vec<Access> = sites.iter().filter(is_sure).map(|site| site.access).collect();
        for node in nodes {
            if let NodeKind::Load(_, access) = &mut node.kind
                && sure.iter().any(|it| it.is_same_location(access))
            {
                access.mask = None;
            }
        }
    }

    /// From definitions to uses, and from the ways out to all that must wait for them.
    fn flow_edges(&self) -> Vec<Edge> {
        let (nodes, mut edges) = (&self.repeated.body.nodes, Vec::new());
        let mut homes: FxHashMap<Value, usize> =
            self.repeated.parameters.iter().copied().zip(nodes.len()..).collect();
        let mut last_exit = None;
        for (position, node) in nodes.iter().enumerate() {
            let mut read = |value| edges.extend(homes.get(&value).map(|&home| (home, position, 0)));
            self.body.for_each_operand(node, &mut read);
            node.regions().for_each(|region| self.body.for_each_use(region, &mut read));
            homes.extend(node.results().iter().map(|&value| (value, position)));
            let is_harmless = node
                .results()
                .first()
                .and_then(|&it| Some(!self.body.may_trap(self.body.op(it)?, self.body.ty(it))));
            edges.extend(
                last_exit.filter(|_| is_harmless != Some(true)).map(|exit| (exit, position, 0)),
            );
            last_exit = if is_exit(node) { Some(position) } else { last_exit };
        }
        if let Some(last_exit) = last_exit {
            // Only what decides comes before the last way out, and so runs ahead of time.
            let mut decides: Vec<bool> = (0..nodes.len() + self.roles.len())
                .map(|it| nodes.get(it).is_some_and(is_exit))
                .collect();
            edges.iter().rev().for_each(|edge| decides[edge.0] |= decides[edge.1]);
            edges.extend((0..nodes.len()).filter(|&it| !decides[it]).map(|it| (last_exit, it, 0)));
        }
        for (position, next) in self.repeated.body.exit.values().iter().enumerate() {
            let home = homes.get(next).filter(|_| self.roles[position] == Role::Carried);
            edges.extend(home.map(|&home| (home, nodes.len() + position, 0)));
        }
        edges
    }

    /// The positions in an order that suits so many lanes, as near to that of the source as can be.
    fn sorted(
        &mut self,
        edges: &[Edge],
        lanes: i64,
        priorities: &[Option<Value>],
        places: &[usize],
    ) -> Result<Vec<usize>, Refusal> {
        let (nodes, parameters) = (&self.repeated.body.nodes, &self.repeated.parameters);
        let edges = || edges.iter().filter(|edge| edge.2 < lanes);
        let mut graph = DiGraph::<(), ()>::default();
        priorities.iter().for_each(|_| _ = graph.add_node(()));
        edges().for_each(|edge| {
            _ = graph.add_edge(NodeIndex::new(edge.0), NodeIndex::new(edge.1), ())
        });
        let mut components: Vec<Vec<usize>> =
            tarjan_scc(&graph).iter().map(|it| it.iter().map(|it| it.index()).collect()).collect();
        let (mut owners, mut serial) = (vec![0; priorities.len()], FxHashSet::default());
        for (number, members) in components.iter_mut().enumerate() {
            members.sort_unstable();
            members.iter().for_each(|&member| owners[member] = number);
            let own = NodeIndex::new(members[0]);
            if members.len() == 1 && (members[0] < nodes.len() || !graph.contains_edge(own, own)) {
                continue;
            }
            let cycle = || members.iter().filter_map(|&it| nodes.get(it));
            if let Some(node) = cycle().rfind(|node| !matches!(node.kind, NodeKind::Let(_))) {
                return Err(Refusal::at(
                    node.span,
                    match &node.kind {
                        _ if cycle().any(is_exit) => {
                            "whether it goes on depends on what it stores, or on the iterations before"
                        }
                        NodeKind::Store(..) => "an iteration needs what the one before stored",
                        _ => "an iteration needs a value from the one before",
                    },
                ));
            }
            serial.extend(members.iter().map(|&it| {
                nodes.get(it).map_or_else(|| parameters[it - nodes.len()], |node| node.results()[0])
            }));
        }
        let (mut waits, mut successors) =
            (vec![0; components.len()], vec![Vec::new(); components.len()]);
        for (from, to) in
            edges().map(|edge| (owners[edge.0], owners[edge.1])).filter(|edge| edge.0 != edge.1)
        {
            waits[to] += 1;
            successors[from].push(to);
        }
        let entry = |number: usize| {
            let first: usize = components[number][0];
            Reverse((
                priorities[first],
                if first < nodes.len() { places[first] + 1 } else { 0 },
                number,
            ))
        };
        let mut ready: BinaryHeap<_> =
            (0..components.len()).filter(|&it| waits[it] == 0).map(entry).collect();
        let mut order = Vec::new();
        while let Some(Reverse((.., number))) = ready.pop() {
            order.extend(components[number].iter().filter(|&&it| it < nodes.len()));
            for &next in &successors[number] {
                waits[next] -= 1;
                ready.extend((waits[next] == 0).then(|| entry(next)));
            }
        }
        self.serial = serial;
        Ok(order)
    }
}

/// Where each node would like to be. The loads of one element's channels share their vectors, so
/// they come together, unless that could fail the check of a store that moves in step with them.
fn places(sites: &[Site], count: usize) -> Vec<usize> {
    let stride = |site: &Site| site.line.as_ref().and_then(|line| line.0.as_constant());
    let mut places = Vec::from_iter(0..count);
    for load in sites.iter().filter(|site| !site.is_store) {
        let is_twin = |site: &&Site| !site.is_store && site.access.base == load.access.base;
        if let Some(own) = stride(load).filter(|it| it.unsigned_abs() > load.access.bytes().into())
            && !sites.iter().any(|site| site.is_store && stride(site) == Some(own))
            && let Some((position, first)) =
                load.position.zip(sites.iter().find(is_twin).and_then(|site| site.position))
        {
            places[position] = first;
        }
    }
    places
}
