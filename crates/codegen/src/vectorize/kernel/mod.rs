//! Legality: a loop in the form in which its iterations can run in lockstep, or the reason why it
//! has none.
//!
//! A kernel is a small body of its own, whose parameters stand for the values from outside. Its
//! loop counts, has no branches but ways out, and has its nodes in an order that keeps every
//! dependence. It may cover only the first iterations; the loop as written does the others.

mod bounds;
mod carried;
mod dependences;
mod fences;
mod flatten;
mod guards;
mod inner;
mod lookups;
mod memory;
mod order;
mod packs;
mod repetition;
mod skip;
mod whole;

pub(super) use carried::{Role, Selection};
pub(super) use dependences::{Check, Extent};
pub(super) use lookups::Lookup;
pub(super) use packs::{Leaf, Pack, Sink};

use rustc_hash::{FxHashMap, FxHashSet};
use scoplab_ir::{Program, Span};

use crate::Target;
use crate::build::{Builder, Writes};
use crate::low::*;
use crate::rewrite::{Inside, remove_dead};
use dependences::MAY_MEET;
use flatten::Flattener;

/// The end of the induction variable of a loop that has none of its own.
const UNBOUNDED: i64 = 1 << 40;
/// In nodes.
const LARGEST: usize = 1500;
/// The iterations within which most words, numbers and codes end.
const LONGEST_TOKEN: u32 = 12;
/// Those of a loop that runs until a remainder is used up, as in flushing a buffer of bits.
const LONGEST_DRAIN: u32 = 4;
/// In nodes.
const LARGEST_DRAIN: usize = 12;
/// Sets of parameters are the bits of a `u64`.
const MOST_PARAMETERS: usize = 64;

/// The function whose loops are examined.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub body: &'a Body,
    pub program: &'a Program,
    pub target: Target,
}

/// A value from outside a loop, and the range for which a version of the loop is made.
pub(super) type Assumption = (Value, Range);

pub(super) struct Kernel {
    /// Its region computes what is invariant.
    pub body: Body,
    /// It has the source loop's parameters, and yields the operands of their roles. Accesses are
    /// masked by `I32` conditions. A way out is a branch that returns: no lane of that iteration
    /// then has had an effect. Inner loops go on while some lane does.
    pub repeated: Loop,
    /// The source's value for each further parameter of the body.
    pub inputs: Vec<Value>,
    /// It covers every iteration of a loop that counts.
    pub is_whole: bool,
    /// It does not count, and ends when some number reaches a constant.
    is_draining: bool,
    /// The test of a loop that does not count, if it covers the iteration that fails that too.
    pub goes_on: Option<Value>,
    pub roles: Vec<Role>,
    pub selections: Vec<Selection>,
    /// What must hold at run time.
    pub checks: Vec<Check>,
    /// What must hold for iterations to run twice, if they ever may.
    pub repetition: Option<Vec<Check>>,
    /// The values on cycles, which run lane by lane.
    pub serial: FxHashSet<Value>,
    pub most_lanes: u32,
    /// The distances in iterations at which loads read what stores wrote.
    pub lags: Vec<i64>,
    /// The first iterations, which the source loop must do.
    pub peeled: u32,
    /// It leaves on a condition that it reads, so later lanes may load what the source never does.
    pub is_search: bool,
    /// It leaves to the source loop the first iteration that calls a function, and the rest.
    pub stops_at_call: bool,
    /// It reorders a floating-point sum of whole numbers.
    pub has_whole_sum: bool,
    /// The gathers that it checks against its stores, vector by vector.
    pub fenced: Vec<Access>,
    /// The optimizer has proved that lockstep keeps the dependences that have no constant distance.
    is_independent: bool,
    /// It loads from the array that it stores to. A masked store reaches over the elements after
    /// the last, and if the loop is short, its next run would wait to load those.
    pub works_in_place: bool,
    /// The loads that are safe whatever the lanes before them decide.
    pub safe_loads: FxHashSet<Value>,
    /// The inner loops that are gone.
    pub unrolled: Vec<(LoopNotes, Span)>,
    inner_inductions: Vec<InductionVariable>,
    pub packs: Vec<Pack>,
    /// By the values that they load.
    pub lookups: FxHashMap<Value, Lookup>,
    /// The nodes from a position on have no effect unless a condition holds in some lane.
    pub skip: Option<(usize, Value)>,
    /// It stops where something wraps, and starts again after that. The first parameters of its
    /// body are then the induction variable and the loop's parameters at such a start.
    pub restarts: bool,
    could_restart: bool,
}

