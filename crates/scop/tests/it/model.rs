//! Domains, accesses, statements, assumptions and verdicts.

use scoplab_polyhedral::model::{AccessKind, Reduction, ReductionOperator, Work};
use scoplab_scop::{Granularity, Options};

use crate::support::{
    assert_map, assert_set, assumptions, detection_with, scop_of, scop_with, statements,
};

fn kernel(body: &str) -> String {
    format!(
        "int A[999], B[999], C[9][70]; double X[99], Y[99]; int f(int n, int m, unsigned u) {{ {body} return 0; }}"
    )
}

#[test]
fn domains_are_in_the_users_iterators() {
    let cases = [
        (
            "for (int i = n; i > 0; i -= 3) A[i] = 0;",
            "[n] -> { S0[i] : 0 < i <= n and (n - i) mod 3 = 0 }",
        ),
        ("int i = 2; do A[i] = 0; while (++i < n);", "[n] -> { S0[i] : i = 2 or 2 < i < n }"),
        (
            "for (int i = 0; i < n; i++) { if (i == 2) continue; if (i == m) break; A[i] = 0; }",
            "[n, m] -> { S0[i] : 0 <= i < n and i != 2 and (i < m or m < 0 or m = 2) }",
        ),
        (
            "for (int i = -9; i < 9; i++) if (i / 4 == 0 && i % 2 != -1) A[i + 9] = 0;",
            "{ S0[i] : i = -2 or 0 <= i <= 3 }",
        ),
        (
            "for (int i = 0; i < (n < m ? n : m); i++) A[i] = 0;",
            "[n, m] -> { S0[i] : 0 <= i < n and i < m }",
        ),
        (
            "for (int i = 0; i < n; i++) if ((i + n - 1) % n < 2) A[i] = 0;",
            "[n] -> { S0[i] : 0 <= i < n and (1 <= i <= 2 or n <= 2) }",
        ),
        ("for (int i = -3; i < 9; i++) if ((unsigned)i < 5) A[i] = 0;", "{ S0[i] : 0 <= i < 5 }"),
    ];
    for (body, domain) in cases {
        assert_set(&scop_of(&kernel(body)).model.statements[0].domain, domain);
    }
}

#[test]
fn derived_inductions_and_walking_pointers_become_subscripts() {
    let scop =
        scop_of(&kernel("int *p = A, k = m; for (int i = 0; i < n; i++, k -= 2) *p++ = B[k];"));
    assert_eq!(statements(&scop), ["A[i] = B[m - 2 * i]"]);
}

#[test]
fn names_that_isl_reserves_or_that_repeat_are_changed() {
    let scop = scop_of(
        "void f(int max, int A[9][9]) { for (int i = 0; i < max; i++) { int k = i; for (int i = 0; i < 9; i++) A[k][i] = 0; } }",
    );
    assert_eq!(statements(&scop), ["A[i][i_1] = 0"]);
    assert_eq!(&*scop.model.parameters[0], "max_");
}

#[test]
fn flat_subscripts_get_a_shape_unless_switched_off() {
    let text = "void f(int n, int m, int ld, int *A) { for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) A[i * ld + j] = 0; }";
    let shaped = scop_of(text);
    assert_map(&shaped.model.statements[0].accesses[0].relation, "{ S0[i, j] -> A[i, j] }");
    assert_eq!(assumptions(&shaped), ["recovered shape: m <= ld"]);
    let flat = detection_with(text, Options { delinearize: false, ..Options::default() });
    assert_eq!(flat.scops[0].model.statements[0].accesses[0].kind, AccessKind::MayWrite);
}

#[test]
fn a_walk_over_all_rows_is_not_assumed_to_stay_in_the_first() {
    let scops = |first: &str| {
        let nest = "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) A[i * m + j] += j;";
        detection_with(
            &format!("void f(int n, int m, int size, int *A) {{ {first} {nest} }}"),
            Options::default(),
        )
        .scops
    };
    for (bound, count) in [("n * m", 2), ("size", 2), ("m", 1)] {
        let found = scops(&format!("for (int k = 0; k < {bound}; k++) A[k] = 0;"));
        assert_eq!(found.len(), count, "{bound}");
        assert!(found.iter().all(|scop| scop.obstacle.is_none()));
        assert!(
            !found.iter().flat_map(assumptions).any(|text| text.starts_with("recovered shape"))
        );
    }
}

