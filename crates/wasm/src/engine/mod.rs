//! Runs the modules that the wasm back end emits, on the JavaScript engine's own WebAssembly.

mod gpu;
mod instance;
mod timed;

use instance::Instance;
use js_sys::{TypeError, Uint8Array, WebAssembly};
use scoplab_pipeline::report::{Engine, Workload, WorkloadRequest};
use scoplab_pipeline::{Cpu, Engines, Executable, Failure, NativeCall, NativeResult, Snapshot};
use timed::Finished;
use wasm_bindgen::prelude::*;

use crate::boundary::{Answer, answer, read, with_session};

/// Runs `main` of a module that `emit --target wasm` wrote.
#[wasm_bindgen(unchecked_return_type = "R.TimedRun")]
pub fn execute(module: &Uint8Array) -> Result<JsValue, JsValue> {
    Ok(answer(timed::run(&WebAssembly::Module::new(module)?, None)?.0)?)
}

/// What `check` can run compiled code on here.
pub struct JavaScript;

const NOT_NATIVE: &str = "only the command line runs the assembly";

impl Engines for JavaScript {
    fn refusal(&mut self, engine: Engine, _: Cpu) -> Option<String> {
        (engine == Engine::X86).then(|| NOT_NATIVE.into())
    }

    fn can_interrupt(&self) -> bool {
        false
    }

    fn run_wasm(&mut self, executable: &Executable, _: u64) -> Result<Snapshot, Failure> {
        let module = WebAssembly::Module::new(&Uint8Array::from(&executable.bytes[..]));
        let instance = module.and_then(|module| Instance::new(&module)).map_err(|thrown| {
            Failure::Stopped(thrown.unchecked_into::<js_sys::Error>().message().into())
        })?;
        executable.run(&mut instance.process())
    }

    fn run_natively(&mut self, _: &NativeCall, _: u64) -> Result<NativeResult, Failure> {
        Err(Failure::Unable(NOT_NATIVE.into()))
    }
}

struct Side {
    executable: Executable,
    /// Kept from run to run, so that the engine's optimized code is.
    module: WebAssembly::Module,
    latest: Option<Finished>,
}

/// The original and the optimized program, built for one workload.
#[wasm_bindgen]
pub struct Contest {
    workload: Workload,
    /// The original first; empty after an error.
    sides: Vec<Side>,
    reordered_sums: bool,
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
        let reordered_sums = contest.as_ref().is_some_and(|contest| contest.reordered_sums);
        let executables = contest.into_iter().flat_map(|it| [it.original, it.optimized]);
        let sides = executables.map(side).collect::<Result<_, JsValue>>()?;
        Ok(Contest { workload, sides, reordered_sums })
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
        let (run, finished) = timed::run(&side.module, Some(&side.executable))?;
        side.latest = Some(finished);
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
        Ok(timed::difference(before, after, self.reordered_sums))
    }
}
