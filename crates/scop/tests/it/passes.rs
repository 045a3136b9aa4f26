//! Each pass where it fires, and where it must not.

use scoplab_scop::{Pass, Scop};

use crate::support::{after_passes, assert_set, scop_of, statements};

fn after(passes: &[Pass], body: &str) -> Scop {
    let arrays = "double A[99][99], B[99][99], x[99], y[99], z[99]; float small[99];";
    let text =
        format!("{arrays} void f(int n, int m, double c) {{ double s; int i, j, k; {body} }}");
    after_passes(&[scop_of(&text)], passes).remove(0)
}

/// The statements of a loop over `i`, in which `J` stands for the header of a loop over `j`.
fn rows(passes: &[Pass], body: &str) -> Vec<String> {
    let body = body.replace('J', "for (j = 0; j < n; j++)");
    statements(&after(passes, &format!("for (i = 0; i < n; i++) {{ {body} }}")))
}

#[track_caller]
fn assert_unchanged(pass: Pass, body: &str) {
    assert_eq!(rows(&[pass], body), rows(&[], body));
}

#[test]
fn forwarding_repeats_an_expression_whose_operands_are_unchanged() {
    let passes = [Pass::ForwardOpTree, Pass::Simplify];
    assert_eq!(rows(&passes, "s = x[i] * c; J A[i][j] += s;"), ["A[i][j] += x[i] * c"]);
    assert_unchanged(Pass::ForwardOpTree, "s = x[i] * c; x[i] = 0; J A[i][j] += s;");
    assert_unchanged(Pass::ForwardOpTree, "s = A[i][3]; J A[i][j] += s;");
    assert_unchanged(Pass::ForwardOpTree, "s = 1 / x[i]; J A[i][j] += s;");
}

#[test]
fn forwarding_reloads_from_an_element_that_still_holds_the_value() {
    assert_eq!(
        rows(&[Pass::ForwardOpTree], "s = 1 / x[i]; y[i] = s; J A[i][j] += s;")[1],
        "A[i][j] += y[i]"
    );
    assert_unchanged(Pass::ForwardOpTree, "s = 1 / x[i]; A[i][5] = s; J A[i][j] += s;");
    assert_unchanged(Pass::ForwardOpTree, "s = 1 / x[i]; small[i] = s; J A[i][j] += s;");
}

#[test]
fn forwarding_sees_through_a_carried_copy() {
    let passes = [Pass::ForwardOpTree, Pass::Simplify];
    let differences = |first: &str| {
        format!("s = {first}; for (i = 1; i < n; i++) {{ y[i] = x[i] - s; s = x[i]; }}")
    };
    assert_eq!(statements(&after(&passes, &differences("x[0]"))), ["y[i] = x[i] - x[i - 1]"]);
    assert_eq!(statements(&after(&passes, &differences("x[1]"))).len(), 3);
}

#[test]
fn delicm_keeps_an_accumulator_in_the_element_that_it_ends_in() {
    let passes = [Pass::DeLicm, Pass::Simplify];
    assert_eq!(rows(&passes, "s = y[i]; J s -= A[i][j]; y[i] = s;"), ["y[i] -= A[i][j]"]);
    assert_eq!(
        rows(&passes, "s = 0; J s += A[i][j]; y[i] = s / c;"),
        ["y[i] = 0.0", "y[i] += A[i][j]", "y[i] /= c"]
    );
}

#[test]
fn delicm_leaves_an_element_that_is_needed_narrower_or_not_always_written() {
    assert_unchanged(Pass::DeLicm, "s = 0; J s += y[j]; y[i] = s;");
    assert_unchanged(Pass::DeLicm, "s = 0; J s += A[i][j]; y[i] += s;");
    assert_unchanged(Pass::DeLicm, "s = 0; J s += A[i][j]; small[i] = s;");
    assert_unchanged(Pass::DeLicm, "s = 0; J s += A[i][j]; if (i > 2) y[i] = s;");
}

