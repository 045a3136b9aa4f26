//! GPU code: its mapping, its two texts, its check, and a contest with the original.

mod describe;
mod picture;
mod to_float;

use scoplab_gpu::{self as gpu, Gpu, Mapped, Request, Simulation};
use scoplab_interpreter::{Limits, Run, Sides, Snapshot, Verdict};
use scoplab_ir::{self as ir, FileId, FunctionId, Span};
use scoplab_polyhedral::dependences::Dependences;
use scoplab_polyhedral::scheduler::{self, Fusion};

use crate::plan::{Order, Unchanged};
use crate::report::*;
use crate::views::located_lines;
use crate::{Contest, Feature, FloatingPoint, Session, stages};

/// The original and the host's part of the mapped program, as wasm.
pub struct GpuContest {
    pub sides: Contest,
    pub shader: GpuShader,
    program: ir::Program,
    function: FunctionId,
}

impl GpuContest {
    /// The first difference of more than 0.1%, or for small numbers of more than 0.001.
    pub fn difference(&self, snapshots: [&Snapshot; 2]) -> Option<String> {
        let inputs = self.sides.original.inputs.as_ref().map(|it| &it.0);
        let (program, function) = (&self.program, self.function);
        Sides { program, function, inputs, snapshots, rounded: true, coarse: true }.compare().err()
    }
}

impl Session {
    /// WGSL promises no exact rounding, and is run at the sizes that the user asks for.
    pub fn gpu_options(&self, language: GpuLanguage, force: bool) -> gpu::Options {
        let is_cuda = language == GpuLanguage::Cuda;
        gpu::Options {
            gpu: Gpu::PORTABLE,
            force: force || self.options().force,
            tiles: self.options().enables(Feature::Tile),
            tests_size: is_cuda,
            inexact_math: !is_cuda || self.options().fp == FloatingPoint::Fast,
        }
    }

    /// There is no mapping after an error in the source. After one in a script, it is of the steps
    /// before that.
    pub fn gpu_mapped(&self, options: &gpu::Options) -> (Vec<Diagnostic>, Option<Mapped>) {
        if has_errors(&self.source_diagnostics()) {
            return (self.source_diagnostics(), None);
        }
        let mut diagnostics = self.manual_diagnostics();
        let (detection, mut requests, mut reasons) = (self.detection(), Vec::new(), Vec::new());
        for (index, scop) in detection.scops.iter().enumerate().filter(|_| self.options().optimize)
        {
            if let Some(obstacle) = &scop.obstacle {
                reasons.push(gpu::stays(obstacle.span, &obstacle.message));
                continue;
            }
            let span = scop.loops.first().map_or(scop.span, |it| it.header);
            match self.gpu_request(index) {
                Ok(request) => requests.push(request),
                Err(Unchanged::Because(why) | Unchanged::Fault(why)) => {
                    reasons.push(gpu::stays(span, &why))
                }
                Err(Unchanged::OutOfSteps) => {
                    reasons.push(gpu::stays(span, "the step budget ran out"))
                }
            }
        }
        let mapped = self.timed("map", || gpu::map(self.program(), &requests, options));
        reasons.extend(mapped.refusals.iter().cloned());
        if mapped.regions.is_empty() {
            reasons.extend(detection.rejections.iter().map(|it| gpu::stays(it.span, &it.message)));
        } else {
            reasons.iter_mut().for_each(|reason| reason.severity = ir::Severity::Note);
        }
        if mapped.regions.is_empty() && reasons.is_empty() {
            let why = if self.options().optimize {
                "there is no loop"
            } else {
                "loop optimization is off"
            };
            let start = Span { file: FileId(0), start: 0, end: 0 };
            reasons.push(ir::Diagnostic::warning(start, format!("nothing goes to the GPU: {why}")));
        }
        for reason in reasons.iter().map(|it| self.diagnostic(it)) {
            diagnostics.extend((!diagnostics.contains(&reason)).then_some(reason));
        }
        (diagnostics, Some(mapped))
    }

    fn gpu_request(&self, index: usize) -> Result<Request, Unchanged> {
        let written = &self.detection().scops[index];
        // OpenMP's pragmas speak of a CPU.
        let by_hand = self.manual().order(self, index, self.options().machine()).transpose()?;
        if let Some(Order { scop, dependences, tree, is_legal, .. }) =
            by_hand.filter(|it| it.origin != ScheduleOrigin::Pragmas)
        {
            return Ok(Request { scop, dependences, orders: vec![tree], is_forced: !is_legal });
        }
        let scop = stages::run_passes(self, written).0;
        let dependences: Dependences = stages::dependences(self, &scop.model)?;
        let search = scheduler::Options {
            fusion: Fusion::Min,
            threads: true,
            split: false,
            ..Default::default()
        };
        let found =
            self.timed("schedule", || scheduler::schedule(&scop.model, &dependences, &search))?;
        let orders = vec![scop.model.schedule.clone(), found.tree];
        Ok(Request { scop, dependences, orders, is_forced: false })
    }

