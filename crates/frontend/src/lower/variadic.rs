//! Variadic functions that read their further arguments.
//!
//! Such a function takes them as one more parameter: a pointer to an array of words that each
//! caller fills. No later stage needs to know `va_list`, but only direct calls from the program
//! itself can reach the function, so it loses its external linkage.

use std::collections::BTreeMap;

use scoplab_ir::visit::{VisitorMut, walk_expr_mut, walk_statement_mut};
use scoplab_ir::{
    Block, Body, Callee, Expr, ExprKind, Extent, FunctionId, Initializer, IntType, Linkage, Place,
    Program, Records, Span, Statement, StatementKind, Type, Variable,
};

use super::Lowerer;
use super::expression::Value;
use super::types::CType;
use crate::report::{Report, Result};

const REFUSED: &str = "a pointer to a function that uses `va_start`";

impl Lowerer<'_> {
    pub(super) fn further_arguments(&mut self, span: Span) -> Result<Value> {
        if !self.function.is_variadic {
            return Err(self.report.error(span, "`va_start` belongs in a function with `...`"));
        }
        let ty = CType::int(IntType::U64).pointer_to();
        let variables = &mut self.function.body.variables;
        let declare = || variables.push(Variable::new("arguments", ty.to_ir(), span));
        let id = *self.function.further_arguments.get_or_insert_with(declare);
        Ok(Value { expr: self.function.body.read(id, span), ty })
    }
}

/// Changes the signatures and the calls of the functions that gained a parameter.
pub fn pass_in_arrays(program: &mut Program, report: &mut Report) {
    let mut fixed_counts = BTreeMap::new();
    for id in program.functions.ids() {
        let function = &mut program.functions[id];
        let fixed = function.signature.parameters.len();
        if function.body.as_ref().is_some_and(|body| body.parameters.len() > fixed) {
            function.signature.parameters.push(Type::UNSIGNED_LONG.pointer_to());
            (function.signature.variadic, function.linkage) = (false, Linkage::Internal);
            fixed_counts.insert(id, fixed);
        }
    }
    if fixed_counts.is_empty() {
        return;
    }
    let records = &program.records;
    for body in program.functions.values_mut().filter_map(|function| function.body.as_mut()) {
        let mut statements = std::mem::take(&mut body.statements);
        Calls { fixed_counts: &fixed_counts, records, body, report }.block(&mut statements);
        body.statements = statements;
    }
    for global in program.globals.values() {
        let Some(initializer) = &global.initializer else { continue };
        initializer.for_each_leaf(&global.ty, 0, records, &mut |_, _, leaf| {
            if matches!(leaf, Initializer::Function(id) if fixed_counts.contains_key(id)) {
                report.unsupported(global.span, REFUSED);
            }
        });
    }
}

struct Calls<'a> {
    fixed_counts: &'a BTreeMap<FunctionId, usize>,
    records: &'a Records,
    body: &'a mut Body,
    report: &'a mut Report,
}

impl Calls<'_> {
    /// Statements that store the arguments in a new array, and its address.
    fn pack(&mut self, arguments: Vec<Expr>, span: Span) -> (Block, Expr) {
        let words = |argument: &Expr| argument.ty.size(self.records).0.div_ceil(8);
        let length = Extent::Fixed(arguments.iter().map(words).sum::<u64>().max(1));
        let variable = Variable::temporary("arguments", Type::UNSIGNED_LONG.array_of(length), span);
        let id = self.body.variables.push(variable);
        let number = |value: u64| Expr::int(value.into(), IntType::I32, span);
        let address = |word| {
            Expr::address(self.body.place(id, span).element(number(word)).expect("it is an array"))
        };
        let (mut block, mut word) = (vec![Statement::new(StatementKind::Declare(id), span)], 0);
        for argument in arguments {
            let slot =
                Place::pointee(address(word).cast(argument.ty.clone().pointer_to()), number(0));
            word += words(&argument);
            block.push(Statement::assign(slot.expect("it is a pointer"), argument));
        }
        (block, address(0))
    }
}

impl VisitorMut for Calls<'_> {
    fn statement(&mut self, statement: &mut Statement) {
        walk_statement_mut(self, statement);
        if let StatementKind::Call(call) = &mut statement.kind
            && let Callee::Direct(id) = call.callee
            && let Some(&fixed) = self.fixed_counts.get(&id)
        {
            let (mut block, array) = self.pack(call.arguments.split_off(fixed), statement.span);
            call.arguments.push(array);
            block.push(statement.clone());
            statement.kind = StatementKind::Block(None, block);
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        if matches!(&expr.kind, ExprKind::FunctionAddress(id) if self.fixed_counts.contains_key(id))
        {
            self.report.unsupported(expr.span, REFUSED);
        }
        walk_expr_mut(self, expr);
    }
}
