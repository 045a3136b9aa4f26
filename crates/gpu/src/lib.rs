//! GPU code for SCoPs.
//!
//! [`map`] chooses a [plan](plan) for each SCoP, has its schedule tree checked like any other, and
//! builds one [`Mapped`] program: host code that calls a small [`Runtime`], and kernels in the same
//! IR. [`cuda`] and [`wgsl`] print that program, and [`simulate`] makes it one for the CPU.

mod build;
mod cuda;
mod ir;
mod mapped;
mod plan;
mod runtime;
mod simulate;
mod text;
mod wgsl;

pub use cuda::cuda;
pub use mapped::*;
use plan::Plan;
pub use plan::{Estimate, Pattern};
pub use runtime::Runtime;
use scoplab_ir::{Diagnostic, Program, Span};
use scoplab_lean::LeanCollect;
use scoplab_polyhedral::dependences::Dependences;
use scoplab_polyhedral::legality;
use scoplab_polyhedral::tree::ScheduleTree;
use scoplab_presburger::{Error, budget};
use scoplab_scop::Scop;
pub use scoplab_target::Gpu;
pub use simulate::{Simulation, simulate};
pub use wgsl::{Shader, wgsl};

/// The steps that the legality check and the generation of code may each take on a small SCoP.
const BUDGET: u64 = 300_000_000;

/// Marks the refusals that only the cost model makes.
pub const FORCE_HELP: &str = "`--force` maps them all the same";

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub gpu: Gpu,
    /// Map what the cost model would leave on the CPU.
    pub force: bool,
    /// Use shared memory and register tiles.
    pub tiles: bool,
    /// Leave small sizes to the CPU, by a test at run time.
    pub tests_size: bool,
    /// Kernels may call `exp` and the like, whose last bits differ between libraries.
    pub inexact_math: bool,
}

pub struct Request {
    pub scop: Scop,
    pub dependences: Dependences,
    /// The orders to start from, the most familiar first.
    pub orders: Vec<ScheduleTree>,
    /// The user has forced an order that breaks a dependence.
    pub is_forced: bool,
}

/// Why a SCoP stays on the CPU.
#[derive(Debug)]
enum Refusal {
    Because { span: Option<Span>, reason: String, help: Option<&'static str> },
    Failed(Error),
}

impl Refusal {
    fn at(span: Span, reason: impl Into<String>) -> Refusal {
        Refusal::Because { span: Some(span), reason: reason.into(), help: None }
    }

    fn of_scop(reason: impl Into<String>) -> Refusal {
        Refusal::Because { span: None, reason: reason.into(), help: None }
    }

    fn with_help(mut self, text: &'static str) -> Refusal {
        if let Refusal::Because { help, .. } = &mut self {
            *help = Some(text);
        }
        self
    }

    fn into_diagnostic(self, scop: &Scop) -> Diagnostic {
        let (span, reason, help) = match self {
            Refusal::Because { span, reason, help } => (span, reason, help),
            Refusal::Failed(Error::Exhausted) => (None, "the step budget ran out".into(), None),
            Refusal::Failed(error) => (None, format!("internal error: {error}"), None),
        };
        let first_loop = scop.loops.first().map_or(scop.span, |it| it.header);
        Diagnostic { help: help.map(String::from), ..stays(span.unwrap_or(first_loop), &reason) }
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Refusal {
        Refusal::Failed(error)
    }
}

/// The warning for loops that get no kernel.
pub fn stays(span: Span, reason: &str) -> Diagnostic {
    Diagnostic::warning(span, format!("these loops stay on the CPU: {reason}"))
}

/// The program with a region of GPU code for each SCoP that can have one, and gains by it.
pub fn map(program: &Program, requests: &[Request], options: &Options) -> Mapped {
    let scops: Vec<&Scop> = requests.iter().map(|request| &request.scop).collect();
    let symbols = program.functions.values().map(|it| &it.name);
    let symbols = symbols.chain(program.globals.values().map(|it| &it.name));
    let (mut regions, mut refusals, mut taken) =
        (Vec::new(), Vec::new(), symbols.cloned().lean_collect());
    let plans: Vec<_> = requests.iter().map(|request| plan(request, options)).collect();
    // The names of kernels follow the source, though SCoPs are replaced from the last.
    let mut name = |(plan, scop): (&Result<Plan, Refusal>, &&Scop)| match plan {
        Ok(plan) => build::kernel_names(&program.functions[scop.function].name, plan, &mut taken),
        Err(_) => Vec::new(),
    };
    let names: Vec<_> = plans.iter().zip(&scops).map(&mut name).collect();
    let mut plans: Vec<_> = plans.into_iter().map(Some).collect();
    let host = scoplab_scop::offload(program, &scops, &mut |position, site| {
        let request = &requests[position];
        let built = plans[position].take()?.and_then(|plan| {
            budgeted(request, || build::region(site, request, &plan, &names[position], options))
        });
        match built {
            Ok((replacement, region)) => {
                regions.push(region);
                Some(replacement)
            }
            Err(refusal) => {
                refusals.push(refusal.into_diagnostic(&request.scop));
                None
            }
        }
    });
    regions.reverse();
    refusals.reverse();
    if let Err(fault) = scoplab_ir::verify(&host) {
        refusals.push(stays(fault.span, &format!("internal error: {}", fault.message)));
        return Mapped { host: program.clone(), regions: Vec::new(), refusals };
    }
    Mapped { host, regions, refusals }
}

fn budgeted<T>(request: &Request, work: impl FnOnce() -> T) -> T {
    budget::limit(budget::scaled(BUDGET, request.scop.model.statements.len()), work)
}

fn plan(request: &Request, options: &Options) -> Result<Plan, Refusal> {
    let (model, dependences) = (&request.scop.model, &request.dependences);
    let Some(plan) = Plan::new(model, dependences, &request.orders, options)? else {
        return Err(Refusal::of_scop("no loop has iterations that threads could share"));
    };
    if !request.is_forced
        && let Some(violation) =
            budgeted(request, || legality::check(model, dependences, &plan.tree()?))?
    {
        return Err(Refusal::of_scop(format!(
            "the mapping is illegal: {}",
            violation.message(model)
        )));
    }
    let estimate = plan.estimate(model, &options.gpu, plan.size);
    if !options.force && !plan.is_by_hand() && !estimate.gains() {
        let reason = match estimate.kernels < estimate.host {
            true => "the transfers would take longer than the GPU saves",
            false => "the kernels would have too few threads, or too little work for each launch",
        };
        return Err(Refusal::of_scop(reason).with_help(FORCE_HELP));
    }
    Ok(plan)
}
