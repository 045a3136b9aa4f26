//! Statements, and the lifetimes of local objects.

use scoplab_ir::{
    Call, Callee, CountedLoop, Expr, Label, Loop, LoopForm, Place, Span, Statement, StatementKind,
    Switch, Type, VarId, Versioned,
};
use scoplab_lean::LeanSort;

use super::watched::is_outer;
use super::{Compiler, Exit, Mode, Pending, RESULT_ADDRESS, Storage};
use crate::code::{CallSite, CallTarget, MachineOp, Op, Reg, SwitchTable};
use crate::scalar::Scalar;

impl Compiler<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            let live_temporaries = self.live_temporaries;
            self.statement(statement);
            self.live_temporaries = live_temporaries;
        }
    }

    fn block(&mut self, block: &[Statement]) {
        let outer = self.locals;
        self.statements(block);
        if let Some(last) = block.last() {
            self.release(outer, last.span);
        }
        self.locals = outer;
    }

    fn release(&mut self, kept: u32, span: Span) {
        if self.locals > kept {
            self.emit_machine(MachineOp::Release(kept), span);
        }
    }

    fn statement(&mut self, statement: &Statement) {
        let span = statement.span;
        match &statement.kind {
            StatementKind::Declare(variable) => self.declare(*variable, span),
            StatementKind::Assign(place, value) => self.assign(place, value),
            StatementKind::Zero(place) if place.ty.is_scalar() => {
                let zero = self.constant(0);
                self.store(place, zero);
            }
            StatementKind::Zero(place) => {
                let (address, size) = (self.address(place), self.size(&place.ty, span));
                self.emit_machine(MachineOp::Zero(address, size), span);
            }
            StatementKind::Call(call) => self.call(call, span),
            StatementKind::If(condition, then, otherwise) => {
                let failed = self.branch(condition, false);
                self.block(then);
                let done = if otherwise.is_empty() { Pending::new() } else { self.jump(span) };
                self.point_here(failed);
                self.block(otherwise);
                self.point_here(done);
            }
            StatementKind::Loop(source) => self.source_loop(source),
            StatementKind::Counted(counted) => self.counted_loop(counted, span),
            StatementKind::Switch(switch) => self.switch(switch, span),
            StatementKind::Block(None, block) => self.block(block),
            StatementKind::Block(Some(label), block) => {
                self.labelled(*label, |compiler| compiler.block(block));
            }
            StatementKind::Break(label) => self.leave(*label, span, |exit| &mut exit.breaks),
            StatementKind::Continue(label) => self.leave(*label, span, |exit| &mut exit.continues),
            StatementKind::Return(Some(record)) if !record.ty.is_scalar() => {
                let (address, size) = (self.value(record), self.size(&record.ty, span));
                self.emit_machine(MachineOp::Copy(RESULT_ADDRESS, address, size), record.span);
                self.emit(Op::Return(None), span);
            }
            StatementKind::Return(value) => {
                let value = value.as_ref().map(|value| self.value(value));
                self.emit(Op::Return(value), span);
            }
            StatementKind::Pragma(_) => {}
            StatementKind::Versioned(versioned) => self.versioned(versioned, span),
        }
    }

    pub(super) fn declare(&mut self, variable: VarId, span: Span) {
        match self.storage[variable] {
            Storage::Register => {}
            Storage::FlaggedRegister => {
                let flag = self.flag(variable);
                self.set(flag, 0, span);
            }
            Storage::Memory => {
                let home = self.home(variable);
                self.allocate(home, &self.body.variables[variable].ty, Some(variable), span);
            }
        }
    }

    fn allocate(&mut self, address: Reg, ty: &Type, variable: Option<VarId>, span: Span) {
        for extent in self.size_factors(ty, span).into_iter().skip(1) {
            self.emit_machine(MachineOp::RequireExtent(extent), span);
        }
        let size = self.size(ty, span);
        self.emit_machine(MachineOp::Allocate(address, size, variable), span);
        self.locals += 1;
    }

    fn assign(&mut self, place: &Place, value: &Expr) {
        let register = match self.in_register(place) {
            Some(variable) => {
                let home = self.home(variable);
                self.value_into(value, home);
                home
            }
            None => self.value(value),
        };
        self.store(place, register);
    }

    fn call(&mut self, call: &Call, span: Span) {
        let (callee, signature) = match &call.callee {
            Callee::Direct(id) => (CallTarget::Direct(*id), &self.program.functions[*id].signature),
            Callee::Indirect(pointer) => {
                let Some(Type::Function(signature)) = pointer.ty.element() else { return };
                (CallTarget::Indirect(self.value(pointer)), &**signature)
            }
            Callee::Variadic(op) => return self.variadic(*op, call, span),
        };
        let result_type = &signature.result;
        let (outer, returned) = (self.locals, (self.temporary(), Scalar::of(result_type)));
        let mut site = CallSite { callee, arguments: Vec::new(), result: None };
        if matches!(result_type, Type::Record(_)) {
            self.allocate(returned.0, result_type, None, span);
            site.arguments.push(returned);
        } else if call.result.is_some() {
            site.result = Some(returned);
        }
        for (position, argument) in call.arguments.iter().enumerate() {
            let mut value = self.value(argument);
            // The callee copies only the records that are its parameters.
            if position >= signature.parameters.len() && !argument.ty.is_scalar() {
                let (copy, size) = (self.temporary(), self.size(&argument.ty, span));
                self.allocate(copy, &argument.ty, None, span);
                self.emit_machine(MachineOp::Copy(copy, value, size), argument.span);
                value = copy;
            }
            site.arguments.push((value, Scalar::of(&argument.ty)));
        }
        self.code.calls.push(site);
        self.emit_machine(MachineOp::Call(self.code.calls.len() as u32 - 1), span);
        if let Some(place) = &call.result {
            self.store(place, returned.0);
        }
        self.release(outer, span);
        self.locals = outer;
    }

    fn labelled(&mut self, label: Label, inside: impl FnOnce(&mut Self)) {
        let (breaks, continues) = (Pending::new(), Pending::new());
        self.exits.push(Exit { label, locals: self.locals, breaks, continues });
        inside(self);
        if let Some(exit) = self.exits.pop() {
            self.point_here(exit.breaks);
        }
    }

    fn leave(&mut self, label: Label, span: Span, list: fn(&mut Exit) -> &mut Pending) {
        if let Some(position) = self.exits.iter().rposition(|exit| exit.label == label) {
            self.release(self.exits[position].locals, span);
            let jump = self.jump(span);
            list(&mut self.exits[position]).extend(jump);
        }
    }

    /// The test comes last, so that an iteration takes one jump.
    fn source_loop(&mut self, source: &Loop) {
        self.labelled(source.label, |compiler| {
            let is_do = source.form == LoopForm::Do;
            let to_test = if is_do { Pending::new() } else { compiler.jump(source.header) };
            let top = compiler.here();
            compiler.block(&source.body);
            let continues =
                compiler.exits.last_mut().map(|exit| std::mem::take(&mut exit.continues));
            compiler.point_here(continues.unwrap_or_default());
            compiler.block(&source.step);
            compiler.point_here(to_test);
            // The condition may read what the prelude declares, and the body starts without it.
            let outer = compiler.locals;
            compiler.statements(&source.prelude);
            let again = if compiler.locals == outer {
                compiler.branch(&source.condition, true)
            } else {
                let truth = compiler.temporary();
                compiler.value_into(&source.condition, truth);
                compiler.release(outer, source.header);
                let zero = compiler.constant(0);
                vec![compiler.emit(Op::JumpNotEqual(truth, zero, 0), source.header)]
            };
            compiler.locals = outer;
            for &jump in &again {
                compiler.code.spans[jump as usize] = source.header;
            }
            compiler.point(again, top);
        });
    }

    fn counted_loop(&mut self, counted: &CountedLoop, span: Span) {
        let (induction, end) = (self.home(counted.induction), self.temporary());
        self.value_into(&counted.end, end);
        self.value_into(&counted.start, induction);
        let site = (self.mode == Mode::Watched).then(|| self.open_loop(counted, span));
        let is_concurrent = site.is_some_and(|site| self.code.loops[site].is_concurrent());
        if let Some(site) = site {
            self.emit_machine(MachineOp::EnterLoop(site as u32, induction, end), span);
        }
        let empty = self.emit(Op::JumpLessEqual(end, induction, 0), span);
        let top = self.here();
        if is_concurrent {
            self.emit_machine(MachineOp::Iterate(induction), span);
        }
        let lanes = counted.marks.lanes.filter(|_| self.mode == Mode::Traced && is_outer(counted));
        if lanes.is_some() {
            self.emit_machine(MachineOp::Lockstep(lanes), span);
        }
        self.block(&counted.body);
        let step = self.constant(counted.step as u64);
        self.emit(Op::AddLong(induction, induction, step), span);
        self.emit(Op::JumpLess(induction, end, top), span);
        self.point_here(vec![empty]);
        if is_concurrent {
            self.emit_machine(MachineOp::LeaveLoop, span);
        }
        if lanes.is_some() {
            self.emit_machine(MachineOp::Lockstep(None), span);
        }
        self.open_loops.pop();
    }

    fn switch(&mut self, switch: &Switch, span: Span) {
        let (value, position) = (self.value(&switch.value), self.code.switches.len());
        self.code.switches.push(SwitchTable { cases: Vec::new(), default: 0 });
        self.emit_machine(MachineOp::Switch(value, position as u32), span);
        let (mut cases, mut default) = (Vec::new(), None);
        self.labelled(switch.label, |compiler| {
            for arm in &switch.arms {
                let start = compiler.here();
                cases.extend(arm.values.iter().map(|&value| (value as u64, start)));
                default = default.or(arm.is_default.then_some(start));
                compiler.block(&arm.body);
            }
        });
        cases.lean_sort();
        self.code.switches[position] =
            SwitchTable { cases, default: default.unwrap_or(self.here()) };
    }

    fn versioned(&mut self, versioned: &Versioned, span: Span) {
        let outer = std::mem::replace(&mut self.lenient, true);
        let failed = self.branch(&versioned.check, false);
        self.block(&versioned.optimized);
        self.lenient = outer;
        let done = self.jump(span);
        self.point_here(failed);
        self.emit_machine(MachineOp::Fallback, span);
        self.block(&versioned.original);
        self.point_here(done);
    }
}
