//! Calls and returns. Frames are on the heap, so deep recursion needs no stack of our own.

use scoplab_ir::{FunctionId, IntType};
use scoplab_library::{Stop, Value, variadic, wasm};

use super::{Frame, Machine, Trap, undefined};
use crate::code::{CallSite, CallTarget, Compiled, Reg, Routine, WINDOW};
use crate::inputs::mix;
use crate::memory::{Origin, function_at};
use crate::scalar::{Scalar, real_word};

/// The steps that a call is charged: loops aside, its body is not counted otherwise.
const CALL_STEPS: i64 = 16;
const LIBRARY_CALL_STEPS: i64 = 100;

impl Machine<'_> {
    /// Starts a call from outside the bytecode; missing arguments are zero.
    pub fn enter_with(&mut self, function: FunctionId, arguments: &[u64]) -> Result<(), Trap> {
        let Routine::Compiled(compiled) = &self.code.functions[function] else {
            return Err(self.missing(function));
        };
        let base = self.push_frame(function, compiled, None)?;
        let words = arguments.iter().copied().chain(std::iter::repeat(0));
        for (&(register, ty), word) in compiled.parameters.iter().zip(words) {
            self.registers[base + usize::from(register)] = ty.extend(word);
        }
        self.receive_further(compiled, &[])?;
        self.position = compiled.entry as usize;
        Ok(())
    }

    pub(super) fn function_at(&self, address: u64) -> Result<FunctionId, Trap> {
        function_at(address, self.code.functions.len()).ok_or_else(|| match address {
            0 => undefined("call through a null pointer"),
            _ => undefined("call through a pointer that points at no function"),
        })
    }

    /// Gives the next position.
    pub(super) fn call(&mut self, site: &CallSite) -> Result<usize, Trap> {
        let function = match site.callee {
            CallTarget::Direct(function) => function,
            CallTarget::Indirect(pointer) => self.function_at(self.get(pointer))?,
        };
        let word = match &self.code.functions[function] {
            Routine::Compiled(compiled) => return self.enter(function, compiled, site),
            Routine::Library(routine) => {
                let arguments = self.arguments(&site.arguments);
                self.steps_left -= LIBRARY_CALL_STEPS;
                scoplab_library::call(self, *routine, &arguments).map_err(|stop| self.trap(stop))?
            }
            Routine::Missing if self.invents_functions => self.invent(function, site),
            Routine::Missing => return Err(self.missing(function)),
        };
        if let Some((register, ty)) = site.result {
            self.set(register, ty.extend(word));
        }
        Ok(self.position + 1)
    }

    fn enter(&mut self, id: FunctionId, callee: &Compiled, site: &CallSite) -> Result<usize, Trap> {
        let passed_alike = |((_, a), (_, b)): (&(Reg, Scalar), &(Reg, Scalar))| {
            a == b || a.argument(0) == b.argument(0)
        };
        let pairs = callee.parameters.iter().zip(&site.arguments);
        if site.arguments.len() < callee.parameters.len() || !pairs.clone().all(passed_alike) {
            let name = &self.program.functions[id].name;
            return Err(undefined(format!("the arguments don't match the definition of `{name}`")));
        }
        let outer = self.frame().base;
        let further = self.arguments(&site.arguments[callee.parameters.len()..]);
        let base = self.push_frame(id, callee, site.result)?;
        for (&(parameter, ty), &(argument, _)) in pairs {
            let word = self.registers[outer + usize::from(argument)];
            self.registers[base + usize::from(parameter)] = ty.extend(word);
        }
        self.receive_further(callee, &further)?;
        Ok(callee.entry as usize)
    }

    fn arguments(&self, arguments: &[(Reg, Scalar)]) -> Vec<Value> {
        arguments.iter().map(|&(register, ty)| ty.argument(self.get(register))).collect()
    }

    fn receive_further(&mut self, callee: &Compiled, further: &[Value]) -> Result<(), Trap> {
        let Some([next, end]) = callee.further_arguments else { return Ok(()) };
        let bytes: Vec<u8> = further.iter().copied().flat_map(wasm::encoded).collect();
        let length = bytes.len() as u64;
        let address = self.create(length, Origin::Stack(self.span()))?;
        self.memory.writable(address, length)?.copy_from_slice(&bytes);
        self.locals.push(address);
        self.set(next, address);
        self.set(end, address + length);
        Ok(())
    }

    /// As with `printf`, an `int` may be read from the low half of a `long`.
    pub(super) fn next_argument(&mut self, list: u64, ty: Scalar) -> Result<u64, Trap> {
        let taken = variadic::take(self, list, 1).map_err(|stop| self.trap(stop))?;
        match (ty.argument(0), taken.first()) {
            (_, None) => Err(undefined("`va_arg` has no argument left to read")),
            (Value::Int(_), Some(found @ (Value::Int(_) | Value::Long(_))))
            | (Value::Long(_), Some(found @ Value::Long(_)))
            | (Value::Double(_), Some(found @ Value::Double(_))) => Ok(ty.extend(found.bits())),
            (wanted, Some(found)) => {
                let (wanted, found) = (wanted.kind(), found.kind());
                Err(undefined(format!("`va_arg` wants {wanted}, but the argument is {found}")))
            }
        }
    }

    /// Gives the base of the new frame's registers.
    fn push_frame(
        &mut self,
        function: FunctionId,
        callee: &Compiled,
        result: Option<(Reg, Scalar)>,
    ) -> Result<usize, Trap> {
        let limit = self.limits.call_depth;
        if self.frames.len() >= limit as usize {
            let message = format!("stack overflow: the call depth passes its limit of {limit}");
            return Err(Trap::Stop(Stop::Limit(message)));
        }
        self.steps_left -= CALL_STEPS + callee.registers as i64;
        if self.steps_left < 0 {
            return Err(Trap::OutOfSteps);
        }
        let base = self.frames.last().map_or(0, |frame| frame.end);
        if let Some(missing) = (base + WINDOW).checked_sub(self.registers.len()) {
            // The vector doubles as it grows.
            self.memory.reserve(2 * 8 * missing as u64)?;
            self.registers.resize(base + WINDOW, 0);
        }
        for &(register, word) in &callee.constants {
            self.registers[base + usize::from(register)] = word;
        }
        self.frames.push(Frame {
            function,
            base,
            end: base + callee.registers,
            first_local: self.locals.len(),
            caller: self.position,
            result,
        });
        Ok(base)
    }

    /// Returns to the position of the call.
    pub(super) fn leave(&mut self, value: Option<u64>) -> Result<(), Trap> {
        let Some(frame) = self.frames.pop() else { return Ok(()) };
        if self.locals.len() > frame.first_local {
            self.end_locals(frame.first_local);
        }
        self.position = frame.caller;
        match (frame.result, value) {
            (Some((register, ty)), Some(word)) => self.set(register, ty.extend(word)),
            (Some(_), None) => {
                let name = &self.program.functions[frame.function].name;
                return Err(undefined(format!("`{name}` ended without returning a value")));
            }
            (None, _) => {}
        }
        Ok(())
    }

    fn missing(&self, function: FunctionId) -> Trap {
        let name = &self.program.functions[function].name;
        Trap::Stop(Stop::Unsupported(format!("`{name}` is called, but has no definition to run")))
    }

    /// A small positive number that depends on every argument but the pointers.
    fn invent(&self, function: FunctionId, site: &CallSite) -> u64 {
        let numbers = site.arguments.iter().filter(|(_, ty)| *ty != Scalar::Int(IntType::U64));
        let hash = numbers.fold(function.0.into(), |hash, &(word, _)| mix(hash, self.get(word)));
        match self.program.functions[function].signature.result {
            scoplab_ir::Type::Float(ty) => real_word(ty, 0.5 + (hash >> 11) as f64 / 2e16),
            scoplab_ir::Type::Int(IntType::Bool) => hash % 2,
            scoplab_ir::Type::Int(_) => hash % 3,
            _ => 0,
        }
    }
}
