//! The mapped program as one for the CPU, in which the interpreter finds what would go wrong on a
//! GPU.
//!
//! Each buffer is a block of the heap, so an access outside it is caught. A launch is a loop over
//! the workgroups. The kernel is cut at its barriers, and each piece becomes a loop over the
//! threads. Both are marked as loops on threads, so two iterations that meet in an element, one of
//! them writing, are a race. Threads wait for each other only at a barrier, not at the end of each
//! piece. Before a construct that holds a barrier, all threads must agree on it.

use std::collections::{BTreeMap, BTreeSet};

use scoplab_ir::visit::{Visitor, VisitorMut, walk_place_mut, walk_statement_mut};
use scoplab_ir::{
    AliasClass, BinaryOp, Block, Body, CompareOp, CountedLoop, Diagnostic, Expr, FunctionId,
    Linkage, Loop, LoopForm, LoopMarks, Place, PlaceKind, Program, Span, Statement, StatementKind,
    Type, VarId, Variable, Versioned,
};

use crate::ir::{self, Statements, any_expr, any_statement, by, call, compared, int, long};
use crate::{Kernel, Mapped, Runtime, is_barrier, runtime};

/// The induction variable of each loop over threads. Those over workgroups end in `_tile`.
const THREAD: &str = "thread";

pub struct Simulation {
    pub program: Program,
    /// Where it calls `abort` if threads disagree.
    barriers: BTreeSet<Span>,
}

/// An iteration of a loop on threads, and whether it writes.
pub type Meeting = (i64, bool);

impl Simulation {
    /// The words for two iterations of a loop that touch one element of an array.
    pub fn race(name: &str, step: i64, array: &str, [first, second]: [Meeting; 2]) -> String {
        let (who, why) = match name {
            THREAD => ("thread", "with no barrier between them"),
            _ => ("workgroup", "in the same launch"),
        };
        let [(one, does), (other, then)] = [first, second]
            .map(|(at, writes)| (at / step, if writes { "writes" } else { "reads" }));
        format!(
            "a race: {who} {one} {does} an element of `{array}` and {who} {other} {then} it, {why}"
        )
    }

    /// The words for a fault that is the simulation's own call of `abort`.
    pub fn divergence(&self, fault: &Diagnostic) -> Option<&'static str> {
        let is_own = self.barriers.contains(&fault.span) && fault.message.contains("`abort`");
        is_own.then_some("some threads of a workgroup reach a barrier that others do not")
    }
}

pub fn simulate(mapped: &Mapped) -> Simulation {
    let (mut program, mut barriers) = (mapped.host.clone(), BTreeSet::new());
    for function in Runtime::ALL {
        if let Some(id) = program.function_named(function.name()) {
            program.functions[id].body = Some(runtime_body(&mut program, id, function));
        }
    }
    for kernel in mapped.kernels() {
        let abort = library(&mut program, "abort", Vec::new(), Type::Void, kernel.span);
        let launch = Launch::new(kernel, abort, &mut barriers);
        program.functions[kernel.launcher].body = Some(launch.into_body());
    }
    Simulation { program, barriers }
}

fn library(
    program: &mut Program,
    name: &str,
    parameters: Vec<Type>,
    result: Type,
    span: Span,
) -> FunctionId {
    let id = runtime::declare(program, name, parameters, result, span);
    program.functions[id].linkage = Linkage::Library;
    id
}

fn runtime_body(program: &mut Program, id: FunctionId, function: Runtime) -> Body {
    let (span, mut body) = (program.functions[id].span, Body::default());
    for ty in program.functions[id].signature.parameters.clone() {
        let parameter = body.variables.push(Variable::new("argument", ty, span));
        body.parameters.push(parameter);
    }
    let given: Vec<Expr> = body.parameters.iter().map(|&it| body.read(it, span)).collect();
    let (pointer, mut block) = (Type::Void.pointer_to(), Vec::new());
    let result = ir::declare(&mut body, &mut block, "result", pointer.clone(), span);
    let (place, value) = (body.place(result, span), body.read(result, span));
    let mut calling = |name, result: Option<Place>, arguments: Vec<Expr>| {
        let is_size = |it: &Expr| it.ty == Type::LONG;
        let arguments: Vec<Expr> = arguments
            .into_iter()
            .map(|it| if is_size(&it) { it.cast(Type::UNSIGNED_LONG) } else { it })
            .collect();
        let types = arguments.iter().map(|it| it.ty.clone()).collect();
        let returned = if name == "free" { Type::Void } else { pointer.clone() };
        call(result, library(program, name, types, returned, span), arguments, span)
    };
    // Nothing is asked of the pointers of an empty transfer.
    let unless_empty =
        |bytes: &Expr, work| ir::when(compared(CompareOp::NotEqual, bytes.clone(), 0), vec![work]);
    match function {
        Runtime::Allocate | Runtime::Fetch => {
            let bytes = given[given.len() - 1].clone();
            block.push(calling("malloc", Some(place), vec![by(BinaryOp::Max, bytes.clone(), 1)]));
            if function == Runtime::Fetch {
                let arguments = vec![value.clone(), given[0].clone(), bytes.clone()];
                block.extend(unless_empty(&bytes, calling("memcpy", None, arguments)));
            }
            block.push(Statement::new(StatementKind::Return(Some(value)), span));
        }
        Runtime::Release | Runtime::Discard => block.push(calling("free", None, given)),
        Runtime::Clear => block.push(calling(
            "memset",
            None,
            vec![given[0].clone(), int(0, span), given[1].clone()],
        )),
        Runtime::Upload | Runtime::Download => {
            block.extend(unless_empty(&given[2], calling("memcpy", None, given.clone())))
        }
        Runtime::Finish => {}
    }
    Body { statements: block, ..body }
}

