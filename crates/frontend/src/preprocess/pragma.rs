//! `#pragma`. Each that gcc or clang heeds is carried out, listed as having no meaning, or refused.

use std::collections::HashMap;
use std::rc::Rc;

use scoplab_ir::{Span, Visibility};

use super::Preprocessor;
use super::macros::Macro;
use crate::optimize;
use crate::report::{Result, quoted};
use crate::text::{Name, Settings, Token, TokenKind, spell};

/// For later stages, which get them as statements.
const PASSED_ON: &[&str] = &["omp", "scop", "endscop", "scoplab skip"];

/// A correct program means the same with and without the pragmas that start so.
const HINTS: &[&str] = &[
    "GCC dependency",
    "GCC diagnostic",
    "GCC ivdep",
    "GCC novector",
    "GCC poison",
    "GCC system_header",
    "GCC target",
    "GCC unroll",
    "GCC warning",
    "STDC CX_LIMITED_RANGE",
    "STDC FENV_ACCESS DEFAULT",
    "STDC FENV_ACCESS OFF",
    "acc",
    "clang assume_nonnull",
    "clang deprecated",
    "clang diagnostic",
    "clang loop",
    "clang optimize",
    "clang system_header",
    "comment",
    "endregion",
    "ivdep",
    "loop",
    "loop_count",
    "mark",
    "message",
    "nounroll",
    "nounroll_and_jam",
    "novector",
    "region",
    "simd",
    "unroll",
    "unroll_and_jam",
    "unused",
    "vector",
    "warning",
];

/// What else starts so would change the meaning of the program, or may.
const REFUSED: &[&str] = &[
    "GCC",
    "STDC",
    "align",
    "clang",
    "fenv_access",
    "float_control",
    "fp_contract",
    "ms_struct",
    "options",
    "pop_macro",
    "push_macro",
    "redefine_extname",
    "scalar_storage_order",
    "scoplab",
    "weak",
];

/// What the pragmas so far have set.
#[derive(Default)]
pub struct State {
    rounding: Rounding,
    /// As it was before each open brace.
    outer_rounding: Vec<Rounding>,
    has_strict_options: bool,
    pushed_options: Vec<bool>,
    visibilities: Vec<Visibility>,
    pushed_precisions: Vec<bool>,
    is_packing: bool,
    pushed_packings: Vec<bool>,
    pushed_macros: HashMap<Name, Vec<Option<Rc<Macro>>>>,
}

#[derive(Clone, Copy, Default)]
struct Rounding {
    no_contraction: bool,
    no_reassociation: bool,
}

impl State {
    pub fn is_in_braces(&self) -> bool {
        !self.outer_rounding.is_empty()
    }

    pub fn is_packing(&self) -> bool {
        self.is_packing
    }

    /// The settings at the next token of the output.
    pub fn pass(&mut self, token: &Token) -> Settings {
        if token.is("{") {
            self.outer_rounding.push(self.rounding);
        } else if token.is("}") {
            self.rounding = self.outer_rounding.pop().unwrap_or(self.rounding);
        }
        let Rounding { no_contraction, no_reassociation } = self.rounding;
        let strict = no_contraction || no_reassociation || self.has_strict_options;
        Settings { strict, visibility: self.visibilities.last().copied() }
    }

