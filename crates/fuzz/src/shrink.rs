//! Makes a failing kernel as small as it can be while it fails in the same way.

use scoplab_pipeline::{Choice, Options};

use crate::compare::{Failure, compare, reference};
use crate::kernel::{self, Call, Kernel, Shape};
use crate::options;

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
    if kernel.calls.len() > 1 {
        simpler.extend(kernel.calls.iter().map(|call| with_calls(vec![call.clone()])));
    }
    simpler.extend(
        kernel.body.simplifications().into_iter().map(|body| Kernel { body, ..kernel.clone() }),
    );
    if let [call] = &kernel.calls[..] {
        let Call { n, m, overlap } = *call;
        let calls = [
            Call { n, m, overlap: None },
            Call { n: n / 2, m, overlap },
            Call { n, m: m / 2, overlap },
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

impl Case {
    fn fails_alike(&self, kernel: &Kernel, options: &Options) -> Option<Case> {
        let expected = reference(kernel).ok()?;
        let failure = compare(
            std::slice::from_ref(kernel),
            &expected,
            options,
            self.failure.engine.as_slice(),
        )
        .err()?;
        let is_alike = failure.signature() == self.failure.signature();
        is_alike.then(|| Case { kernel: kernel.clone(), options: options.clone(), failure })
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

    /// A whole program in the form of tests/regressions, with what is known in its first lines.
    pub fn to_c(&self) -> String {
        let cures = options::without_each_feature(&self.options)
            .filter(|(_, options)| self.fails_alike(&self.kernel, options).is_none())
            .map(|(feature, _)| feature.name());
        let cures = cures.collect::<Vec<_>>().join(", ");
        let place = self.failure.engine.map_or("Optimizer".into(), |engine| format!("{engine:?}"));
        format!(
            "// flags: {}\n// {place}: {}\n// Goes away without: {cures}\n{}",
            options::flags(&self.options),
            self.failure.message,
            kernel::program(std::slice::from_ref(&self.kernel))
        )
    }
}
