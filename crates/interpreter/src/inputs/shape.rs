//! The shapes of generated arrays, and the names of their locations.

use std::collections::BTreeMap;

use scoplab_ir::{Body, Expr, ExprKind, Extent, IntType, Records, StatementKind, Type, VarId};

use super::Block;
use crate::scalar;

/// The values of integer variables on entry to a function.
pub type Known = BTreeMap<VarId, i128>;

/// Adds the extents that a function works out from its parameters before it does anything else.
pub fn follow_entry(body: &Body, known: &mut Known) {
    for statement in &body.statements {
        match &statement.kind {
            StatementKind::Declare(_) => {}
            StatementKind::Assign(place, value) => {
                if let Some((variable, value)) = place.as_variable().zip(evaluate(value, known)) {
                    known.entry(variable).or_insert(value);
                }
            }
            _ => return,
        }
    }
}

pub fn evaluate(expr: &Expr, known: &Known) -> Option<i128> {
    let ty = expr.ty.as_int()?;
    match &expr.kind {
        ExprKind::Int(value) => Some(*value),
        ExprKind::Load(place) => known.get(&place.as_variable()?).copied(),
        ExprKind::Cast(operand) => Some(ty.convert(evaluate(operand, known)?)),
        ExprKind::Binary(op, left, right) => {
            let (left, right) = (evaluate(left, known)? as u64, evaluate(right, known)? as u64);
            Some(ty.convert(scalar::integer(*op, ty, left, right)?.into()))
        }
        _ => None,
    }
}

pub fn extent(extent: Extent, known: &Known) -> Option<i128> {
    match extent {
        Extent::Fixed(count) => Some(count.into()),
        Extent::Variable(variable) => known.get(&variable).copied(),
        Extent::Unknown => None,
    }
}

/// A block of so many rows of a type, which may be an array itself.
pub fn rows_of(name: String, mut ty: &Type, rows: Option<i128>, known: &Known) -> Block {
    let count = |value: i128| value.clamp(0, u64::MAX.into()) as u64;
    let mut row = Some(Vec::new());
    while let Type::Array(element, length) = ty {
        let length = extent(*length, known).map(count).filter(|&length| length > 0);
        row = row.zip(length).map(|(outer, length)| [outer, vec![length]].concat());
        ty = element;
    }
    let declared = rows.zip(row.as_ref()).map(|(rows, row)| {
        row.iter().fold(count(rows), |total: u64, &length| total.saturating_mul(length))
    });
    let element = if *ty == Type::Void { Type::Int(IntType::U8) } else { ty.clone() };
    Block::new(name, element, Some(row.unwrap_or_default()), declared)
}

/// The scalars in a type, with their offsets. A union is its first member.
pub fn leaves(ty: &Type, records: &Records) -> Vec<(u64, Type)> {
    let shifted = |ty: &Type, by: u64| {
        leaves(ty, records).into_iter().map(move |(offset, leaf)| (offset + by, leaf))
    };
    match ty {
        _ if ty.size(records).0 == 0 => Vec::new(),
        Type::Array(element, Extent::Fixed(count)) => {
            let stride = element.size(records).0;
            (0..*count).flat_map(|index| shifted(element, index * stride)).collect()
        }
        Type::Record(id) => {
            let record = &records[*id];
            let fields = record.fields.iter().filter(|field| field.ty.size(records).0 > 0);
            let fields = fields.take(if record.is_union { 1 } else { usize::MAX });
            fields.flat_map(|field| shifted(&field.ty, field.offset)).collect()
        }
        _ if ty.is_scalar() => vec![(0, ty.clone())],
        _ => Vec::new(),
    }
}

/// The subscripts and fields that lead to the scalar at a byte, then its offset and type.
pub fn path(ty: &Type, offset: u64, records: &Records) -> (String, Option<(u64, Type)>) {
    let (step, inner, start) = match ty {
        Type::Array(element, _) => {
            let stride = element.size(records).0.max(1);
            (format!("[{}]", offset / stride), &**element, offset - offset % stride)
        }
        Type::Record(id) => {
            let holds = |field: &&scoplab_ir::Field| {
                (field.offset..field.offset + field.ty.size(records).0).contains(&offset)
            };
            let Some(field) = records[*id].fields.iter().find(holds) else {
                return (String::new(), None);
            };
            (format!(".{}", field.name), &field.ty, field.offset)
        }
        _ => return (String::new(), Some((0, ty.clone()))),
    };
    let (rest, leaf) = path(inner, offset - start, records);
    (step + &rest, leaf.map(|(offset, ty)| (start + offset, ty)))
}

impl Block {
    /// The elements in one row of the outermost dimension.
    pub fn row_length(&self) -> u64 {
        self.row.iter().flatten().fold(1, |total: u64, &length| total.saturating_mul(length))
    }

    /// The C name of the scalar at a byte offset from element 0, then its own offset and type.
    pub fn location_at(&self, offset: i64, records: &Records) -> (String, Option<(i64, Type)>) {
        let bytes = self.element_bytes(records) as i64;
        let (mut index, within) = (offset.div_euclid(bytes), offset.rem_euclid(bytes));
        let (mut suffix, leaf) = path(&self.element, within as u64, records);
        if let Some(row) = &self.row {
            for &length in row.iter().rev() {
                let length = length.min(i64::MAX as u64) as i64;
                suffix = format!("[{}]{suffix}", index.rem_euclid(length));
                index = index.div_euclid(length);
            }
            suffix = format!("[{index}]{suffix}");
        }
        let leaf = leaf.map(|(start, ty)| (offset - within + start as i64, ty));
        (self.name.clone() + &suffix, leaf)
    }

    /// Makes a matrix diagonally dominant, so that factorizations give numbers and not NaNs.
    pub(super) fn diagonal_weight(&self, element: i64) -> f64 {
        match self.row.as_deref() {
            Some(&[length]) if (element as u64).is_multiple_of(length.saturating_add(1)) => {
                2.0 * length as f64
            }
            _ => 0.0,
        }
    }
}
