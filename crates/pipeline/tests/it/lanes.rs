//! Which loops of everyday kernels end up in vector lanes.

use scoplab_pipeline::{Cpu, Feature, Options, Session, TextTarget};

use crate::outcomes::{comes_from, is_vector_instruction};
use crate::session;

/// The headers of the loops around the first line of optimized C that has a fragment, innermost
/// first: `V` for one that the tuner puts in lanes, `v` for one that only the vectorizer does, and `s`
/// for any other. The assembly must bear that out.
fn loops_around(source: &str, fragment: &str) -> String {
    loops_in(&session(source), fragment)
}

fn loops_in(session: &Session, fragment: &str) -> String {
    let listing = session.emit(TextTarget::C).lines;
    let lines: Vec<&str> = listing.iter().map(|line| line.text.as_str()).collect();
    let indent = |line: &str| line.len() - line.trim_start().len();
    let found = lines.iter().position(|line| line.contains(fragment)).unwrap();
    let (mut depth, mut loops) = (indent(lines[found]), String::new());
    for pair in lines[..found].windows(2).rev() {
        let header = pair[1].trim_start();
        if indent(pair[1]) < depth && header.starts_with("for") {
            // Only a loop on vector types declares its induction variable before its header.
            let is_marked = pair[0].contains("SCOPLAB_INDEPENDENT") || header.starts_with("for (;");
            loops.push(if is_marked { 'V' } else { 's' });
        }
        depth = depth.min(indent(pair[1]));
    }
    let (statement, assembly) =
        (listing[found].range.as_ref().unwrap(), session.emit(TextTarget::X86));
    let has_vectors =
        assembly.lines.iter().any(|it| comes_from(it, statement) && is_vector_instruction(it));
    // A statement that is split in two has one place in the source.
    let is_split = lines.iter().any(|line| line.contains("_own"));
    assert!(has_vectors || !loops.contains('V'), "{loops}\n{}", assembly.text());
    if has_vectors && !is_split && !loops.contains('V') {
        loops.replace_range(..1, "v");
    }
    loops
}

#[test]
fn the_terms_of_an_ordered_sum_run_in_lanes_a_strip_at_a_time() {
    let source = "double f(int n, double *x) {
        double s = 0; for (int i = 0; i < n; i++) s += 1 / x[i]; return s; }";
    assert_eq!(loops_around(source, "1.0 / x["), "Vs");
    assert_eq!(loops_around(source, "s +="), "ss");
}

#[test]
fn a_triangular_range_is_not_taken_for_a_short_window() {
    let source = "void f(int n, int *p, int *r) {
        for (int j = 1; j <= n; j++) for (int i = 1; i <= j; i++)
          if (p[i] + r[j - i] > r[j]) r[j] = p[i] + r[j - i]; }";
    assert_eq!(loops_around(source, "p[i] +"), "Vs");
}

#[test]
fn a_spreading_filter_gathers_its_window_inside_the_lanes() {
    let source = include_str!("../../../../tests/benchmarks/other/conv-transposed.c");
    assert_eq!(loops_around(source, "* weight["), "ssVss");
}

#[test]
fn a_loop_that_skips_elements_is_left_to_the_vectorizer() {
    let sweep = |step: u32| {
        let header = format!("for (int i = 0; i < n; i += {step})");
        let source = format!("void f(int n, float *x, float *y) {{ {header} y[i] += x[i]; }}");
        loops_around(&source, "+= x[")
    };
    assert_eq!([sweep(1), sweep(2), sweep(16)], ["V", "v", "s"]);
}

#[test]
fn rows_that_branch_on_data_are_not_interleaved() {
    let source = include_str!("../../../../tests/benchmarks/other/subsequence.c");
    // Narrow elements rule out a diagonal of lanes. Each row is a scan instead.
    assert_eq!(loops_around(&source.replace("int L[", "short L["), "== b["), "vs");
}

