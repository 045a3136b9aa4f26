//! Transitive closures (Verdoolaege, Cohen and Beletska, "Transitive closures of affine integer
//! tuple relations and their overapproximations").
//!
//! A path of `k` steps moves by a point of `k` times the set of one step's moves. That gives a
//! superset, which is exact if each of its paths is a step or a shorter path and a step.

use crate::count::polytope::Polytope;
use crate::{
    Aff, BasicSet, Constraint, Error, Map, MultiAff, Optimum, Polynomial, Result, Set, Tuple,
    UnionMap, budget,
};

/// For each attempt at an exact result.
const ATTEMPT_STEPS: u64 = 5_000_000;
/// Each doubles the length of the paths that are known.
const MOST_SQUARINGS: usize = 7;

/// A superset of a closure, and whether it is known to be the closure.
type Closure<M> = (M, bool);

impl UnionMap {
    /// All pairs that one or more steps join, or a superset; and whether it is known to be exact.
    ///
    /// ```
    /// use scoplab_presburger::UnionMap;
    ///
    /// let step: UnionMap = "[n] -> { [i] -> [i + 1] : 0 <= i < n }".parse()?;
    /// let (paths, is_exact) = step.transitive_closure()?;
    /// assert!(is_exact && paths.is_equal(&"[n] -> { [i] -> [j] : 0 <= i < j <= n }".parse()?)?);
    /// # Ok::<(), scoplab_presburger::Error>(())
    /// ```
    pub fn transitive_closure(&self) -> Result<Closure<UnionMap>> {
        let (mut paths, mut is_exact) = (self.coalesce()?, true);
        // Kleene's algorithm: paths may pass through one more tuple each time.
        for stop in self.range().iter().map(Set::tuple) {
            let part = |keep: &dyn Fn(bool, bool) -> bool| -> UnionMap {
                let is_kept = |it: &&Map| keep(it.domain_tuple() == stop, it.range_tuple() == stop);
                paths.iter().filter(is_kept).cloned().collect()
            };
            let (mut into, mut from) = (part(&|a, b| !a && b), part(&|a, b| a && !b));
            let mut next = part(&|a, b| !a && !b);
            let straight = from.clone();
            if let Some(cycle) = paths.get(stop, stop) {
                let (cycles, is_own_exact) = closure(cycle)?;
                is_exact &= is_own_exact;
                let cycles = UnionMap::from(cycles);
                into = into.union(&into.apply_range(&cycles)?).coalesce()?;
                from = from.union(&cycles.apply_range(&from)?);
                next = next.union(&cycles);
            }
            paths =
                next.union(&into.apply_range(&straight)?).union(&into).union(&from).coalesce()?;
        }
        Ok((paths, is_exact))
    }
}

fn attempt<T>(work: impl FnOnce() -> Result<Option<T>>) -> Result<Option<T>> {
    match budget::limit(ATTEMPT_STEPS, work) {
        Err(Error::Exhausted) => budget::spend(1).map(|()| None),
        result => result,
    }
}

fn closure(step: &Map) -> Result<Closure<Map>> {
    let ends = Map::from_domain_and_range(&step.domain(), &step.range())?;
    let superset = match attempt(|| by_moves(step, &ends).map(Some))? {
        Some((exact, true)) => return Ok((exact, true)),
        Some((superset, _)) => superset,
        None => ends,
    };
    let exact = match attempt(|| by_disjuncts(step))? {
        None => attempt(|| by_squaring(step))?,
        found => found,
    };
    Ok(exact.map_or((superset, false), |exact| (exact, true)))
}

/// For a relation whose paths are short.
fn by_squaring(step: &Map) -> Result<Option<Map>> {
    let mut paths = step.clone();
    for _ in 0..MOST_SQUARINGS {
        let longer = paths.apply_range(&paths)?;
        if longer.is_subset(&paths)? {
            return Ok(Some(paths));
        }
        paths = paths.union(&longer)?.coalesce()?;
    }
    Ok(None)
}

