//! Where the variables go that a snippet declares at its top level.

use std::collections::HashSet;

use super::Kernel;
use super::usage::Survey;
use crate::ast::{
    Declaration, Declared, Derivation, Expr, ExprKind, Identifier, Initializer, Item, Specifiers,
    Statement, StatementKind, Storage, TypeName,
};
use crate::text::Name;

/// Whether a part of an initializer or of a length passes a test.
fn mentions(initializer: &Initializer, test: &impl Fn(&Expr) -> bool) -> bool {
    match initializer {
        Initializer::Expr(expr) => expr.any(test),
        Initializer::List(items, _) => items.iter().any(|(_, item)| mentions(item, test)),
    }
}

pub struct Placer<'a> {
    pub survey: &'a Survey,
    /// The names that the file's functions use, which must stay global.
    pub shared: HashSet<Name>,
    pub kernel: Kernel,
    /// Variables whose value is not known before the kernel runs, and the local ones among them.
    pub varying: HashSet<Name>,
    pub local: HashSet<Name>,
}

impl Placer<'_> {
    pub fn declaration(&mut self, declaration: Declaration) {
        match declaration {
            Declaration::Names(specifiers, names) if specifiers.storage == Storage::Automatic => {
                let defines_type = specifiers.base.is_definition();
                if names.is_empty() || defines_type {
                    return self
                        .kernel
                        .items
                        .push(Item::Declaration(Declaration::Names(specifiers, names)));
                }
                names.into_iter().for_each(|declared| self.place(specifiers.clone(), declared));
            }
            other => self.kernel.items.push(Item::Declaration(other)),
        }
    }

    fn place(&mut self, mut specifiers: Specifiers, mut declared: Declared) {
        let Some(Identifier { text: name, span }) = declared.declarator.name.clone() else {
            return;
        };
        let derivations = &declared.declarator.derivations;
        let is_array = matches!(derivations.last(), Some(Derivation::Array { .. }));
        let is_function = matches!(derivations.last(), Some(Derivation::Function(_)));
        let sized_by = |names: &HashSet<Name>| {
            derivations.iter().any(|it| {
                let Derivation::Array { length: Some(length), .. } = it else { return false };
                length.any(&|part| part.as_name().is_some_and(|name| names.contains(name)))
            })
        };
        let is_computed = declared.initializer.as_ref().is_some_and(|initializer| {
            mentions(initializer, &|part| {
                matches!(part.kind, ExprKind::Call(..))
                    || part.as_name().is_some_and(|it| self.varying.contains(it))
            })
        });
        let usage = self.survey.usage(&name);
        let is_assigned = usage.is_some_and(|it| it.is_assigned);
        let is_index = usage.is_some_and(|it| it.is_index);
        let is_input = declared.initializer.is_none()
            && usage.is_some_and(|it| !it.starts_assigned && (is_index || !is_assigned));
        let is_number = derivations.is_empty();
        let home = match () {
            () if specifiers.thread_local.is_some() => Home::Global,
            () if is_function || self.shared.contains(&name) && !is_computed => Home::Global,
            () if sized_by(&self.local) => Home::Local,
            () if sized_by(&self.varying) && declared.initializer.is_none() && !is_assigned => {
                Home::Parameter
            }
            () if sized_by(&self.varying) => Home::Local,
            () if is_input && !is_array => Home::Parameter,
            () if is_number && is_assigned && !is_index => Home::Result,
            () if is_computed || is_assigned => Home::Local,
            () => Home::Global,
        };
        // A number that keeps its first value may size arrays, as textbooks assume.
        let is_constant = home == Home::Global
            && is_number
            && declared.initializer.is_some()
            && !is_assigned
            && !self.shared.contains(&name);
        specifiers.qualifiers.constant |= is_constant;
        if !specifiers.qualifiers.constant || home != Home::Global {
            self.varying.insert(name.clone());
        }
        let single = |declared| Declaration::Names(specifiers.clone(), vec![declared]);
        match home {
            Home::Global => self.kernel.items.push(Item::Declaration(single(declared))),
            Home::Local => {
                self.local.insert(name);
                let kind = StatementKind::Declaration(Box::new(single(declared)));
                self.kernel.statements.push(Statement::new(kind, span));
            }
            Home::Parameter => {
                if let Some(Derivation::Array { qualifiers, .. }) =
                    declared.declarator.derivations.last_mut()
                {
                    qualifiers.restrict = true;
                }
                self.kernel
                    .parameters
                    .push(TypeName { specifiers, declarator: declared.declarator });
            }
            Home::Result => {
                if let Some(Initializer::Expr(value)) =
                    declared.initializer.take_if(|it| matches!(it, Initializer::Expr(_)))
                {
                    let (target, whole) =
                        (Expr::new(ExprKind::Name(name.clone()), span), span.to(value.span));
                    let assignment =
                        Expr::new(ExprKind::Assign(None, target.into(), value.into()), whole);
                    self.kernel
                        .statements
                        .push(Statement::new(StatementKind::Expr(assignment.into()), whole));
                }
                self.local.insert(name);
                self.kernel.items.push(Item::Declaration(single(declared)));
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    Global,
    Local,
    Parameter,
    /// A global whose initializer becomes an assignment.
    Result,
}
