//! The addresses and the first contents of globals.

use scoplab_ir::{Diagnostic, FloatType, Global, GlobalId, IdVec, Initializer, Program, Type};
use scoplab_library::wasm as abi;
use wasm_encoder::{ConstExpr, DataSection};

const CACHE_LINE: u64 = 64;
/// Fewer zeros than this between two values are spelled out, rather than starting a segment.
const LONGEST_GAP: usize = 256;

/// Each global's address, and the first byte after them all.
pub fn lay_out(program: &Program) -> Result<(IdVec<GlobalId, u32>, u32), Diagnostic> {
    let (mut addresses, mut end) = (IdVec::default(), u64::from(abi::STACK.end));
    for global in program.globals.values() {
        let mut size = global.ty.size(&program.records).0;
        // A flexible array member's initializer makes the object longer.
        leaves(program, global, &|_| 0, &mut |offset, bytes| {
            size = size.max(offset + bytes.len() as u64);
        });
        let for_speed = if size < CACHE_LINE { 16 } else { CACHE_LINE };
        let start = end.next_multiple_of(global.alignment(&program.records).max(for_speed));
        end = start.saturating_add(size.max(1));
        if end > abi::MEMORY_LIMIT.into() {
            let (name, limit) = (&global.name, abi::MEMORY_LIMIT >> 20);
            let message = format!("with `{name}`, the globals pass wasm's limit of {limit} MiB");
            return Err(Diagnostic::error(global.span, message));
        }
        addresses.push(start as u32);
    }
    Ok((addresses, end.next_multiple_of(CACHE_LINE) as u32))
}

pub fn segments(program: &Program, addresses: &IdVec<GlobalId, u32>) -> DataSection {
    let mut runs: Vec<(usize, Vec<u8>)> = Vec::new();
    for (id, global) in program.globals.iter() {
        leaves(program, global, &|target| addresses[target], &mut |offset, bytes| {
            let address = addresses[id] as usize + offset as usize;
            match runs.last_mut() {
                Some((start, run)) if address < *start + run.len() + LONGEST_GAP => {
                    run.resize(address - *start, 0);
                    run.extend_from_slice(bytes);
                }
                _ => runs.push((address, bytes.to_vec())),
            }
        });
    }
    let mut section = DataSection::new();
    for (start, run) in runs {
        section.active(0, &ConstExpr::i32_const(start as i32), run);
    }
    section
}

/// Calls `visit` with the offset and the bytes of each value that a global starts with.
fn leaves(
    program: &Program,
    global: &Global,
    address_of: &dyn Fn(GlobalId) -> u32,
    visit: &mut dyn FnMut(u64, &[u8]),
) {
    let Some(initializer) = &global.initializer else {
        let provided = scoplab_library::variable(&global.name).filter(|_| global.ty.is_pointer());
        return provided.into_iter().for_each(|word| visit(0, &word.to_le_bytes()));
    };
    initializer.for_each_leaf(&global.ty, 0, &program.records, &mut |offset, ty, leaf| {
        let word = match (leaf, ty) {
            (Initializer::Bytes(bytes), _) => return visit(offset, bytes),
            (Initializer::Int(value), _) => *value as u64,
            (Initializer::Float(value), Type::Float(FloatType::F32)) => {
                (*value as f32).to_bits().into()
            }
            (Initializer::Float(value), _) => value.to_bits(),
            (Initializer::Address(target, bytes), _) => {
                u64::from(address_of(*target)).wrapping_add_signed(*bytes)
            }
            (Initializer::Function(function), _) => abi::function_pointer(*function).into(),
            (Initializer::Zero | Initializer::Aggregate(_), _) => return,
        };
        visit(offset, &word.to_le_bytes()[..ty.size(&program.records).0.min(8) as usize]);
    });
}