/// `(A ∪ B)+` is `A+ ∪ A* (B A*)+`, for each disjunct as `A` in turn.
fn by_disjuncts(step: &Map) -> Result<Option<Map>> {
    let step = step.coalesce()?;
    let exactly = |map: &Map| {
        let ends = Map::from_domain_and_range(&map.domain(), &map.range())?;
        match by_moves(map, &ends)? {
            (paths, true) => Ok(Some(paths)),
            _ if map.disjunct_count() < step.disjunct_count() => by_disjuncts(map),
            _ => Ok(None),
        }
    };
    for index in (0..step.disjunct_count()).filter(|_| step.disjunct_count() > 1) {
        let mut others = step.parts().to_vec();
        let Some(own) = exactly(&step.with_parts([others.remove(index)]))? else { continue };
        let others = step.with_parts(others);
        let onwards = others.union(&others.apply_range(&own)?)?.coalesce()?;
        if let Some(rest) = exactly(&onwards)? {
            return Ok(Some(own.union(&rest)?.union(&own.apply_range(&rest)?)?.coalesce()?));
        }
    }
    Ok(None)
}

/// `ends` has all pairs of a start and an end. One more dimension counts the steps.
fn by_moves(step: &Map, ends: &Map) -> Result<Closure<Map>> {
    let (tuple, length) = (step.domain_tuple(), step.domain_tuple().len());
    let (flat, one) = (Tuple::anonymous(length + 1), Tuple::anonymous(1));
    let counted = |map: &Map| {
        let wider = map.insert_inputs(length, &one).insert_outputs(length, &one);
        wider.with_domain_tuple(flat.clone()).with_range_tuple(flat.clone())
    };
    let moved = |k: usize| Aff::dimension(length + 1 + k) - Aff::dimension(k);
    let moves = MultiAff::new(flat.concat(&flat), flat.clone(), (0..=length).map(moved).collect());
    let stay = Map::identity(flat.clone());
    let mut paths = stay.clone();
    for disjunct in step.disjuncts()? {
        let single = disjunct.to_relation().deltas()?.with_tuple(Tuple::anonymous(length));
        for single in single.coalesce()?.disjuncts()? {
            let run = multiples(&single)?.preimage(&moves)?.split(flat.clone(), flat.clone());
            paths = paths.apply_range(&run.union(&stay)?.coalesce()?)?.coalesce()?;
        }
    }
    let paths = paths.constrain(&Constraint::non_negative(moved(length) - 1));
    let paths = paths.intersect(&counted(ends))?.coalesce()?;
    let step = counted(step).constrain(&Constraint::zero(moved(length) - 1));
    let from_zero = paths.fix_dimension(length, 0);
    let is_exact = from_zero.is_subset(&step.union(&from_zero.apply_range(&step)?)?)?;
    let plain = from_zero.project_out_outputs(length..length + 1).project_out(length..length + 1);
    let plain = plain.with_domain_tuple(tuple.clone()).with_range_tuple(ends.range_tuple().clone());
    Ok((plain.coalesce()?, is_exact))
}

/// A superset of the sums of one or more moves, each followed by their number.
fn multiples(moves: &BasicSet) -> Result<Set> {
    let length = moves.dimension_count();
    let mut constraints = moves.constraints();
    let mut everywhere = moves.to_relation();
    for name in moves.parameters() {
        everywhere = everywhere.project_out_parameter(name);
    }
    constraints.extend(everywhere.simple_hull()?.constraints());
    // The dimension after the moves is their number, and the floors come after that.
    let polytope = Polytope::new(0, length + 1, &constraints, &Polynomial::default())?;
    let (number, set) = (Aff::dimension(length), polytope.to_set());
    let mut sums = vec![Constraint::non_negative(&number - 1)];
    for Constraint { expression, is_equality } in &polytope.constraints {
        for side in [expression.clone()].into_iter().chain(is_equality.then(|| -expression)) {
            let offset = polytope.outer_part(&side);
            let most = match offset.as_constant() {
                _ if offset == side => {
                    sums.push(Constraint::non_negative(side));
                    continue;
                }
                Some(constant) => constant.clone(),
                None => match set.maximum(&offset)? {
                    Optimum::Value(most) => most,
                    _ => continue,
                },
            };
            // All steps but one add at most the greatest offset.
            sums.push(Constraint::non_negative(side + (&number - 1) * most));
        }
    }
    let width = set.dimension_count();
    Ok(Set::from_constraints(Tuple::anonymous(width), sums).project_out(length + 1..width))
}
