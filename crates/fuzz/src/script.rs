//! Random scripts. A step stays only if scoplab accepts it, and must then keep every result.

use fastrand::Rng;
use scoplab_pipeline::Options;

use crate::compare::{attempt, open};
use crate::kernel::{Kernel, mentions};

const ATTEMPTS: usize = 8;
const MOST_STEPS: usize = 3;

/// `@` and `~` stand for loops, `A` for an array and `#` for a small number.
const STEPS: &[&str] = &[
    "interchange @ ~",
    "reverse @",
    "skew ~ by @",
    "shift @ by # for S0",
    "strip-mine @ by #",
    "tile @ ~ by #",
    "stripe @ by #",
    "fuse @",
    "distribute @",
    "reorder S1 S0",
    "split @ at n/2",
    "peel @ first",
    "peel @ last #",
    "unroll ~ by #",
    "unroll-and-jam @ by #",
    "vectorize ~",
    "vectorize @ by 4",
    "vectorize ~ lockstep",
    "vectorize-and-jam @ by 8",
    "parallelize @",
    "pack A in @",
    "expand s1",
    "expand t1",
    "auto",
];

/// The script of a file, if any of its kernels has steps.
pub fn of(kernels: &[Kernel]) -> Option<String> {
    let parts = kernels.iter().filter(|kernel| !kernel.script.is_empty());
    let text: String =
        parts.map(|it| format!("scop kernel_{}\n{}\n", it.seed, it.script.join("\n"))).collect();
    (!text.is_empty()).then_some(text)
}

/// Gives one kernel in four some steps.
pub fn add_steps(kernel: &mut Kernel, options: &Options) {
    let (mut random, body) = (Rng::with_seed(kernel.seed ^ 0x5c21_97a3), kernel.body.to_string());
    let loops: Vec<_> =
        ["i", "j", "k", "l"].into_iter().filter(|name| mentions(&body, name)).collect();
    if loops.is_empty() || random.u8(..4) > 0 {
        return;
    }
    for _ in 0..ATTEMPTS {
        let outer = random.usize(..loops.len());
        let step = STEPS[random.usize(..STEPS.len())]
            .replace('@', loops[outer])
            .replace('~', loops[(outer + 1).min(loops.len() - 1)])
            .replace('A', &kernel.arrays[random.usize(..kernel.arrays.len())].name.to_string())
            .replace('#', &random.u8(2..6).to_string());
        kernel.script.push(step);
        // A step that makes the optimizer fail stays, to be reported.
        let is_refused =
            attempt(None, || Ok(open(std::slice::from_ref(kernel), options).1.is_some()));
        match is_refused {
            Ok(true) => _ = kernel.script.pop(),
            Ok(false) if kernel.script.len() < MOST_STEPS => {}
            _ => return,
        }
    }
}
