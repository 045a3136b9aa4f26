//! Bare snippets: statements outside any function, which may use names without declaring them.
//!
//! The statements become the body of a function `kernel`. What they only read becomes its
//! parameters, and each undeclared array a `restrict` parameter as long as its subscripts need.

mod declared;
mod infer;
mod integers;
mod polynomial;
mod range;
mod usage;

use std::collections::HashSet;

use declared::Placer;
use infer::{Inferrer, Scope};
use scoplab_ir::{Diagnostic, Span};
use scoplab_lean::LeanSort;
use usage::Survey;

use crate::ast::{
    Declaration, Declared, Derivation, FunctionDefinition, Item, Specifiers, Statement,
    StatementKind, TypeName, Unit,
};
use crate::parse::parse_unit;
use crate::report::Report;
use crate::text::{Name, tokenize_at};
use crate::{Inference, Role};

/// The parts of the unit that a snippet becomes.
#[derive(Default)]
struct Kernel {
    /// What comes before the function.
    items: Vec<Item>,
    parameters: Vec<TypeName>,
    statements: Vec<Statement>,
}

fn statements(unit: &Unit) -> impl Iterator<Item = &Statement> {
    unit.items.iter().filter_map(|item| match item {
        Item::Statement(statement) if !matches!(statement.kind, StatementKind::Empty) => {
            Some(statement)
        }
        _ => None,
    })
}

/// In a file with `main`, a statement outside a function is a mistake.
pub fn is_snippet(unit: &Unit) -> bool {
    statements(unit).next().is_some() && unit.definitions().all(|it| &*it.name.text != "main")
}

/// The definition, as for `-D`, of a function that textbooks and loop generators take for granted.
pub fn helper_macro(name: &str) -> Option<String> {
    let value = match name {
        "min" | "MIN" => "(a) < (b) ? (a) : (b)",
        "max" | "MAX" => "(a) > (b) ? (a) : (b)",
        "floord" => "(a) < 0 ? -((-(a) + (b) - 1) / (b)) : (a) / (b)",
        "ceild" => "(a) < 0 ? -(-(a) / (b)) : ((a) + (b) - 1) / (b)",
        _ => return None,
    };
    Some(format!("{name}(a,b)=({value})"))
}

fn fresh_name(stem: &str, taken: &HashSet<Name>) -> String {
    let mut name = stem.to_string();
    while taken.contains(name.as_str()) {
        name.push('_');
    }
    name
}

/// Parses the declaration of one name, with all of it placed at `span`.
fn parse_declaration(text: &str, span: Span) -> Option<(Specifiers, Declared)> {
    let tokens = tokenize_at(&format!("{text};"), span);
    match parse_unit(tokens, span, Default::default(), &mut Report::default()).items.pop()? {
        Item::Declaration(Declaration::Names(specifiers, mut names)) => {
            Some((specifiers, names.pop()?))
        }
        _ => None,
    }
}