impl Kernel {
    /// Sets `could_restart` if a kernel that `restarts` would have something to gain.
    pub fn of(
        source: Source,
        looped: &Loop,
        span: Span,
        assumed: &[Assumption],
        restarts: bool,
        could_restart: &mut bool,
    ) -> Result<Kernel, Refusal> {
        let mut attempt = |has_fences| {
            Kernel::flattened(source, looped, span, assumed, [restarts, has_fences], could_restart)
        };
        match attempt(false) {
            Err(refusal) if refusal.reason == MAY_MEET => attempt(true).or(Err(refusal)),
            outcome => outcome,
        }
    }

    fn flattened(
        source: Source,
        looped: &Loop,
        span: Span,
        assumed: &[Assumption],
        [restarts, has_fences]: [bool; 2],
        could_restart: &mut bool,
    ) -> Result<Kernel, Refusal> {
        if looped.body.size() > LARGEST || looped.parameters.len() > MOST_PARAMETERS {
            return Err(Refusal::because("its body is too large"));
        }
        let builder = Builder::new(source.target, span, Default::default());
        let mut flattener = Flattener::new(source, looped, builder, assumed);
        let own = looped
            .induction()
            .filter(|_| restarts)
            .map(|induction| [&[induction.value], &looped.parameters[..]].concat());
        let own = Vec::from_iter(own.into_iter().flatten().map(|it| flattener.new_input(it)));
        (flattener.restarts, flattener.has_fences) = (restarts, has_fences);
        let (start, end, step) = match looped.induction() {
            Some(induction) if restarts => (own[0], flattener.get(induction.end), induction.step),
            Some(induction) => {
                (flattener.get(induction.start), flattener.get(induction.end), induction.step)
            }
            None => (flattener.builder.long(0), flattener.builder.long(UNBOUNDED), 1),
        };
        if step > 1 << 20 {
            return Err(Refusal::because("its step is too large"));
        }
        let initial = if restarts { own[1..].to_vec() } else { flattener.get_all(&looped.initial) };
        let can_restart = looped.induction().is_some() && step == 1 && !looped.notes.cold;
        // A load is then hoisted past any store, and a check at run time makes that right.
        let writes =
            if flattener.is_independent { Writes::of(looped) } else { Writes::Only(Vec::new()) };
        let open = flattener.builder.begin_loop(&initial, writes);
        let induction = flattener.begin(start, end, step);
        let yielded = flattener.iteration(&open.parameters, &initial);
        *could_restart = can_restart && flattener.could_restart;
        let mut yielded = yielded?;
        let (roles, selections) = flattener.roles(&open.parameters, &initial, &mut yielded);
        let end = flattener.end(end, !selections.is_empty());
        let is_whole = looped.induction().is_some() && flattener.limits.is_empty() && !restarts;
        let Flattener {
            mut builder,
            inputs,
            goes_on,
            conditions,
            peeled,
            is_search,
            stops_at_call,
            has_whole_sum,
            fenced,
            is_independent,
            safe_loads,
            unrolled,
            inner_inductions,
            ..
        } = flattener;
        let control = Control::Count(InductionVariable { end, ..induction });
        builder.span = span;
        builder.end_loop(open, yielded, control, looped.notes.clone());
        let mut body = builder.finish();
        let Some(NodeKind::Loop(repeated)) = body.region.nodes.pop().map(|node| node.kind) else {
            return Err(Refusal::because("it never repeats"));
        };
        let mut kernel = Kernel {
            body,
            repeated: Loop { notes: looped.notes.clone(), ..*repeated },
            inputs,
            is_whole,
            is_draining: looped.body.size() <= LARGEST_DRAIN
                && matches!(looped.control, Control::While(test)
                if source.body.op(test).is_some_and(|op| op.operands.iter().any(|&it| source.body.bits(it).is_some()))),
            goes_on,
            roles,
            selections,
            checks: conditions.into_iter().map(Check::Holds).collect(),
            serial: Default::default(),
            most_lanes: 0,
            lags: Vec::new(),
            peeled,
            is_search,
            stops_at_call,
            has_whole_sum,
            fenced,
            is_independent,
            safe_loads,
            unrolled,
            inner_inductions,
            packs: Vec::new(),
            lookups: FxHashMap::default(),
            skip: None,
            works_in_place: false,
            repetition: None,
            restarts,
            could_restart: false,
        };
        kernel.prune();
        let inside = Inside::of(&kernel.repeated).into_values();
        let ordered = kernel.order(&inside);
        *could_restart |= can_restart && kernel.could_restart;
        ordered?;
        kernel.unite_origins();
        kernel.find_skip(&inside);
        kernel.find_lookups(&inside, source);
        kernel.find_packs(&inside, source.target.machine);
        Ok(kernel)
    }

