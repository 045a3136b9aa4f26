//! The C library behind the built-in headers, as glibc behaves on x86-64.
//!
//! It reaches the program's memory through a [`Host`] and the outside through a [`System`], so the
//! interpreter and the wasm engine share it. There are no files but the three standard streams.

mod call;
mod float_format;
mod format;
mod host;
pub mod math;
mod number;
mod process;
mod random;
mod scan;
mod stdio;
mod stdlib;
mod string;
pub mod variadic;
pub mod wasm;

use call::{Call, Handler};
pub use host::{Capture, Host, Stop, Stream, System, Value};
pub use process::asks_the_machine;
use scoplab_ir::{FloatType, MathFunction};
pub use stdio::variable;
pub use string::character_class;

/// A function that the library provides. One that returns a struct takes its address first.
#[derive(Clone, Copy, Debug)]
pub struct Function(Implementation);

#[derive(Clone, Copy, Debug)]
enum Implementation {
    Handler(Handler),
    Math(MathFunction, FloatType),
}

impl Function {
    /// By its name in C or for the linker.
    pub fn named(name: &str) -> Option<Function> {
        let name = name.trim_start_matches("__isoc99_");
        if let Some((function, ty)) = MathFunction::from_c_name(name) {
            return Some(Function(Implementation::Math(function, ty)));
        }
        let headers = [stdio::find, stdlib::find, string::find, math::find, process::find];
        let handler = headers.iter().find_map(|find| find(name))?;
        Some(Function(Implementation::Handler(handler)))
    }
}

/// What the library remembers during one run of a program.
#[derive(Default)]
pub struct Library {
    streams: stdio::Streams,
    random: random::Generators,
    exit_handlers: Vec<u64>,
    /// The address of `errno`, once it has one.
    errno: Option<u64>,
    /// Where `strtok` goes on.
    next_token: u64,
    threads_asked_for: i32,
}

impl Library {
    /// A program that prints more than `output_limit` bytes is stopped.
    pub fn new(output_limit: u64) -> Library {
        Library { streams: stdio::Streams::new(output_limit), ..Library::default() }
    }
}

/// Calls a function, and gives the bits of its result; an `int` is in the low half.
pub fn call(host: &mut dyn Host, function: Function, arguments: &[Value]) -> Result<u64, Stop> {
    let mut call = Call { host, arguments };
    match function.0 {
        Implementation::Handler(handler) => handler(&mut call),
        Implementation::Math(function, ty) => math::call(&mut call, function, ty),
    }
}

/// Ends a program as `exit` does, which is also what returning from `main` means.
pub fn exit(host: &mut dyn Host, status: i32) -> Stop {
    while let Some(handler) = host.library().exit_handlers.pop() {
        if let Err(stop) = host.call(handler, &[]) {
            return stop;
        }
    }
    Stop::Exit(status)
}
