//! Buffers that take turns: pointers that a loop swaps or rotates, or that it chooses by the parity
//! of its iterator. They become one array whose first subscript is `t mod 2`.

use std::rc::Rc;

use scoplab_ir::{Expr, Place, Span, Type};
use scoplab_presburger::{Aff, Constraint, Set};

use super::flow::{Flow, State, Value};
use super::{At, Builder, Outcome, ReadSite};
use crate::AssumptionKind;
use crate::code::Reference;
use crate::function::syntax::{NO_SPAN, form_of};
use crate::invariant::InvariantId;
use crate::symbolic::{Address, Index, Number, Object, Size, Step, Table};

/// Variables of which each ends an iteration with the value that the next one had at its start.
#[derive(Clone)]
pub(super) struct Rotation {
    pub variables: Vec<Object>,
    initial: Vec<Value>,
}

impl Rotation {
    /// Those among pointers with these initial values, given their values around one iteration.
    pub fn all(pointers: &[(&Object, &Value)], start: &Flow, end: &Flow) -> Vec<Rotation> {
        let source_of = |position: usize| {
            let last @ State::Known(_) = end.environment.get(pointers[position].0)? else {
                return None;
            };
            pointers.iter().position(|(other, _)| start.environment.get(other) == Some(last))
        };
        let from = |first: usize| {
            let mut cycle = vec![first];
            while let Some(next) = source_of(cycle[cycle.len() - 1])
                .filter(|next| *next > first && !cycle.contains(next))
            {
                cycle.push(next);
            }
            let (variables, initial) =
                cycle.iter().map(|&at| (pointers[at].0.clone(), pointers[at].1.clone())).unzip();
            let is_closed = cycle.len() > 1 && source_of(cycle[cycle.len() - 1]) == Some(first);
            is_closed.then_some(Rotation { variables, initial })
        };
        (0..pointers.len()).filter_map(from).collect()
    }

    pub fn has_turned(&self, start: &Flow, end: &Flow) -> bool {
        let mut pairs = self.variables.iter().zip(self.variables.iter().cycle().skip(1));
        pairs.all(|(own, next)| end.environment.get(own) == start.environment.get(next))
    }
}

