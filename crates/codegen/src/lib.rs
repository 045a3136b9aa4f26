//! Code generation: from a [`Program`](scoplab_ir::Program) to x86-64 assembly or wasm.

pub mod low;
mod target;

pub use target::{Cpu, FloatMode, Machine, Target};
