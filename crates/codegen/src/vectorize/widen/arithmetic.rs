//! The operations of a widened body.

use scoplab_ir::CompareOp;

use super::Widener;
use super::values::{ALL_BITS, Wide};
use crate::build::Emit;
use crate::low::*;

/// Integers of at most so many bits divide exactly as `float`s.
const BITS_OF_A_FLOAT: u32 = 24;

impl Widener<'_, '_> {
    pub(super) fn widen(&mut self, old: Value) -> Wide {
        let (body, ty) = (self.plan.old, self.plan.old.ty(old));
        if self.plan.is_serial(old) {
            if let Some(parts) = self.scanned(old) {
                return Wide::data(parts);
            } else if !self.follows_from_scans(old, 0) {
                return Wide::data(self.gather(ty.scalar, |this, lane| this.lane(old, lane)));
            }
        }
        let Some(op) = body.op(old) else { return self.handed_on(old) };
        let is_on_floats = ty.is_float() || body.ty(op.operands[0]).is_float();
        self.on_masks(op)
            .or_else(|| self.idiom(old))
            .or_else(|| {
                if is_on_floats { self.on_floats(op, ty.scalar) } else { self.on_integers(old, op) }
            })
            .unwrap_or_else(|| {
                let demanded = self.plan.widths.demanded(body, old);
                let valid = if demanded == ty.scalar.bits() { ALL_BITS } else { demanded };
                Wide { valid, ..self.lane_by_lane(op, ty) }
            })
    }

    /// Logic on conditions.
    fn on_masks(&mut self, op: &Op) -> Option<Wide> {
        let plan = self.plan;
        op.operands.iter().all(|&operand| plan.is_condition(operand)).then_some(())?;
        let mut lane = None;
        for &operand in op.operands.iter().filter(|&&it| !plan.is_uniform(it)) {
            let wide = self.whole(operand);
            lane = lane.or(wide.is_mask.then(|| self.scalar_of(&wide.parts)));
        }
        let lane = lane?;
        match (op.opcode, &op.operands[..]) {
            (Opcode::And | Opcode::Or | Opcode::Xor, &[left, right]) => {
                let (left, right) =
                    (self.condition_for(left, lane), self.condition_for(right, lane));
                Some(self.combined(op.opcode, &left, &right))
            }
            (Opcode::Compare(test @ (CompareOp::Equal | CompareOp::NotEqual)), &[left, right]) => {
                let (left, right) =
                    (self.condition_for(left, lane), self.condition_for(right, lane));
                let differs = self.combined(Opcode::Xor, &left, &right);
                Some(if test == CompareOp::Equal { self.inverted(&differs) } else { differs })
            }
            (Opcode::Select, &[condition, then, otherwise]) => {
                let [condition, then, otherwise] =
                    [condition, then, otherwise].map(|it| self.condition_for(it, lane));
                let (then, otherwise) = (self.fitted(&then, lane), self.fitted(&otherwise, lane));
                Some(Wide::mask(self.blend(&condition, &then, &otherwise)))
            }
            _ => None,
        }
    }

    fn on_floats(&mut self, op: &Op, to: Scalar) -> Option<Wide> {
        let (target, first) = (self.plan.target, op.operands[0]);
        let from = self.plan.old.ty(first).scalar;
        if op.opcode == Opcode::Select {
            let (then, otherwise) = (self.data(op.operands[1]), self.data(op.operands[2]));
            let mask = self.condition_for(first, to);
            return Some(Wide::data(self.blend(&mask, &then, &otherwise)));
        }
        if op.opcode == Opcode::Convert && !from.is_float() {
            return self.float_of_integer(first, to).map(Wide::data);
        }
        if let Opcode::Math(function) = op.opcode
            && crate::has_elementary(target, function)
        {
            let operands: Vec<Vec<Value>> = op.operands.iter().map(|&it| self.data(it)).collect();
            let part = |position: usize| {
                let vectors: Operands = operands.iter().map(|parts| parts[position]).collect();
                self.builder().elementary(function, &vectors)
            };
            return (0..operands[0].len()).map(part).collect::<Option<_>>().map(Wide::data);
        }
        target.has_vector_op(op.opcode, from, to).then_some(())?;
        let operands: Vec<Vec<Value>> = op.operands.iter().map(|&it| self.data(it)).collect();
        let operands: Vec<&[Value]> = operands.iter().map(Vec::as_slice).collect();
        Some(match op.opcode {
            Opcode::Convert => Wide::data(self.builder().converted(op.opcode, operands[0], to)),
            Opcode::Compare(_) => Wide::mask(self.lanewise(op.opcode, from.integer(), &operands)),
            opcode => Wide::data(self.lanewise(opcode, to, &operands)),
        })
    }

