//! Random scripts on varied kernels, through every stage and view. `SCOPLAB_SEEDS=FIRST..END` runs
//! other seeds.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use scoplab_pipeline::report::{ComparisonOutcome, LoopNest, ScheduleNode, StepStatus};
use scoplab_pipeline::{Cpu, Options, Session, TextTarget};

use crate::manual::{checked_code, outcomes};
use crate::scripts::scripted;
use crate::session_with;

const PARAMETERS: &str = "int n, float C[restrict n][n], float A[restrict n][n], \
    float B[restrict n][n], float x[restrict n], float y[restrict n], int p[restrict n]";

/// `I`, `J` and `K` stand for loops from 0 to `n`.
const KERNELS: &[&str] = &[
    "I J { C[i][j] *= 2; K C[i][j] += A[i][k] * B[k][j]; }",
    "I J { float s = 0; K s += A[i][k] * B[j][k]; C[i][j] = s; }",
    "I for (int j = 0; j <= i; j++) { C[i][j] *= 3; K C[i][j] += A[i][k] * A[j][k]; }",
    "I { t = 0; J t += A[i][j] * x[j]; J y[j] += A[i][j] * t; }",
    "I J x[i] += A[i][j] * y[j]; I J y[i] += A[j][i] * x[j];",
    "I { t = x[i]; x[i] = y[i]; y[i] = t; }",
    "I J { float u = A[i][j], v = B[i][j]; A[i][j] = v; t = u; B[i][j] = u + t; } x[0] = t;",
    "I { for (int j = 0; j < i; j++) x[i] -= A[i][j] * x[j]; x[i] *= y[i]; }",
    "K I J A[i][j] = A[i][j] < A[i][k] + A[k][j] ? A[i][j] : A[i][k] + A[k][j];",
    "K { for (int i = 1; i < n - 1; i++) y[i] = (x[i - 1] + x[i + 1]) / 2;
         for (int i = 1; i < n - 1; i++) x[i] = (y[i - 1] + y[i + 1]) / 2; }",
    "for (int i = 1; i < n; i++) for (int j = 1; j < n - 1; j++)
       A[i][j] = (A[i - 1][j + 1] + A[i][j - 1]) / 2;",
    "for (int i = n - 1; i >= 0; i--) for (int j = 0; j < n; j += 3) {
       first: C[i][j] = A[j][i]; second: B[i][j] += C[i][j]; }",
    "I J { if (A[i][j] > 0) C[i][j] = A[i][j]; if (i == j) x[i] = B[i][j]; }",
    "I J C[i][j] = A[i][j > 0 ? j - 1 : 0] + A[i + 1 < n ? i + 1 : i][j];",
    "I J { p[j] += i; if (A[i][j] < y[i]) y[i] = A[i][j]; }",
    "I { float w[4]; for (int j = 0; j < 4; j++) w[j] = x[i] * j;
         J C[i][j] = w[0] * A[i][j] + w[3]; }",
    "for (int i = 0; i < n - 2; i++) for (int j = 0; j < n - 2; j++) { C[i][j] = 0;
       for (int k = 0; k < 3; k++) for (int l = 0; l < 3; l++) C[i][j] += A[i + k][j + l] * B[k][l]; }",
    "K for (int i = k + 1; i < n; i++) { A[i][k] *= x[k];
       for (int j = k + 1; j < n; j++) A[i][j] -= A[i][k] * A[k][j] / 64; }",
];

fn source(kernel: &str) -> String {
    let header = |i: char| format!("for (int {i} = 0; {i} < n; {i}++)");
    let body = "ijk"
        .chars()
        .fold(kernel.to_owned(), |body, i| body.replace(i.to_ascii_uppercase(), &header(i)));
    format!("float f({PARAMETERS}) {{ float t = 1; {body} return t; }}")
}

fn loop_names(node: &ScheduleNode) -> Vec<String> {
    let own = node.loops.iter().map(|it| it.name.clone());
    own.chain(node.children.iter().flat_map(loop_names)).collect()
}

