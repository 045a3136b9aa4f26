//! Statements and loops.

use scoplab_ir::{self as ir, CompareOp, ExprKind, LogicalOp, LoopForm, StatementKind};

use super::{Destination, Lowering, is_signed, machine_type, register_type};
use crate::Machine;
use crate::build::{Emit, Writes};
use crate::low::*;

const LONGEST_REPEATED_PRELUDE: usize = 8;

impl Lowering<'_> {
    /// A scope.
    pub(super) fn statements(&mut self, statements: &[ir::Statement]) {
        let (outer, outer_slots) = (self.saved_stacks.len(), self.in_scope.len());
        for statement in statements {
            if self.builder.has_exited() {
                break;
            }
            self.builder.span = statement.span;
            self.statement(statement);
        }
        self.restore_stack(outer);
        self.saved_stacks.truncate(outer);
        self.end_scope(outer_slots);
    }

    fn statement(&mut self, statement: &ir::Statement) {
        match &statement.kind {
            StatementKind::Declare(id) => {
                let (location, ty) = (self.declare(*id), &self.frame.body.variables[*id].ty);
                if ty.is_scalar() && !self.frame.survey.escaping.contains(id) {
                    // No value is then carried over from the last iteration of a loop.
                    let zero = self.builder.bits(register_type(ty), 0);
                    self.builder.store(location.access(ty, 0), zero);
                }
            }
            StatementKind::Assign(place, value) => {
                self.assign_expr(value, |this| this.place(place))
            }
            StatementKind::Zero(place) => self.zero(place),
            StatementKind::Call(call) => self.call(call),
            StatementKind::If(condition, then, otherwise) => {
                self.either(condition, |this, holds| {
                    this.statements(if holds { then } else { otherwise })
                });
            }
            StatementKind::Loop(source) => {
                self.breakable(source.label, |this| this.source_loop(source));
            }
            StatementKind::Counted(counted) => self.generated_loop(counted),
            StatementKind::Switch(switch) => {
                self.breakable(switch.label, |this| this.switch(switch))
            }
            StatementKind::Block(None, body) => self.statements(body),
            StatementKind::Block(Some(label), body) => {
                self.breakable(*label, |this| this.statements(body));
            }
            StatementKind::Break(label) => self.jump(self.frame.breaks[label]),
            StatementKind::Continue(label) => self.jump(self.frame.continues[label]),
            StatementKind::Return(value) => self.return_statement(value.as_ref()),
            StatementKind::Pragma(_) => {}
            StatementKind::Versioned(versioned) => self.versioned(versioned),
        }
    }

    fn restore_stack(&mut self, arrays_kept: usize) {
        if let Some(&top) = self.saved_stacks.get(arrays_kept) {
            self.builder.intrinsic(Intrinsic::RestoreStack, &[top]);
        }
    }

    pub(super) fn jump(&mut self, destination: Destination) {
        self.restore_stack(destination.saved_stacks);
        self.builder.exit(Exit::Jump(destination.label, Vec::new()));
    }

    pub(super) fn with_destination(&mut self, body: impl FnOnce(&mut Self, Destination)) {
        self.block(&[], |this, label| {
            body(this, Destination { label, saved_stacks: this.saved_stacks.len() });
            Vec::new()
        });
    }

    fn breakable(&mut self, label: ir::Label, body: impl FnOnce(&mut Self)) {
        self.with_destination(|this, destination| {
            this.frame.breaks.insert(label, destination);
            body(this);
        });
    }

    /// `side` lowers what runs if the condition holds, and then what runs if not.
    fn either(&mut self, condition: &ir::Expr, mut side: impl FnMut(&mut Self, bool)) {
        self.builder.span = condition.span;
        let is_worth_jumps = matches!(&condition.kind, ExprKind::Logical(_, left, right) if !is_light(left, 2) || !is_light(right, 2));
        // Only branches without jumps can become masks or selections.
        if self.optimized_block.is_some() || !is_worth_jumps {
            let condition = self.condition(condition);
            self.branch(condition, &[], |this, holds| {
                side(this, holds);
                Vec::new()
            });
            return;
        }
        self.by_jumps(side, |this, fails| this.jump_if(condition, false, fails));
    }

    /// `test` jumps to its destination where the condition fails.
    fn by_jumps(
        &mut self,
        mut side: impl FnMut(&mut Self, bool),
        test: impl FnOnce(&mut Self, Destination),
    ) {
        self.with_destination(|this, end| {
            this.with_destination(|this, fails| {
                test(this, fails);
                side(this, true);
                this.jump(end);
            });
            side(this, false);
        });
    }

    /// Jumps if a condition's truth is `wanted`, without making a value of `&&` or `||`.
    fn jump_if(&mut self, condition: &ir::Expr, wanted: bool, destination: Destination) {
        match &condition.kind {
            ExprKind::Logical(op, left, right) if (*op == LogicalOp::Or) == wanted => {
                [left, right].into_iter().for_each(|side| self.jump_if(side, wanted, destination));
            }
            ExprKind::Logical(_, left, right) => self.with_destination(|this, settled| {
                this.jump_if(left, !wanted, settled);
                this.jump_if(right, wanted, destination);
            }),
            _ => {
                let condition = self.condition(condition);
                self.jump_on(condition, wanted, destination);
            }
        }
    }

    fn jump_on(&mut self, condition: Value, wanted: bool, destination: Destination) {
        self.branch(condition, &[], |this, holds| {
            if holds == wanted {
                this.jump(destination);
            }
            Vec::new()
        });
    }

    fn versioned(&mut self, versioned: &ir::Versioned) {
        if self.frame.is_as_written && !versioned.original.is_empty() {
            return self.statements(&versioned.original);
        }
        let outer = (self.optimized_block, self.is_cold, self.is_optional, self.largest_size);
        let is_optional =
            self.specializes && self.builder.is_in_loop() && !versioned.original.is_empty();
        let side = |this: &mut Self, holds: bool| {
            if holds {
                this.block_count += 1;
                this.optimized_block = Some(this.block_count);
                this.is_optional |= is_optional;
            }
            this.is_cold |= !holds;
            this.largest_size = if outer.1 { outer.3 } else { versioned.largest_size };
            this.statements(if holds { &versioned.optimized } else { &versioned.original });
            (this.optimized_block, this.is_cold, this.is_optional, this.largest_size) = outer;
        };
        if !is_optional {
            return self.either(&versioned.check, side);
        }
        self.builder.span = versioned.check.span;
        let one = self.builder.bits(Type::I32, 1);
        let is_general = self.builder.op(Opcode::IsGeneral, Type::I32, &[one]);
        self.by_jumps(side, |this, fails| {
            this.jump_on(is_general, false, fails);
            this.jump_if(&versioned.check, false, fails);
        });
    }

    fn notes(&self) -> LoopNotes {
        LoopNotes {
            cold: self.is_cold,
            is_optional: self.is_optional,
            largest_size: self.largest_size,
            optimized_block: self.optimized_block.or(self.frame.restrict_block),
            ..LoopNotes::default()
        }
    }

    /// The test is repeated before the loop, unless that would repeat more than a few assignments
    /// and calls of the library.
    fn source_loop(&mut self, source: &ir::Loop) {
        self.builder.span = source.header;
        let is_simple = |statement: &ir::Statement| match &statement.kind {
            StatementKind::Call(ir::Call { callee: ir::Callee::Direct(id), .. }) => {
                self.program.functions[*id].linkage == ir::Linkage::Library
            }
            kind => matches!(kind, StatementKind::Declare(_) | StatementKind::Assign(..)),
        };
        let tests_first = source.form != LoopForm::Do;
        let is_rotated = tests_first
            && source.prelude.len() <= LONGEST_REPEATED_PRELUDE
            && source.prelude.iter().all(is_simple);
        let runs =
            if is_rotated { self.loop_test(source) } else { self.builder.bits(Type::I32, 1) };
        self.when(runs, &[], |this| {
            let open = this.builder.begin_loop(&[], Writes::Anything);
            let again = if tests_first && !is_rotated {
                this.statements(&source.prelude);
                this.jump_if(&source.condition, false, this.frame.breaks[&source.label]);
                this.iteration(source);
                runs
            } else {
                this.iteration(source);
                this.loop_test(source)
            };
            this.builder.span = source.header;
            let notes = LoopNotes { is_check: source.form == LoopForm::Check, ..this.notes() };
            this.builder.end_loop(open, Vec::new(), Control::While(again), notes)
        });
    }

    fn iteration(&mut self, source: &ir::Loop) {
        self.with_destination(|this, destination| {
            this.frame.continues.insert(source.label, destination);
            this.statements(&source.body);
        });
        self.statements(&source.step);
    }

    /// Leaves the loop unless all but the last operand of an `&&` hold, and gives the last.
    fn loop_test(&mut self, source: &ir::Loop) -> Value {
        self.statements(&source.prelude);
        self.builder.span = source.header;
        match &source.condition.kind {
            ExprKind::Logical(LogicalOp::And, earlier, last) if self.optimized_block.is_none() => {
                self.jump_if(earlier, false, self.frame.breaks[&source.label]);
                self.condition(last)
            }
            _ => self.condition(&source.condition),
        }
    }

    fn generated_loop(&mut self, counted: &ir::CountedLoop) {
        let (start, end) = (self.expr(&counted.start), self.expr(&counted.end));
        let (marks, span, body) = (&counted.marks, self.builder.span, self.frame.body);
        let mut reduced = Vec::new();
        for &(id, _) in &marks.reductions {
            reduced.push(self.variable(id).access(&body.variables[id].ty, 0));
        }
        let runs = self.builder.compare(CompareOp::Less, start, end);
        self.when(runs, &[], |this| {
            let initial: Vec<Value> =
                reduced.iter().map(|&location| this.builder.load(location)).collect();
            let open = this.builder.begin_loop(&initial, Writes::Anything);
            let (value, first_private) = (this.builder.bind(Type::I64), this.declared.len());
            let induction = this.declare(counted.induction);
            this.builder.store(induction.access(&ir::Type::LONG, 0), value);
            this.store_all(&reduced, &open.parameters);
            this.statements(&counted.body);
            this.builder.span = span;
            let yielded = reduced.iter().map(|&location| this.builder.load(location)).collect();
            let notes = this.marked_notes(marks, first_private);
            let control =
                Control::Count(InductionVariable { value, start, end, step: counted.step });
            let results = this.builder.end_loop(open, yielded, control, notes);
            this.store_all(&reduced, &results);
            Vec::new()
        });
    }

    /// Leaves out the marks that the later passes could not honor.
    fn marked_notes(&mut self, marks: &ir::LoopMarks, first_private: usize) -> LoopNotes {
        let can_split = marks.reductions.iter().all(|&(id, op)| {
            let ty = &self.frame.body.variables[id].ty;
            // Partial results are combined in whole registers, and as signed numbers.
            let is_combinable = match op {
                ir::ReductionOp::Min | ir::ReductionOp::Max => {
                    ty.as_float().is_some() || is_signed(ty) || machine_type(ty).1.is_some()
                }
                ir::ReductionOp::Add | ir::ReductionOp::Multiply => machine_type(ty).1.is_none(),
                _ => true,
            };
            is_combinable && !self.frame.survey.escaping.contains(&id)
        });
        let private = &self.declared[first_private..];
        let can_widen = can_split && private.iter().all(|&(_, escapes)| !escapes);
        let private = private.iter().map(|entry| entry.0).collect();
        if marks.lanes.is_some() && !can_widen {
            let reason = match can_split {
                true => "the address of one of its variables is taken",
                false => "partial results of its reduction cannot be combined in this integer type",
            };
            let notes = LoopNotes { origin: marks.origin, ..self.notes() };
            self.builder.body.remark(
                &notes,
                self.builder.span,
                Deed::NotVectorized(Refusal::because(reason)),
            );
        }
        LoopNotes {
            description: marks.description.clone(),
            origin: marks.origin,
            wanted_lanes: marks.lanes.filter(|&lanes| lanes > 1 && can_widen),
            lanes_are_advice: marks.lanes_are_advice,
            wanted_unroll: marks.unroll,
            wanted_threads: marks.threads
                && can_split
                && self.builder.target.machine != Machine::Wasm,
            reductions: marks.reductions.iter().map(|entry| entry.1).enumerate().collect(),
            private,
            ..self.notes()
        }
    }

    fn store_all(&mut self, locations: &[Access], values: &[Value]) {
        std::iter::zip(locations, values)
            .for_each(|(&location, &value)| self.builder.store(location, value));
    }
}

/// Whether an expression is shallow and reads only variables, so that it may as well always run.
fn is_light(expr: &ir::Expr, height: u32) -> bool {
    match &expr.kind {
        ExprKind::Binary(_, left, right) | ExprKind::Compare(_, left, right) => {
            height > 0 && is_light(left, height - 1) && is_light(right, height - 1)
        }
        ExprKind::Cast(operand) => is_light(operand, height),
        ExprKind::Int(_) | ExprKind::Float(_) => true,
        _ => expr.as_variable().is_some(),
    }
}
