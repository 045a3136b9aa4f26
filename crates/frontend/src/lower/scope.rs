//! What names mean, scope by scope.

use std::collections::HashMap;

use scoplab_ir::{self as ir, Diagnostic, FunctionId, GlobalId, Span, VarId};

use super::Lowerer;
use super::types::{CType, Kind};
use crate::ast::{Identifier, Qualifiers, Statement, StatementKind};
use crate::outline::{Binding, Entity, ScopeTrace, Site};
use crate::preprocess::headers;
use crate::report::{Reported, Result, quoted};
use crate::text::Name;

#[derive(Clone)]
pub struct Symbol {
    pub meaning: Meaning,
    pub ty: CType,
    /// The value of an enumerator, or of a `const` number with a constant initializer.
    pub constant: Option<ir::Expr>,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    Variable(VarId),
    Global(GlobalId),
    Function(FunctionId),
    /// Declared by a built-in header. It enters the program when it is first used.
    Library,
    Enumerator,
    Type,
    /// Its declaration had an error.
    Invalid,
}

impl Symbol {
    pub fn new(meaning: Meaning, ty: CType, span: Span) -> Symbol {
        Symbol { meaning, ty, constant: None, span }
    }
}

#[derive(Default)]
pub struct Scope {
    names: HashMap<Name, Symbol>,
    tags: HashMap<Name, CType>,
    /// Its places in the trace.
    bindings: Vec<usize>,
}

pub struct Scopes {
    file: Scope,
    blocks: Vec<Scope>,
    pub trace: Option<ScopeTrace>,
}

fn record_named(ty: &CType) -> Entity {
    match &ty.kind {
        Kind::Record(tag) if ty.qualifiers == Qualifiers::NONE => Entity::Record(tag.id.get()),
        _ => Entity::Other,
    }
}

impl Scopes {
    pub fn new(trace: Option<ScopeTrace>) -> Scopes {
        Scopes { file: Scope::default(), blocks: Vec::new(), trace }
    }

    /// Whether the statement is now in the trace.
    pub fn trace_statement(&mut self, statement: &Statement) -> bool {
        let is_written =
            !statement.tokens.is_empty() && !matches!(statement.kind, StatementKind::Empty);
        let Some(trace) = self.trace.as_mut().filter(|_| is_written) else { return false };
        trace.statements.push(Site { span: statement.span, tokens: statement.tokens.clone() });
        true
    }

    fn trace_binding(&mut self, name: &Name, is_tag: bool, entity: Entity) {
        let Some(trace) = &mut self.trace else { return };
        let (index, time) = (trace.bindings.len(), trace.statements.len()..usize::MAX);
        trace.bindings.push(Binding {
            name: name.clone(),
            is_tag,
            entity,
            depth: self.blocks.len(),
            time,
        });
        self.innermost().bindings.push(index);
    }

    /// Ends the bindings of a scope now, or not at all.
    fn trace_end(&mut self, scope: &Scope, ends: bool) {
        let Some(ScopeTrace { statements, bindings }) = &mut self.trace else { return };
        for &index in &scope.bindings {
            bindings[index].time.end = if ends { statements.len() } else { usize::MAX };
        }
    }

    pub fn is_at_file_scope(&self) -> bool {
        self.blocks.is_empty()
    }

    pub fn enter(&mut self) {
        self.resume(Scope::default());
    }

    pub fn leave(&mut self) -> Scope {
        let scope = self.blocks.pop().unwrap_or_default();
        self.trace_end(&scope, true);
        scope
    }

    /// Enters again a scope that was left.
    pub fn resume(&mut self, scope: Scope) {
        self.trace_end(&scope, false);
        self.blocks.push(scope);
    }

    fn innermost(&mut self) -> &mut Scope {
        self.blocks.last_mut().unwrap_or(&mut self.file)
    }

    fn inside_out(&self) -> impl Iterator<Item = &Scope> {
        self.blocks.iter().rev().chain([&self.file])
    }

    pub fn find(&self, name: &str) -> Option<&Symbol> {
        self.inside_out().find_map(|scope| scope.names.get(name))
    }

    pub fn find_innermost(&mut self, name: &str) -> Option<&mut Symbol> {
        self.innermost().names.get_mut(name)
    }

    pub fn insert(&mut self, name: &Name, symbol: Symbol) {
        let entity = match symbol.meaning {
            Meaning::Variable(id) => Entity::Variable(id),
            Meaning::Global(id) => Entity::Global(id),
            Meaning::Type => record_named(&symbol.ty),
            _ => Entity::Other,
        };
        self.trace_binding(name, false, entity);
        self.innermost().names.insert(name.clone(), symbol);
    }

    pub fn find_tag(&self, tag: &str, only_innermost: bool) -> Option<&CType> {
        let reach = if only_innermost { 1 } else { usize::MAX };
        self.inside_out().take(reach).find_map(|scope| scope.tags.get(tag))
    }

    pub fn insert_tag(&mut self, tag: &Name, ty: CType) {
        self.trace_binding(tag, true, record_named(&ty));
        self.innermost().tags.insert(tag.clone(), ty);
    }
}

impl Lowerer<'_> {
    pub(super) fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.enter();
        let result = lower(self);
        self.scopes.leave();
        result
    }

    /// Declares a name that its scope may declare only once.
    pub(super) fn declare(&mut self, name: &Identifier, symbol: Symbol) -> Result<()> {
        let earlier = self.scopes.find_innermost(&name.text).cloned();
        let result = match earlier {
            Some(earlier) if !matches!(earlier.meaning, Meaning::Invalid | Meaning::Library) => {
                Err(self.conflict(name, "is declared twice", earlier.span))
            }
            _ => Ok(()),
        };
        self.scopes.insert(&name.text, symbol);
        result
    }

    pub(super) fn declare_invalid(&mut self, name: &Identifier) {
        self.scopes.insert(&name.text, Symbol::new(Meaning::Invalid, CType::INT, name.span));
    }

    pub(super) fn conflict(&mut self, name: &Identifier, fault: &str, earlier: Span) -> Reported {
        let error = Diagnostic::error(name.span, format!("{} {fault}", quoted(&name.text)));
        self.report.add(error.with_related(earlier, "the earlier declaration"))
    }

    pub(super) fn lookup(&mut self, name: &Name, span: Span) -> Result<Symbol> {
        match self.scopes.find(name) {
            Some(symbol) if symbol.meaning == Meaning::Invalid => {
                let opacity = self.gaps.opacity(name, span);
                Err(opacity.map_or(Reported, |cause| self.report.refuse(cause)))
            }
            Some(symbol) => Ok(symbol.clone()),
            None if let Some(excuse) = self.gaps.excuse(name, span) => {
                Err(self.report.refuse(excuse))
            }
            None if self.gaps.may_declare(name) => Err(Reported),
            None => {
                let mut error =
                    Diagnostic::error(span, format!("{} is not declared", quoted(name)));
                if let Some(declaration) = headers::declaring(name) {
                    error = error.with_help(format!("add `#include <{}>`", declaration.header));
                } else if self.linker.is_defined_somewhere(name) {
                    error = error.with_help("declare it above its first use");
                }
                self.gaps.skipped_names.insert(name.clone());
                Err(self.report.add(error))
            }
        }
    }
}
