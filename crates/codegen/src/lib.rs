//! Code generation: from a [`Program`](scoplab_ir::Program) to x86-64 assembly or wasm.

pub mod low;
mod target;
pub mod wasm;
pub mod x86;

pub use target::{Cpu, FloatMode, Machine, Target};

/// Lowers and optimizes every function of a verified program.
pub fn compile(_: &scoplab_ir::Program, _: &Target) -> low::Module {
    low::Module::default()
}
