//! How arguments and results travel: by the System V classification on x86-64, and with records
//! by address on wasm.

use scoplab_ir::{self as ir, Program};

use super::{for_each_scalar, register_type};
use crate::Machine;
use crate::low::{Passing, Signature, Type};

pub(super) const INTEGER_REGISTERS: usize = 6;
pub(super) const FLOAT_REGISTERS: usize = 8;

#[derive(Clone)]
pub(super) enum Way {
    /// A scalar, or for a result perhaps nothing.
    Direct,
    /// A record in registers, eight bytes in each.
    Pieces(Vec<Type>),
    /// A record in memory, known by its address.
    Memory,
}

pub(super) struct Convention {
    pub signature: Signature,
    pub result: Way,
    /// For each argument of the source.
    pub arguments: Vec<Way>,
    /// For each argument of the low call.
    pub passing: Vec<Passing>,
}

impl Convention {
    /// `extra` holds the types of the arguments beyond the parameters.
    pub fn of(
        program: &Program,
        machine: Machine,
        signature: &ir::Signature,
        extra: &[ir::Type],
    ) -> Convention {
        let result = classify(program, machine, &signature.result);
        let (mut passing, mut arguments) = (Vec::new(), Vec::new());
        let results = match &result {
            Way::Direct if signature.result == ir::Type::Void => Vec::new(),
            Way::Direct => vec![register_type(&signature.result)],
            Way::Pieces(pieces) => pieces.clone(),
            Way::Memory => {
                passing.push(Passing::Value(Type::I64));
                if machine == Machine::Wasm { Vec::new() } else { vec![Type::I64] }
            }
        };
        let mut parameter_count = passing.len();
        for (position, ty) in signature.parameters.iter().chain(extra).enumerate() {
            let way = match classify(program, machine, ty) {
                Way::Pieces(pieces) if !fits_registers(&passing, &pieces) => Way::Memory,
                way => way,
            };
            match &way {
                Way::Pieces(pieces) => passing.extend(pieces.iter().copied().map(Passing::Value)),
                Way::Memory if machine != Machine::Wasm => {
                    let (size, alignment) =
                        (ty.size(&program.records).0, ty.alignment(&program.records));
                    passing.push(Passing::Bytes { size: size as u32, alignment: alignment as u32 });
                }
                _ => passing.push(Passing::Value(register_type(ty))),
            }
            arguments.push(way);
            if position < signature.parameters.len() {
                parameter_count = passing.len();
            }
        }
        let parameters = passing[..parameter_count].to_vec();
        let signature = Signature { parameters, results, variadic: signature.variadic };
        Convention { signature, result, arguments, passing }
    }
}

pub(super) fn classify(program: &Program, machine: Machine, ty: &ir::Type) -> Way {
    let ir::Type::Record(id) = ty else { return Way::Direct };
    let size = program.records[*id].size;
    if machine == Machine::Wasm || size > 16 {
        return Way::Memory;
    }
    let (mut classes, mut is_aligned) = ([None; 2], true);
    for_each_scalar(&program.records, ty, true, &mut |offset, scalar| {
        is_aligned &= offset.is_multiple_of(scalar.alignment(&program.records));
        if let Some(class) = classes.get_mut(offset as usize / 8) {
            *class = Some(if scalar.as_float().is_some() {
                class.unwrap_or(Type::F64)
            } else {
                Type::I64
            });
        }
    });
    if !is_aligned {
        return Way::Memory;
    }
    // Eight bytes of nothing but padding, which can only be the last, take no register.
    Way::Pieces(classes.into_iter().take(size.div_ceil(8) as usize).flatten().collect())
}

/// A record goes in registers only if all of it does.
fn fits_registers(earlier: &[Passing], pieces: &[Type]) -> bool {
    [(false, INTEGER_REGISTERS), (true, FLOAT_REGISTERS)].into_iter().all(|(float, available)| {
        let is_alike = |way: &&Passing| matches!(way, Passing::Value(ty) if ty.is_float() == float);
        let needed = pieces.iter().filter(|ty| ty.is_float() == float).count();
        needed == 0 || earlier.iter().filter(is_alike).count() + needed <= available
    })
}
