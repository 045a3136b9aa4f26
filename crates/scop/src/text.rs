//! The code of a statement as text, in the names of the model.

use std::collections::BTreeMap;

use scoplab_ir::visit::{VisitorMut, walk_place_mut};
use scoplab_ir::{Body, Expr, ExprKind, Place, PlaceKind, Span, Type, VarId, Variable, print};
use scoplab_polyhedral::model::{AccessId, StatementId};
use scoplab_presburger::Aff;

use crate::Scop;
use crate::code::{Code, Operand, Reference};
use crate::function::syntax::NO_SPAN;
use crate::lower::{Lowering, Root, Scope};
use crate::symbolic::{Index, Object};

impl Scop {
    /// What the statement does now, after the passes so far, on one line.
    pub fn statement_text(&self, statement: StatementId) -> String {
        let mut statements = self.code(statement).statements.clone();
        let mut namer = Namer::new(self, statement);
        namer.block(&mut statements);
        let lines = statements
            .iter()
            .map(|line| print::statement(&self.surroundings.records, &namer.body, line));
        lines.collect::<Vec<_>>().join("; ")
    }

    /// Such as `A[i - 1][j]`.
    pub fn access_text(&self, access: AccessId) -> String {
        Namer::new(self, access.statement).reference(self.reference(access))
    }
}

/// Turns each operand into a variable whose name is the operand's text.
struct Namer<'a> {
    scop: &'a Scop,
    code: &'a Code,
    statement: StatementId,
    body: Body,
    variables: BTreeMap<String, VarId>,
}

impl<'a> Namer<'a> {
    fn new(scop: &'a Scop, statement: StatementId) -> Self {
        let mut namer = Namer {
            scop,
            code: scop.code(statement),
            statement,
            body: Body::default(),
            variables: BTreeMap::new(),
        };
        for invariant in scop.surroundings.invariants.all.values() {
            namer.variable(invariant.name.to_string(), Type::LONG);
        }
        namer
    }

    fn variable(&mut self, name: String, ty: Type) -> VarId {
        let variables = &mut self.body.variables;
        *self
            .variables
            .entry(name)
            .or_insert_with_key(|name| variables.push(Variable::new(name, ty, NO_SPAN)))
    }

    fn lowered(&mut self, lower: impl FnOnce(&Lowering) -> Expr) -> String {
        let tuple = self.scop.model[self.statement].tuple();
        let mut dimensions = Vec::new();
        for dimension in 0..tuple.len() {
            let iterator =
                self.variable(tuple.dimension_name(dimension).unwrap_or("?").into(), Type::LONG);
            dimensions.push((self.body.read(iterator, NO_SPAN), Default::default()));
        }
        let program = &self.scop.surroundings.records;
        let (records, largest) = (&program.records, &Default::default());
        let expr = lower(&Lowering {
            scope: self,
            records,
            span: NO_SPAN,
            dimensions: &dimensions,
            largest,
        });
        print::expr(program, &self.body, &expr)
    }

    fn index(&mut self, index: &Index) -> String {
        match index {
            Index::Known(number) => self.lowered(|lowering| lowering.number(number)),
            Index::Computed(value, _) => {
                let mut value = match &value.kind {
                    ExprKind::Cast(operand) => operand.clone(),
                    _ => value.clone(),
                };
                self.expr(&mut value);
                print::expr(&self.scop.surroundings.records, &self.body, &value)
            }
        }
    }

    fn reference(&mut self, reference: &Reference) -> String {
        let subscripts: Vec<String> = match reference.subscripts() {
            Some(subscripts) => subscripts
                .iter()
                .map(|aff: &Aff| self.lowered(|lowering| lowering.aff(aff)))
                .collect(),
            None => reference.address.indices().map(|index| self.index(index)).collect(),
        };
        let name = self.scop.model[reference.array].name.clone();
        subscripts.iter().fold(name, |text, subscript| format!("{text}[{subscript}]"))
    }
}

impl Scope for Namer<'_> {
    fn parameter(&self, name: &str, span: Span) -> Expr {
        self.body.read(self.variables[name], span)
    }

    fn root(&self, _: &Object, _: Span) -> Root {
        unreachable!("only numbers are lowered")
    }
}

impl VisitorMut for Namer<'_> {
    fn place(&mut self, place: &mut Place) {
        let Some(operand) = place.as_variable() else { return walk_place_mut(self, place) };
        let name = match &self.code.operands[operand] {
            Operand::Number(number) => match self.lowered(|lowering| lowering.number(number)) {
                text if text.contains(' ') => format!("({text})"),
                text => text,
            },
            Operand::Pointer(address) => {
                let names = &self.scop.surroundings.object_names;
                let base = names.get(&address.object).cloned().unwrap_or_default();
                address.indices().fold(format!("&{base}"), |text, index| {
                    format!("{text}[{}]", self.index(index))
                })
            }
            Operand::Memory(reference) => self.reference(reference),
            Operand::Outer(variable) => {
                self.scop.surroundings.object_names[&Object::Variable(*variable)].clone()
            }
            Operand::Local(variable) => variable.name.clone(),
        };
        place.kind = PlaceKind::Variable(self.variable(name, place.ty.clone()));
    }
}
