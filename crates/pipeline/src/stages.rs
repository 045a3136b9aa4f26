//! The stages, in order.

use scoplab_codegen::{Effort, Machine, low, x86};
use scoplab_frontend::{Compilation, OPTIONS_FILE, Source};
use scoplab_ir::{Diagnostic, Function, Program, SourceFile, Span};
use scoplab_polyhedral::ast::Loops;
use scoplab_polyhedral::dependences::{self, Dependences};
use scoplab_polyhedral::generate::Purpose;
use scoplab_polyhedral::model::Model;
use scoplab_polyhedral::{generate, legality, scheduler, tuning};
use scoplab_presburger::{Error, budget};
use scoplab_scop::{Detection, Scop, Selection};

use crate::as_written::keep_faster_as_written;
use crate::host::Includes;
use crate::left_to_compiler::leave_lanes_to_compiler;
use crate::plan::{Optimized, Order, Plan, Rewrite, Unchanged};
use crate::report::ScheduleOrigin;
use crate::{Feature, Host, Input, Session, TextFile};

/// The steps that tuning, the legality check and loop generation may each take on a small SCoP.
const STAGE_BUDGET: u64 = 150_000_000;
/// As gcc defines it under `-fopenmp`.
const OPENMP_MACRO: &str = "_OPENMP=201511";

pub(crate) fn parse(Input { files, options }: &Input, host: &Host) -> Compilation {
    let is_unit = |file: &&TextFile| files.len() == 1 || !file.is_header();
    let source = |file: &TextFile| Source::new(&file.name, &file.text);
    let mut units: Vec<Source> = files.iter().filter(is_unit).map(source).collect();
    if units.is_empty() {
        units.push(Source::new("input.c", ""));
    }
    let preprocessor = preprocessor(options, host);
    let mut compilation =
        scoplab_frontend::compile(&units, &preprocessor, &Includes { files, host });
    if let Some(selects) = options.selection() {
        compilation.narrow_to(&selects);
    }
    if options.threads {
        let errors =
            scoplab_openmp::on_threads(&mut compilation.program, &compilation.outer_pragmas);
        compilation.diagnostics.extend(errors);
    } else {
        scoplab_openmp::on_one_thread(&mut compilation.program);
    }
    if let Err(message) = options.validate() {
        let file = compilation.sources.files.push(SourceFile::new(OPTIONS_FILE, ""));
        compilation.diagnostics.push(Diagnostic::error(Span { file, start: 0, end: 0 }, message));
    }
    compilation
}

pub(crate) fn preprocessor(options: &crate::Options, host: &Host) -> scoplab_frontend::Options {
    scoplab_frontend::Options {
        defines: options
            .threads
            .then(|| OPENMP_MACRO.into())
            .into_iter()
            .chain(options.defines.clone())
            .collect(),
        include_directories: host.include_directories.iter().cloned().chain([".".into()]).collect(),
    }
}

pub(crate) fn detect(session: &Session) -> Detection {
    let (options, sources) = (session.options(), session.sources());
    let Ok(is_wanted) = options.function_filter() else { return Detection::default() };
    let function = |function: &Function| is_wanted(&function.name);
    let lines = |span| sources.start(span).line..=sources.end(span).line;
    let region = |span| options.only_line.is_none_or(|line| lines(span).contains(&line));
    let selection =
        Selection { function: &function, region: &region, joins: session.joins.as_deref() };
    scoplab_scop::detect(session.program(), &options.detection(), selection)
}

pub(crate) fn dependences(
    session: &Session,
    model: &Model,
) -> scoplab_presburger::Result<Dependences> {
    let options = session.options().dependence_analysis();
    session.timed("dependences", || Dependences::compute(model, &options))
}

