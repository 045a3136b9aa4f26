//! Addresses as an object and a path of subscripts and fields.

use scoplab_ir::{Expr, GlobalId, RecordId, VarId};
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
    /// All that the pointers held in an object point into.
    Rows(Box<Object>),
    /// The value that a `return` inside the SCoP hands back.
    Result,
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
    Index { stride: Size, index: Index },
    Field { record: RecordId, position: usize },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Index {
    Known(Number),
    /// Code of the statement, of type `long`, and bounds on its value where its form gives some.
    Computed(Box<Expr>, Bounds),
}

/// The least and the greatest value, if they are known.
pub type Bounds = Option<(i128, i128)>;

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
            Step::Field { .. } => None,
        })
    }

    pub fn indices_mut(&mut self) -> impl Iterator<Item = &mut Index> {
        self.path.iter_mut().filter_map(|step| match step {
            Step::Index { index, .. } => Some(index),
            Step::Field { .. } => None,
        })
    }

    pub fn fields(&self) -> Vec<(RecordId, usize)> {
        let field = |step: &Step| match *step {
            Step::Field { record, position } => Some((record, position)),
            Step::Index { .. } => None,
        };
        self.path.iter().filter_map(field).collect()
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
        !matches!(self.object, Object::Rows(_)) && self.numbers().count() == self.indices().count()
    }

    /// Whether the two differ in their known indices at most.
    pub fn has_form_of(&self, other: &Address) -> bool {
        let blank =
            |address: &Address| address.with_numbers(std::iter::repeat(Number::constant(0)));
        blank(self) == blank(other)
    }
}
