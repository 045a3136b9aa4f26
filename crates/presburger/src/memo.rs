//! Results of the costly operations on conjunctions, kept for when they are asked for again.
//!
//! Conjunctions have no names, so the many accesses of a program ask the same few questions. A
//! result that is found again costs the steps that it took at first, and so changes no answer.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use crate::conjunction::Conjunction;
use crate::{Result, budget};

/// Less work is done again.
const LEAST_STEPS: u64 = 100;
/// About 16 MiB. With more, all is forgotten.
const MOST_ROWS: usize = 1 << 17;

thread_local! {
    static CURRENT: RefCell<Weak<RefCell<Table>>> = const { RefCell::new(Weak::new()) };
}

/// While any lives, the operations of its thread remember their results.
pub struct Memo {
    _table: Rc<RefCell<Table>>,
}

impl Default for Memo {
    fn default() -> Memo {
        let table = CURRENT.with_borrow(Weak::upgrade).unwrap_or_default();
        CURRENT.set(Rc::downgrade(&table));
        Memo { _table: table }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Operation {
    Coalesce,
    Explicit,
    Subtract,
}

#[derive(Default)]
struct Table {
    /// By the hash of the operands.
    entries: BTreeMap<u64, Entry>,
    rows: usize,
}

struct Entry {
    operation: Operation,
    operands: Vec<Conjunction>,
    result: Vec<Conjunction>,
    steps: u64,
}

pub(crate) fn remembered(
    operation: Operation,
    [first, rest]: [&[Conjunction]; 2],
    work: &dyn Fn() -> Result<Vec<Conjunction>>,
) -> Result<Vec<Conjunction>> {
    let Some(table) = CURRENT.with_borrow(Weak::upgrade) else { return work() };
    let operands = || first.iter().chain(rest);
    let mix =
        |hash: u64, word: u64| (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let hash = operands().fold(operation as u64, |hash, part| {
        let divisions = part.locals.iter().flatten().map(|it| &it.numerator);
        let rows = part.system.constraints().map(|it| it.0).chain(divisions);
        rows.fold(mix(hash, part.visible as u64), |hash, row| row.fold_words(mix(hash, 1), mix))
    });
    if let Some(known) = table.borrow().entries.get(&hash)
        && known.operation == operation
        && known.operands.iter().eq(operands())
        && budget::try_charge(known.steps)
    {
        return Ok(known.result.clone());
    }
    let start = budget::used();
    let result = work()?;
    let steps = budget::used() - start;
    // Past a limit, the work may have taken a shorter way.
    if steps >= LEAST_STEPS && budget::try_charge(0) {
        let rows: usize = operands().chain(&result).map(|it| 1 + it.system.len()).sum();
        let mut table = table.borrow_mut();
        if table.rows + rows > MOST_ROWS {
            *table = Table::default();
        }
        table.rows += rows;
        let operands = operands().cloned().collect();
        table.entries.insert(hash, Entry { operation, operands, result: result.clone(), steps });
    }
    Ok(result)
}
