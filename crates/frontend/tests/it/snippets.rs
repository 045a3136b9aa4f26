//! What is inferred for statements outside any function.

use scoplab_ir::Severity;

use crate::{compile_checked, errors, messages, printed};

/// The inferred declarations, each after the first letter of its role.
fn inferred(text: &str) -> String {
    printed(text);
    let inferences = compile_checked(text).inferences;
    let lines = inferences.iter().map(|it| format!("{} {}", &it.role.name()[..1], it.declaration));
    lines.collect::<Vec<_>>().join("; ")
}

#[test]
fn roles_and_types_follow_from_use() {
    assert_eq!(
        inferred("for (i = 1; i < N; i++) { t = alpha * B[i]; A[i] = A[i-1] + f(i, t); }"),
        "p int N; i int i; s double alpha; r double t; a double B[N]; a double A[N]; \
         f double f(int, double)"
    );
    assert_eq!(
        inferred(
            "for (int i = 0; i < n; i++) for (int j = row[i]; j < row[i+1]; j++) y[i] += x[at[j]];"
        ),
        "p int n; a int row[n + 1]; a double y[n]; a double x[]; a int at[]"
    );
    assert_eq!(
        inferred("for (x = 0.0; x < limit; x += h) s += sqrt(x);").matches("double").count(),
        4
    );
}

#[test]
fn extents_hold_every_subscript() {
    for (body, array) in [
        ("for (j = 0; j <= i; j++) A[i - j][j + 2] = 0;", "A[N][N + 2]"),
        ("for (j = 0; j < M / 2; j++) A[i * M + 2 * j + 1] = 0;", "A[M * N]"),
        ("for (j = M; j > 0; j--) A[(i + 1) % 2][j] = 0;", "A[2][M + 1]"),
        ("for (j = i; j < min(i + 32, M); j++) A[j] = 0;", "A[M]"),
        ("for (j = 0; j + 1 != 10; j++) A[N - i][j] = A[0][0];", "A[N + 1][9]"),
        ("{ k = 2 * i; A[k] = 0; }", "A[2 * N - 1]"),
        ("A[k++] = 0;", "A[]"),
        ("A[i][(int)x] = 0;", "A[N][A_length2]"),
    ] {
        let inferred = inferred(&format!("for (i = 0; i < N; i++) {body}"));
        assert!(inferred.ends_with(&format!("double {array}")), "{body}: {inferred}");
    }
}

#[test]
fn declarations_of_the_snippet_are_kept() {
    let text = "int n; float x[n]; int M = 4; float w[M]; float s = 1;
                for (int i = 0; i < n; i++) s += x[i] * w[i % M] * y[i];";
    let program = printed(text);
    assert!(
        program.contains("kernel(int n, float x[restrict n], double y[restrict n])"),
        "{program}"
    );
    assert!(program.contains("float w[4];") && program.contains("  s = 1.0f;"), "{program}");
}

#[test]
fn doubtful_subscripts_are_pointed_out() {
    let compilation = compile_checked("for (i = 0; i < N; i++) A[i] = A[i - 1];");
    assert_eq!(
        messages(&compilation, Severity::Warning),
        ["1:32 a subscript here reaches -1, before the start of `A`"]
    );
    assert_eq!(
        errors("A[0][0] = A[1] != 0;"),
        ["1:11 `A` is used with different numbers of subscripts"]
    );
}
