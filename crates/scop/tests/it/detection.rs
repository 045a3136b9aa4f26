//! Which regions become SCoPs, and why the others do not.

use scoplab_frontend::{compile_text, program_of};
use scoplab_ir::Function;
use scoplab_scop::{Detection, Options, Parallelism, Pass, Selection, detect};

use crate::support::{after_passes, detection_with, parallelism, regenerated, scop_of};

/// Each rejection as its kind and the text that it points at.
fn rejections_with(text: &str, options: Options) -> Vec<String> {
    let compilation = compile_text(text);
    assert!(!compilation.has_errors(), "{:?}", compilation.diagnostics);
    let found = detect(&compilation.program, &options, Selection::ALL).rejections;
    found
        .iter()
        .map(|one| format!("{} {}", one.kind.name(), compilation.sources.text(one.span)))
        .collect()
}

fn rejection_kinds(found: &Detection) -> Vec<&'static str> {
    found.rejections.iter().map(|rejection| rejection.kind.name()).collect()
}

/// Copies of a text, each with its number in place of `#`.
fn numbered(count: usize, text: &str) -> String {
    (0..count).map(|k| text.replace('#', &k.to_string())).collect()
}

fn kernel(body: &str) -> String {
    format!(
        "#include <stdlib.h>
         void log_it(int);
         void f(int n, int *A, int *B, long address, volatile int *port, void (*hook)(int)) {{ {body} }}"
    )
}

#[test]
fn each_rejection_points_at_its_construct() {
    let cases = [
        ("for (int i = 0; i < n; i++) log_it(i);", "call log_it(i)"),
        ("for (int i = 0; i < n; i++) hook(i);", "indirect-call hook(i)"),
        ("for (int i = 0; i < n; i++) A[i] = *port;", "volatile *port"),
        ("for (int i = 0; i < n; i++) free(A);", "allocation free(A)"),
        ("for (int i = 1; i < n; i++) { int T[i]; T[0] = 1; A[i] = T[0]; }", "allocation"),
        (
            "for (int i = 0; i < n; i++) *(int *)(address + i) = 0;",
            "integer-to-pointer (int *)(address + i)",
        ),
        ("for (int i = 0; i < A[i]; i++) B[i] = 0;", "bound A[i]"),
        ("for (int i = 0; i * i < n; i++) B[i] = 0;", "bound i * i"),
        ("for (int w = 1; w < n; w *= 2) B[w] = 0;", "no-induction-variable w"),
        ("while (A[0] > 0) A[0] /= 2;", "no-induction-variable"),
        ("again: A[n] = 0; if (--n > 0) goto again;", "unstructured"),
        ("for (int i = 0;; i++) B[0] = i;", "no-exit"),
        ("for (int i = 0; i < n; i++) { if (A[i]) break; B[i] = 0; }", "several-exits A[i]"),
        ("for (int i = 0; i < n; i++) { if (A[i]) return; B[i] = 0; }", "jump A[i]"),
        ("for (int i = 0; i < n; i++) { A[i] = 0; if (B[i]) A = B; }", "base-pointer A"),
        ("for (int i = 0; i < n; i++) A[i] = ((char *)A)[i];", "mixed-elements"),
        ("int m; for (int i = 0; i < m; i++) A[i] = 0;", "uninitialized m"),
        ("int i = 0; if (n) goto in; while (i < n) { A[i] = 0; in: i++; }", "unstructured"),
    ];
    for (body, expected) in cases {
        let found = rejections_with(&kernel(body), Options::default());
        assert!(found.len() == 1 && found[0].starts_with(expected), "{body}: {found:?}");
    }
}

#[test]
fn a_cause_is_listed_once_for_all_the_loops_that_it_keeps_out() {
    let nest = "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) { log_it(i); log_it(j); }";
    let detection = detection_with(&kernel(nest), Options::default());
    assert_eq!(detection.rejections.len(), 2);
    assert!(detection.loops.iter().all(|source| source.causes == [0, 1]));
}

