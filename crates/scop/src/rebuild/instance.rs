//! One instance of a statement as statements of the IR.

use std::collections::BTreeMap;

use scoplab_ir::visit::{VisitorMut, walk_expr_mut, walk_statement_mut};
use scoplab_ir::{
    BinaryOp, Block, Expr, IntType, Label, Place, Span, Statement, StatementKind, VarId,
};
use scoplab_lean::LeanCollect;
use scoplab_polyhedral::ast::{Instance, Location, Storage};

use super::emitter::{Emitter, classified};
use super::stores::Branches;
use crate::code::{Code, Operand, Reference};
use crate::scaling::factors;
use crate::symbolic::{Address, Index, Number};

impl Emitter<'_> {
    pub(super) fn instance(&mut self, instance: &Instance) -> Block {
        let (code, span) =
            (self.scop.code(instance.statement), self.scop.statement_span(instance.statement));
        self.instance_of(code, instance, span)
    }

    /// What a copy into a buffer stores.
    pub(super) fn copied(&self, from: &Location, to: &Location, span: Span) -> Expr {
        let value = Expr::load(self.place(from, span));
        let Storage::Buffer(buffer) = to.storage else { return value };
        let Some(read) = self.loops.buffers[buffer.0].scaled_as else { return value };
        let (code, operand) = (self.scop.code(read.statement), self.scop.operand(read));
        let product = code.scaled(operand).expect("the model says that the read is scaled");
        let [a, b] = factors(&product).expect("it is a product").map(|factor| {
            match factor.as_variable().map(|it| &code.operands[it]) {
                Some(Operand::Outer(variable)) => self.body.read(*variable, span),
                Some(_) => value.clone(),
                None => factor.clone(),
            }
        });
        Expr { strict: product.strict, ..Expr::binary(BinaryOp::Multiply, a, b) }
    }

    pub(super) fn instance_of(&mut self, code: &Code, instance: &Instance, span: Span) -> Block {
        let mut block = Vec::new();
        let mut locals = BTreeMap::new();
        for used in code.uses() {
            if let Operand::Local(variable) = &code.operands[used.operand] {
                locals.entry(used.operand).or_insert_with(|| {
                    self.declare(&mut block, &variable.name, variable.ty.clone(), None)
                });
            }
        }
        let operands = code.references().into_iter().map(|(used, _)| used.operand);
        let locations: BTreeMap<VarId, &Location> = operands
            .zip(&instance.locations)
            .filter_map(|(operand, at)| Some((operand, at.as_ref()?)))
            .lean_collect();
        let mut statements = code.statements.clone();
        for &position in &instance.prescaled {
            WithoutFactor(code.references()[position].0.operand).block(&mut statements);
        }
        let is_spared = |operand: VarId, reference: &Reference| {
            let storage = locations.get(&operand).map(|location| location.storage);
            reference.optional && self.is_spared(storage.unwrap_or(Storage::Array(reference.array)))
        };
        let mut writes = code.references();
        writes.retain(|(used, reference)| used.is_write && is_spared(used.operand, reference));
        let writes = writes.into_iter().map(|(used, _)| used.operand).collect();
        Branches { code, writes }.block(&mut statements);
        let is_scope = !locals.is_empty();
        Instantiation { emitter: self, code, instance, locations, locals, labels: BTreeMap::new() }
            .block(&mut statements);
        block.extend(statements);
        if is_scope { vec![Statement::new(StatementKind::Block(None, block), span)] } else { block }
    }
}

/// Replaces the product of a read and its factor by the read.
struct WithoutFactor(VarId);

impl VisitorMut for WithoutFactor {
    fn expr(&mut self, expr: &mut Expr) {
        let is_read = |factor: &&Expr| factor.as_variable() == Some(self.0);
        let read = factors(expr).and_then(|both| both.into_iter().find(is_read).cloned());
        match read {
            Some(read) => *expr = read,
            None => walk_expr_mut(self, expr),
        }
    }
}

struct Instantiation<'e, 'a> {
    emitter: &'e mut Emitter<'a>,
    code: &'e Code,
    instance: &'e Instance,
    locations: BTreeMap<VarId, &'e Location>,
    locals: BTreeMap<VarId, VarId>,
    labels: BTreeMap<Label, Label>,
}

impl Instantiation<'_, '_> {
    fn number(&self, number: &Number) -> Number {
        number.substitute(|aff| aff.pullback(&self.instance.iterators))
    }

    fn address(&mut self, address: &Address) -> Address {
        let mut address = address.clone();
        for index in address.indices_mut() {
            match index {
                Index::Known(number) => *number = self.number(number),
                Index::Computed(value, _) => self.expr(value),
            }
        }
        address
    }
}

impl VisitorMut for Instantiation<'_, '_> {
    fn statement(&mut self, statement: &mut Statement) {
        let label = match &mut statement.kind {
            StatementKind::Loop(source) => Some(&mut source.label),
            StatementKind::Switch(switch) => Some(&mut switch.label),
            StatementKind::Block(label, _) => label.as_mut(),
            StatementKind::Break(label) | StatementKind::Continue(label) => Some(label),
            _ => None,
        };
        if let Some(label) = label {
            *label = *self.labels.entry(*label).or_insert_with(|| self.emitter.body.new_label());
        }
        walk_statement_mut(self, statement);
    }

    fn expr(&mut self, expr: &mut Expr) {
        match expr.as_variable().map(|operand| &self.code.operands[operand]) {
            Some(Operand::Number(number)) => {
                let number = self.number(number);
                // A sentinel such as `INT64_MAX` takes no part in the arithmetic that the check guards.
                let value = match number.as_constant().and_then(|it| it.to_i128()) {
                    Some(constant) => Expr::int(constant, IntType::I64, expr.span),
                    None => self.emitter.lower(expr.span, |lowering| lowering.number(&number)),
                };
                *expr = value.cast(expr.ty.clone());
            }
            Some(Operand::Pointer(address)) => {
                let address = self.address(address);
                *expr =
                    self.emitter.lower(expr.span, |lowering| lowering.pointer(&address, &expr.ty));
            }
            _ => walk_expr_mut(self, expr),
        }
    }

    fn place(&mut self, place: &mut Place) {
        let (Some(operand), span) = (place.as_variable(), place.span) else { return };
        *place = match &self.code.operands[operand] {
            Operand::Memory(_) if let Some(location) = self.locations.get(&operand) => {
                self.emitter.place(location, span)
            }
            Operand::Memory(reference) => {
                let address = self.address(&reference.address);
                let (emitter, array) = (&self.emitter, reference.array);
                emitter.addressed_at_home(array, &address, span).unwrap_or_else(|| {
                    let place = emitter.lower(span, |it| it.place(&address, &reference.ty));
                    classified(place, array.0)
                })
            }
            Operand::Outer(variable) => self.emitter.body.place(*variable, span),
            Operand::Local(_) => self.emitter.body.place(self.locals[&operand], span),
            Operand::Number(_) | Operand::Pointer(_) => unreachable!("a closed form is only read"),
        };
    }
}
