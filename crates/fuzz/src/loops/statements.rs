//! The grammar of statements.

use super::access::Role;
use super::arithmetic::Value;
use super::generator::{Feature, Generator, Variable};
use crate::kernel::Scalar;
use crate::tree::Node;

type Production = fn(&mut Generator) -> Node;

/// Those that hold no other statements.
const SIMPLE: [(Feature, Production); 5] = [
    (Feature::Reductions, Generator::reduction),
    (Feature::Selections, Generator::selection),
    (Feature::Exits, Generator::exit),
    (Feature::Recurrences, Generator::recurrence),
    (Feature::Inductions, Generator::compress_or_expand),
];

const COMPOUND: [(Feature, Production); 5] = [
    (Feature::Branches, Generator::branch),
    (Feature::Switches, Generator::switch),
    (Feature::Gotos, Generator::labelled_blocks),
    (Feature::InnerLoops, Generator::inner_loop),
    (Feature::Groups, Generator::group),
];

impl Generator {
    /// Has a statement of each of the kernel's features, and some effect.
    pub fn loop_body(&mut self) -> Vec<Node> {
        let mut productions = self.enabled(&[&SIMPLE[..], &COMPOUND].concat());
        let results = [Feature::Reductions, Feature::Selections, Feature::Recurrences];
        let has_result = results.into_iter().any(|it| self.has(it));
        let may_store_nothing = has_result || self.has(Feature::Exits) || self.has(Feature::Groups);
        if !may_store_nothing || self.chance(0.3) {
            productions.push(Generator::store);
        }
        if self.uses(Feature::Dependences, 0.6) {
            productions.push(Generator::store);
        }
        if self.uses(Feature::RunTimeStrides, 0.3) {
            productions = vec![|this| this.over_channels().unwrap_or_else(|| this.store())];
        }
        self.random.shuffle(&mut productions);
        let mut statements = Vec::new();
        for production in productions {
            while self.chance(0.3) {
                statements.push(if self.chance(0.7) {
                    self.declaration()
                } else {
                    self.statement()
                });
            }
            statements.push(production(self));
        }
        statements
    }

    fn enabled(&self, productions: &[(Feature, Production)]) -> Vec<Production> {
        productions.iter().filter(|it| self.has(it.0)).map(|it| it.1).collect()
    }

    fn statement(&mut self) -> Node {
        let mut productions = self.enabled(&SIMPLE);
        productions.extend([Generator::store as Production, Generator::assignment]);
        if self.statements_left > 1 {
            productions.extend(self.enabled(&COMPOUND));
        }
        if !self.labels_ahead.is_empty() {
            productions.push(Generator::jump);
        }
        self.statements_left = self.statements_left.saturating_sub(1);
        self.pick(&productions)(self)
    }

    /// The statements of a scope.
    fn block(&mut self) -> Node {
        let outer = self.variables.len();
        let mut statements = Vec::from_iter(self.chance(0.15).then(|| self.declaration()));
        statements.push(self.statement());
        while self.statements_left > 0 && self.chance(0.25) {
            statements.push(self.statement());
        }
        self.variables.truncate(outer);
        Node::sequence(statements)
    }

    fn declaration(&mut self) -> Node {
        let (value, is_assignable) = (self.value(), self.chance(0.4));
        self.declare(value, is_assignable)
    }

    fn declare(&mut self, value: Value, is_assignable: bool) -> Node {
        let ty = if self.chance(0.7) { value.ty } else { self.some_type() };
        let (name, value) =
            (self.fresh_name("t"), if ty.is_float() { value } else { value.integer() });
        let variable = match Value::named(&name, ty) {
            variable if !is_assignable => variable.within(value.low, value.high),
            variable if ty.overflows() && value.fits(-32768, 32767) => {
                variable.within(-32768, 32767)
            }
            variable => variable,
        };
        self.variables.push(Variable { value: variable, is_assignable });
        Node::statement(format!("{} {name} = $;", ty.c_name()), [value.node])
    }

    fn store(&mut self) -> Node {
        let target = self.target();
        self.assign(target)
    }

    fn assignment(&mut self) -> Node {
        let assignable = self.variables.iter().filter(|it| it.is_assignable);
        let places: Vec<_> = assignable.map(|it| it.value.clone()).collect();
        let place = if places.is_empty() { self.target() } else { self.pick(&places) };
        self.assign(place)
    }