    pub fn induction(&self) -> InductionVariable {
        self.repeated.induction().expect("a kernel's loop counts")
    }

    /// Those that the source loop does before it. Many searches end at once, and most of those in
    /// other loops soon. Only one that does nothing else gains from lanes even then.
    pub fn first_iterations(&self) -> u32 {
        let works = self.roles.iter().any(|it| *it != Role::Induction)
            || self.repeated.body.any_node(&|it| matches!(it.kind, NodeKind::Store(..)));
        let searched = if works && self.repeated.notes.is_nested { LONGEST_TOKEN } else { 1 };
        let drained =
            if self.is_draining && self.repeated.notes.is_nested { LONGEST_DRAIN } else { 0 };
        self.peeled.max(if self.is_search { searched } else { drained })
    }

    /// Whether an iteration may be given up, and the source loop go on from its start.
    pub fn may_stop(&self) -> bool {
        self.repeated.body.nodes.iter().any(is_exit)
            || self.selections.iter().any(|it| it.watches_nan)
    }

    /// Gives the fields of a record one origin, so that a vector can hold several of them.
    fn unite_origins(&mut self) {
        let accesses = || self.repeated.body.nodes.iter().filter_map(Node::access);
        let mut origins = FxHashMap::default();
        accesses().for_each(|it| {
            _ = origins
                .entry(it.base)
                .and_modify(|all: &mut Origin| *all = all.or(it.origin))
                .or_insert(it.origin)
        });
        for node in &mut self.repeated.body.nodes {
            if let NodeKind::Load(_, access) | NodeKind::Store(access, _) = &mut node.kind {
                access.origin = origins[&access.base];
            }
        }
    }

    /// Removes the dead code of the loop's body.
    fn prune(&mut self) {
        let mut region = std::mem::take(&mut self.repeated.body);
        let mut roots = region.exit.values().to_vec();
        let yields = roots.len();
        roots.extend(self.selections.iter().filter_map(|selection| selection.filter));
        roots.extend(self.goes_on);
        region.exit = Exit::Return(roots);
        std::mem::swap(&mut region, &mut self.body.region);
        remove_dead(&mut self.body);
        std::mem::swap(&mut region, &mut self.body.region);
        let mut roots = region.exit.values().to_vec();
        self.goes_on = self.goes_on.and_then(|_| roots.pop());
        let filters = self.selections.iter_mut().filter_map(|selection| selection.filter.as_mut());
        filters.zip(roots.drain(yields..)).for_each(|(filter, root)| *filter = root);
        self.repeated.body = Region { exit: Exit::Yield(roots), ..region };
    }
}

/// Whether a node of a kernel's loop is a way out.
pub(super) fn is_exit(node: &Node) -> bool {
    matches!(&node.kind, NodeKind::If(branch) if matches!(branch.then.exit, Exit::Return(_)))
}
