//! The Cost view: counts, traffic and cycles of each SCoP, as written and as optimized.

mod assembly;
mod figure;
mod nest;
mod schedule;
mod simulation;
mod tuning;
mod variations;

use std::collections::BTreeMap;

use scoplab_cost::sizes;
use scoplab_ir::{FileId, Span};
use scoplab_presburger::{Point, budget};
use scoplab_scop::Scop;
use scoplab_target::{Core, Machine};

use crate::report::*;
use crate::{Cpu, FloatingPoint, Session};
use assembly::{InnerLoop, inner_loops};
use schedule::Subject;

const SIZING_STEPS: u64 = 5_000_000;
const MOST_CACHES: usize = 4;
const LARGEST_CACHE: u32 = 256 << 20;
/// Beyond this, a double does not hold every integer.
const LARGEST_SIZE: f64 = (1_u64 << 53) as f64;

impl CostRequest {
    pub fn validate(&self) -> Result<(), String> {
        let line = Machine::CACHE_LINE_BYTES;
        let is_cache =
            |bytes: &u32| (line..=LARGEST_CACHE).contains(bytes) && bytes.is_multiple_of(line);
        let mut figures = self
            .measured
            .iter()
            .flat_map(|it| it.gigabytes_per_second.iter().chain([&it.gigahertz]));
        if let Some((name, _)) =
            self.sizes.iter().find(|it| it.1.fract() != 0.0 || it.1.abs() > LARGEST_SIZE)
        {
            Err(format!("the size `{name}` must be an integer of at most 2^53"))
        } else if self.cache_bytes.len() > MOST_CACHES || !self.cache_bytes.is_sorted() {
            Err(format!("there are at most {MOST_CACHES} caches, from the smallest"))
        } else if !self.cache_bytes.iter().all(is_cache) {
            Err(format!(
                "a cache holds a whole number of lines of {line} bytes, and at most 256 MiB"
            ))
        } else if !figures.all(|it| it.is_finite() && *it > 0.0) {
            Err("a measured figure must be a positive number".into())
        } else {
            Ok(())
        }
    }
}

fn core_of(machine: &CostMachine) -> Core {
    match machine.core {
        CoreName::Zen3 => Core::Zen3,
        CoreName::Skylake => Core::Skylake,
        CoreName::Icelake => Core::IceLake,
    }
}

fn counts_integers(scop: &Scop) -> bool {
    scop.model.statement_ids().all(|id| scop.arithmetic(id).floating == 0)
}

impl Session {
    pub fn cost(&self, request: &CostRequest) -> Cost {
        let mut diagnostics = self.diagnostics();
        if let Err(message) = request.validate() {
            let start = Span { file: FileId(0), start: 0, end: 0 };
            diagnostics.push(self.diagnostic(&scoplab_ir::Diagnostic::error(start, message)));
        }
        let (scops, inner, original_inner_loops, simulations) = Default::default();
        let machine = self.cost_machine(request);
        let mut cost = Cost {
            diagnostics,
            machine,
            scops,
            inner_loops: inner,
            original_inner_loops,
            simulations,
        };
        if has_errors(&cost.diagnostics) {
            return cost;
        }
        let all = self.detection().scops.iter().enumerate();
        let chosen =
            Vec::from_iter(all.filter(|it| request.scop.is_none_or(|scop| scop as usize == it.0)));
        let mut sizes: BTreeMap<_, _> =
            chosen.iter().map(|it| (it.1.function, request.sizes.clone())).collect();
        for (&function, sizes) in sizes.iter_mut().filter(|_| request.simulate) {
            let function = Some(self.program().functions[function].name.clone());
            let call = WorkloadRequest { function, sizes: sizes.clone() };
            let simulated = self.simulated_misses(&call, &cost.machine, &mut cost.diagnostics);
            sizes.extend(
                simulated.iter().flat_map(|it| &it.sizes).map(|it| (it.name.clone(), it.value)),
            );
            cost.simulations.extend(simulated);
        }
        let (core, optimized) = (core_of(&cost.machine), self.optimized());
        let after = inner_loops(self, &optimized.program, core);
        let is_changed = optimized.plans.iter().any(Result::is_ok);
        let before = is_changed.then(|| inner_loops(self, self.program(), core));
        for &(index, scop) in &chosen {
            let loops = [before.as_ref().unwrap_or(&after), &after].map(|it| &it[..]);
            cost.scops.push(self.scop_cost(index, &sizes[&scop.function], &cost.machine, loops));
        }
        let report = |all: &[InnerLoop]| {
            let is_own =
                |it: &&InnerLoop| cost.scops.iter().any(|scop| scop.function == it.function);
            let is_narrowed = request.scop.is_some() && all.iter().any(|it| is_own(&it));
            all.iter().filter(|it| !is_narrowed || is_own(it)).map(|it| it.report(self)).collect()
        };
        (cost.inner_loops, cost.original_inner_loops) =
            (report(&after), report(before.as_deref().unwrap_or_default()));
        cost
    }

