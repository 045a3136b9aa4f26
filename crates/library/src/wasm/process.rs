//! The library on an instance of a module, whichever engine runs that.

use std::ops::Range;

use super::{ARGUMENT_BYTES, ARGUMENTS, Heap, MEMORY_LIMIT, arguments};
use crate::{Capture, Function, Host, Library, Stop, Stream, System, Value};

const OUTPUT_LIMIT: u64 = 16 << 20;
const PAGE_BYTES: u64 = 1 << 16;

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Main,
    /// A place in the table.
    Pointer(u32),
}

/// What an engine provides. Every range that it is given lies inside the memory.
pub trait Instance {
    fn state(&mut self) -> &mut State;
    fn memory_bytes(&mut self) -> u64;
    /// Whether the memory has grown.
    fn grow(&mut self, pages: u32) -> bool;
    fn read(&mut self, range: Range<u32>) -> Vec<u8>;
    fn write(&mut self, start: u32, bytes: &[u8]);
    fn copy(&mut self, to: u32, from: Range<u32>);
    fn fill(&mut self, range: Range<u32>, byte: u8);
    /// The number of bytes before the first of this value.
    fn find(&mut self, range: Range<u32>, byte: u8) -> Option<u32>;
    /// Surplus arguments are dropped. `None` if there is no such function.
    fn call(&mut self, callee: Callee, arguments: &[Value]) -> Option<Returned>;
}

/// A function's result, if it has one, or why it did not return.
pub type Returned = Result<Option<Value>, Stop>;

/// What lies outside the module's memory.
#[derive(Default)]
pub struct State {
    library: Library,
    pub heap: Heap,
    pub output: Capture,
    /// A clock in milliseconds, and its reading at the start. Without one, runs repeat exactly.
    pub clock: Option<(fn() -> f64, f64)>,
    /// Why an import did not return.
    stop: Option<Stop>,
}

impl System for State {
    fn write(&mut self, stream: Stream, bytes: &[u8]) {
        self.output.write(stream, bytes);
    }

    fn input(&mut self) -> Vec<u8> {
        Vec::new()
    }

    fn seconds(&mut self) -> f64 {
        let repeatable = self.output.seconds();
        self.clock.map_or(repeatable, |(clock, started)| (clock() - started) / 1e3)
    }
}

pub struct Process<I>(pub I);

type Import<'a, I> = &'a mut dyn FnMut(&mut Process<I>, &[Value]) -> Result<u64, Stop>;

impl<I: Instance> Process<I> {
    /// The heap may already hold inputs.
    pub fn start(&mut self, heap: Heap) -> Result<(), Stop> {
        self.reach(heap.top())?;
        *self.0.state() = State { library: Library::new(OUTPUT_LIMIT), heap, ..State::default() };
        Ok(())
    }

    /// Serves the import of that name. After `None` the engine must unwind the module's calls.
    pub fn import(&mut self, name: &str, function: Option<Function>, count: u32) -> Option<u64> {
        let missing =
            || Stop::Unsupported(format!("`{name}` is called, but has no definition to run"));
        self.serve(count, &mut |process, arguments| {
            crate::call(process, function.ok_or_else(missing)?, arguments)
        })
    }

    /// The same for a function that the engine provides itself.
    pub fn serve(&mut self, count: u32, work: Import<'_, I>) -> Option<u64> {
        let bytes = self.read(ARGUMENTS.into(), u64::from(count) * u64::from(ARGUMENT_BYTES));
        let result = bytes.and_then(|bytes| work(self, &arguments(&bytes)));
        result.map_err(|stop| self.0.state().stop = Some(stop)).ok()
    }

    /// Calls a function of the table with arguments, or else `main`, which ends as `exit` does.
    pub fn run(&mut self, call: Option<&(u32, Vec<Value>)>) -> Returned {
        if let Some((function, arguments)) = call {
            return self.enter(Callee::Pointer(*function), arguments);
        }
        // The list of arguments, whose null end is also the environment, and then the one name.
        let list = self.allocate(24, 8)?;
        self.write(list, &[&(list + 16).to_le_bytes()[..], &[0; 8], b"a.out\0"].concat())?;
        let arguments = [Value::Int(1), Value::Long(list), Value::Long(list + 8)];
        let status = as_int(self.enter(Callee::Main, &arguments)?);
        Err(crate::exit(self, status))
    }

