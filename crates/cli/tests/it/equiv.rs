use crate::support::{Folder, MATMUL, root};

#[test]
fn optimized_c_is_proved_equivalent_to_its_source() {
    let folder = Folder::with(&[]);
    for name in ["gemm", "jacobi-1d", "adi"] {
        let source = root().join(format!("tests/benchmarks/classic/{name}.c"));
        let command = format!(
            "scoplab emit '{0}' --target c -o b.c; scoplab equiv '{0}' b.c",
            source.display()
        );
        assert!(folder.shell(&command).output().starts_with("equivalent\n"), "{name}");
    }
}

#[test]
fn a_difference_names_the_statement_on_each_side() {
    let swapped = MATMUL.replace("B[k][j]", "B[j][k]").replace("kernel", "faster");
    let outcome =
        Folder::with(&[("a.c", MATMUL), ("b.c", &swapped)]).shell("scoplab equiv a.c b.c --json");
    let report: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    let function = &report["functions"][0];
    assert_eq!((outcome.status, &report["outcome"]), (Some(1), &"different".into()));
    assert_eq!(function["second_function"], "faster");
    assert_eq!(function["counterexample"]["parameters"][0]["value"], "2");
    assert_eq!(function["counterexample"]["element"], "C[0][0]");
    assert_eq!(function["places"][0]["text"], "C[i][j] += A[i][k] * B[k][j]");
    assert_eq!(function["places"][1]["range"]["file"], "b.c");
}

#[test]
fn what_has_no_proof_is_unknown_and_says_what_was_tested() {
    let loops = "int f(unsigned x) { int n = 0; for (; x; x &= x - 1) n++; return n; }";
    let builtin = "int f(unsigned x) { return __builtin_popcount(x); }";
    let outcome = Folder::with(&[("a.c", loops), ("b.c", builtin)]).shell("scoplab equiv a.c b.c");
    assert_eq!(outcome.status, Some(3), "{outcome:?}");
    for phrase in ["unknown\n", "depend on data", "a.c:1:32", "tested instead: they agree on"] {
        assert!(outcome.stdout.contains(phrase), "{}", outcome.stdout);
    }
}

#[test]
fn reordered_sums_need_fast_and_are_named() {
    let sum = |header| {
        format!("float f(int n, float *a) {{ float s = 0; for ({header}) s += a[i]; return s; }}")
    };
    let folder = Folder::with(&[
        ("a.c", &sum("int i = 0; i < n; i++")),
        ("b.c", &sum("int i = n - 1; i >= 0; i--")),
    ]);
    assert_eq!(folder.shell("scoplab equiv a.c b.c").status, Some(1));
    assert!(
        folder.shell("scoplab equiv a.c b.c --fp fast").output().contains("needs reordered sums")
    );
}

#[test]
fn snippets_correspond_by_their_names() {
    let folder = Folder::with(&[
        ("a.c", "for (i = 0; i < N; i++) for (j = 0; j < M; j++) B[j][i] = A[i][j] + 1;"),
        (
            "b.c",
            "for (y = 0; y < M; y++) { for (x = 0; x < N; x++) T[x] = 1 + A[x][y];\nfor (x = 0; x < N; x++) B[y][x] = T[x]; }",
        ),
        ("c.c", "for (i = 0; i < N; i++) for (j = 0; j <= M; j++) B[j][i] = A[i][j] + 1;"),
    ]);
    assert!(
        folder.shell("scoplab equiv a.c b.c").output().contains("`T` is the second version's own")
    );
    let outcome = folder.shell("scoplab equiv a.c c.c");
    assert!(outcome.status == Some(1) && outcome.stdout.contains("`B[0][0]`"), "{outcome:?}");
}

#[test]
fn faults_in_the_input_have_no_answer() {
    let two = "void f(void) {} void g(void) {}";
    let folder =
        Folder::with(&[("a.c", MATMUL), ("b.c", "void kernel(void) { x; }"), ("c.c", two)]);
    folder.shell("scoplab equiv a.c b.c").assert_fails(1, &["b.c:1:21"]);
    folder.shell("scoplab equiv a.c c.c").assert_fails(1, &["no function of the same name"]);
    folder
        .shell("scoplab equiv a.c a.c --function other")
        .assert_fails(1, &["does not define `other`"]);
    folder.shell("scoplab equiv a.c").assert_fails(2, &[]);
    folder.shell("scoplab equiv - -").assert_fails(2, &["standard input"]);
}
