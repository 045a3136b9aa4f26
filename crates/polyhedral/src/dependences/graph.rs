//! Strongly connected components, in an order that is as close to the given one as the edges allow.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use scoplab_lean::LeanSort;

/// The components of the graph on `0..count`, each sorted, such that no edge goes backwards.
pub(crate) fn ordered_components(count: usize, edges: &[(usize, usize)]) -> Vec<Vec<usize>> {
    let mut graph = DiGraph::<(), ()>::with_capacity(count, edges.len());
    for _ in 0..count {
        graph.add_node(());
    }
    graph.extend_with_edges(edges.iter().map(|&(a, b)| (NodeIndex::new(a), NodeIndex::new(b))));
    let sorted = |nodes: Vec<NodeIndex>| {
        let mut nodes: Vec<usize> = nodes.into_iter().map(NodeIndex::index).collect();
        nodes.lean_sort();
        nodes
    };
    let mut components: Vec<Vec<usize>> = kosaraju_scc(&graph).into_iter().map(sorted).collect();
    components.lean_sort();

    let mut component_of = vec![0; count];
    for (component, nodes) in components.iter().enumerate() {
        nodes.iter().for_each(|&node| component_of[node] = component);
    }
    let mut successors = vec![Vec::new(); components.len()];
    let mut waiting_for = vec![0; components.len()];
    for (from, to) in edges.iter().map(|&(a, b)| (component_of[a], component_of[b])) {
        if from != to {
            successors[from].push(to);
            waiting_for[to] += 1;
        }
    }
    let mut ready: BinaryHeap<Reverse<usize>> =
        (0..components.len()).filter(|&c| waiting_for[c] == 0).map(Reverse).collect();
    let mut ordered = Vec::new();
    while let Some(Reverse(component)) = ready.pop() {
        ordered.push(std::mem::take(&mut components[component]));
        for &successor in &successors[component] {
            waiting_for[successor] -= 1;
            if waiting_for[successor] == 0 {
                ready.push(Reverse(successor));
            }
        }
    }
    ordered
}