#[test]
fn simplify_removes_only_writes_without_effect() {
    assert_eq!(rows(&[Pass::Simplify], "x[i] = 0; y[i] = y[i]; s = z[i]; x[i] = c;"), ["x[i] = c"]);
    assert_unchanged(Pass::Simplify, "x[i] = 0; y[i] = x[0]; x[i] = c;");
    assert_unchanged(Pass::Simplify, "x[i] = 0; if (i > 2) x[i] = c;");
    assert_unchanged(Pass::Simplify, "x[i] = 0; if (y[i] > 2) x[i] = c;");
}

#[test]
fn dead_code_elimination_keeps_the_instances_that_are_read_or_remain() {
    let text = |between: &str| {
        format!("for (i = 0; i < 20; i++) x[i] = c; {between} for (i = 0; i < 10; i++) x[i] = 1;")
    };
    let first_domain =
        |between| after(&[Pass::DeadCode], &text(between)).model.statements.remove(0).domain;
    assert_set(&first_domain(""), "{ S0[i] : 10 <= i < 20 }");
    assert_set(&first_domain("y[0] = x[4];"), "{ S0[i] : i = 4 or 10 <= i < 20 }");
    assert_set(&first_domain("for (i = 0; i < 10; i++) y[i] = x[i];"), "{ S0[i] : 0 <= i < 20 }");
}

#[test]
fn expansion_gives_each_iteration_its_own_scalar_unless_one_is_carried() {
    let expanded = rows(&[Pass::Expand], "s = 0; J s += A[i][j]; y[i] += s;");
    assert_eq!(expanded, ["s_own[i] = 0.0", "s_own[i] += A[i][j]", "y[i] += s_own[i]"]);
    assert_unchanged(Pass::Expand, "if (i == 0) s = 0; J s += A[i][j]; y[i] += s;");
}

#[test]
fn expansion_copies_in_what_is_never_written_and_copies_out_the_last_row() {
    let scop = after(
        &[Pass::Expand],
        "for (i = 0; i < n; i++) { for (j = 0; j < 9; j++) x[j] = A[i][j]; for (j = 0; j < 9; j++) A[i][j] = x[j + 1]; }",
    );
    assert_eq!(
        statements(&scop),
        [
            "x_own[i][c1] = x[c1]",
            "x_own[i][j] = A[i][j]",
            "A[i][j] = x_own[i][j + 1]",
            "x[c1] = x_own[i][c1]"
        ]
    );
    assert_set(&scop.model.statements[0].domain, "[n] -> { S3[i, 9] : 0 <= i < n }");
    assert_set(&scop.model.statements[3].domain, "[n] -> { S2[n - 1, c] : n > 0 and 0 <= c < 9 }");
}

#[test]
fn the_iterations_of_a_time_loop_share_their_copies() {
    let sweep = "B[i][0] = 1; for (j = 1; j < n; j++) B[i][j] = B[i][j - 1] + A[j][i]; for (j = 0; j < n; j++) A[j][i] = B[i][j];";
    let scop = after(
        &[Pass::Expand],
        &format!("for (k = 0; k < 5; k++) for (i = 0; i < n; i++) {{ {sweep} }}"),
    );
    assert_eq!(statements(&scop)[1], "B_own[j][i] = B_own[j - 1][i] + A[j][i]");
}

#[test]
fn expansion_leaves_the_buffer_of_a_time_loop() {
    assert_unchanged(Pass::Expand, "J y[j] = x[j] + x[j + 1]; J x[j] = y[j];");
}

