//! The wasm back end: a module with 128-bit SIMD from the low IR, whose regions are already
//! structured as wasm wants them.
//!
//! Pointers stay 64 bits wide, as on every engine, and are cut to 32 at each access. A pointer to
//! a function is its id plus one, which is its place in the exported table. The C library is
//! imported as [`scoplab_library::wasm`] describes.

mod data;
mod function;
mod locals;
mod memory;
mod narrow;
mod scalar;
mod vector;

use std::collections::{BTreeMap, BTreeSet};

use scoplab_ir::{Diagnostic, FloatType, FunctionId, GlobalId, Id, IdVec, Linkage, MathFunction};
use scoplab_library::wasm as abi;
use wasm_encoder as encoder;
use wasm_encoder::{ConstExpr, EntityType, ExportKind, ValType};

use crate::low::{Body, Module, NodeKind, Opcode, Passing, Scalar, Signature, Type};

const PAGE_BYTES: u64 = 1 << 16;
const STACK_POINTER: u32 = 0;

/// A `.wasm` file, and where its globals lie.
#[derive(Clone, Debug)]
pub struct Binary {
    pub bytes: Vec<u8>,
    pub addresses: IdVec<GlobalId, u32>,
    /// The first byte after the globals.
    pub heap_start: u32,
}

/// Fails if the globals don't fit a 32-bit memory.
pub fn emit(program: &scoplab_ir::Program, module: &Module) -> Result<Binary, Diagnostic> {
    let (addresses, heap_start) = data::lay_out(program)?;
    let mut linker = Linker { module, addresses, types: Vec::new(), imports: BTreeMap::new() };
    let imports = linker.import_all();

    let (mut functions, mut code) = (encoder::FunctionSection::new(), encoder::CodeSection::new());
    let (mut exports, mut names) = (encoder::ExportSection::new(), encoder::NameMap::new());
    for (id, function) in module.functions.iter() {
        functions.function(linker.type_of(&function.signature));
        code.function(&match &function.body {
            Some(body) => function::compile(&mut linker, &function.signature, body),
            None => function::forward(&mut linker, function),
        });
        names.append(linker.function_index(id), &function.name);
        if function.body.is_some() && function.linkage == Linkage::External {
            exports.export(&function.name, ExportKind::Func, linker.function_index(id));
        }
    }
    exports.export(abi::MEMORY, ExportKind::Memory, 0);
    exports.export(abi::TABLE, ExportKind::Table, 0);
    exports.export(abi::STACK_POINTER, ExportKind::Global, STACK_POINTER);
    exports.export(abi::HEAP_START, ExportKind::Global, STACK_POINTER + 1);

    let mut file = encoder::Module::new();
    let mut name_section = encoder::NameSection::new();
    name_section.functions(&names);
    file.section(&linker.type_section()).section(&imports).section(&functions);
    add_state(&mut file, module.functions.len() as u64 + 1, heap_start);
    file.section(&exports).section(&linker.element_section()).section(&code);
    file.section(&data::segments(program, &linker.addresses)).section(&name_section);
    Ok(Binary { bytes: file.finish(), addresses: linker.addresses, heap_start })
}

/// The table, the memory and the globals.
fn add_state(file: &mut encoder::Module, table_length: u64, heap_start: u32) {
    let mut tables = encoder::TableSection::new();
    tables.table(encoder::TableType {
        element_type: encoder::RefType::FUNCREF,
        table64: false,
        minimum: table_length,
        maximum: None,
        shared: false,
    });
    let mut memories = encoder::MemorySection::new();
    memories.memory(encoder::MemoryType {
        minimum: u64::from(heap_start).div_ceil(PAGE_BYTES),
        maximum: None,
        memory64: false,
        shared: false,
        page_size_log2: None,
    });
    let mut globals = encoder::GlobalSection::new();
    for (mutable, value) in [(true, abi::STACK.end), (false, heap_start)] {
        let ty = encoder::GlobalType { val_type: ValType::I32, mutable, shared: false };
        globals.global(ty, &ConstExpr::i32_const(value as i32));
    }
    file.section(&tables).section(&memories).section(&globals);
}

