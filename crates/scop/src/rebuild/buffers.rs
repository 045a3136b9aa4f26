//! Storage for the buffers of generated code: small ones on the stack, the others on the heap.
//!
//! Heap buffers are allocated once, before the check, which fails if there is no memory. One that a
//! threaded loop declares has a slice for each thread.

use std::collections::BTreeSet;

use scoplab_ir::{
    BinaryOp, Block, Call, Callee, CompareOp, Expr, ExprKind, Extent, Function, FunctionId,
    IntType, Linkage, LogicalOp, Signature, Statement, StatementKind, Type, VarId,
};
use scoplab_polyhedral::ast::{self, BufferId, Node};
use scoplab_polyhedral::tree::Execution;

use super::check::only_if;
use super::emitter::{Buffer, Emitter};
use crate::lower::join;

/// The source may need next to no stack, and so run on a thread that has little.
const MAX_STACK_BYTES: i64 = 8 << 10;
const MAX_HEAP_BYTES: i64 = 1 << 30;
const CACHE_LINE: i64 = 64;

pub struct Allocation {
    /// Null until the statements have run.
    pub pointer: VarId,
    /// Whether the buffer is small enough to be worth having.
    pub fits: Expr,
    pub statements: Block,
}

impl Emitter<'_> {
    pub(super) fn allocate_all(&mut self, before: &mut Block) -> Vec<Allocation> {
        let mut on_threads = BTreeSet::new();
        for node in &self.loops.body {
            node.for_each(&mut |node| match node {
                Node::For(counted) if counted.execution == Execution::Threads => {
                    on_threads.extend(self.heap_buffers(&counted.body))
                }
                _ => {}
            });
        }
        let threads = (!on_threads.is_empty()).then(|| self.most_threads(before));
        let all = self.heap_buffers(&self.loops.body);
        let all = Vec::from_iter(
            all.into_iter().map(|id| (id, threads.clone().filter(|_| on_threads.contains(&id)))),
        );
        let together = if self.loops.shares_allocation { all.len().max(1) } else { 1 };
        all.chunks(together).map(|group| self.allocate(group, before)).collect()
    }

    /// A bound on the number of a thread: in a new team, or in the caller's if none is started.
    fn most_threads(&mut self, block: &mut Block) -> Expr {
        let [new, current] =
            [("team", "omp_get_max_threads"), ("caller_team", "omp_get_num_threads")]
                .map(|(name, function)| self.ask_openmp(name, function, block));
        Expr::binary(BinaryOp::Max, new, current)
    }

    fn ask_openmp(&mut self, name: &str, function: &str, block: &mut Block) -> Expr {
        let (answer, span) = (self.declare(block, name, Type::INT, None), self.scop.span);
        let callee = Callee::Direct(self.library(function, &[], Type::INT));
        let call =
            Call { result: Some(self.body.place(answer, span)), callee, arguments: Vec::new() };
        block.push(Statement::new(StatementKind::Call(call), span));
        self.body.read(answer, span).cast(Type::LONG)
    }

    /// Those that the nodes declare.
    pub(super) fn heap_buffers(&self, nodes: &[Node]) -> BTreeSet<BufferId> {
        let mut found = BTreeSet::new();
        for node in nodes {
            node.for_each(&mut |node| {
                if let Node::Local(buffers, _) = node {
                    found.extend(buffers.iter().filter(|&&id| self.stack_type(id).is_none()));
                }
            });
        }
        found
    }

    /// The body of a threaded loop, which works in the slices of its thread.
    pub(super) fn on_threads(&mut self, nodes: &[Node]) -> Block {
        let (own, outer, span) = (self.heap_buffers(nodes), self.buffers.clone(), self.scop.span);
        let mut block = Vec::new();
        if !own.is_empty() {
            let thread = self.ask_openmp("thread", "omp_get_thread_num", &mut block);
            for id in own {
                let Buffer { variable, rows } = self.buffers[&id].clone();
                let first = self.body.read(variable, span);
                let (ty, name) = (first.ty.clone(), &self.loops.buffers[id.0].name);
                let offset =
                    Expr::binary(BinaryOp::Multiply, thread.clone(), self.slices[&id].clone());
                let slice =
                    Expr::new(ExprKind::PointerAdd(first.into(), offset.into()), ty.clone(), span);
                let variable = self.declare(&mut block, name, ty, Some(slice));
                self.buffers.insert(id, Buffer { variable, rows });
            }
        }
        self.is_on_threads = true;
        block.extend(self.nodes(nodes));
        (self.is_on_threads, self.buffers) = (false, outer);
        block
    }

    /// Runs nodes with stack buffers of their own.
    pub(super) fn with_buffers(&mut self, buffers: &[BufferId], nodes: &[Node]) -> Block {
        let own: Vec<_> =
            buffers.iter().filter_map(|&id| Some((id, self.stack_type(id)?))).collect();
        if own.is_empty() {
            return self.nodes(nodes);
        }
        let mut block = Vec::new();
        for (id, ty) in &own {
            let variable =
                self.declare(&mut block, &self.loops.buffers[id.0].name, ty.clone(), None);
            self.buffers.insert(*id, Buffer { variable, rows: Vec::new() });
        }
        block.extend(self.nodes(nodes));
        own.iter().for_each(|(id, _)| _ = self.buffers.remove(id));
        vec![Statement::new(StatementKind::Block(None, block), self.scop.span)]
    }

    fn stack_type(&self, id: BufferId) -> Option<Type> {
        let buffer = &self.loops.buffers[id.0];
        let mut ty = self.scop.element(buffer.array);
        let mut bytes = i64::from(self.scop.model[buffer.array].element.bytes);
        for extent in buffer.extents.iter().rev() {
            let count = extent.as_constant()?.max(1);
            bytes = bytes.checked_mul(count).filter(|bytes| *bytes <= MAX_STACK_BYTES)?;
            ty = ty.array_of(Extent::Fixed(count as u64));
        }
        Some(ty)
    }

    /// One block for some buffers, each with the number of threads that need a slice of it. It
    /// declares their pointers and extents; the allocation sets them.
    fn allocate(&mut self, buffers: &[(BufferId, Option<Expr>)], block: &mut Block) -> Allocation {
        let (span, bytes) = (self.scop.span, Type::Int(IntType::I8).pointer_to());
        let long = |value: i64| Expr::int(value.into(), IntType::I64, span);
        let plus = |sum, term| Expr::binary(BinaryOp::Add, sum, term);
        let name = format!("{}_memory", self.loops.buffers[buffers[0].0.0].name);
        let memory = self.null_pointer(block, &name, Type::Void.pointer_to());
        let (mut statements, mut fit, mut sizes) = (Vec::new(), Vec::new(), Vec::new());
        for (id, threads) in buffers {
            let (fits, size) = self.measure(*id, threads.clone(), block, &mut statements);
            fit.push(fits);
            sizes.push(plus(size, long(CACHE_LINE)));
        }
        let size = sizes.iter().cloned().reduce(plus).unwrap_or(long(0)).cast(Type::UNSIGNED_LONG);
        let callee =
            Callee::Direct(self.library("malloc", &[Type::UNSIGNED_LONG], Type::Void.pointer_to()));
        let call =
            Call { result: Some(self.body.place(memory, span)), callee, arguments: vec![size] };
        statements.push(Statement::new(StatementKind::Call(call), span));
        let further = |start: Expr, count: Expr| {
            Expr::new(
                ExprKind::PointerAdd(start.cast(bytes.clone()).into(), count.into()),
                bytes.clone(),
                span,
            )
        };
        let (mut start, mut pointers) = (self.body.read(memory, span), Vec::new());
        for ((id, _), size) in buffers.iter().zip(sizes) {
            // The elements start at a cache line, so that no vector straddles two.
            let negated = Expr::binary(BinaryOp::Subtract, long(0), start.clone().cast(Type::LONG));
            let aligned = further(
                start.clone(),
                Expr::binary(BinaryOp::BitAnd, negated, long(CACHE_LINE - 1)),
            );
            let elements = self.body.place(self.buffers[id].variable, span);
            pointers.push(Statement::assign(elements.clone(), aligned.cast(elements.ty)));
            start = further(start, size);
        }
        let others = pointers.split_off(1);
        statements.append(&mut pointers);
        if !others.is_empty() {
            statements
                .extend(only_if(self.compared_with_null(CompareOp::NotEqual, memory), others));
        }
        Allocation { pointer: memory, fits: join(LogicalOp::And, fit, span), statements }
    }

    fn null_pointer(&mut self, block: &mut Block, name: &str, ty: Type) -> VarId {
        let null = Expr::new(ExprKind::Int(0), ty.clone(), self.scop.span);
        self.declare(block, name, ty, Some(null))
    }

    /// Whether a buffer is small enough, and its bytes once `statements` have run.
    fn measure(
        &mut self,
        id: BufferId,
        threads: Option<Expr>,
        block: &mut Block,
        statements: &mut Block,
    ) -> (Expr, Expr) {
        let (buffer, span) = (&self.loops.buffers[id.0], self.scop.span);
        let long = |value: i64| Expr::int(value.into(), IntType::I64, span);
        let elements =
            self.null_pointer(block, &buffer.name, self.scop.element(buffer.array).pointer_to());
        let (mut lengths, mut varying) = (Vec::new(), Vec::new());
        let mut fixed = i64::from(self.scop.model[buffer.array].element.bytes);
        for extent in &buffer.extents {
            if let Some(length) = extent.as_constant() {
                fixed = fixed.saturating_mul(length.max(1));
                lengths.push(long(length.max(1)));
                continue;
            }
            let mut length = self.lower(span, |lowering| lowering.bound(extent));
            if !matches!(extent, ast::Expr::Max(operands) if operands.iter().any(|operand| operand.as_constant() > Some(0)))
            {
                length = Expr::binary(BinaryOp::Max, length, long(1));
            }
            let variable =
                self.declare(block, &format!("{}_length", buffer.name), Type::LONG, None);
            statements.push(Statement::assign(self.body.place(variable, span), length.clone()));
            lengths.push(self.body.read(variable, span));
            varying.push((length, self.body.read(variable, span)));
        }
        let times = |product, factor| Expr::binary(BinaryOp::Multiply, product, factor);
        let real = |value: i64| Expr::new(ExprKind::Float(value as f64), Type::DOUBLE, span);
        let estimate = varying
            .iter()
            .map(|(length, _)| length.clone().cast(Type::DOUBLE))
            .fold(real(fixed), times);
        let fits = match varying.is_empty() {
            true => Expr::int((fixed <= MAX_HEAP_BYTES).into(), IntType::I32, span),
            false => Expr::compare(CompareOp::LessEqual, estimate, real(MAX_HEAP_BYTES)),
        };
        let mut size = varying.into_iter().map(|(_, length)| length).fold(long(fixed), times);
        if let Some(threads) = threads {
            // Whole cache lines, so that no two threads write to one.
            let padded = Expr::binary(BinaryOp::Add, size, long(CACHE_LINE - 1));
            let slice = Expr::binary(BinaryOp::BitAnd, padded, long(-CACHE_LINE));
            let element = long(self.scop.model[buffer.array].element.bytes.into());
            self.slices.insert(id, Expr::binary(BinaryOp::Divide, slice.clone(), element));
            size = times(slice, threads);
        }
        self.buffers.insert(id, Buffer { variable: elements, rows: lengths.split_off(1) });
        (fits, size)
    }

    pub(super) fn free(&mut self, pointer: VarId) -> Statement {
        let (span, ty) = (self.scop.span, Type::Void.pointer_to());
        let callee = Callee::Direct(self.library("free", std::slice::from_ref(&ty), Type::Void));
        let call =
            Call { result: None, callee, arguments: vec![self.body.read(pointer, span).cast(ty)] };
        Statement::new(StatementKind::Call(call), span)
    }

    pub(super) fn compared_with_null(&self, op: CompareOp, pointer: VarId) -> Expr {
        let read = self.body.read(pointer, self.scop.span);
        let null = Expr::new(ExprKind::Int(0), read.ty.clone(), self.scop.span);
        Expr::compare(op, read, null)
    }

    pub(super) fn library(&mut self, name: &str, parameters: &[Type], result: Type) -> FunctionId {
        let signature = Signature { parameters: parameters.to_vec(), result, variadic: false };
        let is_it = |function: &Function| {
            function.name == name
                && function.linkage == Linkage::Library
                && function.signature == signature
        };
        if let Some((id, _)) = self.program.functions.iter().find(|(_, function)| is_it(function)) {
            return id;
        }
        let (name, span) = (name.to_owned(), self.scop.span);
        self.program.functions.push(Function {
            name,
            signature,
            linkage: Linkage::Library,
            attributes: Default::default(),
            body: None,
            span,
        })
    }
}
