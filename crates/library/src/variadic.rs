//! `va_list` on the interpreter and on wasm.
//!
//! A variadic function copies its further arguments to its frame, each with its kind as in
//! [`crate::wasm`], and a record as the address of the caller's copy. The list's two pointers
//! bound those that are still to be read.

use crate::call::{Call, Handler, Outcome};
use crate::wasm::{ARGUMENT_BYTES, arguments};
use crate::{Host, Stop, Value};

/// The offsets of those pointers in a list, and its size.
pub const NEXT: u64 = 8;
pub const END: u64 = 16;
pub const LIST_BYTES: u64 = 24;

/// Takes up to `most` arguments off the list at an address.
pub fn take(host: &mut dyn Host, list: u64, most: u64) -> Result<Vec<Value>, Stop> {
    let mut pointer = |offset| {
        let bytes = host.read(list.wrapping_add(offset), 8)?;
        Ok(bytes.first_chunk().copied().map_or(0, u64::from_le_bytes))
    };
    let (next, end): (u64, u64) = (pointer(NEXT)?, pointer(END)?);
    let length = end.saturating_sub(next).min(most.saturating_mul(ARGUMENT_BYTES.into()));
    host.write(list + NEXT, &(next + length).to_le_bytes())?;
    Ok(arguments(&host.read(next, length)?))
}

/// Calls `handler` with the contents of the list at `index` in its place.
pub(crate) fn spread(call: &mut Call, index: usize, handler: Handler) -> Outcome {
    let list = call.word(index)?;
    let further = take(call.host, list, u64::MAX)?;
    let arguments = &[&call.arguments[..index], &further].concat();
    handler(&mut Call { host: call.host, arguments })
}
