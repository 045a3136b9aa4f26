//! Recurrences that have a closed form or can be reordered, and flags that end a loop.

use super::arithmetic::Value;
use super::calls::MOST_TRIPS;
use super::generator::Generator;
use crate::kernel::Scalar::*;
use crate::tree::Node;

impl Generator {
    pub fn recurrence(&mut self) -> Node {
        match self.random.u8(..12) {
            0 | 1 => self.linear(),
            2 => self.running_limit(),
            3 | 4 => self.whole_sum(),
            5 => self.toggle(),
            6 => self.row_and_column(),
            7 => self.flag(),
            8 => self.run(),
            9 => self.extreme_of_three(),
            _ => self.dynamic_program(),
        }
    }

    /// Stores a value, so that each of its lanes counts.
    fn shown(&mut self, value: Value) -> Node {
        let target = self.target();
        Node::statement(format!("{} = $;", target.node), [self.fitted(value, &target).node])
    }

    fn with_update(&mut self, variable: Value, update: Node) -> Node {
        let mut statements = vec![update];
        if self.chance(0.7) {
            statements.insert(self.random.usize(..2), self.shown(variable));
        }
        Node::statement("{$}", [Node::sequence(statements)])
    }

    /// A hash, or a generator of random numbers.
    fn linear(&mut self) -> Node {
        let own = self.pick(&[U32, U32, U64, U8, I16]);
        let (state, ty) = (self.result(own, Value::named("k", own), ""), own.common(U32));
        let term = if self.chance(0.3) { self.constant() } else { self.load() };
        let forms = [
            "@ * 31 + $",
            "(@ << 5) + @ - $",
            "$ + (@ << 6) + (@ << 16) - @",
            "$ - @",
            "(@ + $) * 1664525",
            "@ * 2 + $",
            "@ + $",
        ];
        let update = format!("@ = {};", self.pick(&forms)).replace('@', &state.node.to_string());
        self.with_update(state, Node::statement(update, [term.integer().cast(ty).node]))
    }

    fn running_limit(&mut self) -> Node {
        let term = self.load().integer();
        let state = self.result(term.ty, Value::literal(77), "");
        let forms = ["@ = MIN(@, $);", "@ = MAX($, @);", "@ ^= $;", "@ |= $;", "@ &= $;"];
        let update = self.pick(&forms).replace('@', &state.node.to_string());
        self.with_update(state, Node::statement(update, [term.node]))
    }

    /// A sum that starts again under a condition.
    fn run(&mut self) -> Node {
        let ty = self.pick(&[U32, U64]);
        let state = self.result(ty, Value::named("k", ty), "");
        let forms =
            ["@ = $ ? $ : @ + $;", "if ($) @ += $; else @ = $;", "{ if ($) @ = $; @ += $; }"];
        let update = self.pick(&forms).replace('@', &state.node.to_string());
        let [first, second] = [(); 2].map(|()| self.load().integer().cast(ty).node);
        let update = Node::statement(update, [self.condition(), first, second]);
        self.with_update(state, update)
    }

    /// A row of an edit distance or of an alignment. Its terms may lie at the very end of `int`, where
    /// only the winner has room for the next step.
    fn dynamic_program(&mut self) -> Node {
        let (limit, sign, end) =
            self.pick(&[("MIN", "+", "2147483647"), ("MAX", "-", "-2147483647")]);
        let step = self.pick(&[0, 1, 3]);
        let bound = if sign == "+" { 2147483647 - step } else { -2147483647 + step };
        let first = self.pick(&["0".to_owned(), bound.to_string()]);
        let state = self.result(I32, Value::named(&first, I32), "");
        let bounded = format!("{limit}($, {bound})");
        let forms = [
            format!("@ = {limit}(@ {sign} {step}, $ ? {bounded} : {bound});"),
            format!("@ = $ ? {bounded} : {limit}(@ {sign} {step}, {bound});"),
            format!("@ = {limit}({limit}(@, $ ? {end} : $) {sign} {step}, {bound});"),
        ];
        let update = self.pick(&forms).replace('@', &state.node.to_string());
        let update =
            Node::statement(update, [self.condition(), self.load().integer().cast(I32).node]);
        self.with_update(state, update)
    }

    /// The least, greatest or middle one of three, or a near miss of those.
    fn extreme_of_three(&mut self) -> Node {
        let forms = [
            "x < y ? (x < z ? x : z) : (y < z ? y : z)",
            "x >= y && x >= z ? x : y >= z ? y : z",
            "x < y && x < z ? x : y < x && y < z ? y : z",
            "x < y ? (y < z ? y : x < z ? z : x) : (x < z ? x : y < z ? z : y)",
            "x > y ? (x > z ? x : z) : (y < z ? y : z)",
        ];
        let (form, name) = (self.pick(&forms), self.fresh_name("t"));
        let [x, y, z] = [(); 3].map(|()| self.load().integer().cast(I32).node);
        let shown = self.shown(Value::named(&name, I32));
        let text = format!(
            "{{ int {name}; {{ int x_ = $, y_ = $, z_ = $; {name} = {}; }} $ }}",
            form.replace('x', "x_").replace('y', "y_").replace('z', "z_")
        );
        Node::statement(text, [x, y, z, shown])
    }

    /// Its first value may be no whole number, or near the end of those that the type holds.
    fn whole_sum(&mut self) -> Node {
        let ty = self.pick(&[F32, F64]);
        let firsts = ["0", "0", "-0.0", "0.3", "k", "8388000", "16777000", "9007199254740000.0"];
        let first = Value::named(self.pick(&firsts), ty);
        let (sum, narrow) = (self.result(ty, first, "").node, self.pick(&[I8, U8, I16, I32]));
        let term = self.load().integer().cast(narrow).cast(ty).node;
        match self.random.u8(..4) {
            0 => Node::statement(format!("{sum} -= $ * $;"), [term.clone(), term]),
            1 => Node::statement(format!("if ($) {sum} += $;"), [self.condition(), term]),
            _ => Node::statement(format!("{sum} += $;"), [term]),
        }
    }

    fn toggle(&mut self) -> Node {
        let forms = [
            (F32, "@ = -@;"),
            (F64, "@ *= -1;"),
            (U32, "@ ^= k;"),
            (U32, "@ = 7 - @;"),
            (I32, "@ = !@;"),
        ];
        let ((ty, update), first) = (self.pick(&forms), self.pick(&["1", "0", "t"]));
        let state = self.result(ty, Value::named(first, ty), "");
        let update = Node::statement(update.replace('@', &state.node.to_string()), []);
        self.with_update(state, update)
    }

    /// Of a flat loop whose rows have a length that is known only at run time.
    fn row_and_column(&mut self) -> Node {
        let (operator, offset) = (self.pick(&["/", "%"]), self.pick(&["", " + t", " + 30"]));
        let (name, most) = (self.fresh_name("t"), i128::from(MOST_TRIPS) + 64);
        let value = Value::named(&name, I32).within(0, most);
        let declaration = format!("int {name} = (i{offset}) {operator} (w % 41 + 1);");
        let shown = self.shown(value);
        Node::statement(format!("{{ {declaration} $ }}"), [shown])
    }

    fn flag(&mut self) -> Node {
        if !self.has_flag {
            self.has_flag = true;
            self.row.before.push(Node::statement("int goes_on = 1;", []));
            self.row.after.push(Node::statement("keep(goes_on);", []));
        }
        Node::statement("if ($) goes_on = 0;", [self.rare_condition()])
    }
}