fn random_step(random: &mut Rng, nest: &LoopNest) -> String {
    let mut loops = loop_names(&nest.tree);
    loops.push("i".into());
    let at = random.usize(..loops.len());
    let (a, b) = (&loops[at], &loops[(at + 1) % loops.len()]);
    let c = &loops[random.usize(..loops.len())];
    let [first, second] =
        [(); 2].map(|()| &nest.statements[random.usize(..nest.statements.len())].name);
    let mut pick = |words: &[&'static str]| words[random.usize(..words.len())];
    let (size, amount) = (pick(&["2", "3", "4", "8", "32"]), pick(&["-1", "1", "2"]));
    // These add loops and buffers that loop generation treats apart, and that `auto` adds too.
    let special = [
        format!("unroll-and-jam {a} by {}", pick(&["2", "3", "4"])),
        format!("vectorize-and-jam {a} by {}", pick(&["4", "8"])),
        format!("registers {a} {}", pick(&["unrolled", "lanes"])),
        format!("pack {} in {a}", pick(&["A", "B", "x"])),
        format!("expand {}", pick(&["t", "t", "u", "v", "s", "x"])),
    ];
    let plain = [
        format!("interchange {a} {b}"),
        format!("permute {c} {b} {a}"),
        format!("reverse {a}"),
        format!("reverse {a} for {first}"),
        format!("skew {b} by {amount}*{a}"),
        format!("skew {a} by {b}"),
        format!("shift {a} by {} for {first}", pick(&["1", "-2", "n"])),
        format!("strip-mine {a} by {size}"),
        format!("tile {a} {b} by {size}"),
        format!("stripe {a} by {size}"),
        format!("fuse {a} {c}"),
        format!("distribute {a}"),
        format!("distribute {a} after {first}"),
        format!("reorder {first} {second}"),
        format!("split {a} at {}", pick(&["n / 2", "2", "i", "n - 1"])),
        format!("peel {a} {}", pick(&["first", "last", "first 2"])),
        format!("unroll {a} {}", pick(&["", "by 2", "by 3"])),
        format!("vectorize {a} {}", pick(&["", "by 2", "lockstep"])),
        format!("parallelize {a}"),
        format!("privatize {} in {a}", pick(&["t", "u", "y"])),
        "flatten".into(),
    ];
    let steps = if random.u8(..3) == 0 { &special[..] } else { &plain };
    steps[random.usize(..steps.len())].clone()
}

/// Steps that were all taken, with `auto` anywhere among them.
fn random_script(random: &mut Rng, session_of: impl Fn(&str) -> Session) -> String {
    let mut script = String::from(["", "", "passes\n"][random.usize(..3)]);
    let mut report = session_of(&script).transform(None);
    let (length, auto_at, forces) = (random.usize(2..6), random.usize(..5), random.u8(..8) == 0);
    let mut has_tried_auto = false;
    for _ in 0..12 {
        let last = report.steps.last().map_or(&report.initial, |step| &step.after);
        let step = match !has_tried_auto && report.steps.len() >= auto_at {
            true => "auto".into(),
            false => random_step(random, last.as_ref().unwrap()),
        };
        has_tried_auto |= step == "auto";
        let longer = format!("{script}{}{step}\n", if forces { "force " } else { "" });
        println!("  {step}");
        let next = session_of(&longer).transform(None);
        if next.steps.iter().all(|step| step.after.is_some()) {
            (script, report) = (longer, next);
        }
        if report.steps.len() >= length {
            break;
        }
    }
    script
}

/// Gives the number of steps.
fn run_seed(seed: u64) -> usize {
    let random = &mut Rng::with_seed(seed);
    let source = source(KERNELS[seed as usize % KERNELS.len()]);
    let cpu = [Cpu::Sse2, Cpu::Avx2, Cpu::Avx512][random.usize(..3)];
    let options = Options { cpu, threads: random.bool(), allow_forced: true, ..Options::default() };
    println!("seed {seed}: {cpu:?}, threads {}\n{source}", options.threads);
    let session_of = |script: &str| {
        session_with(&source, Options { script: Some(script.into()), ..options.clone() })
    };
    let script = random_script(random, session_of);
    println!("script:\n{script}");
    let session = session_of(&script);
    let steps = session.transform(None).steps;
    session.analyze();
    session.space(&Default::default());
    for target in [TextTarget::X86, TextTarget::C, TextTarget::Jscop] {
        session.emit(target);
    }
    session.emit_wasm();
    let found = session.diagnostics();
    assert!(found.iter().all(|it| it.message.starts_with("this step is illegal")), "{found:#?}");
    if steps.iter().all(|step| step.status == StepStatus::Applied) {
        assert_eq!(outcomes(&session), [ComparisonOutcome::Identical]);
    }
    steps.len()
}

#[test]
fn random_scripts_compile_and_keep_the_results() {
    let seeds = std::env::var("SCOPLAB_SEEDS").map_or(0..2 * KERNELS.len() as u64, |range| {
        let (first, end) = range.split_once("..").expect("SCOPLAB_SEEDS=FIRST..END");
        first.parse().unwrap()..end.parse().unwrap()
    });
    let (mut steps, mut failed) = (0, Vec::new());
    for seed in seeds.clone() {
        match catch_unwind(AssertUnwindSafe(|| run_seed(seed))) {
            Ok(taken) => steps += taken,
            Err(_) => failed.push(seed),
        }
    }
    assert!(failed.is_empty(), "failed with the seeds {failed:?}");
    assert!(steps >= 2 * seeds.count(), "only {steps} steps were taken");
}

#[test]
fn statements_of_one_strip_may_have_different_register_tiles() {
    for script in [
        "skew j by i\nauto\nunroll-and-jam i by 4",
        "strip-mine k by 4\nregisters k_tile unrolled\nunroll-and-jam i by 3",
    ] {
        checked_code(&scripted(&source(KERNELS[0]), script));
    }
}
