//! `scoplab rewrite`: the file keeps its text, and the program its meaning in every build.

use std::fs;

use crate::support::{Folder, MATMUL, c_files};

const STRICT: &str =
    "-O1 -Wall -Wextra -Wshadow -Wundef -Werror -Wno-unknown-pragmas -ffp-contract=off";

/// Whether each line of `old` is in `new`, in order.
fn keeps_lines(old: &[u8], new: &[u8]) -> bool {
    let mut lines = new.split_inclusive(|&byte| byte == b'\n');
    old.split_inclusive(|&byte| byte == b'\n').all(|line| lines.any(|other| other == line))
}

/// Each program's comments say what becomes of the loop in their line (`// rewritten`, or
/// `// left: WHY`), and under which flags (`// build: FLAGS`) both files must print the same.
#[test]
fn rewritten_programs_print_the_same_in_every_build() {
    for path in c_files("tests/rewrite") {
        let (text, name) = (fs::read_to_string(&path).unwrap(), path.display());
        let folder = Folder::with(&[("old/a.c", &text), ("new/log", "")]);
        let outcome =
            folder.shell("scoplab rewrite --force --cpu sse2 --remarks old/a.c -o new/a.c");
        assert_eq!(outcome.status, Some(0), "{name}: {}", outcome.stderr);
        for (line, number) in text.lines().zip(1..) {
            let wanted = match line.split_once("// left: ") {
                Some((_, why)) => why,
                None if line.contains("// rewritten") => "Rewritten",
                None => continue,
            };
            let start = format!("old/a.c:{number}:");
            let remark = outcome.stderr.lines().find(|remark| remark.starts_with(&start));
            assert!(remark.is_some_and(|it| it.contains(wanted)), "{name}:{number}: {remark:?}");
        }
        for flags in text.lines().filter_map(|line| line.strip_prefix("// build:")).chain([""]) {
            let [old, new] = ["old", "new"].map(|which| {
                folder
                    .shell(&format!(
                        "cd {which}; gcc {STRICT} {flags} a.c -lm; OMP_NUM_THREADS=2 ./a.out"
                    ))
                    .output()
            });
            assert!(!old.is_empty() && old == new, "{name} with `{flags}`: {old} and {new}");
        }
    }
}

const SCALE: &str = "\
#include <stdio.h>
#define N 24
#define AT(i, j) x[(i) * N + (j)]
#define FACTOR 1.5
#define NAMED(a, ...) a##i + __VA_ARGS__
double x[4096];
int main(void) {
  for (int j = 0; j < N; j++)
    for (int i = 0; i < N; i++) AT(i, j) = FACTOR * (NAMED(, j));
  double sum = 0;
  for (int i = 0; i < 4096; i++) sum += x[i] * (i % 7);
  printf(\"%g\\n\", sum);
}
";

#[test]
fn a_nest_runs_its_new_loops_until_a_macro_is_edited() {
    let folder = Folder::with(&[("a.c", SCALE)]);
    let new = folder.shell("scoplab rewrite --force --only-line 8 a.c").output();
    let new = new.replace("scoplab_as_written = 0;", "scoplab_as_written = 0; puts(\"new\");");
    let run = |text: &str| {
        folder.write("b.c", text);
        folder.shell("gcc b.c; ./a.out").output()
    };
    assert_eq!(run(&new), format!("new\n{}", run(SCALE)));
    for (from, to) in
        [("N 24", "N 31"), ("FACTOR 1.5", "FACTOR 0.1f"), ("j) x[(i) * N", "j) x[(i) * 40")]
    {
        assert_eq!(run(&new.replacen(from, to, 1)), run(&SCALE.replacen(from, to, 1)), "{to}");
    }
}

#[test]
fn the_files_own_bytes_stay() {
    let folder = Folder::with(&[]);
    let latin = [b"/* caf\xe9 */\n", MATMUL.as_bytes()].concat();
    let marked = format!("\u{feff}/* \u{e9} */\n{MATMUL}").into_bytes();
    for old in [latin, marked, MATMUL.replace('\n', " // \t\r\n").into_bytes()] {
        folder.write("a.c", &old);
        folder.shell("scoplab rewrite a.c -o b.c; gcc -fsyntax-only b.c").output();
        let new = fs::read(folder.path("b.c")).unwrap();
        assert!(new.len() > old.len() && keeps_lines(&old, &new));
        let count = |byte| new.iter().filter(|&&it| it == byte).count();
        assert!([0, count(b'\n')].contains(&count(b'\r')));
    }
    folder.shell("scoplab rewrite -O0 a.c | cmp - a.c").output();
    folder.shell("scoplab rewrite b.c | cmp - b.c").output();
    folder.shell("scoplab rewrite a.c --diff >patch; patch -s a.c patch; cmp a.c b.c").output();
    folder.shell("iconv -t UTF-16 a.c | scoplab rewrite - | iconv -f UTF-16 | cmp - b.c").output();
}

#[test]
fn a_fault_leaves_the_output_alone() {
    let folder = Folder::with(&[("a.c", "void f(void) { int x = ; }"), ("b.c", "kept")]);
    folder.shell("scoplab rewrite a.c -o b.c").assert_fails(1, &["a.c:1:24"]);
    folder
        .shell("echo 'for (i = 0; i < N; i++) A[i] = 0;' | scoplab rewrite - -o b.c")
        .assert_fails(1, &["snippet"]);
    folder.shell("scoplab rewrite b.c --diff -o b.c").assert_fails(1, &["its own input"]);
    assert_eq!(folder.read("b.c"), "kept");
}

#[test]
fn bytes_that_are_updated_get_an_innermost_loop_for_the_compiler_s_lanes() {
    let source = "void parity(int n, int disks, const unsigned char *data, unsigned char *p) {
      for (int i = 0; i < n; i++) {
        unsigned char sum = 0;
        for (int disk = 0; disk < disks; disk++) sum ^= data[disk * n + i];
        p[i] = sum;
      }
    }";
    let text = Folder::with(&[("k.c", source)]).shell("scoplab rewrite k.c").output();
    assert!(text.contains("interchange") && !text.contains("__builtin_convertvector"), "{text}");
}