#[test]
fn each_feature_is_needed_where_it_applies() {
    let all = Options::default();
    let cases = [
        (
            "for (int i = 0; i < n; i++) if (A[i]) B[i] = 0;",
            Options { opaque_statements: false, ..all },
            "condition",
        ),
        (
            "for (int i = 0; i < n; i++) B[A[i] & 7] = 0;",
            Options { approximate_subscripts: false, ..all },
            "subscript",
        ),
        (
            "for (int i = 0; i < A[1]; i++) B[i] = 0;",
            Options { invariant_loads: false, ..all },
            "bound",
        ),
        (
            "for (int i = 0; i < n; i++) { if (i > 99) abort(); B[i] = 0; }",
            Options { error_paths: false, ..all },
            "call",
        ),
        (
            "for (*A = 0; *A < n; ++*A) B[*A] = 0;",
            Options { by_reference: false, ..all },
            "no-induction-variable",
        ),
    ];
    for (body, options, kind) in cases {
        assert_eq!(rejections_with(&kernel(body), all), [""; 0], "{body}");
        assert!(rejections_with(&kernel(body), options)[0].starts_with(kind), "{body}");
    }
}

#[test]
fn callees_are_inlined_unless_recursive_skipped_or_switched_off() {
    let caller = "void f(int n, int A[9][9]) { for (int i = 0; i < n; i++) row(n, A[i]); }";
    let with = |first: &str| {
        format!(
            "void row(int n, int *r) {{ {first}\n for (int j = 0; j < n; j++) r[j] = j; }} {caller}"
        )
    };
    assert_eq!(scop_of(&with("")).max_depth, 2);
    let call = "call row(n, A[i])".to_owned();
    assert!(
        rejections_with(&with(""), Options { inline: false, ..Options::default() }).contains(&call)
    );
    for first in ["if (n > 9) row(9, r);", "\n#pragma scoplab skip"] {
        assert!(rejections_with(&with(first), Options::default()).contains(&call), "{first}");
    }
}

#[test]
fn a_region_grows_until_a_neighbour_would_spoil_it() {
    let count = |body: &str| detection_with(&kernel(body), Options::default()).scops.len();
    let (first, second) =
        ("for (int i = 0; i < n; i++) A[i] = i;", "for (int i = 0; i < n; i++) B[i] = A[i];");
    assert_eq!(count(&format!("{first} A[0] = 3; {second}")), 1);
    assert_eq!(count(&format!("{first} log_it(0); {second}")), 2);
    assert_eq!(count(&format!("{first} n = A[1]; {second}")), 2);
}

#[test]
fn the_check_for_overlap_grows_in_proportion_to_independent_nests() {
    let tests = |count: usize| {
        let parameters: String = (0..count).map(|k| format!(", int *A{k}, int *B{k}")).collect();
        let nests: String =
            (0..count).map(|k| format!("for (int i = 0; i < n; i++) A{k}[i] = B{k}[i];")).collect();
        let scops =
            detection_with(&format!("void f(int n{parameters}) {{ {nests} }}"), Options::default())
                .scops;
        scops.iter().map(|scop| scop.assumptions.len()).sum::<usize>()
    };
    assert_eq!(tests(110), 10 * tests(11));
}

#[test]
fn functions_and_regions_can_be_selected() {
    let program = program_of(
        "int A[9]; void f(void) { for (int i = 0; i < 9; i++) A[i] = 0; } void g(void) { for (int i = 0; i < 9; i++) A[i] = 1; }",
    );
    let selected = |selection| -> Vec<bool> {
        let detection = detect(&program, &Options::default(), selection);
        detection.loops.iter().map(|source| source.modelled.is_some()).collect()
    };
    let is_g = |function: &Function| function.name == "g";
    assert_eq!(selected(Selection { function: &is_g, ..Selection::ALL }), [false, true]);
    assert_eq!(
        selected(Selection { region: &|span| span.start < 40, ..Selection::ALL }),
        [true, false]
    );
}

