//! Tokens that might be different if a header that was not found had been read.
//!
//! Such a header may define any macro. A condition that tests an undefined name is therefore in
//! doubt, and with it the text and the macros in its branches.

use std::collections::HashMap;
use std::ops::Range;

use scoplab_ir::{Diagnostic, FloatType, MathFunction, Span};

use super::{Preprocessor, headers};
use crate::omission::{Omission, Omitted};
use crate::report::quoted;
use crate::text::{Name, Token};

/// How the macros start that the system's other headers have and programs test.
const SYSTEM_MACROS: &str = "AF_ ATOMIC_ CMPLX DT_ FE_ IP MSG_ POLL PTHREAD_ RTLD_ SEM_ SOCK_ SO_ \
    SYS_ TCP_ WCHAR_ WEOF complex imaginary thread_local";

/// Positions of tokens, and why they are not to be compiled.
pub type Doubt = (Range<usize>, Diagnostic);

#[derive(Default)]
pub struct State {
    macros: HashMap<Name, Diagnostic>,
    /// About the condition that is being evaluated.
    pub of_condition: Option<Diagnostic>,
}

impl Preprocessor<'_, '_> {
    pub(super) fn miss_header(&mut self, path: String, in_quotes: bool, cause: Diagnostic) {
        if self.is_inside_declaration() {
            self.doubt_next(cause.clone());
        }
        if self.output.gaps.unread.contains(&path) {
            return;
        }
        let is_own = in_quotes && !headers::is_of_the_system(&path);
        let kind = if is_own { Omitted::OwnHeader } else { Omitted::LibraryHeader };
        let (name, span, loops) = (path.clone(), cause.span, Vec::new());
        self.report.omissions.push(Omission { kind, name, span, is_exported: false, cause, loops });
        self.output.gaps.unread.push(path);
    }

    pub(super) fn is_inside_declaration(&self) -> bool {
        self.pragmas.is_in_braces() || !self.follows_declaration
    }

    pub(super) fn doubt_next(&mut self, cause: Diagnostic) {
        self.output.doubts.push((self.position..self.position + 1, cause));
    }

    /// That of the innermost open conditional that has one.
    pub(super) fn current_doubt(&self) -> Option<Diagnostic> {
        let mut open = self.open.iter().flat_map(|file| &file.conditionals).rev();
        open.find_map(|conditional| conditional.doubt.clone())
    }

    pub(super) fn doubt_macro(&mut self, name: &Name, cause: Option<Diagnostic>) {
        match cause {
            Some(cause) => self.doubts.macros.insert(name.clone(), cause),
            None => self.doubts.macros.remove(name),
        };
    }

    /// Is called for each name that a condition depends on.
    pub(super) fn consult(&mut self, name: &Token) {
        self.consulted.push(name.text.clone());
        let text = &*name.text;
        let is_compilers = text.starts_with('_') && !text[1..].starts_with(char::is_lowercase);
        let may_define = |header: &&String| {
            !headers::is_of_the_system(header)
                || SYSTEM_MACROS.split(' ').any(|start| text.starts_with(start))
        };
        let doubt = match self.output.gaps.unread.iter().find(may_define) {
            _ if let Some(known) = self.doubts.macros.get(text) => known.clone(),
            Some(header) if !is_compilers && !self.is_defined(text) && text != "defined" => {
                let [text, header] = [text, header].map(quoted);
                let message = format!("{header} was not read, and may define {text}");
                Diagnostic::error(name.span, message)
                    .with_help("add the header, or define the macro with `-D`")
            }
            _ => return,
        };
        self.doubts.of_condition.get_or_insert(doubt);
    }

    /// Is called for each word of the text before it is expanded.
    pub(super) fn doubt_word(&mut self, word: &Token) {
        let is_generic = || {
            self.output.gaps.unread.iter().any(|header| header == "tgmath.h")
                && matches!(MathFunction::from_c_name(&word.text), Some((_, FloatType::F64)))
        };
        let refused =
            |span: Span, what| Diagnostic::error(span, format!("{what} is not supported"));
        let cause = match self.doubts.macros.get(&word.text) {
            Some(cause) => {
                let message =
                    format!("{} is in doubt, since {}", quoted(&word.text), cause.message);
                let error = Diagnostic { span: word.span, message, ..cause.clone() };
                error.with_related(cause.span, cause.message.clone())
            }
            None if is_generic() => refused(word.span, "type-generic math"),
            None if self.pragmas.is_packing() && (word.is("struct") || word.is("union")) => {
                refused(word.span, "a struct under `#pragma pack`")
            }
            None => return,
        };
        self.doubt_next(cause);
    }
}
