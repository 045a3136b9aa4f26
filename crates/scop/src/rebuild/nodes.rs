//! Generated loops as statements of the IR.

use scoplab_ir::{
    Block, CountedLoop, Expr, LoopMarks, LoopOrigin, ReductionOp, Span, Statement, StatementKind,
    Type, Variable,
};
use scoplab_polyhedral::ast::{For, Node};
use scoplab_polyhedral::model::{ReductionOperator, StatementId};
use scoplab_polyhedral::tree::Execution;

use super::emitter::Emitter;
use super::stores::if_changed;
use crate::lower::Magnitude;

impl Emitter<'_> {
    pub(super) fn nodes(&mut self, nodes: &[Node]) -> Block {
        let mut block = Vec::new();
        for node in nodes {
            let span = self.span_of(node);
            match node {
                Node::For(counted) => {
                    let repeated = self.counted_loop(counted, span);
                    block.push(self.or_memory_call(counted, repeated));
                }
                Node::If(condition, then, otherwise) => {
                    let condition =
                        self.lower(span, |lowering| lowering.any(&condition.alternatives));
                    block.push(Statement::new(
                        StatementKind::If(condition, self.nodes(then), self.nodes(otherwise)),
                        span,
                    ));
                }
                Node::Instance(instance) => block.extend(self.instance(instance)),
                Node::Copy { from, to } => {
                    let store =
                        if self.is_spared(to.storage) { if_changed } else { Statement::assign };
                    block.push(store(self.place(to, span), self.copied(from, to, span)));
                }
                Node::Local(buffers, body) => block.extend(self.with_buffers(buffers, body)),
            }
        }
        block
    }

    /// The source loop that a generated one is named after, or else the SCoP's first.
    fn span_of(&self, node: &Node) -> Span {
        let mut first: Option<StatementId> = None;
        node.for_each(&mut |inner| {
            if let Node::Instance(instance) = inner {
                first.get_or_insert(instance.statement);
            }
        });
        let mut loops = first
            .iter()
            .flat_map(|&id| &self.scop.model[id].loops)
            .map(|id| &self.scop.loops[id.0]);
        let is_namesake = |iterator: &str| match node {
            Node::For(counted) => counted
                .name
                .strip_prefix(iterator)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('_')),
            _ => false,
        };
        let source = loops
            .clone()
            .find(|source| is_namesake(&source.iterator))
            .or(loops.next_back())
            .or(self.scop.loops.first());
        source.map_or(self.scop.span, |source| source.header)
    }

    /// Its start, its end, and the size of its iterator.
    pub(super) fn bounds_of(&self, counted: &For, span: Span) -> (Expr, Expr, Magnitude) {
        let (start, end, mut magnitude) = self.lower(span, |lowering| {
            let magnitude = lowering
                .bound_magnitude(&counted.start)
                .max(lowering.bound_magnitude(&counted.end));
            (lowering.bound(&counted.start), lowering.bound(&counted.end), magnitude)
        });
        magnitude.constant += counted.step as f64;
        (start, end, magnitude)
    }

    /// Gives a loop's dimension its value. Returns the values outside the loop.
    pub(super) fn enter_loop(
        &mut self,
        counted: &For,
        value: (Expr, Magnitude),
    ) -> Vec<(Expr, Magnitude)> {
        let outer = self.inductions.clone();
        self.inductions.resize(outer.len().max(counted.dimension + 1), value.clone());
        self.inductions[counted.dimension] = value;
        outer
    }

    fn counted_loop(&mut self, counted: &For, span: Span) -> Statement {
        let (start, end, magnitude) = self.bounds_of(counted, span);
        let induction =
            self.body.variables.push(Variable::temporary(&counted.name, Type::LONG, span));
        let outer = self.enter_loop(counted, (self.body.read(induction, span), magnitude));
        let origin = counted.member.map(|member| LoopOrigin { scop: self.position, member });
        let mut marks =
            LoopMarks { description: counted.description.clone(), origin, ..LoopMarks::default() };
        match counted.execution {
            // The lanes would share one buffer.
            Execution::Vector { .. } if !self.heap_buffers(&counted.body).is_empty() => {}
            Execution::Vector { lanes } => {
                (marks.lanes, marks.lanes_are_advice) = (Some(lanes), self.loops.lanes_are_advice);
                marks.vector_bytes = self.loops.vector_bytes;
            }
            Execution::Threads => marks.threads = !self.is_on_threads,
            Execution::Unrolled { times } => marks.unroll = Some(times),
            Execution::Sequential => {}
        }
        let was_in_lanes = self.is_in_lanes;
        self.is_in_lanes |= marks.lanes.is_some();
        let body = match marks.threads {
            true => self.on_threads(&counted.body),
            false => self.nodes(&counted.body),
        };
        (self.inductions, self.is_in_lanes) = (outer, was_in_lanes);
        marks.reductions = counted
            .reductions
            .iter()
            .map(|(buffer, operator)| (self.buffers[buffer].variable, reduction_op(*operator)))
            .collect();
        let counted = CountedLoop { induction, start, end, step: counted.step, body, marks };
        Statement::new(StatementKind::Counted(Box::new(counted)), span)
    }
}

fn reduction_op(operator: ReductionOperator) -> ReductionOp {
    match operator {
        ReductionOperator::Add => ReductionOp::Add,
        ReductionOperator::Multiply => ReductionOp::Multiply,
        ReductionOperator::BitAnd => ReductionOp::BitAnd,
        ReductionOperator::BitOr => ReductionOp::BitOr,
        ReductionOperator::BitXor => ReductionOp::BitXor,
        ReductionOperator::Min => ReductionOp::Min,
        ReductionOperator::Max => ReductionOp::Max,
    }
}
