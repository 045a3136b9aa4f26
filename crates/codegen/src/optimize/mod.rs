//! The passes over the low IR, in order. Debug builds verify each function after each of them.

mod angles;
mod backward;
mod bypass;
mod bytes;
mod carry;
mod chains;
mod conditional;
mod count;
mod flags;
mod fuse;
mod geometric;
mod hoist;
mod horizontal;
mod indexed;
mod inductions;
mod intervals;
mod invariants;
mod lengths;
mod overlays;
mod overwritten;
mod population;
mod promote;
mod realign;
mod reassociate;
mod rotate;
mod shortcuts;
mod sink;
mod specialize;
mod speculate;
mod strength;
mod superwords;
mod threads;
mod totals;
mod unjump;
mod unroll;
mod unswitch;
mod waits;
mod widen;
mod writer;

use scoplab_ir::{FunctionId, Id, Program, Span};

use crate::low::{Body, Module, Node, NodeKind};
use crate::rewrite::{
    Copier, LoopPass, empty_unused_slots, read_tables, relieve_registers, remove_dead,
};
use crate::vectorize::{Source, short_loops_in_lanes, vectorize};
use crate::{Effort, Target};

/// Sees a function after the pass of this name, also if the pass had nothing to do.
pub type Observer<'a> = &'a mut dyn FnMut(&'static str, &Module, FunctionId);

/// Its name, the functions that it is for, and what it does.
struct Pass(&'static str, For, fn(&Context, &mut Body));

#[derive(PartialEq)]
enum For {
    All,
    /// Those that had a loop after the last pass for all.
    Loops,
}

const DEEPEST_UNROLLED: u32 = 3;

const LOWER: &str = "lower";

/// Leaves variables in values, and loops counted where they can be.
const NORMALIZE: &[Pass] = &[
    Pass("promote", For::All, |_, body| {
        promote::promote_slots(body);
        remove_dead(body);
    }),
    Pass("unjump", For::All, |_, body| {
        shortcuts::thread_jumps(body);
        unjump::remove_jumps(body);
    }),
    Pass("hoist", For::All, |_, body| hoist::hoist_common(body)),
    Pass("lengths", For::Loops, |context, body| lengths::reuse_lengths(body, context.program)),
    Pass("simplify", For::All, |context, body| context.simplify(body)),
    Pass("intervals", For::All, |context, body| {
        if intervals::merge_tests(body) {
            unjump::remove_jumps(body);
            context.simplify(body);
        }
    }),
    Pass("unswitch", For::Loops, |context, body| {
        if body.region.any_node(&|node| unswitch::has_switched_step(body, node)) {
            context.unroll(body, &unswitch::unswitch);
        }
    }),
    Pass("flags", For::Loops, |context, body| {
        if body.region.any_node(&|node| flags::has_flag(body, node)) {
            context.rewrite(body, &flags::leave_at_once);
            context.simplify(body);
        }
    }),
    Pass("geometric", For::Loops, |context, body| {
        if body.region.any_node(&|node| geometric::is_geometric(body, node)) {
            context.unroll(body, &geometric::unroll);
        }
    }),
    Pass("count", For::Loops, |context, body| {
        context.rewrite(body, &|copier, repeated| {
            count::recognize(copier, repeated).or_else(|| population::count_bits(copier, repeated))
        })
    }),
    Pass("specialize", For::All, |context, body| {
        let budget = || specialize::Budget::new(context.is_called_in_loop);
        if context.effort.specializes && specialize::may_apply(body, &budget()) {
            let (budget, builds) = (budget(), !context.is_for_remarks);
            context.rewrite(body, &|copier, nest| {
                specialize::specialize(copier, nest, &budget, builds)
            });
        }
        if specialize::settle(body) {
            context.simplify(body);
        }
    }),
    Pass("unroll-fully", For::Loops, |context, body| {
        // The loops around or inside those that are gone may be short too.
        for _ in 0..DEEPEST_UNROLLED {
            if !context.unroll_fully(body) {
                break;
            }
        }
    }),
    // Folding may have shown that a pointer or a subscript is constant.
    Pass("tables", For::All, |context, body| read_tables(body, context.program)),
    Pass("promote-again", For::All, |_, body| {
        promote::promote_slots(body);
        remove_dead(body);
    }),
    Pass("speculate", For::All, |context, body| {
        speculate::speculate_loads(body, context.program);
        context.simplify(body);
    }),
];

/// Comes between the first two lists, and adds functions.
const THREADS: &str = "threads";

/// Fits the loops to the machine.
const FIT: &[Pass] = &[
    Pass("conditional", For::Loops, |context, body| {
        if conditional::hold_in_slots(body) {
            promote::promote_slots(body);
            unjump::remove_jumps(body);
            context.simplify(body);
            speculate::speculate_loads(body, context.program);
            context.simplify(body);
        }
    }),
    Pass("carry", For::Loops, |context, body| {
        context.rewrite(body, &|copier, repeated| {
            carry::carry_locations(copier, repeated)
                .or_else(|| indexed::carry_chosen_element(copier, repeated))
                .or_else(|| invariants::move_fixed_accesses(copier, repeated))
        })
    }),
    Pass("backward", For::Loops, |context, body| {
        if context.effort.vectorizes
            && body.region.any_node(&|it| backward::is_last_match(body, it))
        {
            context.rewrite(body, &backward::search_from_the_end);
        }
    }),
    Pass("vectorize", For::Loops, |context, body| {
        *body = vectorize(context.source(body), context.effort.vectorizes, |pass| {
            context.rewritten(body, pass)
        });
    }),
    // Short loops that are left around vectors, as over the rows of a block.
    Pass("unroll-rows", For::Loops, |context, body| {
        if body.region.any_node(&|node| unroll::is_around_vectors(body, node)) {
            context.unroll(body, &unroll::unroll_rows);
        }
    }),
    Pass("totals", For::Loops, |context, body| {
        for _ in 0..totals::depth(body) {
            context.rewrite(body, &totals::sink_totals);
        }
    }),
    Pass("carry-vectors", For::Loops, |context, body| {
        context.rewrite(body, &|copier, repeated| {
            // A short loop inside may have become one vector.
            let stores_vector =
                |node: &Node| matches!(&node.kind, NodeKind::Store(it, _) if it.ty.is_vector());
            match repeated.notes.lanes {
                Some(_) => !repeated.notes.remainder,
                None => repeated.body.nodes.iter().any(stores_vector),
            }
            .then_some(())?;
            carry::carry_locations(copier, repeated)
                .or_else(|| inductions::carry_splats(copier, repeated))
        });
        if body.region.any_node(&|node| carry::holds_carrying_loop(node)) {
            context.rewrite(body, &carry::carry_around_loops);
        }
    }),
    Pass("schedule", For::Loops, |context, body| relieve_registers(body, context.target.machine)),
];

/// Ends with the loops that back ends take.
const FINISH: &[Pass] = &[
    Pass("realign", For::Loops, |context, body| {
        if realign::has_whole_lines(body) {
            context.rewrite(body, &realign::realign);
        }
    }),
    Pass("chains", For::Loops, |context, body| {
        if chains::has_choice_of_floats(body) {
            context.rewrite(body, &chains::shorten_chains);
        }
    }),
    Pass("unroll", For::Loops, |context, body| context.unroll(body, &unroll::unroll)),
    Pass("overwritten", For::All, |_, body| overwritten::remove_overwritten(&mut body.region)),
    Pass("superwords", For::All, |context, body| {
        if context.effort.vectorizes {
            superwords::pack_stores(body, context.target);
            remove_dead(body);
        }
    }),
    Pass("strength", For::Loops, |context, body| {
        widen::widen_subscripts(body, context.target, context.span);
        context.rewrite(body, &strength::reduce_strength);
    }),
    Pass("horizontal", For::All, |_, body| horizontal::cheapen_totals(body)),
    Pass("sink", For::Loops, |_, body| {
        sink::sink_into_exits(body);
        sink::sink_steps(body);
    }),
    Pass("merge-bytes", For::All, |_, body| bytes::merge_bytes(body)),
    Pass("rotate", For::All, |context, body| rotate::form_rotations(body, context.target.machine)),
    Pass("angles", For::All, |context, body| {
        angles::pair_angles(body, context.program, context.target)
    }),
    Pass("reassociate", For::Loops, |_, body| reassociate::shorten_recurrences(body)),
    Pass("bypass", For::All, |_, body| bypass::bypass_tests(body)),
    Pass("fuse", For::All, |context, body| {
        fuse::fuse_products(body, context.target);
        remove_dead(body);
        empty_unused_slots(body);
        body.align_slots();
    }),
];

/// The names that an [`Observer`] gets, in order.
pub fn pass_names() -> Vec<&'static str> {
    let names = |passes: &'static [Pass]| passes.iter().map(|pass| pass.0);
    [LOWER]
        .into_iter()
        .chain(names(NORMALIZE))
        .chain([THREADS])
        .chain(names(FIT))
        .chain(names(FINISH))
        .collect()
}

/// Without an observer, only the remarks are of use.
pub(crate) fn optimize(
    module: Module,
    program: &Program,
    target: Target,
    effort: Effort,
    observer: Option<Observer>,
) -> Module {
    let Some(first) = module.functions.values().next() else { return module };
    let context = Context {
        program,
        target,
        effort,
        span: first.span,
        is_for_remarks: observer.is_none(),
        is_called_in_loop: false,
    };
    let mut ignore = |_, _: &_, _| {};
    let mut driver = Driver {
        module,
        context,
        observer: match observer {
            Some(observer) => observer,
            None => &mut ignore,
        },
    };
    let called_in_loops = specialize::called_in_loops(&driver.module);
    for id in driver.functions() {
        driver.context.is_called_in_loop = called_in_loops.contains(&id);
        driver.after(LOWER, id);
        driver.run(NORMALIZE, id);
    }
    for id in driver.functions() {
        threads::outline(&mut driver.module, id, target);
    }
    for id in driver.functions() {
        driver.after(THREADS, id);
        driver.run(FIT, id);
        driver.run(FINISH, id);
    }
    driver.module
}

/// As far as the loops have their final shape but still count, and without threads.
pub(crate) fn vectorized(module: Module, program: &Program, target: Target) -> Module {
    let Some(first) = module.functions.values().next() else { return module };
    let context = Context {
        program,
        target,
        effort: Effort::GENERAL,
        span: first.span,
        is_for_remarks: false,
        is_called_in_loop: false,
    };
    let mut driver = Driver { module, context, observer: &mut |_, _, _| {} };
    for id in driver.functions() {
        driver.run(NORMALIZE, id);
        driver.run(FIT, id);
    }
    driver.module
}

struct Driver<'a> {
    module: Module,
    context: Context<'a>,
    observer: Observer<'a>,
}

