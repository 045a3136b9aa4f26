//! Chooses sizes at which a function does a wanted amount of work, without doing that work.
//!
//! A [`Probe`] predicts the size, and a [`sketch`] then finds the lengths of the arrays at it.

use scoplab_ir::{Diagnostic, FunctionId, Program, Type};

use super::probe::FITTING_STEPS;
use super::sketch::sketch;
use super::{Block, Goal, Inputs, Probe};
use crate::compile::{Mode, compile};
use crate::{Fault, FaultKind, Limits};

const LARGEST_SIZE: u64 = 1 << 24;
/// For a function whose work does not depend on its integers.
const IDLE_SIZE: u64 = 4;
/// Elements added to a block whose length only a sketch has found, for subscripts that are data.
const SLACK: u64 = 64;

struct Sizer<'a> {
    whole: Probe<'a>,
    sketch: Probe<'a>,
}

impl Inputs {
    /// The integers that are not given take one value, but those that bound loops from below.
    pub fn for_goal(
        program: &Program,
        function: FunctionId,
        given: &[(String, f64)],
        goal: Goal,
    ) -> Result<Inputs, Fault> {
        let outline = sketch(program);
        let code = [compile(program, Mode::Checked)?, compile(&outline, Mode::Lenient)?];
        let whole = Probe { program, code: &code[0], function, given };
        let given = &[given, &whole.lower_bounds()].concat();
        let whole = Probe { given, ..whole };
        let sizer = Sizer { whole, sketch: Probe { program: &outline, code: &code[1], ..whole } };
        if whole.free_sizes().is_empty() {
            return sizer.fitted(1);
        }
        let wanted = two_digits(whole.size_for(goal, LARGEST_SIZE).unwrap_or(IDLE_SIZE));
        let attempt = |size| sizer.fitted(size).ok().filter(|inputs| inputs.overrun.is_none());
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
    /// A sketch leaves out most of the blocks that other blocks point at, so those need a whole run.
    fn fitted(&self, size: u64) -> Result<Inputs, Fault> {
        match self.sketch.run(size, FITTING_STEPS / 4) {
            Ok((mut inputs, _)) if !inputs.has_links() => {
                let undeclared = inputs.blocks.iter_mut().filter(|block| block.declared.is_none());
                undeclared.for_each(|it| it.length += SLACK.next_multiple_of(it.row_length()));
                Ok(inputs)
            }
            Err(fault) if fault.kind == FaultKind::Limit => {
                let inputs = self.whole.unfitted(size)?;
                let is_known = |block: &Block| {
                    block.declared.is_some()
                        && matches!(block.element, Type::Int(_) | Type::Float(_))
                };
                if inputs.blocks.iter().all(is_known) { Ok(inputs) } else { Err(fault) }
            }
            // An address far past its block belongs to no object, so the block can't grow to it.
            // A whole run would only get there element by element.
            Err(fault) if self.sketch.outgrows_memory(size) => Err(too_large(&fault)),
            _ => Ok(self.whole.run(size, 2 * FITTING_STEPS)?.0),
        }
    }
}

fn too_large(at: &Fault) -> Fault {
    let limit = Limits::default().memory_bytes >> 20;
    let message = format!("at these sizes the arrays pass the memory limit of {limit} MiB");
    let diagnostic = Diagnostic::error(at.diagnostic.span, message).with_help("use smaller sizes");
    Fault { kind: FaultKind::Limit, diagnostic }
}

fn two_digits(size: u64) -> u64 {
    size - size % 10u64.pow(size.ilog10().saturating_sub(1))
}
