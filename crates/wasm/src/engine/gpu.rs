//! Runs the host's part of a mapped program, whose calls of the GPU go to JavaScript.

use js_sys::{Float64Array, Function, Uint8Array, WebAssembly};
use scoplab_library::wasm::Process;
use scoplab_library::{Host, Stop, Value};
use scoplab_pipeline::report::{TimedRun, Workload, WorkloadRequest};
use scoplab_pipeline::{Executable, Failure, GpuRuntime, Snapshot};
use wasm_bindgen::prelude::*;

use super::instance::{Access, Foreign, Instance};
use crate::boundary::{Answer, answer, clock, read, with_session};

#[wasm_bindgen]
pub struct GpuContest {
    workload: Workload,
    /// With the modules of the original and of the host's part; `None` after an error.
    contest: Option<(scoplab_pipeline::GpuContest, [WebAssembly::Module; 2])>,
    /// What the latest run of each has left.
    snapshots: [Option<Snapshot>; 2],
}

#[wasm_bindgen]
impl GpuContest {
    #[wasm_bindgen(constructor)]
    pub fn new(
        #[wasm_bindgen(unchecked_param_type = "R.Input")] input: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Partial<R.WorkloadRequest>")] request: JsValue,
        force: bool,
    ) -> Result<GpuContest, JsValue> {
        let request: WorkloadRequest = read(request)?;
        let (workload, contest) = with_session(input, |it| it.gpu_contest(&request, force))?;
        let module =
            |side: &Executable| WebAssembly::Module::new(&Uint8Array::from(&side.bytes[..]));
        let compile = |contest: scoplab_pipeline::GpuContest| -> Result<_, JsValue> {
            let modules = [module(&contest.sides.original)?, module(&contest.sides.optimized)?];
            Ok((contest, modules))
        };
        Ok(GpuContest {
            workload,
            contest: contest.map(compile).transpose()?,
            snapshots: [None, None],
        })
    }

    #[wasm_bindgen(unchecked_return_type = "R.Workload")]
    pub fn workload(&self) -> Answer {
        answer(&self.workload)
    }

    #[wasm_bindgen(unchecked_return_type = "R.GpuShader | null")]
    pub fn shader(&self) -> Answer {
        answer(self.contest.as_ref().map(|it| &it.0.shader))
    }

    /// Runs the original, or with a device the host's part. The device is given the name of each
    /// call, its arguments and the program's memory; by `undefined` it ends the run.
    #[wasm_bindgen(unchecked_return_type = "R.TimedRun")]
    pub fn run(&mut self, device: Option<Function>) -> Result<JsValue, JsValue> {
        let (contest, modules) = self.contest.as_ref().ok_or("the workload has errors")?;
        let side = usize::from(device.is_some());
        let executable = [&contest.sides.original, &contest.sides.optimized][side];
        let instance = Instance::new(&modules[side])?;
        if let Some(device) = device {
            let foreign: Foreign =
                Box::new(move |process, name, values| serve(&device, process, name, values));
            _ = instance.foreign.set(foreign);
        }
        let (mut process, mut run) = (instance.process(), TimedRun::default());
        self.snapshots[side] = None;
        let prepared = executable.prepare(&mut process);
        let started = clock();
        let returned = prepared.and_then(|()| process.run(executable.call.as_ref()));
        run.milliseconds = clock() - started;
        match executable.conclude(&mut process, returned) {
            Ok(snapshot) => self.snapshots[side] = Some(snapshot),
            Err(Failure::Stopped(why) | Failure::Unable(why)) => run.fault = Some(why),
        }
        Ok(answer(run)?)
    }

    /// How the latest runs of the two differ, beyond the tolerance.
    pub fn difference(&self) -> Result<Option<String>, JsValue> {
        let (Some((contest, _)), [Some(before), Some(after)]) = (&self.contest, &self.snapshots)
        else {
            return Err("both sides must run before they are compared".into());
        };
        Ok(contest.difference([before, after]))
    }
}

fn serve(
    device: &Function,
    process: &mut Process<Access>,
    name: &str,
    values: &[Value],
) -> Result<u64, Stop> {
    // A kernel's scalars travel as their 32 bits.
    let number = |value: &Value| match value {
        Value::Long(number) => *number as f64,
        _ => f64::from(value.bits() as u32),
    };
    match values {
        [from, bytes] if name == GpuRuntime::Fetch.name() => {
            let copy = process.allocate(bytes.bits().max(1), 8)?;
            serve(
                device,
                process,
                GpuRuntime::Download.name(),
                &[Value::Long(copy), *from, *bytes],
            )?;
            Ok(copy)
        }
        [copy] if name == GpuRuntime::Discard.name() => process.release(copy.bits()).map(|()| 0),
        _ => {
            let numbers = Float64Array::from(&Vec::from_iter(values.iter().map(number))[..]);
            let result =
                device.call3(&JsValue::UNDEFINED, &name.into(), &numbers, &process.0.memory());
            let missing =
                || Stop::Unsupported(format!("`{name}` is called, but has no definition to run"));
            result.ok().and_then(|it| it.as_f64()).map(|it| it as u64).ok_or_else(missing)
        }
    }
}
