//! The dependence chains of a loop, from some iterations on a core with no limit but latency.
//!
//! Addresses are followed as unknown values plus constants, which shows the loads that read what
//! an earlier iteration stored.

use scoplab_target::{Machine, Pipeline};

use super::Step;
use super::instruction::{Address, REGISTERS};

/// The first half settles the chains. The second is a multiple of the usual distances.
const ITERATIONS: usize = 24;
const REMEMBERED_STORES: usize = 48;

pub(super) struct Chains {
    /// What the longest chain through all iterations adds with each.
    pub cycles: f32,
    /// The positions of its steps.
    pub members: Vec<usize>,
    pub passes_through_memory: bool,
    /// For how many cycles each step of the first iteration waits for its operands.
    pub waits: Vec<u32>,
}

/// An unknown, and a constant to add.
type Value = (usize, i64);

/// All of an address but its constant.
#[derive(Clone, Copy, PartialEq)]
struct Origin<'a>(&'a str, Option<usize>, Option<usize>, i64);

#[derive(Clone, Copy, Default)]
struct Event {
    end: u32,
    /// The event that it waited for last.
    after: Option<usize>,
    is_forwarded: bool,
}

fn locate<'a>(address: &Address<'a>, values: &[Value]) -> (Origin<'a>, i64) {
    let [base, index] = [address.base, address.index].map(|it| it.map(|register| values[register]));
    let constant = |value: Option<Value>| value.map_or(0, |it| it.1);
    let origin = Origin(address.symbol, base.map(|it| it.0), index.map(|it| it.0), address.scale);
    let scaled = constant(index).wrapping_mul(address.scale);
    (origin, address.displacement.wrapping_add(constant(base)).wrapping_add(scaled))
}

pub(super) fn chains(steps: &[Step], core: &Pipeline) -> Chains {
    let mut events: Vec<Event> = Vec::with_capacity(ITERATIONS * steps.len());
    let mut writers: [Option<usize>; REGISTERS] = [None; REGISTERS];
    let mut values: [Value; REGISTERS] = std::array::from_fn(|register| (register, 0));
    let mut stores: Vec<(Origin, std::ops::Range<i64>, usize)> = Vec::new();
    let mut waits = Vec::new();
    for Step { instruction, timing, .. } in steps.iter().cycle().take(ITERATIONS * steps.len()) {
        let mut event = Event::default();
        let mut wait_for = |source: Option<usize>, delay: u32, is_forwarded: bool| {
            let end = source.map_or(0, |it| events[it].end) + delay;
            if end > event.end || event.after.is_none() && end == event.end {
                event = Event { end, after: source, is_forwarded };
            }
        };
        instruction.reads.iter().for_each(|&register| wait_for(writers[register], 0, false));
        if let Some(address) = &instruction.memory {
            let kind = usize::from(instruction.form.vector_bytes > 0);
            let delay = if instruction.form.loads { core.load[kind].latency.into() } else { 0 };
            for register in address.base.into_iter().chain(address.index) {
                wait_for(writers[register], delay, false);
            }
            let (origin, start) = locate(address, &values);
            let bytes = start..start.saturating_add(instruction.bytes);
            let mut recent = stores.iter().rev().take(REMEMBERED_STORES);
            if instruction.form.loads
                && let Some((_, stored, source)) = recent
                    .find(|it| it.0 == origin && it.1.start < bytes.end && bytes.start < it.1.end)
            {
                let is_whole = stored.start <= bytes.start && bytes.end <= stored.end;
                let stall = if is_whole { 0 } else { Machine::FORWARDING_STALL as u32 };
                wait_for(Some(*source), u32::from(core.forwarding[kind]) + stall, true);
            }
            stores.extend(instruction.form.stores.then_some((origin, bytes, events.len())));
        }
        waits.extend((waits.len() < steps.len()).then_some(event.end));
        let known = instruction
            .offset_of
            .map(|(from, it)| (values[from].0, values[from].1.wrapping_add(it)));
        for &register in &instruction.writes {
            writers[register] = Some(events.len());
            values[register] = known.unwrap_or((REGISTERS + events.len(), 0));
        }
        events.push(Event { end: event.end + u32::from(timing.latency), ..event });
    }
    let span = ITERATIONS / 2 * steps.len();
    let growth = |last: usize| events[last].end.saturating_sub(events[last - span].end);
    let last = (events.len() - steps.len()..events.len()).max_by_key(|&last| growth(last));
    // What merely hangs on the end of the chain is passed only once.
    let mut visits = vec![0; steps.len()];
    let mut passes_through_memory = false;
    for event in std::iter::successors(last, |&event| events[event].after.filter(|&it| it >= span))
    {
        visits[event % steps.len()] += 1;
        passes_through_memory |= events[event].is_forwarded && visits[event % steps.len()] > 1;
    }
    Chains {
        cycles: last.map_or(0, growth) as f32 / (ITERATIONS / 2) as f32,
        members: (0..steps.len()).filter(|&position| visits[position] > 1).collect(),
        passes_through_memory,
        waits,
    }
}
