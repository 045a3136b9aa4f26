//! Strength reduction, which also turns induction variables into parameters.
//!
//! In an innermost loop, an address that moves by a fixed stride is an invariant plus the scaled
//! induction variable where the machine can scale it. Other strides get one parameter each: the
//! pointer itself if there is only one, and else an offset that all of them share.

use scoplab_ir::CompareOp;

use crate::Machine;
use crate::build::Writes;
use crate::low::*;
use crate::rewrite::{Copier, Inside};

/// The addresses that move by one stride.
struct Stream {
    /// In bytes for each unit of the induction variable.
    stride: Polynomial,
    /// Each old base, with its value where the induction variable is 0.
    members: Vec<(Value, Polynomial)>,
}

pub(super) fn reduce_strength<'a>(
    copier: &mut Copier<'a>,
    repeated: &'a Loop,
) -> Option<Vec<Value>> {
    let induction = repeated.induction()?;
    let ((start, end, step), span) = (copier.range(&induction), copier.builder.span);
    let streams = if repeated.body.has_loop() { Vec::new() } else { streams(copier, repeated) };
    let mut initial = copier.get_all(&repeated.initial);
    let own = initial.len();
    let builder = &mut copier.builder;
    let (first, mut increments, mut origins) =
        (builder.body.polynomial(start), Vec::new(), Vec::new());
    for stream in &streams {
        let mut offset = stream.stride.times(&first);
        let mut zeros: Vec<Polynomial> =
            stream.members.iter().map(|member| member.1.clone()).collect();
        if let [only] = &mut zeros[..] {
            offset = offset.plus(1, &std::mem::take(only));
        }
        initial.push(builder.evaluate_polynomial(&offset));
        increments.push(builder.evaluate_polynomial(&stream.stride.scaled(step)));
        origins
            .push(zeros.iter().map(|zero| builder.evaluate_polynomial(zero)).collect::<Vec<_>>());
    }
    initial.push(start);
    increments.push(builder.long(step));

    let open = builder.begin_loop(&initial, Writes::of(repeated));
    for ((stream, origins), &moving) in streams.iter().zip(&origins).zip(&open.parameters[own..]) {
        for (member, &origin) in stream.members.iter().zip(origins) {
            let base = copier.builder.binary(Opcode::Add, origin, moving);
            copier.builder.keep_address(base);
            copier.bases.insert(member.0, base);
        }
    }
    let mut yielded =
        copier.iteration(repeated, open.parameters[initial.len() - 1], &open.parameters);
    copier.bases.clear();
    let builder = &mut copier.builder;
    builder.span = span;
    for (&moving, increment) in open.parameters[own..].iter().zip(increments) {
        yielded.push(builder.advance(moving, increment));
    }
    let again = builder.compare(CompareOp::Less, yielded[yielded.len() - 1], end);
    Some(builder.end_loop(open, yielded, Control::While(again), repeated.notes.clone()))
}

fn streams(copier: &mut Copier, repeated: &Loop) -> Vec<Stream> {
    let (inside, mut bases) = (Inside::of(repeated), Vec::new());
    repeated.body.for_each_node(&mut |node| bases.extend(node.access().map(|access| access.base)));
    bases.retain(|&base| inside.contains(base));
    bases.sort_unstable();
    bases.dedup();
    let mut streams: Vec<Stream> = Vec::new();
    for base in bases {
        let Some((stride, zero)) = copier.linear_form(base, &inside) else { continue };
        let can_scale = copier.builder.target.machine != Machine::Wasm;
        if can_scale && matches!(stride.as_constant(), Some(1 | 2 | 4 | 8)) {
            continue;
        }
        match streams.iter_mut().find(|stream| stream.stride == stride) {
            Some(stream) => stream.members.push((base, zero)),
            None => streams.push(Stream { stride, members: vec![(base, zero)] }),
        }
    }
    streams
}

impl Copier<'_> {
    /// A value of a loop's body as `stride * induction + zero`, both of them invariant.
    pub fn linear_form(
        &mut self,
        value: Value,
        inside: &Inside,
    ) -> Option<(Polynomial, Polynomial)> {
        let induction = self.builder.bind(Type::I64);
        let address = self.value_at(value, inside, induction)?;
        let (stride, zero) = self.builder.body.polynomial(address).divided_by(induction);
        let varies = |atom| self.builder.body.depends_on(atom, induction);
        let is_linear = !stride.atoms().chain(zero.atoms()).any(varies);
        is_linear.then_some((stride, zero))
    }
}