    fn assign(&mut self, place: Value) -> Node {
        let mut value = self.value();
        if self.chance(0.25) {
            let operator = self.pick(&["+", "+", "-", "*"]);
            let is_whole_type = (place.low, place.high) == place.ty.limits();
            let is_defined = !value.ty.is_float() && !place.may_overflow(operator, &value);
            if place.ty.is_float() || is_whole_type && is_defined {
                return Node::statement(format!("{} {operator}= $;", place.node), [value.node]);
            }
            value = place.clone().apply(operator, value);
        }
        Node::statement(format!("{} = $;", place.node), [self.fitted(value, &place).node])
    }

    fn branch(&mut self) -> Node {
        let condition = self.condition();
        match self.random.u8(..8) {
            0 if self.header.may_continue() && self.inner_trips.is_none() => {
                Node::statement("if ($) continue;", [condition])
            }
            ..3 => Node::statement("if ($) {$}", [condition, self.block()]),
            3 | 4 => {
                let target = self.target();
                let [then, otherwise] =
                    [(); 2].map(|()| Node::sequence(vec![self.assign(target.clone())]));
                Node::statement("if ($) {$} else {$}", [condition, then, otherwise])
            }
            5 => {
                let children =
                    [condition, self.block(), self.condition(), self.block(), self.block()];
                Node::statement("if ($) {$} else if ($) {$} else {$}", children)
            }
            _ => Node::statement("if ($) {$} else {$}", [condition, self.block(), self.block()]),
        }
    }

    fn switch(&mut self) -> Node {
        let selector = match self.random.u8(..6) {
            0 => Value::named("t", Scalar::I32),
            1 => self.header.induction().divide("%", 3),
            2 | 3 => self.load().integer(),
            _ => self.expression(1).integer().apply("&", Value::literal(self.pick(&[3, 7]))),
        };
        let mut labels =
            ["0", "1", "2", "3", "4", "5", "7", "-1", "64"].map(|it| format!("case {it}:"));
        let in_order = self.pick(&[0, 6]);
        self.random.shuffle(&mut labels[in_order..]);
        let mut labels = labels[..self.random.usize(2..8)].to_vec();
        if self.chance(0.6) {
            labels.insert(self.random.usize(..=labels.len()), "default:".into());
        }
        let (mut template, mut children) = (String::from("switch ($) {"), vec![selector.node]);
        for (position, label) in labels.iter().enumerate() {
            template += &format!("\n{label}");
            if position + 1 == labels.len() || children.len() < 5 && self.chance(0.7) {
                template += if self.chance(0.8) { " {$} break;" } else { " {$}" };
                children.push(self.block());
            }
        }
        Node::statement(template + "\n}", children)
    }

    /// Blocks in a row, any of which may jump to a later one: any graph without cycles.
    fn labelled_blocks(&mut self) -> Node {
        let labels: Vec<_> = (0..self.random.u8(1..4)).map(|_| self.fresh_name("L")).collect();
        self.labels_ahead.extend(labels.iter().rev().cloned());
        let (mut template, mut children) = (String::new(), Vec::new());
        for (position, label) in labels.iter().enumerate() {
            let later = &labels[position + 1..];
            template += &format!("if ($) goto {};\n{{$}}\n", self.pick(&labels[position..]));
            children.extend([self.condition(), self.block()]);
            if !later.is_empty() && self.chance(0.4) {
                template += &format!("goto {};\n", self.pick(later));
            }
            template += &format!("{label}:;\n");
            self.labels_ahead.pop();
        }
        Node::statement(template.trim_end(), children)
    }

    fn jump(&mut self) -> Node {
        let label = self.pick(&self.labels_ahead.clone());
        Node::statement(format!("if ($) goto {label};"), [self.condition()])
    }

    fn exit(&mut self) -> Node {
        let (condition, outer) = (self.rare_condition(), self.variables.len());
        let notes = (0..self.pick(&[0, 1, 1, 2])).map(|_| self.payload()).collect();
        self.variables.truncate(outer);
        let leave =
            self.pick(&["break;", "break;", "break;", "goto done;", "{ keep(i); return; }"]);
        Node::statement(format!("if ($) {{{{$}} {leave}}}"), [condition, Node::sequence(notes)])
    }

