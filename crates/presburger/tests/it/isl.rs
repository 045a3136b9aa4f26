//! isl reads our results and compares them with its own; then we read isl's.

use scoplab_presburger::{Error, Literal, Result, budget};

use crate::support::{Case, ask_isl, larger_cases, random_cases, recorded_cases};

const STEPS: u64 = 20_000_000;

fn are_equal(ours: &str, theirs: &str) -> Result<bool> {
    match (Literal::parse_prefix(ours)?.0, Literal::parse_prefix(theirs)?.0) {
        (Literal::Sets(a), Literal::Sets(b)) => a.is_equal(&b),
        (Literal::Maps(a), Literal::Maps(b)) => a.is_equal(&b),
        _ => Ok(false),
    }
}

/// Returns how many cases were too hard for one of the two.
fn compare(cases: &[Case]) -> usize {
    let answer = |case| match budget::limit(STEPS, || Case::perform(case)) {
        Err(Error::Exhausted) => None,
        result => Some((result.unwrap(), case)),
    };
    let answers: Vec<(String, &Case)> = cases.iter().filter_map(answer).collect();
    let mut undecided = cases.len() - answers.len();
    for ((ours, case), reply) in answers.iter().zip(ask_isl("check", answers.iter().cloned())) {
        let (verdict, theirs) = reply.split_once('\t').unwrap();
        let Case { operation, operands, .. } = case;
        let story = format!("{operation} of {operands:#?}\nours: {ours}\nisl: {theirs}");
        assert!(["same", "failed"].contains(&verdict), "{verdict}: {story}");
        if verdict == "failed" {
            undecided += 1;
        } else if ours != theirs && !["gist", "affine_hull"].contains(&operation.as_str()) {
            let reread = budget::limit(STEPS, || are_equal(ours, theirs));
            assert!(matches!(reread, Ok(true) | Err(Error::Exhausted)), "{reread:?}: {story}");
        }
    }
    undecided
}

#[test]
fn random_operations_agree_with_isl() {
    let cases = random_cases(20 * crate::rounds());
    let undecided = compare(&cases);
    assert!(undecided * 20 <= cases.len(), "{undecided} of {} cases were too hard", cases.len());
}

#[test]
fn operations_on_larger_sets_agree_with_isl() {
    let cases = larger_cases(3 * crate::rounds());
    let undecided = compare(&cases);
    assert!(undecided * 4 <= cases.len(), "{undecided} of {} cases were too hard", cases.len());
}

#[test]
fn recorded_operations_agree_with_isl() {
    assert_eq!(compare(&recorded_cases()), 0);
}
