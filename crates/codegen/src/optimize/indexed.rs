//! Carries the element that a chosen subscript names along with it. `a[i] > a[best]` then needs no
//! load that waits for the choice before, and is the place of a maximum to the vectorizer.

use crate::build::{Emit, Writes};
use crate::low::*;
use crate::rewrite::{Copier, Inside};

pub(super) fn carry_chosen_element<'a>(
    copier: &mut Copier<'a>,
    repeated: &'a Loop,
) -> Option<Vec<Value>> {
    let (old, induction, writes) = (copier.old, repeated.induction()?, Writes::of(repeated));
    (!repeated.parameters.is_empty()
        && repeated.notes.wanted_lanes.is_none()
        && repeated.body.always_yields())
    .then_some(())?;
    let loads = || {
        repeated.body.nodes.iter().filter_map(|node| match &node.kind {
            NodeKind::Load(value, access)
                if access.is_plain() && !writes.may_overlap(access.origin) =>
            {
                Some((*value, access))
            }
            _ => None,
        })
    };
    let address = |access: &Access| {
        old.polynomial(access.base).plus(1, &Polynomial::constant(access.offset.into()))
    };
    let (position, load, access, other, [condition, then, _]) =
        repeated.parameters.iter().enumerate().find_map(|(position, &parameter)| {
            let choice @ [_, then, otherwise] =
                old.operands_of(repeated.body.exit.values()[position], Opcode::Select)?;
            let new = if then == parameter {
                otherwise
            } else {
                Some(then).filter(|_| otherwise == parameter)?
            };
            loads().find_map(|(load, access)| {
                let (scale, rest) = address(access).divided_by(parameter);
                let is_fixed = !scale.atoms().any(|it| Inside::of(repeated).contains(it));
                (is_fixed && scale.as_constant() != Some(0)).then_some(())?;
                let moved = rest.plus(1, &scale.times(&old.polynomial(new)));
                let other = loads().find(|other| {
                    (other.1.ty, other.1.narrow) == (access.ty, access.narrow)
                        && address(other.1) == moved
                })?;
                Some((position, load, access, other.0, choice))
            })
        })?;
    let (mut initial, parameter) =
        (copier.get_all(&repeated.initial), repeated.parameters[position]);
    let base = copier.value_at_point(
        access.base,
        &Inside::of(repeated),
        &[(parameter, initial[position])],
    )?;
    initial.push(copier.builder.load(Access { base, ..*access }));
    let range = copier.range(&induction);
    Some(copier.counted(
        range,
        &initial,
        writes.clone(),
        repeated.notes.clone(),
        |copier, value, state| {
            let kept = state[state.len() - 1];
            copier.builder.body.set_range(kept, old.range(load));
            copier.set(induction.value, value);
            copier.set_all(&repeated.parameters, state);
            copier.set(load, kept);
            repeated
                .body
                .nodes
                .iter()
                .filter(|node| node.results() != [load])
                .for_each(|node| copier.node(node));
            let (condition, other) = (copier.get(condition), copier.get(other));
            let [then, otherwise] = if then == parameter { [kept, other] } else { [other, kept] };
            let element = copier.builder.select(condition, then, otherwise);
            [copier.exit(&repeated.body.exit), vec![element]].concat()
        },
    ))
}
