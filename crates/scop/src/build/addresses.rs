//! The addresses of places, and the values of pointers.

use scoplab_ir::{BinaryOp, Expr, ExprKind, Place, PlaceKind, Span, Type, VarId};
use scoplab_presburger::{Aff, Int};

use super::failure::Why;
use super::flow::Value;
use super::{At, Builder, Failure, Outcome};
use crate::RejectionKind;
use crate::code::Operand;
use crate::function::memory_calls::is_move_target;
use crate::function::syntax::form_of;
use crate::invariant::InvariantId;
use crate::symbolic::{Address, Index, Number, Object, Size, Step, is_invariant, split_content};

impl<'a> Builder<'a> {
    /// The address of a place that is read or written.
    pub(super) fn access(&mut self, place: &'a Place, at: &At) -> Outcome<'a, Address> {
        let address = self.address(place, at).map_err(|failure| match at.computes {
            true => failure.explained(
                self.function,
                RejectionKind::BasePointer,
                "the array is not known",
                Failure::Rejected,
            ),
            false => failure,
        })?;
        if let Some(ty) = self.tracked_type(&address.object)
            && (!address.path.is_empty() || !ty.is_compatible(&place.ty))
        {
            let message = format!(
                "`{}` is accessed as something that it is not",
                self.spell(&address.object)
            );
            return Err(Failure::rejected(RejectionKind::MixedElements, place.span, message));
        }
        Ok(address)
    }

    pub(super) fn as_reference(&self, pointer: &Expr) -> Option<Object> {
        let is_reference = |id: &VarId| {
            self.function.options.by_reference && self.function.facts[*id].is_by_reference()
        };
        pointer.as_variable().filter(is_reference).map(Object::Reference)
    }

    pub(super) fn address(&mut self, place: &'a Place, at: &At) -> Outcome<'a, Address> {
        match &place.kind {
            PlaceKind::Variable(variable) => Ok(Address::of(Object::Variable(*variable))),
            PlaceKind::Global(global) => Ok(Address::of(Object::Global(*global))),
            PlaceKind::Element(array, index) => {
                let mut address = self.address(array, at)?;
                let stride = self.size(&place.ty, place.span, at)?;
                address.path.push(Step::Index { stride, index: self.index(index, at)? });
                Ok(address)
            }
            PlaceKind::Field(base, position) => {
                let mut address = self.address(base, at)?;
                if let Type::Record(record) = base.ty {
                    address.path.push(Step::Field { record, position: *position });
                }
                Ok(self.as_member(&address).map_or(address, Address::of))
            }
            PlaceKind::Pointee(pointer, index) => match self.as_reference(pointer) {
                Some(reference) => Ok(Address::of(reference)),
                None => self.advance(pointer, index, at),
            },
        }
    }

    pub(super) fn pointer(&mut self, expr: &'a Expr, at: &At) -> Outcome<'a, Address> {
        let mark = self.mark();
        let failure = match self.pointer_by_structure(expr, at) {
            Err(Failure::NotAffine(_, why)) if why.allows_hoisting() => {
                self.roll_back(mark);
                self.hoist(expr, at).and_then(|id| self.pointee(id, &expr.ty, expr.span, at))
            }
            result => result,
        };
        match (failure, &expr.kind) {
            (Err(failure @ Failure::NotAffine(..)), ExprKind::Load(entry))
                if !matches!(entry.kind, PlaceKind::Variable(_) | PlaceKind::Global(_)) =>
            {
                self.roll_back(mark);
                self.row(expr, entry, at)?.ok_or(failure)
            }
            (result, _) => result,
        }
    }

    fn pointer_by_structure(&mut self, expr: &'a Expr, at: &At) -> Outcome<'a, Address> {
        let value = match &expr.kind {
            ExprKind::Address(place) => return self.address(place, at),
            ExprKind::PointerAdd(pointer, offset) => return self.advance(pointer, offset, at),
            ExprKind::Cast(operand) if operand.ty.is_pointer() => {
                let address = self.pointer(operand, at)?;
                return self.recast(address, &operand.ty, &expr.ty, at);
            }
            ExprKind::Load(place) => self.load(expr, place, at)?,
            ExprKind::Select(condition, then, otherwise) => {
                let at = At { computes: false, ..at.clone() };
                self.select(expr, condition, [then, otherwise], &at, |this, arm, at| {
                    this.value(arm, &expr.ty, at)
                })?
            }
            _ => return Err(Failure::NotAffine(expr, Why::Operation)),
        };
        match value {
            Value::Pointer(address) => Ok(address),
            Value::Integer { .. } => Err(Failure::NotAffine(expr, Why::Operation)),
        }
    }

    /// The address that an invariant pointer holds.
    pub(super) fn pointee(
        &mut self,
        id: InvariantId,
        ty: &Type,
        span: Span,
        at: &At,
    ) -> Outcome<'a, Address> {
        let stride = self.size(ty.element().unwrap_or(ty), span, at)?;
        let path = vec![Step::Index { stride, index: Index::Known(Number::constant(0)) }];
        Ok(Address { object: Object::Pointee(id), path, is_natural: true })
    }

    /// `pointer + offset`.
    fn advance(&mut self, pointer: &'a Expr, offset: &'a Expr, at: &At) -> Outcome<'a, Address> {
        let mut address = self.pointer(pointer, at)?;
        let (stride, offset) = (self.pointee_size(pointer, at)?, self.index(offset, at)?);
        if matches!(&offset, Index::Known(number) if number.is_zero()) {
            return Ok(address);
        }
        // Only a subscript of an array type is trusted to stay in its row.
        address.is_natural &=
            address.path.len() == address.row_start() + 1 || matches!(offset, Index::Known(_));
        match address.path.last_mut() {
            Some(Step::Index { stride: last, index }) if *last == stride => {
                *index = self.index_sum(index.clone(), offset, pointer.span, at)?;
            }
            _ => {
                address.path.push(Step::Index { stride, index: offset });
                address.is_natural = false;
            }
        }
        Ok(address)
    }

    fn index_sum(&mut self, left: Index, right: Index, span: Span, at: &At) -> Outcome<'a, Index> {
        let mut as_code = |index: Index| match index {
            Index::Known(number) => {
                Expr::load(self.code.place(Operand::Number(number), Type::LONG, span))
            }
            Index::Computed(value, _) => *value,
        };
        Ok(match (left, right) {
            (Index::Known(left), Index::Known(right)) => {
                Index::Known(left.plus(&right).pruned(&at.domain)?)
            }
            (Index::Known(left), right) if left.is_zero() => right,
            (left, right) => Index::Computed(
                Box::new(Expr::binary(BinaryOp::Add, as_code(left), as_code(right))),
                None,
            ),
        })
    }

    fn index(&mut self, expr: &'a Expr, at: &At) -> Outcome<'a, Index> {
        let mark = self.mark();
        match self.integer(expr, 64, &At { computes: false, in_loop_test: false, ..at.clone() }) {
            Err(Failure::NotAffine(..))
                if at.computes && self.function.options.approximate_subscripts =>
            {
                self.roll_back(mark);
                self.record.approximations.push(expr.span);
                Ok(Index::Computed(
                    Box::new(self.translate(expr, at)?.cast(Type::LONG)),
                    value_range(expr),
                ))
            }
            Err(failure) if at.computes => Err(failure.explained(
                self.function,
                RejectionKind::Subscript,
                "the subscript is not affine",
                Failure::Rejected,
            )),
            result => result.map(Index::Known),
        }
    }

    /// The same address as a pointer of another type.
    pub(super) fn recast(
        &mut self,
        mut address: Address,
        from: &Type,
        to: &Type,
        at: &At,
    ) -> Outcome<'a, Address> {
        let mut is_same = from.is_compatible(to);
        let levels = |ty| std::iter::successors(Some(ty), |ty: &&Type| ty.element());
        for (from, to) in levels(from)
            .zip(levels(to))
            .filter(|(from, to)| from != to && matches!(from, Type::Array(..)))
        {
            is_same = is_same
                && self.try_size(from, at)?.is_some()
                && self.try_size(from, at)? == self.try_size(to, at)?;
        }
        if !is_same {
            while matches!(address.path.last(), Some(Step::Index { index: Index::Known(n), .. }) if n.is_zero())
            {
                address.path.pop();
            }
            address.is_natural = false;
            if self.tracked_type(&address.object).is_none()
                && let Some(element) = to.element().filter(|element| **element != Type::Void)
                && let Some(stride) = self.try_size(element, at)?
                && !matches!(address.path.last(), Some(Step::Index { stride: last, .. }) if *last == stride)
            {
                address.path.push(Step::Index { stride, index: Index::Known(Number::constant(0)) });
            }
        }
        Ok(address)
    }

    pub(super) fn pointee_size(&mut self, pointer: &Expr, at: &At) -> Outcome<'a, Size> {
        self.size(pointer.ty.element().unwrap_or(&pointer.ty), pointer.span, at)
    }

