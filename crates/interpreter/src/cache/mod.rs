//! A cache simulator, fed with every access that the interpreter makes to an array.
//!
//! Objects lie one after another, each at the start of a line. Variables that live in registers,
//! and the work of library functions, make no accesses.

mod hierarchy;
mod lockstep;
mod order;
mod reuse;

use std::collections::BTreeMap;

use hierarchy::Hierarchy;
pub use hierarchy::Level;
use lockstep::{Access, Lockstep};
pub use order::{AccessOrder, BANDS};
use reuse::ReuseDistances;
use scoplab_ir::Program;

use crate::compile::{Mode, compile};
use crate::inputs::{Inputs, Trial};
use crate::machine::Event;
use crate::memory::{Object, Origin};
use crate::{Fault, FaultKind, Limits};

const MOST_LEVELS: usize = 4;
const MOST_LINES: u32 = 1 << 22;
const MOST_WAYS: u32 = 1024;
/// Any further ones are counted together.
const MOST_ARRAYS: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Caches {
    pub line_bytes: u32,
    /// From the smallest.
    pub levels: Vec<Level>,
}

impl Caches {
    pub fn validate(&self) -> Result<(), String> {
        if !self.line_bytes.is_power_of_two() || !(8..=4096).contains(&self.line_bytes) {
            return Err("a line has a power of two of bytes, from 8 to 4096".into());
        }
        if !(1..=MOST_LEVELS).contains(&self.levels.len()) {
            return Err(format!("there are from 1 to {MOST_LEVELS} levels"));
        }
        for (number, level) in (1..).zip(&self.levels) {
            let set = level.ways.saturating_mul(self.line_bytes);
            if !(1..=MOST_WAYS).contains(&level.ways) {
                return Err(format!("L{number} must have from 1 to {MOST_WAYS} ways"));
            } else if level.bytes == 0 || !level.bytes.is_multiple_of(set) {
                return Err(format!("L{number} must hold a whole number of sets of {set} bytes"));
            } else if level.bytes / self.line_bytes > MOST_LINES {
                return Err(format!("L{number} may hold at most {MOST_LINES} lines"));
            }
        }
        Ok(())
    }
}

/// What one run did to the caches.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// In the order of their first access.
    pub arrays: Vec<ArrayTraffic>,
    /// Entry 0 counts the accesses with a reuse distance of 0 lines, and entry `k` those from
    /// 2^(k-1) to below 2^k. So a fully associative cache of 2^k lines hits entries 0 to `k`.
    pub reuses: Vec<u64>,
    pub first_uses: u64,
    /// Whether the run ended before the limit on accesses.
    pub complete: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ArrayTraffic {
    pub name: String,
    pub reads: u64,
    pub writes: u64,
    /// For each level.
    pub misses: Vec<u64>,
    pub order: AccessOrder,
}

/// Runs a function on inputs, or else `main`, for at most so many accesses. The caches are valid.
pub fn simulate(
    program: &Program,
    inputs: Option<&Inputs>,
    caches: &Caches,
    most_accesses: u64,
) -> Result<Traffic, Fault> {
    let mut simulator = Simulator {
        program,
        inputs,
        caches,
        hierarchy: Hierarchy::new(&caches.levels, caches.line_bytes),
        distances: ReuseDistances::new(),
        places: BTreeMap::new(),
        recent_places: [(0, Place::default()); 64],
        next_line: 0,
        time: 0,
        traffic: Traffic::default(),
    };
    let (mut lockstep, mut accesses) = (Lockstep::default(), 0);
    let mut observe = |event: Event| {
        match event {
            Event::Access { .. } if accesses == most_accesses => return false,
            Event::Access { object, offset, write, through } => {
                if let Some(access) = simulator.locate(object, offset, write, through) {
                    accesses += 1;
                    lockstep.access(access, &mut |it| simulator.access(it));
                }
            }
            Event::Lockstep(Some(lanes)) => {
                lockstep.start_iteration(lanes, &mut |it| simulator.access(it));
            }
            Event::Lockstep(None) => lockstep.finish(&mut |it| simulator.access(it)),
        }
        true
    };
    let code = compile(program, Mode::Traced)?;
    let limits = Limits { steps: most_accesses.saturating_mul(50), ..Limits::default() };
    let outcome = match inputs {
        Some(inputs) => inputs.run(program, &code, limits, Some(&mut observe)),
        None => Trial::of_main(program, &code, limits, Some(&mut observe)),
    };
    lockstep.finish(&mut |it| simulator.access(it));
    let Simulator { mut traffic, time, .. } = simulator;
    match outcome {
        Err(fault) if fault.kind != FaultKind::Limit || time == 0 => return Err(fault),
        outcome => traffic.complete = outcome.is_ok(),
    }
    traffic.arrays.iter_mut().for_each(|array| array.order.reach(time - 1));
    Ok(traffic)
}