    fn cost_machine(&self, request: &CostRequest) -> CostMachine {
        let usual = match self.options().cpu {
            Cpu::Sse2 | Cpu::Avx2 => CoreName::Zen3,
            Cpu::Avx512 => CoreName::Skylake,
            Cpu::Avx512Icl | Cpu::Zen4 => CoreName::Icelake,
        };
        let (core, line_bytes) = (request.core.unwrap_or(usual), Machine::CACHE_LINE_BYTES);
        let mut machine = CostMachine {
            core,
            name: String::new(),
            gigahertz: 0.0,
            line_bytes,
            levels: Vec::new(),
        };
        let pipeline = core_of(&machine).pipeline();
        let typical = (pipeline.gigahertz, pipeline.bandwidths.map(|it| it * pipeline.gigahertz));
        let (gigahertz, rates) =
            request.measured.as_ref().map_or(typical, |it| (it.gigahertz, it.gigabytes_per_second));
        let caches = if request.cache_bytes.is_empty() {
            &pipeline.cache_bytes[..]
        } else {
            &request.cache_bytes
        };
        for (level, &bytes) in caches.iter().enumerate() {
            let name = format!("L{}", level + 1);
            machine.levels.push(MemoryLevel {
                name,
                bytes: Some(bytes),
                gigabytes_per_second: rates[level.min(2)],
            });
        }
        machine.levels.push(MemoryLevel {
            name: "memory".into(),
            bytes: None,
            gigabytes_per_second: rates[3],
        });
        CostMachine { name: pipeline.name.into(), gigahertz, ..machine }
    }

    /// Of a SCoP as written, and as it runs.
    fn sizes_of(&self, index: usize, given: &BTreeMap<String, f64>) -> Point {
        let model = &self.detection().scops[index].model;
        let given = |name: &str| given.get(name).map(|&it| it as i64);
        let plain = || {
            model
                .parameters
                .iter()
                .fold(Point::default(), |all, it| all.with_parameter(it, given(it).unwrap_or(100)))
        };
        budget::limit(SIZING_STEPS, || sizes::choose(model, &given)).unwrap_or_else(|_| plain())
    }

    /// `inner_loops` are those of the program that is asked about.
    fn cost_subject<'a>(
        &'a self,
        index: usize,
        is_optimized: bool,
        machine: &'a CostMachine,
        sizes: &'a Point,
        inner_loops: &'a [InnerLoop],
    ) -> Subject<'a> {
        let scop = &self.detection().scops[index];
        let (scop, tree, buffers) = match self.optimized().plans.get(index) {
            Some(Ok(it)) if is_optimized => (&it.order.scop, &it.order.tree, &it.loops.buffers[..]),
            _ => (scop, &scop.model.schedule, &[][..]),
        };
        Subject {
            session: self,
            machine,
            scop,
            tree,
            buffers,
            inner_loops,
            sizes,
            wants_counts: true,
        }
    }

    fn scop_cost(
        &self,
        index: usize,
        given: &BTreeMap<String, f64>,
        machine: &CostMachine,
        [before, after]: [&[InnerLoop]; 2],
    ) -> ScopCost {
        let (scop, sizes) = (&self.detection().scops[index], self.sizes_of(index, given));
        let plan = self.optimized().plans.get(index);
        let mut notes =
            Vec::from_iter(plan.and_then(|it| it.as_ref().err()).map(|it| it.sentence()));
        if budget::limit(SIZING_STEPS, || scop.model.context.contains(&sizes)) == Ok(false) {
            notes.push("These sizes break what the model assumes, so the loops would run as written, and may do otherwise than counted.".into());
        }
        let is_too_small = matches!(plan, Some(Ok(it)) if it.order.scop.excludes(&sizes));
        if is_too_small {
            notes.push(
                "At these sizes the new loops would be slower, so the loops run as written.".into(),
            );
        }
        let (options, counts_integers) = (self.options(), counts_integers(scop));
        let arrays = scop
            .model
            .arrays
            .iter()
            .filter(|it| it.element.is_float != counts_integers && !it.extents.is_empty());
        let lanes = options.machine().vector_bytes()
            / arrays.map(|it| it.element.bytes).min().unwrap_or(8).clamp(1, 8);
        let fuses = options.fp != FloatingPoint::Strict && options.cpu != Cpu::Sse2;
        let size =
            |(name, value): &(scoplab_presburger::Name, scoplab_presburger::Int)| WorkloadSize {
                name: name.to_string(),
                value: value.to_i64().unwrap_or_default() as f64,
            };
        ScopCost {
            scop: index as u32,
            function: self.program().functions[scop.function].name.clone(),
            range: self.range(scop.span),
            sizes: sizes.parameters.iter().map(size).collect(),
            notes,
            counts_integers,
            peak: f64::from(lanes)
                * core_of(machine).peak_per_lane(fuses || counts_integers)
                * machine.gigahertz,
            original: self.cost_subject(index, false, machine, &sizes, before).cost(),
            optimized: (matches!(plan, Some(Ok(_))) && !is_too_small)
                .then(|| self.cost_subject(index, true, machine, &sizes, after).cost()),
        }
    }
}
