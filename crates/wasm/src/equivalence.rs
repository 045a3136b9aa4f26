//! The comparison of two versions, which only this export reaches.

use scoplab_pipeline::{Host, Session};
use wasm_bindgen::prelude::*;

use crate::boundary::{Answer, read, view};

#[wasm_bindgen(unchecked_return_type = "R.Equivalence")]
pub fn equiv(
    #[wasm_bindgen(unchecked_param_type = "R.Input")] first: JsValue,
    #[wasm_bindgen(unchecked_param_type = "R.Input")] second: JsValue,
    #[wasm_bindgen(unchecked_param_type = "Partial<R.EquivalenceRequest>")] request: JsValue,
) -> Answer {
    let (second, request) = (Session::new(read(second)?, Host::default()), read(request)?);
    view(first, |session| session.equivalence(&second, &request))
}
