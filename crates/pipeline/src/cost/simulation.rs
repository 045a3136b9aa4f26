//! The simulator's misses, to set beside the estimates.

use scoplab_cost::counts::Unknown;
use scoplab_interpreter::cache::{self, Caches, Level};
use scoplab_ir::Program;

use crate::Session;
use crate::report::*;
use crate::views::Call;

/// About ten seconds for each side.
const MOST_ACCESSES: u64 = 200_000_000;
const MOST_WAYS: u32 = 1024;

impl Session {
    /// Runs a function whole. Sizes that are not given are small enough for that.
    pub(super) fn simulated_misses(
        &self,
        request: &WorkloadRequest,
        machine: &CostMachine,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<SimulatedMisses> {
        let (workload, call) = self.simulated_call(request);
        if Some(&workload.function) != request.function.as_ref() {
            return None;
        }
        diagnostics
            .extend(workload.diagnostics.into_iter().filter(|it| it.severity == Severity::Error));
        let inputs = if let Call::Function(inputs) = call? { Some(inputs) } else { None };
        let lines = Vec::from_iter(
            machine.levels.iter().filter_map(|it| Some(it.bytes? / machine.line_bytes)),
        );
        // The reuse distances answer for a power of two. For another size, very many ways come close.
        let level = |&lines: &u32| {
            let most = if lines.is_power_of_two() { 1 } else { MOST_WAYS };
            let ways = (1..=most).rev().find(|&ways| lines.is_multiple_of(ways)).unwrap_or(1);
            Level { bytes: lines * machine.line_bytes, ways }
        };
        let levels = lines.iter().filter(|it| !it.is_power_of_two()).map(level).collect();
        let caches = Caches { line_bytes: machine.line_bytes, levels };
        let mut side = |program: &Program| {
            let traffic = cache::simulate(program, inputs.as_ref(), &caches, MOST_ACCESSES);
            let traffic = traffic
                .map_err(|fault| diagnostics.push(self.diagnostic(&fault.diagnostic)))
                .ok()?;
            let mut others = 0..;
            let misses = |lines: &u32| match lines.is_power_of_two() {
                _ if !traffic.complete => Figure::unknown(Unknown::OutOfSteps),
                true => Figure::exact(
                    traffic.first_uses
                        + traffic.reuses.iter().skip(lines.ilog2() as usize + 1).sum::<u64>(),
                ),
                false => {
                    let level = others.next().unwrap_or_default();
                    Figure::exact(traffic.arrays.iter().map(|array| array.misses[level]).sum())
                }
            };
            Some(lines.iter().map(misses).collect())
        };
        let original: Vec<Figure> = side(self.program())?;
        let optimized =
            if workload.transformed { side(&self.optimized().program)? } else { original.clone() };
        Some(SimulatedMisses {
            function: workload.function,
            sizes: workload.sizes,
            original,
            optimized,
        })
    }
}
