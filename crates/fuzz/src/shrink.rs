//! Makes a failing kernel as small as it can be while it fails in the same way.

use scoplab_pipeline::{Choice, Options};

use crate::compare::{Failure, compare};
use crate::kernel::{Call, Kernel, Placement, RowOrder, Shape};
use crate::measure::{Reference, measure};
use crate::program::program;
use crate::{options, script};

/// The candidates that one failure may cost.
const MAX_ATTEMPTS: u32 = 250;

#[derive(Clone)]
pub struct Case {
    pub kernel: Kernel,
    pub options: Options,
    pub failure: Failure,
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

/// A whole program in the form of tests/regressions, with its flags, notes and script on top.
pub fn describe(kernel: &Kernel, options: &Options, notes: &str) -> String {
    let kernels = std::slice::from_ref(kernel);
    let script = script::of(kernels).map(|text| format!("/* The script:\n{text}*/\n"));
    format!(
        "// flags: {}\n{notes}{}{}",
        options::flags(options),
        script.unwrap_or_default(),
        program(kernels)
    )
}

impl Case {
    fn fails_alike(&self, kernel: &Kernel, options: &Options) -> Option<Case> {
        let Reference { kernel, output: expected } = measure(kernel).ok()?;
        let failure = compare(
            std::slice::from_ref(&kernel),
            &expected,
            options,
            self.failure.engine.as_slice(),
        )
        .err()?;
        let is_alike = failure.signature() == self.failure.signature();
        is_alike.then(|| Case { kernel, options: options.clone(), failure })
    }

    fn with_plain_options(mut self) -> Case {
        let simpler = |case: &Case| {
            options::simplifications(&case.options)
                .iter()
                .find_map(|it| case.fails_alike(&case.kernel, it))
        };
        while let Some(case) = simpler(&self) {
            self = case;
        }
        self
    }

    /// Goes through the candidates once, staying at the same position after each success.
    pub fn shrink(self) -> Case {
        let mut case = self.with_plain_options();
        let (mut position, mut candidates) = (0, simpler_kernels(&case.kernel));
        for _ in 0..MAX_ATTEMPTS {
            let Some(candidate) = candidates.get(position) else { break };
            match case.fails_alike(candidate, &case.options) {
                Some(smaller) => {
                    position = if smaller.kernel.calls.len() < case.kernel.calls.len() {
                        0
                    } else {
                        position
                    };
                    (candidates, case) = (simpler_kernels(&smaller.kernel), smaller);
                }
                None => position += 1,
            }
        }
        case.with_plain_options()
    }

    pub fn to_c(&self) -> String {
        let cures = options::without_each_feature(&self.options)
            .filter(|(_, options)| self.fails_alike(&self.kernel, options).is_none())
            .map(|(feature, _)| feature.name());
        let cures = cures.collect::<Vec<_>>().join(", ");
        let place = self.failure.engine.map_or("Optimizer".into(), |engine| format!("{engine:?}"));
        let notes =
            format!("// {place}: {}\n// Goes away without: {cures}\n", self.failure.message);
        describe(&self.kernel, &self.options, &notes)
    }
}
