//! Structs, unions and enumerations.

use std::cell::Cell;
use std::collections::HashSet;
use std::rc::Rc;

use scoplab_ir::{self as ir, Extent, IntType, Record, Span};

use super::layout::Builder;
use super::{CType, Kind, Layout, Member, Tag};
use crate::ast::{
    Attributes, BaseType, Declaration, Declared, Enumerator, Identifier, RecordSpecifier,
};
use crate::limits::{MAX_OBJECT_BYTES, MAX_TYPE_PARTS};
use crate::lower::Lowerer;
use crate::lower::scope::{Meaning, Symbol};
use crate::report::{Reported, Result, quoted};
use crate::text::Name;

fn innermost_record(ty: &CType) -> Option<&Tag> {
    match &ty.kind {
        Kind::Array(element, _) => innermost_record(element),
        Kind::Record(tag) => Some(tag),
        _ => None,
    }
}

fn empty_record(specifier: &RecordSpecifier) -> Record {
    let name = specifier.tag.as_ref().map(|tag| tag.text.to_string());
    let RecordSpecifier { is_union, span, .. } = *specifier;
    Record {
        name,
        is_union,
        is_complete: false,
        fields: Vec::new(),
        size: 0,
        alignment: 1,
        library_name: None,
        span,
    }
}

