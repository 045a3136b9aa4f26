//! `check` finds inputs by itself, and tells programs apart. A second text stands for the
//! optimized program.

use scoplab_frontend::program_of;
use scoplab_interpreter::{CheckOptions, Run, Verdict, check};

fn runs(original: &str, changed: &str, options: &CheckOptions) -> Vec<Run> {
    let mut comparisons = check(&program_of(original), &program_of(changed), options).unwrap();
    assert_eq!(comparisons.len(), 1);
    comparisons.remove(0).runs
}

/// The run that differs, or else the first.
fn compare_with(original: &str, changed: &str, options: &CheckOptions) -> Run {
    let mut runs = runs(original, changed, options);
    runs.remove(runs.iter().position(|run| run.verdict == Verdict::Different).unwrap_or(0))
}

fn given(parameters: &[(&str, f64)]) -> CheckOptions {
    let parameters = parameters.iter().map(|&(name, value)| (name.into(), value)).collect();
    CheckOptions { parameters, ..CheckOptions::default() }
}

/// The source equals itself, and differs from itself after a replacement.
fn assert_notices(source: &str, (old, new): (&str, &str), message: &str) {
    let options = CheckOptions::default();
    let same = compare_with(source, source, &options);
    assert_eq!(same.verdict, Verdict::Identical, "{source}: {}", same.message);
    let changed = compare_with(source, &source.replace(old, new), &options);
    assert_eq!(changed.verdict, Verdict::Different, "{source}: {}", changed.message);
    assert!(changed.message.contains(message), "{source}: {}", changed.message);
}

#[test]
fn arrays_of_every_kind_are_generated_and_compared() {
    let cases = [
        ("double A[n][n + 1]", "A[i][n] += 1", "`A[0][139]`"),
        ("float *A, int m", "A[i * m + m - 1] += 1", "`A[139]`"),
        ("long *A", "A[i - 3] += 1", "`A[-3]`"),
        ("double **A", "A[i][2] += 1", "`A[0][2]`"),
        ("int *A, int *index", "A[index[i]] += 1", "`A["),
        ("struct grid *g", "g->cells[i].y += 1", "`g[0].cells[0].y`"),
        ("struct grid g", "g.cells[i].x += 1", "`g.cells[0].x`"),
        ("int unused", "G[i][1] += 1", "`G[0][1]`"),
        ("int unused", "open[i] += 1", "`open[0]`"),
        ("double *A", "if (A[i] < 0) A[i] += 1", "`A["),
        ("double *A", "A[i] = f(A[i] += 1)", "`A[0]`"),
    ];
    for (parameters, statement, location) in cases {
        let source = format!(
            "struct grid {{ struct {{ int x; double y; }} *cells; }};
             short G[20][2]; extern double open[]; double f(double);
             void kernel(int n, {parameters}) {{ for (int i = 0; i < n; i++) {statement}; }}"
        );
        assert_notices(&source, ("+= 1", "+= 2"), location);
    }
}

#[test]
fn results_output_and_faults_count() {
    let sum = "double sum(int n, double *A) {
        double s = 0; for (int i = 0; i < n; i++) s += A[i]; return s; }";
    assert_notices(sum, ("A[i]", "A[n - 1 - i] * 1.0000001"), "the result");
    assert_notices(sum, ("i < n", "i <= n"), "out of bounds");
    let main = "#include <stdio.h>\n#include <stdlib.h>
        int *kept; int main(void) { kept = malloc(16); kept[2] = 5; puts(\"a\\nb\"); return 0; }";
    assert_notices(main, ("nb", "nc"), "line 2 of the output is `b`");
    assert_notices(main, ("return 0", "return 1"), "the exit status");
    assert_notices(main, ("= 5", "= 6"), "byte 8 of an allocated block");
}

#[test]
fn a_reordered_sum_passes_only_where_that_is_allowed() {
    let forward = "float sum(int n, float *A) {
        float s = 0; for (int i = 0; i < n; i++) s += A[i]; return s; }";
    let (backward, short) =
        (forward.replace("A[i]", "A[n - 1 - i]"), forward.replace("i = 0", "i = 1"));
    let loose = CheckOptions { reordered_sums: true, ..CheckOptions::default() };
    let strict = compare_with(forward, &backward, &CheckOptions::default());
    assert_eq!(strict.verdict, Verdict::Different);
    assert_eq!(compare_with(forward, &backward, &loose).verdict, Verdict::Identical);
    assert_eq!(compare_with(forward, &short, &loose).verdict, Verdict::Different);
}

