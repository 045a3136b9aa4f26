//! How narrow the lanes of each integer may be.
//!
//! A lane must hold either the value's whole range, or all the low bits that its users read. Sums,
//! products and bitwise operations pass such a demand on to their operands.

use rustc_hash::{FxHashMap, FxHashSet};

use super::idioms::{Idiom, Matcher};
use super::kernel::{Leaf, Pack, Role, Sink};
use super::plan::Plan;
use crate::low::*;

#[derive(Clone, Copy)]
struct Demand {
    /// The low bits that some user reads.
    bits: u32,
    /// The narrowest lanes in which one wants it.
    lane: Scalar,
}

#[derive(Default)]
pub(super) struct Widths {
    demands: FxHashMap<Value, Demand>,
    /// What a sum's terms have taken in. Few lanes still compute the sum from these.
    summed: FxHashSet<Value>,
    pub idioms: FxHashMap<Value, Idiom>,
    /// The terms of each sum over iterations, by the position of its parameter.
    pub terms: FxHashMap<usize, Vec<Term>>,
}

/// A part of what an iteration adds to an integer sum. The lane that it goes to does not matter.
pub(super) struct Term {
    pub value: Value,
    pub is_negative: bool,
    pub form: TermForm,
}

#[derive(Clone, Copy)]
pub(super) enum TermForm {
    Plain,
    /// `|a - b|` of unsigned bytes.
    Distance([Value; 2]),
    /// Of signed 16-bit factors.
    Product([Value; 2]),
    /// Of bytes, each with a sign or without.
    ByteProduct([Value; 2]),
    /// The bits that are set in a value.
    Ones(Value),
}

impl Widths {
    pub fn of(plan: &Plan, roots: &[Value]) -> Widths {
        let (body, repeated) = (plan.old, plan.repeated);
        let mut uses: FxHashMap<Value, u32> = FxHashMap::default();
        body.for_each_use(&repeated.body, &mut |value| *uses.entry(value).or_default() += 1);
        let packed =
            plan.packs.iter().flat_map(|pack| &pack.operations).filter_map(|&it| body.op(it));
        packed.flat_map(|op| &op.operands).for_each(|&value| *uses.entry(value).or_default() += 1);
        let is_inner = |value| {
            uses.get(&value) == Some(&1) && !plan.is_uniform(value) && !plan.is_serial(value)
        };
        let matcher = Matcher { body, target: plan.target, is_inner: &is_inner };
        let mut widths = Widths::default();
        roots.iter().for_each(|&root| widths.demand_whole(body, root));
        for (position, &next) in repeated.body.exit.values().iter().enumerate() {
            match plan.roles[position] {
                _ if plan.is_packed_sum(position) => {}
                Role::Reduction(_, Some(narrow)) => {
                    widths.demand(next, narrow.lane().bits(), narrow.lane())
                }
                Role::Reduction(Opcode::Add, None) if !body.ty(next).is_float() => {
                    let terms = Vec::from_iter(
                        matcher
                            .summands(next)
                            .into_iter()
                            .map(|it| widths.term(&matcher, plan, it)),
                    );
                    widths.keep_summed_whole(body, next, &terms);
                    widths.terms.insert(position, terms);
                }
                Role::Reduction(..) | Role::Carried => {
                    widths.demand(next, 64, Scalar::holding(body.range(next).bits()))
                }
                _ => widths.demand_whole(body, next),
            }
        }
        plan.packs.iter().for_each(|pack| widths.pack(plan, &matcher, pack));
        widths.nodes(plan, &matcher, &repeated.body.nodes);
        widths
    }

    /// Whether anything but an idiom that has taken it in reads a value.
    pub fn is_read(&self, value: Value) -> bool {
        self.demands.contains_key(&value)
    }

    pub fn demanded(&self, body: &Body, value: Value) -> u32 {
        self.demands.get(&value).map_or(64, |it| it.bits).min(body.ty(value).scalar.bits())
    }

    pub fn wanted(&self, body: &Body, value: Value) -> Scalar {
        self.demands.get(&value).map_or(Scalar::I64, |it| it.lane).min(body.ty(value).scalar)
    }

