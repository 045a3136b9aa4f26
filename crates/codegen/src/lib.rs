//! Code generation: from a [`Program`](scoplab_ir::Program) to x86-64 assembly or wasm.

mod build;
pub mod low;
mod lower;
mod optimize;
mod target;
mod vectorize;
pub mod wasm;
pub mod x86;

pub use target::{Cpu, FloatMode, Machine, Target};

/// Lowers and optimizes every function of a verified program.
pub fn compile(program: &scoplab_ir::Program, target: &Target) -> low::Module {
    optimize::optimize(lower::lower(program, *target), program, *target, true)
}

/// As [`compile`], but no loop is unrolled, so that a listing has the loops of the source.
pub fn compile_as_written(program: &scoplab_ir::Program, target: &Target) -> low::Module {
    optimize::optimize(lower::lower(program, *target), program, *target, false)
}
