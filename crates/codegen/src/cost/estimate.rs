//! The cycles of one call of a function, at sizes that are made up.
//!
//! Integers are followed through the code, so that bounds and run-time checks come out as they
//! would in a run. A loop is priced at a few of its iterations.

use rustc_hash::FxHashMap;
use scoplab_ir::{FunctionId, Id, Program};
use scoplab_target::{Operation, Tally};

use super::price::{ADDRESS_WEIGHT, ALL_LANES_RUN, MISPREDICTED, Pricer};
use super::sizes::Sizes;
use crate::Machine;
use crate::low::*;

/// The iterations of a loop that data ends.
const USUAL_ITERATIONS: u32 = 32;
const MOST_ITERATIONS: u32 = 1024;
const DEEPEST_CALL: u32 = 6;
/// In nodes.
const MOST_STEPS: u32 = 400_000;

#[derive(Clone, Copy)]
struct Number {
    bits: i64,
    /// It comes from memory, so a branch on it goes either way.
    is_data: bool,
}

/// For the function as written and in another form, on the same arguments. `None` if one is too
/// large to follow, or if the two would not be seen to do the same work.
pub(crate) fn estimate(
    modules: &[Module; 2],
    written: &Program,
    function: FunctionId,
    machine: Machine,
    sizes: &Sizes,
) -> Option<[f32; 2]> {
    let source = &written.functions[function];
    let body = modules[0].functions[function].body.as_ref()?;
    let argument = |position: usize| {
        let is_pointer =
            source.signature.parameters.get(position).is_some_and(|it| it.is_pointer());
        let bits = if is_pointer { address(position) } else { sizes.of(position, source, body) };
        Number { bits, is_data: false }
    };
    let arguments = Vec::from_iter((0..body.parameters.len()).map(argument));
    let [old, new] = modules.each_ref().map(|module| {
        let mut trace = Trace { steps_left: MOST_STEPS, has_guessed: false, has_looped: false };
        let cycles = call(module, function, arguments.clone(), machine, sizes.usual, 0, &mut trace);
        cycles.filter(|_| trace.steps_left > 0).map(|it| (it, trace))
    });
    let ((old, written), (new, other)) = old.zip(new)?;
    let is_fair = (written.has_looped || !body.region.has_loop())
        && (!written.has_guessed || other.has_guessed);
    is_fair.then_some([old, new])
}

/// What a whole run has come across.
struct Trace {
    steps_left: u32,
    /// Some loop's iterations are not known.
    has_guessed: bool,
    has_looped: bool,
}

/// Far from every other one.
fn address(number: usize) -> i64 {
    (number as i64 + 1) << 32
}

fn call(
    module: &Module,
    function: FunctionId,
    arguments: Vec<Number>,
    machine: Machine,
    size: i64,
    depth: u32,
    trace: &mut Trace,
) -> Option<f32> {
    let body = module.functions[function].body.as_ref().filter(|_| depth < DEEPEST_CALL)?;
    let numbers = body.parameters.iter().copied().zip(arguments).collect();
    let mut run = Run {
        module,
        pricer: Pricer { body, machine, inner: &|_, _| None },
        numbers,
        arrivals: FxHashMap::default(),
        is_checking: false,
        size,
        depth,
        trace,
    };
    let mut tally = Tally::default();
    run.region(&body.region, 1.0, &mut tally);
    Some(tally.cycles())
}

/// Whether nodes hold loops, and only such as run when a check fails.
fn is_fallback(nodes: &[Node]) -> bool {
    let has_loop = |cold| {
        let is_such =
            |node: &Node| matches!(&node.kind, NodeKind::Loop(it) if it.notes.cold == cold);
        nodes.iter().any(|node| is_such(node) || node.regions().any(|it| it.any_node(&is_such)))
    };
    has_loop(true) && !has_loop(false)
}

struct Run<'a> {
    module: &'a Module,
    pricer: Pricer<'a>,
    numbers: FxHashMap<Value, Number>,
    /// The share of the runs that has jumped to each label; none for the way to a fallback.
    arrivals: FxHashMap<Label, Option<(f32, &'a [Value])>>,
    /// Control is in a block that a fallback follows.
    is_checking: bool,
    size: i64,
    depth: u32,
    trace: &'a mut Trace,
}

