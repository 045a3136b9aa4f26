use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use scoplab_pipeline::report::{ComparisonOutcome, Severity};
use scoplab_pipeline::{Options, Session, TextTarget};
use serde_json::{Value, json};

use crate::manual::{SHIFT, checked_code, loops, only_diagnostic, outcomes};
use crate::{session, session_with};

const SWAP: &str = "\
void swap(int n, double A[restrict n], double B[restrict n], const double C[restrict n]) {
  double t;
  for (int i = 0; i < n; i++) {
    t = A[i] + C[i];
    for (int j = 0; j < 2; j++) B[i] += t;
  }
}
";

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn read(path: &str) -> String {
    fs::read_to_string(repository(path)).unwrap()
}

fn importing(source: &str, jscop: &str) -> Session {
    session_with(source, Options { jscop: Some(jscop.into()), ..Options::default() })
}

fn export(source: &str) -> String {
    session(source).emit(TextTarget::Jscop).text()
}

fn edited(source: &str, from: &str, to: &str) -> Session {
    let text = export(source);
    assert!(text.contains(from), "no `{from}` in {text}");
    importing(source, &text.replace(from, to))
}

#[test]
fn the_export_of_every_corpus_program_imports() {
    let paths =
        fs::read_dir(repository("tests/corpus")).unwrap().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension() == Some("c".as_ref())) {
        let source = fs::read_to_string(&path).unwrap();
        let text = export(&source);
        let errors = |text: &str| {
            let found = importing(&source, text).emit(TextTarget::Jscop).diagnostics.into_iter();
            found.filter(|it| it.range.file == "<jscop>").map(|it| it.message).collect::<Vec<_>>()
        };
        assert_eq!(errors(&text), [""; 0], "{path:?}");
        // With a dimension more, each schedule has to be read and checked.
        for error in errors(&text.replace("] -> [", "] -> [0, ")) {
            assert!(error.contains("may overlap"), "{path:?}: {error}");
        }
    }
}

#[test]
fn a_file_of_the_first_release_imports() {
    let session = importing(&read("tests/polly/shift.c"), &read("tests/polly/shift.skewed.jscop"));
    checked_code(&session);
    assert_eq!(loops(&session), "i_tile j_tile i j");
}

#[test]
fn polly_s_export_imports_with_edited_schedules() {
    let (source, text) = (read("tests/polly/shift.c"), read("tests/polly/shift.jscop"));
    let with = |schedule: &str| importing(&source, &text.replace("-> [i0, i1]", schedule));
    for (schedule, expected) in [
        ("-> [i0, i1]", "i j"),
        ("-> [i0 + i1, i0]", "j i"),
        ("-> [i0, n - i1]", "i j"),
        (
            "-> [o0, o1, i0, i1] : 4o0 <= i0 < 4o0 + 4 and 4o1 <= i0 + i1 < 4o1 + 4",
            "i_tile j_tile i j",
        ),
    ] {
        checked_code(&with(schedule));
        assert_eq!(loops(&with(schedule)), expected);
    }
    let (_, underlined) = only_diagnostic(
        &with("-> [i1, i0]"),
        Severity::Error,
        &["n = 3", "S0[i=1, j=1] writes A[1][1]"],
    );
    assert!(underlined.contains("[i1, i0]"));
    let smaller = importing(&source, &text.replace("0 <= i1 <= -2 + n", "0 <= i1 <= -3 + n"));
    only_diagnostic(&smaller, Severity::Error, &["changed domain"]);
    let moved = importing(&source, &text.replace("MemRef_A[i0, 1 + i1]", "MemRef_A[i0, i1]"));
    only_diagnostic(&moved, Severity::Warning, &["access differs"]);
}

#[test]
fn a_changed_access_changes_the_program() {
    let session = edited(SHIFT, "A[i - 1, j + 1]", "A[i - 1, j]");
    only_diagnostic(&session, Severity::Warning, &["something else"]);
    assert_eq!(outcomes(&session), [ComparisonOutcome::Different]);
    assert!(session.emit(TextTarget::C).text().contains("A[i - 1][j] + 1"));
}

