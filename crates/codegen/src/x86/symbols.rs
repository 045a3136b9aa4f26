//! The assembler's names for functions and globals.

use rustc_hash::FxHashSet;
use scoplab_ir::{
    FunctionId, GlobalId, IdVec, Linkage, MathFunction, Program, SymbolAttributes, Visibility,
};

use crate::low::Module;

/// Code reaches data by 32-bit offsets. A file takes this much of their range, and leaves the rest
/// to those that it is linked with.
const NEAR_BYTES: u64 = 1 << 28;
/// The C preprocessor defines these, and would replace them in a file saved as `.S`.
const MACROS: [&str; 2] = ["linux", "unix"];

pub(super) struct Symbol {
    pub name: String,
    /// Private to the file.
    pub is_local: bool,
    /// It lies in one of the ABI's large sections, beyond the reach of 32-bit offsets.
    pub is_far: bool,
    pub attributes: SymbolAttributes,
}

impl Symbol {
    /// Whether code reaches it without the linker's tables.
    pub fn is_direct(&self) -> bool {
        self.is_local && !self.is_far
    }

    /// The directives that show it to other files.
    pub fn exports(&self) -> Vec<String> {
        let visibility = self.attributes.visibility.filter(|&it| it != Visibility::Default);
        let directives = ["globl"].into_iter().chain(visibility.map(Visibility::name));
        directives.filter(|_| !self.is_local).map(|it| format!(".{it} {}", self.name)).collect()
    }
}

pub(super) struct Symbols {
    pub functions: IdVec<FunctionId, Symbol>,
    pub globals: IdVec<GlobalId, Symbol>,
}

impl Symbols {
    pub fn new(program: &Program, module: &Module) -> Symbols {
        let functions = || module.functions.values().map(|it| (&it.name, it.linkage));
        let globals = program.globals.values().map(|it| (&it.name, it.linkage));
        let shared = functions().chain(globals).filter(|entry| entry.1 != Linkage::Internal);
        let mut taken: FxHashSet<String> = shared.map(|entry| entry.0.clone()).collect();
        taken.extend(["memmove", "memset"].map(String::from));
        let mut symbol = |name: &str, linkage, attributes| {
            let is_local = linkage == Linkage::Internal;
            let mut unique = name.to_owned();
            if is_local
                && (MathFunction::from_c_name(name).is_some() || !taken.insert(unique.clone()))
            {
                unique = format!("{name}.{}", taken.len());
                taken.insert(unique.clone());
            }
            let is_plain =
                unique.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '.')
                    && !MACROS.contains(&name);
            let name = if is_plain { unique } else { format!("\"{unique}\"") };
            Symbol { name, is_local, is_far: false, attributes }
        };
        let functions = (module.functions.iter())
            .map(|(id, function)| {
                let attributes = program.functions.get(id).map(|source| source.attributes);
                symbol(&function.name, function.linkage, attributes.unwrap_or_default())
            })
            .collect();
        let mut near_bytes = 0;
        let globals = program.globals.iter().map(|(id, global)| {
            if global.is_string_literal {
                let (name, attributes) = (format!(".Lstring{}", id.0), global.attributes);
                return Symbol { name, is_local: true, is_far: false, attributes };
            }
            let bytes = global.ty.size(&program.records).0 + global.alignment(&program.records);
            let is_placed = global.initializer.is_some() && !global.attributes.thread_local;
            let is_far = is_placed && near_bytes + bytes > NEAR_BYTES;
            near_bytes += if is_placed && !is_far { bytes } else { 0 };
            Symbol { is_far, ..symbol(&global.name, global.linkage, global.attributes) }
        });
        Symbols { functions, globals: globals.collect() }
    }
}

/// Whether the assembler would take a symbol for a register or a keyword in Intel syntax.
pub(super) fn is_reserved_in_intel_syntax(symbol: &str) -> bool {
    const WORDS: &str = "al ah ax eax rax bl bh bx ebx rbx cl ch cx ecx rcx dl dh dx edx rdx axl bxl \
        cxl dxl sil si esi rsi dil di edi rdi spl sp esp rsp bpl bp ebp rbp rip eip riz eiz cs ds es \
        fs gs ss st flat and or xor not mod shl shr eq ne lt le gt ge offset short near far ptr bcst \
        byte word dword fword qword mmword tbyte oword xmmword ymmword zmmword";
    const NUMBERED: [&str; 12] =
        ["r", "k", "mm", "xmm", "ymm", "zmm", "tmm", "cr", "dr", "db", "tr", "bnd"];
    let word = symbol.to_ascii_lowercase();
    let is_number = |rest: &str| rest.trim_end_matches(['b', 'w', 'd']).parse::<u8>().is_ok();
    WORDS.split_whitespace().any(|reserved| reserved == word)
        || NUMBERED.iter().any(|stem| word.strip_prefix(stem).is_some_and(is_number))
}
