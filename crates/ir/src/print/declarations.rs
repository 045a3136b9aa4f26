//! File scope: includes, records, prototypes, globals and function definitions.

use std::collections::BTreeSet;

use scoplab_lean::LeanCollect;

use super::library::library_word;
use super::names::FileNames;
use super::types::{extents, parameter_list};
use super::uses::{Uses, mentioned_records};
use super::{Listing, Printer, attributes, lanes};
use crate::visit::Visitor;
use crate::{
    Body, Expr, Extent, FunctionId, GlobalId, Initializer, Linkage, Program, RecordId,
    StatementKind, Type, VarId,
};

pub(super) fn translation_unit(program: &Program) -> Listing {
    let (names, empty) = (FileNames::unique(program), Body::default());
    let file = Printer::for_compiler(program, &empty, &names);
    let mut uses = Uses::default();
    let early_globals = file.note_initializers(&mut uses);
    let mut early_functions = uses.functions.clone();
    for (id, function) in program.functions.iter() {
        if let Some(body) = &function.body {
            uses.block(&body.statements);
            let is_early =
                |used: &FunctionId| *used > id || program.functions[*used].body.is_none();
            early_functions
                .extend(std::mem::take(&mut uses.functions).into_iter().filter(is_early));
        }
    }

    let mut definitions = Listing::default();
    for id in program.functions.ids() {
        definitions.add_section(definition(program, &names, id));
    }
    let mut listing = Listing::default();
    names.includes.lines().iter().for_each(|line| listing.push(None, line));
    listing.add_section(file.directives(&uses));
    listing.add_section(lanes::macros(&definitions.text, uses.vector_bytes));
    listing.add_section(file.support(&uses));
    listing.add_section(file.records(&names.used_records));
    let mut prototypes = Listing::default();
    for id in early_functions {
        let function = &program.functions[id];
        if !file.is_from_header(id) {
            let body = function.body.as_ref().unwrap_or(&empty);
            let header = Printer::for_compiler(program, body, &names).header(id);
            let label = match function.symbol() {
                symbol if symbol == function.name => String::new(),
                symbol => format!(" __asm__(\"{symbol}\")"),
            };
            prototypes.push(Some(function.span), &format!("{header}{label};"));
        }
    }
    listing.add_section(prototypes);
    listing.add_section(file.globals(&early_globals, &uses));
    listing.add_section(definitions);
    listing
}

pub(super) fn definition(program: &Program, names: &FileNames, id: FunctionId) -> Listing {
    let function = &program.functions[id];
    let Some(body) = &function.body else { return Listing::default() };
    let mut printer = Printer::for_compiler(program, body, names);
    let header = printer.header(id);
    printer.line(function.span, header + " {");
    printer.indented(|printer| printer.whole_block(&body.statements));
    printer.close(function.span);
    printer.listing
}

fn storage_class(linkage: Linkage) -> &'static str {
    if linkage == Linkage::Internal { "static " } else { "" }
}