    fn float_of_integer(&mut self, value: Value, to: Scalar) -> Option<Vec<Value>> {
        let range = self.plan.old.range(value);
        let from = if range.is_signed_in(Scalar::I32) { Scalar::I32 } else { Scalar::I64 };
        if self.plan.target.has_vector_op(Opcode::Convert, from, to) {
            let parts = self.at(value, from);
            return Some(self.builder().converted(Opcode::Convert, &parts, to));
        }
        let parts = range.is_unsigned_in(Scalar::I32).then(|| self.at(value, Scalar::I32))?;
        Some(self.float_of_unsigned(&parts, to))
    }

    /// Both halves convert exactly, so only their sum is rounded.
    fn float_of_unsigned(&mut self, parts: &[Value], to: Scalar) -> Vec<Value> {
        let halves = [
            self.with_bits(Opcode::ShiftRightUnsigned, parts, 16),
            self.with_bits(Opcode::And, parts, 0xFFFF),
        ];
        let [upper, lower] =
            halves.map(|half| self.builder().converted(Opcode::Convert, &half, to));
        let scale = self.builder().float(Type { scalar: to, lanes: 1 }, 65536.0);
        let scale = self.splat(scale);
        let upper = self.lanewise(Opcode::Multiply, to, &[&upper, &scale]);
        self.lanewise(Opcode::Add, to, &[&upper, &lower])
    }

