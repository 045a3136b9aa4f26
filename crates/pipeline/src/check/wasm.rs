//! A run of a wasm module, as the comparison wants it.

use scoplab_interpreter::inputs::Ending;
use scoplab_interpreter::{Contents, Snapshot};
use scoplab_ir::{FloatType, Type};
use scoplab_library::wasm::{Instance, Process, Returned};
use scoplab_library::{Host, Stop, Value};

use super::Failure;
use crate::Executable;

impl Executable {
    /// Makes the call in a new instance of the module.
    pub fn run(&self, process: &mut Process<impl Instance>) -> Result<Snapshot, Failure> {
        let returned = self.prepare(process).and_then(|()| process.run(self.call.as_ref()));
        self.conclude(process, returned)
    }

    /// What a call has left.
    pub fn conclude(
        &self,
        process: &mut Process<impl Instance>,
        returned: Returned,
    ) -> Result<Snapshot, Failure> {
        let ending = match returned {
            Ok(value) => Ending::Returned(value.map(|value| bits(value, &self.result))),
            Err(Stop::Exit(status)) => Ending::Exited(status & 0xff),
            Err(stop) => return Err(stop.into()),
        };
        let mut objects = Vec::new();
        for (origin, _, range) in &self.objects {
            let bytes = process.read(range.start, range.end - range.start)?;
            objects.push(Contents { origin: *origin, address: range.start, bytes });
        }
        Ok(Snapshot::of_compiled(ending, std::mem::take(&mut process.0.state().output), objects))
    }
}

/// JavaScript gives every result but a `long` as a `double`.
fn bits(value: Value, ty: &Type) -> u64 {
    match (value, ty) {
        (Value::Double(number), Type::Int(_)) => number as i64 as u64,
        (Value::Double(number), Type::Float(FloatType::F32)) => (number as f32).to_bits().into(),
        _ => value.bits(),
    }
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Failure {
        match stop {
            Stop::Limit(reason) | Stop::Unsupported(reason) => Failure::Unable(reason),
            stop => Failure::Stopped(stop.into_message().unwrap_or_default()),
        }
    }
}
