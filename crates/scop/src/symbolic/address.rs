//! Addresses as an object and a path of subscripts and fields.

use scoplab_ir::{Expr, GlobalId, RecordId, Records, Type, VarId};
use scoplab_lean::LeanSort;
use scoplab_presburger::{Aff, Int};

use super::{Number, Polynomial};
use crate::invariant::InvariantId;

/// Storage that the SCoP reaches through one name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Object {
    Variable(VarId),
    Global(GlobalId),
    /// The scalar behind a parameter that is only ever used as `*p`.
    Reference(VarId),
    /// Whatever an invariant pointer points into.
    Pointee(InvariantId),
    /// All that the pointers of a table point into.
    Rows(Box<Table>),
    /// Invariant pointers that take turns, as the buffers of a time loop do. The first subscript says which.
    Buffers(Vec<InvariantId>),
    /// A pointer in one struct, which the function swaps with another. It is followed like a variable.
    Member(Box<Table>),
    /// The value that a `return` inside the SCoP hands back.
    Result,
}

/// The pointers in an object.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Table {
    pub object: Object,
    pub fields: Vec<(RecordId, usize)>,
    /// The SCoP stores pointers in it, so a subscript does not always name the same row.
    pub changes: bool,
}

/// A number of bytes: a constant times invariants.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    pub constant: Int,
    /// Sorted.
    pub factors: Vec<Aff>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    pub object: Object,
    pub path: Vec<Step>,
    /// The path follows the object's own type; no cast has changed the view.
    pub is_natural: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Index {
        stride: Size,
        index: Index,
    },
    Field {
        record: RecordId,
        position: usize,
    },
    /// Follows the pointer, of this type, that the steps before lead to.
    Row(Type),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Index {
    Known(Number),
    /// Code of the statement, of type `long`, and bounds on its value where its form gives some.
    Computed(Box<Expr>, Bounds),
}

/// The least and the greatest value, if they are known.
pub type Bounds = Option<(i128, i128)>;

impl Table {
    /// For a [`Object::Member`].
    pub fn address(&self, records: &Records) -> Address {
        let first = matches!(self.object, Object::Pointee(_)).then(|| Step::Index {
            stride: Size::bytes(records[self.fields[0].0].size),
            index: Index::Known(Number::constant(0)),
        });
        let fields = self.fields.iter().map(|&(record, position)| Step::Field { record, position });
        Address {
            path: first.into_iter().chain(fields).collect(),
            ..Address::of(self.object.clone())
        }
    }

    pub fn ty<'r>(&self, records: &'r Records) -> &'r Type {
        let (record, position) = self.fields[self.fields.len() - 1];
        &records[record].fields[position].ty
    }
}

impl Object {
    /// The object from which modelled rows are reached, or else itself.
    pub fn behind_rows(&self) -> &Object {
        match self {
            Object::Rows(table) if !table.changes => table.object.behind_rows(),
            other => other,
        }
    }
}

impl Size {
    pub fn bytes(constant: impl Into<Int>) -> Size {
        Size { constant: constant.into(), factors: Vec::new() }
    }

    pub fn times(&self, constant: &Int, factors: &[Aff]) -> Size {
        let mut factors = [&self.factors[..], factors].concat();
        factors.lean_sort();
        Size { constant: &self.constant * constant, factors }
    }

    /// `None` unless the form of both shows that it divides evenly.
    pub fn divided_by(&self, divisor: &Size) -> Option<Size> {
        if !divisor.constant.is_positive() || !self.constant.modulo(&divisor.constant).is_zero() {
            return None;
        }
        let mut factors = self.factors.clone();
        for factor in &divisor.factors {
            factors.remove(factors.iter().position(|own| own == factor)?);
        }
        Some(Size { constant: self.constant.floor_div(&divisor.constant), factors })
    }

    pub fn to_polynomial(&self) -> Polynomial {
        Polynomial::monomial(self.factors.clone(), Aff::constant(&self.constant))
    }
}

impl Address {
    pub fn of(object: Object) -> Address {
        Address { object, path: Vec::new(), is_natural: true }
    }

    pub fn indices(&self) -> impl Iterator<Item = &Index> {
        self.path.iter().filter_map(|step| match step {
            Step::Index { index, .. } => Some(index),
            _ => None,
        })
    }

    pub fn indices_mut(&mut self) -> impl Iterator<Item = &mut Index> {
        self.path.iter_mut().filter_map(|step| match step {
            Step::Index { index, .. } => Some(index),
            _ => None,
        })
    }

    pub fn fields(&self) -> Vec<(RecordId, usize)> {
        let field = |step: &Step| match *step {
            Step::Field { record, position } => Some((record, position)),
            _ => None,
        };
        self.path.iter().filter_map(field).collect()
    }

    /// The fields and rows of the path. Its indices lie in the segments between them.
    pub fn selectors(&self) -> Vec<Step> {
        self.path.iter().filter(|step| !matches!(step, Step::Index { .. })).cloned().collect()
    }

    /// The position of the first step inside the last row, which is 0 outside all rows.
    pub fn row_start(&self) -> usize {
        self.path.iter().rposition(|step| matches!(step, Step::Row(_))).map_or(0, |row| row + 1)
    }

    /// The steps inside the last row, as those of an address in another object.
    pub fn in_row(&self, object: Object) -> Address {
        Address {
            object,
            path: self.path[self.row_start()..].to_vec(),
            is_natural: self.is_natural,
        }
    }

    /// For an address in a row of a table: where the pointer to that row lies, and its type.
    pub fn entry(&self) -> Option<(Address, &Type)> {
        let (Object::Rows(table), [path @ .., Step::Row(pointer)]) =
            (&self.object, &self.path[..self.row_start()])
        else {
            return None;
        };
        let (object, path) = (table.object.clone(), path.to_vec());
        Some((Address { object, path, is_natural: self.is_natural }, pointer))
    }

    /// The known indices, outermost first.
    pub fn numbers(&self) -> impl Iterator<Item = &Number> {
        self.indices().filter_map(|index| match index {
            Index::Known(number) => Some(number),
            Index::Computed(..) => None,
        })
    }

    /// The same path with other known indices.
    pub fn with_numbers(&self, numbers: impl IntoIterator<Item = Number>) -> Address {
        let mut address = self.clone();
        let known = address.indices_mut().filter(|index| matches!(index, Index::Known(_)));
        known.zip(numbers).for_each(|(index, number)| *index = Index::Known(number));
        address
    }

    /// Whether a formula gives it.
    pub fn is_known(&self) -> bool {
        self.numbers().count() == self.indices().count()
    }

    /// Whether one formula without iterators gives it.
    pub fn is_invariant(&self) -> bool {
        self.is_known() && self.numbers().all(|it| it.as_single().is_some() && it.is_invariant())
    }

    /// Whether the two differ in their known indices at most.
    pub fn has_form_of(&self, other: &Address) -> bool {
        let blank =
            |address: &Address| address.with_numbers(std::iter::repeat(Number::constant(0)));
        blank(self) == blank(other)
    }
}