    /// Narrowing costs instructions, so lanes stay as wide as the narrowest operand has them.
    fn on_integers(&mut self, old: Value, op: &Op) -> Option<Wide> {
        use Opcode::*;
        let (plan, body, first) = (self.plan, self.plan.old, op.operands[0]);
        if op.opcode.is_division() {
            return self.quotient(op);
        }
        let is_test = op.opcode.is_comparison();
        let whole = body.ty(if is_test { first } else { old }).scalar;
        let values = match op.opcode {
            Select => &op.operands[1..],
            opcode if opcode.is_shift() => &op.operands[..1],
            _ => &op.operands[..],
        };
        let held: Vec<(Option<Scalar>, u32)> = values.iter().map(|&it| self.held(it)).collect();
        let mut offered = held.iter().filter_map(|it| it.0).min();
        if op.opcode == Select && offered.is_none() {
            offered = self.held(first).0;
        }
        let floor = if self.narrows() { Scalar::I8 } else { Scalar::I32 };
        let widest = if matches!(op.opcode, Convert | ZeroExtend) { Scalar::I32 } else { whole };
        let lane = plan
            .widths
            .least(body, old)
            .max(offered.unwrap_or(plan.narrowest))
            .max(floor)
            .min(widest);
        let mut valid = held.iter().map(|it| it.1).min().unwrap_or(ALL_BITS);
        let operands: Vec<Vec<Value>> = values.iter().map(|&it| self.at(it, lane)).collect();
        // Narrow lanes without a sign must be compared as such.
        let has_no_sign =
            lane < whole && values.iter().any(|&it| !body.range(it).is_signed_in(lane));
        let constant = op.operands.get(1).and_then(|&it| body.bits(it));
        let operands: Vec<&[Value]> = operands.iter().map(Vec::as_slice).collect();
        let parts = match op.opcode {
            Convert | ZeroExtend => operands[0].to_vec(),
            Select => {
                let mask = self.condition_for(first, lane);
                self.blend(&mask, operands[0], operands[1])
            }
            Compare(test) | CompareUnsigned(test) => {
                let is_ordering = !matches!(test, CompareOp::Equal | CompareOp::NotEqual);
                let opcode = if is_ordering && (has_no_sign || op.opcode != Compare(test)) {
                    CompareUnsigned(test)
                } else {
                    Compare(test)
                };
                return self.emulated(opcode, &operands).map(Wide::mask);
            }
            Min if has_no_sign => self.emulated(MinUnsigned, &operands)?,
            Max if has_no_sign => self.emulated(MaxUnsigned, &operands)?,
            And if let Some(mask) = constant => {
                let ones = mask.trailing_ones();
                if ones >= plan.widths.demanded(body, old) && ones < lane.bits() {
                    return Some(Wide {
                        valid: valid.min(ones),
                        ..Wide::data(operands[0].to_vec())
                    });
                }
                valid =
                    if mask >= 0 && valid >= Range::from(mask).bits() { ALL_BITS } else { valid };
                self.emulated(And, &operands)?
            }
            opcode if opcode.is_shift() => {
                let is_natural = has_no_sign || body.range(first).is_unsigned_in(lane);
                let opcode =
                    if opcode == ShiftRight && is_natural { ShiftRightUnsigned } else { opcode };
                let holds_all = lane == whole
                    || (body.range(first).bits() <= lane.bits()
                        && (opcode == ShiftRight || body.range(first).low >= 0));
                if valid < ALL_BITS || (opcode != ShiftLeft && !holds_all) {
                    let count = constant.map_or(0, |it| it as u32 % whole.bits());
                    valid = if opcode == ShiftLeft {
                        valid + count
                    } else {
                        valid.min(lane.bits()) - count.min(valid)
                    }
                    .min(ALL_BITS - 1);
                }
                self.shifted(opcode, operands[0], [first, op.operands[1]])?
            }
            opcode => self.emulated(opcode, &operands)?,
        };
        let holds_all = lane == whole || body.range(old).bits() <= lane.bits();
        let valid =
            if valid >= lane.bits() && holds_all { ALL_BITS } else { valid.min(lane.bits()) };
        Some(Wide { valid, ..Wide::data(parts) })
    }

    fn shifted(
        &mut self,
        opcode: Opcode,
        parts: &[Value],
        [value, count]: [Value; 2],
    ) -> Option<Vec<Value>> {
        let lane = self.scalar_of(parts);
        let by_lane = self.plan.target.has_lane_shift(opcode, lane);
        if lane == Scalar::I16 && !by_lane && !self.plan.is_uniform(count) {
            return self.shifted_shorts(opcode, parts, [value, count]);
        }
        // A count in every lane is set up once, and a single one for each shift.
        let is_variable = self.plan.old.bits(count).is_none() && !lane.is_narrow();
        if !self.plan.is_uniform(count) || (by_lane && is_variable) {
            let counts = by_lane.then(|| self.at(count, lane))?;
            return Some(self.lanewise(opcode, lane, &[parts, &counts]));
        }
        let count = self.copier.get(count);
        let count = self.builder().convert(count, lane.max(Scalar::I32));
        self.emulated(opcode, &[parts, &vec![count; parts.len()]])
    }

