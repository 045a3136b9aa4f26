//! C computes in `double` wherever a `float` meets a constant such as `0.5`, or `fabs`. This takes
//! the operation back to `float` where that gives the same bits.

use scoplab_ir::MathFunction::{Ceil, Fabs, Floor, NearbyInt, Rint, Sqrt, Trunc};

use super::Builder;
use super::evaluate::float_value;
use crate::low::*;

impl Builder {
    pub(super) fn in_single_precision(&mut self, op: &Op, ty: Type) -> Option<Value> {
        use Opcode::*;
        match (op.opcode, &op.operands[..]) {
            (Convert, &[value]) if ty == Type::F32 => self.rounded_once(value),
            (Convert | Compare(_), operands) if !ty.is_float() => {
                let singles = self.singles(operands)?;
                Some(self.op(op.opcode, ty, &singles))
            }
            (Select, &[condition, then, otherwise]) => {
                let sides = self.singles(&[then, otherwise])?;
                let chosen = self.select(condition, sides[0], sides[1]);
                Some(self.convert(chosen, ty.scalar))
            }
            // These are exact.
            (
                Negate | Min | Max | Math(Fabs | Floor | Ceil | Trunc | Rint | NearbyInt),
                operands,
            ) => {
                let singles = self.singles(operands)?;
                let result = self.op(op.opcode, Type::F32, &singles);
                Some(self.convert(result, ty.scalar))
            }
            _ => None,
        }
    }

    /// A `double` has more than twice the digits, so rounding one basic operation on `float`s to it
    /// first changes nothing (Figueroa).
    fn rounded_once(&mut self, value: Value) -> Option<Value> {
        use Opcode::*;
        let op = self.body.op(value)?.clone();
        if let (Select, &[condition, then, otherwise]) = (op.opcode, &op.operands[..]) {
            let narrows = |&side: &Value| self.is_single(side) || self.is_basic(side);
            [then, otherwise].iter().all(narrows).then_some(())?;
            let [then, otherwise] = [then, otherwise].map(|it| self.convert(it, Scalar::F32));
            return Some(self.select(condition, then, otherwise));
        }
        self.is_basic(value).then_some(())?;
        let singles = self.singles(&op.operands)?;
        Some(self.op(op.opcode, Type::F32, &singles))
    }

    fn is_basic(&self, value: Value) -> bool {
        use Opcode::*;
        self.body.op(value).is_some_and(|op| {
            matches!(op.opcode, Add | Subtract | Multiply | Divide | Math(Sqrt))
                && op.operands.iter().all(|&it| self.is_single(it))
        })
    }

    /// Whether it is a `double` that holds a `float`.
    fn is_single(&self, value: Value) -> bool {
        let fits = |number: f64| f64::from(number as f32) == number;
        let source = self.body.operands_of(value, Opcode::Convert);
        self.ty(value) == Type::F64
            && (source.is_some_and(|[source]| self.ty(source) == Type::F32)
                || self.body.bits(value).is_some_and(|it| fits(float_value(Scalar::F64, it))))
    }

    /// Constants alone stay as they are: the result would only be converted again.
    fn singles(&mut self, values: &[Value]) -> Option<Vec<Value>> {
        let varies = values.iter().any(|&it| self.body.bits(it).is_none());
        (varies && values.iter().all(|&it| self.is_single(it)))
            .then(|| values.iter().map(|&it| self.convert(it, Scalar::F32)).collect())
    }
}
