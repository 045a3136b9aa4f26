//! Runs a function on generated inputs, and lets the blocks grow to fit what it touches.

use scoplab_ir::{Diagnostic, Program, Records, Span};
use scoplab_library::Capture;

use super::{Argument, Inputs};
use crate::code::Code;
use crate::machine::{Machine, Observer, Trap};
use crate::memory::{BadAccess, Memory, Object, Origin, OutOfMemory, global_address};
use crate::watch::{Spy, Watch};
use crate::{Fault, Limits};

/// Bounds the blocks of endless linked structures.
const MOST_BLOCKS: usize = 200_000;

/// How a run ended, if it was not by a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Returned(Option<u64>),
    Exited(i32),
}

/// A finished run.
pub struct Trial {
    pub ending: Ending,
    pub memory: Memory,
    pub output: Capture,
    pub steps: u64,
    /// How often a run-time check chose the original loops.
    pub fallbacks: u64,
    pub watch: Watch,
}

impl Trial {
    pub fn of_main(
        program: &Program,
        code: &Code,
        limits: Limits,
        observer: Option<Observer>,
    ) -> Result<Trial, Fault> {
        let mut output = Capture::default();
        let mut machine = Machine::new(program, code, limits, &mut output)?;
        machine.observer = observer.map(|observer| observer as Observer);
        let ending = Ending::Exited(machine.run_main(&[])?);
        let (steps, Machine { memory, fallbacks, watch, .. }) = (machine.steps_taken(), machine);
        Ok(Trial { ending, memory, output, steps, fallbacks, watch })
    }
}

/// What became of an access outside every object.
enum Growth {
    Grown,
    /// A block needs elements before its first, which moves it.
    Restart,
    Refused,
}

/// A program to run on inputs.
#[derive(Clone, Copy)]
pub(crate) struct Setup<'a> {
    pub program: &'a Program,
    /// Of the program that the inputs were made for.
    pub records: &'a Records,
    pub code: &'a Code,
    pub limits: Limits,
    /// Whether an access outside a block makes that longer. Otherwise it is a fault.
    pub grows: bool,
    pub spy: Option<Spy>,
}

impl<'a> Setup<'a> {
    pub fn new(program: &'a Program, code: &'a Code, limits: Limits, grows: bool) -> Self {
        Setup { program, records: &program.records, code, limits, grows, spy: None }
    }
}

impl Inputs {
    /// Runs the function; an access outside a block makes that longer.
    pub(crate) fn fit(
        &mut self,
        program: &Program,
        code: &Code,
        limits: Limits,
    ) -> Result<Trial, Fault> {
        self.run_with(Setup::new(program, code, limits, true))
    }

    pub(crate) fn run_with(&mut self, mut setup: Setup) -> Result<Trial, Fault> {
        loop {
            match self.attempt(setup, None)? {
                Ok(trial) => return Ok(trial),
                Err(steps) => setup.limits.steps = setup.limits.steps.saturating_sub(steps),
            }
        }
    }

    /// Runs the function; an access outside a block is a fault.
    pub(crate) fn run(
        &self,
        program: &Program,
        code: &Code,
        limits: Limits,
        observer: Option<Observer>,
    ) -> Result<Trial, Fault> {
        let trial = self.clone().attempt(Setup::new(program, code, limits, false), observer)?;
        Ok(trial.unwrap_or_else(|_| unreachable!("only growth asks for a restart")))
    }

    /// The inner `Err` asks for a restart, and has the steps that were spent.
    fn attempt(
        &mut self,
        Setup { program, records, code, limits, grows, spy }: Setup,
        observer: Option<Observer>,
    ) -> Result<Result<Trial, u64>, Fault> {
        let mut output = Capture::default();
        let mut machine = Machine::new(program, code, limits, &mut output)?;
        (machine.invents_functions, machine.watch.spy) = (true, spy);
        machine.observer = observer.map(|observer| observer as Observer);
        let mut placed = Placed { records, inputs: self, starts: Vec::new() };
        let mut result = placed.call(&mut machine);
        let ending = loop {
            let trap = match result {
                Ok(value) => break Ending::Returned(value),
                Err(Trap::Access(access)) if grows => {
                    let span = machine.span();
                    match placed.grow(&mut machine.memory, access, span) {
                        Ok(Growth::Grown) => {
                            result = machine.resume();
                            continue;
                        }
                        Ok(Growth::Restart) => return Ok(Err(machine.steps_taken())),
                        Ok(Growth::Refused) => access.into(),
                        Err(shortage) => shortage.into(),
                    }
                }
                Err(trap) => trap,
            };
            let missed = if let Trap::Access(it) = &trap {
                machine.memory.nearest(it.address)
            } else {
                None
            };
            break Ending::Exited(machine.conclude(trap).map_err(|mut fault| {
                if let Some((&Object { origin: origin @ Origin::Input(index), .. }, _)) = missed {
                    let (message, name) =
                        (&mut fault.diagnostic.message, &placed.inputs.blocks[index].name);
                    *message = message.replace(&origin.describe(program).0, &format!("`{name}`"));
                }
                fault
            })?);
        };
        let (steps, Machine { memory, fallbacks, watch, .. }) = (machine.steps_taken(), machine);
        Ok(Ok(Trial { ending, memory, output, steps, fallbacks, watch }))
    }
}

