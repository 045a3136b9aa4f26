//! The report of `analyze`.

use scoplab_frontend::Role;
use scoplab_polyhedral::model::{self, Model, StatementId};
use scoplab_presburger::{Map, Tuple};
use scoplab_scop as scop;

use super::schedule::{schedule_maps, transformations};
use crate::Session;
use crate::report::*;

impl Session {
    /// SCoPs and a verdict on each loop. It does not wait for the scheduler.
    pub fn verdicts(&self) -> Analysis {
        let (program, detection) = (self.program(), self.detection());
        let main = program.function_named("main");
        let mut analysis = Analysis {
            version: 1,
            diagnostics: self.source_diagnostics(),
            inferences: self.compilation.inferences.iter().map(|it| self.inference(it)).collect(),
            has_main: main.is_some_and(|main| program.functions[main].body.is_some()),
            scops: (0..detection.scops.len()).map(|index| self.scop(index)).collect(),
            loops: self.loop_verdicts(),
            rejections: detection.rejections.iter().map(|it| self.rejection(it)).collect(),
            timings_ms: self.timings_ms.borrow().clone(),
        };
        self.add_omitted_loops(&mut analysis);
        analysis
    }

    /// The verdicts, with dependences, schedules and what became of each loop.
    pub fn analyze(&self) -> Analysis {
        let mut analysis = self.verdicts();
        analysis.diagnostics = self.tolerant_diagnostics();
        for (index, scop) in analysis.scops.iter_mut().enumerate() {
            scop.dependences = self.dependence_reports(index);
            scop.scheduling = Some(self.scheduling(index));
            if let Some(emitted) = self.emitted(index) {
                scop.transformations = transformations(&emitted);
                scop.assumptions = self.assumptions(&emitted.order.scop);
            } else if !self.vector_loops(index).is_empty() {
                scop.transformations = vec!["vectorize".into()];
            }
        }
        for (verdict, source_loop) in analysis.loops.iter_mut().zip(&self.detection().loops) {
            verdict.outcome = Some(self.loop_outcome(source_loop));
        }
        Analysis { timings_ms: self.timings_ms.borrow().clone(), ..analysis }
    }

    fn inference(&self, inference: &scoplab_frontend::Inference) -> Inference {
        let reason = match inference.role {
            Role::Parameter => "a parameter: an integer that is only read",
            Role::Iterator => "an iterator: it counts a loop",
            Role::Scalar => "a scalar: it is only read, and never as a bound or a subscript",
            Role::Result => "a result: it is assigned",
            Role::Array => "an array: it has subscripts",
            Role::Function => "a function: it is called",
        };
        Inference {
            name: inference.name.clone(),
            declaration: inference.declaration.clone(),
            reason: reason.into(),
            range: self.range(inference.span),
        }
    }

    fn rejection(&self, rejection: &scop::Rejection) -> Rejection {
        let range = self.range(rejection.span);
        Rejection {
            line: range.line,
            range,
            kind: rejection.kind.name().into(),
            message: rejection.message.clone(),
            help: rejection.kind.help().into(),
        }
    }

    fn assumptions(&self, scop: &scop::Scop) -> Vec<Assumption> {
        let report = |assumption: &scop::Assumption| Assumption {
            kind: assumption.kind.name().into(),
            condition: assumption.condition.clone(),
            claim: assumption.claim.clone(),
            range: self.range(assumption.span),
        };
        scop.assumptions.iter().map(report).collect()
    }

    fn scop(&self, index: usize) -> Scop {
        let scop = &self.detection().scops[index];
        let definition = |it: &scop::Definition| Definition {
            name: it.name.clone(),
            meaning: it.meaning.clone(),
        };
        let (model, range) = (&scop.model, self.range(scop.span));
        let statements = model.statement_ids().zip(schedule_maps(model, &model.schedule));
        Scop {
            function: self.program().functions[scop.function].name.clone(),
            first_line: range.line,
            last_line: range.end_line,
            range,
            max_depth: scop.max_depth as u32,
            parameters: model.parameters.iter().map(ToString::to_string).collect(),
            context: model.context.with_parameters(&model.parameters).to_string(),
            arrays: model.array_ids().map(|id| array(scop, id)).collect(),
            glossary: scop.glossary.iter().map(definition).collect(),
            statements: statements.map(|(id, order)| self.statement(index, id, &order)).collect(),
            assumptions: self.assumptions(scop),
            dependences: Vec::new(),
            scheduling: None,
            transformations: Vec::new(),
        }
    }

    fn statement(&self, index: usize, id: StatementId, schedule: &Map) -> Statement {
        let scop = &self.detection().scops[index];
        let (model, range) = (&scop.model, self.range(scop.statement_span(id)));
        let is_reduced = |access: &model::Access| {
            let carried = model[id].loops.iter().filter_map(|&it| self.carried(index, it).ok());
            carried.flat_map(|it| &it.reductions).any(|&it| model[it].array == access.array)
        };
        let access = |(id, access): (_, &model::Access)| Access {
            kind: match access.kind {
                model::AccessKind::Read => AccessKind::Read,
                model::AccessKind::MustWrite => AccessKind::MustWrite,
                model::AccessKind::MayWrite => AccessKind::MayWrite,
            },
            array: model[access.array].name.clone(),
            relation: access.relation.with_parameters(&model.parameters).to_string(),
            scalar: model[access.array].extents.is_empty(),
            reduction: access
                .reduction
                .filter(|_| is_reduced(access))
                .map(|it| operator(it).into()),
            range: self.range(scop.access_span(id)),
        };
        Statement {
            name: model[id].name().into(),
            line: range.line,
            range,
            text: scop.quote_statement(self.sources(), id),
            iterators: dimension_names(model[id].tuple()),
            domain: model[id].domain.with_parameters(&model.parameters).to_string(),
            schedule: schedule.to_string(),
            accesses: model.accesses_of(id).map(access).collect(),
        }
    }
}

pub(super) fn array(scop: &scop::Scop, id: model::ArrayId) -> ScopArray {
    let sizes = scop.model[id].extents.iter().map(|extent| match extent {
        Some(extent) => extent.to_text(&Tuple::none()),
        None => "*".into(),
    });
    let (name, element_type) = (scop.model[id].name.clone(), scop.element_type(id).into());
    ScopArray { name, element_type, sizes: sizes.collect() }
}

pub(super) fn operator(reduction: model::Reduction) -> &'static str {
    use model::ReductionOperator::*;
    match reduction.operator {
        Add => "+",
        Multiply => "*",
        BitAnd => "&",
        BitOr => "|",
        BitXor => "^",
        Min => "min",
        Max => "max",
    }
}

pub(super) fn dimension_names(tuple: &Tuple) -> Vec<String> {
    let name = |k| tuple.dimension_name(k).map_or_else(|| format!("i{k}"), String::from);
    (0..tuple.len()).map(name).collect()
}

pub(super) fn statement_names(model: &Model, statements: &[StatementId]) -> Vec<String> {
    statements.iter().map(|&id| model[id].name().into()).collect()
}
