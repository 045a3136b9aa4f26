//! The assembler's names for functions and globals.

use rustc_hash::FxHashSet;
use scoplab_ir::{FunctionId, GlobalId, IdVec, Linkage, MathFunction, Program};

use crate::low::Module;

pub(super) struct Symbol {
    pub name: String,
    /// Private to the file, and so reached without the linker's tables.
    pub is_local: bool,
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
        let mut symbol = |name: &str, linkage| {
            let is_local = linkage == Linkage::Internal;
            let mut unique = name.to_owned();
            if is_local
                && (MathFunction::from_c_name(name).is_some() || !taken.insert(unique.clone()))
            {
                unique = format!("{name}.{}", taken.len());
                taken.insert(unique.clone());
            }
            let is_plain =
                unique.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '.');
            Symbol { name: if is_plain { unique } else { format!("\"{unique}\"") }, is_local }
        };
        let functions = functions().map(|(name, linkage)| symbol(name, linkage)).collect();
        let globals = program.globals.iter().map(|(id, global)| match global.is_string_literal {
            true => Symbol { name: format!(".Lstring{}", id.0), is_local: true },
            false => symbol(&global.name, global.linkage),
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
