//! From a [`Program`] to the low IR.
//!
//! Every variable gets a slot, and the optimizer moves it to registers. Calls are inlined
//! on the way.

mod abi;
mod call;
mod convert;
mod expr;
mod inline;
mod library;
mod place;
mod recursion;
mod roots;
mod statement;
mod survey;
mod switch;
mod variadic;

use rustc_hash::{FxHashMap, FxHashSet};
use scoplab_ir::{self as ir, FunctionId, IdVec, Program, VarId};

use crate::build::{Builder, Emit};
use crate::low::*;
use crate::{Effort, Target};
use place::Location;
use survey::Survey;

/// With a `root`, only it and the functions that it calls by name get bodies.
pub(crate) fn lower(
    program: &Program,
    target: Target,
    effort: Effort,
    root: Option<FunctionId>,
) -> Module {
    let surveys: IdVec<FunctionId, Survey> = program.functions.values().map(Survey::of).collect();
    let keeps_types_apart = !surveys.values().any(|survey| survey.reinterprets)
        && program.loose_types.is_empty()
        && !program.records.values().any(|record| record.is_union);
    let mut mentions: IdVec<FunctionId, u32> = program.functions.ids().map(|_| 0).collect();
    surveys.values().flat_map(|survey| &survey.mentioned).for_each(|&id| mentions[id] += 1);
    let function = |id: FunctionId, has_body: bool| {
        let function = &program.functions[id];
        let mut convention = abi::Convention::of(program, target.machine, &function.signature, &[]);
        let body = function.body.as_ref().filter(|_| has_body).map(|body| {
            let mut lowering = Lowering {
                program,
                surveys: &surveys,
                mentions: &mentions,
                keeps_types_apart,
                builder: Builder::new(target, function.span, IdVec::default()),
                frame: Frame::new(id, body, &surveys[id]),
                callers: Vec::new(),
                declared: Vec::new(),
                in_scope: Vec::new(),
                bytes_in_scope: 0,
                saved_stacks: Vec::new(),
                optimized_block: None,
                block_count: 0,
                is_cold: false,
                is_optional: false,
                largest_size: 0,
                specializes: effort.specializes,
                inlined_size: 0,
                nested_arms: 0,
                first_list: Vec::new(),
            };
            lowering.function_body(function, &mut convention);
            lowering.builder.finish()
        });
        let (name, linkage, span) = (function.symbol(), function.linkage, function.span);
        Function { name, linkage, signature: convention.signature, body, span }
    };
    let functions = program.functions.ids().map(|id| function(id, root.is_none())).collect();
    let (mut module, mut done) = (Module { functions }, Vec::new());
    while let Some(id) =
        root.and_then(|root| module.reached_from(root).into_iter().find(|id| !done.contains(id)))
    {
        module.functions[id] = function(id, true);
        done.push(id);
    }
    module
}

struct Lowering<'a> {
    program: &'a Program,
    surveys: &'a IdVec<FunctionId, Survey>,
    /// How often each function is called or has its address taken.
    mentions: &'a IdVec<FunctionId, u32>,
    /// Nothing in the program suggests that it reads bytes as another type than it wrote them.
    keeps_types_apart: bool,
    builder: Builder,
    frame: Frame<'a>,
    /// The functions into which the current one is being inlined.
    callers: Vec<FunctionId>,
    /// The slots of all variables so far, in order, and whether each escapes.
    declared: Vec<(SlotId, bool)>,
    /// Those whose scope has not ended, and their size together.
    in_scope: Vec<SlotId>,
    bytes_in_scope: u64,
    /// The top of the stack before each variable-length array in scope.
    saved_stacks: Vec<Value>,
    optimized_block: Option<u32>,
    block_count: u32,
    is_cold: bool,
    is_optional: bool,
    largest_size: u8,
    specializes: bool,
    inlined_size: usize,
    /// The open blocks that belong to a `switch`.
    nested_arms: usize,
    /// What `va_start` stores in a list, by offset.
    first_list: Vec<(u64, Value)>,
}

