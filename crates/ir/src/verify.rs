//! Checks the rules that the IR's types document but cannot enforce: operand types, declaration
//! before use, and jumps only to enclosing constructs. A failure is a bug in whichever pass made
//! the program.

use std::collections::BTreeSet;

use crate::{
    BinaryOp, Body, Call, Callee, CountedLoop, Diagnostic, Expr, ExprKind, Function, IntType,
    Label, Loop, LoopForm, Place, PlaceKind, Program, Span, Statement, StatementKind, Type,
    UnaryOp, VarId, VariadicOp,
};

type Verdict = Result<(), Diagnostic>;

/// The first broken rule, if any.
pub fn verify(program: &Program) -> Verdict {
    for function in program.functions.values() {
        let Some(body) = &function.body else { continue };
        Verifier::new(program, function, body).run().map_err(|mut error| {
            error.message = format!("malformed IR in `{}`: {}", function.name, error.message);
            error
        })?;
    }
    Ok(())
}

fn require(holds: bool, span: Span, rule: &str) -> Verdict {
    if holds { Ok(()) } else { Err(Diagnostic::error(span, rule)) }
}

fn is_promoted_int(ty: &Type) -> bool {
    ty.as_int().is_some_and(|int| int >= IntType::I32)
}

struct Verifier<'a> {
    program: &'a Program,
    function: &'a Function,
    body: &'a Body,
    /// The variables in scope, oldest first, and the same as a set.
    declared: Vec<VarId>,
    in_scope: BTreeSet<VarId>,
    inductions: Vec<VarId>,
    /// The constructs that a jump may leave, and whether each is a loop.
    targets: Vec<(Label, bool)>,
}

impl<'a> Verifier<'a> {
    fn new(program: &'a Program, function: &'a Function, body: &'a Body) -> Self {
        let (declared, in_scope, inductions, targets) = Default::default();
        Verifier { program, function, body, declared, in_scope, inductions, targets }
    }

    fn run(mut self) -> Verdict {
        let (span, types) = (self.function.span, &self.function.signature.parameters);
        require(types.len() == self.body.parameters.len(), span, "wrong number of parameters")?;
        for (&parameter, ty) in self.body.parameters.iter().zip(types) {
            self.declare(parameter, span)?;
            self.expect(&self.body.variables[parameter].ty, ty, span)?;
        }
        self.block(&self.body.statements)
    }

    fn expect(&self, found: &Type, wanted: &Type, span: Span) -> Verdict {
        if found.is_compatible(wanted) {
            return Ok(());
        }
        let name = |ty| crate::print::declaration(self.program, self.body, ty, "");
        require(false, span, &format!("`{}` where `{}` belongs", name(found), name(wanted)))
    }

    fn declare(&mut self, variable: VarId, span: Span) -> Verdict {
        require(self.body.variables.get(variable).is_some(), span, "no such variable")?;
        self.declared.push(variable);
        require(self.in_scope.insert(variable), span, "a variable is declared inside its own scope")
    }

    fn visible(&self, variable: VarId, span: Span) -> Verdict {
        if self.in_scope.contains(&variable) {
            return Ok(());
        }
        let name = self.body.variables.get(variable).map_or("?", |variable| &variable.name);
        require(false, span, &format!("`{name}` is used outside its scope"))
    }

    fn scoped(&mut self, inside: impl FnOnce(&mut Self) -> Verdict) -> Verdict {
        let outer = self.declared.len();
        inside(self)?;
        self.declared.drain(outer..).for_each(|variable| _ = self.in_scope.remove(&variable));
        Ok(())
    }

    fn labelled(
        &mut self,
        (label, is_loop): (Label, bool),
        span: Span,
        inside: impl FnOnce(&mut Self) -> Verdict,
    ) -> Verdict {
        require(label.0 < self.body.label_count, span, "a label was never handed out")?;
        let repeated = self.targets.iter().any(|target| target.0 == label);
        require(!repeated, span, "a label is repeated inside its own construct")?;
        self.targets.push((label, is_loop));
        self.scoped(inside)?;
        self.targets.pop();
        Ok(())
    }

