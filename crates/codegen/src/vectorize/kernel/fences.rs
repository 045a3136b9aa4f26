//! Gathers whose subscripts have no known bounds, from memory that the loop may also store to. Each
//! vector of them is checked against all that the stores cover, and the kernel stops at a hit.

use scoplab_ir::CompareOp;

use super::flatten::Flattener;
use crate::low::*;

/// Stores at one address that is linear in the induction variable, and the bytes of their offsets.
struct Stream {
    stride: i64,
    zero: Polynomial,
    bytes: Range,
}

/// The bytes from their base that some accesses reach.
fn reach<'a>(accesses: impl Iterator<Item = &'a Access>) -> Option<Range> {
    let bytes = |it: &Access| Range {
        low: it.offset.into(),
        high: i64::from(it.offset) + i64::from(it.bytes()) - 1,
    };
    accesses.map(bytes).reduce(Range::union)
}

impl Flattener<'_> {
    /// Its stride and its value where the induction variable is 0.
    fn line(&self, base: Value) -> Option<(Polynomial, Polynomial)> {
        let (stride, zero) =
            self.source.body.polynomial(base).divided_by(self.looped.induction()?.value);
        let is_linear = !stride.atoms().chain(zero.atoms()).any(|it| self.inside.contains(it));
        is_linear.then_some((stride, zero))
    }

    /// `None` unless a load is a gather, and all stores that may meet it are streams.
    fn streams_around(&self, load: &Access) -> Option<(Vec<Stream>, Range)> {
        let (mut loads, mut stores) = (Vec::new(), Vec::new());
        self.looped.body.for_each_node(&mut |node| match &node.kind {
            NodeKind::Load(_, it) if it.base == load.base => loads.push(it),
            NodeKind::Store(it, _) => stores.push(it),
            _ => {}
        });
        let meets = |store: &&Access| {
            let origin = self.looped.origin_across_iterations(store).untyped();
            loads.iter().any(|it| origin.may_overlap(self.looped.origin_across_iterations(it)))
        };
        stores.retain(meets);
        let stream = |store: &&Access| {
            let (stride, zero) = self.line(store.base)?;
            let bytes = reach(stores.iter().copied().filter(|it| it.base == store.base))?;
            Some(Stream {
                stride: stride.as_constant().filter(|it| it.unsigned_abs() < 1 << 20)?,
                zero,
                bytes,
            })
        };
        let streams = stores.iter().map(stream).collect::<Option<_>>()?;
        self.line(load.base).is_none().then_some((streams, reach(loads.into_iter())?))
    }

    /// Addresses are compared modulo 2^32, which fits narrower lanes and can only err on the safe side.
    pub fn fence(&mut self, load: &Access) -> Result<(), Refusal> {
        let Some((streams, loaded)) = self.streams_around(load) else { return Ok(()) };
        let (InductionVariable { start, end, .. }, base) = (self.induction(), self.get(load.base));
        let mut hits = self.builder.bits(Type::I32, 0);
        for Stream { stride, zero, bytes } in streams {
            let zero = zero.mapped(|atom| {
                let atom = self.get(atom);
                self.builder.body.polynomial(atom)
            });
            let builder = &mut self.builder;
            let last = builder.body.polynomial(end).plus(-1, &Polynomial::constant(1));
            let (first, steps) =
                (builder.body.polynomial(start), builder.body.difference(end, start));
            let lowest = zero.plus(stride, if stride < 0 { &last } else { &first });
            let origin = lowest.plus(1, &Polynomial::constant(bytes.low - loaded.high));
            let widths = bytes.high - bytes.low + loaded.high - loaded.low;
            let span =
                steps.scaled(stride.abs()).plus(1, &Polynomial::constant(widths - stride.abs()));
            let (steps, span) =
                (builder.evaluate_polynomial(&steps), builder.evaluate_polynomial(&span));
            let most = (i64::from(i32::MAX) - widths) / stride.abs().max(1);
            self.conditions.push(builder.compare_bits(CompareOp::Less, steps, most));
            let distance = builder.body.polynomial(base).plus(-1, &origin);
            let distance = builder.evaluate_polynomial(&distance);
            let operands = [distance, span].map(|it| builder.convert(it, Scalar::I32));
            let hit =
                builder.op(Opcode::CompareUnsigned(CompareOp::LessEqual), Type::I32, &operands);
            hits = builder.binary(Opcode::Or, hits, hit);
        }
        let hits = self.guard_of(hits);
        let leaving = self.guards.and(self.running, hits);
        let fenced = self.access(load);
        self.fenced.push(fenced);
        self.leave(leaving, false)
    }
}