#[test]
fn a_diagonal_of_lanes_is_not_unrolled_away() {
    let source = include_str!("../../../../tests/benchmarks/other/subsequence.c");
    for cpu in [Cpu::Avx2, Cpu::Avx512, Cpu::Zen4] {
        let session = crate::session_with(source, Options { cpu, ..Options::default() });
        let lines = session.emit(TextTarget::X86).lines;
        assert!(lines.iter().any(|line| line.text.contains("vpmaxsd")), "{cpu:?}");
        assert!(!lines.iter().any(|line| line.text.contains("scatter")), "{cpu:?}");
    }
}

#[test]
fn a_table_is_filled_by_a_diagonal_of_lanes_only_if_every_element_is_written() {
    let has_lanes = |body: &str| {
        let source = format!(
            "void f(int n, int *a, int T[n][n]) {{
               for (int i = 1; i < n; i++) for (int j = 1; j < n; j++) {{
                 int up = T[i - 1][j] + a[j], left = T[i][j - 1]; {body} }} }}"
        );
        session(&source).emit(TextTarget::X86).lines.iter().any(is_vector_instruction)
    };
    assert!(has_lanes("if (up < left) T[i][j] = up; else T[i][j] = left;"));
    assert!(!has_lanes("if (up < left) T[i][j] = up;"));
}

#[test]
fn images_are_halved_doubled_and_interleaved_in_lanes() {
    for body in ["y[i] = x[2 * i];", "y[i] = x[i / 2];", "y[2 * i] = x[i]; y[2 * i + 1] = 0;"] {
        let source = format!(
            "void f(int n, float *x, float *y) {{ for (int i = 0; i < n; i++) {{ {body} }} }}"
        );
        assert_eq!(loops_around(&source, "= x["), "V", "{body}");
    }
}

#[test]
fn an_unsigned_remainder_is_an_offset_that_is_not_negative() {
    let source = include_str!("../../../../tests/benchmarks/other/knapsack.c");
    // The vectorizer does as well with the loop as written, which would hide what the model knows.
    let unpruned = Options { disable: vec![Feature::Prune], ..Options::default() };
    assert_eq!(loops_in(&crate::session_with(source, unpruned), "+ value["), "Vs");
}

#[test]
fn a_small_vector_for_each_pixel_leaves_the_rows_innermost() {
    let source = "void f(int n, int x[n][n], int y[n][n]) {
        for (int i = 0; i < n - 1; i++) for (int j = 0; j < n; j++) {
          int own[2]; own[0] = x[i][j] * x[i][j]; own[1] = x[i + 1][j] * x[i][j];
          y[i][j] = own[0] * own[1] - own[0]; } }";
    assert_eq!(loops_around(source, "y[i][j] ="), "Vs");
}

#[test]
fn a_loop_that_reads_ahead_may_write_other_arrays_first() {
    let source = "void f(int n, double *v, double *s) {
        for (int t = n; t > 0; t--) for (int j = 0; j < t; j++) {
          double held = v[j] + v[j + 1]; s[j] *= 2; v[j] = held > s[j] ? held : s[j]; } }";
    assert_eq!(loops_around(source, "*= 2"), "Vsss");
}

#[test]
fn a_skew_that_leaves_no_loop_along_the_rows_is_given_up() {
    let rows = "for (int i = 1; i < n; i++) for (int j = 0; j < n - 1; j++)";
    let source = format!(
        "void f(int n, double a[n][n], double b[n][n]) {{ for (int t = 0; t < n; t++) {{
           {rows} a[i][j] = b[i][j] / a[i][j]; {rows} b[i][j] = a[i - 1][j + 1]; }} }}"
    );
    assert_eq!(loops_around(&source, "a[i][j] = b[i][j] /"), "Vss");
}

#[test]
fn blocks_that_are_cut_by_hand_get_register_tiles_and_exact_checks() {
    let source = "void f(int n, float *x, float w[8][8], float *y) {
        for (int b = 0; b < n; b += 8) for (int i = 0; i < 8; i++) for (int j = 0; j < 8; j++)
          for (int k = 0; k < 8; k++) y[8 * (b + i) + j] += w[i][k] * x[8 * (b + k) + j]; }";
    assert_eq!(loops_around(source, "+= w[1]"), "sVs");
    let lines = session(source).emit(TextTarget::C).lines;
    let end = "&y[64 * floor_div((long)n - 1, 8) + 64]";
    assert!(lines.iter().any(|line| line.text.contains(end)));
}

