//! Compiles a program to bytecode, in one pass over each function.

mod expr;
mod place;
mod rows;
mod statement;
mod storage;
mod variadic;
mod watched;

use std::collections::BTreeMap;

pub use rows::Rows;
use scoplab_ir::{Body, Function, IdVec, Label, Program, Span, Type, VarId};
use storage::Storage;

use crate::code::{Code, Compiled, MachineOp, Op, Reg, Routine, Target, WINDOW};
use crate::scalar::Scalar;
use crate::{Fault, FaultKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Checked,
    /// Every access to memory is also reported.
    Traced,
    /// So are generated loops, and in marked ones only the accesses that may conflict.
    Watched,
    /// What has no value may be read.
    Lenient,
    /// A subscript may not leave its row.
    Rows(Rows),
}

pub fn compile(program: &Program, mode: Mode) -> Result<Code, Fault> {
    let mut code = Code::default();
    for function in program.functions.values() {
        let routine = match (&function.body, function.name.as_str()) {
            (Some(body), _) => {
                let compiler = Compiler::new(program, body, &mut code, mode);
                Routine::Compiled(compiler.function(function)?)
            }
            (None, name) => {
                scoplab_library::Function::named(name).map_or(Routine::Missing, Routine::Library)
            }
        };
        code.functions.push(routine);
    }
    Ok(code)
}

/// Holds the address for a record that the function returns.
const RESULT_ADDRESS: Reg = 0;

/// The jumps to a position that is not known yet.
type Pending = Vec<Target>;

/// A construct that `break` or `continue` may leave.
struct Exit {
    label: Label,
    /// The local objects that live outside it.
    locals: u32,
    breaks: Pending,
    continues: Pending,
}

struct Compiler<'a> {
    program: &'a Program,
    body: &'a Body,
    code: &'a mut Code,
    mode: Mode,
    open_loops: Vec<watched::OpenLoop>,
    storage: IdVec<VarId, Storage>,
    data: rows::Data,
    /// Each variable's value or address, and whether it has a value; handed out on first use.
    homes: BTreeMap<VarId, Reg>,
    flags: BTreeMap<VarId, Reg>,
    constants: BTreeMap<u64, Reg>,
    temporaries: Vec<Reg>,
    live_temporaries: usize,
    registers: usize,
    further_arguments: Option<[Reg; 2]>,
    /// The local objects that are alive here.
    locals: u32,
    exits: Vec<Exit>,
    /// Whether what has no value may be read. Generated code copies it, where nothing depends on it.
    lenient: bool,
}

impl<'a> Compiler<'a> {
    fn new(program: &'a Program, body: &'a Body, code: &'a mut Code, mode: Mode) -> Self {
        let mut storage = storage::choose(body);
        if mode == Mode::Watched {
            for variable in watched::shared_variables(body) {
                storage[variable] = Storage::Memory;
            }
        }
        Compiler {
            program,
            body,
            code,
            mode,
            open_loops: Vec::new(),
            storage,
            data: match mode {
                Mode::Rows(Rows::FromData) => rows::Data::of(body),
                _ => rows::Data::default(),
            },
            homes: BTreeMap::new(),
            flags: BTreeMap::new(),
            constants: BTreeMap::new(),
            temporaries: Vec::new(),
            live_temporaries: 0,
            registers: usize::from(RESULT_ADDRESS) + 1,
            further_arguments: None,
            locals: 0,
            exits: Vec::new(),
            lenient: mode == Mode::Lenient,
        }
    }

    fn function(mut self, function: &Function) -> Result<Compiled, Fault> {
        let entry = self.here();
        let mut parameters = Vec::new();
        if matches!(function.signature.result, Type::Record(_)) {
            parameters.push((RESULT_ADDRESS, Scalar::of(&function.signature.result)));
        }
        if function.signature.variadic {
            self.further_arguments = Some([self.new_register(), self.new_register()]);
            self.locals += 1;
        }
        for &parameter in &self.body.parameters {
            parameters.push(self.receive(parameter));
        }
        self.statements(&self.body.statements);
        let end = Span { start: function.span.end.saturating_sub(1), ..function.span };
        self.emit(Op::Return(None), end);
        if self.registers > WINDOW {
            let message =
                format!("`{}` has more than {WINDOW} variables and constants", function.name);
            return Err(Fault::new(FaultKind::Limit, function.span, message));
        }
        let constants = self.constants.iter().map(|(&word, &register)| (register, word)).collect();
        let Compiler { further_arguments, registers, .. } = self;
        Ok(Compiled { entry, parameters, further_arguments, constants, registers })
    }

    /// The register in which the caller puts a parameter.
    fn receive(&mut self, parameter: VarId) -> (Reg, Scalar) {
        let variable = &self.body.variables[parameter];
        let scalar = Scalar::of(&variable.ty);
        if self.storage[parameter] != Storage::Memory {
            return (self.home(parameter), scalar);
        }
        let incoming = self.new_register();
        self.declare(parameter, variable.span);
        self.store(&self.body.place(parameter, variable.span), incoming);
        (incoming, scalar)
    }

    /// Past the window the numbers repeat; such a function is refused in the end.
    fn new_register(&mut self) -> Reg {
        self.registers += 1;
        (self.registers - 1) as Reg
    }

    fn register_in<Key: Ord>(
        &mut self,
        table: fn(&mut Self) -> &mut BTreeMap<Key, Reg>,
        key: Key,
    ) -> Reg {
        if let Some(&register) = table(self).get(&key) {
            return register;
        }
        let register = self.new_register();
        table(self).insert(key, register);
        register
    }

    fn home(&mut self, variable: VarId) -> Reg {
        self.register_in(|compiler| &mut compiler.homes, variable)
    }

    fn flag(&mut self, variable: VarId) -> Reg {
        self.register_in(|compiler| &mut compiler.flags, variable)
    }

    fn constant(&mut self, word: u64) -> Reg {
        self.register_in(|compiler| &mut compiler.constants, word)
    }

    /// A register that is free again after the current statement.
    fn temporary(&mut self) -> Reg {
        if self.live_temporaries == self.temporaries.len() {
            let register = self.new_register();
            self.temporaries.push(register);
        }
        self.live_temporaries += 1;
        self.temporaries[self.live_temporaries - 1]
    }

    fn here(&self) -> Target {
        self.code.ops.len() as Target
    }

    fn emit(&mut self, op: Op, span: Span) -> Target {
        self.code.ops.push(op);
        self.code.spans.push(span);
        self.here() - 1
    }

    fn emit_machine(&mut self, op: MachineOp, span: Span) {
        self.emit(Op::Machine(op), span);
    }

    fn set(&mut self, register: Reg, word: u64, span: Span) {
        let constant = self.constant(word);
        self.emit(Op::Move(register, constant), span);
    }

    fn jump(&mut self, span: Span) -> Pending {
        vec![self.emit(Op::Jump(0), span)]
    }

    fn point(&mut self, jumps: Pending, target: Target) {
        for jump in jumps {
            if let Some(slot) = self.code.ops[jump as usize].target_mut() {
                *slot = target;
            }
        }
    }

    fn point_here(&mut self, jumps: Pending) {
        self.point(jumps, self.here());
    }
}
