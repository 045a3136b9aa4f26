//! How a wasm module reaches the library.
//!
//! From the module [`MATH`] it imports functions of `math.h` with their own signatures. From
//! [`LIBRARY`] it imports every other function without a definition as `(i32) -> i64`: the
//! parameter counts the arguments, which lie at [`ARGUMENTS`], and the result is the value's bits.
//!
//! Its memory holds, in this order: the arguments, the stack, the globals and the heap.

mod heap;
mod process;

use std::ops::Range;

pub use heap::Heap;
pub use process::{Callee, Instance, Process, Returned, State};
use scoplab_ir::FunctionId;

use crate::Value;

pub const LIBRARY: &str = "c";
pub const MATH: &str = "math";
/// Imported from the library, and called when the stack is full.
pub const STACK_OVERFLOW: &str = "__stack_overflow";

// The exports, beside functions of external linkage. No C name has a hyphen.
pub const MEMORY: &str = "c-memory";
pub const TABLE: &str = "c-functions";
pub const STACK_POINTER: &str = "c-stack-pointer";
pub const HEAP_START: &str = "c-heap-start";

pub const ARGUMENTS: u32 = 1 << 16;
/// An argument is eight bytes for its value, then one for its [`Kind`].
pub const ARGUMENT_BYTES: u32 = 16;
pub const STACK: Range<u32> = 1 << 20..65 << 20;
/// No object ends above this address.
pub const MEMORY_LIMIT: u32 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Int,
    Long,
    Float,
    Double,
}

/// A function's place in the table.
pub fn function_pointer(function: FunctionId) -> u32 {
    function.0 + 1
}

/// The bytes of an argument.
pub fn encoded(argument: Value) -> [u8; ARGUMENT_BYTES as usize] {
    let kind = match argument {
        Value::Int(_) => Kind::Int,
        Value::Long(_) => Kind::Long,
        Value::Float(_) => Kind::Float,
        Value::Double(_) => Kind::Double,
    };
    (u128::from(argument.bits()) | (kind as u128) << 64).to_le_bytes()
}

/// Decodes the bytes at [`ARGUMENTS`].
pub fn arguments(bytes: &[u8]) -> Vec<Value> {
    let decode = |argument: &[u8; ARGUMENT_BYTES as usize]| {
        let bits = u128::from_le_bytes(*argument) as u64;
        match argument[8] {
            kind if kind == Kind::Int as u8 => Value::Int(bits as i32),
            kind if kind == Kind::Float as u8 => Value::Float(f32::from_bits(bits as u32)),
            kind if kind == Kind::Double as u8 => Value::Double(f64::from_bits(bits)),
            _ => Value::Long(bits),
        }
    };
    bytes.as_chunks().0.iter().map(decode).collect()
}
