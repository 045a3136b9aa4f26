//! Lowers a unit piece by piece, and leaves out the pieces that are not understood.

use scoplab_ir::{Diagnostic, Span};

use super::Lowerer;
use super::scope::Meaning;
use crate::ast::{Identifier, Item, Unit};
use crate::omission::{Omission, Omitted};
use crate::outline::Piece;
use crate::report::{Reported, Result};

impl Lowerer<'_> {
    pub(super) fn items(&mut self, unit: &Unit) {
        if unit.pieces.is_empty() {
            unit.items.iter().for_each(|item| _ = self.top_level(item));
        }
        for piece in &unit.pieces {
            self.piece(piece, piece.item.map(|index| &unit.items[index]));
        }
    }

    fn top_level(&mut self, item: &Item) -> Result<()> {
        match item {
            Item::Declaration(declaration) => self.declaration(declaration),
            Item::Function(definition) => self.function_definition(definition),
            Item::Statement(_) => Ok(()),
        }
    }

    fn piece(&mut self, piece: &Piece, item: Option<&Item>) {
        let mark = self.report.mark();
        if let Some(refusal) = &piece.refusal {
            self.report.refuse(refusal.clone());
        }
        self.piece_start = mark;
        if item.is_some_and(|item| self.top_level(item).is_err()) && self.report.is_silent() {
            let message = "it uses a declaration that is not understood";
            self.report.refuse(Diagnostic::error(piece.span, message));
        }
        let error = self.report.error_since(mark).filter(|_| piece.is_trusted);
        let Some(cause) = self.report.refusal_since(mark).or(error).cloned() else { return };
        self.report.forget_since(mark);
        for name in &piece.names {
            match self.scopes.find(name).map(|symbol| symbol.meaning) {
                // Its callers need only its type.
                Some(Meaning::Function(id)) if matches!(item, Some(Item::Function(_))) => {
                    self.linker.program.functions[id].body = None;
                    continue;
                }
                Some(Meaning::Library) if matches!(item, Some(Item::Function(_))) => continue,
                Some(Meaning::Global(id)) => self.linker.program.globals[id].initializer = None,
                _ => {}
            }
            self.declare_invalid(&Identifier { text: name.clone(), span: piece.span });
            self.gaps.opaque.insert(name.clone(), cause.clone());
        }
        if let Some((kind, name, is_exported)) = piece.defines.clone() {
            let loops = if kind == Omitted::Variable { Vec::new() } else { piece.loops.clone() };
            let (name, span) = (name.text.to_string(), name.span);
            self.report.omissions.push(Omission { kind, name, span, is_exported, cause, loops });
        }
    }

    /// Whether the current piece has met something that leaves it out.
    pub(super) fn is_refused(&self) -> bool {
        self.report.refusal_since(self.piece_start).is_some()
    }

    /// Refuses the use of a name that has no meaning, if that is not the user's fault.
    pub(super) fn excuse(&mut self, name: &str, span: Span) -> Option<Reported> {
        let excuse: Diagnostic = self.gaps.excuse(name, span)?;
        Some(self.report.refuse(excuse))
    }
}