fn value_type(ty: Type) -> ValType {
    match ty.scalar {
        _ if ty.is_vector() => ValType::V128,
        Scalar::I8 | Scalar::I16 | Scalar::I32 => ValType::I32,
        Scalar::I64 => ValType::I64,
        Scalar::F32 => ValType::F32,
        Scalar::F64 => ValType::F64,
    }
}

fn passed_type(passing: &Passing) -> Type {
    if let Passing::Value(ty) = passing { *ty } else { Type::I64 }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Import<'a> {
    Library(&'a str),
    Math(MathFunction, Scalar),
}

/// Numbers what the functions of a module share.
struct Linker<'a> {
    module: &'a Module,
    addresses: IdVec<GlobalId, u32>,
    types: Vec<(Vec<ValType>, Vec<ValType>)>,
    imports: BTreeMap<Import<'a>, u32>,
}

impl<'a> Linker<'a> {
    fn import_all(&mut self) -> encoder::ImportSection {
        let mut needed = BTreeSet::from([Import::Library(abi::STACK_OVERFLOW)]);
        for function in self.module.functions.values() {
            match &function.body {
                Some(body) => needed.extend(imported_math(body)),
                None => _ = needed.insert(Import::Library(&function.name)),
            }
        }
        let mut section = encoder::ImportSection::new();
        for import in needed {
            let (module, name, ty) = match import {
                Import::Library(name) => {
                    (abi::LIBRARY, name.into(), self.intern(vec![ValType::I32], vec![ValType::I64]))
                }
                Import::Math(function, scalar) => {
                    let number = value_type(Type { scalar, lanes: 1 });
                    let float = if scalar == Scalar::F32 { FloatType::F32 } else { FloatType::F64 };
                    let ty = self.intern(vec![number; function.arity()], vec![number]);
                    (abi::MATH, function.c_name(float), ty)
                }
            };
            self.imports.insert(import, section.len());
            section.import(module, &name, EntityType::Function(ty));
        }
        section
    }

    fn intern(&mut self, parameters: Vec<ValType>, results: Vec<ValType>) -> u32 {
        let ty = (parameters, results);
        let known = self.types.iter().position(|known| *known == ty);
        known.unwrap_or_else(|| {
            self.types.push(ty);
            self.types.len() - 1
        }) as u32
    }

    /// A variadic function also takes the number of all its arguments, which lie in memory.
    fn type_of(&mut self, signature: &Signature) -> u32 {
        let fixed = signature.parameters.iter().map(|passing| value_type(passed_type(passing)));
        let parameters = fixed.chain(signature.variadic.then_some(ValType::I32)).collect();
        self.intern(parameters, signature.results.iter().copied().map(value_type).collect())
    }

    fn function_index(&self, function: FunctionId) -> u32 {
        (self.imports.len() + function.index()) as u32
    }

    fn type_section(&self) -> encoder::TypeSection {
        let mut section = encoder::TypeSection::new();
        for (parameters, results) in &self.types {
            section.ty().function(parameters.iter().copied(), results.iter().copied());
        }
        section
    }

    fn element_section(&self) -> encoder::ElementSection {
        let indices = self.module.functions.ids().map(|id| self.function_index(id)).collect();
        let mut section = encoder::ElementSection::new();
        let first = ConstExpr::i32_const(abi::function_pointer(FunctionId(0)) as i32);
        section.active(None, &first, encoder::Elements::Functions(indices));
        section
    }
}

/// The math functions that a body uses and for which wasm has no instruction.
fn imported_math(body: &Body) -> Vec<Import<'static>> {
    let mut imports = Vec::new();
    body.region.for_each_node(&mut |node| {
        if let NodeKind::Let(value) = node.kind
            && let Some(Opcode::Math(function)) = body.op(value).map(|op| op.opcode)
            && scalar::math(function, body.ty(value).scalar).is_none()
        {
            imports.push(Import::Math(function, body.ty(value).scalar));
        }
    });
    imports
}
