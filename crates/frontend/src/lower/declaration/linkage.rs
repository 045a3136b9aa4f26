//! Names with linkage: functions and globals, which may be declared many times.

use scoplab_ir::{self as ir, Extent, Function, FunctionId, Id, Linkage, Span, SymbolAttributes};

use crate::ast::{Identifier, Initializer, Storage};
use crate::lower::Lowerer;
use crate::lower::scope::{Meaning, Symbol};
use crate::lower::types::{CType, Kind};
use crate::report::Result;
use crate::text::Name;

/// Whether a declaration leaves out something that another may give.
fn is_vague(ty: &CType) -> bool {
    match &ty.kind {
        Kind::Function(function) => function.parameters.is_none(),
        kind => matches!(kind, Kind::Array(_, Extent::Unknown)),
    }
}

fn signature(ty: &CType) -> ir::Signature {
    let Kind::Function(function) = &ty.kind else { unreachable!("only functions come here") };
    function.to_ir()
}

/// Adds what one more declaration asks. As in gcc, the first visibility stays.
fn merge(known: &mut SymbolAttributes, added: SymbolAttributes, linkage: Linkage) {
    known.alignment = known.alignment.max(added.alignment);
    known.inlining = known.inlining.max(added.inlining);
    known.visibility =
        known.visibility.or(added.visibility).filter(|_| linkage != Linkage::Internal);
}