    /// The narrowest lanes in which an operation on integers gives the bits that are demanded.
    pub fn least(&self, body: &Body, value: Value) -> Scalar {
        use Opcode::*;
        let (demanded, whole) = (self.demanded(body, value), body.ty(value).scalar);
        let own = demanded.min(body.range(value).bits());
        let Some(op) = body.op(value) else { return Scalar::holding(own) };
        let (first, from) = (op.operands[0], body.ty(op.operands[0]).scalar);
        let both = || body.range(first).union(body.range(op.operands[op.operands.len() - 1]));
        let count = || {
            body.bits(op.operands[1])
                .and_then(|it| u32::try_from(it).ok())
                .filter(|&it| it < whole.bits())
        };
        let has_short_count = || body.range(op.operands[1]).is_within(Range { low: 0, high: 15 });
        let bits = match op.opcode {
            _ if from.is_float() => return from.integer(),
            _ if whole.is_float() => {
                return Scalar::holding(body.range(first).signed_bits()).max(Scalar::I32);
            }
            Add | Subtract | And | Or | Xor | Select | Convert | ZeroExtend => own,
            Multiply => own.max(16),
            ShiftLeft if let Some(count) = count() => own.max(count + 1),
            ShiftRight | ShiftRightUnsigned if let Some(count) = count() => {
                let is_natural = op.opcode == ShiftRight || body.range(first).low >= 0;
                let all = if is_natural { body.range(first).bits() } else { 64 };
                all.min(demanded + count).max(count + 1)
            }
            ShiftLeft if has_short_count() => own.max(16),
            ShiftRight | ShiftRightUnsigned
                if has_short_count() && (op.opcode == ShiftRight || body.range(first).low >= 0) =>
            {
                body.range(first).bits().max(16)
            }
            Min | Max | Compare(_) | CompareUnsigned(_) => {
                return Scalar::holding(both().bits()).min(from);
            }
            CountOnes if body.range(first).low >= 0 => body.range(first).bits(),
            _ => 64,
        };
        Scalar::holding(bits).min(whole)
    }

    fn demand(&mut self, value: Value, bits: u32, lane: Scalar) {
        let bits = if self.summed.contains(&value) { 64 } else { bits };
        let known = self.demands.entry(value).or_insert(Demand { bits, lane });
        *known = Demand { bits: known.bits.max(bits), lane: known.lane.min(lane) };
    }

    fn keep_summed_whole(&mut self, body: &Body, sum: Value, terms: &[Term]) {
        let is_operand = |value: Value| {
            terms.iter().any(|term| match term.form {
                TermForm::Plain => term.value == value,
                TermForm::Distance(pair)
                | TermForm::Product(pair)
                | TermForm::ByteProduct(pair) => pair.contains(&value),
                TermForm::Ones(source) => source == value,
            })
        };
        let mut pending = vec![sum];
        while let Some(value) = pending.pop() {
            if !is_operand(value) && self.summed.insert(value) {
                self.demands.entry(value).and_modify(|known| known.bits = 64);
                pending.extend(body.op(value).into_iter().flat_map(|op| &op.operands));
            }
        }
    }

    fn demand_whole(&mut self, body: &Body, value: Value) {
        self.demand(value, 64, body.ty(value).scalar);
    }

    fn term(
        &mut self,
        matcher: &Matcher,
        plan: &Plan,
        (mut value, is_negative): (Value, bool),
    ) -> Term {
        let (body, is_long) = (plan.old, plan.old.ty(value) == Type::I64);
        while let Some(op) = body.op(value).filter(|_| !plan.is_serial(value)) {
            let source = op.operands[0];
            let is_cast = matches!(op.opcode, Opcode::Convert | Opcode::ZeroExtend)
                && !body.ty(source).is_float();
            if !is_cast
                || !body.range(source).is_signed_in(Scalar::I32)
                || (op.opcode == Opcode::ZeroExtend && body.range(source).low < 0)
            {
                break;
            }
            value = source;
        }
        // Two squares of -32768 add up to more than an `int`, but have no sign.
        let may_overflow = |factors: &[Value; 2]| {
            is_long
                && factors[0] != factors[1]
                && factors.iter().all(|&it| body.range(it).low == -32768)
        };
        let form = match matcher.idiom(value, 64, Scalar::I8) {
            _ if plan.is_uniform(value) || plan.is_serial(value) => TermForm::Plain,
            Some(Idiom::Distance(Narrow::U8, pair)) => TermForm::Distance(pair),
            _ if let Some([source]) = body.operands_of(value, Opcode::CountOnes) => {
                TermForm::Ones(source)
            }
            _ if let Some(factors) = body.operands_of(value, Opcode::Multiply)
                && factors.iter().all(|&it| body.range(it).bits() <= 8)
                && plan.target.has_vector_op(Opcode::MultiplyAddBytes, Scalar::I8, Scalar::I32) =>
            {
                TermForm::ByteProduct(factors)
            }
            _ => matcher
                .short_factors(value)
                .filter(|it| !may_overflow(it))
                .map_or(TermForm::Plain, TermForm::Product),
        };
        match form {
            TermForm::Plain => self.demand(value, 64, Scalar::holding(body.range(value).bits())),
            TermForm::Distance(pair) | TermForm::ByteProduct(pair) => {
                pair.into_iter().for_each(|it| self.demand(it, 64, Scalar::I8))
            }
            TermForm::Ones(source) => {
                self.demand(source, 64, Scalar::holding(body.range(source).bits()))
            }
            TermForm::Product(pair) => {
                pair.into_iter().for_each(|it| self.demand(it, 64, Scalar::I16))
            }
        }
        Term { value, is_negative, form }
    }

