//! Exchange with the real Polly, in both directions and at several stages of LLVM's pipeline.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use scoplab_pipeline::report::{ComparisonOutcome, ScheduleOrigin, Severity};
use scoplab_pipeline::{Limits, Options, Session, TextTarget};
use tempfile::TempDir;

use crate::jscop::read;
use crate::manual::{checked_code, loops, only_diagnostic, outcomes};
use crate::session_with;

const NAMES: &str = "-g -fno-discard-value-names";
const OPT: &str = "opt-22 -polly-process-unprofitable -polly-use-llvm-names -disable-output k.ll";

/// The kernels as IR in a folder, with Polly's export of each SCoP.
struct Polly {
    folder: TempDir,
    source: String,
}

impl Polly {
    fn exporting(command: &str) -> Polly {
        let polly =
            Polly { folder: tempfile::tempdir().unwrap(), source: read("tests/polly/kernels.c") };
        fs::write(polly.folder.path().join("k.c"), &polly.source).unwrap();
        let output = polly.run(command);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        polly
    }

    fn unoptimized() -> Polly {
        Polly::exporting(&format!(
            "clang-22 -O0 -Xclang -disable-O0-optnone {NAMES} -S -emit-llvm k.c -o - \
             | opt-22 -passes=mem2reg,simplifycfg,loop-simplify -S -o k.ll \
             && {OPT} '-passes=polly-custom<export-jscop>'"
        ))
    }

    fn optimized(flags: &str) -> Polly {
        Polly::exporting(&format!(
            "clang-22 -O1 {flags} -S -emit-llvm k.c -o k.ll && {OPT} '-passes=polly-custom<export-jscop>'"
        ))
    }

    /// These exports have been through Polly's own passes and scheduler.
    fn inside_clang(flags: &str) -> Polly {
        Polly::exporting(&format!(
            "clang-22 {flags} -S -emit-llvm k.c -mllvm -polly -mllvm -polly-process-unprofitable -mllvm -polly-export"
        ))
    }

    fn run(&self, command: &str) -> Output {
        Command::new("sh").args(["-c", command]).current_dir(&self.folder).output().unwrap()
    }

    /// Each with the name of its function.
    fn exports(&self) -> Vec<(String, PathBuf)> {
        let paths = fs::read_dir(&self.folder).unwrap().map(|entry| entry.unwrap().path());
        let named = |path: PathBuf| {
            Some((path.file_name()?.to_str()?.split_once("___")?.0.to_owned(), path))
        };
        let mut exports: Vec<_> = paths.filter_map(named).collect();
        exports.sort();
        exports
    }

    fn export_of(&self, function: &str) -> (String, PathBuf) {
        let (_, path) = self.exports().into_iter().find(|(name, _)| name == function).unwrap();
        (fs::read_to_string(&path).unwrap(), path)
    }

    /// The declarations, and one function in its own lines.
    fn session(&self, function: &str, jscop: Option<String>, script: Option<&str>) -> Session {
        let keep = |part: &str| {
            let is_kept = !part.contains("void ") || part.contains(&format!("void {function}("));
            let line = |line: &str| {
                format!("{}\n", if is_kept || line.starts_with('#') { line } else { "" })
            };
            part.lines().map(line).collect::<String>() + "\n"
        };
        let source: String = self.source.split("\n\n").map(keep).collect();
        session_with(
            &source,
            Options { jscop, script: script.map(Into::into), ..Options::default() },
        )
    }

