//! Scalar integers, and the flags.

use scoplab_ir::CompareOp;

use super::{Selector, Temp, float_suffix};
use crate::build::{mirrored, negated};
use crate::low::{Op, Opcode, Scalar, Type, Value};
use crate::x86::code::*;
use crate::x86::register::{Register, RegisterSet};

const NOT_ZERO: Condition = Condition("ne", "e");

fn condition(op: CompareOp, is_signed: bool) -> Condition {
    let code = |op| match (op, is_signed) {
        (CompareOp::Equal, _) => "e",
        (CompareOp::NotEqual, _) => "ne",
        (CompareOp::Less, true) => "l",
        (CompareOp::LessEqual, true) => "le",
        (CompareOp::Greater, true) => "g",
        (CompareOp::GreaterEqual, true) => "ge",
        (CompareOp::Less, false) => "b",
        (CompareOp::LessEqual, false) => "be",
        (CompareOp::Greater, false) => "a",
        (CompareOp::GreaterEqual, false) => "ae",
    };
    Condition(code(op), code(negated(op)))
}

/// A factor as 3, 5 or 9, which one `lea` gives, and the count of a shift after that.
fn as_scaled_sum(factor: i64) -> Option<(u8, u8)> {
    let count = factor.trailing_zeros().min(31);
    matches!(factor >> count, 3 | 5 | 9).then_some(((factor >> count) as u8, count as u8))
}

impl<'a> Selector<'a> {
    pub(super) fn integer_operation(&mut self, op: &'a Op, ty: Type) -> Temp {
        let (left, right) = (op.operands[0], op.operands[op.operands.len() - 1]);
        match op.opcode {
            Opcode::Add
                if self.body.bits(right).is_none()
                    && self.scaled(left).or(self.scaled(right)).is_some() =>
            {
                let address = self.sum_address(left, right, 0);
                self.load_address(address, ty)
            }
            Opcode::Add if let Some(sum) = self.multiple_added(op, ty) => sum,
            Opcode::Add => self.arithmetic("add", op),
            Opcode::Subtract if self.body.bits(left) == Some(0) => {
                let operand = self.temp(right);
                self.update("neg", operand, [])
            }
            Opcode::Subtract => self.arithmetic("sub", op),
            Opcode::And | Opcode::Or
                if self.interval(op).is_some()
                    && let Some(holds) = self.flags_of(op) =>
            {
                self.set_if(holds.0)
            }
            Opcode::And => self.special_and(op, ty).unwrap_or_else(|| self.arithmetic("and", op)),
            Opcode::Or => self.arithmetic("or", op),
            Opcode::Xor if self.body.bits(right) == Some(-1) => {
                let operand = self.temp(left);
                self.update("not", operand, [])
            }
            Opcode::Xor => self.arithmetic("xor", op),
            Opcode::Multiply => self.product(op, ty),
            Opcode::ShiftLeft => self.shift("shl", left, right),
            Opcode::ShiftRight if let Some(cast) = self.body.sign_extension(op) => {
                self.low_part(cast, ty)
            }
            Opcode::ShiftRight => self.shift("sar", left, right),
            Opcode::ShiftRightUnsigned => self.shift("shr", left, right),
            Opcode::RotateLeft => self.rotate(left, right),
            Opcode::TrailingZeros | Opcode::LeadingZeros | Opcode::CountOnes => {
                self.bit_count(op.opcode, left)
            }
            Opcode::ByteSwap => {
                let operand = self.temp(left);
                self.update("bswap", operand, [])
            }
            Opcode::Min | Opcode::Max => {
                let (left, right) = (self.temp(left), self.temp(right));
                self.perform(Effect::Flags, "cmp", [left.read(), right.anywhere()]);
                let test =
                    if op.opcode == Opcode::Min { CompareOp::Greater } else { CompareOp::Less };
                self.move_if(condition(test, true), right, left)
            }
            Opcode::Select => {
                let (then, otherwise) = (self.temp(op.operands[1]), self.temp(right));
                // Selections in a row share their comparison.
                let steps = self.code.steps.len();
                let shared = self.last_move_if.filter(|last| (last.0, last.2) == (left, steps));
                let holds = shared.map_or_else(|| self.flags(left), |last| last.1);
                self.last_move_if = Some((left, holds, self.code.steps.len() + 1));
                match self.body.bits(op.operands[1]) {
                    Some(_) => self.move_if(holds.negated(), otherwise, then),
                    None => self.move_if(holds, then, otherwise),
                }
            }
            Opcode::Convert if ty == Type::I32 => self.temp(left).as_type(ty),
            Opcode::Convert
                if let Some(cast) =
                    self.nearby(left).and_then(|it| self.body.sign_extension(it)) =>
            {
                self.low_part(cast, ty)
            }
            Opcode::Convert | Opcode::ZeroExtend => {
                self.extended(left, op.opcode == Opcode::Convert)
            }
            Opcode::MultiplyHigh | Opcode::MultiplyHighUnsigned if ty == Type::I32 => {
                let is_signed = op.opcode == Opcode::MultiplyHigh;
                let (left, right) =
                    (self.extended(left, is_signed), self.extended(right, is_signed));
                let product = self.update("imul", left, [right.anywhere()]);
                self.update("shr", product, [Operand::Immediate(32)]).as_type(ty)
            }
            _ => self.double_width(op, ty),
        }
    }

