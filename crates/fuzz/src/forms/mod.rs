//! Nests on matrices in the forms that people write them in, which test the model and its run-time
//! checks. `harness.c` lays the matrices out for each call, apart or overlapping.

mod nests;
mod storage;

use std::ops::Range;

use anyhow::Result;
use fastrand::Rng;
use scoplab_pipeline::{FloatingPoint, Options};

use self::nests::Nests;
use self::storage::Storage;
use crate::engine::interpret;
use crate::family::{Family, Reference};
use crate::measure::compile;
use crate::options;
use crate::tree::Node;

/// Each with its name in the harness.
const ELEMENTS: [(&str, &str); 4] =
    [("double", "DOUBLE"), ("float", "FLOAT"), ("unsigned", "UNSIGNED"), ("uint8_t", "BYTE")];
const APART: [&str; 4] = ["IN_BLOCKS", "INTERLEAVED", "SHUFFLED", "ALLOCATED"];
const OVERLAPPING: [&str; 6] =
    ["SAME_ROW", "SHIFTED_ROW", "SHIFTED_ROW", "SHORT_PITCH", "SHORT_PITCH", "SAME_MATRIX"];

#[derive(Clone, Debug)]
pub struct Form {
    seed: u64,
    element: (&'static str, &'static str),
    storage: Storage,
    /// Here and in the body, `#` stands for the seed and `@` for the type of the elements.
    globals: String,
    body: Node,
    /// Rows of the harness's plan.
    calls: Vec<String>,
}

impl Form {
    fn new(seed: u64) -> Form {
        let mut random = Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let (element, storage) = (
            ELEMENTS[random.usize(..ELEMENTS.len())],
            Storage::ALL[random.usize(..Storage::ALL.len())],
        );
        let may_overlap = random.u8(..4) > 0;
        let is_real = matches!(element.0, "double" | "float");
        let mut nests =
            Nests { random: &mut random, storage, is_real, may_overlap, globals: String::new() };
        let (body, globals) = (nests.body(), nests.globals);
        let layouts = APART.iter().chain(OVERLAPPING.iter().filter(|_| may_overlap));
        let call = |(position, layout)| {
            let n = match position {
                0 => random.u32(20..44),
                1 => random.u32(..4),
                _ => random.u32(4..20),
            };
            let (wider, m) = (u32::from(position == 2 && random.bool()), random.u32(..=n));
            format!("{{{n}, {layout}, {wider}, {m}, {}, {}}}", random.u32(..6), random.u32(1..5))
        };
        Form {
            seed,
            element,
            storage,
            globals,
            body,
            calls: layouts.enumerate().map(call).collect(),
        }
    }

    fn render(&self) -> String {
        let Form { storage, globals, body, .. } = self;
        let (types, parameters, caller) = (storage.types(), storage.parameters(), storage.caller());
        // The last calls change the table that the optimizer took the offsets from.
        let change = if globals.starts_with("int") { "  across_#[0] = n % 3 - 1;\n" } else { "" };
        let text = format!(
            "\n{types}{globals}void kernel_#(int n, int m, int steps, int s, const int *pick, const int *start, {parameters}) {{{body}}}\n\
             static void call_#(int m, int steps, int s) {{\n{caller}{change}}}\n\
             static const int plan_#[][6] = {{\n  {}\n}};\n",
            self.calls.join(",\n  ")
        );
        text.replace('#', &self.seed.to_string()).replace('@', self.element.0)
    }
}

impl Family for Form {
    const BATCH: u64 = 12;

    fn options(batch: u64) -> Options {
        Options { fp: FloatingPoint::Strict, ..options::random(batch) }
    }

    fn generate(seeds: Range<u64>, _: &Options) -> Vec<Result<Reference<Form>>> {
        seeds.map(|seed| Form::new(seed).measure()).collect()
    }

    fn measure(&self) -> Result<Reference<Form>> {
        let output = interpret(&compile(&Form::program(std::slice::from_ref(self)))?)?;
        Ok(Reference { kernel: self.clone(), output })
    }

    fn program(kernels: &[Form]) -> String {
        let functions: String = kernels.iter().map(Form::render).collect();
        let run = |Form { seed, element, calls, .. }: &Form| {
            format!("  run({seed}, call_{seed}, {}, plan_{seed}, {});\n", element.1, calls.len())
        };
        let runs: String = kernels.iter().map(run).collect();
        format!("{}{functions}\nint main(void) {{\n{runs}}}\n", include_str!("harness.c"))
    }

    fn script(_: &[Form]) -> Option<String> {
        None
    }

    fn seed(&self) -> u64 {
        self.seed
    }

    fn call_count(&self) -> usize {
        self.calls.len()
    }

    fn simplifications(&self) -> Vec<Form> {
        let calls = self.calls.iter().filter(|_| self.calls.len() > 1);
        let single = calls.map(|call| Form { calls: vec![call.clone()], ..self.clone() });
        let bodies = self.body.simplifications().into_iter();
        single.chain(bodies.map(|body| Form { body, ..self.clone() })).collect()
    }
}
