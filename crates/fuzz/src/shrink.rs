//! Makes a failing kernel as small as it can be while it fails in the same way.

use scoplab_pipeline::{Choice, Options};

use crate::compare::{Failure, compare};
use crate::family::{Family, Reference};
use crate::options;

/// The candidates that one failure may cost.
const MAX_ATTEMPTS: u32 = 250;

#[derive(Clone)]
pub struct Case<K> {
    pub kernel: K,
    pub options: Options,
    pub failure: Failure,
}

/// A whole program in the form of tests/regressions, with its flags, notes and script on top.
pub fn describe<K: Family>(kernel: &K, options: &Options, notes: &str) -> String {
    let kernels = std::slice::from_ref(kernel);
    let script = K::script(kernels).map(|text| format!("/* The script:\n{text}*/\n"));
    format!(
        "// flags: {}\n{notes}{}{}",
        options::flags(options),
        script.unwrap_or_default(),
        K::program(kernels)
    )
}

impl<K: Family> Case<K> {
    fn fails_alike(&self, kernel: &K, options: &Options) -> Option<Self> {
        let Reference { kernel, output: expected } = kernel.measure().ok()?;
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

    fn with_plain_options(mut self) -> Self {
        let simpler = |case: &Self| {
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
    pub fn shrink(self) -> Self {
        let mut case = self.with_plain_options();
        let (mut position, mut candidates) = (0, case.kernel.simplifications());
        for _ in 0..MAX_ATTEMPTS {
            let Some(candidate) = candidates.get(position) else { break };
            match case.fails_alike(candidate, &case.options) {
                Some(smaller) => {
                    position = if smaller.kernel.call_count() < case.kernel.call_count() {
                        0
                    } else {
                        position
                    };
                    (candidates, case) = (smaller.kernel.simplifications(), smaller);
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
