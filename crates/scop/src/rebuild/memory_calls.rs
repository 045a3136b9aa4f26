//! Long loops that copy or clear a vector become `memcpy` and `memset`. Those are as fast as a vector
//! loop within the caches, and beyond them can write without first reading each line.

use scoplab_ir::{
    BinaryOp, Call, Callee, CompareOp, Expr, ExprKind, Linkage, Statement, StatementKind, Type,
};
use scoplab_polyhedral::ast::{self, For, Location, Node, Storage};
use scoplab_polyhedral::tree::Execution;
use scoplab_presburger::Aff;

use super::emitter::Emitter;
use crate::function::syntax::uncast;
use crate::symbolic::Size;

/// Far more than the call costs, and more than a second-level cache holds.
const LEAST_BYTES: i64 = 1 << 20;

impl Emitter<'_> {
    /// The statement of a loop, under a test that leaves its long runs to the library if that can do them.
    pub(super) fn or_memory_call(&mut self, counted: &For, repeated: Statement) -> Statement {
        let Some((to, from)) = self.as_block_operation(counted) else { return repeated };
        let span = repeated.span;
        let Storage::Array(array) = to.storage else { return repeated };
        let size = i64::from(self.scop.model[array].element.bytes);
        let (ast::Expr::Affine(start), ast::Expr::Affine(end)) = (&counted.start, &counted.end)
        else {
            return repeated;
        };
        let length = end - start;
        if length.last_dimension().is_some()
            || length.as_constant().is_some_and(|it| *it < LEAST_BYTES / size)
        {
            return repeated;
        }
        let anything = Type::Void.pointer_to();
        let first = |location: &Location| {
            let subscripts = location
                .subscripts
                .iter()
                .map(|it| it.substitute_dimension(counted.dimension, start));
            let first = Location { subscripts: subscripts.collect(), ..*location };
            Expr::address(self.place(&first, span)).cast(anything.clone())
        };
        let (name, source) = match from {
            Some(from) => ("memcpy", first(from)),
            None => ("memset", self.long(0).cast(Type::INT)),
        };
        // This loop may be the program's own `memcpy`.
        if self
            .program
            .functions
            .values()
            .any(|it| it.name == name && it.linkage != Linkage::Library)
        {
            return repeated;
        }
        let length = self.lower(span, |lowering| lowering.aff(&length));
        let bytes = Expr::binary(BinaryOp::Multiply, length.clone(), self.long(size))
            .cast(Type::UNSIGNED_LONG);
        let arguments = vec![first(to), source, bytes];
        let parameters: Vec<Type> = arguments.iter().map(|it| it.ty.clone()).collect();
        let callee = Callee::Direct(self.library(name, &parameters, anything));
        let call =
            Statement::new(StatementKind::Call(Call { result: None, callee, arguments }), span);
        let is_long = Expr::compare(CompareOp::GreaterEqual, length, self.long(LEAST_BYTES / size));
        Statement::new(StatementKind::If(is_long, vec![call], vec![repeated]), span)
    }

    /// The element that a loop writes, and the one that it copies unless it writes zeros.
    fn as_block_operation<'n>(
        &self,
        counted: &'n For,
    ) -> Option<(&'n Location, Option<&'n Location>)> {
        let [Node::Instance(instance)] = &counted.body[..] else { return None };
        let code = self.scop.code(instance.statement);
        let [Statement { kind: StatementKind::Assign(_, value), .. }] = &code.statements[..] else {
            return None;
        };
        // The rows of a matrix are too short.
        let is_vector = |location: &Location| match (location.storage, &location.subscripts[..]) {
            (Storage::Array(array), [index]) => {
                let (storage, rest) =
                    (self.scop.storage.get(array.0), index - Aff::dimension(counted.dimension));
                let is_dense = storage.is_some_and(|it| {
                    it.layout.selectors.is_empty()
                        && it.axes[0].stride == Size::bytes(self.scop.model[array].element.bytes)
                });
                is_dense && !rest.involves_dimension(counted.dimension)
            }
            _ => false,
        };
        // A loop in lanes can hold no call.
        let is_plain =
            !self.is_in_lanes && counted.step == 1 && counted.execution != Execution::Threads;
        let is_zero = match uncast(value).kind {
            ExprKind::Int(value) => value == 0,
            ExprKind::Float(value) => value.to_bits() == 0,
            _ => false,
        };
        match &instance.locations[..] {
            [Some(to)] if is_plain && is_zero && is_vector(to) => Some((to, None)),
            [Some(from), Some(to)]
                if is_plain
                    && code.loaded(value).is_some()
                    && from.storage != to.storage
                    && is_vector(from)
                    && is_vector(to) =>
            {
                Some((to, Some(from)))
            }
            _ => None,
        }
    }
}
