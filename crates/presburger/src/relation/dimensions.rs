//! Adding, removing and exchanging dimensions and parameters.

use std::ops::Range;

use super::{Kind, Relation};
use crate::aff::Term;
use crate::conjunction::Images;
use crate::space::Space;
use crate::{Aff, Name, Tuple};

impl<K: Kind> Relation<K> {
    /// Declares these parameters, first and in this order.
    pub fn with_parameters<S: AsRef<str>>(&self, names: impl IntoIterator<Item = S>) -> Self {
        let mut first: Vec<Name> = Vec::new();
        for name in names {
            if !first.iter().any(|known| **known == *name.as_ref()) {
                first.push(name.as_ref().into());
            }
        }
        let mut space = Space { parameters: first.into(), ..self.space.clone() };
        space.declare(&self.space.parameters);
        self.aligned(&space).into_owned()
    }

    pub fn drop_unused_parameters(&self) -> Self {
        self.project_out_parameters(|name| !self.involves_parameter(name))
    }

    pub fn involves_parameter(&self, name: &str) -> bool {
        let column = self.space.parameter_column(name);
        column.is_some_and(|column| self.parts.iter().any(|part| part.involves(column)))
    }

    pub fn involves_dimension(&self, position: usize) -> bool {
        assert!(position < self.dimension_count(), "there is no dimension {position}");
        self.parts.iter().any(|part| part.involves(self.space.column(position)))
    }

    pub fn project_out_parameter(&self, name: &str) -> Self {
        self.project_out_parameters(|own| own == name)
    }

    fn project_out_parameters(&self, is_removed: impl Fn(&str) -> bool) -> Self {
        let kept = self.parameters().iter().filter(|name| !is_removed(name)).cloned();
        let space = Space { parameters: kept.collect(), ..self.space.clone() };
        let hidden = self.space.width() - space.width();
        if hidden == 0 {
            return self.clone();
        }
        self.embedded(space.clone(), hidden, |_| {
            let mut existentials = space.width()..;
            let place = |name: &Name| space.parameter_column(name).or_else(|| existentials.next());
            let columns = [0].into_iter().chain(self.parameters().iter().filter_map(place));
            Images::Columns(columns.chain(space.column(0)..space.width()).collect())
        })
    }

    /// Replaces the parameter with an expression and removes it.
    pub fn substitute_parameter(&self, name: &str, value: &Aff) -> Self {
        if self.space.parameter_column(name).is_none() {
            return self.clone();
        }
        let kept = self.parameters().iter().filter(|own| ***own != *name).cloned();
        let mut space = Space { parameters: kept.collect(), ..self.space.clone() };
        space.declare_those_of([value]);
        let replace = |own: &Name| if **own == *name { value.clone() } else { parameter(own) };
        let dimensions = (0..self.dimension_count()).map(Aff::dimension);
        self.with_values(space, self.parameters().iter().map(replace).chain(dimensions).collect())
    }

    /// If `new_name` is a parameter already, the two become one.
    pub fn rename_parameter(&self, name: &str, new_name: &str) -> Self {
        if self.space.parameter_column(new_name).is_some() {
            return self.substitute_parameter(name, &Aff::parameter(new_name));
        }
        let rename = |own: &Name| if **own == *name { new_name.into() } else { own.clone() };
        let parameters = self.parameters().iter().map(rename).collect();
        Relation { space: Space { parameters, ..self.space.clone() }, ..self.clone() }
    }

    /// Replaces each parameter and then each dimension with an expression in another space.
    pub(super) fn with_values(&self, space: Space, values: Vec<Aff>) -> Self {
        self.embedded(space.clone(), 0, |result| {
            let one = Aff::constant(1);
            let all = [&one].into_iter().chain(&values);
            Images::Rows(all.map(|value| result.row_of(value, &space.parameters)).collect())
        })
    }

    /// The tuples without some dimensions.
    fn tuples_without(&self, dimensions: &Range<usize>) -> (Tuple, Tuple) {
        let Range { start, end } = *dimensions;
        assert!(start <= end && end <= self.dimension_count(), "there is no such dimension");
        let Space { domain, range, .. } = &self.space;
        let inputs = domain.len();
        let outputs = start.saturating_sub(inputs)..end.saturating_sub(inputs);
        let none = Tuple::none();
        (domain.spliced(start.min(inputs)..end.min(inputs), &none), range.spliced(outputs, &none))
    }

    /// Removes the dimensions, exactly. Tuples keep their names.
    ///
    /// ```
    /// use scoplab_presburger::Set;
    ///
    /// let rows: Set = "{ [x, i] : 10i <= x <= 10i + 2 }".parse()?;
    /// assert_eq!(rows.project_out(1..2).to_string(), "{ [x] : x mod 10 <= 2 }");
    /// # Ok::<(), scoplab_presburger::Error>(())
    /// ```
    pub fn project_out(&self, dimensions: Range<usize>) -> Self {
        let (domain, range) = self.tuples_without(&dimensions);
        if dimensions.is_empty() {
            return self.clone();
        }
        let kept = self.dimension_count() - dimensions.len();
        self.rearranged(domain, range, |k| match k {
            _ if k < dimensions.start => k,
            _ if k < dimensions.end => kept + k - dimensions.start,
            _ => k - dimensions.len(),
        })
    }

    /// Frees the dimensions, exactly; they stay in the tuple.
    pub fn eliminate(&self, dimensions: Range<usize>) -> Self {
        assert!(dimensions.end <= self.dimension_count(), "there is no such dimension");
        let columns = self.space.column(dimensions.start)..self.space.column(dimensions.end);
        self.with_parts(self.parts.iter().map(|part| part.hiding(columns.clone()).simplified()))
    }

    /// Turns the dimensions from `first` on into parameters with these names.
    pub fn dimensions_to_parameters<S: AsRef<str>>(&self, first: usize, names: &[S]) -> Self {
        let (domain, range) = self.tuples_without(&(first..first + names.len()));
        let new: Vec<Aff> = names.iter().map(|name| Aff::parameter(name.as_ref())).collect();
        let kept = (first..self.dimension_count() - names.len()).map(Aff::dimension);
        let values: Vec<Aff> = (0..first).map(Aff::dimension).chain(new).chain(kept).collect();
        self.substituted(domain, range, &values)
    }

    /// Adds unconstrained dimensions at a position; the new tuples have them.
    pub(super) fn widened(&self, domain: Tuple, range: Tuple, position: usize) -> Self {
        let count = domain.len() + range.len() - self.dimension_count();
        self.rearranged(domain, range, |k| if k < position { k } else { k + count })
    }
}

pub(super) fn parameter(name: &Name) -> Aff {
    Aff::of(Term::Parameter(name.clone()))
}
