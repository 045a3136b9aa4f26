//! Code generation: from a [`Program`](scoplab_ir::Program) to x86-64 assembly or wasm.

mod build;
mod elementary;
pub mod low;
mod lower;
mod optimize;
mod rewrite;
mod target;
mod vectorize;
pub mod wasm;
pub mod x86;

pub use elementary::has_elementary;
pub use optimize::{Observer, pass_names};
pub use target::{Cpu, FloatMode, Machine, Target};

/// Lowers and optimizes every function of a verified program.
pub fn compile(program: &scoplab_ir::Program, target: &Target) -> low::Module {
    observe(program, target, true, &mut |_, _, _| {})
}

/// What [`compile`] does with the generated loops of a program.
pub fn remarks(program: &scoplab_ir::Program, target: &Target) -> Vec<low::Remark> {
    let mut module = lower::lower(program, *target);
    let is_generated = |node: &low::Node| matches!(&node.kind, low::NodeKind::Loop(repeated) if repeated.notes.origin.is_some());
    for function in module.functions.values_mut() {
        function.body.take_if(|body| !body.region.any_node(&is_generated));
    }
    let module = optimize::optimize(module, program, *target, true, &mut |_, _, _| {});
    let bodies = module.functions.values().filter_map(|function| function.body.as_ref());
    bodies.flat_map(|body| body.remarks.iter().copied()).collect()
}

/// As [`compile`], but no loop is unrolled, so that a listing has the loops of the source.
pub fn compile_as_written(program: &scoplab_ir::Program, target: &Target) -> low::Module {
    observe(program, target, false, &mut |_, _, _| {})
}

/// As [`compile`], or unless it `unrolls` as [`compile_as_written`], with a look at each pass.
pub fn observe(
    program: &scoplab_ir::Program,
    target: &Target,
    unrolls: bool,
    observer: Observer,
) -> low::Module {
    optimize::optimize(lower::lower(program, *target), program, *target, unrolls, observer)
}
