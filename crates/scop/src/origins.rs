//! Which names and statements of a model are literally the source's, so that another compiler's
//! model of the same C agrees on them.

use scoplab_ir::visit::Visitor;
use scoplab_ir::{BinaryOp, Expr, ExprKind, Program, StatementKind};
use scoplab_polyhedral::model::{ArrayId, StatementId};
use scoplab_presburger::Name;

use crate::Scop;
use crate::code::Operand;
use crate::function::Facts;
use crate::function::syntax::Expressions;
use crate::symbolic::{Object, Size};

impl Scop {
    /// The parameters that are unchanged arguments of the function, and the arrays whose subscripts
    /// count elements from the start of the variable of their name.
    pub fn literal_names(&self, program: &Program) -> (Vec<Name>, Vec<ArrayId>) {
        let Some(body) = &program.functions[self.function].body else { return Default::default() };
        let (facts, invariants) = (Facts::of(program, body), &self.surroundings.invariants);
        let is_argument = |definition: &Expr, name: &str| {
            definition.as_variable().is_some_and(|id| {
                body.parameters.contains(&id)
                    && facts[id].is_fixed_parameter()
                    && body.variables[id].name == name
            })
        };
        let is_literal = |&id: &ArrayId| {
            let (array, storage) = (&self.model[id], &self.storage[id.0]);
            let is_named_so = match storage.object {
                Some(Object::Global(global)) => program.globals[global].name == array.name,
                Some(Object::Variable(local)) => body.variables.iter().any(|(id, variable)| {
                    id == local && variable.name == array.name && storage.declared_in.is_none()
                }),
                // A compiler may put the global that all callers pass in the argument's place.
                Some(Object::Pointee(pointer)) => {
                    is_argument(&invariants.all[pointer].definition, &array.name)
                        && program.globals.iter().all(|(_, global)| global.name != array.name)
                }
                _ => false,
            };
            let step = Size::bytes(i64::from(array.element.bytes));
            is_named_so
                && storage.layout.selectors.is_empty()
                && storage.element.is_scalar()
                && storage.axes.last().is_some_and(|axis| axis.stride == step)
        };
        let parameters = self.model.parameters.iter();
        let parameters = parameters.filter(|it| is_argument(&invariants.named(it).definition, it));
        (parameters.cloned().collect(), self.model.array_ids().filter(is_literal).collect())
    }

    /// Whether the source of the statement has no branch.
    pub fn is_straight(&self, statement: StatementId) -> bool {
        let statements = &self.code(statement).statements;
        let mut branches = false;
        Expressions(|expr: &Expr| {
            branches |= matches!(
                expr.kind,
                ExprKind::Select(..)
                    | ExprKind::Logical(..)
                    | ExprKind::Binary(BinaryOp::Min | BinaryOp::Max, ..)
            );
        })
        .block(statements);
        let is_simple =
            |kind| matches!(kind, &StatementKind::Assign(..) | &StatementKind::Declare(_));
        !branches && statements.iter().all(|it| is_simple(&it.kind))
    }

    /// Whether the statement reads a variable that the SCoP never writes, which is no access.
    pub fn reads_outer_variable(&self, statement: StatementId) -> bool {
        let code = self.code(statement);
        code.uses().iter().any(|used| matches!(code.operands[used.operand], Operand::Outer(_)))
    }
}
