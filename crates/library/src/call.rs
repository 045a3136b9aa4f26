//! One call of a library function: its arguments, and short ways to the program's memory.

use crate::{Host, Stop, Value};

/// The bits of a function's result.
pub type Outcome = Result<u64, Stop>;

pub type Handler = fn(&mut Call) -> Outcome;

/// `EOF`, and the result of a POSIX function that failed.
pub const MINUS_ONE: u64 = u64::MAX;

pub const ENOENT: i32 = 2;
pub const ENOMEM: i32 = 12;
pub const EINVAL: i32 = 22;
pub const EDOM: i32 = 33;
pub const ERANGE: i32 = 34;

pub struct Call<'a> {
    pub host: &'a mut dyn Host,
    pub arguments: &'a [Value],
}

fn wrong_argument(index: usize) -> Stop {
    Stop::Undefined(format!(
        "argument {} is missing, or lacks the type that the C library's function takes",
        index + 1
    ))
}

impl Call<'_> {
    /// An integer or a pointer; an `int` is sign-extended.
    pub fn word(&self, index: usize) -> Outcome {
        match self.arguments.get(index) {
            Some(Value::Int(value)) => Ok(*value as u64),
            Some(Value::Long(value)) => Ok(*value),
            _ => Err(wrong_argument(index)),
        }
    }

    pub fn int(&self, index: usize) -> Result<i32, Stop> {
        Ok(self.word(index)? as i32)
    }

    pub fn real(&self, index: usize) -> Result<f64, Stop> {
        match self.arguments.get(index) {
            Some(Value::Float(value)) => Ok(f64::from(*value)),
            Some(Value::Double(value)) => Ok(*value),
            _ => Err(wrong_argument(index)),
        }
    }

    /// The string that an argument points at, without its terminator.
    pub fn string(&mut self, index: usize) -> Result<Vec<u8>, Stop> {
        self.string_within(index, u64::MAX)
    }

    pub fn string_within(&mut self, index: usize, limit: u64) -> Result<Vec<u8>, Stop> {
        self.host.read_until(self.word(index)?, 0, limit)
    }

    pub fn write_string(&mut self, address: u64, text: &[u8]) -> Outcome {
        self.host.write(address, &[text, &[0]].concat())?;
        Ok(address)
    }

    pub fn new_string(&mut self, text: &[u8]) -> Outcome {
        let address = self.host.allocate(text.len() as u64 + 1, 1)?;
        self.write_string(address, text)
    }

    /// Writes the low `bytes` bytes of an integer.
    pub fn store(&mut self, address: u64, value: u64, bytes: usize) -> Result<(), Stop> {
        self.host.write(address, &value.to_le_bytes()[..bytes])
    }

    pub fn load_int(&mut self, address: u64) -> Result<i32, Stop> {
        let bytes = self.host.read(address, 4)?;
        Ok(bytes.iter().rev().fold(0, |value, &byte| value << 8 | i32::from(byte)))
    }

    pub fn errno_address(&mut self) -> Outcome {
        if let Some(address) = self.host.library().errno {
            return Ok(address);
        }
        let address = self.host.allocate(4, 4)?;
        self.store(address, 0, 4)?;
        self.host.library().errno = Some(address);
        Ok(address)
    }

    /// The message for the value of `errno`.
    pub fn error_text(&mut self) -> Result<String, Stop> {
        let address = self.errno_address()?;
        self.load_int(address).map(crate::string::error_text)
    }

    /// Sets `errno`, and gives `result`.
    pub fn fail(&mut self, code: i32, result: u64) -> Outcome {
        let address = self.errno_address()?;
        self.store(address, code as u64, 4)?;
        Ok(result)
    }
}
