//! Schedule trees as plain data, and the reasons for them.

use scoplab_polyhedral::model::{Model, StatementId};
use scoplab_polyhedral::scheduler::{self, Reason, Search};
use scoplab_polyhedral::tree::{Execution, Member, RegisterAxis, ScheduleTree};
use scoplab_polyhedral::tuning;
use scoplab_presburger::{Aff, Map, MultiAff, Tuple, UnionMap};
use scoplab_scop::Scop;
use scoplab_script::loop_names;

use super::analysis::statement_names;
use super::outcome::distinct;
use crate::Session;
use crate::emitted::Emitted;
use crate::plan::Order;
use crate::report::{
    BandLoop, Decision, Estimate, NodeKind, ScheduleNode, ScheduleOrigin, Scheduling,
};

impl Session {
    pub(super) fn scheduling(&self, index: usize) -> Scheduling {
        let scop = &self.detection().scops[index];
        let (written, source_order) = (&scop.model, &self.source_order(index));
        let emitted = self.emitted(index);
        let emitted = emitted.as_ref();
        let (model, tree) =
            emitted.map_or((written, source_order), |it| (&it.order.scop.model, &it.tree));
        Scheduling {
            origin: emitted.map_or(ScheduleOrigin::Original, |it| it.order.origin),
            summary: self.summary(index),
            before: schedule_node(written, source_order),
            after: in_source_terms(scop, schedule_node(model, tree)),
            statements: self.scheduled_statements(emitted.map_or(scop, |it| &it.order.scop)),
            map: schedule_maps(model, tree).into_iter().collect::<UnionMap>().to_string(),
            decisions: emitted.map(|it| self.decisions(it)).unwrap_or_default(),
            estimates: emitted.map(|it| estimates(it.order)).unwrap_or_default(),
        }
    }

    /// `None` for a SCoP that is left as written.
    pub(crate) fn new_order(&self, index: usize) -> Option<&Order> {
        Some(&self.optimized().plans.get(index)?.as_ref().ok()?.order)
    }

    pub(crate) fn why_as_written(&self, index: usize) -> String {
        match self.optimized().plans.get(index) {
            Some(Err(unchanged)) => unchanged.sentence(),
            Some(Ok(_)) => {
                "Left as written, as part of one statement of the SCoP around it.".into()
            }
            None => "Left as written: loop optimization is off.".into(),
        }
    }

    pub(super) fn summary(&self, index: usize) -> String {
        let Some(emitted) = self.emitted(index) else {
            let in_lanes = |(line, lanes)| {
                format!(
                    "The loop in line {line} keeps its order, and is vectorized in {lanes} lanes."
                )
            };
            let loops = self.vector_loops(index).into_iter().map(in_lanes);
            return distinct([self.why_as_written(index)].into_iter().chain(loops)).join(" ");
        };
        let by = match emitted.order.origin {
            ScheduleOrigin::Original | ScheduleOrigin::Optimizer => "Optimized",
            ScheduleOrigin::Script => "Transformed by the script",
            ScheduleOrigin::Pragmas => "Transformed by OpenMP pragmas",
            ScheduleOrigin::Jscop => "Imported from JSCoP",
        };
        let what = transformations(&emitted).join(", ");
        let what = if what.is_empty() { "the order stays as written" } else { &what };
        let done = match emitted.order.search {
            Search::Full => format!("{by}: {what}."),
            search => format!(
                "{by}: {what}. The scheduler's step budget ran out, so it fell back to {}.",
                search.as_str()
            ),
        };
        let declined = emitted.members().filter_map(|(member, remarks)| {
            let declined = remarks.declined.as_ref()?;
            let subject = if declined.in_part { "A part of loop" } else { "Loop" };
            let (name, reason) = (member.tiled_name(), self.reason(&declined.refusal));
            Some(format!("{subject} {name} stays {}: {reason}.", declined.stays))
        });
        distinct([done].into_iter().chain(declined).chain(self.proviso(index))).join(" ")
    }

