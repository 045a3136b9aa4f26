//! Types, in C's inside-out declarator syntax.

use super::Printer;
use crate::{Extent, FloatType, RecordId, Signature, Type};

/// The records of the C library: a name in the program, the header, and the spelling there.
const LIBRARY_RECORDS: &[(&str, &str, &str)] = &[
    ("FILE", "stdio.h", "FILE"),
    ("_IO_FILE", "stdio.h", "FILE"),
    ("div_t", "stdlib.h", "div_t"),
    ("ldiv_t", "stdlib.h", "ldiv_t"),
    ("lldiv_t", "stdlib.h", "lldiv_t"),
    ("timespec", "time.h", "struct timespec"),
    ("tm", "time.h", "struct tm"),
    ("timeval", "sys/time.h", "struct timeval"),
    ("timeval", "sys/resource.h", "struct timeval"),
    ("timezone", "sys/time.h", "struct timezone"),
    ("rusage", "sys/resource.h", "struct rusage"),
    ("sched_param", "sched.h", "struct sched_param"),
];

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
        self.declare(ty, String::new(), "*")
    }

    fn declare(&self, ty: &Type, inner: String, unknown_extent: &str) -> String {
        let base = match ty {
            Type::Void => "void".to_string(),
            Type::Int(int) => int.name().to_string(),
            Type::Float(FloatType::F32) => "float".to_string(),
            Type::Float(FloatType::F64) => "double".to_string(),
            Type::Record(id) => self.record_type(*id),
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
        let keyword = if self.program.records[id].is_union { "union" } else { "struct" };
        self.library_record(id)
            .map_or_else(|| format!("{keyword} {}", self.record_tag(id)), String::from)
    }

    /// The spelling of a record that an included header defines.
    pub(super) fn library_record(&self, id: RecordId) -> Option<&'static str> {
        let name = self.program.records[id].name.as_deref()?;
        let known = LIBRARY_RECORDS.iter().find(|row| row.0 == name && self.includes(row.1));
        known.map(|row| row.2)
    }

    pub(super) fn includes(&self, header: &str) -> bool {
        self.program.headers.iter().any(|included| included == header)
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
