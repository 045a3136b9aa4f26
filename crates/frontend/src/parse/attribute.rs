//! GNU attributes: each is kept for lowering, listed as a hint, or refused by name.

use scoplab_ir::{Inlining, IntType, Visibility};

use super::Parser;
use crate::ast::{Attributes, Expr, ExprKind};
use crate::optimize;
use crate::report::{Result, quoted};
use crate::text::literal::Number;

const IMPLEMENTED: &[&str] =
    &["aligned", "gnu_inline", "may_alias", "optimize", "packed", "visibility"];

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
    "error",
    "externally_visible",
    "fallthrough",
    "flatten",
    "format",
    "format_arg",
    "hot",
    "leaf",
    "malloc",
    "no_instrument_function",
    "no_sanitize",
    "no_sanitize_address",
    "no_stack_protector",
    "noclone",
    "nodebug",
    "noinline",
    "noipa",
    "nonnull",
    "nonstring",
    "noreturn",
    "nothrow",
    "optnone",
    "pure",
    "returns_nonnull",
    "sentinel",
    "simd",
    "sysv_abi",
    "target",
    "target_clones",
    "tls_model",
    "unused",
    "used",
    "warn_unused_result",
    "warning",
];

/// The value of `__has_attribute`.
pub fn has_attribute(name: &str) -> bool {
    IMPLEMENTED.iter().chain(HINTS).any(|known| *known == name.trim_matches('_'))
}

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

    /// Reads attributes on an enumeration or a statement.
    pub(super) fn hints(&mut self) -> Result<()> {
        let (start, mut attributes) = (self.span(), Attributes::default());
        self.attributes(&mut attributes)?;
        if attributes.packed.is_some() || !attributes.alignments.is_empty() || attributes.may_alias
        {
            let construct = "`packed`, `aligned` or `may_alias` in this place";
            self.report.unsupported(self.since(start), construct);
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
            "may_alias" => attributes.may_alias = true,
            "gnu_inline" => attributes.gnu_inline = true,
            "always_inline" => attributes.inlining = attributes.inlining.or(Some(Inlining::Always)),
            "noinline" | "noipa" => attributes.inlining = Some(Inlining::Never),
            "optimize" => {
                let arguments = &self.tokens[self.position..][..self.parenthesized_length(0)];
                attributes.strict |= optimize::is_strict(arguments, self.report);
            }
            "visibility" => {
                let name = self.parenthesized(Self::string)?;
                attributes.visibility = Visibility::named(&String::from_utf8_lossy(&name));
                if attributes.visibility.is_none() {
                    self.report.unsupported(self.since(span), "this `visibility`");
                }
            }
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
