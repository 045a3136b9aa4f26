//! What `check` finds, on which engines and at which sizes.

use serde_json::Value;

use crate::support::{Folder, MATMUL, Outcome, SHIFT, c_files, can_run};

const FORCED: &str = "--script steps --allow-illegal";

fn check(source: &str, script: &str, flags: &str) -> (Outcome, Value) {
    let folder = Folder::with(&[("a.c", source), ("steps", script)]);
    let outcome = folder.shell(&format!("scoplab check --json a.c {flags}"));
    let report: Value = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
    (outcome, report["functions"][0].clone())
}

fn runs(function: &Value) -> &[Value] {
    function["runs"].as_array().unwrap()
}

/// In the order interpreter, wasm, x86-64.
fn outcomes(run: &Value) -> Vec<&str> {
    run["engines"].as_array().unwrap().iter().map(|it| it["outcome"].as_str().unwrap()).collect()
}

fn sizes(function: &Value, position: usize) -> Vec<u64> {
    let size = |run: &Value| run["parameters"][position]["value"].as_str()?.parse().ok();
    runs(function).iter().filter_map(size).collect()
}

#[track_caller]
fn assert_all_engines_agree(source: &str, flags: &str) -> Value {
    let (outcome, function) = check(source, "", flags);
    assert_eq!(outcome.status, Some(0), "{source}\n{}", outcome.stderr);
    let native = if can_run("avx2") { "identical" } else { "skipped" };
    for run in runs(&function) {
        assert_eq!(outcomes(run), ["identical", "identical", native], "{source}\n{run:#}");
    }
    function
}

#[test]
fn it_needs_no_main_takes_sizes_and_lists_its_runs() {
    let output = Folder::with(&[("a.c", MATMUL)]).shell("scoplab check a.c --param n=40").output();
    assert!(output.starts_with("kernel(n = 40): identical"), "{output}");
    assert!(output.contains("\n  ran (n = 40) on both signs: interpreter, wasm"), "{output}");
    assert!(output.contains("\n  not reached: a second tile of 256 in loop k_tile"), "{output}");
}

#[test]
fn a_forced_interchange_is_noticed() {
    let (outcome, _) = check(SHIFT, "interchange i j", FORCED);
    outcome.assert_fails(1, &["a.c:", "different results"]);
}

#[test]
fn a_forced_vectorize_is_wrong_on_every_engine() {
    let source = "void f(int n, double *A) { for (int i = 1; i < n; i++) A[i] = A[i - 1] + 1; }";
    let (outcome, function) = check(source, "vectorize i", FORCED);
    outcome
        .assert_fails(1, &["a.c:1:", "iteration 1 of loop i writes `A[1]` and iteration 2 reads"]);
    let native = if can_run("avx2") { "different" } else { "skipped" };
    assert_eq!(outcomes(&runs(&function)[0]), ["different", "different", native]);
}

#[test]
fn lanes_conflict_only_within_a_vector_and_against_the_order_of_the_body() {
    for (body, expected) in [
        ("A[i + 3] = A[i] + 1;", "different"),
        ("A[i + 64] = A[i] + 1;", "identical"),
        ("A[i] = A[i + 1] + 1;", "identical"),
        ("{ A[i] = B[i]; B[i] = A[i + 1]; }", "different"),
    ] {
        let source = format!(
            "void f(int n, double *restrict A, double *restrict B) {{
               for (int i = 0; i < n; i++) {body} }}"
        );
        let (_, function) = check(&source, "vectorize i", FORCED);
        assert_eq!(outcomes(runs(&function).last().unwrap())[0], expected, "{body}");
    }
}

#[test]
fn a_forced_race_is_found_without_luck() {
    for (body, element) in [
        ("A[i + 1] = A[i] + 1;", "`A[1]`"),
        ("A[i] = A[i + 1] + 1;", "`A[1]`"),
        ("A[i + 5000] = A[i] + 1;", "`A[5000]`"),
        ("A[0] = A[0] * 0.5 + i;", "`A[0]`"),
        ("s = s * 0.5 + A[i];", "`s`"),
    ] {
        let source = format!(
            "double f(int n, double *A) {{ double s = 0;
               for (int i = 0; i < n; i++) {body} return s; }}"
        );
        for threads in ["--threads", ""] {
            let (outcome, _) = check(&source, "parallelize i", &format!("{FORCED} {threads}"));
            outcome.assert_fails(1, &["a.c:2:", element, "on threads they race"]);
        }
    }
}

