//! Makes one call of `sincos` for the sine and the cosine of an angle.

use rustc_hash::FxHashMap;
use scoplab_ir::{Linkage, MathFunction, Program};

use crate::low::*;
use crate::rewrite::substitute;
use crate::{FloatMode, Target};

pub(super) fn pair_angles(body: &mut Body, program: &Program, target: Target) {
    // Some C libraries round its results in another way.
    if target.float_mode == FloatMode::Strict || target.machine.cpu().is_none() {
        return;
    }
    let (mut outermost, mut replacements) =
        (std::mem::take(&mut body.region), FxHashMap::default());
    outermost.for_each_region_mut(&mut |region| {
        let calls = Vec::from_iter(region.nodes.iter().map(|node| call_at(body, node)));
        let all = Vec::from_iter(calls.iter().flatten().copied());
        for (node, call) in std::mem::take(&mut region.nodes).into_iter().zip(calls) {
            let Some((angle, _, own)) = call else {
                region.nodes.push(node);
                continue;
            };
            let find =
                |function| all.iter().find(|it| (it.0, it.1) == (angle, function)).map(|it| it.2);
            match find(MathFunction::Sin).zip(find(MathFunction::Cos)) {
                _ if replacements.contains_key(&own) => {}
                Some((sine, cosine))
                    if [sine, cosine].contains(&own) && !has_own_sincos(program) =>
                {
                    let (kinds, results) = one_call(body, angle);
                    region.nodes.extend(kinds.map(|kind| Node { kind, span: node.span }));
                    replacements.extend([sine, cosine].into_iter().zip(results));
                }
                _ => region.nodes.push(node),
            }
        }
    });
    body.region = outermost;
    substitute(body, &replacements);
}

/// The angle, the function and the result.
fn call_at(body: &Body, node: &Node) -> Option<(Value, MathFunction, Value)> {
    let NodeKind::Let(value) = node.kind else { return None };
    [MathFunction::Sin, MathFunction::Cos].into_iter().find_map(|function| {
        body.operands_of(value, Opcode::Math(function)).map(|[angle]| (angle, function, value))
    })
}

fn has_own_sincos(program: &Program) -> bool {
    let functions = program.functions.values().map(|it| (&it.name, it.linkage));
    let mut symbols = functions.chain(program.globals.values().map(|it| (&it.name, it.linkage)));
    symbols.any(|(name, linkage)| name.starts_with("sincos") && linkage != Linkage::Library)
}

fn one_call(body: &mut Body, angle: Value) -> ([NodeKind; 3], [Value; 2]) {
    let (ty, slot) = (body.ty(angle), Slot { size: 8, alignment: 8, scope_end: None });
    let places = [(); 2].map(|()| {
        let definition = Definition::Constant(Constant::Slot(body.slots.push(slot)));
        body.values.push(ValueData { ty: Type::I64, definition })
    });
    let (operands, results) =
        ([angle, places[0], places[1]][..].into(), [(); 2].map(|()| body.bind(ty)));
    let [sine, cosine] = [0, 1]
        .map(|it| NodeKind::Load(results[it], Access::new(places[it], 0, ty, Origin::SCRATCH)));
    let call = NodeKind::Intrinsic { intrinsic: Intrinsic::SineAndCosine, operands, result: None };
    ([call, sine, cosine], results)
}
