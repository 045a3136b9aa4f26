//! The verdicts on loops, and the reasons that they give.

use scoplab_pipeline::report::{LoopVerdict, Verdict};

use crate::session;

const HELPERS: &str = "
    #include <ctype.h>
    #include <math.h>
    #include <stdlib.h>
    #include <string.h>
    static int smaller(int a, int b) { return a < b ? a : b; }
    static int larger(int a, int b) { if (a > b) return a; return b; }
    static int add(int a, int b) { int sum = a + b; return sum; }
    static int less(int a, int b) { return a < b; }
    static void lower(int *least, int value) { if (value < *least) *least = value; }
    void elsewhere(int);";

/// The verdict on a loop over `i` with this body, where `x` is the caller's.
fn verdict(ty: &str, body: &str) -> LoopVerdict {
    let source = format!(
        "{HELPERS}
         {ty} f(int n, {ty} x, {ty} *restrict a, {ty} *restrict b, int *restrict c) {{
           for (int i = 0; i < n; i++) {{ {body} }}
           return x;
         }}"
    );
    let analysis = session(&source).verdicts();
    assert_eq!(analysis.diagnostics, []);
    analysis.loops[0].clone()
}

fn messages(source: &str) -> Vec<String> {
    session(source).verdicts().loops.into_iter().map(|it| it.message).collect()
}

#[test]
fn a_reduction_is_one_however_it_is_spelled() {
    let cases = [
        ("int", "if (c[i] >= n && a[i] < x) x = a[i];", "minimum"),
        ("int", "if (a[i] < x && c[i] >= n) x = a[i];", "minimum"),
        ("int", "if (a[i] > x) if (c[i]) x = a[i];", "maximum"),
        ("int", "if (c[i]) { if (b[i]) { if (x > a[i]) x = a[i]; } }", "minimum"),
        ("int", "if (!c[i] || a[i] >= x) continue; x = a[i];", "minimum"),
        ("int", "if (!c[i]) continue; int v = a[i] * b[i]; if (v > x) x = v;", "maximum"),
        ("int", "x = c[i] && a[i] < x ? a[i] : x;", "minimum"),
        ("int", "if (c[i] && a[c[i]] < x) x = a[c[i]];", "minimum"),
        ("int", "if (c[i] && a[i] < x) x = a[i]; else if (b[i] < x) x = b[i];", ""),
        ("int", "x = smaller(x, a[i]);", "minimum"),
        ("int", "x = larger(a[i], x);", "maximum"),
        ("int", "x = smaller(smaller(b[i], x), a[i]);", "minimum"),
        ("int", "if (c[i]) x = larger(x, a[i]);", "maximum"),
        ("int", "if (c[i] && less(a[i], x)) x = a[i];", "minimum"),
        ("int", "lower(&x, a[i]);", "minimum"),
        ("int", "b[0] = smaller(b[0], a[i]);", "minimum"),
        ("int", "x = add(a[i], x);", "sum"),
        ("int", "x = c[i] ? x + a[i] : x;", "sum"),
        ("int", "if (c[i] > 0 && b[i]) x += a[i]; else x -= 2;", "sum"),
        ("int", "int old = x; x = old * a[i];", "product"),
        ("int", "for (int k = c[i]; k; k = c[k]) x ^= a[k];", "exclusive or"),
        ("int", "switch (c[i]) { case 0: continue; case 1: x++; } x += a[i];", "sum"),
        ("unsigned char", "if (a[i] > x) x = a[i];", "maximum"),
        ("short", "x += a[i];", "sum"),
        ("float", "x += 0.5 * a[i];", "sum"),
        ("double", "if (c[i] && fabs(a[i]) > x) x = fabs(a[i]);", "maximum"),
        ("int", "if (a[i] < x && b[i] < x) x = a[i];", ""),
        ("int", "if (c[i] || a[i] < x) x = a[i];", ""),
        ("int", "if (c[i] && a[i] < x) x = b[i];", ""),
        ("int", "if (c[i] && a[i] < x) { x = a[i]; b[i] = 1; }", ""),
        ("int", "if (a[i] < x) { a[i]++; x = a[i]; }", ""),
        ("int", "if (c[i]) x = smaller(x, a[i]); else x = larger(x, a[i]);", ""),
        ("int", "x = smaller(x, a[i]) + 1;", ""),
        ("int", "x = add(x, x);", ""),
        ("int", "if (x < 100) x += a[i];", ""),
        ("int", "x = smaller(x, a[i]); b[i] = x;", ""),
        ("int", "x += a[x & 7];", ""),
        ("int", "x = (char)x + a[i];", ""),
        ("int", "x += 0.5 * a[i];", ""),
        ("int", "int old = x; for (int k = c[i]; k; k = c[k]) if (a[k] < old) x = a[k];", ""),
        ("short", "if (c[i] < x) x = c[i];", ""),
    ];
    for (ty, body, noun) in cases {
        let LoopVerdict { verdict, message, .. } = verdict(ty, body);
        let expected = if noun.is_empty() { Verdict::Sequential } else { Verdict::Reduction };
        assert!(verdict == expected && message.contains(noun), "{body}: {message}");
    }
}

