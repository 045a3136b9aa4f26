//! Chooses sizes at which a function does a wanted amount of work, without doing that work.
//!
//! Small runs show how steps and bytes grow with the size, and a [`sketch`] then finds the lengths
//! of the arrays at the size that this predicts.

use scoplab_ir::{FunctionId, Program, Type};

use super::sketch::sketch;
use super::{Block, Choice, Inputs};
use crate::code::Code;
use crate::compile::{Mode, compile};
use crate::{Fault, FaultKind, Limits};

/// Growth is measured up to a run of this many steps.
const SAMPLE_STEPS: u64 = 1_500_000;
/// The most for a run that only finds the lengths of arrays.
const FITTING_STEPS: u64 = 400_000_000;
const LARGEST_SIZE: u64 = 1 << 24;
/// Elements added to a block whose length only a sketch has found, for subscripts that are data.
const SLACK: u64 = 64;

/// Whichever is reached first.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    pub steps: u64,
    pub bytes: u64,
}

struct Sizer<'a> {
    program: &'a Program,
    function: FunctionId,
    given: &'a [(String, f64)],
    /// Each is a program and its code.
    whole: (&'a Program, Code),
    sketch: (&'a Program, Code),
}

#[derive(Clone, Copy)]
struct Sample {
    size: u64,
    steps: u64,
    bytes: u64,
    has_links: bool,
}

impl Inputs {
    /// Every integer that is not given takes the same value.
    pub fn for_goal(
        program: &Program,
        function: FunctionId,
        given: &[(String, f64)],
        goal: Goal,
    ) -> Result<Inputs, Fault> {
        let outline = sketch(program);
        let whole = (program, compile(program, Mode::Checked)?);
        let sketch = (&outline, compile(&outline, Mode::Lenient)?);
        let sizer = Sizer { program, function, given, whole, sketch };
        if sizer.unfitted(1)?.settings.iter().all(|it| it.given || !it.is_size()) {
            return sizer.fitted(1);
        }
        let wanted = sizer.predict(goal);
        let within_bounds =
            |inputs: &Inputs| !inputs.blocks.iter().any(|it| it.outgrew_declaration());
        let attempt = |size| sizer.fitted(size).ok().filter(within_bounds);
        if let Some(inputs) = attempt(wanted) {
            return Ok(inputs);
        }
        // The source's own extents, or the limits, allow less.
        let (mut low, mut high, mut best) = (1, wanted, None);
        while low + 1 < high {
            let middle = low.midpoint(high);
            match attempt(middle) {
                Some(inputs) => (low, best) = (middle, Some(inputs)),
                None => high = middle,
            }
        }
        best.map_or_else(|| sizer.fitted(wanted), Ok)
    }
}

impl Sizer<'_> {
    fn unfitted(&self, size: u64) -> Result<Inputs, Fault> {
        let choice = Choice { given: self.given, size, distinct: false };
        let span = self.program.functions[self.function].span;
        Inputs::new(self.program, self.function, choice)
            .map_err(|message| Fault::new(FaultKind::Unsupported, span, message))
    }

    fn run(&self, size: u64, on: &(&Program, Code), steps: u64) -> Result<(Inputs, u64), Fault> {
        let mut inputs = self.unfitted(size)?;
        let trial = inputs.fit(on.0, &on.1, Limits { steps, ..Limits::default() })?;
        Ok((inputs, trial.steps))
    }

    /// A sketch leaves out most of the blocks that other blocks point at, so those need a whole run.
    fn fitted(&self, size: u64) -> Result<Inputs, Fault> {
        match self.run(size, &self.sketch, FITTING_STEPS / 4) {
            Ok((mut inputs, _)) if !inputs.has_links() => {
                let undeclared = inputs.blocks.iter_mut().filter(|block| block.declared.is_none());
                undeclared.for_each(|it| it.length += SLACK.next_multiple_of(it.row_length()));
                Ok(inputs)
            }
            Err(fault) if fault.kind == FaultKind::Limit => {
                let inputs = self.unfitted(size)?;
                let is_known = |block: &Block| {
                    block.declared.is_some()
                        && matches!(block.element, Type::Int(_) | Type::Float(_))
                };
                if inputs.blocks.iter().all(is_known) { Ok(inputs) } else { Err(fault) }
            }
            _ => Ok(self.run(size, &self.whole, FITTING_STEPS)?.0),
        }
    }

    fn predict(&self, goal: Goal) -> u64 {
        let mut samples: Vec<Sample> = Vec::new();
        let is_small = |it: &Sample| it.steps < SAMPLE_STEPS && it.bytes < goal.bytes / 16;
        let mut size = 4;
        while samples.last().is_none_or(is_small) && size <= LARGEST_SIZE {
            let Ok((inputs, steps)) = self.run(size, &self.whole, 16 * SAMPLE_STEPS) else { break };
            let (bytes, has_links) = (inputs.bytes(&self.program.records), inputs.has_links());
            samples.push(Sample { size, steps, bytes, has_links });
            size += size / 2;
        }
        let [.., before, last] = samples[..] else { return size };
        // Where `value` grows as a power of the size, the size at which it reaches `limit`.
        let reaching = |value: fn(Sample) -> u64, limit: u64| {
            let ratio = |a: u64, b: u64| libm::log(a.max(1) as f64 / b.max(1) as f64);
            let degree = ratio(value(last), value(before)) / ratio(last.size, before.size);
            (degree > 0.1).then(|| last.size as f64 * libm::exp(ratio(limit, value(last)) / degree))
        };
        let steps = if last.has_links { goal.steps.min(FITTING_STEPS / 2) } else { goal.steps };
        let sizes = [reaching(|it| it.steps, steps), reaching(|it| it.bytes, goal.bytes)];
        let size = sizes.into_iter().flatten().reduce(f64::min).unwrap_or(samples[0].size as f64);
        two_digits((size as u64).clamp(2, LARGEST_SIZE))
    }
}

fn two_digits(size: u64) -> u64 {
    size - size % 10u64.pow(size.ilog10().saturating_sub(1))
}

impl Inputs {
    fn has_links(&self) -> bool {
        self.blocks.iter().any(|block| !block.links.is_empty())
    }
}
