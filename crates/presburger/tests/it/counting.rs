//! Counts, sums, bounds and closures of random sets, against their enumerated points.

use fastrand::Rng;
use scoplab_presburger::{
    Error, Int, Map, Point, PwPolynomial, Rational, Result, Set, Side, Tuple, UnionMap, budget,
};

const STEPS: u64 = 30_000_000;

/// A bounded set of one to four dimensions in the parameters `n` and `m`, as a tuple and a condition.
fn random_set(rng: &mut Rng) -> (String, String) {
    let names = &["i", "j", "k", "l"][..[1, 2, 2, 2, 3, 3, 3, 4][rng.usize(..8)]];
    let form = |rng: &mut Rng, names: &[&str], terms: usize| {
        let all = [names, names, &["n", "m"]].concat();
        let term = |_| {
            let factor = [1, -1, 1, -1, 1, -1, 2, -2, 3, -5][rng.usize(..10)];
            format!("{factor}*{} + ", all[rng.usize(..all.len())])
        };
        (0..terms).map(term).collect::<String>() + &rng.i64(-2..6).to_string()
    };
    let mut conditions = Vec::new();
    for (depth, name) in names.iter().enumerate() {
        let (lower, upper) = (usize::from(rng.u32(..4) == 0), rng.usize(..2));
        let (lower, upper) = (form(rng, &names[..depth], lower), form(rng, &names[..depth], upper));
        let (factor, size) = ([1, 1, 1, 1, 2, 3][rng.usize(..6)], ["n", "m"][rng.usize(..2)]);
        conditions.push(format!("{lower} <= {factor}*{name} <= {size} + {upper}"));
    }
    for _ in 0..rng.usize(..if names.len() < 3 { 3 } else { 2 }) {
        let (a, b, divisor) = (form(rng, names, 2), form(rng, names, 1), rng.i64(2..5));
        conditions.push(match rng.u32(..8) {
            0 => format!("({a}) mod {divisor} = 0"),
            1 => format!("({a}) mod {} <= 1", divisor + 1),
            2 => format!("({a} >= 0 or {b} >= 3)"),
            3 => format!("(exists e : 0 <= e <= {divisor} and {a} = {divisor}e + {b})"),
            4 => format!("{a} = {b}"),
            _ => format!("{a} + {b} >= 0"),
        });
    }
    (names.join(", "), conditions.join(" and "))
}

/// Calls `check` with some values of the parameters, and the points that the set then has.
fn for_some_sizes(
    rng: &mut Rng,
    set: &Set,
    mut check: impl FnMut(&Point, Vec<Point>) -> Result<()>,
) -> Result<()> {
    for _ in 0..4 {
        let (n, m) = (rng.i64(-2..8), rng.i64(-2..8));
        let points = set.fix_parameter("n", n).fix_parameter("m", m).points()?;
        check(&Point::default().with_parameter("n", n).with_parameter("m", m), points)?;
    }
    Ok(())
}

/// Few cases may run out of steps.
fn campaign(cases: u64, case: impl Fn(&mut Rng) -> Result<()>) {
    let cases = cases * crate::rounds();
    let is_hard = |seed: &u64| match budget::limit(STEPS, || case(&mut Rng::with_seed(*seed))) {
        Err(Error::Exhausted) => true,
        result => result.map(|()| false).unwrap(),
    };
    let hard: Vec<u64> = (0..cases).filter(is_hard).collect();
    println!("{} of {cases} cases ran out of steps: {hard:?}", hard.len());
    assert!(hard.len() as u64 * 50 <= cases, "{hard:?}");
}

#[test]
fn counts_of_sets_agree_with_enumeration() {
    campaign(400, |rng| {
        let (tuple, condition) = random_set(rng);
        let set: Set = format!("[n, m] -> {{ [{tuple}] : {condition} }}").parse()?;
        let count = set.count()?;
        let reread: PwPolynomial = count.to_string().parse()?;
        for_some_sizes(rng, &set, |sizes, points| {
            let expected = Rational::from(Int::from(points.len()));
            assert_eq!(count.evaluate(sizes)?, expected, "{set} at {sizes}: {count}");
            assert_eq!(reread.evaluate(sizes)?, expected, "{count} read as {reread}");
            Ok(())
        })
    });
}

#[test]
fn counts_of_maps_agree_with_enumeration() {
    campaign(100, |rng| {
        let (tuple, condition) = random_set(rng);
        let set: Set = format!("[n, m] -> {{ [{tuple}] : {condition} }}").parse()?;
        let outputs = Tuple::anonymous(set.dimension_count() - 1);
        let count = set.split(Tuple::anonymous(1), outputs).count()?;
        for_some_sizes(rng, &set, |sizes, points| {
            for first in (-2..6).map(Int::from) {
                let expected = points.iter().filter(|it| it.coordinates[0] == first).count();
                let input = Point { coordinates: vec![first], ..sizes.clone() };
                assert_eq!(count.evaluate(&input)?, Int::from(expected).into(), "{set} at {input}");
            }
            Ok(())
        })
    });
}