    /// The low bits of a value, extended by their sign.
    fn low_part(&mut self, (value, part): (Value, Scalar), ty: Type) -> Temp {
        let source = self.temp(value).sized(part.bytes(), Role::ReadAnywhere);
        self.define("movsx", ty, [source])
    }

    /// Whether the instruction behind an `I32` has cleared the upper half of its register.
    fn has_clear_top(&self, value: Value) -> bool {
        use Opcode::*;
        self.body.op(value).is_some_and(|op| {
            op.opcode.is_shift() || matches!(op.opcode, Add | Subtract | Multiply | And | Or | Xor)
        })
    }

    /// Whether an `I32` plainly has no sign, and nothing above it in its register.
    fn is_natural(&self, value: Value, depth: u32) -> bool {
        let Some(op) = self.body.op(value).filter(|_| depth > 0) else {
            return self.zero_extended.contains(&value) || self.body.bits(value) >= Some(0);
        };
        let is_natural = |&operand: &Value| self.is_natural(operand, depth - 1);
        match op.opcode {
            Opcode::And => op.operands.iter().any(is_natural),
            Opcode::Or | Opcode::Xor => op.operands.iter().all(is_natural),
            Opcode::ShiftRightUnsigned if matches!(self.body.bits(op.operands[1]), Some(1..32)) => {
                true
            }
            Opcode::ShiftRight | Opcode::ShiftRightUnsigned => is_natural(&op.operands[0]),
            Opcode::CountOnes | Opcode::Compare(_) | Opcode::CompareUnsigned(_) => true,
            _ => false,
        }
    }

    pub(super) fn extended(&mut self, value: Value, is_signed: bool) -> Temp {
        if let Some(bits) = self.body.bits(value) {
            return self.bits(Type::I64, if is_signed { bits } else { (bits as u32).into() });
        }
        let is_extended = match self.sign_extended.contains(&value) {
            true => is_signed,
            false => self.is_natural(value, 3) || (!is_signed && self.has_clear_top(value)),
        };
        if is_extended {
            return self.temp(value).as_type(Type::I64);
        }
        let (source, result) = (self.source(value), self.fresh(Type::I64));
        let (mnemonic, bytes) = if is_signed { ("movsxd", 8) } else { ("mov", 4) };
        self.emit(Instruction::new(mnemonic, [result.sized(bytes, Role::Write), source]));
        result
    }

    fn arithmetic(&mut self, mnemonic: &str, op: &Op) -> Temp {
        let (left, right, commutes) = (op.operands[0], op.operands[1], op.opcode.is_commutative());
        let (first, second) = match self.immediate(right) {
            Some(bits) => (self.temp(left), Operand::Immediate(bits)),
            None => self.sources(left, right, commutes),
        };
        let result = self.update(mnemonic, first, [second]);
        self.last().commutes = commutes;
        result
    }

    fn odd_multiple(&mut self, value: Value, factor: u8, ty: Type) -> Temp {
        let base = self.temp(value).id;
        let index = Some((Placed::new(base), factor - 1));
        self.load_address(Address { index, ..Address::from(base, 0) }, ty)
    }

    /// `10 * x + y` in two cycles, where a product alone takes three.
    fn multiple_added(&mut self, op: &Op, ty: Type) -> Option<Temp> {
        let ((value, odd, count), addend) = [0, 1].into_iter().find_map(|side| {
            let (product, addend) = (op.operands[side], op.operands[1 - side]);
            let [value, factor] = self.nearby_operands(product, Opcode::Multiply)?;
            let (odd, count) = as_scaled_sum(self.body.bits(factor)?)?;
            let pays = (1..=3).contains(&count)
                && self.uses[product] == 1
                && self.body.constant(addend).is_none();
            pays.then_some(((value, odd, count), addend))
        })?;
        let index = Some((Placed::new(self.odd_multiple(value, odd, ty).id), 1 << count));
        let address = Address { index, ..Address::from(self.temp(addend).id, 0) };
        Some(self.load_address(address, ty))
    }

