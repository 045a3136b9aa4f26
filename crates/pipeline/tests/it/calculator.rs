use std::fs;

use scoplab_pipeline::{Calculator, Session};

use crate::jscop::{read, repository};
use crate::session;

fn answers(session: &Session, scop: usize, text: &str) -> Vec<String> {
    let calculation = Calculator::new(Some((session, scop))).feed(text, true);
    assert_eq!(calculation.diagnostics, []);
    calculation.answers.into_iter().map(|answer| answer.text).collect()
}

#[test]
fn the_variables_of_every_example_describe_one_model() {
    let claims = "Dependences <= NewSchedule << NewSchedule; Dependences <= Schedule << Schedule;
        dom NewSchedule * Context = Domain * Context; dom (Reads + Writes) <= Domain;
        SourceDependences <= SourceSchedule << SourceSchedule; dom SourceSchedule = SourceDomain;";
    let mut checked = 0;
    let folders = ["web/src/learn/examples", "web/src/learn/examples/second"];
    let entries = folders.into_iter().flat_map(|it| fs::read_dir(repository(it)).unwrap());
    for entry in entries.filter(|entry| entry.as_ref().unwrap().path().is_file()) {
        let path = entry.unwrap().path();
        let session = session(&fs::read_to_string(&path).unwrap());
        for scop in (0..).take_while(|&scop| Calculator::new(Some((&session, scop))).has_scop()) {
            assert_eq!(answers(&session, scop, claims), ["True"; 6], "{path:?}");
            checked += 1;
        }
    }
    assert!(checked >= 30, "only {checked} SCoPs");
}

#[test]
fn the_source_s_variables_know_nothing_of_the_passes() {
    let session = session(&read("web/src/learn/examples/delicm.c"));
    let [written, scheduled] = &answers(&session, 0, "SourceWrites; Writes;")[..] else { panic!() };
    assert!(
        written.contains("-> sum[]") && !scheduled.contains("-> sum[]"),
        "{written}\n{scheduled}"
    );
}
