//! Operations on one vector that its machine may lack, made of those that it has.

use scoplab_ir::CompareOp;

use super::Builder;
use crate::low::*;

/// The constant that leaves the other operand of a reduction as it is.
pub(crate) fn identity(builder: &mut Builder, opcode: Opcode, ty: Type) -> Value {
    if ty.is_float() {
        let value = match opcode {
            Opcode::Multiply => 1.0,
            Opcode::Min => f64::INFINITY,
            Opcode::Max => f64::NEG_INFINITY,
            _ => -0.0,
        };
        return builder.float(ty, value);
    }
    let bits = match opcode {
        Opcode::Multiply => 1,
        Opcode::And | Opcode::MinUnsigned => -1,
        Opcode::Min => Range::signed(ty.scalar).high,
        Opcode::Max => Range::signed(ty.scalar).low,
        _ => 0,
    };
    builder.bits(ty, bits)
}

impl Builder {
    pub fn has(&self, opcode: Opcode, lane: Scalar) -> bool {
        self.target.has_vector_op(opcode, lane, lane)
    }

    /// An operation whose result has lanes as wide as its operands. A shift has a scalar count.
    pub fn emulated(&mut self, opcode: Opcode, operands: &[Value]) -> Option<Value> {
        use Opcode::*;
        let (left, right) = (operands[0], operands[operands.len() - 1]);
        let (ty, lane) = (self.ty(left), self.ty(left).scalar);
        let is_native = match ty.is_vector() {
            true => self.has(opcode, lane),
            false => !matches!(opcode, MinUnsigned | MaxUnsigned),
        };
        let is_test = opcode.is_comparison();
        match opcode {
            // A shift and a sum are faster than a product of wide lanes.
            Multiply
                if ty.is_vector()
                    && matches!(lane, Scalar::I32 | Scalar::I64)
                    && let Some(factor @ 2..) = self.body.lane_bits(right)
                    && let Some((power, join)) =
                        [(factor - 1, Add), (factor.wrapping_add(1), Subtract)]
                            .into_iter()
                            .find(|it| it.0.count_ones() == 1) =>
            {
                let raised = self.with_bits(ShiftLeft, left, power.trailing_zeros().into());
                Some(self.binary(join, raised, left))
            }
            _ if is_native => {
                Some(self.op(opcode, if is_test { ty.condition() } else { ty }, operands))
            }
            CompareUnsigned(test @ (CompareOp::LessEqual | CompareOp::GreaterEqual))
                if self.has(MinUnsigned, lane) =>
            {
                let limit = if test == CompareOp::LessEqual { MinUnsigned } else { MaxUnsigned };
                let limit = self.binary(limit, left, right);
                self.emulated(Compare(CompareOp::Equal), &[limit, left])
            }
            CompareUnsigned(test) => {
                let biased =
                    [left, right].map(|it| self.with_bits(Xor, it, -1 << (lane.bits() - 1)));
                self.emulated(Compare(test), &biased)
            }
            Min | Max | MinUnsigned | MaxUnsigned => {
                let test = if matches!(opcode, Min | MinUnsigned) {
                    CompareOp::Less
                } else {
                    CompareOp::Greater
                };
                let test =
                    if matches!(opcode, Min | Max) { Compare(test) } else { CompareUnsigned(test) };
                let is_left = self.emulated(test, operands)?;
                Some(self.select(is_left, left, right))
            }
            Magnitude => {
                let zero = self.bits(ty, 0);
                let sign = self.emulated(Compare(CompareOp::Less), &[left, zero])?;
                let flipped = self.binary(Xor, left, sign);
                Some(self.binary(Subtract, flipped, sign))
            }
            ShiftRight => {
                let count = self.body.bits(right)? & i64::from(lane.bits() - 1);
                let shifted = self.emulated(ShiftRightUnsigned, operands)?;
                let sign = 1i64 << (i64::from(lane.bits()) - 1 - count);
                let flipped = self.with_bits(Xor, shifted, sign);
                Some(self.with_bits(Subtract, flipped, sign))
            }
            ShiftLeft if self.body.bits(right) == Some(1) => Some(self.binary(Add, left, left)),
            ShiftLeft | ShiftRightUnsigned => {
                let count = self.body.bits(right)? & 7;
                let words = self.bitcast(left, Scalar::I16);
                let shifted = self.with_bits(opcode, words, count);
                let bytes = self.bitcast(shifted, lane);
                Some(self.with_bits(
                    And,
                    bytes,
                    if opcode == ShiftLeft { 0xFF << count } else { 0xFF >> count },
                ))
            }
            CountOnes => {
                let counts = self.ones_in_bytes(left)?;
                let mut counts = self.bitcast(counts, lane);
                for bits in [8, 16, 32].into_iter().filter(|&bits| bits < lane.bits()) {
                    let upper = self.with_bits(ShiftRightUnsigned, counts, bits.into());
                    counts = self.binary(Add, counts, upper);
                }
                Some(self.with_bits(And, counts, 0xFF))
            }
            TrailingZeros => {
                let (below, zeros) = (self.with_bits(Add, left, -1), self.with_bits(Xor, left, -1));
                let trailing = self.binary(And, below, zeros);
                self.emulated(CountOnes, &[trailing])
            }
            // From the exponent of half the number. Without its second bit, it cannot round up.
            LeadingZeros if lane == Scalar::I32 => {
                let [half, quarter] = [1, 2].map(|it| self.with_bits(ShiftRightUnsigned, left, it));
                let others = self.with_bits(Xor, quarter, -1);
                let sparse = self.binary(And, half, others);
                let number = self.op(Convert, ty.with_scalar(Scalar::F32), &[sparse]);
                let bits = self.bitcast(number, lane);
                let (exponent, bias) =
                    (self.with_bits(ShiftRightUnsigned, bits, 23), self.bits(ty, 127 + 30));
                let (zeros, most) = (self.binary(Subtract, bias, exponent), self.bits(ty, 31));
                self.emulated(Min, &[zeros, most])
            }
            ByteSwap if self.has(ShuffleBytes, Scalar::I8) => {
                let last = i64::from(lane.bytes()) - 1;
                let positions = self
                    .vector(Scalar::I8, (0..ty.bytes().into()).map(|byte: i64| (byte % 16) ^ last));
                let bytes = self.bitcast(left, Scalar::I8);
                let swapped = self.binary(ShuffleBytes, bytes, positions);
                Some(self.bitcast(swapped, lane))
            }
            Multiply if lane == Scalar::I64 => {
                let wide = MultiplyWide { is_signed: false };
                let uppers = [left, right].map(|it| self.with_bits(ShiftRightUnsigned, it, 32));
                let crossed =
                    [self.binary(wide, uppers[0], right), self.binary(wide, left, uppers[1])];
                let crossed = self.binary(Add, crossed[0], crossed[1]);
                let (upper, lower) =
                    (self.with_bits(ShiftLeft, crossed, 32), self.binary(wide, left, right));
                Some(self.binary(Add, lower, upper))
            }
            _ => None,
        }
    }