/// Inputs in a machine's memory.
struct Placed<'a> {
    records: &'a Records,
    inputs: &'a mut Inputs,
    /// The address of each block's object.
    starts: Vec<u64>,
}

impl Placed<'_> {
    fn call(&mut self, machine: &mut Machine) -> Result<Option<u64>, Trap> {
        self.place_new_blocks(&mut machine.memory)?;
        let word = |argument: &Argument| match *argument {
            Argument::Value(value) => value.bits(),
            Argument::Block(index) => self.inputs.address_of(self.records, &self.starts, index),
        };
        let words: Vec<u64> = self.inputs.arguments.iter().map(word).collect();
        machine.enter_with(self.inputs.function, &words)?;
        machine.resume()
    }

    fn place_new_blocks(&mut self, memory: &mut Memory) -> Result<(), OutOfMemory> {
        let first = self.starts.len();
        while let Some(block) = self.inputs.blocks.get(self.starts.len()) {
            let (index, size) = (self.starts.len(), block.bytes(self.records));
            if index >= MOST_BLOCKS {
                return Err(OutOfMemory(size));
            }
            let start = match block.global {
                Some(global) => global_address(global),
                None => memory.create_zeroed(0, Origin::Input(index))?.address(),
            };
            memory.grow(start, size)?;
            self.starts.push(start);
            self.link(index, -(block.lead as i64))?;
        }
        for index in first..self.starts.len() {
            self.fill(memory, index, -(self.inputs.blocks[index].lead as i64));
        }
        Ok(())
    }

    fn link(&mut self, index: usize, first: i64) -> Result<(), OutOfMemory> {
        let block = &self.inputs.blocks[index];
        let elements = first..block.length as i64;
        if block.element.is_pointer() && elements.end - first > MOST_BLOCKS as i64 {
            return Err(OutOfMemory(block.bytes(self.records)));
        }
        if !matches!(block.element, scoplab_ir::Type::Int(_) | scoplab_ir::Type::Float(_)) {
            self.inputs.link(self.records, index, elements);
        }
        Ok(())
    }

    fn fill(&self, memory: &mut Memory, index: usize, first: i64) {
        let block = &self.inputs.blocks[index];
        let skipped = (first + block.lead as i64) as u64 * block.element_bytes(self.records);
        if let Some(object) = memory.object_mut(self.starts[index]) {
            let bytes = &mut object.bytes[skipped as usize..];
            self.inputs.fill(self.records, &self.starts, index, first, bytes);
        }
    }

    fn grow(
        &mut self,
        memory: &mut Memory,
        access: BadAccess,
        span: Span,
    ) -> Result<Growth, OutOfMemory> {
        let Some((object, offset)) = memory.nearest(access.address) else {
            return Ok(Growth::Refused);
        };
        let index = match object.origin {
            Origin::Input(index) => Some(index),
            // Only `extern T a[]` has no bounds of its own.
            Origin::Global(global) if offset >= 0 => (self.inputs.blocks.iter())
                .position(|block| block.global == Some(global) && block.declared.is_none()),
            _ => None,
        };
        let Some(index) = index else { return Ok(Growth::Refused) };
        let block = &mut self.inputs.blocks[index];
        let (bytes, row) = (block.element_bytes(self.records), block.row_length());
        if let Some(declared) = block.declared.filter(|_| self.inputs.overrun.is_none()) {
            let (name, verb) = (&block.name, if access.write { "write" } else { "read" });
            let element = offset.div_euclid(bytes as i64);
            let message = format!(
                "{verb} out of bounds: element {element} of `{name}`, which is declared with {declared}"
            );
            self.inputs.overrun = Some((index, Diagnostic::error(span, message)));
        }
        let in_rows = |length: u64| length.div_ceil(bytes).div_ceil(row).saturating_mul(row);
        if offset < 0 {
            block.lead = in_rows(offset.unsigned_abs()).saturating_add(2 * block.lead);
            return Ok(Growth::Restart);
        }
        let needed =
            in_rows(access.length.saturating_add(offset as u64)).saturating_sub(block.lead);
        let first = block.length as i64;
        if needed <= block.length {
            return Ok(Growth::Refused);
        }
        block.length = needed;
        memory.grow(self.starts[index], block.bytes(self.records))?;
        self.link(index, first)?;
        self.place_new_blocks(memory)?;
        self.fill(memory, index, first);
        Ok(Growth::Grown)
    }
}