#[test]
fn a_subscript_that_leaves_its_row_is_carried_into_the_next() {
    let scop = scop_of(
        "void f(int n, int *A) { for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) A[i * n + j + 1] = 0; }",
    );
    let statement = &scop.model.statements[0];
    assert_map(
        &statement.accesses[0].relation.intersect_domain(&statement.domain).unwrap(),
        "[n] -> { S0[i, j] -> A[i, j + 1] : 0 <= i < n and 0 <= j < n - 1; S0[i, n - 1] -> A[i + 1, 0] : 0 <= i < n }",
    );
}

#[test]
fn the_affine_part_of_a_condition_narrows_the_accesses_under_it() {
    for test in ["j > 0 && A[j] < 3", "A[j] < 3 && j > 0", "!(j == 0 || A[j] >= 3)"] {
        let scop =
            scop_of(&kernel(&format!("for (int j = 0; j < n; j++) if ({test}) B[j - 1] = 0;")));
        let statement = &scop.model.statements[0];
        let write = statement.accesses.last().unwrap();
        assert_eq!(write.kind, AccessKind::MayWrite);
        let written = write.relation.intersect_domain(&statement.domain).unwrap();
        assert_map(&written, "[n] -> { S0[j] -> B[j - 1] : 0 < j < n }");
    }
}

#[test]
fn rows_of_variable_length_are_not_assumed_to_be_tiny() {
    let scop = scop_of(
        "void f(int n, int w, int A[n][w]) { for (int i = 1; i < n; i++) for (int j = 0; j < w; j++)
           if (A[i][j]) A[i][j] = A[i - 1][j - 1] + A[i - 1][j + 1]; }",
    );
    assert!(
        !assumptions(&scop).iter().any(|text| text.contains("w <= ")),
        "{:?}",
        assumptions(&scop)
    );
}

#[test]
fn a_branch_that_writes_one_element_on_every_way_is_a_certain_write() {
    let kinds = |last: &str| {
        let scop = scop_of(&kernel(&format!(
            "for (int i = 0; i < n; i++) {{ int x = B[i]; if (x < 0) A[i] = 1; else if (x) A[i] = 2; {last} }}"
        )));
        let accesses = scop.model.statements[0].accesses.iter();
        accesses.filter(|access| access.is_write()).map(|write| write.kind).collect::<Vec<_>>()
    };
    assert_eq!(kinds("else A[i] = 3;"), [AccessKind::MustWrite]);
    assert_eq!(kinds("else A[i + 1] = 3;"), [AccessKind::MayWrite; 3]);
    assert_eq!(kinds(""), [AccessKind::MayWrite; 2]);
}

#[test]
fn assumptions_read_as_c() {
    let cases: [(&str, &[&str]); 5] = [
        ("for (int i = 0; i < n; i++) A[i] = B[i];", &[]),
        (
            "for (int i = 0; i < 9; i++) for (int j = 0; j < n; j++) C[i][j] = C[i][j + 1];",
            &["in bounds: n <= 69"],
        ),
        ("for (unsigned i = 0; i < u - 1; i++) A[i] = 0;", &["no wrap-around: u > 0"]),
        ("for (int i = m; i != n; i++) A[i] = 0;", &["loop ends: m <= n"]),
        (
            "void abort(void); for (int i = 0; i < n; i++) { if (i >= 999) abort(); A[i] = 0; }",
            &["error path not taken: n <= 999"],
        ),
    ];
    for (body, expected) in cases {
        assert_eq!(assumptions(&scop_of(&kernel(body))), expected, "{body}");
    }
    let copy = |qualifier| {
        scop_of(&format!(
            "void f(int *size, float *{qualifier} P, float *Q) {{ for (int i = 0; i < *size; i++) P[i] = Q[i]; }}"
        ))
    };
    assert_eq!(
        assumptions(&copy("")),
        [
            "no overlap: &Q[*size] <= P || &P[*size] <= Q",
            "invariant load: (char *)&P[*size] <= (char *)size || (char *)&size[1] <= (char *)P"
        ]
    );
    assert_eq!(assumptions(&copy("restrict")), [""; 0]);
}

