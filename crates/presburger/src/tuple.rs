//! The shapes of elements.

use std::ops::Range;
use std::sync::Arc;

use crate::Name;

/// `S[i, j]`. Two tuples are equal when name, length and nesting agree; dimension names do not count.
#[derive(Clone, Debug)]
pub struct Tuple(Option<Arc<Shape>>);

#[derive(Clone, Debug, Default)]
struct Shape {
    name: Option<Name>,
    dimensions: Vec<Option<Name>>,
    pair: Option<(Tuple, Tuple)>,
}

impl Tuple {
    pub(crate) fn new(name: Option<Name>, dimensions: Vec<Option<Name>>) -> Tuple {
        Tuple(Some(Arc::new(Shape { name, dimensions, pair: None })))
    }

    /// `S[i, j]`.
    pub fn named<S: AsRef<str>>(name: &str, dimensions: impl IntoIterator<Item = S>) -> Tuple {
        Tuple::new(Some(name.into()), names(dimensions))
    }

    /// `[i, j]`.
    pub fn unnamed<S: AsRef<str>>(dimensions: impl IntoIterator<Item = S>) -> Tuple {
        Tuple::new(None, names(dimensions))
    }

    /// No name and `len` unnamed dimensions.
    pub fn anonymous(len: usize) -> Tuple {
        Tuple::new(None, vec![None; len])
    }

    /// The missing tuple of a parameter set, `[n] -> { : n > 0 }`.
    pub fn none() -> Tuple {
        Tuple(None)
    }

    /// `[first -> second]`.
    pub fn pair(first: &Tuple, second: &Tuple) -> Tuple {
        first.concat(second).changed(|shape| shape.pair = Some((first.clone(), second.clone())))
    }

    pub(crate) fn dimensions(&self) -> &[Option<Name>] {
        self.0.as_ref().map_or(&[], |shape| &shape.dimensions)
    }

    pub fn len(&self) -> usize {
        self.dimensions().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn is_none(&self) -> bool {
        self.0.is_none()
    }

    pub fn name(&self) -> Option<&str> {
        self.0.as_ref()?.name.as_deref()
    }

    pub fn dimension_name(&self, position: usize) -> Option<&str> {
        self.dimensions()[position].as_deref()
    }

    pub fn as_pair(&self) -> Option<(&Tuple, &Tuple)> {
        self.0.as_ref()?.pair.as_ref().map(|(first, second)| (first, second))
    }

    pub fn with_name(&self, name: &str) -> Tuple {
        self.changed(|shape| shape.name = Some(name.into()))
    }

    pub fn without_name(&self) -> Tuple {
        if self.name().is_none() { self.clone() } else { self.changed(|shape| shape.name = None) }
    }

    pub fn with_dimension_name(&self, position: usize, name: &str) -> Tuple {
        self.changed(|shape| {
            shape.dimensions[position] = Some(name.into());
            if let Some((first, second)) = &mut shape.pair {
                match position.checked_sub(first.len()) {
                    None => *first = first.with_dimension_name(position, name),
                    Some(position) => *second = second.with_dimension_name(position, name),
                }
            }
        })
    }

    /// The dimensions of both, flat and without a tuple name.
    pub fn concat(&self, other: &Tuple) -> Tuple {
        Tuple::new(None, [self.dimensions(), other.dimensions()].concat())
    }

    /// With other dimensions in place of some. The name stays and the nesting goes.
    pub(crate) fn spliced(&self, range: Range<usize>, new: &Tuple) -> Tuple {
        if self.is_none() {
            return new.clone();
        } else if range.is_empty() && new.is_empty() {
            return self.clone();
        }
        self.changed(|shape| {
            shape.dimensions.splice(range, new.dimensions().iter().cloned());
            shape.pair = None;
        })
    }

    fn changed(&self, change: impl FnOnce(&mut Shape)) -> Tuple {
        let mut shape = self.0.as_deref().cloned().unwrap_or_default();
        change(&mut shape);
        Tuple(Some(Arc::new(shape)))
    }

    pub(crate) fn expect(&self, other: &Tuple) -> crate::Result<()> {
        if self == other { Ok(()) } else { Err(crate::Error::mismatch(self, other)) }
    }
}

fn names<S: AsRef<str>>(dimensions: impl IntoIterator<Item = S>) -> Vec<Option<Name>> {
    dimensions.into_iter().map(|name| Some(name.as_ref().into())).collect()
}

impl PartialEq for Tuple {
    fn eq(&self, other: &Tuple) -> bool {
        match (&self.0, &other.0) {
            (Some(a), Some(b)) => {
                Arc::ptr_eq(a, b)
                    || a.dimensions.len() == b.dimensions.len()
                        && a.name == b.name
                        && a.pair == b.pair
            }
            (a, b) => a.is_none() == b.is_none(),
        }
    }
}

impl Eq for Tuple {}