    fn size(&mut self, ty: &Type, span: Span, at: &At) -> Outcome<'a, Size> {
        let message = "the rows of this array have a length that changes";
        self.try_size(ty, at)?
            .ok_or_else(|| Failure::rejected(RejectionKind::Subscript, span, message))
    }

    fn try_size(&mut self, ty: &Type, at: &At) -> Outcome<'a, Option<Size>> {
        let (bytes, extents) = ty.size(&self.function.program.records);
        let mut size = Size::bytes(bytes);
        for extent in extents {
            let Some(count) = self.extent(extent, at)? else { return Ok(None) };
            size = match (count.as_constant(), split_content(&count)) {
                (Some(constant), _) => size.times(constant, &[]),
                (None, (content, factor)) => size.times(&content, &[factor]),
            };
        }
        Ok(Some(size))
    }

    /// The value of a variable extent, if it is invariant.
    pub(super) fn extent(&mut self, variable: VarId, at: &At) -> Outcome<'a, Option<Aff>> {
        let (declared, at) =
            (&self.function.body.variables[variable], At { cautious: false, ..at.clone() });
        let (Some(Value::Integer { number, exact }), Some(ty)) =
            (self.current_value(&Object::Variable(variable), &at)?, declared.ty.as_int())
        else {
            return Ok(None);
        };
        let number = if exact { Some(number) } else { self.fit(number, ty, declared.span, &at)? };
        let cases = number.and_then(|number| self.affine(&number, &at.domain));
        Ok(cases.and_then(|cases| cases.as_single().cloned()).filter(is_invariant))
    }

    pub(super) fn elements_between(
        &mut self,
        expr: &'a Expr,
        left: &'a Expr,
        right: &'a Expr,
        at: &At,
    ) -> Outcome<'a, Number> {
        let element = self.pointee_size(left, at)?;
        let bytes = self.pointer_order(expr, left, right, at)?;
        let cases = self
            .affine(&bytes, &at.domain)
            .filter(|_| element.factors.is_empty() && element.constant.is_positive());
        let cases = cases.ok_or(Failure::NotAffine(expr, Why::Operation))?;
        Ok(cases.map(|aff| aff.floor_div(&element.constant).into()))
    }

    /// The bytes from `right` to `left`. The distance of two objects is a parameter.
    pub(super) fn pointer_order(
        &mut self,
        expr: &'a Expr,
        left: &'a Expr,
        right: &'a Expr,
        at: &At,
    ) -> Outcome<'a, Number> {
        let at = &At { computes: false, ..at.clone() };
        let is_move = is_move_target(self.function.body, left);
        let (left, right) = (self.pointer(left, at)?, self.pointer(right, at)?);
        let bytes =
            self.offset(&left).zip(self.offset(&right)).map(|(left, right)| left.minus(&right));
        let bytes = bytes.ok_or(Failure::NotAffine(expr, Why::Operation))?;
        let (left_row, right_row) =
            (&left.path[..left.row_start()], &right.path[..right.row_start()]);
        if left.object == right.object && (left_row == right_row || is_move) {
            return Ok(bytes);
        }
        // Between objects or rows that lie apart, as the check makes sure, either direction is right.
        if is_move {
            return Ok(Number::constant(0));
        }
        if bytes.is_invariant()
            || at.cautious
            || ![&left, &right].iter().all(|at| matches!(at.object, Object::Pointee(_)))
        {
            return Err(Failure::NotAffine(expr, Why::Operation));
        }
        let distance = self.at_entry().lower(expr.span, |lowering| {
            let [left, right] = [&left, &right]
                .map(|address| lowering.base(&address.object).cast(Type::UNSIGNED_LONG));
            Expr::binary(BinaryOp::Subtract, left, right).cast(Type::LONG)
        });
        let hint = format!("{}_to_{}", self.name_of(&right.object), self.name_of(&left.object));
        let id = self.use_invariant(&hint, form_of(&distance), &at.domain);
        Ok(bytes.plus(&Number::affine(self.invariants.parameter(id))))
    }

    /// The bytes from the start of its object, or of its row.
    pub(super) fn offset(&self, address: &Address) -> Option<Number> {
        address.path[address.row_start()..].iter().try_fold(Number::constant(0), |sum, step| {
            match *step {
                Step::Index { ref stride, index: Index::Known(ref index) } => {
                    Some(sum.plus(&index.times(&Number::single(stride.to_polynomial()))?))
                }
                Step::Index { .. } | Step::Row(_) => None,
                Step::Field { record, position } => {
                    let offset =
                        Int::from(self.function.program.records[record].fields[position].offset);
                    Some(sum.plus(&Number::constant(offset)))
                }
            }
        })
    }
}