impl Lowerer<'_> {
    /// The earlier declaration of a name in this unit, with what the new one adds to its type.
    fn redeclared(&mut self, name: &Identifier, ty: &CType) -> Result<Option<Symbol>> {
        let in_scope = self.scopes.find_innermost(&name.text).map(|it| (it.meaning, it.span));
        if let Some((Meaning::Variable(_) | Meaning::Type | Meaning::Enumerator, earlier)) =
            in_scope
        {
            return Err(self.conflict(name, "is declared twice", earlier));
        }
        let Some(mut symbol) = self.linked.get(&name.text).cloned() else { return Ok(None) };
        let fits = symbol.ty.is_compatible(ty) || symbol.ty.to_ir().is_compatible(&ty.to_ir());
        if symbol.meaning == Meaning::Library && !(fits && self.stays_library(name, ty)) {
            return Ok(None);
        }
        if !fits {
            self.declare_invalid(name);
            return Err(self.conflict(name, "is declared with another type", symbol.span));
        }
        if is_vague(&symbol.ty) {
            symbol.ty = ty.clone();
        }
        Ok(Some(symbol))
    }

    fn stays_library(&self, name: &Identifier, ty: &CType) -> bool {
        !matches!(ty.kind, Kind::Function(_)) || self.linker.is_library_function(&name.text)
    }

    fn link(&mut self, name: &Name, symbol: Symbol) {
        self.linked.insert(name.clone(), symbol.clone());
        self.scopes.insert(name, symbol);
    }

    pub(super) fn new_function(
        &mut self,
        name: &Name,
        signature: ir::Signature,
        linkage: Linkage,
        span: Span,
    ) -> FunctionId {
        let attributes = SymbolAttributes::default();
        let function =
            Function { name: name.to_string(), signature, linkage, attributes, body: None, span };
        let functions = &mut self.linker.program.functions;
        if linkage == Linkage::Internal {
            return functions.push(function);
        }
        *self.linker.functions.entry(name.clone()).or_insert_with(|| functions.push(function))
    }

    pub(super) fn declare_function(
        &mut self,
        name: &Identifier,
        ty: CType,
        storage: Storage,
        attributes: SymbolAttributes,
    ) -> Result<Meaning> {
        let is_static = storage == Storage::Static || self.is_inline_only(&name.text);
        let earlier = self.redeclared(name, &ty)?;
        let mut symbol = match earlier.filter(|it| !(is_static && it.meaning == Meaning::Library)) {
            Some(symbol) => symbol,
            None => {
                let mut symbol = Symbol::new(Meaning::Library, ty, name.span);
                if is_static || !self.linker.is_library_function(&name.text) {
                    let linkage = if is_static { Linkage::Internal } else { Linkage::External };
                    let id =
                        self.new_function(&name.text, signature(&symbol.ty), linkage, name.span);
                    symbol.meaning = Meaning::Function(id);
                }
                symbol
            }
        };
        if let Meaning::Function(id) = symbol.meaning
            && !is_vague(&symbol.ty)
            && !self.linker.definitions.contains(&id)
        {
            self.linker.program.functions[id].signature = signature(&symbol.ty);
            symbol.span = name.span;
        }
        let meaning = symbol.meaning;
        if let Meaning::Function(id) = meaning {
            let function = &mut self.linker.program.functions[id];
            merge(&mut function.attributes, attributes, function.linkage);
        }
        self.link(&name.text, symbol);
        Ok(meaning)
    }

    /// Before C99, calling a name declares it as `int name()`.
    pub(in crate::lower) fn declare_implicitly(&mut self, name: &Identifier) -> Result<()> {
        let ty = match self.linked.get(&name.text) {
            Some(earlier) => earlier.ty.clone(),
            None => self.function_of(CType::INT, None, false, name.span)?,
        };
        match ty.kind {
            Kind::Function(_) => {
                self.declare_function(name, ty, Storage::Extern, Default::default()).map(drop)
            }
            _ => Ok(()),
        }
    }

    /// Puts a function or a variable of the library in the program.
    pub(in crate::lower) fn use_library(&mut self, name: &Name, symbol: &Symbol) -> Meaning {
        if let Kind::Function(_) = symbol.ty.kind {
            return Meaning::Function(self.library_function(name, symbol));
        }
        let known = self.linker.globals.get(name).copied();
        let id = known
            .unwrap_or_else(|| self.new_global(name, &symbol.ty, Linkage::Library, symbol.span));
        self.linker.globals.insert(name.clone(), id);
        Meaning::Global(id)
    }

    pub(in crate::lower) fn library_function(
        &mut self,
        name: &Name,
        symbol: &Symbol,
    ) -> FunctionId {
        let id = self.new_function(name, signature(&symbol.ty), Linkage::Library, symbol.span);
        self.linker.program.functions[id].signature.variadic |= is_vague(&symbol.ty);
        id
    }

    pub(super) fn global(
        &mut self,
        name: &Identifier,
        ty: CType,
        storage: Storage,
        attributes: SymbolAttributes,
        initializer: Option<&Initializer>,
    ) -> Result<()> {
        if ty.is_variably_modified() {
            self.declare_invalid(name);
            return Err(self.report.error(name.span, "a global variable needs constant lengths"));
        }
        let defines = storage != Storage::Extern || initializer.is_some();
        let known = self.linker.program.globals.len();
        let symbol = match self.redeclared(name, &ty)? {
            Some(symbol) => symbol,
            None => Symbol::new(self.first_declaration(name, &ty, storage), ty, name.span),
        };
        let (meaning, ty) = (symbol.meaning, symbol.ty.clone());
        self.link(&name.text, symbol);
        let Meaning::Global(id) = meaning else { return Ok(()) };
        let global = &mut self.linker.program.globals[id];
        global.attributes.thread_local |= attributes.thread_local && id.index() >= known;
        merge(&mut global.attributes, attributes, global.linkage);
        if global.attributes.thread_local != attributes.thread_local {
            let earlier = global.span;
            return Err(self.conflict(
                name,
                "is thread-local in only one of two declarations",
                earlier,
            ));
        }
        if !defines {
            return Ok(());
        }
        self.require_object(name, &ty, initializer)?;
        let global = &mut self.linker.program.globals[id];
        let (earlier, was_defined) = (global.span, global.initializer.is_some());
        let is_repeated = initializer.is_some() && !self.linker.initialized.insert(id);
        if is_repeated || was_defined && !global.ty.is_compatible(&ty.to_ir()) {
            return Err(self.conflict(name, "is defined twice", earlier));
        }
        if !was_defined {
            (global.ty, global.span) = (ty.to_ir(), name.span);
            global.read_only = ty.qualifiers.constant;
            global.initializer = Some(ir::Initializer::Zero);
        }
        let result =
            initializer.map_or(Ok(()), |given| self.initialize_global(id, name, &ty, given));
        self.linked.extend(self.scopes.find(&name.text).map(|it| (name.text.clone(), it.clone())));
        result
    }

    fn first_declaration(&mut self, name: &Identifier, ty: &CType, storage: Storage) -> Meaning {
        if self.linker.is_library_variable(&name.text, name.span) {
            return Meaning::Library;
        }
        if storage == Storage::Static {
            return Meaning::Global(self.new_global(&name.text, ty, Linkage::Internal, name.span));
        }
        let known = self.linker.globals.get(&name.text).copied();
        let id =
            known.unwrap_or_else(|| self.new_global(&name.text, ty, Linkage::External, name.span));
        self.linker.globals.insert(name.text.clone(), id);
        Meaning::Global(id)
    }

    /// Lets later units find this one's records.
    pub(in crate::lower) fn finish_unit(&mut self) {
        for (tag, id) in std::mem::take(&mut self.linker.unit_records) {
            self.linker.records.entry(tag).or_default().push(id);
        }
    }
}