impl<'a> Run<'a> {
    fn number(&self, value: Value) -> Number {
        let bits = match self.pricer.body.constant(value) {
            Some(Constant::Bits(bits)) => bits,
            Some(_) => address(1000 + value.index()),
            None => {
                return self
                    .numbers
                    .get(&value)
                    .copied()
                    .unwrap_or(Number { bits: self.size, is_data: true });
            }
        };
        Number { bits, is_data: false }
    }

    fn assign(&mut self, to: &[Value], from: &[Value]) {
        let numbers = Vec::from_iter(from.iter().map(|&it| self.number(it)));
        self.numbers.extend(to.iter().copied().zip(numbers));
    }

    fn compute(&mut self, node: &Node) {
        let body = self.pricer.body;
        let number = match &node.kind {
            NodeKind::Load(value, access) if access.origin.kind == Some(Kind::Pointer) => {
                Number { bits: address(100_000 + value.index()), is_data: false }
            }
            NodeKind::Let(value)
                if let Some(op) = body.op(*value).filter(|_| !body.ty(*value).is_vector()) =>
            {
                let bits = body.evaluated(*value, |it| Some(self.number(it).bits));
                let is_data =
                    bits.is_none() || op.operands.iter().any(|&it| self.number(it).is_data);
                Number { bits: bits.unwrap_or(0), is_data }
            }
            _ => return,
        };
        self.numbers.insert(node.results()[0], number);
    }

    /// Gives the share of its runs that reach its end.
    fn region(&mut self, region: &'a Region, mut weight: f32, tally: &mut Tally) -> f32 {
        for (position, node) in region.nodes.iter().enumerate() {
            self.trace.steps_left = self.trace.steps_left.saturating_sub(1);
            match &node.kind {
                _ if self.trace.steps_left == 0 || weight == 0.0 => break,
                NodeKind::If(branch) => weight = self.branch(branch, weight, tally),
                NodeKind::Block(block) => {
                    let is_usual = !is_fallback(&region.nodes[position + 1..]);
                    self.arrivals.insert(block.label, is_usual.then_some((0.0, &block.results)));
                    let was_checking = std::mem::replace(&mut self.is_checking, !is_usual);
                    weight = self.region(&block.body, weight, tally);
                    self.is_checking = was_checking;
                    if weight > 0.0 {
                        self.assign(&block.results, block.body.exit.values());
                    }
                    weight += self.arrivals[&block.label].map_or(0.0, |arrived| arrived.0);
                }
                NodeKind::Loop(repeated) => {
                    // What leaves a loop early is priced as if it ran to its end.
                    let before = self.arrivals.clone();
                    tally.waiting += weight * self.repeat(repeated);
                    self.arrivals = before;
                }
                NodeKind::Call(own)
                    if let Callee::Direct(id) = own.callee
                        && let arguments =
                            own.arguments.iter().map(|&it| self.number(it)).collect()
                        && let Some(cycles) = call(
                            self.module,
                            id,
                            arguments,
                            self.pricer.machine,
                            self.size,
                            self.depth + 1,
                            self.trace,
                        ) =>
                {
                    tally.waiting += weight * cycles
                }
                _ => {
                    let (cost, times) = self.pricer.cost(node);
                    tally.add(cost, weight * times);
                    self.compute(node);
                }
            }
        }
        if let Exit::Jump(label, values) = &region.exit
            && weight > 0.0
            && let Some(Some((arrived, results))) = self.arrivals.get_mut(label)
        {
            *arrived += weight;
            let results = *results;
            self.assign(results, values);
        }
        if region.exit.is_yield() { weight } else { 0.0 }
    }