    /// `force` has the effect of the option, but on the GPU alone.
    pub fn emit_gpu(&self, language: GpuLanguage, force: bool) -> Listing {
        // The CUDA file stands for the whole program, so no function may be left out.
        if language == GpuLanguage::Cuda && has_errors(&self.diagnostics_to_build()) {
            let (lines, inner_loops) = Default::default();
            return Listing { diagnostics: self.diagnostics_to_build(), lines, inner_loops };
        }
        let (mut diagnostics, mapped) = self.gpu_mapped(&self.gpu_options(language, force));
        let text = mapped.map(|mapped| match language {
            GpuLanguage::Cuda => gpu::cuda(&mapped, self.options().fp != FloatingPoint::Strict),
            GpuLanguage::Wgsl => self.shader_of(&mapped, &mut diagnostics).listing,
        });
        let lines = text.filter(|_| !has_errors(&diagnostics)).map(|it| located_lines(self, it));
        Listing { diagnostics, lines: lines.unwrap_or_default(), inner_loops: Vec::new() }
    }

    fn shader_of(&self, mapped: &Mapped, diagnostics: &mut Vec<Diagnostic>) -> gpu::Shader {
        let shader = gpu::wgsl(mapped, &Gpu::PORTABLE);
        diagnostics.extend(shader.errors.iter().map(|error| self.diagnostic(error)));
        shader
    }

    /// As [`Session::check`], for the mapped program on a simulation of a GPU.
    pub fn check_gpu(&self, parameters: &[(String, f64)], limits: Limits) -> Comparison {
        let (diagnostics, mapped) = self.gpu_mapped(&self.gpu_options(GpuLanguage::Wgsl, false));
        match mapped.filter(|_| !has_errors(&diagnostics)) {
            Some(mapped) => self.check_mapped(&mapped, diagnostics, parameters, limits),
            None => Comparison { version: 1, diagnostics, functions: Vec::new() },
        }
    }

    /// The report starts with these diagnostics.
    pub fn check_mapped(
        &self,
        mapped: &Mapped,
        diagnostics: Vec<Diagnostic>,
        parameters: &[(String, f64)],
        limits: Limits,
    ) -> Comparison {
        let mut report = Comparison { version: 1, diagnostics, functions: Vec::new() };
        let simulation = gpu::simulate(mapped);
        let options = self.check_options(parameters, limits, Vec::new());
        let mut comparisons = self.compare_with(&simulation.program, &options, &mut report);
        for comparison in &mut comparisons {
            comparison.runs.iter_mut().for_each(|run| in_gpu_terms(&simulation, run));
        }
        self.add_comparisons(&mut None, comparisons, report)
    }

    /// There is no contest if the workload's diagnostics hold an error.
    pub fn gpu_contest(
        &self,
        request: &WorkloadRequest,
        force: bool,
    ) -> (Workload, Option<GpuContest>) {
        let (mut diagnostics, mapped) =
            self.gpu_mapped(&self.gpu_options(GpuLanguage::Wgsl, force));
        let code = mapped.as_ref().map(|it| self.shader_of(it, &mut diagnostics).listing.text);
        let (Some(mapped), Some(code), false) = (mapped, code, has_errors(&diagnostics)) else {
            return (Workload { diagnostics, ..Workload::default() }, None);
        };
        let entry = |kernel: &gpu::Kernel| GpuEntry {
            name: kernel.name.clone(),
            axes: kernel.axes.len() as u32,
            writes: kernel
                .body
                .parameters
                .iter()
                .filter_map(|it| kernel.buffers.get(it).copied())
                .collect(),
        };
        let shader = GpuShader { code, entries: mapped.kernels().map(entry).collect() };
        let (workload, sides) = self.contest_with(request, || &mapped.host);
        let contest = sides.zip(self.program().function_named(&workload.function)).map(
            |(sides, function)| {
                let function = sides.original.inputs.as_ref().map_or(function, |it| it.0.function);
                GpuContest { sides, shader, program: self.program().clone(), function }
            },
        );
        (workload, contest)
    }
}

/// A race speaks before the difference that it may have caused.
fn in_gpu_terms(simulation: &Simulation, run: &mut Run) {
    let fault = match (&run.conflict, &run.fault) {
        (Some(it), _) => {
            let meetings = it.accesses.map(|access| (access.iteration, access.write));
            (it.span, Simulation::race(&it.site.name, it.site.step as i64, &it.through, meetings))
        }
        (_, Some(fault))
            if let Some(text) =
                simulation.divergence(fault).filter(|_| run.verdict == Verdict::Different) =>
        {
            (fault.span, text.into())
        }
        _ => return,
    };
    run.fault = Some(ir::Diagnostic::error(fault.0, &fault.1));
    run.message = fault.1;
}
