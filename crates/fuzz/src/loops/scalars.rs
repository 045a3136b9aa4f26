//! Scalars that live from one iteration to the next: reductions, selections, carried values and
//! induction variables.

use super::access::{Role, Style};
use super::arithmetic::Value;
use super::calls::{MOST_ROWS, MOST_TRIPS};
use super::generator::{Feature, Generator, Variable};
use crate::kernel::Scalar::{self, *};
use crate::tree::Node;

/// The arrays that `harness.c` has room for.
const MOST_ARRAYS: usize = 10;

fn line(text: String) -> Node {
    Node::statement(text, [])
}

impl Generator {
    pub fn declare_scalars(&mut self) {
        if self.has(Feature::Inductions) {
            (0..self.random.u8(1..3)).for_each(|_| self.declare_induction());
        }
        if self.has(Feature::Carried) {
            self.declare_carried();
        }
    }

    /// A chain of scalars, each of which gets the value of the next at the end of an iteration.
    fn declare_carried(&mut self) {
        let mut source = if self.chance(0.6) { self.load() } else { self.expression(1) };
        for _ in 0..self.pick(&[1, 1, 1, 2, 3]) {
            let ty = if self.chance(0.8) { source.ty } else { self.some_type() };
            let first = self.constant_like(ty);
            let value = self.result(ty, first, "");
            let value = if ty.overflows() && source.fits(-32768, 32767) {
                self.narrowed(value)
            } else {
                value
            };
            let next = self.fitted(source, &value);
            self.latch.insert(0, Node::statement(format!("{} = $;", value.node), [next.node]));
            let is_assignable = self.chance(0.3);
            self.variables.push(Variable { value: value.clone(), is_assignable });
            source = value;
        }
    }

    /// Starts a variable again at a value that fits a `short`, and promises that it stays so.
    fn narrowed(&mut self, variable: Value) -> Value {
        self.row.before.push(line(format!("{0} = (short){0};", variable.node)));
        variable.within(-32768, 32767)
    }

    fn declare_induction(&mut self) {
        let (name, period) = (self.fresh_name("x"), self.pick(&[2, 3, 4, 7, 8, 16, 40]));
        let step = self.random.u32(1..4);
        let (first, update, bound) = match self.random.u8(..8) {
            0 => ("0", line(format!("if (++{name} == {period}) {name} = 0;")), (0, period - 1)),
            1 => ("0", line(format!("{name} = ({name} + {step}) % {period};")), (0, period - 1)),
            2 => ("n - 1", line(format!("{name} = i;")), (1, 0)),
            3 => ("0", line(format!("{name} += {step};")), (step, 0)),
            4 => ("0", line(format!("{name} += t;")), (4, 0)),
            5 => ("0", Node::statement(format!("if ($) {name}++;"), [self.condition()]), (1, 0)),
            _ => return self.declare_progression(&name),
        };
        self.row.before.push(line(format!("int {name} = {first};")));
        self.latch.push(update);
        let value = Value::named(&name, I32).within(0, (bound.0 * MOST_TRIPS + bound.1).into());
        self.variables.push(Variable { value, is_assignable: false });
        self.inductions.push((name, bound.0, bound.1));
    }

    /// An induction variable that is no subscript: narrow, floating or of a higher order.
    fn declare_progression(&mut self, name: &str) {
        let ty = self.pick(&[U8, I8, U16, I16, U32, U32, U64, F32]);
        let update = self.pick(&["+= 3", "+= 77", "-= k", "+= i", "*= 3"]);
        self.function.before.push(line(format!("{} {name} = k;", ty.c_name())));
        self.function.after.push(line(format!("{}({name});", ty.keeper())));
        self.latch.push(line(format!("{name} {update};")));
        self.variables.push(Variable { value: Value::named(name, ty), is_assignable: false });
    }

    /// A variable whose last value counts: that of the function, or of each row. `adjustment` is
    /// applied to it first.
    pub fn result(&mut self, ty: Scalar, first: Value, adjustment: &str) -> Value {
        let name = self.fresh_name("v");
        let declaration = line(format!("{} {name} = {};", ty.c_name(), first.node));
        if self.arrays.len() < MOST_ARRAYS && self.uses(Feature::Rows, 0.6) {
            self.add_array(ty, Style::Pointer, Role::Results, 1);
            let results = &self.arrays[self.arrays.len() - 1].name;
            self.row.before.push(declaration);
            self.row.after.push(line(format!("{results}[r] = {name}{adjustment};")));
        } else {
            self.function.before.push(declaration);
            self.function.after.push(line(format!("{}({name}{adjustment});", ty.keeper())));
        }
        Value::named(&name, ty)
    }

    /// Lets later statements read a running result, at times.
    fn expose(&mut self, value: Value) {
        if self.lane.is_none() && self.chance(0.1) {
            self.variables.push(Variable { value, is_assignable: false });
        }
    }

