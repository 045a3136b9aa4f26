//! The speed of compilation, guarded by the solvers' counts of steps, which no load changes.

use std::fs;

use scoplab_presburger::budget;

use crate::session;

fn steps(source: &str) -> u64 {
    let before = budget::used();
    let analysis = session(source).analyze();
    assert!(analysis.scops.iter().all(|scop| !scop.transformations.is_empty()), "{source}");
    budget::used() - before
}

#[test]
fn kernels_stay_within_about_twice_their_usual_steps() {
    let ceilings = [
        ("gemm", 150_000),
        ("3mm", 450_000),
        ("lu", 750_000),
        ("jacobi-2d", 500_000),
        ("nussinov", 450_000),
    ];
    let over = ceilings.into_iter().filter_map(|(name, ceiling)| {
        let path =
            format!("{}/../../tests/benchmarks/classic/{name}.c", env!("CARGO_MANIFEST_DIR"));
        let steps = steps(&fs::read_to_string(path).unwrap());
        (steps > ceiling).then_some((name, steps))
    });
    assert_eq!(over.collect::<Vec<_>>(), []);
}

#[test]
fn ten_times_the_independent_nests_take_about_ten_times_the_steps() {
    let nest = |k| {
        format!("for (i = 1; i < N; i++) for (j = 1; j < N; j++) A{k}[j][i] += A{k}[j - 1][i];")
    };
    let of_nests = |count| steps(&(0..count).map(nest).collect::<String>());
    let (few, many) = (of_nests(4), of_nests(40));
    assert!(many < 13 * few, "{few} and {many}");
}
