use scoplab_pipeline::report::{ComparisonOutcome, DependenceKind, Severity, StepStatus};
use scoplab_pipeline::{Options, Session, TextTarget};

use crate::manual::{SHIFT, checked_code, loops, only_diagnostic, outcomes};
use crate::{session, session_with};

pub fn scripted(source: &str, script: &str) -> Session {
    session_with(source, Options { script: Some(script.into()), ..Options::default() })
}

#[test]
fn a_refused_step_has_a_witness_in_the_source_and_a_remedy_that_works() {
    let session = scripted(SHIFT, "# swap\ninterchange i j\nreverse i");
    let report = session.transform(None);
    let [step] = &report.steps[..] else { panic!("{report:#?}") };
    assert_eq!((step.status, step.range.line), (StepStatus::Illegal, 2));
    let witness = step.witness.as_ref().unwrap();
    assert_eq!(
        (witness.parameters[0].value, witness.kind, &*witness.cell),
        (3, DependenceKind::Raw, "A[1][1]")
    );
    let underlined = [&witness.source, &witness.target]
        .map(|it| &SHIFT[it.range.from as usize..it.range.to as usize]);
    assert_eq!(underlined, ["A[i][j]", "A[i - 1][j + 1]"]);
    assert_eq!(
        only_diagnostic(&session, Severity::Error, &["illegal", "skew j by i"]).0.related.len(),
        2
    );
    for remedy in &step.remedies {
        let repaired = scripted(SHIFT, &format!("{remedy}\ninterchange i j"));
        checked_code(&repaired);
        assert_eq!(loops(&repaired), "j i");
    }
}

#[test]
fn each_scop_line_starts_the_steps_for_another_scop() {
    let source = format!("{SHIFT}{}", SHIFT.replace("shift", "other"));
    let both = scripted(&source, "scop other\nstrip-mine i by 5\nscop shift\nstrip-mine j by 7");
    let code = checked_code(&both);
    assert!(code.contains("i_tile += 5") && code.contains("j_tile += 7"), "{code}");
    assert_eq!(both.transform(None).scop, Some(0));
    let refused = scripted(&source, "scop other\nreverse i\nscop shift\nreverse i");
    assert_eq!(Vec::from_iter(refused.diagnostics().iter().map(|it| it.range.line)), [2, 4]);
    assert_eq!(refused.transform(None).scop, Some(1));
    assert_eq!(refused.transform(Some(0)).steps[0].range.line, 4);
}

#[test]
fn the_parts_of_a_script_for_one_scop_add_up() {
    let source = format!("{SHIFT}{}", SHIFT.replace("shift", "other"));
    let session = scripted(&source, "skew j by i\nscop other\nreverse j\nscop shift\ntile i j");
    let report = session.transform(Some(0));
    assert_eq!(Vec::from_iter(report.steps.iter().map(|it| it.range.line)), [1, 5]);
    let sections = report.sections.iter().map(|it| (it.scop, it.range.line, it.range.end_line));
    assert_eq!(Vec::from_iter(sections), [(0, 1, 1), (1, 2, 3), (0, 4, 5)]);
    checked_code(&session);
    let late = scripted(&source, "reverse j\nscop shift\npasses");
    only_diagnostic(&late, Severity::Error, &["`passes` must come before"]);
}

#[test]
fn every_scop_has_a_heading_that_picks_it_alone() {
    let source = "void g(void); void f(int n, int *A) {\
        for (int i = 0; i < n; i++) A[i] = 0; g(); for (int i = 0; i < n; i++) A[i] += i; }";
    for scop in 0..2 {
        let heading = session(source).transform(Some(scop)).heading.unwrap();
        assert_eq!(heading, format!("scop f.{}", scop + 1));
        let report = scripted(source, &format!("{heading}\nreverse i")).transform(None);
        assert_eq!((report.scop, report.steps.len()), (Some(scop as u32), 1));
    }
    only_diagnostic(&scripted(source, "scop f.3"), Severity::Error, &["f.1 to f.2"]);
}

fn statuses(source: &str, script: &str) -> Vec<StepStatus> {
    let options = Options { script: Some(script.into()), allow_forced: true, ..Options::default() };
    session_with(source, options).transform(None).steps.iter().map(|it| it.status).collect()
}

#[test]
fn forcing_belongs_to_one_step() {
    use StepStatus::{Applied, Forced, Illegal, Invalid};
    for (script, expected) in [
        ("force interchange i j\nstrip-mine i by 4", &[Forced, Applied][..]),
        ("force vectorize i\nreverse i", &[Forced, Illegal]),
        ("force vectorize i\nforce reverse i", &[Forced, Forced]),
        ("force reverse i\nreverse i\nreverse i", &[Forced, Applied, Illegal]),
        ("force reverse j\nreverse i", &[Applied, Illegal]),
        ("force", &[Invalid]),
        ("force force reverse i", &[Invalid]),
    ] {
        assert_eq!(statuses(SHIFT, script), expected, "{script}");
    }
    only_diagnostic(&scripted(SHIFT, "force reverse i"), Severity::Error, &["--allow-illegal"]);
}

#[test]
fn a_map_spans_lines_but_swallows_no_step() {
    for map in
        ["schedule {\n S0[i, j] -> [i, -j] # back\n}", "schedule\n[n] ->\n{ S0[i, j] -> [i, j] }"]
    {
        assert_eq!(statuses(SHIFT, &format!("{map}\nreverse j")), [StepStatus::Applied; 2]);
    }
    let report = scripted(SHIFT, "schedule {\n S0[i, j] -> [i, j]\nreverse j").transform(None);
    assert_eq!((report.steps[0].status, report.steps[0].range.end_line), (StepStatus::Invalid, 2));
}

