//! The corpus as written, each program on one CPU and in one syntax.

use std::fs;

use scoplab_codegen::x86::Syntax;

use crate::support::{assembly, run, runnable_cpus};

#[test]
fn every_program_prints_its_expected_output() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/corpus");
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "c"));
    paths.sort();
    assert!(!paths.is_empty());
    let settings =
        runnable_cpus().into_iter().flat_map(|cpu| [(cpu, Syntax::Att), (cpu, Syntax::Intel)]);
    let mut failures = Vec::new();
    for (path, (cpu, syntax)) in paths.iter().zip(settings.cycle()) {
        let source = fs::read_to_string(path).unwrap();
        let printed =
            std::panic::catch_unwind(|| run(&[("output.s", &assembly(&source, cpu, syntax))], &[]));
        if printed.ok() != fs::read_to_string(path.with_extension("out")).ok() {
            failures.push((path.file_name(), cpu, syntax));
        }
    }
    assert_eq!(failures, []);
}
