//! The cost of loops, and the candidates for tuning.

use std::ops::ControlFlow;

use wasm_bindgen::prelude::*;

use crate::boundary::{Answer, read, view};

#[wasm_bindgen(unchecked_return_type = "R.Cost")]
pub fn cost(
    #[wasm_bindgen(unchecked_param_type = "R.Input")] input: JsValue,
    #[wasm_bindgen(unchecked_param_type = "Partial<R.CostRequest>")] request: JsValue,
) -> Answer {
    let request = read(request)?;
    view(input, |session| session.cost(&request))
}

#[wasm_bindgen(unchecked_return_type = "R.Tuning")]
pub fn tuning(
    #[wasm_bindgen(unchecked_param_type = "R.Input")] input: JsValue,
    #[wasm_bindgen(unchecked_param_type = "Partial<R.WorkloadRequest>")] request: JsValue,
    scop: Option<usize>,
    #[wasm_bindgen(unchecked_param_type = "(done: number, all: number) => void")]
    progress: &js_sys::Function,
) -> Answer {
    let request = read(request)?;
    let mut report =
        |done: usize, all: usize| match progress.call2(&JsValue::NULL, &done.into(), &all.into()) {
            Ok(_) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        };
    view(input, |session| session.tuning(scop, &request, &mut report))
}