#[test]
fn sizes_respect_extents_unless_they_are_given() {
    let source = "int N; void scale(double factor, double A[20]) {
        for (int i = 0; i < N; i++) A[i] *= factor; }";
    let values = |options: &CheckOptions| {
        let comparison = compare_with(source, source, options);
        let values = comparison.inputs.iter().flat_map(|inputs| &inputs.settings);
        let values = values.map(|it| format!("{}={}", it.name, it.to_text()));
        format!("{}: {}", values.collect::<Vec<_>>().join(" "), comparison.message)
    };
    assert_eq!(values(&given(&[])), "factor=0.75 N=19: 164 bytes of memory are identical");
    assert_eq!(
        values(&given(&[("N", 40.0), ("factor", 2.5)])),
        "factor=2.5 N=40: 324 bytes of memory are identical"
    );
    let program = program_of(source);
    let refusal = |parameter| check(&program, &program, &given(&[parameter])).err().unwrap();
    assert_eq!(refusal(("n", 1.0)), "no function takes a parameter `n`; there are: N, factor");
    assert_eq!(refusal(("N", 0.5)), "`N` is an integer that cannot hold 0.5");
}

#[test]
fn an_original_that_cannot_run_is_skipped() {
    let source = "void f(int n, int *A) { for (int i = 0; i < n; i++) A[i] = 1 / i; }";
    let comparison = compare_with(source, source, &CheckOptions::default());
    assert_eq!(comparison.verdict, Verdict::Skipped);
    assert_eq!(comparison.message, "the original stopped: division by zero");
}

#[test]
fn a_fault_at_the_edge_of_a_size_is_found() {
    let source = "void f(int n, int *A) { for (int i = 0; i < n; i++) A[i] += 1; }";
    for condition in ["n % 16 == 0", "n < 4", "n % 32 == 31"] {
        assert_notices(source, ("+= 1", &format!("+= 1 + ({condition})")), "`A[0]`");
    }
}

#[test]
fn a_lower_bound_or_a_step_is_low() {
    for header in
        ["int i = a; i <= b; i++", "int i = 0; i < b; i += a", "int i = a; i < b - a; i++"]
    {
        let source = format!("void f(int a, int b, int *A) {{ for ({header}) A[i] += 1; }}");
        assert_notices(&source, ("+= 1", "+= 1 + (i == 100)"), "`A[100]`");
    }
}

#[test]
fn going_past_a_constant_extent_is_a_fault_of_the_original() {
    for (statement, fault) in [
        ("for (int i = 0; i <= 10; i++) A[i] = 1;", "write out of bounds: element 10 of `A`"),
        ("for (int i = 0; i < n; i++) A[i] = A[i - 1];", "read out of bounds: element -1 of `A`"),
    ] {
        let source = format!("void f(int n, double A[10]) {{ {statement} }}");
        let run = compare_with(&source, &source, &CheckOptions::default());
        assert_eq!(run.verdict, Verdict::Skipped);
        assert!(run.message.contains(fault), "{}", run.message);
    }
}

#[test]
fn a_generated_subscript_that_leaves_its_row_is_no_difference() {
    let kernel = |subscript: &str| {
        format!(
            "void f(int n, int A[][2], int *pick) {{
               for (int i = 0; i < n; i++) {{ int k = pick[i]; A[i][{subscript}] += 1; }}
             }}"
        )
    };
    let options = CheckOptions::default();
    let verdicts = |original: &str, changed: &str| -> Vec<Verdict> {
        runs(&kernel(original), &kernel(changed), &options).iter().map(|it| it.verdict).collect()
    };
    assert!(!verdicts("k", "k & 1").contains(&Verdict::Different));
    // The optimizer checks such a subscript at run time, so it still counts.
    assert!(verdicts("i", "i & 1").contains(&Verdict::Different));
}