    fn compress_or_expand(&mut self) -> Node {
        let role = self.pick(&[Role::Input, Role::Output]);
        let Some(element) = self.random.bool().then(|| self.at_cursor(role)).flatten() else {
            return self.store();
        };
        // The element is named once, since naming it advances the cursor.
        let (name, ty) = (self.fresh_name("t"), element.ty.c_name());
        let own = Value { node: Node::text(&name), ..element.clone() };
        let (template, value) = if role == Role::Output {
            let value = self.value();
            (format!("if ($) {} = $;", element.node), self.fitted(value, &element))
        } else {
            let target = self.target();
            let template =
                format!("if ($) {{ {ty} {name} = {}; {} = $; }}", element.node, target.node);
            (template, self.fitted(own, &target))
        };
        Node::statement(template, [self.condition(), value.node])
    }

    /// Its trip count is fixed, the same in all lanes, or a lane's own.
    fn inner_loop(&mut self) -> Node {
        if self.inner_trips.is_some() {
            return self.assignment();
        }
        let (outer, first) = (self.variables.len(), self.load());
        let state = self.declare(first, true);
        let state_value = self.variables[outer].value.clone();
        let (trips, limit) = (self.pick(&[2, 3, 4, 4, 8]), self.load().integer().node);
        let (setup, test, step) = match self.random.u8(..6) {
            0 => (String::new(), format!("j < {trips}"), ""),
            1 => (String::new(), format!("j < MIN(t, {trips})"), ""),
            2 => (format!("unsigned u = {limit}; "), format!("u && j < {trips}"), ", u /= 4"),
            3 => {
                let bound = self.constant_like(state_value.ty);
                let holds = state_value.compare(self.pick(&["<", ">", "!="]), &bound);
                (String::new(), format!("j < {trips} && {holds}"), "")
            }
            _ => (format!("int u = {limit} % {}; ", trips + 1), "j < u".into(), ""),
        };
        let induction = Value::named("j", Scalar::I32).within(0, trips.into());
        self.variables.push(Variable { value: induction, is_assignable: false });
        self.inner_trips = Some(trips);
        let next = state_value.clone().apply(self.pick(&["+", "+", "*", "-"]), self.value());
        let next = self.fitted(next, &state_value).node;
        let mut body = vec![Node::statement(format!("{} = $;", state_value.node), [next])];
        if self.chance(0.3) {
            body.push(self.statement());
        }
        if self.chance(0.2) {
            body.push(Node::statement("if ($) break;", [self.condition()]));
        }
        self.inner_trips = None;
        self.variables.truncate(outer);
        let target = self.target();
        let result = self.fitted(state_value, &target).node;
        // The body is wrapped, so that shrinking cannot lift it out of the loop.
        let template =
            format!("{{ $\n{setup}for (int j = 0; {test}; j++{step}) $\n{} = $; }}", target.node);
        Node::statement(template, [state, Node::statement("{$}", [Node::sequence(body)]), result])
    }

    /// One statement for each channel. All are drawn from the same random numbers, so they are alike
    /// but for their channels, some signs and some constants.
    fn group(&mut self) -> Node {
        let (random, outer) = (self.random.fork(), self.variables.len());
        let (kind, left_out) = (self.random.u8(..8), self.random.u32(..12 * self.channels));
        let resumed = self.random.clone();
        let (mut values, mut stores) = (Vec::new(), Vec::new());
        for lane in (0..self.channels).filter(|&lane| lane != left_out) {
            (self.lane, self.random) = (Some(lane), random.clone());
            match kind {
                0 => stores.push(self.reduction()),
                // All loads come before all stores, as in a butterfly that works in place.
                1..4 => {
                    let value = self.value();
                    values.push(self.declare(value, false));
                    let (own, target) = (self.variables.remove(outer).value, self.target());
                    let own = self.fitted(own, &target).node;
                    stores.push(Node::statement(format!("{} = $;", target.node), [own]));
                }
                _ => stores.push(self.store()),
            }
        }
        (self.lane, self.random) = (None, resumed);
        if self.chance(0.2) {
            self.random.shuffle(&mut stores);
        }
        Node::statement("{$}", [Node::sequence([values, stores].concat())])
    }
}