struct Launch<'a> {
    kernel: &'a Kernel,
    body: Body,
    threads: i64,
    /// The variables that live across a barrier, each with the array of all the threads' own.
    spread: BTreeMap<VarId, VarId>,
    /// The induction variable of the loop over threads that is being written.
    thread: VarId,
    abort: FunctionId,
    barriers: &'a mut BTreeSet<Span>,
}

impl<'a> Launch<'a> {
    fn new(kernel: &'a Kernel, abort: FunctionId, barriers: &'a mut BTreeSet<Span>) -> Self {
        let (body, threads) = (kernel.body.clone(), kernel.workgroup_size().iter().product());
        Launch { kernel, body, threads, spread: BTreeMap::new(), thread: VarId(0), abort, barriers }
    }

    fn variable(&mut self, name: &str, ty: Type) -> VarId {
        self.body.variables.push(Variable::new(name, ty, self.kernel.span))
    }

    fn set(&self, variable: VarId, value: Expr) -> [Statement; 2] {
        let span = self.kernel.span;
        let assignment = Statement::assign(self.body.place(variable, span), value.cast(Type::INT));
        [Statement::new(StatementKind::Declare(variable), span), assignment]
    }

    fn into_body(mut self) -> Body {
        let (kernel, span) = (self.kernel, self.kernel.span);
        let shared =
            kernel.shared.iter().map(|&it| Statement::new(StatementKind::Declare(it), span));
        let mut block: Block = shared.chain(self.phases(&kernel.body.statements)).collect();
        block.push(self.wait());
        // Workgroups are counted by their first iteration, so that the check looks for whole tiles.
        for (position, axis) in kernel.axes.iter().enumerate() {
            let (count, size) =
                (self.variable("workgroups", Type::LONG), axis.threads * axis.points);
            self.body.parameters.insert(position, count);
            let induction = self.variable(&format!("{}_tile", axis.name), Type::LONG);
            block.splice(
                0..0,
                self.set(
                    axis.workgroup,
                    by(BinaryOp::Divide, self.body.read(induction, span), size),
                ),
            );
            let end = ir::times(self.body.read(count, span), size);
            block = vec![ir::counted(induction, [long(0, span), end], size, on_threads(), block)];
        }
        // As in any generated code, an accumulator may be loaded before it has a value.
        let versioned = Versioned {
            check: int(1, span),
            optimized: block,
            original: Vec::new(),
            largest_size: 0,
        };
        Body {
            statements: vec![Statement::new(StatementKind::Versioned(versioned.into()), span)],
            ..self.body
        }
    }

    fn each_thread(&mut self, mut block: Block) -> Statement {
        let span = self.kernel.span;
        self.thread = self.variable(THREAD, Type::LONG);
        self.block(&mut block);
        let mut rest = self.body.read(self.thread, span);
        for axis in &self.kernel.axes {
            block.splice(
                0..0,
                self.set(axis.thread, by(BinaryOp::Remainder, rest.clone(), axis.threads)),
            );
            rest = by(BinaryOp::Divide, rest, axis.threads);
        }
        let marks = LoopMarks { nowait: true, ..on_threads() };
        ir::counted(self.thread, [long(0, span), long(self.threads, span)], 1, marks, block)
    }

    /// An empty loop, at whose end the threads wait.
    fn wait(&mut self) -> Statement {
        let (thread, span) = (self.variable(THREAD, Type::LONG), self.kernel.span);
        ir::counted(thread, [long(0, span), long(1, span)], 1, on_threads(), Vec::new())
    }

    /// Gives each thread its own element of an array in the place of a variable.
    fn spread(&mut self, variable: VarId, block: &mut Block) -> VarId {
        let Variable { name, ty, span, .. } = self.body.variables[variable].clone();
        let all = self.body.variables.push(Variable::temporary(
            name,
            ir::array_of(ty, &[self.threads]),
            span,
        ));
        block.push(Statement::new(StatementKind::Declare(all), span));
        self.spread.insert(variable, all);
        all
    }

