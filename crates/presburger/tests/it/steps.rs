//! Speed, guarded by counts of steps, which are the same on every machine.

use scoplab_presburger::{Error, Set, budget};

use crate::support::{Case, random_cases, recorded_cases};

fn steps(cases: &[Case]) -> u64 {
    let start = budget::used();
    cases.iter().for_each(|case| drop(case.perform().unwrap()));
    budget::used() - start
}

#[test]
fn operations_take_no_more_steps_than_they_need() {
    let (recorded, random) = (steps(&recorded_cases()), steps(&random_cases(50)));
    assert!(recorded <= 200_000 && random <= 2_200_000, "{recorded} and {random} steps");
}

#[test]
fn an_inner_limit_cannot_exceed_an_outer_one_and_neither_outlasts_its_work() {
    let set: Set = "{ [i, j] : 0 <= j < i < 50 }".parse().unwrap();
    let count = || set.points().map(|points| points.len());
    assert_eq!(budget::limit(100, || budget::limit(u64::MAX, count)), Err(Error::Exhausted));
    assert_eq!(count(), Ok(50 * 49 / 2));
}