#[test]
fn an_added_array_allows_a_new_schedule() {
    let mut file: Value = serde_json::from_str(&export(SWAP)).unwrap();
    file["statements"][0]["schedule"] = json!("{ S0[i] -> [0, i] }");
    file["statements"][1]["schedule"] = json!("{ S1[i, j] -> [1, j, i] }");
    only_diagnostic(&importing(SWAP, &file.to_string()), Severity::Error, &["illegal"]);
    file["arrays"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "name": "T", "sizes": ["n"], "type": "double" }));
    checked_code(&importing(SWAP, &file.to_string().replace("-> t[]", "-> T[i]")));
    for (text, phrase) in [
        (file.to_string().replace("S1[i, j] -> t[]", "S1[i, j] -> T[i]"), "nothing has written"),
        (file.to_string().replace("-> t[]", "-> T[i + 1]"), "outside"),
        (file.to_string().replace("-> t[]", "-> T[i, 0]"), "dimensions"),
        (file.to_string().replace("-> t[]", "-> C[i]"), "only reads"),
    ] {
        only_diagnostic(&importing(SWAP, &text), Severity::Error, &[phrase]);
    }
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    for (from, to, phrase, place) in [
        ("0 <= j", "1 <= j", "changed domain", "1 <= j"),
        ("\"read\"", "\"write\"", "kind of an access", "write"),
        ("\"double\"", "\"float\"", "cannot be changed", "A"),
        ("A[i - 1, j + 1]", "A[i - 1, j + 2]", "outside", "j + 2"),
        ("A[i - 1, j + 1]", "Z[i]", "neither", "Z[i]"),
        ("A[i - 1, j + 1]", "A[i - 1, o]", "one formula", "o"),
        ("-> [i, j]", "-> [i, j] : j > 0", "no time", "j > 0"),
        ("-> [i, j]", "-> [i, j", "expected", "}"),
        ("S0[i, j] -> [i, j]", "S1[i, j] -> [i, j]", "expected a map from S0", "S1"),
        ("\"schedule\"", "\"shedule\"", "missing field `schedule`", "}"),
    ] {
        let (_, underlined) = only_diagnostic(&edited(SHIFT, from, to), Severity::Error, &[phrase]);
        assert!(underlined.contains(place), "{phrase}: {underlined}");
    }
    let mut file: Value = serde_json::from_str(&export(SHIFT)).unwrap();
    file["context"] = json!("[n] -> { : n = 8 }");
    only_diagnostic(&importing(SHIFT, &file.to_string()), Severity::Error, &["changed context"]);
}

#[test]
fn damaged_files_give_located_errors() {
    let (source, polly) = (read("tests/polly/shift.c"), read("tests/polly/shift.jscop"));
    let pieces = [
        "",
        "\"",
        "[",
        "]",
        "{",
        "}",
        ",",
        "-",
        "0",
        "i0",
        "j",
        "n",
        "m",
        "é",
        "\\n",
        " -> ",
        ";",
        "99999999999999999999",
        " mod 2",
        "floor(i/3)",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let rounds = std::env::var("SCOPLAB_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap());
    let originals = [polly, export(&source)];
    for round in 0..rounds {
        let mut text = originals[round % 2].clone();
        for _ in 0..random.u8(1..3) {
            let start = text.floor_char_boundary(random.usize(..text.len()));
            let end = text.floor_char_boundary(start + random.usize(..3));
            text.replace_range(start..end, pieces[random.usize(..pieces.len())]);
        }
        for diagnostic in importing(&source, &text).emit(TextTarget::C).diagnostics {
            assert_eq!(diagnostic.range.file, "<jscop>", "{text}");
            assert!(diagnostic.range.to as usize <= text.len() + 1, "{text}");
        }
    }
}

/// Runs Polly on a kernel, and returns what it prints.
fn polly(folder: &Path, passes: &str) -> String {
    let mut command = Command::new("opt-22");
    command.args([
        "-polly-process-unprofitable",
        "-polly-use-llvm-names",
        "-polly-analyze-read-only-scalars=false",
        "-disable-output",
        "kernel.ll",
    ]);
    let output = command
        .arg(format!("-passes={passes}"))
        .arg("-polly-print-ast")
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into()
}

#[test]
#[ignore = "needs clang-22 and opt-22"]
fn polly_22_imports_our_schedules() {
    let product =
        "void product(long n, double alpha, double A[n][n], double B[n][n], double C[n][n]) {
      for (long i = n - 1; i >= 1; i--)
        for (long j = 0; j < n; j += 2)
          for (long k = 0; k < n; k++) C[i][j] += alpha * A[i][k] * B[k][j];
    }";
    let shift = read("tests/polly/shift.c");
    for (source, script, loops) in [
        (&*shift, "skew j by i\ntile i j by 16", 4),
        (product, "interchange j k\ntile i k j by 16", 6),
    ] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("kernel.c"), source).unwrap();
        let prepare = "clang-22 -O0 -Xclang -disable-O0-optnone -fno-discard-value-names -g -S -emit-llvm kernel.c -o - \
            | opt-22 -passes=mem2reg,simplifycfg,loop-simplify -S -o kernel.ll";
        assert!(
            Command::new("sh")
                .args(["-c", prepare])
                .current_dir(&folder)
                .status()
                .unwrap()
                .success()
        );
        polly(folder.path(), "polly-custom<export-jscop>");
        let mut paths = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
        let path = paths.find(|path| path.extension() == Some("jscop".as_ref())).unwrap();
        for jscop in [Some(fs::read_to_string(&path).unwrap()), None] {
            let ours = session_with(
                source,
                Options { jscop, script: Some(script.into()), ..Options::default() },
            );
            checked_code(&ours);
            fs::write(&path, ours.emit(TextTarget::PollyJscop).text()).unwrap();
            let printed = polly(folder.path(), "polly-custom<import-jscop;ast>");
            assert_eq!(printed.matches("for (int c").count(), loops, "{printed}");
            assert!(!printed.contains("New access function"), "{printed}");
        }
    }
}