    fn statements(&mut self, block: &[Statement]) -> Verdict {
        block.iter().try_for_each(|statement| self.statement(statement))
    }

    fn block(&mut self, block: &[Statement]) -> Verdict {
        self.scoped(|verifier| verifier.statements(block))
    }

    fn statement(&mut self, statement: &Statement) -> Verdict {
        let span = statement.span;
        match &statement.kind {
            StatementKind::Declare(variable) => {
                self.declare(*variable, span)?;
                let (_, extents) = self.body.variables[*variable].ty.size(&self.program.records);
                extents.into_iter().try_for_each(|extent| self.visible(extent, span))
            }
            StatementKind::Assign(place, value) => {
                self.written(place)?;
                self.value(value, &place.ty)
            }
            StatementKind::Zero(place) => self.written(place),
            StatementKind::Call(call) => self.call(call, span),
            StatementKind::If(condition, then, otherwise) => {
                self.integer(condition)?;
                self.block(then)?;
                self.block(otherwise)
            }
            StatementKind::Loop(source_loop) => {
                self.labelled((source_loop.label, true), span, |v| v.source_loop(source_loop))
            }
            StatementKind::Counted(counted) => self.counted_loop(counted, span),
            StatementKind::Switch(switch) => {
                self.integer(&switch.value)?;
                require(is_promoted_int(&switch.value.ty), span, "a switch on a narrow type")?;
                self.labelled((switch.label, false), span, |verifier| {
                    switch.arms.iter().try_for_each(|arm| verifier.block(&arm.body))
                })
            }
            StatementKind::Block(None, block) => self.block(block),
            StatementKind::Block(Some(label), block) => {
                self.labelled((*label, false), span, |verifier| verifier.statements(block))
            }
            StatementKind::Break(label) => {
                let encloses = self.targets.iter().any(|target| target.0 == *label);
                require(encloses, span, "a break that no construct of its label encloses")
            }
            StatementKind::Continue(label) => {
                let encloses = self.targets.contains(&(*label, true));
                require(encloses, span, "a continue that no loop of its label encloses")
            }
            StatementKind::Return(value) => {
                require(self.inductions.is_empty(), span, "a return from a counted loop")?;
                value.iter().try_for_each(|v| self.value(v, &self.function.signature.result))
            }
            StatementKind::Pragma(_) => Ok(()),
            StatementKind::Versioned(versioned) => {
                self.integer(&versioned.check)?;
                self.block(&versioned.optimized)?;
                self.block(&versioned.original)
            }
        }
    }

    /// What the prelude declares is visible in the rest of the iteration.
    fn source_loop(&mut self, source_loop: &Loop) -> Verdict {
        let rest = |v: &mut Self| v.block(&source_loop.body).and(v.block(&source_loop.step));
        if source_loop.form == LoopForm::Do {
            rest(self)?;
        }
        self.statements(&source_loop.prelude)?;
        self.integer(&source_loop.condition)?;
        if source_loop.form == LoopForm::Do { Ok(()) } else { rest(self) }
    }

    fn counted_loop(&mut self, counted: &CountedLoop, span: Span) -> Verdict {
        self.value(&counted.start, &Type::LONG)?;
        self.value(&counted.end, &Type::LONG)?;
        require(counted.step > 0, span, "a counted loop's step is not positive")?;
        let lanes = counted.marks.lanes;
        require(lanes.is_none_or(u32::is_power_of_two), span, "lanes are not a power of two")?;
        for (variable, _) in &counted.marks.reductions {
            self.visible(*variable, span)?;
        }
        let outer_targets = std::mem::take(&mut self.targets);
        self.inductions.push(counted.induction);
        self.scoped(|verifier| {
            verifier.declare(counted.induction, span)?;
            verifier.expect(&verifier.body.variables[counted.induction].ty, &Type::LONG, span)?;
            verifier.statements(&counted.body)
        })?;
        self.inductions.pop();
        self.targets = outer_targets;
        Ok(())
    }