#[test]
fn sums_and_bounds_agree_with_enumeration() {
    campaign(100, |rng| {
        let (tuple, condition) = random_set(rng);
        let last = &tuple[tuple.len() - 1..];
        let weights = ["i - 2/3 * X", "i * X", "i^2 - n * X", "floor(i/2) + X", "X * (m - X)"];
        let weight = weights[rng.usize(..weights.len())].replace('X', last);
        let everywhere: PwPolynomial = format!("[n, m] -> {{ [{tuple}] -> {weight} }}").parse()?;
        let set: Set = format!("[n, m] -> {{ [{tuple}] : {condition} }}").parse()?;
        let function = everywhere.intersect_domain(&set.clone().into())?;
        let (sum, side) = (function.sum()?, if rng.bool() { Side::Upper } else { Side::Lower });
        let bound = function.bound(side)?;
        let support = function.domain().iter().next().cloned();
        for_some_sizes(rng, &support.unwrap_or(set), |sizes, points| {
            let values = points.iter().map(|point| everywhere.evaluate(point));
            let values = values.collect::<Result<Vec<_>>>()?;
            let total = values.iter().fold(Rational::ZERO, |all, value| &all + value);
            assert_eq!(sum.evaluate(sizes)?, total, "{function} at {sizes}");
            let place = Set::universe(Tuple::none()).singleton(sizes).into();
            let limit = bound.at(&place)?.unwrap().evaluate(sizes)?;
            let best = if side == Side::Upper { values.iter().max() } else { values.iter().min() };
            if let Some(best) = best.filter(|best| **best != limit) {
                let is_beyond = (limit > *best) == (side == Side::Upper);
                assert!(is_beyond && !bound.is_tight(), "{function} at {sizes}: {bound}");
            }
            Ok(())
        })
    });
}

#[test]
fn the_steps_of_a_count_hardly_grow_with_its_numbers() {
    let steps = |digits: u32| {
        let (a, b) = (10_i64.pow(digits) + 3, 7 * 10_i64.pow(digits - 1) + 1);
        let text = format!("{{ [i, j, k] : i, j, k >= 0 and {a}i + {b}j + 3k <= {a} * {b} }}");
        let before = budget::used();
        text.parse::<Set>().unwrap().count().unwrap();
        budget::used() - before
    };
    assert!(steps(8) < 30 * steps(2), "{} and {}", steps(2), steps(8));
}

#[test]
fn closures_agree_with_a_search_of_the_graph() {
    const SIDE: usize = 4;
    let exact = std::cell::Cell::new(0);
    campaign(50, |rng| {
        let step = |rng: &mut Rng| {
            let mut shift = || ["", " + 1", " - 1", " + 2"][rng.usize(..4)];
            let (a, b) = (shift(), shift());
            let guard = ["true", "i <= j", "j mod 2 = 0", "i < n", "j = n"][rng.usize(..5)];
            let k = if rng.u32(..6) == 0 { "j" } else { "i" };
            format!("[i, j] -> [k = {k}{a}, l = j{b}] : 0 <= i, j, k, l < {SIDE} and {guard}")
        };
        let steps: Vec<String> = (0..rng.usize(1..3)).map(|_| step(rng)).collect();
        let step: Map = format!("[n] -> {{ {} }}", steps.join("; ")).parse()?;
        let (closure, is_exact) = UnionMap::from(step.clone()).transitive_closure()?;
        exact.set(exact.get() + u64::from(is_exact));
        let n = rng.i64(0..4);
        let matrix = |map: Option<&Map>| {
            let mut joined = [0_u32; SIDE * SIDE];
            for point in map.map_or(Ok(Vec::new()), |it| it.fix_parameter("n", n).points())? {
                let at = |k: usize| point.coordinates[k].to_i64().unwrap() as usize;
                joined[at(0) * SIDE + at(1)] |= 1 << (at(2) * SIDE + at(3));
            }
            Ok(joined)
        };
        let (mut paths, found) = (matrix(Some(&step))?, matrix(closure.iter().next())?);
        for stop in 0..paths.len() {
            let onwards = paths[stop];
            paths.iter_mut().filter(|row| **row & 1 << stop != 0).for_each(|row| *row |= onwards);
        }
        assert!(paths.iter().zip(found).all(|(row, found)| row & !found == 0), "{step}: {closure}");
        assert!(!is_exact || paths == found, "{step}: {closure}");
        Ok(())
    });
    assert!(exact.get() >= 45 * crate::rounds(), "only {} were exact", exact.get());
}
