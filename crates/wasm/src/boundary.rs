//! Values on their way in and out, and the session of the latest input.

use std::cell::RefCell;

use scoplab_pipeline::{Host, Input, Session};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;

/// A request of the wrong shape throws a `TypeError`. Anything else that is thrown is a crash.
pub type Answer = Result<JsValue, js_sys::TypeError>;

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

pub fn read<T: DeserializeOwned>(value: JsValue) -> Result<T, js_sys::TypeError> {
    // Read straight into a struct, a misspelt key would be passed over.
    let value = serde_wasm_bindgen::from_value(value).map_err(type_error)?;
    serde_json::from_value(value).map_err(type_error)
}

pub fn answer(report: impl Serialize) -> Answer {
    report.serialize(&Serializer::json_compatible()).map_err(type_error)
}

fn type_error(error: impl ToString) -> js_sys::TypeError {
    js_sys::TypeError::new(error.to_string().trim_start_matches("Error: "))
}

/// A page asks for several views of one input in a row, so its session is kept.
pub fn view<T: Serialize>(input: JsValue, view: impl FnOnce(&Session) -> T) -> Answer {
    with_session(input, |session| answer(view(session)))?
}

pub fn with_session<T>(
    input: JsValue,
    work: impl FnOnce(&Session) -> T,
) -> Result<T, js_sys::TypeError> {
    thread_local! {
        static LATEST: RefCell<Option<Session>> = const { RefCell::new(None) };
    }
    let input: Input = read(input)?;
    // The old session outlives the start of the new one, which so inherits its memo of set operations.
    let session = match LATEST.take() {
        Some(known) if *known.input() == input => known,
        _earlier => Session::new(input, Host { clock, ..Host::default() }),
    };
    let result = work(&session);
    LATEST.set(Some(session));
    Ok(result)
}

/// Pages, workers and Node all have a global `performance`.
pub fn clock() -> f64 {
    let performance = js_sys::Reflect::get(&js_sys::global(), &"performance".into());
    performance.map_or(0.0, |it| it.unchecked_into::<web_sys::Performance>().now())
}
