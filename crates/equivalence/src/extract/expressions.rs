//! The values of expressions, and the addresses of places.

use scoplab_ir::{
    BinaryOp, CompareOp, Expr, ExprKind, Extent, MathFunction, Place, PlaceKind, Type, UnaryOp,
};

use super::conditions::Condition;
use super::integers::map;
use super::{Extractor, Outcome, Value, as_constant, constant};
use crate::model::{Address, Index, Op, Scalar};
use crate::polynomial::Polynomial;
use crate::sets::{Cases, everywhere, meet};
use crate::{Arithmetic, Proviso};

pub type Pointer = Cases<Option<Address>>;

pub fn without_casts(mut expr: &Expr) -> &Expr {
    while let ExprKind::Cast(operand) = &expr.kind {
        expr = operand;
    }
    expr
}

/// Compares expressions whatever their spans.
fn is_same(a: &Expr, b: &Expr) -> bool {
    let is_equal = a.as_variable().is_some() && a.as_variable() == b.as_variable();
    a.ty == b.ty && (is_equal || a.as_int().is_some() && a.as_int() == b.as_int())
}

/// The operands of `a / b - (a % b < 0)`, which is a floor without cases where `b` is positive.
fn floor_operands(expr: &Expr) -> Option<(&Expr, &Expr)> {
    use ExprKind::{Binary, Compare};
    let Binary(BinaryOp::Subtract, quotient, borrow) = &expr.kind else { return None };
    let Binary(BinaryOp::Divide, a, b) = &quotient.kind else { return None };
    let Compare(CompareOp::Less, remainder, zero) = &without_casts(borrow).kind else {
        return None;
    };
    let Binary(BinaryOp::Remainder, c, d) = &remainder.kind else { return None };
    (zero.as_int() == Some(0) && is_same(a, c) && is_same(b, d)).then_some((a, b))
}

