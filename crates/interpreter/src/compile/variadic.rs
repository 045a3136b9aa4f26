//! The macros of `stdarg.h`, on lists as [`scoplab_library::variadic`] lays them out.

use scoplab_ir::{Call, Span, VariadicOp};
use scoplab_library::variadic::{END, LIST_BYTES, NEXT};

use super::Compiler;
use crate::code::{Location, MachineOp, Op, Reg};
use crate::scalar::Scalar;

impl Compiler<'_> {
    pub(super) fn variadic(&mut self, op: VariadicOp, call: &Call, span: Span) {
        let lists: Vec<Reg> = call.arguments.iter().map(|list| self.value(list)).collect();
        let (list, size) = (lists[0], self.constant(LIST_BYTES));
        match op {
            VariadicOp::Start => {
                let bounds = self.further_arguments.into_iter().flatten();
                for (bound, offset) in bounds.zip([NEXT, END]) {
                    let location = Location { base: list, index: self.constant(offset / 8) };
                    self.emit(Op::Store8(location, bound), span);
                }
            }
            VariadicOp::Next => {
                let Some(place) = &call.result else { return };
                let value = self.temporary();
                self.emit_machine(
                    MachineOp::NextArgument(value, list, Scalar::of(&place.ty)),
                    span,
                );
                self.store(place, value);
            }
            VariadicOp::Copy => self.emit_machine(MachineOp::Copy(list, lists[1], size), span),
            VariadicOp::End => self.emit_machine(MachineOp::Zero(list, size), span),
        }
    }
}
