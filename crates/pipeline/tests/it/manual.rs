//! What the tests of scripts, pragmas and JSCoP files share.

use scoplab_pipeline::report::{ComparisonOutcome, Diagnostic, ScheduleNode, Severity};
use scoplab_pipeline::{Limits, Session, TextTarget};

pub const SHIFT: &str = "\
void shift(int n, double A[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n - 1; j++)
      A[i][j] = A[i - 1][j + 1] + 1;
}
";

pub fn outcomes(session: &Session) -> Vec<ComparisonOutcome> {
    session.check(&[], Limits::default()).functions.iter().map(|it| it.outcome).collect()
}

/// The optimized C of a program that has no error and computes what it did before.
#[track_caller]
pub fn checked_code(session: &Session) -> String {
    let listing = session.emit(TextTarget::C);
    assert!(
        listing.diagnostics.iter().all(|it| it.severity != Severity::Error),
        "{:#?}",
        listing.diagnostics
    );
    let outcomes = outcomes(session);
    assert!(
        !outcomes.is_empty() && outcomes.iter().all(|&it| it == ComparisonOutcome::Identical),
        "{outcomes:?}\n{}",
        listing.text()
    );
    listing.text()
}

/// The one diagnostic, which has the phrases, and the text that it points at.
#[track_caller]
pub fn only_diagnostic(
    session: &Session,
    severity: Severity,
    phrases: &[&str],
) -> (Diagnostic, String) {
    let [found] = &session.diagnostics()[..] else {
        panic!("{:#?}\n{}", session.diagnostics(), session.input().files[0].text)
    };
    let text = format!("{}\n{}", found.message, found.help.as_deref().unwrap_or_default());
    assert!(
        found.severity == severity && phrases.iter().all(|phrase| text.contains(phrase)),
        "{found:#?}"
    );
    let file = session.text_of(&found.range.file).unwrap();
    (found.clone(), file[found.range.from as usize..found.range.to as usize].to_owned())
}

/// The names of the loops of the first SCoP's deepest nest, with their marks.
pub fn loops(session: &Session) -> String {
    fn deepest(node: &ScheduleNode) -> Vec<String> {
        let own = node
            .loops
            .iter()
            .map(|it| [std::slice::from_ref(&it.name), &it.marks].concat().join(":"));
        own.chain(node.children.iter().map(deepest).max_by_key(Vec::len).unwrap_or_default())
            .collect()
    }
    deepest(&session.analyze().scops.remove(0).scheduling.unwrap().after).join(" ")
}
