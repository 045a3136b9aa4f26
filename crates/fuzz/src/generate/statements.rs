//! Statements, and imperfect nests of them.

use super::access::element;
use super::{Generator, Variable};
use crate::kernel::{Scalar, Shape};
use crate::tree::Node;

impl Generator {
    /// Assigns or updates a target with a value.
    pub(super) fn store(&mut self, target: Node, ty: Scalar, value: Node, updates: bool) -> Node {
        let template = match self.random.u8(..12) {
            // Keeps a recurrence on signed integers from overflowing.
            _ if ty.overflows() && !updates && self.chance(0.6) => "@ = $ % 1009;",
            _ if !updates => "@ = $;",
            0 => "@ -= $;",
            1 if ty.is_float() => "@ = @ * 0.5f + $;",
            1 => self.pick(&["@ ^= $;", "@ |= $;", "@ &= $;"]),
            2 => self.pick(&["@ = MAX(@, $);", "@ = MIN($, @);"]),
            3 if matches!(ty, Scalar::U32 | Scalar::U64) => "@ *= $ | 1;",
            _ if ty.overflows() && self.chance(0.6) => "@ += $ % 101;",
            _ => "@ += $;",
        };
        Node::statement(template.replace('@', &target.to_string()), [value])
    }

    pub(super) fn array_assignment(&mut self) -> Node {
        let array = self.some_array();
        let updates =
            self.chance(if (array.rank as usize) < self.inductions.len() { 0.75 } else { 0.25 });
        let depth = self.random.u32(1..3);
        let (target, value) = (self.access(&array, 0.15), self.value(array.element, depth));
        self.store(target, array.element, value, updates)
    }

    /// A store that seldom or never happens, at times to an array that has no other.
    fn clamp(&mut self) -> Node {
        let mut array = self.some_array();
        if self.arrays.len() < 8 && self.chance(0.7) {
            array = self.new_array(array.rank);
        }
        let forms = ["if (@ > 100) @ = $;", "if (-100 > @) @ = $;", "if (@ == 99) @ -= $;"];
        let (target, value) = (self.access(&array, 0.1), self.constant(array.element));
        Node::statement(self.pick(&forms).replace('@', &target.to_string()), [value])
    }

    fn scalar_assignment(&mut self) -> Node {
        let known = self.some_variable().filter(|_| self.chance(0.8));
        let Variable { name, ty } = known.unwrap_or_else(|| self.new_scalar());
        let (value, updates) = (self.value(ty, 1), self.chance(0.55));
        self.store(Node::text(name), ty, value, updates)
    }

    pub(super) fn local_declaration(&mut self) -> Node {
        let (name, ty) = (self.fresh_name("t"), self.some_type());
        let value = self.value(ty, 1);
        self.locals.push(Variable { name: name.clone(), ty });
        Node::statement(format!("{} {name} = $;", ty.c_name()), [value])
    }

    fn branch(&mut self, depth: usize) -> Node {
        let condition = self.condition();
        let arm = |generator: &mut Self| {
            let outer = generator.locals.len();
            let statements = generator.block(depth);
            generator.locals.truncate(outer);
            Node::sequence(statements)
        };
        let then = arm(self);
        match self.chance(0.4) {
            true => Node::statement("if ($) {$} else {$}", [condition, then, arm(self)]),
            false => Node::statement("if ($) {$}", [condition, then]),
        }
    }

    /// A loop with a walking pointer or a second induction variable, or one inside a helper.
    fn row_operation(&mut self) -> Option<Node> {
        let (to, from, size) = (self.some_array(), self.some_array(), self.size());
        if to.element != self.theme || from.element != self.theme || self.inductions.len() > 2 {
            return None;
        }
        let [to, from] = [to, from].map(|array| {
            let outer = self.inductions.last().map_or("1".into(), |it| it.name.clone());
            let mut subscripts = vec![Node::text(outer); array.rank as usize - 1];
            subscripts.push(Node::text(self.random.u8(..2).to_string()));
            format!("&{}", element(&array, subscripts))
        });
        self.deepest = self.deepest.max(self.inductions.len() + 1);
        let ty = self.theme.c_name();
        let text = match self.random.u8(..4) {
            0 => format!(
                "for ({ty} *x = {to}, *y = {from}, *end = x + {size}; x < end; x++) *x += *y++ / 2;"
            ),
            1 => format!(
                "{{\n{ty} *x = {to}, *y = {from};\nint left = {size};\nwhile (left--) *x++ -= *y++ / 4;\n}}"
            ),
            2 => format!(
                "for (int a = 0, b = 1; a < {size}; a++, b += 2) ({to})[a] = ({from})[b] / 2 + b;"
            ),
            _ => {
                let body = "for (int x = 0; x < count; x++) to[x] = to[x] / 2 + from[x] / 4;";
                let text = format!(
                    "static void helper_row_#(int count, T *to, T *from) {{\n  {body}\n}}\n"
                );
                self.define_helper("helper_row_", text);
                format!("helper_row_#({size}, {to}, {from});")
            }
        };
        Some(Node::statement(text, []))
    }

    fn update_by_reference(&mut self) -> Option<Node> {
        let array = self.some_array();
        let variable = self.some_variable().filter(|it| it.ty == self.theme && self.random.bool());
        let target = match variable {
            Some(variable) => Node::text(variable.name),
            None if array.element == self.theme => self.access(&array, 0.1),
            None => return None,
        };
        self.define_helper(
            "helper_add_",
            "static void helper_add_#(T *sum, T x) { *sum += x / 2; }\n".into(),
        );
        Some(Node::statement(format!("helper_add_#(&{target}, $);"), [self.value(self.theme, 1)]))
    }

