use std::fs;
use std::path::{Path, PathBuf};

use scoplab_pipeline::report::{ComparisonOutcome, ScheduleOrigin, Severity};
use scoplab_pipeline::{Options, ScheduleSource, Session, TextTarget};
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

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

pub fn read(path: &str) -> String {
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
        ("-> [i0, i1]", "i j:8 lanes"),
        ("-> [i0 + i1, i0]", "j i"),
        ("-> [i0, n - i1]", "i j:8 lanes"),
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
fn polly_s_loops_within_tiles_need_no_guards() {
    let (source, text) = (read("tests/polly/shift.c"), read("tests/polly/shift.jscop"));
    let tiled =
        "-> [i0, o0, o1, i1 - 64o0 - 4o1] : 0 <= i1 - 64o0 < 64 and 0 <= i1 - 64o0 - 4o1 < 4";
    let session = importing(&source, &text.replace("-> [i0, i1]", tiled));
    assert!(!checked_code(&session).contains("floor_div"));
    assert_eq!(loops(&session), "i j_tile@1 j_tile@2 j");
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

#[test]
fn polly_s_view_of_a_struct_field_changes_no_access() {
    let (source, text) =
        (read("tests/polly/struct-field.c"), read("tests/polly/struct-field.jscop"));
    let interchanged = importing(&source, &text.replace("-> [i0, i1]", "-> [i1, i0]"));
    assert_eq!(loops(&interchanged), "j i:8 lanes");
    for session in [importing(&source, &text), interchanged] {
        checked_code(&session);
        only_diagnostic(&session, Severity::Note, &["only the schedules are imported"]);
    }
}

#[test]
fn a_file_for_polly_has_clang_s_order_of_accesses() {
    for (statement, expected) in [
        ("C[i] = A[i] - (B[i] += 1)", "rA rB wB wC"),
        ("C[i] -= A[i] * B[i]", "rA rB rC wC"),
        ("A[i] = B[i] = C[i]", "rC wB wA"),
        ("A[i] += B[i]++ - C[i]", "rB wB rC rA wA"),
        ("{ double t = B[i]; A[i] *= t; C[i] = t; }", "rB rA wA wC"),
    ] {
        let source = format!(
            "void f(long n, double *restrict A, double *restrict B, double *restrict C) {{
               for (long i = 0; i < n; i++) {statement}; }}"
        );
        let file: Value =
            serde_json::from_str(&session(&source).emit(TextTarget::PollyJscop).text())
                .expect(statement);
        let access = |it: &Value| {
            let array = it["relation"].as_str().unwrap().split_once("MemRef_").unwrap().1;
            format!("{}{}", &it["kind"].as_str().unwrap()[..1], &array[..1])
        };
        let statements = file["statements"].as_array().unwrap().iter();
        let accesses: Vec<String> =
            statements.flat_map(|it| it["accesses"].as_array().unwrap()).map(access).collect();
        assert_eq!(accesses.join(" "), expected, "{statement}");
    }
}

#[test]
fn an_edited_export_of_ours_goes_to_polly_in_polly_s_dialect() {
    let text = edited(SHIFT, "-> [i, j]", "-> [i + j, i]").emit(TextTarget::PollyJscop).text();
    assert!(
        text.contains("MemRef_A[i0, i1 + 1]") && text.contains("[i0 + i1 + 1, i0 + 1]"),
        "{text}"
    );
    let refused = edited(SHIFT, "A[i - 1, j + 1]", "A[i - 1, j]").emit(TextTarget::PollyJscop);
    assert!(
        refused.lines.is_empty()
            && refused.diagnostics.last().unwrap().message.contains("changed here")
    );
}

#[test]
fn the_scops_that_an_edit_leaves_alone_stay_with_the_optimizer() {
    let source = format!("{SHIFT}{SWAP}{}", SHIFT.replace("shift", "again"));
    let origins = |session: Session| -> Vec<ScheduleOrigin> {
        session.analyze().scops.into_iter().map(|it| it.scheduling.unwrap().origin).collect()
    };
    let text = export(&source).replacen("-> [i, j]", "-> [i + j, i]", 1);
    let mut expected = origins(session(&source));
    assert!(expected.contains(&ScheduleOrigin::Optimizer));
    expected[0] = ScheduleOrigin::Jscop;
    assert_eq!(origins(importing(&source, &text)), expected);
    for (changed, phrase) in [
        (source.replace("for (int j = 0; j < 2; j++) ", ""), "the C has changed"),
        (source.replace(SWAP, ""), "no longer has these loops"),
    ] {
        only_diagnostic(&importing(&changed, &text), Severity::Warning, &[phrase]);
        assert_eq!(origins(importing(&changed, &text))[0], ScheduleOrigin::Jscop);
    }
}

#[test]
fn a_file_leaves_no_access_in_force_once_the_c_has_changed() {
    let source = format!("#define UP 1\n{}", SHIFT.replace("i - 1", "i - UP"));
    let text = export(&source).replace("-> [i, j]", "-> [i, -j]");
    for (from, to) in [("j + 1", "j"), ("UP 1", "UP 2"), ("n - 1", "n - 2")] {
        let session = importing(
            &source
                .replace(from, to)
                .replace("i = 1", if to == "UP 2" { "i = 2" } else { "i = 1" }),
            &text,
        );
        checked_code(&session);
        only_diagnostic(&session, Severity::Warning, &["the C has changed"]);
        assert_eq!(
            session.analyze().scops[0].scheduling.as_ref().unwrap().origin,
            ScheduleOrigin::Jscop
        );
    }
    assert_eq!(importing(&source.replace("  ", "\t"), &text).diagnostics(), []);
}

#[test]
fn an_option_sets_the_script_or_the_file_aside() {
    let jscop = Some(export(SHIFT).replace("-> [i, j]", "-> [i + j, i]"));
    let script = Some("strip-mine i by 4".into());
    for (schedule_from, expected) in [
        (None, "j i_tile i"),
        (Some(ScheduleSource::Script), "i_tile i j:8 lanes"),
        (Some(ScheduleSource::Jscop), "j i"),
    ] {
        let options = Options {
            jscop: jscop.clone(),
            script: script.clone(),
            schedule_from,
            ..Options::default()
        };
        assert_eq!(loops(&session_with(SHIFT, options)), expected);
    }
}
