//! Tests of the interpreter, through C source text.

mod against_gcc;
mod cache;
mod check;
mod faults;
mod sizing;

use std::path::{Path, PathBuf};

/// The C programs in a folder of the repository's `tests`.
fn programs(folder: &str) -> Vec<(PathBuf, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests").join(folder);
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let sources = paths.filter(|path| path.extension().is_some_and(|extension| extension == "c"));
    let programs: Vec<_> =
        sources.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect();
    assert!(!programs.is_empty());
    programs
}