#[test]
fn a_clamped_subscript_is_exact_in_the_interior() {
    let scop = after(
        &[Pass::SplitBorders],
        "for (i = 0; i < n; i++) for (k = -1; k <= 1; k++) y[i] += x[i + k < 0 ? 0 : i + k];",
    );
    assert_eq!(statements(&scop)[0], "y[i] += x[i + k]");
    assert_set(
        &scop.model.statements[0].domain,
        "[n] -> { S0[i, k] : 0 < i < n and -1 <= k <= 1 }",
    );
    assert_set(&scop.model.statements[1].domain, "[n] -> { S1[0, k] : 0 < n and -1 <= k <= 1 }");
    assert_unchanged(Pass::SplitBorders, "y[i] = x[(i - 9) / 2 + 9];");
}

#[test]
fn the_interior_does_not_test_for_the_edge() {
    let padded = rows(&[Pass::SplitBorders], "y[i] += i > 0 ? x[i - 1] : 0;");
    assert_eq!(padded, ["y[i] += x[i - 1]", "y[i] += i > 0 ? x[i - 1] : 0.0"]);
    let tested = rows(&[Pass::SplitBorders], "if (i > 0 && x[i - 1] < c) y[i] = x[i - 1];");
    assert_eq!(tested[0], "if (x[i - 1] < c) { y[i] = x[i - 1]; }");
    assert_unchanged(Pass::SplitBorders, "J y[i] += x[j] > 0 ? A[i][j] : 0;");
}

#[test]
fn loops_over_coordinates_are_joined_with_the_statement_between_them() {
    let body = |iterations: &str, middle: &str| {
        format!(
            "J {{ double d[10]; for (k = {iterations}) d[k] = A[j][k] + k; {middle};
                  for (k = 0; k < 2; k++) B[i][k] += s * d[k]; }}"
        )
    };
    assert_eq!(
        rows(&[Pass::JoinCoordinates], &body("1; k >= 0; k--", "s = c / d[0]")),
        [
            "d_1 = A[j][1] + 1; d_0 = A[j][0] + 0; s = c / d_0; B[i][0] += s * d_0; B[i][1] += s * d_1"
        ]
    );
    assert_eq!(rows(&[Pass::JoinCoordinates], &body("0; k < 9; k++", "s = c * d[0]")).len(), 1);
    assert_unchanged(Pass::JoinCoordinates, &body("0; k < 10; k++", "s = c / d[0]"));
    assert_unchanged(Pass::JoinCoordinates, &body("0; k < 2 + j % 2; k++", "s = c / d[0]"));
    assert_unchanged(Pass::JoinCoordinates, &body("0; k < 2; k++", "if (j > 0) s = c / d[0]"));
}

#[test]
fn channels_are_joined_only_if_they_are_mixed() {
    let body = |source: &str| {
        format!(
            "for (j = 0; j < 2; j++) {{ s = 0; for (k = 0; k < 2; k++) s += {source}; B[i][j] = s; }}"
        )
    };
    let joined = rows(&[Pass::JoinCoordinates], &body("A[i][k]"));
    assert_eq!(joined.len(), 1);
    assert!(joined[0].ends_with("s = 0.0; s += A[i][0]; s += A[i][1]; B[i][1] = s"), "{joined:?}");
    assert_unchanged(Pass::JoinCoordinates, &body("A[i + k][j]"));
}

#[test]
fn a_window_counts_from_its_place_unless_it_selects_what_is_written() {
    let window = |statement: &str| format!("for (j = i - m; j <= i + m; j++) {statement}");
    let body = format!("for (i = m; i < n; i++) {}", window("y[i] += x[j];"));
    let scop = after(&[Pass::RebaseWindows], &body);
    let read = scop.model.statements[0].accesses.iter().find(|it| scop.model[it.array].name == "x");
    assert_eq!(read.unwrap().subscripts.as_ref().unwrap()[0].dimension_terms().count(), 2);
    assert_set(
        &scop.model.statements[0].domain,
        "[m, n] -> { S0[i, j] : m <= i < n and -m <= j <= m }",
    );
    let cut_off = "for (j = -2; j <= 2; j++) if (i + j >= 0 && i + j < n) y[i] += x[i + j];".into();
    for unchanged in
        [cut_off, window("A[i][j] += x[j];"), "for (j = i; j < n; j++) y[i] += x[j];".into()]
    {
        let mut scop = after(&[], &format!("for (i = m; i < n; i++) {unchanged}"));
        assert_eq!(Pass::RebaseWindows.run(&mut scop), [("windows rebased", 0)]);
    }
}

