//! Entry, calls and returns under System V, and the stack's own operations.

use super::memory::memory;
use super::{Selector, Temp};
use crate::low::{
    Call, Callee, Constant, Intrinsic, NodeKind, Passing, Region, Signature, Type, Value,
};
use crate::x86::code::*;
use crate::x86::register::*;

/// Larger records are copied to the stack by a string instruction.
const LARGEST_COPIED_BY_MOVES: u32 = 128;
/// Variable-length arrays start on a cache line.
const ALLOCATION_ALIGNMENT: i64 = 64;

const STACK_POINTER: Operand = Operand::Register(Register::RSP, 8);

/// The strictest of the records that calls pass on the stack.
fn outgoing_alignment(region: &Region) -> u32 {
    let mut strictest = 1;
    region.for_each_node(&mut |node| {
        let NodeKind::Call(call) = &node.kind else { return };
        for passing in &call.passing {
            if let Passing::Bytes { alignment, .. } = *passing {
                strictest = strictest.max(alignment);
            }
        }
    });
    strictest
}

impl Selector<'_> {
    /// Gives a new virtual register for each output.
    pub(super) fn pinned(
        &mut self,
        kind: PinnedKind,
        inputs: &[(Temp, Register)],
        outputs: &[(Type, Register)],
        clobbers: RegisterSet,
        code: Vec<Instruction>,
    ) -> Vec<Temp> {
        let results: Vec<Temp> = outputs.iter().map(|output| self.fresh(output.0)).collect();
        let clobbers = clobbers.with(outputs.iter().map(|output| output.1).collect());
        let inputs = inputs.iter().map(|&(temp, register)| Placed::at(temp.id, register)).collect();
        let outputs = results
            .iter()
            .zip(outputs)
            .map(|(temp, output)| Placed::at(temp.id, output.1))
            .collect();
        self.push(StepKind::Pinned(Box::new(Pinned { kind, inputs, outputs, clobbers, code })));
        results
    }

    pub(super) fn entry(&mut self, signature: &Signature) {
        self.code.outgoing_alignment = outgoing_alignment(&self.body.region);
        let (mut in_registers, mut outputs, mut on_stack) = (Vec::new(), Vec::new(), Vec::new());
        let places = argument_places(&signature.parameters).0;
        for ((&value, place), &passing) in
            self.body.parameters.iter().zip(places).zip(&signature.parameters)
        {
            match place {
                ArgumentPlace::Register(register) => {
                    in_registers.push(value);
                    outputs.push((self.body.ty(value), register));
                }
                ArgumentPlace::Stack(offset) => on_stack.push((value, offset, passing)),
            }
        }
        let temps =
            self.pinned(PinnedKind::Plain, &[], &outputs, RegisterSet::default(), Vec::new());
        in_registers.into_iter().zip(temps).for_each(|(value, temp)| self.bind(value, temp));
        let incoming = self.known(Type::I64, Known::AddressOf(Base::Incoming));
        for (value, offset, passing) in on_stack {
            let address = Address::from(incoming.id, offset.into());
            let temp = match passing {
                Passing::Value(ty) => self.load_from(address, ty),
                Passing::Bytes { .. } => self.load_address(address, Type::I64),
            };
            self.bind(value, temp);
        }
    }

    pub(super) fn leave(&mut self, results: &[Temp]) {
        let types: Vec<Type> = results.iter().map(|temp| temp.ty).collect();
        let inputs: Vec<_> = results.iter().copied().zip(result_registers(&types)).collect();
        self.pinned(PinnedKind::Return, &inputs, &[], RegisterSet::default(), Vec::new());
    }

    pub(super) fn trap(&mut self) {
        self.pinned(
            PinnedKind::Trap,
            &[],
            &[],
            RegisterSet::default(),
            vec![Instruction::new("ud2", [])],
        );
    }

    pub(super) fn call(&mut self, call: &Call) {
        let arguments: Vec<Temp> = call.arguments.iter().map(|&value| self.temp(value)).collect();
        let mut inputs = self.pass(&arguments, &call.passing);
        if call.signature.variadic {
            let vectors = inputs.iter().filter(|input| input.1.class() == Class::Vector).count();
            inputs.push((self.bits(Type::I32, vectors as i64), Register::RAX));
        }
        let callee = match call.callee {
            Callee::Direct(id) => {
                let symbol = &self.symbols.functions[id];
                Operand::Callee { symbol: symbol.name.clone(), is_local: symbol.is_local }
            }
            Callee::Indirect(pointer) => {
                inputs.push((self.temp(pointer), Register::R11));
                Operand::Register(Register::R11, 8)
            }
        };
        let results = self.transfer(callee, &inputs, &call.signature.results);
        call.results.iter().zip(results).for_each(|(&value, temp)| self.bind(value, temp));
    }

    pub(super) fn library_call(
        &mut self,
        symbol: String,
        arguments: &[Temp],
        results: &[Type],
    ) -> Vec<Temp> {
        let passing: Vec<Passing> = arguments.iter().map(|temp| Passing::Value(temp.ty)).collect();
        let inputs = self.pass(arguments, &passing);
        self.transfer(Operand::Callee { symbol, is_local: false }, &inputs, results)
    }

    /// The general dynamic model, which also serves a library that is loaded late. The linker knows
    /// the sequence by its padding, and in a program replaces it with two plain instructions.
    pub(super) fn thread_local(&mut self, global: Value) -> Temp {
        let Some(Constant::Global(id)) = self.body.constant(global) else {
            unreachable!("only a global is thread-local")
        };
        let entry = Address::of(Base::ThreadTable(self.symbols.globals[id].name.clone()), 0);
        let callee = Operand::Callee { symbol: "__tls_get_addr".into(), is_local: false };
        let code = vec![
            Instruction::new(".byte 0x66", []),
            Instruction::new("lea", [Operand::Register(Register(7), 8), memory(entry, 0)]),
            Instruction::new(".short 0x6666", []),
            Instruction::new("rex64", []),
            Instruction::new("call", [callee]),
        ];
        self.forget();
        let output = [(Type::I64, Register::RAX)];
        self.pinned(PinnedKind::Call, &[], &output, RegisterSet::CALLER_SAVED, code)[0]
    }

    fn transfer(
        &mut self,
        callee: Operand,
        inputs: &[(Temp, Register)],
        results: &[Type],
    ) -> Vec<Temp> {
        self.forget();
        let outputs: Vec<_> = results.iter().copied().zip(result_registers(results)).collect();
        let code = vec![Instruction::new("call", [callee])];
        self.pinned(PinnedKind::Call, inputs, &outputs, RegisterSet::CALLER_SAVED, code)
    }

    /// Stores the arguments that go on the stack, and gives the others with their registers.
    fn pass(&mut self, arguments: &[Temp], passing: &[Passing]) -> Vec<(Temp, Register)> {
        let (places, bytes) = argument_places(passing);
        self.code.outgoing_bytes = self.code.outgoing_bytes.max(bytes);
        let mut inputs = Vec::new();
        for ((&temp, place), passing) in arguments.iter().zip(places).zip(passing) {
            match (place, *passing) {
                (ArgumentPlace::Register(register), _) => inputs.push((temp, register)),
                (ArgumentPlace::Stack(offset), Passing::Bytes { size, .. }) => {
                    self.pass_record(temp, size, offset)
                }
                (ArgumentPlace::Stack(offset), _) => {
                    self.store_to(Address::of(Base::Outgoing, offset.into()), temp)
                }
            }
        }
        inputs
    }

    fn pass_record(&mut self, source: Temp, size: u32, offset: u32) {
        let target = |done: u32| Address::of(Base::Outgoing, (offset + done).into());
        if size > LARGEST_COPIED_BY_MOVES {
            let (target, count) =
                (self.load_address(target(0), Type::I64), self.bits(Type::I64, size.into()));
            let inputs = [(target, Register(7)), (source, Register(6)), (count, Register::RCX)];
            let (clobbers, code) =
                (inputs.iter().map(|input| input.1).collect(), Instruction::new("rep movsb", []));
            self.pinned(PinnedKind::Plain, &inputs, &[], clobbers, vec![code]);
            return;
        }
        let mut done = 0;
        while done < size {
            let bytes = 1 << (size - done).min(8).ilog2();
            let (mnemonic, ty) = match bytes {
                8 => ("mov", Type::I64),
                4 => ("mov", Type::I32),
                _ => ("movzx", Type::I32),
            };
            let piece =
                self.define(mnemonic, ty, [memory(Address::from(source.id, done.into()), bytes)]);
            self.perform(
                Effect::Other,
                "mov",
                [memory(target(done), bytes), piece.sized(bytes, Role::Read)],
            );
            done += bytes;
        }
    }

    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        operands: &[Value],
        result: Option<Value>,
    ) {
        let operands: Vec<Temp> = operands.iter().map(|&value| self.temp(value)).collect();
        self.forget();
        self.code.has_dynamic_stack |=
            !matches!(intrinsic, Intrinsic::Copy | Intrinsic::Zero | Intrinsic::SineAndCosine);
        let computed = match intrinsic {
            Intrinsic::Copy => self.library_call("memmove".into(), &operands, &[]).pop(),
            Intrinsic::Zero => {
                let arguments = [operands[0], self.bits(Type::I32, 0), operands[1]];
                self.library_call("memset".into(), &arguments, &[]).pop()
            }
            Intrinsic::SineAndCosine => {
                let name = if operands[0].ty == Type::F32 { "sincosf" } else { "sincos" };
                self.library_call(name.into(), &operands, &[]).pop()
            }
            Intrinsic::SaveStack => Some(self.define("mov", Type::I64, [STACK_POINTER])),
            Intrinsic::Allocate => {
                // The room for outgoing arguments moves down with the stack pointer.
                self.perform(Effect::Other, "sub", [STACK_POINTER, operands[0].anywhere()]);
                let alignment = ALLOCATION_ALIGNMENT.max(self.code.outgoing_alignment.into());
                self.perform(Effect::Other, "and", [STACK_POINTER, Operand::Immediate(-alignment)]);
                Some(self.load_address(Address::of(Base::AfterOutgoing, 0), Type::I64))
            }
            Intrinsic::RestoreStack => {
                self.perform(Effect::Other, "mov", [STACK_POINTER, operands[0].anywhere()]);
                None
            }
        };
        if let Some((value, temp)) = result.zip(computed) {
            self.bind(value, temp);
        }
    }
}
