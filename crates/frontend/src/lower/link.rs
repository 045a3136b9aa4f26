//! What translation units share: the program, and its external names.

use std::collections::{HashMap, HashSet};

use scoplab_ir::visit::{VisitorMut, walk_place_mut, walk_statement_mut};
use scoplab_ir::{
    Call, Callee, Diagnostic, FunctionId, Global, GlobalId, Initializer, Linkage, Place, PlaceKind,
    Program, Record, RecordId, SourceMap, Span, Statement, StatementKind, SymbolAttributes, Type,
};

use super::InlineNames;
use crate::ast::{Storage, Unit};
use crate::errno::MathCalls;
use crate::limits::MAX_THREAD_LOCAL_BYTES;
use crate::preprocess::headers;
use crate::report::{Report, quoted};
use crate::text::Name;

#[derive(Default)]
pub struct Linker {
    pub program: Program,
    pub math: MathCalls,
    pub scope_trace: Option<crate::outline::ScopeTrace>,
    pub functions: HashMap<Name, FunctionId>,
    pub globals: HashMap<Name, GlobalId>,
    /// The functions whose definition has been seen.
    pub definitions: HashSet<FunctionId>,
    /// The globals that were given an initializer.
    pub initialized: HashSet<GlobalId>,
    /// The records of earlier units, by their tag, or by nothing if they have none.
    pub records: HashMap<Name, Vec<RecordId>>,
    /// The values that ranges in designators have made.
    pub repeated_values: u64,
    /// The records of the current unit.
    pub unit_records: Vec<(Name, RecordId)>,
    /// The functions that any unit defines, and whether one such definition is external.
    defined_functions: HashMap<Name, bool>,
    /// Those of the library that a system header defines inline.
    system_definitions: HashSet<Name>,
    strings: HashMap<Vec<u8>, GlobalId>,
    built_in_files: Vec<bool>,
    /// The declarations that came from system headers, in their order.
    system_pieces: Vec<Span>,
}

impl Linker {
    pub fn new(units: &[Unit], sources: &SourceMap) -> Linker {
        let built_in_files = sources.files.values().map(|file| file.built_in).collect();
        let mut linker = Linker { built_in_files, ..Linker::default() };
        for unit in units {
            let spans = unit.pieces.iter().map(|piece| piece.span);
            linker.system_pieces.extend(spans.filter(|&span| sources.is_system(span)));
            let inline = InlineNames::of(unit);
            for definition in unit.definitions() {
                if sources.is_system(definition.span)
                    && headers::declaring(&definition.name.text).is_some()
                {
                    linker.system_definitions.insert(definition.name.text.clone());
                }
                let is_external = linker.defined_functions.entry(definition.name.text.clone());
                *is_external.or_default() |=
                    definition.specifiers.storage != Storage::Static && !inline.covers(definition);
            }
        }
        linker
    }

    pub fn is_built_in(&self, span: Span) -> bool {
        self.built_in_files[span.file.0 as usize]
    }

    /// Whether it is the name in a declaration of `stdout` or its like.
    pub fn is_library_variable(&self, name: &str, span: Span) -> bool {
        self.is_built_in(span)
            || headers::declaring(name).is_some_and(|declaration| !declaration.is_called)
                && self.system_pieces.iter().any(|piece| piece.contains(span))
    }

    pub fn is_defined_somewhere(&self, name: &str) -> bool {
        self.defined_functions.contains_key(name)
    }

    pub fn is_defined_by_system(&self, name: &str) -> bool {
        self.system_definitions.contains(name)
    }

    pub fn is_defined_externally(&self, name: &str) -> bool {
        self.defined_functions.get(name) == Some(&true)
    }

    /// Whether an external function of this name is the C library's.
    pub fn is_library_function(&self, name: &str) -> bool {
        headers::declaring(name).is_some_and(|declaration| declaration.is_called)
            && !self.is_defined_externally(name)
    }

