//! Makes one rotation of two opposite shifts whose counts add up to the width.

use crate::Machine;
use crate::low::*;

pub(super) fn form_rotations(body: &mut Body, machine: Machine) {
    for value in body.values.ids() {
        let ty = body.ty(value);
        let exists = !ty.is_vector() || machine.has_mask_registers() && !ty.scalar.is_narrow();
        if exists && let Some(operands) = rotation(body, value) {
            let op = Op { opcode: Opcode::RotateLeft, operands: operands[..].into(), exact: false };
            body.values[value].definition = Definition::Op(op);
        }
    }
}

fn rotation(body: &Body, value: Value) -> Option<[Value; 2]> {
    let ty = body.ty(value);
    let op = body.op(value)?;
    let (Opcode::Or | Opcode::Xor | Opcode::Add, &[first, second]) = (op.opcode, &op.operands[..])
    else {
        return None;
    };
    [(first, second), (second, first)].into_iter().find_map(|(raised, lowered)| {
        let [source, up] = body.operands_of(raised, Opcode::ShiftLeft)?;
        let [other, down] = body.operands_of(lowered, Opcode::ShiftRightUnsigned)?;
        let negates = |one, other| body.negated_count(one, ty) == Some(body.bare_count(other, ty));
        let width = i64::from(ty.scalar.bits());
        let fits = match (body.bits(up), body.bits(down)) {
            (Some(up), Some(down)) => (1..width).contains(&up) && down == width - up,
            // Both counts may be 0, and then only `|` gives the value back.
            _ if ty.is_vector() => false,
            _ => op.opcode == Opcode::Or && (negates(up, down) || negates(down, up)),
        };
        (fits && source == other).then_some([source, up])
    })
}

impl Body {
    /// A count for shifting a `ty`, less the operations that keep its remainder by the width.
    pub(crate) fn bare_count(&self, count: Value, ty: Type) -> Value {
        let used = i64::from(ty.scalar.bits() - 1);
        let keeps = |op: &&Op| match op.opcode {
            Opcode::Convert | Opcode::ZeroExtend => !self.ty(op.operands[0]).is_float(),
            Opcode::And => self.bits(op.operands[1]).is_some_and(|mask| mask & used == used),
            _ => false,
        };
        let inner = |&value: &Value| self.op(value).filter(keeps).map(|op| op.operands[0]);
        std::iter::successors(Some(count), inner).last().unwrap_or(count)
    }

    /// The bare count that this one is the negative of, modulo the width.
    pub(crate) fn negated_count(&self, count: Value, ty: Type) -> Option<Value> {
        let [whole, part] = self.operands_of(self.bare_count(count, ty), Opcode::Subtract)?;
        (self.bits(whole)? % i64::from(ty.scalar.bits()) == 0).then(|| self.bare_count(part, ty))
    }
}
