//! Programs in two halves: scoplab compiles `NAME.c`, gcc compiles `NAME.gcc.c`, and together they
//! print what they do when gcc compiles both. A first line `// flags: …` in `NAME.c` adds flags.

use std::fs;

use crate::support::{Folder, c_files, can_run};

const ASSEMBLE: &str = "scoplab emit $ARGUMENTS -o half.s; $LINK half.s";
const COMPILE_C: &str = "scoplab emit $ARGUMENTS --target c -o half.c; $LINK half.c";

fn assert_agrees_with_gcc(engine: &str, flags: &str) {
    let scratch = Folder::with(&[]);
    let mut failures = Vec::new();
    let mut halves = c_files("tests/linked");
    halves.retain(|path| !path.to_string_lossy().ends_with(".gcc.c"));
    for ours in halves {
        let text = fs::read_to_string(&ours).unwrap();
        let own = text.lines().next().and_then(|line| line.strip_prefix("// flags:")).unwrap_or("");
        let openmp = if own.contains("--threads") { "-fopenmp" } else { "" };
        let theirs = ours.with_extension("gcc.c");
        let link =
            format!("gcc -w -Wno-psabi -ffp-contract=off -pthread {openmp} '{}'", theirs.display());
        let run = |build: &str| {
            let build = build
                .replace("$LINK", &link)
                .replace("$ARGUMENTS", &format!("'{}' {flags} {own}", ours.display()));
            scratch.shell(&format!("{build} -lm; OMP_NUM_THREADS=2 timeout 60 ./a.out"))
        };
        let expected = run(&format!("$LINK '{}'", ours.display())).output();
        assert!(!expected.is_empty(), "{ours:?} prints nothing");
        let outcome = run(engine);
        let is_clean = outcome.status == Some(0) && !outcome.stderr.contains("internal error");
        if !is_clean || outcome.stdout != expected {
            let (status, stdout, stderr) = (outcome.status, outcome.stdout, outcome.stderr);
            failures.push(format!(
                "{ours:?}: status {status:?}\n{stderr}expected:\n{expected}found:\n{stdout}"
            ));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn assembled_as_written_for_sse2() {
    if can_run("sse2") {
        assert_agrees_with_gcc(ASSEMBLE, "-O0 --cpu sse2");
    }
}

#[test]
fn assembled_after_forced_optimization() {
    if can_run("avx2") {
        assert_agrees_with_gcc(ASSEMBLE, "--force");
    }
}

#[test]
fn compiled_as_c() {
    if can_run("sse2") {
        assert_agrees_with_gcc(COMPILE_C, "--force");
    }
}
