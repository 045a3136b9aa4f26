//! Macro definitions.

use std::collections::HashMap;

use scoplab_ir::Span;

use crate::report::{Report, Result};
use crate::text::{Name, Token, spell};

pub struct Macro {
    /// The position of each parameter; `None` for an object-like macro.
    pub parameters: Option<HashMap<Name, usize>>,
    /// The last parameter takes all remaining arguments.
    pub variadic: bool,
    pub body: Vec<Token>,
    pub span: Span,
}

impl Macro {
    /// Reads what follows `#define`.
    pub fn parse<'a>(
        line: &'a [Token],
        span: Span,
        report: &mut Report,
    ) -> Result<(&'a Token, Macro)> {
        let Some((name, mut body)) = line.split_first().filter(|(name, _)| name.is_word()) else {
            return Err(report.error(span, "a macro's definition must start with its name"));
        };
        let mut definition = Macro { parameters: None, variadic: false, body: Vec::new(), span };
        if body.first().is_some_and(|open| open.is("(") && !open.follows_space) {
            body = definition.read_parameters(&body[1..]).ok_or_else(|| {
                report.error(span, "expected distinct names between commas, and then `)`")
            })?;
        }
        if let Some(paste) = body.first().into_iter().chain(body.last()).find(|end| end.is("##")) {
            return Err(report.error(paste.span, "`##` needs a token on each side"));
        }
        for (position, token) in body.iter().enumerate() {
            let operand = body.get(position + 1).and_then(|next| definition.parameter(next));
            if token.is("#") && definition.parameters.is_some() && operand.is_none() {
                return Err(report.error(token.span, "`#` must be followed by a parameter"));
            }
            if token.is("__VA_OPT__") {
                return Err(report.unsupported(token.span, "`__VA_OPT__`"));
            }
        }
        definition.body = body.to_vec();
        Ok((name, definition))
    }

    /// Reads up to the closing parenthesis, and returns what follows it.
    fn read_parameters<'a>(&mut self, tokens: &'a [Token]) -> Option<&'a [Token]> {
        let close = tokens.iter().position(|token| token.is(")"))?;
        let mut parameters = HashMap::new();
        for parameter in tokens[..close].split(|token| token.is(",")).filter(|_| close > 0) {
            let name = match parameter {
                _ if self.variadic => return None,
                [name] if name.is_word() => name.text.clone(),
                [name, dots] if name.is_word() && dots.is("...") => name.text.clone(),
                [dots] if dots.is("...") => "__VA_ARGS__".into(),
                _ => return None,
            };
            self.variadic = parameter.last()?.is("...");
            if parameters.insert(name, parameters.len()).is_some() {
                return None;
            }
        }
        self.parameters = Some(parameters);
        Some(&tokens[close + 1..])
    }

    /// The position of the parameter that a token of the body names.
    pub fn parameter(&self, token: &Token) -> Option<usize> {
        self.parameters.as_ref()?.get(&token.text).copied()
    }

    pub fn means_the_same(&self, other: &Macro) -> bool {
        self.parameters == other.parameters && spell(&self.body) == spell(&other.body)
    }
}