    fn branch(&mut self, branch: &'a If, weight: f32, tally: &mut Tally) -> f32 {
        let condition = self.number(branch.condition);
        let is_rare = |side: &Region| {
            is_fallback(&side.nodes)
                || matches!(side.exit, Exit::Jump(label, _) if self.arrivals[&label].is_none())
        };
        let leaves = |side: &Region| {
            let mut last = side;
            while let (true, Some(Node { kind: NodeKind::If(inner), .. })) =
                (last.exit.is_yield(), last.nodes.last())
            {
                last = &inner.then;
            }
            matches!(last.exit, Exit::Jump(..))
        };
        // A condition around a loop is about its bounds or its arrays.
        let is_guard = branch.then.has_loop() || branch.otherwise.has_loop();
        let share = match (is_rare(&branch.then), is_rare(&branch.otherwise)) {
            (true, false) => 0.0,
            (false, true) => 1.0,
            // The sizes need not pass a run-time check.
            _ if self.is_checking && is_guard && leaves(&branch.then) => 1.0,
            _ if !condition.is_data || is_guard => f32::from(condition.bits != 0),
            _ if !branch.then.exit.is_yield() => 0.1,
            _ if self.pricer.asks_all_lanes(branch.condition) => ALL_LANES_RUN,
            _ => 0.5,
        };
        tally.add(self.pricer.machine.scalar_cost(Operation::Branch, Scalar::I64), weight / 2.0);
        if share == 0.5 && !self.pricer.is_from_mask(branch.condition) {
            tally.waiting += weight * MISPREDICTED * Machine::MISPREDICTION;
        }
        let mut arriving = 0.0;
        for (side, share) in [(&branch.then, share), (&branch.otherwise, 1.0 - share)]
            .into_iter()
            .filter(|it| it.1 > 0.0)
        {
            arriving += self.region(side, weight * share, tally);
            self.assign(&branch.results, side.exit.values());
        }
        arriving
    }

    fn repeat(&mut self, repeated: &'a Loop) -> f32 {
        self.trace.has_looped = true;
        self.assign(&repeated.parameters, &repeated.initial);
        let (cycles, iterations) = match repeated.control {
            Control::Count(induction) => {
                let [start, end] = [induction.start, induction.end].map(|it| self.number(it).bits);
                let count = (end.saturating_sub(start).saturating_sub(1) / induction.step)
                    .clamp(0, 1 << 24)
                    + 1;
                let mut at = |iteration: i64| {
                    let bits = start.wrapping_add(iteration.wrapping_mul(induction.step));
                    self.numbers.insert(induction.value, Number { bits, is_data: false });
                    self.iteration(repeated)
                };
                // The last tile may be partial.
                let (middle, others) = (at((count - 1) / 2), count as f32 - 1.0);
                let last = if count > 1 && count < 16 && repeated.body.has_loop() {
                    at(count - 1)
                } else {
                    middle
                };
                (middle * others + last, 1.0)
            }
            Control::While(test) => {
                let each = self.iteration(repeated);
                (
                    each,
                    repeated
                        .notes
                        .likely_iterations
                        .unwrap_or_else(|| self.iterations_until(repeated, test) as f32),
                )
            }
        };
        self.assign(&repeated.results, repeated.body.exit.values());
        cycles * iterations
    }

    fn iteration(&mut self, repeated: &'a Loop) -> f32 {
        let mut tally = Tally::default();
        self.region(&repeated.body, 1.0, &mut tally);
        // A check does nothing but arithmetic on addresses, and folds none of it.
        let weight = if repeated.notes.is_check { 1.0 / ADDRESS_WEIGHT } else { 1.0 };
        let is_innermost = !repeated.body.has_loop();
        self.pricer.whole_iteration(repeated, tally) * if is_innermost { weight } else { 1.0 }
    }

    /// Follows the induction variables of a loop that has run once.
    fn iterations_until(&mut self, repeated: &'a Loop, test: Value) -> u32 {
        for done in 1..MOST_ITERATIONS {
            match self.number(test) {
                Number { is_data: true, .. } => {
                    self.trace.has_guessed = true;
                    return USUAL_ITERATIONS;
                }
                Number { bits: 0, .. } => return done,
                _ => self.assign(&repeated.parameters, repeated.body.exit.values()),
            }
            repeated.body.nodes.iter().for_each(|node| self.compute(node));
        }
        MOST_ITERATIONS
    }
}