#[test]
fn sizes_cross_the_tiles_of_the_schedule() {
    let function = assert_all_engines_agree(MATMUL, "");
    assert!(sizes(&function, 0).iter().any(|&n| n > 256 && n % 256 != 0), "{function:#}");
    assert_eq!(function["unreached"], Value::Array(Vec::new()));

    let copy = "void f(int n, int m, float A[n][m], float B[n][m]) {
        for (int i = 1; i < n; i++) for (int j = 0; j < m; j++) A[i][j] = B[i - 1][j]; }";
    let (_, function) = check(copy, "tile i j 512 20000", "--script steps");
    // The first tile of `i` lacks row 0, so the second one must be full.
    assert!(sizes(&function, 0).iter().any(|&n| n > 1024), "{function:#}");
    assert!(sizes(&function, 1).iter().any(|&m| m > 20000), "{function:#}");
    assert_eq!(function["unreached"], Value::Array(Vec::new()));
}

#[test]
fn a_tile_that_is_out_of_reach_is_named() {
    let (outcome, function) = check(MATMUL, "tile i j k 4096 8 8", "--script steps");
    assert_eq!(outcome.status, Some(0));
    let message = function["unreached"][0]["message"].as_str().unwrap();
    assert!(message.starts_with("a second tile of 4096"), "{message}");
}

