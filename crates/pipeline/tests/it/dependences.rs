//! The list of dependences, and its graph.

use scoplab_pipeline::TextTarget;
use scoplab_pipeline::report::Dependence;

use crate::session;

fn listed(source: &str) -> Vec<String> {
    let line = |it: &Dependence| {
        let Dependence { kind, variable, distance_vector, direction_vector, carrier, .. } = it;
        let private = if it.private { ", private" } else { "" };
        format!("{kind:?} {variable} {distance_vector} {direction_vector} {carrier}{private}")
    };
    session(source).analyze().scops[0].dependences.iter().map(line).collect()
}

#[test]
fn a_distance_counts_iterations() {
    let cases = [
        ("for (i = 0; i < N; i += 4) A[i + 8] = A[i] + 1;", 2),
        ("for (i = N; i > 8; i -= 4) A[i - 8] = A[i] + 1;", 2),
        ("for (i = N; i > 3; i--) A[i - 3] = A[i] + 1;", 3),
        ("for (i = 0; i < N; i++) if (i % 4 == 0) A[i + 8] = A[i] + 1;", 8),
    ];
    for (source, distance) in cases {
        assert_eq!(listed(source), [format!("Raw A ({distance}) (<) carried by i at level 1")]);
        let analysis = session(source).analyze();
        assert_eq!(analysis.scops[0].dependences[0].distances[0].distance, Some(distance));
        assert!(analysis.loops[0].message.contains(&format!("(distance {distance})")));
    }
    let halves = "for (i = 0; i < N; i++) for (j = i; j < N; j += 2) A[i + 1][j + 1] = A[i][j];";
    assert_eq!(listed(halves), ["Raw A (1, +) (<, <) carried by i at level 1"]);
}

#[test]
fn the_optimizer_gives_the_same_distance_in_its_reasons() {
    let source = "for (t = 0; t < T; t += 2) for (i = 4; i < N; i += 4) A[t + 2][i] = A[t][i + 4] + A[t + 2][i - 4];";
    assert!(listed(source).contains(&"Raw A (1, -1) (<, >) carried by t at level 1".into()));
    let options = scoplab_pipeline::Options { force: true, ..Default::default() };
    let scheduling = crate::session_with(source, options).analyze().scops.remove(0).scheduling;
    let reasons: Vec<_> = scheduling.unwrap().decisions.into_iter().map(|it| it.reason).collect();
    assert!(reasons.iter().any(|reason| reason.contains("distance (1, -1)")), "{reasons:?}");
}

#[test]
fn each_level_has_its_own_dependence() {
    let nest = "for (i = 0; i < N; i++) for (j = 0; j < N; j++)";
    assert_eq!(
        listed(&format!("{nest} s = s + A[i][j];")),
        [
            "Reduction s (1, -) (<, >) carried by i at level 1",
            "Reduction s (0, 1) (=, <) carried by j at level 2"
        ]
    );
    assert_eq!(
        listed(&format!("{nest} {{ A[i][j] = 1; B[i][j] = A[i][j] * A[i][j]; }}")),
        ["Raw A (0, 0) (=, =) loop-independent"]
    );
    let apart = "for (i = 0; i < N; i++) A[i] = 1; for (i = 0; i < N; i++) B[i] = A[i];";
    assert_eq!(listed(apart), ["Raw A () () loop-independent"]);
}

#[test]
fn only_a_result_that_the_loop_leaves_alone_is_a_reduction() {
    let one = ["Reduction s (1) (<) carried by i at level 1"];
    assert_eq!(listed("for (i = 0; i < N; i++) s = s + A[i];"), one);
    assert_eq!(listed("for (i = 0; i < N; i++) if (A[i] > s) s = A[i];"), one);
    for body in ["s += A[i]; B[i] = s;", "B[i] = s; s += A[i];", "C[0] += A[i]; B[i] = C[0];"] {
        let scop =
            session(&format!("for (i = 0; i < N; i++) {{ {body} }}")).analyze().scops.remove(0);
        let kinds: Vec<_> = scop.dependences.iter().map(|it| format!("{:?}", it.kind)).collect();
        assert!(kinds.contains(&"Raw".into()) && !kinds.contains(&"Reduction".into()), "{body}");
        assert!(
            scop.statements.iter().flat_map(|it| &it.accesses).all(|it| it.reduction.is_none())
        );
    }
}

#[test]
fn what_a_parallel_loop_carries_is_private() {
    for declaration in ["double t", "t"] {
        let source = format!(
            "void f(int n, double *restrict x, double y[restrict n][n]) {{
               double t;
               for (int i = 0; i < n; i++) {{
                 {declaration} = x[i];
                 for (int j = 0; j < n; j++) y[i][j] = t;
               }}
             }}"
        );
        let mut found = listed(&source);
        found.sort();
        assert_eq!(
            found,
            [
                "Raw t (0) (=) loop-independent",
                "War t (1) (<) carried by i at level 1, private",
                "Waw t (1) (<) carried by i at level 1, private"
            ]
        );
    }
}

#[test]
fn dot_draws_the_dependence_graph_beside_the_regions() {
    let source = "for (i = 1; i < N; i++) { A[i] = B[i - 1]; B[i] = A[i]; }";
    let lines = session(source).emit(TextTarget::Dot).lines;
    let has = |start: &str| lines.iter().any(|line| line.text.trim_start().starts_with(start));
    assert!(
        has(r#"S0_1 [label="S0\nA[i] = B[i - 1]""#) && has("style=filled; fillcolor=palegreen")
    );
    assert!(has(
        r#"S0_1 -> S1_1 [label="flow on A\ndistance (0), direction (=)\nloop-independent""#
    ));
    assert!(has(
        r#"S1_1 -> S0_1 [label="flow on B\ndistance (1), direction (<)\ncarried by i at level 1""#
    ));
}
