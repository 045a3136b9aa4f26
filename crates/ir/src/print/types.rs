//! Types, in C's inside-out declarator syntax.

use super::Printer;
use super::library::library_word;
use crate::{Extent, FloatType, RecordId, Signature, Type};

/// The extents of the arrays that `ty` is, holds or points at, outermost first.
pub(super) fn extents(ty: &Type) -> impl Iterator<Item = Extent> + '_ {
    std::iter::successors(Some(ty), |ty| ty.element())
        .filter_map(|ty| if let Type::Array(_, extent) = ty { Some(*extent) } else { None })
}

impl Printer<'_> {
    pub(super) fn declaration(&self, ty: &Type, declarator: &str) -> String {
        self.declare(ty, declarator.to_string(), "")
    }

    /// A declaration in a prototype, where the extents that a caller cannot know are `*`.
    fn parameter_type(&self, ty: &Type) -> String {
        if self.is_va_list(ty) { "va_list".into() } else { self.declare(ty, String::new(), "*") }
    }

    fn declare(&self, ty: &Type, inner: String, unknown_extent: &str) -> String {
        let base = match ty {
            Type::Void => "void".to_string(),
            Type::Int(int) => int.name().to_string(),
            Type::Float(FloatType::F32) => "float".to_string(),
            Type::Float(FloatType::F64) => "double".to_string(),
            Type::Record(id) => self.record_type(*id),
            Type::Array(..) if self.is_va_list(ty) => "va_list".to_string(),
            Type::Pointer(target) => {
                let inner = match **target {
                    Type::Array(..) | Type::Function(_) => format!("(*{inner})"),
                    _ => format!("*{inner}"),
                };
                return self.declare(target, inner, unknown_extent);
            }
            Type::Array(element, extent) => {
                let extent = match extent {
                    Extent::Fixed(count) => count.to_string(),
                    Extent::Variable(count) => self.variable_name(*count),
                    Extent::Unknown => unknown_extent.to_string(),
                };
                return self.declare(element, format!("{inner}[{extent}]"), unknown_extent);
            }
            Type::Function(signature) => {
                let types = signature.parameters.iter().map(|ty| self.parameter_type(ty));
                let inner = format!("{inner}({})", parameter_list(signature, types.collect()));
                return self.declare(&signature.result, inner, unknown_extent);
            }
        };
        if inner.is_empty() { base } else { format!("{base} {inner}") }
    }

    pub(super) fn record_type(&self, id: RecordId) -> String {
        let record = &self.program.records[id];
        let keyword = if record.is_union { "union" } else { "struct" };
        let spelling = self.file.and_then(|file| file.surroundings.as_ref()?.records.get(&id));
        match &record.library_name {
            _ if let Some(spelling) = spelling => spelling.clone(),
            _ if record.is_in_va_list() => "__typeof__(**(va_list *)0)".into(),
            Some(name) if self.is_in_header(id) => name.clone(),
            _ => format!("{keyword} {}", self.record_tag(id)),
        }
    }

    /// Whether an included header defines a record.
    pub(super) fn is_in_header(&self, id: RecordId) -> bool {
        library_word(self.program, id).is_some_and(|word| self.is_included(word))
    }

    /// Whether an included header declares a name. Messages take all headers as included.
    pub(super) fn is_included(&self, name: &str) -> bool {
        self.file.is_none_or(|file| file.includes.declares(name))
    }

    /// Whether it is a `va_list`, or the pointer that one becomes as a parameter.
    pub(super) fn is_va_list(&self, ty: &Type) -> bool {
        matches!(ty.element(), Some(Type::Record(id)) if self.program.records[*id].is_in_va_list())
    }
}

pub(super) fn parameter_list(signature: &Signature, mut parameters: Vec<String>) -> String {
    match (parameters.is_empty(), signature.variadic) {
        (true, false) => parameters.push("void".into()),
        (false, true) => parameters.push("...".into()),
        _ => {}
    }
    parameters.join(", ")
}