    /// By counts below 16 that differ between the lanes, which no instruction takes.
    fn shifted_shorts(
        &mut self,
        opcode: Opcode,
        parts: &[Value],
        [value, count]: [Value; 2],
    ) -> Option<Vec<Value>> {
        let ty = self.builder().ty(parts[0]);
        let is_left = opcode == Opcode::ShiftLeft;
        let is_small =
            self.plan.old.range(value).is_within(Range { low: 0, high: i16::MAX.into() });
        if (is_left || is_small) && ty.bytes() >= 16 && self.machine().has_avx() {
            let (counts, builder) = (self.at(count, Scalar::I16), self.builder());
            let powers =
                (0..ty.bytes()).map(|byte| if byte % 16 < 8 { 1 << (byte % 8) } else { 0 });
            let powers = builder.vector(Scalar::I8, powers);
            let shifted = |(&part, count): (&Value, Value)| {
                // A product with `2^count`, or the upper half of `2 * part * 2^(15 - count)`. The
                // factor's upper byte lies eight places on in the table.
                let both = builder.with_bits(Opcode::Multiply, count, 0x0101);
                let positions =
                    builder.with_bits(Opcode::Xor, both, if is_left { 0x0800 } else { 0x070F });
                let positions = builder.bitcast(positions, Scalar::I8);
                let factor = builder.binary(Opcode::ShuffleBytes, powers, positions);
                let factor = builder.bitcast(factor, Scalar::I16);
                if is_left {
                    return builder.binary(Opcode::Multiply, part, factor);
                }
                let doubled = builder.binary(Opcode::Add, part, part);
                builder.binary(Opcode::MultiplyHighUnsigned, doubled, factor)
            };
            return Some(parts.iter().zip(counts).map(shifted).collect());
        }
        self.plan.target.has_lane_shift(opcode, Scalar::I32).then_some(())?;
        let is_signed = opcode == Opcode::ShiftRight;
        let range =
            if is_signed { Range::signed(Scalar::I16) } else { Range::unsigned(Scalar::I16) };
        let wide = self.builder().resized(parts, Scalar::I32, Some(range));
        let shifted = self.shifted(opcode, &wide, [value, count])?;
        let range = (opcode != Opcode::ShiftLeft).then_some(range);
        Some(self.builder().resized(&shifted, Scalar::I16, range))
    }

    /// Lanes cannot divide integers, but the quotient of two as `double`s truncates to the true one.
    /// A lane that does not run may divide by zero, which does no harm there.
    fn quotient(&mut self, op: &Op) -> Option<Wide> {
        let (body, [left, right]) = (self.plan.old, [op.operands[0], op.operands[1]]);
        let range = body.range(left).union(body.range(right));
        let is_signed = range.low >= 0 || matches!(op.opcode, Opcode::Divide | Opcode::Remainder);
        // The quotient of the least `int` and -1 fits only a `long`.
        let fits = range.is_signed_in(Scalar::I32)
            && (body.ty(left) == Type::I32 || range.low > i32::MIN.into());
        (is_signed && fits).then_some(())?;
        let float = if range.signed_bits() <= BITS_OF_A_FLOAT { Scalar::F32 } else { Scalar::F64 };
        let [left, right] = [left, right].map(|it| self.at(it, Scalar::I32));
        let floats =
            [&left, &right].map(|parts| self.builder().converted(Opcode::Convert, parts, float));
        let quotient = self.lanewise(Opcode::Divide, float, &[&floats[0], &floats[1]]);
        let quotient = self.builder().converted(Opcode::Convert, &quotient, Scalar::I32);
        if matches!(op.opcode, Opcode::Divide | Opcode::DivideUnsigned) {
            return Some(Wide::data(quotient));
        }
        let multiple = self.lanewise(Opcode::Multiply, Scalar::I32, &[&quotient, &right]);
        Some(Wide::data(self.lanewise(Opcode::Subtract, Scalar::I32, &[&left, &multiple])))
    }

    fn lane_by_lane(&mut self, op: &Op, ty: Type) -> Wide {
        let mask = self.mask.clone().filter(|_| self.plan.old.may_trap(op, ty));
        Wide::data(self.gather(ty.scalar, |this, lane| {
            let mut operands: Operands =
                op.operands.iter().map(|&it| this.lane(it, lane)).collect();
            // Lanes that do not run divide by one.
            if let Some(mask) = &mask {
                let (runs, one) = (this.is_set(mask, lane), this.builder().bits(ty, 1));
                operands[1] = this.builder().select(runs, operands[1], one);
            }
            this.builder().op(op.opcode, ty, &operands)
        }))
    }
}
