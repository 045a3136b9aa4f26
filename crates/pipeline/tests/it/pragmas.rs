use scoplab_pipeline::report::Severity::{Error, Warning};
use scoplab_pipeline::{Feature, FloatingPoint, Options, Session};

use crate::manual::{checked_code, loops, only_diagnostic};
use crate::session_with;

const NEST: &str = "for (int i = 1; i < n; i++)\n for (int j = 0; j < n - 1; j++)\n";
const LOOP: &str = "for (int i = 1; i < n; i++)\n";

fn source(pragmas: &[&str], code: &str) -> String {
    let pragmas: String = pragmas.iter().map(|text| format!("#pragma omp {text}\n")).collect();
    format!(
        "double f(int n, double A[restrict n][n], double B[restrict n][n], double X[restrict n + 9],
                  double Y[restrict n + 9], unsigned K[restrict n]) {{
           double t, s = 0;\n unsigned total = 0;\n int q;\n{pragmas}{code}\n return s + total;\n}}\n"
    )
}

/// The optimizer adds no vector loops of its own.
fn compiled(pragmas: &[&str], code: &str) -> Session {
    let disable = vec![Feature::Vectorize, Feature::Tile];
    session_with(&source(pragmas, code), Options { threads: true, disable, ..Options::default() })
}

#[test]
fn legal_pragmas_give_their_loops() {
    let copy = &format!("{NEST} B[i][j] = A[j][i];");
    let cases: &[(&[&str], &str, &str)] = &[
        (&["tile sizes(4, 2 * 4)"], copy, "i_tile j_tile i j"),
        (&["tile sizes(4)"], copy, "i_tile i j"),
        (&["stripe sizes(2, 3)"], copy, "i_offset j_offset i j"),
        (&["interchange"], copy, "j i"),
        (&["interchange permutation(3, 1, 2)", "tile sizes(4, 4)"], copy, "i i_tile j_tile j"),
        (&["tile sizes(4)", "reverse", "interchange"], copy, "j_tile j i"),
        (&["parallel for schedule(static)", "tile sizes(8, 8)"], copy, "i_tile:threads j_tile i j"),
        (&["parallel for simd collapse(2) simdlen(4)"], copy, "i:threads j:4 lanes"),
        (&["unroll partial(3)"], copy, "i:unrolled by 3 j"),
        (&["reverse", "unroll partial(2)"], copy, "i_tile i:unrolled by 2 j"),
        (&["unroll full"], "for (int i = 0; i < 9; i += 2) X[i] = Y[i];", "i:unrolled by 5"),
        (&["simd safelen(4)"], &format!("{LOOP} X[i + 4] = X[i] + 1;"), "i_tile i:4 lanes"),
        (&["simd reduction(+: total)"], &format!("{LOOP} total += K[i];"), "i:8 lanes"),
        (&["parallel for reduction(+: total)"], &format!("{LOOP} total += K[i];"), "i:threads"),
        (
            &["parallel for reduction(+: total)"],
            &format!("{LOOP} for (int j = 0; j < i; j++) total += K[i] ^ K[j];"),
            "i:threads j",
        ),
        (
            &["parallel for private(q)"],
            &format!("{LOOP} for (q = 0; q < n; q++) A[i][q] = 1;"),
            "i:threads q",
        ),
        (
            &["parallel for private(t)"],
            &format!("{LOOP} {{ t = X[i]; for (int j = 0; j < n; j++) A[i][j] = t; }}"),
            "i:threads j",
        ),
        (
            &["tile sizes(2, 2)"],
            &format!("{NEST} {{ t = A[i][j]; B[i][j] = t; A[i][j] = -t; }}"),
            "i_tile j_tile i j",
        ),
    ];
    for (pragmas, code, expected) in cases {
        let session = compiled(pragmas, code);
        assert_eq!(session.diagnostics(), [], "{pragmas:?}");
        assert_eq!(loops(&session), *expected, "{pragmas:?}");
        checked_code(&session);
    }
}

