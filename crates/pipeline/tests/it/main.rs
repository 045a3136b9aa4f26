//! The views that only the page shows.

mod as_written;
mod calculator;
mod dependences;
mod expansion;
mod files;
mod fixes;
mod forms;
mod jscop;
mod labels;
mod lanes;
mod manual;
mod openmp;
mod outcomes;
mod plans;
mod polly;
mod pragmas;
mod random_scripts;
mod regions;
mod scripts;
mod search;
mod small_sizes;
mod space;
mod steps;
mod verdicts;
mod wording;

use scoplab_pipeline::{Host, Input, Options, Session, TextFile};

fn session_with(source: &str, options: Options) -> Session {
    Session::new(Input { files: vec![TextFile::new("a.c", source)], options }, Host::default())
}

fn session(source: &str) -> Session {
    session_with(source, Options::default())
}
