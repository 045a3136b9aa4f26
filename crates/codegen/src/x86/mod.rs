//! The x86-64 back end: instruction selection, register allocation and printing.

mod allocate;
mod code;
mod listing;
mod print;
mod register;
mod select;
mod symbols;

pub use listing::{Line, Listing, LoopHeading, Syntax};

use scoplab_ir::{Program, SourceMap};

use crate::Cpu;
use crate::low::Module;

/// Prints a module that was compiled from `program` for `cpu`, as position-independent code for
/// System V. Debug builds also check each function's register allocation.
pub fn emit(
    program: &Program,
    sources: &SourceMap,
    module: &Module,
    cpu: Cpu,
    syntax: Syntax,
) -> Listing {
    let symbols = symbols::Symbols::new(program, module);
    let mut pool = code::Pool::default();
    let mut printer = print::Printer::new(sources, &symbols, cpu, syntax);
    for (id, function) in module.functions.iter() {
        let Some(body) = &function.body else { continue };
        let mut code = select::select(function, body, cpu, &symbols, &mut pool);
        allocate::allocate(&mut code, cpu);
        debug_assert_eq!(allocate::check(&code), Ok(()), "in {}", function.name);
        printer.function(id, function, &body.slots, &code);
    }
    printer.finish(program, &pool)
}
