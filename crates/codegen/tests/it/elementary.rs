//! The vector forms of `exp` and its kin keep their documented error bounds.
//!
//! `SCOPLAB_BATCHES` sets how many times each function gets 4,096 random inputs.

use scoplab_codegen::FloatMode;
use scoplab_codegen::x86::Syntax;

use crate::support::{listing, run, runnable_cpus};

/// In units of the last place.
const BOUNDS: [(&str, f64); 9] = [
    ("exp", 1.5),
    ("exp2", 1.5),
    ("log", 1.5),
    ("log2", 3.0),
    ("log10", 3.0),
    ("sin", 3.0),
    ("cos", 3.0),
    ("tanh", 3.0),
    ("pow", 1.5),
];

fn kernels(ty: &str, lanes: u32) -> String {
    let suffix = if ty == "float" { "f" } else { "" };
    let kernel = |(name, _)| {
        let arguments = if name == "pow" { "x[i], y[i]" } else { "x[i]" };
        format!(
            "void vector_{name}(long n, {ty} *restrict r, {ty} *x, {ty} *y) {{
               #pragma omp lanes({lanes})
               for (long i = 0; i < n; i += 1) r[i] = {name}{suffix}({arguments});
             }}\n"
        )
    };
    format!("#include <math.h>\n{}", BOUNDS.map(kernel).concat())
}

#[test]
fn errors_stay_within_their_bounds() {
    let batches = std::env::var("SCOPLAB_BATCHES").unwrap_or("16".into());
    let mut failures = Vec::new();
    for cpu in runnable_cpus() {
        for (ty, lanes) in [("float", 2), ("float", 16), ("double", 8)] {
            let code = listing(&kernels(ty, lanes), cpu, FloatMode::Fast, Syntax::Att).to_string();
            assert!(code.contains("psll"), "the functions are not inline");
            let files = [("kernels.s", &*code), ("ulps.c", include_str!("../programs/ulps.c"))];
            let double = format!("-DDOUBLE={}", u8::from(ty == "double"));
            let printed = run(&files, &["-O1", &double, &format!("-DBATCHES={batches}")]);
            assert_eq!(printed.lines().count(), BOUNDS.len());
            for (line, (_, bound)) in printed.lines().zip(BOUNDS) {
                let error: f64 = line.split(' ').nth(1).unwrap().parse().unwrap();
                let line = format!("{cpu:?}, {lanes} lanes of {ty}: {line}");
                println!("{line}");
                failures.extend((error > bound).then_some(line));
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}