/// One copy of a function's body.
struct Frame<'a> {
    function: FunctionId,
    body: &'a ir::Body,
    /// It is inlined into a fallback, which is for small sizes if for any, and leaves out its new loops.
    is_as_written: bool,
    survey: &'a Survey,
    variables: FxHashMap<VarId, Location>,
    /// What the pointer parameters pointed into on entry.
    pointees: FxHashMap<VarId, Object>,
    /// For an inlined copy: the parameters that keep a constant argument.
    constants: FxHashMap<VarId, Value>,
    breaks: FxHashMap<ir::Label, Destination>,
    continues: FxHashMap<ir::Label, Destination>,
    /// Where a returned value goes, if it goes to memory.
    result: Option<Location>,
    /// For an inlined copy: where `return` leads.
    end: Option<Destination>,
    /// For an inlined copy: the block whose alias classes stand for its `restrict`.
    restrict_block: Option<u32>,
    /// The calls of itself that are the last thing it does, and where they lead.
    tail_calls: Vec<&'a ir::Call>,
    restart: Option<Destination>,
}

#[derive(Clone, Copy)]
struct Destination {
    label: Label,
    /// How many variable-length arrays are in scope there.
    saved_stacks: usize,
}

impl<'a> Frame<'a> {
    fn new(function: FunctionId, body: &'a ir::Body, survey: &'a Survey) -> Self {
        Frame {
            function,
            body,
            is_as_written: false,
            survey,
            variables: FxHashMap::default(),
            pointees: FxHashMap::default(),
            constants: FxHashMap::default(),
            breaks: FxHashMap::default(),
            continues: FxHashMap::default(),
            result: None,
            end: None,
            restrict_block: None,
            tail_calls: Vec::new(),
            restart: None,
        }
    }
}

impl Emit for Lowering<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

/// The register type of a scalar, and its form in memory if that is narrower.
fn machine_type(ty: &ir::Type) -> (Type, Option<Narrow>) {
    use ir::IntType::*;
    match ty {
        ir::Type::Int(Bool | U8) => (Type::I32, Some(Narrow::U8)),
        ir::Type::Int(I8) => (Type::I32, Some(Narrow::I8)),
        ir::Type::Int(I16) => (Type::I32, Some(Narrow::I16)),
        ir::Type::Int(U16) => (Type::I32, Some(Narrow::U16)),
        ir::Type::Int(I32 | U32) => (Type::I32, None),
        ir::Type::Float(ir::FloatType::F32) => (Type::F32, None),
        ir::Type::Float(ir::FloatType::F64) => (Type::F64, None),
        _ => (Type::I64, None),
    }
}

fn register_type(ty: &ir::Type) -> Type {
    machine_type(ty).0
}

fn kind_of(ty: &ir::Type) -> Option<Kind> {
    match machine_type(ty) {
        _ if ty.is_pointer() => Some(Kind::Pointer),
        _ if !ty.is_scalar() => None,
        (_, Some(narrow)) => (narrow.bytes() == 2).then_some(Kind::Short),
        (ty, None) => Some(Kind::Number(ty.scalar)),
    }
}

fn is_signed(ty: &ir::Type) -> bool {
    ty.as_int().is_some_and(ir::IntType::is_signed)
}

/// Calls `visit` with the offset and type of each scalar in a small object, of every member of a
/// union. `as_passed` adds the members without bytes that gcc counts when it classifies a record:
/// a bit-field of width zero in a union, and anything empty in the middle of eight bytes.
fn for_each_scalar(
    records: &ir::Records,
    ty: &ir::Type,
    as_passed: bool,
    visit: &mut impl FnMut(u64, &ir::Type),
) {
    // Unions reach one record at one offset by exponentially many paths.
    let (mut seen, mut pending) = (FxHashSet::default(), vec![(0, ty)]);
    while let Some((offset, ty)) = pending.pop() {
        let size = ty.size(records).0;
        match ty {
            _ if size == 0 && (!as_passed || offset % 8 == 0) => {}
            ir::Type::Record(id) if seen.insert((offset, *id)) => {
                for field in records[*id].fields.iter().rev() {
                    let unit = field.ty.element().filter(|_| as_passed && records[*id].is_union);
                    let counted = if field.ends_unit { unit } else { Some(&field.ty) };
                    pending.extend(counted.map(|ty| (offset + field.offset, ty)));
                }
            }
            ir::Type::Record(_) | ir::Type::Array(_, ir::Extent::Unknown) => {}
            ir::Type::Array(element, _) => {
                let stride = element.size(records).0.max(1);
                let indices = (0..(size / stride).max(1)).rev();
                pending.extend(indices.map(|index| (offset + index * stride, &**element)));
            }
            _ => visit(offset, ty),
        }
    }
}