    fn decisions(&self, emitted: &Emitted) -> Vec<Decision> {
        let (order, scop) = (emitted.order, &emitted.order.scop);
        let of_reason = |reason: &Reason| {
            let dependence = reason.dependence.map(|id| &order.dependences[id]);
            let ends = dependence.into_iter().flat_map(|it| [it.source, it.sink]);
            Decision {
                action: reason.kind.as_str().into(),
                reason: scop.in_source_terms(&reason.text),
                statements: statement_names(&scop.model, &reason.statements),
                ranges: ends.map(|access| self.range(scop.access_span(access))).collect(),
            }
        };
        let of_tuning = |decision: &tuning::Decision| Decision {
            action: scop.in_source_terms(&decision.action),
            reason: scop.in_source_terms(&decision.reason),
            statements: statement_names(&scop.model, &decision.statements),
            ranges: decision
                .statements
                .iter()
                .map(|&id| self.range(scop.statement_span(id)))
                .collect(),
        };
        let declined = emitted.members().filter_map(|(member, remarks)| {
            let declined = remarks.declined.as_ref()?;
            let part = if declined.in_part { "a part of " } else { "" };
            Some(Decision {
                action: format!("keep {part}{} {}", member.tiled_name(), declined.stays),
                reason: declined.refusal.reason.into(),
                statements: statement_names(
                    &scop.model,
                    &Vec::from_iter(member.schedule.keys().copied()),
                ),
                ranges: declined.refusal.span.iter().map(|&span| self.range(span)).collect(),
            })
        });
        let tuned = order.decisions.iter().filter(|decision| emitted.has(decision));
        let all = order.reasons.iter().map(of_reason).chain(tuned.map(of_tuning)).chain(declined);
        let mut decisions: Vec<Decision> = all.collect();
        decisions.dedup_by(|next, kept| {
            let is_same = (&next.action, &next.reason) == (&kept.action, &kept.reason);
            if is_same {
                kept.statements.append(&mut next.statements);
                kept.ranges.append(&mut next.ranges);
            }
            is_same
        });
        decisions
    }
}

fn estimates(Order { scop, estimates, .. }: &Order) -> Vec<Estimate> {
    let estimate = |it: &tuning::Estimate| Estimate {
        statements: statement_names(&scop.model, &it.statements),
        candidate: scop.in_source_terms(&it.candidate),
        cycles: (it.cycles * 100.0).round() / 100.0,
        chosen: it.is_chosen,
    };
    estimates.iter().map(estimate).collect()
}

/// The classical names for what was done to the source's loops, each once.
pub(crate) fn transformations(emitted: &Emitted) -> Vec<String> {
    let affine = scheduler::transformations(&emitted.order.scop.model, &emitted.tree);
    let mut names: Vec<&str> = affine.into_iter().map(|it| it.as_str()).collect();
    let mut marks = Vec::new();
    collect_marks(&emitted.tree, &mut marks);
    // A loop that is marked for threads may have lanes too.
    marks.extend(emitted.members().find_map(|(_, remarks)| remarks.plan).map(|_| "vectorize"));
    let marks_in_order = ["tile", "pack", "unroll-and-jam", "unroll", "vectorize", "parallelize"];
    names.extend(marks_in_order.into_iter().filter(|name| marks.contains(name)));
    names.into_iter().map(String::from).collect()
}

fn collect_marks(tree: &ScheduleTree, marks: &mut Vec<&'static str>) {
    match tree {
        ScheduleTree::Pack(_) => marks.push("pack"),
        ScheduleTree::Band(band) => {
            for member in &band.members {
                marks.extend(member.tile_size.map(|_| match member.register_axis {
                    None => "tile",
                    Some(RegisterAxis::Unrolled) => "unroll-and-jam",
                    Some(RegisterAxis::Lanes) => "vectorize",
                }));
                marks.extend(match member.execution {
                    Execution::Sequential => None,
                    Execution::Vector { .. } => Some("vectorize"),
                    Execution::Threads => Some("parallelize"),
                    Execution::Unrolled { .. } => Some("unroll"),
                });
            }
        }
        ScheduleTree::Leaf | ScheduleTree::Sequence(_) => {}
    }
    tree.children().into_iter().for_each(|child| collect_marks(child, marks));
}

