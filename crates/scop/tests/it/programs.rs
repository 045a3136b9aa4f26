//! Whole files: their `// expect:` comments, and their results with each feature on and off.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use scoplab_frontend::{compile_text, program_of};
use scoplab_interpreter::{CheckOptions, Verdict, check, output_of};
use scoplab_ir::Function;
use scoplab_scop::{Granularity, Options, Parallelism, Pass, Scop, Selection, detect};

use crate::support::{after_passes, assumptions, parallelism, regenerated, statements};

fn sources(folder: &str) -> Vec<(PathBuf, String)> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "c"));
    paths.sort();
    assert!(!paths.is_empty());
    paths.into_iter().map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The corpus's comments are checked through the command line, in the CLI's tests.
#[test]
fn kernels_are_analyzed_as_their_comments_expect() {
    for (path, text) in sources("tests/kernels") {
        let compilation = compile_text(&text);
        let detection = detect(&compilation.program, &Options::default(), Selection::ALL);
        let sources = &compilation.sources;
        for (line, code) in (1..).zip(text.lines()) {
            let holds_line =
                |span| (sources.start(span).line..=sources.end(span).line).contains(&line);
            let depth = detection
                .scops
                .iter()
                .filter(|scop| holds_line(scop.span))
                .map(|scop| scop.max_depth)
                .max();
            let source = detection.loops.iter().find(|source| holds_line(source.header));
            let verdict = || parallelism(&detection, source.unwrap());
            for expected in code.split("// expect: ").skip(1).flat_map(|list| list.split(", ")) {
                let holds = match expected {
                    "parallel" => verdict() == Some(Parallelism::Parallel),
                    "sequential" => verdict() == Some(Parallelism::Sequential),
                    "rejected" => depth.is_none(),
                    _ => {
                        depth
                            >= Some(expected.strip_prefix("scop depth=").unwrap().parse().unwrap())
                    }
                };
                assert!(holds, "{}:{line}: not {expected}", path.display());
            }
        }
    }
}

#[test]
fn kernels_keep_their_results() {
    for (path, text) in sources("tests/kernels") {
        let program = program_of(&text);
        let scops = detect(&program, &Options::default(), Selection::ALL).scops;
        let rebuilt = regenerated(&program, &after_passes(&scops, Pass::SEQUENCE));
        for size in [0.0, 1.0, 9.0] {
            let options =
                CheckOptions { parameters: vec![("n".into(), size)], ..CheckOptions::default() };
            let comparisons = check(&program, &rebuilt, &options).unwrap();
            assert!(
                size == 0.0
                    || comparisons.iter().any(|found| found.runs[0].verdict == Verdict::Identical)
            );
            for run in comparisons.iter().flat_map(|found| &found.runs) {
                assert_ne!(run.verdict, Verdict::Different, "{}: {}", path.display(), run.message);
            }
        }
    }
}

fn options_with_one_change() -> Vec<Options> {
    let all = Options::default();
    vec![
        Options { granularity: Granularity::Block, ..all },
        Options { granularity: Granularity::Store, ..all },
        Options { inline: false, ..all },
        Options { invariant_loads: false, ..all },
        Options { delinearize: false, ..all },
        Options { opaque_statements: false, ..all },
        Options { approximate_subscripts: false, ..all },
        Options { error_paths: false, ..all },
        Options { by_reference: false, ..all },
        Options { reductions: false, ..all },
    ]
}

/// Two settings that give the same text need only one run.
fn fingerprint(scops: &[Scop]) -> String {
    let describe = |scop: &Scop| {
        let domains: Vec<_> =
            scop.model.statements.iter().map(|statement| &statement.domain).collect();
        format!("{:?} {:?} {domains:?}", statements(scop), assumptions(scop))
    };
    scops.iter().map(describe).collect()
}

#[test]
fn the_corpus_is_right_with_each_feature_and_pass_on_and_off() {
    let is_kernel = |function: &Function| {
        !["main", "fill", "show"].iter().any(|name| function.name.starts_with(name))
    };
    let selection = Selection { function: &is_kernel, ..Selection::ALL };
    for (path, text) in sources("../../tests/corpus") {
        let program = program_of(&text);
        let detected = |options: &Options| detect(&program, options, selection).scops;
        let written = detected(&Options::default());
        let mut variants = vec![after_passes(&written, Pass::SEQUENCE), written.clone()];
        for &pass in Pass::SEQUENCE {
            let others: Vec<Pass> =
                Pass::SEQUENCE.iter().copied().filter(|other| *other != pass).collect();
            if fingerprint(&variants[0]) != fingerprint(&written) {
                variants.extend([after_passes(&written, &others), after_passes(&written, &[pass])]);
            }
        }
        for scops in options_with_one_change().iter().map(detected) {
            if fingerprint(&scops) != fingerprint(&written) {
                variants.push(after_passes(&scops, Pass::SEQUENCE));
            }
        }
        let (expected, mut seen) =
            (fs::read_to_string(path.with_extension("out")).unwrap(), BTreeSet::new());
        for scops in variants.iter().filter(|scops| seen.insert(fingerprint(scops))) {
            assert!(
                output_of(&regenerated(&program, scops)) == expected,
                "{}: {}",
                path.display(),
                fingerprint(scops)
            );
        }
    }
}