    fn product(&mut self, op: &Op, ty: Type) -> Temp {
        match self.immediate(op.operands[1]) {
            Some(factor) if let Some((odd, count)) = as_scaled_sum(factor) => {
                let product = self.odd_multiple(op.operands[0], odd, ty);
                if count == 0 {
                    product
                } else {
                    self.update("shl", product, [Operand::Immediate(count.into())])
                }
            }
            Some(factor) => {
                let source = self.source(op.operands[0]);
                self.define("imul", ty, [source, Operand::Immediate(factor)])
            }
            None => self.arithmetic("imul", op),
        }
    }

    pub(super) fn shift(&mut self, mnemonic: &str, value: Value, count: Value) -> Temp {
        let value = self.temp(value);
        if let Some(count) = self.body.bits(count) {
            let count = count & i64::from(value.ty.scalar.bits() - 1);
            return self.update(mnemonic, value, [Operand::Immediate(count)]);
        }
        let count = self.temp(self.body.bare_count(count, value.ty)).as_type(value.ty);
        if self.has_avx() && mnemonic.starts_with('s') {
            return self.define(
                &format!("{mnemonic}x"),
                value.ty,
                [value.anywhere(), count.read()],
            );
        }
        let operands = [
            Operand::Register(Register::RAX, value.ty.bytes()),
            Operand::Register(Register::RCX, 1),
        ];
        let (inputs, code) = (
            [(value, Register::RAX), (count, Register::RCX)],
            vec![Instruction::new(mnemonic, operands)],
        );
        self.pinned(
            PinnedKind::Plain,
            &inputs,
            &[(value.ty, Register::RAX)],
            RegisterSet::default(),
            code,
        )[0]
    }

    /// Division and the upper half of a product, which work on `rdx:rax`.
    fn double_width(&mut self, op: &Op, ty: Type) -> Temp {
        let inputs = [
            (self.temp(op.operands[0]), Register::RAX),
            (self.temp(op.operands[1]), Register::RCX),
        ];
        let on_rcx =
            |mnemonic| Instruction::new(mnemonic, [Operand::Register(Register::RCX, ty.bytes())]);
        let code = match op.opcode {
            Opcode::Divide | Opcode::Remainder => {
                vec![
                    Instruction::new(if ty == Type::I32 { "cdq" } else { "cqo" }, []),
                    on_rcx("idiv"),
                ]
            }
            Opcode::MultiplyHigh => vec![on_rcx("imul")],
            Opcode::MultiplyHighUnsigned => vec![on_rcx("mul")],
            _ => vec![
                Instruction::new(
                    "xor",
                    [4, 4].map(|bytes| Operand::Register(Register::RDX, bytes)),
                ),
                on_rcx("div"),
            ],
        };
        let is_quotient = matches!(op.opcode, Opcode::Divide | Opcode::DivideUnsigned);
        let output = (ty, if is_quotient { Register::RAX } else { Register::RDX });
        let clobbers = [Register::RAX, Register::RDX].into_iter().collect();
        self.pinned(PinnedKind::Plain, &inputs, &[output], clobbers, code)[0]
    }

    pub(super) fn move_if(&mut self, holds: Condition, then: Temp, otherwise: Temp) -> Temp {
        let result = self.update(&format!("cmov{}", holds.0), otherwise, [then.anywhere()]);
        self.last().reads_flags = true;
        result
    }

    /// It writes one byte, and so would wait for the register's old value unless that is cleared.
    fn set_if(&mut self, code: &str) -> Temp {
        let (zero, result) = (self.bits(Type::I32, 0), self.fresh(Type::I32));
        self.emit(Instruction {
            tied: Some(zero.id),
            reads_flags: true,
            ..Instruction::new(format!("set{code}"), [result.sized(1, Role::Write)])
        });
        result
    }

    /// The 1 or 0 of a comparison or of `Any`.
    pub(super) fn truth_value(&mut self, op: &'a Op) -> Temp {
        match self.flags_of(op) {
            Some(holds) => self.set_if(holds.0),
            None => {
                // An unordered comparison sets the zero flag, and the parity flag too.
                self.compare_floats(op.operands[0], op.operands[1]);
                let is_equal = op.opcode == Opcode::Compare(CompareOp::Equal);
                let [zero, parity, join] =
                    if is_equal { ["e", "np", "and"] } else { ["ne", "p", "or"] };
                let (zero, parity) = (self.set_if(zero), self.set_if(parity));
                self.update(join, zero, [parity.read()])
            }
        }
    }