#[test]
fn the_zeros_and_ones_of_a_constant_filter_are_not_multiplied() {
    let has_product = |table: &str, local: &str| {
        let source = format!(
            "{table} void f(int n, int *x, int *restrict y) {{ {local} for (int i = 0; i < n; i++) {{
               int s = 0; for (int k = 0; k < 3; k++) s += w[k] * x[i + k]; y[i] = s; }} }}"
        );
        let lines = session(&source).emit(TextTarget::X86).lines;
        lines.iter().any(|line| line.text.contains("pmul"))
    };
    assert!(!has_product("const int w[3] = {-1, 0, 1};", ""));
    assert!(!has_product("", "int w[3] = {-1, 0, 1};"));
    assert!(has_product("int w[3] = {-1, 0, 1};", ""));
}

#[test]
fn loops_over_tiles_that_are_cut_by_hand_stay_outside() {
    let source = "void f(int n, double a[n][n], double b[n][n], double c[n][n]) {
        for (int J = 0; J < n; J += 64) for (int K = 0; K < n; K += 64) for (int i = 0; i < n; i++)
          for (int j = J; j < J + 64; j++) for (int k = K; k < K + 64; k++)
            c[i][j] += a[i][k] * b[k][j]; }";
    let lines = session(source).emit(TextTarget::C).lines;
    let headers = lines.iter().filter_map(|line| line.text.trim().strip_prefix("for (long "));
    let inductions: Vec<_> = headers.filter_map(|header| header.split(' ').next()).collect();
    assert_eq!(inductions[..2], ["J", "K"]);
    assert!(loops_around(source, "c_element +=").starts_with("sV"));
}

#[test]
fn a_sum_that_is_unrolled_by_hand_stays_in_registers() {
    let source = "void f(int n, float a[n][n], float b[n][n], float c[n][n]) {
        for (int i = 0; i < n; i++) for (int k = 0; k < n; k += 2) for (int j = 0; j < n; j++)
          c[i][j] += a[i][k] * b[k][j] + a[i][k + 1] * b[k + 1][j]; }";
    assert!(loops_around(source, "c_element +=").starts_with("sV"));
}

#[test]
fn a_loop_in_steps_of_two_that_halves_an_image_runs_in_lanes() {
    let source = "void f(int n, float *x, float *y) {
        for (int i = 0; i < n; i += 2) y[i / 2] = x[i] + x[i + 1]; }";
    assert_eq!(loops_around(source, "= x["), "V");
}

#[test]
fn the_two_colors_of_a_checkerboard_are_left_to_the_vectorizer() {
    let source = "void f(int n, float x[n][n], float y[n][n]) {
        for (int i = 1; i < n - 1; i++) for (int j = 1; j < n - 1; j++)
          if ((i + j) % 2 == 0) y[i][j] = (x[i - 1][j] + x[i + 1][j] + x[i][j - 1] + x[i][j + 1]) / 4;
          else y[i][j] = x[i][j]; }";
    assert_eq!(loops_around(source, "+ x[i + 1]"), "vs");
}

#[test]
fn a_store_under_a_condition_is_masked_unless_its_element_is_written_anyway() {
    let instructions = |body: &str| {
        let source =
            format!("void f(int n, int *a, int *b) {{ for (int i = 0; i < n; i++) {{ {body} }} }}");
        let text = session(&source).emit(TextTarget::X86).text();
        ["maskmov", "vpmaxsd"].map(|mnemonic| text.contains(mnemonic))
    };
    assert_eq!(instructions("if (a[i] < 0) a[i] = 0;"), [true, false]);
    assert_eq!(instructions("a[i] = b[i]; if (a[i] < 0) a[i] = 0;"), [false, true]);
    assert_eq!(instructions("a[i] = a[i] < 0 ? 0 : a[i];"), [false, true]);
}
