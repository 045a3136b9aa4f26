//! The dependences of a SCoP as written, with their distances.

use scoplab_polyhedral::dependences as polyhedral;

use super::analysis::dimension_names;
use crate::Session;
use crate::report::{Dependence, DependenceKind, Distance};
use crate::stages::budgeted;

impl Session {
    pub(super) fn dependence_reports(&self, index: usize) -> Vec<Dependence> {
        let Ok(dependences) = self.dependences(index) else { return Vec::new() };
        let scop = &self.detection().scops[index];
        let model = &scop.model;
        let report = |(_, dependence): (_, &polyhedral::Dependence)| {
            let (source, sink) = (dependence.source, dependence.sink);
            let iterators = dimension_names(model[source.statement].tuple());
            let distances = dependence.distances(model).unwrap_or_default();
            let relation = &dependence.relation;
            let relation = relation.coalesce().unwrap_or_else(|_| relation.clone());
            Dependence {
                kind: kind_of(dependence),
                array: model[model[source].array].name.clone(),
                source: model[source.statement].name().into(),
                target: model[sink.statement].name().into(),
                source_range: self.range(scop.access_span(source)),
                target_range: self.range(scop.access_span(sink)),
                relation: relation.with_parameters(&model.parameters).to_string(),
                distances: iterators.into_iter().zip(distances).map(distance).collect(),
            }
        };
        let mut reports: Vec<Dependence> =
            budgeted(self, "report", model, || dependences.iter().map(report).collect());
        // The flow and the output dependence of `x += e` are one reduction dependence.
        reports.dedup();
        reports
    }
}

pub(crate) fn kind_of(dependence: &polyhedral::Dependence) -> DependenceKind {
    match dependence.kind {
        _ if dependence.reduction => DependenceKind::Reduction,
        polyhedral::DependenceKind::Flow => DependenceKind::Raw,
        polyhedral::DependenceKind::Anti => DependenceKind::War,
        polyhedral::DependenceKind::Output => DependenceKind::Waw,
    }
}

fn distance((iterator, distance): (String, polyhedral::Distance)) -> Distance {
    Distance {
        iterator,
        distance: distance.as_constant().and_then(|constant| constant.try_into().ok()),
        direction: distance.direction().as_str().into(),
    }
}