    /// The statements of a whole workgroup.
    fn phases(&mut self, statements: &[Statement]) -> Block {
        let waits = |statement: &Statement| any_statement(statement, &is_barrier);
        if !statements.iter().any(waits) {
            return Vec::from_iter(
                (!statements.is_empty()).then(|| self.each_thread(statements.to_vec())),
            );
        }
        let (mut block, mut own) = (Vec::new(), Vec::new());
        for statement in statements {
            if let StatementKind::Declare(variable) = statement.kind {
                self.spread(variable, &mut block);
            } else if waits(statement) {
                block.extend(self.phases(&std::mem::take(&mut own)));
                let mut inside = Vec::new();
                self.together(statement, &mut inside);
                block.push(ir::scope(inside, statement.span));
            } else {
                own.push(statement.clone());
            }
        }
        block.extend(self.phases(&own));
        block
    }

    /// A statement that is a barrier or holds one.
    fn together(&mut self, statement: &Statement, block: &mut Block) {
        let mut barrier = None;
        Statements(|it: &Statement| barrier = barrier.or(is_barrier(it).then_some(it.span)))
            .statement(statement);
        let barrier = barrier.unwrap_or(statement.span);
        match &statement.kind {
            StatementKind::Block(_, inner) => block.extend(self.phases(inner)),
            StatementKind::If(condition, then, otherwise) => {
                let holds = self.agreed(
                    compared(CompareOp::NotEqual, condition.clone(), 0),
                    barrier,
                    block,
                );
                let (then, otherwise) = (self.phases(then), self.phases(otherwise));
                block.extend(ir::otherwise(holds, then, otherwise));
            }
            StatementKind::Counted(counted) => {
                let [start, end] = [&counted.start, &counted.end]
                    .map(|it| self.agreed(it.clone(), barrier, block));
                let body = self.phases(&counted.body);
                block.push(self.plain_loop(
                    CountedLoop { start, end, body, ..*counted.clone() },
                    statement.span,
                ));
            }
            _ => block.push(self.wait()),
        }
    }

    /// The value that all threads must give.
    fn agreed(&mut self, value: Expr, barrier: Span, block: &mut Block) -> Expr {
        let is_own =
            |id| self.spread.contains_key(&id) || self.kernel.axes.iter().any(|it| it.thread == id);
        let varies = |it: &Expr| matches!(&it.kind, scoplab_ir::ExprKind::Load(place) if place.as_variable().is_none_or(is_own));
        if !any_expr(&value, &varies) {
            return value;
        }
        let (span, own) = (value.span, self.variable("condition", value.ty.clone()));
        let all = self.spread(own, block);
        block.push(self.each_thread(vec![Statement::assign(self.body.place(own, span), value)]));
        let first = Expr::load(ir::element(self.body.place(all, span), int(0, span)));
        let first = ir::define(&mut self.body, block, "first", first);
        let first = self.body.read(first, span);
        let differs = Expr::compare(CompareOp::NotEqual, self.body.read(own, span), first.clone());
        self.barriers.insert(barrier);
        block.push(
            self.each_thread(ir::when(differs, vec![call(None, self.abort, Vec::new(), barrier)])),
        );
        first
    }

    /// The IR's own counted loops are `long`, and the check would try to reach all their iterations.
    fn plain_loop(&mut self, counted: CountedLoop, span: Span) -> Statement {
        let CountedLoop { induction, start, end, step, body, .. } = counted;
        let (place, value) = (self.body.place(induction, span), self.body.read(induction, span));
        let plain = Loop {
            label: self.body.new_label(),
            form: LoopForm::For,
            prelude: Vec::new(),
            condition: Expr::compare(CompareOp::Less, value.clone(), end),
            body,
            step: vec![Statement::assign(place, by(BinaryOp::Add, value, step))],
            header: span,
            pragmas: Vec::new(),
        };
        let mut block = Block::from(self.set(induction, start));
        block.push(Statement::new(StatementKind::Loop(plain.into()), span));
        ir::scope(block, span)
    }
}

fn on_threads() -> LoopMarks {
    LoopMarks { threads: true, ..LoopMarks::default() }
}

/// Rewrites the code of one thread.
impl VisitorMut for Launch<'_> {
    fn statement(&mut self, statement: &mut Statement) {
        walk_statement_mut(self, statement);
        if let StatementKind::Counted(counted) = &statement.kind {
            *statement = self.plain_loop(*counted.clone(), statement.span);
        }
    }

    fn place(&mut self, place: &mut Place) {
        // A class for each array spares the interpreter from watching those that nothing writes.
        let variable = match &place.root().kind {
            PlaceKind::Pointee(pointer, _) => pointer.as_variable(),
            _ => place.root().as_variable(),
        };
        match place.as_variable().and_then(|it| self.spread.get(&it)) {
            Some(&all) => {
                *place = ir::element(
                    self.body.place(all, place.span),
                    self.body.read(self.thread, place.span),
                )
            }
            None => walk_place_mut(self, place),
        }
        place.alias_class = variable.map(|it| AliasClass(it.0));
    }
}