    fn pack(&mut self, plan: &Plan, matcher: &Matcher, pack: &Pack) {
        match &pack.sink {
            Sink::Stores(_, first) => self.demand(pack.root, first.lane().bits(), first.lane()),
            Sink::Sums(_) => self.demand_whole(plan.old, pack.root),
        }
        for &value in pack.operations.iter().rev() {
            if self.is_read(value) {
                self.operation(plan, matcher, value);
            }
        }
        for (value, leaf) in &pack.leaves {
            let (Leaf::Apart(channels), lane) = (leaf, self.wanted(plan.old, *value)) else {
                continue;
            };
            channels.iter().for_each(|&it| self.demand(it, 64, lane));
        }
    }

    /// Users come after what they read, so one pass from the end finds every demand.
    fn nodes(&mut self, plan: &Plan, matcher: &Matcher, nodes: &[Node]) {
        let body = plan.old;
        for node in nodes.iter().rev() {
            match &node.kind {
                NodeKind::Let(value) if self.is_read(*value) && !plan.is_uniform(*value) => {
                    self.operation(plan, matcher, *value)
                }
                NodeKind::Let(_) => {}
                NodeKind::Load(value, access) if let Some((lookup, _)) = plan.lookup(*value) => {
                    self.demand(lookup.subscript, 64, access.lane().integer());
                    access.mask.into_iter().for_each(|it| self.demand_whole(body, it));
                }
                NodeKind::Store(access, value) => {
                    access.operands().for_each(|it| self.demand_whole(body, it));
                    if !plan.is_packed_store(node) {
                        self.demand(*value, access.lane().bits(), access.lane());
                    }
                }
                _ => body.for_each_operand(node, |it| self.demand_whole(body, it)),
            }
            for region in Vec::from_iter(node.regions()).into_iter().rev() {
                region.exit.values().iter().for_each(|&it| self.demand_whole(body, it));
                self.nodes(plan, matcher, &region.nodes);
            }
        }
    }

    fn operation(&mut self, plan: &Plan, matcher: &Matcher, value: Value) {
        use Opcode::*;
        let body = plan.old;
        let (Some(op), bits) = (body.op(value), self.demanded(body, value)) else { return };
        if plan.is_serial(value) {
            return op.operands.iter().for_each(|&it| self.demand_whole(body, it));
        }
        if let Some(idiom) = matcher.idiom(value, bits, self.wanted(body, value)) {
            let lane = idiom.operand_lane();
            let bits = if let Idiom::Extended(..) = idiom { bits.min(lane.bits()) } else { 64 };
            idiom.operands().into_iter().for_each(|it| self.demand(it, bits, lane));
            self.idioms.insert(value, idiom);
            return;
        }
        let constant = op.operands.get(1).and_then(|&it| body.bits(it));
        let count = constant
            .filter(|it| (0..i64::from(body.ty(value).scalar.bits())).contains(it))
            .map(|it| it as u32);
        let passed = match (op.opcode, count) {
            _ if body.ty(value).is_float() => 64,
            (And, _) if let Some(mask @ 0..) = constant => bits.min(Range::from(mask).bits()),
            (Add | Subtract | Multiply | And | Or | Xor | Select | Convert | ZeroExtend, _) => bits,
            (ShiftLeft, Some(count)) => bits.saturating_sub(count),
            (ShiftRight | ShiftRightUnsigned, Some(count)) => bits + count,
            _ => 64,
        };
        let lane = self.least(body, value);
        for (position, &operand) in op.operands.iter().enumerate() {
            self.demand(
                operand,
                if op.opcode == Select && position == 0 { 64 } else { passed },
                lane,
            );
        }
    }
}

impl Matcher<'_> {
    /// The terms of a sum over iterations, each with whether it is subtracted. A sum that fits 16
    /// bits is cheaper to take as one.
    fn summands(&self, sum: Value) -> Vec<(Value, bool)> {
        let (mut pending, mut found) = (vec![(sum, false)], Vec::new());
        while let Some((value, is_negative)) = pending.pop() {
            let is_plain = |&it: &Value| {
                !matches!(self.idiom(it, 64, Scalar::I8), Some(Idiom::Distance(Narrow::U8, _)))
            };
            let op = self.body.op(value).filter(|op| {
                (self.is_inner)(value) && matches!(op.opcode, Opcode::Add | Opcode::Subtract)
            });
            let is_short = |op: &Op| {
                self.body.range(value).is_signed_in(Scalar::I16)
                    && op.operands.iter().all(is_plain)
                    && self.body.bits(op.operands[0]).is_none()
            };
            match op.filter(|op| !is_short(op)) {
                Some(op) => pending.extend([
                    (op.operands[1], is_negative != (op.opcode == Opcode::Subtract)),
                    (op.operands[0], is_negative),
                ]),
                None if self.body.bits(value) == Some(0) => {}
                None => found.push((value, is_negative)),
            }
        }
        found
    }
}
