//! The driver builds beside the assembly, and calls what was asked for on filled inputs.

use crate::support::{Folder, can_run};

#[track_caller]
fn timed(source: &str, flags: &str) -> Option<String> {
    let commands = format!(
        "scoplab emit a.c --cpu sse2 -o a.s; scoplab emit a.c --target driver {flags} -o driver.c
         gcc -O2 a.s driver.c -lm; ./a.out"
    );
    let source = format!("#include <assert.h>\n#include <stdio.h>\n{source}");
    can_run("sse2").then(|| Folder::with(&[("a.c", &source)]).shell(&commands).output())
}

#[test]
fn a_static_function_is_called_with_its_static_variables_filled() {
    let source = "static __thread int n; static double now[500];
        static void call(void) { assert(n == 300 && now[299] > 0); for (int i = 0; i < n; i++) now[i] *= 2; }";
    if let Some(output) = timed(source, "--param n=300") {
        assert!(output.starts_with("call(n = 300): "), "{output}");
    }
}

#[test]
fn a_function_is_chosen_and_main_is_left_out() {
    let source = "void f(int n, int *A) { for (int i = 0; i < n; i++) A[i]++; }
        void g(int m, int *A) { for (int i = 0; i < m; i++) A[i]--; }
        int main(void) { puts(\"in main\"); }";
    for (name, size) in [("f", "n"), ("g", "m")] {
        if let Some(output) = timed(source, &format!("--function {name} --param {size}=77")) {
            assert!(output.starts_with(&format!("{name}({size} = 77): ")), "{output}");
            assert!(!output.contains("in main"), "{output}");
        }
    }
}

#[test]
fn records_are_passed_and_returned_by_value() {
    let source = "struct small { float x[2]; int *p; }; struct big { char c; double d[3]; };
        struct big f(struct small s, int n, struct big b, double e) {
          assert(s.x[1] > 0.1 && s.x[1] < 2 && b.d[2] > 0.1 && b.d[2] < 2 && n == 9 && e == 0.75);
          for (int i = 0; i < n; i++) s.p[i]++;
          return b; }";
    if let Some(output) = timed(source, "--param n=9") {
        assert!(output.starts_with("f(n = 9, e = 0.75): "), "{output}");
    }
}

#[test]
fn where_no_driver_can_be_made_that_is_an_error() {
    let kernel = "void f(int n, int *A) { for (int i = 0; i < n; i++) A[i]++; }";
    let folder = Folder::with(&[("a.c", kernel), ("main.c", "int main(void) {}")]);
    let emit = |words: &str| folder.shell(&format!("scoplab emit --target driver {words}"));
    emit("main.c").assert_fails(1, &["needs no driver"]);
    emit("a.c --function g").assert_fails(1, &["cannot call `g`; there are: f"]);
    emit("a.c --param m=3").assert_fails(1, &["takes no integer `m`"]);
    emit("a.c --target c --param n=3").assert_fails(2, &["--target driver"]);
}