/// Bounds that the form of an integer expression puts on it, if they are those of a table.
fn value_range(expr: &Expr) -> Option<(i128, i128)> {
    fn range(expr: &Expr) -> Option<(i128, i128)> {
        let ty = expr.ty.as_int()?;
        let whole = (ty.min_value(), ty.max_value());
        let inner = match &expr.kind {
            ExprKind::Int(value) => Some((*value, *value)),
            ExprKind::Compare(..) | ExprKind::Logical(..) => Some((0, 1)),
            ExprKind::Cast(operand) => range(operand),
            ExprKind::Select(_, a, b) => {
                range(a).zip(range(b)).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1)))
            }
            ExprKind::Binary(op, left, right) => match (op, range(left)?, range(right)?) {
                (BinaryOp::Add, a, b) => Some((a.0 + b.0, a.1 + b.1)),
                (BinaryOp::Subtract, a, b) => Some((a.0 - b.1, a.1 - b.0)),
                (BinaryOp::Multiply, a @ (0.., _), b @ (0.., _)) => {
                    a.1.checked_mul(b.1).map(|top| (a.0 * b.0, top))
                }
                (BinaryOp::BitAnd, _, (0.., mask)) | (BinaryOp::BitAnd, (0.., mask), _) => {
                    Some((0, mask))
                }
                (BinaryOp::Remainder, a, (1.., top)) => {
                    Some((if a.0 < 0 { 1 - top } else { 0 }, top - 1))
                }
                (BinaryOp::Divide, a @ (0.., _), b @ (1.., _)) => Some((a.0 / b.1, a.1 / b.0)),
                (BinaryOp::ShiftRight, a @ (0.., _), (count @ 0..64, _)) => Some((0, a.1 >> count)),
                _ => None,
            },
            _ => None,
        };
        Some(inner.filter(|inner| whole.0 <= inner.0 && inner.1 <= whole.1).unwrap_or(whole))
    }
    range(expr).filter(|(least, greatest)| -(1 << 20) <= *least && *greatest <= 1 << 20)
}
