//! A short seeded run. `cargo xtask fuzz` runs longer, and shrinks what fails.

use clap::ValueEnum;
use scoplab_fuzz::{Engine, Family, Form, Loop, Nest, SmallRows, Tally, run_batch};

/// The prover takes too long for whole batches.
fn engines() -> Vec<Engine> {
    let (engines, missing): (Vec<_>, Vec<_>) =
        Engine::value_variants().iter().partition(|engine| engine.is_available());
    if !missing.is_empty() {
        eprintln!("skipped, since this machine cannot run them: {missing:?}");
    }
    engines.into_iter().filter(|&engine| engine != Engine::Prover).collect()
}

fn assert_agreement<K: Family>(family: &str, batches: u64) -> Tally {
    let (mut engines, mut tally) = (engines(), Tally::default());
    for batch in 0..batches {
        // Mapping takes as long as all the rest.
        if family != "nests" || batch > 0 {
            engines.retain(|engine| !matches!(engine, Engine::Gpu | Engine::Cuda));
        }
        let cases = run_batch::<K>(batch * K::BATCH..(batch + 1) * K::BATCH, &engines, &mut tally);
        let failures: Vec<_> = cases.iter().map(|it| (it.kernel.seed(), &it.failure)).collect();
        let command = format!("cargo xtask fuzz --family {family} --seed SEED --count 1");
        assert!(failures.is_empty(), "see `{command}`: {failures:?}");
    }
    tally
}

#[test]
fn all_engines_agree_on_random_loops() {
    let tally = assert_agreement::<Loop>("loops", 1);
    assert_eq!(tally.dropped, 0, "{tally}");
    assert!(tally.vectorized * 10 > tally.agreed, "{tally}");
}

#[test]
fn all_engines_agree_on_random_nests() {
    let tally = assert_agreement::<Nest>("nests", 3);
    assert!(tally.dropped * 10 < tally.agreed, "{tally}");
    assert!(tally.rewritten * 2 > tally.agreed, "{tally}");
    assert!(tally.on_gpu as u64 * 2 > Nest::BATCH, "{tally}");
    assert!(tally.scripted > 0, "{tally}");
    assert!(tally.contracted > 0 || !Engine::Avx2.is_available(), "{tally}");
    assert!(tally.vectorized * 4 > tally.agreed, "{tally}");
}

#[test]
fn all_engines_agree_on_random_forms() {
    let tally = assert_agreement::<Form>("forms", 1);
    assert_eq!(tally.dropped, 0, "{tally}");
    assert!(tally.rewritten * 2 > tally.agreed, "{tally}");
}

#[test]
fn all_engines_agree_on_random_rows_of_small_sizes() {
    let tally = assert_agreement::<SmallRows>("sizes", 1);
    assert_eq!(tally.dropped, 0, "{tally}");
    assert!(tally.specialized * 2 > tally.agreed, "{tally}");
}

#[test]
fn the_prover_finds_no_difference_in_random_nests() {
    let mut tally = Tally::default();
    let cases = run_batch::<Nest>(0..3, &[Engine::Prover], &mut tally);
    assert!(cases.is_empty(), "{:?}", cases[0].failure);
    assert!(tally.proved > 0, "{tally}");
}