    /// An array of the block that is written in one loop and read in the next.
    fn scratch_array(&mut self) -> Node {
        let (name, ty, size) = (self.fresh_name("scratch"), self.theme, self.size());
        let length = self.pick(&["w", "140"]);
        let induction = self.fresh_name("x");
        self.inductions.push(super::InductionVariable {
            name: induction.clone(),
            least: 0,
            most: Some(size.into()),
        });
        self.deepest = self.deepest.max(self.inductions.len());
        let header = format!("for (int {induction} = 0; {induction} < {size}; {induction}++)");
        let (produced, array) = (self.value(ty, 1), self.some_array());
        let index = self.pick(&[induction.clone(), format!("{size} - 1 - {induction}")]);
        let read =
            super::values::converted(Node::text(format!("{name}[{index}]")), ty, array.element);
        let (target, updates) = (self.access(&array, 0.1), self.random.bool());
        let consumer = Node::sequence(vec![self.store(target, array.element, read, updates)]);
        self.inductions.pop();
        let template = format!(
            "{} {name}[{length}];\n{header} {name}[{induction}] = $;\n{header} {{$}}",
            ty.c_name()
        );
        Node::statement(template, [produced, consumer])
    }

    /// Changes a variable that subscripts use, with or without a closed form.
    fn index_assignment(&mut self) -> Node {
        if self.indices.is_empty() {
            let (name, ty) = (self.fresh_name("at"), self.pick(&["int", "int", "long", "uint8_t"]));
            self.prologue.push(Node::statement(format!("{ty} {name} = 1;"), []));
            self.epilogue.push(Node::statement(format!("keep({name});"), []));
            self.indices.push(name);
        }
        let induction = self.some_induction().map_or("n".into(), |it| it.name);
        let forms = [
            "@ = ~;",
            "@ = ~ + 2;",
            "@ = 0;",
            "@ = (@ + 1) % 3;",
            "@ = !@;",
            "if (@ < m) @++;",
            "@ = MAX(@, ~);",
            "if ($) @ = ~;",
            "if (n > 1) n--;",
        ];
        let template = self.pick(&forms).replace('@', &self.indices[0]).replace('~', &induction);
        let conditions: Vec<_> = template.matches('$').map(|_| self.condition()).collect();
        Node::statement(template, conditions)
    }

    /// A `switch` that falls through, or a jump over a statement.
    fn jump(&mut self) -> Node {
        let [first, second] = [(); 2].map(|()| Node::sequence(vec![self.array_assignment()]));
        let label = self.fresh_name("skip");
        match (self.random.u8(..4), self.some_induction()) {
            (0, Some(induction)) => {
                let template =
                    format!("switch ({} % 3) {{\ncase 0: {{$}}\ncase 2: {{$}}\n}}", induction.name);
                Node::statement(template, [first, second])
            }
            (1 | 2, _) if self.may_continue => {
                Node::statement("if ($) {{$}continue; }", [self.condition(), first])
            }
            _ => Node::statement(
                format!("if ($) goto {label};\n{{$}}\n{label}: {{$}}"),
                [self.condition(), first, second],
            ),
        }
    }

    /// What keeps a loop out of a SCoP, or nearly so.
    fn obstacle(&mut self) -> Node {
        let array = self.some_array();
        let template = match self.random.u8(..5) {
            0 => "if ($) break;".into(),
            1 => "if ($) { keep(1); return; }".into(),
            2 => "if ($) keep(2);".into(),
            3 if array.shape != Shape::Global && array.rank == 1 => {
                format!("if ($) {}--;", element(&array, vec![Node::text("n")]))
            }
            _ => "if (w < 0 && $) abort();".into(),
        };
        Node::statement(template, [self.condition()])
    }

    pub(super) fn simple_statement(&mut self) -> Node {
        self.statements_left = self.statements_left.saturating_sub(1);
        let special = match self.random.u8(..20) {
            0..3 => Some(self.scalar_assignment()),
            3 | 4 if self.wild(1.0) => Some(self.scalar_assignment()),
            5 if self.chance(0.5) => self.row_operation(),
            6 if self.chance(0.5) => self.update_by_reference(),
            7 if self.inductions.len() < 3 && self.chance(0.4) => Some(self.scratch_array()),
            8 if !self.inductions.is_empty() && self.wild(0.6) => Some(self.obstacle()),
            9 | 10 if self.wild(1.0) => Some(self.index_assignment()),
            11 if self.wild(1.0) => Some(self.jump()),
            12 | 13 => Some(self.clamp()),
            _ => None,
        };
        special.unwrap_or_else(|| self.array_assignment())
    }

    /// Statements with up to `depth` more loops around them.
    pub(super) fn block(&mut self, depth: usize) -> Vec<Node> {
        let mut statements = Vec::new();
        let count = self.pick(&[1, 1, 1, 2, 2, 3]);
        let main = self.random.usize(..count);
        for position in 0..count {
            if position != main && self.statements_left == 0 {
                continue;
            }
            if self.chance(0.12) {
                statements.push(self.local_declaration());
            }
            statements.push(
                if self.statements_left > 1 && (self.chance(0.05) || self.wild(0.15)) {
                    self.statements_left -= 1;
                    self.branch(if position == main { depth } else { 0 })
                } else if depth > 0 && (position == main || self.chance(0.4)) {
                    let size = self.size();
                    self.loop_over(size, |generator| generator.block(depth - 1))
                } else {
                    self.simple_statement()
                },
            );
        }
        statements
    }
}
