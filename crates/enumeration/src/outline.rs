//! A schedule tree on one line.

use scoplab_polyhedral::model::{Model, StatementId};
use scoplab_polyhedral::tree::ScheduleTree;

/// Bands in brackets, with a `*` on coincident members, and sequences in braces.
pub fn outline(model: &Model, tree: &ScheduleTree, statements: &[StatementId]) -> String {
    match tree {
        ScheduleTree::Leaf => {
            statements.iter().map(|&id| model[id].name()).collect::<Vec<_>>().join(" ")
        }
        ScheduleTree::Pack(pack) => format!("pack {}", outline(model, &pack.child, statements)),
        ScheduleTree::Band(band) => {
            let members = band.members.iter().map(|member| {
                let mut rows: Vec<String> =
                    statements.iter().map(|&id| member.of(id).to_text(model[id].tuple())).collect();
                rows.dedup();
                format!("{}{}", if member.coincident { "*" } else { "" }, rows.join(" / "))
            });
            format!(
                "[{}] {}",
                members.collect::<Vec<_>>().join(", "),
                outline(model, &band.child, statements)
            )
        }
        ScheduleTree::Sequence(branches) => {
            let parts = branches
                .iter()
                .map(|b| outline(model, &b.child, &Vec::from_iter(b.filter.keys().copied())));
            format!("{{ {} }}", parts.collect::<Vec<_>>().join("; "))
        }
    }
}
