//! Which calls are replaced by the callee's body, and how.

use scoplab_ir::{self as ir, AliasClass, ExprKind, FunctionId, Inlining, PlaceKind};

use super::call::Argument;
use super::place::Location;
use super::roots::Root;
use super::{Frame, Lowering, register_type};

/// Sizes count statements and expressions. A loop takes long enough to hide the cost of one call.
const LARGEST_STRAIGHT: usize = 120;
const LARGEST_WITH_LOOP: usize = 40;
/// What a call in a loop adds to those: it is paid often, and hides the loop from the vectorizer.
const BONUS_IN_LOOP: usize = 200;
/// What each argument adds that is a constant or a variable's address, since code then folds.
const BONUS_FOR_CONSTANT: usize = 30;
/// What it adds that no other call can exist.
const BONUS_FOR_ONLY_CALL: usize = 400;
const MOST_IN_ALL: usize = 6000;
const DEEPEST: usize = 6;
/// `always_inline` multiplies the last two.
const FORCED_FACTOR: usize = 4;
/// Every pass recurses into regions, and a callee adds its own to those around the call.
const DEEPEST_CALL_SITE: usize = 300;
/// In bytes. Larger variables would weigh on the caller's frame, which may be recursive.
const LARGEST_VARIABLE: u64 = 512;

impl Lowering<'_> {
    pub(super) fn is_worth_inlining(&self, id: FunctionId, call: &ir::Call) -> bool {
        let (function, survey) = (&self.program.functions[id], &self.surveys[id]);
        let Some(body) = &function.body else { return false };
        let is_constant = |argument: &&ir::Expr| match &argument.kind {
            ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::FunctionAddress(_) => true,
            ExprKind::Address(place) => matches!(place.kind, PlaceKind::Variable(_)),
            _ => false,
        };
        let mut largest = if survey.has_loop { LARGEST_WITH_LOOP } else { LARGEST_STRAIGHT };
        if self.builder.is_in_loop() {
            largest += BONUS_IN_LOOP;
        }
        // An optimized nest runs long, and does best with all registers to itself.
        if !survey.has_optimized_block || self.is_cold {
            largest += BONUS_FOR_CONSTANT * call.arguments.iter().filter(is_constant).count();
            if function.linkage == ir::Linkage::Internal && self.mentions[id] == 1 {
                largest += BONUS_FOR_ONLY_CALL;
            }
        }
        let size = survey.size - if self.is_cold { survey.optional_size } else { 0 };
        let is_small = |it: &ir::Variable| it.ty.size(&self.program.records).0 <= LARGEST_VARIABLE;
        let factor = match function.attributes.inlining {
            Some(Inlining::Always) => FORCED_FACTOR,
            None if size <= largest && body.variables.values().all(is_small) => 1,
            _ => return false,
        };
        !function.signature.variadic
            && id != self.frame.function
            && !self.callers.contains(&id)
            && self.builder.nesting() < DEEPEST_CALL_SITE
            && self.callers.len() < DEEPEST * factor
            && self.inlined_size < MOST_IN_ALL * factor
    }

    /// Gives the temporary that holds the result.
    pub(super) fn inline(&mut self, id: FunctionId, arguments: Vec<Argument>) -> Location {
        let function = &self.program.functions[id];
        let result = self.temporary(&function.signature.result);
        let Some(body) = &function.body else { return result };
        if function.signature.result.is_scalar() {
            let zero = self.builder.bits(register_type(&function.signature.result), 0);
            self.builder.store(result.access(&function.signature.result, 0), zero);
        }
        let caller = std::mem::replace(&mut self.frame, Frame::new(id, body, &self.surveys[id]));
        let span = self.builder.span;
        self.callers.push(caller.function);
        self.inlined_size += self.frame.survey.size;
        self.frame.result = Some(result);
        self.frame.is_as_written = self.is_cold;
        if self.frame.survey.has_loop && body.variables.values().any(|it| it.restrict) {
            self.block_count += 1;
            self.frame.restrict_block = Some(self.block_count);
        }
        for (&parameter, argument) in body.parameters.iter().zip(arguments) {
            if let Argument::Scalar(value, _) = argument
                && self.builder.body.constant(value).is_some()
                && self.builder.ty(value) == register_type(&body.variables[parameter].ty)
                && self.frame.survey.keeps(parameter)
                && !self.frame.survey.mentioned.contains(&id)
            {
                self.frame.constants.insert(parameter, value);
            }
            self.receive(parameter, argument);
        }
        self.with_destination(|this, end| {
            this.frame.end = Some(end);
            this.statements(&body.statements);
        });
        self.callers.pop();
        (self.frame, self.builder.span) = (caller, span);
        result
    }

    /// `restrict` holds for one run of a function, as alias classes do for one run of a block. So
    /// an inlined copy is such a block: each `restrict` parameter has a class, and the other
    /// parameters share one with the globals.
    pub(super) fn restrict_class(&self, root: Root) -> Option<(u32, AliasClass)> {
        let class = match root {
            Root::Parameter(id) if self.frame.body.variables[id].restrict => id.0 + 1,
            Root::Parameter(_) | Root::Global(_) => 0,
            _ => return None,
        };
        Some((self.frame.restrict_block?, AliasClass(class)))
    }
}
