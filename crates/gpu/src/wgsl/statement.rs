//! Statements. WGSL has no `goto` and its cases do not fall through, so every construct that a jump
//! can leave is a loop, and a jump out of several sets a flag that each of them passes on.

use scoplab_ir::{Expr, Label, Loop, LoopForm, Place, Span, Statement, StatementKind, Switch};

use super::expr::{Packed, integer};
use super::{Printer, type_name};
use crate::ir::{any_statement, definition, unwrapped};
use crate::is_barrier;
use crate::text::{Code, Precedence};

pub struct Target {
    label: Label,
    /// The flags that ask for a `break` and for a `continue`, where an inner construct may.
    flags: [Option<String>; 2],
}

fn jumps(label: Label) -> [StatementKind; 2] {
    [StatementKind::Break(label), StatementKind::Continue(label)]
}

fn label_of(statement: &Statement) -> Option<Label> {
    match &statement.kind {
        StatementKind::Loop(source) => Some(source.label),
        StatementKind::Switch(switch) => Some(switch.label),
        StatementKind::Block(label, _) => *label,
        _ => None,
    }
}

impl Printer<'_> {
    pub(super) fn block(&mut self, mut rest: &[Statement]) {
        while let Some((first, others)) = rest.split_first() {
            rest = others;
            let Some((variable, value)) = definition(first, others) else {
                self.statement(first);
                continue;
            };
            rest = &others[1..];
            let assigns = |it: &Statement| matches!(&it.kind, StatementKind::Assign(place, _) if place.as_variable() == Some(variable));
            let keyword =
                if rest.iter().any(|it| any_statement(it, &assigns)) { "var" } else { "let" };
            let value = self.value(value).text;
            let name = self.out.bind(variable, &self.kernel.body.variables[variable].name);
            self.out.line(others[0].span, format!("{keyword} {name} = {value};"));
        }
    }

    fn braced(&mut self, span: Span, opening: impl AsRef<str>, block: &[Statement]) {
        let scope = self.out.open(span, opening);
        self.block(unwrapped(block));
        self.out.close(span, scope, "}");
    }

    fn statement(&mut self, statement: &Statement) {
        let span = statement.span;
        match &statement.kind {
            _ if is_barrier(statement) => self.out.line(span, "workgroupBarrier();"),
            _ if let Some(label) = label_of(statement) => self.target(label, statement),
            StatementKind::Declare(id) => {
                let variable = &self.kernel.body.variables[*id];
                let name = self.out.bind(*id, &variable.name);
                self.out.line(span, format!("var {name}: {};", type_name(&variable.ty)));
            }
            StatementKind::Assign(place, value) => self.assign(place, value, span),
            StatementKind::If(condition, then, otherwise) => {
                let condition = self.test(condition).text;
                let scope = self.out.open(span, format!("if {condition} {{"));
                self.block(unwrapped(then));
                if !otherwise.is_empty() {
                    self.out.otherwise(span, scope);
                    self.block(unwrapped(otherwise));
                }
                self.out.close(span, scope, "}");
            }
            StatementKind::Counted(counted) => {
                let (start, end) =
                    (self.value(&counted.start).text, self.value(&counted.end).at(Precedence::Sum));
                let scope = self.out.scope();
                let name = self
                    .out
                    .bind(counted.induction, &self.kernel.body.variables[counted.induction].name);
                let step =
                    if counted.step == 1 { "++".into() } else { format!(" += {}", counted.step) };
                self.braced(
                    span,
                    format!("for (var {name} = {start}; {name} < {end}; {name}{step}) {{"),
                    &counted.body,
                );
                self.out.forget(scope);
            }
            StatementKind::Block(_, block) => self.braced(span, "{", block),
            StatementKind::Break(label) | StatementKind::Continue(label) => {
                let which = usize::from(matches!(statement.kind, StatementKind::Continue(_)));
                let at = self.targets.iter().rposition(|it| it.label == *label).unwrap_or(0);
                match &self.targets[at].flags[which] {
                    Some(flag) if at + 1 < self.targets.len() => {
                        self.out.line(span, format!("{flag} = true;\nbreak;"))
                    }
                    _ => self.out.line(span, ["break;", "continue;"][which]),
                }
            }
            _ => {}
        }
    }

    fn assign(&mut self, place: &Place, value: &Expr, span: Span) {
        let value = self.value(value);
        let Some(Packed { word, shift, bits }) = self.packed(place) else {
            let target = self.place(place);
            return self.out.line(span, format!("{target} = {};", value.text));
        };
        // Other threads may store to the same word meanwhile.
        let scope = self.out.open(span, "{");
        let [new, at, by] = ["bits", "word", "shift"].map(|name| self.out.fresh(name));
        let (value, mask) = (Code::call("i32", [value]).text, (1 << bits) - 1);
        self.out.line(
            span,
            format!(
                "let {new} = {value} & {mask};\nlet {at} = &{word};\nlet {by} = {};",
                shift.text
            ),
        );
        self.out.line(
            span,
            format!("atomicAnd({at}, ~({mask}u << {by}));\natomicOr({at}, u32({new}) << {by});"),
        );
        self.out.close(span, scope, "}");
    }

    fn target(&mut self, label: Label, construct: &Statement) {
        let span = construct.span;
        let flags = jumps(label).map(|jump| {
            let holds_jump = |inner: &Statement| {
                label_of(inner).is_some_and(|own| own != label)
                    && any_statement(inner, &|it| it.kind == jump)
            };
            any_statement(construct, &holds_jump).then(|| self.out.fresh("leaves"))
        });
        flags.iter().flatten().for_each(|flag| self.out.line(span, format!("var {flag} = false;")));
        self.targets.push(Target { label, flags });
        match &construct.kind {
            StatementKind::Loop(source) => self.source_loop(source, span),
            StatementKind::Switch(switch) => self.once(span, &mut |this| this.switch(switch, span)),
            StatementKind::Block(_, block) => {
                self.once(span, &mut |this| this.braced(span, "{", block))
            }
            _ => {}
        }
        self.targets.pop();
        for (at, outer) in self.targets.iter().enumerate() {
            for (which, jump) in jumps(outer.label).into_iter().enumerate() {
                let Some(flag) = outer.flags[which]
                    .as_ref()
                    .filter(|_| any_statement(construct, &|it| it.kind == jump))
                else {
                    continue;
                };
                let arrives = which == 1 && at + 1 == self.targets.len();
                let action =
                    if arrives { format!("{flag} = false; continue;") } else { "break;".into() };
                self.out.line(span, format!("if {flag} {{ {action} }}"));
            }
        }
    }

    fn once(&mut self, span: Span, inside: &mut dyn FnMut(&mut Self)) {
        let scope = self.out.open(span, "loop {");
        inside(self);
        self.out.line(span, "continuing { break if true; }");
        self.out.close(span, scope, "}");
    }

    /// The step comes first in every iteration but the first, so that `continue` needs no label.
    fn source_loop(&mut self, source: &Loop, span: Span) {
        let later = self.out.fresh("is_later");
        let scope =
            self.out.open(source.header, format!("for (var {later} = false;; {later} = true) {{"));
        let test = |this: &mut Self| {
            this.block(&source.prelude);
            let fails = Code::prefix("!", this.test(&source.condition)).text;
            this.out.line(source.condition.span, format!("if {fails} {{ break; }}"));
        };
        let inner = self.out.open(source.header, format!("if {later} {{"));
        self.block(&source.step);
        if source.form == LoopForm::Do {
            test(self);
        }
        self.out.close(source.header, inner, "}");
        if source.form != LoopForm::Do {
            test(self);
        }
        self.block(&source.body);
        self.out.close(span, scope, "}");
    }

    /// Finds the first arm to run, and then runs each from there on.
    fn switch(&mut self, switch: &Switch, span: Span) {
        let (value, first) = (self.value(&switch.value).text, self.out.fresh("arm"));
        let default =
            switch.arms.iter().position(|arm| arm.is_default).unwrap_or(switch.arms.len());
        self.out.line(span, format!("var {first} = {default};"));
        let scope = self.out.open(span, format!("switch {value} {{"));
        for (at, arm) in switch.arms.iter().enumerate().filter(|(_, arm)| !arm.values.is_empty()) {
            let values: Vec<_> =
                arm.values.iter().map(|&it| integer(it, &switch.value.ty).text).collect();
            self.out.line(span, format!("case {} {{ {first} = {at}; }}", values.join(", ")));
        }
        self.out.line(span, "default {}");
        self.out.close(span, scope, "}");
        for (at, arm) in switch.arms.iter().enumerate() {
            self.braced(span, format!("if {first} <= {at} {{"), &arm.body);
        }
    }
}