impl Printer<'_> {
    /// Adds what initializers mention to `uses`, and gives the globals that one mentions before
    /// their definition.
    fn note_initializers(&self, uses: &mut Uses) -> BTreeSet<GlobalId> {
        let mut early = BTreeSet::new();
        for id in self.program.globals.ids() {
            let mut own = Uses::default();
            own.initializer(self.program, id);
            early.extend(own.globals.iter().filter(|&&other| other > id));
            uses.initializer(self.program, id);
        }
        early
    }

    /// Whether an included header declares a function, with the qualifiers that our types lack.
    pub(super) fn is_from_header(&self, id: FunctionId) -> bool {
        let function = &self.program.functions[id];
        function.linkage == Linkage::Library && self.is_included(&function.name)
    }

    /// Helpers, and prototypes of the operations that no included header declares.
    fn support(&self, uses: &Uses) -> Listing {
        let mut listing = Listing::default();
        let called: BTreeSet<&str> = uses
            .functions
            .iter()
            .map(|id| self.program.functions[*id].name.as_str())
            .lean_collect();
        let is_missing = |name: &str| !self.is_included(name) && !called.contains(name);
        if uses.zeroes && is_missing("memset") {
            listing.push(None, "void *memset(void *, int, unsigned long);");
        }
        for (function, float) in uses.math.iter().filter(|it| is_missing(&it.0.c_name(it.1))) {
            let ty = self.declaration(&Type::Float(*float), "");
            let parameters = vec![ty.as_str(); function.arity()].join(", ");
            listing.push(None, &format!("{ty} {}({parameters});", function.c_name(*float)));
        }
        for &helper in &uses.helpers {
            let (name, (_, ty, value)) = (self.helper_name(helper), helper.parts());
            let ty = ty.name();
            let text = format!("static inline {ty} {name}({ty} a, {ty} b) {{ return {value}; }}");
            listing.push(None, &text);
        }
        listing
    }

    fn records(&self, used: &BTreeSet<RecordId>) -> Listing {
        let (mut listing, mut declared, mut defined) = Default::default();
        used.iter().for_each(|&id| self.record(id, &mut declared, &mut defined, &mut listing));
        listing
    }

    /// Defines a record, after those that it needs.
    fn record(
        &self,
        id: RecordId,
        declared: &mut BTreeSet<RecordId>,
        defined: &mut BTreeSet<RecordId>,
        listing: &mut Listing,
    ) {
        if self.is_in_header(id) || !defined.insert(id) {
            return;
        }
        let record = &self.program.records[id];
        let mut mentioned = Vec::new();
        record.fields.iter().for_each(|field| mentioned_records(&field.ty, true, &mut mentioned));
        for (other, complete) in mentioned.into_iter().filter(|(other, _)| *other != id) {
            if complete {
                self.record(other, declared, defined, listing);
            } else if !self.is_in_header(other) && declared.insert(other) {
                listing.push(None, &format!("{};", self.record_type(other)));
            }
        }
        declared.insert(id);
        let mut text = self.record_type(id);
        if record.is_complete {
            text += " {\n";
            for (position, field) in record.fields.iter().enumerate() {
                if let Some(unit) = field.ty.element().filter(|_| field.ends_unit) {
                    text += &format!("  {} : 0;\n", self.declaration(unit, ""));
                    continue;
                }
                let name = self.field_name(id, position);
                let attributes = self.field_attributes(field);
                text += &format!("  {attributes}{};\n", self.declaration(&field.ty, &name));
            }
            text += format!("}} {}", self.record_attributes(record)).trim_end();
        }
        listing.push(Some(record.span), &(text + ";"));
    }

    fn globals(&self, early: &BTreeSet<GlobalId>, uses: &Uses) -> Listing {
        let mut declarations = Listing::default();
        let mut definitions = Listing::default();
        for (id, global) in self.program.globals.iter() {
            let is_in_header = global.linkage == Linkage::Library && self.is_included(&global.name);
            if is_in_header || self.string_literal(id).is_some() {
                continue;
            }
            // Pointers have lost their `const`, so an object that they point at must too.
            let constant = global.read_only && !uses.addressed_globals.contains(&id);
            let mut text = self.declaration(&global.ty, &self.global_name(id));
            if constant && !text.contains('*') {
                text.insert_str(0, "const ");
            }
            text.insert_str(0, &attributes::of_symbol(global.attributes));
            let class = storage_class(global.linkage);
            let is_elsewhere = global.initializer.is_none() && uses.globals.contains(&id);
            if is_elsewhere || early.contains(&id) {
                let class = if class.is_empty() { "extern " } else { class };
                declarations.push(Some(global.span), &format!("{class}{text};"));
            }
            match &global.initializer {
                None => continue,
                Some(Initializer::Zero) => {}
                Some(value) => text += &format!(" = {}", self.initializer(value, &global.ty)),
            }
            definitions.push(Some(global.span), &format!("{class}{text};"));
        }
        declarations.add_section(definitions);
        declarations
    }

    /// A function's header. Brings its parameters into scope.
    fn header(&mut self, id: FunctionId) -> String {
        let function = &self.program.functions[id];
        let (class, name) = (storage_class(function.linkage), self.function_name(id));
        let is_unused = self.file.is_some_and(|file| file.inlined_away.contains(&id));
        let unused = if is_unused { attributes::UNUSED } else { "" };
        let class = format!("{class}{unused}{}", attributes::of_symbol(function.attributes));
        if function.body.is_none() {
            let ty = Type::Function(function.signature.clone().into());
            return format!("{class}{}", self.declaration(&ty, &name));
        }
        self.reserve_file_names();
        let mut earlier = BTreeSet::new();
        let mut parameters = Vec::new();
        for &parameter in &self.body.parameters {
            parameters.push(self.parameter(parameter, &mut earlier));
            earlier.insert(parameter);
        }
        let declarator = format!("{name}({})", parameter_list(&function.signature, parameters));
        format!("{class}{}", self.declaration(&function.signature.result, &declarator))
    }

    fn reserve_file_names(&mut self) {
        let uses = Uses::of_block(&self.body.statements);
        let records = self.file.into_iter().flat_map(|file| &file.used_records);
        let names: Vec<String> = (uses.functions.iter().map(|id| self.function_name(*id)))
            .chain(uses.globals.iter().map(|id| self.global_name(*id)))
            .chain(uses.math.iter().map(|(function, ty)| function.c_name(*ty)))
            .chain(uses.helpers.iter().map(|helper| self.helper_name(*helper)))
            .chain(records.filter_map(|&id| library_word(self.program, id)).map(String::from))
            .chain(uses.zeroes.then(|| "memset".to_string()))
            .collect();
        names.into_iter().for_each(|name| self.locals.reserve(name));
        let is_ours = |id: &VarId| uses.is_optimized || self.body.variables[*id].temporary;
        let unread = uses.declared.difference(&uses.read).copied().filter(is_ours);
        self.locals.unread = unread.lean_collect();
        self.addressed = uses.addressed;
    }

    /// Declares a parameter. `known` holds the variables that its type may mention.
    fn parameter(&mut self, id: VarId, known: &mut BTreeSet<VarId>) -> String {
        let variable = &self.body.variables[id];
        let name = self.bind(id);
        if self.is_va_list(&variable.ty) {
            return format!("va_list {name}");
        }
        let spellable = extents(&variable.ty).all(|extent| match extent {
            Extent::Variable(count) => self.spell_extent(count, known),
            _ => true,
        });
        if !spellable {
            self.erased.insert(id);
            return format!("void *{name}");
        }
        let restrict = if variable.restrict { "restrict " } else { "" };
        match (&variable.declared_length, variable.ty.element()) {
            (Some(length), Some(element)) if reads_only(length, known) => {
                let length = self.value(length).text;
                self.declaration(element, &format!("{name}[{restrict}{length}]"))
            }
            _ => self.declaration(&variable.ty, &format!("{restrict}{name}")),
        }
    }

    /// An extent such as `n + 1` is a variable that the body sets first. In the parameter list its
    /// value stands in for it.
    fn spell_extent(&mut self, count: VarId, known: &mut BTreeSet<VarId>) -> bool {
        if known.contains(&count) {
            return true;
        }
        let value = self.body.statements.iter().find_map(|statement| match &statement.kind {
            StatementKind::Assign(place, value) if place.as_variable() == Some(count) => {
                Some(value)
            }
            _ => None,
        });
        let Some(value) = value.filter(|value| reads_only(value, known)) else { return false };
        let text = self.value(value).text;
        self.locals.substitute(count, text);
        true
    }
}

fn reads_only(expr: &Expr, known: &BTreeSet<VarId>) -> bool {
    let uses = Uses::of_expr(expr);
    !uses.reads_memory && uses.variables.is_subset(known)
}
