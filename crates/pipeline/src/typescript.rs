//! Keeps the page's TypeScript declarations equal to the Rust types.

use std::collections::BTreeMap;

use ts_rs::{TS, TypeVisitor};

use crate::report::*;
use crate::{Input, Options, TextTarget};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../web/src/generated/reports.ts");
const UPDATE: &str = "UPDATE_TYPESCRIPT=1 cargo test -p scoplab-pipeline --lib";

/// The declarations of some types and of all that they mention, by name.
#[derive(Default)]
struct Declarations(BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_none() || self.0.contains_key(&T::ident()) {
            return;
        }
        let docs = T::docs().unwrap_or_default();
        self.0.insert(T::ident(), format!("{docs}export {}\n", T::decl()));
        T::visit_dependencies(self);
    }
}

fn declarations() -> String {
    let mut all = Declarations::default();
    macro_rules! visit {
        ($($root:ty),*) => { $(all.visit::<$root>();)* };
    }
    visit!(CostRequest, Cost, Tuning);
    visit!(Input, Options, TextTarget, SpaceRequest);
    visit!(Analysis, Fix, PassHistory, Region, Listing, Calculation, IterationSpace);
    visit!(Equivalence, EquivalenceRequest);
    visit!(Execution, Comparison, Transformation, StepOffer, Rewriting);
    visit!(WorkloadRequest, Caches, CacheSimulation, TimedRun, Driver);
    visit!(GpuLanguage, GpuMapping, GpuPicture, GpuShader);
    let body = all.0.into_values().collect::<Vec<_>>().join("\n");
    let text = format!("// Generated from crates/pipeline by `{UPDATE}`.\n\n{body}");
    text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

#[test]
fn the_generated_declarations_are_current() {
    let expected = declarations();
    if std::env::var_os("UPDATE_TYPESCRIPT").is_some() {
        std::fs::write(PATH, &expected).unwrap();
    }
    assert!(std::fs::read_to_string(PATH).unwrap() == expected, "out of date; run `{UPDATE}`");
}
