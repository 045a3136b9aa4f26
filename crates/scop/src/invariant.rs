//! The integers and pointers that keep their value throughout a SCoP. The integers are the
//! parameters of its model.

use std::collections::{BTreeMap, BTreeSet};

use scoplab_ir::{Expr, IdVec, IntType, define_id};
use scoplab_presburger::{Aff, Constraint, Name};

define_id!(InvariantId);

/// Each integer is a column in every set of the model, so the work grows faster than budgets count it.
pub const MAX_INVARIANTS: usize = 512;

/// Generated code computes in `long`, so the run-time check keeps 64-bit parameters this small.
pub const PARAMETER_LIMIT: i128 = 1 << 40;

#[derive(Clone, Debug)]
pub struct Invariant {
    pub name: Name,
    /// In terms of the program's state where the SCoP begins.
    pub definition: Expr,
    /// Evaluating the definition may be undefined, so it waits for the source to do so.
    pub may_fault: bool,
}

impl Invariant {
    /// The values that an integer may have where generated code runs.
    pub fn range(&self) -> (i128, i128) {
        let ty = self.definition.ty.as_int().unwrap_or(IntType::I64);
        (ty.min_value().max(-PARAMETER_LIMIT), ty.max_value().min(PARAMETER_LIMIT))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Invariants {
    pub all: IdVec<InvariantId, Invariant>,
    by_name: BTreeMap<Name, InvariantId>,
    pub names: Names,
    /// The parameters that stand for a product of others, with its factors.
    pub products: BTreeMap<Name, Vec<Aff>>,
}

impl Invariants {
    /// The one with this definition, which has no spans; it is added if it is new.
    pub fn intern(&mut self, hint: &str, definition: Expr, may_fault: bool) -> InvariantId {
        if let Some((id, _)) = self.all.iter().find(|(_, known)| known.definition == definition) {
            return id;
        }
        let name: Name = self.names.fresh(hint).into();
        let id = self.all.push(Invariant { name: name.clone(), definition, may_fault });
        self.by_name.insert(name, id);
        id
    }

    pub fn id_of(&self, name: &str) -> InvariantId {
        self.by_name[name]
    }

    pub fn named(&self, name: &str) -> &Invariant {
        &self.all[self.id_of(name)]
    }

    pub fn parameter(&self, id: InvariantId) -> Aff {
        Aff::parameter(&self.all[id].name)
    }

    pub fn range_constraints(&self, name: &str) -> [Constraint; 2] {
        let ((least, greatest), value) = (self.named(name).range(), Aff::parameter(name));
        [
            Constraint::less_equal(&Aff::constant(least), &value),
            Constraint::less_equal(&value, &Aff::constant(greatest)),
        ]
    }
}

/// Hands out names that differ from each other and that isl's notation can hold.
#[derive(Clone, Debug, Default)]
pub struct Names(BTreeSet<String>);

const KEYWORDS: &[&str] = &[
    "and", "ceil", "ceild", "exists", "false", "floor", "floord", "implies", "infinity", "infty",
    "max", "min", "mod", "nan", "not", "or", "rat", "true",
];

/// `S0`, `S1` and so on.
pub fn is_numbered_statement(name: &str) -> bool {
    name.strip_prefix('S')
        .is_some_and(|rest| !rest.is_empty() && rest.bytes().all(|b| b.is_ascii_digit()))
}

impl Names {
    pub fn fresh(&mut self, hint: &str) -> String {
        let name = self.unused(hint, &[]);
        self.0.insert(name.clone());
        name
    }

    /// A name that is neither handed out nor among `others`.
    pub fn unused(&self, hint: &str, others: &[String]) -> String {
        let words = hint.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let mut stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
        if stem.is_empty() || stem.starts_with(|c: char| c.is_ascii_digit()) {
            stem.insert(0, 'p');
        }
        if KEYWORDS.contains(&stem.to_lowercase().as_str()) || is_numbered_statement(&stem) {
            stem.push('_');
        }
        let mut name = stem.clone();
        let mut suffix = 0;
        while self.0.contains(&name) || others.contains(&name) {
            suffix += 1;
            name = format!("{stem}_{suffix}");
        }
        name
    }
}
