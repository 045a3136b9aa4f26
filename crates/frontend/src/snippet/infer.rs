//! Declarations for the names that a snippet leaves undeclared.

use std::collections::HashSet;

use scoplab_ir::Diagnostic;

use super::integers::Operands;
use super::polynomial::Polynomial;
use super::usage::{Survey, Usage};
use crate::report::{Report, quoted};
use crate::text::Name;
use crate::{Inference, Role};

/// Constant subscripts below this are taken to lie inside an array whose length is a parameter.
const SMALL_LENGTH: f64 = 8.0;

/// Where an inferred declaration goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    File,
    Parameters,
    Body,
}

pub struct Inferrer<'a> {
    pub survey: &'a Survey,
    /// Every name of the file, so that new ones can differ.
    pub taken: &'a HashSet<Name>,
    pub report: &'a mut Report,
    pub inferred: Vec<(Inference, Scope)>,
}

impl Inferrer<'_> {
    fn add(&mut self, usage: &Usage, name: &str, role: Role, scope: Scope, declaration: String) {
        let inference =
            Inference { name: name.to_string(), role, declaration, span: usage.first_use };
        self.inferred.push((inference, scope));
    }

    fn type_of(&self, name: &Name) -> &'static str {
        if self.survey.integers.contains(name) { "int" } else { "double" }
    }

    pub fn scalar(&mut self, usage: &Usage) {
        let (name, ty) = (&usage.name, self.type_of(&usage.name));
        let (role, scope) = match usage {
            Usage { is_assigned: false, .. } if ty == "int" => (Role::Parameter, Scope::Parameters),
            Usage { is_assigned: false, .. } => (Role::Scalar, Scope::Parameters),
            Usage { is_index: false, .. } => (Role::Result, Scope::File),
            Usage { starts_assigned: true, .. } => (Role::Iterator, Scope::Body),
            _ => (Role::Iterator, Scope::Parameters),
        };
        self.add(usage, name, role, scope, format!("{ty} {name}"));
    }

    pub fn function(&mut self, usage: &Usage, arguments: &[Operands]) {
        let is_array =
            |name: &Name| self.survey.usage(name).is_some_and(|it| !it.accesses.is_empty());
        let type_of = |argument: &Operands| match () {
            () if argument.scalars.iter().any(is_array) => "void *",
            () if self.survey.integers.contains_all(argument) => "int",
            () => "double",
        };
        let types: Vec<_> = arguments.iter().map(type_of).collect();
        let list = if types.is_empty() { "void".into() } else { types.join(", ") };
        self.add(
            usage,
            &usage.name,
            Role::Function,
            Scope::File,
            format!("double {}({list})", usage.name),
        );
    }

    /// `is_size` tells the names that a length may be written with.
    pub fn array(&mut self, usage: &Usage, is_size: &impl Fn(&Name) -> bool) {
        self.check_accesses(usage);
        let name = &usage.name;
        let rank = usage.accesses.iter().map(|access| access.subscripts.len()).max().unwrap_or(1);
        let mut declaration = format!("{} {name}", self.type_of(name));
        for dimension in 0..rank {
            let length = match length(usage, dimension, is_size) {
                Some(length) => length.to_string(),
                None if dimension == 0 => String::new(),
                None => {
                    let size =
                        super::fresh_name(&format!("{name}_length{}", dimension + 1), self.taken);
                    self.add(
                        usage,
                        &size,
                        Role::Parameter,
                        Scope::Parameters,
                        format!("int {size}"),
                    );
                    size
                }
            };
            declaration += &format!("[{length}]");
        }
        self.add(usage, name, Role::Array, Scope::Parameters, declaration);
    }

    fn check_accesses(&mut self, usage: &Usage) {
        let name = quoted(&usage.name);
        let first = &usage.accesses[0];
        if let Some(other) =
            usage.accesses.iter().find(|it| it.subscripts.len() != first.subscripts.len())
        {
            let message = format!("{name} is used with different numbers of subscripts");
            let error =
                Diagnostic::error(other.span, message).with_related(first.span, "its first use");
            self.report.add(error.with_help("declare it, or give every use the same number"));
        }
        for access in usage.accesses.iter().filter(|access| !access.is_conditional) {
            let lowest =
                access.subscripts.iter().filter_map(|range| range.low.as_ref()?.as_constant());
            if let Some(lowest) = lowest.into_iter().find(|&lowest| lowest <= -1.0) {
                let message = format!(
                    "a subscript here reaches {}, before the start of {name}",
                    lowest.ceil()
                );
                self.report.warning(access.span, message);
            }
        }
    }
}

/// A length that holds every subscript in one dimension.
fn length(usage: &Usage, dimension: usize, is_size: &impl Fn(&Name) -> bool) -> Option<Polynomial> {
    let ranges = usage.accesses.iter().filter_map(|access| access.subscripts.get(dimension));
    let needed = ranges.map(|range| {
        let highest = range.high.as_ref().filter(|high| high.names().all(is_size))?;
        highest.shifted(1.0).rounded_up()
    });
    let mut needed: Vec<_> = needed.collect::<Option<_>>()?;
    if needed.iter().any(|length| length.as_constant().is_none()) {
        needed.retain(|length| length.as_constant().is_none_or(|constant| constant > SMALL_LENGTH));
    }
    let length = needed.into_iter().reduce(|a, b| a.above(&b))?;
    length.as_constant().is_none_or(|constant| constant >= 1.0).then_some(length)
}