#[test]
fn a_forced_step_changes_the_results_also_where_the_function_is_inlined() {
    let source = format!(
        "#include <stdio.h>\n{SHIFT}
        int main(void) {{
          static double A[5][5];
          for (int r = 0; r < 2; r++) shift(5, A);
          printf(\"%g\", A[4][0]);
        }}"
    );
    let options = Options {
        script: Some("interchange i j".into()),
        allow_illegal: true,
        ..Options::default()
    };
    let forced = session_with(&source, options);
    assert_eq!(forced.transform(None).steps[0].status, StepStatus::Forced);
    assert!(outcomes(&forced).contains(&ComparisonOutcome::Different));
    assert_eq!(
        [&session(&source), &forced].map(|it| it.run(&Default::default()).stdout),
        ["4", "2"]
    );
}

#[test]
fn variables_of_a_body_are_private_and_others_need_a_step() {
    let nest = |outside: &str, inside: &str| {
        format!(
            "void f(int n, double A[restrict n][n], double B[restrict n][n]) {{ {outside}
               for (int i = 0; i < n; i++)
                 for (int j = 0; j < n; j++) {{
                   {inside} s = 0;
                   for (int k = 0; k < n; k++) s += A[i][k] * A[k][j];
                   B[i][j] = s;
                 }}
             }}"
        )
    };
    let steps = "distribute j\ninterchange j k\nvectorize j";
    checked_code(&scripted(&nest("", "double"), steps));
    only_diagnostic(&scripted(&nest("double s;", ""), steps), Severity::Error, &["expand s"]);
    checked_code(&scripted(&nest("double s;", ""), &format!("expand s\n{steps}")));
}

#[test]
fn a_script_finds_its_scop() {
    let source = format!(
        "{SHIFT}void other(int n, int *X) {{\n  for (int i = 0; i < n; i++) X[i] = i;\n}}\n"
    );
    for (script, scop) in
        [("", 0), ("reverse j", 0), ("scop other\nreverse i", 1), ("scop 7\nreverse i", 1)]
    {
        let report = scripted(&source, script).transform(None);
        assert_eq!((report.scop, report.diagnostics), (Some(scop), Vec::new()), "{script}");
    }
    for script in ["scop missing", "scop 99", "scop"] {
        only_diagnostic(&scripted(&source, script), Severity::Error, &[]);
    }
    only_diagnostic(&scripted("int x;", "reverse i"), Severity::Error, &["no SCoP"]);
}

#[test]
fn an_iterator_that_is_read_afterwards_keeps_its_name() {
    let source = "int i; void f(int n, int X[restrict n]) { for (i = 0; i < n; i++) X[i] = i; }";
    checked_code(&scripted(source, "reverse i"));
}

#[test]
fn threads_need_the_option() {
    for threads in [false, true] {
        let options =
            Options { script: Some("parallelize j".into()), threads, ..Options::default() };
        assert_eq!(checked_code(&session_with(SHIFT, options)).contains("omp parallel"), threads);
    }
}

#[test]
fn offers_follow_the_script() {
    let legality = |script| {
        scripted(SHIFT, script)
            .offers("i", None)
            .into_iter()
            .find(|it| it.step == "tile i j by 32")
            .unwrap()
    };
    assert!(legality("").reason.unwrap().contains("reads it") && legality("skew j by i").legal);
}

#[test]
fn the_optimizer_s_script_gives_the_optimizer_s_code() {
    let sources = [
        "void f(int n, double A[restrict n][n], double B[restrict n][n], double C[restrict n][n]) {
           for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {
             double s = C[i][j];
             for (int k = 0; k < n; k++) s += A[i][k] * B[k][j];
             C[i][j] = s;
           } }",
        "void f(int n, int P[n][n]) {
           for (int k = 0; k < n; k++) for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)
             P[i][j] = P[i][j] < P[i][k] + P[k][j] ? P[i][j] : P[i][k] + P[k][j]; }",
        include_str!("../../../../tests/benchmarks/classic/syr2k.c"),
        include_str!("../../../../tests/benchmarks/other/max-pool.c"),
        include_str!("../../../../tests/benchmarks/other/conv-transposed.c"),
        include_str!("../../../../tests/regressions/pair-sums.c"),
        "void f(int n, int *A) { for (int i = 0; i < n; i++) A[i] += A[i + 1]; }",
        SHIFT,
    ];
    let instructions = |session: &Session| {
        let lines = session.emit(TextTarget::X86).lines.into_iter();
        lines
            .filter_map(|line| Some(line.text.split('#').next()?.trim().to_owned()))
            .filter(|it| !it.is_empty() && !it.starts_with("/*"))
            .collect::<Vec<_>>()
    };
    for source in sources {
        let options = Options { force: true, ..Options::default() };
        let automatic = session_with(source, options.clone());
        let script = automatic.optimizer_script(0);
        assert!(script.contains("vectorize"), "{script}");
        // The lanes of the other SCoPs must be binding on both sides.
        let replayed = session_with(source, Options { script: Some(script.clone()), ..options });
        assert!(instructions(&replayed) == instructions(&automatic), "{script}");
    }
}
