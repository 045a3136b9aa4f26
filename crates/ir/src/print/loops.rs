//! Loops: those of the source in the form that they were written in, and generated ones with
//! their marks.

use std::borrow::Cow;

use super::Printer;
use super::expr::Precedence;
use super::lanes::INDEPENDENT;
use super::statement::{Construct, initializes, target};
use super::threads::has_enough_work;
use super::types::extents;
use super::uses::Uses;
use crate::visit::{Visitor, walk_statement};
use crate::{
    CountedLoop, Extent, Label, Loop, LoopForm, Place, ReductionOp, Span, Statement, StatementKind,
};

/// A `for` loop, with the statements before it that go into its header.
pub(super) struct ForLoop<'a> {
    pub start: &'a [Statement],
    pub source_loop: &'a Loop,
}

fn as_for_loop(statement: &Statement) -> Option<&Loop> {
    match &statement.kind {
        StatementKind::Loop(found) if matches!(found.form, LoopForm::For | LoopForm::Check) => {
            Some(found)
        }
        _ => None,
    }
}

fn continues(block: &[Statement], label: Label) -> bool {
    struct Search(Label, bool);
    impl Visitor for Search {
        fn statement(&mut self, statement: &Statement) {
            self.1 |= statement.kind == StatementKind::Continue(self.0);
            walk_statement(self, statement);
        }
    }
    let mut search = Search(label, false);
    block.iter().for_each(|statement| search.statement(statement));
    search.1
}

pub(super) fn reduction_operator(op: ReductionOp) -> &'static str {
    match op {
        ReductionOp::Add => "+",
        ReductionOp::Multiply => "*",
        ReductionOp::BitAnd => "&",
        ReductionOp::BitOr => "|",
        ReductionOp::BitXor => "^",
        ReductionOp::Min => "min",
        ReductionOp::Max => "max",
    }
}

