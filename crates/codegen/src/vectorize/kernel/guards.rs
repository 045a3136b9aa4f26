//! The conditions under which code runs, as a reduced ordered binary decision diagram (Bryant).
//! Two paths that together cover a branch then plainly give the condition from before it.

use rustc_hash::FxHashMap;
use scoplab_ir::CompareOp;

use crate::build::Builder;
use crate::low::{Body, Opcode, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Guard(u32);

impl Guard {
    pub const NEVER: Guard = Guard(0);
    pub const ALWAYS: Guard = Guard(1);
}

/// A condition, and what is left if it holds and if it fails.
type Decision = (Value, Guard, Guard);

/// Later conditions lie nearer the root, so that a nested guard shares the one around it.
#[derive(Default)]
pub(super) struct Guards {
    decisions: Vec<Decision>,
    unique: FxHashMap<Decision, Guard>,
    choices: FxHashMap<[Guard; 3], Guard>,
    values: FxHashMap<Guard, Value>,
    meanings: FxHashMap<Value, Guard>,
}

/// Past so many steps the diagram is given up, since it can grow exponentially.
const MOST_CHOICES: usize = 20_000;

impl Guards {
    /// If so, every guard since is wrong.
    pub fn has_overflowed(&self) -> bool {
        self.choices.len() > MOST_CHOICES
    }

    /// Where an `I32` is not 0.
    pub fn of(&mut self, builder: &mut Builder, value: Value) -> Guard {
        if let Some(bits) = builder.body.bits(value) {
            return if bits == 0 { Guard::NEVER } else { Guard::ALWAYS };
        }
        if let Some(&guard) = self.meanings.get(&value) {
            return guard;
        }
        let body = &builder.body;
        let op = body.op(value).filter(|op| op.operands.iter().all(|&it| body.is_boolean(it)));
        let guard = match op.map(|op| (op.opcode, op.operands.clone())) {
            Some((opcode @ (Opcode::And | Opcode::Or), operands)) => {
                let (left, right) = (self.of(builder, operands[0]), self.of(builder, operands[1]));
                if opcode == Opcode::And { self.and(left, right) } else { self.or(left, right) }
            }
            Some((Opcode::Compare(CompareOp::Equal), operands))
                if body.bits(operands[1]) == Some(0) =>
            {
                let inner = self.of(builder, operands[0]);
                self.not(inner)
            }
            _ => {
                let condition = match body.is_boolean(value) {
                    true => value,
                    false => builder.compare_bits(CompareOp::NotEqual, value, 0),
                };
                self.decision((condition, Guard::ALWAYS, Guard::NEVER))
            }
        };
        self.meanings.insert(value, guard);
        guard
    }

    /// The `I32` 1 or 0.
    pub fn value(&mut self, builder: &mut Builder, guard: Guard) -> Value {
        let Some((condition, then, otherwise)) = self.top(guard) else {
            return builder.bits(Type::I32, guard.0.into());
        };
        if let Some(&value) = self.values.get(&guard).filter(|&&it| builder.is_visible(it)) {
            return value;
        }
        let then = self.given(&builder.body, then, condition);
        let (holds, fails) = (self.value(builder, then), self.value(builder, otherwise));
        let value = match then == Guard::NEVER || otherwise == Guard::ALWAYS {
            true => {
                let opposite = builder.compare_bits(CompareOp::Equal, condition, 0);
                let meaning = self.decision((condition, Guard::NEVER, Guard::ALWAYS));
                self.meanings.entry(opposite).or_insert(meaning);
                builder.select(opposite, fails, holds)
            }
            false => builder.select(condition, holds, fails),
        };
        self.values.insert(guard, value);
        self.meanings.entry(value).or_insert(guard);
        value
    }

    /// About how many conditions its value is made of.
    pub fn length(&mut self, body: &Body, guard: Guard) -> usize {
        let Some((condition, then, otherwise)) = self.top(guard) else { return 0 };
        let then = self.given(body, then, condition);
        1 + self.conditions(then).len().max(self.conditions(otherwise).len())
    }

    /// What is left of a guard where `x == 3` or the like holds, which decides the other tests of
    /// `x`, as between the cases of a `switch`.
    fn given(&mut self, body: &Body, mut guard: Guard, condition: Value) -> Guard {
        let test_of = |condition: Value| {
            let op = body.op(condition).filter(|op| op.operands.len() == 2)?;
            let Opcode::Compare(test) = op.opcode else { return None };
            let bits = body.bits(op.operands[1]).filter(|_| !body.ty(op.operands[0]).is_float())?;
            Some((op.operands[0], test, bits))
        };
        let Some((subject, CompareOp::Equal, known)) = test_of(condition) else { return guard };
        for other in self.conditions(guard) {
            if let Some((_, test, bits)) = test_of(other).filter(|it| it.0 == subject) {
                guard = self.sides(guard, other)[usize::from(!test.holds(known, bits))];
            }
        }
        guard
    }

    pub fn and(&mut self, left: Guard, right: Guard) -> Guard {
        self.choose(left, right, Guard::NEVER)
    }

    pub fn or(&mut self, left: Guard, right: Guard) -> Guard {
        self.choose(left, Guard::ALWAYS, right)
    }

    pub fn not(&mut self, guard: Guard) -> Guard {
        self.choose(guard, Guard::NEVER, Guard::ALWAYS)
    }

    pub fn implies(&mut self, left: Guard, right: Guard) -> bool {
        self.choose(left, right, Guard::ALWAYS) == Guard::ALWAYS
    }

    pub fn excludes(&mut self, left: Guard, right: Guard) -> bool {
        self.and(left, right) == Guard::NEVER
    }

    /// The conditions that a guard depends on.
    pub fn conditions(&self, guard: Guard) -> Vec<Value> {
        let (mut pending, mut seen, mut found) =
            (vec![guard], rustc_hash::FxHashSet::default(), Vec::new());
        while let Some(guard) = pending.pop() {
            if let Some((condition, then, otherwise)) =
                self.top(guard).filter(|_| seen.insert(guard))
            {
                pending.extend([then, otherwise]);
                found.extend((!found.contains(&condition)).then_some(condition));
            }
        }
        found
    }

    /// What is left of a guard where a condition holds, and where it fails.
    pub fn sides(&mut self, guard: Guard, condition: Value) -> [Guard; 2] {
        let mut known = FxHashMap::default();
        self.sides_with(guard, condition, &mut known)
    }

    fn sides_with(
        &mut self,
        guard: Guard,
        of: Value,
        known: &mut FxHashMap<Guard, [Guard; 2]>,
    ) -> [Guard; 2] {
        let sides = match self.top(guard) {
            _ if let Some(&sides) = known.get(&guard) => sides,
            Some((condition, then, otherwise)) if condition == of => [then, otherwise],
            Some((condition, then, otherwise)) if condition > of => {
                let (then, otherwise) =
                    (self.sides_with(then, of, known), self.sides_with(otherwise, of, known));
                [0, 1].map(|side| self.decision((condition, then[side], otherwise[side])))
            }
            _ => [guard; 2],
        };
        known.insert(guard, sides);
        sides
    }

    pub fn choose(&mut self, test: Guard, then: Guard, otherwise: Guard) -> Guard {
        let key = [test, then, otherwise];
        match test {
            Guard::ALWAYS => return then,
            _ if test == Guard::NEVER || then == otherwise || self.has_overflowed() => {
                return otherwise;
            }
            _ if let Some(&known) = self.choices.get(&key) => return known,
            _ => {}
        }
        let latest = key.iter().filter_map(|&guard| Some(self.top(guard)?.0)).max();
        let latest = latest.expect("the test is no constant");
        let sides = key.map(|guard| {
            self.top(guard).filter(|top| top.0 == latest).map_or([guard; 2], |top| [top.1, top.2])
        });
        let [holds, fails] =
            [0, 1].map(|side| self.choose(sides[0][side], sides[1][side], sides[2][side]));
        let guard = self.decision((latest, holds, fails));
        self.choices.insert(key, guard);
        guard
    }

    fn top(&self, guard: Guard) -> Option<Decision> {
        Some(self.decisions[guard.0.checked_sub(2)? as usize])
    }

    fn decision(&mut self, decision: Decision) -> Guard {
        if decision.1 == decision.2 {
            return decision.1;
        }
        *self.unique.entry(decision).or_insert_with(|| {
            self.decisions.push(decision);
            Guard(self.decisions.len() as u32 + 1)
        })
    }
}
