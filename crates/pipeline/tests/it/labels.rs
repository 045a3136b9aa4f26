//! A label in the source names its statement.

use std::collections::BTreeSet;

use scoplab_pipeline::report::Severity;
use scoplab_pipeline::{Options, TextTarget};

use crate::manual::{checked_code, only_diagnostic};
use crate::scripts::scripted;
use crate::{session, session_with};

fn kernel(body: &str) -> String {
    format!(
        "void f(int n, double *restrict A, double *restrict B, double *restrict C) {{
           double t;
           for (int i = 0; i < n; i++) {{ {body} }}
         }}"
    )
}

#[test]
fn statements_have_their_labels_as_names_and_no_two_share_one() {
    for (body, expected) in [
        ("S1: A[i] = 1; S2: B[i] = 2;", "S1 S2"),
        ("S1: A[i] = 1; B[i] = 2; S0: C[i] = 3;", "S1 S3 S0"),
        ("A[i] = 1; scale: B[i] *= 2; C[i] = 3;", "S0 scale S2"),
        ("S1: t = A[i]; S2: A[i] = B[i]; S3: B[i] = t;", "S1 S2 S3"),
        ("both: { A[i] = 1; B[i] = 2; } C[i] = 3;", "both S1"),
        ("outer: { A[i] = 1; inner: B[i] = 2; }", "outer inner"),
        ("clamp: if (A[i] < 0) A[i] = 0;", "clamp"),
        ("S7: if (i < 3) A[i] = 0; else A[i] = 1;", "S7 S7_"),
        ("again: S4: A[i] = 1;", "S4"),
        ("S0: for (int j = 0; j < n; j++) A[i] += B[j];", "S1"),
        ("max: A[i] = 1; A: B[i] = 2; n: C[i] = 3;", "max_ A n"),
    ] {
        let source = kernel(body);
        let scop = session(&source).analyze().scops.remove(0);
        let names: Vec<&str> = scop.statements.iter().map(|it| it.name.as_str()).collect();
        assert_eq!(names.join(" "), expected, "{body}");
        checked_code(&scripted(&source, &format!("shift i by 0 for {}", names[0])));
        let jscop = Some(session(&source).emit(TextTarget::Jscop).text());
        checked_code(&session_with(&source, Options { jscop, ..Options::default() }));
    }
}

#[test]
fn a_step_moves_the_statement_that_it_names() {
    let source = kernel("S1: A[i] = i; S2: B[i] = A[i];");
    checked_code(&scripted(&source, "shift i by 1 for S2"));
    checked_code(&scripted(&source, "schedule { S1[i] -> [0, i]; S2[i] -> [1, i] }"));
    let late = scripted(&source, "shift i by 1 for S1");
    only_diagnostic(&late, Severity::Error, &["S1[i=0] writes A[0] and S2[i=0] reads it"]);
    let absent = scripted(&source, "shift i by 1 for S0");
    only_diagnostic(&absent, Severity::Error, &["no statement S0, only S1 and S2"]);
}

#[test]
fn added_statements_keep_clear_of_the_labels() {
    let source = kernel("t = A[i]; A[i] = B[i]; B[i] = t; S1: C[i] = 0; S2: ;");
    let nest = scripted(&source, "expand t").transform(None).steps.remove(0).after.unwrap();
    let names: BTreeSet<String> = nest.statements.into_iter().map(|it| it.name).collect();
    assert_eq!(Vec::from_iter(names), ["S0", "S1", "S3", "S4"]);
}

#[test]
fn a_file_exported_before_the_source_had_labels_still_imports() {
    let plain = session(&kernel("A[i] = i; B[i] = C[i];")).emit(TextTarget::Jscop).text();
    let jscop = Some(plain.replace("S1[i] -> [i, 1]", "S1[i] -> [-i, 1]"));
    assert_ne!(jscop, Some(plain));
    let source = kernel("S1: A[i] = i; S2: B[i] = C[i];");
    let imported = session_with(&source, Options { jscop, ..Options::default() });
    checked_code(&imported);
    let map = imported.analyze().scops.remove(0).scheduling.unwrap().map;
    assert!(map.split(';').any(|part| part.contains("S2[i]") && part.contains("-i")), "{map}");
}