pub(crate) fn optimize(session: &Session, machine: Machine) -> Optimized {
    let scops = if session.options().optimize { &session.detection().scops[..] } else { &[] };
    let manual = session.manual_for(machine);
    let plan = |(index, scop)| {
        let by_hand = manual.order(session, index, machine);
        generate_loops(
            session,
            by_hand.unwrap_or_else(|| automatic_order(session, scop, machine))?,
            machine,
        )
    };
    let mut plans: Vec<Plan> = scops.iter().enumerate().map(plan).collect();
    session.timed("compare", || keep_faster_as_written(session, &mut plans, machine));
    if session.joins.is_some() {
        leave_lanes_to_compiler(session, &mut plans);
    }
    let program = session.timed("rebuild", || rebuild(session.program(), &mut plans));
    let faults = scops.iter().zip(&plans).filter_map(|(scop, plan)| match plan {
        Err(Unchanged::Fault(fault)) => Some(Diagnostic::warning(
            scop.span,
            format!("internal error, so these loops are left as written: {fault}"),
        )),
        _ => None,
    });
    let mut diagnostics = manual.diagnostics.clone();
    diagnostics.extend(faults.map(|fault| session.diagnostic(&fault)));
    Optimized { plans, program, diagnostics }
}

/// Also tells whether they did anything.
pub(crate) fn run_passes(session: &Session, scop: &Scop) -> (Scop, bool) {
    let mut scop = scop.clone();
    let counts = session.options().passes().flat_map(|pass| pass.run(&mut scop));
    let deeds: u32 = session.timed("passes", || counts.map(|count| count.1).sum());
    (scop, deeds > 0)
}

pub(crate) fn dependences_for_optimizer(
    session: &Session,
    model: &Model,
) -> scoplab_presburger::Result<Dependences> {
    let options = dependences::Options { commute: true, ..session.options().dependence_analysis() };
    session.timed("dependences", || Dependences::compute(model, &options))
}

/// The optimizer's choice for a SCoP as written.
pub(crate) fn automatic_order(
    session: &Session,
    scop: &Scop,
    machine: Machine,
) -> Result<Order, Unchanged> {
    let options = session.options();
    if let Some(obstacle) = &scop.obstacle {
        return Err(Unchanged::Because(obstacle.message.clone()));
    }
    let detected = session.detection().scops.iter().position(|it| std::ptr::eq(it, scop));
    let (mut scop, has_changed) = run_passes(session, scop);
    let prunes = !options.force && options.enables(Feature::Prune);
    if let Some(reason) = scop.unprofitable().filter(|_| prunes) {
        return Err(Unchanged::Because(reason.into()));
    }
    let model = &scop.model;
    let dependences = match detected.filter(|_| !has_changed && !Dependences::may_commute(model)) {
        Some(index) => {
            let mut same = session.dependences(index)?.clone();
            same.commute = true;
            same
        }
        None => dependences_for_optimizer(session, model)?,
    };
    let (mut search, mut tuning) = (options.scheduler(machine), options.tuning(machine));
    (tuning.hands_on, tuning.rank) = (!session.is_for_c, session.rank);
    if scop.touches_thread_local {
        (search.threads, tuning.threads) = (false, false);
    }
    let mut schedule =
        session.timed("schedule", || scheduler::schedule(model, &dependences, &search))?;
    let tuning::Tuned { tree, profitable, decisions, estimates, too_small, cache_gain } =
        budgeted(session, "tune", model, || {
            tuning::tune_best(model, &dependences, &mut schedule, &tuning)
        })?;
    let scheduler::Schedule { search, reasons, .. } = schedule;
    if prunes && !profitable && !scop.shares_sparse_rows() {
        return Err(Unchanged::Because("the cost model expects no gain".into()));
    }
    match budgeted(session, "legality", model, || legality::check(model, &dependences, &tree))? {
        Some(violation) => Err(Unchanged::Fault(violation.message(model))),
        None => {
            if prunes && scop.has_inspection() {
                let per_row = crate::inspection::instances_per_row(&scop, &tree, &decisions)?;
                scop.require_instances(per_row)?;
            }
            if prunes && options.enables(Feature::Versions) {
                scop.exclude_sizes(&too_small);
            }
            let origin = ScheduleOrigin::Optimizer;
            Ok(Order {
                origin,
                scop,
                dependences,
                tree,
                is_legal: true,
                search,
                reasons,
                decisions,
                estimates,
                cache_gain,
            })
        }
    }
}