#[test]
fn loads_of_one_address_share_a_parameter_unless_it_is_written() {
    let shared = scop_of(&kernel(
        "for (int i = 0; i < B[3]; i++) for (int j = 0; j < B[3]; j++) A[i] += j;",
    ));
    assert_eq!(shared.model.parameters.len(), 1);
    let written = scop_of(&kernel("for (int i = 0; i < n; i++) { A[B[3]] = i; B[i] = 1; }"));
    assert!(written.model.accesses().any(|(_, access)| access.kind == AccessKind::MayWrite));
}

#[test]
fn granularity_decides_the_statements() {
    let cut = |body: &str, granularity| {
        let text = format!(
            "double P[9], Q[9], R[9], A[9]; double f(void) {{ double carry; for (int j = 0; j < 9; j++) {{ {body} }} return carry; }}"
        );
        statements(&scop_with(&text, Options { granularity, ..Options::default() }))
    };
    let body = "double v = A[j]; P[j] = v; Q[j] = R[j]; carry = v;";
    assert_eq!(cut(body, Granularity::Block), ["v = A[j]; P[j] = v; Q[j] = R[j]; carry = v"]);
    assert_eq!(
        cut(body, Granularity::ScalarIndependent),
        ["v = A[j]; P[j] = v; carry = v", "Q[j] = R[j]"]
    );
    assert_eq!(cut(body, Granularity::Store), ["v = A[j]; P[j] = v", "Q[j] = R[j]", "carry = v"]);
    assert_eq!(
        cut("P[j] = A[j]; carry = 42.0;", Granularity::ScalarIndependent),
        ["P[j] = A[j]", "carry = 42.0"]
    );
    let ordered = "double v = A[j]; P[j] = 1; carry = P[j] + v;";
    assert_eq!(cut(ordered, Granularity::ScalarIndependent).len(), 1);
}

fn reduction(body: &str, options: Options) -> Option<Reduction> {
    let scop = scop_with(&kernel(&format!("for (int i = 1; i < n; i++) {{ {body} }}")), options);
    scop.model.statements[0].accesses.last().unwrap().reduction
}

#[test]
fn reductions_are_recognized_in_their_usual_forms() {
    use ReductionOperator::*;
    let cases = [
        ("A[0] = B[i] + A[0] - i;", Some((Add, true))),
        ("X[0] *= Y[i];", Some((Multiply, false))),
        ("A[0] ^= B[i];", Some((BitXor, true))),
        ("if (B[i] < A[0]) A[0] = B[i];", Some((Min, true))),
        ("X[0] = X[0] > Y[i] ? X[0] : Y[i];", Some((Max, false))),
        ("A[0] = B[i] - A[0];", None),
        ("A[0] += A[0] * B[i];", None),
        ("A[0] = (A[0] + i) * 3;", None),
        ("A[i] = A[i - 1] + 1;", None),
    ];
    let all = Options::default();
    for (body, expected) in cases {
        assert_eq!(
            reduction(body, all).map(|found| (found.operator, found.reorderable)),
            expected,
            "{body}"
        );
    }
    assert!(reduction("X[0] += Y[i];", Options { reassociate: true, ..all }).unwrap().reorderable);
    assert_eq!(reduction("A[0] += B[i];", Options { reductions: false, ..all }), None);
}

#[test]
fn a_data_dependent_branch_is_one_statement_with_may_writes() {
    let scop =
        scop_of(&kernel("for (int i = 0; i < n; i++) if (X[i] > 0) { Y[i] = 1 / X[i]; A[i]++; }"));
    let [statement] = &scop.model.statements[..] else { panic!() };
    let kinds: Vec<_> =
        statement.accesses.iter().map(|access| (access.kind, access.conditional)).collect();
    use AccessKind::*;
    assert_eq!(
        kinds,
        [(Read, false), (Read, true), (MayWrite, true), (Read, true), (MayWrite, true)]
    );
    assert_eq!(statement.work, Work { operations: 2, slow_operations: 1, ..Work::default() });
}

#[test]
fn the_last_row_of_a_flat_array_widens_no_footprint() {
    let scop = scop_of(
        "void f(int h, int w, float *in, float *out) {
           for (int y = 0; y < h; y++)
             for (int x = 0; x < w; x++) out[y * w + x] = in[(y + 1 < h ? y + 1 : h - 1) * w + x];
         }",
    );
    let overlap = "no overlap: &in[w + (h - 1) * w] <= out || &out[w + (h - 1) * w] <= &in[min(1, h - 1) * w]";
    assert_eq!(assumptions(&scop).last().unwrap(), overlap);
}
