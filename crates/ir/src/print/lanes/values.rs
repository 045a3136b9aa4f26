//! The statements and expressions of a loop's body, on vectors.

use super::super::Printer;
use super::super::expr::{Code, Precedence, binary_operator, compare_operator};
use super::super::statement::initializes;
use super::Lockstep;
use super::macros::{EXTREME, LANES, REVERSED, SELECT};
use super::plan::Form;
use crate::{
    BinaryOp, Expr, ExprKind, IntType, Place, Span, Statement, StatementKind, UnaryOp, VarId,
};

impl Printer<'_> {
    /// Prints the start of `block` for all lanes, and gives the number of statements in it. That is
    /// none where the first is the same for all lanes, or holds others.
    pub(in crate::print) fn in_lanes(&mut self, block: &[Statement]) -> usize {
        let Some(lockstep) = self.lockstep.take() else { return 0 };
        let (first, vectors) = (&block[0], &lockstep.plan.variation.vectors);
        let count = match &first.kind {
            _ if lockstep.plan.variation.diverges(first) => {
                self.lane_by_lane(&lockstep, first);
                1
            }
            StatementKind::Declare(variable) if vectors.contains(variable) => {
                let value = block.get(1).filter(|next| initializes(next, *variable));
                let value = value.and_then(|next| match &next.kind {
                    StatementKind::Assign(_, value) => Some(value),
                    _ => None,
                });
                let span = block[usize::from(value.is_some())].span;
                self.declare_vectors(&lockstep, *variable, value, span);
                1 + usize::from(value.is_some())
            }
            StatementKind::Assign(place, value)
                if place.as_variable().is_none_or(|variable| vectors.contains(&variable)) =>
            {
                for register in 0..lockstep.registers {
                    let text = self.vector_assignment(&lockstep, register, place, value);
                    self.line(first.span, text + ";");
                }
                1
            }
            _ => 0,
        };
        self.lockstep = Some(lockstep);
        count
    }

    fn declare_vectors(&mut self, step: &Lockstep, id: VarId, value: Option<&Expr>, span: Span) {
        let ty = step.type_name(&self.body.variables[id].ty);
        for (register, name) in self.bind_vectors(step, id).iter().enumerate() {
            let value = value.map(|value| self.vector(step, register, value).text);
            self.line(span, format!("{ty} {name} = {};", value.as_deref().unwrap_or("{0}")));
        }
    }

    pub(super) fn bind_vectors(&mut self, lockstep: &Lockstep, variable: VarId) -> Vec<String> {
        let name = self.locals.new_name(&self.body.variables[variable].name);
        let letters = ('a'..).take(lockstep.registers);
        let names: Vec<String> = match lockstep.registers {
            1 => vec![name],
            _ => letters.map(|letter| self.locals.new_name(&format!("{name}_{letter}"))).collect(),
        };
        lockstep.names.borrow_mut().insert(variable, names.clone());
        names
    }

    fn lane_by_lane(&mut self, lockstep: &Lockstep, statement: &Statement) {
        let Lockstep { lane, lanes, .. } = lockstep;
        for register in 0..lockstep.registers {
            self.line(statement.span, "#pragma GCC unroll 16");
            self.line(
                statement.span,
                format!("for (long {lane} = 0; {lane} < {lanes}; {lane}++) {{"),
            );
            self.in_one_lane(lockstep, register, |printer| {
                printer.indented(|printer| printer.block(std::slice::from_ref(statement)))
            });
            self.close(statement.span);
        }
    }

    /// While `print` runs, scalar code stands for one lane of a register.
    fn in_one_lane<T>(
        &mut self,
        lockstep: &Lockstep,
        register: usize,
        print: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (Lockstep { lane, lanes, .. }, induction) =
            (lockstep, lockstep.plan.variation.induction);
        let first = self.variable_name(induction);
        let iteration = match register {
            0 => format!("({first} + {lane})"),
            1 => format!("({first} + {lanes} + {lane})"),
            _ => format!("({first} + {register} * {lanes} + {lane})"),
        };
        let mut outer = vec![(induction, first)];
        self.locals.substitute(induction, iteration);
        for (variable, names) in lockstep.names.borrow().iter() {
            outer.push((*variable, self.variable_name(*variable)));
            self.locals.substitute(*variable, format!("{}[{lane}]", names[register]));
        }
        let result = print(self);
        outer.into_iter().for_each(|(variable, name)| self.locals.substitute(variable, name));
        result
    }

    fn vector_assignment(
        &mut self,
        lockstep: &Lockstep,
        register: usize,
        place: &Place,
        value: &Expr,
    ) -> String {
        let target = self.vector_place(lockstep, register, place);
        if lockstep.plan.variation.step(place) == Some(-1) {
            let (ty, value) =
                (lockstep.type_name(&place.ty), self.vector(lockstep, register, value));
            return format!("{target} = {REVERSED}({ty}, {})", value.text);
        }
        if let (ExprKind::Binary(op, left, right), Form::Operation(_)) =
            (&value.kind, lockstep.plan.variation.form(value))
            && let Some((operator, _)) = binary_operator(*op)
            && self.operand(lockstep, register, left).text == target
        {
            let right = self.right_operand(lockstep, register, left, right);
            return format!("{target} {operator}= {}", right.text);
        }
        format!("{target} = {}", self.vector(lockstep, register, value).text)
    }

    fn vector_place(&self, lockstep: &Lockstep, register: usize, place: &Place) -> String {
        match place.as_variable() {
            Some(variable) => lockstep.names.borrow()[&variable][register].clone(),
            None => {
                let (first, ty) =
                    (self.place(place).at(Precedence::Unary), lockstep.type_name(&place.ty));
                match lockstep.plan.variation.step(place) {
                    Some(-1) => format!("(({ty} *)(&{first} + 1))[-{}]", register + 1),
                    _ => format!("(({ty} *)&{first})[{register}]"),
                }
            }
        }
    }

    /// GNU C's operators take a scalar of the element's type for a vector of equal lanes.
    fn operand(&mut self, lockstep: &Lockstep, register: usize, expr: &Expr) -> Code {
        match lockstep.plan.variation.form(expr) {
            Form::Uniform if Self::is_promoted(expr) => self.exact(expr),
            _ => self.vector(lockstep, register, expr),
        }
    }

    fn is_promoted(expr: &Expr) -> bool {
        expr.ty.as_int().is_none_or(|int| int >= IntType::I32)
    }

    /// The count of a shift may have any type.
    fn right_operand(
        &mut self,
        step: &Lockstep,
        register: usize,
        left: &Expr,
        right: &Expr,
    ) -> Code {
        self.operand(step, register, &right.clone().cast(left.ty.clone()))
    }

    fn vector(&mut self, lockstep: &Lockstep, register: usize, expr: &Expr) -> Code {
        let (ty, form) = (lockstep.type_name(&expr.ty), lockstep.plan.variation.form(expr));
        let operand = |printer: &mut Self, expr| printer.operand(lockstep, register, expr);
        let whole = |printer: &mut Self, expr| printer.vector(lockstep, register, expr).text;
        Code::postfix(match (&expr.kind, form) {
            (ExprKind::Load(place), Form::Whole) => {
                let vector = self.vector_place(lockstep, register, place);
                match lockstep.plan.variation.step(place) {
                    Some(-1) => format!("{REVERSED}({ty}, {vector})"),
                    _ => vector,
                }
            }
            (ExprKind::Unary(op, value), Form::Operation(_)) => {
                let operator = if *op == UnaryOp::Negate { "-" } else { "~" };
                return Code::prefix(operator, operand(self, value));
            }
            (ExprKind::Cast(value), Form::Operation(_)) => {
                format!("__builtin_convertvector({}, {ty})", whole(self, value))
            }
            (ExprKind::Binary(op, left, right), Form::Operation(_)) => match binary_operator(*op) {
                Some(operator) => {
                    let is_shift = matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight);
                    // clang does not shift a scalar by a vector of another signedness.
                    let first = match is_shift {
                        true => self.vector(lockstep, register, left),
                        false => operand(self, left),
                    };
                    let second = self.right_operand(lockstep, register, left, right);
                    return Code::infix(first, operator, second);
                }
                None => {
                    let order = if *op == BinaryOp::Min { '<' } else { '>' };
                    let (left, right) = (whole(self, left), whole(self, right));
                    format!("{EXTREME}({ty}, {left}, {order}, {right})")
                }
            },
            (ExprKind::Select(condition, then, otherwise), Form::Operation(_))
                if let ExprKind::Compare(op, left, right) = &condition.kind =>
            {
                let (left, right) = (operand(self, left), operand(self, right));
                let test = Code::infix(left, compare_operator(*op), right).text;
                let (then, otherwise) = (whole(self, then), whole(self, otherwise));
                format!("{SELECT}({ty}, {test}, {then}, {otherwise})")
            }
            _ => {
                let value = self.in_one_lane(lockstep, register, |it| it.converted(expr)).text;
                format!("{LANES}({ty}, {}, {value})", lockstep.lane)
            }
        })
    }
}
