//! A run of the x86-64 assembly, as the comparison wants it.
//!
//! Two functions are added to the program, so that one fixed caller serves every signature, and
//! `static` functions and variables too. `scoplab_locate(long *addresses)` stores the address of
//! each global. `scoplab_call(long *words)` takes the arguments from `words[1]` on, and leaves the
//! result in `words[0]`.

use scoplab_codegen::{low, x86};
use scoplab_interpreter::inputs::{Argument, Ending, Inputs};
use scoplab_interpreter::{Contents, Origin, Snapshot};
use scoplab_ir::{
    Body, Call, Callee, Expr, Function, FunctionId, GlobalId, Inlining, IntType, Linkage, Place,
    PlaceKind, Program, Signature, Statement, StatementKind, Type, Variable,
};
use scoplab_library::Capture;

use super::Failure;
use crate::Session;

/// Where the inputs lie, far from all that Linux maps by itself.
const ARENA: u64 = 0x2000_0000_0000;
const PAGE_BYTES: u64 = 4096;
/// A process may have only so many mappings, so later inputs lie side by side.
const MOST_GUARDS: usize = 2000;

pub struct NativeCall {
    /// Its functions without a definition are all called `scoplab_missing`.
    pub assembly: String,
    pub uses_threads: bool,
    /// The size of each global, in the order of `scoplab_locate`, and the bytes to give it if any.
    pub globals: Vec<(u64, Vec<u8>)>,
    pub arena_start: u64,
    /// It starts with the words for `scoplab_call`.
    pub arena: Vec<u8>,
    /// The offsets of the pages in it that must not be touched.
    pub guards: Vec<u64>,
}

pub struct NativeResult {
    /// `None` if `scoplab_call` returned.
    pub exit_status: Option<i32>,
    pub output: Capture,
    /// The address and the bytes of each global.
    pub globals: Vec<(u64, Vec<u8>)>,
    pub arena: Vec<u8>,
}

fn writable_globals(program: &Program) -> impl Iterator<Item = GlobalId> {
    let globals = program.globals.iter();
    globals.filter(|(_, it)| it.initializer.is_some() && !it.read_only).map(|(id, _)| id)
}

pub(super) fn add_entries(program: &mut Program, function: FunctionId) {
    // No name of the user's may take the place of one that the caller or its libraries use.
    for function in program.functions.values_mut() {
        let is_provided = scoplab_library::Function::named(&function.name).is_some();
        match (&function.body, function.linkage) {
            (Some(_), Linkage::External) => function.name.insert_str(0, "user."),
            (None, _) if !is_provided => {
                (function.name, function.linkage) = ("scoplab_missing".into(), Linkage::External);
            }
            _ => {}
        }
    }
    let defined = program.globals.values_mut().filter(|it| it.initializer.is_some());
    for global in defined.filter(|it| it.linkage == Linkage::External) {
        global.name.insert_str(0, "user.");
    }

    // An inlined copy would be other code than `emit` gives for the function.
    program.functions[function].attributes.inlining = Some(Inlining::Never);
    let callee = program.functions[function].clone();
    let (mut body, span, list) = (Body::default(), callee.span, Type::LONG.pointer_to());
    let words = body.variables.push(Variable::temporary("words", list.clone(), span));
    body.parameters.push(words);
    let pointee = |pointer: Expr, index: usize| {
        Place::pointee(pointer, Expr::int(index as i128, IntType::I64, span)).expect("a pointer")
    };
    let word = |index| pointee(body.read(words, span), index);
    // A word holds a scalar, or the address of a record.
    let held = |index, ty: &Type| {
        let address =
            if ty.is_scalar() { Expr::address(word(index)) } else { Expr::load(word(index)) };
        pointee(address.cast(ty.clone().pointer_to()), 0)
    };
    let locate = writable_globals(program).enumerate().map(|(index, id)| {
        let global = Place::new(PlaceKind::Global(id), program.globals[id].ty.clone(), span);
        Statement::assign(word(index), Expr::address(global).cast(Type::LONG))
    });
    let locate: Vec<Statement> = locate.collect();
    let Signature { parameters, result, .. } = &callee.signature;
    let call = Call {
        result: (*result != Type::Void).then(|| held(0, result)),
        callee: Callee::Direct(function),
        arguments: parameters.iter().zip(1..).map(|(ty, at)| Expr::load(held(at, ty))).collect(),
    };
    let call = vec![Statement::new(StatementKind::Call(call), span)];
    for (name, statements) in [("scoplab_locate", locate), ("scoplab_call", call)] {
        program.functions.push(Function {
            name: name.into(),
            signature: Signature {
                parameters: vec![list.clone()],
                result: Type::Void,
                variadic: false,
            },
            linkage: Linkage::External,
            body: Some(Body { statements, ..body.clone() }),
            ..callee.clone()
        });
    }
}

