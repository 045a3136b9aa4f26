//! The state of a running program, and the operations that change more than registers and bytes.

mod calls;
mod execute;
mod host;
mod start;

use execute::{Pause, Registers, execute};
use scoplab_ir::{Diagnostic, FunctionId, Program, Span};
use scoplab_library::{Library, Stop, System};
pub use start::main_of;

use crate::code::{Code, MachineOp, Reg};
use crate::fault::PROGRAM_START;
use crate::memory::{BadAccess, Memory, Object, Origin, OutOfMemory};
use crate::scalar::Scalar;
use crate::watch::{Spy, Touch, Watch};
use crate::{Fault, FaultKind, Limits};

/// The callers that a fault names.
const SHOWN_CALLERS: usize = 3;

/// Why the machine stopped at its current operation. That has had no effect, and can be retried.
#[derive(Debug)]
pub enum Trap {
    Access(BadAccess),
    OutOfMemory(OutOfMemory),
    OutOfSteps,
    Stop(Stop),
}

impl From<BadAccess> for Trap {
    fn from(access: BadAccess) -> Trap {
        Trap::Access(access)
    }
}

impl From<OutOfMemory> for Trap {
    fn from(shortage: OutOfMemory) -> Trap {
        Trap::OutOfMemory(shortage)
    }
}

fn undefined(message: impl Into<String>) -> Trap {
    Trap::Stop(Stop::Undefined(message.into()))
}

pub enum Event<'a> {
    /// `through` is the variable that it goes through.
    Access { object: &'a Object, offset: u32, write: bool, through: &'a str },
    /// An outer loop of so many lanes starts an iteration, or ends.
    Lockstep(Option<u32>),
}

/// `false` after an access ends the run as the limit on steps does.
pub type Observer<'a> = &'a mut dyn FnMut(Event) -> bool;

struct Frame {
    function: FunctionId,
    /// Its registers, in [`Machine::registers`].
    base: usize,
    end: usize,
    /// Where its own entries start in [`Machine::locals`].
    first_local: usize,
    /// The position of the call.
    caller: usize,
    result: Option<(Reg, Scalar)>,
}

pub struct Machine<'a> {
    program: &'a Program,
    code: &'a Code,
    limits: Limits,
    system: &'a mut dyn System,
    library: Library,
    pub memory: Memory,
    /// A whole window always follows the top frame's base.
    registers: Vec<u64>,
    frames: Vec<Frame>,
    locals: Vec<u64>,
    position: usize,
    steps_left: i64,
    /// The calls from the library into the program that have not returned.
    callbacks: u32,
    /// What stands behind a [`Stop::Host`].
    refusal: Option<Trap>,
    /// How often a run-time check chose the original loops.
    pub fallbacks: u64,
    /// Whether a function that is never defined gives a value made from its arguments.
    pub invents_functions: bool,
    pub observer: Option<Observer<'a>>,
    pub watch: Watch,
}

