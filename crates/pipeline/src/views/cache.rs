//! The original and the optimized program in the cache simulator.

use scoplab_interpreter::cache;
use scoplab_interpreter::inputs::{self, Goal};

use super::workload::Call;
use crate::Session;
use crate::report::*;

/// A second or two of simulation for each side.
const SIMULATED: Goal = Goal { steps: 60_000_000, bytes: 4 << 20 };
const MOST_ACCESSES: u64 = 40_000_000;

impl Session {
    /// What [`Session::simulate_caches`] would run.
    pub fn cache_workload(&self, request: &WorkloadRequest) -> Workload {
        self.simulated_call(request).0
    }

    pub(crate) fn simulated_call(&self, request: &WorkloadRequest) -> (Workload, Option<Call>) {
        self.workload(request, self.options().machine(), SIMULATED, |id| {
            // A kernel can be run at a size that suits the simulator, and `main` cannot.
            let is_main = self.program().functions[id].name == "main";
            let is_optimized = inputs::runs_generated_loops(&self.optimized().program, id);
            Some(2 * u8::from(!is_optimized) + u8::from(is_main))
        })
    }

    pub fn simulate_caches(&self, request: &WorkloadRequest, caches: &Caches) -> CacheSimulation {
        let (mut workload, call) = self.simulated_call(request);
        let level = |level: &CacheLevel| cache::Level { bytes: level.bytes, ways: level.ways };
        let levels = caches.levels.iter().map(level).collect();
        let caches = cache::Caches { line_bytes: caches.line_bytes, levels };
        let mut sides = [None, None];
        if let Err(message) = caches.validate() {
            self.refuse(&mut workload, &message);
        } else if let Some(call) = call {
            let inputs = if let Call::Function(inputs) = &call { Some(inputs) } else { None };
            let simulate = |program| cache::simulate(program, inputs, &caches, MOST_ACCESSES);
            let (original, optimized) = (self.program(), &self.optimized().program);
            match simulate(original).and_then(|before| Ok([before, simulate(optimized)?])) {
                Ok(both) => sides = both.map(|traffic| Some(report(traffic))),
                Err(fault) => workload.diagnostics.push(self.diagnostic(&fault.diagnostic)),
            }
        }
        let [original, optimized] = sides;
        CacheSimulation { workload, original, optimized }
    }
}

/// No count is above [`MOST_ACCESSES`].
fn report(traffic: cache::Traffic) -> CacheTraffic {
    let narrow = |counts: Vec<u64>| counts.into_iter().map(|count| count as u32).collect();
    let array = |array: cache::ArrayTraffic| ArrayTraffic {
        name: array.name,
        reads: array.reads as u32,
        writes: array.writes as u32,
        misses: narrow(array.misses),
        order: array.order.columns.into_iter().map(Vec::from).collect(),
    };
    CacheTraffic {
        arrays: traffic.arrays.into_iter().map(array).collect(),
        reuses: narrow(traffic.reuses),
        first_uses: traffic.first_uses as u32,
        complete: traffic.complete,
    }
}
