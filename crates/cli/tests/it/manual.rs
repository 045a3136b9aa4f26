//! The commands of the manual do what it says.
//!
//! Each page runs in a folder of its own, from top to bottom. A fenced block whose info string ends
//! in a file's name is written there. In a `console` block, each line after `$ ` is run, and must
//! print the lines below it, where `...` stands for any text.

use std::fs;

use crate::support::{Folder, root};

fn matches(expected: &str, actual: &str) -> bool {
    let mut parts = expected.split("...");
    let first = parts.next().unwrap_or_default();
    let Some(last) = parts.by_ref().last() else { return expected.trim() == actual.trim() };
    let middle = &expected[first.len()..expected.len() - last.len()];
    let rest = actual.trim().strip_prefix(first.trim()).and_then(|it| it.strip_suffix(last.trim()));
    let skip_past = |rest: &str, part: &str| Some(rest.find(part.trim())? + part.trim().len());
    let advance = |rest| {
        middle.split("...").try_fold(rest, |rest: &str, part| Some(&rest[skip_past(rest, part)?..]))
    };
    rest.and_then(advance).is_some()
}

#[test]
fn dots_stand_for_any_text() {
    assert!(matches("a\n...\nc ... e", "a\nb\nc d e\n") && matches("", "\n"));
    assert!(
        !matches("a\n...\nc ... e", "a\nb\nd e") && !matches("a", "a b") && !matches("a...", "b")
    );
}

#[test]
fn the_transcripts_of_the_manual_are_true() {
    let pages = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.chain([root().join("README.md")]);
    let (mut commands, mut failures) = (0, Vec::new());
    for page in pages.filter(|path| path.is_file() && path.extension() == Some("md".as_ref())) {
        let (folder, text) = (Folder::with(&[]), fs::read_to_string(&page).unwrap());
        folder.shell(&format!("ln -s '{}' tests", root().join("tests").display())).output();
        for block in text.split("\n```").skip(1).step_by(2) {
            let (info, body) = block.split_at(block.find('\n').unwrap_or(block.len()));
            if let Some(name) = info.split(' ').skip(1).last().filter(|it| it.contains('.')) {
                folder.write(name, format!("{}\n", body.trim_start_matches('\n')));
            }
            for exchange in body.split("\n$ ").skip(1).filter(|_| info == "console") {
                let (command, expected) = exchange.split_once('\n').unwrap_or((exchange, ""));
                let outcome = folder.shell(&format!("exec 2>&1; {command}"));
                let ends_as_shown = (outcome.status == Some(0)) != expected.contains("error:");
                if !ends_as_shown || !matches(expected, &outcome.stdout) {
                    failures.push(format!("{}: $ {command}\n{}", page.display(), outcome.stdout));
                }
                commands += 1;
            }
        }
    }
    assert!(commands > 0 && failures.is_empty(), "{}", failures.join("\n"));
}