    /// The bits that are set in each byte of a vector, counted in twos, fours and eights.
    pub fn ones_in_bytes(&mut self, vector: Value) -> Option<Value> {
        use Opcode::*;
        let bytes = self.bitcast(vector, Scalar::I8);
        if self.has(CountOnes, Scalar::I8) {
            return Some(self.op(CountOnes, self.ty(bytes), &[bytes]));
        }
        let shifted = |this: &mut Self, value, count| {
            let count = this.bits(Type::I32, count);
            this.emulated(ShiftRightUnsigned, &[value, count])
        };
        if self.has(ShuffleBytes, Scalar::I8)
            && self.ty(bytes).bytes() >= 16
            && self.target.machine.has_avx()
        {
            let table = self.vector(
                Scalar::I8,
                (0..self.ty(bytes).lanes).map(|it| (it % 16).count_ones().into()),
            );
            let nibbles = [self.with_bits(And, bytes, 15), shifted(self, bytes, 4)?];
            let [lower, upper] = nibbles.map(|nibble| self.binary(ShuffleBytes, table, nibble));
            return Some(self.binary(Add, lower, upper));
        }
        [(1, 0x55), (2, 0x33), (4, 0x0F)].into_iter().try_fold(bytes, |counts, (bits, mask)| {
            let [lower, upper] =
                [counts, shifted(self, counts, bits)?].map(|it| self.with_bits(And, it, mask));
            Some(self.binary(Add, lower, upper))
        })
    }

    /// Joins two partial results, which may be vectors.
    pub fn combine(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        if let Some(joined) = self.emulated(opcode, &[left, right]) {
            return joined;
        }
        let ty = self.ty(left);
        let lane = |lane| {
            let [left, right] =
                [left, right].map(|it| self.op(Opcode::Extract(lane), ty.element(), &[it]));
            self.combine(opcode, left, right)
        };
        let lanes: Vec<Value> = (0..ty.lanes).map(lane).collect();
        self.op(Opcode::Build, ty, &lanes)
    }

    /// What a partial result starts from, if it is to be combined with `first` in the end.
    pub fn partial_start(&mut self, opcode: Opcode, first: Value) -> Value {
        match opcode {
            Opcode::And | Opcode::Or | Opcode::Min | Opcode::Max => first,
            _ => identity(self, opcode, self.ty(first)),
        }
    }

    /// An `I32` as a cast to a narrow type leaves it.
    pub fn wrapped(&mut self, value: Value, narrow: Narrow) -> Value {
        let unused = i64::from(32 - narrow.lane().bits());
        if !narrow.is_signed() {
            return self.with_bits(Opcode::And, value, Range::of_narrow(narrow).high);
        }
        let raised = self.with_bits(Opcode::ShiftLeft, value, unused);
        self.with_bits(Opcode::ShiftRight, raised, unused)
    }
}
