//! Bare snippets: statements outside any function, which may use names without declaring them.

use crate::ast::{Item, StatementKind, Unit};

pub fn is_snippet(unit: &Unit) -> bool {
    let is_code = |item: &Item| matches!(item, Item::Statement(it) if !matches!(it.kind, StatementKind::Empty));
    unit.items.iter().any(is_code)
}

/// The definition, as for `-D`, of a function that textbooks and loop generators take for granted.
pub fn helper_macro(name: &str) -> Option<String> {
    let value = match name {
        "min" | "MIN" => "(a) < (b) ? (a) : (b)",
        "max" | "MAX" => "(a) > (b) ? (a) : (b)",
        "floord" => "(a) < 0 ? -((-(a) + (b) - 1) / (b)) : (a) / (b)",
        "ceild" => "(a) < 0 ? -(-(a) / (b)) : ((a) + (b) - 1) / (b)",
        _ => return None,
    };
    Some(format!("{name}(a,b)=({value})"))
}
