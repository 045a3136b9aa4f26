//! The dependences of a SCoP as textbooks list them: one for each carrying level, with its distance
//! and direction vectors. Their kinds come from the verdicts on the loops, so the two agree.

use scoplab_polyhedral::dependences::{self as polyhedral, Carried, Dependences};
use scoplab_polyhedral::model::{LoopId, Model};
use scoplab_presburger::{Map, Result};

use super::analysis::dimension_names;
use crate::Session;
use crate::report::{Dependence, DependenceKind, Distance};
use crate::stages::budgeted;

/// The pairs of a dependence that one loop carries, or that none does.
pub(super) struct Part<'a> {
    pub dependence: &'a polyhedral::Dependence,
    pub depth: Option<usize>,
    pub pairs: Map,
    pub kind: DependenceKind,
    pub is_private: bool,
}

/// `carried` tells what each loop carries, where that is known.
pub(super) fn parts<'a, 'c>(
    model: &Model,
    dependences: &'a Dependences,
    carried: impl Fn(LoopId) -> Option<&'c Carried>,
) -> Result<Vec<Part<'a>>> {
    let mut parts = Vec::new();
    for (_, dependence) in dependences.iter() {
        let (source, array) = (dependence.source.statement, model[dependence.source].array);
        let innermost = model.common_loops(source, dependence.sink.statement).checked_sub(1);
        for (depth, pairs) in dependence.by_level(model)? {
            let carried = depth.or(innermost).and_then(|depth| carried(model[source].loops[depth]));
            let mut updates = carried.iter().flat_map(|it| &it.reductions);
            let kind = match dependence.kind {
                _ if dependence.reduction && updates.any(|&it| model[it].array == array) => {
                    DependenceKind::Reduction
                }
                polyhedral::DependenceKind::Flow => DependenceKind::Raw,
                polyhedral::DependenceKind::Anti => DependenceKind::War,
                polyhedral::DependenceKind::Output => DependenceKind::Waw,
            };
            let is_private = depth.and(carried).is_some_and(|it| it.private.contains(&array));
            parts.push(Part { dependence, depth, pairs, kind, is_private });
        }
    }
    Ok(parts)
}

/// Leaves one of the parts that say the same: those of an element that is read twice, and the flow,
/// anti and output dependences of a reduction.
fn merged<'a>(model: &Model, parts: Vec<Part<'a>>) -> Result<Vec<Part<'a>>> {
    let statements =
        |part: &Part| [part.dependence.source.statement, part.dependence.sink.statement];
    let mut kept: Vec<Part> = Vec::new();
    'parts: for part in parts {
        let key = |part: &Part| {
            let ends = [part.dependence.source, part.dependence.sink].map(|end| &model[end]);
            (part.kind, part.depth, ends.map(|end| (end.array, &end.subscripts)))
        };
        let rivals = kept.iter_mut().rev().take_while(|it| statements(it) == statements(&part));
        for rival in rivals.filter(|rival| key(rival) == key(&part)) {
            if part.pairs.is_subset(&rival.pairs)? {
                continue 'parts;
            }
            if model[part.dependence.source].subscripts.is_some()
                && model[part.dependence.sink].subscripts.is_some()
            {
                rival.pairs = rival.pairs.union(&part.pairs)?;
                continue 'parts;
            }
        }
        kept.push(part);
    }
    Ok(kept)
}

impl Session {
    /// Of a SCoP as written.
    pub(super) fn dependence_parts(&self, index: usize) -> Result<Vec<Part<'_>>> {
        let model = &self.detection().scops[index].model;
        let carried = |source_loop| self.carried(index, source_loop).ok();
        merged(model, parts(model, self.dependences(index)?, carried)?)
    }

    pub(super) fn dependence_reports(&self, index: usize) -> Vec<Dependence> {
        let (scop, Ok(_)) = (&self.detection().scops[index], self.dependences(index)) else {
            return Vec::new();
        };
        let model = &scop.model;
        let report = |Part { dependence, depth, pairs, kind, is_private }| {
            let (source, sink) = (dependence.source, dependence.sink);
            let iterators = dimension_names(model[source.statement].tuple());
            let distances = dependence.distances_in(model, &pairs).unwrap_or_default();
            let vector = |entry: fn(&polyhedral::Distance) -> String| {
                format!("({})", distances.iter().map(entry).collect::<Vec<_>>().join(", "))
            };
            let pairs = pairs.coalesce().unwrap_or(pairs);
            Dependence {
                kind,
                array: model[model[source].array].name.clone(),
                variable: scop.array_text(model[source].array).into(),
                source: model[source.statement].name().into(),
                target: model[sink.statement].name().into(),
                source_text: scop.quote_access(self.sources(), source),
                target_text: scop.quote_access(self.sources(), sink),
                source_range: self.range(scop.access_span(source)),
                target_range: self.range(scop.access_span(sink)),
                relation: pairs.with_parameters(&model.parameters).to_string(),
                distance_vector: vector(ToString::to_string),
                direction_vector: vector(|it| it.direction().as_str().into()),
                level: depth.map(|depth| depth as u32 + 1),
                carrier: match depth {
                    Some(depth) => {
                        format!("carried by {} at level {}", iterators[depth], depth + 1)
                    }
                    None => "loop-independent".into(),
                },
                private: is_private,
                distances: iterators.into_iter().zip(distances).map(distance).collect(),
            }
        };
        budgeted(self, "report", model, || {
            self.dependence_parts(index).into_iter().flatten().map(report).collect()
        })
    }
}

fn distance((iterator, distance): (String, polyhedral::Distance)) -> Distance {
    Distance {
        iterator,
        distance: distance.as_constant().and_then(|constant| constant.try_into().ok()),
        direction: distance.direction().as_str().into(),
    }
}
