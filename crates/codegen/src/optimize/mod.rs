//! The passes over the low IR, in order.

mod carry;
mod count;
mod fuse;
mod overwritten;
mod population;
mod promote;
mod rotate;
mod sink;
mod speculate;
mod strength;
mod tables;
mod threads;
mod unjump;
mod unroll;
mod widen;

use scoplab_ir::{FunctionId, Id, Program, Span};

use crate::Target;
use crate::low::{Body, Module};
use crate::rewrite::{Copier, LoopPass, empty_unused_slots, remove_dead};
use crate::vectorize::vectorize;

pub(crate) fn optimize(
    mut module: Module,
    program: &Program,
    target: Target,
    unrolls: bool,
) -> Module {
    for function in module.functions.values_mut() {
        let passes = Passes { target, unrolls, span: function.span };
        function.body = function.body.take().map(|body| passes.normalize(body, program));
    }
    for index in 0..module.functions.len() {
        threads::outline(&mut module, FunctionId::from_index(index), target);
    }
    for function in module.functions.values_mut() {
        let passes = Passes { target, unrolls, span: function.span };
        function.body = function.body.take().map(|body| passes.specialize(body));
    }
    module
}

struct Passes {
    target: Target,
    unrolls: bool,
    span: Span,
}

impl Passes {
    /// Leaves variables in values, and loops counted where they can be.
    fn normalize(&self, mut body: Body, program: &Program) -> Body {
        promote::promote_slots(&mut body);
        remove_dead(&mut body);
        unjump::remove_jumps(&mut body.region);
        body = self.simplify(&body);
        if body.region.has_loop() {
            body = self.rewrite(&body, &|copier, repeated| {
                count::recognize(copier, repeated)
                    .or_else(|| population::count_bits(copier, repeated))
            });
            let loops = body.region.loop_count();
            body = self.unrolled(body, &unroll::unroll_fully);
            if body.region.loop_count() != loops {
                // The loops around those that are gone may be short too.
                body = self.unrolled(body, &unroll::unroll_fully);
            }
        }
        // Folding may have shown that a pointer or a subscript is constant.
        tables::read_tables(&mut body, program);
        promote::promote_slots(&mut body);
        remove_dead(&mut body);
        speculate::speculate_loads(&mut body, program);
        self.simplify(&body)
    }

    /// Fits the loops to the machine.
    fn specialize(&self, mut body: Body) -> Body {
        if body.region.has_loop() {
            body = self.rewrite(&body, &carry::carry_cells);
            body = vectorize(|pass| self.rewrite(&body, pass));
            body = self.unrolled(body, &unroll::unroll);
            overwritten::remove_overwritten(&mut body.region);
            widen::widen_subscripts(&mut body, self.target, self.span);
            body = self.rewrite(&body, &strength::reduce_strength);
            sink::sink_steps(&mut body);
        }
        rotate::form_rotations(&mut body);
        fuse::fuse_products(&mut body, self.target);
        remove_dead(&mut body);
        empty_unused_slots(&mut body);
        body
    }

    fn unrolled(&self, body: Body, pass: LoopPass) -> Body {
        if self.unrolls { self.rewrite(&body, pass) } else { body }
    }

    fn simplify(&self, body: &Body) -> Body {
        self.rewrite(body, &|_, _| None)
    }

    fn rewrite(&self, body: &Body, pass: LoopPass) -> Body {
        let mut body = Copier::copy_body(body, self.target, self.span, pass);
        remove_dead(&mut body);
        body
    }
}