    pub fn reduction(&mut self) -> Node {
        let term = if self.chance(0.15) { Value::literal(1) } else { self.value() };
        let wide = self.pick(&[I32, I32, I32, U32, I64, U64]);
        let ty = match self.random.u8(..4) {
            _ if term.ty.is_float() => term.ty.max(self.pick(&[F32, F32, F64])),
            0 => self.some_type(),
            _ => wide,
        };
        let operators = ["+", "+", "+", "+", "+", "-", "*", "^", "|", "&"];
        let operator = self.pick(&operators[..if ty.is_float() { 7 } else { 10 }]);
        // Two updates in each iteration of every loop, after a first value below 256.
        let count = i128::from(2 * MOST_TRIPS * MOST_ROWS * self.inner_trips.unwrap_or(1));
        let total = count * term.high.max(-term.low) + 256;
        let is_safe = match operator {
            "+" | "-" => total < ty.common(I32).limits().1 / 2,
            _ => operator != "*",
        };
        let wraps = !is_safe && ty.common(term.ty).overflows();
        let term = if wraps { term.cast(ty.unsigned()) } else { term };
        let first = Value::literal(self.pick(&[0, 0, 1, -1, 100]));
        let sum = self.result(ty, first, "");
        let name = sum.node.to_string();
        self.expose(sum);
        let update = format!("{name} {operator}= $;");
        match self.random.u8(..8) {
            0 | 1 => Node::statement(format!("if ($) {update}"), [self.condition(), term.node]),
            2 => {
                let children = [self.condition(), term.node];
                Node::statement(format!("{name} = $ ? {name} {operator} $ : {name};"), children)
            }
            3 if operator == "+" => {
                let template = format!("if ($) {update} else {name} -= $;");
                Node::statement(template, [self.condition(), term.node.clone(), term.node])
            }
            _ => Node::statement(update, [term.node]),
        }
    }

    /// A minimum or a maximum with or without its place, or the last iteration that matches.
    pub fn selection(&mut self) -> Node {
        let depth = self.pick(&[0, 0, 0, 1, 2]);
        let key = self.expression(depth);
        let ty = if self.chance(0.8) { key.ty } else { key.ty.max(self.some_type()) };
        let (operator, choice) =
            (self.pick(&["<", ">", "<", ">", "<=", ">="]), self.random.u8(..10));
        if choice < 2 {
            let (payload, condition) = (self.payload(), self.rare_or_any_condition());
            return Node::statement("if ($) $", [condition, payload]);
        }
        let is_minimum = operator.starts_with('<');
        let first = match (ty.is_float(), self.random.u8(..8)) {
            (true, 0) => Value::named("NAN", ty),
            (true, ..5) => Value::named(if is_minimum { "INFINITY" } else { "-INFINITY" }, ty),
            (false, ..5) if ty.bytes() < 8 => {
                Value::literal(if is_minimum { ty.limits().1 } else { ty.limits().0 })
            }
            _ => self.constant_like(ty),
        };
        if ty.is_float() && choice == 2 {
            // C leaves open which zero these give, and adding 0 makes both positive.
            let best = self.result(ty, first, " + 0").node;
            let function = format!("{}{}", if is_minimum { "fmin" } else { "fmax" }, ty.suffix());
            return Node::statement(format!("{best} = {function}({best}, $);"), [key.node]);
        }
        let best = self.result(ty, first, "");
        let mut test = key.compare(operator, &best);
        if self.chance(0.2) {
            test = Node::expression("($ && $)", [self.condition(), test]);
        }
        let (name, kept) = (best.node.to_string(), best.compare(operator, &key));
        self.expose(best);
        match choice {
            ..4 => Node::statement(format!("{name} = $ ? $ : {name};"), [test, key.node]),
            4 => Node::statement(format!("{name} = $ ? {name} : $;"), [kept, key.node]),
            5 => Node::statement(format!("if ($) {name} = $;"), [test, key.node]),
            _ => {
                let mut updates = vec![Node::statement(format!("{name} = $;"), [key.node])];
                updates.extend((0..self.pick(&[1, 1, 1, 2])).map(|_| self.payload()));
                Node::statement("if ($) {$}", [test, Node::sequence(updates)])
            }
        }
    }

    fn rare_or_any_condition(&mut self) -> Node {
        if self.random.bool() { self.rare_condition() } else { self.condition() }
    }

    /// Notes something about this iteration: its number, a flag or a value.
    pub fn payload(&mut self) -> Node {
        let value = match self.random.u8(..6) {
            0 => Value::literal(1),
            1 => self.expression(1),
            2 => self.load(),
            _ => self.header.induction(),
        };
        let ty = if value.ty.is_float() { value.ty } else { self.pick(&[value.ty, I32, I32, U8]) };
        let first = Value::literal(self.pick(&[-1, 0]));
        let variable = self.result(ty, first, "");
        let statement = Node::statement(format!("{} = $;", variable.node), [value.node]);
        self.expose(variable);
        statement
    }
}