/// For each statement the map to its time. It has constraints only where the tree splits the
/// statement's instances.
pub(crate) fn schedule_maps(model: &Model, tree: &ScheduleTree) -> Vec<Map> {
    let placements = tree.placements(model).unwrap_or_default();
    let length = placements.iter().map(|placement| placement.time.len()).max().unwrap_or(0);
    let times = Tuple::anonymous(length);
    let mut parts = vec![Vec::new(); model.statements.len()];
    for mut placement in placements {
        placement.time.resize(length, Aff::constant(0));
        let tuple = model[placement.statement].tuple().clone();
        let map = MultiAff::new(tuple, times.clone(), placement.time).to_map();
        parts[placement.statement.0].push((map, placement.instances));
    }
    let join = |(id, parts): (StatementId, Vec<(Map, _)>)| {
        let empty = Map::empty(model[id].tuple().clone(), times.clone());
        let joined = match parts.as_slice() {
            [(only, _)] => Ok(only.clone()),
            _ => parts.iter().try_fold(empty.clone(), |all, (map, instances)| {
                all.union(&map.intersect_domain(instances)?)
            }),
        };
        joined.unwrap_or(empty).with_parameters(&model.parameters)
    };
    model.statement_ids().zip(parts).map(join).collect()
}

pub(crate) fn schedule_node(model: &Model, tree: &ScheduleTree) -> ScheduleNode {
    let mut root = node(model, tree, &model.statement_ids().collect::<Vec<_>>());
    name_loops(&mut root, &mut loop_names(model, tree).unwrap_or_default().into_iter());
    root
}

fn in_source_terms(scop: &Scop, node: ScheduleNode) -> ScheduleNode {
    let children = node.children.into_iter().map(|child| in_source_terms(scop, child)).collect();
    ScheduleNode { label: scop.in_source_terms(&node.label), children, ..node }
}

fn name_loops(node: &mut ScheduleNode, names: &mut impl Iterator<Item = String>) {
    node.loops.iter_mut().zip(&mut *names).for_each(|(band_loop, name)| band_loop.name = name);
    node.children.iter_mut().for_each(|child| name_loops(child, names));
}

fn node(model: &Model, tree: &ScheduleTree, statements: &[StatementId]) -> ScheduleNode {
    let leaf = ScheduleNode {
        kind: NodeKind::Leaf,
        label: String::new(),
        statements: statement_names(model, statements),
        loops: Vec::new(),
        permutable: false,
        children: Vec::new(),
    };
    match tree {
        ScheduleTree::Leaf => leaf,
        ScheduleTree::Band(band) => {
            let label = match &band.members {
                all if all.iter().all(|member| member.register_axis.is_some()) => "register tiles",
                all if all.iter().all(|member| member.tile_size.is_some()) => "tiles",
                _ => "",
            };
            ScheduleNode {
                kind: NodeKind::Band,
                label: label.into(),
                loops: band.members.iter().map(|it| band_loop(model, it, statements)).collect(),
                permutable: band.permutable,
                children: vec![node(model, &band.child, statements)],
                ..leaf
            }
        }
        ScheduleTree::Sequence(branches) => {
            let children = branches.iter().map(|branch| {
                let taking = branch.filter.keys().filter(|id| statements.binary_search(id).is_ok());
                node(model, &branch.child, &taking.copied().collect::<Vec<_>>())
            });
            ScheduleNode { kind: NodeKind::Sequence, children: children.collect(), ..leaf }
        }
        ScheduleTree::Pack(pack) => {
            let mut arrays: Vec<&str> =
                pack.reads.iter().map(|&read| model[model[read].array].name.as_str()).collect();
            arrays.dedup();
            ScheduleNode {
                kind: NodeKind::Mark,
                label: format!("packed copy of {}", arrays.join(", ")),
                children: vec![node(model, &pack.child, statements)],
                ..leaf
            }
        }
    }
}

fn band_loop(model: &Model, member: &Member, statements: &[StatementId]) -> BandLoop {
    let expression = |&id: &StatementId| {
        let tuple = model[id].tuple();
        format!("{tuple} -> {}", member.of(id).to_text(tuple))
    };
    let strip = member.register_axis.zip(member.tile_size).map(|(axis, size)| match axis {
        RegisterAxis::Unrolled => format!("{size} jammed"),
        RegisterAxis::Lanes => format!("{size} lanes"),
    });
    let execution = match member.execution {
        Execution::Sequential => None,
        Execution::Vector { lanes } => Some(format!("{lanes} lanes")),
        Execution::Threads => Some("threads".into()),
        Execution::Unrolled { times } => Some(format!("unrolled by {times}")),
    };
    BandLoop {
        name: member.name.clone(),
        expressions: statements.iter().map(expression).collect(),
        parallel: member.coincident,
        marks: strip.into_iter().chain(execution).collect(),
    }
}