impl Driver<'_> {
    fn functions(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.module.functions.len()).map(FunctionId::from_index)
    }

    fn run(&mut self, passes: &[Pass], id: FunctionId) {
        self.context.span = self.module.functions[id].span;
        let mut had_loop = None;
        for Pass(name, functions, run) in passes {
            let Some(body) = &mut self.module.functions[id].body else { return };
            had_loop = (*functions == For::Loops)
                .then(|| had_loop.unwrap_or_else(|| body.region.has_loop()));
            if had_loop != Some(false) {
                run(&self.context, body);
            }
            self.after(name, id);
        }
    }

    fn after(&mut self, pass: &'static str, id: FunctionId) {
        let function = &self.module.functions[id];
        let Some(body) = &function.body else { return };
        (self.observer)(pass, &self.module, id);
        if cfg!(debug_assertions)
            && let Err(fault) = body.verify(&function.signature.results)
        {
            panic!("{body}{} after `{pass}`: {fault}", function.name);
        }
    }
}

struct Context<'a> {
    program: &'a Program,
    target: Target,
    effort: Effort,
    span: Span,
    is_for_remarks: bool,
    is_called_in_loop: bool,
}

impl Context<'_> {
    fn unroll(&self, body: &mut Body, pass: LoopPass) {
        if self.effort.unrolls {
            self.rewrite(body, pass);
        }
    }

    fn source<'a>(&'a self, body: &'a Body) -> Source<'a> {
        Source { body, program: self.program, target: self.target }
    }

    /// Gives whether some loop is gone.
    fn unroll_fully(&self, body: &mut Body) -> bool {
        let kept = match self.effort.vectorizes {
            true => short_loops_in_lanes(self.source(body)),
            false => Default::default(),
        };
        let has_unrolled = std::cell::Cell::new(false);
        self.unroll(body, &|copier, repeated| {
            (!kept.contains(&std::ptr::from_ref(repeated))).then_some(())?;
            unroll::unroll_fully(copier, repeated).inspect(|_| has_unrolled.set(true))
        });
        has_unrolled.get()
    }

    fn simplify(&self, body: &mut Body) {
        self.rewrite(body, &|_, _| None);
    }

    fn rewrite(&self, body: &mut Body, pass: LoopPass) {
        *body = self.rewritten(body, pass);
    }

    fn rewritten(&self, body: &Body, pass: LoopPass) -> Body {
        let mut body = Copier::copy_body(body, self.target, self.span, pass);
        remove_dead(&mut body);
        body
    }
}
