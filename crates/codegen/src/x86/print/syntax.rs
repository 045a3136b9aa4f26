//! The text of one instruction, in AT&T or Intel syntax.

use crate::x86::Syntax;
use crate::x86::code::*;
use crate::x86::symbols::is_reserved_in_intel_syntax;

/// The mnemonics that AT&T syntax ends with the size of the first operand.
const SIZED: [&str; 35] = [
    "mov", "movabs", "lea", "add", "sub", "imul", "mul", "idiv", "div", "neg", "and", "or", "xor",
    "cmp", "test", "shl", "shr", "sar", "shlx", "shrx", "sarx", "push", "pop", "not", "rol", "ror",
    "rorx", "andn", "blsr", "bswap", "popcnt", "lzcnt", "tzcnt", "bsf", "bsr",
];

pub(super) fn instruction_text(instruction: &Instruction, syntax: Syntax) -> String {
    if syntax == Syntax::Intel
        && instruction.operands.iter().filter_map(symbol).any(is_reserved_in_intel_syntax)
    {
        return in_att_syntax(&instruction_text(instruction, Syntax::Att));
    }
    let mut operands: Vec<String> =
        instruction.operands.iter().map(|it| operand_text(it, syntax)).collect();
    if let Some(masking) = instruction.masking
        && let Some(mask) = operands.pop()
    {
        let zeroing = if masking == Masking::Zero { "{z}" } else { "" };
        operands[0] += &format!("{{{mask}}}{zeroing}");
    }
    let mnemonic = match syntax {
        Syntax::Intel => instruction.mnemonic.clone(),
        Syntax::Att => {
            operands.reverse();
            if let ("call" | "jmp", [Operand::Register(..)]) =
                (&*instruction.mnemonic, &instruction.operands[..])
            {
                operands[0].insert(0, '*');
            }
            att_mnemonic(instruction)
        }
    };
    format!("{mnemonic:11} {}", operands.join(", ")).trim_end().to_owned()
}

/// For a line that Intel syntax cannot spell.
pub(super) fn in_att_syntax(text: &str) -> String {
    format!(".att_syntax; {text}; .intel_syntax noprefix")
}

fn symbol(operand: &Operand) -> Option<&str> {
    match operand {
        Operand::Callee { symbol, .. }
        | Operand::Memory {
            address:
                Address {
                    fixed:
                        Some(Base::Symbol(symbol) | Base::Table(symbol) | Base::ThreadTable(symbol)),
                    ..
                },
            ..
        } => Some(symbol),
        _ => None,
    }
}

fn att_mnemonic(instruction: &Instruction) -> String {
    let size = |operand: Option<&Operand>| match operand {
        Some(Operand::Register(_, 1) | Operand::Memory { bytes: 1, .. }) => 'b',
        Some(Operand::Register(_, 2) | Operand::Memory { bytes: 2, .. }) => 'w',
        Some(Operand::Register(_, 4) | Operand::Memory { bytes: 4, .. }) => 'l',
        _ => 'q',
    };
    let (first, last) = (size(instruction.operands.first()), size(instruction.operands.last()));
    match instruction.mnemonic.as_str() {
        "cdq" => "cltd".to_owned(),
        "cqo" => "cqto".to_owned(),
        "movsx" | "movsxd" => format!("movs{last}{first}"),
        "movzx" => format!("movz{last}{first}"),
        name if name.contains("cvtsi2") => format!("{name}{last}"),
        name if SIZED.contains(&name) => format!("{name}{first}"),
        name => name.to_owned(),
    }
}

pub(super) fn operand_text(operand: &Operand, syntax: Syntax) -> String {
    let prefix = if syntax == Syntax::Att { "%" } else { "" };
    match operand {
        Operand::Register(register, bytes) => format!("{prefix}{}", register.name(*bytes)),
        Operand::Immediate(value) => {
            format!("{}{value}", if syntax == Syntax::Att { "$" } else { "" })
        }
        Operand::Callee { symbol, is_local } => {
            format!("{symbol}{}", if *is_local { "" } else { "@PLT" })
        }
        Operand::Memory { address, bytes, broadcast } => {
            let broadcast = broadcast.map(|lanes| format!("{{1to{lanes}}}")).unwrap_or_default();
            match syntax {
                Syntax::Att => format!("{}{broadcast}", att_address(address)),
                Syntax::Intel => {
                    format!("{}[{}]{broadcast}", intel_size(*bytes), address_sum(address))
                }
            }
        }
        Operand::Value { .. } => unreachable!("operands are resolved before they are printed"),
    }
}

fn intel_size(bytes: u32) -> &'static str {
    match bytes {
        1 => "byte ptr ",
        2 => "word ptr ",
        4 => "dword ptr ",
        8 => "qword ptr ",
        16 => "xmmword ptr ",
        32 => "ymmword ptr ",
        64 => "zmmword ptr ",
        _ => "",
    }
}

fn fixed_name(address: &Address) -> Option<String> {
    match address.fixed.as_ref()? {
        Base::Symbol(symbol) => Some(symbol.clone()),
        Base::Table(symbol) => Some(format!("{symbol}@GOTPCREL")),
        Base::ThreadTable(symbol) => Some(format!("{symbol}@TLSGD")),
        Base::Pool(position) => Some(format!(".Lconstant{position}")),
        _ => None,
    }
}

fn register_name(placed: Placed, bytes: u32) -> String {
    placed.register().map(|register| register.name(bytes)).unwrap_or_default()
}

fn att_address(address: &Address) -> String {
    let base = address.base.map(|base| register_name(base, 8)).unwrap_or_default();
    let index = match address.index {
        None => String::new(),
        Some((index, 1)) => format!(",%{}", register_name(index, address.index_bytes)),
        Some((index, scale)) => format!(",%{},{scale}", register_name(index, address.index_bytes)),
    };
    match (fixed_name(address), address.displacement) {
        (Some(name), 0) => format!("{name}(%rip)"),
        (Some(name), displacement) => format!("{name}{displacement:+}(%rip)"),
        (None, 0) => format!("(%{base}{index})"),
        (None, displacement) => format!("{displacement}(%{base}{index})"),
    }
}

/// An address as Intel syntax writes it between brackets.
pub(super) fn address_sum(address: &Address) -> String {
    let mut text = match fixed_name(address) {
        Some(name) => format!("rip + {name}"),
        None => address.base.map(|base| register_name(base, 8)).unwrap_or_default(),
    };
    match address.index {
        None => {}
        Some((index, 1)) => text += &format!(" + {}", register_name(index, address.index_bytes)),
        Some((index, scale)) => {
            text += &format!(" + {}*{scale}", register_name(index, address.index_bytes))
        }
    }
    match address.displacement {
        0 => text,
        ..0 => format!("{text} - {}", address.displacement.unsigned_abs()),
        _ => format!("{text} + {}", address.displacement),
    }
}
