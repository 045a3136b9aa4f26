//! Macro expansion: collecting arguments, substituting them, `#` and `##`.

use std::rc::Rc;

use scoplab_ir::Span;

use super::macros::Macro;
use super::{Pending, Preprocessor};
use crate::limits::MAX_NESTING;
use crate::outline::Expansion;
use crate::parse::has_attribute;
use crate::report::{Result, quoted};
use crate::text::{Token, TokenKind, spell, tokenize_at};

const COMPUTED_MACROS: &[&str] =
    &["__LINE__", "__FILE__", "__COUNTER__", "__has_include", "__has_attribute"];

fn string_literal(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// The `#` operator, which escapes only what is inside literals.
fn stringize(argument: &[Token], span: Span) -> Token {
    let mut escaped = argument.to_vec();
    for token in &mut escaped {
        if matches!(token.kind, TokenKind::String | TokenKind::Character) {
            let literal = string_literal(&token.text);
            token.text = literal[1..literal.len() - 1].into();
        }
    }
    Token::new(TokenKind::String, &format!("\"{}\"", spell(&escaped)), span)
}

/// The arguments of one use of a macro.
#[derive(Default)]
struct Arguments {
    written: Vec<Vec<Token>>,
    /// Each is expanded when first needed.
    expanded: Vec<Option<Vec<Token>>>,
}

impl Preprocessor<'_, '_> {
    pub(super) fn is_defined(&self, name: &str) -> bool {
        self.macros.contains_key(name) || COMPUTED_MACROS.contains(&name)
    }

    pub(super) fn next_expanded(&mut self) -> Result<Option<Token>> {
        while let Some(token) = self.next_raw()? {
            if !token.is_word() || token.painted {
                return Ok(Some(token));
            }
            if self.in_condition {
                self.consult(&token);
            } else {
                self.doubt_word(&token);
            }
            let Some(definition) = self.macros.get(&token.text).cloned() else {
                match self.computed(token)? {
                    Some(token) => return Ok(Some(token)),
                    None => continue,
                }
            };
            if definition.parameters.is_some() && !self.take_open_parenthesis()? {
                return Ok(Some(token));
            }
            self.expand(&token, &definition)?;
        }
        Ok(None)
    }

    /// Expands tokens as if nothing followed them.
    pub(super) fn expand_isolated(&mut self, tokens: Vec<Token>, span: Span) -> Result<Vec<Token>> {
        if self.isolation >= MAX_NESTING {
            let message = format!("macro arguments are nested more than {MAX_NESTING} deep");
            return Err(self.report.error(span, message));
        }
        let input = tokens.into_iter().rev().map(Pending::Token).collect();
        let outer = std::mem::replace(&mut self.pending, input);
        self.isolation += 1;
        let mut expanded = Vec::new();
        while let Some(token) = self.next_expanded()? {
            expanded.push(token);
        }
        self.isolation -= 1;
        self.pending = outer;
        Ok(expanded)
    }

    /// The value of a word that the preprocessor works out itself; any other is given back.
    fn computed(&mut self, word: Token) -> Result<Option<Token>> {
        if word.is("__LINE__") {
            self.trace_expansion(&word, None, word.span);
        }
        let open = self.open.last().filter(|open| open.file == word.span.file);
        let (kind, text) = match &*word.text {
            "__LINE__" => {
                let line = self.files.sources.files[word.span.file].line_of(word.span.start);
                let shift = open.map_or(0, |open| open.line_shift);
                (TokenKind::Number, (i64::from(line) + shift).max(0).to_string())
            }
            "__FILE__" => match open.and_then(|open| open.presumed_name.as_ref()) {
                Some(name) => (TokenKind::String, name.to_string()),
                None => {
                    let name = &self.files.sources.files[word.span.file].name;
                    (TokenKind::String, string_literal(name).replace('\u{fffd}', "\\ufffd"))
                }
            },
            "__COUNTER__" => {
                self.counter += 1;
                (TokenKind::Number, (self.counter - 1).to_string())
            }
            "defined" | "__has_include" if self.in_condition => {
                (TokenKind::Number, u8::from(self.query(&word)?).to_string())
            }
            "__has_attribute" => {
                let name = spell(&self.operand(word.span)?);
                (TokenKind::Number, u8::from(has_attribute(&name)).to_string())
            }
            "_Pragma" if self.isolation == 0 => return self.pragma_operator(word.span),
            _ => return Ok(Some(word)),
        };
        Ok(Some(Token { kind, text: text.into(), ..word }))
    }

    fn take_open_parenthesis(&mut self) -> Result<bool> {
        let next = self.next_raw()?;
        let found = next.as_ref().is_some_and(|next| next.is("("));
        self.pending.extend(next.filter(|_| !found).map(Pending::Token));
        Ok(found)
    }

    /// The tokens between the parentheses that follow an operator, or else its one token.
    fn operand(&mut self, span: Span) -> Result<Vec<Token>> {
        if !self.take_open_parenthesis()? {
            return Ok(self.next_raw()?.into_iter().collect());
        }
        Ok(self.collect_arguments(span, 1)?.map_or(Vec::new(), |(lists, _)| lists.concat()))
    }

    fn query(&mut self, operator: &Token) -> Result<bool> {
        let operand = self.operand(operator.span)?;
        match (&operand[..], self.include_path(&operand)) {
            ([name], _) if operator.is("defined") && name.is_word() => {
                self.consult(name);
                return Ok(self.is_defined(&name.text));
            }
            (_, Some((path, includer))) if !operator.is("defined") => {
                let found = self.files.find(&path, includer).is_some()
                    || self.files.header(&path).is_some()
                    || matches!(
                        self.files.find_given(&path, includer.is_some(), operator.span),
                        Ok(Some(_))
                    );
                return Ok(found);
            }
            _ => self.report.error(operator.span, format!("`{}` needs a name", operator.text)),
        };
        Ok(false)
    }

    fn pragma_operator(&mut self, span: Span) -> Result<Option<Token>> {
        let operand = self.operand(span)?;
        match &self.expand_isolated(operand, span)?[..] {
            [literal] if literal.kind == TokenKind::String => {
                let (_, text) = literal.text.split_once('"').unwrap_or_default();
                let text = text[..text.len() - 1].replace("\\\"", "\"").replace("\\\\", "\\");
                self.pragma(tokenize_at(&text, span), span.to(literal.span))
            }
            _ => {
                self.report.error(span, "`_Pragma` needs a string literal in parentheses");
                Ok(None)
            }
        }
    }

    /// Reads through the closing parenthesis, and splits at commas into at most `most` lists.
    fn collect_arguments(
        &mut self,
        name: Span,
        most: usize,
    ) -> Result<Option<(Vec<Vec<Token>>, Span)>> {
        let (mut lists, mut current) = (Vec::new(), Vec::new());
        let mut depth = 0;
        while let Some(token) = self.next_raw()? {
            if depth == 0 && token.is(")") {
                lists.push(current);
                return Ok(Some((lists, name.to(token.span))));
            }
            self.charge(&[], name)?;
            depth = depth + usize::from(token.is("(")) - usize::from(token.is(")"));
            if depth == 0 && token.is(",") && lists.len() + 1 < most {
                lists.push(std::mem::take(&mut current));
            } else {
                current.push(token);
            }
        }
        self.report.error(name, "the arguments of this macro are never closed with `)`");
        Ok(None)
    }

    fn trace_expansion(&mut self, name: &Token, definition: Option<&Rc<Macro>>, span: Span) {
        if let Some(trace) = self.output.trace.as_mut().filter(|_| !self.in_condition) {
            let (name, definition) = (name.text.clone(), definition.cloned());
            trace.expansions.push(Expansion { position: self.position, name, definition, span });
        }
    }

    /// Pushes the expansion back onto the input. An opening parenthesis has been read.
    fn expand(&mut self, name: &Token, definition: &Rc<Macro>) -> Result<()> {
        let (mut arguments, mut span) = (Arguments::default(), name.span);
        if let Some(expected) = definition.parameters.as_ref().map(|names| names.len()) {
            let most = if definition.variadic { expected } else { usize::MAX };
            let Some(collected) = self.collect_arguments(span, most)? else { return Ok(()) };
            (arguments.written, span) = collected;
            let given = arguments.written.len();
            let none_for_none = expected == 0 && given == 1 && arguments.written[0].is_empty();
            if given != expected
                && !none_for_none
                && !(definition.variadic && given + 1 == expected)
            {
                let name = quoted(&name.text);
                let message = format!("the macro {name} takes {expected} arguments, not {given}");
                self.report.error(span, message);
                self.pending.push(Pending::Token(Token::new(TokenKind::Number, "0", span)));
                return Ok(());
            }
            arguments.written.resize(expected, Vec::new());
            arguments.expanded.resize(expected, None);
        }
        self.trace_expansion(name, Some(definition), span);
        let mut tokens = self.substitute(definition, &mut arguments, span)?;
        if let Some(first) = tokens.first_mut() {
            (first.follows_space, first.starts_line) = (name.follows_space, name.starts_line);
        }
        self.expanding.insert(name.text.clone());
        self.pending.push(Pending::EndOfMacro(name.text.clone()));
        self.pending.extend(tokens.into_iter().rev().map(Pending::Token));
        Ok(())
    }

    fn substitute(
        &mut self,
        definition: &Macro,
        arguments: &mut Arguments,
        span: Span,
    ) -> Result<Vec<Token>> {
        let mut output: Vec<Token> = Vec::new();
        let mut body = definition.body.iter().peekable();
        // Whether the operand on the left of the next `##` has any tokens.
        let mut has_left = false;
        while let Some(first) = body.next() {
            let pasted = first.is("##");
            let Some(token) = (if pasted { body.next() } else { Some(first) }) else { break };
            let parameter = definition.parameter(token);
            let stringized = body.next_if(|_| token.is("#") && definition.parameters.is_some());
            let mut piece =
                match (stringized.and_then(|name| definition.parameter(name)), parameter) {
                    (Some(index), _) => vec![stringize(&arguments.written[index], span)],
                    (_, Some(index)) if pasted || body.peek().is_some_and(|next| next.is("##")) => {
                        arguments.written[index].clone()
                    }
                    (_, Some(index)) => self.expanded_argument(arguments, index, span)?,
                    (None, None) => vec![Token { span, ..token.clone() }],
                };
            self.charge(&piece, span)?;
            if let Some(first) = piece.first_mut() {
                first.follows_space = token.follows_space;
            }
            let is_rest = definition.variadic && parameter == Some(arguments.written.len() - 1);
            let has_right = !piece.is_empty();
            if pasted && has_left && is_rest && output.last().is_some_and(|last| last.is(",")) {
                // In GNU C, `, ## __VA_ARGS__` drops the comma if there are no arguments.
                output.pop_if(|_| !has_right);
            } else if pasted && has_left && has_right {
                self.paste(&mut output, &mut piece[0], span)?;
            }
            has_left = has_right || pasted && has_left;
            output.append(&mut piece);
        }
        Ok(output)
    }

    fn expanded_argument(
        &mut self,
        arguments: &mut Arguments,
        index: usize,
        span: Span,
    ) -> Result<Vec<Token>> {
        if let Some(expanded) = &arguments.expanded[index] {
            return Ok(expanded.clone());
        }
        let expanded = self.expand_isolated(arguments.written[index].clone(), span)?;
        Ok(arguments.expanded[index].insert(expanded).clone())
    }

    /// Joins the last token of `output` to the front of `right`.
    fn paste(&mut self, output: &mut Vec<Token>, right: &mut Token, span: Span) -> Result<()> {
        let Some(left) = output.pop() else { return Ok(()) };
        let text = format!("{}{}", left.text, right.text);
        match &tokenize_at(&text, span)[..] {
            [joined] => *right = Token { follows_space: left.follows_space, ..joined.clone() },
            _ => {
                self.report.error(span, format!("`##` makes {}, not one token", quoted(&text)));
                output.push(left);
            }
        }
        self.charge(std::slice::from_ref(right), span)
    }
}
