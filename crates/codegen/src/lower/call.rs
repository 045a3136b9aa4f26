//! Both sides of a call.

use scoplab_ir::{self as ir, ExprKind, FunctionId, MathFunction};

use super::Lowering;
use super::abi::{Convention, Way};
use super::place::Location;
use crate::Machine;
use crate::build::Emit;
use crate::low::*;

/// An argument once it is evaluated.
pub(super) enum Argument {
    Scalar(Value, Object),
    Record(Location),
}

impl Lowering<'_> {
    pub(super) fn function_body(&mut self, function: &ir::Function, convention: &mut Convention) {
        let parameter = |passing: &Passing| match *passing {
            Passing::Value(ty) => self.builder.parameter(ty),
            Passing::Bytes { .. } => self.builder.parameter(Type::I64),
        };
        let incoming: Vec<Value> = convention.signature.parameters.iter().map(parameter).collect();
        let mut incoming = incoming.into_iter();
        if self.frame.survey.has_va_start {
            self.receive_further(&mut convention.signature);
        }
        self.frame.result = match convention.result {
            Way::Direct => None,
            Way::Pieces(_) => Some(self.temporary(&function.signature.result)),
            Way::Memory => incoming.next().map(Location::at),
        };
        let body = self.frame.body;
        for (&parameter, way) in body.parameters.iter().zip(&convention.arguments) {
            let variable = &body.variables[parameter];
            let object = Object::Pointee { parameter, restrict: variable.restrict };
            let argument = match way {
                Way::Pieces(pieces) => {
                    let values: Vec<Value> = incoming.by_ref().take(pieces.len()).collect();
                    Some(Argument::Record(self.assemble(&variable.ty, &values)))
                }
                Way::Memory => {
                    incoming.next().map(|address| Argument::Record(Location::at(address)))
                }
                Way::Direct => incoming
                    .next()
                    .map(|value| Argument::Scalar(self.narrowed(value, &variable.ty), object)),
            };
            argument.into_iter().for_each(|argument| self.receive(parameter, argument));
        }
        self.restartable_body();
    }

    pub(super) fn return_statement(&mut self, value: Option<&ir::Expr>) {
        if let (Some(result), Some(value)) = (self.frame.result, value) {
            self.assign_expr(value, |_| result);
        }
        if let Some(end) = self.frame.end {
            return self.jump(end);
        }
        let signature = &self.program.functions[self.frame.function].signature;
        let convention = Convention::of(self.program, self.builder.target.machine, signature, &[]);
        let types = &convention.signature.results;
        let values = match (&convention.result, self.frame.result, value) {
            (Way::Pieces(pieces), Some(result), _) => self.pieces(result, pieces),
            (Way::Memory, Some(result), _) => types.iter().map(|_| result.address).collect(),
            (_, _, Some(value)) => vec![self.expr(value)],
            _ => self.builder.placeholders(types),
        };
        self.builder.exit(Exit::Return(values));
    }

    pub(super) fn call(&mut self, call: &ir::Call) {
        let (callee, signature) = match &call.callee {
            ir::Callee::Direct(id) => (Callee::Direct(*id), &self.program.functions[*id].signature),
            ir::Callee::Indirect(pointer) => {
                let Some(ir::Type::Function(signature)) = pointer.ty.element() else { return };
                let pointer = self.expr(pointer);
                match self.builder.body.constant(pointer) {
                    Some(Constant::Function(id))
                        if self.program.functions[id].signature == **signature =>
                    {
                        (Callee::Direct(id), &**signature)
                    }
                    _ => (Callee::Indirect(pointer), &**signature),
                }
            }
            ir::Callee::Variadic(op) => return self.variadic(*op, call),
        };
        let arguments: Vec<Argument> = call.arguments.iter().map(|it| self.argument(it)).collect();
        if self.restarts(call, &arguments) {
            return;
        }
        let result = match callee {
            Callee::Direct(id) if self.is_worth_inlining(id, call) => self.inline(id, arguments),
            Callee::Direct(id) if self.is_square_root(id, call) => {
                self.square_root(id, call, arguments)
            }
            Callee::Direct(id) if let Some(result) = self.library_in_line(id, call, &arguments) => {
                result
            }
            _ => self.call_out(callee, signature, call, arguments),
        };
        if let Some(place) = call.result.as_ref().filter(|_| !self.builder.has_exited()) {
            let to = self.place(place);
            self.copy(to, result, &place.ty);
        }
    }

    fn argument(&mut self, expr: &ir::Expr) -> Argument {
        match &expr.kind {
            ExprKind::Load(place) if !expr.ty.is_scalar() => Argument::Record(self.place(place)),
            _ => Argument::Scalar(self.expr(expr), self.pointee_of(expr)),
        }
    }

    /// Gives a parameter its first value.
    pub(super) fn receive(&mut self, parameter: ir::VarId, argument: Argument) {
        let (location, ty) = (self.declare(parameter), &self.frame.body.variables[parameter].ty);
        match argument {
            Argument::Record(source) => self.copy(location, source, ty),
            Argument::Scalar(value, object) => {
                self.builder.store(location.access(ty, 0), value);
                if ty.is_pointer() {
                    self.frame.pointees.insert(parameter, object);
                }
            }
        }
    }

    /// Gives the temporary that holds the result.
    pub(super) fn call_out(
        &mut self,
        callee: Callee,
        signature: &ir::Signature,
        call: &ir::Call,
        arguments: Vec<Argument>,
    ) -> Location {
        let extra = call.arguments.iter().skip(signature.parameters.len());
        let extra: Vec<ir::Type> = extra.map(|argument| argument.ty.clone()).collect();
        let convention =
            Convention::of(self.program, self.builder.target.machine, signature, &extra);
        let is_wasm = self.builder.target.machine == Machine::Wasm;
        let result = self.temporary(&signature.result);
        let mut values =
            Vec::from_iter(matches!(convention.result, Way::Memory).then_some(result.address));
        for (position, (argument, way)) in
            arguments.into_iter().zip(&convention.arguments).enumerate()
        {
            let expr = &call.arguments[position];
            match (argument, way) {
                (Argument::Scalar(value, _), _) => values.push(value),
                (Argument::Record(location), Way::Pieces(pieces)) => {
                    let padded = self.temporary(&expr.ty);
                    self.copy(padded, location, &expr.ty);
                    values.extend(self.pieces(padded, pieces));
                }
                // On wasm, the callee copies only the records that are its parameters.
                (Argument::Record(location), _)
                    if is_wasm && position >= signature.parameters.len() =>
                {
                    let copy = self.temporary(&expr.ty);
                    self.copy(copy, location, &expr.ty);
                    values.push(copy.address);
                }
                (Argument::Record(location), _) => values.push(location.address),
            }
        }
        let results = self.builder.call(callee, convention.signature, values, convention.passing);
        match (convention.result, &results[..]) {
            (Way::Pieces(_), _) => return self.assemble(&signature.result, &results),
            (Way::Direct, &[value]) => {
                let value = self.narrowed(value, &signature.result);
                self.builder.store(result.access(&signature.result, 0), value);
            }
            _ => {}
        }
        result
    }

    fn is_square_root(&self, id: FunctionId, call: &ir::Call) -> bool {
        let function = &self.program.functions[id];
        let Some((MathFunction::Sqrt, float)) = MathFunction::from_c_name(&function.name) else {
            return false;
        };
        let ty = ir::Type::Float(float);
        function.linkage == ir::Linkage::Library
            && function.signature.result == ty
            && matches!(&call.arguments[..], [only] if only.ty == ty)
    }

    /// The instruction gives the result, and the library is called only to set `errno`.
    fn square_root(
        &mut self,
        id: FunctionId,
        call: &ir::Call,
        arguments: Vec<Argument>,
    ) -> Location {
        let signature = &self.program.functions[id].signature;
        let result = self.temporary(&signature.result);
        let [Argument::Scalar(value, object)] = arguments[..] else { return result };
        let ty = self.builder.ty(value);
        let zero = self.builder.float(ty, 0.0);
        let is_negative = self.builder.compare(ir::CompareOp::Less, value, zero);
        self.branch(is_negative, &[], |this, is_negative| {
            if is_negative {
                let argument = vec![Argument::Scalar(value, object)];
                let called = this.call_out(Callee::Direct(id), signature, call, argument);
                this.copy(result, called, &signature.result);
            } else {
                let root = this.builder.op(Opcode::Math(MathFunction::Sqrt), ty, &[value]);
                this.builder.store(result.access(&signature.result, 0), root);
            }
            Vec::new()
        });
        result
    }

    /// The eight-byte pieces of a record in a temporary.
    fn pieces(&mut self, record: Location, types: &[Type]) -> Vec<Value> {
        let load = |(&ty, offset)| {
            self.builder.load(Access::new(record.address, offset, ty, record.origin))
        };
        types.iter().zip([0, 8]).map(load).collect()
    }

    pub(super) fn assemble(&mut self, ty: &ir::Type, pieces: &[Value]) -> Location {
        let record = self.temporary(ty);
        for (&piece, offset) in pieces.iter().zip([0, 8]) {
            let access = Access::new(record.address, offset, self.builder.ty(piece), record.origin);
            self.builder.store(access, piece);
        }
        record
    }
}
