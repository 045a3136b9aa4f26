//! Least and greatest values, plain and lexicographic.

use super::{Kind, Map, Relation, Set};
use crate::conjunction::Conjunction;
use crate::{Aff, Comparison, Error, Int, MultiAff, PwAff, PwMultiAff, Result, Tuple, trace};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Optimum<T = Int> {
    Empty,
    Unbounded,
    Value(T),
}

impl<K: Kind> Relation<K> {
    /// Of a map: the least output for each input. Fails with [`Error::Unbounded`].
    ///
    /// ```
    /// use scoplab_presburger::Set;
    ///
    /// let set: Set = "[n] -> { [i] : i >= 0 and i >= n }".parse()?;
    /// assert_eq!(set.lexmin()?.to_string(), "[n] -> { [0] : n <= 0; [n] : n > 0 }");
    /// # Ok::<(), scoplab_presburger::Error>(())
    /// ```
    pub fn lexmin(&self) -> Result<Self> {
        Ok(self.of_function(&self.lexmin_function()?))
    }

    pub fn lexmax(&self) -> Result<Self> {
        Ok(self.of_function(&self.lexmax_function()?))
    }

    fn of_function(&self, function: &PwMultiAff) -> Self {
        let graph = function.to_map().retupled(self.space.domain.clone(), self.space.range.clone());
        graph.aligned(&self.space).into_owned()
    }

    /// Of a set: a function of the parameters, with `Tuple::none()` as its domain.
    pub fn lexmin_function(&self) -> Result<PwMultiAff> {
        let _trace = trace::operation::<K>("lexmin", &[self]);
        self.lexicographic_optimum(Comparison::Less)
    }

    pub fn lexmax_function(&self) -> Result<PwMultiAff> {
        let _trace = trace::operation::<K>("lexmax", &[self]);
        self.lexicographic_optimum(Comparison::Greater)
    }

    fn lexicographic_optimum(&self, better: Comparison) -> Result<PwMultiAff> {
        let (domain, range) = (&self.space.domain, &self.space.range);
        let mut best = PwMultiAff::empty(domain.clone(), range.clone());
        for part in self.parts() {
            let own = self.optimum_of(part, better)?;
            if best.pieces().is_empty() {
                best = own;
                continue;
            }
            for (set, value) in own.pieces() {
                best.improve(set.clone(), value.clone(), better)?;
            }
        }
        Ok(best)
    }

    fn optimum_of(&self, part: &Conjunction, better: Comparison) -> Result<PwMultiAff> {
        let (domain, range) = (&self.space.domain, &self.space.range);
        let first_output = self.space.column(domain.len());
        let context_space = self.space.with_tuples(Tuple::none(), domain.clone());
        let mut function = PwMultiAff::empty(domain.clone(), range.clone());
        let (solutions, sign) = match better {
            Comparison::Less => (part.lexmin_solutions(first_output)?, 1),
            _ => (part.mirrored(first_output).lexmin_solutions(first_output)?, -1),
        };
        for solution in solutions {
            solution.context.spend_on_expansion()?;
            let rows = solution.values.ok_or(Error::Unbounded)?;
            let values =
                rows.iter().map(|row| solution.context.aff_of(row, self.parameters()) * sign);
            let values = MultiAff::new(domain.clone(), range.clone(), values.collect());
            let mut context = solution.context.normalized();
            context.remove_redundancies()?;
            function.add_piece(Set::new(context_space.clone(), [context]), values);
        }
        Ok(function)
    }

    /// The optimum on `domain` (a parameter set for a set), and the part of `domain` without one.
    pub fn partial_lexmin(&self, domain: &Set) -> Result<(PwMultiAff, Set)> {
        self.partial_optimum(domain, Comparison::Less)
    }

    pub fn partial_lexmax(&self, domain: &Set) -> Result<(PwMultiAff, Set)> {
        self.partial_optimum(domain, Comparison::Greater)
    }

    fn partial_optimum(&self, domain: &Set, better: Comparison) -> Result<(PwMultiAff, Set)> {
        self.space.domain.expect(domain.tuple())?;
        let function = self.restricted(domain, 0)?.lexicographic_optimum(better)?;
        let rest = domain.subtract(&function.domain())?;
        Ok((function, rest))
    }

    /// The least value of a set dimension or map output, as a function of parameters and inputs.
    pub fn dimension_min(&self, output: usize) -> Result<PwAff> {
        Ok(self.only_output(output).lexmin_function()?.output(0))
    }

    pub fn dimension_max(&self, output: usize) -> Result<PwAff> {
        Ok(self.only_output(output).lexmax_function()?.output(0))
    }

    fn only_output(&self, output: usize) -> Map {
        assert!(output < self.space.range.len(), "there is no output {output}");
        let inputs = self.space.domain.len();
        self.rearranged(self.space.domain.clone(), Tuple::anonymous(1), |k| match k {
            _ if k == inputs + output => inputs,
            _ if k == inputs => inputs + output,
            _ => k,
        })
    }

    /// The integer minimum over all elements and parameter values.
    ///
    /// ```
    /// use scoplab_presburger::{Aff, Optimum, Set};
    ///
    /// let set: Set = "[n] -> { [i] : 3i >= n >= 4 }".parse()?;
    /// assert_eq!(set.minimum(&Aff::dimension(0))?, Optimum::Value(2.into()));
    /// assert_eq!(set.maximum(&Aff::dimension(0))?, Optimum::Unbounded);
    /// # Ok::<(), scoplab_presburger::Error>(())
    /// ```
    pub fn minimum(&self, objective: &Aff) -> Result<Optimum> {
        let mut space = self.space.clone();
        space.declare_those_of([objective]);
        let mut least: Option<Int> = None;
        for part in self.aligned(&space).parts() {
            let mut part = part.clone();
            let row = part.row_of(objective, &space.parameters);
            match part.tableau()?.integer_minimum(&row)? {
                Optimum::Empty => {}
                Optimum::Unbounded => return Ok(Optimum::Unbounded),
                Optimum::Value(value) => least = least.into_iter().chain([value]).min(),
            }
        }
        Ok(least.map_or(Optimum::Empty, Optimum::Value))
    }

    pub fn maximum(&self, objective: &Aff) -> Result<Optimum> {
        Ok(match self.minimum(&-objective)? {
            Optimum::Value(value) => Optimum::Value(-value),
            other => other,
        })
    }
}
