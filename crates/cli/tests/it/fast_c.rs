//! Printed C under the compilers and machines of its users.

use std::fs;
use std::io::Write;

use crate::support::{Folder, c_files, can_run};

const WARNINGS: &str = "-std=c99 -pedantic -Wall -Wextra -Werror";

/// Builds the printed form of some regressions, and expects their output of `runner ./a.out`.
fn assert_runs(compiler: &str, runner: &str) {
    let scratch = Folder::with(&[]);
    for tool in [compiler, runner].iter().filter_map(|command| command.split_whitespace().next()) {
        if scratch.shell(&format!("{tool} --version")).status != Some(0) {
            _ = writeln!(std::io::stderr(), "skipped: {tool} is not installed");
            return;
        }
    }
    let mut paths = c_files("tests/regressions");
    let names = ["vector-types.c", "subscript-stays-in-row.c"];
    paths.retain(|path| names.iter().any(|name| path.ends_with(name)));
    assert_eq!(paths.len(), names.len());
    for path in paths {
        let outcome = scratch.shell(&format!(
            "scoplab emit '{}' --target c -o a.c && \
             {compiler} {WARNINGS} -ffp-contract=off a.c -lm && {runner} ./a.out",
            path.display()
        ));
        let expected = fs::read_to_string(path.with_extension("out")).unwrap();
        assert_eq!(outcome.stdout, expected, "{path:?}, {compiler}: {}", outcome.stderr);
    }
}

#[test]
fn gcc_builds_it_without_warnings_for_any_x86() {
    assert_runs("gcc -O2", "");
    assert_runs("gcc -O3 -march=native", "");
}

#[test]
fn clang_builds_it_without_warnings() {
    assert_runs("clang-22 -O2 -march=native", "");
}

#[test]
fn it_runs_on_arm() {
    assert_runs("aarch64-linux-gnu-gcc -O2 -static", "qemu-aarch64");
}

#[test]
fn gcc_keeps_a_register_tile_in_registers() {
    if !can_run("avx2") {
        return;
    }
    let source = "void f(int n, double C[n][n], double A[n][n], double B[n][n]) {
        for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++)
            C[i][j] += A[i][k] * B[k][j]; }";
    let assembly = Folder::with(&[("f.c", source)])
        .shell("scoplab emit f.c --target c -o a.c && gcc -O2 -mavx2 -mfma -S -o - a.c")
        .output();
    let is_tile = |block: &str| {
        let is_update = |line: &&str| line.contains("vfmadd") && line.contains("%ymm");
        block.lines().filter(is_update).count() == 12 && !block.contains("%rsp")
    };
    assert!(assembly.split("\tj").flat_map(|part| part.split("\n.L")).any(is_tile), "{assembly}");
}
