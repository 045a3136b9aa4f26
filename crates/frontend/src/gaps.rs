//! What is known about the names that a unit uses but has no meaning for.

use std::collections::{HashMap, HashSet};

use scoplab_ir::{Diagnostic, Span};

use crate::preprocess::headers;
use crate::report::quoted;
use crate::text::Name;

#[derive(Clone, Default)]
pub struct Gaps {
    /// In text that an error made unreadable.
    pub skipped_names: HashSet<Name>,
    /// An error kept a whole part of the unit from being read.
    pub is_cut_short: bool,
    /// The headers that were not found.
    pub unread: Vec<String>,
    /// A built-in header is included that has only a part of its names.
    pub has_partial_header: bool,
    /// The names and tags of declarations that are left out, each with the cause.
    pub opaque: HashMap<Name, Diagnostic>,
}

impl Gaps {
    /// Whether an error may have hidden its declaration, so that no second error is due.
    pub fn may_declare(&self, name: &str) -> bool {
        self.is_cut_short || self.skipped_names.contains(name)
    }

    /// Why the use at `span` of an opaque name cannot be compiled.
    pub fn opacity(&self, name: &str, span: Span) -> Option<Diagnostic> {
        let cause = self.opaque.get(name)?;
        let root = cause.related.first().cloned().unwrap_or((cause.span, cause.message.clone()));
        let error =
            Diagnostic::error(span, format!("{} is opaque, since {}", quoted(name), root.1));
        Some(Diagnostic { related: vec![root], help: cause.help.clone(), ..error })
    }

    /// Why a name has no declaration, unless that is the user's fault.
    pub fn excuse(&self, name: &str, span: Span) -> Option<Diagnostic> {
        // The short ones, such as `y1`, are more often a variable that the user forgot.
        let is_glibcs = || {
            name.len() > 3
                && scoplab_ir::print::is_library_name(name)
                && headers::declaring(name).is_none()
        };
        let is_compilers = ["__sync_", "__atomic_", "_Float"].iter().any(|it| name.starts_with(it));
        let message = match &self.unread[..] {
            _ if let Some(opacity) = self.opacity(name, span) => return Some(opacity),
            _ if is_compilers => "is not supported".into(),
            _ if is_glibcs() => "is in the C library, but not in the built-in headers".into(),
            [] if self.has_partial_header => "is not declared by the built-in headers".into(),
            [] => return None,
            [only] if !self.has_partial_header => {
                format!("is not declared, unless by {}, which was not read", quoted(only))
            }
            _ => "is not declared by any header that was read".into(),
        };
        Some(Diagnostic::error(span, format!("{} {message}", quoted(name))))
    }
}
