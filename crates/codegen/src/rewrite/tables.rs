//! Replaces loads from fixed places of `const` globals by their values, so that a filter's zeros
//! and ones cost nothing.

use scoplab_ir::{self as ir, Global, Initializer, Program, Records};

use crate::build::float_bits;
use crate::low::*;

/// Each load walks its table's initializer.
const LARGEST_TABLE: u64 = 4096;

/// The body must then be simplified, which gives equal constants one value.
pub(crate) fn read_tables(body: &mut Body, program: &Program) {
    let Body { region, values, .. } = body;
    region.for_each_region_mut(&mut |region| {
        region.nodes.retain(|node| {
            if let NodeKind::Load(value, access) = &node.kind
                && let Definition::Constant(Constant::Global(id)) = values[access.base].definition
                && let Some(bits) = content(&program.globals[id], access, &program.records)
            {
                values[*value].definition = Definition::Constant(Constant::Bits(bits));
                return false;
            }
            true
        })
    });
}

/// The bits that a load gives, if it reads a number from such a table.
pub(crate) fn number_at(body: &Body, access: &Access, program: &Program) -> Option<i64> {
    let Constant::Global(id) = body.constant(access.base)? else { return None };
    content(&program.globals[id], access, &program.records)
}

/// `None` unless the location is all zero, or exactly one number of its kind.
fn content(table: &Global, access: &Access, records: &Records) -> Option<i64> {
    let initializer =
        table.initializer.as_ref().filter(|_| table.read_only && access.is_plain())?;
    let start = u64::try_from(access.offset).ok()?;
    let location = start..start + u64::from(access.bytes());
    if access.ty.is_vector() || !(location.end..=LARGEST_TABLE).contains(&table.ty.size(records).0)
    {
        return None;
    }
    let mut found = Some(0);
    initializer.for_each_leaf(&table.ty, 0, records, &mut |offset, ty: &ir::Type, leaf| {
        let own = offset..offset + ty.size(records).0;
        if own.start < location.end && location.start < own.end {
            found = number(leaf, access).filter(|_| own == location);
        }
    });
    found
}

fn number(leaf: &Initializer, access: &Access) -> Option<i64> {
    match *leaf {
        Initializer::Float(value) if access.ty.is_float() => {
            Some(float_bits(access.ty.scalar, value))
        }
        Initializer::Int(value) if !access.ty.is_float() => {
            let unused = 64 - 8 * access.bytes();
            let high = (value as i64) << unused;
            let is_signed = access.narrow.is_none_or(Narrow::is_signed);
            Some(if is_signed { high >> unused } else { (high as u64 >> unused) as i64 })
        }
        _ => None,
    }
}

impl Body {
    /// The bytes that are sure to exist at the address of a variable.
    pub(crate) fn size_of_object(&self, address: Constant, program: &Program) -> Option<u64> {
        match address {
            Constant::Slot(slot) => Some(self.slots[slot].size),
            Constant::Global(id) => {
                // Another file's definition may be smaller than this one's declaration.
                let global = &program.globals[id];
                global.initializer.as_ref().and(global.ty.fixed_size(&program.records))
            }
            _ => None,
        }
    }
}