    fn call(&self, call: &Call, span: Span) -> Verdict {
        let signature = match &call.callee {
            Callee::Direct(id) => self.program.functions.get(*id).map(|callee| &callee.signature),
            Callee::Indirect(pointer) => {
                self.scalar(pointer)?;
                match pointer.ty.element() {
                    Some(Type::Function(signature)) => Some(&**signature),
                    _ => None,
                }
            }
            Callee::Variadic(op) => return self.variadic(*op, call, span),
        };
        let Some(signature) = signature else { return require(false, span, "not a function") };
        let (given, fixed) = (call.arguments.len(), signature.parameters.len());
        let fits = given == fixed || (signature.variadic && given > fixed);
        require(fits, span, "wrong number of arguments")?;
        for (position, argument) in call.arguments.iter().enumerate() {
            self.value(argument, signature.parameters.get(position).unwrap_or(&argument.ty))?;
        }
        call.result.iter().try_for_each(|result| {
            self.written(result)?;
            self.expect(&result.ty, &signature.result, span)
        })
    }

    fn variadic(&self, op: VariadicOp, call: &Call, span: Span) -> Verdict {
        let fits = call.arguments.len() == op.arity()
            && call.result.is_some() == (op == VariadicOp::Next)
            && (op != VariadicOp::Start || self.function.signature.variadic);
        require(fits, span, &format!("a misplaced `{}`", op.name()))?;
        call.arguments.iter().try_for_each(|list| self.scalar(list))?;
        call.result.iter().try_for_each(|result| self.written(result))
    }

    fn written(&self, place: &Place) -> Verdict {
        let is_induction = place.as_variable().is_some_and(|id| self.inductions.contains(&id));
        require(!is_induction, place.span, "a counted loop's induction variable is assigned")?;
        self.place(place)
    }

    /// A scalar, or the copy of a record, of type `ty`.
    fn value(&self, expr: &Expr, ty: &Type) -> Verdict {
        match (&expr.kind, &expr.ty) {
            (ExprKind::Load(place), Type::Record(_)) => {
                self.place(place)?;
                self.expect(&place.ty, &expr.ty, expr.span)?;
            }
            _ => self.scalar(expr)?,
        }
        self.expect(&expr.ty, ty, expr.span)
    }

    fn integer(&self, expr: &Expr) -> Verdict {
        require(expr.ty.as_int().is_some(), expr.span, "an integer belongs here")?;
        self.scalar(expr)
    }