    /// Sets the flags, and gives the code under which a condition holds.
    pub(super) fn flags(&mut self, value: Value) -> Condition {
        // A test against a constant is as cheap as a test of its result, and needs no preparation.
        let is_cheap =
            |op: &&Op| op.opcode.is_comparison() && self.immediate(op.operands[1]).is_some();
        let op = self.nearby(value).or(self.body.op(value).filter(is_cheap));
        op.and_then(|op| self.flags_of(op)).unwrap_or_else(|| {
            let temp = self.temp(value);
            self.perform(Effect::Flags, "test", [temp.read(), temp.read()]);
            NOT_ZERO
        })
    }

    /// The value and the bounds, if `&` of two comparisons asks whether it lies between them, or
    /// `|` whether it does not.
    pub(super) fn interval(&self, op: &Op) -> Option<(Value, i32, i32)> {
        let (Opcode::And | Opcode::Or, &[first, second]) = (op.opcode, &op.operands[..]) else {
            return None;
        };
        let bounds = |test| {
            let Op { opcode: Opcode::Compare(test), operands, .. } = self.nearby(test)? else {
                return None;
            };
            let limit = self.immediate(operands[1])?;
            let (low, high) = match if op.opcode == Opcode::And { *test } else { negated(*test) } {
                CompareOp::Less => (i64::MIN, limit - 1),
                CompareOp::LessEqual => (i64::MIN, limit),
                CompareOp::Greater => (limit + 1, i64::MAX),
                CompareOp::GreaterEqual => (limit, i64::MAX),
                CompareOp::Equal | CompareOp::NotEqual => return None,
            };
            Some((operands[0], low, high))
        };
        let (first, second) = (bounds(first)?, bounds(second)?);
        let low = i32::try_from(first.1.max(second.1)).ok().filter(|&low| low != i32::MIN)?;
        let high = i32::try_from(first.2.min(second.2)).ok()?;
        (first.0 == second.0 && high.checked_sub(low)? >= 0).then_some((first.0, low, high))
    }

    fn flags_of(&mut self, op: &'a Op) -> Option<Condition> {
        if let Some((value, low, high)) = self.interval(op) {
            let value = self.temp(value);
            let distance = self.update("add", value, [Operand::Immediate((-low).into())]);
            let length = Operand::Immediate((high - low).into());
            self.perform(Effect::Flags, "cmp", [distance.read(), length]);
            let test =
                if op.opcode == Opcode::And { CompareOp::LessEqual } else { CompareOp::Greater };
            return Some(condition(test, false));
        }
        let (test, left, right) = match (op.opcode, &op.operands[..]) {
            (Opcode::Any, &[mask]) => {
                self.test_lanes(mask);
                return Some(NOT_ZERO);
            }
            (Opcode::Compare(test) | Opcode::CompareUnsigned(test), &[left, right]) => {
                (test, left, right)
            }
            _ => return None,
        };
        if self.body.ty(left).is_float() {
            // Only "above" is false of a NaN.
            let (test, left, right) = match test {
                CompareOp::Equal | CompareOp::NotEqual => return None,
                CompareOp::Less | CompareOp::LessEqual => (mirrored(test), right, left),
                _ => (test, left, right),
            };
            self.compare_floats(left, right);
            return Some(condition(test, false));
        }
        let masked = self.body.operands_of(left, Opcode::And).filter(|_| self.uses[left] == 1);
        let (mnemonic, operands) = match self.immediate(right) {
            Some(0)
                if let Some([value, mask]) = masked
                    && let Some(bits) = self.immediate(mask) =>
            {
                ("test", [self.temp(value).read(), Operand::Immediate(bits)])
            }
            Some(0) if let Some([value, mask]) = masked.filter(|_| self.nearby(left).is_some()) => {
                ("test", [self.temp(value).read(), self.temp(mask).read()])
            }
            Some(0) if self.foldable_load(left).is_none() => {
                ("test", [self.temp(left).read(), self.temp(left).read()])
            }
            Some(bits) => ("cmp", [self.source(left), Operand::Immediate(bits)]),
            None => ("cmp", [self.temp(left).read(), self.source(right)]),
        };
        self.perform(Effect::Flags, mnemonic, operands);
        Some(condition(test, matches!(op.opcode, Opcode::Compare(_))))
    }

    fn compare_floats(&mut self, left: Value, right: Value) {
        let (left, right) = self.sources(left, right, false);
        self.perform(
            Effect::Flags,
            &self.vex(&format!("ucomi{}", float_suffix(left.ty))),
            [left.read(), right],
        );
    }
}
