//! The C preprocessor: from a file's tokens to those that the parser reads.
//!
//! Expansions are pushed back onto the input, followed by a marker that re-enables their macro,
//! so rescanning needs no recursion. Only the expansion of arguments nests.

mod condition;
mod directive;
mod doubt;
mod expand;
mod files;
pub mod headers;
mod likely;
mod macros;
mod pragma;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

pub use doubt::Doubt;
pub use files::Files;
pub use macros::Macro;
use scoplab_ir::{FileId, Span};

use crate::gaps::Gaps;
use crate::limits::MAX_TOKENS;
use crate::outline::Trace;
use crate::report::{Report, Result};
use crate::text::{Name, Token, TokenKind, tokenize_at};

#[derive(Default)]
pub struct Preprocessed {
    pub tokens: Vec<Token>,
    pub gaps: Gaps,
    pub doubts: Vec<Doubt>,
    /// Only if the preamble asks for it.
    pub trace: Option<Trace>,
}

/// What comes before the first line of a file.
#[derive(Default)]
pub struct Preamble {
    /// As for `-D`.
    pub defines: Vec<String>,
    pub headers: Vec<&'static str>,
    pub is_traced: bool,
}

/// Gives no tokens once a limit is passed.
pub fn preprocess(
    file: FileId,
    preamble: &Preamble,
    files: &mut Files,
    report: &mut Report,
) -> Preprocessed {
    let mut preprocessor = Preprocessor {
        files,
        report,
        macros: HashMap::new(),
        expanding: HashSet::new(),
        pending: Vec::new(),
        open: Vec::new(),
        included_once: HashSet::new(),
        isolation: 0,
        in_condition: false,
        counter: 0,
        pragmas: pragma::State::default(),
        tokens_left: MAX_TOKENS,
        position: 0,
        follows_declaration: true,
        consulted: Vec::new(),
        doubts: doubt::State::default(),
        output: Preprocessed {
            trace: preamble.is_traced.then(Trace::default),
            ..Default::default()
        },
    };
    preprocessor.run(file, preamble).map_or_else(|_| Default::default(), |()| preprocessor.output)
}

enum Pending {
    Token(Token),
    EndOfMacro(Name),
}

struct OpenFile {
    file: FileId,
    tokens: Rc<[Token]>,
    position: usize,
    conditionals: Vec<directive::Conditional>,
    /// What `#line` makes of `__LINE__` and `__FILE__`.
    line_shift: i64,
    presumed_name: Option<Name>,
}

struct Preprocessor<'a, 'files> {
    files: &'a mut Files<'files>,
    report: &'a mut Report,
    macros: HashMap<Name, Rc<Macro>>,
    expanding: HashSet<Name>,
    /// Read before the open files, last first.
    pending: Vec<Pending>,
    open: Vec<OpenFile>,
    included_once: HashSet<FileId>,
    /// The number of token lists being expanded on their own, cut off from the files.
    isolation: usize,
    in_condition: bool,
    counter: u32,
    pragmas: pragma::State,
    tokens_left: usize,
    /// The tokens of the output so far, without pragmas.
    position: usize,
    /// The last of them can end a declaration.
    follows_declaration: bool,
    /// The names that the current condition depends on.
    consulted: Vec<Name>,
    doubts: doubt::State,
    output: Preprocessed,
}

impl Preprocessor<'_, '_> {
    fn run(&mut self, file: FileId, preamble: &Preamble) -> Result<()> {
        let start = Span { file, start: 0, end: 0 };
        self.enter_header(headers::PREDEFINED, start)?;
        self.drain()?;
        for (index, define) in preamble.defines.iter().enumerate() {
            let span = self.files.span_of_define(index).unwrap_or(start);
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            self.define(&tokenize_at(&format!("{name} {value}"), span), span);
        }
        for header in &preamble.headers {
            self.enter_header(header, start)?;
            self.drain()?;
        }
        self.enter(file, start)?;
        self.drain()
    }

    fn drain(&mut self) -> Result<()> {
        while let Some(token) = self.next_expanded()? {
            let settings = self.pragmas.pass(&token);
            if token.kind != TokenKind::Pragma {
                self.position += 1;
                self.follows_declaration = token.is(";") || token.is("}");
            }
            self.output.tokens.push(Token { settings, ..token });
        }
        Ok(())
    }

    /// Counts tokens against the limit, and long ones several times.
    fn charge(&mut self, tokens: &[Token], span: Span) -> Result<()> {
        let cost = tokens.iter().map(|token| 1 + token.text.len() / 32).sum::<usize>() + 1;
        self.tokens_left = self.tokens_left.checked_sub(cost).ok_or_else(|| {
            let message = format!("includes and macros make more than {MAX_TOKENS} tokens");
            self.report.error(span, message)
        })?;
        Ok(())
    }

    /// The next token after directives, but before expansion.
    fn next_raw(&mut self) -> Result<Option<Token>> {
        while let Some(pending) = self.pending.pop() {
            match pending {
                Pending::EndOfMacro(name) => _ = self.expanding.remove(&name),
                Pending::Token(mut token) => {
                    token.painted |= token.is_word() && self.expanding.contains(&token.text);
                    return Ok(Some(token));
                }
            }
        }
        if self.isolation > 0 { Ok(None) } else { self.next_from_files() }
    }

    fn next_from_files(&mut self) -> Result<Option<Token>> {
        while let Some(open) = self.open.last_mut() {
            let (tokens, start) = (open.tokens.clone(), open.position);
            let Some(token) = tokens.get(start) else {
                self.leave();
                continue;
            };
            open.position += 1;
            if token.starts_line && token.is("#") {
                open.position +=
                    tokens[start + 1..].iter().take_while(|next| !next.starts_line).count();
                let line = &tokens[start..open.position];
                if let Some(pragma) = self.directive(line)? {
                    return Ok(Some(pragma));
                }
            } else if open.is_skipping() {
                open.skip(token);
            } else {
                return Ok(Some(token.clone()));
            }
        }
        Ok(None)
    }
}
