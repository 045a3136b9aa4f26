//! Statements other than loops, and the jumps out of them.

use super::expr::{Precedence, binary_operator};
use super::uses::Uses;
use super::{Printer, attributes, literal};
use crate::{
    Call, Callee, Expr, ExprKind, IntType, Label, Place, Span, Statement, StatementKind, Switch,
    Type, VarId, Variable, VariadicOp, Versioned,
};

/// What C's own `break` and `continue` do inside a construct.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Construct {
    Block,
    Switch,
    Loop,
    /// A loop whose step is printed in its body, so that `continue` would skip it.
    OpenLoop,
}

/// An enclosing construct, with the labels that `goto`s have asked of it.
pub(super) struct JumpTarget {
    label: Label,
    construct: Construct,
    after: Option<String>,
    next: Option<String>,
}

/// The place that an assignment or a call writes.
pub(super) fn target(statement: &Statement) -> Option<&Place> {
    match &statement.kind {
        StatementKind::Assign(place, _) => Some(place),
        StatementKind::Call(call) => call.result.as_ref(),
        _ => None,
    }
}

/// Whether `statement` can be the initializer in the declaration of `variable`.
pub(super) fn initializes(statement: &Statement, variable: VarId) -> bool {
    target(statement).is_some_and(|place| !place.volatile && place.as_variable() == Some(variable))
}

fn declares(block: &[Statement]) -> bool {
    block.iter().any(|statement| matches!(statement.kind, StatementKind::Declare(_)))
}

