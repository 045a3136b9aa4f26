//! GNU attributes: hints are dropped, alignment is kept, and all others are refused by name.

use scoplab_ir::IntType;

use super::Parser;
use crate::ast::{Attributes, Expr, ExprKind};
use crate::report::{Result, quoted};
use crate::text::literal::Number;

/// A correct program means the same with and without these.
const HINTS: &[&str] = &[
    "access",
    "alloc_align",
    "alloc_size",
    "always_inline",
    "artificial",
    "assume_aligned",
    "cold",
    "const",
    "deprecated",
    "fallthrough",
    "flatten",
    "format",
    "format_arg",
    "gnu_inline",
    "hot",
    "leaf",
    "malloc",
    "may_alias",
    "no_instrument_function",
    "no_sanitize",
    "noclone",
    "noinline",
    "noipa",
    "nonnull",
    "nonstring",
    "noreturn",
    "nothrow",
    "optimize",
    "optnone",
    "pure",
    "returns_nonnull",
    "sentinel",
    "target",
    "target_clones",
    "unused",
    "used",
    "visibility",
    "warn_unused_result",
];

impl Parser<'_> {
    pub(super) fn attributes(&mut self, attributes: &mut Attributes) -> Result<()> {
        while self.eat("__attribute__") || self.eat("__attribute") {
            self.parenthesized(|parser| {
                parser.expect("(")?;
                parser.list(")", |parser| parser.attribute(attributes))
            })?;
        }
        Ok(())
    }

    /// Reads attributes in a place where those that affect layout are not honoured.
    pub(super) fn hints(&mut self) -> Result<()> {
        let (start, mut attributes) = (self.span(), Attributes::default());
        self.attributes(&mut attributes)?;
        if attributes.packed.is_some() || !attributes.alignments.is_empty() {
            self.report.unsupported(self.since(start), "`packed` or `aligned` in this place");
        }
        Ok(())
    }

    fn attribute(&mut self, attributes: &mut Attributes) -> Result<()> {
        if !self.peek(0).is_word() {
            return Err(self.expected("the name of an attribute"));
        }
        let word = self.peek(0).text.clone();
        let span = self.advance();
        match word.trim_matches('_') {
            "aligned" => attributes.alignments.push(if self.at("(") {
                self.parenthesized(Self::assignment)?
            } else {
                Expr::new(ExprKind::Number(Number::Int(16, IntType::I32.into())), span)
            }),
            "packed" => attributes.packed = Some(span),
            name if HINTS.contains(&name) => {}
            name => _ = self.report.unsupported(span, &format!("the attribute {}", quoted(name))),
        }
        self.position += self.parenthesized_length(0);
        Ok(())
    }

    /// The number of tokens from a `(` through its `)`; 0 if there is no `(`.
    pub(super) fn parenthesized_length(&self, ahead: usize) -> usize {
        let rest = self.tokens.get(self.position + ahead..self.tokens.len() - 1).unwrap_or(&[]);
        let mut depth = 0;
        for (length, token) in rest.iter().enumerate() {
            depth += i32::from(token.is("(")) - i32::from(token.is(")"));
            if depth <= 0 || token.is(";") {
                return if length == 0 { 0 } else { length + 1 };
            }
        }
        rest.len()
    }
}