    /// `None` unless these words are a pragma that sets something.
    fn set(&mut self, words: &[&str]) -> Option<()> {
        match words {
            ["STDC", "FP_CONTRACT", switch @ ("ON" | "OFF" | "DEFAULT")] => {
                self.rounding.no_contraction = *switch == "OFF";
            }
            ["clang", "fp", clauses @ ..] => {
                for clause in clauses.chunks(4) {
                    let (flag, switch) = match clause {
                        ["contract", "(", switch @ ("on" | "off" | "fast"), ")"] => {
                            (&mut self.rounding.no_contraction, switch)
                        }
                        ["reassociate", "(", switch @ ("on" | "off"), ")"] => {
                            (&mut self.rounding.no_reassociation, switch)
                        }
                        _ => return None,
                    };
                    *flag = *switch == "off";
                }
            }
            ["float_control", "(", "precise", ",", switch @ ("on" | "off"), rest @ ..] => {
                let old = std::mem::replace(&mut self.rounding.no_reassociation, *switch == "on");
                self.pushed_precisions.extend(rest.contains(&"push").then_some(old));
            }
            ["float_control", "(", "push", ")"] => {
                self.pushed_precisions.push(self.rounding.no_reassociation);
            }
            ["float_control", "(", "pop", ")"] => {
                self.rounding.no_reassociation = self.pushed_precisions.pop()?;
            }
            ["GCC", "push_options"] => self.pushed_options.push(self.has_strict_options),
            ["GCC", "pop_options"] => {
                self.has_strict_options =
                    self.pushed_options.pop().unwrap_or(self.has_strict_options);
            }
            ["GCC", "reset_options"] => self.has_strict_options = false,
            ["GCC", "visibility", "push", "(", name, ")"] => {
                self.visibilities.push(Visibility::named(name)?);
            }
            ["GCC", "visibility", "pop"] => _ = self.visibilities.pop(),
            ["pack", "(", ")"] => self.is_packing = false,
            ["pack", "(", "push", ")"] => self.pushed_packings.push(self.is_packing),
            ["pack", "(", "pop", ")"] => {
                self.is_packing = self.pushed_packings.pop().unwrap_or(self.is_packing);
            }
            ["pack", others @ ..] => {
                self.pushed_packings.extend(others.contains(&"push").then_some(self.is_packing));
                self.is_packing = true;
            }
            _ => return None,
        }
        Some(())
    }
}

fn starts_with_any(words: &[&str], list: &[&str]) -> bool {
    list.iter().any(|start| words.starts_with(&start.split(' ').collect::<Vec<_>>()))
}

impl Preprocessor<'_, '_> {
    /// Gives the token that stands for it, if the parser is to see it.
    pub(super) fn pragma(&mut self, tokens: Vec<Token>, span: Span) -> Result<Option<Token>> {
        let words: Vec<&str> = tokens.iter().map(|token| &*token.text).collect();
        let whole = || quoted(&format!("#pragma {}", spell(&tokens)));
        self.trace_pragma(&tokens);
        match words[..] {
            [] => {}
            ["once", ..] => self.included_once.extend(self.open.last().map(|open| open.file)),
            [verb @ ("push_macro" | "pop_macro"), "(", name, ")"] if name.starts_with('"') => {
                self.stack_macro(name.trim_matches('"').into(), verb == "push_macro");
            }
            ["GCC", "error", ..] => _ = self.report.error(span, whole()),
            ["GCC", "optimize", ..] => {
                self.pragmas.has_strict_options |= optimize::is_strict(&tokens[2..], self.report);
            }
            _ if self.pragmas.set(&words).is_some() => {}
            _ if starts_with_any(&words, PASSED_ON) || starts_with_any(&words, HINTS) => {
                let text = spell(&self.expand_isolated(tokens, span)?);
                return Ok(Some(Token::new(TokenKind::Pragma, &text, span)));
            }
            _ if starts_with_any(&words, REFUSED) => _ = self.report.unsupported(span, &whole()),
            // C gives no meaning to a pragma that the compiler does not know.
            _ => self.report.warning(span, format!("{} is unknown, and does nothing", whole())),
        }
        Ok(None)
    }

    pub(super) fn trace_pragma(&mut self, tokens: &[Token]) {
        if let Some(trace) = &mut self.output.trace {
            trace.pragmas.push((self.position, spell(tokens)));
        }
    }

    fn stack_macro(&mut self, name: Name, pushes: bool) {
        let stack = self.pragmas.pushed_macros.entry(name.clone()).or_default();
        if pushes {
            return stack.push(self.macros.get(&name).cloned());
        }
        match stack.pop() {
            Some(Some(definition)) => _ = self.macros.insert(name.clone(), definition),
            Some(None) => _ = self.macros.remove(&name),
            None => {}
        }
        self.trace_definition(&name);
    }
}
