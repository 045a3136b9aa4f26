//! Groups of scalar operations that one instruction does on narrow lanes.

use crate::Target;
use crate::low::*;

/// The most terms of a sum that are looked at together.
const MOST_TERMS: usize = 64;

pub(super) enum Idiom {
    /// The low bits of a value, extended by their sign.
    Extended(Value, Scalar),
    /// A value, clamped to the range of a narrow type.
    Saturated(Value, Narrow),
    /// One instruction on lanes of this width.
    Instruction(Opcode, Scalar, Vec<Value>),
    /// `(a + b) >> 1`.
    LowerAverage(Scalar, [Value; 2]),
    /// The same of signed 16-bit numbers.
    SignedAverage([Value; 2]),
    /// `|a - b|`.
    Distance(Narrow, [Value; 2]),
    /// `(a * b) >> count` of 16-bit factors, where 16 bits of the result are enough.
    Scaled { factors: [Value; 2], count: i64, is_signed: bool },
    /// A 32-bit sum of products of 16-bit factors, two at a time, and of other terms.
    Products { products: Vec<[Value; 2]>, others: Vec<Value> },
}

impl Idiom {
    pub fn operands(&self) -> Vec<Value> {
        match self {
            Idiom::Extended(value, _) | Idiom::Saturated(value, _) => vec![*value],
            Idiom::Instruction(.., operands) => operands.clone(),
            Idiom::LowerAverage(_, pair)
            | Idiom::SignedAverage(pair)
            | Idiom::Distance(_, pair)
            | Idiom::Scaled { factors: pair, .. } => pair.to_vec(),
            Idiom::Products { products, others } => [products.concat(), others.clone()].concat(),
        }
    }

    /// The lanes in which it wants its operands.
    pub fn operand_lane(&self) -> Scalar {
        match *self {
            Idiom::Extended(_, lane)
            | Idiom::Instruction(_, lane, _)
            | Idiom::LowerAverage(lane, _) => lane,
            Idiom::Saturated(_, narrow) => Scalar::holding(16 * narrow.bytes()),
            Idiom::Distance(narrow, _) => narrow.lane(),
            Idiom::SignedAverage(_) | Idiom::Scaled { .. } | Idiom::Products { .. } => Scalar::I16,
        }
    }
}

pub(super) struct Matcher<'a> {
    pub body: &'a Body,
    pub target: Target,
    /// Whether a value differs between lanes and has one use.
    pub is_inner: &'a dyn Fn(Value) -> bool,
}