#[test]
fn compiled_code_gets_every_kind_of_input() {
    for source in [
        "static float f(int n, float **A, char c) { float s = c;
           for (int i = 0; i < n; i++) s += A[i][i] *= 2; return s; }",
        "struct p { double x; int k; }; struct big { long a[5]; int *to; };
         struct p f(int n, struct p q, struct big b) {
           for (int i = 0; i < n; i++) q.x += b.to[i] += q.k + b.a[4]; return q; }",
        "static int G[200]; extern short H[]; extern int N; int *end; int read, write[3];
         short f(void) { for (int i = 0; i < N; i++) G[i] += H[i] + read;
           end = G + N; write[1] = 4; return -N; }",
        "#include <math.h>
         void f(int n, double *A, long *B) { for (int i = 0; i < n; i++) B[i] = 1e17 * cbrt(A[i] = tgamma(A[i])); }",
        "#include <stdio.h>\n#include <stdlib.h>
         int *kept; static void bye(void) { puts(\"bye\"); }
         static int less(const void *a, const void *b) { return *(int *)a - *(int *)b; }
         int main(int argc, char **argv) { atexit(bye); kept = malloc(400);
           for (int i = 0; i < 100; i++) kept[i] = rand() % 1000;
           qsort(kept, 100, 4, less); fprintf(stderr, \"%s %d\", argv[0], kept[50]); exit(argc + 2); }",
    ] {
        assert_all_engines_agree(source, "");
    }
}

#[test]
fn threads_and_fused_operations_run_natively() {
    let function = assert_all_engines_agree(MATMUL, "--threads --fp contract --param n=70");
    let message = runs(&function)[0]["engines"][2]["message"].as_str().unwrap();
    assert!(message.ends_with("agree up to rounding") || !can_run("avx2"), "{message}");
}

#[test]
fn what_an_engine_cannot_compare_is_said_and_is_no_difference() {
    for (body, reason) in [
        ("A[i] = g(A[i]);", "no definition to run"),
        ("A[i] = clock();", "calls `clock`"),
        ("A[i] = (long)&A[i];", "depend on addresses"),
    ] {
        let source = format!(
            "#include <time.h>\nlong g(long); void f(int n, long *A) {{ for (int i = 0; i < n; i++) {body} }}"
        );
        let output =
            Folder::with(&[("a.c", &source)]).shell("scoplab check a.c --cpu sse2").output();
        assert!(output.contains("not compared as x86-64: "), "{output}");
        assert!(output.contains(reason) || !can_run("sse2"), "{output}");
    }
}

#[test]
fn without_gcc_and_from_a_link_only_wasm_is_run() {
    let folder = Folder::with(&[("a.c", SHIFT), ("bin/gcc", "#!/bin/sh\necho >\"$MARK\"")]);
    let output = folder.shell("program=$(command -v scoplab); PATH= $program check a.c").output();
    assert!(output.contains(": interpreter, wasm\n"), "{output}");
    assert!(output.contains("x86-64: gcc is not installed") || !can_run("sse2"), "{output}");

    let spied = "chmod +x bin/gcc; export MARK=$PWD/mark PATH=$PWD/bin:$PATH; scoplab check";
    let output = folder.shell(&format!("{spied} \"$(scoplab link a.c)\"")).output();
    assert!(output.contains("x86-64: a program from a link never runs natively"), "{output}");
    assert!(!folder.path("mark").exists());
    folder.shell(&format!("{spied} a.c"));
    assert!(folder.path("mark").exists() || !can_run("sse2"));
}

#[test]
fn native_code_opens_no_file() {
    let folder = Folder::with(&[]);
    let source = format!(
        "#include <stdio.h>\nint main(void) {{ return fopen({:?}, \"w\") != 0; }}",
        folder.path("made")
    );
    assert_all_engines_agree(&source, "");
    assert!(!folder.path("made").exists());
}

/// A `gcc` that spoils the assembly stands for a fault of the back end.
#[test]
fn a_miscompile_of_the_assembly_alone_is_found() {
    let source = "void f(int n, double *A) { for (int i = 0; i < n; i++) A[i] += 3; }";
    let spoilers = [
        ("s/vaddpd/vsubpd/", "as x86-64, `A["),
        // The last element's neighbour lies in a guard page.
        ("s/^user.f:/& movslq %edi, %rdi; movq (%rsi,%rdi,8), %r11/", "SIGSEGV"),
    ];
    for (edit, message) in spoilers.into_iter().filter(|_| can_run("avx2")) {
        let gcc = format!(
            "#!/bin/sh\ngrep -qs vaddpd code.s && sed -i '{edit}' code.s\nPATH=${{PATH#*:}} exec gcc \"$@\""
        );
        let folder = Folder::with(&[("a.c", source), ("bin/gcc", &gcc)]);
        let outcome = folder.shell("chmod +x bin/gcc; PATH=$PWD/bin:$PATH scoplab check a.c");
        outcome.assert_fails(1, &["different results", message]);
    }
}

#[test]
fn an_overrun_is_located() {
    let fixed = "double A[10];\nfor (i = 0; i <= 10; i++) A[i] = 1;";
    let (outcome, function) = check(fixed, "", "");
    outcome.assert_fails(1, &["a.c:2:", "out of bounds: element 10 of `A`"]);
    assert_eq!(function["outcome"], "skipped");
    let (outcome, _) =
        check("void f(int n, int A[n]) { for (int i = 0; i <= n; i++) A[i] = 1; }", "", "");
    assert_eq!(outcome.status, Some(0));
    assert!(outcome.stderr.contains("warning: write out of bounds"), "{}", outcome.stderr);
}

#[test]
fn no_legal_schedule_of_a_kernel_has_a_conflict() {
    for path in c_files("crates/scop/tests/kernels") {
        let command = format!("scoplab check {} --force --threads --param n=21", path.display());
        let outcome = Folder::with(&[]).shell(&command);
        assert!(outcome.stdout.contains(": identical: "), "{command}\n{}", outcome.stderr);
        assert!(!outcome.stdout.contains(": different: "), "{command}\n{}", outcome.stdout);
    }
}

#[test]
fn elementary_functions_run_in_lanes_and_agree_under_fast() {
    let source = "#include <math.h>
        void f(int n, float *restrict a, double *restrict b) {
          for (int i = 0; i < n; i++) a[i] = expf(-a[i] * a[i]) + cosf(a[i]) + powf(a[i], 3);
          for (int i = 0; i < n; i++) b[i] = b[i] > 0 ? log(b[i]) + pow(b[i], 0.3) : tanh(b[i]);
        }
        void g(int n, double *restrict b) { for (int i = 0; i < n; i++) b[i] = sin(1e7 * b[i]); }
        void h(int n, double *restrict b) { for (int i = 0; i < n; i++) b[i] = tanhf(b[i]); }";
    let folder = Folder::with(&[("a.c", source)]);
    for (mode, has_lanes) in [("contract", false), ("fast", true)] {
        let low = folder.shell(&format!("scoplab emit a.c --target low --cpu avx2 --fp {mode}"));
        let low = low.output();
        assert_eq!(
            ["i32x8 = bitcast", "i64x4 = bitcast"].map(|it| low.contains(it)),
            [has_lanes; 2]
        );
    }
    folder.shell("scoplab check a.c --fp fast --cpu sse2 --param n=70").output();
}
