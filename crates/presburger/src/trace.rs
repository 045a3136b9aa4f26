//! With the feature `trace`, each main operation that a caller asks for is printed on standard
//! error, as a line for `tests/support/recorded.tsv`.

use std::cell::Cell;
use std::fmt::Display;

use crate::Kind;

thread_local! {
    static IS_INSIDE: Cell<bool> = const { Cell::new(false) };
}

/// While it lives, further operations are the library's own and are not printed.
pub(crate) struct Operation {
    is_printed: bool,
}

/// `name` is isl's.
#[inline]
pub(crate) fn operation<K: Kind>(name: &str, operands: &[&dyn Display]) -> Operation {
    let is_printed = cfg!(feature = "trace") && !IS_INSIDE.replace(true);
    if is_printed {
        let operands: String = operands.iter().map(|operand| format!("\t{operand}")).collect();
        eprintln!("{}\t{name}{operands}", if K::IS_MAP { "map" } else { "set" });
    }
    Operation { is_printed }
}

impl Drop for Operation {
    #[inline]
    fn drop(&mut self) {
        if self.is_printed {
            IS_INSIDE.set(false);
        }
    }
}
