//! Loops over rows whose length is small, but known only at run time. They test the versions for such
//! sizes, and the scalar code around them.

mod rows;

use std::ops::Range;

use anyhow::Result;
use fastrand::Rng;
use scoplab_pipeline::{FloatingPoint, Options};

use self::rows::{HELPERS, Rows};
use crate::engine::interpret;
use crate::family::{Family, Reference};
use crate::measure::compile;
use crate::options;
use crate::tree::Node;

const ELEMENTS: [&str; 4] = ["double", "float", "unsigned", "uint8_t"];
const SIZES: [u32; 10] = [0, 1, 2, 3, 4, 5, 6, 8, 13, 16];

#[derive(Clone, Debug)]
pub struct SmallRows {
    seed: u64,
    element: &'static str,
    /// `#` stands for the seed and `@` for the type of the elements.
    body: Node,
    /// Rows of the harness's plan.
    calls: Vec<String>,
}

impl SmallRows {
    fn new(seed: u64) -> SmallRows {
        let mut random = Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let (element, body) = (ELEMENTS[random.usize(..ELEMENTS.len())], Rows(&mut random).body());
        let call = |n: u32| {
            let shift = if random.u8(..4) == 0 { random.i32(0..20) } else { -1 };
            format!("{{{}, {n}, {}, {shift}}}", random.u32(..=40), random.u32(..6))
        };
        SmallRows { seed, element, body, calls: SIZES.map(call).into() }
    }

    fn render(&self) -> String {
        let text = format!(
            "\n{HELPERS}@ kernel_#(int rows, int n, int m, const @ *a, const @ *b, @ *out) {{{}}}\n\
             static const int plan_#[][4] = {{{}}};\nRUN(#, @, {})\n",
            self.body,
            self.calls.join(", "),
            self.calls.len()
        );
        text.replace('#', &self.seed.to_string()).replace('@', self.element)
    }
}

impl Family for SmallRows {
    const BATCH: u64 = 16;

    /// `--force` would leave the versions out.
    fn options(batch: u64) -> Options {
        Options { force: false, fp: FloatingPoint::Strict, ..options::random(batch) }
    }

    fn generate(seeds: Range<u64>, _: &Options) -> Vec<Result<Reference<SmallRows>>> {
        seeds.map(|seed| SmallRows::new(seed).measure()).collect()
    }

    fn measure(&self) -> Result<Reference<SmallRows>> {
        let output = interpret(&compile(&SmallRows::program(std::slice::from_ref(self)))?)?;
        Ok(Reference { kernel: self.clone(), output })
    }

    fn program(kernels: &[SmallRows]) -> String {
        let functions: String = kernels.iter().map(SmallRows::render).collect();
        let runs: String = kernels.iter().map(|it| format!("  run_{}();\n", it.seed)).collect();
        format!("{}{functions}\nint main(void) {{\n{runs}}}\n", include_str!("harness.c"))
    }

    fn script(_: &[SmallRows]) -> Option<String> {
        None
    }

    fn seed(&self) -> u64 {
        self.seed
    }

    fn call_count(&self) -> usize {
        self.calls.len()
    }

    fn simplifications(&self) -> Vec<SmallRows> {
        let calls = self.calls.iter().filter(|_| self.calls.len() > 1);
        let single = calls.map(|call| SmallRows { calls: vec![call.clone()], ..self.clone() });
        let bodies = self.body.simplifications().into_iter();
        single.chain(bodies.map(|body| SmallRows { body, ..self.clone() })).collect()
    }
}
