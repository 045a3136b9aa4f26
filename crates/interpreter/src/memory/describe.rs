//! Puts a refused access into words.

use scoplab_ir::{Diagnostic, Program, Span};

use super::{BadAccess, Memory, Origin};

impl Origin {
    /// A noun phrase, and where the object comes from.
    pub fn describe(self, program: &Program) -> (String, Option<(Span, &'static str)>) {
        const DECLARED: &str = "declared here";
        match self {
            Origin::Global(id) if program.globals[id].is_string_literal => {
                ("a string literal".into(), None)
            }
            Origin::Global(id) => {
                let global = &program.globals[id];
                (format!("`{}`", global.name), Some((global.span, DECLARED)))
            }
            Origin::Local(function, id) => {
                let body = program.functions[function].body.as_ref();
                match body.map(|body| &body.variables[id]).filter(|variable| !variable.temporary) {
                    Some(local) => (format!("`{}`", local.name), Some((local.span, DECLARED))),
                    None => ("a temporary object".into(), None),
                }
            }
            Origin::Stack(span) => ("a temporary object".into(), Some((span, "made here"))),
            Origin::Heap(span) => ("an allocated block".into(), Some((span, "allocated here"))),
            Origin::Input(_) => ("a generated input".into(), None),
            Origin::CommandLine => ("the command line".into(), None),
            Origin::Null => ("no object".into(), None),
        }
    }
}

impl Memory {
    pub fn describe(&self, program: &Program, access: BadAccess, span: Span) -> Diagnostic {
        let verb = if access.write { "write" } else { "read" };
        let (object, offset) = match self.nearest(access.address) {
            Some((object, _)) if object.origin == Origin::Null => {
                return Diagnostic::error(span, format!("{verb} through a null pointer"));
            }
            Some(found) => found,
            None => {
                let message = format!("{verb} out of bounds: the address is in no living object");
                return Diagnostic::error(span, message);
            }
        };
        let (name, source) = object.origin.describe(program);
        let (size, length) = (object.bytes.len() as u64, access.length);
        let inside = u64::try_from(offset).is_ok_and(|start| start.saturating_add(length) <= size);
        let message = match object.origin {
            Origin::Heap(_) if object.ended.is_some() => format!("{verb} of {name} after `free`"),
            _ if object.ended.is_some() => format!("{verb} of {name} after the end of its scope"),
            Origin::Global(id) if program.globals[id].initializer.is_none() && size == 0 => {
                format!("{name} is declared but never defined")
            }
            _ if inside && access.write => format!("write to {name}, which is read-only"),
            _ if inside => format!("read of uninitialized memory, at byte {offset} of {name}"),
            _ if length > 0 && offset % length as i64 == 0 && size.is_multiple_of(length) => {
                let (index, count) = (offset / length as i64, size / length);
                format!("{verb} out of bounds: element {index} of {name}, which has {count}")
            }
            _ => format!(
                "{verb} out of bounds: {length} bytes at byte {offset} of {name}, which has {size}"
            ),
        };
        let mut diagnostic = Diagnostic::error(span, message);
        if let Some((span, label)) = source {
            diagnostic = diagnostic.with_related(span, label);
        }
        match (object.origin, object.ended) {
            (Origin::Heap(_), Some(freed)) => diagnostic.with_related(freed, "freed here"),
            _ => diagnostic,
        }
    }
}
