//! Whole programs print their `.out` on every engine. A first line `// flags: …` adds flags.

use std::fs;
use std::io::Write;

use crate::support::{Folder, c_files, can_run};

const FOLDERS: [&str; 3] = ["tests/corpus", "tests/language", "tests/regressions"];

const INTERPRET: &str = "scoplab run $ARGUMENTS";
const ASSEMBLE: &str = "scoplab emit $ARGUMENTS -o a.s; gcc a.s -lm -fopenmp; ./a.out";
const COMPILE_C: &str =
    "scoplab emit $ARGUMENTS --target c -o a.c; gcc -w -ffp-contract=off a.c -lm -fopenmp; ./a.out";

fn assert_outputs(folders: &[&str], engine: &str, flags: &[&str]) {
    let scratch = Folder::with(&[]);
    let mut failures = Vec::new();
    for path in folders.iter().flat_map(|folder| c_files(folder)) {
        let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
        let own = text.lines().next().and_then(|line| line.strip_prefix("// flags:")).unwrap_or("");
        if engine == ASSEMBLE && own.contains("avx512") && !can_run("avx512") {
            continue;
        }
        let arguments = format!("'{}' {} {own}", path.display(), flags.join(" "));
        let outcome = scratch.shell(&engine.replace("$ARGUMENTS", &arguments));
        let expected = fs::read(path.with_extension("out")).unwrap();
        let is_right = outcome.stdout == String::from_utf8_lossy(&expected);
        if !is_right || outcome.status != Some(0) || outcome.stderr.contains("internal error") {
            let (status, stderr) = (outcome.status, outcome.stderr);
            failures.push(format!(
                "{arguments}: right output: {is_right}, status {status:?}\n{stderr}"
            ));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn interpreted_as_written() {
    assert_outputs(&FOLDERS, INTERPRET, &["-O0"]);
}

#[test]
fn interpreted_after_forced_optimization() {
    assert_outputs(&FOLDERS, INTERPRET, &["--force"]);
}

#[test]
fn assembled_as_written() {
    if can_run("avx2") {
        assert_outputs(&FOLDERS, ASSEMBLE, &["-O0"]);
    }
}

#[test]
fn assembled_after_forced_optimization() {
    if can_run("avx2") {
        assert_outputs(&FOLDERS, ASSEMBLE, &["--force"]);
    }
}

#[test]
fn assembled_for_sse2_in_intel_syntax() {
    if can_run("sse2") {
        assert_outputs(&["tests/corpus"], ASSEMBLE, &["--cpu sse2", "--syntax intel"]);
    }
}

#[test]
fn assembled_for_avx512_and_threads() {
    if can_run("avx512") {
        assert_outputs(&["tests/corpus"], ASSEMBLE, &["--force", "--cpu avx512", "--threads"]);
    }
}

#[test]
fn assembled_for_ice_lake() {
    if can_run("avx512icl") {
        assert_outputs(&["tests/corpus"], ASSEMBLE, &["--cpu avx512icl"]);
    }
}

#[test]
fn assembled_for_zen_4() {
    if can_run("avx512icl") {
        assert_outputs(&["tests/corpus"], ASSEMBLE, &["--cpu zen4"]);
    }
}

#[test]
fn compiled_as_c_as_written() {
    assert_outputs(&FOLDERS, COMPILE_C, &["-O0"]);
}

#[test]
fn compiled_as_c_after_forced_optimization_for_threads() {
    assert_outputs(&FOLDERS, COMPILE_C, &["--force", "--threads"]);
}

#[test]
fn printed_c_passes_the_strictest_compilers() {
    let scratch = Folder::with(&[]);
    let errors = "-Werror=incompatible-pointer-types -Werror=implicit-function-declaration";
    let mut compilers = vec![format!("gcc -std=c99 -DNDEBUG {errors}")];
    match scratch.shell("clang-22 --version").status {
        Some(0) => compilers.push("clang-22".into()),
        _ => _ = writeln!(std::io::stderr(), "skipped for clang: clang-22 is not installed"),
    }
    for path in ["tests/language", "tests/library"].into_iter().flat_map(c_files) {
        scratch
            .shell(&format!("scoplab emit '{}' -O0 --target c -o a.c 2>&1", path.display()))
            .output();
        for compiler in &compilers {
            let outcome = scratch.shell(&format!("{compiler} -fsyntax-only a.c"));
            assert_eq!(outcome.status, Some(0), "{path:?}, {compiler}: {}", outcome.stderr);
        }
    }
}

#[test]
fn without_threads_openmp_has_one_thread_on_every_engine() {
    for engine in [INTERPRET, ASSEMBLE, COMPILE_C].into_iter().filter(|_| can_run("sse2")) {
        assert_outputs(&["tests/openmp"], engine, &["--cpu sse2"]);
    }
}

#[test]
fn new_loops_do_not_idle_through_long_ranges() {
    let scratch = Folder::with(&[]);
    let idlers = ["counters-far-apart", "leftovers-of-a-long-tile"];
    let mut paths = c_files("tests/regressions");
    paths.retain(|path| idlers.iter().any(|name| path.ends_with(format!("{name}.c"))));
    assert_eq!(paths.len(), idlers.len());
    for path in paths {
        let flags = "--force --threads --skip-functions main --max-steps 50000000";
        let outcome = scratch.shell(&format!("scoplab run '{}' {flags}", path.display()));
        assert_eq!(outcome.status, Some(0), "{path:?}: {outcome:#?}");
    }
}

#[test]
fn the_benchmark_kernels_keep_their_results() {
    let scratch = Folder::with(&[]);
    for path in
        ["classic", "other"].iter().flat_map(|it| c_files(&format!("tests/benchmarks/{it}")))
    {
        let outcome = scratch.shell(&format!("scoplab check '{}'", path.display()));
        let is_clean = outcome.status == Some(0) && outcome.stderr.is_empty();
        assert!(is_clean && outcome.stdout.contains("identical"), "{path:?}: {outcome:#?}");
    }
}