impl Matcher<'_> {
    /// Of the value, only the `demanded` low bits are read, and some user wants `wanted` lanes.
    pub fn idiom(&self, value: Value, demanded: u32, wanted: Scalar) -> Option<Idiom> {
        let (op, ty) = (self.body.op(value)?, self.body.ty(value));
        match op.opcode {
            _ if ty.is_float() => None,
            _ if let Some((source, lane)) = self.body.sign_extension(op) => {
                Some(Idiom::Extended(source, lane))
            }
            Opcode::Max if let Some(source) = self.body.magnitude_of(op) => self.magnitude(source),
            Opcode::Min | Opcode::Max => self.saturation(value, wanted),
            Opcode::ShiftRight | Opcode::ShiftRightUnsigned => {
                let (shifted, count) = (op.operands[0], self.body.bits(op.operands[1])?);
                let bits = demanded.min(self.body.range(value).bits());
                let is_arithmetic =
                    op.opcode == Opcode::ShiftRight || self.body.range(shifted).low >= 0;
                self.average(shifted, count, is_arithmetic)
                    .or_else(|| self.scaled(shifted, count, is_arithmetic, op.opcode, bits))
            }
            Opcode::Multiply if demanded.min(self.body.range(value).bits()) > 32 => {
                self.wide_product(op)
            }
            Opcode::Add if ty == Type::I32 && demanded.min(self.body.range(value).bits()) > 16 => {
                self.products(value)
            }
            _ => None,
        }
    }

    /// The narrowest type that holds both.
    fn common_type(&self, pair: [Value; 2]) -> Option<Narrow> {
        let range = self.body.range(pair[0]).union(self.body.range(pair[1]));
        [Narrow::U8, Narrow::I8, Narrow::I16, Narrow::U16]
            .into_iter()
            .find(|&it| range.is_within(Range::of_narrow(it)))
    }

    fn magnitude(&self, source: Value) -> Option<Idiom> {
        let pair = self.body.operands_of(source, Opcode::Subtract);
        if let Some((pair, narrow)) = pair.and_then(|pair| Some((pair, self.common_type(pair)?))) {
            return Some(Idiom::Distance(narrow, pair));
        }
        let lane = Scalar::holding(self.body.range(source).signed_bits());
        Some(Idiom::Instruction(Opcode::Magnitude, lane, vec![source]))
    }

    fn saturation(&self, mut value: Value, wanted: Scalar) -> Option<Idiom> {
        let (mut low, mut high) = (None, None);
        for _ in 0..2 {
            let Some(op) = self.body.op(value).filter(|op| op.operands.len() == 2) else { break };
            let limit = match op.opcode {
                Opcode::Min => &mut high,
                Opcode::Max => &mut low,
                _ => break,
            };
            let Some(bits) = self.body.bits(op.operands[1]).filter(|_| limit.is_none()) else {
                break;
            };
            (*limit, value) = (Some(bits), op.operands[0]);
        }
        low.or(high)?;
        let range = self.body.range(value);
        let clamps_to = |narrow: &Narrow| {
            let own = Range::of_narrow(*narrow);
            low.map_or(range.low >= own.low, |it| it == own.low)
                && high.map_or(range.high <= own.high, |it| it == own.high)
        };
        let narrow =
            [Narrow::U8, Narrow::I8, Narrow::I16, Narrow::U16].into_iter().find(clamps_to)?;
        let (is_signed, lane) = (narrow.is_signed(), narrow.lane());
        let holds = |pair: &[Value; 2]| {
            pair.iter().all(|&it| self.body.range(it).is_within(Range::of_narrow(narrow)))
        };
        for (plain, saturating) in [
            (Opcode::Add, Opcode::AddSaturated { is_signed }),
            (Opcode::Subtract, Opcode::SubtractSaturated { is_signed }),
        ] {
            if let Some(pair) = self.body.operands_of(value, plain).filter(holds) {
                return Some(Idiom::Instruction(saturating, lane, pair.to_vec()));
            }
        }
        let can_pack = self.target.has_vector_op(
            Opcode::Pack { is_signed },
            Scalar::holding(2 * lane.bits()),
            lane,
        );
        // What fits the lanes already needs only a limit.
        (can_pack && !range.is_signed_in(lane) && wanted <= lane && range.is_signed_in(Scalar::I32))
            .then_some(Idiom::Saturated(value, narrow))
    }

    /// The terms of a sum, as far as nothing else reads its parts.
    pub fn terms(&self, sum: Value) -> Vec<Value> {
        let (mut pending, mut terms) = (vec![sum], Vec::new());
        while let Some(value) = pending.pop() {
            let is_open = (value == sum || (self.is_inner)(value))
                && terms.len() + pending.len() < MOST_TERMS;
            match self.body.operands_of(value, Opcode::Add).filter(|_| is_open) {
                Some([left, right]) => pending.extend([right, left]),
                None => terms.push(value),
            }
        }
        terms
    }

    fn average(&self, sum: Value, count: i64, is_arithmetic: bool) -> Option<Idiom> {
        let (constants, terms): (Vec<Value>, Vec<Value>) =
            self.terms(sum).into_iter().partition(|&it| self.body.bits(it).is_some());
        let pair: [Value; 2] = terms.try_into().ok().filter(|_| count == 1)?;
        let range = self.body.range(pair[0]).union(self.body.range(pair[1]));
        if range.low < 0 {
            let fits = |range: Range| range.is_signed_in(Scalar::I16);
            let needs_more = fits(range) && !fits(self.body.range(sum));
            return (is_arithmetic && needs_more && constants.is_empty())
                .then_some(Idiom::SignedAverage(pair));
        }
        let lane =
            [Scalar::I8, Scalar::I16].into_iter().find(|&lane| range.is_unsigned_in(lane))?;
        match constants[..] {
            _ if self.body.range(sum).is_unsigned_in(lane) => None,
            [] => Some(Idiom::LowerAverage(lane, pair)),
            [one] if self.body.bits(one) == Some(1) => {
                Some(Idiom::Instruction(Opcode::Average, lane, pair.to_vec()))
            }
            _ => None,
        }
    }

    /// The factors of a product if both are signed 16-bit numbers.
    pub fn short_factors(&self, product: Value) -> Option<[Value; 2]> {
        let factors = self.body.operands_of(product, Opcode::Multiply);
        factors.filter(|factors| {
            factors.iter().all(|&it| self.body.range(it).is_signed_in(Scalar::I16))
        })
    }

    /// `bits` of the result matter.
    fn scaled(
        &self,
        shifted: Value,
        count: i64,
        is_arithmetic: bool,
        opcode: Opcode,
        bits: u32,
    ) -> Option<Idiom> {
        let has = |opcode| self.target.has_vector_op(opcode, Scalar::I16, Scalar::I16);
        (bits <= 16
            && (1..32).contains(&count)
            && self.body.range(shifted).bits() > 16
            && has(Opcode::MultiplyHigh))
        .then_some(())?;
        if let Some([product, half]) = self.body.operands_of(shifted, Opcode::Add) {
            let is_rounded = (self.body.bits(half), count) == (Some(1 << 14), 15)
                && has(Opcode::MultiplyRounded);
            let factors = self.short_factors(product).filter(|_| is_rounded)?;
            return Some(Idiom::Instruction(
                Opcode::MultiplyRounded,
                Scalar::I16,
                factors.to_vec(),
            ));
        }
        let factors: [Value; 2] = self.body.operands_of(shifted, Opcode::Multiply)?;
        let is_unsigned = factors.iter().all(|&it| self.body.range(it).is_unsigned_in(Scalar::I16))
            && (opcode == Opcode::ShiftRightUnsigned || self.body.range(shifted).low >= 0);
        (is_unsigned || (is_arithmetic && self.short_factors(shifted).is_some()))
            .then_some(Idiom::Scaled { factors, count, is_signed: !is_unsigned })
    }

    fn wide_product(&self, op: &Op) -> Option<Idiom> {
        let range = self.body.range(op.operands[0]).union(self.body.range(op.operands[1]));
        let is_signed = !range.is_unsigned_in(Scalar::I32);
        let opcode = Opcode::MultiplyWide { is_signed };
        let fits = !is_signed || range.is_signed_in(Scalar::I32);
        (fits && self.target.has_vector_op(opcode, Scalar::I64, Scalar::I64))
            .then(|| Idiom::Instruction(opcode, Scalar::I64, op.operands.to_vec()))
    }

    fn products(&self, sum: Value) -> Option<Idiom> {
        let (mut products, mut others) = (Vec::new(), Vec::new());
        for term in self.terms(sum) {
            match self.short_factors(term).filter(|_| (self.is_inner)(term)) {
                Some(factors) => products.push((term, factors)),
                None => others.push(term),
            }
        }
        let paired = products.len() & !1;
        others.extend(products.drain(paired..).map(|odd| odd.0));
        (!products.is_empty()).then(|| Idiom::Products {
            products: products.into_iter().map(|it| it.1).collect(),
            others,
        })
    }
}