impl Printer<'_> {
    pub(super) fn block(&mut self, mut rest: &[Statement]) {
        while let Some(first) = rest.first() {
            let count = match (&first.kind, rest.get(1)) {
                _ if let count @ 1.. = self.in_lanes(rest) => count,
                _ if let Some(header) = self.for_loop(rest).filter(|_| self.lockstep.is_none()) => {
                    self.source_loop(
                        header.source_loop,
                        header.start,
                        rest[header.start.len()].span,
                    );
                    header.start.len() + 1
                }
                (StatementKind::Declare(variable), Some(next)) if initializes(next, *variable) => {
                    let text = self.initialized(*variable, next);
                    self.line(next.span, text + ";");
                    2
                }
                _ => {
                    self.statement(first);
                    1
                }
            };
            rest = &rest[count..];
        }
    }

    /// Prints all that stands between a pair of braces, where a lone scope needs none of its own.
    pub(super) fn whole_block(&mut self, block: &[Statement]) {
        match block {
            [Statement { kind: StatementKind::Block(None, inner), .. }] => self.whole_block(inner),
            _ => self.block(block),
        }
    }

    /// Prints a block that needs braces only to end the life of its variables.
    pub(super) fn scope(&mut self, block: &[Statement], span: Span) {
        let is_one_loop = self.for_loop(block).is_some_and(|h| h.start.len() + 1 == block.len());
        if is_one_loop || !declares(block) {
            return self.block(block);
        }
        self.line(span, "{");
        self.indented(|printer| printer.block(block));
        self.close(span);
    }

    pub(super) fn close(&mut self, span: Span) {
        self.line(Span { start: span.end.saturating_sub(1).max(span.start), ..span }, "}");
    }

    fn statement(&mut self, statement: &Statement) {
        let span = statement.span;
        match &statement.kind {
            StatementKind::Declare(variable) => {
                let text = self.variable_declaration(*variable);
                self.line(span, text + ";");
            }
            StatementKind::Call(call @ Call { result: Some(result), .. })
                if !self.is_expression(statement) =>
            {
                let name = self.locals.new_name("result");
                let (declaration, value) = (self.declaration(&result.ty, &name), self.call(call));
                let target = self.access(result).text;
                self.line(span, format!("{{ {declaration} = {value}; {target} = {name}; }}"));
            }
            StatementKind::Assign(..) | StatementKind::Zero(_) | StatementKind::Call(_) => {
                self.line(span, self.effect(statement) + ";");
            }
            StatementKind::If(condition, then, otherwise) => {
                self.branch("", condition, then, otherwise);
                self.close(span);
            }
            StatementKind::Loop(source_loop) => self.source_loop(source_loop, &[], span),
            StatementKind::Counted(counted) => self.counted_loop(counted, span),
            StatementKind::Switch(switch) => self.switch(switch, span),
            StatementKind::Block(None, block) => self.scope(block, span),
            StatementKind::Block(Some(label), block) => {
                self.jump_target(*label, Construct::Block, span, |p| p.scope(block, span));
            }
            StatementKind::Break(label) => self.jump(*label, false, span),
            StatementKind::Continue(label) => self.jump(*label, true, span),
            StatementKind::Return(None) => self.line(span, "return;"),
            StatementKind::Return(Some(value)) => {
                self.line(span, format!("return {};", self.converted(value).text));
            }
            StatementKind::Pragma(text) => match text.trim() {
                text @ ("scop" | "endscop") => self.line(span, format!("#pragma {text}")),
                // It may name variables that have been renamed or are gone.
                text => self.comment(span, &format!("#pragma {text}")),
            },
            StatementKind::Versioned(versioned) => self.versioned(versioned, span),
        }
    }

    /// Declares `variable`, without the semicolon.
    pub(super) fn variable_declaration(&mut self, variable: VarId) -> String {
        let name = self.bind(variable);
        let Variable { ty, alignment, .. } = &self.body.variables[variable];
        let unused = if self.locals.unread.contains(&variable) { attributes::UNUSED } else { "" };
        attributes::aligned(*alignment) + unused + &self.declaration(ty, &name)
    }

    /// `int x = value`, from a statement that [`initializes`] the variable.
    pub(super) fn initialized(&mut self, variable: VarId, statement: &Statement) -> String {
        let declaration = self.variable_declaration(variable);
        match &statement.kind {
            StatementKind::Assign(_, value) => {
                format!("{declaration} = {}", self.converted(value).text)
            }
            StatementKind::Call(call) => format!("{declaration} = {}", self.call(call)),
            _ => declaration,
        }
    }

    /// Whether [`Self::effect`] can print the statement. C may work out the address of a call's
    /// result before the call, so that address must not depend on the call.
    pub(super) fn is_expression(&self, statement: &Statement) -> bool {
        match &statement.kind {
            StatementKind::Call(Call { result: Some(result), .. }) => {
                let mut uses = Uses::of_place(result);
                if let Some(root) = result.root().as_variable() {
                    uses.variables.remove(&root);
                }
                !uses.reads_memory && uses.variables.is_disjoint(&self.addressed)
            }
            StatementKind::Assign(..) | StatementKind::Zero(_) | StatementKind::Call(_) => true,
            _ => false,
        }
    }

    pub(super) fn effect(&self, statement: &Statement) -> String {
        match &statement.kind {
            StatementKind::Assign(place, value) => self.assignment(place, value),
            StatementKind::Zero(place) => {
                let text = self.place(place).at(Precedence::Unary);
                format!("memset(&{text}, 0, sizeof {text})")
            }
            StatementKind::Call(call) => match &call.result {
                Some(result) => format!("{} = {}", self.access(result).text, self.call(call)),
                None => self.call(call),
            },
            _ => String::new(),
        }
    }

    fn assignment(&self, place: &Place, value: &Expr) -> String {
        let target = self.access(place);
        let operation = match &value.kind {
            ExprKind::Cast(operand) if !value.ty.is_pointer() && !operand.ty.is_pointer() => {
                operand
            }
            _ => value,
        };
        let update = match &operation.kind {
            ExprKind::Binary(op, left, right) => binary_operator(*op).map(|(operator, _)| {
                let (left, right) = self.operands(*op, left, right);
                (left, operator, right)
            }),
            ExprKind::PointerAdd(pointer, offset) => {
                let (operator, offset) = self.signed_offset(offset);
                Some((self.exact(pointer), operator, offset))
            }
            _ => None,
        };
        match update.filter(|(left, ..)| left.text == target.text) {
            Some((_, operator @ ("+" | "-"), right)) if right.text == "1" => {
                format!("{}{operator}{operator}", target.at(Precedence::Postfix))
            }
            Some((_, operator, right)) => format!("{} {operator}= {}", target.text, right.text),
            None => format!("{} = {}", target.text, self.converted(value).text),
        }
    }

    fn call(&self, call: &Call) -> String {
        let (callee, fixed, in_library) = match &call.callee {
            Callee::Direct(id) => {
                let fixed = self.program.functions[*id].signature.parameters.len();
                (self.function_name(*id), fixed, self.is_from_header(*id))
            }
            Callee::Indirect(pointer) => {
                let fixed = match pointer.ty.element() {
                    Some(Type::Function(signature)) => signature.parameters.len(),
                    _ => 0,
                };
                (self.exact(pointer).at(Precedence::Postfix), fixed, false)
            }
            Callee::Variadic(op) => return self.variadic(*op, call),
        };
        let argument = |(position, value): (usize, &Expr)| match value.ty.element() {
            _ if position >= fixed => self.variadic_argument(value),
            // The comparisons of `qsort` and `bsearch` lost their qualifiers with all other types.
            Some(Type::Function(signature)) if in_library && signature.parameters.len() == 2 => {
                let value = self.exact(value).at(Precedence::Unary);
                format!("(int (*)(const void *, const void *)){value}")
            }
            // The program declared the function itself, with its own copy of the library's record.
            Some(Type::Record(id)) if in_library && !self.is_in_header(*id) => {
                format!("(void *){}", self.exact(value).at(Precedence::Unary))
            }
            _ => self.converted(value).text,
        };
        let arguments: Vec<String> = call.arguments.iter().enumerate().map(argument).collect();
        format!("{callee}({})", arguments.join(", "))
    }

    fn variadic(&self, op: VariadicOp, call: &Call) -> String {
        let lists = call.arguments.iter().map(|list| self.exact(list).text);
        let last = self.body.parameters.last().filter(|_| op == VariadicOp::Start);
        let arguments: Vec<String> = (lists.chain(last.map(|&last| self.variable_name(last))))
            .chain(call.result.iter().map(|result| match self.declaration(&result.ty, "") {
                ty if ty.contains('(') => format!("__typeof__({ty})"),
                ty => ty,
            }))
            .collect();
        format!("{}({})", op.name(), arguments.join(", "))
    }

    fn variadic_argument(&self, value: &Expr) -> String {
        match &value.kind {
            ExprKind::Cast(operand) if value.ty == Type::DOUBLE && operand.ty == Type::FLOAT => {
                self.exact(operand).text
            }
            _ => self.promoted(value).text,
        }
    }

    /// Prints an `if` and its chain of `else if`s, without the last brace.
    fn branch(&mut self, lead: &str, condition: &Expr, then: &[Statement], rest: &[Statement]) {
        self.open_if(lead, condition, condition.span);
        self.indented(|printer| printer.block(then));
        match rest {
            [] => {}
            [Statement { kind: StatementKind::If(condition, then, rest), .. }] => {
                self.branch("} else ", condition, then, rest);
            }
            _ => {
                self.line(condition.span, "} else {");
                self.indented(|printer| printer.block(rest));
            }
        }
    }

    /// A long conjunction gets a line for each of its parts.
    fn open_if(&mut self, lead: &str, condition: &Expr, span: Span) {
        let mut text = self.value(condition).text;
        if text.len() > 80 {
            text = break_conjunction(&text, &format!("\n{}    ", "  ".repeat(self.depth)));
        }
        self.line(span, format!("{lead}if ({text}) {{"));
    }

    fn versioned(&mut self, versioned: &Versioned, span: Span) {
        if versioned.check.as_int().is_some_and(|value| value != 0) {
            self.comment(span, "Optimized loops.");
            return self.scope(&versioned.optimized, span);
        }
        self.comment(span, "Optimized loops, where the optimizer's assumptions hold.");
        self.open_if("", &versioned.check, span);
        self.indented(|printer| printer.block(&versioned.optimized));
        self.line(span, "} else {");
        self.indented(|printer| {
            printer.comment(span, "The loops as written.");
            printer.block(&versioned.original);
        });
        self.close(span);
    }

    fn switch(&mut self, switch: &Switch, span: Span) {
        let ty = switch.value.ty.as_int().unwrap_or(IntType::I32);
        self.jump_target(switch.label, Construct::Switch, span, |printer| {
            let value = printer.promoted(&switch.value).text;
            printer.line(switch.value.span, format!("switch ({value}) {{"));
            for arm in &switch.arms {
                let span = arm.body.first().map_or(span, |first| first.span);
                for &value in &arm.values {
                    printer.line(span, format!("case {}:", literal::integer(value, ty).text));
                }
                if arm.is_default {
                    printer.line(span, "default:");
                }
                let before = printer.listing.spans.len();
                printer.indented(|printer| printer.scope(&arm.body, span));
                // A label needs a statement, and comments and pragmas are none.
                let printed = printer.listing.spans.len() - before;
                let mut lines = printer.listing.text.lines().rev().take(printed);
                if !lines.any(|line| line.ends_with([';', '}'])) {
                    printer.line(span, "  ;");
                }
            }
            printer.close(span);
        });
    }

    /// Prints a construct that jumps may leave, and then the label that they need.
    pub(super) fn jump_target(
        &mut self,
        label: Label,
        construct: Construct,
        span: Span,
        inside: impl FnOnce(&mut Self),
    ) {
        self.jumps.push(JumpTarget { label, construct, after: None, next: None });
        inside(self);
        if let Some(name) = self.jumps.pop().and_then(|target| target.after) {
            self.line(span, format!("{name}:;"));
        }
    }

    /// The label that jumps to the innermost loop's next iteration have asked for.
    pub(super) fn take_next_label(&mut self) -> Option<String> {
        self.jumps.last_mut()?.next.take()
    }

    fn jump(&mut self, label: Label, continues: bool, span: Span) {
        let keyword = if continues { "continue;" } else { "break;" };
        let Some(position) = self.jumps.iter().rposition(|target| target.label == label) else {
            return self.line(span, keyword);
        };
        let catches = |target: &JumpTarget| match target.construct {
            Construct::Block => false,
            Construct::Switch => !continues,
            Construct::Loop | Construct::OpenLoop => true,
        };
        let is_direct = self.jumps.iter().rposition(catches) == Some(position);
        let target = &mut self.jumps[position];
        if is_direct && !(continues && target.construct == Construct::OpenLoop) {
            return self.line(span, keyword);
        }
        let (slot, wanted) = match continues {
            true => (&mut target.next, "next"),
            false => (&mut target.after, "done"),
        };
        let text = format!("goto {};", slot.get_or_insert_with(|| self.locals.new_label(wanted)));
        self.line(span, text);
    }
}

/// Puts `line_break` after each `&&` outside parentheses.
fn break_conjunction(text: &str, line_break: &str) -> String {
    if text.contains('"') {
        return text.to_string();
    }
    let mut depth = 0;
    let mut broken = String::new();
    for term in text.split_inclusive("&& ") {
        depth += term.matches('(').count() as i64 - term.matches(')').count() as i64;
        match term.strip_suffix(' ').filter(|_| depth == 0) {
            Some(term) => broken.extend([term, line_break]),
            None => broken.push_str(term),
        }
    }
    broken
}
