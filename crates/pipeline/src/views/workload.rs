//! Chooses the function to measure and its inputs.

use scoplab_codegen::Machine;
use scoplab_interpreter::inputs::{self, Choice, Goal, Inputs};
use scoplab_ir::{FileId, FunctionId, Span};
use scoplab_lean::LeanSort;

use crate::Session;
use crate::report::*;

/// About half a second of unoptimized native code, on arrays that outgrow the inner caches.
pub(super) const TIMED: Goal = Goal { steps: 3_000_000_000, bytes: 48 << 20 };

/// What can be run of a workload without errors.
pub(crate) enum Call {
    Main(FunctionId),
    Function(Inputs),
}

impl Session {
    /// `rank` orders the candidates, keeping equal ones as they are; `None` leaves one out.
    pub(super) fn workload(
        &self,
        request: &WorkloadRequest,
        machine: Machine,
        goal: Goal,
        rank: impl Fn(FunctionId) -> Option<u8>,
    ) -> (Workload, Option<Call>) {
        let mut workload =
            Workload { diagnostics: self.source_diagnostics(), ..Workload::default() };
        if !has_errors(&workload.diagnostics) {
            workload.diagnostics.extend_from_slice(&self.optimized_for(machine).diagnostics);
        }
        if has_errors(&workload.diagnostics) {
            return (workload, None);
        }
        let (original, optimized) = (self.program(), &self.optimized_for(machine).program);
        let mut candidates = inputs::entry_points(optimized);
        candidates.retain(|&id| rank(id).is_some());
        candidates.lean_sort_by_key(|&id| rank(id));
        let name = |id: FunctionId| original.functions[id].name.clone();
        let wanted = candidates.iter().find(|&&id| Some(name(id)) == request.function);
        let Some(&function) = wanted.or(candidates.first()) else {
            let message = match original.function_named("main") {
                Some(_) => "`main` is the only function to call, and it needs no driver",
                None => "there is no `main`, and no function with a loop to call",
            };
            self.refuse(&mut workload, message);
            return (workload, None);
        };
        workload.functions = candidates.into_iter().map(name).collect();
        workload.function = name(function);
        workload.transformed = inputs::runs_generated_loops(optimized, function);
        let reached = inputs::reachable(original, function);
        let mut orders = self.optimized_for(machine).plans.iter().flatten().map(|it| &it.order);
        workload.forced = orders.any(|it| !it.is_legal && reached.contains(&it.scop.function));
        if workload.function == "main" {
            return (workload, Some(Call::Main(function)));
        }
        let given: Vec<(String, f64)> = request.sizes.clone().into_iter().collect();
        let size = |setting: &inputs::Setting| {
            let (name, value) = (setting.name.clone(), setting.value);
            setting.is_size().then_some(WorkloadSize { name, value })
        };
        match Inputs::for_goal(original, function, &given, goal) {
            Ok(inputs) => {
                workload.sizes = inputs.settings.iter().filter_map(size).collect();
                workload.input_bytes = inputs.bytes(&original.records) as f64;
                workload.diagnostics.extend(self.overrun_warning(&inputs));
                (workload, Some(Call::Function(inputs)))
            }
            Err(fault) => {
                // The sizes stay in the report, so that the one at fault can be changed.
                let named = Inputs::new(
                    original,
                    function,
                    Choice { given: &[], size: 1, distinct: false },
                );
                workload.sizes =
                    named.iter().flat_map(|it| &it.settings).filter_map(size).collect();
                for size in &mut workload.sizes {
                    size.value = request.sizes.get(&size.name).copied().unwrap_or(size.value);
                }
                let mut diagnostic = self.diagnostic(&fault.diagnostic);
                diagnostic.message.insert_str(0, "on generated inputs: ");
                workload.diagnostics.push(diagnostic);
                (workload, None)
            }
        }
    }

    pub(crate) fn refuse(&self, workload: &mut Workload, message: &str) {
        let start = Span { file: FileId(0), start: 0, end: 0 };
        workload.diagnostics.push(self.diagnostic(&scoplab_ir::Diagnostic::error(start, message)));
    }
}
