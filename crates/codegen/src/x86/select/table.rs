//! Jumps through tables, and tables of numbers where all the jumps would only pick constants.

use super::memory::memory;
use super::{Selector, Temp};
use crate::low::{Dispatch, Exit, Type, Value};
use crate::x86::code::*;
use crate::x86::register::RegisterSet;

/// An exit, and its label unless it returns or traps.
pub(super) type Way<'a> = (Option<Label>, &'a Exit);

impl<'a> Selector<'a> {
    /// A `Yield` jumps to `next`.
    pub(super) fn dispatch(&mut self, dispatch: &Dispatch<'a>, next: Option<Label>) {
        let ways: Vec<Way> = dispatch.exits.iter().map(|exit| self.threaded(exit, next)).collect();
        let target = |&(label, exit): &Way<'a>| match label {
            Some(label) => (label, exit.values()),
            None => (self.label(&[]), &[][..]),
        };
        let targets: Vec<(Label, &[Value])> = ways.iter().map(target).collect();
        let (index, default) = (self.table_index(dispatch), targets[dispatch.default]);
        let last = Operand::Immediate(dispatch.entries.len() as i64 - 1);
        self.perform(Effect::Flags, "cmp", [index.read(), last]);
        self.jump(default.0, default.1, Some(Condition("a", "be")));
        let entries: Vec<Way> = dispatch.entries.iter().map(|&entry| ways[entry]).collect();
        if self.look_up(&entries, index).is_none() {
            self.jump_through(index, dispatch.entries.clone());
            for &(label, arguments) in &targets {
                let edge = self.edge(label, arguments, None);
                self.push(StepKind::Jump(Edge { is_case: true, ..edge }));
            }
            self.pinned(PinnedKind::Trap, &[], &[], RegisterSet::default(), Vec::new());
        }
        for (way, target) in ways.iter().zip(targets).filter(|pair| pair.0.0.is_none()) {
            self.place(target.0);
            self.exit(way.1, None);
        }
    }

    /// Goes past an arm that only leaves.
    fn threaded(&self, exit: &'a Exit, next: Option<Label>) -> Way<'a> {
        match exit {
            Exit::Jump(label, _) if let Some(&sequel) = self.sequels.get(label) => sequel,
            _ => (self.destination(exit, next), exit),
        }
    }

    /// With nothing above it in its register.
    fn table_index(&mut self, dispatch: &Dispatch) -> Temp {
        let subject = self.temp(dispatch.subject);
        let first = match i32::try_from(dispatch.first) {
            Ok(0) if subject.ty == Type::I64 => return subject,
            Ok(0) => return self.extended(dispatch.subject, false).as_type(Type::I32),
            Ok(first) => Operand::Immediate(first.into()),
            Err(_) => self.bits(Type::I64, dispatch.first).read(),
        };
        self.update("sub", subject, [first])
    }

    fn entry_of(&mut self, table: Base, index: Temp, bytes: u32) -> (Temp, Address) {
        let table = self.known(Type::I64, Known::AddressOf(table));
        let index = Some((Placed::new(index.id), bytes as u8));
        (table, Address { index, ..Address::from(table.id, 0) })
    }

    /// The table holds distances from itself, so that it needs no relocation.
    fn jump_through(&mut self, index: Temp, entries: Vec<usize>) {
        self.pool.jump_tables += 1;
        let name = format!(".Ltable{}", self.pool.jump_tables);
        let (table, entry) = self.entry_of(Base::Symbol(name.clone()), index, 4);
        self.code.tables.push(JumpTable { name, entries });
        let distance = self.define("movsxd", Type::I64, [memory(entry, 4)]);
        let target = self.update("add", distance, [table.read()]);
        self.perform(Effect::Other, "jmp", [target.read()]);
    }

    /// Leaves with values from tables, if the exits differ in nothing but constants.
    fn look_up(&mut self, entries: &[Way], index: Temp) -> Option<()> {
        let (target, mut columns) = (entries[0].0, Vec::new());
        let is_alike = |way: &Way| way.0 == target && *way.1 != Exit::Unreachable;
        entries.iter().all(is_alike).then_some(())?;
        for (position, &value) in entries[0].1.values().iter().enumerate() {
            let column = || entries.iter().map(|way| way.1.values()[position]);
            let numbers: Option<Vec<i64>> = match column().all(|other| other == value) {
                true => None,
                false => Some(column().map(|it| self.body.bits(it)).collect::<Option<_>>()?),
            };
            columns.push((value, numbers));
        }
        let mut temps = Vec::new();
        for (value, numbers) in columns {
            let ty = self.body.ty(value);
            temps.push(match numbers {
                Some(numbers) => {
                    let table = self.pool.intern(ty, numbers);
                    let entry = self.entry_of(table, index, ty.bytes()).1;
                    self.load_from(entry, ty)
                }
                None => self.temp(value),
            });
        }
        match target {
            Some(target) => {
                let arguments = temps.iter().map(|temp| temp.id).collect();
                let edge = Edge { arguments, ..self.edge(target, &[], None) };
                self.push(StepKind::Jump(edge));
            }
            None => self.leave(&temps),
        }
        Some(())
    }
}