/// The program has its entries. Without inputs, the function is `main`.
pub(super) fn run(
    session: &Session,
    program: &Program,
    module: &low::Module,
    function: FunctionId,
    inputs: Option<&Inputs>,
    engine: impl FnOnce(&NativeCall) -> Result<NativeResult, Failure>,
) -> Result<Snapshot, Failure> {
    let (options, records) = (session.options(), &program.records);
    let listing =
        x86::emit(program, session.sources(), module, options.x86_cpu(), options.x86_syntax());
    let signature = &program.functions[function].signature;
    let blocks = inputs.map_or(&[][..], |inputs| &inputs.blocks);

    // Each input ends at a guard page, so that a vector that reaches past it is noticed.
    let (mut starts, mut guards) = (Vec::new(), Vec::new());
    let mut end = 8 * signature.parameters.len() as u64 + 64;
    for block in blocks {
        let bytes = if block.global.is_some() { 0 } else { block.bytes(records) };
        let is_guarded = block.global.is_none() && guards.len() < MOST_GUARDS;
        end = (end + bytes).next_multiple_of(if is_guarded { PAGE_BYTES } else { 64 });
        starts.push(ARENA + end - bytes);
        if is_guarded {
            guards.push(end);
            end += PAGE_BYTES;
        }
    }
    let mut arena = vec![0; end.next_multiple_of(PAGE_BYTES) as usize];
    let range = |index: usize| {
        let offset = (starts[index] - ARENA) as usize;
        offset..offset + blocks[index].bytes(records) as usize
    };
    let ids: Vec<GlobalId> = writable_globals(program).collect();
    let sized = |&id: &GlobalId| (program.globals[id].ty.size(records).0, Vec::new());
    let mut globals: Vec<(u64, Vec<u8>)> = ids.iter().map(sized).collect();
    let words = match inputs {
        Some(inputs) => {
            for (index, block) in blocks.iter().enumerate() {
                let bytes = match ids.iter().position(|&id| Some(id) == block.global) {
                    Some(position) => {
                        let (size, bytes) = &mut globals[position];
                        bytes.resize(*size as usize, 0);
                        &mut bytes[..]
                    }
                    None if block.global.is_some() => continue,
                    None => &mut arena[range(index)],
                };
                inputs.fill(records, &starts, index, -(block.lead as i64), bytes);
            }
            let word = |argument: &Argument| match *argument {
                Argument::Value(value) => value.bits(),
                Argument::Block(index) => inputs.address_of(records, &starts, index),
            };
            let result = (!matches!(signature.result, Type::Record(_))).then_some(0);
            result.into_iter().chain(inputs.arguments.iter().map(word)).collect()
        }
        // The three arguments, the list that two of them point into, and the one name.
        None => {
            vec![0, 1, ARENA + 32, ARENA + 40, ARENA + 48, 0, u64::from_le_bytes(*b"a.out\0\0\0")]
        }
    };
    for (slot, word) in arena.as_chunks_mut().0.iter_mut().zip(words) {
        *slot = u64::to_le_bytes(word);
    }

    let (assembly, uses_threads) = (listing.to_string(), options.threads);
    let call = NativeCall { assembly, uses_threads, globals, arena_start: ARENA, arena, guards };
    let NativeResult { exit_status, output, globals, arena } = engine(&call)?;
    let result = arena.first_chunk().map_or(0, |&word| u64::from_le_bytes(word));
    let ending = match (exit_status, inputs) {
        (Some(status), _) => Ending::Exited(status),
        (None, None) => Ending::Exited(result as i32 & 0xff),
        (None, _) => Ending::Returned(signature.result.is_scalar().then_some(result)),
    };
    let globals = ids.into_iter().zip(globals).map(|(id, (address, bytes))| Contents {
        origin: Origin::Global(id),
        address,
        bytes,
    });
    let own = (0..blocks.len()).filter(|&index| blocks[index].global.is_none());
    let own = own.map(|index| Contents {
        origin: Origin::Input(index),
        address: starts[index],
        bytes: arena[range(index)].to_vec(),
    });
    Ok(Snapshot::of_compiled(ending, output, globals.chain(own).collect()))
}