impl<'a> Builder<'a> {
    /// Gives the variables their values after some iterations, unless those have no formula.
    pub(super) fn turn(
        &mut self,
        rotation: &Rotation,
        iterations: &Number,
        entry: &At,
        flow: &mut Flow,
    ) -> Outcome<'a, bool> {
        let ty = self.tracked_type(&rotation.variables[0]);
        let is_alike =
            |ty: &&Type| rotation.variables.iter().all(|it| self.tracked_type(it) == Some(ty));
        let (Some(ty), Some(iterations)) =
            (ty.filter(is_alike), self.affine(iterations, &entry.domain))
        else {
            return Ok(false);
        };
        let buffers: Option<Vec<_>> =
            rotation.initial.iter().map(|value| self.buffer(value, ty, entry)).collect();
        let Some(buffers) = buffers else { return Ok(false) };
        for (position, variable) in (0i64..).zip(&rotation.variables) {
            let turn =
                iterations.map(|count| (count + position).modulo(buffers.len() as i64).into());
            let value = self.among_buffers(&buffers, turn, ty, entry)?;
            flow.environment.insert(variable.clone(), State::Known(value));
        }
        Ok(true)
    }

    /// Has the first values read before the SCoP. The source reads and writes those in a struct only if
    /// the loop has some of the `iterations`, so that is assumed.
    pub(super) fn read_buffers(
        &mut self,
        rotation: &Rotation,
        iterations: &Set,
        entry: &At,
        span: Span,
    ) -> Outcome<'a, bool> {
        if rotation.variables.iter().any(|variable| matches!(variable, Object::Member(_))) {
            let depth = entry.domain.tuple().len();
            let idle = entry.domain.subtract(&iterations.project_out(depth..depth + 1))?;
            if !self.assume(AssumptionKind::LoopRuns, &idle, &entry.domain, false, span)? {
                return Ok(false);
            }
        }
        for (variable, value) in rotation.variables.iter().zip(&rotation.initial) {
            self.current_value(variable, entry)?;
            self.tracked_type(variable).and_then(|ty| self.buffer(value, ty, entry));
        }
        Ok(true)
    }

    /// The member that an address is, if it is one.
    pub(super) fn as_member(&self, address: &Address) -> Option<Object> {
        let fields = address.fields();
        let is_one_struct = match address.object {
            Object::Variable(id) => self.is_from_outside(id),
            Object::Global(_) | Object::Pointee(_) => true,
            _ => false,
        };
        let records = &self.function.program.records;
        let is_swapped = self.function.facts.is_swapped(*fields.last()?)
            && fields.iter().all(|field| !records[field.0].is_union);
        let member = Table { object: address.object.clone(), fields, changes: false };
        (is_one_struct
            && is_swapped
            && self.function.options.invariant_loads
            && member.address(records) == *address)
            .then(|| Object::Member(Box::new(member)))
    }

    /// An integer such as `current->width`, where structs take turns. All are assumed to have the same.
    pub(super) fn same_in_all_buffers(
        &mut self,
        address: &Address,
        place: &Place,
        at: &At,
    ) -> Outcome<'a, Option<Number>> {
        let (Object::Buffers(buffers), Some(_)) = (&address.object, place.ty.as_int()) else {
            return Ok(None);
        };
        let turn = address.numbers().next().and_then(|turn| turn.as_single()?.as_affine());
        let is_fixed =
            !address.fields().is_empty() && address.in_row(Object::Result).is_invariant();
        let may_read = !at.cautious
            && !at.conditional
            && self.function.options.invariant_loads
            && !self.clobbered.contains(&ReadSite::Place(place));
        let Some(turn) = turn.filter(|_| is_fixed && may_read) else { return Ok(None) };
        let mut values = Vec::new();
        for (position, &buffer) in (0i64..).zip(buffers) {
            let own = address.in_row(Object::Pointee(buffer));
            let load = self
                .at_entry()
                .lower(NO_SPAN, |lowering| Expr::load(lowering.place(&own, &place.ty)));
            let domain = Rc::new(at.domain.constrain(&Constraint::zero(turn - position)));
            let id = self.use_invariant(&self.function.spell(&load), form_of(&load), &domain);
            values.push(self.invariants.parameter(id));
        }
        self.add_early_read(
            Reference::new(address.clone(), place.ty.clone(), place.span),
            Some(place),
            at,
        );
        values[1..].iter().for_each(|other| self.assume_equal(&values[0], other, place.span));
        Ok(Some(Number::affine(values.swap_remove(0))))
    }

    /// The pointer that is each of two on its part of a domain, if an iterator's parity tells which.
    pub(super) fn alternation(
        &mut self,
        parts: &[(Set, Value)],
        ty: &Type,
        at: &At,
    ) -> Outcome<'a, Option<Value>> {
        let [(part, first @ Value::Pointer(_)), (_, second)] = parts else { return Ok(None) };
        let part = at.domain.intersect(part)?;
        for (dimension, parity) in (0..at.domain.tuple().len()).flat_map(|it| [(it, 0), (it, 1)]) {
            let turn = |offset: i64| (Aff::dimension(dimension) + parity + offset).modulo(2);
            if !part.is_equal(&at.domain.constrain(&Constraint::zero(turn(0))))? {
                continue;
            }
            let [Some(first), Some(second)] =
                [first, second].map(|value| self.buffer(value, ty, at))
            else {
                break;
            };
            // The source and the target of a step choose between the same two, in either order.
            let (buffers, turn) =
                ([first.min(second), first.max(second)], turn(i64::from(first > second)));
            return self.among_buffers(&buffers, Number::affine(turn), ty, at).map(Some);
        }
        Ok(None)
    }

    fn buffer(&mut self, value: &Value, ty: &Type, at: &At) -> Option<InvariantId> {
        let Value::Pointer(address) = value else { return None };
        let definition = form_of(&self.at_region_entry(value, ty, NO_SPAN)?);
        self.behind_buffers.insert(address.object.clone());
        Some(self.use_invariant(&self.name_of(&address.object), definition, &at.domain))
    }

    fn among_buffers(
        &mut self,
        buffers: &[InvariantId],
        turn: Number,
        ty: &Type,
        at: &At,
    ) -> Outcome<'a, Value> {
        let mut path = vec![
            Step::Index { stride: Size::bytes(1), index: Index::Known(turn) },
            Step::Row(ty.clone()),
        ];
        path.extend(self.pointee(buffers[0], ty, NO_SPAN, at)?.path);
        Ok(Value::Pointer(Address {
            object: Object::Buffers(buffers.to_vec()),
            path,
            is_natural: true,
        }))
    }
}
