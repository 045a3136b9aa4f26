//! Learns from small runs how a function's work depends on its integer parameters.

use scoplab_ir::{FunctionId, Program};

use super::{Choice, Inputs};
use crate::code::Code;
use crate::{Fault, FaultKind, Limits};

/// Growth is measured up to a run of this many steps.
const SAMPLE_STEPS: u64 = 1_500_000;
/// The growth of arrays is measured until they have gained this much.
const SAMPLE_BYTES: u64 = 4 << 20;
/// The most that is planned for a run that only finds the lengths of arrays.
pub(super) const FITTING_STEPS: u64 = 300_000_000;
/// Serves as a first index, a step, a radius or the side of a block.
const LOW_VALUE: f64 = 2.0;

/// Whichever is reached first.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    pub steps: u64,
    pub bytes: u64,
}

/// Runs a function with one size for all the integers that are not given.
#[derive(Clone, Copy)]
pub(crate) struct Probe<'a> {
    pub program: &'a Program,
    pub code: &'a Code,
    pub function: FunctionId,
    pub given: &'a [(String, f64)],
}

#[derive(Clone, Copy)]
struct Sample {
    size: u64,
    steps: u64,
    bytes: u64,
    has_links: bool,
}

impl Probe<'_> {
    pub fn unfitted(&self, size: u64) -> Result<Inputs, Fault> {
        let choice = Choice { given: self.given, size, distinct: false };
        let span = self.program.functions[self.function].span;
        Inputs::new(self.program, self.function, choice)
            .map_err(|message| Fault::new(FaultKind::Unsupported, span, message))
    }

    /// Also gives the steps taken.
    pub fn run(&self, size: u64, steps: u64) -> Result<(Inputs, u64), Fault> {
        let mut inputs = self.unfitted(size)?;
        let trial = inputs.fit(self.program, self.code, Limits { steps, ..Limits::default() })?;
        Ok((inputs, trial.steps))
    }

    /// The names of the integers that are not given.
    pub fn free_sizes(&self) -> Vec<String> {
        let settings = self.unfitted(1).into_iter().flat_map(|inputs| inputs.settings);
        settings.filter(|it| it.is_size() && !it.given).map(|it| it.name).collect()
    }

    /// Low values for the integers that leave loops next to empty when they are as large as the
    /// others. Once such a one is low, the work is greater and also grows faster with the size.
    pub fn lower_bounds(&self) -> Vec<(String, f64)> {
        let (free, mut given) = (self.free_sizes(), self.given.to_vec());
        if free.len() < 2 {
            return Vec::new();
        }
        let work = |given: &[(String, f64)]| {
            [12, 24].map(|size| match (Probe { given, ..*self }).run(size, SAMPLE_STEPS) {
                Ok((_, steps)) => steps as f64,
                Err(fault) if fault.kind == FaultKind::Limit => f64::INFINITY,
                Err(_) => f64::NAN,
            })
        };
        let [mut small, mut large] = work(&given);
        for name in &free {
            if !large.is_finite() {
                break;
            }
            given.push((name.clone(), LOW_VALUE));
            let [new_small, new_large] = work(&given);
            let grows_faster = new_large / new_small > 1.2 * large / small;
            if new_large > large && (grows_faster || new_large.is_infinite()) {
                (small, large) = (new_small, new_large);
            } else {
                given.pop();
            }
        }
        given.split_off(self.given.len())
    }

    /// The size, up to `most`, at which the goal is reached. `None` if the work does not grow.
    pub fn size_for(&self, goal: Goal, most: u64) -> Option<u64> {
        let mut samples: Vec<Sample> = Vec::new();
        let is_small = |it: &Sample| it.steps < SAMPLE_STEPS && it.bytes < goal.bytes / 16;
        let mut size = 4;
        while samples.last().is_none_or(is_small) && (size <= most || samples.len() < 2) {
            let (inputs, steps) = match self.run(size, 16 * SAMPLE_STEPS) {
                Ok(run) => run,
                Err(fault) if fault.kind != FaultKind::Limit && samples.len() < 2 => return None,
                Err(_) => break,
            };
            let (bytes, has_links) = (inputs.bytes(&self.program.records), inputs.has_links());
            samples.push(Sample { size, steps, bytes, has_links });
            size += size / 2;
        }
        let [.., before, last] = samples[..] else { return Some(size.min(most)) };
        // Where `value` grows as a power of the size, the size at which it reaches `limit`.
        let reaching = |value: fn(Sample) -> u64, limit: u64| {
            let ratio = |a: u64, b: u64| libm::log(a.max(1) as f64 / b.max(1) as f64);
            let degree = ratio(value(last), value(before)) / ratio(last.size, before.size);
            (degree > 0.1).then(|| last.size as f64 * libm::exp(ratio(limit, value(last)) / degree))
        };
        let steps = if last.has_links { goal.steps.min(FITTING_STEPS) } else { goal.steps };
        let sizes = [reaching(|it| it.steps, steps), reaching(|it| it.bytes, goal.bytes)];
        sizes.into_iter().flatten().reduce(f64::min).map(|size| (size as u64).max(2).min(most))
    }

    /// Whether the blocks would pass the limit on memory, by how they grow as a cap on all sizes
    /// is doubled.
    pub fn outgrows_memory(&self, size: u64) -> bool {
        let bytes_at = |cap: f64| {
            let capped = |(name, value): &(String, f64)| (name.clone(), value.clamp(-cap, cap));
            let given = &Vec::from_iter(self.given.iter().map(capped));
            let run = Probe { given, ..*self }.run(size.min(cap as u64), SAMPLE_STEPS);
            run.map(|(inputs, _)| inputs.bytes(&self.program.records))
        };
        let largest = self.given.iter().map(|(_, value)| value.abs()).fold(size as f64, f64::max);
        let mut cap = 4.0;
        let Ok(fixed) = bytes_at(cap) else { return false };
        let (mut before, mut gained) = (0, 0);
        while (gained < SAMPLE_BYTES || before == 0) && 2.0 * cap < largest {
            match bytes_at(2.0 * cap) {
                Ok(bytes) => (before, gained) = (gained, bytes.saturating_sub(fixed)),
                Err(fault) if fault.kind == FaultKind::Limit => break,
                Err(_) => return false,
            }
            cap *= 2.0;
        }
        let growth = libm::pow(gained as f64 / before as f64, libm::log2(largest / cap));
        before > 0 && gained as f64 * growth > Limits::default().memory_bytes as f64
    }
}

impl Inputs {
    pub(super) fn has_links(&self) -> bool {
        self.blocks.iter().any(|block| !block.links.is_empty())
    }
}
