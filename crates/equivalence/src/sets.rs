//! Sets over unnamed dimensions, where a set of fewer dimensions constrains the first ones.

use scoplab_presburger::{Aff, Constraint, Int, MultiAff, Point, Result, Set, Tuple};

/// A value for each of some sets.
pub type Cases<T> = Vec<(Set, T)>;

pub fn universe(dimensions: usize) -> Set {
    Set::universe(Tuple::anonymous(dimensions))
}

pub fn empty(dimensions: usize) -> Set {
    Set::empty(Tuple::anonymous(dimensions))
}

pub fn everywhere<T>(value: T) -> Cases<T> {
    vec![(universe(0), value)]
}

pub fn dimensions(range: std::ops::Range<usize>) -> Vec<Aff> {
    range.map(Aff::dimension).collect()
}

/// The number of dimensions that an expression needs.
pub fn depth_of(aff: &Aff) -> usize {
    aff.last_dimension().map_or(0, |last| last + 1)
}

pub fn satisfying(constraint: Constraint) -> Set {
    Set::from_constraints(Tuple::anonymous(depth_of(&constraint.expression)), [constraint])
}

pub fn non_negative(aff: Aff) -> Set {
    satisfying(Constraint::non_negative(aff))
}

pub fn lift(set: &Set, dimensions: usize) -> Set {
    match dimensions.saturating_sub(set.dimension_count()) {
        0 => set.clone(),
        more => set.append_dimensions(&Tuple::anonymous(more)),
    }
}

/// Without the last dimensions that it leaves free.
pub fn lower(set: &Set) -> Set {
    let count = set.dimension_count();
    let needed = (0..count).rfind(|&k| set.involves_dimension(k)).map_or(0, |last| last + 1);
    project(set, needed)
}

/// Onto the first dimensions.
pub fn project(set: &Set, dimensions: usize) -> Set {
    set.project_out(dimensions..set.dimension_count()).with_tuple(Tuple::anonymous(dimensions))
}

fn aligned(a: &Set, b: &Set) -> (Set, Set) {
    (lift(a, b.dimension_count()), lift(b, a.dimension_count()))
}

pub fn meet(a: &Set, b: &Set) -> Result<Set> {
    let (a, b) = aligned(a, b);
    if b.is_plainly_universe() { Ok(a) } else { a.intersect(&b) }
}

pub fn join(a: &Set, b: &Set) -> Result<Set> {
    let (a, b) = aligned(a, b);
    a.union(&b)
}

pub fn minus(a: &Set, b: &Set) -> Result<Set> {
    let (a, b) = aligned(a, b);
    a.subtract(&b)
}

pub fn is_within(a: &Set, b: &Set) -> Result<bool> {
    let (a, b) = aligned(a, b);
    Ok(b.is_plainly_universe() || a.is_subset(&b)?)
}

/// `None` if they have no element in common.
pub fn overlap(a: &Set, b: &Set) -> Result<Option<Set>> {
    let both = meet(a, b)?;
    Ok((!both.is_empty()?).then_some(both))
}

/// A simpler set with the same elements within the context.
pub fn gist(set: &Set, context: &Set) -> Result<Set> {
    let (set, context) = aligned(set, context);
    Ok(lower(&set.gist(&context)?))
}

/// The points of so many dimensions whose coordinates lie in the set.
pub fn pull(set: &Set, coordinates: &[Aff], dimensions: usize) -> Result<Set> {
    let outputs = coordinates[..set.dimension_count()].to_vec();
    set.preimage(&MultiAff::new(Tuple::anonymous(dimensions), set.tuple().clone(), outputs))
}

pub fn pull_all(affs: &[Aff], coordinates: &[Aff]) -> Vec<Aff> {
    affs.iter().map(|aff| aff.pullback(coordinates)).collect()
}

/// The coordinates of the set's points.
pub fn image(set: &Set, coordinates: &[Aff]) -> Result<Set> {
    let range = Tuple::anonymous(coordinates.len());
    set.apply(&MultiAff::new(set.tuple().clone(), range, coordinates.to_vec()).to_map())
}

pub fn is_zero(aff: &Aff) -> bool {
    aff.as_constant().is_some_and(Int::is_zero)
}

/// The part of the set on which the expression is not zero.
pub fn where_nonzero(set: &Set, aff: &Aff) -> Result<Set> {
    meet(set, &join(&non_negative(aff - 1), &non_negative(-aff - 1))?)
}

pub fn is_zero_on(set: &Set, aff: &Aff) -> Result<bool> {
    Ok(is_zero(aff) || where_nonzero(set, aff)?.is_empty()?)
}

/// The same elements in few disjuncts. Coalescing merges two at a time, and misses some convex unions.
pub fn tidy(set: &Set) -> Result<Set> {
    let set = set.coalesce()?;
    if set.disjunct_count() > 1 {
        let hull = set.unshifted_simple_hull()?.to_relation();
        if hull.is_subset(&set)? {
            return hull.remove_redundancies();
        }
    }
    Ok(set)
}

/// The least value of the last dimension, as a function of the others.
pub fn least(set: &Set) -> Result<Cases<Aff>> {
    let outer = Tuple::anonymous(set.dimension_count() - 1);
    let function = set.split(outer, Tuple::anonymous(1)).lexmin_function()?;
    let function = if function.pieces().len() > 1 { function.coalesce()? } else { function };
    let piece = |(set, value): &(Set, MultiAff)| (set.clone(), value.outputs()[0].clone());
    Ok(function.pieces().iter().map(piece).collect())
}

/// A parameter without a value in the point is one that its set leaves free, so zero will do.
pub fn value_at(aff: &Aff, point: &Point) -> Result<Int> {
    aff.evaluate(&with_parameters(point, &aff.parameters()))
}

pub fn with_parameters(point: &Point, names: &[scoplab_presburger::Name]) -> Point {
    let missing = names.iter().filter(|name| point.parameter(name).is_none());
    missing.fold(point.clone(), |point, name| point.with_parameter(name, 0))
}

/// The greatest common divisor of the coefficients and the constant.
pub fn content(aff: &Aff) -> Int {
    let dimensions = aff.dimension_terms().map(|term| term.1);
    let others = aff.parameter_terms().map(|term| term.1).chain(aff.floor_terms().map(|it| it.1));
    dimensions.chain(others).fold(aff.constant_term().abs(), |all, factor| all.gcd(factor))
}

/// The terms, and then the constant, each as a factor of an expression with the coefficient one.
pub fn terms(aff: &Aff) -> Vec<(Aff, Int)> {
    let dimensions = aff.dimension_terms().map(|(k, factor)| (Aff::dimension(k), factor));
    let parameters = aff.parameter_terms().map(|(name, factor)| (Aff::parameter(name), factor));
    let floors =
        aff.floor_terms().map(|(it, factor)| (it.numerator.floor_div(&it.denominator), factor));
    let all = dimensions.chain(parameters).chain(floors);
    let all = all.chain([(Aff::constant(1), aff.constant_term())]);
    all.filter(|term| !term.1.is_zero()).map(|(unit, factor)| (unit, factor.clone())).collect()
}

/// The quotient of those terms that the divisor divides.
pub fn whole_quotient(aff: &Aff, divisor: &Int) -> Aff {
    let whole = terms(aff).into_iter().filter(|term| term.1.modulo(divisor).is_zero());
    whole.fold(Aff::default(), |sum, (unit, factor)| sum + unit * factor.floor_div(divisor))
}
