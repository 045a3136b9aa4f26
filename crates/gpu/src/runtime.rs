//! The functions through which host code uses a GPU. CUDA, the page and the simulation each
//! provide them.

use scoplab_ir::{Function, FunctionId, Linkage, Program, Signature, Span, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    /// `(bytes)`: a buffer, or null, after which the CPU runs the loops.
    Allocate,
    /// `(buffer)`, which may be null.
    Release,
    /// `(buffer, bytes)`: fills it with zeros.
    Clear,
    /// `(to, from, bytes)`, as is the next.
    Upload,
    Download,
    /// `(from, bytes)`: a copy in the host's memory.
    Fetch,
    /// `(copy)`
    Discard,
    /// `()`: follows the last download, and precedes any use of what it brought.
    Finish,
}

impl Runtime {
    pub const ALL: [Runtime; 8] = {
        use Runtime::*;
        [Allocate, Release, Clear, Upload, Download, Fetch, Discard, Finish]
    };

    pub fn name(self) -> &'static str {
        match self {
            Runtime::Allocate => "scoplab_gpu_allocate",
            Runtime::Release => "scoplab_gpu_release",
            Runtime::Clear => "scoplab_gpu_clear",
            Runtime::Upload => "scoplab_gpu_upload",
            Runtime::Download => "scoplab_gpu_download",
            Runtime::Fetch => "scoplab_gpu_fetch",
            Runtime::Discard => "scoplab_gpu_discard",
            Runtime::Finish => "scoplab_gpu_finish",
        }
    }

    pub(crate) fn declare(self, program: &mut Program, span: Span) -> FunctionId {
        let pointer = || Type::Void.pointer_to();
        let (parameters, result) = match self {
            Runtime::Allocate => (vec![Type::LONG], pointer()),
            Runtime::Release | Runtime::Discard => (vec![pointer()], Type::Void),
            Runtime::Clear => (vec![pointer(), Type::LONG], Type::Void),
            Runtime::Upload | Runtime::Download => {
                (vec![pointer(), pointer(), Type::LONG], Type::Void)
            }
            Runtime::Fetch => (vec![pointer(), Type::LONG], pointer()),
            Runtime::Finish => (Vec::new(), Type::Void),
        };
        let known = program.function_named(self.name());
        known.unwrap_or_else(|| declare(program, self.name(), parameters, result, span))
    }
}

pub(crate) fn declare(
    program: &mut Program,
    name: &str,
    parameters: Vec<Type>,
    result: Type,
    span: Span,
) -> FunctionId {
    let signature = Signature { parameters, result, variadic: false };
    let (name, linkage, attributes) = (name.into(), Linkage::External, Default::default());
    program.functions.push(Function { name, signature, linkage, attributes, body: None, span })
}
