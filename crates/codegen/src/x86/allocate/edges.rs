//! What stays in registers where paths meet and around loops.

use std::cmp::Reverse;

use scoplab_lean::LeanSort;

use super::liveness::LoopLife;
use super::{Allocator, State};
use crate::x86::code::*;
use crate::x86::register::{Class, RegisterSet};

/// More moves than this are not worth doing on both sides of a branch.
const MOST_MOVES_BEFORE_BRANCH: usize = 3;
/// Where more edges meet, no one of them speaks for the others.
const MOST_LED_ARRIVALS: usize = 3;
/// What parameters leave for a body to work in.
const WORKING_REGISTERS: usize = 2;

/// A forward edge whose label is still to come.
pub(super) struct Arrival {
    /// Its position among the steps that are done, and among the original ones.
    step: usize,
    position: usize,
    state: State,
    arguments: Vec<Virtual>,
    is_conditional: bool,
}

pub(super) struct OpenLoop<'a> {
    pub life: &'a LoopLife,
    /// What every iteration starts with, besides the parameters.
    pub invariants: State,
    /// The registers of the parameters and invariants.
    pub claimed: RegisterSet,
}

impl Allocator<'_> {
    pub(super) fn depart(&mut self, edge: &Edge) {
        self.arrivals[edge.target].push(Arrival {
            step: self.code.steps.len(),
            position: self.position,
            state: self.state.clone(),
            arguments: edge.arguments.clone(),
            is_conditional: edge.condition.is_some() || edge.is_case,
        });
    }

    /// One edge sets the registers and the others adapt. A branch that would need a detour for
    /// its moves has the first claim, unless it skips a loop.
    pub(super) fn merge(&mut self, label: Label) {
        let arrivals = std::mem::take(&mut self.arrivals[label]);
        let is_near =
            |arrival: &&Arrival| arrival.is_conditional && arrival.position > self.last_loop_end;
        let Some(leader) = arrivals.iter().find(is_near).or(arrivals.last()) else { return };
        let (live, end) =
            (&self.liveness.at_label[label], self.loops.last().map(|open| open.life.end));
        let mut kept = leader.state.clone();
        kept.retain(|register, value| {
            let is_everywhere = || arrivals.iter().all(|it| it.state.register_of(value).is_some());
            match self.code.is_constant(value) {
                true => {
                    self.is_pinned_by_loop(value)
                        || arrivals.iter().all(|it| it.state.0[register.index()] == Some(value))
                }
                false => {
                    let is_needed_soon =
                        || end.is_some_and(|end| self.distance(value) <= end + 1 - self.position);
                    live.contains(&value)
                        && (is_everywhere() || (is_near(&leader) && is_needed_soon()))
                }
            }
        });
        self.state = kept.clone();
        if arrivals.len() > MOST_LED_ARRIVALS {
            self.place_as_preferred(label);
        }
        self.place_parameters(label, &leader.state, &leader.arguments, RegisterSet::default());
        for arrival in &arrivals {
            let moves = self.moves_to(label, &kept, &arrival.state, &arrival.arguments);
            let occupied = arrival.state.occupied();
            let is_harmless =
                |copy: &Move| !matches!(copy.to, Location::Register(it) if occupied.contains(it));
            if let StepKind::Jump(edge) = &mut self.code.steps[arrival.step].kind {
                edge.moves_first = !arrival.is_conditional
                    || (moves.len() <= if edge.is_case { 0 } else { MOST_MOVES_BEFORE_BRANCH }
                        && moves.iter().all(is_harmless));
                edge.moves = moves;
            }
        }
    }

    /// Puts parameters where they will be wanted next, such as at the start of the next iteration.
    fn place_as_preferred(&mut self, label: Label) {
        for parameter in &mut self.code.labels[label] {
            let preferred = self.preferred[self.liveness.values[parameter.value].leader];
            if let Some(register) = preferred.filter(|&it| !self.state.occupied().contains(it)) {
                *parameter = Placed::at(parameter.value, register);
                self.state.put(register, parameter.value);
            }
        }
    }

    /// Adds a label's parameters to the state, if it can in the registers of their arguments.
    fn place_parameters(
        &mut self,
        label: Label,
        before: &State,
        arguments: &[Virtual],
        avoided: RegisterSet,
    ) {
        let mut parameters = std::mem::take(&mut self.code.labels[label]);
        for (parameter, &argument) in parameters.iter_mut().zip(arguments) {
            let taken = self.state.occupied().with(avoided);
            if let Some(register) = before.register_of(argument).filter(|&it| !taken.contains(it))
                && parameter.register().is_none()
            {
                *parameter = Placed::at(parameter.value, register);
                self.state.put(register, parameter.value);
            }
        }
        for parameter in parameters.iter_mut().filter(|it| it.register().is_none()) {
            let value = parameter.value;
            let free = self.usable(value).without(self.state.occupied());
            let choices =
                [free.without(avoided).without(before.occupied()), free.without(avoided), free];
            let register = choices.into_iter().find_map(|free| self.choose(value, free));
            parameter.location = register.map_or(Location::Spill(value), Location::Register);
            register.into_iter().for_each(|register| self.state.put(register, value));
        }
        self.code.labels[label] = parameters;
    }

    fn moves_to(
        &mut self,
        label: Label,
        kept: &State,
        before: &State,
        arguments: &[Virtual],
    ) -> Vec<Move> {
        let kept = kept.entries().map(|(register, value)| (value, Placed::at(value, register)));
        let passed = arguments.iter().copied().zip(self.code.labels[label].iter().copied());
        self.transition(before, kept.chain(passed).collect())
    }

    pub(super) fn enter_loop(&mut self, edge: &mut Edge) {
        let (life, before) = (&self.liveness.loops[&edge.target], self.state.clone());
        let avoided =
            if life.always_calls { RegisterSet::CALLER_SAVED } else { RegisterSet::default() };
        let chosen =
            Class::ALL.map(|class| self.worth_keeping(edge.target, class, avoided)).concat();
        self.state.retain(|register, value| chosen.contains(&value) && !avoided.contains(register));
        self.place_parameters(edge.target, &before, &edge.arguments, avoided);
        self.leave_room(edge.target);
        for &value in &chosen {
            let free = self.usable(value).without(avoided).without(self.state.occupied());
            if self.state.register_of(value).is_none()
                && let Some(register) = self.choose(value, free)
            {
                self.state.put(register, value);
            }
        }
        let mut invariants = self.state.clone();
        invariants.retain(|_, value| chosen.contains(&value));
        for parameter in &self.code.labels[edge.target] {
            self.preferred[parameter.value] = parameter.register();
        }
        edge.moves = self.moves_to(edge.target, &invariants, &before, &edge.arguments);
        self.loops.push(OpenLoop { life, invariants, claimed: self.state.occupied() });
    }

    /// Sends the last parameters to the frame if they would fill the registers.
    fn leave_room(&mut self, label: Label) {
        let mut room = self.usable.map(|usable| usable.count() - WORKING_REGISTERS);
        for parameter in &mut self.code.labels[label] {
            let Some(register) = parameter.register() else { continue };
            let room = &mut room[register.class() as usize];
            if *room == 0 {
                self.state.0[register.index()] = None;
                parameter.location = Location::Spill(parameter.value);
            }
            *room = room.saturating_sub(1);
        }
    }

    /// The values from outside a loop that fit beside its own: first those that it reads most.
    fn worth_keeping(&self, label: Label, class: Class, avoided: RegisterSet) -> Vec<Virtual> {
        let (life, live) = (&self.liveness.loops[&label], &self.liveness.at_label[label]);
        let is_of_class = |value: &Virtual| self.code.class(*value) == class;
        let parameters = self.code.labels[label].iter().filter(|it| is_of_class(&it.value)).count();
        let own = life.pressure[class as usize]
            .saturating_sub(live.iter().copied().filter(is_of_class).count());
        let usable = self.usable[class as usize];
        let mut room = usable.count().saturating_sub(own.max(parameters));
        room = room.min(usable.without(avoided).count().saturating_sub(parameters));
        let used =
            life.invariants.iter().filter(|&(value, &worth)| is_of_class(value) && worth > 0);
        let mut chosen: Vec<Virtual> = used.map(|entry| *entry.0).collect();
        chosen.lean_sort_by_key(|value| Reverse(life.invariants[value]));
        if chosen.len() > room {
            // The others pass through a register too.
            room = room.saturating_sub(1);
        }
        // The loop around would load its constants again in each iteration.
        let is_needed = |value: Virtual| live.contains(&value) || self.is_pinned_by_loop(value);
        let is_bystander =
            |value: &Virtual| is_of_class(value) && is_needed(*value) && !chosen.contains(value);
        let mut bystanders: Vec<Virtual> =
            self.state.entries().map(|entry| entry.1).filter(is_bystander).collect();
        bystanders.lean_sort_by_key(|&value| self.distance(value));
        bystanders.truncate(room.saturating_sub(chosen.len()));
        chosen.truncate(room);
        [chosen, bystanders].concat()
    }

    pub(super) fn close_loop(&mut self, edge: &mut Edge, results: &mut [Placed]) {
        let Some(open) = self.loops.pop() else { return };
        edge.moves =
            self.moves_to(edge.target, &open.invariants, &self.state.clone(), &edge.arguments);
        (self.state, self.last_loop_end) = (open.invariants, self.position);
        for (result, parameter) in results.iter_mut().zip(&self.code.labels[edge.target]) {
            result.location = parameter.location;
            match parameter.register() {
                Some(register) => self.state.put(register, result.value),
                None => self.slot_owners[result.value] = parameter.value,
            }
        }
    }
}
