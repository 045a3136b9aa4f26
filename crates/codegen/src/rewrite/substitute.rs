//! Replaces values by others, in place.

use rustc_hash::FxHashMap;

use crate::low::*;

/// A replacement may itself be replaced.
pub(crate) fn substitute(body: &mut Body, replacements: &FxHashMap<Value, Value>) {
    let mut region = std::mem::take(&mut body.region);
    substitute_in(body, &mut region, replacements);
    body.region = region;
}

/// The same within a region that has been taken out of the body.
pub(crate) fn substitute_in(
    body: &mut Body,
    region: &mut Region,
    replacements: &FxHashMap<Value, Value>,
) {
    if replacements.is_empty() {
        return;
    }
    let replace = |value: &mut Value| {
        while let Some(&next) = replacements.get(value) {
            *value = next;
        }
    };
    let replace_in = |access: &mut Access| {
        let indices = access.indices.as_mut().map(|indices| &mut indices.0);
        [&mut access.base].into_iter().chain(&mut access.mask).chain(indices).for_each(replace)
    };
    region.for_each_region_mut(&mut |region| {
        region.exit.values_mut().iter_mut().for_each(replace);
        for node in &mut region.nodes {
            match &mut node.kind {
                NodeKind::Let(value) => {
                    if let Definition::Op(op) = &mut body.values[*value].definition {
                        op.operands.iter_mut().for_each(replace);
                    }
                }
                NodeKind::Block(_) => {}
                NodeKind::Load(_, access) => replace_in(access),
                NodeKind::Store(access, value) => {
                    replace_in(access);
                    replace(value);
                }
                NodeKind::Call(call) => {
                    if let Callee::Indirect(pointer) = &mut call.callee {
                        replace(pointer);
                    }
                    call.arguments.iter_mut().for_each(replace);
                }
                NodeKind::Intrinsic { operands, .. } => operands.iter_mut().for_each(replace),
                NodeKind::If(branch) => replace(&mut branch.condition),
                NodeKind::Loop(repeated) => {
                    repeated.initial.iter_mut().for_each(replace);
                    match &mut repeated.control {
                        Control::While(test) => replace(test),
                        Control::Count(InductionVariable { start, end, .. }) => {
                            [start, end].into_iter().for_each(replace)
                        }
                    }
                }
            }
        }
    });
}
