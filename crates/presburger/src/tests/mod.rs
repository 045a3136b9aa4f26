//! Every operation against the enumeration of points.
//!
//! `SCOPLAB_ROUNDS` multiplies the number of random cases.

mod functions;
mod maps;
mod meaning;
#[path = "../../tests/support/random.rs"]
mod random;
mod sets;
mod solvers;

use std::cell::Cell;
use std::collections::BTreeSet;

use fastrand::Rng;

use crate::{Int, Kind, Map, Point, Relation, Result, Set, budget};
use meaning::window;
use random::Formula;

thread_local! {
    /// Lowered to make small numbers take the paths for big ones.
    pub(crate) static WORD_BITS: Cell<u32> = const { Cell::new(62) };
    static INPUTS: Cell<String> = const { Cell::new(String::new()) };
}

/// Each is the value of the parameter and then the coordinates.
type Points = BTreeSet<Vec<i64>>;

/// Runs seeded cases, a quarter of them with two-bit words. Each must end within a budget.
fn for_seeds(count: u64, case: impl Fn(&mut Rng) -> Result<()>) {
    struct Report(u64);
    impl Drop for Report {
        fn drop(&mut self) {
            let inputs = INPUTS.take();
            if std::thread::panicking() {
                eprintln!("seed {}:\n{inputs}", self.0);
            }
        }
    }
    let rounds = std::env::var("SCOPLAB_ROUNDS").map_or(1, |text| text.parse().unwrap());
    for seed in 0..count * rounds {
        let _report = Report(seed);
        WORD_BITS.set(if seed % 4 == 3 { 2 } else { 62 });
        budget::limit(2_000_000_000, || case(&mut Rng::with_seed(seed))).unwrap();
    }
}

/// Shows a text if the case fails.
fn noted(text: String) -> String {
    INPUTS.set(INPUTS.take() + &text + "\n");
    text
}

fn enumerated(formula: &Formula, dimensions: usize) -> Points {
    window(dimensions + 1).filter(|point| formula.holds(point)).collect()
}

/// A set and its points within the window.
fn random_set(rng: &mut Rng, dimensions: usize, is_bounded: bool) -> Result<(Set, Points)> {
    let formula = Formula::random(rng, dimensions, is_bounded);
    Ok((noted(formula.set_text()).parse()?, enumerated(&formula, dimensions)))
}

/// A bounded map and its points.
fn random_map(rng: &mut Rng, inputs: usize, outputs: usize) -> Result<(Map, Points)> {
    let formula = Formula::random(rng, inputs + outputs, true);
    Ok((noted(formula.map_text(inputs)).parse()?, enumerated(&formula, inputs + outputs)))
}

fn point(values: &[i64]) -> Point {
    Point::new(values[1..].iter().copied()).with_parameter("n", values[0])
}

fn numbers(point: &Point) -> Vec<i64> {
    let all = point.parameter("n").into_iter().chain(&point.coordinates);
    all.map(|value| Int::to_i64(value).unwrap()).collect()
}

/// The points within the window, by membership tests.
fn visible<K: Kind>(relation: &Relation<K>) -> Points {
    let all = window(relation.dimension_count() + 1);
    all.filter(|values| relation.contains(&point(values)).unwrap()).collect()
}

/// All points of a bounded relation.
fn listed<K: Kind>(relation: &Relation<K>) -> Points {
    relation.points().unwrap().iter().map(numbers).collect()
}

#[track_caller]
fn assert_visible<K: Kind>(relation: &Relation<K>, expected: &Points) {
    let found = visible(relation);
    let wrong = found.symmetric_difference(expected).next();
    assert_eq!(wrong, None, "in {relation}");
}

#[track_caller]
fn assert_points<K: Kind>(relation: &Relation<K>, expected: impl IntoIterator<Item = Vec<i64>>) {
    let (found, expected) = (listed(relation), expected.into_iter().collect());
    let wrong = found.symmetric_difference(&expected).next();
    assert_eq!(wrong, None, "in {relation}");
}
