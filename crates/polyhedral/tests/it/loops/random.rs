//! Random domains and nests, as text.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

/// Tries a seeded run of cases; `PROPTEST_CASES` asks for more.
pub fn for_all<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |text| text.parse().unwrap());
    let config =
        Config { cases, failure_persistence: None, max_shrink_iters: 200, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let result = runner.run(&strategy, |value| {
        test(value);
        Ok(())
    });
    if let Err(failure) = result {
        panic!("{failure}");
    }
}

/// A small affine expression in these names.
pub fn affine(names: &'static [&'static str], largest: i64) -> impl Strategy<Value = String> {
    let factor = prop_oneof![2 => Just(0), 3 => -largest..=largest];
    (vec(factor, names.len()), -3..=3i64).prop_map(move |(factors, constant)| {
        let terms = factors.iter().zip(names).filter(|(factor, _)| **factor != 0);
        terms.fold(constant.to_string(), |sum, (factor, name)| {
            format!("{sum} {} {}*{name}", if *factor < 0 { '-' } else { '+' }, factor.abs())
        })
    })
}

/// A bounded union in `i` and `j`, with slanted sides, strides and holes.
pub fn awkward_domain() -> impl Strategy<Value = String> {
    const NAMES: &[&str] = &["i", "j", "n"];
    let constraint = prop_oneof![
        4 => affine(NAMES, 3).prop_map(|aff| format!("{aff} >= 0")),
        1 => affine(NAMES, 2).prop_map(|aff| format!("{aff} = 0")),
        2 => (affine(NAMES, 2), 2..5).prop_map(|(aff, by)| format!("({aff}) mod {by} = 0")),
        1 => (affine(NAMES, 2), 3..6).prop_map(|(aff, by)| format!("({aff}) mod {by} <= 1")),
    ];
    let part = vec(constraint, 0..3).prop_map(|constraints| {
        constraints
            .iter()
            .fold("-2 <= i <= n and -3 <= j < n".to_owned(), |all, c| format!("{all} and {c}"))
    });
    vec(part, 1..3).prop_map(|parts| format!("({})", parts.join(") or (")))
}

#[derive(Clone, Debug)]
pub struct RandomStatement {
    pub domain: String,
    pub position: Vec<usize>,
    pub reads: Vec<String>,
    pub write: String,
}

/// Up to three statements in imperfect, triangular nests, many of them updates.
pub fn nest() -> impl Strategy<Value = Vec<RandomStatement>> {
    let index = || (0..3usize, prop_oneof![4 => Just(0), 1 => -1..=1i64]);
    let element = || (0..3usize, index(), index());
    let statement = (1..=3usize, 0..4usize, vec(element(), 1..4), any::<bool>());
    (vec(statement, 1..4), 0..5usize).prop_map(|(statements, shape)| {
        let bounds = [
            "0 <= i < n",
            ["0 <= j < n", "0 <= j <= i", "i < j < n", "1 <= j < n - 1", "0 <= j < n"][shape],
            ["0 <= k < n", "0 <= k < j", "0 <= k < n", "0 <= k < i", "0 <= k < 3"][shape],
        ];
        let mut previous: Vec<usize> = Vec::new();
        let mut result = Vec::new();
        for (number, (depth, shared, elements, is_update)) in statements.into_iter().enumerate() {
            let names = &["i", "j", "k"][..depth];
            let shared = shared.min(depth).min(previous.len().saturating_sub(1));
            previous.truncate(shared);
            previous.resize(depth + 1, number);
            let index =
                |(name, offset): (usize, i64)| format!("{} + 1 + ({offset})", names[name % depth]);
            let text = |(array, row, column)| {
                format!("{}[{}, {}]", ["A", "B", "C"][array], index(row), index(column))
            };
            let mut reads: Vec<String> = elements.into_iter().map(text).collect();
            let write = if is_update { reads[0].clone() } else { reads.remove(0) };
            let domain = format!(
                "[n] -> {{ S{number}[{}] : {} }}",
                names.join(", "),
                bounds[..depth].join(" and ")
            );
            result.push(RandomStatement { domain, position: previous.clone(), reads, write });
        }
        result
    })
}