pub(crate) fn generate_loops(session: &Session, order: Order, machine: Machine) -> Plan {
    let model = &order.scop.model;
    let purpose = if session.is_for_c { Purpose::C } else { Purpose::MachineCode };
    match budgeted(session, "generate", model, || {
        generate::generate_for(model, &order.tree, purpose)
    }) {
        Err(Error::Unbounded) if model.arrays.iter().any(|array| array.temporary) => {
            Err(Unchanged::Because("no one formula gives the size of an expanded variable".into()))
        }
        Ok(loops) if loops.idles && order.origin == ScheduleOrigin::Optimizer => {
            Err(Unchanged::Because("most iterations of the new loops would do nothing".into()))
        }
        loops => {
            let lanes_are_advice =
                order.origin == ScheduleOrigin::Optimizer && !session.options().force;
            let vector_bytes = machine.vector_bytes();
            Ok(Rewrite { loops: Loops { lanes_are_advice, vector_bytes, ..loops? }, order })
        }
    }
}

/// A program that fails verification is never used.
fn rebuild(original: &Program, plans: &mut [Plan]) -> Program {
    let rewrites = plans.iter().flatten().map(|rewrite| (&rewrite.order.scop, &rewrite.loops));
    let (program, dead) = scoplab_scop::rebuild_noting(original, &rewrites.collect::<Vec<_>>());
    if !dead.is_empty() {
        let mut rewritten = Vec::from_iter(plans.iter_mut().filter(|plan| plan.is_ok()));
        for (position, cause) in dead {
            *rewritten[position] = Err(Unchanged::Because(cause.reason().into()));
        }
        // New loops name their SCoP by its position among the rewritten ones.
        return rebuild(original, plans);
    }
    let Err(fault) = scoplab_ir::verify(&program) else { return program };
    for plan in plans.iter_mut().filter(|plan| plan.is_ok()) {
        *plan = Err(Unchanged::Fault(fault.message.clone()));
    }
    original.clone()
}

pub(crate) fn effort(session: &Session, machine: Machine) -> Effort {
    let options = session.options();
    // What the user has asked for runs at every size.
    let mut rewrites = session.optimized_for(machine).plans.iter().flatten();
    let is_free = !options.force && rewrites.all(|it| it.order.origin == ScheduleOrigin::Optimizer);
    Effort {
        unrolls: options.optimize,
        vectorizes: options.optimize && options.enables(Feature::Vectorize),
        specializes: options.optimize && options.enables(Feature::Versions) && is_free,
    }
}

pub(crate) fn lower(session: &Session, program: &Program, machine: Machine) -> low::Module {
    let options = session.options();
    let (target, effort) = (options.target(machine), effort(session, machine));
    session.timed("lower", || scoplab_codegen::compile_with(program, &target, effort))
}

pub(crate) fn remarks(session: &Session) -> Vec<low::Remark> {
    let (options, program) = (session.options(), &session.optimized().program);
    session.timed("lower", || {
        scoplab_codegen::remarks(
            program,
            &options.target(options.machine()),
            effort(session, options.machine()),
        )
    })
}

pub(crate) fn assemble(session: &Session) -> x86::Listing {
    let (options, program) = (session.options(), &session.optimized().program);
    let module = lower(session, program, options.machine());
    x86::emit(program, session.sources(), &module, options.x86_cpu(), options.x86_syntax())
}

pub(crate) fn budgeted<T>(
    session: &Session,
    stage: &str,
    model: &Model,
    work: impl FnOnce() -> T,
) -> T {
    let steps = budget::scaled(STAGE_BUDGET, model.statements.len());
    session.timed(stage, || budget::limit(steps, work))
}