#[test]
fn a_reduction_says_truly_why_its_order_is_kept() {
    let cases = [
        ("int", "if (c[i] && a[i] < x) x = a[i];", "is free."),
        // A partial minimum would let more iterations read `c[i]`.
        ("int", "if (a[i] < x && c[i]) x = a[i];", "is kept."),
        ("double", "x += a[i];", "could round differently."),
        ("double", "if (a[i] > x) x = a[i];", "a NaN, or both 0.0 and -0.0."),
        ("double", "x = fmin(x, a[i]);", "a NaN, or both 0.0 and -0.0."),
    ];
    for (ty, body, end) in cases {
        let message = verdict(ty, body).message;
        assert!(message.ends_with(end), "{body}: {message}");
    }
    let asked =
        "#pragma omp simd reduction(max: m)\nfor (i = 0; i < N; i++) if (A[i] > m) m = A[i];";
    let warning = session(asked).diagnostics().remove(0).message;
    assert!(warning.contains("a NaN or -0.0"), "{warning}");
    let fixes = session("for (i = 0; i < N; i++) if (A[i] > m) m = A[i];").fixes();
    assert!(fixes.iter().any(|fix| fix.fp.is_some()), "{fixes:?}");
    assert!(fixes.iter().all(|it| !it.effect.contains("round") && !it.title.contains("sums")));
}

#[test]
fn a_verdict_quotes_the_accesses_and_counts_iterations() {
    let cases = [
        (
            "for (int i = 0; i < n; i += 2) A[i + 6] = A[i];",
            "`A[i + 6]` writes an element of `A` that `A[i]` reads in the iteration 3 later (distance 3).",
        ),
        (
            "for (int i = n; i > 0; i--) A[i] = A[i - 1];",
            "`A[i - 1]` reads an element of `A` that `A[i]` overwrites in the next iteration (distance 1).",
        ),
        (
            "for (int i = 1; i < n; i++) p[i].x = p[i /* left */ - 1].x;",
            "`p[i].x` writes an element of `p[].x` that `p[i - 1].x` reads in the next iteration (distance 1).",
        ),
        (
            "for (int i = 1; i < n; i++) rows[i][0] = rows[i - 1][0];",
            "`rows[i][0]` writes an element of `rows` that `rows[i - 1][0]` reads in the next iteration (distance 1).",
        ),
        (
            "for (int i = 1; i < n; i++) { rows[i][0] = rows[i - 1][0]; rows[0] = rows[1]; }",
            "`rows[i][0]` writes an element of `rows[]` that `rows[i - 1][0]` may read in a later iteration \
             (distance 1 or more). The rows are reached through pointers, and may overlap.",
        ),
        (
            "for (int i = 0; i < n; i++) A[0] += B[i];",
            "The iterations only accumulate a sum in `A[0]`. Their order is free.",
        ),
        (
            "int t; for (int i = 0; i < n; i++) { t = B[i]; if (i > 3) A[i] = t; }",
            "No iteration depends on another, once each has its own `t`.",
        ),
    ];
    for (body, expected) in cases {
        let source = format!(
            "struct point {{ int x, y; }};
             void f(int n, int *restrict A, int *restrict B, struct point *p, int **rows) {{ {body} }}"
        );
        assert_eq!(messages(&source)[0], expected);
    }
}

#[test]
fn parallel_names_what_it_assumes() {
    let cases = [
        ("A[i] = 0;", "another."),
        (
            "A[i] = B[i];",
            "provided that `A` and `B` do not overlap, which a run-time check can tell.",
        ),
        (
            "A[i] = B[i] + C[i];",
            "`A` does not overlap `B` or `C`, which a run-time check can tell.",
        ),
        ("A[i] = B[C[i]];", "`A` does not overlap `C` or `B`, which a run-time check can tell."),
        ("A[i] = B[A[i]];", "that `A` and `B` do not overlap, which no check can tell."),
        (
            "A[i] = rows[i][0];",
            "`A` and the rows of `rows` do not overlap, which a run-time check can tell.",
        ),
        ("rows[i][0] = 0;", "the rows of `rows` do not overlap, which a run-time check can tell."),
        (
            "A[i] = rows[A[i]][0];",
            "`A` and the rows of `rows` do not overlap, which no check can tell.",
        ),
        (
            "for (int j = 0; j < m; j++) T[i][j] = 0;",
            "subscripts stay inside their rows (`m <= 9`)",
        ),
        ("for (int j = 0; j < m; j++) A[i * w + j] = 0;", "the recovered shapes hold (`"),
        ("if (i >= m) abort(); A[i] = 0;", "no error path is taken (`"),
        ("for (int j = 0; j < *C; j++) T[i][0] = 0;", "`T` and `*C` do not overlap"),
    ];
    for (body, expected) in cases {
        let source = format!(
            "#include <stdlib.h>
             void f(int n, int m, int w, int *A, int *B, int *C, int **rows, int T[][9]) {{
               for (int i = 0; i < n; i++) {{ {body} }}
             }}"
        );
        let message = &messages(&source)[0];
        assert!(message.starts_with("No iteration") && message.contains(expected), "{message}");
    }
    let declared = "void f(int n, int A[n][n], int B[n][n]) {
                      for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) A[i][j] = B[i][j]; }";
    assert!(messages(declared).iter().all(|message| !message.contains("shapes")));
    let two = "void f(int n, int *A, int *B) { for (int i = 0; i < n; i++) A[i] = 0;
                                               for (int i = 0; i < n; i++) B[i] = 1; }";
    assert_eq!(messages(two), ["No iteration depends on another."; 2]);
}

