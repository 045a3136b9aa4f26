//! Declarations of types, functions and variables.

mod function;
mod initializer;
mod inline;
mod linkage;
mod static_value;

use initializer::Initial;
pub use inline::InlineNames;
use scoplab_ir::{
    self as ir, Extent, Global, Linkage, Span, StatementKind, SymbolAttributes, VarId, Variable,
};
pub use static_value::Base;

use super::Lowerer;
use super::expression::{Lvalue, Operand};
use super::scope::{Meaning, Symbol};
use super::types::{CType, Kind};
use crate::ast::{
    Attributes, Declaration, Declarator, Declared, ExprKind, Identifier, Initializer, Specifiers,
    Storage, TypeName,
};
use crate::report::{Result, quoted};

/// The value that every read of a variable gives, if its type and its first value tell.
fn known_value(ty: &CType, first: &ir::Expr) -> Option<ir::Expr> {
    let is_number = matches!(first.kind, ir::ExprKind::Int(_) | ir::ExprKind::Float(_));
    (is_number && ty.is_arithmetic() && ty.qualifiers.constant && !ty.qualifiers.volatile)
        .then(|| first.clone())
}

impl Lowerer<'_> {
    pub(super) fn declaration(&mut self, declaration: &Declaration) -> Result<()> {
        let (specifiers, names) = match declaration {
            Declaration::Names(specifiers, names) => (specifiers, names),
            Declaration::StaticAssert(condition, message) => {
                if self.integer_constant(condition)? != 0 {
                    return Ok(());
                }
                let message = format!("this static assertion fails: {}", quoted(message));
                return Err(self.report.error(condition.span, message));
            }
        };
        let base = self.base_type(specifiers, names.is_empty());
        let mut result = base.as_ref().map(drop).map_err(|reported| *reported);
        for declared in names {
            let Some(name) = &declared.declarator.name else { continue };
            match base.clone().and_then(|base| self.derived_type(base, &declared.declarator)) {
                Ok(ty) => result = result.and(self.declared(specifiers, name, ty, declared)),
                Err(reported) => {
                    self.declare_invalid(name);
                    result = Err(reported);
                }
            }
        }
        result
    }

    fn declared(
        &mut self,
        specifiers: &Specifiers,
        name: &Identifier,
        ty: CType,
        Declared { declarator, initializer, .. }: &Declared,
    ) -> Result<()> {
        let (storage, initializer) = (specifiers.storage, initializer.as_ref());
        let is_function = matches!(ty.kind, Kind::Function(_));
        if let Some(initializer) =
            initializer.filter(|_| is_function || storage == Storage::Typedef)
        {
            self.declare_invalid(name);
            return Err(self
                .report
                .error(initializer.span(), "only a variable has an initializer"));
        }
        let is_global = storage == Storage::Extern || self.scopes.is_at_file_scope();
        if is_function || storage == Storage::Typedef || storage == Storage::Automatic && !is_global
        {
            self.refuse_thread_local(specifiers).inspect_err(|_| self.declare_invalid(name))?;
        }
        if storage == Storage::Typedef {
            let ty = self.with_attributes(ty, &specifiers.attributes_of(declarator));
            let ty = ty.inspect_err(|_| self.declare_invalid(name))?;
            return self.typedef(name, ty);
        }
        let attributes = self.symbol_attributes(specifiers, declarator, &ty);
        let attributes = attributes.inspect_err(|_| self.declare_invalid(name))?;
        match storage {
            _ if is_function => self.declare_function(name, ty, storage, attributes).map(drop),
            _ if is_global => self.global(name, ty, storage, attributes, initializer),
            Storage::Static => self.static_local(name, ty, attributes, initializer),
            _ => self.local(name, ty, attributes.alignment, initializer),
        }
    }

    fn symbol_attributes(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        ty: &CType,
    ) -> Result<SymbolAttributes> {
        let attributes = specifiers.attributes_of(declarator);
        Ok(SymbolAttributes {
            alignment: self.extra_alignment(ty, &attributes)?,
            visibility: attributes.visibility,
            inlining: attributes.inlining,
            thread_local: specifiers.thread_local.is_some(),
        })
    }

    pub(super) fn refuse_thread_local(&mut self, specifiers: &Specifiers) -> Result<()> {
        let message = "only a global or `static` variable can be thread-local";
        specifiers.thread_local.map_or(Ok(()), |span| Err(self.report.error(span, message)))
    }

    fn typedef(&mut self, name: &Identifier, ty: CType) -> Result<()> {
        if let Kind::Record(tag) = &ty.kind {
            let is_built_in = self.linker.is_built_in(name.span);
            let record = &mut self.linker.program.records[tag.id.get()];
            if is_built_in {
                record.library_name = Some(name.text.to_string());
            }
            record.name.get_or_insert_with(|| name.text.to_string());
        }
        let symbol = Symbol::new(Meaning::Type, ty, name.span);
        match self.scopes.find_innermost(&name.text) {
            Some(earlier)
                if earlier.meaning == Meaning::Type && earlier.ty.is_compatible(&symbol.ty) =>
            {
                Ok(())
            }
            _ => self.declare(name, symbol),
        }
    }

    /// Checks that a variable can be created, and otherwise makes its name mean nothing.
    fn require_object(
        &mut self,
        name: &Identifier,
        ty: &CType,
        initializer: Option<&Initializer>,
    ) -> Result<()> {
        if initializer.is_some() && matches!(ty.kind, Kind::Array(_, Extent::Unknown)) {
            return Ok(());
        }
        self.require_complete(ty, name.span).inspect_err(|_| self.declare_invalid(name))
    }

    /// Notes what the initializer told about a name of the innermost scope.
    fn complete_symbol(&mut self, name: &Identifier, ty: CType, initial: &Initial) {
        if let Some(symbol) = self.scopes.find_innermost(&name.text) {
            symbol.constant = initial.as_scalar().and_then(|first| known_value(&ty, first));
            symbol.ty = ty;
        }
    }

    /// Reads the initializer of a name. If it is faulty, nothing more is said about the name.
    fn initial_of(
        &mut self,
        name: &Identifier,
        ty: &CType,
        given: &Initializer,
    ) -> Result<(CType, Initial)> {
        let (ty, initial) = self.initial(ty, given).inspect_err(|_| self.declare_invalid(name))?;
        self.complete_symbol(name, ty.clone(), &initial);
        Ok((ty, initial))
    }

    fn new_variable(
        &mut self,
        name: &Identifier,
        ty: &CType,
        alignment: Option<u64>,
    ) -> Result<VarId> {
        let variable = Variable::new(&*name.text, ty.to_ir(), name.span);
        let restrict = ty.qualifiers.restrict && ty.pointee().is_some();
        let id = self.function.body.variables.push(Variable { restrict, alignment, ..variable });
        self.declare(name, Symbol::new(Meaning::Variable(id), ty.clone(), name.span)).map(|()| id)
    }

    fn local(
        &mut self,
        name: &Identifier,
        ty: CType,
        alignment: Option<u64>,
        initializer: Option<&Initializer>,
    ) -> Result<()> {
        self.require_object(name, &ty, initializer)?;
        let id = self.new_variable(name, &ty, alignment)?;
        self.emit(StatementKind::Declare(id), name.span);
        let Some(initializer) = initializer else { return Ok(()) };
        let span = name.span.to(initializer.span());
        let whole =
            |lowerer: &Self, ty| Lvalue::new(lowerer.function.body.place(id, name.span), ty);
        if let Initializer::Expr(source) = initializer
            && matches!(source.kind, ExprKind::Call(..))
            && !matches!(ty.kind, Kind::Array(..))
        {
            return self.assign_from(whole(self, ty), source, span);
        }
        let (ty, initial) = self.initial_of(name, &ty, initializer)?;
        self.function.body.variables[id].ty = ty.to_ir();
        self.initialize(whole(self, ty), initial, span)
    }

    fn new_global(&mut self, name: &str, ty: &CType, linkage: Linkage, span: Span) -> ir::GlobalId {
        self.linker.program.globals.push(Global {
            name: name.to_string(),
            ty: ty.to_ir(),
            linkage,
            attributes: SymbolAttributes::default(),
            initializer: None,
            read_only: ty.qualifiers.constant,
            is_string_literal: false,
            span,
        })
    }

    fn static_local(
        &mut self,
        name: &Identifier,
        ty: CType,
        attributes: SymbolAttributes,
        given: Option<&Initializer>,
    ) -> Result<()> {
        if ty.is_variably_modified() {
            self.declare_invalid(name);
            return Err(self.report.error(name.span, "a static variable needs constant lengths"));
        }
        self.require_object(name, &ty, given)?;
        let id = self.new_global(&name.text, &ty, Linkage::Internal, name.span);
        let global = &mut self.linker.program.globals[id];
        global.attributes = SymbolAttributes { visibility: None, ..attributes };
        global.initializer = Some(ir::Initializer::Zero);
        self.declare(name, Symbol::new(Meaning::Global(id), ty.clone(), name.span))?;
        given.map_or(Ok(()), |given| self.initialize_global(id, name, &ty, given))
    }

    fn initialize_global(
        &mut self,
        id: ir::GlobalId,
        name: &Identifier,
        ty: &CType,
        given: &Initializer,
    ) -> Result<()> {
        let (effects, initial) = self.capture(|lowerer| lowerer.initial_of(name, ty, given));
        let (ty, initial) = initial?;
        self.set_static_value(id, &ty, initial, &effects)
    }

    pub(super) fn compound_literal(
        &mut self,
        ty: &TypeName,
        given: &Initializer,
        span: Span,
    ) -> Result<Operand> {
        let ty = self.type_name(ty)?;
        let alignment = self.extra_alignment(&ty, &Attributes::default())?;
        let (mut effects, initial) = self.capture(|lowerer| lowerer.initial(&ty, given));
        let (ty, initial) = initial?;
        if self.function.header.is_none() {
            let id = self.new_global("literal", &ty, Linkage::Internal, span);
            self.linker.program.globals[id].attributes.alignment = alignment;
            self.set_static_value(id, &ty, initial, &effects)?;
            return Ok(Operand::Place(Lvalue::new(self.global_place(id, &ty, span), ty)));
        }
        self.block.append(&mut effects);
        let variable =
            Variable { alignment, is_literal: true, ..Variable::new("literal", ty.to_ir(), span) };
        let id = self.function.body.variables.push(variable);
        self.function.writes.address_taken.insert("literal".into());
        self.function.unnamed_objects.push(ir::Statement::new(StatementKind::Declare(id), span));
        let literal = Lvalue::new(self.function.body.place(id, span), ty);
        self.initialize(literal.clone(), initial, span)?;
        Ok(Operand::Place(literal))
    }
}