    fn scalar(&self, expr: &Expr) -> Verdict {
        let (ty, span) = (&expr.ty, expr.span);
        require(ty.is_scalar(), span, "a scalar belongs here")?;
        let is_float = ty.as_float().is_some();
        match &expr.kind {
            ExprKind::Int(value) => {
                let fits = ty.as_int().map_or(!is_float, |int| int.convert(*value) == *value);
                require(fits, span, "an integer constant does not fit its type")
            }
            ExprKind::Float(value) => {
                let rounded = if *ty == Type::FLOAT { f64::from(*value as f32) } else { *value };
                let fits = is_float && (value.is_nan() || rounded == *value);
                require(fits, span, "a floating-point constant does not fit its type")
            }
            ExprKind::Load(place) => self.place(place).and(self.expect(&place.ty, ty, span)),
            ExprKind::Address(place) => {
                self.place(place).and(self.expect(&place.ty.clone().pointer_to(), ty, span))
            }
            ExprKind::FunctionAddress(id) => {
                let exists = self.program.functions.get(*id).is_some();
                require(exists && ty.is_pointer(), span, "not a function's address")
            }
            ExprKind::Unary(UnaryOp::Not, operand) => {
                self.integer(operand).and(self.expect(ty, &Type::INT, span))
            }
            ExprKind::Unary(UnaryOp::Bits, operand) => {
                let bytes = operand.ty.as_float().map(|float| float.bytes());
                let fits = bytes.is_some() && bytes == ty.as_int().map(|int| int.bytes());
                require(fits, span, "the bits of another type").and(self.scalar(operand))
            }
            ExprKind::Unary(UnaryOp::Function(_), _)
                if ty.as_int().is_none_or(|int| int.is_signed()) =>
            {
                require(false, span, "a function of bits on a type with a sign")
            }
            ExprKind::Unary(op, operand) => {
                let fits = is_promoted_int(ty) || (is_float && *op == UnaryOp::Negate);
                require(fits, span, "an operator on the wrong type").and(self.value(operand, ty))
            }
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right, expr),
            ExprKind::Compare(_, left, right) => {
                self.scalar(left)?;
                self.value(right, &left.ty).and(self.expect(ty, &Type::INT, span))
            }
            ExprKind::Logical(_, left, right) => {
                self.integer(left).and(self.integer(right)).and(self.expect(ty, &Type::INT, span))
            }
            ExprKind::Select(condition, then, otherwise) => {
                self.integer(condition).and(self.value(then, ty)).and(self.value(otherwise, ty))
            }
            ExprKind::Cast(operand) => {
                let mixes = |a: &Type, b: &Type| a.is_pointer() && b.as_float().is_some();
                let converts = !mixes(ty, &operand.ty) && !mixes(&operand.ty, ty);
                require(converts, span, "no such conversion").and(self.scalar(operand))
            }
            ExprKind::PointerAdd(pointer, offset) => {
                require(ty.is_pointer(), span, "a pointer belongs here")?;
                self.value(pointer, ty).and(self.integer(offset))
            }
            ExprKind::PointerDifference(left, right) => {
                require(left.ty.is_pointer(), span, "a pointer belongs here")?;
                self.scalar(left)?;
                self.value(right, &left.ty).and(self.expect(ty, &Type::LONG, span))
            }
            ExprKind::Math(function, arguments) => {
                let fits = is_float && arguments.len() == function.arity();
                require(fits, span, "wrong arguments for a math function")?;
                arguments.iter().try_for_each(|argument| self.value(argument, ty))
            }
        }
    }

    fn binary(&self, op: BinaryOp, left: &Expr, right: &Expr, whole: &Expr) -> Verdict {
        use BinaryOp::*;
        let (ty, span) = (&whole.ty, whole.span);
        let fits = match op {
            Add | Subtract | Multiply | Divide => is_promoted_int(ty) || ty.as_float().is_some(),
            FloorDivide | FloorModulo => {
                (*ty == Type::INT || *ty == Type::LONG) && right.as_int() > Some(0)
            }
            _ => is_promoted_int(ty),
        };
        require(fits, span, &format!("{op:?} on the wrong operands"))?;
        self.value(left, ty)?;
        if matches!(op, ShiftLeft | ShiftRight) {
            self.integer(right)
        } else {
            self.value(right, ty)
        }
    }

    fn place(&self, place: &Place) -> Verdict {
        let span = place.span;
        let ty = match &place.kind {
            PlaceKind::Variable(id) => {
                self.visible(*id, span)?;
                Some(&self.body.variables[*id].ty)
            }
            PlaceKind::Global(id) => self.program.globals.get(*id).map(|global| &global.ty),
            PlaceKind::Element(array, index) => {
                self.place(array).and(self.integer(index))?;
                array.ty.element().filter(|_| !array.ty.is_pointer())
            }
            PlaceKind::Pointee(pointer, index) => {
                self.scalar(pointer).and(self.integer(index))?;
                pointer.ty.element()
            }
            PlaceKind::Field(record, position) => {
                self.place(record)?;
                let Type::Record(id) = record.ty else { return require(false, span, "no record") };
                self.program.records[id].fields.get(*position).map(|field| &field.ty)
            }
        };
        match ty {
            Some(ty) => self.expect(&place.ty, ty, span),
            None => require(false, span, "a place does not exist in its base"),
        }
    }
}
