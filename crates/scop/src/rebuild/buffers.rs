//! Storage for the buffers of generated code: small ones on the stack, the others on the heap.
//!
//! A heap buffer outside all threaded loops is allocated once, before the check, which fails if
//! there is no memory. Inside such a loop each iteration has its own: a packed copy lies on the
//! thread's stack, and the program aborts if there is no memory for a larger one.

use scoplab_ir::{
    BinaryOp, Block, Call, Callee, CompareOp, Expr, ExprKind, Extent, Function, FunctionId,
    IntType, Linkage, Signature, Statement, StatementKind, Type, VarId,
};
use scoplab_polyhedral::ast::{self, BufferId, Node};
use scoplab_polyhedral::tree::Execution;

use super::check::only_if;
use super::emitter::{Buffer, Emitter};

const MAX_STACK_BYTES: i64 = 64 << 10;
/// Inside a threaded loop. The OpenMP runtime gives a thread at least 2 MiB.
const MAX_THREAD_STACK_BYTES: i64 = 256 << 10;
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
    pub(super) fn allocate_outermost(&mut self, before: &mut Block) -> Vec<Allocation> {
        let mut outermost = Vec::new();
        collect_outside_threads(&self.loops.body, &mut outermost);
        outermost.sort();
        outermost.dedup();
        let is_invariant = |extent: &ast::Expr| !involves_counter(extent);
        outermost.retain(|&id| {
            self.stack_type(id, MAX_STACK_BYTES).is_none()
                && self.loops.buffers[id.0].extents.iter().all(is_invariant)
        });
        outermost.into_iter().map(|id| self.allocate(id, before)).collect()
    }

    /// Runs nodes with buffers of their own.
    pub(super) fn with_buffers(&mut self, buffers: &[BufferId], nodes: &[Node]) -> Block {
        let own: Vec<BufferId> =
            buffers.iter().copied().filter(|id| !self.buffers.contains_key(id)).collect();
        let (mut block, mut frees) = (Vec::new(), Vec::new());
        for &id in &own {
            if let Some(ty) = self.stack_type(id, MAX_THREAD_STACK_BYTES) {
                let variable = self.declare(&mut block, &self.loops.buffers[id.0].name, ty, None);
                self.buffers.insert(id, Buffer { variable, rows: Vec::new() });
            } else {
                let allocation = self.allocate(id, &mut block);
                block.extend(allocation.statements);
                block.extend(self.abort_if_null(allocation.pointer));
                frees.push(self.free(allocation.pointer));
            }
        }
        block.extend(self.nodes(nodes));
        block.extend(frees);
        own.iter().for_each(|id| _ = self.buffers.remove(id));
        if own.is_empty() {
            block
        } else {
            vec![Statement::new(StatementKind::Block(None, block), self.scop.span)]
        }
    }

    fn stack_type(&self, id: BufferId, most_bytes: i64) -> Option<Type> {
        let buffer = &self.loops.buffers[id.0];
        let mut ty = self.scop.element(buffer.array);
        let mut bytes = i64::from(self.scop.model[buffer.array].element.bytes);
        for extent in buffer.extents.iter().rev() {
            let count = extent.as_constant()?.max(1);
            bytes = bytes.checked_mul(count).filter(|bytes| *bytes <= most_bytes)?;
            ty = ty.array_of(Extent::Fixed(count as u64));
        }
        Some(ty)
    }

    /// Declares the pointers and the extents in a block; the allocation sets them.
    fn allocate(&mut self, id: BufferId, block: &mut Block) -> Allocation {
        let (buffer, span) = (&self.loops.buffers[id.0], self.scop.span);
        let (ty, bytes) =
            (self.scop.element(buffer.array).pointer_to(), Type::Int(IntType::I8).pointer_to());
        let null = |ty: &Type| Some(Expr::new(ExprKind::Int(0), ty.clone(), span));
        let long = |value: i64| Expr::int(value.into(), IntType::I64, span);
        let memory = self.declare(
            block,
            &format!("{}_memory", buffer.name),
            Type::Void.pointer_to(),
            null(&Type::Void.pointer_to()),
        );
        let elements = self.declare(block, &buffer.name, ty.clone(), null(&ty));
        let (mut statements, mut lengths, mut varying) = (Vec::new(), Vec::new(), Vec::new());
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
        let size = varying.into_iter().map(|(_, length)| length).fold(long(fixed), times);
        let size = Expr::binary(BinaryOp::Add, size, long(CACHE_LINE)).cast(Type::UNSIGNED_LONG);
        let callee =
            Callee::Direct(self.library("malloc", &[Type::UNSIGNED_LONG], Type::Void.pointer_to()));
        let call =
            Call { result: Some(self.body.place(memory, span)), callee, arguments: vec![size] };
        statements.push(Statement::new(StatementKind::Call(call), span));
        // The elements start at a cache line, so that no vector straddles two.
        let start = self.body.read(memory, span);
        let negated = Expr::binary(BinaryOp::Subtract, long(0), start.clone().cast(Type::LONG));
        let padding = Expr::binary(BinaryOp::BitAnd, negated, long(CACHE_LINE - 1));
        let aligned = ExprKind::PointerAdd(Box::new(start.cast(bytes.clone())), Box::new(padding));
        statements.push(Statement::assign(
            self.body.place(elements, span),
            Expr::new(aligned, bytes, span).cast(ty),
        ));
        self.buffers.insert(id, Buffer { variable: elements, rows: lengths.split_off(1) });
        Allocation { pointer: memory, fits, statements }
    }

    pub(super) fn free(&mut self, pointer: VarId) -> Statement {
        let (span, ty) = (self.scop.span, Type::Void.pointer_to());
        let callee = Callee::Direct(self.library("free", std::slice::from_ref(&ty), Type::Void));
        let call =
            Call { result: None, callee, arguments: vec![self.body.read(pointer, span).cast(ty)] };
        Statement::new(StatementKind::Call(call), span)
    }

    fn abort_if_null(&mut self, pointer: VarId) -> Block {
        let span = self.scop.span;
        let callee = Callee::Direct(self.library("abort", &[], Type::Void));
        let call = StatementKind::Call(Call { result: None, callee, arguments: Vec::new() });
        only_if(
            self.compared_with_null(CompareOp::Equal, pointer),
            vec![Statement::new(call, span)],
        )
    }

    pub(super) fn compared_with_null(&self, op: CompareOp, pointer: VarId) -> Expr {
        let read = self.body.read(pointer, self.scop.span);
        let null = Expr::new(ExprKind::Int(0), read.ty.clone(), self.scop.span);
        Expr::compare(op, read, null)
    }

    /// A function of `stdlib.h`.
    fn library(&mut self, name: &str, parameters: &[Type], result: Type) -> FunctionId {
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

fn collect_outside_threads(nodes: &[Node], found: &mut Vec<BufferId>) {
    for node in nodes {
        match node {
            Node::For(counted)
                if !matches!(counted.execution, Execution::Threads | Execution::Vector { .. }) =>
            {
                collect_outside_threads(&counted.body, found)
            }
            Node::If(_, then, otherwise) => {
                [then, otherwise].into_iter().for_each(|arm| collect_outside_threads(arm, found))
            }
            Node::Local(buffers, body) => {
                found.extend(buffers);
                collect_outside_threads(body, found);
            }
            _ => {}
        }
    }
}

fn involves_counter(expr: &ast::Expr) -> bool {
    match expr {
        ast::Expr::Affine(aff) => aff.last_dimension().is_some(),
        ast::Expr::Min(operands) | ast::Expr::Max(operands) => {
            operands.iter().any(involves_counter)
        }
        ast::Expr::Select(condition, then, otherwise) => {
            let mut constraints = condition.alternatives.iter().flatten();
            constraints.any(|c| c.expression.last_dimension().is_some())
                || involves_counter(then)
                || involves_counter(otherwise)
        }
    }
}
