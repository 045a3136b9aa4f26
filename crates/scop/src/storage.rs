//! Where in the program each array of a model lies.

use scoplab_ir::{Expr, Type};
use scoplab_polyhedral::model::{ArrayId, LoopId};

use crate::Scop;
use crate::lower::Lowering;
use crate::symbolic::{Address, Index, Object, Size, Step};

#[derive(Clone, Debug)]
pub struct Storage {
    /// `None` for a temporary that a pass added.
    pub object: Option<Object>,
    /// For such a temporary, the array whose values it holds.
    pub copy_of: Option<ArrayId>,
    pub element: Type,
    pub element_name: String,
    /// One for each dimension of the array.
    pub axes: Vec<Axis>,
    pub layout: Layout,
    pub declared_in: Option<LoopId>,
    /// A variable that is only written to keep the last value of an induction variable.
    pub is_induction: bool,
    /// The source may leave an element alone that the model writes. It could be read-only, or in
    /// use by another thread, so generated code must store to it only where the source does.
    pub is_spared: bool,
}

/// A direction in which subscripts move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Axis {
    /// The number of fields and rows that are selected before it.
    pub segment: usize,
    pub stride: Size,
}

/// The form of the addresses of an array's elements.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// See [`Address::selectors`].
    pub selectors: Vec<Step>,
    /// The subscripts of the object's own type, if the source uses them.
    pub natural: Option<Vec<Axis>>,
}

impl Scop {
    /// Whether the rows of an array lie apart, each behind a pointer: those of a table, or
    /// buffers that take turns. Only the subscripts after the row's then move through memory evenly.
    pub fn has_row_pointers(&self, array: ArrayId) -> bool {
        let object = self.storage.get(array.0).and_then(|storage| storage.object.as_ref());
        matches!(object, Some(Object::Rows(_) | Object::Buffers(_)))
    }

    /// The name of the variable that an array is or lies in, which other variables may have too.
    pub fn variable_name(&self, array: ArrayId) -> Option<&str> {
        let object = self.storage.get(array.0)?.object.as_ref()?;
        self.surroundings.object_names.get(object).map(String::as_str)
    }
}

impl Address {
    /// The axis of each index.
    pub fn axes(&self) -> Vec<(Axis, &Index)> {
        let mut segment = 0;
        let mut axes = Vec::new();
        for step in &self.path {
            match step {
                Step::Index { stride, index } => {
                    axes.push((Axis { segment, stride: stride.clone() }, index))
                }
                _ => segment += 1,
            }
        }
        axes
    }
}

impl Layout {
    pub fn of(address: &Address) -> Layout {
        let axes = address.axes().into_iter().map(|(axis, _)| axis);
        Layout {
            selectors: address.selectors(),
            natural: address.is_natural.then(|| axes.collect()),
        }
    }

    /// The address that is, in each segment, a sum of strides times values.
    pub fn address(
        &self,
        object: &Object,
        mut terms: Vec<(usize, Size, Expr)>,
        lowering: &Lowering,
    ) -> Address {
        terms.retain(|(.., value)| value.as_int() != Some(0));
        let natural = self.natural.as_ref().and_then(|axes| {
            let mut indices: Vec<_> = axes
                .iter()
                .map(|axis| (axis.segment, axis.stride.clone(), lowering.long(0)))
                .collect();
            for (segment, stride, value) in &terms {
                let fits = |index: &'_ mut (usize, Size, Expr)| {
                    stride.divided_by(&index.1).filter(|_| index.0 == *segment)
                };
                let (count, index) =
                    indices.iter_mut().find_map(|index| Some((fits(index)?, index)))?;
                index.2 = lowering
                    .sum(index.2.clone(), lowering.scaled(value.clone(), &count, &Type::LONG));
            }
            Some(indices)
        });
        let is_natural = natural.is_some();
        let indices = natural.unwrap_or(terms);
        let mut path = Vec::new();
        for segment in 0..=self.selectors.len() {
            for (_, stride, value) in indices.iter().filter(|index| index.0 == segment) {
                path.push(Step::Index {
                    stride: stride.clone(),
                    index: Index::Computed(Box::new(value.clone()), None),
                });
            }
            path.extend(self.selectors.get(segment).cloned());
        }
        Address { object: object.clone(), path, is_natural }
    }
}
