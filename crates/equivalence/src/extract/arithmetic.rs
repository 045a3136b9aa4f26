//! Operators and conversions on values.

use scoplab_ir::{BinaryOp, CompareOp, FloatType, IntType, Type};

use super::{Extractor, Integer, Outcome, Value, constant};
use crate::Proviso;
use crate::model::{Index, Kind, NodeId, Op, Scalar};

fn is_affine(index: &Index) -> bool {
    index.iter().all(|(_, value)| value.as_affine().is_some())
}

impl Extractor<'_> {
    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        ty: Scalar,
        left: &Value,
        right: &Value,
    ) -> Outcome<Value> {
        let node = |this: &mut Self| {
            let operands = [this.node_of(left, ty)?, this.node_of(right, ty)?];
            Ok(this.binary_node(op, ty, operands))
        };
        if let (Value::Integer(a), Value::Integer(b), Scalar::Int(int)) = (left, right, ty) {
            let may_wrap = a.may_wrap || b.may_wrap;
            let is_modular = matches!(op, BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply);
            if (is_modular || !may_wrap)
                && let Some(index) = self.apply(op, int, &a.index, &b.index)?
            {
                let can_wrap = !int.is_signed() && is_modular || op == BinaryOp::ShiftLeft;
                return self.integer_result(index, may_wrap, can_wrap.then_some(int), node);
            }
        }
        node(self).map(Value::Data)
    }

    /// The index reduced to the range of a type, if one is given, with a node if it needs one.
    pub(super) fn integer_result(
        &mut self,
        mut index: Index,
        mut may_wrap: bool,
        range: Option<IntType>,
        node: impl FnOnce(&mut Self) -> Outcome<NodeId>,
    ) -> Outcome<Value> {
        if let Some(range) = range.filter(|_| !may_wrap) {
            match self.wrapped(&index, range)? {
                Some(wrapped) => index = wrapped,
                None => may_wrap = true,
            }
        }
        if !may_wrap && is_affine(&index) {
            return Ok(Value::exact(index));
        }
        let node = node(self)?;
        if may_wrap && range.is_some_and(|range| range.bits() < 32) {
            return Ok(Value::Data(node));
        }
        Ok(Value::Integer(Integer { index, node: Some(node), may_wrap }))
    }

    /// Operators that give the same bits become the same node.
    fn binary_node(&mut self, op: BinaryOp, ty: Scalar, [left, right]: [NodeId; 2]) -> NodeId {
        let is_unsigned = matches!(ty, Scalar::Int(int) if !int.is_signed());
        let number = self.as_integer(right);
        let power = number.filter(|&it| it > 0 && it & (it - 1) == 0);
        let count = number.filter(|count| (0..8 * i128::from(ty.bytes()) - 1).contains(count));
        let mut with = |op: BinaryOp, value: i128| {
            let value = self.integer(scoplab_presburger::Aff::constant(value));
            self.op(Op::of(op), ty, vec![left, value])
        };
        match (op, power, count) {
            (BinaryOp::ShiftLeft, _, Some(count)) => return with(BinaryOp::Multiply, 1 << count),
            (BinaryOp::ShiftRight, _, Some(count)) if is_unsigned => {
                return with(BinaryOp::Divide, 1 << count);
            }
            (BinaryOp::Remainder, Some(power), _) if is_unsigned => {
                return with(BinaryOp::BitAnd, power - 1);
            }
            (BinaryOp::Divide | BinaryOp::Remainder, ..)
                if !ty.is_float()
                    && number.is_none_or(|divisor| divisor == 0)
                    && self.side == crate::Side::Second =>
            {
                self.provisos.insert(Proviso::NoDivisionByZero);
            }
            _ => {}
        }
        if let (BinaryOp::Divide, &Kind::Real(bits)) = (op, &self.model.nodes[right].kind) {
            let divisor = f64::from_bits(bits);
            if bits << 12 == 0 && (1e-30..1e30).contains(&divisor.abs()) {
                let reciprocal = self.real(1.0 / divisor, ty);
                return self.op(Op::Multiply, ty, vec![left, reciprocal]);
            }
        }
        self.op(Op::of(op), ty, vec![left, right])
    }

    pub(super) fn negate(&mut self, value: &Value, ty: Scalar) -> Outcome<Value> {
        if !ty.is_float() {
            return self.binary(BinaryOp::Subtract, ty, &Value::exact(constant(0)), value);
        }
        let node = self.node_of(value, ty)?;
        Ok(Value::Data(match self.model.nodes[node].kind {
            Kind::Real(bits) => self.real(-f64::from_bits(bits), ty),
            _ => self.op(Op::Negate, ty, vec![node]),
        }))
    }

    pub(super) fn cast(&mut self, value: Value, from: &Type, to: &Type) -> Outcome<Value> {
        let (source, target) = (Scalar::of(from), Scalar::of(to));
        match (&value, to) {
            (Value::Pointer(_), Type::Pointer(_)) => Ok(value),
            (Value::Integer(it), Type::Pointer(_)) if super::as_constant(&it.index) == Some(0) => {
                Ok(Value::Pointer(crate::sets::everywhere(None)))
            }
            (_, Type::Pointer(_)) => self.unsupported("a number is converted to a pointer"),
            (_, Type::Int(IntType::Bool)) => {
                let zero = self.zero_value(from);
                let holds = self.compare(CompareOp::NotEqual, source, &value, &zero)?;
                self.value_of_condition(holds)
            }
            (Value::Pointer(cases), _) => Ok(Value::Data(self.number_of_pointer(cases))),
            _ if target.holds(source) => Ok(value),
            (Value::Integer(integer), Type::Int(int)) => {
                let node = |this: &mut Self| {
                    let node = this.node_of(&value, source)?;
                    Ok(this.cast_node(node, target))
                };
                self.integer_result(integer.index.clone(), integer.may_wrap, Some(*int), node)
            }
            _ => {
                let node = self.node_of(&value, source)?;
                Ok(Value::Data(self.cast_node(node, target)))
            }
        }
    }

    fn cast_node(&mut self, node: NodeId, target: Scalar) -> NodeId {
        let own = &self.model.nodes[node];
        match (&own.kind, target) {
            (&Kind::Real(bits), Scalar::Float(float)) => {
                let value = f64::from_bits(bits);
                self.real(
                    if float == FloatType::F32 { f64::from(value as f32) } else { value },
                    target,
                )
            }
            // Every `float` is a `double`.
            (Kind::Op(Op::Cast, inner), Scalar::Float(FloatType::F32))
                if own.ty.is_float() && self.model.nodes[inner[0]].ty == target =>
            {
                inner[0]
            }
            (Kind::Op(..) | Kind::Load(_), _) if target.holds(own.ty) => node,
            _ => self.op(Op::Cast, target, vec![node]),
        }
    }

    pub(super) fn zero_value(&mut self, ty: &Type) -> Value {
        match ty {
            Type::Float(float) => Value::Data(self.real(0.0, Scalar::Float(*float))),
            Type::Pointer(_) => Value::Pointer(crate::sets::everywhere(None)),
            _ => Value::exact(constant(0)),
        }
    }
}
