//! The views of GPU code. No other export reaches it, so a page can fetch it when it is wanted.

use wasm_bindgen::prelude::*;

use crate::boundary::{Answer, read, view};

#[wasm_bindgen(unchecked_return_type = "R.GpuMapping")]
pub fn gpu_mapping(
    #[wasm_bindgen(unchecked_param_type = "R.Input")] input: JsValue,
    force: bool,
) -> Answer {
    view(input, |session| session.gpu_mapping(force))
}

#[wasm_bindgen(unchecked_return_type = "R.GpuPicture")]
pub fn gpu_picture(
    #[wasm_bindgen(unchecked_param_type = "R.Input")] input: JsValue,
    force: bool,
    kernel: usize,
) -> Answer {
    view(input, |session| session.gpu_picture(force, kernel))
}

#[wasm_bindgen(unchecked_return_type = "R.Listing")]
pub fn gpu_emit(
    #[wasm_bindgen(unchecked_param_type = "R.Input")] input: JsValue,
    #[wasm_bindgen(unchecked_param_type = "R.GpuLanguage")] language: JsValue,
    force: bool,
) -> Answer {
    let language = read(language)?;
    view(input, |session| session.emit_gpu(language, force))
}
