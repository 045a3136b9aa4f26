//! What the library needs from the engine that runs a program, and from the world outside.

use crate::Library;

/// An argument, as C passes it. Pointers are `Long`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Int(i32),
    Long(u64),
    Float(f32),
    Double(f64),
}

impl Value {
    /// Its type, for a message.
    pub fn kind(self) -> &'static str {
        match self {
            Value::Int(_) => "an `int`",
            Value::Long(_) => "a `long` or a pointer",
            Value::Float(_) | Value::Double(_) => "a `double`",
        }
    }

    pub fn bits(self) -> u64 {
        match self {
            Value::Int(value) => value as u64,
            Value::Long(value) => value,
            Value::Float(value) => value.to_bits().into(),
            Value::Double(value) => value.to_bits(),
        }
    }
}

impl std::fmt::Display for Value {
    /// As a constant of C.
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Value::Int(value) => write!(f, "{value}"),
            Value::Long(value) => write!(f, "{}", value as i64),
            Value::Float(value) => write!(f, "{value:?}f"),
            Value::Double(value) => write!(f, "{value:?}"),
        }
    }
}

/// Why a call does not return.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Exit(i32),
    /// `abort`, or a failed assertion.
    Abort(String),
    Undefined(String),
    Limit(String),
    Unsupported(String),
    /// The host refused an operation, and has kept the reason.
    Host,
}

impl Stop {
    pub fn into_message(self) -> Option<String> {
        match self {
            Stop::Exit(_) | Stop::Host => None,
            Stop::Abort(text) | Stop::Undefined(text) | Stop::Limit(text) => Some(text),
            Stop::Unsupported(text) => Some(text),
        }
    }
}

/// The memory and the functions of a running program.
pub trait Host {
    fn read(&mut self, address: u64, length: u64) -> Result<Vec<u8>, Stop>;

    /// The bytes before the first `end`, or the first `limit` bytes if that comes sooner.
    fn read_until(&mut self, address: u64, end: u8, limit: u64) -> Result<Vec<u8>, Stop>;

    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Stop>;

    /// As `memmove`: the bytes need not have values.
    fn copy(&mut self, to: u64, from: u64, length: u64) -> Result<(), Stop>;

    fn fill(&mut self, address: u64, byte: u8, length: u64) -> Result<(), Stop>;

    /// The alignment is a power of two.
    fn allocate(&mut self, size: u64, alignment: u64) -> Result<u64, Stop>;

    /// The size that `allocate` was asked for when it gave this address.
    fn allocated_size(&mut self, address: u64) -> Result<u64, Stop>;

    fn release(&mut self, address: u64) -> Result<(), Stop>;

    /// Calls a function of the program with pointers, and gives its `int` result or 0.
    fn call(&mut self, function: u64, pointers: &[u64]) -> Result<i32, Stop>;

    fn library(&mut self) -> &mut Library;

    fn system(&mut self) -> &mut dyn System;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Output,
    Error,
}

/// All that a program can see or change outside its own memory.
pub trait System {
    fn write(&mut self, stream: Stream, bytes: &[u8]);

    /// All of standard input. It is asked for once, when the program first reads.
    fn input(&mut self) -> Vec<u8>;

    /// The time since the program started.
    fn seconds(&mut self) -> f64;
}

/// Keeps the output. Its clock goes on by a millisecond at each reading, so runs repeat exactly.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Capture {
    pub stdin: Vec<u8>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub clock_readings: u32,
}

impl System for Capture {
    fn write(&mut self, stream: Stream, bytes: &[u8]) {
        match stream {
            Stream::Output => self.stdout.extend_from_slice(bytes),
            Stream::Error => self.stderr.extend_from_slice(bytes),
        }
    }

    fn input(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.stdin)
    }

    fn seconds(&mut self) -> f64 {
        self.clock_readings = self.clock_readings.saturating_add(1);
        f64::from(self.clock_readings) / 1000.0
    }
}
