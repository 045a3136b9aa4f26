//! A short seeded run. `cargo xtask fuzz` runs longer, and shrinks what fails.

use clap::ValueEnum;
use scoplab_fuzz::{BATCH, Engine, Tally, run_batch};

#[test]
fn all_engines_agree_on_random_kernels() {
    let (engines, missing): (Vec<_>, Vec<_>) =
        Engine::value_variants().iter().partition(|engine| engine.is_available());
    if !missing.is_empty() {
        eprintln!("skipped, since this machine cannot run them: {missing:?}");
    }
    let mut tally = Tally::default();
    for batch in 0..3 {
        let cases = run_batch(batch * BATCH..(batch + 1) * BATCH, &engines, &mut tally);
        let failures: Vec<_> = cases.iter().map(|case| (case.kernel.seed, &case.failure)).collect();
        assert!(failures.is_empty(), "see `cargo xtask fuzz --seed SEED --count 1`: {failures:?}");
    }
    assert!(tally.dropped * 10 < tally.agreed, "{tally}");
    assert!(tally.rewritten * 2 > tally.agreed, "{tally}");
    assert!(tally.scripted > 0, "{tally}");
    assert!(tally.contracted > 0 || !engines.contains(&Engine::Avx2), "{tally}");
    assert!(tally.vectorized * 4 > tally.agreed, "{tally}");
}
