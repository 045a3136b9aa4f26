use crate::{Target, low::*};
pub(super) fn outline(_: &mut Module, _: scoplab_ir::FunctionId, _: Target) {}