    fn enter(&mut self, callee: Callee, arguments: &[Value]) -> Returned {
        let returned = self.0.call(callee, arguments).ok_or_else(|| match callee {
            Callee::Main => Stop::Unsupported("there is no `main` to run".into()),
            _ => Stop::Undefined("call through a pointer that points at no function".into()),
        })?;
        returned.map_err(|trap| self.0.state().stop.take().unwrap_or(trap))
    }

    fn reach(&mut self, end: u64) -> Result<(), Stop> {
        let missing = end.saturating_sub(self.0.memory_bytes());
        // Growing is slow, so it takes more than is missing.
        match missing == 0 || self.0.grow((missing + end / 8).div_ceil(PAGE_BYTES) as u32) {
            true => Ok(()),
            false => Err(Stop::Limit(format!("the engine has no memory of {end} bytes to give"))),
        }
    }

    fn range(&mut self, address: u64, length: u64) -> Result<Range<u32>, Stop> {
        let end = address.saturating_add(length);
        match length {
            0 => Ok(0..0),
            _ if address >= ARGUMENTS.into() && end <= self.0.memory_bytes() => {
                Ok(address as u32..end as u32)
            }
            _ => Err(Stop::Undefined("the C library was given an invalid pointer".into())),
        }
    }
}

/// JavaScript gives an `int` as a `double`.
fn as_int(result: Option<Value>) -> i32 {
    match result {
        Some(Value::Double(number)) => number as i32,
        other => other.map_or(0, |value| value.bits() as i32),
    }
}

fn not_allocated() -> Stop {
    Stop::Undefined("free of a pointer that `malloc` did not give, or that is already freed".into())
}

impl<I: Instance> Host for Process<I> {
    fn read(&mut self, address: u64, length: u64) -> Result<Vec<u8>, Stop> {
        self.range(address, length).map(|range| self.0.read(range))
    }

    fn read_until(&mut self, address: u64, end: u8, limit: u64) -> Result<Vec<u8>, Stop> {
        let rest = self.0.memory_bytes().saturating_sub(address).max(1);
        let range = self.range(address, limit.min(rest))?;
        let length = self.0.find(range, end).map_or(limit, u64::from);
        self.read(address, length)
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Stop> {
        self.range(address, bytes.len() as u64).map(|range| self.0.write(range.start, bytes))
    }

    fn copy(&mut self, to: u64, from: u64, length: u64) -> Result<(), Stop> {
        let source = self.range(from, length)?;
        self.range(to, length).map(|target| self.0.copy(target.start, source))
    }

    fn fill(&mut self, address: u64, byte: u8, length: u64) -> Result<(), Stop> {
        self.range(address, length).map(|range| self.0.fill(range, byte))
    }

    fn allocate(&mut self, size: u64, alignment: u64) -> Result<u64, Stop> {
        let limit = MEMORY_LIMIT >> 20;
        let stop =
            || Stop::Limit(format!("{size} more bytes pass the memory limit of {limit} MiB"));
        let address = self.0.state().heap.allocate(size, alignment).ok_or_else(stop)?;
        self.reach(address + size).map(|()| address)
    }

    fn allocated_size(&mut self, address: u64) -> Result<u64, Stop> {
        self.0.state().heap.size_of(address).ok_or_else(not_allocated)
    }

    fn release(&mut self, address: u64) -> Result<(), Stop> {
        self.0.state().heap.release(address).ok_or_else(not_allocated)
    }

    fn call(&mut self, function: u64, pointers: &[u64]) -> Result<i32, Stop> {
        let arguments: Vec<Value> = pointers.iter().copied().map(Value::Long).collect();
        self.enter(Callee::Pointer(function as u32), &arguments).map(as_int)
    }

    fn library(&mut self) -> &mut Library {
        &mut self.0.state().library
    }

    fn system(&mut self) -> &mut dyn System {
        self.0.state()
    }
}