/// Puts the unit's loose statements in a function of about this name, and says what it inferred.
pub fn complete(unit: &mut Unit, name: &str, report: &mut Report) -> Vec<Inference> {
    let Some(span) = statements(unit).map(|statement| statement.span).reduce(Span::to) else {
        return Vec::new();
    };
    if !is_snippet(unit) {
        let first = statements(unit).next().map_or(span, |first| first.span);
        let error = Diagnostic::error(first, "this statement is outside any function");
        report.add(error.with_help("is there a `}` too many above, or a type missing?"));
        return Vec::new();
    }
    // Inference would guess what is opaque.
    report.refuse_omissions();
    for refusal in unit.pieces.drain(..).filter_map(|piece| piece.refusal) {
        report.add(refusal);
    }
    let survey = Survey::of(&in_order(unit, span));
    let mut taken = unit.declared.clone();
    taken.extend(survey.usages.iter().map(|usage| usage.name.clone()));
    let is_undeclared = |name: &Name| !unit.file_scope.contains(name) && !name.starts_with("__");
    let undeclared: Vec<_> =
        survey.usages.iter().filter(|usage| is_undeclared(&usage.name)).collect();

    let bodies = unit.definitions().flat_map(|function| Survey::of(&function.body).usages);
    let mut placer = Placer {
        survey: &survey,
        shared: bodies.map(|usage| usage.name).collect(),
        kernel: Kernel::default(),
        varying: undeclared.iter().map(|usage| usage.name.clone()).collect(),
        local: undeclared.iter().filter(|it| it.is_assigned).map(|it| it.name.clone()).collect(),
    };
    for item in std::mem::take(&mut unit.items) {
        match item {
            Item::Declaration(declaration) => placer.declaration(declaration),
            Item::Statement(statement) => placer.kernel.statements.push(statement),
            function => placer.kernel.items.push(function),
        }
    }

    let mut inferrer = Inferrer { survey: &survey, taken: &taken, report, inferred: Vec::new() };
    let is_size = |name: &Name| {
        !placer.local.contains(name)
            && survey.integers.contains(name)
            && survey.usage(name).is_some_and(|it| !it.is_assigned && it.accesses.is_empty())
    };
    for usage in undeclared {
        match &usage.arguments {
            Some(arguments) => inferrer.function(usage, arguments),
            None if usage.accesses.is_empty() => inferrer.scalar(usage),
            None => inferrer.array(usage, &is_size),
        }
    }
    let (mut inferred, mut kernel) = (inferrer.inferred, placer.kernel);
    inferred.lean_sort_by_key(|(inference, _)| inference.role as u8);
    kernel.declare(&inferred);
    let result = if survey.returns_value { "double" } else { "void" };
    kernel.finish(&format!("{result} {}(void)", fresh_name(name, &taken)), span, unit);
    inferred.into_iter().map(|(inference, _)| inference).collect()
}

/// The statements and the declarations of the top level, as one list of statements.
fn in_order(unit: &Unit, span: Span) -> Vec<Statement> {
    let as_statement = |item: &Item| match item {
        Item::Statement(statement) => Some(statement.clone()),
        Item::Declaration(it) => {
            Some(Statement::new(StatementKind::Declaration(it.clone().into()), span))
        }
        Item::Function(_) => None,
    };
    unit.items.iter().filter_map(as_statement).collect()
}

impl Kernel {
    /// Inferred numbers come before the user's declarations, and inferred arrays after them.
    fn declare(&mut self, inferred: &[(Inference, Scope)]) {
        let (mut numbers, mut locals) = (Vec::new(), Vec::new());
        for (Inference { declaration, span, role, .. }, scope) in inferred {
            let text = declaration.replacen('[', "[restrict ", 1);
            let Some((specifiers, declared)) = parse_declaration(&text, *span) else { continue };
            if *scope == Scope::Parameters {
                let list = if *role == Role::Array { &mut self.parameters } else { &mut numbers };
                list.push(TypeName { specifiers, declarator: declared.declarator });
                continue;
            }
            let declaration = Declaration::Names(specifiers, vec![declared]);
            match scope {
                Scope::File => self.items.push(Item::Declaration(declaration)),
                _ => locals
                    .push(Statement::new(StatementKind::Declaration(declaration.into()), *span)),
            }
        }
        self.parameters.splice(..0, numbers);
        self.statements.splice(..0, locals);
    }

    fn finish(self, header: &str, span: Span, unit: &mut Unit) {
        let Kernel { items, parameters, statements: body } = self;
        unit.items = items;
        let Some((specifiers, Declared { mut declarator, .. })) = parse_declaration(header, span)
        else {
            return;
        };
        if let Some(Derivation::Function(list)) = declarator.derivations.last_mut() {
            list.list = parameters;
        }
        let Some(name) = declarator.name.clone() else { return };
        let writes = std::mem::take(&mut unit.writes);
        let definition = FunctionDefinition { name, specifiers, declarator, body, writes, span };
        unit.items.push(Item::Function(Box::new(definition)));
    }
}