impl Lowerer<'_> {
    /// `stands_alone` is for `struct s;`, which hides an outer `s`.
    pub(super) fn record(
        &mut self,
        specifier: &RecordSpecifier,
        stands_alone: bool,
    ) -> Result<CType> {
        let tag = self.tag(specifier, stands_alone || specifier.members.is_some())?;
        if let Some(members) = &specifier.members {
            if self.layouts[tag.index].members.is_some() {
                return Err(self.report.error(specifier.span, "this type is defined twice"));
            }
            let defined = self.define_record(&tag, specifier, members);
            self.layouts[tag.index].invalid = defined.is_err();
            defined?;
        }
        if let Some(name) = specifier.tag.as_ref().filter(|it| self.linker.is_built_in(it.span)) {
            let keyword = if specifier.is_union { "union" } else { "struct" };
            let record = &mut self.linker.program.records[tag.id.get()];
            record.library_name.get_or_insert_with(|| format!("{keyword} {}", name.text));
        }
        let ty = Kind::Record(tag).into();
        if specifier.attributes.may_alias {
            self.loosen(&ty);
        }
        Ok(ty)
    }

    fn tag(&mut self, specifier: &RecordSpecifier, only_innermost: bool) -> Result<Rc<Tag>> {
        let name = specifier.tag.as_ref().map(|tag| &tag.text);
        let records = &mut self.linker.program.records;
        match name.and_then(|name| self.scopes.find_tag(name, only_innermost)).map(|ty| &ty.kind) {
            Some(Kind::Record(tag)) if records[tag.id.get()].is_union == specifier.is_union => {
                return Ok(tag.clone());
            }
            Some(_) => {
                return Err(self.report.error(specifier.span, "this tag is of another kind"));
            }
            None => {}
        }
        // Until a definition says otherwise, it is the type of this tag in an earlier unit.
        let earlier = name.and_then(|name| self.linker.records.get(name)).into_iter().flatten();
        let shared = earlier.copied().find(|&id| records[id].is_union == specifier.is_union);
        let id = shared.unwrap_or_else(|| records.push(empty_record(specifier)));
        let tag = Rc::new(Tag { index: self.layouts.len(), id: Cell::new(id) });
        self.layouts.push(Layout::default());
        if let Some(name) = name {
            self.scopes.insert_tag(name, Kind::Record(tag.clone()).into());
        }
        self.linker.unit_records.push((name.cloned().unwrap_or_default(), id));
        Ok(tag)
    }

    fn define_record(
        &mut self,
        tag: &Tag,
        specifier: &RecordSpecifier,
        declarations: &[Declaration],
    ) -> Result<()> {
        let mut builder = Builder::new(specifier.is_union);
        let results: Vec<_> = declarations
            .iter()
            .map(|each| self.member_declaration(each, specifier.attributes.packed, &mut builder))
            .collect();
        results.into_iter().collect::<Result<()>>()?;
        let least = self.asked_alignment(&specifier.attributes)?;
        let (members, fields, size, alignment) = builder.finish(least.unwrap_or(1));
        self.check_members(&members, specifier)?;
        let inner = members.iter().filter_map(|member| innermost_record(&member.ty));
        let depth = inner.map(|inner| self.layouts[inner.index].depth).max().unwrap_or(0);
        let depth = depth + members.iter().map(|member| member.ty.parts()).max().unwrap_or(1);
        if depth > 4 * MAX_TYPE_PARTS {
            return Err(self
                .report
                .error(specifier.span, "structs are nested too deep in this one"));
        }
        self.publish_record(
            tag,
            Record { is_complete: true, fields, size, alignment, ..empty_record(specifier) },
            &members,
        );
        self.layouts[tag.index] = Layout { members: Some(members.into()), depth, invalid: false };
        Ok(())
    }

    /// Puts a definition in the program, unless an earlier unit has the same one.
    fn publish_record(&mut self, tag: &Tag, mut record: Record, members: &[Member]) {
        let name = Name::from(record.name.as_deref().unwrap_or_default());
        if let Some(same) = self.linker.same_record(&name, &record, tag.id.get()) {
            return tag.id.set(same);
        }
        let records = &mut self.linker.program.records;
        if records[tag.id.get()].is_complete {
            tag.id.set(records.push(record.clone()));
            self.linker.unit_records.push((name, tag.id.get()));
            for member in members.iter().filter(|member| member.bits.is_none()) {
                record.fields[member.field].ty = member.ty.to_ir();
            }
        }
        records[tag.id.get()] = record;
    }

    fn check_members(&mut self, members: &[Member], specifier: &RecordSpecifier) -> Result<()> {
        let mut names = HashSet::new();
        for (position, member) in members.iter().enumerate() {
            let name = quoted(member.name.as_deref().unwrap_or_default());
            let may_be_flexible = position + 1 == members.len() && !specifier.is_union;
            let fault = if member.name.as_ref().is_some_and(|name| !names.insert(name)) {
                "is declared twice"
            } else if matches!(member.ty.kind, Kind::Array(_, Extent::Unknown)) && !may_be_flexible
            {
                "needs a length, as it does not end a struct"
            } else {
                continue;
            };
            return Err(self.report.error(specifier.span, format!("the member {name} {fault}")));
        }
        Ok(())
    }

    fn member_declaration(
        &mut self,
        declaration: &Declaration,
        packed: Option<Span>,
        builder: &mut Builder,
    ) -> Result<()> {
        let Declaration::Names(specifiers, names) = declaration else {
            return self.declaration(declaration);
        };
        let base = self.base_type(specifiers, false)?;
        self.refuse_thread_local(specifiers)?;
        let inherited = |own: Attributes| Attributes { packed: own.packed.or(packed), ..own };
        if names.is_empty() && matches!(&specifiers.base, BaseType::Record(it) if it.tag.is_none())
        {
            let alignment =
                self.member_alignment(&base, &inherited(specifiers.attributes.clone()))?;
            builder.add(None, base.clone(), alignment, &self.linker.program.records);
        }
        for declared in names {
            let attributes = inherited(specifiers.attributes_of(&declared.declarator));
            self.member(base.clone(), declared, &attributes, builder)?;
        }
        if builder.bytes() > MAX_OBJECT_BYTES {
            return Err(self.too_large(specifiers.span));
        }
        Ok(())
    }

    fn member(
        &mut self,
        base: CType,
        declared: &Declared,
        attributes: &Attributes,
        builder: &mut Builder,
    ) -> Result<()> {
        let Declared { declarator, bit_width, .. } = declared;
        let ty = self.derived_type(base, declarator)?;
        let name = declarator.name.as_ref().map(|name| name.text.clone());
        let alignment = self.member_alignment(&ty, attributes)?;
        if let Some(width) = bit_width {
            let is_placed = attributes.packed.is_some() || !attributes.alignments.is_empty();
            if is_placed || alignment != self.natural_alignment(&ty) {
                return Err(self.report.unsupported(width.span, "a `packed` or aligned bit-field"));
            }
            let least = i128::from(name.is_some());
            let bits = self.integer_constant(width)?;
            let Some(unit) =
                ty.as_int().filter(|unit| (least..=unit.bits().into()).contains(&bits))
            else {
                let message = "a bit-field needs an integer type, and a width that fits it";
                return Err(self.report.error(width.span, message));
            };
            builder.add_bits(name, ty, unit, bits as u32);
            return Ok(());
        }
        if ty.is_variably_modified() {
            return Err(self.report.unsupported(declarator.span, "a member of variable length"));
        }
        if !matches!(ty.kind, Kind::Array(_, Extent::Unknown)) {
            self.require_complete(&ty, declarator.span)?;
        }
        builder.add(name, ty, alignment, &self.linker.program.records);
        Ok(())
    }

    /// The members on the way to the one of this name, each with its position.
    pub(in crate::lower) fn member_path(
        &mut self,
        ty: &CType,
        name: &Identifier,
    ) -> Result<Vec<(usize, Member)>> {
        if matches!(ty.kind, Kind::Record(_)) {
            self.require_complete(ty, name.span)?;
        }
        self.find_member(ty, &name.text).ok_or_else(|| {
            let message = format!("{} has no member {}", self.spell(ty), quoted(&name.text));
            let mut error = ir::Diagnostic::error(name.span, message);
            if ty.pointee().is_some() {
                error = error.with_help("a member is reached through a pointer with `->`");
            }
            self.report.add(error)
        })
    }

    fn find_member(&self, ty: &CType, name: &str) -> Option<Vec<(usize, Member)>> {
        self.members(ty).iter().enumerate().find_map(|(position, member)| {
            let rest = match &member.name {
                Some(own) => (**own == *name).then(Vec::new)?,
                None => self.find_member(&member.ty, name)?,
            };
            Some([(position, member.clone())].into_iter().chain(rest).collect())
        })
    }

    /// Empty unless it is a complete record.
    pub(in crate::lower) fn members(&self, ty: &CType) -> &[Member] {
        let Kind::Record(tag) = &ty.kind else { return &[] };
        self.layouts[tag.index].members.as_deref().unwrap_or_default()
    }

    /// As in GNU C, the type is unsigned unless a value is negative, and as wide as they need.
    pub(super) fn enumeration(
        &mut self,
        tag: Option<&Identifier>,
        enumerators: Option<&[Enumerator]>,
        span: Span,
    ) -> Result<CType> {
        let Some(enumerators) = enumerators else {
            if let Some(cause) = tag.and_then(|tag| self.gaps.opacity(&tag.text, span)) {
                return Err(self.report.refuse(cause));
            }
            return match tag.and_then(|tag| self.scopes.find_tag(&tag.text, false)) {
                Some(ty) if ty.as_int().is_some() => Ok(ty.clone()),
                _ if let Some(excuse) = tag.and_then(|tag| self.gaps.excuse(&tag.text, span)) => {
                    Err(self.report.refuse(excuse))
                }
                _ if tag.is_some_and(|tag| self.gaps.may_declare(&tag.text)) => Err(Reported),
                _ => Err(self.report.error(span, "this enumeration is not defined")),
            };
        };
        let narrowest = |types: [IntType; 3], least: i128, most: i128| {
            let holds = |ty: &IntType| ty.min_value() <= least && most <= ty.max_value();
            types.into_iter().find(holds).unwrap_or(IntType::U64)
        };
        let (mut value, mut least, mut most) = (-1, 0, 0);
        for Enumerator { name, value: given } in enumerators {
            let given = given.as_ref().and_then(|given| self.integer_constant(given).ok());
            value = given.unwrap_or(value + 1);
            (least, most) = (least.min(value), most.max(value));
            let ty = narrowest([IntType::I32, IntType::U32, IntType::I64], value, value);
            let symbol = Symbol::new(Meaning::Enumerator, CType::int(ty), name.span);
            let constant = Some(ir::Expr::int(value, ty, name.span));
            self.function.failed |= self.declare(name, Symbol { constant, ..symbol }).is_err();
        }
        let wide = if least < 0 { IntType::I64 } else { IntType::U64 };
        let ty = CType::int(narrowest([IntType::U32, IntType::I32, wide], least, most));
        if let Some(tag) = tag {
            self.scopes.insert_tag(&tag.text, ty.clone());
        }
        Ok(ty)
    }
}
