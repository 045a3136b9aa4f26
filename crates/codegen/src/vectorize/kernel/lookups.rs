//! Loads from tables that are small enough for a few registers to hold.

use rustc_hash::FxHashSet;

use super::{Kernel, Source};
use crate::low::*;
use crate::rewrite::follows_from_induction;

const MOST_ENTRIES: i64 = 256;

/// A load of the entry `subscript - first` of so many.
#[derive(Clone, Copy)]
pub(in crate::vectorize) struct Lookup {
    /// The location of the entry 0.
    pub table: Access,
    pub subscript: Value,
    pub first: i64,
    pub entries: i64,
    /// The bytes that are sure to exist from the entry 0 on, if it lies in a variable.
    pub room: Option<i64>,
}

impl Kernel {
    pub(super) fn find_lookups(&mut self, inside: &FxHashSet<Value>, source: Source) {
        let mut lookups = Vec::new();
        self.repeated.body.for_each_node(&mut |node| {
            if let NodeKind::Load(value, access) = &node.kind {
                lookups.extend(self.lookup(access, inside, source).map(|it| (*value, it)));
            }
        });
        self.lookups = lookups.into_iter().collect();
    }

    fn lookup(&self, access: &Access, inside: &FxHashSet<Value>, source: Source) -> Option<Lookup> {
        let (body, size) = (&self.body, i64::from(access.element_bytes()));
        let mut terms: [Value; 2] = body.operands_of(access.base, Opcode::Add)?;
        terms.sort_by_key(|it| inside.contains(it));
        let [base, scaled] = terms;
        let subscript = match body.operands_of(scaled, Opcode::ShiftLeft) {
            _ if size == 1 => scaled,
            Some([subscript, count]) if body.bits(count) == Some(size.ilog2().into()) => subscript,
            _ => return None,
        };
        let is_fixed = |it| !inside.contains(&it);
        let is_regular =
            follows_from_induction(body, subscript, self.induction().value, &is_fixed, &mut 60);
        (is_fixed(base) && (!is_regular || is_phase(body, subscript, inside, 8))).then_some(())?;
        let (mut range, offset) = (body.range(subscript), i64::from(access.offset));
        let bytes =
            body.constant(base).and_then(|it| source.body.size_of_object(it, source.program));
        let bytes = bytes.and_then(|it| i64::try_from(it).ok());
        match bytes {
            // No lane that runs reads outside the variable.
            Some(bytes) => {
                range.low = range.low.max(-offset.div_euclid(size));
                range.high = range.high.min((bytes - offset).div_euclid(size) - 1);
            }
            // Where no lane runs, there need be no table.
            None if access.mask.is_some() => return None,
            None => {}
        }
        let entries =
            range.high.checked_sub(range.low).filter(|it| (1..MOST_ENTRIES).contains(it))? + 1;
        let start = range
            .low
            .checked_mul(size)?
            .checked_add(offset)
            .filter(|it| it.unsigned_abs() < 1 << 29)?;
        Some(Lookup {
            table: Access { base, offset: start as i32, mask: None, ..*access },
            subscript,
            first: range.low,
            entries,
            room: bytes.map(|bytes| bytes - start),
        })
    }
}

/// Whether a value is made of the high bits of a multiple whose factor is known only at run time, as
/// the phase of an oscillator is. It then has no pattern that the lanes could follow.
fn is_phase(body: &Body, value: Value, inside: &FxHashSet<Value>, depth: u32) -> bool {
    let Some(op) = body.op(value).filter(|_| depth > 0 && inside.contains(&value)) else {
        return false;
    };
    let is_product = || {
        let whole =
            body.operands_of(op.operands[0], Opcode::Convert).map_or(op.operands[0], |[it]| it);
        let sum = body.polynomial(whole);
        sum.atoms().any(|it| inside.contains(&it) && sum.divided_by(it).0.as_constant().is_none())
    };
    match op.opcode {
        Opcode::ShiftRight | Opcode::ShiftRightUnsigned if is_product() => true,
        _ => op.operands.iter().any(|&it| is_phase(body, it, inside, depth - 1)),
    }
}
