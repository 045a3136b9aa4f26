//! The pipeline's views as JavaScript functions of plain objects. It has no logic of its own.

mod boundary;
mod cost;
mod engine;
mod equivalence;
mod gpu;

use std::collections::BTreeMap;

use scoplab_pipeline::{Calculator, Limits, RunOptions, Session};
use wasm_bindgen::prelude::*;

use boundary::{Answer, answer, read, view};

#[wasm_bindgen(typescript_custom_section)]
const REPORTS: &str = r#"import type * as R from "./reports.js";"#;

/// What the interpreter does in a few seconds, and prints without swamping a page.
fn limits(steps: Option<f64>) -> Limits {
    Limits { steps: steps.unwrap_or(1e9) as u64, output_bytes: 16 << 20, ..Limits::default() }
}

#[wasm_bindgen(unchecked_return_type = "R.Analysis")]
pub fn verdicts(#[wasm_bindgen(unchecked_param_type = "R.Input")] input: JsValue) -> Answer {
    view(input, Session::verdicts)
}

#[wasm_bindgen(unchecked_return_type = "R.Analysis")]
pub fn analyze(#[wasm_bindgen(unchecked_param_type = "R.Input")] input: JsValue) -> Answer {
    view(input, Session::analyze)
}

#[wasm_bindgen(unchecked_return_type = "R.Fix[]")]
pub fn fixes(#[wasm_bindgen(unchecked_param_type = "R.Input")] input: JsValue) -> Answer {
    view(input, Session::fixes)
}

#[wasm_bindgen(unchecked_return_type = "R.Listing")]
pub fn emit(
    #[wasm_bindgen(unchecked_param_type = "R.Input")] input: JsValue,
    #[wasm_bindgen(unchecked_param_type = "R.TextTarget")] target: JsValue,
) -> Answer {
    let target = read(target)?;
    view(input, |session| session.emit(target))
}

/// Of the first file.
#[wasm_bindgen(unchecked_return_type = "R.Rewriting")]
pub fn rewrite(#[wasm_bindgen(unchecked_param_type = "R.Input")] input: JsValue) -> Answer {
    answer(scoplab_pipeline::rewrite(read(input)?, Default::default()).report)
}

#[wasm_bindgen(unchecked_return_type = "R.Execution")]
pub fn run(
    #[wasm_bindgen(unchecked_param_type = "R.Input")] input: JsValue,
    steps: Option<f64>,
) -> Answer {
    view(input, |session| session.run(&RunOptions { limits: limits(steps), arguments: Vec::new() }))
}

#[wasm_bindgen(unchecked_return_type = "R.Comparison")]
pub fn check(
    #[wasm_bindgen(unchecked_param_type = "R.Input")] input: JsValue,
    parameters: Option<js_sys::Object>,
    steps: Option<f64>,
) -> Answer {
    let parameters: BTreeMap<String, f64> = read(parameters.unwrap_or_default().into())?;
    let parameters = Vec::from_iter(parameters);
    view(input, |session| {
        session.check_on(Some(&mut engine::JavaScript), &parameters, limits(steps))
    })
}

#[wasm_bindgen(unchecked_return_type = "R.PassHistory[]")]
pub fn passes(#[wasm_bindgen(unchecked_param_type = "R.Input")] input: JsValue) -> Answer {
    view(input, Session::passes)
}

#[wasm_bindgen(unchecked_return_type = "R.Region[]")]
pub fn regions(#[wasm_bindgen(unchecked_param_type = "R.Input")] input: JsValue) -> Answer {
    view(input, Session::regions)
}

#[wasm_bindgen(unchecked_return_type = "R.IterationSpace")]
pub fn space(
    #[wasm_bindgen(unchecked_param_type = "R.Input")] input: JsValue,
    #[wasm_bindgen(unchecked_param_type = "R.SpaceRequest")] request: JsValue,
) -> Answer {
    let request = read(request)?;
    view(input, |session| session.space(&request))
}

#[wasm_bindgen(unchecked_return_type = "R.IterationSpace")]
pub fn plot(
    text: &str,
    #[wasm_bindgen(unchecked_param_type = "R.SpaceRequest")] request: JsValue,
) -> Answer {
    answer(scoplab_pipeline::plot(text, &read(request)?))
}

#[wasm_bindgen(unchecked_return_type = "R.Calculation")]
pub fn calc(
    text: &str,
    #[wasm_bindgen(unchecked_param_type = "R.Input | null")] input: JsValue,
    scop: Option<usize>,
) -> Answer {
    if input.is_null() || input.is_undefined() {
        return answer(Calculator::new(None).feed(text, true));
    }
    view(input, |session| Calculator::new(Some((session, scop.unwrap_or(0)))).feed(text, true))
}

#[wasm_bindgen(unchecked_return_type = "R.Driver")]
pub fn driver(
    #[wasm_bindgen(unchecked_param_type = "R.Input")] input: JsValue,
    #[wasm_bindgen(unchecked_param_type = "Partial<R.WorkloadRequest>")] request: JsValue,
) -> Answer {
    let request = read(request)?;
    view(input, |session| session.driver(&request))
}

#[wasm_bindgen(unchecked_return_type = "R.Workload")]
pub fn cache_workload(
    #[wasm_bindgen(unchecked_param_type = "R.Input")] input: JsValue,
    #[wasm_bindgen(unchecked_param_type = "Partial<R.WorkloadRequest>")] request: JsValue,
) -> Answer {
    let request = read(request)?;
    view(input, |session| session.cache_workload(&request))
}

#[wasm_bindgen(unchecked_return_type = "R.Workload")]
pub fn workload(
    #[wasm_bindgen(unchecked_param_type = "R.Input")] input: JsValue,
    #[wasm_bindgen(unchecked_param_type = "Partial<R.WorkloadRequest>")] request: JsValue,
) -> Answer {
    let request = read(request)?;
    view(input, |session| session.timed_workload(&request))
}

#[wasm_bindgen(unchecked_return_type = "R.CacheSimulation")]
pub fn simulate_caches(
    #[wasm_bindgen(unchecked_param_type = "R.Input")] input: JsValue,
    #[wasm_bindgen(unchecked_param_type = "Partial<R.WorkloadRequest>")] request: JsValue,
    #[wasm_bindgen(unchecked_param_type = "R.Caches")] caches: JsValue,
) -> Answer {
    let (request, caches) = (read(request)?, read(caches)?);
    view(input, |session| session.simulate_caches(&request, &caches))
}

#[wasm_bindgen(unchecked_return_type = "R.Transformation")]
pub fn transform(
    #[wasm_bindgen(unchecked_param_type = "R.Input")] input: JsValue,
    scop: Option<usize>,
) -> Answer {
    view(input, |session| session.transform(scop))
}

#[wasm_bindgen(unchecked_return_type = "R.StepOffer[]")]
pub fn offers(
    #[wasm_bindgen(unchecked_param_type = "R.Input")] input: JsValue,
    loop_name: &str,
    scop: Option<usize>,
) -> Answer {
    view(input, |session| session.offers(loop_name, scop))
}

#[wasm_bindgen(unchecked_return_type = "string")]
pub fn optimizer_script(
    #[wasm_bindgen(unchecked_param_type = "R.Input")] input: JsValue,
    scop: usize,
) -> Answer {
    view(input, |session| session.optimizer_script(scop))
}
