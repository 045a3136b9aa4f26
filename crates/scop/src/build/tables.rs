//! Small tables of integers with an initializer, such as the offsets of an element's neighbors. An
//! entry that an iterator selects is a number with one case for each.

use std::collections::BTreeMap;

use scoplab_ir::{
    Block, Expr, Initializer, Place, PlaceKind, Records, Statement, StatementKind, Type, VarId,
};
use scoplab_presburger::{Aff, Constraint};

use super::{At, Builder, Outcome, ReadSite};
use crate::AssumptionKind;
use crate::assumption::Test;
use crate::code::Reference;
use crate::function::syntax::{child_blocks, for_each_statement};
use crate::symbolic::{Address, Cases, Index, Number, Object, Size, Step};

/// Enough for the neighbors in three dimensions.
const MOST_CASES: usize = 27;
/// Such a table may have a few columns.
const MOST_ENTRIES: u64 = 4 * MOST_CASES as u64;

/// By byte offset; `None` for what is no integer of the wanted type. All others are zero.
type Entries = BTreeMap<u64, Option<i128>>;

impl<'a> Builder<'a> {
    /// A table that is not `const` is compared with its initializer at run time.
    pub(super) fn table_entry(
        &mut self,
        address: &Address,
        place: &Place,
        at: &At,
    ) -> Outcome<'a, Option<Number>> {
        let (program, Some(int)) = (self.function.program, place.ty.as_int()) else {
            return Ok(None);
        };
        let size = self.type_of(&address.object).and_then(|ty| ty.fixed_size(&program.records));
        let count = size.map(|size| size / int.bytes()).filter(|count| *count <= MOST_ENTRIES);
        // In a single loop, the table is likely to be the data.
        let Some(count) =
            count.filter(|_| !at.cautious && self.nest.len() > 1 && address.is_natural)
        else {
            return Ok(None);
        };
        let offset =
            self.offset(address).and_then(|offset| offset.as_single()?.as_affine().cloned());
        let Some(offset) = offset.filter(|it| !it.has_floors() && it.parameters().is_empty())
        else {
            return Ok(None);
        };
        let (entries, may_change) = match address.object {
            Object::Global(id) => {
                (self.initial_entries(id, &place.ty), !program.globals[id].read_only)
            }
            Object::Variable(id) => (self.local_entries(id, &place.ty), false),
            _ => (None, false),
        };
        let may_read = self.function.options.invariant_loads
            && !self.clobbered.contains(&ReadSite::Place(place));
        let Some(entries) =
            entries.filter(|_| !may_change || may_read && offset.as_constant().is_none())
        else {
            return Ok(None);
        };
        let (mut cases, mut checked) = (Vec::new(), Vec::new());
        for position in 0..count {
            let start = position * int.bytes();
            let is_there = Constraint::equal(&offset, &Aff::constant(start));
            if at.domain.constrain(&is_there).is_empty()? {
                continue;
            }
            let Some(value) =
                entries.get(&start).copied().unwrap_or(Some(0)).filter(|it| it.abs() < 1 << 20)
            else {
                return Ok(None);
            };
            cases.push((vec![is_there], Aff::constant(value).into()));
            let index = Step::Index {
                stride: Size::bytes(int.bytes()),
                index: Index::Known(Number::constant(position)),
            };
            checked
                .push((Address { path: vec![index], is_natural: false, ..address.clone() }, value));
        }
        if !(1..=MOST_CASES).contains(&cases.len()) {
            return Ok(None);
        }
        if may_change {
            self.add_assumption(
                AssumptionKind::Table,
                Test::Holds(place.ty.clone(), checked),
                place.span,
            );
            self.add_early_read(
                Reference::new(address.clone(), place.ty.clone(), place.span),
                Some(place),
                at,
            );
        }
        self.most_cases = self.most_cases.max(cases.len());
        Ok(Some(Cases(cases)))
    }

    fn initial_entries(&self, id: scoplab_ir::GlobalId, wanted: &Type) -> Option<Entries> {
        let (global, mut entries) = (&self.function.program.globals[id], Entries::new());
        let initializer =
            global.initializer.as_ref().filter(|it| matches!(it, Initializer::Aggregate(_)))?;
        let records = &self.function.program.records;
        initializer.for_each_leaf(&global.ty, 0, records, &mut |offset, ty, leaf| {
            let value = if let Initializer::Int(value) = leaf { Some(*value) } else { None };
            set(&mut entries, offset, ty, value.filter(|_| ty == wanted), records);
        });
        Some(entries)
    }

    /// `None` unless all that ever writes the variable is the constants that follow its declaration.
    fn local_entries(&self, id: VarId, wanted: &Type) -> Option<Entries> {
        let (facts, body) = (&self.function.facts[id], &self.function.body.statements);
        let mut blocks: Vec<&Block> = vec![body];
        body.iter().for_each(|top| {
            for_each_statement(top, &mut |inner| blocks.extend(child_blocks(inner)))
        });
        let after_declaration = |block: &'a Block| {
            block
                .iter()
                .position(|it| it.kind == StatementKind::Declare(id))
                .map(|at| &block[at + 1..])
        };
        let (mut entries, mut writes) = (Entries::new(), 0);
        let statements = blocks.into_iter().find_map(after_declaration)?;
        self.initialize(id, statements, wanted, &mut entries, &mut writes);
        (!facts.is_exposed && writes > 0 && writes == facts.writes).then_some(entries)
    }

    /// Follows statements for as long as they store constants in the variable; whether all do.
    fn initialize(
        &self,
        id: VarId,
        statements: &[Statement],
        wanted: &Type,
        entries: &mut Entries,
        writes: &mut u32,
    ) -> bool {
        let records = &self.function.program.records;
        statements.iter().all(|statement| {
            match &statement.kind {
                StatementKind::Block(None, inner) => {
                    return self.initialize(id, inner, wanted, entries, writes);
                }
                StatementKind::Zero(place) if place.as_variable() == Some(id) => entries.clear(),
                StatementKind::Assign(place, value)
                    if let Some(offset) = fixed_offset(place, id, records)
                        && is_constant(value) =>
                {
                    set(
                        entries,
                        offset,
                        &place.ty,
                        value.as_int().filter(|_| place.ty == *wanted),
                        records,
                    )
                }
                _ => return false,
            }
            *writes += 1;
            true
        })
    }
}

fn is_constant(value: &Expr) -> bool {
    matches!(value.kind, scoplab_ir::ExprKind::Int(_) | scoplab_ir::ExprKind::Float(_))
}

fn set(entries: &mut Entries, offset: u64, ty: &Type, value: Option<i128>, records: &Records) {
    entries.extend((offset..offset + ty.size(records).0).map(|byte| (byte, None)));
    entries.insert(offset, value);
}

fn fixed_offset(place: &Place, variable: VarId, records: &Records) -> Option<u64> {
    match &place.kind {
        PlaceKind::Variable(id) => (*id == variable).then_some(0),
        PlaceKind::Element(array, index) => {
            let index = u64::from(u16::try_from(index.as_int()?).ok()?);
            Some(fixed_offset(array, variable, records)? + index * place.ty.size(records).0)
        }
        PlaceKind::Field(base, position) if let Type::Record(id) = base.ty => {
            Some(fixed_offset(base, variable, records)? + records[id].fields[*position].offset)
        }
        _ => None,
    }
}