    /// A record of an earlier unit that is the same as `record` once `own` is renamed to it.
    pub fn same_record(&self, tag: &str, record: &Record, own: RecordId) -> Option<RecordId> {
        self.records.get(tag)?.iter().copied().find(|&id| {
            let other = &self.program.records[id];
            other.is_complete
                && (other.is_union, other.alignment) == (record.is_union, record.alignment)
                && other.fields.len() == record.fields.len()
                && other.fields.iter().zip(&record.fields).all(|(theirs, ours)| {
                    (&theirs.name, theirs.offset) == (&ours.name, ours.offset)
                        && (theirs.ty == ours.ty || theirs.ty == rename(&ours.ty, own, id))
                })
        })
    }

    pub fn string_literal(&mut self, text: &[u8], ty: Type, span: Span) -> GlobalId {
        *self.strings.entry(text.to_vec()).or_insert_with(|| {
            self.program.globals.push(Global {
                name: "string".into(),
                ty,
                linkage: Linkage::Internal,
                attributes: SymbolAttributes::default(),
                initializer: Some(Initializer::Bytes([text, &[0]].concat())),
                read_only: true,
                is_string_literal: true,
                span,
            })
        })
    }

    /// Fits each use of a function or a global to its definition, which it may not have seen.
    pub fn finish(mut self, report: &mut Report) -> Program {
        limit_thread_locals(&self.program, report);
        for id in self.program.functions.ids() {
            let Some(mut body) = self.program.functions[id].body.take() else { continue };
            let mut uses = Uses { program: &self.program, report, failed: false };
            uses.block(&mut body.statements);
            self.program.functions[id].body = (!uses.failed).then_some(body);
        }
        self.program
    }
}

fn limit_thread_locals(program: &Program, report: &mut Report) {
    let mut end = 0u64;
    for global in program.globals.values().filter(|global| global.attributes.thread_local) {
        end = end.next_multiple_of(global.alignment(&program.records))
            + global.ty.size(&program.records).0;
        if end > MAX_THREAD_LOCAL_BYTES {
            let (name, limit) = (quoted(&global.name), MAX_THREAD_LOCAL_BYTES >> 30);
            let message = format!("with {name}, the thread-local variables pass {limit} GiB");
            report.error(global.span, message);
            return;
        }
    }
}

fn rename(ty: &Type, from: RecordId, to: RecordId) -> Type {
    match ty {
        Type::Record(id) if *id == from => Type::Record(to),
        Type::Pointer(target) => rename(target, from, to).pointer_to(),
        Type::Array(element, extent) => rename(element, from, to).array_of(*extent),
        _ => ty.clone(),
    }
}

struct Uses<'a> {
    program: &'a Program,
    report: &'a mut Report,
    failed: bool,
}

impl Uses<'_> {
    fn mismatch(&mut self, name: &str, span: Span, definition: Span) {
        let message = format!("this use of {} does not fit its definition", quoted(name));
        self.report.add(Diagnostic::error(span, message).with_related(definition, "defined here"));
        self.failed = true;
    }

    fn call(&mut self, call: &mut Call, span: Span) {
        let Callee::Direct(id) = call.callee else { return };
        let function = &self.program.functions[id];
        let signature = &function.signature;
        let (given, wanted) = (call.arguments.len(), signature.parameters.len());
        let mut fits = given == wanted || signature.variadic && given > wanted;
        fits &= call.result.iter().all(|result| result.ty.is_compatible(&signature.result));
        for (argument, ty) in call.arguments.iter_mut().zip(&signature.parameters) {
            match (&argument.ty, ty) {
                _ if argument.ty.is_compatible(ty) => {}
                (Type::Pointer(_), Type::Pointer(_)) | (Type::Int(_), Type::Int(_)) => {
                    *argument = argument.clone().cast(ty.clone());
                }
                _ => fits = false,
            }
        }
        if !fits {
            self.mismatch(&function.name, span, function.span);
        }
    }
}

impl VisitorMut for Uses<'_> {
    fn statement(&mut self, statement: &mut Statement) {
        if let StatementKind::Call(call) = &mut statement.kind {
            self.call(call, statement.span);
        }
        walk_statement_mut(self, statement);
    }

    fn place(&mut self, place: &mut Place) {
        if let PlaceKind::Global(id) = place.kind {
            let global = &self.program.globals[id];
            if place.ty.is_compatible(&global.ty) {
                place.ty = global.ty.clone();
            } else {
                self.mismatch(&global.name, place.span, global.span);
            }
        }
        walk_place_mut(self, place);
    }
}
