//! When the source's loops are kept in the place of the optimizer's.

use crate::session;

/// What became of the loop in a line.
fn outcome(source: &str, line: usize) -> String {
    let loops = session(source).analyze().loops;
    loops.into_iter().find(|it| it.line as usize == line).unwrap().outcome.unwrap()
}

#[test]
fn a_size_that_counts_blocks_is_priced_at_several_blocks() {
    let source = "static int dot(const unsigned char *w, const signed char *x) {
          signed char plain[256]; int sum = 0;
          for (int i = 0; i < 128; i++) plain[i] = w[i] & 15, plain[i + 128] = w[i] >> 4;
          for (int g = 0; g < 16; g++) { int own = 0;
            for (int i = 0; i < 16; i++) own += plain[16 * g + i] * x[16 * g + i];
            sum += own * w[g]; }
          return sum; }
        void f(int m, int n, const unsigned char *w, const signed char *x, float *y) { int blocks = n / 256;
          for (int r = 0; r < m; r++, w += 128 * blocks) { float sum = 0;
            for (int b = 0; b < blocks; b++) sum += dot(w + 128 * b, x + 256 * b);
            y[r] = sum; } }";
    assert!(outcome(source, 9).starts_with("Left as written"), "{}", outcome(source, 9));
}

#[test]
fn a_sentinel_does_not_keep_the_new_loops_from_running() {
    let source = "void f(int m, int n, double a[m][n], unsigned long *best) {
          unsigned long least = 18446744073709551615u;
          for (int j = 0; j < n; j++)
            for (int i = 1; i < m; i++) a[i][j] += a[i - 1][j], best[j] = least; }";
    let text = session(source).emit(scoplab_pipeline::TextTarget::C).text();
    assert!(text.contains("Optimized loops") && !text.contains("if (0)"), "{text}");
}

#[test]
fn loops_whose_check_can_never_pass_are_not_called_optimized() {
    let source = "void f(int n, unsigned long a[64][64]) { unsigned long seed = 1;
          for (int j = 0; j < 64; j++)
            for (int i = 0; i < 64; i++) a[i][j] = seed += 0x9e3779b97f4a7c15; }";
    let session = session(source);
    assert!(!session.emit(scoplab_pipeline::TextTarget::C).text().contains("if (0)"));
    assert!(outcome(source, 2).contains("could overflow"), "{}", outcome(source, 2));
}

#[test]
fn a_window_down_a_column_leaves_the_lanes_to_its_channels() {
    let source = "void f(const unsigned char *in, unsigned char *out, const int *window, int channels) {
          int from = window[0], to = window[1];
          for (int c = 0; c < channels; c++) { unsigned char best = 0;
            for (int x = from; x < to; x++) best = in[x * channels + c] > best ? in[x * channels + c] : best;
            out[c] = best; } }";
    let options = scoplab_pipeline::Options { only_line: Some(99), ..Default::default() };
    let outcome = crate::session_with(source, options).analyze().loops.remove(0).outcome.unwrap();
    assert!(outcome.contains("is vectorized in"), "{outcome}");
}

#[test]
fn a_helper_that_loops_call_with_a_small_size_stays_fit_for_inlining() {
    let source = "static void apply(int n, const double *m, const double *x, double *y) {
          for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) y[i] += m[i * n + j] * x[j]; }
        void g(void);
        void f(int k, double *m, double *x, double *y) { while (k--) apply(8, m, x, y), g(); }";
    assert!(outcome(source, 2).contains("as a part of the loop that calls it"));
    assert!(!outcome(&source.replace("apply(8", "apply(k"), 2).contains("Left as written"));
}

#[test]
fn a_dead_check_leaves_the_next_scop_its_own_lanes() {
    let source = "void f(unsigned long a[64][64]) { unsigned long seed = 1;
          for (int j = 0; j < 64; j++)
            for (int i = 0; i < 64; i++) a[i][j] = seed += 0x9e3779b97f4a7c15; }
        void g(int n, float *a, float *b) { for (int i = 0; i < n; i++) a[i] += b[i]; }";
    assert!(outcome(source, 4).contains("Estimated cycles"), "{}", outcome(source, 4));
}

#[test]
fn divisions_before_a_nested_scop_stay_out_of_its_check() {
    let source = include_str!("../../../../tests/benchmarks/studied/broadcast-product.c");
    let tests =
        Vec::from_iter(session(source).analyze().scops.into_iter().flat_map(|it| it.assumptions));
    assert!(
        !tests.is_empty() && !tests.iter().any(|it| it.condition.contains("plane")),
        "{tests:?}"
    );
}