impl Extractor<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Outcome<Value> {
        scoplab_presburger::budget::spend(32)?;
        let outer = std::mem::replace(&mut self.span, expr.span);
        let value = self.evaluate(expr)?;
        self.span = outer;
        Ok(value)
    }

    fn evaluate(&mut self, expr: &Expr) -> Outcome<Value> {
        let ty = Scalar::of(&expr.ty);
        Ok(match &expr.kind {
            ExprKind::Int(value) => {
                self.cast(Value::exact(constant(*value)), &expr.ty, &expr.ty)?
            }
            ExprKind::Float(value) => Value::Data(self.real(*value, ty)),
            ExprKind::Load(place) => self.load(place)?,
            ExprKind::Address(place) => Value::Pointer(self.address(place)?),
            ExprKind::FunctionAddress(_) => {
                return self.unsupported("a function's address is taken");
            }
            ExprKind::Compare(..) | ExprKind::Logical(..) | ExprKind::Unary(UnaryOp::Not, _) => {
                let condition = self.condition(expr)?;
                self.value_of_condition(condition)?
            }
            ExprKind::Unary(op, operand) => {
                let value = self.value(operand)?;
                match (op, ty) {
                    (UnaryOp::Negate, _) => self.negate(&value, ty)?,
                    (UnaryOp::BitNot, Scalar::Int(int)) => {
                        let ones = Value::exact(constant(int.convert(-1)));
                        self.binary(BinaryOp::Subtract, ty, &ones, &value)?
                    }
                    _ => {
                        let node = self.node_of(&value, Scalar::of(&operand.ty))?;
                        Value::Data(self.op(Op::named(&format!("{op:?}")), ty, vec![node]))
                    }
                }
            }
            ExprKind::Binary(op, left, right) => {
                if let Some((a, b)) = floor_operands(expr)
                    && let (a, Value::Integer(b)) = (self.value(a)?, self.value(b)?)
                    && as_constant(&b.index).is_some_and(|divisor| divisor > 0)
                {
                    return self.binary(BinaryOp::FloorDivide, ty, &a, &Value::Integer(b));
                }
                let (left, right) = (self.value(left)?, self.value(right)?);
                self.binary(*op, ty, &left, &right)?
            }
            ExprKind::Select(test, then, otherwise) => {
                let condition = self.condition(test)?;
                let mut branches = [None, None];
                for (holds, expr) in [(true, then), (false, otherwise)] {
                    let state = self.narrowed(&condition, holds)?;
                    let entry = std::mem::replace(&mut self.state, state);
                    if !self.state.is_dead {
                        branches[usize::from(!holds)] = Some(self.value(expr)?);
                    }
                    self.state = entry;
                }
                match branches {
                    [Some(then), Some(otherwise)] => self.either(condition, then, otherwise, ty)?,
                    [then, otherwise] => then.or(otherwise).expect("the region is not empty"),
                }
            }
            ExprKind::Cast(operand) => {
                let value = self.value(operand)?;
                self.cast(value, &operand.ty, &expr.ty)?
            }
            ExprKind::PointerAdd(pointer, count) => {
                let base = self.pointer(pointer)?;
                let element = expr.ty.element().expect("a pointer has an element");
                Value::Pointer(self.advance(base, element, count)?)
            }
            ExprKind::PointerDifference(left, right) => self.distance(left, right)?,
            ExprKind::Math(function, arguments) => {
                let mut nodes = Vec::new();
                for argument in arguments {
                    let value = self.value(argument)?;
                    nodes.push(self.node_of(&value, ty)?);
                }
                if *function == MathFunction::Fma && self.arithmetic != Arithmetic::Strict {
                    self.provisos.insert(Proviso::Contraction);
                    let product = self.op(Op::Multiply, ty, nodes[..2].to_vec());
                    return Ok(Value::Data(self.op(Op::Add, ty, vec![nodes[2], product])));
                }
                Value::Data(self.op(Op::Math(*function), ty, nodes))
            }
        })
    }

    pub(super) fn either(
        &mut self,
        condition: Condition,
        then: Value,
        otherwise: Value,
        ty: Scalar,
    ) -> Outcome<Value> {
        match condition {
            Condition::Set(set) => {
                let cases = vec![(set.clone(), &then), (set.complement()?, &otherwise)];
                match self.merged(&cases)? {
                    Some(value) => Ok(value),
                    None => {
                        let nodes = [self.node_of(&then, ty)?, self.node_of(&otherwise, ty)?];
                        let cases = cases.into_iter().map(|case| case.0).zip(nodes).collect();
                        self.cases(cases, ty).map(Value::Data)
                    }
                }
            }
            _ if matches!(then, Value::Pointer(_)) => self.unsupported("a pointer depends on data"),
            Condition::Data(test) | Condition::Layout(test) => {
                let (then, otherwise) = (self.node_of(&then, ty)?, self.node_of(&otherwise, ty)?);
                self.select(test, then, otherwise, ty).map(Value::Data)
            }
        }
    }

    /// One value from several on disjoint sets, if all are pointers or exact integers.
    pub(super) fn merged(&mut self, cases: &Cases<&Value>) -> Outcome<Option<Value>> {
        let (mut index, mut pointer) = (Vec::new(), Vec::new());
        for (set, value) in cases {
            match value {
                Value::Integer(integer) if !integer.may_wrap => {
                    for (piece, value) in &integer.index {
                        index.push((meet(set, piece)?, value.clone()));
                    }
                }
                Value::Pointer(targets) => {
                    for (piece, target) in targets {
                        pointer.push((meet(set, piece)?, target.clone()));
                    }
                }
                _ => return Ok(None),
            }
        }
        Ok(Some(match pointer.is_empty() {
            true => Value::exact(self.simplified(index)?),
            false => Value::Pointer(self.pruned(pointer)?),
        }))
    }

    pub(super) fn pointer(&mut self, expr: &Expr) -> Outcome<Pointer> {
        match self.value(expr)? {
            Value::Pointer(cases) => Ok(cases),
            _ => self.unsupported("this pointer cannot be followed"),
        }
    }

    /// In bytes.
    pub(super) fn size_of(&mut self, ty: &Type) -> Outcome<Option<Index>> {
        let Type::Array(element, extent) = ty else {
            return Ok(Some(constant(ty.size(&self.program().records).0)));
        };
        let length = match *extent {
            Extent::Fixed(length) => everywhere(self.fixed_row(length)),
            Extent::Variable(variable) => match self.read_variable(variable)? {
                Value::Integer(length) => {
                    self.require_extent(&length.index)?;
                    length.index
                }
                _ => return Ok(None),
            },
            Extent::Unknown => return Ok(None),
        };
        let Some(row) = self.size_of(element)? else { return Ok(None) };
        let Some(length) = self.as_symbolic(&length)? else { return Ok(None) };
        Ok(Some(map(&row, |row| row.times(&length))))
    }

    /// A parameter that is an array's length, give or take a constant, is a size.
    pub(super) fn require_extent(&mut self, length: &Index) -> Outcome {
        match &length[..] {
            [(_, only)]
                if only.is_symbolic() && only.factors().is_some_and(|it| it.0.is_positive()) =>
            {
                self.require_sizes(&only.symbols())
            }
            _ => Ok(()),
        }
    }

    /// `pointer + count`.
    fn advance(&mut self, pointer: Pointer, element: &Type, count: &Expr) -> Outcome<Pointer> {
        let value = self.value(count)?;
        if let Value::Integer(count) = &value
            && as_constant(&count.index) == Some(0)
        {
            return Ok(pointer);
        }
        let Some(size) = self.size_of(element)? else {
            return self.unsupported("the length of this array's rows depends on data");
        };
        if let Value::Integer(count) = &value
            && let Some(bytes) = self.multiply(&count.index, &size)?
        {
            if count.may_wrap {
                self.provisos.insert(Proviso::NoWrappedSubscripts);
            }
            return Ok(self.zip(&pointer, &bytes, |it, bytes| Some(it.as_ref()?.plus(bytes)))?);
        }
        let count = self.node_of(&value, Scalar::of(&count.ty))?;
        if let Some(aligned) = self.align(&pointer, count, &size)? {
            return Ok(aligned);
        }
        let size = self.index_node(&size)?;
        let bytes = self.op(Op::Multiply, Scalar::LONG, vec![count, size]);
        let mut pointer = pointer;
        for address in pointer.iter_mut().filter_map(|case| case.1.as_mut()) {
            let sum = address.indirect.map(|it| self.op(Op::Add, Scalar::LONG, vec![it, bytes]));
            address.indirect = Some(sum.unwrap_or(bytes));
        }
        Ok(pointer)
    }

    fn distance(&mut self, left: &Expr, right: &Expr) -> Outcome<Value> {
        let (a, b) = (self.pointer(left)?, self.pointer(right)?);
        let bytes = self.zip(&a, &b, |a, b| {
            let (a, b) = (a.as_ref()?, b.as_ref()?);
            let is_alike = a.array == b.array && a.rows == b.rows && a.indirect == b.indirect;
            is_alike.then(|| a.offset.minus(&b.offset))
        })?;
        let bytes: Option<Index> = bytes.into_iter().map(|(set, it)| Some((set, it?))).collect();
        let size = left.ty.element().and_then(|it| it.fixed_size(&self.program().records));
        if let (Some(bytes), Some(size @ 1..)) = (bytes, size)
            && let Some(count) = self.floor_divide(&bytes, size.into())?
        {
            return Ok(Value::exact(count));
        }
        Ok(Value::Data(self.number_of_pointer(&[a, b].concat())))
    }

    pub(super) fn address(&mut self, place: &Place) -> Outcome<Pointer> {
        match &place.kind {
            PlaceKind::Variable(variable) => {
                Ok(everywhere(Some(Address::start(self.variable_array(*variable)?))))
            }
            PlaceKind::Global(global) => {
                Ok(everywhere(Some(Address::start(self.global_array(*global)?))))
            }
            PlaceKind::Element(array, index) => {
                let base = self.address(array)?;
                self.advance(base, &place.ty, index)
            }
            PlaceKind::Pointee(pointer, index) => {
                let base = self.pointer(pointer)?;
                self.advance(base, &place.ty, index)
            }
            PlaceKind::Field(record, position) => {
                let Type::Record(id) = record.ty else { unreachable!("only records have fields") };
                let offset = self.program().records[id].fields[*position].offset;
                Ok(shifted(&self.address(record)?, &Polynomial::constant(offset)))
            }
        }
    }
}

pub fn shifted(pointer: &Pointer, bytes: &Polynomial) -> Pointer {
    let shift = |address: &Option<Address>| address.as_ref().map(|it| it.plus(bytes));
    pointer.iter().map(|(set, address)| (set.clone(), shift(address))).collect()
}