#[test]
fn fusion_pairs_iterations_by_their_numbers() {
    let block = |start| {
        format!(
            "{{ {LOOP} X[i] = Y[i] + 1;\n for (int k = {start}; k < n; k++) Y[k] = X[k] * 2; }}"
        )
    };
    let fused = compiled(&["fuse"], &block(0));
    assert_eq!(
        fused.analyze().scops[0].transformations.iter().filter(|it| *it == "fuse").count(),
        1
    );
    checked_code(&fused);
    only_diagnostic(&compiled(&["fuse"], &block(2)), Error, &["`fuse` is illegal", "X[2]"]);
    only_diagnostic(&compiled(&["fuse looprange(2, 2)"], &block(0)), Error, &["beyond"]);
    checked_code(&compiled(&["tile sizes(4)", "fuse looprange(1, 2)"], &block(1)));
}

#[test]
fn illegal_and_malformed_pragmas_are_errors_at_the_pragma() {
    let skewed = &format!("{NEST} A[i][j] = A[i - 1][j + 1];");
    for (pragma, phrases) in [
        ("interchange", &["n = 3", "A[1][1]", "skew j by i"][..]),
        ("tile sizes(4, 4)", &["illegal", "skew"]),
        ("reverse", &["illegal"]),
        ("tile sizes(4, 4, 4)", &["3 perfectly nested loops"]),
        ("tile sizes(0)", &["from 1"]),
        ("tile sizes(4", &["not closed"]),
        ("tile", &["sizes"]),
        ("interchange permutation(1, 1)", &["each of 1 to 2"]),
        ("unroll full", &["constant trip count"]),
        ("simd privte(t)", &["privte"]),
    ] {
        let (_, underlined) = only_diagnostic(&compiled(&[pragma], skewed), Error, phrases);
        assert!(underlined.contains(pragma), "{underlined}");
    }
}

#[test]
fn races_and_doubts_are_warnings_and_run_sequentially() {
    for (pragma, body, phrases) in [
        ("parallel for", "X[i] = X[i - 1] + 1;", &["has a race", "X[1]"][..]),
        ("simd", "X[i] = X[i - 1] + 1;", &["`simd` has a race"]),
        ("simd safelen(8)", "X[i + 2] = X[i] + 1;", &["has a race"]),
        ("parallel for", "{ t = X[i]; Y[i] = t * t; }", &["has a race", "private(t)"]),
        ("parallel for", "s += X[i];", &["has a race", "reduction"]),
        ("parallel for", "for (q = 0; q < n; q++) A[i][q] = 1;", &["has a race", "private(q)"]),
        ("parallel for reduction(+: s)", "s += X[i];", &["--fp fast"]),
        ("parallel for", "X[K[i] % 9] += 1;", &["cannot tell"]),
        ("simd reduction(+: s)", "s += X[i];", &["--fp fast"]),
        ("simd reduction(*: s)", "s = s / 2 + X[i];", &["operator"]),
    ] {
        let session = compiled(&[pragma], &format!("{LOOP} {body}"));
        only_diagnostic(&session, Warning, phrases);
        let code = checked_code(&session);
        assert!(!code.lines().any(|line| line.trim().starts_with("#pragma omp")), "{code}");
    }
    let calling = format!(
        "int puts(const char *);\n{}",
        source(&["parallel for"], &format!("{LOOP} puts(\"x\");"))
    );
    let (doubt, _) = only_diagnostic(&crate::session(&calling), Warning, &["cannot tell"]);
    assert_eq!(doubt.related.len(), 1);
}

#[test]
fn fast_floating_point_allows_a_vector_sum() {
    let text = source(&["simd reduction(+: s)"], &format!("{LOOP} s += X[i];"));
    let session = session_with(&text, Options { fp: FloatingPoint::Fast, ..Options::default() });
    assert_eq!((session.diagnostics(), loops(&session)), (Vec::new(), "i:4 lanes".into()));
}

#[test]
fn iterators_that_are_read_afterwards_leave_a_nest_perfect() {
    let text = "int f(int n, double A[restrict n][n][n]) {
      int i = 7, j = 7, k = 7;
      #pragma omp interchange permutation(3, 1, 2)
      for (i = 0; i < n; i++) for (j = 0; j < n; j++) for (k = 0; k < n; k++) A[i][j][k] += i;
      return 100 * i + 10 * j + k;
    }";
    let session = crate::session(text);
    checked_code(&session);
    assert!(loops(&session).starts_with('k'), "{}", loops(&session));
}
