//! Globals and constants.

use std::fmt::Write;

use scoplab_ir::{self as ir, Global, Initializer, Program};

use super::Printer;
use crate::low::{Scalar, Type};
use crate::x86::code::Pool;
use crate::x86::symbols::Symbol;

const CACHE_LINE: u64 = 64;

fn integer_directive(bytes: u64) -> &'static str {
    match bytes {
        1 => ".byte",
        2 => ".short",
        4 => ".long",
        _ => ".quad",
    }
}

fn quoted(bytes: &[u8]) -> String {
    let escaped = bytes.iter().fold(String::new(), |mut text, &byte| {
        let _ = match byte {
            b'\n' => write!(text, "\\n"),
            b' '..=b'~' if byte != b'"' && byte != b'\\' => write!(text, "{}", char::from(byte)),
            _ => write!(text, "\\{byte:03o}"),
        };
        text
    });
    // The preprocessor may read trigraphs.
    format!("\"{}\"", escaped.replace("??", "?\\077"))
}

fn section(global: &Global, symbol: &Symbol, is_zero: bool, holds_addresses: bool) -> &'static str {
    match (symbol.is_far, global.read_only, is_zero) {
        _ if symbol.attributes.thread_local && is_zero => ".section .tbss,\"awT\",@nobits",
        _ if symbol.attributes.thread_local => ".section .tdata,\"awT\",@progbits",
        (true, _, true) => ".section .lbss,\"awl\",@nobits",
        (true, true, _) if !holds_addresses => ".section .lrodata,\"al\",@progbits",
        (true, ..) => ".section .ldata,\"awl\",@progbits",
        (false, true, _) if holds_addresses => ".section .data.rel.ro,\"aw\"",
        (false, true, _) => ".section .rodata",
        (false, false, true) => ".bss",
        (false, false, false) => ".data",
    }
}

impl Printer<'_> {
    pub(super) fn constants(&mut self, pool: &Pool) {
        if !pool.entries.is_empty() {
            self.blank();
            self.directive(".section .rodata");
        }
        for (position, (ty, lanes)) in pool.entries.iter().enumerate() {
            self.directive(format!(".balign {}", ty.bytes().max(16)));
            self.line(format!(".Lconstant{position}:"), None);
            let is_uniform = lanes.len() > 1 && lanes.iter().all(|&bits| bits == lanes[0]);
            let shown = if is_uniform { &lanes[..1] } else { lanes };
            let repeat =
                if is_uniform { format!(".rept {}; ", lanes.len()) } else { String::new() };
            if ty.scalar == Scalar::I8 && !is_uniform {
                for row in lanes.chunks(16) {
                    let row: Vec<String> =
                        row.iter().map(|&bits| (bits as i8).to_string()).collect();
                    self.directive(format!(".byte {}", row.join(", ")));
                }
            }
            for &bits in shown.iter().filter(|_| ty.scalar != Scalar::I8 || is_uniform) {
                let (data, comment) = number(*ty, bits);
                self.directive(format!(
                    "{repeat}{data}{}{comment}",
                    if is_uniform { "; .endr" } else { "" }
                ));
            }
            // Instructions on part of a vector register may read 16 bytes.
            self.zeros(16u64.saturating_sub(ty.bytes().into()));
        }
    }

    fn zeros(&mut self, bytes: u64) {
        if bytes > 0 {
            self.directive(format!(".zero {bytes}"));
        }
    }

    pub(super) fn global(&mut self, program: &Program, global: &Global, symbol: &Symbol) {
        let Some(initializer) = &global.initializer else { return };
        let mut leaves = Vec::new();
        initializer.for_each_leaf(&global.ty, 0, &program.records, &mut |offset, ty, leaf| {
            leaves.push((
                offset,
                self.leaf(leaf, ty.size(&program.records).0, ty),
                matches!(leaf, Initializer::Address(..) | Initializer::Function(_)),
            ));
        });
        let size = global.ty.size(&program.records).0;
        let alignment = global.alignment(&program.records).max(match size {
            _ if global.is_string_literal => 1,
            ..16 => 1,
            16..256 => 16,
            256..4096 => CACHE_LINE,
            // A load waits for a recent store to the same place in another page. Arrays that are
            // walked in step would meet that if their places differed only a little.
            _ => 1024,
        });
        self.blank();
        self.span = Some(global.span);
        let holds_addresses = leaves.iter().any(|leaf| leaf.2);
        self.directive(section(global, symbol, leaves.is_empty(), holds_addresses));
        let name = &symbol.name;
        symbol.exports().into_iter().for_each(|directive| self.directive(directive));
        if !global.is_string_literal {
            self.directive(format!(".type {name}, @object"));
            self.directive(format!(".size {name}, {size}"));
        }
        if alignment > 1 {
            self.directive(format!(".balign {alignment}"));
        }
        self.line(format!("{name}:"), None);
        let mut end = 0;
        for (offset, (text, bytes), _) in leaves {
            self.zeros(offset.saturating_sub(end));
            self.directive(text);
            end = offset + bytes;
        }
        self.zeros(size.max(1).saturating_sub(end));
    }

    /// A directive, and the bytes that it takes.
    fn leaf(&self, leaf: &Initializer, size: u64, ty: &ir::Type) -> (String, u64) {
        let float = |ty, bits| {
            let (data, comment) = number(ty, bits);
            data + &comment
        };
        let text = match *leaf {
            Initializer::Int(value) => format!("{} {value}", integer_directive(size)),
            Initializer::Float(value) if *ty == ir::Type::FLOAT => {
                float(Type::F32, (value as f32).to_bits().into())
            }
            Initializer::Float(value) => float(Type::F64, value.to_bits() as i64),
            Initializer::Address(id, 0) => format!(".quad {}", self.symbols.globals[id].name),
            Initializer::Address(id, offset) => {
                format!(".quad {}{offset:+}", self.symbols.globals[id].name)
            }
            Initializer::Function(id) => format!(".quad {}", self.symbols.functions[id].name),
            Initializer::Bytes(ref bytes) => {
                return (format!(".ascii {}", quoted(bytes)), bytes.len() as u64);
            }
            Initializer::Zero | Initializer::Aggregate(_) => format!(".zero {size}"),
        };
        (text, size)
    }
}

/// The directive for one lane, and for a floating-point number a comment with its value.
fn number(ty: Type, bits: i64) -> (String, String) {
    match ty.scalar {
        Scalar::I8 => (format!(".byte {}", bits as i8), String::new()),
        Scalar::I16 => (format!(".short {}", bits as i16), String::new()),
        Scalar::I32 => (format!(".long {}", bits as i32), String::new()),
        Scalar::I64 => (format!(".quad {bits}"), String::new()),
        Scalar::F32 => (
            format!(".long {:#010x}", bits as u32),
            format!("  # {:?}", f32::from_bits(bits as u32)),
        ),
        Scalar::F64 => {
            (format!(".quad {bits:#018x}"), format!("  # {:?}", f64::from_bits(bits as u64)))
        }
    }
}