#[test]
fn generated_code_is_not_detected_again() {
    let program = program_of(&kernel("for (int i = 0; i < n; i++) A[i] = B[i];"));
    let scops = detect(&program, &Options::default(), Selection::ALL).scops;
    let rebuilt = regenerated(&program, &after_passes(&scops, Pass::SEQUENCE));
    assert_ne!(rebuilt, program);
    assert!(detect(&rebuilt, &Options::default(), Selection::ALL).scops.is_empty());
}

#[test]
fn an_overlap_that_no_check_can_rule_out_is_an_obstacle() {
    let gather = |qualifier: &str| {
        let text = format!(
            "void f(int n, int *{qualifier} B, int *A) {{ for (int i = 0; i < n; i++) B[i] = A[B[i]]; }}"
        );
        detection_with(&text, Options::default())
    };
    let plain = gather("");
    assert_eq!(plain.scops[0].obstacle.as_ref().unwrap().kind.name(), "overlap");
    assert_eq!(parallelism(&plain, &plain.loops[0]), Some(Parallelism::Parallel));
    assert!(gather("restrict").scops[0].obstacle.is_none());
}

#[test]
fn modelling_ten_times_the_nests_takes_about_ten_times_the_steps() {
    let steps = |count: usize| {
        let arrays: String = (0..count).map(|k| format!("double A{k}[50][50];")).collect();
        let nest = |k| {
            format!(
                "for (int i = 1; i < n; i++) {{ double s = 0; for (int j = 0; j < n; j++) s += A{k}[i - 1][j]; A{k}[i][0] = s; }}"
            )
        };
        let text =
            format!("{arrays} void f(int n) {{ {} }}", (0..count).map(nest).collect::<String>());
        let before = scoplab_presburger::budget::used();
        after_passes(&[scop_of(&text)], Pass::SEQUENCE);
        scoplab_presburger::budget::used() - before
    };
    assert!(steps(100) < 11 * steps(10));
}

#[test]
fn a_loop_that_changes_hundreds_of_variables_is_too_complex() {
    let kinds = |count: usize| {
        let (declared, updates) =
            (numbered(count, "int v# = n;"), numbered(count, "v# += i; A[i] = v#;"));
        let text = format!(
            "void f(int n, int *A) {{ {declared} for (int i = 0; i < n; i++) {{ {updates} }} }}"
        );
        rejection_kinds(&detection_with(&text, Options::default()))
    };
    assert_eq!((kinds(20), kinds(300)), (vec![], vec!["too-complex"]));
}

#[test]
fn a_region_holds_a_limited_number_of_outside_values() {
    let found = |count: usize, end_of_loop: [&str; 2]| {
        let (parameters, reads, [early, late]) =
            (numbered(count, ", int v#"), numbered(count, "s += A[v#];"), end_of_loop);
        let text = format!(
            "double f(int n, double s, double *A {parameters}) {{
               for (int i = 0; i < n; i++) {{ A[i] = 1; {early} {reads} {late}
               return s;
             }}"
        );
        let found = detection_with(&text, Options::default());
        (found.scops.iter().map(|scop| scop.model.parameters.len()).max(), rejection_kinds(&found))
    };
    let (inside, after) = (["", "}"], ["}", ""]);
    assert_eq!(found(20, inside), (Some(21), vec![]));
    assert_eq!(found(600, inside), (None, vec!["too-complex"]));
    assert_eq!(found(600, after), (Some(511), vec![]));
}

#[test]
fn a_loop_with_thousands_of_accesses_is_too_complex() {
    let kinds = |count: usize| {
        let sums = "s += A[i];".repeat(count);
        let text = format!(
            "double f(int n, double s, double *A) {{ for (int i = 0; i < n; i++) {{ {sums} }} return s; }}"
        );
        rejection_kinds(&detection_with(&text, Options::default()))
    };
    assert_eq!((kinds(20), kinds(1600)), (vec![], vec!["too-complex"]));
}
