//! Small loops of one or two levels that test the vectorizer, drawn from a grammar.
//!
//! They are cheap by design. Intervals keep arithmetic defined and bounds keep subscripts inside
//! their arrays, so one run of the interpreter serves a whole batch. The calls are tables that
//! `harness.c` walks, so there is little to compile but the loops.

mod access;
mod arithmetic;
mod calls;
mod generator;
mod header;
mod recurrences;
mod scalars;
mod statements;
mod values;

use std::ops::Range;

use anyhow::Result;
use scoplab_pipeline::{FloatingPoint, Options};

use crate::engine::interpret;
use crate::family::{Family, Reference};
use crate::measure::compile;
use crate::options;
use crate::tree::Node;
use calls::Call;

/// A function around one loop, with the calls that exercise it.
#[derive(Clone, Debug)]
pub struct Loop {
    seed: u64,
    /// Its structs and globals, and the function's head. Here and below, `#` stands for the seed.
    head: String,
    body: Node,
    /// The statements that pass it the harness's sizes and arrays.
    caller: String,
    calls: Vec<Call>,
}

impl Loop {
    fn render(&self) -> String {
        let Loop { head, body, caller, .. } = self;
        let plan: String = self.calls.iter().map(|call| format!("  {call}\n")).collect();
        let text = format!(
            "\n{head} {{{body}}}\nstatic void call_#(void) {{\n{caller}}}\n\
             static const int plan_#[] = {{\n{plan}}};\n"
        );
        text.replace('#', &self.seed.to_string())
    }
}

fn output_of(kernels: &[Loop]) -> Result<String> {
    interpret(&compile(&Loop::program(kernels))?)
}

impl Family for Loop {
    const BATCH: u64 = 100;

    fn options(batch: u64) -> Options {
        let (fp, force) = (FloatingPoint::Strict, batch % 4 == 1);
        Options { fp, force, threads: false, ..options::random(batch) }
    }

    fn generate(seeds: Range<u64>, _: &Options) -> Vec<Result<Reference<Loop>>> {
        let kernels: Vec<_> = seeds.map(generator::kernel).collect();
        let Ok(output) = output_of(&kernels) else {
            return kernels.iter().map(Loop::measure).collect();
        };
        let lines = output.split_inclusive('\n').map(String::from);
        let references = kernels.into_iter().zip(lines);
        references.map(|(kernel, output)| Ok(Reference { kernel, output })).collect()
    }

    fn measure(&self) -> Result<Reference<Loop>> {
        Ok(Reference { kernel: self.clone(), output: output_of(std::slice::from_ref(self))? })
    }

    fn program(kernels: &[Loop]) -> String {
        let functions: String = kernels.iter().map(Loop::render).collect();
        let run = |Loop { seed, calls, .. }: &Loop| {
            let (count, arrays) = (calls.len(), calls[0].places.len());
            format!("  run({seed}, call_{seed}, plan_{seed}, {count}, {arrays});\n")
        };
        let runs: String = kernels.iter().map(run).collect();
        let harness = include_str!("harness.c");
        format!("{harness}{functions}\nint main(void) {{\n  start();\n{runs}}}\n")
    }

    fn script(_: &[Loop]) -> Option<String> {
        None
    }

    fn seed(&self) -> u64 {
        self.seed
    }

    fn call_count(&self) -> usize {
        self.calls.len()
    }

    fn simplifications(&self) -> Vec<Loop> {
        let calls = self.calls.iter().filter(|_| self.calls.len() > 1);
        let single = calls.map(|call| Loop { calls: vec![call.clone()], ..self.clone() });
        let bodies = self.body.simplifications().into_iter();
        single.chain(bodies.map(|body| Loop { body, ..self.clone() })).collect()
    }
}
