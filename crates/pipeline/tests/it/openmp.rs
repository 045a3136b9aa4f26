//! Which OpenMP programs are accepted with threads. `tests/regressions` runs some of them.

use scoplab_pipeline::report::Severity::{Error, Warning};
use scoplab_pipeline::{Options, Session};

use crate::manual::{loops, only_diagnostic};
use crate::session_with;

/// `@` starts a pragma, which ends with its line.
fn compiled(source: &str, threads: bool) -> Session {
    let source =
        format!("#include <omp.h>\n#include <stdio.h>\n{}", source.replace('@', "\n#pragma omp "));
    session_with(&source, Options { threads, ..Options::default() })
}

fn in_function(code: &str) -> String {
    format!(
        "int A[99], n; static void note(void) {{ n++; }} static int id(void) {{ return omp_get_thread_num(); }}
         void f(int c, int t) {{ int i, row[4] = {{0}}; {code} \n}}"
    )
}

#[test]
fn a_result_that_depends_on_the_team_is_refused_by_the_name_of_its_directive() {
    const EACH: &str = "for (i = 0; i < 99; i++)";
    for (code, phrases) in [
        (
            "@parallel num_threads(2)\n A[omp_get_thread_num()] = 1;".into(),
            ["`omp parallel`", "omp_get_thread_num"],
        ),
        ("@parallel\n { @atomic\n n++; }".into(), ["`omp parallel`", "every thread writes n"]),
        ("@parallel reduction(+: c)\n c += 1;".into(), ["`omp parallel`", "every thread writes c"]),
        ("@parallel\n note();".into(), ["`omp parallel`", "every thread writes n"]),
        ("@parallel\n puts(\"hello\");".into(), ["`omp parallel`", "every thread calls `puts`"]),
        (format!("@parallel\n {EACH} A[i] += 1;"), ["`omp parallel`", "every thread writes"]),
        (
            "@parallel\n { @single\n n = omp_get_num_threads(); }".into(),
            ["`omp parallel`", "omp_get_num_threads"],
        ),
        (
            format!("@parallel for\n {EACH} A[i] = id();"),
            ["`omp parallel for`", "omp_get_thread_num"],
        ),
        (
            format!("@parallel for firstprivate(c)\n {EACH} A[i] = c++;"),
            ["`omp parallel for`", "its own c"],
        ),
        (
            format!("@parallel for firstprivate(c)\n {EACH} {{ if (A[i]) c = i; A[i] = c; }}"),
            ["`omp parallel for`", "its own c"],
        ),
        (
            format!("@parallel\n {{ int own = 0; @for\n {EACH} A[i] = own++; }}"),
            ["`omp parallel`", "its own own"],
        ),
        (
            format!("@parallel private(t)\n {{ @single\n t = 3; @for\n {EACH} A[i] = t; }}"),
            ["`omp parallel`", "its own t"],
        ),
        (
            format!("@parallel for firstprivate(row)\n {EACH} A[i] = row[i % 4]++;"),
            ["`omp parallel for`", "firstprivate"],
        ),
        (
            "@parallel default(firstprivate)\n t = 1;".into(),
            ["`omp parallel`", "default(firstprivate)"],
        ),
        (
            format!("static __thread int own; @parallel for\n {EACH} own = i;"),
            ["`omp parallel for`", "thread-local own"],
        ),
        ("@task\n n++;".into(), ["`omp task`", "not supported"]),
        (
            format!("@target teams distribute parallel for\n {EACH} A[i] = 1;"),
            ["`omp target teams distribute parallel for`", "not supported"],
        ),
        ("@atomic\n n++;".into(), ["`omp atomic`", "other code"]),
        ("@critical(name)\n n++;".into(), ["`omp critical`", "other code"]),
        ("} @threadprivate(n)\n void g(void) {".into(), ["`omp threadprivate`", "not supported"]),
    ] {
        let source = in_function(&code);
        let errors = |threads| {
            let diagnostics = compiled(&source, threads).diagnostics().into_iter();
            diagnostics.filter(|it| it.severity == Error).map(|it| it.message).collect::<Vec<_>>()
        };
        let found = errors(true);
        assert!(
            found.iter().any(|it| phrases.iter().all(|phrase| it.contains(phrase))),
            "{code}: {found:?}"
        );
        assert_eq!(errors(false), [""; 0], "{code}");
    }
}

#[test]
fn what_each_thread_has_for_itself_is_no_race() {
    let sweep =
        "@for\n for (int i = 0; i < n; i++) { t = i * 0.5; for (j = 0; j < n; j++) A[i][j] += t; }";
    let (header, locals) = ("(int n, double A[restrict n][n])", "double t; int j;");
    let called = format!(
        "static void work{header} {{ {locals} {sweep} }} void run{header} {{ @parallel\n work(n, A); }}"
    );
    let declared_inside = format!("void run{header} {{ @parallel\n {{ {locals} {sweep} }} }}");
    let listed = format!("void run{header} {{ {locals} @parallel private(t, j)\n {sweep} }}");
    for source in [called, declared_inside, listed] {
        for threads in [false, true] {
            assert_eq!(compiled(&source, threads).diagnostics(), [], "{source}");
        }
        assert!(loops(&compiled(&source, true)).starts_with("i:threads"), "{source}");
    }
    for (clause, shared) in [("private(t)", "private(j)"), ("private(j)", "private(t)")] {
        let source = format!("void run{header} {{ {locals} @parallel {clause}\n {{ {sweep} }} }}");
        only_diagnostic(&compiled(&source, true), Warning, &["has a race", shared]);
    }
}
