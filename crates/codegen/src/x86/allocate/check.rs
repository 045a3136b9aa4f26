//! Checks an allocation by running it symbolically, sharing nothing with the allocator.
//!
//! Each location holds a set of virtual registers. Moves copy sets, a definition makes older copies
//! stale, and where paths meet only what holds on all of them remains. Every operand must be found
//! in the location that it was given.

use std::collections::BTreeSet;

use scoplab_ir::IdVec;

use crate::x86::code::*;

#[derive(Clone, Default, PartialEq)]
struct Contents(BTreeSet<(Location, Virtual)>);

impl Contents {
    fn at(&self, location: Location) -> Vec<Virtual> {
        if let Location::Constant(value) = location {
            return vec![value];
        }
        self.0
            .range((location, Virtual(0))..=(location, Virtual(u32::MAX)))
            .map(|entry| entry.1)
            .collect()
    }

    fn require(&self, Placed { value, location }: Placed) -> Result<(), String> {
        let is_there = self.at(location).contains(&value);
        is_there.then_some(()).ok_or_else(|| format!("{value:?} is not in {location:?}"))
    }

    fn set(&mut self, location: Location, values: Vec<Virtual>) {
        for value in self.at(location) {
            self.0.remove(&(location, value));
        }
        self.0.extend(values.into_iter().map(|value| (location, value)));
    }

    fn copy(&mut self, copy: &Move) {
        self.set(copy.to, self.at(copy.from));
    }

    /// Copies from an earlier iteration of a loop need no removal here: the first iteration has
    /// none, so they do not get past the loop's start.
    fn define(&mut self, placed: &Placed) {
        self.set(placed.location, vec![placed.value]);
    }

    /// Gives new names to the arguments of an edge whose moves are done.
    fn pass(&mut self, arguments: &[Virtual], receivers: &[Placed]) -> Result<(), String> {
        for (&value, receiver) in arguments.iter().zip(receivers) {
            self.require(Placed { value, ..*receiver })?;
        }
        self.0.retain(|entry| receivers.iter().all(|receiver| receiver.value != entry.1));
        receivers.iter().for_each(|receiver| self.define(receiver));
        Ok(())
    }
}

pub(in crate::x86) fn check(code: &Code) -> Result<(), String> {
    let mut checker =
        Checker { code, at_label: code.labels.ids().map(|_| None).collect(), loop_changed: true };
    while std::mem::take(&mut checker.loop_changed) {
        let mut contents = Contents::default();
        for (position, step) in code.steps.iter().enumerate() {
            checker
                .step(&step.kind, &mut contents)
                .map_err(|fault| format!("step {position}: {fault}"))?;
        }
    }
    Ok(())
}

struct Checker<'a> {
    code: &'a Code,
    at_label: IdVec<Label, Option<Contents>>,
    loop_changed: bool,
}

impl Checker<'_> {
    fn step(&mut self, step: &StepKind, contents: &mut Contents) -> Result<(), String> {
        match step {
            StepKind::Instruction(instruction) => Self::instruction(instruction, contents)?,
            StepKind::Pinned(pinned) => {
                pinned.inputs.iter().try_for_each(|input| contents.require(*input))?;
                pinned
                    .clobbers
                    .iter()
                    .for_each(|register| contents.set(Location::Register(register), Vec::new()));
                pinned.outputs.iter().for_each(|output| contents.define(output));
            }
            StepKind::Move(copy) => contents.copy(copy),
            StepKind::Label(label) => *contents = self.at_label[*label].clone().unwrap_or_default(),
            StepKind::Jump(edge) => _ = self.follow(edge, contents)?,
            StepKind::Loop(edge, _) => {
                self.follow(edge, contents)?;
                *contents = self.at_label[edge.target].clone().unwrap_or_default();
            }
            StepKind::Repeat(edge, results) => {
                self.loop_changed |= self.follow(edge, contents)?;
                contents.pass(&edge.arguments, results)?;
            }
        }
        Ok(())
    }

    fn instruction(instruction: &Instruction, contents: &mut Contents) -> Result<(), String> {
        for (placed, role) in instruction.values() {
            if role != Role::ReadAnywhere && placed.register().is_none() {
                return Err(format!("{:?} needs a register", placed.value));
            }
            match (role, instruction.tied) {
                (Role::Write, Some(value)) => contents.require(Placed { value, ..*placed })?,
                (Role::Write, None) => {}
                _ => contents.require(*placed)?,
            }
        }
        instruction.written().iter().for_each(|result| contents.define(result));
        Ok(())
    }

    /// Leaves `contents` as they are if the edge is not taken. Gives whether its label lost some.
    fn follow(&mut self, edge: &Edge, contents: &mut Contents) -> Result<bool, String> {
        let mut taken = contents.clone();
        edge.moves.iter().for_each(|copy| taken.copy(copy));
        if edge.moves_first {
            *contents = taken.clone();
        }
        taken.pass(&edge.arguments, &self.code.labels[edge.target])?;
        let known = self.at_label[edge.target].get_or_insert_with(|| taken.clone());
        let count = known.0.len();
        known.0.retain(|entry| taken.0.contains(entry));
        Ok(known.0.len() < count)
    }
}

#[cfg(test)]
mod tests {
    use scoplab_ir::{FileId, Span};

    use super::*;
    use crate::low::Type;
    use crate::x86::register::Register;

    fn operand(value: u32, register: Register, role: Role) -> Operand {
        Operand::Value { placed: Placed::at(Virtual(value), register), bytes: 8, role }
    }

    /// Defines a value in `rax`, and reads it there in a loop that then writes `overwritten`.
    fn loop_that_overwrites(overwritten: Register) -> Code {
        let mut code = Code::default();
        let target = code.labels.push(Vec::new());
        let edge = Edge {
            target,
            arguments: Vec::new(),
            condition: None,
            moves: Vec::new(),
            moves_first: true,
            is_case: false,
        };
        let copy = [operand(1, overwritten, Role::Write), operand(0, Register::RAX, Role::Read)];
        let steps = [
            StepKind::Instruction(Instruction::new(
                "mov",
                [operand(0, Register::RAX, Role::Write), Operand::Immediate(1)],
            )),
            StepKind::Loop(edge.clone(), Box::default()),
            StepKind::Instruction(Instruction::new("mov", copy)),
            StepKind::Repeat(edge, Vec::new()),
        ];
        code.steps.extend(
            steps.map(|kind| Step { kind, span: Span { file: FileId(0), start: 0, end: 0 } }),
        );
        code.virtuals = (0..2).map(|_| VirtualData { ty: Type::I64, constant: None }).collect();
        code
    }

    #[test]
    fn a_register_that_the_next_iteration_needs_may_not_be_overwritten() {
        assert_eq!(check(&loop_that_overwrites(Register::RCX)), Ok(()));
        let fault = "step 2: Virtual(0) is not in Register(Register(0))";
        assert_eq!(check(&loop_that_overwrites(Register::RAX)), Err(fault.to_owned()));
    }
}
