//! The record of what tuning did, and why.

use crate::model::StatementId;

#[derive(Clone, Debug)]
pub struct Decision {
    pub kind: DecisionKind,
    pub statements: Vec<StatementId>,
    /// Such as "tile i by 32 and j by 256".
    pub action: String,
    pub reason: String,
}

pub(super) const DIAGONAL: &str = "the elements of one diagonal do not depend on each other";

impl Decision {
    pub fn is_diagonal(&self) -> bool {
        self.reason == DIAGONAL
    }
}

/// A legal way to run some statements, with its price.
#[derive(Clone, Debug)]
pub struct Estimate {
    pub statements: Vec<StatementId>,
    pub candidate: String,
    /// For an instance, at typical sizes.
    pub cycles: f64,
    pub is_chosen: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DecisionKind {
    Interchange,
    Distribute,
    Fuse,
    Collapse,
    Skew,
    Tile,
    Pack,
    UnrollAndJam,
    Vectorize,
    Parallelize,
}

impl DecisionKind {
    pub fn as_str(self) -> &'static str {
        match self {
            DecisionKind::Interchange => "interchange",
            DecisionKind::Distribute => "distribute",
            DecisionKind::Fuse => "fuse",
            DecisionKind::Collapse => "collapse",
            DecisionKind::Skew => "skew",
            DecisionKind::Tile => "tile",
            DecisionKind::Pack => "pack",
            DecisionKind::UnrollAndJam => "unroll-and-jam",
            DecisionKind::Vectorize => "vectorize",
            DecisionKind::Parallelize => "parallelize",
        }
    }

    pub(super) fn on(
        self,
        statements: &[StatementId],
        action: impl Into<String>,
        reason: impl Into<String>,
    ) -> Decision {
        let (action, reason) = (action.into(), reason.into());
        Decision { kind: self, statements: statements.to_vec(), action, reason }
    }
}

/// "a", "a and b", "a, b and c", without repeats.
pub(super) fn listed(items: impl IntoIterator<Item = impl Into<String>>) -> String {
    let mut distinct: Vec<String> = Vec::new();
    for item in items.into_iter().map(Into::into) {
        if !distinct.contains(&item) {
            distinct.push(item);
        }
    }
    match distinct.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => distinct.concat(),
    }
}