impl Printer<'_> {
    /// The `for` loop that `block` starts with, if its initialization comes first.
    pub(super) fn for_loop<'b>(&self, block: &'b [Statement]) -> Option<ForLoop<'b>> {
        match block {
            // The variable's scope ends with the loop, so the block must too.
            [Statement { kind: StatementKind::Declare(variable), .. }, start, last]
                if initializes(start, *variable) =>
            {
                Some(ForLoop { start: &block[..2], source_loop: as_for_loop(last)? })
            }
            [start, next, ..] if self.is_expression(start) => {
                let source_loop = as_for_loop(next)?;
                let variable = target(start).and_then(Place::as_variable)?;
                let is_stepped = Uses::of_block(&source_loop.step).assigned.contains(&variable);
                is_stepped.then_some(ForLoop { start: &block[..1], source_loop })
            }
            _ => None,
        }
    }

    pub(super) fn source_loop(&mut self, source_loop: &Loop, start: &[Statement], span: Span) {
        for (text, span) in &source_loop.pragmas {
            self.comment(*span, &format!("#pragma {text}"));
        }
        let fits_header = source_loop.prelude.iter().all(|s| self.is_expression(s))
            && source_loop.step.iter().all(|s| self.is_expression(s));
        let construct = if fits_header { Construct::Loop } else { Construct::OpenLoop };
        self.jump_target(source_loop.label, construct, span, |printer| {
            let scope = printer.locals.open_scope();
            let start = match start {
                [Statement { kind: StatementKind::Declare(variable), .. }, value] => {
                    printer.initialized(*variable, value)
                }
                _ => printer.effects(start.iter()).join(", "),
            };
            match fits_header {
                true => printer.loop_with_header(source_loop, &start, span),
                false => printer.open_loop(source_loop, &start, span),
            }
            printer.locals.close_scope(scope);
        });
    }

    fn effects<'b>(&self, statements: impl Iterator<Item = &'b Statement>) -> Vec<String> {
        statements.map(|statement| self.effect(statement)).collect()
    }

    fn loop_with_header(&mut self, source_loop: &Loop, start: &str, span: Span) {
        let Loop { form, prelude, condition, step, header, .. } = source_loop;
        let before_test = if *form == LoopForm::Do { step.as_slice() } else { &[] };
        let mut test = self.effects(before_test.iter().chain(prelude));
        test.push(self.value(condition).text);
        let (test, step) = (test.join(", "), self.effects(step.iter()).join(", "));
        let text = match form {
            LoopForm::Do => "do {".to_string(),
            _ if start.is_empty() && step.is_empty() => format!("while ({test}) {{"),
            _ => format!("for ({start}; {test}; {step}) {{"),
        };
        self.line(*header, text);
        self.indented(|printer| {
            printer.loop_body(source_loop, span);
        });
        match form {
            LoopForm::Do => self.line(condition.span, format!("}} while ({test});")),
            _ => self.close(span),
        }
    }

    /// `for (;;)`, with the test and the step as statements of its body.
    fn open_loop(&mut self, source_loop: &Loop, start: &str, span: Span) {
        let test = |printer: &mut Self| {
            let condition = &source_loop.condition;
            printer.block(&source_loop.prelude);
            if condition.as_int().is_none_or(|value| value == 0) {
                let text = printer.value(condition).at(Precedence::Unary);
                printer.line(condition.span, format!("if (!{text}) break;"));
            }
        };
        self.line(source_loop.header, format!("for ({start};;) {{"));
        self.indented(|printer| {
            if source_loop.form != LoopForm::Do {
                test(printer);
            }
            printer.loop_body(source_loop, span);
            printer.block(&source_loop.step);
            if source_loop.form == LoopForm::Do {
                test(printer);
            }
        });
        self.close(span);
    }

    /// No jump may enter the scope of a variable-length array, so a body that declares one ends
    /// before the label of the next iteration.
    fn loop_body(&mut self, source_loop: &Loop, span: Span) {
        let has_variable_length = source_loop.body.iter().any(|statement| match statement.kind {
            StatementKind::Declare(variable) => extents(&self.body.variables[variable].ty)
                .any(|extent| matches!(extent, Extent::Variable(_))),
            _ => false,
        });
        match has_variable_length && continues(&source_loop.body, source_loop.label) {
            true => self.scope(&source_loop.body, span),
            false => self.block(&source_loop.body),
        }
        if let Some(name) = self.take_next_label() {
            self.line(span, format!("{name}:;"));
        }
    }

    pub(super) fn counted_loop(&mut self, counted: &CountedLoop, span: Span) {
        self.describe(counted, span);
        if self.vector_loop(counted, span) {
            return;
        }
        let (bound, body) = (Uses::of_expr(&counted.end), Uses::of_block(&counted.body));
        let may_change = bound.reads_memory
            || !bound.variables.is_disjoint(&body.assigned)
            || !bound.variables.is_disjoint(&self.addressed);
        let end = self.value(&counted.end);
        if !may_change {
            return self.marked_loop(counted, &end.at(Precedence::Shift), &body, span);
        }
        self.line(span, "{");
        self.indented(|printer| {
            let wanted = format!("{}_end", printer.body.variables[counted.induction].name);
            let name = printer.locals.new_name(&wanted);
            printer.line(span, format!("long {name} = {};", end.text));
            printer.marked_loop(counted, &name, &body, span);
        });
        self.close(span);
    }

    fn marked_loop(&mut self, counted: &CountedLoop, end: &str, body: &Uses, span: Span) {
        let was_inside_simd = self.inside_simd;
        self.marks(counted, body, span);
        let scope = self.locals.open_scope();
        let start = self.value(&counted.start).text;
        let induction = self.bind(counted.induction);
        let step = match counted.step {
            1 => format!("{induction}++"),
            step => format!("{induction} += {step}"),
        };
        self.line(
            span,
            format!("for (long {induction} = {start}; {induction} < {end}; {step}) {{"),
        );
        self.indented(|printer| printer.counted_body(counted));
        self.close(span);
        self.locals.close_scope(scope);
        self.inside_simd = was_inside_simd;
    }

    pub(super) fn counted_body(&mut self, counted: &CountedLoop) {
        self.whole_block(&self.declared_late(&counted.body));
    }

    /// Moves the declaration of each scalar down to the assignment that first mentions it.
    fn declared_late<'b>(&self, block: &'b [Statement]) -> Cow<'b, [Statement]> {
        let mut block: Cow<[Statement]> = Cow::Borrowed(match block {
            [Statement { kind: StatementKind::Block(None, inner), .. }] => inner,
            _ => block,
        });
        for position in (0..block.len()).rev() {
            let StatementKind::Declare(variable) = block[position].kind else { continue };
            let mentions = |statement: &Statement| {
                Uses::of_block(std::slice::from_ref(statement)).variables.contains(&variable)
            };
            if let Some(distance @ 2..) = block[position..].iter().position(mentions)
                && self.body.variables[variable].temporary
                && self.body.variables[variable].ty.is_scalar()
                && initializes(&block[position + distance], variable)
                && block.iter().all(|statement| as_for_loop(statement).is_none())
            {
                block.to_mut()[position..position + distance].rotate_left(1);
            }
        }
        block
    }

    fn describe(&mut self, counted: &CountedLoop, span: Span) {
        let (marks, name) = (&counted.marks, &self.body.variables[counted.induction].name);
        let notes = [
            Some(marks.description.clone()).filter(|text| !text.is_empty() && text != name),
            marks.threads.then(|| "on threads".to_string()),
            marks.lanes.map(|lanes| format!("{lanes} iterations may run at once")),
            marks.unroll.map(|times| format!("unrolled {times} times")),
        ];
        let notes: Vec<String> = notes.into_iter().flatten().collect();
        if !notes.is_empty() {
            self.comment(span, &notes.join("; "));
        }
    }

    fn marks(&mut self, counted: &CountedLoop, body: &Uses, span: Span) {
        let marks = &counted.marks;
        // OpenMP shares the scalars from outside, and allows no directive inside `simd`.
        let shares_scalar = body.assigned.difference(&body.declared).any(|variable| {
            self.body.variables[*variable].ty.is_scalar()
                && marks.reductions.iter().all(|(reduced, _)| reduced != variable)
        });
        let allows_openmp = !self.inside_simd && !shares_scalar;
        let mut text = match (marks.threads, marks.lanes, marks.unroll) {
            // The tiles of a triangle or a wavefront are unequal work.
            (true, None, _) if allows_openmp && counted.step > 1 => {
                "#pragma omp parallel for schedule(dynamic)".to_string()
            }
            (true, None, _) if allows_openmp => "#pragma omp parallel for".to_string(),
            (true, Some(_), _) if allows_openmp => "#pragma omp parallel for simd".to_string(),
            (false, Some(_), _) if allows_openmp => {
                // The pragma allows any number of lanes, and names no reduction.
                if marks.lanes_are_advice && marks.reductions.is_empty() && self.file.is_some() {
                    self.line(span, INDEPENDENT);
                    self.inside_simd = true;
                }
                return;
            }
            (.., Some(times)) => return self.line(span, format!("#pragma GCC unroll {times}")),
            _ => return,
        };
        for (variable, op) in &marks.reductions {
            let (operator, name) = (reduction_operator(*op), self.variable_name(*variable));
            text += &format!(" reduction({operator} : {name})");
        }
        if let Some(test) = marks.threads.then(|| has_enough_work(counted)).flatten() {
            text += &format!(" if ({})", self.value(&test).text);
        }
        self.line(span, text);
        self.inside_simd = marks.lanes.is_some();
    }
}
