//! Runs the modules that the wasm back end emits, on the JavaScript engine's own WebAssembly.

mod process;

use std::rc::Rc;

use js_sys::{TypeError, Uint8Array, WebAssembly};
use process::Process;
use scoplab_pipeline::report::{Workload, WorkloadRequest};
use scoplab_pipeline::{Executable, first_difference};
use wasm_bindgen::prelude::*;

use crate::boundary::{Answer, answer, read, with_session};

/// Runs `main` of a module that `emit --target wasm` wrote.
#[wasm_bindgen(unchecked_return_type = "R.TimedRun")]
pub fn execute(module: &Uint8Array) -> Result<JsValue, JsValue> {
    let process = Process::start(&WebAssembly::Module::new(module)?, None)?;
    Ok(answer(process.run(None))?)
}

struct Side {
    executable: Executable,
    /// Kept from run to run, so that the engine's optimized code is.
    module: WebAssembly::Module,
    latest: Option<Rc<Process>>,
}

/// The original and the optimized program, built for one workload.
#[wasm_bindgen]
pub struct Contest {
    workload: Workload,
    /// The original first; empty after an error.
    sides: Vec<Side>,
}

#[wasm_bindgen]
impl Contest {
    #[wasm_bindgen(constructor)]
    pub fn new(
        #[wasm_bindgen(unchecked_param_type = "R.Input")] input: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Partial<R.WorkloadRequest>")] request: JsValue,
    ) -> Result<Contest, JsValue> {
        let request: WorkloadRequest = read(request)?;
        let (workload, contest) = with_session(input, |session| session.contest(&request))?;
        let side = |executable: Executable| {
            let module = WebAssembly::Module::new(&Uint8Array::from(&executable.bytes[..]))?;
            Ok(Side { executable, module, latest: None })
        };
        let executables = contest.into_iter().flat_map(|it| [it.original, it.optimized]);
        Ok(Contest { workload, sides: executables.map(side).collect::<Result<_, JsValue>>()? })
    }

    #[wasm_bindgen(unchecked_return_type = "R.Workload")]
    pub fn workload(&self) -> Answer {
        answer(&self.workload)
    }

    /// The module of one side.
    pub fn module(&self, optimized: bool) -> Option<Vec<u8>> {
        Some(self.sides.get(usize::from(optimized))?.executable.bytes.clone())
    }

    /// Runs one side, in a new memory with fresh inputs.
    #[wasm_bindgen(unchecked_return_type = "R.TimedRun")]
    pub fn run(&mut self, optimized: bool) -> Result<JsValue, JsValue> {
        let side = self.sides.get_mut(usize::from(optimized));
        let side = side.ok_or_else(|| TypeError::new("the workload has errors"))?;
        side.latest = None;
        let process = Process::start(&side.module, Some(&side.executable))?;
        let run = process.run(side.executable.call.as_ref());
        side.latest = Some(process);
        Ok(answer(run)?)
    }

    /// How the latest optimized run of this contest differs from the latest original run of
    /// `reference`, which has the same workload, or of this one.
    pub fn difference_from(&self, reference: &Contest) -> Result<Option<String>, TypeError> {
        let (Some(original), Some(optimized)) = (reference.sides.first(), self.sides.get(1)) else {
            return Err(TypeError::new("the workload has errors"));
        };
        let (Some(before), Some(after)) = (&original.latest, &optimized.latest) else {
            return Err(TypeError::new("both sides must run before they are compared"));
        };
        Ok(difference([&original.executable, &optimized.executable], [before, after]))
    }
}

fn difference(executables: [&Executable; 2], processes: [&Process; 2]) -> Option<String> {
    const PIECE_BYTES: u64 = 1 << 20;
    let rounded = executables[1].reordered_sums;
    let [before, after] = processes.map(Process::results);
    if first_difference(&before.returned, &after.returned, rounded).is_some() {
        return Some("the result or the exit status differs".into());
    }
    let [objects, others] = [0, 1].map(|side| processes[side].objects(executables[side]));
    let length = |(_, range): &(String, std::ops::Range<u64>)| range.end - range.start;
    if !objects.iter().map(length).eq(others.iter().map(length)) {
        return Some("the allocated blocks differ".into());
    }
    for (object, other) in objects.iter().zip(&others) {
        for done in (0..length(object)).step_by(PIECE_BYTES as usize) {
            let count = PIECE_BYTES.min(length(object) - done);
            let first = processes[0].read(object.1.start + done, count).ok()?;
            let second = processes[1].read(other.1.start + done, count).ok()?;
            if let Some(offset) = first_difference(&first, &second, rounded) {
                return Some(format!("`{}` differs at byte {}", object.0, done + offset as u64));
            }
        }
    }
    // A program that reads the clock prints other times, and a reordered sum other digits.
    let is_repeatable = !rounded && !before.read_clock;
    (is_repeatable && before.printed != after.printed).then(|| "the output differs".into())
}