#[test]
fn sums_are_split_off_slow_terms_only_where_no_loop_tells_them_apart() {
    assert_eq!(
        rows(&[Pass::SplitSums], "J { double w = c / x[j]; y[i] += w; y[j] -= w * c; }"),
        [
            "w = c / x[j]; y_own_1[i][j] = w; y_own[i][j] = w * c",
            "y[i] += y_own_1[i][j]",
            "y[j] -= y_own[i][j]"
        ]
    );
    assert_unchanged(Pass::SplitSums, "J y[i] += x[i] / x[j];");
    assert_unchanged(Pass::SplitSums, "J y[0] += x[i] * x[j];");
    assert_unchanged(Pass::SplitSums, "J y[0] += x[j] / 2;");
    assert_unchanged(Pass::SplitSums, "J y[0] += x[i] / y[j];");
    assert_unchanged(Pass::SplitSums, "J if (x[j] > 0) y[0] += x[i] / x[j];");
}

#[test]
fn an_offset_is_assumed_not_negative_only_where_the_loop_then_reads_ahead() {
    let assumed = |code| {
        let mut all = crate::support::assumptions(&after(&[Pass::AssumeOffsets], code));
        all.retain(|text| text.starts_with("offset"));
        all
    };
    let expected = ["offset not negative: m >= 0"];
    assert_eq!(assumed("for (i = n; i >= m; i--) x[i] += x[i - m];"), expected);
    assert_eq!(assumed("for (i = 0; i < n; i++) x[i] += x[i + m];"), expected);
    assert_eq!(assumed("for (i = m; i < n; i++) x[i] += x[i - m];"), [""; 0]);
    assert_eq!(assumed("for (i = 0; i < m; i++) x[i] += x[i + m];"), [""; 0]);
}

#[test]
fn only_scops_with_nothing_to_gain_are_pruned() {
    assert!(after(&[], "for (i = 0; i < 3; i++) x[i] = 0;").unprofitable().is_some());
    assert!(
        after(&[], "for (i = 0; i < n; i++) while (x[i] > 1) x[i] /= 2;").unprofitable().is_some()
    );
    assert!(after(&[], "for (i = 0; i < n; i++) x[i] = 0;").unprofitable().is_none());
}

#[test]
fn tiles_by_hand_are_undone_where_the_plain_order_is_legal() {
    let domain =
        |passes: &[Pass], body: &str| after(passes, body).model.statements[0].domain.clone();
    let tiles = "for (k = 0; k < n; k += 16) for (i = 0; i < m; i++)";
    let whole = "[n, m] -> { S0[0, i, j] : 0 <= i < m and 0 <= j < n }";
    for inside in [
        "for (j = k; j < k + 16 && j < n; j++) A[i][j] += x[j];",
        "for (j = 0; j < 16 && k + j < n; j++) A[i][k + j] += x[k + j];",
    ] {
        assert_set(&domain(&[Pass::Untile], &format!("{tiles} {inside}")), whole);
    }
    for inside in [
        "for (j = k; j < k + 16 && j < n; j++) x[0] = x[0] / 2 + A[i][j];",
        "for (j = k; j < k + 16 && j < n; j++) A[i][j] += k;",
        "for (j = k; j < k + 17 && j < n; j++) A[i][j] += x[j];",
    ] {
        let body = format!("{tiles} {inside}");
        assert!(domain(&[Pass::Untile], &body).is_equal(&domain(&[], &body)).unwrap(), "{inside}");
    }
}
