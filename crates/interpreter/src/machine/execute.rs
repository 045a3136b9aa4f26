//! The inner loop: everything up to the next [`MachineOp`].

use scoplab_ir::{BinaryOp, FloatType, IntType, VarId};
use scoplab_library::math;

use crate::code::{Location, MachineOp, Op, Reg, WINDOW};
use crate::memory::{BadAccess, Memory};
use crate::scalar::{self, single};

/// Why the loop ended; the position is then that of the operation.
pub enum Pause {
    Return(Option<Reg>),
    Machine(MachineOp),
    Access(BadAccess),
    Undefined(String),
    Unset(VarId),
    OutOfSteps,
}

pub struct Registers<'a>(pub &'a mut [u64; WINDOW]);

impl Registers<'_> {
    #[inline(always)]
    fn get(&self, register: Reg) -> u64 {
        self.0[usize::from(register)]
    }

    #[inline(always)]
    fn set(&mut self, register: Reg, word: u64) {
        self.0[usize::from(register)] = word;
    }

    #[inline(always)]
    fn address(&self, location: Location, bytes: u64) -> u64 {
        self.get(location.base).wrapping_add(self.get(location.index).wrapping_mul(bytes))
    }
}

/// Steps are charged at backward jumps, by their length.
pub fn execute(
    ops: &[Op],
    mut registers: Registers,
    memory: &mut Memory,
    position: &mut usize,
    steps_left: &mut i64,
) -> Pause {
    let (mut current, mut steps) = (*position, *steps_left);
    let pause = 'run: loop {
        macro_rules! integer {
            ($op:expr, $ty:expr, $result:expr, $left:expr, $right:expr) => {{
                let (left, right) = (registers.get($left), registers.get($right));
                match scalar::integer($op, $ty, left, right) {
                    Some(word) => registers.set($result, word),
                    None => break 'run Pause::Undefined(scalar::explain($op, $ty, left, right)),
                }
            }};
        }
        macro_rules! real {
            ($read:expr, $result:ident = $left:ident $op:tt $right:ident) => {{
                let value = $read(registers.get($left)) $op $read(registers.get($right));
                registers.set($result, value.to_bits().into());
            }};
        }
        macro_rules! access {
            ($ty:ty, $location:expr, $write:expr, |$address:ident| $attempt:expr) => {{
                let length = size_of::<$ty>() as u64;
                let $address = registers.address($location, length);
                let refused = BadAccess { address: $address, length, write: $write };
                match $attempt {
                    Some(result) => result,
                    None => break 'run Pause::Access(refused),
                }
            }};
        }
        macro_rules! load {
            ($ty:ty, $result:expr, $location:expr, $lenient:expr) => {{
                let bytes =
                    access!($ty, $location, false, |address| memory.load(address, $lenient));
                registers.set($result, <$ty>::from_le_bytes(bytes) as u64);
            }};
        }
        macro_rules! store {
            ($ty:ty, $location:expr, $value:expr) => {{
                let bytes = (registers.get($value) as $ty).to_le_bytes();
                access!($ty, $location, true, |address| memory.store(address, bytes))
            }};
        }
        macro_rules! jump {
            ($taken:expr, $target:expr) => {
                if $taken {
                    let target = $target as usize;
                    if target <= current {
                        steps -= (current - target) as i64 + 1;
                        if steps < 0 {
                            break 'run Pause::OutOfSteps;
                        }
                    }
                    current = target;
                    continue 'run;
                }
            };
        }

        use {BinaryOp::*, IntType::*};
        match ops[current] {
            Op::Move(to, from) => registers.set(to, registers.get(from)),
            Op::AddInt(to, a, b) => integer!(Add, I32, to, a, b),
            Op::SubtractInt(to, a, b) => integer!(Subtract, I32, to, a, b),
            Op::MultiplyInt(to, a, b) => integer!(Multiply, I32, to, a, b),
            Op::AddLong(to, a, b) => integer!(Add, I64, to, a, b),
            Op::SubtractLong(to, a, b) => integer!(Subtract, I64, to, a, b),
            Op::Integer(op, ty, to, a, b) => integer!(op, ty, to, a, b),
            Op::AddDouble(to, a, b) => real!(f64::from_bits, to = a + b),
            Op::SubtractDouble(to, a, b) => real!(f64::from_bits, to = a - b),
            Op::MultiplyDouble(to, a, b) => real!(f64::from_bits, to = a * b),
            Op::DivideDouble(to, a, b) => real!(f64::from_bits, to = a / b),
            Op::AddFloat(to, a, b) => real!(single, to = a + b),
            Op::SubtractFloat(to, a, b) => real!(single, to = a - b),
            Op::MultiplyFloat(to, a, b) => real!(single, to = a * b),
            Op::DivideFloat(to, a, b) => real!(single, to = a / b),
            Op::Math(function, ty, to, operands) => {
                let words = operands.map(|operand| registers.get(operand));
                let word = match ty {
                    FloatType::F32 => math::single(function, words.map(single)).to_bits().into(),
                    FloatType::F64 => math::double(function, words.map(f64::from_bits)).to_bits(),
                };
                registers.set(to, word);
            }
            Op::Bits(function, ty, to, a) => match function.apply(ty, registers.get(a)) {
                Some(word) => registers.set(to, word),
                None => {
                    break Pause::Undefined(format!("`__builtin_{}` of 0", function.c_name(ty)));
                }
            },
            Op::Wrap(ty, to, from) => registers.set(to, scalar::wrap(ty, registers.get(from))),
            Op::Convert(old, new, to, from) => {
                match scalar::convert(old, new, registers.get(from)) {
                    Ok(word) => registers.set(to, word),
                    Err(message) => break Pause::Undefined(message),
                }
            }
            Op::Offset(to, base, [a, b, c]) => {
                let stride = registers.get(a).wrapping_mul(registers.get(b));
                let offset = stride.wrapping_mul(registers.get(c));
                registers.set(to, registers.get(base).wrapping_add(offset));
            }
            Op::Load8(to, location, lenient) => load!(u64, to, location, lenient),
            Op::LoadInt(to, location, lenient) => load!(i32, to, location, lenient),
            Op::Load(ty, to, location, lenient) => match ty {
                I8 => load!(i8, to, location, lenient),
                Bool | U8 => load!(u8, to, location, lenient),
                I16 => load!(i16, to, location, lenient),
                U16 => load!(u16, to, location, lenient),
                _ => load!(u32, to, location, lenient),
            },
            Op::Store8(location, value) => store!(u64, location, value),
            Op::Store4(location, value) => store!(u32, location, value),
            Op::Store2(location, value) => store!(u16, location, value),
            Op::Store1(location, value) => store!(u8, location, value),
            Op::Jump(target) => jump!(true, target),
            Op::JumpEqual(a, b, target) => jump!(registers.get(a) == registers.get(b), target),
            Op::JumpNotEqual(a, b, target) => jump!(registers.get(a) != registers.get(b), target),
            Op::JumpLess(a, b, target) => {
                jump!((registers.get(a) as i64) < registers.get(b) as i64, target);
            }
            Op::JumpLessEqual(a, b, target) => {
                jump!(registers.get(a) as i64 <= registers.get(b) as i64, target);
            }
            Op::JumpBelow(when, a, b, target) => {
                jump!((registers.get(a) < registers.get(b)) == when, target);
            }
            Op::JumpReal(op, ty, when, a, b, target) => {
                let [left, right] = [a, b].map(|side| scalar::real(ty, registers.get(side)));
                jump!(op.holds(left, right) == when, target);
            }
            Op::RequireValue(flag, variable) => {
                if registers.get(flag) == 0 {
                    break Pause::Unset(variable);
                }
            }
            Op::Return(value) => break Pause::Return(value),
            Op::Machine(op) => break Pause::Machine(op),
        }
        current += 1;
    };
    (*position, *steps_left) = (current, steps);
    pause
}
