//! What the optimizer's view of a nest rests on, which another build of the file may change.
//!
//! That view takes in the nest's whole function, the functions that it may inline, and all the
//! declarations that these name. Each macro that is used there must keep its definition, and each
//! conditional that chose a part of that text must choose the same.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use scoplab_frontend::outline::{ConditionalGroup, Macro, Token, TokenKind};
use scoplab_ir::visit::{Visitor, walk_statement};
use scoplab_ir::{Function, Program, Statement, StatementKind};

use crate::Context;
use crate::sites::{callees, within};

/// The text that a function's nests depend on.
pub struct Closure {
    /// Of tokens.
    parts: Vec<Range<usize>>,
    pub has_long_long: bool,
    /// It has a value whose sign is that of plain `char`.
    pub has_char: bool,
    pub has_char_pointer: bool,
}

#[derive(Default)]
pub struct Premises {
    /// For `#if`.
    pub conditions: Vec<String>,
    /// A use of a macro, and what it must stand for.
    pub macros: Vec<(String, String)>,
}

/// False only if a call that is under no `if` keeps the function out of every SCoP.
fn may_be_inlined(program: &Program, function: &Function) -> bool {
    struct Calls<'a>(&'a Program, bool);
    impl Visitor for Calls<'_> {
        fn statement(&mut self, statement: &Statement) {
            match statement.kind {
                StatementKind::If(..) | StatementKind::Switch(_) => {}
                StatementKind::Call(_) => {
                    let called = callees(std::slice::from_ref(statement));
                    let mut called = called.iter().map(|&id| &self.0.functions[id]);
                    self.1 &= called.all(|it| it.body.is_some() || it.name.starts_with("mem"));
                }
                _ => walk_statement(self, statement),
            }
        }
    }
    let mut calls = Calls(program, true);
    function.body.iter().for_each(|body| calls.block(&body.statements));
    function.body.is_some() && calls.1
}

impl Closure {
    fn note(&mut self, tokens: &[Token]) {
        let is_specifier = |token: &&Token| {
            ["char", "const", "long", "int", "signed", "static", "unsigned", "volatile"]
                .iter()
                .any(|word| token.is(word))
        };
        for (position, token) in tokens.iter().enumerate() {
            let (before, after) = (tokens[..position].iter().rev(), tokens[position + 1..].iter());
            let mut others =
                before.take_while(is_specifier).chain(after.clone().take_while(is_specifier));
            if token.is("long") {
                self.has_long_long |= others.any(|other| other.is("long"));
            } else if token.is("char") && !others.any(|it| it.text.ends_with("signed")) {
                let is_pointer =
                    after.clone().find(|it| !is_specifier(it)).is_some_and(|it| it.is("*"));
                *(if is_pointer { &mut self.has_char_pointer } else { &mut self.has_char }) = true;
            } else if token.kind == TokenKind::Character {
                self.has_char |= token.text.len() > "'\\n'".len();
            } else if token.kind == TokenKind::String {
                self.has_char_pointer = true;
            }
        }
    }
}

impl Context<'_> {
    pub fn closure(&self) -> Closure {
        let (outline, functions) = (&self.rewriter.outline, &self.written.functions);
        let mut declaring = BTreeMap::<&str, Vec<usize>>::new();
        for (index, piece) in outline.pieces.iter().enumerate() {
            piece.names.iter().for_each(|name| declaring.entry(name).or_default().push(index));
        }
        let mut by_name = BTreeMap::new();
        functions.values().for_each(|function| _ = by_name.insert(&*function.name, function));
        let own = &functions[self.function];
        let mut waiting = Vec::from_iter(outline.pieces.iter().position(|it| it.span == own.span));
        let mut seen = BTreeSet::new();
        let mut closure = Closure {
            parts: Vec::new(),
            has_long_long: false,
            has_char: false,
            has_char_pointer: false,
        };
        while let Some(index) = waiting.pop() {
            let piece = &outline.pieces[index];
            if !seen.insert(index) {
                continue;
            }
            // No nest returns, so what stands before its function's name has no bearing on it.
            let mut part = piece.tokens.clone();
            if piece.span == own.span {
                part.start += outline.tokens[part.clone()]
                    .iter()
                    .position(|it| it.is(&own.name))
                    .unwrap_or(0);
            }
            let tokens = &outline.tokens[part.clone()];
            closure.note(tokens);
            closure.parts.push(part);
            for (position, word) in tokens.iter().enumerate().filter(|(_, it)| it.is_word()) {
                let is_called = tokens.get(position + 1).is_some_and(|next| next.is("("));
                let function = by_name.get(&*word.text).filter(|_| is_called);
                let matters = |index: &&usize| match function {
                    Some(it) => {
                        it.span == outline.pieces[**index].span && may_be_inlined(self.written, it)
                    }
                    None => !is_called || !self.sources.is_system(outline.pieces[**index].span),
                };
                waiting.extend(declaring.get(&*word.text).into_iter().flatten().filter(matters));
            }
        }
        closure
    }

    /// As they can be tested before the tokens of a nest.
    pub fn premises(&self, closure: &Closure, nest: &Range<usize>) -> Result<Premises, String> {
        let trace = &self.rewriter.outline.trace;
        let now = trace.definitions.partition_point(|it| it.position <= nest.start);
        let macros = self.macros_at(nest.start);
        let mut premises = Premises::default();
        let mut known = BTreeSet::new();
        for part in &closure.parts {
            for used in within(&trace.expansions, |it| it.position, part.clone()) {
                let (name, Some(definition)) = (&*used.name, &used.definition) else { continue };
                if self.sources.is_system(definition.span) || !known.insert(Rc::as_ptr(definition))
                {
                    continue;
                }
                let is_inside = nest.contains(&used.position);
                if mentions(definition, "_Pragma", &macros, 0) && !is_inside {
                    continue;
                }
                if !macros.get(name).is_some_and(|here| here.means_the_same(definition)) {
                    return Err(format!(
                        "it depends on a definition of `{name}` that does not hold here"
                    ));
                }
                let is_testable = ["_Pragma", "__COUNTER__"]
                    .iter()
                    .all(|it| !mentions(definition, it, &macros, 0));
                let test = comparison(name, definition).filter(|_| is_testable);
                let test = test.ok_or_else(|| {
                    format!("a change of the macro `{name}` could not be noticed")
                })?;
                if !premises.macros.contains(&test) {
                    premises.macros.push(test);
                }
            }
        }
        for group in trace.conditionals.iter().filter(|it| self.has_bearing(it, closure, nest)) {
            let between = &trace.definitions[group.time.min(now)..group.time.max(now)];
            if let Some(changed) = between.iter().find(|it| group.consulted.contains(&it.name)) {
                if is_definition_guard(group, closure) {
                    continue;
                }
                let name = &changed.name;
                return Err(format!(
                    "it depends on a test of `{name}` that cannot be repeated here"
                ));
            }
            for (test, held) in &group.tests {
                let condition = condition(test, *held);
                if !["1", "!(0)"].contains(&&*condition)
                    && !premises.conditions.contains(&condition)
                {
                    premises.conditions.push(condition);
                }
            }
        }
        Ok(premises)
    }

    /// The macros that are defined at a position.
    pub fn macros_at(&self, position: usize) -> BTreeMap<&str, &Rc<Macro>> {
        let mut macros = BTreeMap::new();
        let all = &self.rewriter.outline.trace.definitions;
        for definition in all.iter().take_while(|it| it.position <= position) {
            match &definition.meaning {
                Some(meaning) => macros.insert(&*definition.name, meaning),
                None => macros.remove(&*definition.name),
            };
        }
        macros
    }

    /// Whether it chose a part of the closure, and may choose otherwise while the nest is compiled.
    fn has_bearing(
        &self,
        group: &ConditionalGroup,
        closure: &Closure,
        nest: &Range<usize>,
    ) -> bool {
        let Range { start, end } = group.tokens;
        let chose = |part: &Range<usize>| match start < end {
            true => start < part.end && part.start < end,
            false if start == part.start => group.skips_a_part,
            false => part.start < start && start < part.end && group.skips_text,
        };
        let holds_nest = start <= nest.start && nest.end <= end;
        !group.is_include_guard && !holds_nest && closure.parts.iter().any(chose)
    }
}