#[test]
fn a_step_that_is_not_constant_is_named_as_the_cause() {
    let cases = [
        ("for (int ii = 0; ii != n; ii += B) A[ii] = 0;", "`ii` changes by `B`", "ii += B"),
        ("for (int i = n; i; i = i - B) A[i] = 0;", "`i` changes by `B`", "i = i - B"),
        (
            "for (size_t i = 0; i != n; i += 2 * B) A[i] = 0;",
            "`i` changes by `2 * B`",
            "i += 2 * B",
        ),
        ("for (int *p = A; p != A + n; p += B) *p = 0;", "`p` changes by `B`", "p += B"),
        ("int i = 0; while (i != n) { A[i] = 0; i += B; }", "`i` changes by `B`", "i += B"),
        ("int i = 0; do { A[i] = 0; i += B; } while (i != n);", "`i` changes by `B`", "i += B"),
        ("for (int i = 0;; i += B) { if (i >= n) break; A[i] = 0; }", "by `B`", "i += B"),
        ("for (int i = 0; i < n; i += A[i]) A[i]++;", "`i` changes by `A[i]`", "i += A[i]"),
        (
            "for (int i = 2; i < n; i++) for (int j = i; j != n; j += i) A[j] = 0;",
            "by `i`",
            "j += i",
        ),
    ];
    let rejection = |body: &str| {
        let source = format!("#include <stddef.h>\nvoid f(int n, int B, int *A) {{ {body} }}");
        let found = session(&source).verdicts().rejections.remove(0);
        let culprit = source[found.range.from as usize..found.range.to as usize].to_owned();
        (found.kind, found.message, culprit)
    };
    for (body, phrase, step) in cases {
        let (kind, message, culprit) = rejection(body);
        assert_eq!((kind.as_str(), culprit.trim_end_matches(';')), ("step", step), "{message}");
        assert!(message.contains(phrase), "{message}");
    }
    assert_eq!(rejection("for (int i = 0; i * B + i < n; i++) A[i] = 0;").0, "bound");
    let exit = "for (int i = 0, k = 0; i < n; i++) { k += A[i]; if (k > B) break; }";
    assert_eq!(rejection(exit).0, "several-exits");
}

#[test]
fn a_call_is_kept_out_for_what_it_does() {
    let cases = [
        ("x += strlen(a);", "`strlen` reads as much memory as its data decides"),
        ("a[i] = toupper(a[i]);", "`toupper` only computes a value"),
        ("memcpy(a, c, i);", "`memcpy` writes through a pointer"),
        ("a[i] = rand();", "`rand` changes the state of its generator"),
        ("elsewhere(i);", "`elsewhere` is defined elsewhere"),
    ];
    for (body, expected) in cases {
        let message = verdict("char", body).message;
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_semicolon_that_takes_the_place_of_a_body_is_warned_of() {
    let warns = |body: &str| {
        let source = format!("#define NOTHING\nvoid f(int n, int i, int *A) {{\n{body}\n}}");
        let found = session(&source).verdicts().diagnostics;
        assert!(found.iter().all(|it| it.message.contains("the whole body")), "{found:?}");
        found.iter().map(|it| (it.range.line, it.range.column)).collect::<Vec<_>>()
    };
    assert_eq!(warns("  for (i = 0; i < n; i++);\n    A[i] = 0;"), [(3, 26)]);
    assert_eq!(warns("\twhile (A[i++]) ;\n\t\tn++;"), [(3, 17)]);
    assert_eq!(warns("  if (n > 0);\n  {\n    A[0] = 0;\n  }"), [(3, 13)]);
    assert_eq!(warns("  for (;;)\n    for (; i < n; i++);\n      A[i] = 0;"), [(4, 23)]);
    for meant in [
        "  for (i = 0; A[i]; i++);\n  n = i;",
        "  for (i = 0; A[i]; i++)\n    ;\n    n = i;",
        "  do { i++; } while (A[i]);\n  {\n    n = i;\n  }",
        "  do i++; while (A[i]);\n    n = i;",
        "  if (n) NOTHING;\n    n = i;",
        "  if (n) { while (A[i++]);\n           n = i; }",
    ] {
        assert_eq!(warns(meant), [], "{meant}");
    }
    let snippet = session("for (i = 0; i < N; i++);\n  A[i] = 0;").verdicts().diagnostics;
    assert!(snippet.iter().any(|it| it.message.contains("the whole body")), "{snippet:?}");
}
