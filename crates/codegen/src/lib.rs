//! Code generation: from a [`Program`](scoplab_ir::Program) to x86-64 assembly or wasm.

mod build;
mod cost;
mod elementary;
pub mod low;
mod lower;
mod optimize;
mod rewrite;
mod target;
mod vectorize;
pub mod wasm;
pub mod x86;

pub use cost::Sizes;
pub use elementary::has_elementary;
pub use optimize::{Observer, pass_names};
pub use target::{Cpu, FloatMode, Machine, Target};

/// What is done to loops beyond what their marks ask for.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    pub unrolls: bool,
    pub vectorizes: bool,
    /// Nests get versions for small sizes, in which their SCoPs run as written.
    pub specializes: bool,
}

impl Effort {
    /// A listing then has the loops of the source.
    pub const NONE: Effort = Effort { unrolls: false, vectorizes: false, specializes: false };
    pub const FULL: Effort = Effort { unrolls: true, vectorizes: true, specializes: true };
    const GENERAL: Effort = Effort { specializes: false, ..Effort::FULL };
}

/// Lowers and optimizes every function of a verified program.
pub fn compile(program: &scoplab_ir::Program, target: &Target) -> low::Module {
    compile_with(program, target, Effort::FULL)
}

pub fn compile_with(program: &scoplab_ir::Program, target: &Target, effort: Effort) -> low::Module {
    observe(program, target, effort, &mut |_, _, _| {})
}

/// What becomes of the loops of a program.
pub fn remarks(program: &scoplab_ir::Program, target: &Target, effort: Effort) -> Vec<low::Remark> {
    let mut module = lower::lower(program, *target, effort, None);
    for function in module.functions.values_mut() {
        function.body.take_if(|body| !body.region.has_loop());
    }
    let module = optimize::optimize(module, program, *target, effort, None);
    let bodies = module.functions.values().filter_map(|function| function.body.as_ref());
    bodies.flat_map(|body| body.remarks.iter().copied()).collect()
}

/// Gives the cycles of one call of a function at made-up sizes, as written and in another form. Caches
/// are not modelled. `None` if it is too large to follow.
pub fn estimator<'a>(
    forms: [&'a scoplab_ir::Program; 2],
    function: scoplab_ir::FunctionId,
    target: Target,
) -> impl Fn(&Sizes) -> Option<[f32; 2]> + 'a {
    let modules = forms.map(|program| {
        let module = lower::lower(program, target, Effort::GENERAL, Some(function));
        optimize::vectorized(module, program, target)
    });
    move |sizes| cost::estimate(&modules, forms[0], function, target.machine, sizes)
}

/// As [`compile`], with a look at each pass.
pub fn observe(
    program: &scoplab_ir::Program,
    target: &Target,
    effort: Effort,
    observer: Observer,
) -> low::Module {
    optimize::optimize(
        lower::lower(program, *target, effort, None),
        program,
        *target,
        effort,
        Some(observer),
    )
}