/// Where an object lies, and which array it counts as.
#[derive(Clone, Copy, Default)]
struct Place {
    first_line: u32,
    lines: u32,
    array: usize,
}

struct Simulator<'a> {
    program: &'a Program,
    inputs: Option<&'a Inputs>,
    caches: &'a Caches,
    hierarchy: Hierarchy,
    distances: ReuseDistances,
    /// By origin and, for an allocated block, serial number: a local variable that is created anew
    /// has its old address, as it would on a stack.
    places: BTreeMap<(Origin, u64), Place>,
    /// By serial number, to spare most accesses the search.
    recent_places: [(u64, Place); 64],
    next_line: u32,
    time: u64,
    traffic: Traffic,
}

impl Simulator<'_> {
    fn locate(
        &mut self,
        object: &Object,
        offset: u32,
        write: bool,
        through: &str,
    ) -> Option<Access> {
        // The interpreter is about to refuse it.
        if offset as usize >= object.bytes.len() {
            return None;
        }
        let slot = object.serial as usize % self.recent_places.len();
        if self.recent_places[slot].0 != object.serial {
            self.recent_places[slot] = (object.serial, self.place(object, through));
        }
        let place = self.recent_places[slot].1;
        let line = place.first_line + (offset >> self.caches.line_bytes.ilog2());
        let band = u64::from(offset) * BANDS as u64 / object.bytes.len() as u64;
        Some(Access { line, array: place.array as u8, band: band as u8, write })
    }

    fn access(&mut self, Access { line, array, band, write }: Access) {
        let array = &mut self.traffic.arrays[usize::from(array)];
        *if write { &mut array.writes } else { &mut array.reads } += 1;
        array.misses[..self.hierarchy.access(line)].iter_mut().for_each(|misses| *misses += 1);
        array.order.record(self.time, band.into());
        self.time += 1;
        let Some(distance) = self.distances.access(line) else {
            return self.traffic.first_uses += 1;
        };
        let (reuses, entry) = (&mut self.traffic.reuses, (32 - distance.leading_zeros()) as usize);
        reuses.resize(reuses.len().max(entry + 1), 0);
        reuses[entry] += 1;
    }

    fn place(&mut self, object: &Object, through: &str) -> Place {
        const LINES_BEFORE_REUSE: u32 = 1 << 24;
        let serial = if matches!(object.origin, Origin::Heap(_)) { object.serial } else { 0 };
        let lines = (object.bytes.len() as u32).div_ceil(self.caches.line_bytes);
        match self.places.get(&(object.origin, serial)) {
            Some(place) if place.lines >= lines => *place,
            _ => {
                let first_line = self.next_line % LINES_BEFORE_REUSE;
                let place =
                    Place { first_line, lines, array: self.array(self.name(object, through)) };
                self.next_line = first_line + lines;
                self.places.insert((object.origin, serial), place);
                place
            }
        }
    }

    /// An allocated block goes by the name that it is first reached through, and the rows behind an
    /// array of pointers by the name of that.
    fn name(&self, object: &Object, through: &str) -> String {
        match (object.origin, self.inputs) {
            (Origin::Input(index), Some(inputs)) => {
                inputs.blocks[index].name.split('[').take(1).collect()
            }
            (Origin::Global(id), _) => self.program.globals[id].name.clone(),
            (Origin::Local(function, id), _) => (self.program.functions[function].body.iter())
                .map(|body| body.variables[id].name.as_str())
                .collect(),
            _ => through.into(),
        }
    }

    fn array(&mut self, name: String) -> usize {
        let arrays = &mut self.traffic.arrays;
        arrays.iter().position(|array| array.name == name).unwrap_or_else(|| {
            if arrays.len() <= MOST_ARRAYS {
                let name = if arrays.len() < MOST_ARRAYS { name } else { "all others".into() };
                let misses = vec![0; self.caches.levels.len()];
                arrays.push(ArrayTraffic { name, misses, ..ArrayTraffic::default() });
            }
            arrays.len() - 1
        })
    }
}
