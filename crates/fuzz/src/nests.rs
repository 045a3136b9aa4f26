//! The family of loop nests, which tests the polyhedral optimizer.

use std::ops::Range;

use anyhow::Result;
use scoplab_pipeline::{FloatingPoint, Options};

use crate::family::{Family, Reference};
use crate::kernel::{Call, Kernel, Placement, RowOrder, Shape};
use crate::{generate, measure, options, program, script};

impl Family for Kernel {
    const BATCH: u64 = 16;

    fn options(batch: u64) -> Options {
        options::random(batch)
    }

    fn generate(seeds: Range<u64>, options: &Options) -> Vec<Result<Reference<Kernel>>> {
        let prepare = |seed| {
            let mut reference =
                generate::kernel(seed, options.fp == FloatingPoint::Contract).measure()?;
            script::add_steps(&mut reference.kernel, options);
            Ok(reference)
        };
        seeds.map(prepare).collect()
    }

    fn measure(&self) -> Result<Reference<Kernel>> {
        measure::measure(self)
    }

    fn program(kernels: &[Kernel]) -> String {
        program::program(kernels)
    }

    fn script(kernels: &[Kernel]) -> Option<String> {
        script::of(kernels)
    }

    fn seed(&self) -> u64 {
        self.seed
    }

    fn call_count(&self) -> usize {
        self.calls.len()
    }

    fn simplifications(&self) -> Vec<Kernel> {
        simpler_kernels(self)
    }
}

fn simpler_kernels(kernel: &Kernel) -> Vec<Kernel> {
    let with_calls = |calls| Kernel { calls, ..kernel.clone() };
    let mut simpler = Vec::new();
    for dropped in 0..kernel.script.len() {
        let mut shorter = kernel.clone();
        shorter.script.remove(dropped);
        simpler.push(shorter);
    }
    if kernel.calls.len() > 1 {
        simpler.extend(kernel.calls.iter().map(|call| with_calls(vec![call.clone()])));
    }
    simpler.extend(
        kernel.body.simplifications().into_iter().map(|body| Kernel { body, ..kernel.clone() }),
    );
    if let [call] = &kernel.calls[..] {
        let calls = [
            Call { placement: Placement::Apart, ..*call },
            Call { rows: RowOrder::Ascending, ..*call },
            Call { n: call.n / 2, ..*call },
            Call { m: call.m / 2, ..*call },
        ];
        simpler
            .extend(calls.into_iter().filter(|it| it != call).map(|call| with_calls(vec![call])));
    }
    if kernel.arrays.iter().any(|array| array.shape == Shape::Fixed) {
        let mut variable = kernel.clone();
        let fixed = variable.arrays.iter_mut().filter(|array| array.shape == Shape::Fixed);
        fixed.for_each(|array| array.shape = Shape::Variable);
        simpler.push(variable);
    }
    simpler
}
