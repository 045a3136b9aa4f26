//! Invariants: variables from before the region, loads of elements that it leaves alone, and
//! whatever is computed from those. Each becomes a parameter or the base of an array.

use std::rc::Rc;

use scoplab_ir::visit::Visitor;
use scoplab_ir::{BinaryOp, Expr, ExprKind, Place, Span, Type, UnaryOp, VarId, print};
use scoplab_presburger::{Aff, Set};

use super::failure::Why;
use super::flow::{Environment, State, Value};
use super::{At, Builder, EarlyRead, Failure, InvariantUse, Outcome, ReadSite};
use crate::code::Reference;
use crate::function::syntax::{Expressions, NO_SPAN, extent_variables, form_of, reads_array};
use crate::invariant::InvariantId;
use crate::symbolic::{Address, Number, Object, Polynomial, is_invariant};

const MAX_NAME_LENGTH: usize = 24;

impl<'a> Builder<'a> {
    /// Takes an expression apart, or failing that makes it one parameter.
    pub(super) fn or_hoisted<T>(
        &mut self,
        expr: &'a Expr,
        at: &At,
        by_structure: impl FnOnce(&mut Self) -> Outcome<'a, T>,
        of_parameter: impl FnOnce(&mut Self, Aff) -> Outcome<'a, T>,
    ) -> Outcome<'a, T> {
        let mark = self.mark();
        match by_structure(self) {
            Err(Failure::NotAffine(culprit, why)) if why.allows_hoisting() => {
                self.roll_back(mark);
                match self.hoist(expr, at) {
                    Ok(id) => of_parameter(self, self.invariants.parameter(id)),
                    Err(Failure::NotAffine(inner, Why::Loaded)) => {
                        Err(Failure::NotAffine(inner, Why::Loaded))
                    }
                    Err(Failure::NotAffine(..)) => Err(Failure::NotAffine(culprit, why)),
                    Err(other) => Err(other),
                }
            }
            result => result,
        }
    }

    /// The closed form of a load of an integer or a pointer.
    pub(super) fn load(&mut self, expr: &'a Expr, place: &'a Place, at: &At) -> Outcome<'a, Value> {
        let address = self.address_of_load(expr, place, at)?;
        if self.tracked_type(&address.object).is_some() {
            return self
                .current_value(&address.object, at)?
                .ok_or_else(|| self.unknown(expr, &address.object, at));
        }
        if let Some(number) = self.table_entry(&address, place, at)? {
            return Ok(Value::Integer { number, exact: true });
        }
        if let Some(number) = self.same_in_all_buffers(&address, place, at)? {
            return Ok(Value::Integer { number, exact: true });
        }
        let id = self.hoist(expr, at)?;
        self.invariant_value(id, &expr.ty, at)
    }

    fn address_of_load(
        &mut self,
        expr: &'a Expr,
        place: &'a Place,
        at: &At,
    ) -> Outcome<'a, Address> {
        self.access(place, &At { computes: false, in_loop_test: false, ..at.clone() }).map_err(
            |failure| match failure {
                Failure::NotAffine(..) => Failure::NotAffine(expr, Why::Loaded),
                other => other,
            },
        )
    }

    fn unknown(&self, expr: &'a Expr, variable: &Object, at: &At) -> Failure<'a> {
        let why = match variable {
            Object::Variable(id) if self.is_never_set(*id) => Why::Uninitialized,
            _ if at.environment.contains_key(variable) => Why::Changes,
            _ => Why::Unsafe,
        };
        Failure::NotAffine(expr, why)
    }

    fn is_never_set(&self, variable: VarId) -> bool {
        let facts = &self.function.facts[variable];
        facts.writes == 0 && !facts.is_parameter && !facts.is_exposed
    }

    /// The closed form of a tracked variable.
    pub(super) fn current_value(
        &mut self,
        variable: &Object,
        at: &At,
    ) -> Outcome<'a, Option<Value>> {
        match at.environment.get(variable) {
            Some(State::Known(value)) => return Ok(Some(value.clone())),
            Some(State::Stored) => return Ok(None),
            None => {}
        }
        let Some(ty) = self.tracked_type(variable) else { return Ok(None) };
        if let Object::Variable(id) = *variable
            && let Some(value) = self.earlier_definition(id, at)?
        {
            return Ok(Some(value));
        }
        if at.cautious && ty.as_int().is_some_and(|int| int.bits() > 32)
            || !self.may_read_early(variable)
        {
            return Ok(None);
        }
        let definition = self.read_at_entry(variable, ty);
        if !self.may_evaluate_early(&definition, at)? {
            return Ok(None);
        }
        self.note_early_read(variable, ty, at);
        let id = self.use_invariant(&self.name_of(variable), definition, &at.domain);
        self.invariant_value(id, ty, at).map(Some)
    }

    /// Keeps a variable's own name free for the iterator that starts at its value.
    pub(super) fn name_initial_value(&mut self, variable: &Object) {
        if let Some(ty) = self.tracked_type(variable).filter(|ty| !ty.is_pointer()) {
            let definition = self.read_at_entry(variable, ty);
            let may_fault = may_fault(&definition);
            self.invariants.intern(
                &format!("{}_start", self.name_of(variable)),
                definition,
                may_fault,
            );
        }
    }

    fn read_at_entry(&self, variable: &Object, ty: &Type) -> Expr {
        self.at_entry().lower(NO_SPAN, |lowering| {
            Expr::load(lowering.place(&Address::of(variable.clone()), ty))
        })
    }

    /// The variables of an inlined callee are local even before their declarations.
    pub(super) fn is_from_outside(&self, variable: VarId) -> bool {
        let source = &self.function.program.functions[self.function.id].body;
        !self.locals.contains_key(&variable)
            && source.as_ref().is_some_and(|body| body.variables.get(variable).is_some())
    }

    fn may_read_early(&self, object: &Object) -> bool {
        match *object {
            _ if self.clobbered.contains(&ReadSite::Variable(object.clone())) => false,
            Object::Variable(id) => self.is_from_outside(id) && !self.is_never_set(id),
            _ => self.function.options.invariant_loads,
        }
    }

    /// The value of a variable that was set once, before the region, from the parameters. Without
    /// it, `q = A + 1` would be assumed not to overlap with `A`, and `plane = n * n` to have no rows.
    fn earlier_definition(&mut self, variable: VarId, at: &At) -> Outcome<'a, Option<Value>> {
        let facts = &self.function.facts[variable];
        let is_wanted = facts.is_derived && facts.is_control && self.is_from_outside(variable);
        let Some(definition) = facts.definition.filter(|_| is_wanted) else { return Ok(None) };
        let ty = &self.function.body.variables[variable].ty;
        let at =
            At { environment: &Environment::new(), cautious: false, computes: false, ..at.clone() };
        self.attempt(|this| this.value(definition, ty, &at))
    }

    fn invariant_value(&mut self, id: InvariantId, ty: &Type, at: &At) -> Outcome<'a, Value> {
        if ty.is_pointer() {
            return self.pointee(id, ty, NO_SPAN, at).map(Value::Pointer);
        }
        Ok(Value::Integer { number: Number::affine(self.invariants.parameter(id)), exact: true })
    }

    pub(super) fn hoist(&mut self, expr: &'a Expr, at: &At) -> Outcome<'a, InvariantId> {
        let definition = form_of(&self.in_entry_terms(expr, at)?);
        let is_wide = expr.ty.as_int().is_some_and(|int| int.bits() > 32);
        if at.cautious && is_wide || !self.may_evaluate_early(&definition, at)? {
            return Err(Failure::NotAffine(expr, Why::Unsafe));
        }
        let hint = match expr.kind {
            ExprKind::Compare(..) => "flag".to_owned(),
            _ => print::expr(self.function.program, self.function.body, expr)
                .chars()
                .take(MAX_NAME_LENGTH)
                .collect(),
        };
        Ok(self.use_invariant(&hint, definition, &at.domain))
    }

    /// Whether the source is sure to evaluate it wherever the domain has an instance.
    pub(super) fn may_evaluate_early(&self, definition: &Expr, at: &At) -> Outcome<'a, bool> {
        if !may_fault(definition) || !at.cautious && !at.conditional {
            return Ok(true);
        }
        for earlier in &self.record.uses {
            if self.invariants.all[earlier.invariant].definition == *definition
                && at.domain.params().is_subset(&earlier.domain.params())?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn use_invariant(
        &mut self,
        hint: &str,
        definition: Expr,
        domain: &Rc<Set>,
    ) -> InvariantId {
        let may_fault = may_fault(&definition);
        let invariant = self.invariants.intern(hint, definition, may_fault);
        let assumptions = self.record.assumptions.len();
        let (domain, loops) = (domain.clone(), self.nest.clone());
        self.record.uses.push(InvariantUse { invariant, domain, loops, assumptions });
        invariant
    }

    /// The polynomial with each product of invariants as one parameter.
    pub fn affine_polynomial(&mut self, polynomial: &Polynomial, domain: &Rc<Set>) -> Option<Aff> {
        let mut sum = Aff::default();
        for (factors, coefficient) in polynomial.monomials() {
            if factors.is_empty() {
                sum = sum + coefficient;
                continue;
            }
            let (scale, factors) = match coefficient.as_constant() {
                Some(constant) => (constant.clone(), factors.to_vec()),
                None if is_invariant(coefficient) => {
                    (1.into(), [factors, std::slice::from_ref(coefficient)].concat())
                }
                None => return None,
            };
            let names: Vec<String> =
                factors.iter().flat_map(Aff::parameters).map(|name| name.to_string()).collect();
            let product = Polynomial::monomial(factors.clone(), Aff::constant(1));
            let definition =
                self.at_entry().lower(NO_SPAN, |lowering| lowering.polynomial(&product));
            let id = self.use_invariant(&names.join("_"), definition, domain);
            self.invariants.products.insert(self.invariants.all[id].name.clone(), factors);
            sum = sum + self.invariants.parameter(id) * scale;
        }
        Some(sum)
    }

    /// Notes that a tracked variable is read before the SCoP, if a pointer might reach it.
    fn note_early_read(&mut self, variable: &Object, ty: &Type, at: &At) {
        let span = match *variable {
            Object::Variable(id) if self.function.facts[id].is_exposed => {
                self.function.body.variables[id].span
            }
            Object::Reference(id) => self.function.body.variables[id].span,
            Object::Global(id) => self.function.program.globals[id].span,
            Object::Member(ref member) => self.function.program.records[member.fields[0].0].span,
            _ => return,
        };
        let reference = Reference::new(Address::of(variable.clone()), ty.clone(), span);
        self.add_early_read(reference, None, at);
    }

    pub(super) fn add_early_read(
        &mut self,
        reference: Reference,
        source: Option<*const Place>,
        at: &At,
    ) -> &mut EarlyRead {
        let (units, uses) = (self.record.units.len(), self.record.uses.len());
        self.record.early_reads.push_mut(EarlyRead {
            is_row: false,
            reference,
            domain: at.domain.clone(),
            loops: self.nest.clone(),
            source,
            units,
            uses,
        })
    }

    /// An expression with the same value where the region begins.
    fn in_entry_terms(&mut self, expr: &'a Expr, at: &At) -> Outcome<'a, Expr> {
        let is_changed = |id: &VarId| {
            at.environment.contains_key(&Object::Variable(*id)) || self.locals.contains_key(id)
        };
        if extent_variables(&expr.ty).iter().any(is_changed) {
            return Err(Failure::NotAffine(expr, Why::Changes));
        }
        let lazily = At { conditional: true, ..at.clone() };
        let mut inner = |operand: &'a Expr, at: &At| self.in_entry_terms(operand, at).map(Box::new);
        let kind = match &expr.kind {
            ExprKind::Load(place) => return self.load_in_entry_terms(expr, place, at),
            ExprKind::Address(place) => {
                let address = self.address(place, &At { computes: false, ..at.clone() })?;
                return self.value_in_entry_terms(expr, &Value::Pointer(address));
            }
            ExprKind::Unary(op, operand) => ExprKind::Unary(*op, inner(operand, at)?),
            ExprKind::Cast(operand) => ExprKind::Cast(inner(operand, at)?),
            ExprKind::Binary(op, left, right) => {
                ExprKind::Binary(*op, inner(left, at)?, inner(right, at)?)
            }
            ExprKind::Compare(op, left, right) => {
                ExprKind::Compare(*op, inner(left, at)?, inner(right, at)?)
            }
            ExprKind::Logical(op, left, right) => {
                ExprKind::Logical(*op, inner(left, at)?, inner(right, &lazily)?)
            }
            ExprKind::Select(condition, then, otherwise) => ExprKind::Select(
                inner(condition, at)?,
                inner(then, &lazily)?,
                inner(otherwise, &lazily)?,
            ),
            ExprKind::PointerAdd(left, right) => {
                ExprKind::PointerAdd(inner(left, at)?, inner(right, at)?)
            }
            ExprKind::PointerDifference(left, right) => {
                ExprKind::PointerDifference(inner(left, at)?, inner(right, at)?)
            }
            ExprKind::Math(function, arguments) => {
                let arguments = arguments.iter().map(|argument| Ok(*inner(argument, at)?));
                ExprKind::Math(*function, arguments.collect::<Outcome<_>>()?)
            }
            constant => constant.clone(),
        };
        Ok(Expr { kind, ty: expr.ty.clone(), ..*expr })
    }

    fn load_in_entry_terms(
        &mut self,
        expr: &'a Expr,
        place: &'a Place,
        at: &At,
    ) -> Outcome<'a, Expr> {
        let address = self.address_of_load(expr, place, at)?;
        let is_tracked = self.tracked_type(&address.object).is_some();
        match at.environment.get(&address.object).filter(|_| is_tracked) {
            Some(State::Known(value)) => return self.value_in_entry_terms(expr, value),
            Some(State::Stored) => return Err(self.unknown(expr, &address.object, at)),
            None => {}
        }
        let is_element = !address.path.is_empty();
        if !address.is_invariant()
            || self.clobbered.contains(&ReadSite::Place(place))
            || self.clobbered.contains(&ReadSite::Row(place))
        {
            return Err(Failure::NotAffine(
                expr,
                if is_element { Why::Loaded } else { Why::Changes },
            ));
        }
        if !self.may_read_early(&address.object)
            || is_element && !self.function.options.invariant_loads
        {
            return Err(self.unknown(expr, &address.object, at));
        }
        let load = self
            .at_entry()
            .lower(expr.span, |lowering| Expr::load(lowering.place(&address, &expr.ty)));
        if is_tracked {
            self.note_early_read(&address.object, &expr.ty, at);
        } else {
            let reference = Reference::new(address, expr.ty.clone(), place.span);
            self.add_early_read(reference, Some(place), at);
        }
        Ok(load)
    }

    fn value_in_entry_terms(&self, expr: &'a Expr, value: &Value) -> Outcome<'a, Expr> {
        self.at_region_entry(value, &expr.ty, expr.span)
            .ok_or(Failure::NotAffine(expr, Why::Changes))
    }

    /// An expression for a value that is the same throughout the region.
    pub(super) fn at_region_entry(&self, value: &Value, ty: &Type, span: Span) -> Option<Expr> {
        let is_outside = match value {
            Value::Pointer(Address { object: Object::Variable(id), .. }) => {
                !self.locals.contains_key(id)
            }
            _ => true,
        };
        if !is_outside
            || !value
                .numbers()
                .iter()
                .all(|number| number.as_single().is_some() && number.is_invariant())
        {
            return None;
        }
        Some(self.at_entry().lower(span, |lowering| match value {
            Value::Integer { number, .. } => lowering.number(number).cast(ty.clone()),
            Value::Pointer(address) => lowering.pointer(address, ty),
        }))
    }
}

/// Whether evaluating it can be undefined.
fn may_fault(definition: &Expr) -> bool {
    let mut may_fault = reads_array(definition);
    Expressions(|expr: &Expr| {
        let is_signed = expr.ty.as_int().is_some_and(|int| int.is_signed());
        may_fault |= match &expr.kind {
            ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply, ..)
            | ExprKind::Unary(UnaryOp::Negate, _) => is_signed,
            ExprKind::Binary(..) => expr.ty.as_int().is_some(),
            ExprKind::Cast(operand) => {
                operand.ty.as_float().is_some() && expr.ty.as_int().is_some()
            }
            ExprKind::PointerDifference(..) | ExprKind::Unary(UnaryOp::Function(_), _) => true,
            _ => false,
        };
    })
    .expr(definition);
    may_fault
}
