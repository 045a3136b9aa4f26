//! The versions of a nest for small sizes.

use scoplab_pipeline::{Feature, Options, TextTarget};

use crate::{session, session_with};

const DOTS: &str = "void f(int rows, int n, const float *x, const float *w, float *y) {
  for (int r = 0; r < rows; r++, x += n) { float sum = 0;
    for (int k = 0; k < n; k++) sum += x[k] * w[k];
    if (sum > 0) *y++ = sum; } }";

fn has_versions(source: &str, options: Options) -> bool {
    let session = session_with(source, options);
    let is_built = session.emit(TextTarget::X86).text().contains("for a small size");
    let mut outcomes = session.analyze().loops.into_iter().filter_map(|it| it.outcome);
    assert_eq!(outcomes.any(|it| it.contains("versions for when the size")), is_built, "{source}");
    is_built
}

#[test]
fn the_report_names_the_sizes() {
    let outcome = session(DOTS).analyze().loops.remove(0).outcome.unwrap();
    assert!(outcome.contains("inside it is 2, 3, 4, 5, 6 or 8."), "{outcome}");
}

#[test]
fn options_switch_them_off() {
    assert!(has_versions(DOTS, Options::default()));
    assert!(!has_versions(DOTS, Options { force: true, ..Options::default() }));
    assert!(!has_versions(DOTS, Options { optimize: false, ..Options::default() }));
    assert!(!has_versions(
        DOTS,
        Options { disable: vec![Feature::Versions], ..Options::default() }
    ));
}

#[test]
fn the_size_of_a_whole_problem_gets_none() {
    let in_time = "void f(int steps, int n, float *a, float *b) { for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n; i++) b[i] = a[i] + a[i - 1];
        for (int i = 1; i < n; i++) a[i] = b[i] * b[i - 1]; } }";
    for source in [&DOTS.replace("r < rows", "r < n"), in_time] {
        assert!(!has_versions(source, Options::default()), "{source}");
    }
}

#[test]
fn a_version_keeps_a_local_array_in_registers() {
    let source = "void f(int rows, int n, const int *x, int *y) {
      for (int r = 0; r < rows; r++, x += n) { int w[8];
        for (int k = 0; k < n; k++) w[k] = x[k] * 3;
        for (int k = 1; k < n; k++) w[k] ^= w[k - 1] >> 1;
        if (w[n - 1] > 0) *y++ = w[0] + w[n - 1]; } }";
    let text = session(source).emit(TextTarget::X86).text();
    let (_, first) = text.split_once("for a small size").expect(&text);
    let (label, _) =
        text.lines().find(|it| it.contains("for a small size")).unwrap().split_once(':').unwrap();
    let (body, _) = first.split_once(&format!(" {label}\n")).expect(&text);
    assert!(!body.contains("%rsp"), "{body}");
}

#[test]
fn a_size_that_bounds_no_innermost_loop_leaves_the_new_loops_alone() {
    let source = include_str!("../../../../tests/benchmarks/untuned/batch-norm.c");
    let tests = session(source).analyze().scops.remove(0).assumptions;
    assert!(tests.iter().any(|it| it.condition.starts_with("pixels > ")), "{tests:?}");
    assert!(!tests.iter().any(|it| it.condition.starts_with("batch > ")), "{tests:?}");
}

#[test]
fn a_constant_bound_is_no_size() {
    let source = include_str!("../../../../tests/benchmarks/untuned/autocorrelation.c");
    let outcome = session(source).analyze().loops.remove(1).outcome.unwrap();
    assert!(outcome.contains("vectorized"), "{outcome}");
}