    /// What Polly prints of the SCoP after the import, or `None` if it refuses the file.
    fn import(&self, function: &str, path: &Path, text: &str, flags: &str) -> Option<String> {
        fs::write(path, text).unwrap();
        let output = self.run(&format!(
            "{OPT} {flags} '-polly-only-func=^{function}$' '-passes=polly-custom<import-jscop;ast>' \
             -polly-print-import-jscop -polly-print-ast --disable-symbolication"
        ));
        output
            .status
            .success()
            .then(|| String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
    }
}

const NO_SCALARS: &str = "-polly-analyze-read-only-scalars=false";

fn changes_an_access(printed: &str) -> bool {
    printed.contains("new: ")
}

#[test]
#[ignore = "needs clang-22 and opt-22"]
fn polly_s_unedited_exports_import_and_change_no_result() {
    let early = format!("-O1 {NAMES} -mllvm -polly-use-llvm-names -mllvm -polly-position=early");
    let stages = [
        Polly::unoptimized(),
        Polly::optimized(NAMES),
        Polly::optimized(""),
        Polly::inside_clang(&early),
        Polly::inside_clang("-O2"),
    ];
    let mut faults = Vec::new();
    for (stage, polly) in stages.iter().enumerate() {
        assert!(polly.exports().len() >= 15, "stage {stage}: {:?}", polly.exports());
        for (function, path) in polly.exports() {
            let text = fs::read_to_string(path).unwrap();
            let session = polly.session(&function, Some(text.clone()), None);
            match session.diagnostics().iter().find(|it| it.severity != Severity::Note) {
                Some(found) => {
                    faults.push(format!("stage {stage}, {function}: {}\n{text}", found.message))
                }
                None => {
                    let sizes = ["n", "m", "T"].map(|name| (name.to_owned(), 5.0));
                    let used = sizes.into_iter().filter(|(name, _)| {
                        session.input().files[0].text.contains(&format!(" {name},"))
                    });
                    let compared =
                        session.check(&used.collect::<Vec<_>>(), Limits::default()).functions;
                    assert_eq!(
                        compared[0].outcome,
                        ComparisonOutcome::Identical,
                        "stage {stage}, {function}"
                    );
                    let origin = session.analyze().scops.remove(0).scheduling.unwrap().origin;
                    assert_eq!(origin, ScheduleOrigin::Jscop, "stage {stage}, {function}");
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs clang-22 and opt-22"]
fn edits_of_polly_s_exports_are_followed() {
    for polly in [Polly::unoptimized(), Polly::optimized(NAMES), Polly::optimized("")] {
        for (function, expected) in
            [("two_sizes", "j i"), ("dot_products", "j i:8 lanes k"), ("product", "j i:8 lanes k")]
        {
            let text = polly.export_of(function).0.replace("-> [i0, i1", "-> [i1, i0");
            let session = polly.session(function, Some(text), None);
            checked_code(&session);
            assert_eq!(loops(&session), expected, "{function}");
        }
    }
    let polly = Polly::unoptimized();
    for (function, from, to, expected) in [
        ("nested_assignment", "MemRef_A[i0]", "MemRef_C[i0]", "C[i] -= value"),
        ("globals", "MemRef_total[i0]", "MemRef_total[19 - i0]", "total[19 - i]"),
        ("jacobi", "MemRef_A[i1, 1 + i2]", "MemRef_A[i1, i2]", "(A[i][j] + A[i + 2][j + 1]"),
    ] {
        let text = polly.export_of(function).0;
        assert!(text.contains(from), "{text}");
        let session = polly.session(function, Some(text.replace(from, to)), None);
        only_diagnostic(&session, Severity::Warning, &["access differs"]);
        assert_eq!(outcomes(&session), [ComparisonOutcome::Different]);
        let code = session.emit(TextTarget::C).text();
        assert!(code.contains(expected), "{code}");
    }
}

#[test]
#[ignore = "needs clang-22 and opt-22"]
fn polly_keeps_its_accesses_under_every_file_that_we_write_or_refuses_it() {
    for (is_optimized, polly) in [(false, Polly::unoptimized()), (true, Polly::optimized(NAMES))] {
        let mut accepted = Vec::new();
        for (function, path) in polly.exports() {
            let text = polly.session(&function, None, None).emit(TextTarget::PollyJscop).text();
            for flags in [NO_SCALARS, ""].into_iter().filter(|_| !text.is_empty()) {
                let Some(printed) = polly.import(&function, &path, &text, flags) else { continue };
                assert!(!changes_an_access(&printed), "{function}: {printed}");
                accepted.extend((flags == NO_SCALARS).then(|| function.clone()));
            }
        }
        let expected = match is_optimized {
            false => "chained globals jacobi nested_assignment one_size product recurrence",
            true => "chained nested_assignment",
        };
        assert!(
            expected.split(' ').all(|name| accepted.iter().any(|it| it == name)),
            "{accepted:?}"
        );
        let (text, path) = polly.export_of("nested_assignment");
        let wrong = text.replacen("MemRef_A[", "MemRef_C[", 1);
        assert!(changes_an_access(&polly.import("nested_assignment", &path, &wrong, "").unwrap()));
    }
}

#[test]
#[ignore = "needs clang-22 and opt-22"]
fn polly_runs_our_schedules() {
    for (is_optimized, polly) in [(false, Polly::unoptimized()), (true, Polly::optimized(""))] {
        for (function, script, loops, needs_export) in [
            ("one_size", "skew j by 2i\ntile i j by 16", 4, false),
            ("product", "strip-mine j by 16", 4, false),
            ("two_sizes", "tile i j by 8", 4, true),
            ("dot_products", "strip-mine j by 8", 4, true),
            ("struct_field", "strip-mine j by 4", 3, true),
        ] {
            let (export, path) = polly.export_of(function);
            let from_model = (!needs_export && !is_optimized).then_some((None, NO_SCALARS));
            for (jscop, flags) in [(Some(export), "")].into_iter().chain(from_model) {
                let ours = polly.session(function, jscop, Some(script));
                checked_code(&ours);
                let listing = ours.emit(TextTarget::PollyJscop);
                let printed = polly.import(function, &path, &listing.text(), flags);
                let printed = printed.unwrap_or_else(|| {
                    panic!("{function}: {:?}\n{}", listing.diagnostics, listing.text())
                });
                // A rotated loop has a case of its own for the sizes at which it would be skipped.
                let found = printed.matches("for (int c").count();
                assert!(found == loops || is_optimized && found > loops, "{printed}");
                assert!(!changes_an_access(&printed), "{printed}");
            }
        }
    }
    let polly = Polly::optimized(NAMES);
    let ours =
        polly.session("product", Some(polly.export_of("product").0), Some("interchange j k"));
    let refused = ours.emit(TextTarget::PollyJscop);
    assert!(
        refused.lines.is_empty()
            && refused
                .diagnostics
                .last()
                .unwrap()
                .message
                .contains("breaks a dependence on MemRef")
    );
}
