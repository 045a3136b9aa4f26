//! One timed run, and what it left.

use std::ops::Range;
use std::rc::Rc;

use js_sys::WebAssembly;
use scoplab_library::wasm::{Heap, Instance as _};
use scoplab_library::{Capture, Host, Stop, Value};
use scoplab_pipeline::report::TimedRun;
use scoplab_pipeline::{Executable, first_difference};
use wasm_bindgen::JsValue;

use super::instance::Instance;
use crate::boundary::clock;

pub struct Finished {
    instance: Rc<Instance>,
    /// The bits of the function's result, or the exit status.
    returned: u64,
    output: Capture,
    /// The globals, the inputs, and the blocks that the program has allocated and not freed.
    objects: Vec<(String, Range<u64>)>,
}

/// Makes the executable's call, or without one runs `main`, in a new memory.
pub fn run(
    module: &WebAssembly::Module,
    executable: Option<&Executable>,
) -> Result<(TimedRun, Finished), JsValue> {
    let (instance, mut run) = (Instance::new(module)?, TimedRun::default());
    let mut process = instance.process();
    let prepared = match executable {
        Some(executable) => executable.prepare(&mut process),
        None => process.start(Heap::new(instance.heap_start()?)),
    };
    let started = clock();
    process.0.state().clock = Some((clock, started));
    let outcome = prepared.and_then(|()| process.run(executable.and_then(|it| it.call.as_ref())));
    run.milliseconds = clock() - started;
    let returned = match outcome {
        Ok(value) => value.map_or(0, Value::bits),
        Err(Stop::Exit(status)) => *run.exit_status.insert(status & 0xff) as u64,
        Err(stop) => {
            run.fault = stop.into_message();
            0
        }
    };
    let state = process.0.state();
    let output = std::mem::take(&mut state.output);
    run.stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    run.stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    let mut objects = executable.map(|it| it.named_objects()).unwrap_or_default();
    let is_input = |start| executable.is_some_and(|it| it.heap.size_of(start).is_some());
    let own = state.heap.blocks().filter(|&(start, _)| !is_input(start));
    objects.extend(own.map(|(start, size)| ("an allocated block".into(), start..start + size)));
    drop(process);
    Ok((run, Finished { instance, returned, output, objects }))
}

pub fn difference(before: &Finished, after: &Finished, rounded: bool) -> Option<String> {
    const PIECE_BYTES: u64 = 1 << 20;
    let [first, second] = [before, after].map(|side| side.returned.to_le_bytes());
    if first_difference(&first, &second, rounded).is_some() {
        return Some("the result or the exit status differs".into());
    }
    let length = |(_, range): &(String, Range<u64>)| range.end - range.start;
    if !before.objects.iter().map(length).eq(after.objects.iter().map(length)) {
        return Some("the allocated blocks differ".into());
    }
    for (object, other) in before.objects.iter().zip(&after.objects) {
        for done in (0..length(object)).step_by(PIECE_BYTES as usize) {
            let count = PIECE_BYTES.min(length(object) - done);
            let first = before.instance.process().read(object.1.start + done, count).ok()?;
            let second = after.instance.process().read(other.1.start + done, count).ok()?;
            if let Some(offset) = first_difference(&first, &second, rounded) {
                return Some(format!("`{}` differs at byte {}", object.0, done + offset as u64));
            }
        }
    }
    // A program that reads the clock prints other times, and a reordered sum other digits.
    let is_repeatable = !rounded && before.output.clock_readings == 0;
    (is_repeatable && before.output != after.output).then(|| "the output differs".into())
}
