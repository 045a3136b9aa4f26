//! A SCoP's model in the layout of Polly's `-polly-print-scops`.

use scoplab_polyhedral::model::AccessKind;
use scoplab_scop::Scop;

use super::analysis::{array, operator};
use super::schedule::schedule_maps;
use crate::Session;

impl Session {
    pub(super) fn model_text(&self, scop: &Scop) -> String {
        let (model, range) = (&scop.model, self.range(scop.span));
        let mut text = String::new();
        let mut line = |depth: usize, line: String| {
            text.extend([&"    ".repeat(depth), line.as_str(), "\n"]);
        };
        line(0, format!("Function: {}", self.program().functions[scop.function].name));
        line(0, format!("Region: lines {}---{}", range.line, range.end_line));
        line(0, format!("Max Loop Depth:  {}", scop.max_depth));
        line(0, "Context:".into());
        line(0, model.context.with_parameters(&model.parameters).to_string());
        line(0, "Assumptions {".into());
        for assumption in &scop.assumptions {
            line(1, format!("{}; // {}", assumption.condition, assumption.kind.name()));
        }
        line(0, "}".into());
        line(0, "Arrays {".into());
        for id in model.array_ids() {
            let (array, bytes) = (array(scop, id), model[id].element.bytes);
            let sizes: String = array.sizes.iter().map(|size| format!("[{size}]")).collect();
            line(
                1,
                format!("{} {}{sizes}; // Element size {bytes}", array.element_type, array.name),
            );
        }
        line(0, "}".into());
        line(0, "Statements {".into());
        for (statement, schedule) in
            model.statements.iter().zip(schedule_maps(model, &model.schedule))
        {
            line(1, statement.name().into());
            line(2, "Domain :=".into());
            line(3, format!("{};", statement.domain.with_parameters(&model.parameters)));
            line(2, "Schedule :=".into());
            line(3, format!("{schedule};"));
            for access in &statement.accesses {
                let kind = match access.kind {
                    AccessKind::Read => "ReadAccess",
                    AccessKind::MustWrite => "MustWriteAccess",
                    AccessKind::MayWrite => "MayWriteAccess",
                };
                let reduction = access.reduction.map_or("NONE", operator);
                let scalar = u8::from(model[access.array].extents.is_empty());
                line(2, format!("{kind} := [Reduction Type: {reduction}] [Scalar: {scalar}]"));
                line(3, format!("{};", access.relation.with_parameters(&model.parameters)));
            }
        }
        line(0, "}".into());
        text
    }
}