/// `#ifndef HAS_T`, `#define HAS_T` and a whole declaration: either way the name means the same.
fn is_definition_guard(group: &ConditionalGroup, closure: &Closure) -> bool {
    let is_cut = |part: &Range<usize>| {
        [group.tokens.start, group.tokens.end].iter().any(|&at| part.start < at && at < part.end)
    };
    matches!(&group.tests[..], [(test, true)] if test.starts_with("!defined"))
        && !group.skips_text
        && !closure.parts.iter().any(is_cut)
}

/// One operand of `&&` that holds if the test comes out as it did.
fn condition(test: &str, held: bool) -> String {
    let is_simple =
        |text: &str| text.trim_start_matches("defined ").chars().all(scoplab_ir::is_in_word);
    match (test.strip_prefix('!').filter(|rest| is_simple(rest)), held) {
        (Some(_), true) => test.into(),
        (Some(rest), false) => rest.into(),
        (None, true) if is_simple(test) => test.into(),
        (None, false) if test.starts_with("defined ") && is_simple(test) => format!("!{test}"),
        (None, _) => format!("{}({test})", if held { "" } else { "!" }),
    }
}

/// Whether expanding a macro may give a word.
fn mentions(
    definition: &Macro,
    word: &str,
    macros: &BTreeMap<&str, &Rc<Macro>>,
    depth: usize,
) -> bool {
    const DEEPEST: usize = 4;
    definition.body.iter().any(|token| {
        let inner = macros.get(&*token.text).filter(|_| depth < DEEPEST);
        token.is(word) || inner.is_some_and(|inner| mentions(inner, word, macros, depth + 1))
    })
}

/// A use of the macro on the names of its parameters, and that use after one step of expansion.
/// The user's compiler expands both to the same text for as long as the definition stands.
fn comparison(name: &str, definition: &Macro) -> Option<(String, String)> {
    let spelling =
        |word: &str| if word == "__VA_ARGS__" { "scoplab_rest".into() } else { word.to_string() };
    let mut used = name.to_string();
    if let Some(parameters) = &definition.parameters {
        let mut names = vec![String::new(); parameters.len()];
        parameters.iter().for_each(|(name, &position)| names[position] = spelling(name));
        used += &format!("({})", names.join(", "));
    }
    let (mut text, mut depth, mut is_pasted) = (String::new(), 0usize, false);
    let mut body = definition.body.iter().peekable();
    while let Some(token) = body.next() {
        if token.is("##") {
            is_pasted = !text.ends_with(',');
            continue;
        }
        if token.follows_space && !text.is_empty() && !std::mem::take(&mut is_pasted) {
            text.push(' ');
        }
        is_pasted = false;
        match body.next_if(|_| token.is("#")) {
            Some(parameter) => text += &format!("\"{}\"", spelling(&parameter.text)),
            None if token.is(name) || token.kind == TokenKind::Invalid => return None,
            None => text += &spelling(&token.text),
        }
        depth = (depth + usize::from(token.is("("))).checked_sub(token.is(")").into())?;
    }
    (depth == 0).then_some((used, text))
}