impl Machine<'_> {
    pub fn steps_taken(&self) -> u64 {
        self.limits.steps.min(i64::MAX as u64).wrapping_sub(self.steps_left as u64)
    }

    /// Goes on with the outermost call, unless the trap left the library midway.
    pub fn resume(&mut self) -> Result<Option<u64>, Trap> {
        if self.callbacks > 0 {
            let message = "a function that the C library called needs more input".into();
            return Err(Trap::Stop(Stop::Unsupported(message)));
        }
        self.run_above(0)
    }

    /// Runs until only `depth` frames are left, and gives what the last one returned.
    fn run_above(&mut self, depth: usize) -> Result<Option<u64>, Trap> {
        loop {
            let base = self.frame().base;
            let window = self.registers[base..].first_chunk_mut().expect("a whole window follows");
            let (position, steps) = (&mut self.position, &mut self.steps_left);
            match execute(&self.code.ops, Registers(window), &mut self.memory, position, steps) {
                Pause::Return(value) => {
                    let value = value.map(|register| self.get(register));
                    self.watch.last_return = self.position;
                    self.leave(value)?;
                    if self.frames.len() == depth {
                        return Ok(value);
                    }
                    self.position += 1;
                }
                Pause::Machine(op) => self.position = self.perform(op)?,
                Pause::Access(access) => return Err(access.into()),
                Pause::Undefined(message) => return Err(undefined(message)),
                Pause::Unset(variable) => {
                    let local = Origin::Local(self.frame().function, variable);
                    let (name, _) = local.describe(self.program);
                    return Err(undefined(format!("read of {name}, which is uninitialized")));
                }
                Pause::OutOfSteps => return Err(Trap::OutOfSteps),
            }
        }
    }

    /// Gives the next position.
    fn perform(&mut self, op: MachineOp) -> Result<usize, Trap> {
        match op {
            MachineOp::Call(site) => return self.call(&self.code.calls[site as usize]),
            MachineOp::Switch(value, table) => {
                let table = &self.code.switches[table as usize];
                let found = table.cases.binary_search_by_key(&self.get(value), |case| case.0);
                return Ok(found.map_or(table.default, |index| table.cases[index].1) as usize);
            }
            MachineOp::Allocate(result, size, variable) => {
                let origin = match variable {
                    Some(variable) => Origin::Local(self.frame().function, variable),
                    None => Origin::Stack(self.span()),
                };
                let address = self.create(self.get(size), origin)?;
                self.locals.push(address);
                self.set(result, address);
            }
            MachineOp::RequireExtent(extent) => {
                let extent = self.get(extent) as i64;
                if extent < 0 {
                    return Err(undefined(format!("an array of negative length, {extent}")));
                }
            }
            MachineOp::RequireRow(index, length) => {
                let (index, length) = (self.get(index) as i64, self.get(length) as i64);
                if !(0..length).contains(&index) {
                    return Err(undefined(format!("subscript {index} leaves a row of {length}")));
                }
            }
            MachineOp::Release(kept) => self.end_locals(self.frame().first_local + kept as usize),
            MachineOp::Copy(to, from, size) => {
                self.memory.copy(self.get(to), self.get(from), self.get(size))?;
                self.note_write(self.get(to), self.get(size));
                self.charge_bytes(self.get(size));
            }
            MachineOp::Zero(address, size) => {
                self.memory.writable(self.get(address), self.get(size))?.fill(0);
                self.note_write(self.get(address), self.get(size));
                self.charge_bytes(self.get(size));
            }
            MachineOp::NextArgument(result, list, ty) => {
                let word = self.next_argument(self.get(list), ty)?;
                self.set(result, word);
            }
            MachineOp::Fallback => self.fallbacks += 1,
            MachineOp::Trace { location, bytes, write, name } => {
                let offset = self.get(location.index).wrapping_mul(bytes.into());
                let address = self.get(location.base).wrapping_add(offset);
                let (steps, span) = (self.steps_taken(), self.span());
                self.note_write(address, if write { bytes.into() } else { 0 });
                if let Some(object) = self.memory.object(address) {
                    let (offset, through) = (address as u32, &self.code.names[name as usize]);
                    let event = Event::Access { object, offset, write, through };
                    if self.observer.as_mut().is_some_and(|it| !it(event)) {
                        return Err(Trap::OutOfSteps);
                    }
                    let position = self.position as u32;
                    let touch = Touch { object, offset, write, through, span, steps, position };
                    self.watch.conflicts.touch(&self.code.loops, touch);
                }
            }
            MachineOp::EnterLoop(site, start, end) => {
                let distance = (self.get(end) as i64).saturating_sub(self.get(start) as i64);
                self.watch.coverage.enter(&self.code.loops, site as usize, distance.max(0) as u64);
                if self.code.loops[site as usize].is_concurrent() {
                    self.watch.conflicts.enter(site as usize, self.memory.last_serial());
                }
            }
            MachineOp::Iterate(induction) => {
                self.watch.conflicts.iterate(self.get(induction) as i64, self.steps_taken());
            }
            MachineOp::Lockstep(lanes) => {
                if let Some(observer) = &mut self.observer {
                    observer(Event::Lockstep(lanes));
                }
            }
            MachineOp::LeaveLoop => self.watch.conflicts.leave(&self.code.loops),
        }
        Ok(self.position + 1)
    }

    fn note_write(&mut self, address: u64, length: u64) {
        if let Some(spy) = self.watch.spy
            && let Some((object, offset)) = self.memory.nearest(address)
            && object.origin == spy.origin
            && spy.offset.wrapping_sub(offset as u64) < length
        {
            self.watch.spy = Some(Spy { last_write: Some(self.span()), ..spy });
        }
    }

    fn frame(&self) -> &Frame {
        self.frames.last().expect("code runs only inside a call")
    }

    fn get(&self, register: Reg) -> u64 {
        self.registers[self.frame().base + usize::from(register)]
    }

    fn set(&mut self, register: Reg, word: u64) {
        let index = self.frame().base + usize::from(register);
        self.registers[index] = word;
    }

    pub fn span(&self) -> Span {
        self.code.spans.get(self.position).copied().unwrap_or(PROGRAM_START)
    }

    /// For work on a stretch of memory; the next jump or call notices a debt.
    fn charge_bytes(&mut self, bytes: u64) {
        self.steps_left = self.steps_left.saturating_sub_unsigned(bytes / 16);
    }

    fn create(&mut self, size: u64, origin: Origin) -> Result<u64, OutOfMemory> {
        const STEPS: i64 = 32;
        let address = self.memory.create(size, origin)?;
        self.steps_left -= STEPS;
        self.charge_bytes(size);
        Ok(address)
    }

    fn end_locals(&mut self, kept: usize) {
        let span = self.span();
        self.locals.drain(kept..).for_each(|address| self.memory.end(address, span));
    }

    /// The exit status that a trap stands for, or else the fault.
    pub fn conclude(&self, trap: Trap) -> Result<i32, Fault> {
        let span = self.span();
        let error = |message| Diagnostic::error(span, message);
        let (kind, mut diagnostic) = match trap {
            Trap::Stop(Stop::Exit(status)) => return Ok(status & 0xff),
            Trap::Access(access) => {
                (FaultKind::Undefined, self.memory.describe(self.program, access, span))
            }
            Trap::OutOfMemory(shortage) => (FaultKind::Limit, shortage.describe(self.limits, span)),
            Trap::OutOfSteps => {
                let message = format!("stopped at the limit of {} steps", self.limits.steps);
                let help = "this may never end; if it is only slow, use smaller sizes";
                (FaultKind::Limit, error(message).with_help(help))
            }
            Trap::Stop(Stop::Abort(message)) => (FaultKind::Abort, error(message)),
            Trap::Stop(Stop::Undefined(message)) => (FaultKind::Undefined, error(message)),
            Trap::Stop(Stop::Limit(message)) => (FaultKind::Limit, error(message)),
            Trap::Stop(Stop::Unsupported(message)) => (FaultKind::Unsupported, error(message)),
            Trap::Stop(Stop::Host) => unreachable!("the refusal replaces it"),
        };
        for frame in self.frames.iter().skip(1).rev().take(SHOWN_CALLERS) {
            let call = self.code.spans[frame.caller];
            if call != span && diagnostic.related.iter().all(|(shown, _)| *shown != call) {
                let name = &self.program.functions[frame.function].name;
                diagnostic = diagnostic.with_related(call, format!("in this call of `{name}`"));
            }
        }
        Err(Fault { kind, diagnostic })
    }
}

impl OutOfMemory {
    fn describe(self, limits: Limits, span: Span) -> Diagnostic {
        let (bytes, limit) = (self.0, limits.memory_bytes >> 20);
        Diagnostic::error(span, format!("{bytes} more bytes pass the memory limit of {limit} MiB"))
    }
}
