//! A Graphviz graph: each function's regions, and beside them each SCoP's dependence graph.

use crate::Session;
use crate::report::{DISTANCE_CONVENTION, Dependence, DependenceKind, Region, RegionKind};

impl Session {
    pub(super) fn dot(&self) -> String {
        let mut graph = Graph { text: String::new(), nodes: 0 };
        for function in self.regions() {
            graph.add(&function, 1);
        }
        for (index, scop) in self.detection().scops.iter().enumerate() {
            let (number, function) = (index + 1, &self.program().functions[scop.function].name);
            let title = format!("Dependences of SCoP {number} in {function}");
            let remark = match self.dependences(index) {
                Ok(_) => DISTANCE_CONVENTION,
                Err(_) => "They are unknown: the analysis ran out of steps.",
            };
            graph.line(1, &format!("subgraph cluster_dependences_{number} {{"));
            graph.line(2, &format!("label={};", label([title.as_str(), remark])));
            for id in scop.model.statement_ids() {
                let (name, text) =
                    (scop.model[id].name(), scop.quote_statement(self.sources(), id));
                let node =
                    format!("{name}_{number} [label={}, shape=ellipse];", label([name, &text]));
                graph.line(2, &node);
            }
            for dependence in self.dependence_reports(index) {
                graph.line(2, &edge(&dependence, number));
            }
            graph.line(1, "}");
        }
        let style = "  node [shape=box, style=filled, fillcolor=white, fontname=monospace];";
        format!("digraph regions {{\n{style}\n{}}}\n", graph.text)
    }
}

fn edge(dependence: &Dependence, scop: usize) -> String {
    let Dependence { source, target, variable, distance_vector, direction_vector, .. } = dependence;
    let (kind, style, colour) = match dependence.kind {
        DependenceKind::Raw => ("flow", "solid", "steelblue"),
        DependenceKind::War => ("anti", "dashed", "darkorange3"),
        DependenceKind::Waw => ("output", "dotted", "seagreen"),
        DependenceKind::Reduction => ("reduction", "bold", "purple"),
    };
    let (private, colour) = if dependence.private { (", private", "gray50") } else { ("", colour) };
    let vectors = format!("distance {distance_vector}, direction {direction_vector}");
    let title = format!("{kind} on {variable}{private}");
    let vectors = (!dependence.distances.is_empty()).then_some(&vectors);
    let lines = [Some(&title), vectors, Some(&dependence.carrier)].into_iter().flatten();
    format!(
        "{source}_{scop} -> {target}_{scop} [label={}, style={style}, color={colour}, fontcolor={colour}];",
        label(lines.map(String::as_str))
    )
}

struct Graph {
    text: String,
    nodes: usize,
}

impl Graph {
    fn line(&mut self, depth: usize, line: &str) {
        self.text.extend([&"  ".repeat(depth), line, "\n"]);
    }

    /// Draws a region's control flow, and gives the node where it starts and those where it ends.
    fn add(&mut self, region: &Region, depth: usize) -> (usize, Vec<usize>) {
        let node = self.nodes;
        self.nodes += 1;
        let is_scop = region.kind == RegionKind::Scop;
        if is_scop {
            self.line(depth, &format!("subgraph cluster_{node} {{"));
            self.line(depth + 1, "style=filled; fillcolor=palegreen;");
        }
        let inner = depth + usize::from(is_scop);
        let label =
            label(std::iter::once(&region.label).chain(&region.reasons).map(String::as_str));
        let colour = if region.reasons.is_empty() { "" } else { ", fillcolor=mistyrose" };
        self.line(inner, &format!("n{node} [label={label}{colour}];"));

        let is_branch = region.kind == RegionKind::Branch;
        let mut ends = if is_branch && region.children.len() > 1 { Vec::new() } else { vec![node] };
        for child in &region.children {
            let (start, child_ends) = self.add(child, inner);
            let before = if is_branch { vec![node] } else { std::mem::take(&mut ends) };
            before.iter().for_each(|end| self.line(inner, &format!("n{end} -> n{start};")));
            ends.extend(child_ends);
        }
        if region.kind == RegionKind::Loop {
            for end in std::mem::replace(&mut ends, vec![node]) {
                self.line(inner, &format!("n{end} -> n{node} [style=dashed, constraint=false];"));
            }
        }
        if is_scop {
            self.line(depth, "}");
        }
        (node, ends)
    }
}

fn label<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    let escaped = |text: &str| {
        text.replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;")
            .replace(char::is_control, " ")
    };
    format!("\"{}\"", lines.into_iter().map(escaped).collect::<Vec<_>>().join("\\n"))
}
