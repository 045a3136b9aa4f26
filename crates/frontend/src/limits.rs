//! Bounds on the input, far above real use. Every later stage recurses on the program, so the
//! bounds on depth also keep those stages within the stack of a browser.

/// The largest source file, in bytes.
pub const MAX_FILE_BYTES: usize = 4 << 20;
/// The tokens that one translation unit may read from files and make by expanding macros.
pub const MAX_TOKENS: usize = 2_000_000;
pub const MAX_INCLUDE_DEPTH: usize = 64;
/// Statements, `else if`s, brackets and macro arguments inside one another.
pub const MAX_NESTING: usize = 256;
/// The height of an expression's tree: `a + b + c` has three levels.
pub const MAX_EXPRESSION_DEPTH: u32 = 512;
/// The pointers, dimensions and parameters of one type, and the depth of structs in structs.
pub const MAX_TYPE_PARTS: usize = 256;
pub const MAX_OBJECT_BYTES: u64 = 1 << 40;
/// The strictest alignment that an ELF object can have.
pub const MAX_ALIGNMENT: u64 = 1 << 28;
/// All thread-local variables of a program, which the linker reaches by 32-bit offsets.
pub const MAX_THREAD_LOCAL_BYTES: u64 = 1 << 30;
/// The values that the `case` ranges of one `switch` may cover.
pub const MAX_CASE_VALUES: usize = 1 << 16;
/// The diagnostics that are reported; one more says that the rest are left out.
pub const MAX_DIAGNOSTICS: usize = 50;
/// The labels of one function, with each `case` that lies inside another statement.
pub const MAX_LABELS: usize = 256;
/// The values that all ranges of indices in initializers, such as `[0 ... 9] = 1`, may make.
pub const MAX_REPEATED_VALUES: u64 = 1 << 18;
