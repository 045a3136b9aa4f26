//! `expand` and `privatize` on scalars that one statement keeps to itself, or that outlive the loop.

use scoplab_pipeline::report::Severity;

use crate::manual::{checked_code, only_diagnostic};
use crate::scripts::scripted;

const SWAP: &str = "T = A[i]; A[i] = B[i]; B[i] = T;";

/// The number of loops after the script, whose code computes what the source does.
#[track_caller]
fn loops_after(source: &str, script: &str) -> usize {
    let session = scripted(source, script);
    checked_code(&session);
    let scheduling = session.analyze().scops.remove(0).scheduling.unwrap();
    assert!(!scheduling.summary.contains("Left as written"), "{}", scheduling.summary);
    let code = session.transform(None).steps.pop().unwrap().after.unwrap().code;
    code.matches("for (").count()
}

fn function(before: &str, body: &str, after: &str) -> String {
    format!(
        "double G;
         double f(int n, double *restrict A, double *restrict B, double *restrict C) {{
           {before}
           for (int i = 0; i < n; i++) {{ {body} }}
           {after}
         }}"
    )
}

#[test]
fn a_swap_is_distributed_whatever_becomes_of_its_temporary() {
    let sources = [
        format!("for (i = 0; i < N; i++) {{ {SWAP} }}"),
        function("double T;", SWAP, "return 0;"),
        function("", &format!("double {SWAP}"), "return 0;"),
        function("double T = 5;", SWAP, "return T;"),
        function("double T = 5;", SWAP, "C[0] = T; return 0;"),
        function("", &SWAP.replace('T', "G"), "return 0;").replace('G', "T"),
    ];
    for source in &sources {
        for step in ["expand T", "privatize T in i"] {
            assert_eq!(loops_after(source, &format!("{step}\ndistribute i")), 3, "{source}");
        }
        assert_eq!(loops_after(source, "expand T\ndistribute i\nreverse i\nvectorize i"), 3);
        assert_eq!(loops_after(source, "split i at 3\nexpand T\ndistribute i"), 6);
        let refused = scripted(source, "distribute i");
        only_diagnostic(&refused, Severity::Error, &["it works after `expand T`"]);
    }
}

#[test]
fn other_scalars_keep_their_assignments_together() {
    let source = function("double T, U;", "T = A[i]; U = B[i]; A[i] = U; B[i] = T;", "return 0;");
    assert_eq!(loops_after(&source, "expand T\ndistribute i"), 3);
    assert_eq!(loops_after(&source, "expand T\nexpand U\ndistribute i"), 4);
}

#[test]
fn the_last_value_of_a_sum_or_of_a_row_is_copied_out() {
    let sum = "s = 0; for (int j = 0; j < n; j++) s += A[j] * B[i]; C[i] = s;";
    let sum = function("double s = 1;", sum, "return s;");
    loops_after(&sum, "expand s\ndistribute i\ninterchange i j");
    let row = "for (int j = 0; j < 4; j++) B[j] = A[i] + j; C[i] = B[0] * B[3];";
    loops_after(&function("", row, "return 0;"), "privatize B in i\nreverse i");
}

#[test]
fn a_value_that_cannot_be_private_is_refused() {
    let carried = function("double T = 0;", "A[i] = T; T = B[i];", "return T;");
    only_diagnostic(&scripted(&carried, "expand T"), Severity::Error, &["its own copy"]);
    let uncertain = function("double T = 0;", "if (A[i] > 0) T = B[i];", "return T;");
    only_diagnostic(&scripted(&uncertain, "expand T"), Severity::Error, &["writes it last"]);
}
